//go:build unix

package main

import (
	"context"
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"syscall"
	"time"

	"github.com/darwinlab/darwinlab/sfpl"
)

// This file is also built against the other version, so it may use only what
// the first release had.

// run is one call to time.
type run struct {
	name     string
	problem  sfpl.Problem
	options  sfpl.Options
	minimize bool
}

func box(n int, reach float64) []sfpl.Interval {
	return slices.Repeat([]sfpl.Interval{{Min: -reach, Max: reach}}, n)
}

// gaussian has n standard normals, each pair with a correlation of a half.
func gaussian(n int) sfpl.Problem {
	return sfpl.Problem{Bounds: box(n, 10), Cost: func(x []float64) float64 {
		var sum, squares float64
		for _, v := range x {
			sum, squares = sum+v, squares+v*v
		}
		return squares - sum*sum/float64(n+1)
	}}
}

func banana() sfpl.Problem {
	return sfpl.Problem{Bounds: box(2, 40), Cost: func(x []float64) float64 {
		miss := (x[1] - x[0]*x[0]) / 0.1
		return (x[0]*x[0] + miss*miss) / 2
	}}
}

// logistic is a regression on simulated rows, with standard normal priors.
func logistic(n, rows int) sfpl.Problem {
	rng, signed := rand.New(rand.NewPCG(1, 1)), make([]float64, n*rows)
	for k := range signed {
		signed[k] = 0.2 + rng.NormFloat64()
	}
	return sfpl.Problem{Bounds: box(n, 10), Cost: func(x []float64) (cost float64) {
		for row := range slices.Chunk(signed, n) {
			var score float64
			for i, v := range row {
				score += v * x[i]
			}
			cost += math.Log1p(math.Exp(-score))
		}
		for _, v := range x {
			cost += v * v / 2
		}
		return cost
	}}
}

func rastrigin(n int) sfpl.Problem {
	return sfpl.Problem{Bounds: box(n, 5), Cost: func(x []float64) (cost float64) {
		for _, v := range x {
			cost += (v-1)*(v-1) + 10*(1-math.Cos(2*math.Pi*v))
		}
		return cost
	}}
}

// shortRuns are compared between versions.
func shortRuns() []run {
	return []run{
		{name: "Gaussian, 10 parameters, defaults", problem: gaussian(10)},
		{name: "Gaussian, 30 parameters, ESS 10,000", problem: gaussian(30), options: sfpl.Options{MinESS: 10_000}},
		{name: "Banana, defaults", problem: banana()},
		{name: "Banana, ESS 10,000", problem: banana(), options: sfpl.Options{MinESS: 10_000}},
		{name: "Logistic, 10 parameters, 300 rows, ESS 4,000", problem: logistic(10, 300), options: sfpl.Options{MinESS: 4000}},
		{name: "Rastrigin, 20 parameters, Minimize", problem: rastrigin(20), minimize: true},
	}
}

// longRuns take a second or more, and are compared between numbers of workers.
func longRuns() []run {
	return []run{
		{name: "Logistic, 10 parameters, 1,000 rows, defaults", problem: logistic(10, 1000)},
		{name: "Logistic, 10 parameters, 3,000 rows, ESS 10,000", problem: logistic(10, 3000), options: sfpl.Options{MinESS: 10_000}},
		{name: "Gaussian, 60 parameters, 1,000,000 evaluations", problem: gaussian(60), options: sfpl.Options{MaxEvaluations: 1_000_000}},
	}
}

// request names a run by its place among the short ones and then the long ones.
type request struct {
	Run, Workers int
	Seed         uint64
}

// seconds is the time that a run took.
type seconds struct{ Wall, CPU float64 }

// serve reads a request from standard input, and prints its seconds.
func serve() error {
	var req request
	if err := json.NewDecoder(os.Stdin).Decode(&req); err != nil {
		return err
	}
	r := append(shortRuns(), longRuns()...)[req.Run]
	r.options.Seed, r.options.Workers = req.Seed, req.Workers
	began := time.Now()
	var err error
	if r.minimize {
		_, err = sfpl.Minimize(context.Background(), r.problem, r.options)
	} else {
		_, err = sfpl.Learn(context.Background(), r.problem, r.options)
	}
	wall := time.Since(began)
	if err != nil {
		return err
	}
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(seconds{wall.Seconds(), time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()})
}
