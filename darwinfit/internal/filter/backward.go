package filter

import (
	"math/rand/v2"
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
)

// Histories calls visit, for each row of parameters under which the filter stays
// finite, with one draw of the state at every step given all the observations.
// The next call overwrites the states.
//
// This is forward filtering and backward sampling (Carter and Kohn 1994): each
// state is drawn from the filter's belief, given the state that follows it.
func (f *Filter) Histories(t *Track, rows [][]float64, rng *rand.Rand, visit func(draw int, states [][]float64)) {
	p, n := f.advancing(), len(f.States)
	states, joint, pair := draws.Filled(len(t.Time), n, 0), make(Belief, beliefSize(2*n)), make([]float64, 2*n)
	f.forward(t, rows, func(draw int, history [][]float64) {
		last := len(history) - 1
		Belief(p.of(history[last], after)).Sample(states[last], rng)
		for k := last - 1; k >= 0; k-- {
			joint.join(n, p.of(history[k+1], predicted), p.of(history[k], after), p.of(history[k+1], jacobian))
			joint.sampleGiven(pair, states[k+1], rng)
			copy(states[k], pair[n:])
		}
		if !slices.ContainsFunc(states, func(state []float64) bool { return !draws.AllFinite(state...) }) {
			visit(draw, states)
		}
	})
}

// join stores the joint belief about the next state and this one, which have n
// components each. With P this one's covariance, theirs is P·Jᵀ.
func (b Belief) join(n int, next, now Belief, jacobian []float64) {
	copy(b, next[:n])
	copy(b[n:], now[:n])
	covariance := b[2*n:]
	copy(covariance, next[n:])
	for i := range n {
		for j := range n {
			var cross float64
			for k := range n {
				cross += now[n+triangle(i, k)] * jacobian[j*n+k]
			}
			covariance[triangle(n+i, j)], covariance[triangle(n+i, n+j)] = cross, now[n+triangle(i, j)]
		}
	}
}
