package darwinfit

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/internal/kernel"
)

// batchSize is the number of points that a decoder takes at once.
const batchSize = 16

// decoder is one goroutine's scratch space for turning points into rows. It
// works on a batch in stages, so that its exponentials and logarithms are vectors.
type decoder struct {
	*coordinates
	rows            [][]float64
	linear, exp     []float64 // each axis's value, and its exponential, point after point
	loads, logLoads []float64 // z at the mean density and traits, by point
	pulls           []float64 // σ/w², by point and trait
	scratch         []float64
	cholesky        []float64
}

func (c *coordinates) newDecoder() *decoder {
	n := c.study.traits
	each := func(size int) []float64 { return make([]float64, batchSize*size) }
	return &decoder{coordinates: c, rows: filledRows(batchSize, len(c.template), 0), linear: each(len(c.axes)), exp: each(len(c.axes)),
		loads: each(1), logLoads: each(1), pulls: each(n), scratch: each(n), cholesky: make([]float64, n*n)}
}

// decode fills d.rows from at most batchSize points, and stores minus the log
// of their prior densities in costs.
func (d *decoder) decode(costs []float64, points [][]float64) {
	count, dim, n := len(points), len(d.axes), d.study.traits
	for k, point := range points {
		costs[k] = d.scale(d.linear[k*dim:][:dim], d.rows[k], point)
	}
	kernel.Exp(d.exp, d.linear[:count*dim])
	for k := range count {
		d.solveNoise(d.rows[k], d.exp[k*dim:][:dim])
	}
	if !d.links.regulation {
		return
	}
	d.solveLoads(count)
	for k := range count {
		d.solveCompetition(k, d.linear[k*dim:][:dim], d.exp[k*dim:][:dim])
	}
	d.softplus(d.pulls[:count*n])
	for k, row := range d.rows[:count] {
		d.solveWidths(row, d.pulls[k*n:][:n])
		if linear := d.linear[k*dim:][:dim]; d.study.hidden && d.links.traitToDensity {
			d.solveHidden(row, linear, d.loads[k])
		} else {
			d.solveTrends(row, linear, d.loads[k])
		}
		if n > 1 && !d.solveCovariances(row, d.exp[k*dim:][:dim]) {
			costs[k] = math.Inf(1)
		}
	}
}

// softplus leaves large values nearly as they are, and bends the others so that
// they fall exponentially toward 0.
func (d *decoder) softplus(values []float64) {
	exps := d.scratch[:len(values)]
	floats.ScaleTo(exps, 1/softness, values)
	kernel.Exp(exps, exps)
	for i, e := range exps {
		values[i] = 1 + e
	}
	kernel.Log(values, values)
	for i, e := range exps {
		if e < 1e-6 { // 1 + e has lost its digits
			values[i] = e * (1 - e/2)
		}
		values[i] *= softness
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

func (d *decoder) solveNoise(row, exp []float64) {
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
		if process >= 0 && c == st.measured() {
			row[l.process+c] = 1 / (1/row[l.process+c] + 1/mostHiddenNoise)
		}
		if process >= 0 {
			row[l.process+c] += st.leastVariance(c)
		}
	}
}

// solveTrends fills in the optima and b0, from the changes at the means.
func (d *decoder) solveTrends(row, linear []float64, load float64) {
	st, l, axis := d.study, &d.study.layout, d.axisOf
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
			genuine := 1.0
			if noise := d.measurementVariance(row, i+1); noise > 0 {
				genuine = row[l.process+i+1] / (row[l.process+i+1] + noise*pull*(2-pull))
			}
			growth += precision * (*optimum**optimum + genuine) / 2
		}
	}
	if j := axis[atB0]; j >= 0 {
		row[atB0] = growth + linear[j]*d.trendScale(row, 0, min(load, 1))
	}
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

// solveLoads fills in d.loads. A c0 that is given holds at U, not at the means,
// until solveCompetition knows κ.
func (d *decoder) solveLoads(count int) {
	loads, logLoads := d.loads[:count], d.logLoads[:count]
	if j := d.axisOf[atC0]; j >= 0 {
		for k := range loads {
			loads[k] = d.linear[k*len(d.axes)+j]
		}
		d.softplus(loads)
		kernel.Log(logLoads, loads)
		return
	}
	for k := range logLoads {
		logLoads[k] = d.rows[k][atC0]
	}
	kernel.Exp(loads, logLoads)
}

// solveCompetition fills in point k's σ, κ and c0, and its pulls before softplus.
func (d *decoder) solveCompetition(k int, linear, exp []float64) {
	st, l, axis := d.study, &d.study.layout, d.axisOf
	row, load := d.rows[k], d.loads[k]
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
			d.pulls[k*st.traits+i] = linear[j] - competitivePull
		}
	}
	if axis[atC0] >= 0 {
		row[atC0] = d.logLoads[k] - shift
	} else if shift != 0 {
		d.loads[k] *= math.Exp(shift)
	}
}

func (d *decoder) solveWidths(row, pulls []float64) {
	for i, pull := range pulls {
		if d.study.hidden {
			// To counts, a trait that overshoots the optimum looks like one that does not.
			pull /= math.Sqrt(1 + pull*pull)
		}
		if at := d.study.layout.w + i; d.axisOf[at] >= 0 {
			row[at] = pull / d.speed(row, i)
		}
	}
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
