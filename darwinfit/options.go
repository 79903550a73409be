package darwinfit

import (
	"fmt"

	"github.com/darwinlab/darwinlab/sfpl"
)

// ObservationError says whether counts and trait means are taken as exact.
type ObservationError int

const (
	// EstimateObservationError treats the true density and traits as hidden,
	// and estimates how noisy their measurements are. It is the default.
	EstimateObservationError ObservationError = iota
	// NoObservationError takes the measurements as exact.
	NoObservationError
)

// Method is the estimator that Fit uses.
type Method int

const (
	// Posterior samples the Bayesian posterior. It is the default.
	Posterior Method = iota
	// Transitions is least squares on one-step predictions, for long series
	// with exact measurements. Its draws come from a normal approximation.
	Transitions
)

// Options tunes Fit, Compare and Backtest. The zero value of each field means
// a good default.
type Options struct {
	// Competition selects the model's form.
	Competition Competition

	// ObservationError is estimated by default.
	ObservationError ObservationError

	// Method is Posterior by default.
	Method Method

	// Fixed holds parameters at known values, in the data's units. For traits
	// T and S the names are b0, c0, w[T], kappa[T], u[T], optimum[T],
	// sigma[T], sigma[T,S], sd_process[density], sd_process[T],
	// sd_observation[density] and sd_observation[T].
	//
	// By default u[T] is fixed at the trait's mean. Fixing both sigma[T] and
	// sigma[S] fixes sigma[T,S] at 0, unless it is named here or in Priors.
	Fixed map[string]float64

	// Priors replaces the default priors of the parameters that it names.
	Priors map[string]Prior

	// Draws is the least number of draws to make, over all chains. The
	// default is 2,000, or 4,000 for the Transitions method.
	Draws int

	// MinESS is the bulk effective sample size that sampling goes on for. The
	// default is 1,000, or a quarter of a given Draws if that is less.
	MinESS float64

	// Seed selects the random numbers. One seed gives one result, whatever
	// the number of workers.
	Seed uint64

	// Workers is the most goroutines that work at once. The default is
	// runtime.GOMAXPROCS.
	Workers int

	// Progress, if set, is called now and then, never concurrently.
	Progress func(sfpl.Progress)
}

func (o Options) validate() error {
	for _, f := range []struct {
		name       string
		value, max float64
	}{
		{"Competition", float64(o.Competition), float64(RelativeCompetition)},
		{"ObservationError", float64(o.ObservationError), float64(NoObservationError)},
		{"Method", float64(o.Method), float64(Transitions)},
		{"Draws", float64(o.Draws), MaxDraws},
		{"MinESS", o.MinESS, MaxDraws},
		{"Workers", float64(o.Workers), 1e6},
	} {
		if !(0 <= f.value && f.value <= f.max) {
			return fmt.Errorf("darwinfit: Options.%s is %.10g: give a value from 0 (the default) to %.0f", f.name, f.value, f.max)
		}
	}
	return nil
}
