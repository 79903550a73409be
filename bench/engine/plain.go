//go:build linux || windows

package main

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/sfpl"
)

// table has the columns of the data files that plain Go functions read.
type table struct {
	Y, Sigma []float64
	X        [][]float64
	Score    []float64 `json:"kid_score"`
	IQ       []float64 `json:"mom_iq"`
}

func readProblem(req request) (sfpl.Problem, error) {
	if req.Case == "darwin" {
		series, err := readDarwin(req.Data)
		if err != nil {
			return sfpl.Problem{}, err
		}
		return sfpl.Problem{Cost: darwinCost(transitions(series)), Bounds: darwinBox, Names: darwinNames}, nil
	}
	var t table
	if err := readJSON(req.Data, &t); err != nil {
		return sfpl.Problem{}, err
	}
	switch req.Case {
	case "eight-schools":
		return sfpl.Problem{Cost: t.eightSchools, Bounds: append(slices.Repeat(box(-10, 10), 8), box(-50, 50, 0, 100)...)}, nil
	case "gauss-mix":
		return sfpl.Problem{Cost: t.gaussMix, Bounds: box(-10, 10, -10, 10, 0.01, 10, 0.01, 10, 0, 1)}, nil
	case "kidiq":
		return sfpl.Problem{Cost: t.kidIQ, Bounds: box(-200, 200, -10, 10, 0.1, 100)}, nil
	case "logistic":
		return sfpl.Problem{Cost: t.logistic, Bounds: slices.Repeat(box(-10, 10), len(t.X[0]))}, nil
	case "logistic-gradient":
		return sfpl.Problem{Cost: t.logistic, Gradient: t.logisticGradient, Bounds: slices.Repeat(box(-10, 10), len(t.X[0]))}, nil
	}
	return sfpl.Problem{}, fmt.Errorf("there is no posterior %q", req.Case)
}

func (t *table) eightSchools(x []float64) float64 {
	mu, tau := x[8], x[9]
	cost := mu*mu/50 + math.Log1p(tau*tau/25)
	for j, effect := range x[:8] {
		miss := (t.Y[j] - mu - tau*effect) / t.Sigma[j]
		cost += (effect*effect + miss*miss) / 2
	}
	return cost
}

func (t *table) gaussMix(x []float64) float64 {
	if x[0] >= x[1] {
		return math.Inf(1)
	}
	cost := floats.Dot(x[:4], x[:4])/8 - 4*math.Log(x[4]*(1-x[4]))
	first, second := x[4]/x[2], (1-x[4])/x[3]
	for _, y := range t.Y {
		a, b := (y-x[0])/x[2], (y-x[1])/x[3]
		cost -= math.Log(first*math.Exp(-a*a/2) + second*math.Exp(-b*b/2))
	}
	return cost
}

func (t *table) kidIQ(x []float64) float64 {
	var squares float64
	for i, score := range t.Score {
		miss := score - x[0] - x[1]*t.IQ[i]
		squares += miss * miss
	}
	variance := x[2] * x[2]
	return math.Log1p(variance/(2.5*2.5)) + float64(len(t.Score))*math.Log(x[2]) + squares/(2*variance)
}

// logistic is a logistic regression with labels 0 or 1 and standard normal priors.
func (t *table) logistic(x []float64) float64 {
	cost := floats.Dot(x, x) / 2
	for i, row := range t.X {
		cost += math.Log1p(math.Exp((1 - 2*t.Y[i]) * floats.Dot(row, x)))
	}
	return cost
}

func (t *table) logisticGradient(grad, x []float64) {
	copy(grad, x)
	for i, row := range t.X {
		floats.AddScaled(grad, 1/(1+math.Exp(-floats.Dot(row, x)))-t.Y[i], row)
	}
}
