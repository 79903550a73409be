package boltzmann

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/darwinfit"
)

// Supervised learns W and K by Theorem 1, from samples whose traits follow the
// density ∝ exp(−E) given x. It takes C0, U, Optimum and Competition from known,
// and needs no start. The result's values are w1 … wn and then kappa1 … kappan.
// Under relative competition E holds no κ, so there are only the first.
func Supervised(ctx context.Context, known darwinfit.Model, samples []darwinfit.State, o Options) (*Result, error) {
	if ctx == nil {
		return nil, errNoContext
	}
	n := 1
	if len(samples) > 0 {
		n = len(samples[0].Traits)
	}
	known.W, known.Kappa = slices.Repeat([]float64{1}, n), make([]float64, n)
	b, err := newMachine(known)
	if err != nil {
		return nil, err
	}
	kinds := []string{"w", "kappa"}
	if b.Competition == darwinfit.RelativeCompetition {
		kinds = kinds[:1]
	}
	l, err := newLearner(o, len(samples), len(kinds)*n)
	if err != nil {
		return nil, err
	}
	var names []string
	for i := range len(kinds) * n {
		names = append(names, fmt.Sprint(kinds[i/n], i%n+1))
	}

	logDensities := make([]float64, len(samples))
	for k, s := range samples {
		if err := b.check(s); err != nil {
			return nil, fmt.Errorf("sample %d: %w", k+1, err)
		}
		logDensities[k] = s.LogDensity
	}
	t := &supervised{learner: l, known: b.Model, states: samples, fine: newGrid(logDensities, exactSpacing)}
	if t.grid = t.fine; o.Phase == SFPL {
		t.grid = newGrid(logDensities, drawnSpacing)
	}
	l.task = t
	x, err := t.start(len(names))
	if err != nil {
		return nil, err
	}
	r, err := l.learn(ctx, x, names)
	if err != nil {
		return nil, err
	}

	if len(kinds) == 1 {
		r.Warnings = append(r.Warnings, "Under relative competition E holds no kappa, so these samples cannot identify it.")
	}
	for i := n; i < len(names); i++ {
		if math.Abs(r.Values[i]) < 2*r.StdErrors[i] {
			r.Warnings = append(r.Warnings, fmt.Sprintf("The samples do not determine the sign of %s.", names[i]))
		}
	}
	r.warnIfSerial(darwinfit.Trajectory(samples).Trait(0))
	return r, nil
}

// warnIfSerial catches the likeliest misuse: a trajectory given as samples.
func (r *Result) warnIfSerial(values []float64) {
	n := len(values) - 1
	if c := stat.Correlation(values[1:], values[:n], nil); math.Abs(c) > max(0.5, 4/math.Sqrt(float64(n))) {
		r.Warnings = append(r.Warnings, fmt.Sprintf("Successive samples are correlated (%.2f). "+
			"If they are a time series these estimates are biased: use darwinfit.Fit.", c))
	}
}

// supervised is the task of Theorem 1, in each ln w and then each κ.
type supervised struct {
	*learner
	known  darwinfit.Model
	states []darwinfit.State
	// The negative phase is found on grid, and the loss on fine.
	grid, fine *grid
}

// start returns a first guess. Competition pushes the traits from the optimum by
// w²κ times the mean load, so the guess is the best of a few such loads. From
// κ = 0 a learner would crawl, since the densest samples' z would be enormous.
func (t *supervised) start(size int) ([]float64, error) {
	n := len(t.known.W)
	best, push := make([]float64, size), make([]float64, n)
	for i := range n {
		mean, variance := stat.MeanVariance(darwinfit.Trajectory(t.states).Trait(i), nil)
		if best[i], push[i] = math.Log(variance)/2, (mean-t.known.Optimum[i])/variance; !finite(best[i]) {
			return nil, fmt.Errorf("boltzmann: trait %d is constant, so its w and kappa cannot be learned: leave it out", i+1)
		}
	}
	least := t.loss(best)
	for load := 1.0 / 32; load <= 32 && size > n; load *= 4 {
		x := slices.Clone(best)
		floats.ScaleTo(x[n:], 1/load, push)
		if loss := t.loss(x); loss < least {
			best, least = x, loss
		}
	}
	return best, nil
}

func (t *supervised) machineAt(x []float64) machine {
	m, n := t.known, len(t.known.W)
	values, _ := t.values(x)
	if m.W = values[:n]; len(x) > n {
		m.Kappa = values[n:]
	}
	return reduce(m)
}

func (t *supervised) values(x []float64) (values, slopes []float64) {
	values, slopes = slices.Clone(x), slices.Repeat([]float64{1}, len(x))
	for i := range t.known.W {
		values[i] = math.Exp(x[i])
		slopes[i] = values[i]
	}
	return values, slopes
}

func (t *supervised) confine([]float64) {}

func (t *supervised) loss(x []float64) float64 {
	b, sum := t.machineAt(x), 0.0
	for _, s := range t.states {
		sum += b.Energy(s)
	}
	return sum/float64(len(t.states)) + b.logVolume() + t.fine.meanLogMass(b.rootS, b.logC)
}

// pools has sfpl draw the traits at each node, in proportion to its samples.
func (t *supervised) pools(ctx context.Context, b machine, draws int) ([][][]float64, error) {
	const fewest = 200
	pools := make([][][]float64, len(t.grid.nodes))
	for i, y := range t.grid.nodes {
		var err error
		if pools[i], err = b.drawTraits(ctx, y, fewest+int(t.grid.shares[i]*float64(draws)), t.rng.Uint64()); err != nil {
			return nil, err
		}
	}
	return pools, nil
}

func (t *supervised) scores(ctx context.Context, x []float64, visit func([]float64)) error {
	b := t.machineAt(x)
	phases := make([][]float64, len(t.grid.nodes))
	if t.Phase == SFPL {
		pools, err := t.pools(ctx, b, t.drawsPerPass())
		if err != nil {
			return err
		}
		for i, y := range t.grid.nodes {
			phases[i] = b.meanPhase(y, pools[i])
		}
	} else {
		for i, y := range t.grid.nodes {
			phases[i] = b.exactPhase(y)
		}
	}
	score := make([]float64, 2*len(b.W))
	for k, s := range t.states {
		b.energyGradient(score, s)
		floats.Scale(-1, score)
		t.grid.addAt(score, k, phases)
		visit(score[:len(x)])
	}
	return nil
}

func (t *supervised) noisyScores(ctx context.Context, x []float64, calls int) (func(dst, x []float64, k int), error) {
	n := len(t.known.W)
	dream := make([]float64, n)
	draw := func(b machine, k int) {
		v, _ := b.tiltAt(t.states[k].LogDensity).draw(t.rng)
		b.traitsAt(dream, v, t.rng)
	}
	if t.Phase == SFPL {
		old := t.machineAt(x)
		pools, err := t.pools(ctx, old, 2*calls)
		if err != nil {
			return nil, err
		}
		draw = func(b machine, k int) { copy(dream, t.redraw(b, old, pools, k)) }
	}
	positive, negative := make([]float64, 2*n), make([]float64, 2*n)
	return func(dst, x []float64, k int) {
		b := t.machineAt(x)
		draw(b, k)
		b.energyGradient(positive, t.states[k])
		b.energyGradient(negative, darwinfit.State{LogDensity: t.states[k].LogDensity, Traits: dream})
		floats.SubTo(dst, negative[:len(dst)], positive[:len(dst)])
	}, nil
}

// redraw picks traits for sample k from a pool that was drawn at a nearby x and
// slightly older weights. A few Metropolis steps make up for both differences.
func (t *supervised) redraw(b, old machine, pools [][][]float64, k int) (traits []float64) {
	node := t.grid.left[k]
	if t.grid.offsets[k] > 0.5 {
		node = t.grid.right[k]
	}
	excess := math.Inf(1)
	for range 6 {
		proposal := pools[node][t.rng.IntN(len(pools[node]))]
		e := b.Energy(darwinfit.State{LogDensity: t.states[k].LogDensity, Traits: proposal}) -
			old.Energy(darwinfit.State{LogDensity: t.grid.nodes[node], Traits: proposal})
		if traits == nil || e-excess < t.rng.ExpFloat64() {
			traits, excess = proposal, e
		}
	}
	return traits
}
