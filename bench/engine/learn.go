//go:build linux

package main

import (
	"context"

	"github.com/darwinlab/darwinlab/bench/posteriors"
	"github.com/darwinlab/darwinlab/sfpl"
)

// learnFormula compiles a formula and runs sfpl.Learn on it. Both are timed.
func learnFormula(ctx context.Context, req request, rep *reply) error {
	model, err := readModel(req)
	if err != nil {
		return err
	}
	problem, err := timed(rep, model.Compile)
	if err != nil {
		return err
	}
	rep.Extra["compiling"] = rep.CPU
	return learn(ctx, problem, req, rep)
}

func readModel(req request) (posteriors.Model, error) {
	if req.Case != "darwin" {
		return posteriors.Read(req.Case, req.Data)
	}
	series, err := readDarwin(req.Data)
	if err != nil {
		return posteriors.Model{}, err
	}
	return posteriors.Darwin(transitions(series)), nil
}

// learnPlain runs sfpl.Learn on a plain Go function.
func learnPlain(ctx context.Context, req request, rep *reply) error {
	problem, err := readProblem(req)
	if err != nil {
		return err
	}
	return learn(ctx, problem, req, rep)
}

func learn(ctx context.Context, problem sfpl.Problem, req request, rep *reply) error {
	res, err := timed(rep, func() (*sfpl.Result, error) { return sfpl.Learn(ctx, problem, req.options()) })
	if err != nil {
		return err
	}
	rep.Evaluations, rep.Warnings = res.Evaluations, res.Warnings
	for i, name := range res.Names {
		rep.addDraws(name, res.Trace(i))
	}
	for i, at := range req.At {
		rep.addCDF(res.Marginals[i], at)
	}
	return nil
}
