package darwinfit

import (
	"math"
	"math/rand/v2"

	"github.com/darwinlab/darwinlab/internal/kernel"
	"github.com/darwinlab/darwinlab/sfpl"
)

// The named parameters trade off along curved ridges, so the sampler moves in
// other coordinates: the rates that a series shows directly. The default
// priors are set on those, as docs/model.md explains. Every coordinate ξ is
// standard normal a priori, and its rate is centre + width × stretch(ξ).
var (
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

	noiseCentre, noiseWidth = 0.7, 1.0 // total noise sd, in typical changes; log scale
	leastNoise              = 0.001    // process sd, in typical changes
	shareCentre, shareWidth = 0.8, 0.6 // observation sd over process sd; log scale

	startWidth = 1.0 // (θ−μ)/w of a hidden trait, in square roots of the spread of density
)

// reach bounds every coordinate. The box holds all but 1e-15 of each prior.
const reach = 8

// stretch gives a normal variable tails like those of Student's t with about
// six degrees of freedom, so that a prior gives way to plentiful data.
func stretch(z float64) float64 { return z * (1 + 0.05*z*z) }

// softplus is near v for large v, and falls exponentially toward 0 below that.
func softplus(v float64) float64 { return softness * math.Log1p(math.Exp(v/softness)) }

// leastVariance is added to a default process variance. Without it, data with no
// noise at all would shrink the posterior to a ridge too thin to sample.
func (f frame) leastVariance(component int) float64 {
	return leastNoise * leastNoise * f.Change[component] * f.Change[component]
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

// batchSize is the number of points that a decoder takes at once.
const batchSize = 16

// decoder is one goroutine's scratch space for turning points into rows.
type decoder struct {
	*coordinates
	rows        [][]float64
	linear, exp []float64 // each axis's value, and its exponential, point after point
	cholesky    []float64
}

func (c *coordinates) newDecoder() *decoder {
	size, n := batchSize*len(c.axes), c.study.traits
	return &decoder{coordinates: c, rows: filledRows(batchSize, len(c.template), 0),
		linear: make([]float64, size), exp: make([]float64, size),
		cholesky: make([]float64, n*n)}
}

// decode fills d.rows from at most batchSize points, and stores minus the log
// of their prior densities in costs.
func (d *decoder) decode(costs []float64, points [][]float64) {
	dim := len(d.axes)
	for k, point := range points {
		costs[k] = d.scale(d.linear[k*dim:][:dim], d.rows[k], point)
	}
	kernel.Exp(d.exp, d.linear[:len(points)*dim])
	for k := range points {
		if !d.solve(d.rows[k], d.linear[k*dim:][:dim], d.exp[k*dim:][:dim]) {
			costs[k] = math.Inf(1)
		}
	}
}

// scale applies the priors' centres and widths, starts the row with the values
// that lean on no other, and returns minus the log prior of the point.
func (d *decoder) scale(linear, row, point []float64) float64 {
	copy(row, d.template)
	var squares float64
	for j, z := range point {
		a := &d.axes[j]
		squares += z * z
		linear[j] = a.centre + a.width*stretch(z)
		if a.prior != nil {
			s := &d.study.layout.slots[a.slot]
			row[a.slot] = s.standard(a.prior.atScore(z, s.positive))
		}
	}
	// The traits' σ share most of their uncertainty.
	if n := float64(len(d.sigmas)); n > 0 {
		var sum float64
		for _, j := range d.sigmas {
			sum += stretch(point[j])
		}
		shared := (sigmaWidth*math.Sqrt(n) - sigmaScatter) * sum / n
		for _, j := range d.sigmas {
			linear[j] += shared
		}
	}
	return (squares + float64(len(point))*logTwoPi) / 2
}

const logTwoPi = 1.8378770664093454835606594728112

// solve completes a row, and reports whether its Σ is a covariance matrix.
func (d *decoder) solve(row, linear, exp []float64) bool {
	st, l, axis := d.study, &d.study.layout, d.axisOf
	for c := range st.traits + 1 {
		process, observation := axis[l.process+c], axis[l.observation+c]
		switch {
		case process >= 0 && observation >= 0:
			row[l.process+c] = exp[process] / (1 + exp[observation])
			row[l.observation+c] = row[l.process+c] * exp[observation]
		case process >= 0:
			row[l.process+c] = exp[process]
		case observation >= 0:
			row[l.observation+c] = exp[observation]
		}
		if process >= 0 {
			row[l.process+c] += st.frame.leastVariance(c)
		}
	}
	if !d.links.regulation {
		return true
	}
	load := d.solveCompetition(row, linear, exp)
	if st.hidden && d.links.traitToDensity {
		d.solveHidden(row, linear, load)
		return true
	}
	growth := load
	for i := range st.traits {
		precision, optimum := row[l.w+i], &row[l.optimum+i]
		sigma := d.speed(row, i)
		pull := min(sigma*precision, 1)
		if j := axis[l.optimum+i]; j >= 0 {
			*optimum = (linear[j]*d.trendScale(row, i+1, pull)/sigma - row[l.kappa+i]*load) / precision
		}
		if d.links.traitToDensity {
			// The measured means have variance 1, of which this much is real.
			real := 1.0
			if noise := d.measurementVariance(row, i+1); noise > 0 {
				real = row[l.process+i+1] / (row[l.process+i+1] + noise*pull*(2-pull))
			}
			growth += precision * (*optimum**optimum + real) / 2
		}
	}
	if j := axis[atB0]; j >= 0 {
		row[atB0] = growth + linear[j]*d.trendScale(row, 0, min(load, 1))
	}
	return st.traits == 1 || d.solveCovariances(row, exp)
}

// solveHidden fills in the starts and b0 for a hidden trait. Its mean is not
// measured, so the model's own idea of it takes that part: competition carries
// the trait away from the optimum, as far as the length of the series allows.
func (d *decoder) solveHidden(row, linear []float64, load float64) {
	st, l := d.study, &d.study.layout
	precision, kappa, optimum, sigma := row[l.w], row[l.kappa], row[l.optimum], d.speed(row, 0)
	var startSquares float64
	for at := l.start; at < len(row); at++ {
		if j := d.axisOf[at]; j >= 0 {
			row[at] = optimum + linear[j]/math.Sqrt(precision)
		}
		startSquares += (row[at] - optimum) * (row[at] - optimum) / float64(len(st.populations))
	}
	memory := 1 / (sigma*precision + 1/d.halfLength) // in steps
	offset := sigma * kappa * load * memory
	if d.axisOf[atC0] >= 0 && st.loadDependsOnTraits(d.links) {
		row[atC0] += kappa * (optimum + offset)
	}
	if j := d.axisOf[atB0]; j >= 0 {
		// That idea is rough, so the prior widens with what rests on it.
		cost := precision * (offset*offset + startSquares*memory/d.halfLength) / 2
		row[atB0] = load + cost + linear[j]*math.Hypot(d.trendScale(row, 0, min(load, 1)), 2*cost)
	}
}

func (d *decoder) measurementVariance(row []float64, component int) float64 {
	return row[d.study.layout.observation+component] + d.known[component]
}

// trendScale is the noise against which a component's mean change is seen. A
// prior in this unit keeps the posterior from narrowing into a funnel.
func (d *decoder) trendScale(row []float64, component int, pull float64) float64 {
	change := d.study.frame.Change[component]
	return math.Sqrt(row[d.study.layout.process+component] + pull*pull*d.measurementVariance(row, component) + trendFloor*change*change)
}

// speed is the σ on which a trait's other priors lean.
func (d *decoder) speed(row []float64, trait int) float64 {
	if sigma := row[d.study.layout.sigma+trait]; sigma > 0 {
		return sigma
	}
	return d.study.frame.typicalSigma()
}

// kappaScale is the size of κ at which the larger of its two effects, on the
// trait and on density, is as large as the priors expect.
func (d *decoder) kappaScale(sigma, load float64) float64 {
	f := &d.study.frame
	onTrait := sigma * load * f.Spread / responseWidth
	var onDensity float64 // squared
	if d.study.loadDependsOnTraits(d.links) {
		onDensity = load / (feedbackWidth * f.Change[0])
	} else if d.links.traitToDensity {
		onDensity = load / (feedbackWidth * f.Change[0])
		onDensity *= onDensity
	}
	return 1 / math.Sqrt(onTrait*onTrait+onDensity)
}

// solveCompetition fills in σ, w, κ and c0, and returns z at the means.
func (d *decoder) solveCompetition(row, linear, exp []float64) (load float64) {
	st, l, axis := d.study, &d.study.layout, d.axisOf
	if j := axis[atC0]; j >= 0 {
		load = softplus(linear[j])
	} else {
		load = math.Exp(row[atC0])
	}
	var shift float64 // ln z at the means, less ln z at U
	for i := range st.traits {
		if j := axis[l.sigma+i]; j >= 0 {
			row[l.sigma+i] = exp[j]
		}
		sigma := d.speed(row, i)
		if j := axis[l.kappa+i]; j >= 0 && d.folded {
			row[l.kappa+i] = exp[j] * d.kappaScale(sigma, load)
		} else if j >= 0 {
			row[l.kappa+i] = linear[j] * d.kappaScale(sigma, load)
		}
		var competitivePull float64
		if kappa := row[l.kappa+i]; st.loadDependsOnTraits(d.links) {
			shift += kappa * row[l.u+i]
			// A series shows only the sum of this and σ/w².
			competitivePull = min(sigma*kappa*kappa*load, 2)
		}
		if j := axis[l.w+i]; j >= 0 {
			row[l.w+i] = softplus(linear[j]-competitivePull) / sigma
		}
	}
	if axis[atC0] >= 0 {
		row[atC0] = math.Log(load) - shift
	} else if shift != 0 {
		load *= math.Exp(shift)
	}
	return load
}

// solveCovariances builds Σ's Cholesky factor row by row. A default covariance
// comes from a partial correlation, which always leaves Σ positive definite.
func (d *decoder) solveCovariances(row, exp []float64) bool {
	l, n := &d.study.layout, d.study.traits
	for i := range n {
		factor, left := d.cholesky[i*n:][:n], row[l.sigma+i]
		for j := range i {
			other, at := d.cholesky[j*n:][:n], l.pair(i, j)
			var implied float64
			for k := range j {
				implied += factor[k] * other[k]
			}
			if axis := d.axisOf[at]; axis >= 0 {
				factor[j] = (exp[axis] - 1) / (exp[axis] + 1) * math.Sqrt(left)
				row[at] = implied + factor[j]*other[j]
			} else if factor[j] = 0; row[at] != implied {
				factor[j] = (row[at] - implied) / other[j]
			}
			left -= factor[j] * factor[j]
		}
		if !(left >= 0) {
			return false
		}
		factor[i] = math.Sqrt(left)
	}
	return true
}

// rowsOf returns the rows of the points that the prior allows.
func (c *coordinates) rowsOf(points [][]float64) [][]float64 {
	d, costs := c.newDecoder(), make([]float64, batchSize)
	rows := filledRows(len(points), len(c.template), 0)
	kept := 0
	for len(points) > 0 {
		batch := points[:min(batchSize, len(points))]
		points = points[len(batch):]
		d.decode(costs, batch)
		for k := range batch {
			if isFinite(costs[k]) {
				copy(rows[kept], d.rows[k])
				kept++
			}
		}
	}
	return rows[:kept]
}
