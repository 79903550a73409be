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
	// repeats them in its summary, as a warning if one starts with "Warning: ".
	Notes []string

	// Covariates holds the weather, or anything else that may drive the
	// population. Rows before the first observation serve for lags. Rows after
	// the last feed the forecast.
	Covariates []Covariate

	// Species labels the rows of two to five species that interact. Nil means
	// one species.
	Species []string

	// Removals is the number taken out after each row's count, in the units of
	// Density. A release is negative, and NaN means none. It may be nil.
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
}
