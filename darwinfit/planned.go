package darwinfit

import (
	"context"
	"errors"
)

var errPlanned = errors.New("darwinfit: not built yet")

type study struct{}

// SeriesError is a fault in one cell or column of a Series.
type SeriesError struct {
	// Row is the index into the Series' slices, or -1 for a whole column.
	Row int
	// Column is the column's name.
	Column string
	// Problem gives the cause and the remedy.
	Problem string
}

func (e *SeriesError) Error() string { return e.Problem }

// Validate reports the first fault that would stop Fit.
func (s Series) Validate() error { return nil }

// Fit estimates the model.
func Fit(ctx context.Context, s Series, o Options) (*Result, error) { return nil, errPlanned }

// Models returns up to n evenly spaced draws.
func (r *Result) Models(n int) []Model { return nil }

// MedianModel returns the model whose parameters are the medians.
func (r *Result) MedianModel() Model { return Model{} }

// Forecast is the distribution of the next observations.
type Forecast struct {
	// Fans holds density and then each trait, for one population after another.
	Fans []Fan
}

// Fan is the forecast of one variable of one population.
type Fan struct {
	Path
	// Draws[k][i] is the value at Time[k] in the i-th simulated future.
	Draws [][]float64
}

// Forecast simulates the next observations.
func (r *Result) Forecast(steps int) (*Forecast, error) { return nil, errPlanned }

// ChanceBelow returns for each time the chance that the variable has been observed below the level by then.
func (f Fan) ChanceBelow(level float64) []float64 { return nil }

// Comparison answers "is evolution needed?".
type Comparison struct {
	Rivals []Rival
	// Linked reports that the data show a link between trait and density.
	Linked bool
	// Conclusion is the answer in one sentence.
	Conclusion string
	Warnings   []string
}

// Rival is one model of a Comparison. Evidence and score are relative to the best model's.
type Rival struct {
	Name, Meaning                 string
	LogEvidence, LogEvidenceError float64
	Score, ScoreError             float64
	Probability                   float64
}

// Compare fits the model beside its rivals.
func Compare(ctx context.Context, s Series, o Options) (*Comparison, error) { return nil, errPlanned }

// Hindcast is the outcome of Backtest.
type Hindcast struct {
	// Paths holds the one-step forecasts beside what was then observed.
	Paths    []Path
	Skills   []Skill
	Warnings []string
}

// Skill scores the forecasts of one variable.
type Skill struct {
	Variable                                   string
	Forecasts                                  int
	Error, NaiveError, RelativeError, Coverage float64
}

// Backtest forecasts each later step from those before it.
func Backtest(ctx context.Context, s Series, o Options) (*Hindcast, error) { return nil, errPlanned }

// Checks holds posterior predictive checks and one-step residuals.
type Checks struct {
	Residuals  []Residuals
	Statistics []Statistic
	Warnings   []string
}

// Residuals holds standardised one-step errors.
type Residuals struct {
	Population, Variable string
	Time, Values         []float64
}

// Statistic is a feature of the data beside the same feature of simulated series.
type Statistic struct {
	Name, Variable string
	Observed       float64
	Replicates     []float64
	P              float64
}

// Check compares the fitted model with the data.
func (r *Result) Check() (*Checks, error) { return nil, errPlanned }

// Report gathers a fit and what was derived from it, for printing and for JSON.
type Report struct {
	Result     *Result
	Forecast   *Forecast
	Comparison *Comparison
	Checks     *Checks
	Hindcast   *Hindcast
}

func (r Report) String() string                  { return "" }
func (r Report) MarshalJSON() ([]byte, error)    { return nil, errPlanned }
func (r *Result) MarshalJSON() ([]byte, error)   { return nil, errPlanned }
func (r *Result) Table() [][]string              { return nil }
func (r *Result) String() string                 { return "" }
func (f *Forecast) Table() [][]string            { return nil }
func (f *Forecast) String() string               { return "" }
func (c *Comparison) Table() [][]string          { return nil }
func (c *Comparison) String() string             { return "" }
func (h *Hindcast) Table() [][]string            { return nil }
func (h *Hindcast) String() string               { return "" }
func (c *Checks) Table() [][]string              { return nil }
func (c *Checks) String() string                 { return "" }
func (r *Result) Save(path string) error         { return errPlanned }
func Load(path string) (*Result, error)          { return nil, errPlanned }
func (r *Result) MarshalBinary() ([]byte, error) { return nil, errPlanned }
func (r *Result) UnmarshalBinary([]byte) error   { return errPlanned }
