package darwinfit

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/simulate"
)

const (
	defaultSimulationLength = 100
	// maxSimulatedValues keeps a simulation to a few hundred megabytes.
	maxSimulatedValues = 10_000_000
	maxSimulatedTraits = 100
)

// Simulation describes populations to simulate. Only Model is required.
//
// Each slice of standard deviations has one element for ln density and then
// one for each trait. Nil means zeros.
type Simulation struct {
	Model Model

	// TraitNames names the traits. The default is trait1, trait2 and so on.
	TraitNames []string

	// Start is the first state. Nil traits mean the optimum, so the zero
	// value is a density of 1 at the optimum.
	Start State

	// StartSD scatters the populations' first states around Start.
	StartSD []float64

	// ProcessSD is the Gaussian noise added to the state at each step.
	ProcessSD []float64

	// ObservationSD is the Gaussian error of each observation.
	ObservationSD []float64

	// Length is the number of states of each population, the first included.
	// The default is 100.
	Length int

	// Populations is the number of independent populations. The default is 1.
	Populations int

	// Seed fixes the noise. A population's states depend neither on how many
	// others there are nor on ObservationSD.
	Seed uint64

	// Values sets, by a fit's names, what Model has no field for: trend[T],
	// correlation[T], sd_drift, theta, growth[E], plasticity[T,E], optimum[T,E],
	// sd_year, sd_year[T], sd_site[P] for a parameter P, interaction[A,B], and the
	// parameters of Fitness. A name that ends in @A holds for species A alone.
	// Whatever is not set has no effect.
	Values map[string]float64
	// Covariates holds a value for each time. One with no values is drawn: it
	// is standard normal, plus the slope that Values gives as trend[E].
	Covariates []Covariate
	// Fitness replaces the Darwinian fitness function, as in Options. Of Model,
	// only the number of traits and Sigma are then used.
	Fitness string
	// Species names two to five that interact. Each has all the traits.
	Species []string
	// Removals holds the number taken out after each count. It may be nil.
	Removals []float64
	// Individuals makes density a whole number of animals. Births and deaths
	// are then Poisson, as is each count, and a population can die out.
	Individuals bool
}

// Trajectory is one population's states, a step apart.
type Trajectory []State

// LogDensities returns ln density at each step.
func (t Trajectory) LogDensities() []float64 {
	values := make([]float64, len(t))
	for k, s := range t {
		values[k] = s.LogDensity
	}
	return values
}

// Trait returns trait i at each step: NaN if there is no such trait.
func (t Trajectory) Trait(i int) []float64 {
	values := make([]float64, len(t))
	for k, s := range t {
		values[k] = math.NaN()
		if 0 <= i && i < len(s.Traits) {
			values[k] = s.Traits[i]
		}
	}
	return values
}

// Ensemble is the outcome of a Simulation.
type Ensemble struct {
	// Trajectories holds the true states of each population, or of each
	// species in one population after another.
	Trajectories []Trajectory

	// Series holds the observations, population after population, at times
	// 1, 2 and so on. It has LogDensity in place of Density if a float64
	// cannot hold some density in full precision.
	Series Series
}

// Simulate iterates the model. The same Simulation always gives the same Ensemble.
//
// It runs in ln x, so a collapse stays finite, and holds at most 100 traits and ten
// million values.
func Simulate(ctx context.Context, sim Simulation) (*Ensemble, error) {
	if ctx == nil {
		return nil, errNoContext
	}
	sim, simulator, err := sim.compile()
	if err != nil {
		return nil, err
	}
	outcomes, err := simulator.Run(ctx)
	if err != nil {
		return nil, err
	}
	e, n := new(Ensemble), len(sim.TraitNames)
	for _, name := range sim.TraitNames {
		e.Series.Traits = append(e.Series.Traits, Trait{Name: name})
	}
	for _, c := range simulator.Drawn {
		e.Series.Covariates = append(e.Series.Covariates, Covariate{c.Name, slices.Repeat(c.Values, len(outcomes)*max(len(sim.Species), 1))})
	}
	for p, outcome := range outcomes {
		for i := range max(len(sim.Species), 1) {
			path, first := make(Trajectory, sim.Length), i*(n+1)
			for k, state := range outcome.True {
				path[k] = State{state[first], state[first+1:][:n:n]}
				e.Series.add(float64(k+1), outcome.Observed[k][first:])
			}
			e.Trajectories, e.Series.Removals = append(e.Trajectories, path), append(e.Series.Removals, sim.Removals...)
			if len(outcomes) > 1 {
				e.Series.Population = append(e.Series.Population, slices.Repeat([]string{strconv.Itoa(p + 1)}, sim.Length)...)
			}
			if sim.Species != nil {
				e.Series.Species = append(e.Series.Species, slices.Repeat(sim.Species[i:i+1], sim.Length)...)
			}
		}
	}
	e.Series.exponentiate(sim.Individuals)
	return e, nil
}

// Sensitivities runs the simulation, and says how each step depends on the named
// parameters, or on all of the biology if none is named. For the step from one
// row of a population, slopes returns a row for ln density and for each trait, in
// units of the process noise, and a column for each of the names. Package info
// turns those into Fisher information. Process noise must be the only noise.
func (sim Simulation) Sensitivities(ctx context.Context, unknown ...string) (names []string, slopes func(population, step int) *mat.Dense, err error) {
	if ctx == nil {
		return nil, nil, errNoContext
	}
	_, simulator, err := sim.compile()
	if err != nil {
		return nil, nil, err
	}
	return simulator.Sensitivities(ctx, unknown)
}

// add appends a row of ln density and traits.
func (s *Series) add(time float64, values []float64) {
	s.Time, s.LogDensity = append(s.Time, time), append(s.LogDensity, values[0])
	for i := range s.Traits {
		s.Traits[i].Mean = append(s.Traits[i].Mean, values[i+1])
	}
}

// exponentiate moves LogDensity to Density, if a float64 holds them all in full precision.
func (s *Series) exponentiate(whole bool) {
	const widestLog = 708
	if (whole || slices.Min(s.LogDensity) > -widestLog) && slices.Max(s.LogDensity) < widestLog {
		s.Density, s.LogDensity = s.LogDensity, nil
		for k, v := range s.Density {
			if s.Density[k] = math.Exp(v); whole {
				s.Density[k] = math.Round(s.Density[k])
			}
		}
	}
}

// compile checks sim, and returns it with its defaults and with its simulator.
func (sim Simulation) compile() (Simulation, *simulate.Simulator, error) {
	sim, err := sim.withDefaults()
	if err != nil {
		return sim, nil, err
	}
	simulator, err := simulate.New(simulate.World{Traits: sim.TraitNames, Species: sim.Species, Covariates: columnsOf(sim.Covariates),
		Removals: sim.Removals, Fitness: sim.Fitness, Individuals: sim.Individuals, Relative: sim.Model.Competition == RelativeCompetition,
		Length: sim.Length, Populations: sim.Populations, Seed: sim.Seed, Values: sim.Values, Defaults: sim.byName()})
	return sim, simulator, err
}

// byName returns the values of sim's other fields, by the names that a fit gives them.
func (sim Simulation) byName() map[string]float64 {
	m, values := sim.Model, map[string]float64{simulate.LogStart: sim.Start.LogDensity}
	set := func(kind string, labels []string, all []float64) {
		for i, label := range labels {
			values[kind+"["+label+"]"] = element(all, i)
		}
	}
	traits, columns := sim.TraitNames, append([]string{"density"}, sim.TraitNames...)
	if sim.Fitness == "" {
		values["b0"], values["c0"] = m.B0, m.C0
		set("w", traits, m.W)
		set("kappa", traits, m.Kappa)
		set("u", traits, m.U)
		set("optimum", traits, m.Optimum)
	}
	for i, row := range m.Sigma {
		values["sigma["+traits[i]+"]"] = row[i]
		for j, other := range traits[:i] {
			values["sigma["+other+","+traits[i]+"]"] = row[j]
		}
	}
	set("start", traits, sim.Start.Traits)
	set("sd_start", columns, sim.StartSD)
	set("sd_process", columns, sim.ProcessSD)
	set("sd_observation", columns, sim.ObservationSD)
	return values
}

func (sim Simulation) withDefaults() (Simulation, error) {
	n := len(sim.Model.W)
	if err := checkSimulatedTraits(n); err != nil {
		return sim, err
	}
	if sim.Fitness != "" {
		sim.Model.B0 = cmp.Or(sim.Model.B0, 1) // it is not used
	}
	if err := sim.Model.Validate(); err != nil {
		return sim, err
	}
	sim.Length, sim.Populations = cmp.Or(sim.Length, defaultSimulationLength), cmp.Or(sim.Populations, 1)
	if sim.Start.Traits == nil {
		sim.Start.Traits = make([]float64, n)
		copy(sim.Start.Traits, sim.Model.Optimum)
	}
	if sim.TraitNames == nil {
		for i := range n {
			sim.TraitNames = append(sim.TraitNames, "trait"+strconv.Itoa(i+1))
		}
	}
	switch {
	case sim.Length < 0 || sim.Populations < 0:
		return sim, fmt.Errorf("darwinfit: cannot simulate %d populations of length %d: give 1 or more of each", sim.Populations, sim.Length)
	case sim.Length > maxSimulatedValues/((n+1)*max(len(sim.Species), 1)+len(sim.Covariates))/sim.Populations:
		return sim, fmt.Errorf("darwinfit: %d populations of length %d exceed the limit of %d densities and traits: simulate fewer at a time",
			sim.Populations, sim.Length, maxSimulatedValues)
	case len(sim.TraitNames) != n:
		return sim, fmt.Errorf("darwinfit: Simulation.TraitNames has %d names for %d traits: give one each, or none", len(sim.TraitNames), n)
	case len(sim.Start.Traits) != n || !sim.Start.finite():
		return sim, fmt.Errorf("darwinfit: the start is %v: give a density above 0 and %d finite traits", sim.Start, n)
	}
	for i, sd := range [][]float64{sim.StartSD, sim.ProcessSD, sim.ObservationSD} {
		if sd != nil && (len(sd) != n+1 || !draws.AllFinite(sd...) || slices.Min(sd) < 0) {
			return sim, fmt.Errorf("darwinfit: the %s noise is %v: give %d standard deviations of 0 or more, for ln density and then each trait",
				[]string{"start", "process", "observation"}[i], sd, n+1)
		}
	}
	return sim, nil
}

func checkSimulatedTraits(n int) error {
	if n > maxSimulatedTraits {
		return fmt.Errorf("darwinfit: cannot simulate %d traits: the limit is %d", n, maxSimulatedTraits)
	}
	return nil
}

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
