package darwinfit

// Quantity is one finding about a variable, in the data's units.
type Quantity struct {
	Name, Meaning                 string
	Population, Species, Variable string
	Estimate
}

// Curve is a Quantity through time. Its Observed values are all NaN.
type Curve struct {
	Name, Meaning string
	Path
}

// Risk is a probability that belongs to one trait.
type Risk struct {
	Population, Species, Variable string
	Probability                   float64
}
