package boltzmann

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Phase is the source of the negative phase: the model's own mean gradient of E.
type Phase int

const (
	// Exact uses the one-dimensional integral, or exact draws. It is the default.
	Exact Phase = iota
	// SFPL uses draws from sfpl.Learn, which needs to know only E.
	SFPL
)

// Options tunes a learner. The zero value means the full gradient with the
// exact negative phase. There is no learning rate: steps are scaled by the
// Fisher information, as estimated on the way.
type Options struct {
	// Stochastic updates on one sample and one draw from the model at a time,
	// and averages the iterates.
	Stochastic bool
	Phase      Phase
	// Seed selects the random numbers.
	Seed uint64
}

func (o Options) validate() error {
	if o.Phase != Exact && o.Phase != SFPL {
		return errors.New("boltzmann: Options.Phase is unknown: use Exact or SFPL")
	}
	return nil
}

// Result is what a learner found.
type Result struct {
	// Names labels the elements of Values and StdErrors.
	Names             []string
	Values, StdErrors []float64
	// Curve is the learning curve, from the start to Values.
	Curve []Point
	// Warnings says what the data cannot identify, and what should not be trusted.
	Warnings []string
}

// Point is one point of a learning curve.
type Point struct {
	// Passes is how many times each sample had been used.
	Passes float64
	// Loss is the samples' mean of −ln P: the KL divergence from the data to
	// the model, plus a constant.
	Loss   float64
	Values []float64
}

// String lists the estimates with their standard errors, and then the warnings.
func (r *Result) String() string {
	if r == nil {
		return "<nil>"
	}
	var lines []string
	for i, name := range r.Names {
		lines = append(lines, fmt.Sprintf("%s = %.4g ± %.2g", name, r.Values[i], r.StdErrors[i]))
	}
	return strings.Join(append(lines, r.Warnings...), "\n")
}

// task is a likelihood to climb. A score is the gradient of one sample's ln P.
type task interface {
	// scores visits every sample's score at x.
	scores(ctx context.Context, x []float64, visit func(score []float64)) error
	// noisyScores returns a function that stores in dst an estimate of sample k's
	// score, from single draws. It serves for the given number of calls near x.
	noisyScores(ctx context.Context, x []float64, calls int) (func(dst, x []float64, k int), error)
	loss(x []float64) float64
	// confine moves x into the parameters' range.
	confine(x []float64)
	// values converts x to the parameters, and returns their derivatives too.
	values(x []float64) (values, slopes []float64)
}

// learner climbs a task's likelihood.
type learner struct {
	Options
	task    task
	samples int
	rng     *rand.Rand
	result  Result
}

func newLearner(o Options, samples, parameters int) (*learner, error) {
	if least := 5 * parameters; samples < least {
		return nil, fmt.Errorf("boltzmann: %d samples are too few for %d parameters: give at least %d", samples, parameters, least)
	}
	return &learner{Options: o, samples: samples, rng: rand.New(rand.NewPCG(o.Seed, 0x6c6561726e))}, o.validate()
}

// drawsPerPass is the number of draws that stand for the negative phase. It
// keeps their noise well below that of the samples.
func (l *learner) drawsPerPass() int { return 6 * max(l.samples, 2000) }

func (l *learner) record(passes float64, x []float64) {
	values, _ := l.task.values(x)
	l.result.Curve = append(l.result.Curve, Point{passes, l.task.loss(x), values})
}

// tally accumulates scores into their mean and their mean outer product, which
// estimates the Fisher information.
type tally struct {
	count    float64
	sum      []float64
	products *mat.SymDense
}

func newTally(size int) *tally {
	return &tally{sum: make([]float64, size), products: mat.NewSymDense(size, nil)}
}

func (t *tally) add(score []float64) {
	t.count++
	floats.Add(t.sum, score)
	rows := t.products.RawSymmetric()
	for i, v := range score {
		floats.AddScaled(rows.Data[i*rows.Stride:][i:len(score)], v, score[i:])
	}
}

var errNoInformation = errors.New("boltzmann: the samples do not determine the parameters: " +
	"check that they vary, and that c0, U and the optimum are in their units")

// inverse returns the inverse of the information in one sample.
func (t *tally) inverse() (*mat.SymDense, error) {
	var chol mat.Cholesky
	var inverse mat.SymDense
	if !finite(floats.Sum(t.sum)) || !chol.Factorize(t.products) {
		return nil, errNoInformation
	}
	// The parameters' units alone can make the condition number large.
	if err := chol.InverseTo(&inverse); err != nil && !finite(mat.Sum(&inverse)) {
		return nil, errNoInformation
	}
	inverse.ScaleSym(t.count, &inverse)
	return &inverse, nil
}

func (l *learner) tallyAt(ctx context.Context, x []float64) (*tally, error) {
	t := newTally(len(x))
	return t, errors.Join(ctx.Err(), l.task.scores(ctx, x, t.add))
}

func (l *learner) learn(ctx context.Context, x []float64, names []string) (*Result, error) {
	l.record(0, x)
	climb := l.climb
	if l.Stochastic {
		climb = l.wander
	}
	t, err := climb(ctx, x)
	if err != nil {
		return nil, err
	}
	inverse, err := t.inverse()
	if err != nil {
		return nil, err
	}
	r := &l.result
	r.Names = names
	// The best fit lies about √χ² standard errors away.
	if sum := mat.NewVecDense(len(x), t.sum); mat.Inner(sum, inverse, sum)/t.count > 10+2*float64(len(x)) {
		r.Warnings = append(r.Warnings, "The learner did not settle: the samples may not come from the density ∝ exp(−E).")
	}
	r.Values, r.StdErrors = l.task.values(x)
	for i := range x {
		r.StdErrors[i] *= math.Sqrt(inverse.At(i, i) / t.count)
	}
	return r, nil
}

// climb follows the natural gradient from x, and returns the tally where it
// ends. It judges a step by the slope at its end, so it needs no likelihood.
func (l *learner) climb(ctx context.Context, x []float64) (*tally, error) {
	const maxPasses = 400
	enough := 1e-6 // the gain in χ² still to be had
	if l.Phase == SFPL {
		enough = 3 * float64(len(x)*l.samples) / float64(l.drawsPerPass())
	}
	here, err := l.tallyAt(ctx, x)
	if err != nil {
		return nil, err
	}
	rate, step := 1.0, make([]float64, len(x))
	for pass := 1; pass <= maxPasses; pass++ {
		inverse, err := here.inverse()
		if err != nil {
			return nil, err
		}
		mat.NewVecDense(len(x), step).MulVec(inverse, mat.NewVecDense(len(x), here.sum))
		trial := floats.AddScaledTo(make([]float64, len(x)), x, rate/here.count, step)
		l.task.confine(trial)
		floats.SubTo(step, trial, x)
		slope := floats.Dot(step, here.sum)
		if slope < enough*rate {
			return here, nil
		}
		there, err := l.tallyAt(ctx, trial)
		if err != nil {
			return nil, err
		}
		remaining := floats.Dot(step, there.sum) / slope
		if !(remaining > -0.7) {
			rate /= 3
			continue
		}
		rate /= max(1-remaining, 0.5)
		copy(x, trial)
		here = there
		l.record(float64(pass), x)
	}
	return here, nil
}

// wander makes one small step for each sample in turn, in stages of growing
// length, and leaves in x the mean of the later iterates.
func (l *learner) wander(ctx context.Context, x []float64) (*tally, error) {
	// The model's draws are as noisy as the samples. Six passes leave little of that noise.
	updates := l.drawsPerPass()
	size := len(x)
	order := l.rng.Perm(l.samples)
	score, step, mean := make([]float64, size), make([]float64, size), slices.Clone(x)
	scoreVector, stepVector := mat.NewVecDense(size, score), mat.NewVecDense(size, step)
	var inverse *mat.SymDense // of the last stage; the first stage only measures it
	averaged := 0.0
	for done := 0; done < updates; {
		end := min(max(2*done, 250*size), done+updates/6, updates)
		scoreAt, err := l.task.noisyScores(ctx, x, end-done)
		if err = errors.Join(err, ctx.Err()); err != nil {
			return nil, err
		}
		stage := newTally(size)
		for ; done < end; done++ {
			scoreAt(score, x, order[done%l.samples])
			stage.add(score)
			if inverse == nil {
				continue
			}
			stepVector.MulVec(inverse, scoreVector)
			// An outlier may move x by no more than a fraction of one sample's resolution.
			rate := min(2*math.Pow(float64(done), -0.7), 0.2/math.Sqrt(floats.Dot(step, score)))
			floats.AddScaled(x, rate, step)
			l.task.confine(x)
			if averaged++; done <= updates/6 {
				averaged = 1
			}
			floats.Scale(1-1/averaged, mean)
			floats.AddScaled(mean, 1/averaged, x)
		}
		if next, err := stage.inverse(); err == nil && (inverse == nil || stage.count >= float64(100*size)) {
			inverse = next
		}
		l.record(float64(done)/float64(l.samples), mean)
	}
	copy(x, mean)
	return l.tallyAt(ctx, x)
}
