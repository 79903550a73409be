package darwinfit

import (
	"errors"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
)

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
	// MaxCovariates limits its covariates, each lag counted apart.
	MaxCovariates = census.MaxCovariates
	// MaxDraws limits Options.Draws and Options.MinESS.
	MaxDraws = 1_000_000
	// MaxForecast limits the steps of a forecast, summed over the populations
	// and scenarios.
	MaxForecast = 10_000
)

const (
	// maxValues limits draws times parameters, which sets the memory that a fit takes.
	maxValues = 50_000_000
	// maxHiddenPopulations limits those whose hidden traits are followed.
	maxHiddenPopulations = 100
)

var errNoContext = errors.New("darwinfit: the context is nil: give context.Background() if you have no other")
