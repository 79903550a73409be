//go:build linux || windows

package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/darwinlab/darwinlab/sfpl"
	"github.com/darwinlab/darwinlab/sfpl/problems"
)

// minimise runs sfpl.Minimize, with no gradient, until the cost reaches the goal.
func minimise(ctx context.Context, req request, rep *reply) error {
	given, ok := map[string]sfpl.Problem{
		"michalewicz": problems.Michalewicz(10),
		"rastrigin":   problems.Rastrigin(20, 1.3),
		"schwefel":    problems.Schwefel(10),
		"rosenbrock":  problems.Rosenbrock(10),
		"rotated":     problems.RotatedRastrigin(5, 1.3),
	}[req.Case]
	if !ok {
		return fmt.Errorf("there is no cost %q", req.Case)
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	arrived := false
	counted := func(x []float64) float64 {
		cost := given.Cost(x)
		if !arrived {
			rep.Evaluations++
			if arrived = cost <= req.Goal; arrived {
				rep.Extra["arrived"] = 1
				stop()
			}
		}
		return cost
	}
	_, err := timed(rep, func() (*sfpl.Minimum, error) {
		return sfpl.Minimize(ctx, sfpl.Problem{Cost: counted, Bounds: given.Bounds}, req.options())
	})
	if arrived && errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}
