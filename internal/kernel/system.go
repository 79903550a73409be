package kernel

// System holds the coefficients of one state-space model. The state is
// (y, θ₁ … θₙ) with y = ln x, and one step is
//
//	z   = exp(LogLoad + y − Σᵢ Kappaᵢ·θᵢ)
//	y′  = y + Growth + Σᵢ (Slopeᵢ·θᵢ − Curvatureᵢ·θᵢ²/2) − z
//	θᵢ′ = θᵢ + Driftᵢ − Σⱼ Pullᵢⱼ·θⱼ + Responseᵢ·z
//
// plus independent Gaussian noise. With D = diag(1/w²), the Darwinian model has
//
//	Growth = ln b0 − μᵀDμ/2   Slope = Dμ    Curvature = diag(D)
//	LogLoad = ln c0 + κ·U     Kappa = κ
//	Drift = ΣDμ               Pull = ΣD     Response = Σκ
//
// Relative competition has Kappa = 0 and LogLoad = ln c0. Its simpler rivals
// zero other coefficients, and a LogLoad of −Inf switches competition off.
type System struct {
	Growth, LogLoad float64

	// These have one element for each trait.
	Slope, Curvature, Kappa, Drift, Response []float64

	// Pull is an n×n matrix, by rows.
	Pull []float64

	// Process and Observation are the variances of the two kinds of noise.
	// They have one element for each component of the state.
	Process, Observation []float64

	// StartMean and StartVariance are added to every Track's initial law.
	// They have one element for each component of the state.
	StartMean, StartVariance []float64
}

// NewSystems returns count systems of the given number of traits, which may
// be none, with every coefficient zero.
func NewSystems(count, traits int) []System {
	n, m := traits, traits+1
	store := make([]float64, count*(5*n+n*n+4*m))
	take := func(size int) []float64 {
		part := store[:size:size]
		store = store[size:]
		return part
	}
	systems := make([]System, count)
	for k := range systems {
		systems[k] = System{
			Slope: take(n), Curvature: take(n), Kappa: take(n), Drift: take(n), Response: take(n),
			Pull:    take(n * n),
			Process: take(m), Observation: take(m), StartMean: take(m), StartVariance: take(m),
		}
	}
	return systems
}
