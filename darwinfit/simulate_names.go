package darwinfit

import (
	"fmt"
	"maps"
	"math"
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
// The standard deviations of density are those of its logarithm.
func NewSimulation(traits []string, values map[string]float64) (Simulation, error) {
	n := len(traits)
	if err := checkSimulatedTraits(n); err != nil {
		return Simulation{}, err
	}
	for i, name := range traits {
		if name == "" || name == "density" || slices.Contains(traits[:i], name) {
			return Simulation{}, fmt.Errorf("darwinfit: cannot call trait %d %q: give each a name of its own, other than density", i+1, name)
		}
	}

	var known []string
	value := func(name string, fallback float64) float64 {
		known = append(known, name)
		if v, ok := values[name]; ok {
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
		Optimum: each("optimum", traits, nil),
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
	sim := Simulation{
		Model:         m,
		TraitNames:    slices.Clone(traits),
		ProcessSD:     each("sd_process", columns, nil),
		ObservationSD: each("sd_observation", columns, nil),
		Start:         State{math.Log(value("start[density]", 1)), each("start", traits, m.Optimum)},
		StartSD:       each("sd_start", columns, nil),
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if !slices.Contains(known, name) {
			return Simulation{}, fmt.Errorf("darwinfit: there is no parameter %q to simulate with: use %s", name, strings.Join(known, ", "))
		}
	}
	if _, err := sim.withDefaults(); err != nil {
		return Simulation{}, err
	}
	return sim, nil
}
