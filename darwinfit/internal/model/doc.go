// Package model defines the population model once, as expressions.
//
// Two files hold the biology: fitness.go has an individual's log fitness, and
// parameters.go the table of parameters. step.go derives one step of the
// population from the first. The filter, the smoother, simulation, forecasts
// and least squares all take that step, and differentiate it as they need.
package model
