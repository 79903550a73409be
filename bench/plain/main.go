//go:build unix

// Command plain times sfpl on costs that are plain Go functions. By default it
// compares two workers with one, which needs two idle cores. With -against it
// compares this version with another checkout, in CPU time.
package main

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

//go:embed runs.go
var runsSource []byte

func main() {
	against := flag.String("against", "", "the folder of another version")
	seeds := flag.Int("seeds", 5, "the runs of each kind")
	serving := flag.Bool("serve", false, "time the one run that standard input names")
	flag.Parse()
	self, err := os.Executable()
	switch {
	case err != nil:
	case *serving:
		err = serve()
	case *against != "":
		err = compareVersions(self, *against, *seeds)
	default:
		err = compareWorkers(self, *seeds)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// side is a program with its number of workers.
type side struct {
	program string
	workers int
}

// time makes a run in a fresh process.
func (s side) time(run int, seed uint64) (took seconds, err error) {
	input, err := json.Marshal(request{Run: run, Workers: s.workers, Seed: seed})
	if err != nil {
		return took, err
	}
	command := exec.Command(s.program, "-serve")
	command.Stdin, command.Stderr = bytes.NewReader(input), os.Stderr
	command.Env = append(os.Environ(), fmt.Sprint("GOMAXPROCS=", s.workers))
	output, err := command.Output()
	if err != nil {
		return took, err
	}
	return took, json.Unmarshal(output, &took)
}

// printRow times two sides in turn on each seed, and prints their medians and the ratio of those.
func printRow(name string, run, seeds int, sides [2]side, clock func(seconds) float64) error {
	var times [2][]float64
	for seed := range uint64(max(seeds, 1)) {
		for k, s := range sides {
			took, err := s.time(run, seed+1)
			if err != nil {
				return err
			}
			times[k] = append(times[k], clock(took))
		}
	}
	median := func(x []float64) float64 { return slices.Sorted(slices.Values(x))[len(x)/2] }
	first, second := median(times[0]), median(times[1])
	fmt.Printf("| %s | %.3f | %.3f | %.2f |\n", name, first, second, first/second)
	return nil
}

func compareWorkers(self string, seeds int) error {
	fmt.Println("| Run | One worker, s | Two workers, s | Times as fast |\n|---|---|---|---|")
	for k, r := range longRuns() {
		if err := printRow(r.name, len(shortRuns())+k, seeds, [2]side{{self, 1}, {self, 2}}, func(s seconds) float64 { return s.Wall }); err != nil {
			return err
		}
	}
	return nil
}

func compareVersions(self, checkout string, seeds int) (err error) {
	folder, err := os.MkdirTemp("", "plain")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	other, err := buildIn(checkout, folder)
	if err != nil {
		return err
	}
	fmt.Println("| Run | The other version, s | This one, s | Times as fast |\n|---|---|---|---|")
	for k, r := range shortRuns() {
		if err := printRow(r.name, k, seeds, [2]side{{other, 1}, {self, 1}}, func(s seconds) float64 { return s.CPU }); err != nil {
			return err
		}
	}
	return nil
}

// buildIn builds runs.go with the sfpl of another checkout, and writes only in folder.
func buildIn(checkout, folder string) (program string, err error) {
	const mainSource = "package main\nimport \"log\"\nfunc main() { if err := serve(); err != nil { log.Fatal(err) } }\n"
	program, runs, main := filepath.Join(folder, "other"), filepath.Join(folder, "runs.go"), filepath.Join(folder, "main.go")
	if err := errors.Join(os.WriteFile(runs, runsSource, 0o600), os.WriteFile(main, []byte(mainSource), 0o600)); err != nil {
		return "", err
	}
	build := exec.Command("go", "build", "-C", checkout, "-o", program, runs, main)
	build.Stderr = os.Stderr
	return program, build.Run()
}
