package leastsquares

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/dynamics"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/darwinfit/internal/warning"
	"github.com/darwinlab/darwinlab/internal/leastsq"
	"github.com/darwinlab/darwinlab/internal/text"
)

// hiddenFit is the Transitions method for counts alone.
type hiddenFit struct {
	fit
	*countsProblem
	m        *model.Model
	settings leastsq.Settings
	// slots holds the layout's slot for each element of x.
	slots [hiddenSize]int
	// near and scale hold each population's sensitivity, and scaleAt, at the estimate.
	near  []sensitivity
	scale float64
}

func fitHiddenTrait(ctx context.Context, m *model.Model) (*fit, error) {
	f := &hiddenFit{m: m, slots: [hiddenSize]int{m.Shared(model.B0, 0), m.Shared(model.C0, 0),
		m.Shared(model.W, 1), m.Shared(model.Kappa, 1), m.Shared(model.Observation, 0)}}
	if err := f.pose(); err != nil {
		return nil, err
	}
	f.problem, f.drawAt = f.countsProblem, f.draw
	converged := f.search(ctx)
	if f.matchKnownNoise() {
		converged = f.descend(ctx, f.x, 100)
	}
	if err := f.approximate(f.free, converged, func(i int) string { return m.Slots[f.slots[i]].Name }); err != nil {
		return nil, err
	}
	f.scale = f.scaleAt(f.x)
	for k := range f.counts {
		f.near = append(f.near, f.sensitivityOf(f.x, k))
	}
	if f.straddlesZero(hiddenKappa) {
		name := m.Slots[f.slots[hiddenKappa]].Name
		f.warn(warning.Undetected, []string{name}, "The counts do not show that the hidden trait affects competition: %s may be zero.", name)
	}
	if f.solution.Variance(hiddenLogW) > 1 {
		name := m.Slots[f.slots[hiddenLogW]].Name
		f.warn(warning.Undetected, []string{name}, "The counts hardly determine %s, so they give little sign of an evolving trait, and its path means little.", name)
	}
	return &f.fit, nil
}

// pose sets up the problem, and f.x with the fixed values.
func (f *hiddenFit) pose() error {
	m := f.m
	p := &countsProblem{knownNoise: math.NaN()}
	f.countsProblem, f.x = p, make([]float64, hiddenSize)
	p.optimum, _ = m.HeldAt(m.Shared(model.Optimum, 1))
	p.u, _ = m.HeldAt(m.Shared(model.U, 1))
	p.sigma, _ = m.HeldAt(m.Shared(model.Sigma, 1))
	if sd, _ := m.HeldAt(m.Shared(model.Process, 1)); sd > 0 || p.sigma == 0 {
		return errors.New("darwinfit: under the transitions method a hidden trait evolves, and without noise: " +
			"leave its sigma and sd_process unfixed, or use the posterior method")
	}
	p.compile(m.Relative())
	for i, at := range f.slots {
		v, fixed := m.HeldAt(at)
		switch {
		case i == hiddenShare && m.Exact:
		case i == hiddenShare || !fixed:
			p.free = append(p.free, i)
		case i == hiddenKappa:
			f.x[i] = v
		default:
			f.x[i] = math.Log(v)
		}
	}

	all, changes := m.Observations(0)
	unknowns := len(p.free)
	for k, population := range m.Populations {
		counts := make([]float64, len(population.Values))
		for t, row := range population.Values {
			counts[t] = row[0]
		}
		start, known := m.HeldAt(m.At(model.Key{Kind: model.Start, Variable: model.HiddenTrait}, k))
		if !known && len(counts) > 1 {
			unknowns++
		}
		p.counts, p.starts, p.knownStart = append(p.counts, counts), append(p.starts, start), append(p.knownStart, known)
	}
	p.rounding = 100 * roundingNoise * (1 + draws.RootMeanSquare(all))
	p.spare = float64(len(changes) - unknowns)
	f.fit.spare = p.spare
	if p.spare < 2 {
		return fmt.Errorf("darwinfit: the counts change %s, and the transitions method needs %d for its %d unknowns: "+
			"fix more parameters, or use the posterior method", text.Plural(len(changes), "time"), unknowns+2, unknowns)
	}

	// The bounds on w reach from a trait that overshoots to one that never moves.
	unit, inf := math.Log(p.sigma)/2, math.Inf(1)
	f.settings.Lower = []float64{-inf, -inf, unit - 1, -inf, 0}
	f.settings.Upper = []float64{inf, inf, unit + 8, inf, 1}
	return nil
}

func (f *hiddenFit) descend(ctx context.Context, x []float64, iterations int) bool {
	f.settings.Free, f.settings.Iterations = f.free, iterations
	return leastsq.Minimize(ctx, f.countsProblem, x, f.settings)
}

// search descends a little from each of a grid of starts, then finishes the best.
func (f *hiddenFit) search(ctx context.Context) (converged bool) {
	base, given := f.x, f.starts
	least, bestStarts := math.Inf(1), given
	for _, x := range f.guesses(base) {
		f.starts = slices.Clone(given)
		f.scanStarts(x, -1, 0.5)
		f.descend(ctx, x, 6)
		f.scanStarts(x)
		f.descend(ctx, x, 6)
		if sum := f.settle(f.starts, x); sum < least {
			f.x, bestStarts, least = x, f.starts, sum
		}
	}
	f.starts = bestStarts
	for range 3 {
		f.scanStarts(f.x, -1, 0, 1)
		converged = f.descend(ctx, f.x, 60)
	}
	f.orient(f.x, f.starts)
	return converged
}

// orient applies the convention that κ is positive, where the sign is free.
func (f *hiddenFit) orient(x, starts []float64) {
	if x[hiddenKappa] < 0 && f.m.Mirrored(model.HiddenTrait) {
		x[hiddenKappa] *= -1
		for k, start := range starts {
			starts[k] = 2*f.optimum - start
		}
	}
}

// guesses returns starts on a grid of the two numbers that have no units: the
// rate of evolution Σ/w² and the strength of the link, wκ.
func (f *hiddenFit) guesses(base []float64) [][]float64 {
	all, changes := f.m.Observations(0)
	growth := min(max(slices.Max(changes), 0.3), 2)
	links := []float64{0.3, 1}
	if !f.m.Mirrored(model.HiddenTrait) {
		links = append(links, -0.3, -1)
	}
	var guesses [][]float64
	for _, rate := range []float64{0.005, 0.03, 0.2} {
		for _, link := range links {
			x := slices.Clone(base)
			guess := func(i int, v float64) {
				if slices.Contains(f.free, i) {
					x[i] = v
				}
			}
			guess(hiddenLogB0, growth)
			guess(hiddenLogW, math.Log(f.sigma/rate)/2)
			guess(hiddenKappa, link/math.Exp(x[hiddenLogW]))
			guess(hiddenShare, 0.2)
			// Choose c0 to put the equilibrium among the counts.
			m := dynamics.Map{B0: boundedExp(x[hiddenLogB0]), C0: 1, W: []float64{math.Exp(x[hiddenLogW])}, Kappa: []float64{x[hiddenKappa]},
				U: []float64{f.u}, Optimum: []float64{f.optimum}, Sigma: [][]float64{{f.sigma}}, Relative: f.m.Relative()}
			if rest, _ := m.Balanced(m.EquilibriumLoad()); draws.Finite(rest) {
				guess(hiddenLogC0, rest-stat.Quantile(0.75, stat.Empirical, slices.Sorted(slices.Values(all)), nil))
			}
			if !slices.ContainsFunc(guesses, func(other []float64) bool { return slices.Equal(x, other) }) {
				guesses = append(guesses, x)
			}
		}
	}
	return guesses
}

// matchKnownNoise holds the share of measurement error where fixed standard
// deviations put it, and reports whether there are any.
func (f *hiddenFit) matchKnownNoise() bool {
	process, knownProcess := f.m.HeldAt(f.m.Shared(model.Process, 0))
	observation, knownObservation := f.m.HeldAt(f.m.Shared(model.Observation, 0))
	if !knownProcess && !knownObservation {
		return false
	}
	total := f.noise / f.scaleAt(f.x)
	rest := func(known float64) float64 { return math.Sqrt(max(total*total-known*known, 0)) }
	switch {
	case knownProcess && (knownObservation || f.m.Exact):
		f.knownNoise = math.Hypot(process, observation)
	case knownProcess:
		observation = rest(process)
	default:
		process = rest(observation)
	}
	if observation > 0 {
		f.x[hiddenShare] = math.Pow(observation/math.Hypot(process, observation), 2)
	} else {
		f.x[hiddenShare] = 0
	}
	f.free = slices.DeleteFunc(f.free, func(i int) bool { return i == hiddenShare })
	return true
}

func (f *hiddenFit) draw(x []float64, rng *rand.Rand) []float64 {
	for _, i := range f.free {
		x[i] = min(max(x[i], f.settings.Lower[i]), f.settings.Upper[i])
	}
	starts := slices.Clone(f.starts)
	for k, near := range f.near {
		if near.precision > 0 {
			starts[k] += f.noise / math.Sqrt(near.precision) * rng.NormFloat64()
		}
		for i, follows := range near.follows {
			starts[k] += follows * (x[i] - f.x[i])
		}
	}
	f.orient(x, starts)
	total := f.noise / f.scale * noiseFactor(f.countsProblem.spare, rng)
	m, row := f.m, make([]float64, len(f.m.Slots))
	set(m, row, f.slots[hiddenLogB0], boundedExp(x[hiddenLogB0]))
	set(m, row, f.slots[hiddenLogC0], boundedExp(x[hiddenLogC0]))
	set(m, row, f.slots[hiddenLogW], math.Exp(x[hiddenLogW]))
	set(m, row, f.slots[hiddenKappa], x[hiddenKappa])
	set(m, row, f.slots[hiddenShare], total*math.Sqrt(x[hiddenShare]))
	set(m, row, m.Shared(model.Process, 0), total*math.Sqrt(1-x[hiddenShare]))
	for site, start := range starts {
		set(m, row, m.At(model.Key{Kind: model.Start, Variable: model.HiddenTrait}, site), start)
	}
	for at := range row {
		if v, fixed := m.HeldAt(at); fixed {
			set(m, row, at, v)
		}
	}
	return row
}
