package darwinfit

import (
	"math"
	"math/rand/v2"

	"github.com/darwinlab/darwinlab/sfpl"
)

// The named parameters trade off along curved ridges, so the sampler moves in
// other coordinates: the rates that a series shows directly. The default
// priors are set on those, as docs/model.md explains. Every coordinate ξ is
// standard normal a priori, and its rate is centre + width × stretch(ξ).
const (
	// The rates at which density and a trait return to their means, z and σ/w²,
	// before softplus makes them positive.
	loadCentre, loadWidth = 0.3, 0.3
	pullCentre, pullWidth = 0.3, 0.3
	softness              = 0.15

	trendWidth    = 0.4  // the change of a component at the means, in long-run noise sds
	trendFloor    = 0.1  // added to that noise's variance, in typical changes squared
	responseWidth = 0.2  // σκz times the spread of density, in trait sds
	feedbackWidth = 0.15 // κ²z, or κz under relative competition, in typical changes of ln density

	sigmaCentre, sigmaWidth = 3.0, 1.5 // σ times the typical change of ln density; log scale
	sigmaScatter            = 0.7      // between traits; log scale
	correlationWidth        = 0.35     // partial correlations of Σ; atanh scale

	noiseCentre, noiseWidth = 0.7, 1.0    // total noise sd, in typical changes; log scale
	leastNoise, leastExact  = 0.01, 0.001 // process sd, in typical changes; with exact measurements
	shareCentre, shareWidth = 0.8, 0.6    // observation sd over process sd; log scale

	startWidth = 1.0 // (θ−μ)/w of a hidden trait, in square roots of the spread of density

	// mostHiddenNoise caps a hidden trait's process variance, in standard units.
	// With more, the trait would cross the optimum unseen, and one normal
	// belief could not follow it.
	mostHiddenNoise = 1.0
)

// reach bounds every coordinate. The box holds all but 1e-15 of each prior.
const reach = 8

// stretch gives a normal variable tails like those of Student's t with about
// six degrees of freedom, so that a prior gives way to plentiful data.
func stretch(z float64) float64 { return z * (1 + 0.05*z*z) }

// leastVariance is added to a default process variance. Without it, data with no
// noise at all would shrink the posterior to a ridge too thin to sample. It is
// larger where a trait may be mismeasured, since very smooth counts would then
// bend the trait's path to their own, in many separate ways.
func (st *study) leastVariance(component int) float64 {
	sd := leastNoise * st.frame.Change[component]
	if st.exact() {
		sd = leastExact * st.frame.Change[component]
	}
	return sd * sd
}

func (f frame) typicalSigma() float64 { return sigmaCentre / f.Change[0] }

// coordinate is one axis of the sampler's box.
type coordinate struct {
	slot          int
	centre, width float64 // of a default prior
	prior         *Prior  // the user's; the coordinate is then its normal score
}

// coordinates maps the sampler's points to rows. Parameters are worked out in
// an order that lets each default prior lean on those before it, so any of
// them can be fixed or given another prior while the whole stays proper.
type coordinates struct {
	study *study
	links links
	axes  []coordinate

	template   []float64 // a row with the fixed values filled in
	axisOf     []int     // by slot; -1 unless it has its default prior
	sigmas     []int     // the axes of Σ's diagonal
	known      []float64 // each component's typical known variance
	halfLength float64   // of a population's series, on average
	folded     bool      // kappa is positive by convention
}

func newCoordinates(st *study, k links) *coordinates {
	l := &st.layout
	c := &coordinates{study: st, links: k, folded: st.mirrored(), halfLength: float64(st.span()) / float64(2*len(st.populations)),
		template: make([]float64, len(l.slots)), axisOf: make([]int, len(l.slots))}
	for at, s := range l.slots {
		c.axisOf[at] = -1
		v, fixed := st.fixed[s.name]
		prior, given := st.options.Priors[s.name]
		switch idle, idleValue := c.idle(at); {
		case idle:
			c.template[at] = idleValue
		case fixed:
			c.template[at] = s.standard(v)
		case given:
			c.axes = append(c.axes, coordinate{slot: at, prior: &prior})
		default:
			c.axisOf[at] = len(c.axes)
			c.axes = append(c.axes, coordinate{slot: at})
		}
	}
	for component, noise := range st.typicalNoise {
		c.known = append(c.known, st.frame.standardVariance(component, noise))
	}
	c.setDefaultPriors()
	return c
}

// idle reports whether a slot plays no part in this model, and what it then holds.
func (c *coordinates) idle(at int) (bool, float64) {
	st, l := c.study, &c.study.layout
	noise := l.process <= at && at < l.start
	ofTrait := at > atC0 && at != l.process && at != l.observation
	switch {
	case l.slots[at].unused, !c.links.regulation && !noise, st.hidden && ofTrait && !c.links.traitToDensity:
		return true, 0
	case l.kappa <= at && at < l.u:
		return !c.links.densityToTrait, 0
	case l.sigma <= at && at < l.covariance:
		// Without its effect on density, a trait shows σ only in products.
		return !c.links.traitToDensity && !st.named(at), st.frame.typicalSigma()
	}
	return false, 0
}

func (c *coordinates) setDefaultPriors() {
	st, l, f := c.study, &c.study.layout, c.study.frame
	set := func(at int, centre, width float64) {
		if j := c.axisOf[at]; j >= 0 {
			c.axes[j].centre, c.axes[j].width = centre, width
		}
	}
	set(atB0, 0, trendWidth)
	set(atC0, loadCentre, loadWidth)
	for i := range st.traits {
		set(l.w+i, pullCentre, pullWidth)
		set(l.kappa+i, 0, 1)
		set(l.optimum+i, 0, trendWidth)
		set(l.sigma+i, math.Log(f.typicalSigma()), sigmaScatter)
		if j := c.axisOf[l.sigma+i]; j >= 0 {
			c.sigmas = append(c.sigmas, j)
		}
		for j := range i {
			set(l.pair(i, j), 0, 2*correlationWidth)
		}
	}
	if c.folded {
		set(l.kappa, math.Log(0.7), 1) // about the median of the prior's absolute value
	}
	for i, change := range f.Change {
		total := 2 * math.Log(noiseCentre*change)
		set(l.process+i, total, 2*noiseWidth)
		if c.axisOf[l.process+i] >= 0 {
			set(l.observation+i, 2*math.Log(shareCentre), 2*shareWidth)
		} else {
			set(l.observation+i, total, 2*noiseWidth)
		}
	}
	for at := l.start; at < len(l.slots); at++ {
		set(at, 0, startWidth*math.Sqrt(f.Spread))
	}
}

// box returns the bounds of the axes, and the parameters that they stand for.
func (c *coordinates) box() (bounds []sfpl.Interval, names []string) {
	for _, a := range c.axes {
		bounds = append(bounds, sfpl.Interval{Min: -reach, Max: reach})
		names = append(names, c.study.layout.slots[a.slot].name)
	}
	return bounds, names
}

// priorRows draws about n rows from the prior.
func (c *coordinates) priorRows(n int, rng *rand.Rand) [][]float64 {
	points := filledRows(n, len(c.axes), 0)
	for _, point := range points {
		for j := range point {
			point[j] = rng.NormFloat64()
		}
	}
	return c.rowsOf(points)
}

// rowsOf returns the rows of the points that the prior allows.
func (c *coordinates) rowsOf(points [][]float64) [][]float64 {
	const share = 64 * batchSize // of the points, for one job
	rows := filledRows(len(points), len(c.template), 0)
	costs := make([]float64, len(points))
	c.study.forEach((len(points)+share-1)/share, func(job int) {
		d := c.newDecoder()
		for first := job * share; first < min((job+1)*share, len(points)); first += batchSize {
			batch := points[first:min(first+batchSize, len(points))]
			d.decode(costs[first:], batch)
			for k := range batch {
				copy(rows[first+k], d.rows[k])
			}
		}
	})
	kept := rows[:0]
	for k, row := range rows {
		if isFinite(costs[k]) {
			kept = append(kept, row)
		}
	}
	return kept
}
