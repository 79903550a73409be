package darwinfit

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
)

// Series holds the observations of one or more populations as a long table:
// element i of every slice belongs to row i. Rows may come in any order, and
// NaN marks a missing value.
type Series struct {
	// Time is when each row was observed.
	Time []float64

	// Step is the time that one step of the model takes. The default is the
	// largest step that fits all the intervals between rows, and any rota of sites.
	Step float64

	// Density is the count or density in each row.
	Density []float64

	// LogDensity stands in for a nil Density where a float64 cannot hold the
	// densities, as in a simulated collapse.
	LogDensity []float64

	// Traits holds the measured traits. With none, see Options.HiddenTrait.
	Traits []Trait

	// Population labels the rows of populations that share parameters. Nil
	// means one population.
	Population []string

	// TimeName and DensityName label those columns in messages and figures.
	// The defaults are "time" and "density".
	TimeName, DensityName string

	// Notes says in words what was done to the data on their way here.
	// Warnings says what may have been misread. A fit repeats both in its summary.
	Notes, Warnings []string

	// Covariates holds the weather, or anything else that may drive the
	// population. Rows before the first observation serve for lags. Rows after
	// the last feed the forecast.
	Covariates []Covariate

	// Species labels the rows of two to five species that interact. Nil means
	// one species.
	Species []string

	// Removals is the number taken out after each row's count, in the units of
	// Density unless that is a RelativeIndex. A release is negative, and NaN means none. It may be nil.
	Removals []float64

	// Effort is the exposure behind each count, such as trap nights or area.
	// It may be nil.
	Effort []float64

	// DensitySE is the known standard error of each density. It may be nil.
	DensitySE []float64

	// AtRisk is the number of recorded individuals, alive at the row's time,
	// whose fate is known, and Survived is how many of them were alive one step
	// later. They may be a sample of the population. Both are nil, or neither.
	AtRisk, Survived []float64

	// Class labels the rows of the ages, stages or sexes of one species, and
	// Classes lists those labels, the youngest first. Both are nil, or neither.
	Class, Classes []string

	// InDays says that Time counts days, so that a yearly cycle can be found.
	InDays bool

	// DayZero is then the date of time 0, or the zero Time if that is not known.
	// With it, results give their times as dates too. Package data sets both.
	DayZero time.Time
}

// Clock says which dates some times stand for.
type Clock struct {
	// DayZero is the date of time 0 where times count days, or the zero Time.
	DayZero time.Time
	// Step is the length of a step. Where it is at most half of 1, times from
	// 1500 to 2500 are calendar years and their parts.
	Step float64
}

// Date writes a time as a month or a day, such as 2011-06 or 2011-06-30. It
// returns "" for plain numbers, and for years that the steps do not divide.
func (k Clock) Date(t float64) string { return census.Clock(k).Date(t) }

// Label writes a time as its Date, or else as a number.
func (k Clock) Label(t float64) string { return census.Clock(k).Label(t) }

// YearLength returns that of a year in times that are dates: 365.25 if they count days, and otherwise 1.
func (k Clock) YearLength() float64 { return census.Clock(k).YearLength() }

// Clock returns that of the series' times. Its Step is 0 if the series is not valid.
func (s Series) Clock() Clock {
	step, _ := s.StepLength()
	return Clock{s.table().DayZero, step}
}

// Covariate is one covariate's column of a Series or a Scenario.
type Covariate struct {
	// Name is the E in parameter names such as growth[E].
	Name string
	// Values has one element for each row, with NaN where it is missing.
	Values []float64
}

// Scenario is a future that a forecast takes as given. What it leaves out
// follows its own past.
type Scenario struct {
	// Name labels the forecast.
	Name string
	// Time is the time of each row.
	Time []float64
	// Population labels each row. Nil means that the rows hold for all.
	Population []string
	// Covariates holds some or all of the series' covariates.
	Covariates []Covariate
	// Removals is the planned harvest after each row's count. It may be nil.
	Removals []float64
	// Notes says how its table was read. The forecast repeats them.
	Notes []string
}

// Trait is one trait's column of a Series.
type Trait struct {
	// Name is the T in parameter names such as w[T].
	Name string
	// Mean is the population's mean trait in each row.
	Mean []float64
	// SE is the known standard error of each mean. It may be nil.
	SE []float64

	// SD is the standard deviation among the individuals of each row, and
	// Measured is their number, so that SD² has Measured − 1 degrees of freedom.
	// Either may be nil.
	SD, Measured []float64

	// The other fields sum up how the recruits of a row's individuals, which
	// join the population a step later, depend on their trait z. With F the
	// expected number of recruits, and any other traits held still,
	//
	//	ln F(z) = constant + Gradient·(z − Pivot) + Curvature·(z − Pivot)²/2
	//
	// So Gradient estimates ∂ln F/∂z at z = Pivot, and Curvature ∂²ln F/∂z². For a
	// Gaussian F they are (optimum − Pivot)/w² and −1/w². Their errors are normal,
	// with the standard deviations GradientSE and CurvatureSE. Pivot is the value
	// of the trait, near the parents' mean, at which the two errors are independent.
	// Together they stand for the likelihood of the row's recruits, given their
	// total. With few recruits, a mean of the curvatures alone is biased.
	//
	// The five are all nil or all given, and a row has all five or none, as when
	// it has no recruits. Package data computes them from records of individuals.
	Pivot, Gradient, GradientSE, Curvature, CurvatureSE []float64

	// OneSex reports that only one sex expresses the trait, as with laying date.
	// It then answers selection half as fast.
	OneSex bool
}

// SeriesError is a fault in one cell, or one whole column, of a Series.
type SeriesError struct {
	// Row is the index into the Series' slices, or -1 for a whole column.
	Row int
	// Column is the column's name. It is "population" for the labels, and
	// "T SE", "T SD" and so on for the fields of trait T.
	Column string
	// Problem gives the cause and the remedy.
	Problem string
}

func (e *SeriesError) Error() string { return (*census.Fault)(e).Error() }

// exported turns a fault in the data into a *SeriesError.
func exported(err error) error {
	if fault := new(census.Fault); errors.As(err, &fault) {
		return (*SeriesError)(fault)
	}
	return err
}

// Validate returns a *SeriesError for the first fault in s: a bad value, a
// repeated or stray time, or a size past a limit. Fit also refuses a sound
// series that is too short or too flat to estimate anything from.
func (s Series) Validate() error {
	_, err := s.StepLength()
	return err
}

// StepLength returns the time that one step of the model takes: s.Step, or else
// the one that the times imply. Its error is that of Validate.
func (s Series) StepLength() (float64, error) {
	step, err := s.table().StepLength()
	return step, exported(err)
}

// table returns the columns of s, without copying them.
func (s Series) table() census.Table {
	t := census.Table{TimeName: cmp.Or(s.TimeName, "time"), DensityName: cmp.Or(s.DensityName, "density"), Step: s.Step, InDays: s.InDays,
		Time: s.Time, Density: s.Density, LogDensity: s.LogDensity, DensitySE: s.DensitySE, Effort: s.Effort, Removals: s.Removals,
		AtRisk: s.AtRisk, Survived: s.Survived, Population: s.Population, Species: s.Species, Class: s.Class, Classes: s.Classes,
		Covariates: columnsOf(s.Covariates)}
	if s.InDays {
		t.DayZero = s.DayZero
	}
	for _, trait := range s.Traits {
		t.Traits = append(t.Traits, census.Trait(trait))
	}
	return t
}

func columnsOf(covariates []Covariate) (columns []census.Column) {
	for _, c := range covariates {
		columns = append(columns, census.Column(c))
	}
	return columns
}

// clone returns a copy of a valid series that shares no memory with it.
func (s Series) clone() Series {
	t := s.table().Subset(func(int) bool { return true })
	s.Time, s.Density, s.LogDensity, s.DensitySE, s.Effort, s.Removals = t.Time, t.Density, t.LogDensity, t.DensitySE, t.Effort, t.Removals
	s.AtRisk, s.Survived, s.Class, s.Classes = t.AtRisk, t.Survived, t.Class, t.Classes
	s.Warnings = slices.Clone(s.Warnings)
	s.Population, s.Species, s.Notes, s.Traits, s.Covariates = t.Population, t.Species, slices.Clone(s.Notes), nil, nil
	for _, trait := range t.Traits {
		s.Traits = append(s.Traits, Trait(trait))
	}
	for _, c := range t.Covariates {
		s.Covariates = append(s.Covariates, Covariate(c))
	}
	return s
}

// Limits on input, far above what field studies bring. Input past one is
// refused before any work is done.
const (
	// MaxRows limits the rows of a Series.
	MaxRows = census.MaxRows
	// MaxTraits limits the traits of a Series.
	MaxTraits = census.MaxTraits
	// MaxSteps limits the steps that a Series spans, gaps included, summed
	// over its populations.
	MaxSteps = census.MaxSteps
	// MaxGap limits the steps between successive rows of one population. A
	// longer gap is nearly always a mistyped time. It limits lags and
	// Options.Horizon too.
	MaxGap = census.MaxGap
	// MaxSpecies limits the species of a Series.
	MaxSpecies = census.MaxSpecies
	// MaxClasses limits its classes.
	MaxClasses = census.MaxClasses
	// MaxCovariates limits its covariates, each lag counted apart.
	MaxCovariates = census.MaxCovariates
	// MaxDraws limits Options.Draws and Options.MinESS.
	MaxDraws = 1_000_000
	// MaxForecast limits the steps of a forecast, summed over the populations
	// and scenarios.
	MaxForecast = 10_000
)

// maxValues limits draws times parameters, which sets the memory that a fit takes.
const maxValues = 50_000_000

var errNoContext = errors.New("darwinfit: the context is nil: give context.Background() if you have no other")
