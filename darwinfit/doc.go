// Package darwinfit fits a Darwinian population model to counts and mean
// traits, and says how strong selection and competition are, how sure that is,
// and what comes next.
//
// [Model] is the map of density and traits, which [Simulate] runs. [Fit]
// estimates it from a [Series], with gaps, zeros, several traits or none, and
// covariates, sites or species, in an environment that may drift. Its [Result]
// holds the parameters in the data's units and the smoothed paths, and can
// derive [Findings], check itself, forecast under a [Scenario] and be saved.
// [Compare] asks whether a simpler model would do, and [Backtest] whether the
// forecasts beat "same as last time".
package darwinfit
