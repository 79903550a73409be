// Pedigree measures the animal model, and prints the tables in docs/accuracy.md.
// The environment variable DARWINLAB_REFERENCE_DATA names the folder that holds
// field-data. Run it from the top of the checkout, by "make bench-pedigree" or as
//
//	go run ./bench/pedigree [-rscript PATH] [-replicates N] gryphons|scaling|coverage ...
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
)

type study struct {
	rscript    string
	replicates int
}

// childCommand makes the program fit once, so that each fit has a process of its own.
const childCommand = "fit-once"

func main() {
	var s study
	flag.StringVar(&s.rscript, "rscript", "Rscript", "an Rscript that has MCMCglmm")
	flag.IntVar(&s.replicates, "replicates", 3, "runs behind each median; coverage takes twenty times as many")
	flag.Parse()
	log.SetFlags(0)
	if flag.Arg(0) == childCommand {
		if err := fitOnce(flag.Arg(1)); err != nil {
			log.Fatal(err)
		}
		return
	}
	studies := map[string]func() error{"gryphons": s.gryphons, "scaling": s.scaling, "coverage": s.coverage}
	for _, name := range flag.Args() {
		if studies[name] == nil {
			log.Fatalf("there is no study %q: see go doc ./bench/pedigree", name)
		}
		if err := studies[name](); err != nil {
			log.Fatal(err)
		}
	}
}

// measure runs a program, and returns the CPU seconds that it took and the numbers that it printed.
func measure(program string, args ...string) (seconds float64, numbers []float64, err error) {
	child := exec.Command(program, args...)
	child.Stderr = os.Stderr
	out, err := child.Output()
	if err != nil {
		return 0, nil, err
	}
	for word := range strings.FieldsSeq(string(out)) {
		x, err := strconv.ParseFloat(word, 64)
		if err != nil {
			return 0, nil, err
		}
		numbers = append(numbers, x)
	}
	return (child.ProcessState.UserTime() + child.ProcessState.SystemTime()).Seconds(), numbers, nil
}

// measureFit is measure for fitOnce.
func measureFit(size, years, seed int) (seconds float64, numbers []float64, err error) {
	self, err := os.Executable()
	if err != nil {
		return 0, nil, err
	}
	return measure(self, childCommand, fmt.Sprint(size, years, seed))
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
