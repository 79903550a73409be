//go:build linux

// Command engine is darwinlab's side of the benchmark. It reads one request as
// JSON from its standard input, times it, and prints a reply. The harness in
// bench/harness starts it afresh for every run.
package main

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"runtime/pprof"
	"syscall"
	"time"

	"github.com/darwinlab/darwinlab/sfpl"
)

// request says what to run. Each task reads only some of the fields.
type request struct {
	Task    string
	Case    string // a variant of the task
	Data    string // the file to read
	Output  string // the file for the draws: float64s by parameter, chain and draw
	Profile string // a file for a CPU profile, if one is wanted

	Seed        uint64
	Workers     int
	Evaluations int
	Draws       int
	ESS         float64
	Copies      int         // of the data, as further populations
	Goal        float64     // the cost at which a minimiser has arrived
	At          [][]float64 // where to evaluate each marginal's CDF
}

func (r request) options() sfpl.Options {
	return sfpl.Options{Seed: r.Seed, Workers: r.Workers, MaxEvaluations: r.Evaluations, Draws: r.Draws, MinESS: r.ESS}
}

type reply struct {
	Wall, CPU   float64 // seconds in timed calls
	Evaluations int
	Names       []string
	Chains      int
	Warnings    []string
	CDF         [][]float64
	Extra       map[string]float64

	draws []float64
}

var tasks = map[string]func(context.Context, request, *reply) error{
	"fit":        fit,
	"formula":    learnFormula,
	"evaluation": evaluation,
	"plain":      learnPlain,
	"minimise":   minimise,
	"arm":        arm,
}

func main() {
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal("engine: ", err)
	}
}

func run() error {
	var req request
	decoder := json.NewDecoder(os.Stdin)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&req); err != nil {
		return err
	}
	task, ok := tasks[req.Task]
	if !ok {
		return fmt.Errorf("there is no task %q", req.Task)
	}
	if req.Profile != "" {
		file, err := os.Create(req.Profile)
		if err != nil {
			return err
		}
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	rep := reply{Extra: map[string]float64{}}
	if err := task(context.Background(), req, &rep); err != nil {
		return err
	}
	if req.Output != "" {
		bytes, err := binary.Append(nil, binary.LittleEndian, rep.draws)
		if err != nil {
			return err
		}
		if err := os.WriteFile(req.Output, bytes, 0o600); err != nil {
			return err
		}
	}
	return json.NewEncoder(os.Stdout).Encode(rep)
}

// timed calls work, and adds its time to the reply's.
func timed[T any](rep *reply, work func() (T, error)) (T, error) {
	wall, cpu := time.Now(), cpuSeconds()
	result, err := work()
	rep.Wall += time.Since(wall).Seconds()
	rep.CPU += cpuSeconds() - cpu
	return result, err
}

func cpuSeconds() float64 {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		log.Fatal("engine: ", err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
}

// addDraws adds one parameter's draws, by chain.
func (r *reply) addDraws(name string, chains [][]float64) {
	r.Names, r.Chains = append(r.Names, name), len(chains)
	for _, chain := range chains {
		r.draws = append(r.draws, chain...)
	}
}

func (r *reply) addCDF(m sfpl.Marginal, at []float64) {
	values := make([]float64, len(at))
	for i, x := range at {
		values[i] = m.CDF(x)
	}
	r.CDF = append(r.CDF, values)
}
