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
package sfpl
