package anneal

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// maxCMAParameters is where the covariance of CMA-ES takes too long to learn.
const maxCMAParameters = 100

// globalCMA runs CMA-ES from the size of the box, with a larger population
// each time (IPOP; Auger and Hansen 2005). A large one averages over ripples, and so follows a
// trend that no axis or gradient shows.
func (s *Search) globalCMA() Point {
	n := len(s.obj.Lower)
	if n > maxCMAParameters {
		return s.restart()
	}
	centre := make([]float64, n)
	for i := range centre {
		centre[i] = 0.2 + 0.6*s.rng.Float64()
	}
	size := (4 * defaultPopulation(n)) << (s.cmaRuns % 6)
	s.cmaRuns++
	return s.evolve(newCMAES(centre, 0.25, size), 3e-3)
}

// localCMA runs a small population from the best point. It goes on where
// kinks, steps or noise have stopped the descent.
func (s *Search) localCMA() Point {
	n := len(s.obj.Lower)
	if n > maxCMAParameters {
		return s.hop()
	}
	centre := make([]float64, n)
	for i, x := range s.Best.X {
		centre[i] = s.part(i, x)
	}
	return s.evolve(newCMAES(centre, math.Pow(10, -1-2*s.rng.Float64()), defaultPopulation(n)), 1e-13)
}

func defaultPopulation(n int) int { return 4 + int(3*math.Log(float64(n))) }

// evolve runs c until it is narrower than finest or has no prospects, and
// returns the lowest point that it drew.
func (s *Search) evolve(c *cmaes, finest float64) Point {
	n, size := len(c.centre), len(c.draws)
	points, costs, order := make([][]float64, size), make([]float64, size), make([]int, size)
	for k := range points {
		points[k] = make([]float64, n)
	}
	best, record := Point{Cost: math.Inf(1)}, s.Best.Cost
	lowestMedian, stale := math.Inf(1), 0
	for !s.spent() && stale < 10+30*n/size {
		c.draw(s.rng.NormFloat64)
		for k, u := range c.draws {
			for i := range u {
				points[k][i] = s.place(i, u[i])
			}
		}
		s.costs(costs, points)
		floats.ArgsortStable(costs, order)
		if costs[0] < best.Cost {
			best = Point{slices.Clone(points[order[0]]), costs[0]}
		}
		median := costs[size/2]
		if stale++; median < lowestMedian {
			lowestMedian, stale = median, 0
		}
		spread := costs[size-1] - costs[0]
		if spread < 0.01*(best.Cost-record) || spread <= s.resolution() || !c.learn(order) || c.extent() < finest {
			break
		}
	}
	return best
}

// cmaes is a Gaussian on the unit cube that is refitted to its lowest draws by
// covariance matrix adaptation (CMA-ES), with Hansen's usual rates. gonum's
// version has no bounds, and cannot be stepped from outside.
type cmaes struct {
	centre []float64
	scale  float64
	shape  *mat.SymDense
	root   mat.TriDense // the Cholesky factor of shape
	draws  [][]float64

	weights   []float64 // of the better half of the draws
	effective float64   // the number of draws that the weights are worth
	// The evolution paths are fading sums of the centre's moves: as they were, and whitened.
	path, conjugatePath []float64
}

func newCMAES(centre []float64, scale float64, size int) *cmaes {
	n := len(centre)
	c := &cmaes{
		centre: centre, scale: scale, shape: mat.NewSymDense(n, nil), root: *mat.NewTriDense(n, mat.Lower, nil),
		path: make([]float64, n), conjugatePath: make([]float64, n),
	}
	for i := range n {
		c.shape.SetSym(i, i, 1)
		c.root.SetTri(i, i, 1)
	}
	for k := range size {
		c.draws = append(c.draws, make([]float64, n))
		if k < size/2 {
			c.weights = append(c.weights, math.Log(float64(size+1)/2/float64(k+1)))
		}
	}
	floats.Scale(1/floats.Sum(c.weights), c.weights)
	c.effective = 1 / floats.Dot(c.weights, c.weights)
	return c
}

func (c *cmaes) draw(normal func() float64) {
	root := c.root.RawTriangular()
	z := make([]float64, root.N)
	for _, u := range c.draws {
		for i := range u {
			z[i] = normal()
			u[i] = mirror(c.centre[i] + c.scale*floats.Dot(root.Data[i*root.Stride:][:i+1], z[:i+1]))
		}
	}
}

// learn refits the Gaussian to its draws, ranked by order. It reports whether the
// Gaussian still has a volume.
func (c *cmaes) learn(order []int) bool {
	dim := len(c.centre)
	n, mu := float64(dim), c.effective
	pathRate := (4 + mu/n) / (n + 4 + 2*mu/n)
	scaleRate := (mu + 2) / (n + mu + 5)
	damping := 1 + scaleRate + 2*max(0, math.Sqrt((mu-1)/(n+1))-1)
	rankOne := 2 / ((n+1.3)*(n+1.3) + mu)
	rankMu := min(0.9-rankOne, 2*(mu-1.75+1/mu)/((n+2)*(n+2)+mu))

	c.shape.ScaleSym(1-rankOne-rankMu, c.shape)
	move, step := make([]float64, dim), mat.NewVecDense(dim, nil)
	for rank, w := range c.weights {
		y := floats.SubTo(step.RawVector().Data, c.draws[order[rank]], c.centre)
		floats.Scale(1/c.scale, y)
		floats.AddScaled(move, w, y)
		c.shape.SymRankOne(c.shape, rankMu*w, step)
	}
	floats.AddScaled(c.centre, c.scale, move)
	fade := func(sum []float64, rate float64) {
		floats.Scale(1-rate, sum)
		floats.AddScaled(sum, math.Sqrt(rate*(2-rate)*mu), move)
	}
	fade(c.path, pathRate)
	c.shape.SymRankOne(c.shape, rankOne, mat.NewVecDense(dim, c.path))

	blas64.Trsv(blas.NoTrans, c.root.RawTriangular(), blas64.Vector{N: dim, Data: move, Inc: 1})
	fade(c.conjugatePath, scaleRate)
	byChance := math.Sqrt(n) * (1 - 1/(4*n) + 1/(21*n*n))
	c.scale *= math.Exp(min(1, scaleRate/damping*(floats.Norm(c.conjugatePath, 2)/byChance-1)))

	var factor mat.Cholesky
	if !factor.Factorize(c.shape) || !(c.extent() < 10) {
		return false
	}
	factor.LTo(&c.root)
	return true
}

// extent is the Gaussian's largest standard deviation along an axis.
func (c *cmaes) extent() (largest float64) {
	for i := range c.centre {
		largest = max(largest, c.shape.At(i, i))
	}
	return c.scale * math.Sqrt(largest)
}
