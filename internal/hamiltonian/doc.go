// Package hamiltonian samples exp(−cost) on unbounded coordinates with the
// No-U-Turn sampler (Hoffman and Gelman 2014), in its multinomial form
// (Betancourt 2017).
//
// The chains of a Sampler share a metric and a step size, which they learn
// together in a short warm-up. The metric comes from gradients as well as
// draws, as in nuts-rs, and is diagonal, low-rank or dense as the draws demand. Where
// one parameter moves and widens the others, a [Funnel] undoes that.
//
// After warm-up most trajectories are paths of a set length, which is cheaper, and one
// that meets a narrow place is made again in shorter steps. The leapfrog step is exact on a
// standard normal. If the metric makes the target look like one, a path is a quarter turn.
//
// A chain is a state machine that asks for one gradient at a time, so one call
// of a batch gradient advances Lanes chains wherever each is in its trajectory.
// The draws do not depend on which chains share a call, nor on the workers.
package hamiltonian
