package darwinfit

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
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

// Environment says whether the world may change beyond what covariates show.
type Environment int

const (
	// DefaultEnvironment is DriftingEnvironment, but StableEnvironment with
	// NoObservationError or the Transitions method, which are the paper's model.
	DefaultEnvironment Environment = iota
	// DriftingEnvironment lets growth drift and the optimum have a trend, and
	// one step's shocks to density and traits be correlated.
	DriftingEnvironment
	// StableEnvironment has none of those.
	StableEnvironment
)

// Pooling says what several populations share.
type Pooling int

const (
	// DefaultPooling is PartialPooling, but CompletePooling with
	// NoObservationError or the Transitions method, which are the paper's model.
	DefaultPooling Pooling = iota
	// PartialPooling gives each population its own c0, optimum and trend in
	// capacity, drawn from common distributions, and lets all of them share good and bad years.
	PartialPooling
	// CompletePooling takes populations as independent runs of one model.
	CompletePooling
)

// Seasons says whether a fit looks for a yearly cycle.
type Seasons int

const (
	// AutoSeasons gives a yearly cycle to each variable that shows one, if the times
	// are calendar years, a step is half a year or less, and the environment drifts.
	// It is the default.
	AutoSeasons Seasons = iota
	// NoSeasons gives none.
	NoSeasons
)

// Pathway is the way in which a covariate acts.
type Pathway int

const (
	// OnAll is OnGrowth, OnTrait and OnOptimum at once.
	OnAll Pathway = iota
	// OnGrowth changes log growth in the step that follows the row.
	OnGrowth
	// OnTrait is plasticity: it changes the traits of the same row.
	OnTrait
	// OnOptimum moves the optimum in the step that follows the row.
	OnOptimum
)

// Effect is one way in which a covariate of the Series acts.
type Effect struct {
	// Covariate is its name.
	Covariate string
	On        Pathway
	// Lag is the number of steps by which the effect is delayed.
	Lag int
}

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
	// sd_observation[density] and sd_observation[T]. docs/model.md lists
	// those of the environment, of sites and of species.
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

	// Environment is drifting by default.
	Environment Environment

	// Effects says how covariates act. One that is named neither here nor in
	// Fitness acts in every way, with no lag.
	Effects []Effect

	// Pooling is partial by default.
	Pooling Pooling

	// BySite names parameters that differ between populations under partial
	// pooling, beside those that always do.
	BySite []string

	// Fitness replaces the Darwinian model by a named one, or by a formula
	// for an individual's log fitness. docs/model.md has the language.
	Fitness string

	// Horizon is how many steps ahead Backtest scores. The default is 1.
	Horizon int

	// HiddenTrait estimates a trait that was not measured, from the counts of one
	// species alone. The Transitions method implies it, as does a name such as
	// w[hidden] in Fixed, Priors or BySite.
	HiddenTrait bool

	// Seasons are looked for by default.
	Seasons Seasons

	// Transitions replaces the life cycle of a Series with classes. Each is
	// "FROM>TO", or "FROM>TO=FORMULA" for a rate in the language of Fitness. One from
	// a later class to the first is a birth, as is any that is written "FROM>>TO".
	// By default each class survives into the next, the last one stays, and all but
	// the first breed.
	Transitions []string

	// RelativeIndex takes Density as an index of the stock, such as a catch per unit
	// of effort, and estimates its catchability from the Removals. Naming catchability
	// in Fixed or Priors implies it, as do removals that mostly exceed Density.
	RelativeIndex bool
}

func (o Options) validate() error {
	for _, f := range []struct {
		name       string
		value, max float64
	}{
		{"Competition", float64(o.Competition), float64(RelativeCompetition)},
		{"ObservationError", float64(o.ObservationError), float64(NoObservationError)},
		{"Method", float64(o.Method), float64(Transitions)},
		{"Environment", float64(o.Environment), float64(StableEnvironment)},
		{"Pooling", float64(o.Pooling), float64(CompletePooling)},
		{"Seasons", float64(o.Seasons), float64(NoSeasons)},
		{"Horizon", float64(o.Horizon), MaxGap},
		{"Draws", float64(o.Draws), MaxDraws},
		{"MinESS", o.MinESS, MaxDraws},
		{"Workers", float64(o.Workers), 1e6},
	} {
		if !(0 <= f.value && f.value <= f.max) {
			return fmt.Errorf("darwinfit: Options.%s is %.10g: give a value from 0 (the default) to %.0f", f.name, f.value, f.max)
		}
	}
	for _, e := range o.Effects {
		if e.On < OnAll || e.On > OnOptimum {
			return fmt.Errorf("darwinfit: the effect of %q: its pathway is unknown: use OnGrowth, OnTrait, OnAll or OnOptimum", e.Covariate)
		} else if e.Lag < 0 || e.Lag > MaxGap {
			return fmt.Errorf("darwinfit: the effect of %q: its lag is %d: give from 0 to %d steps", e.Covariate, e.Lag, MaxGap)
		}
	}
	return nil
}

// resolved returns a copy of o that names the environment and the pooling.
func (o Options) resolved() Options {
	environment, pooling := DriftingEnvironment, PartialPooling
	if o.ObservationError == NoObservationError || o.Method == Transitions {
		environment, pooling = StableEnvironment, CompletePooling
	}
	o.Environment, o.Pooling = cmp.Or(o.Environment, environment), cmp.Or(o.Pooling, pooling)
	o.Transitions = slices.Clone(o.Transitions)
	o.Fixed, o.Priors, o.Effects, o.BySite = maps.Clone(o.Fixed), maps.Clone(o.Priors), slices.Clone(o.Effects), slices.Clone(o.BySite)
	return o
}

// wantsHiddenTrait reports that the options ask for a hidden trait, or imply one.
func (o Options) wantsHiddenTrait() bool {
	names := slices.Concat(slices.Collect(maps.Keys(o.Fixed)), slices.Collect(maps.Keys(o.Priors)), o.BySite)
	return o.HiddenTrait || o.Method == Transitions || slices.ContainsFunc(names, model.OfHiddenTrait)
}

// goal returns the sampler's options.
func (o Options) goal() sfpl.Options {
	const defaultDraws, defaultESS, leastDraws = 2000, 1000, 100
	goal := sfpl.Options{Seed: o.Seed, Workers: o.Workers, Progress: o.Progress, Draws: defaultDraws, MinESS: defaultESS}
	if o.Draws > 0 {
		goal.Draws = max(o.Draws, leastDraws)
		goal.MinESS = min(defaultESS, float64(goal.Draws)/4)
	}
	goal.MinESS = cmp.Or(o.MinESS, goal.MinESS)
	return goal
}

// roughGoal is for one of many fits. The evidence and a forecast need far fewer
// draws than the tails of a marginal do.
func (o Options) roughGoal() sfpl.Options {
	goal := o.goal()
	goal.Progress, goal.MinESS = nil, o.MinESS
	return goal
}

func (o Options) report(stage string, fraction float64) {
	if o.Progress != nil {
		o.Progress(sfpl.Progress{Stage: stage, Fraction: fraction})
	}
}

// Each use of random numbers has a stream of its own, apart from the sampler's.
const (
	priorStream = 1<<63 + iota
	forecastStream
	checkStream
	findingsStream
	particleStream
	derivedStream
	trendStream
	transitionsStream = 0x7472616e73
)

func (o Options) random(stream uint64) *rand.Rand { return rand.New(rand.NewPCG(o.Seed, stream)) }

// Prior is a distribution for one parameter, in the data's units. Make one
// with Normal, LogNormal, Uniform, LogUniform or Beta. For a parameter that must be
// positive, it is cut off at zero.
type Prior struct {
	// Family is "normal", "lognormal", "uniform", "loguniform" or "beta".
	Family string
	// A and B are the arguments of the function of that name.
	A, B float64
}

// Normal returns the normal prior with the given mean and standard deviation.
func Normal(mean, sd float64) Prior { return Prior{"normal", mean, sd} }

// LogNormal returns the prior under which the parameter has the given median,
// and its natural logarithm is normal with standard deviation logSD.
func LogNormal(median, logSD float64) Prior { return Prior{"lognormal", median, logSD} }

// Uniform returns the prior that is flat between two bounds.
func Uniform(lower, upper float64) Prior { return Prior{"uniform", lower, upper} }

// LogUniform returns the prior that is flat in the parameter's logarithm
// between two positive bounds.
func LogUniform(lower, upper float64) Prior { return Prior{"loguniform", lower, upper} }

// Beta returns the prior between 0 and 1 whose mean is a/(a + b), as for a
// heritability or a survival. It is worth a + b observations.
func Beta(a, b float64) Prior { return Prior{"beta", a, b} }

// String returns the prior as in "normal(0, 1)".
func (p Prior) String() string { return model.Prior(p).String() }

// WithFixed returns a copy of o in which a parameter is held at a value, in
// place of any prior that o gives it. The copy shares no map or slice with o.
func (o Options) WithFixed(name string, value float64) Options {
	o = o.without(name)
	o.Fixed[name] = value
	return o
}

// WithPrior returns a copy of o in which a parameter has the given prior, in
// place of any value that o fixes. The copy shares no map or slice with o.
func (o Options) WithPrior(name string, prior Prior) Options {
	o = o.without(name)
	o.Priors[name] = prior
	return o
}

// without returns a copy of o that says nothing of a parameter, and whose maps are not nil.
func (o Options) without(name string) Options {
	fixed, priors := map[string]float64{}, map[string]Prior{}
	maps.Copy(fixed, o.Fixed)
	maps.Copy(priors, o.Priors)
	delete(fixed, name)
	delete(priors, name)
	o.Fixed, o.Priors = fixed, priors
	o.Effects, o.BySite = slices.Clone(o.Effects), slices.Clone(o.BySite)
	return o
}
