// Package boltzmann holds Kwessi's learning schemes, which treat the Darwinian
// model as a Boltzmann machine with energy E.
//
// Supervised (Theorem 1) learns W and K from densities and traits, and
// Unsupervised (Theorem 2) learns what it can from densities alone. Both need
// independent samples from the density ∝ exp(−E). On a time series they are
// biased: use darwinfit.Fit for that.
//
// PrintedCorollary1 and PrintedCorollary2 reproduce the paper's stochastic
// updates, which do not learn.
//
// Only C0, W, Kappa, U, Optimum and Competition enter E, so a Model given to
// this package may leave out B0 and Sigma.
//
// Stochastic learning averages over six passes or more. The negative phase from
// sfpl.Learn is slower and noisier than the exact one.
package boltzmann
