package pedigree

import (
	"math"
	"math/rand/v2"
)

// logTotalSD is that of the normal prior on the logarithm of the total variance,
// in standard units.
const logTotalSD = 5

type variances struct{ additive, permanent, residual float64 }

// ofMean returns the variance of the mean of an animal's records about its breeding value.
func (v variances) ofMean(records float64) float64 { return v.permanent + v.residual/records }

// shares are the variances in coordinates that the data keep nearly independent.
type shares struct {
	logTotal float64
	// lasting is the share of the total that is not residual, and inherited the additive share of that.
	lasting, inherited float64
}

func (s shares) heritability() float64 { return s.lasting * s.inherited }

func (s shares) variances() variances {
	total := math.Exp(s.logTotal)
	return variances{total * s.heritability(), total * s.lasting * (1 - s.inherited), total * (1 - s.lasting)}
}

func (s shares) logPrior(repeated bool) float64 {
	logPrior := -s.logTotal * s.logTotal / (2 * logTotalSD * logTotalSD)
	if repeated {
		logPrior += math.Log(s.lasting / (1 - s.heritability()))
	}
	return logPrior
}

// products holds the inner products among the adjusted means r, the breeding
// values a and the guide g. They give |r − s·a − t·g|² for any s and t.
type products struct{ rr, ra, rg, aa, ag, gg float64 }

func (p *products) addScaled(weight float64, q products) {
	*p = products{p.rr + weight*q.rr, p.ra + weight*q.ra, p.rg + weight*q.rg, p.aa + weight*q.aa, p.ag + weight*q.ag, p.gg + weight*q.gg}
}

// acrossGuide returns the products of r and a, less their parts along g.
func (p products) acrossGuide() (rr, ra, aa float64) {
	return p.rr - p.rg*p.rg/p.gg, p.ra - p.rg*p.ag/p.gg, p.aa - p.ag*p.ag/p.gg
}

// An orbit is the posterior over the variances and the breeding values s·a + t·g.
//
// Given the breeding values, the variances are all but fixed, and that is why a
// plain Gibbs sampler crawls. A new heritability chiefly changes how far the
// breeding values are shrunk, and how widely they scatter about that. So t is
// integrated out, and s follows the variances. This is a generalised Gibbs step
// on the affine group (Liu and Sabatti 2000), and is exact for any guide.
type orbit struct {
	*model
	// prior holds the products under A⁻¹, and records those of each class.
	prior   products
	records []products
	misfit  float64
}

// weigh returns the products over their variances, and the log of the densities' constants.
func (o orbit) weigh(v variances) (sum products, logConstant float64) {
	sum.addScaled(1/v.additive, o.prior)
	logConstant = -(float64(o.informed)*math.Log(v.additive) + o.within.freedom*math.Log(v.residual) + o.misfit/v.residual) / 2
	for k, class := range o.classes[1:] {
		variance := v.ofMean(class.records)
		sum.addScaled(1/variance, o.records[k+1])
		logConstant -= class.animals * math.Log(variance) / 2
	}
	return sum, logConstant
}

// bestScale returns the mode of ln s, whose log density is (n − 1)·ln s + ra·s − aa·s²/2.
func (o orbit) bestScale(sum products) float64 {
	_, ra, aa := sum.acrossGuide()
	return (ra + math.Sqrt(ra*ra+4*aa*float64(o.informed-1))) / (2 * aa)
}

// logDensity is that of the variances, where s is a given multiple of its mode.
func (o orbit) logDensity(at shares, multiple float64) float64 {
	sum, logConstant := o.weigh(at.variances())
	rr, ra, aa := sum.acrossGuide()
	s := multiple * o.bestScale(sum)
	return at.logPrior(o.repeated()) + logConstant + float64(o.informed-1)*math.Log(s) - (rr-2*s*ra+s*s*aa+math.Log(sum.gg))/2
}

func (c *chain) orbit() orbit {
	o := orbit{model: c.model, records: make([]products, len(c.classes)), misfit: c.misfit}
	for i, r := range c.adjusted {
		a, g := c.breeding[i], c.guide[i]
		deviation := a - c.midparent(c.breeding, i)
		o.prior.aa += deviation * deviation / c.mendelian[i]
		o.prior.ag += a * c.pulled[i]
		o.prior.gg += g * c.pulled[i]
		p := &o.records[c.class[i]]
		p.rr += r * r
		p.ra += r * a
		p.rg += r * g
		p.aa += a * a
		p.ag += a * g
		p.gg += g * g
	}
	return o
}

// drawVariances moves the variances and the breeding values together.
func (c *chain) drawVariances() {
	const logTotalWindow = 2
	o, now := c.orbit(), &c.shares
	sum, _ := o.weigh(now.variances())
	multiple := 1 / o.bestScale(sum)
	logDensity := func() float64 { return o.logDensity(*now, multiple) }

	low := now.logTotal - logTotalWindow*c.random.Float64()
	slice(c.random, &now.logTotal, low, low+logTotalWindow, logDensity)
	slice(c.random, &now.lasting, 0, 1, logDensity)
	if c.repeated() {
		slice(c.random, &now.inherited, 0, 1, logDensity)
	}

	sum, _ = o.weigh(now.variances())
	s := multiple * o.bestScale(sum)
	t := (sum.rg-s*sum.ag)/sum.gg + c.random.NormFloat64()/math.Sqrt(sum.gg)
	for i, g := range c.guide[:c.informed] {
		c.breeding[i] = s*c.breeding[i] + t*g
	}
}

// slice updates x, which logDensity reads, by slice sampling with shrinkage (Neal 2003).
func slice(random *rand.Rand, x *float64, low, high float64, logDensity func() float64) {
	const mostTries = 100 // by when the interval is a point
	start, level := *x, logDensity()-random.ExpFloat64()
	for range mostTries {
		*x = low + (high-low)*random.Float64()
		switch {
		case logDensity() > level:
			return
		case *x < start:
			low = *x
		default:
			high = *x
		}
	}
	*x = start
}
