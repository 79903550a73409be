package sfpl

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/internal/descent"
	"github.com/darwinlab/darwinlab/internal/parallel"
)

const (
	// waveSize is the number of descents that run at a time.
	waveSize = 4
	// randomStarts is the number of random points from which descents may start.
	randomStarts = 64
	// modeTolerance is how far above a mode's cost a descent may end.
	modeTolerance = 1e-3
	// In evaluations for each parameter: a whole descent without a gradient, and
	// the least that a search with no start spends before it gives up on more modes.
	descentEffort, patience = 200, 400
	// patientWaves ends that patience sooner, where descents are cheap.
	patientWaves = 5
	// Up to fewParameters, long searches and whole maps are cheap enough to try.
	fewParameters = 24
	// maxRefitted is the most parameters for which NUTS' draws are worth fitting a map to.
	maxRefitted = 32
	// surveyedModes is the most modes around which the search looks for other basins.
	surveyedModes = 3
)

// search finds the target's modes by descents from many points.
type search struct {
	*job
	rng     *rand.Rand
	targets []*target
	limit   int // of warm-up's evaluations
	// starts holds the user's start and the random ones, lowest first.
	starts []spot
	modes  []mode
}

// finding is the outcome of a search.
type finding struct {
	// modes holds those that matter, heaviest first.
	modes []mode
	// starts holds the points that the search started from.
	starts []spot
	// misleading says that the modes are no guide to where the mass is.
	misleading bool
}

func findModes(j *job, rng *rand.Rand) (finding, error) {
	n, budget := len(j.bounds), j.warmUpLeft()
	s := &search{job: j, rng: rng, targets: j.newTargets(waveSize)}
	// Under a small budget, reaching a mode matters more than refining the map.
	s.limit = max(budget/4, min(budget*3/4, (patience+descentEffort/2)*(n+1)))
	queue, given, err := s.scatter()
	surveyed := 0
	for wave, fruitful := 0, true; err == nil && len(queue) > 0 && !s.misleads(); wave++ {
		if wave >= 2 && surveyed < min(len(s.modes), surveyedModes) {
			var suspects []spot
			suspects, err = s.survey(s.modes[surveyed])
			queue, fruitful = append(suspects, queue...), fruitful || len(suspects) > 0
			surveyed++
		}
		// Each mode that matters makes it likelier that there is another.
		count := max(countImportant(s.modes), 1)
		// Among many parameters, random starts add too little to a given one.
		patient := (!given || count > 1 && n <= fewParameters) && wave < patientWaves*count && s.WarmUp.Evaluations < patience*(n+1)*count
		allowance := s.allowance(wave)
		if err != nil || wave >= 2 && !fruitful && !patient || wave > 0 && allowance < descentEffort*(n+1)/10 {
			break
		}
		s.reportWarmUp()
		count = min(waveSize, len(queue))
		fruitful, err = s.descend(queue[:count], allowance)
		queue = queue[count:]
	}
	misleading := s.misleads()
	modes, incomplete := heaviest(s.modes)
	j.MissedModes = incomplete && !misleading
	return finding{modes, s.starts, misleading}, err
}

// misleads reports whether NUTS had better find its own start. That is so
// where the deepest mode of many parameters lies against a wall, as that of a
// hierarchical model does in the neck of its funnel, far from all the mass.
func (s *search) misleads() bool {
	if !s.problem.hasGradient() || len(s.bounds) <= maxRefitted || s.modes == nil {
		return false
	}
	deepest := slices.MinFunc(s.modes, func(a, b mode) int { return byCost(a.spot, b.spot) })
	for i, width := range deepest.shape.Widths() {
		if b, x := s.bounds[i], deepest.x[i]; min(x-b.Min, b.Max-x) < width {
			return true
		}
	}
	return false
}

func (s *search) left() int { return s.limit - s.WarmUp.Evaluations }

// alone runs work on one target.
func (s *search) alone(work func(*target)) error {
	defer s.charge(s.targets[0])
	return s.targets[0].guard(func() { work(s.targets[0]) })
}

// allowance returns the evaluations for each descent of a wave. It keeps some
// back, to measure the shape of what they find.
func (s *search) allowance(wave int) int {
	n := len(s.bounds)
	reserve := widthsBudget(n)
	if wave > 0 {
		reserve = min(2*widthsBudget(n)+hessianBudget(s.problem, n), s.left()/2)
	}
	return min(descentEffort*(n+1), max(s.left()-reserve, 0)/waveSize)
}

// scatter returns the points to descend from, and whether the user gave one.
func (s *search) scatter() (queue []spot, given bool, err error) {
	var start, random []spot
	err = s.alone(func(t *target) {
		start = t.startAt(s.opts.Start)
		budget := s.left() - widthsBudget(len(s.bounds))
		if start != nil {
			budget = min(budget, 4*randomStarts)
		}
		random = t.scatter(s.rng, min(randomStarts, budget/4), budget, true)
	})
	if err == nil && len(start)+len(random) == 0 {
		err = errNoFinitePoint
	}
	// The best points go first. The rest stay in random order, since the
	// basin of a narrow mode need not look good from afar.
	s.starts = slices.Concat(start, slices.SortedStableFunc(slices.Values(random), byCost))
	return slices.Concat(s.starts[:min(waveSize, len(s.starts))], random), start != nil, err
}

// descend follows the cost down from some starts, and reports whether that
// found a new mode.
func (s *search) descend(starts []spot, allowance int) (fruitful bool, err error) {
	n, ends := len(s.bounds), make([]spot, len(starts))
	// On reaching a known mode, the rest of the way would tell nothing new.
	known := func(x []float64, cost float64) bool {
		return slices.ContainsFunc(s.modes, func(m mode) bool { return m.covers(x, cost) })
	}
	err = parallel.For(len(ends), s.opts.Workers, func(k int) error {
		return s.targets[k].guard(func() {
			settings := descent.Settings{MaxEvaluations: allowance, Tolerance: modeTolerance, Stop: known}
			r := descent.Minimize(s.targets[k].objective(), starts[k].x, starts[k].cost, settings)
			ends[k] = spot{r.X, r.Cost}
		})
	})
	s.charge(s.targets...)
	slices.SortStableFunc(ends, byCost)
	for _, end := range ends {
		// A mode this far above another would need a vast volume to matter.
		dwarfed := slices.ContainsFunc(s.modes, func(m mode) bool { return end.cost > m.cost+float64(negligibleLogMass+2*n) })
		if k := slices.IndexFunc(s.modes, func(m mode) bool { return m.covers(end.x, end.cost) }); k >= 0 {
			s.modes[k].foundAgain = true
		} else if err == nil && !dwarfed && (s.modes == nil || s.left() >= widthsBudget(n)) {
			err = s.alone(func(t *target) { s.modes = append(s.modes, mode{spot: end, shape: t.shapeAt(end, s.left())}) })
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
func (s *search) survey(m mode) (suspects []spot, err error) {
	// Beyond a dozen parameters, random points would hardly ever hit a basin.
	const pointsEach, mostPoints, fewPoints, searchable = 120, 800, 128, 12
	// noticeable is a shortfall in the log of the rise.
	const noticeable = 0.05
	n := len(s.bounds)
	count := min(pointsEach*n, mostPoints)
	if n > searchable {
		count = fewPoints
	}
	if count = min(count, s.left()/3); count < waveSize {
		return nil, nil
	}
	points := m.surroundings(count, s.bounds, s.rng)
	costs, err := s.probe(points)
	if err != nil {
		return nil, err
	}

	var found []spot
	var logDistances, logRises []float64
	for k, x := range points {
		if isFinite(costs[k]) && !slices.ContainsFunc(s.modes, func(m mode) bool { return m.covers(x, costs[k]) }) {
			found = append(found, spot{x, costs[k]})
			logDistances, logRises = append(logDistances, math.Log1p(m.squaredDistance(x))), append(logRises, math.Log(max(costs[k]-m.cost, modeTolerance)))
		}
	}
	if len(found) <= waveSize {
		return found, nil
	}
	intercept, slope := stat.LinearRegression(logDistances, logRises, nil, false)
	floats.AddScaled(logRises, -slope, logDistances)
	order := make([]int, len(found))
	floats.ArgsortStable(logRises, order)
	for rank, k := range order[:waveSize] {
		if cmp.Less(logRises[rank], intercept-noticeable) {
			suspects = append(suspects, found[k])
		}
	}
	return suspects, nil
}

// probe returns the costs of many points, which the workers share. The user's
// code may never meet these points again, so NaN earns no warning.
func (s *search) probe(points [][]float64) ([]float64, error) {
	defer s.charge(s.targets...)
	costs := make([]float64, len(points))
	return costs, parallel.For(waveSize, s.opts.Workers, func(k int) error {
		t, first, end := s.targets[k], k*len(points)/waveSize, (k+1)*len(points)/waveSize
		err := t.guard(func() { t.costs(costs[first:end], points[first:end]) })
		t.NaNs, t.FirstNaN = 0, nil
		return err
	})
}
