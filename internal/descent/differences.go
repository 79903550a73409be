package descent

import "math"

// Finite-difference steps, as parts of the distance over which the model
// expects the cost to change by its own size.
const (
	forwardStep = 1e-7
	centralStep = 2e-5
	scalingStep = 1e-3
)

// maxScalings is enough thousandfold cuts to bring a step down from the widest box.
const maxScalings = 40

// spacing returns a finite-difference step for parameter i.
func (s *search) spacing(i int, part float64) float64 {
	h := part * s.reach(i)
	width := s.width(i)
	if !(h < 10*part*width) {
		h = 10 * part * width
	}
	return min(max(h, 1e-3*part*s.size(i)), width/4)
}

// measureScales starts a diagonal model from second differences, and finds
// the gradient. It reports whether the budget allowed that.
func (s *search) measureScales(first bool) bool {
	n := len(s.X)
	steps, curvature := make([]float64, n), make([]float64, n)
	axes := make([]int, n)
	for i := range axes {
		axes[i], steps[i] = i, 1e-5*s.width(i)
		if !first {
			steps[i] = min(steps[i], s.spacing(i, scalingStep))
		}
	}
	// A step far longer than the scale that it reveals has measured nothing,
	// and nor has one that met +Inf on both sides.
	for try := 0; try < maxScalings && len(axes) > 0; try++ {
		if !s.twoSided(axes, steps, curvature) {
			return false
		}
		var coarse []int
		for _, i := range axes {
			width := s.width(i)
			inverse := 1 / max(math.Abs(curvature[i]), 4*math.Abs(s.grad[i])/width)
			if math.IsInf(inverse, 1) {
				inverse = width * width / (1 + math.Abs(s.Cost))
			}
			s.model.reset(i, inverse)
			if s.floor[i] > s.Lower[i] && s.ceiling[i] < s.Upper[i] {
				if least := 8 * epsilon * s.size(i); try < 3 || steps[i] > max(least, 1) {
					steps[i], coarse = max(steps[i]/1e3, least), append(coarse, i)
				}
			} else if h := s.spacing(i, scalingStep); h < steps[i]/30 && (try < 3 || steps[i] > epsilon) {
				steps[i], coarse = max(h, steps[i]/1e3), append(coarse, i)
			}
		}
		axes = coarse
	}
	return s.Gradient == nil || s.differentiate()
}

// differentiate finds the gradient at X, and reports whether the budget allowed that.
func (s *search) differentiate() bool {
	switch {
	case s.Gradient != nil:
		if s.left() == 0 {
			return false
		}
		s.Evaluations++
		s.Gradient(s.grad, s.X)
	case !s.central && !s.oneSided():
		return false
	}
	// Where +Inf is or was near, look both ways.
	var axes []int
	for i, g := range s.grad {
		if s.central || !(math.Abs(g) <= math.MaxFloat64) || s.floor[i] > s.Lower[i] || s.ceiling[i] < s.Upper[i] {
			axes = append(axes, i)
		}
	}
	if len(axes) == 0 {
		return true
	}
	steps := make([]float64, len(s.X))
	for _, i := range axes {
		steps[i] = s.spacing(i, centralStep)
	}
	return s.twoSided(axes, steps, make([]float64, len(s.X)))
}

// oneSided sets the gradient by forward differences.
func (s *search) oneSided() bool {
	for i, x := range s.X {
		h := s.spacing(i, forwardStep)
		if x+h > s.Upper[i] {
			h = -h
		}
		s.point(i)[i] = x + h
	}
	if !s.evaluate(len(s.X)) {
		return false
	}
	for i, x := range s.X {
		s.grad[i] = (s.costs[i] - s.Cost) / (s.points[i][i] - x)
	}
	return true
}

// twoSided sets the gradient and curvature on the given axes from a parabola
// through X and two neighbours. It treats a neighbour at +Inf as a wall.
func (s *search) twoSided(axes []int, steps, curvature []float64) bool {
	for k, i := range axes {
		x, h := s.X[i], steps[i]
		a, b := x-h, x+h
		if a < s.Lower[i] {
			a = x + 2*h
		} else if b > s.Upper[i] {
			b = x - 2*h
		}
		s.point(2 * k)[i], s.point(2*k + 1)[i] = a, b
	}
	if !s.evaluate(2 * len(axes)) {
		return false
	}
	type edge struct {
		axis          int
		beyond, guess float64
	}
	var edges []edge
	for k, i := range axes {
		floor, ceiling := s.floor[i], s.ceiling[i]
		s.floor[i], s.ceiling[i] = s.Lower[i], s.Upper[i]
		var offsets, slopes [2]float64
		found := 0
		for j := 2 * k; j < 2*k+2; j++ {
			h := s.points[j][i] - s.X[i]
			switch slope := (s.costs[j] - s.Cost) / h; {
			case math.Abs(slope) <= math.MaxFloat64:
				offsets[found], slopes[found] = h, slope
				found++
			case h < 0:
				edges = append(edges, edge{i, s.points[j][i], floor})
			default:
				edges = append(edges, edge{i, s.points[j][i], ceiling})
			}
		}
		curvature[i] = 0
		if found == 2 && offsets[0] != offsets[1] {
			curvature[i] = 2 * (slopes[1] - slopes[0]) / (offsets[1] - offsets[0])
		}
		s.grad[i] = slopes[0] - curvature[i]*offsets[0]/2
	}
	for _, e := range edges {
		s.closeIn(e.axis, e.beyond, e.guess)
	}
	return true
}

// closeIn moves a wall of axis i to the last finite point from X toward
// beyond. If the wall was already on that stretch, it stays where it was.
func (s *search) closeIn(i int, beyond, was float64) {
	inside := s.X[i]
	wall := &s.ceiling[i]
	if beyond < inside {
		wall = &s.floor[i]
	}
	if was != beyond && (was-inside)*(was-beyond) <= 0 {
		*wall = was
		return
	}
	for math.Abs(s.grad[i]*(beyond-inside)) > s.negligible(s.Cost)/10 && math.Abs(beyond-inside) > 4*epsilon*s.size(i) {
		middle := (inside + beyond) / 2
		if s.point(0)[i] = middle; !s.evaluate(1) {
			break
		}
		if math.IsInf(s.costs[0], 1) {
			beyond = middle
		} else {
			inside = middle
		}
	}
	*wall = inside
}
