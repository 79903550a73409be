package darwinfit

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
)

// NewSimulation returns the Simulation of the named traits that has the given
// parameter values, under fixed competition. The names are those of a fit and a
// few more. For traits T and V they are, with their defaults:
//
//	b0 = 3   c0 = 0.01   w[T] = 2   kappa[T] = 0.4   sigma[T] = 0.1   sigma[T,V] = 0
//	optimum[T] = 0   u[T] = optimum[T]   start[T] = optimum[T]   start[density] = 1
//	sd_process, sd_observation and sd_start, each of [density] and [T], = 0
//
// The standard deviations of density are those of its logarithm. The names
// of Simulation.Values are accepted too, and a covariate that they name is drawn.
func NewSimulation(traits []string, values map[string]float64) (Simulation, error) {
	return Simulation{TraitNames: slices.Clone(traits)}.WithValues(values)
}

// WithValues is NewSimulation for a simulation that has its TraitNames, and any of
// Fitness, Species, Covariates, Removals, Individuals and Length. It replaces the parameters,
// the start and the noise.
func (sim Simulation) WithValues(values map[string]float64) (Simulation, error) {
	traits, n := sim.TraitNames, len(sim.TraitNames)
	if err := checkSimulatedTraits(n); err != nil {
		return Simulation{}, err
	}
	for i, name := range traits {
		if name == "" || name == "density" || slices.Contains(traits[:i], name) {
			return Simulation{}, fmt.Errorf("darwinfit: cannot call trait %d %q: give each a name of its own, other than density", i+1, name)
		}
	}

	rest := maps.Clone(values)
	value := func(name string, fallback float64) float64 {
		kind, _, _ := strings.Cut(name, "[")
		unused := sim.Fitness != "" && slices.Contains([]string{"b0", "c0", "w", "kappa", "u", "optimum"}, kind)
		if v, ok := values[name]; ok && !unused {
			delete(rest, name)
			return v
		}
		return fallback
	}
	each := func(prefix string, names []string, fallback []float64) []float64 {
		out := make([]float64, len(names))
		for i, name := range names {
			out[i] = value(prefix+"["+name+"]", element(fallback, i))
		}
		return out
	}
	same := func(v float64) []float64 { return slices.Repeat([]float64{v}, n) }

	m := Model{
		B0: value("b0", 3), C0: value("c0", 0.01),
		W: each("w", traits, same(2)), Kappa: each("kappa", traits, same(0.4)),
		Optimum: each("optimum", traits, nil), Competition: sim.Model.Competition,
	}
	m.U = each("u", traits, m.Optimum)
	for i, variance := range each("sigma", traits, same(0.1)) {
		m.Sigma = append(m.Sigma, make([]float64, n))
		m.Sigma[i][i] = variance
		for j, other := range traits[:i] {
			covariance := value("sigma["+other+","+traits[i]+"]", 0)
			reversed := "sigma[" + traits[i] + "," + other + "]"
			if _, given := values[reversed]; given && covariance == 0 {
				covariance = value(reversed, 0)
			}
			m.Sigma[i][j], m.Sigma[j][i] = covariance, covariance
		}
	}
	columns := append([]string{"density"}, traits...)
	sim.Model, sim.Start = m, State{math.Log(value("start[density]", 1)), each("start", traits, m.Optimum)}
	sim.StartSD, sim.ProcessSD, sim.ObservationSD = each("sd_start", columns, nil), each("sd_process", columns, nil), each("sd_observation", columns, nil)
	if sim.Values = nil; len(rest) > 0 {
		sim.Values, sim.Covariates = rest, withNamedCovariates(sim.Covariates, rest)
	}
	if _, _, err := sim.compile(); err != nil {
		return Simulation{}, err
	}
	return sim, nil
}

// withNamedCovariates adds to covariates those whose effects have a value.
func withNamedCovariates(covariates []Covariate, values map[string]float64) []Covariate {
	effect := regexp.MustCompile(`^(?:growth\[|(?:plasticity|optimum)\[[^,]*,)([^,]+)(?:,lag \d+)?\](?:@.*)?$`)
	covariates = slices.Clone(covariates)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if match := effect.FindStringSubmatch(name); match != nil && !slices.ContainsFunc(covariates, func(c Covariate) bool { return c.Name == match[1] }) {
			covariates = append(covariates, Covariate{Name: match[1]})
		}
	}
	return covariates
}
