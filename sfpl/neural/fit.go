package neural

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/darwinlab/darwinlab/internal/hamiltonian"
	"github.com/darwinlab/darwinlab/internal/parallel"
	"github.com/darwinlab/darwinlab/sfpl"
)

// Fit warns above this mean R-hat, or this share of divergent trajectories.
const maxRHat, maxDivergent = 1.05, 0.1

var errNoContext = errors.New("neural: the context is nil: pass context.Background()")

// Fit draws an ensemble of networks from the posterior, by the No-U-Turn
// sampler in four chains, or two for under 32 draws. Read its Warnings before
// its predictions.
//
// If ctx ends, Fit returns ctx's error with the networks drawn so far, or with
// nil if there are none.
func Fit(ctx context.Context, inputs, outputs [][]float64, o Options) (*Ensemble, error) {
	if ctx == nil {
		return nil, errNoContext
	}
	p, err := NewPosterior(inputs, outputs, o)
	if err != nil {
		return nil, err
	}
	o = p.options
	if n := len(p.groupOf); o.Draws*n > maxValues {
		return nil, fmt.Errorf("neural: %d draws of %d weights are over the limit of %d values: lower Options.Draws", o.Draws, n, maxValues)
	}
	chains, warmUp, length := schedule(o.Draws)

	var mu sync.Mutex
	var moves, evaluations, divergences int
	draws := make([][][]float64, chains)
	err = parallel.For(chains, o.Workers, func(k int) error {
		c := p.newChain(uint64(k), warmUp, length)
		gradient := []hamiltonian.Gradient{c.unbounded}
		keep := func(_ int, u []float64, _ float64) {
			draws[k] = append(draws[k], c.weights(make([]float64, len(u)), u))
		}
		for i := range warmUp + length {
			stage, before := "warm-up", c.sampler.Stats()
			var err error
			if i < warmUp {
				err = c.sampler.Tune(ctx, gradient)
			} else {
				stage, err = "sampling", c.sampler.Draw(ctx, gradient, len(draws[k])+1, keep)
			}
			if errors.Is(err, hamiltonian.ErrStart) {
				return errors.New("neural: the cost overflows at small weights: give the data and Options.Noise in similar units")
			}
			if err != nil {
				return err
			}
			after := c.sampler.Stats()
			mu.Lock()
			moves++
			evaluations += after.Evaluations - before.Evaluations
			divergences += after.Divergences - before.Divergences
			o.Progress(sfpl.Progress{Stage: stage, Fraction: float64(moves) / float64(chains*(warmUp+length)), Evaluations: evaluations})
			mu.Unlock()
		}
		return nil
	})
	all := slices.Concat(draws...)
	if len(all) == 0 {
		return nil, err
	}
	e := p.ensemble(all)
	e.Evaluations = evaluations
	if err != nil {
		e.Warnings = []string{"the fit was cancelled, and nothing has checked the networks drawn so far"}
		return e, err
	}
	if e.RHat = e.disagreement(inputs, chains); !(e.RHat < maxRHat) {
		e.Warnings = []string{fmt.Sprintf("the chains' predictions disagree (R-hat %.2f), so the intervals are rough: raise Options.Draws", e.RHat)}
	}
	if float64(divergences) > maxDivergent*float64(len(all)) {
		e.Warnings = append(e.Warnings, fmt.Sprintf(
			"%d of %d moves broke down where the posterior is too sharply curved, so the intervals may be too narrow: raise Options.Draws, which lengthens the tuning",
			divergences, len(all)))
	}
	return e, nil
}

// schedule returns the number of chains, and each one's iterations of warm-up
// and of sampling. A few draws can only serve a point prediction, and nearly
// all their time is warm-up, so they get less of it.
func schedule(draws int) (chains, warmUp, length int) {
	const few = 32
	chains, warmUp = 4, 40
	if draws < few {
		chains, warmUp = 2, 30
	}
	length = (draws + chains - 1) / chains
	return chains, max(warmUp, length), length
}

// disagreement returns the mean R-hat of the outputs on a sample of the cases.
// The weights' own would mean nothing: chains number the units differently.
func (e *Ensemble) disagreement(inputs [][]float64, chains int) (mean float64) {
	var probes [][]float64
	for cases := range slices.Chunk(inputs, (len(inputs)+19)/20) {
		probes = append(probes, cases[0])
	}
	// Before the logistic, which could round a sure label's every value to 1.
	raw := *e
	raw.Task = Regression
	outputs := raw.evaluate(probes)
	for _, values := range outputs {
		mean += sfpl.Diagnose(slices.Collect(slices.Chunk(values, len(values)/chains))).RHat / float64(len(outputs))
	}
	return mean
}

// MaximumLikelihood returns an ensemble of one network, the best fit that
// sfpl.Minimize finds in 20,000 evaluations, with weights up to Options.Bound,
// 10 by default. Its intervals hold the noise alone, as measured on the data
// that it has fitted, so they are too narrow.
//
// If ctx ends, it returns ctx's error with the best network so far, if any.
func MaximumLikelihood(ctx context.Context, inputs, outputs [][]float64, o Options) (*Ensemble, error) {
	if ctx == nil {
		return nil, errNoContext
	}
	if o.Bound == 0 {
		o.Bound = 10
	}
	p, err := NewPosterior(inputs, outputs, o)
	if err != nil {
		return nil, err
	}
	if n := len(p.groupOf); n > maxSearched {
		return nil, fmt.Errorf("neural: the network has %d weights and MaximumLikelihood takes %d: shrink Options.Hidden, or use Fit", n, maxSearched)
	}
	best, err := sfpl.Minimize(ctx, p.Problem(), sfpl.Options{
		Start: p.smallWeights(rand.New(rand.NewPCG(o.Seed, 0))), MaxEvaluations: 20_000,
		Seed: o.Seed, Workers: o.Workers, Progress: o.Progress,
	})
	if best == nil {
		return nil, err
	}
	e := p.ensemble([][]float64{best.X})
	e.Evaluations = best.Evaluations
	return e, err
}

// Ensemble returns the networks with the given weights, such as the draws that
// sfpl.Learn has made of Problem. It keeps draws, and does not change them.
func (p *Posterior) Ensemble(draws [][]float64) (*Ensemble, error) {
	if p == nil || p.cases == 0 {
		return nil, errors.New("neural: the posterior is empty: make one with NewPosterior")
	}
	if len(draws) == 0 {
		return nil, errNoNetworks
	}
	if err := checkTable("draws", draws, len(p.groupOf)); err != nil {
		return nil, err
	}
	return p.ensemble(draws), nil
}

func (p *Posterior) ensemble(draws [][]float64) *Ensemble {
	e := &Ensemble{Task: p.options.Task, Layers: p.sizes, Scaling: p.scaling, Weights: draws, RHat: math.NaN()}
	if e.Task == Classification {
		return e
	}
	evaluator := p.newEvaluator()
	for _, w := range draws {
		evaluator.cost(w)
		noise := make([]float64, len(p.noise))
		for j, s := range p.noise {
			noise[j] = s.deviation(evaluator.misses[j]) * p.scaling.Outputs[j].Unit
		}
		e.Noise = append(e.Noise, noise)
	}
	return e
}
