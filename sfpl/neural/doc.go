// Package neural trains feed-forward networks of tanh units, for regression
// and for two-class labels, and says how sure their predictions are.
//
// Fit draws an ensemble of networks from the posterior, and MaximumLikelihood
// finds the single best one. NewPosterior offers the same cost to any method
// of package sfpl. Tables are slices of rows, one row a case.
package neural
