package pedigree

import (
	"errors"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"
)

// effectSD is that of the normal prior on each fixed effect, in standard units.
// It is all but flat, and lets the effects be collinear.
const effectSD = 100

// A chain is one state of a Gibbs sampler. Each of its three moves leaves the
// posterior as it is, and each mends what the others are slow at.
type chain struct {
	*model
	random *rand.Rand
	sweeps int

	breeding []float64
	effects  *mat.VecDense // with zeros for the knots
	shares   shares
	// adjusted is each informed animal's mean record, less the fixed effects.
	adjusted []float64
	// misfit is the sum of squares that the effects leave within animals.
	misfit float64
	// weights holds the precision of that mean in each class.
	weights []float64
	// guide is near the posterior mean of the breeding values, and pulled is A⁻¹·guide.
	guide, pulled []float64

	factors   []factor
	product   []float64
	precision *mat.SymDense
}

// A factor is the normal density that ties an animal to its parents' mean.
type factor struct{ deviation, precision float64 }

func newChain(m *model, seed uint64, stream int) *chain {
	c := &chain{model: m, random: rand.New(rand.NewPCG(seed, uint64(stream))),
		breeding: m.vector(), effects: mat.NewVecDense(m.size(), nil), adjusted: make([]float64, m.informed), weights: make([]float64, len(m.classes)),
		guide: m.vector(), pulled: m.vector(), factors: make([]factor, m.informed), product: m.vector(), precision: mat.NewSymDense(m.size(), nil)}
	// Chains start far apart, so that R-hat can tell whether they meet.
	c.shares = shares{lasting: 0.1 + 0.8*c.random.Float64(), inherited: 1}
	if m.repeated() {
		c.shares.inherited = 0.1 + 0.8*c.random.Float64()
	}
	copy(c.adjusted, m.mean)
	c.setGuide(m.mean)
	return c
}

func (c *chain) setGuide(values []float64) {
	copy(c.guide[:c.informed], values)
	c.applyInverse(c.pulled, c.guide)
}

func (c *chain) sweep() error {
	v := c.shares.variances()
	for k, class := range c.classes[1:] {
		c.weights[k+1] = 1 / v.ofMean(class.records)
	}
	if c.sweeps%c.effectsInterval() == 0 {
		if err := c.drawEffects(v); err != nil {
			return err
		}
	}
	c.sweeps++
	c.drawBreedingValues(v.additive)
	c.drawVariances()
	return nil
}

// effectsInterval returns the sweeps between draws of the effects. With hundreds
// of times, their dense factorisation would otherwise outweigh the animals.
func (m *model) effectsInterval() int {
	const cubesPerAnimal, longest = 200, 8
	return min(1+m.size()*m.size()*m.size()/(cubesPerAnimal*m.informed), longest)
}

// drawBreedingValues draws each ancestor's in turn, with those of the animals that
// have no young integrated out (Janss, Thompson and van Arendonk 1995), and then theirs.
func (c *chain) drawBreedingValues(additive float64) {
	a, factors := c.breeding, c.factors
	for i := range c.ancestors {
		factors[i] = factor{a[i] - c.midparent(a, i), 1 / (additive * c.mendelian[i])}
	}
	for i := c.ancestors; i < c.informed; i++ {
		weight := c.weights[c.class[i]]
		factors[i] = factor{c.adjusted[i] - c.midparent(a, i), weight / (1 + weight*additive*c.mendelian[i])}
	}
	for i, young := range c.young {
		weight := c.weights[c.class[i]]
		precision := weight + factors[i].precision
		pull := weight*(c.adjusted[i]-a[i]) - factors[i].precision*factors[i].deviation
		for _, y := range young {
			f, share := factors[y.heir], float64(y.share)
			precision += share * share * f.precision
			pull += share * f.precision * f.deviation
		}
		step := (pull + c.random.NormFloat64()*math.Sqrt(precision)) / precision
		a[i] += step
		for _, y := range young {
			factors[y.heir].deviation -= float64(y.share) * step
		}
	}
	for i := c.ancestors; i < c.informed; i++ {
		gain := additive * c.mendelian[i] * factors[i].precision
		a[i] = c.adjusted[i] - (1-gain)*factors[i].deviation + c.random.NormFloat64()*math.Sqrt(gain/c.weights[c.class[i]])
	}
}

// drawEffects draws the fixed effects jointly with a curve that is added to the
// breeding values. One animal at a time, a trend through the generations would
// take as many sweeps to change as the square of their number.
func (c *chain) drawEffects(v variances) error {
	precision := c.precision.RawSymmetric()
	floats.ScaleTo(precision.Data, 1/v.additive, c.roughness.RawSymmetric().Data)
	floats.AddScaled(precision.Data, 1/v.residual, c.within.gram.RawSymmetric().Data)
	for k, class := range c.classes {
		floats.AddScaled(precision.Data, c.weights[k], class.gram.RawSymmetric().Data)
	}
	var gradient mat.VecDense
	gradient.MulVec(c.within.gram, c.effects)
	gradient.SubVec(c.within.cross, &gradient)
	gradient.ScaleVec(1/v.residual, &gradient)
	gradient.AddScaledVec(&gradient, -1.0/(effectSD*effectSD), c.effects)
	step := gradient.RawVector().Data
	c.applyInverse(c.product, c.breeding)
	for i, row := range c.design {
		pull := c.weights[c.class[i]] * (c.adjusted[i] - c.breeding[i])
		addRow(step, pull, row)
		addRow(step, pull-c.product[i]/v.additive, c.curve[i][:])
	}
	// The slack covers rounding where columns are collinear.
	const slack = 1e-11
	for j := range c.size() {
		diagonal := c.precision.At(j, j)*(1+slack) + slack
		if j < c.columns {
			diagonal += 1.0 / (effectSD * effectSD)
		}
		c.precision.SetSym(j, j, diagonal)
	}

	const leastLogTotal = -25
	root, ok := lapack64.Potrf(precision)
	if !ok || c.shares.logTotal < leastLogTotal {
		return errors.New("pedigree: the times and the adjustments leave the trait no variance: adjust for less")
	}
	blas64.Trsv(blas.Trans, root, gradient.RawVector())
	for j := range step {
		step[j] += c.random.NormFloat64()
	}
	blas64.Trsv(blas.NoTrans, root, gradient.RawVector())

	effects := c.effects.RawVector().Data
	floats.Add(effects[:c.columns], step[:c.columns])
	c.misfit = c.within.misfit(c.effects)
	for i, row := range c.design {
		c.adjusted[i] = c.mean[i] - dot(row, effects)
		c.breeding[i] += dot(c.curve[i][:], step)
	}
	return nil
}

// drawUninformed draws the breeding values that follow from the parents' alone.
func (c *chain) drawUninformed() {
	additive := c.shares.variances().additive
	for i := c.informed; i < len(c.ids); i++ {
		c.breeding[i] = c.midparent(c.breeding, i) + c.random.NormFloat64()*math.Sqrt(additive*c.mendelian[i])
	}
}
