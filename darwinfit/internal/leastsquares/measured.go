package leastsquares

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/dynamics"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/darwinfit/internal/warning"
	"github.com/darwinlab/darwinlab/internal/text"
)

// Draws are kept inside the model's range by these limits.
const (
	// widestSelection is the largest w, in standard deviations of the trait.
	widestSelection = 1e6
	// highestPeak is the most by which one trait's optimum may raise ln b0.
	highestPeak = 20
	// faintest stands in for zero, relative to a standard error.
	faintest = 1e-6
)

// measuredFit is the Transitions method for traits that were measured.
type measuredFit struct {
	fit
	*stepsProblem
	m    *model.Model
	free []int
	// slots holds the layout's slot for each element of x.
	slots []int
}

func fitMeasuredTraits(ctx context.Context, m *model.Model) (*fit, error) {
	f := &measuredFit{stepsProblem: newStepsProblem(m), m: m}
	f.problem, f.drawAt = f.stepsProblem, f.draw
	if len(f.from) < census.MinChanges {
		return nil, f.tooFew(0, census.MinChanges)
	}
	f.locate()
	base := f.placeFixed()
	f.compile()
	f.usedUp = float64(len(f.free)) / float64(f.traits+1)
	for c, count := range f.counts {
		if need := f.reach(c) + 2; count < float64(need) {
			return nil, f.tooFew(c, need)
		}
	}
	f.fit.spare = floats.Sum(f.counts) - float64(len(f.free))

	var converged bool
	f.x, converged = f.search(ctx, base, f.free)
	if err := f.approximate(f.free, converged, f.name); err != nil {
		return nil, err
	}
	f.review()
	return &f.fit, nil
}

func (f *measuredFit) name(i int) string { return f.m.Slots[f.slots[i]].Name }

func (f *measuredFit) names(elements ...int) (names []string) {
	for _, i := range elements {
		names = append(names, f.name(i))
	}
	return names
}

func (f *measuredFit) isFree(i int) bool { return slices.Contains(f.free, i) }

func (f *measuredFit) tooFew(c, need int) error {
	return fmt.Errorf("darwinfit: %s has %s that follow a step with every column measured, and the transitions method needs %d: "+
		"fix more parameters, or use the posterior method, which bridges gaps", f.m.Variables[c].Name, text.Plural(int(f.counts[c]), "value"), need)
}

// reach returns how many values of equation c the free parameters could match exactly.
func (f *measuredFit) reach(c int) int {
	count := 0
	for _, i := range f.free {
		if c > 0 || i < f.kappa || i < f.sigma && f.relief > 0 {
			count++
		}
	}
	if c > 0 {
		// A constant, a pull from each trait, and the size and shape of z.
		count = min(count, 2+2*f.traits)
	}
	return max(count, int(math.Ceil(f.usedUp)))
}

// placeFixed lists the free elements, and returns a point that has the fixed
// values and plain guesses at the others.
func (f *measuredFit) placeFixed() []float64 {
	slot := f.m.Shared
	x := make([]float64, f.size)
	f.slots = make([]int, f.size)
	place := func(i, at int, guess float64) (float64, bool) {
		v, fixed := f.m.HeldAt(at)
		if f.slots[i], x[i] = at, v; !fixed {
			f.free, x[i] = append(f.free, i), guess
		}
		return v, fixed
	}
	b0, fixedB0 := place(atGrowth, slot(model.B0, 0), 0.5)
	if fixedB0 {
		x[atGrowth] = math.Log(b0)
	}
	c0, fixedC0 := place(atLoad, slot(model.C0, 0), 0.5)
	if fixedC0 {
		x[atLoad], f.pivot[0] = 1, -math.Log(c0)
	}
	for i := range f.traits {
		if fixedC0 {
			f.pivot[i+1], _ = f.m.HeldAt(slot(model.U, i+1))
		}
		w, fixedW := place(f.d+i, slot(model.W, i+1), 0.1/(f.spread[i]*f.spread[i]))
		if fixedW {
			x[f.d+i] = 1 / (w * w)
		}
		optimum := f.slope + i
		if fixedB0 || fixedW {
			optimum = f.shift + i
		}
		if mu, fixed := place(optimum, slot(model.Optimum, i+1), 0); fixed {
			x[optimum], f.centre[i] = 0, mu
		}
		place(f.kappa+i, slot(model.Kappa, i+1), 0)
		for j := range i + 1 {
			place(f.pair(i, j), f.m.At(model.Pair(i+1, j+1), model.AllSites), 0)
		}
	}
	slices.Sort(f.free)
	return x
}

// confine moves x to a point that the model allows. Where an element is out of
// range the others follow it, so that the fit suffers as little as it can.
func (f *measuredFit) confine(x []float64) {
	floors := func(raise func(i int, floor float64)) {
		positive := func(i int) {
			if x[i] <= 0 && f.isFree(i) {
				raise(i, faintest*math.Sqrt(f.solution.Variance(i)))
			}
		}
		positive(atLoad)
		for i, spread := range f.spread {
			positive(f.pair(i, i))
			slope := x[f.slope+i]
			if floor := max(math.Pow(widestSelection*spread, -2), slope*slope/(2*highestPeak)); x[f.d+i] < floor && f.isFree(f.d+i) {
				raise(f.d+i, floor)
			}
		}
	}
	for range 2 {
		floors(func(i int, floor float64) { f.solution.Condition(x, i, floor) })
	}
	floors(func(i int, floor float64) { x[i] = floor })
}

// covariance returns Σ at x, with its free covariances shrunk until it is valid.
func (f *measuredFit) covariance(x []float64) [][]float64 {
	sigma := draws.Filled(f.traits, f.traits, 0)
	for shrink := 1.0; ; shrink *= 0.8 {
		for i, row := range sigma {
			for j := range row {
				if row[j] = x[f.pair(i, j)]; i != j && f.isFree(f.pair(i, j)) {
					bound := math.Sqrt(x[f.pair(i, i)] * x[f.pair(j, j)])
					row[j] = shrink * min(max(row[j], -bound), bound)
				}
			}
		}
		if f.traits == 1 || shrink < 0.01 || dynamics.CheckCovariance(sigma) == nil {
			return sigma
		}
	}
}

// logB0 returns the height of the fitness peak at x.
func (f *measuredFit) logB0(x []float64) float64 {
	height := x[atGrowth]
	for i := range f.traits {
		height += x[f.slope+i] * x[f.slope+i] / (2 * x[f.d+i])
	}
	return height
}

// peakBias returns how far noise lifts the fitted peak on average, in standard
// errors of its height: any error in an optimum makes the peak look higher.
func (f *measuredFit) peakBias() float64 {
	var lift, variance float64
	scores := make([]float64, len(f.solution.Axes))
	for k := range scores {
		scores[k] = 1
		up := f.logB0(f.moved(scores))
		scores[k] = -1
		down := f.logB0(f.moved(scores))
		scores[k] = 0
		lift, variance = lift+(up+down)/2-f.logB0(f.x), variance+(up-down)*(up-down)/4
	}
	return lift / math.Sqrt(variance)
}

func (f *measuredFit) draw(x []float64, rng *rand.Rand) []float64 {
	f.confine(x)
	m, row := f.m, make([]float64, len(f.m.Slots))
	logC0 := math.Log(x[atLoad]) - f.pivot[0]
	for i, sigma := range f.covariance(x) {
		u, _ := m.HeldAt(m.Shared(model.U, i+1))
		set(m, row, m.Shared(model.U, i+1), u)
		set(m, row, m.Shared(model.W, i+1), 1/math.Sqrt(x[f.d+i]))
		set(m, row, m.Shared(model.Kappa, i+1), x[f.kappa+i])
		set(m, row, m.Shared(model.Optimum, i+1), f.centre[i]+x[f.shift+i]+x[f.slope+i]/x[f.d+i])
		for j, v := range sigma[:i+1] {
			set(m, row, f.slots[f.pair(i, j)], v)
		}
		logC0 += f.relief * x[f.kappa+i] * (f.pivot[i+1] - u)
	}
	set(m, row, f.slots[atGrowth], boundedExp(f.logB0(x)))
	set(m, row, f.slots[atLoad], boundedExp(logC0))
	for c, sd := range f.knownNoise {
		if math.IsNaN(sd) {
			sd = f.noise[c] * noiseFactor(f.stepsProblem.spare(c), rng)
		}
		set(m, row, m.Shared(model.Process, c), sd)
	}
	return row
}

// review warns of what the data left open, and of signs of measurement error.
func (f *measuredFit) review() {
	if f.reachesZero(atLoad) {
		f.warn(warning.Undetected, f.names(atLoad), "No competition was detected: c0 may be zero, and the data then say nothing of kappa.")
	}
	for i, variable := range f.m.Variables[1:] {
		trait := variable.Name
		if f.reachesZero(f.d + i) {
			f.warn(warning.Undetected, f.names(f.d+i, atGrowth), "No stabilising selection was detected on %s: %s has no upper bound, so its upper end is arbitrary, "+
				"and so are those of the optimum and b0 unless they are fixed.", trait, f.name(f.d+i))
		}
		if f.straddlesZero(f.kappa + i) {
			f.warn(warning.Undetected, f.names(f.kappa+i), "The data do not determine the sign of %s.", f.name(f.kappa+i))
		}
		if f.reachesZero(f.pair(i, i)) {
			f.warn(warning.Undetected, f.names(f.pair(i, i)), "No evolution of %s was detected: %s may be zero.", trait, f.name(f.pair(i, i)))
		}
	}

	if f.peakBias() > 0.15 {
		f.warn(warning.FarOptimum, f.names(atGrowth), "The optimum is uncertain enough to bias b0 upward, so its interval may lie too high. More data, or a fixed optimum, mend that.")
	}

	// An error of measurement enters two successive residuals with opposite signs.
	last, products := make([]float64, f.traits+1), make([]float64, f.traits+1)
	f.eachResidual(f.changes, f.x, func(k, c int, residual float64, _ []float64) {
		if k > 0 && &f.from[k][0] == &f.to[k-1][0] {
			products[c] += residual * last[c]
		}
		last[c] = residual
	})
	for c, sum := range f.squares(f.x) {
		if r := products[c] / sum; math.Sqrt(sum/f.counts[c]) > f.rounding[c] && math.Abs(r)*math.Sqrt(f.counts[c]) > 3 {
			f.warn(warning.FailedCheck, nil, "Successive one-step errors of %s are correlated (%.2f). That points to measurement error, which biases "+
				"the transitions method, or to something that the model lacks. Use the posterior method.", f.m.Variables[c].Name, r)
		}
	}
}
