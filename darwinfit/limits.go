package darwinfit

// Limits on input, far above what field studies bring. Input past one is
// refused before any work is done.
const (
	// MaxRows limits the rows of a Series.
	MaxRows = 200_000
	// MaxTraits limits the traits of a Series.
	MaxTraits = 10
	// MaxSteps limits the steps that a Series spans, gaps included, summed
	// over its populations.
	MaxSteps = 400_000
	// MaxGap limits the steps between successive rows of one population. A
	// longer gap is nearly always a mistyped time.
	MaxGap = 100
	// MaxDraws limits Options.Draws and Options.MinESS.
	MaxDraws = 1_000_000
	// MaxForecast limits the steps of a forecast, summed over the populations.
	MaxForecast = 10_000
)

// maxValues limits draws times parameters, which sets the memory that a fit takes.
const maxValues = 50_000_000
