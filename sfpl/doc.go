// Package sfpl learns the marginal distributions of a density ∝ exp(−V/D) on
// a box, and finds the minimum of V there. It is stationary Fokker–Planck
// learning, after Berrones' "Characterization of the convergence of stationary
// Fokker–Planck learning": find the conditional distribution along a line, add
// it to a running average, and draw from it.
//
// [Learn] needs only a cost and a box. It returns a smooth [Marginal] for each
// parameter, draws, diagnostics, the evidence, and warnings in words. A
// [Result] can be saved, resumed, and merged with those of other seeds. Given a
// gradient, Learn also uses the No-U-Turn sampler, where it finds that quicker.
//
// [Minimize] uses the same densities to search for the global minimum.
//
// # The search for modes
//
// Quasi-Newton descents start from random points in the box, and in ever narrower boxes
// about the origin, so widening the box does not hide a mode. On an axis with no bound
// they start within 2 of the origin, and now and then up to 1e6. The search then looks
// around the first three modes, and at their mirror images in the origin. The curvature
// at each mode gives its directions, and the widths along them are measured. Where a
// descent falls into the neck of a centred hierarchy, the search takes the point on its
// way that holds most probability. The neck is still slow to sample, so prefer a
// formula that declares its parameters.
//
// # The choice of sampler
//
// Warm-up learns a map of the target from the chains' draws. That is a mixture of
// Student t's, whose size Akaike's penalty sets, behind a triangular regression that
// straightens ridges and funnels along the parameters' own axes, and takes logs near a
// wall. Warm-up then chooses a sampler, freezes it, and drops its own draws:
//
//   - the map's moves, if there is no gradient, or about 30% or more of its jumps are
//     accepted. That is 60% if the goal is Draws or MinESS and no ridge parts the modes;
//   - NUTS, if there are more than 128 parameters; or more than 32, and jumps are
//     useless or the deepest mode lies on a wall; or the goal is Draws or MinESS, no
//     ridge parts the modes, a pilot mixes well, and a search finds no wide tail;
//   - otherwise NUTS with 16 jumps after each trajectory. Jumps pass between modes and
//     enter where trajectories diverge, and trajectories leave the places where the map
//     is too thin.
//
// NUTS moves in logits where a wall is near. After warm-up, nine trajectories in ten have a
// set length, and one that meets a narrow place is made again in steps a third or a ninth as
// long. A run with jumps reviews its draws up to five times. If a chain has been stuck, it
// fits the map to those draws, drops them, and starts again. A run that could have jumps, and
// has none, starts again if trajectories still diverge: with a shorter step, and then with
// jumps. It also takes those up if it mixes slowly.
//
// Where the search found one mode, and NUTS needs no jumps and has coordinates in which that
// is near normal, the run tries pairs of mirror images in them, by independence Metropolis.
// A draw then takes one cost and no gradient. It keeps to NUTS if a search finds a heavy tail,
// or if under 75% of the pairs are taken, and goes back to it if one pair has a heavy weight.
//
// # The map's moves
//
//   - A jump is a Metropolis proposal drawn from the map, 64 at once. Where the map is
//     good, an effective draw takes one or two evaluations.
//   - A Crank–Nicolson move steps part of the way to such a draw. It suits a map that
//     is roughly right, and frees a chain where that is too thin.
//   - A slice move, along an axis or a direction of the map, suits walls, and rugged
//     but separable costs.
//   - A line move finds the conditional along C·eᵢ from 5 to 32 nodes, where C is the
//     covariance, and draws from it. For a normal target that conditional is the
//     marginal.
//
// A line's conditional is approximate. Metropolis' rule corrects the draw, and the
// refused share corrects the average, so both are unbiased. Each marginal blends the
// lines and the draws by their variances, and is smoothed only as far as its noise
// allows. NUTS, and runs that aim at Draws or MinESS alone, use no lines. CDFError is
// half of Kolmogorov's 95% band.
//
// The evidence comes from bridge sampling between the draws and the jumps' proposals,
// at no further evaluations, or after plain NUTS between the draws and 2,000 points
// from a normal, or 500 if those give a standard error below 0.02. Pairs give it as
// their mean weight.
//
// # The paper's methods
//
// These have no warm-up. Along each axis in turn, [Collocation] fits a sine series of L
// terms to the stationary Fokker–Planck equation at L−1 points, and draws from it. A
// CDF that falls by more than 0.01 counts as a repair. [Grid] solves the same equation
// exactly for the cubic through L values of V, in O(L).
package sfpl
