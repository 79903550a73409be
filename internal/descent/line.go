package descent

import "math"

// lineSearch moves X along step, on which the cost has the given slope, and
// returns the multiple of step that it took: 0 if nothing was gained. It uses
// costs alone, since each is far cheaper than a gradient by differences.
func (s *search) lineSearch(slope float64) float64 {
	// A parabola's minimum within this factor of a trial is not worth a visit.
	slack := 1.3
	if s.Gradient != nil || len(s.X) < 4 {
		slack = 2.5
	}
	best, bestCost := 0.0, s.Cost
	tooFar, edge := math.Inf(1), math.Inf(1)
	t := 1.0
trials:
	for range 40 {
		if !(-slope*t > epsilon*math.Abs(s.Cost)) || !s.place(t) || !s.evaluate(1) {
			break
		}
		cost, vertex := s.costs[0], math.Inf(1)
		if bend := cost - s.Cost - slope*t; bend > 0 {
			vertex = -slope * t * t / (2 * bend)
		}
		switch {
		case cost < bestCost:
			best, bestCost = t, cost
			copy(s.trial, s.points[0])
			vertex = min(vertex, (t+tooFar)/2)
			if vertex < slack*t && t < slack*vertex {
				break trials
			}
			t = min(vertex, 8*t, (t+edge)/2)
		case math.IsInf(cost, 1):
			// Close in on the edge, so that the next differences find it.
			if edge, t = t, (best+t)/2; best == 0 {
				t /= 4
			}
		case best > 0:
			break trials
		default:
			tooFar, t = t, max(vertex, t/10)
		}
		if best > 0.999*edge {
			break
		}
	}
	if best > 0 {
		copy(s.X, s.trial)
		s.Cost = bestCost
	}
	return best
}

// place sets the first scratch point to X + t·step, kept in the box, and
// reports whether it differs from X by more than rounding.
func (s *search) place(t float64) (moved bool) {
	point := s.point(0)
	for i, x := range s.X {
		point[i] = min(max(x+t*s.step[i], s.floor[i]), s.ceiling[i])
		// Rounding must not leave a parameter a hair short of its wall.
		for _, wall := range [2]float64{s.floor[i], s.ceiling[i]} {
			if t >= 1 && s.step[i] == wall-x {
				point[i] = wall
			}
		}
		moved = moved || math.Abs(point[i]-x) > 4*epsilon*s.size(i)
	}
	return moved
}
