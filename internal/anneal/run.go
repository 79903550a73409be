package anneal

import (
	"math"
	"slices"
)

// The search is settled once it has had enoughHits and a quarter of its budget
// has brought no gain, or once it has had plentyOfHits.
const (
	enoughHits   = 10
	plentyOfHits = 200
)

// mostTries bounds the points from which a first start is chosen, given a gradient.
const mostTries = 64

// MaxSwept is the most parameters for which the search looks along every axis.
// Beyond it, one such sweep costs as much as thousands of descents.
const MaxSwept = 2000

// kind is one way to choose the start of a descent.
type kind struct {
	search func() Point
	// independent says that the start owes nothing to the minima found so far.
	independent bool
	// charged counts the evaluations of its turns that gained nothing.
	charged int
}

// Run searches, first from start unless that is nil. It reports whether the
// search settled before the budget ran out.
func (s *Search) Run(start []float64) (settled bool) {
	if len(s.obj.Lower) == 0 {
		s.point([]float64{})
		return true
	}
	if start != nil {
		s.polish(s.point(slices.Clone(start)))
	}
	// The first start takes about as long to choose as one gradient by differences.
	tries := 10 + len(s.obj.Lower)
	if s.obj.Gradient != nil {
		tries = min(tries, mostTries)
	}
	for s.Best.X == nil && !s.spent() {
		s.polish(s.randomStart(tries))
	}
	s.Hits = 1

	kinds := []kind{
		{search: s.sweepBest},
		{search: s.restart, independent: true},
		{search: s.cool, independent: true},
		{search: s.hop},
		{search: s.globalCMA, independent: true},
		{search: s.localCMA},
	}
	if len(s.obj.Lower) > MaxSwept {
		kinds = []kind{{search: s.restart, independent: true}, {search: s.hop}}
	}
	lastGain := s.evaluations
	for !s.spent() {
		if s.Hits >= plentyOfHits || s.Hits >= enoughHits && s.evaluations-lastGain >= s.budget/4 {
			return true
		}
		next := &kinds[0]
		for k := range kinds {
			if kinds[k].charged < next.charged {
				next = &kinds[k]
			}
		}
		s.follow(s.Best.X)
		record, before := s.Best.Cost, s.evaluations
		end := s.polish(next.search())
		if s.Best.Cost < record-s.resolution() {
			s.Hits, lastGain = 1, s.evaluations
			clear(s.Loose)
			continue
		}
		next.charged += s.evaluations - before + 1
		if end.Cost > s.Best.Cost+s.resolution() {
			continue
		}
		if next.independent {
			s.Hits++
		}
		for i, x := range end.X {
			s.Loose[i] = s.Loose[i] || math.Abs(x-s.Best.X[i]) > s.width(i)/100
		}
	}
	return false
}
