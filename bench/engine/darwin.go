//go:build linux || windows

package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/darwinlab/darwinlab/bench/posteriors"
	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/data"
	"github.com/darwinlab/darwinlab/sfpl"
)

// The Darwinian posterior has flat priors on this box, and a known, diagonal Σ.
var (
	darwinNames = []string{
		"b0", "c0", "w[trait1]", "w[trait2]", "kappa[trait1]", "kappa[trait2]",
		"sd_process[density]", "sd_process[trait1]", "sd_process[trait2]",
	}
	darwinBox   = box(0, 3, -8, 0, 0.5, 10, 0.5, 10, -2, 2, -2, 2, 0.01, 1, 0.01, 1, 0.01, 1)
	darwinSigma = [2]float64{0.2, 0.3}
)

// logarithmic is the number of leading parameters whose box is for their logarithm.
const logarithmic = 2

func readDarwin(path string) (darwinfit.Series, error) {
	frame, err := data.Read(path, data.Format{})
	if err != nil {
		return darwinfit.Series{}, err
	}
	return data.Series(frame, data.Columns{Time: "time", Density: "density", Traits: []string{"trait1", "trait2"}, Population: "population"})
}

// darwinOptions makes the built-in model the Darwinian posterior.
func darwinOptions() darwinfit.Options {
	opts := darwinfit.Options{ObservationError: darwinfit.NoObservationError, Fixed: map[string]float64{}, Priors: map[string]darwinfit.Prior{}}
	for i, sigma := range darwinSigma {
		trait := fmt.Sprintf("[trait%d]", i+1)
		opts.Fixed["u"+trait], opts.Fixed["optimum"+trait], opts.Fixed["sigma"+trait] = 0, 0, sigma
	}
	for i, b := range darwinBox {
		opts.Priors[darwinNames[i]] = darwinfit.Uniform(b.Min, b.Max)
		if i < logarithmic {
			opts.Priors[darwinNames[i]] = darwinfit.LogUniform(math.Exp(b.Min), math.Exp(b.Max))
		}
	}
	return opts
}

// transitions returns the two ends of every step, by component. The file's
// rows are in order and have no gaps.
func transitions(s darwinfit.Series) (from, to [][]float64) {
	from, to = make([][]float64, 3), make([][]float64, 3)
	for row := 1; row < len(s.Time); row++ {
		if s.Population[row] != s.Population[row-1] {
			continue
		}
		from[0], to[0] = append(from[0], math.Log(s.Density[row-1])), append(to[0], math.Log(s.Density[row]))
		for i, trait := range s.Traits {
			from[i+1], to[i+1] = append(from[i+1], trait.Mean[row-1]), append(to[i+1], trait.Mean[row])
		}
	}
	return from, to
}

// darwinCost is the posterior as a user would write it: one loop over the rows.
func darwinCost(from, to [][]float64) func([]float64) float64 {
	type step struct{ y, a, b, dy, da, db float64 }
	steps := make([]step, len(from[0]))
	for i := range steps {
		y, a, b := from[0][i], from[1][i], from[2][i]
		steps[i] = step{y, a, b, to[0][i] - y, to[1][i] - a, to[2][i] - b}
	}
	return func(x []float64) float64 {
		logB, logC, d1, d2, k1, k2 := x[0], x[1], 1/(x[2]*x[2]), 1/(x[3]*x[3]), x[4], x[5]
		var s0, s1, s2 float64
		for _, s := range steps {
			z := math.Exp(logC + s.y - k1*s.a - k2*s.b)
			r0 := s.dy - logB + (d1*s.a*s.a+d2*s.b*s.b)/2 + z
			r1 := s.da - darwinSigma[0]*(k1*z-d1*s.a)
			r2 := s.db - darwinSigma[1]*(k2*z-d2*s.b)
			s0, s1, s2 = s0+r0*r0, s1+r1*r1, s2+r2*r2
		}
		return (s0/(x[6]*x[6])+s1/(x[7]*x[7])+s2/(x[8]*x[8]))/2 + float64(len(steps))*math.Log(x[6]*x[7]*x[8])
	}
}

// evaluation times the Darwinian posterior at random points of its box, in
// plain Go and as a formula, and checks that the two agree.
func evaluation(_ context.Context, req request, rep *reply) error {
	series, err := readDarwin(req.Data)
	if err != nil {
		return err
	}
	problem, err := posteriors.Darwin(transitions(series)).Compile()
	if err != nil {
		return err
	}
	rng := rand.New(rand.NewPCG(req.Seed, 0))
	points := make([][]float64, req.Evaluations)
	for k := range points {
		for _, b := range darwinBox {
			points[k] = append(points[k], b.Min+(b.Max-b.Min)*rng.Float64())
		}
	}
	const batch = 64
	plain, lanes := darwinCost(transitions(series)), problem.NewBatch()
	want, got, costs := make([]float64, len(points)), make([]float64, 0, len(points)), make([]float64, batch)
	start := cpuSeconds()
	for k, x := range points {
		want[k] = plain(x)
	}
	middle := cpuSeconds()
	for part := range slices.Chunk(points, batch) {
		lanes(costs[:len(part)], part)
		got = append(got, costs[:len(part)]...)
	}
	rep.Extra["plain"], rep.Extra["formula"] = (middle-start)/float64(len(points)), (cpuSeconds()-middle)/float64(len(points))
	// The plain cost leaves out the normal densities' constants.
	from, _ := transitions(series)
	constant := float64(3*len(from[0])) * math.Log(2*math.Pi) / 2
	for k, x := range points {
		if !(math.Abs(want[k]+constant-got[k]) <= 1e-9*math.Abs(want[k])+1e-6) {
			return fmt.Errorf("at %v the plain cost is %v and the formula's is %v", x, want[k]+constant, got[k])
		}
	}
	return nil
}

// box pairs up lower and upper bounds.
func box(ends ...float64) []sfpl.Interval {
	var bounds []sfpl.Interval
	for pair := range slices.Chunk(ends, 2) {
		bounds = append(bounds, sfpl.Interval{Min: pair[0], Max: pair[1]})
	}
	return bounds
}
