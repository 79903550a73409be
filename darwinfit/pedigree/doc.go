// Package pedigree estimates a trait's heritability and breeding values from the
// resemblance of relatives, by the animal model (Henderson 1976):
//
//	trait = time + adjustments + breeding value + permanent + residual
//
// Breeding values are normal, with the additive variance times the pedigree's
// relationship matrix, inbreeding included. The permanent part lasts for an
// animal's life, and is there only if some animals have repeated records. Each time
// has its own level, so all the variances are those within one time.
//
// The heritability h² is the additive share of the three variances. Its prior is
// uniform, and so is that of the permanent part's share of the rest.
//
// A sweep of the sampler takes time and memory in proportion to the animals and
// their records, however deep or tangled the pedigree is.
//
// It then moves the variances together with the breeding values. Four chains run until
// h² has an R-hat under 1.01 and the effective size that was asked for. Inbreeding is
// worked out once, in a time that can grow as the square of the animals.
package pedigree
