package darwinfit

// Series holds the observations of one or more populations as a long table:
// element i of every slice belongs to row i. Rows may come in any order, and
// NaN marks a missing value.
type Series struct {
	// Time is when each row was observed.
	Time []float64

	// Step is the time that one step of the model takes. The default is the
	// largest step that fits all the intervals between rows.
	Step float64

	// Density is the count or density in each row.
	Density []float64

	// LogDensity stands in for a nil Density where a float64 cannot hold the
	// densities, as in a simulated collapse.
	LogDensity []float64

	// Traits holds the measured traits. With none, one hidden trait is
	// estimated from the densities alone.
	Traits []Trait

	// Population labels the rows of populations that share parameters. Nil
	// means one population.
	Population []string

	// TimeName and DensityName label those columns in messages and figures.
	// The defaults are "time" and "density".
	TimeName, DensityName string

	// Notes says in words what was done to the data on their way here. A fit
	// repeats them in its summary.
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
}
