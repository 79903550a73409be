package hamiltonian

import (
	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/internal/kernel"
)

// centre returns the point that z = 0 stands for under the metric alone. A draw less
// its slope is that point exactly on a normal, so their mean has little noise.
func (s *Sampler) centre() []float64 {
	m, n := &s.Metric, s.Chains[0].Size
	centre, gradient, work := make([]float64, padded(n)), make([]float64, padded(n)), make([]float64, padded(n))
	count := 0.0
	for _, c := range s.settled() {
		for r, x := range c.WarmUp.Draws {
			floats.Add(centre[:n], x)
			floats.Add(gradient[:n], c.WarmUp.Gradients[r])
			count++
		}
	}
	var spare scratch
	m.stretch(work, kernel.Mul(gradient, gradient, m.Scale), &spare)
	m.stretch(gradient, work, &spare)
	floats.Sub(centre, kernel.Mul(gradient, gradient, m.Scale))
	floats.Scale(1/count, centre)
	return centre
}

// Chart is the change of coordinates that warm-up learned, under which the target is
// near a standard normal in z. It holds scratch space, so each goroutine needs its own.
type Chart struct {
	// Z holds Lanes points for Place, which stores their images in X.
	Z, X [][]float64

	metric    *Metric
	funnel    *Funnel
	centre    []float64
	logVolume float64

	// These are padded, and the first two are the memory of Z and X.
	z, x, opened [][]float64
	bents        []bent
	work, slope  []float64
	spare        scratch
}

// NewChart returns the chart of a tuned sampler.
func (s *Sampler) NewChart() *Chart {
	n := s.Chains[0].Size
	c := &Chart{metric: &s.Metric, funnel: s.Funnel, centre: s.Centre, z: rowsOf(Lanes, padded(n)), x: rowsOf(Lanes, padded(n))}
	_, c.logVolume = s.Metric.inverse(n)
	if c.opened = c.z; s.Funnel != nil {
		c.opened, c.centre = rowsOf(Lanes, padded(n)), s.Funnel.Centre
	}
	c.work, c.slope = make([]float64, padded(n)), make([]float64, padded(n))
	for k := range Lanes {
		c.Z, c.X, c.bents = append(c.Z, c.z[k][:n]), append(c.X, c.x[k][:n]), append(c.bents, newBent(n))
	}
	return c
}

// Place finds one of X for each of logJacobians, in which it stores ln |∂x/∂z|.
func (c *Chart) Place(logJacobians []float64) {
	count := len(logJacobians)
	for k := range count {
		if logJacobians[k] = c.logVolume; c.funnel != nil {
			c.funnel.open(&c.bents[k], c.opened[k], c.z[k])
			logJacobians[k] += c.bents[k].logJacobian
		}
	}
	shifts := c.opened
	if !c.metric.isDiagonal() {
		c.metric.stretchEach(c.x[:count], c.opened[:count], &c.spare)
		shifts = c.x
	}
	for k, x := range c.x[:count] {
		kernel.MulAdd(x, c.metric.Scale, shifts[k], c.centre)
	}
}

// Pull turns the gradient of a cost at X[k] into that of the cost less ln |∂x/∂z| in z.
func (c *Chart) Pull(k int, gradient []float64) {
	c.metric.whiten(c.slope, gradient, c.work, &c.spare)
	if c.funnel != nil {
		c.funnel.pull(&c.bents[k], c.slope, c.z[k])
	}
	copy(gradient, c.slope)
}
