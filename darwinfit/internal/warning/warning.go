// Package warning holds what a fit says should not be trusted, in a form that
// programs can read without parsing a sentence.
package warning

import "fmt"

// Code names the kind of a warning. docs/command.md explains each.
type Code string

// The codes.
const (
	Input           Code = "input"
	EmptySite       Code = "empty_site"
	SlightRemovals  Code = "slight_removals"
	LongGap         Code = "long_gap"
	ShortSeries     Code = "short_series"
	Collinear       Code = "collinear"
	HiddenTrait     Code = "hidden_trait"
	OneCapacity     Code = "one_capacity"
	Undefined       Code = "undefined_fitness"
	Interrupted     Code = "interrupted"
	Unconverged     Code = "unconverged"
	Unexplored      Code = "unexplored"
	RoughLikelihood Code = "rough_likelihood"
	PriorConflict   Code = "prior_conflict"
	TooSmooth       Code = "too_smooth"
	Outlier         Code = "outlier"
	Spike           Code = "spike"
	OddFirst        Code = "odd_first_value"
	OddLast         Code = "odd_last_value"
	SameStep        Code = "same_step"
	Apparent        Code = "apparent_survival"
	MostlyError     Code = "mostly_error"
	FarOptimum      Code = "far_optimum"
	Unlearned       Code = "unlearned"
	TradeOff        Code = "trade_off"
	FailedCheck     Code = "failed_check"
	NoisySite       Code = "noisy_site"
	FewForecasts    Code = "few_forecasts"
	Approximation   Code = "rough_approximation"
	Undetected      Code = "undetected"
	// Saved is that of a warning in a fit that was saved before there were codes.
	Saved Code = "saved"
)

// Warning is a code, the parameters that it concerns, and a sentence.
type Warning struct {
	Code       Code
	Parameters []string
	Text       string
}

// Say returns a warning of this kind.
func (c Code) Say(format string, args ...any) Warning {
	return Warning{Code: c, Text: fmt.Sprintf(format, args...)}
}

// About returns the warning with the parameters that it concerns.
func (w Warning) About(parameters ...string) Warning {
	w.Parameters = parameters
	return w
}
