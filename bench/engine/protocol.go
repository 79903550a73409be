//go:build linux || windows

package main

import (
	"encoding/json"
	"os"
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
	Megabytes   float64 // the process's peak, before the draws are copied for the harness
	Evaluations int
	Names       []string
	Chains      int
	Warnings    []string
	CDF         [][]float64
	Extra       map[string]float64

	draws []float64
}

// timed calls work, and adds its time to the reply's.
func timed[T any](rep *reply, work func() (T, error)) (T, error) {
	wall, cpu := time.Now(), cpuSeconds()
	result, err := work()
	rep.Wall += time.Since(wall).Seconds()
	rep.CPU += cpuSeconds() - cpu
	rep.Megabytes = peakMegabytes()
	return result, err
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

func readJSON(path string, value any) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, value)
}
