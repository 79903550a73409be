package darwinfit

// Competition is the way in which traits change the strength of competition.
type Competition int

const (
	// FixedCompetition measures traits against the constant U, so that the
	// competitive load is z = c0·x·exp(−κ·(Θ−U)). It is the default.
	FixedCompetition Competition = iota
	// RelativeCompetition measures an individual's traits against the
	// population's means. They then feel selection, but z = c0·x.
	RelativeCompetition
)

// Model is the Darwinian map of density x and mean traits Θ:
//
//	E = Σᵢ (θᵢ−μᵢ)²/(2wᵢ²) + z      gᵢ = −(θᵢ−μᵢ)/wᵢ² + κᵢ·z
//	ln x′ = ln x + ln b0 − E        Θ′ = Θ + Σ·g
//
// Its slices have one element for each trait.
type Model struct {
	// B0 is the growth factor of a sparse population at the optimum.
	B0 float64
	// C0 is the strength of competition for each unit of density.
	C0 float64
	// W is the width of stabilising selection: the smaller, the stronger.
	W []float64
	// Kappa is the competitive advantage that one unit of the trait gives.
	Kappa []float64
	// U is the trait value at which competition has strength C0. Nil means zeros.
	U []float64
	// Optimum is μ, the trait value that maximises births. Nil means zeros.
	Optimum []float64
	// Sigma is the symmetric matrix Σ of heritable trait covariances, by rows.
	// It sets the speed of evolution.
	Sigma [][]float64
	// Competition selects the form of z.
	Competition Competition
}

// State is a population at one time. It holds ln x, since x itself can underflow.
type State struct {
	LogDensity float64
	Traits     []float64
}
