package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit"
)

// childCommand makes the program fit once, so that each fit has a process of its own.
const childCommand = "fit-once"

// scaling measures the CPU time and memory of default fits, each the median of a few worlds.
func (s study) scaling() error {
	printHeader("Data", "Sites", "CPU seconds", "Times one site", "Memory, MB")
	for _, countsAlone := range []bool{false, true} {
		var single float64
		for _, sites := range []int{1, 10, 30, 100} {
			worlds := 3
			if sites == 1 {
				worlds = 9
			}
			var seconds, megabytes []float64
			for seed := range worlds {
				used, held, err := measure(fmt.Sprint(sites, s.firstSeed+seed, countsAlone))
				if err != nil {
					return err
				}
				seconds, megabytes = append(seconds, used), append(megabytes, held)
			}
			if sites == 1 {
				single = median(seconds)
			}
			printRow(map[bool]string{false: "counts and a trait", true: "counts alone"}[countsAlone], sites,
				fmt.Sprintf("%.2f (%.2f–%.2f)", median(seconds), slices.Min(seconds), slices.Max(seconds)),
				fmt.Sprintf("%.0f", median(seconds)/single), fmt.Sprintf("%.0f", median(megabytes)))
		}
	}
	return nil
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func measure(job string) (seconds, megabytes float64, err error) {
	self, err := os.Executable()
	if err != nil {
		return 0, 0, err
	}
	child := exec.CommandContext(context.Background(), self, childCommand, job)
	child.Stderr = os.Stderr
	out, err := child.Output()
	if err != nil {
		return 0, 0, err
	}
	_, err = fmt.Sscan(string(out), &megabytes)
	return (child.ProcessState.UserTime() + child.ProcessState.SystemTime()).Seconds(), megabytes, err
}

// fitOnce prints the memory that the process took from the system.
func fitOnce(job string) error {
	var seed uint64
	w := newWorld(0, 30)
	if _, err := fmt.Sscan(job, &w.sites, &seed, &w.countsAlone); err != nil {
		return err
	}
	w.year = w.process / 2
	series, _ := w.simulate(seed)
	fit, err := darwinfit.Fit(context.Background(), series, options(seed))
	if err != nil {
		return err
	} else if unconverged(fit) > 0 {
		fmt.Fprintln(os.Stderr, "the fit did not converge:", job)
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	fmt.Println(float64(memory.Sys) / 1e6)
	return nil
}
