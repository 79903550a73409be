//go:build linux || windows

package main

import (
	"context"
	"math"

	"github.com/darwinlab/darwinlab/sfpl"
	"github.com/darwinlab/darwinlab/sfpl/neural"
)

// armData holds cases of the robot arm, one in each row.
type armData struct {
	Inputs, Outputs, TestInputs, TestOutputs [][]float64
}

// arm fits the default network, or makes sweeps at the paper's settings: by the
// grid on the network's own problem, or by collocation on a plain cost.
func arm(ctx context.Context, req request, rep *reply) error {
	var d armData
	if err := readJSON(req.Data, &d); err != nil {
		return err
	}
	if req.Case == "fit" {
		return d.fit(ctx, req, rep)
	}
	// This noise makes the cost the mean, over cases, of the squared error.
	posterior, err := neural.NewPosterior(d.Inputs, d.Outputs, neural.Options{Unscaled: true, Bound: 1, Noise: math.Sqrt(float64(len(d.Inputs)) / 2)})
	if err != nil {
		return err
	}
	problem, opts := posterior.Problem(), req.options()
	opts.Method, opts.D, opts.Nodes, opts.Chains = sfpl.Grid, 0.00125, 300, 1
	if req.Case == "collocation" {
		problem, opts.Method = sfpl.Problem{Cost: d.cost, Bounds: problem.Bounds}, sfpl.Collocation
	}
	res, err := timed(rep, func() (*sfpl.Result, error) { return sfpl.Learn(ctx, problem, opts) })
	if err == nil {
		rep.Evaluations = res.Evaluations
	}
	return err
}

// cost is the mean squared error of the 2–16–2 network, as a user would write it.
func (d *armData) cost(w []float64) float64 {
	const units = 16
	first, second := w[3*units:][:units+1], w[4*units+1:][:units+1]
	var sum float64
	for k, x := range d.Inputs {
		a, b := first[units]-d.Outputs[k][0], second[units]-d.Outputs[k][1]
		for j := range units {
			h := math.Tanh(w[3*j]*x[0] + w[3*j+1]*x[1] + w[3*j+2])
			a, b = a+first[j]*h, b+second[j]*h
		}
		sum += a*a + b*b
	}
	return sum / float64(len(d.Inputs))
}

func (d *armData) fit(ctx context.Context, req request, rep *reply) error {
	ensemble, err := timed(rep, func() (*neural.Ensemble, error) {
		return neural.Fit(ctx, d.Inputs, d.Outputs, neural.Options{Draws: req.Draws, Seed: req.Seed, Workers: req.Workers})
	})
	if err != nil {
		return err
	}
	predictions, err := ensemble.Predict(d.TestInputs, 0.9)
	if err != nil {
		return err
	}
	var squares, count float64
	for k, row := range predictions {
		for j, p := range row {
			miss := p.Mean - d.TestOutputs[k][j]
			squares, count = squares+miss*miss, count+1
		}
	}
	rep.Evaluations, rep.Extra["error"] = ensemble.Evaluations, math.Sqrt(squares/count)
	return nil
}
