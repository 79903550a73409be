package anneal

import (
	"cmp"
	"math"
	"slices"

	"github.com/darwinlab/darwinlab/internal/descent"
)

// randomStart returns the best of n points drawn from the whole box.
func (s *Search) randomStart(n int) Point {
	// Users give wide bounds to a parameter whose order of magnitude they do
	// not know, so some starts are spread over magnitudes instead of values.
	byMagnitude := s.Best.X != nil && s.rng.IntN(2) == 0 || s.Best.X == nil && s.evaluations > 0 && s.rng.IntN(4) == 0
	points := make([][]float64, n)
	for k := range points {
		if s.obj.Widest() >= descent.Open && (s.Best.X == nil || k%2 == 1) || byMagnitude && s.obj.Widest() > vastWidth && s.rng.IntN(2) == 0 {
			points[k] = s.obj.RandomPoint(s.obj.RandomReach(s.rng), s.rng)
			continue
		}
		points[k] = make([]float64, len(s.obj.Lower))
		for i := range points[k] {
			x := s.place(i, s.rng.Float64())
			if byMagnitude {
				nearZero := min(max(0, s.obj.Lower[i]), s.obj.Upper[i])
				x = nearZero + (x-nearZero)*math.Pow(10, -min(s.rng.ExpFloat64(), 12))
			}
			points[k][i] = min(max(x, s.obj.Lower[i]), s.obj.Upper[i])
		}
	}
	for k := 0; k < n && s.Best.X == nil && s.evaluations > 0; k += 2 {
		s.obj.Arrange(points[k], s.rng)
	}
	p := s.lowest(points)
	s.lowestRandom = min(s.lowestRandom, p.Cost)
	return p
}

// restart returns a fresh start: sometimes any point, since the lowest points
// may all lie on one plateau, and sometimes the best of many.
func (s *Search) restart() Point { return s.randomStart(1 << s.rng.IntN(7)) }

// hop returns a point near one of the best minima.
func (s *Search) hop() Point {
	from := s.minima[min(int(s.rng.ExpFloat64()), len(s.minima)-1)].X
	if s.rng.IntN(2) == 0 {
		if points := s.offsets(from); len(points) > 0 {
			return s.lowest(points)
		}
	}
	x := make([]float64, len(from))
	reach, relative := 0.3*math.Pow(10, -1.5*s.rng.Float64()), s.rng.IntN(3) == 0
	for i := range x {
		step := reach * s.rng.NormFloat64()
		if relative {
			step *= 3 * min(math.Abs(from[i])/s.width(i), 1)
		}
		x[i] = s.place(i, s.part(i, from[i])+step)
	}
	return s.point(x)
}

// offsets adds to from the gap between each known minimum and a neighbour. Such
// gaps show how far away, and in which directions, other minima may lie.
func (s *Search) offsets(from []float64) (points [][]float64) {
	neighbours := slices.Clone(s.minima)
	for _, a := range s.minima {
		slices.SortStableFunc(neighbours, func(b, c Point) int {
			return cmp.Compare(s.distance(a.X, b.X), s.distance(a.X, c.X))
		})
		b := neighbours[min(1+int(2*s.rng.ExpFloat64()), len(neighbours)-1)]
		sign := math.Copysign(1, s.rng.Float64()-0.5)
		x := make([]float64, len(from))
		for i := range x {
			x[i] = s.place(i, s.part(i, from[i])+sign*(a.X[i]-b.X[i])/s.width(i))
		}
		if !slices.ContainsFunc(s.minima, func(m Point) bool { return s.distance(m.X, x) < 1e-2 }) {
			points = append(points, x)
		}
	}
	return points
}
