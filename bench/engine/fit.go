//go:build linux || windows

package main

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/data"
	"github.com/darwinlab/darwinlab/sfpl"
)

// fit runs darwinfit.Fit on the trout, in the default environment or a stable
// one, or on the Darwinian posterior's file.
func fit(ctx context.Context, req request, rep *reply) error {
	var opts darwinfit.Options
	series, err := data.Trout().Series()
	switch req.Case {
	case "stable":
		opts.Environment = darwinfit.StableEnvironment
	case "darwin":
		opts = darwinOptions()
		series, err = readDarwin(req.Data)
	}
	if err != nil {
		return err
	}
	if req.Copies > 1 {
		series = replicate(series, req.Copies)
	}
	opts.Seed, opts.Workers, opts.Draws, opts.MinESS = req.Seed, req.Workers, req.Draws, req.ESS
	res, err := timed(rep, func() (*darwinfit.Result, error) { return darwinfit.Fit(ctx, series, opts) })
	if err != nil {
		return err
	}
	rep.Evaluations = res.Evaluations
	for _, p := range res.Parameters {
		if !p.Fixed {
			rep.addDraws(p.Name, p.Draws)
		}
	}
	for i, at := range req.At {
		p, _ := res.Parameter(darwinNames[i])
		marginal, err := timed(rep, func() (sfpl.Marginal, error) { return p.Posterior() })
		if err != nil {
			return err
		}
		if i < logarithmic {
			for k, v := range at {
				at[k] = math.Exp(v)
			}
		}
		rep.addCDF(marginal, at)
	}
	return nil
}

// replicate repeats a series, each time as new populations.
func replicate(s darwinfit.Series, copies int) darwinfit.Series {
	rows := len(s.Time)
	labels := make([]string, rows*copies)
	for i := range labels {
		labels[i] = fmt.Sprint(i/rows, "/")
		if s.Population != nil {
			labels[i] += s.Population[i%rows]
		}
	}
	s.Population, s.Time, s.Density = labels, slices.Repeat(s.Time, copies), slices.Repeat(s.Density, copies)
	for i := range s.Traits {
		t := &s.Traits[i]
		if t.Mean = slices.Repeat(t.Mean, copies); t.SE != nil {
			t.SE = slices.Repeat(t.SE, copies)
		}
	}
	return s
}
