package darwinfit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/darwinlab/darwinlab/internal/kernel"
	"github.com/darwinlab/darwinlab/sfpl"
)

// likelihood is one goroutine's means to score rows against the data.
type likelihood struct {
	study *study
	links links
	// Transitions serve complete data. Otherwise one filter serves all the
	// populations, or each has its own if it starts from its own parameter.
	transitions *kernel.Transitions
	filters     []*kernel.Filter

	systems []kernel.System
	part    []float64
}

func newLikelihood(st *study, k links) *likelihood {
	l := &likelihood{study: st, links: k}
	switch tracks := st.tracks(); {
	case st.complete():
		from, to := make([][]float64, len(st.names)), make([][]float64, len(st.names))
		for _, t := range tracks {
			last := t.Mean
			for _, row := range t.Values[1:] {
				for c, v := range row {
					from[c], to[c] = append(from[c], last[c]), append(to[c], v)
				}
				last = row
			}
		}
		l.transitions = kernel.NewTransitions(from, to)
	case st.hidden:
		for i := range tracks {
			l.filters = append(l.filters, kernel.NewFilter(st.traits, tracks[i:i+1]))
		}
	default:
		l.filters = append(l.filters, kernel.NewFilter(st.traits, tracks))
	}
	return l.clone()
}

func (l *likelihood) clone() *likelihood {
	c := &likelihood{study: l.study, links: l.links, systems: kernel.NewSystems(batchSize, l.study.traits), part: make([]float64, batchSize)}
	if l.transitions != nil {
		c.transitions = l.transitions.Clone()
	}
	for _, f := range l.filters {
		c.filters = append(c.filters, f.Clone())
	}
	return c
}

// subtract takes each row's log-likelihood from its cost, for at most
// batchSize rows.
func (l *likelihood) subtract(costs []float64, rows [][]float64) {
	systems := l.systems[:len(costs)]
	for k := range systems {
		l.study.setSystem(&systems[k], rows[k], l.links)
	}
	for i := range max(len(l.filters), 1) {
		if l.transitions != nil {
			l.transitions.LogLikelihood(l.part, systems)
		} else {
			for k := range systems {
				l.study.setStart(&systems[k], rows[k], i)
			}
			l.filters[i].LogLikelihood(l.part, systems)
		}
		for k := range costs {
			costs[k] -= l.part[k]
		}
	}
}

// problem returns minus the log posterior on the coordinates' box.
func (c *coordinates) problem() sfpl.Problem {
	shared := newLikelihood(c.study, c.links)
	newBatch := func() func([]float64, [][]float64) {
		d, l := c.newDecoder(), shared.clone()
		return func(costs []float64, points [][]float64) {
			for first := 0; first < len(points); first += batchSize {
				end := min(first+batchSize, len(points))
				d.decode(costs[first:end], points[first:end])
				l.subtract(costs[first:end], d.rows)
			}
		}
	}
	single := sync.Pool{New: func() any {
		batch, costs, points := newBatch(), make([]float64, 1), make([][]float64, 1)
		return func(x []float64) float64 {
			points[0] = x
			batch(costs, points)
			return costs[0]
		}
	}}
	p := sfpl.Problem{NewBatch: newBatch, Cost: func(x []float64) float64 {
		cost := single.Get()
		defer single.Put(cost)
		return cost.(func([]float64) float64)(x)
	}}
	p.Bounds, p.Names = c.box()
	return p
}

// sample is a run of the sampler on one model.
type sample struct {
	*coordinates
	*sfpl.Result
	rows     [][]float64
	problem  sfpl.Problem
	settings sfpl.Options
}

// goal returns the sampler's settings for a fit that is reported.
func (o Options) goal() sfpl.Options {
	const defaultDraws, defaultESS, leastDraws = 2000, 1000, 100
	goal := sfpl.Options{Seed: o.Seed, Workers: o.Workers, Progress: o.Progress, Draws: defaultDraws, MinESS: defaultESS}
	if o.Draws > 0 {
		goal.Draws = max(o.Draws, leastDraws)
		goal.MinESS = min(defaultESS, float64(goal.Draws)/4)
	}
	goal.MinESS = cmp.Or(o.MinESS, goal.MinESS)
	return goal
}

// sample draws from the posterior of the model with the given links. If ctx is
// cancelled it may return draws with the error.
func (st *study) sample(ctx context.Context, k links, goal sfpl.Options) (*sample, error) {
	s := &sample{coordinates: newCoordinates(st, k), settings: goal}
	s.problem = s.coordinates.problem()
	if len(s.axes) == 0 && k == allLinks {
		return nil, errors.New("darwinfit: every parameter is fixed, so there is nothing to fit: free one")
	} else if len(s.axes) == 0 { // a rival may keep none of the free ones
		return s.keep(&sfpl.Result{Draws: [][]float64{nil}, Chains: 1, LogEvidence: -s.problem.Cost(nil)}, nil)
	}
	s.settings.Start = s.start(ctx)
	s.settings.MaxEvaluations = s.budget()
	return s.keep(sfpl.Learn(ctx, s.problem, s.settings))
}

// sampleRoughly makes the draws that the goal asks for, and more only if the
// chains plainly disagree. That is enough for a forecast or the evidence.
func (st *study) sampleRoughly(ctx context.Context, k links, goal sfpl.Options) (*sample, error) {
	s, err := st.sample(ctx, k, goal)
	if err == nil && !s.converged() {
		return s.extend(ctx, 2)
	}
	return s, err
}

func (s *sample) converged() bool {
	for _, d := range s.Diagnostics {
		if !(d.RHat < 1.05) {
			return false
		}
	}
	return true
}

// budget is many times what a well-behaved posterior needs, yet ends a
// hopeless run in reasonable time.
func (s *sample) budget() int {
	return (300_000 + 100*int(s.settings.MinESS) + 10*s.settings.Draws) * len(s.axes)
}

// extend goes on sampling until the coordinates reach a greater ESS.
func (s *sample) extend(ctx context.Context, factor float64) (*sample, error) {
	reached := math.Inf(1)
	for _, d := range s.Diagnostics {
		reached = min(reached, d.ESSBulk)
	}
	more := *s
	more.settings.MinESS = factor * max(s.settings.MinESS, reached)
	return more.keep(sfpl.Resume(ctx, s.problem, s.Result, more.settings))
}

func (s *sample) keep(res *sfpl.Result, err error) (*sample, error) {
	if res == nil {
		if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
			return nil, err
		}
		return nil, fmt.Errorf("darwinfit: the sampler failed, most likely because the fixed values or priors make the data impossible: %w", err)
	}
	s.Result, s.rows = res, s.rowsOf(res.Draws)
	return s, err
}

// inDataUnits converts a log density of all the data from standard units.
func (st *study) inDataUnits(evidence float64) float64 {
	for _, p := range st.populations {
		for _, row := range p.values[1:] {
			for c, v := range row {
				if !math.IsNaN(v) {
					evidence -= math.Log(st.frame.Scale[c])
				}
			}
		}
	}
	return evidence
}

// thin returns at most n evenly spaced rows.
func thin(rows [][]float64, n int) [][]float64 {
	if n >= len(rows) {
		return slices.Clone(rows)
	}
	kept := make([][]float64, max(n, 0))
	for i := range kept {
		kept[i] = rows[(2*i+1)*len(rows)/(2*n)]
	}
	return kept
}

// affordable returns wanted, or fewer draws for a series so long that
// filtering it for each would outlast the fit.
func (st *study) affordable(wanted int) int {
	const steps, least = 500_000, 40
	return min(wanted, max(steps/st.span(), least))
}
