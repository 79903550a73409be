package model

// The Darwinian model of Kwessi, "On Using Relative Information to Estimate
// Traits in a Darwinian Evolution Population Dynamics". An individual with the
// given traits leaves G descendants in one step:
//
//	ln G = ln b0 − Σᵢ (φᵢ−μᵢ)²/(2wᵢ²) − c0·x·exp(−Σᵢ κᵢ(φᵢ−uᵢ))
//
// A formula may use the parameters of the table in parameters.go by name, with
// log_b0 for ln b0 and precision for 1/w². Under relative competition u is the
// population's mean trait. theta is 1 in the paper.
const (
	// These two are summed over the traits.
	mismatch  = `precision * pow(trait - optimum, 2) / 2`
	advantage = `kappa * (trait - u)`

	// Load is the competitive load z. The power of density is taken inside the
	// exponential, since a density alone can underflow.
	Load = `c0 * exp(theta*log(density) - advantage)`
	// Energy is the paper's E.
	Energy = `mismatch + load`
	// LogFitness is ln G.
	LogFitness = `log_b0 - energy`
)
