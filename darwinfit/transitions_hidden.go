package darwinfit

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/internal/leastsq"
)

// hiddenFit is the Transitions method for counts alone.
type hiddenFit struct {
	transitionsFit
	*countsProblem
	st       *study
	settings leastsq.Settings
	// slots holds the layout's slot for each element of x.
	slots [hiddenSize]int
	// near and scale hold each population's sensitivity, and scaleAt, at the estimate.
	near  []sensitivity
	scale float64
}

func fitHiddenTrait(ctx context.Context, st *study) (*transitionsFit, error) {
	l := &st.layout
	f := &hiddenFit{st: st, slots: [hiddenSize]int{atB0, atC0, l.w, l.kappa, l.observation}}
	if err := f.pose(); err != nil {
		return nil, err
	}
	f.problem, f.drawAt = f.countsProblem, f.draw
	converged := f.search(ctx)
	if f.matchKnownNoise() {
		converged = f.descend(ctx, f.x, 100)
	}
	if err := f.approximate(f.free, converged, func(i int) string { return l.slots[f.slots[i]].name }); err != nil {
		return nil, err
	}
	f.scale = f.scaleAt(f.x)
	for k := range f.counts {
		f.near = append(f.near, f.sensitivityOf(f.x, k))
	}
	if f.straddlesZero(hiddenKappa) {
		f.warn("The counts do not show that the hidden trait affects competition: kappa[%s] may be zero.", hiddenName)
	}
	if f.solution.Variance(hiddenLogW) > 1 {
		f.warn("The counts hardly determine w[%s], so they give little sign of an evolving trait, and its path means little.", hiddenName)
	}
	return &f.transitionsFit, nil
}

// pose sets up the problem, and f.x with the fixed values.
func (f *hiddenFit) pose() error {
	st, l := f.st, &f.st.layout
	p := &countsProblem{knownNoise: math.NaN()}
	f.countsProblem, f.x = p, make([]float64, hiddenSize)
	p.optimum, _ = st.fixedAt(l.optimum)
	p.u, _ = st.fixedAt(l.u)
	p.sigma, _ = st.fixedAt(l.sigma)
	if sd, _ := st.fixedAt(l.process + 1); sd > 0 || p.sigma == 0 {
		return errors.New("darwinfit: under the transitions method a hidden trait evolves, and without noise: " +
			"leave its sigma and sd_process unfixed, or use the posterior method")
	}
	if st.options.Competition == FixedCompetition {
		p.relief = 1
	}
	for i, at := range f.slots {
		v, fixed := st.fixedAt(at)
		switch {
		case i == hiddenShare && st.exact():
		case i == hiddenShare || !fixed:
			p.free = append(p.free, i)
		case i == hiddenKappa:
			f.x[i] = v
		default:
			f.x[i] = math.Log(v)
		}
	}

	all, changes := st.observations(0)
	unknowns := len(p.free)
	for k, population := range st.populations {
		counts := make([]float64, len(population.values))
		for t, row := range population.values {
			counts[t] = row[0]
		}
		start, known := st.fixedAt(l.start + k)
		if !known && len(counts) > 1 {
			unknowns++
		}
		p.counts, p.starts, p.knownStart = append(p.counts, counts), append(p.starts, start), append(p.knownStart, known)
	}
	p.rounding = 100 * roundingNoise * (1 + rootMeanSquare(all))
	p.spare = float64(len(changes) - unknowns)
	f.transitionsFit.spare = p.spare
	if p.spare < 2 {
		return fmt.Errorf("darwinfit: the counts change %s, and the transitions method needs %d for its %d unknowns: "+
			"fix more parameters, or use the posterior method", plural(len(changes), "time"), unknowns+2, unknowns)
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
	if x[hiddenKappa] < 0 && f.st.mirrored() {
		x[hiddenKappa] *= -1
		for k, start := range starts {
			starts[k] = 2*f.optimum - start
		}
	}
}

// guesses returns starts on a grid of the two numbers that have no units: the
// rate of evolution Σ/w² and the strength of the link, wκ.
func (f *hiddenFit) guesses(base []float64) [][]float64 {
	all, changes := f.st.observations(0)
	growth := min(max(slices.Max(changes), 0.3), 2)
	links := []float64{0.3, 1}
	if !f.st.mirrored() {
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
			m := f.modelAt(x)
			m.C0 = 1
			if rest, err := m.Equilibrium(); err == nil {
				guess(hiddenLogC0, rest.LogDensity-stat.Quantile(0.75, stat.Empirical, slices.Sorted(slices.Values(all)), nil))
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
	process, knownProcess := f.st.fixedAt(f.st.layout.process)
	observation, knownObservation := f.st.fixedAt(f.st.layout.observation)
	if !knownProcess && !knownObservation {
		return false
	}
	total := f.noise / f.scaleAt(f.x)
	rest := func(known float64) float64 { return math.Sqrt(max(total*total-known*known, 0)) }
	switch {
	case knownProcess && (knownObservation || f.st.exact()):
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

func (f *hiddenFit) modelAt(x []float64) Model {
	return Model{
		B0: boundedExp(x[hiddenLogB0]), C0: boundedExp(x[hiddenLogC0]),
		W: []float64{math.Exp(x[hiddenLogW])}, Kappa: []float64{x[hiddenKappa]},
		U: []float64{f.u}, Optimum: []float64{f.optimum}, Sigma: [][]float64{{f.sigma}}, Competition: f.st.options.Competition,
	}
}

func (f *hiddenFit) draw(x []float64, rng *rand.Rand) draw {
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
	sd := func(at int, share float64) []float64 {
		if v, fixed := f.st.fixedAt(at); fixed {
			return []float64{v, 0}
		}
		return []float64{total * math.Sqrt(share), 0}
	}
	return draw{
		Model: f.modelAt(x), Start: starts,
		ProcessSD: sd(f.st.layout.process, 1-x[hiddenShare]), ObservationSD: sd(f.st.layout.observation, x[hiddenShare]),
	}
}
