// Package modesearch finds a target's modes, and a normal approximation at each.
package modesearch

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/internal/descent"
	"github.com/darwinlab/darwinlab/internal/kernel"
	"github.com/darwinlab/darwinlab/internal/parallel"
	"github.com/darwinlab/darwinlab/sfpl/internal/numeric"
	"github.com/darwinlab/darwinlab/sfpl/internal/run"
	"github.com/darwinlab/darwinlab/sfpl/internal/target"
)

const (
	// WaveSize is the number of descents that run at a time.
	WaveSize = 4
	// RandomStarts is the number of random points from which descents may start.
	RandomStarts = 64
	// modeTolerance is how far above a mode's cost a descent may end.
	modeTolerance = 1e-3
	// In evaluations for each parameter: a whole descent without a gradient, and
	// the least that a search with no start spends before it gives up on more modes.
	descentEffort, patience = 200, 400
	// patientWaves ends that patience sooner, where descents are cheap.
	patientWaves = 5
	// FewParameters is the most for which long searches and whole maps are cheap enough to try.
	FewParameters = 24
	// MaxRefitted is the most parameters for which NUTS' draws are worth fitting a map to.
	MaxRefitted = 32
	// surveyedModes is the most modes around which the search looks for other basins.
	surveyedModes = 3
)

// search finds the target's modes by descents from many points.
type search struct {
	*run.Job
	rng     *rand.Rand
	targets []*target.Target
	limit   int // of warm-up's evaluations
	// starts holds the user's start and the random ones, lowest first.
	starts []target.Point
	modes  []Mode
}

// Result is the outcome of a search.
type Result struct {
	// Modes holds those that matter, heaviest first.
	Modes []Mode
	// Starts holds the points that the search started from.
	Starts []target.Point
	// Joined says that no high ridge parts any of the Modes from the heaviest.
	Joined bool
	// Misleading says that the modes are no guide to where the mass is.
	Misleading bool
}

// Find searches within a share of warm-up's budget.
func Find(j *run.Job, rng *rand.Rand) (Result, error) {
	n, budget := len(j.Box), j.WarmUpLeft()
	s := &search{Job: j, rng: rng, targets: j.NewTargets(WaveSize)}
	// Under a small budget, reaching a mode matters more than refining the map.
	s.limit = max(budget/4, min(budget*3/4, (patience+descentEffort/2)*(n+1)))
	queue, given, err := s.scatter()
	surveyed := 0
	for wave, fruitful := 0, true; err == nil && len(queue) > 0 && !s.misleads(); wave++ {
		if wave >= 2 && surveyed < min(len(s.modes), surveyedModes) {
			var suspects []target.Point
			suspects, err = s.survey(s.modes[surveyed])
			queue, fruitful = append(suspects, queue...), fruitful || len(suspects) > 0
			surveyed++
		}
		// Each mode that matters makes it likelier that there is another.
		count := max(CountImportant(s.modes), 1)
		// Among many parameters, random starts add too little to a given one.
		patient := (!given || count > 1 && n <= FewParameters) && wave < patientWaves*count && s.WarmUp.Evaluations < patience*(n+1)*count
		allowance := s.allowance(wave)
		if err != nil || wave >= 2 && !fruitful && !patient || wave > 0 && allowance < descentEffort*(n+1)/10 {
			break
		}
		s.ReportWarmUp()
		count = min(WaveSize, len(queue))
		fruitful, err = s.descend(queue[:count], allowance)
		queue = queue[count:]
	}
	misleading := s.misleads()
	modes, incomplete := heaviest(s.modes)
	// Descents may stop either side of a ridge that is lower than flat, and trajectories cross one below passable.
	const flat, passable = 0.5, 2
	joined := false
	if !misleading && err == nil {
		err = s.alone(func(t *target.Target) {
			if incomplete {
				_, j.MissedModes = heaviest(separate(t, s.modes, flat, j.WarmUpLeft()/8))
			}
			joined = !incomplete && j.Problem.HasGradient() && len(separate(t, modes, passable, j.WarmUpLeft()/8)) == 1
		})
	}
	return Result{modes, s.starts, joined, misleading}, err
}

// misleads reports whether NUTS had better find its own start. That is so
// where the deepest mode of many parameters lies against a wall, as that of a
// hierarchical model does in the neck of its funnel, far from all the mass.
func (s *search) misleads() bool {
	if !s.leavesFunnelsToNUTS() || s.modes == nil {
		return false
	}
	deepest := slices.MinFunc(s.modes, func(a, b Mode) int { return target.ByCost(a.Point, b.Point) })
	for i, width := range deepest.Shape.Widths() {
		if b, x := s.Box[i], deepest.X[i]; min(x-b.Min, b.Max-x) < width {
			return true
		}
	}
	return false
}

func (s *search) leavesFunnelsToNUTS() bool {
	return s.Problem.HasGradient() && len(s.Box) > MaxRefitted
}

func (s *search) left() int { return s.limit - s.WarmUp.Evaluations }

// alone runs work on one target.
func (s *search) alone(work func(*target.Target)) error {
	defer s.Charge(s.targets[0])
	return s.targets[0].Guard(func() { work(s.targets[0]) })
}

// allowance returns the evaluations for each descent of a wave. It keeps some
// back, to measure the shape of what they find.
func (s *search) allowance(wave int) int {
	n := len(s.Box)
	reserve := WidthsBudget(n)
	if wave > 0 {
		reserve = min(2*WidthsBudget(n)+hessianBudget(s.Problem, n), s.left()/2)
	}
	return min(descentEffort*(n+1), max(s.left()-reserve, 0)/WaveSize)
}

// scatter returns the points to descend from, and whether the user gave one.
func (s *search) scatter() (queue []target.Point, given bool, err error) {
	var start, random []target.Point
	err = s.alone(func(t *target.Target) {
		start = t.StartAt(s.Options.Start)
		budget := s.left() - WidthsBudget(len(s.Box))
		if start != nil {
			budget = min(budget, 4*RandomStarts)
		}
		random = t.Scatter(s.rng, min(RandomStarts, budget/4), budget, true)
	})
	if err == nil && len(start)+len(random) == 0 {
		err = target.ErrNoFinitePoint
	}
	// The best points go first. The rest stay in random order, since the
	// basin of a narrow mode need not look good from afar.
	s.starts = slices.Concat(start, slices.SortedStableFunc(slices.Values(random), target.ByCost))
	return slices.Concat(s.starts[:min(WaveSize, len(s.starts))], random), start != nil, err
}

// descend follows the cost down from some starts, and reports whether that
// found a new mode.
func (s *search) descend(starts []target.Point, allowance int) (fruitful bool, err error) {
	n, ends := len(s.Box), make([]target.Point, len(starts))
	spare := (s.WarmUpLeft()/2 - len(starts)*allowance) / len(starts)
	// On reaching a known mode, the rest of the way would tell nothing new.
	known := func(x []float64, cost float64) bool {
		return slices.ContainsFunc(s.modes, func(m Mode) bool { return m.covers(x, cost) })
	}
	err = target.Together(s.targets[:len(ends)], s.Options.Workers, func(k int) {
		t, path := s.targets[k], []target.Point{starts[k]}
		settings := descent.Settings{MaxEvaluations: allowance, Tolerance: modeTolerance}
		settings.Stop = func(x []float64, cost float64) bool {
			path = append(path, target.Point{X: slices.Clone(x), Cost: cost})
			return known(x, cost)
		}
		r := descent.Minimize(t.Objective(), starts[k].X, starts[k].Cost, settings)
		ends[k] = target.Point{X: r.X, Cost: r.Cost}
		if !s.leavesFunnelsToNUTS() && !known(r.X, r.Cost) && fellToWall(t.Bounds, path, r.X) {
			ends[k] = beforeCollapse(t, append(path, ends[k]), spare)
		}
	})
	s.Charge(s.targets...)
	slices.SortStableFunc(ends, target.ByCost)
	for _, end := range ends {
		// A mode this far above another would need a vast volume to matter.
		dwarfed := slices.ContainsFunc(s.modes, func(m Mode) bool { return end.Cost > m.Cost+float64(NegligibleLogMass+2*n) })
		if k := slices.IndexFunc(s.modes, func(m Mode) bool { return m.covers(end.X, end.Cost) }); k >= 0 {
			s.modes[k].foundAgain = true
		} else if err == nil && !dwarfed && (s.modes == nil || s.left() >= WidthsBudget(n)) {
			err = s.alone(func(t *target.Target) { s.modes = append(s.modes, Mode{Point: end, Shape: shapeAt(t, end, s.left())}) })
			fruitful = true
		}
	}
	return fruitful, err
}

// survey looks for other basins on the scale of a mode, which random points in
// a wide box never see. From afar the broadest mode draws in every descent, and
// a narrower one shows only nearby, as a cost lower than the first explains.
// So it evaluates points around the mode, fits the log of the cost's rise to
// the log of their distance, and returns those that fall furthest below the fit.
func (s *search) survey(m Mode) (suspects []target.Point, err error) {
	// Beyond a dozen parameters, random points would hardly ever hit a basin.
	const pointsEach, mostPoints, fewPoints, searchable = 120, 800, 128, 12
	// noticeable is a shortfall in the log of the rise.
	const noticeable = 0.05
	n := len(s.Box)
	count := min(pointsEach*n, mostPoints)
	if n > searchable {
		count = fewPoints
	}
	if count = min(count, s.left()/3); count < WaveSize {
		return nil, nil
	}
	points := m.surroundings(count, s.Box, s.rng)
	costs, err := s.probe(points)
	if err != nil {
		return nil, err
	}

	found, logDistances, logRises := make([]target.Point, 0, count), make([]float64, 0, count), make([]float64, 0, count)
	for k, x := range points {
		if numeric.IsFinite(costs[k]) && !slices.ContainsFunc(s.modes, func(m Mode) bool { return m.covers(x, costs[k]) }) {
			found = append(found, target.Point{X: x, Cost: costs[k]})
			logDistances, logRises = append(logDistances, 1+m.Shape.SquaredDistance(x, math.Inf(1))), append(logRises, max(costs[k]-m.Cost, modeTolerance))
		}
	}
	if len(found) <= WaveSize {
		return found, nil
	}
	kernel.Log(logDistances, logDistances)
	kernel.Log(logRises, logRises)
	intercept, slope := stat.LinearRegression(logDistances, logRises, nil, false)
	floats.AddScaled(logRises, -slope, logDistances)
	for range WaveSize {
		if k := floats.MinIdx(logRises); logRises[k] < intercept-noticeable {
			suspects, logRises[k] = append(suspects, found[k]), math.Inf(1)
		}
	}
	return suspects, nil
}

// probe returns the costs of many points, which the workers share. The user's
// code may never meet these points again, so NaN earns no warning.
func (s *search) probe(points [][]float64) ([]float64, error) {
	defer s.Charge(s.targets...)
	costs := make([]float64, len(points))
	return costs, parallel.For(WaveSize, s.Options.Workers, func(k int) error {
		t, first, end := s.targets[k], k*len(points)/WaveSize, (k+1)*len(points)/WaveSize
		err := t.Guard(func() { t.CostsAt(costs[first:end], points[first:end]) })
		t.Tally = target.Tally{Evaluations: t.Evaluations}
		return err
	})
}
