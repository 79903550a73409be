package darwinfit

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/darwinlab/darwinlab/internal/kernel"
)

// hiddenSigma is the heritable variance that sets a hidden trait's unit.
const hiddenSigma = 0.1

// form is the way in which a row holds a parameter: as the filter needs it.
type form int

const (
	plain     form = iota // as it is
	logarithm             // b0 and c0
	precision             // 1/w²
	variance              // a noise's sd, squared
)

// slot describes one element of a row.
type slot struct {
	name, meaning string
	form          form
	positive      bool
	unused        bool // not a parameter of this study, and held at zero
	// In the data's units the parameter, or its logarithm, is
	// origin + unit × its value in standard units.
	origin, unit float64
}

// natural converts an element of a row to the data's units.
func (s slot) natural(v float64) float64 {
	switch s.form {
	case logarithm:
		return min(math.Exp(s.origin+v), math.MaxFloat64)
	case precision:
		v = 1 / math.Sqrt(v)
	case variance:
		v = math.Sqrt(v)
	}
	return s.origin + s.unit*v
}

// standard is the inverse of natural.
func (s slot) standard(v float64) float64 {
	if s.form == logarithm {
		return math.Log(v) - s.origin
	}
	v = (v - s.origin) / s.unit
	switch s.form {
	case precision:
		return 1 / (v * v)
	case variance:
		return v * v
	}
	return v
}

// The first two elements of every row.
const (
	atB0 = iota
	atC0
)

// layout arranges all the parameters of a study in a row, in standard units.
// Its integers are the indices at which each kind starts.
type layout struct {
	slots                       []slot
	traits                      int
	w, kappa, u, optimum, sigma int // one for each trait
	covariance                  int // one for each pair of traits
	process, observation        int // one for each component
	start                       int // one for each population, if the trait is hidden
}

// pair returns the index of Σ's element for traits i and j.
func (l *layout) pair(i, j int) int {
	if i == j {
		return l.sigma + i
	}
	i, j = max(i, j), min(i, j)
	return l.covariance + i*(i-1)/2 + j
}

func (st *study) newLayout() layout {
	centre, scale := st.frame.Centre, st.frame.Scale
	l := layout{traits: st.traits, slots: []slot{
		{name: "b0", meaning: "growth factor of a sparse population at the optimum", form: logarithm, positive: true},
		{name: "c0", meaning: "competition: fall in log growth for each unit of density", form: logarithm, positive: true, origin: -centre[0]},
	}}
	// add appends a slot for each component from first on, in the given power of its unit.
	add := func(first int, power float64, located bool, s slot) int {
		start := len(l.slots)
		for c := first; c < len(st.names); c++ {
			s := s
			s.name, s.unit = s.name+"["+st.names[c]+"]", math.Pow(scale[c], power)
			if located {
				s.origin = centre[c]
			}
			if c == 0 {
				s.meaning += " (sd of ln density)"
			}
			l.slots = append(l.slots, s)
		}
		return start
	}
	l.w = add(1, 1, false, slot{name: "w", meaning: "width of stabilising selection: smaller is stronger", form: precision, positive: true})
	l.kappa = add(1, -1, false, slot{name: "kappa", meaning: "competitive advantage of one more unit of the trait"})
	l.u = add(1, 1, true, slot{name: "u", meaning: "trait value at which competition is c0"})
	l.optimum = add(1, 1, true, slot{name: "optimum", meaning: "trait value that maximises births"})
	l.sigma = add(1, 2, false, slot{name: "sigma", meaning: "speed of trait change: heritable variance, if it is evolution", positive: true})
	l.covariance = len(l.slots)
	for i := 1; i <= st.traits; i++ {
		for j := 1; j < i; j++ {
			l.slots = append(l.slots, slot{name: "sigma[" + st.names[j] + "," + st.names[i] + "]",
				meaning: "heritable covariance of the two traits", unit: scale[i] * scale[j]})
		}
	}
	l.process = add(0, 1, false, slot{name: "sd_process", meaning: "real random change in one step", form: variance, positive: true})
	l.observation = add(0, 1, false, slot{name: "sd_observation", meaning: "measurement error", form: variance, positive: true})
	for c := range st.names {
		s := &l.slots[l.observation+c]
		s.unused = st.exact() || c >= st.measured()
		if st.typicalNoise[c] > 0 {
			s.meaning += " beyond the given standard errors"
		}
	}
	l.start = len(l.slots)
	for _, p := range st.populations {
		if st.hidden {
			name := strings.TrimSuffix(hiddenName+","+p.name, ",")
			l.slots = append(l.slots, slot{name: "start[" + name + "]", meaning: "first value of the hidden trait", origin: centre[1], unit: scale[1]})
		}
	}
	return l
}

// find returns the slot of a parameter that the options name.
func (l *layout) find(field, name string) (slot, error) {
	var names []string
	for _, s := range l.slots {
		if s.name == name && s.unused {
			return s, fmt.Errorf("darwinfit: cannot %s %s: this fit has no such measurement error", field, name)
		} else if s.name == name {
			return s, nil
		} else if !s.unused {
			names = append(names, s.name)
		}
	}
	return slot{}, fmt.Errorf("darwinfit: cannot %s %q: the parameters are %s", field, name, joinWords(names))
}

// settleFixed checks the fixed values and priors, and adds the conventions.
func (st *study) settleFixed() error {
	l, o := &st.layout, st.options
	st.fixed = map[string]float64{}
	for _, name := range slices.Sorted(maps.Keys(o.Fixed)) {
		s, err := l.find("fix", name)
		if err != nil {
			return err
		}
		v := o.Fixed[name]
		if _, both := o.Priors[name]; both {
			return fmt.Errorf("darwinfit: %s is both fixed and given a prior: choose one", name)
		}
		if s.positive && v < 0 || !isFinite(v) || !isFinite(s.standard(v)) {
			return fmt.Errorf("darwinfit: cannot fix %s at %g: give a finite%s value", name, v, map[bool]string{true: ", positive"}[s.positive])
		}
		st.fixed[name] = v
	}
	for _, name := range slices.Sorted(maps.Keys(o.Priors)) {
		s, err := l.find("give a prior to", name)
		if err != nil {
			return err
		}
		if problem := o.Priors[name].problem(s.positive); problem != "" {
			return fmt.Errorf("darwinfit: the prior %v for %s: %s", o.Priors[name], name, problem)
		}
	}
	st.addConventions()
	return nil
}

// addConventions fixes what data cannot identify, unless the options speak of it.
func (st *study) addConventions() {
	l := &st.layout
	settle := func(at int, v float64) {
		if !st.named(at) {
			st.fixed[l.slots[at].name] = v
		}
	}
	for i := range st.traits {
		settle(l.u+i, st.frame.Centre[i+1])
		for j := range i {
			a, fixedA := st.fixed[l.slots[l.sigma+i].name]
			b, fixedB := st.fixed[l.slots[l.sigma+j].name]
			if fixedA && (fixedB || a == 0) || fixedB && b == 0 {
				settle(l.pair(i, j), 0)
			}
		}
	}
	if st.hidden {
		settle(l.optimum, 0)
		settle(l.sigma, hiddenSigma)
	}
}

// named reports that the options fix a parameter or give it a prior.
func (st *study) named(at int) bool {
	_, fixed := st.options.Fixed[st.layout.slots[at].name]
	_, prior := st.options.Priors[st.layout.slots[at].name]
	return fixed || prior
}

// mirrored reports that the data cannot tell a hidden trait from its negative,
// so that the sign of kappa is a convention.
func (st *study) mirrored() bool {
	l := &st.layout
	u, fixedU := st.fixed[l.slots[l.u].name]
	optimum, fixedOptimum := st.fixed[l.slots[l.optimum].name]
	for at := l.start; at < len(l.slots); at++ {
		if st.named(at) {
			return false
		}
	}
	return st.hidden && fixedU && fixedOptimum && u == optimum && !st.named(l.kappa)
}

// links says which parts of the model are at work. Rivals lack some.
type links struct {
	regulation     bool // density and traits are drawn back to an equilibrium
	traitToDensity bool
	densityToTrait bool
}

var allLinks = links{true, true, true}

// loadDependsOnTraits reports that z holds the factor exp(−κ·(Θ−U)).
func (st *study) loadDependsOnTraits(k links) bool {
	return k.traitToDensity && st.options.Competition == FixedCompetition
}

// setSystem stores in s the coefficients that a row stands for.
func (st *study) setSystem(s *kernel.System, row []float64, k links) {
	l, n := &st.layout, st.traits
	for c := range n + 1 {
		s.Process[c] = row[l.process+c]
		s.Observation[c], s.StartVariance[c] = row[l.observation+c], row[l.observation+c]
	}
	if !k.regulation {
		s.LogLoad = math.Inf(-1)
		return
	}
	d, kappa, optimum := row[l.w:][:n], row[l.kappa:][:n], row[l.optimum:][:n]
	s.Growth, s.LogLoad = row[atB0], row[atC0]
	for i := range n {
		if k.traitToDensity {
			s.Curvature[i], s.Slope[i] = d[i], d[i]*optimum[i]
			s.Growth -= d[i] * optimum[i] * optimum[i] / 2
		}
		if st.loadDependsOnTraits(k) {
			s.Kappa[i] = kappa[i]
			s.LogLoad += kappa[i] * row[l.u+i]
		}
		var drift, response float64
		for j := range n {
			sigma := row[l.pair(i, j)]
			s.Pull[i*n+j] = sigma * d[j]
			drift += sigma * d[j] * optimum[j]
			response += sigma * kappa[j]
		}
		s.Drift[i], s.Response[i] = drift, response
	}
}

// setStart makes s start the given population's hidden trait where row says.
func (st *study) setStart(s *kernel.System, row []float64, population int) {
	if st.hidden {
		s.StartMean[1] = row[st.layout.start+population]
	}
}

// draw is one value of all the parameters, in the data's units.
type draw struct {
	Model Model
	// ProcessSD and ObservationSD have one element for each component, or none.
	ProcessSD, ObservationSD []float64
	// Start holds each population's first value of a hidden trait.
	Start []float64
}

// rowOf converts a draw to a row.
func (st *study) rowOf(d draw) []float64 {
	l := &st.layout
	row := make([]float64, len(l.slots))
	row[atB0], row[atC0] = d.Model.B0, d.Model.C0
	for at, values := range map[int][]float64{l.w: d.Model.W, l.kappa: d.Model.Kappa, l.u: d.Model.U, l.optimum: d.Model.Optimum,
		l.process: d.ProcessSD, l.observation: d.ObservationSD, l.start: d.Start} {
		copy(row[at:], values)
	}
	for i, sigma := range d.Model.Sigma {
		for j, v := range sigma {
			row[l.pair(i, j)] = v
		}
	}
	for at, s := range l.slots {
		row[at] = s.standard(row[at])
	}
	return row
}

// modelOf returns the model whose parameters value gives, in the data's units.
func (st *study) modelOf(value func(at int) float64) Model {
	l, n := &st.layout, st.traits
	part := func(at int) []float64 {
		values := make([]float64, n)
		for i := range values {
			values[i] = value(at + i)
		}
		return values
	}
	m := Model{B0: value(atB0), C0: value(atC0), W: part(l.w), Kappa: part(l.kappa), U: part(l.u), Optimum: part(l.optimum),
		Sigma: filledRows(n, n, 0), Competition: st.options.Competition}
	for i := range n {
		for j := range n {
			m.Sigma[i][j] = value(l.pair(i, j))
		}
	}
	return m
}
