//go:build linux || windows

package main

import (
	"context"
	"slices"

	"github.com/darwinlab/darwinlab/bench/posteriors"
	"github.com/darwinlab/darwinlab/formula"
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

// learnModel compiles a text that declares its parameters, samples it, and finds
// the values as named. All three are timed.
func learnModel(ctx context.Context, req request, rep *reply) error {
	source, err := posteriors.Declared(req.Case)
	if err != nil {
		return err
	}
	data, err := posteriors.ReadData(req.Data)
	if err != nil {
		return err
	}
	model, err := timed(rep, func() (*formula.Model, error) { return formula.NewModel(ctx, source, nil, data) })
	if err != nil {
		return err
	}
	rep.Extra["compiling"] = rep.CPU
	res, err := timed(rep, func() (*sfpl.Result, error) { return sfpl.Learn(ctx, model.Problem, req.options()) })
	if err != nil {
		return err
	}
	rows, err := timed(rep, func() ([][]float64, error) { return model.Values(res.Draws, req.Seed) })
	if err != nil {
		return err
	}
	rep.Evaluations, rep.Warnings = res.Evaluations, res.Warnings
	for j, name := range model.Names[:model.Parameters] {
		column := make([]float64, len(rows))
		for i, row := range rows {
			column[i] = row[j]
		}
		rep.addDraws(name, slices.Collect(slices.Chunk(column, len(rows)/res.Chains)))
	}
	return nil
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
