// Package neural trains feed-forward networks of tanh units, for regression
// and for two-class labels, and says how sure their predictions are.
//
// Fit draws an ensemble of networks from the posterior, and MaximumLikelihood
// finds the single best one. NewPosterior offers the same cost to any method
// of package sfpl. Tables are slices of rows, one row a case.
//
// # Priors
//
// After scaling, the weights of a group are normal about 0 with a shared variance. That
// is inverse gamma with shape ν/2 and scale ν·s²/2, which makes s a guess that is worth
// ν observations. Each output's noise is treated in the same way.
//
//	group                             s                             ν
//	the weights that leave one input  1/√(number of inputs)         3
//	the weights of each later layer   1/√(units in the one before)  3
//	the biases of each layer          1                             3
//	the residuals of each output      0.01 of its sd                1
//
// Each input has its own group so that an irrelevant one can fade. The variances are
// integrated out: a group of k values v adds (k+ν)/2·ln(ν + Σv²/s²) to the cost.
// Weights also keep within ±30. Predictions use each network's posterior mean of the
// noise variance.
//
// # Method
//
// Fit runs the No-U-Turn sampler on coordinates u, with weights B·tanh(u/B) for the
// bound B. Each chain sits in a mode of its own, so it learns its own diagonal metric,
// in as many iterations as it makes draws and at least 40, or in 30 where there are two
// chains. Trajectories seldom turn, and are cut at 63 steps for under 64 draws, rising
// to 511 from 256 draws. So 20 draws give a quick point prediction with rough
// intervals. From 256 draws, time grows as cases × weights × draws.
//
// Fit warns if the mean R-hat of the outputs on up to 20 cases is 1.05 or more, or if
// over a tenth of its trajectories diverge. The weights' own R-hat means nothing, since
// each chain numbers the hidden units differently.
//
// Berrones moves one weight at a time, as sfpl.Grid and sfpl.Collocation do on
// [Posterior.Problem]. In regression the cost is then a parabola in an output weight,
// and a weight of the last hidden layer needs just its own unit. At the true
// temperature these moves creep.
//
// # Limits
//
// A network has at most 100,000 weights, or 2,000 under MaximumLikelihood and
// sfpl.Learn. Cases × units and draws × weights are each at most 50 million. The tests
// go up to about 100 weights. MaximumLikelihood overfits small tables.
package neural
