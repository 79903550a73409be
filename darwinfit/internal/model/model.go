package model

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/units"
	"github.com/darwinlab/darwinlab/internal/expr"
	"github.com/darwinlab/darwinlab/internal/text"
)

// Model is a layout of parameters with their default priors.
type Model struct {
	Layout
	defaults []func(*decoder, Slot) expr.Node // by slot
}

// maxSlots limits a model's parameters, year effects included.
const maxSlots = 20_000

// New lays out the parameters that a Spec calls for, checks the fixed values and
// priors against them, and fixes by convention what data cannot identify.
func New(spec Spec) (*Model, error) {
	m := Draft(spec)
	if err := m.checkNames(); err != nil {
		return nil, err
	}
	return m, m.Settle()
}

// Draft only lays out the parameters. Settle finishes the model.
func Draft(spec Spec) *Model {
	spec.Fixed, spec.Priors = forEachSpecies(&spec, spec.Fixed), forEachSpecies(&spec, spec.Priors)
	m := &Model{Layout: Layout{Spec: spec, Links: AllLinks(), index: map[place]int{}}}
	for _, p := range table() {
		for _, in := range p.of(&m.Spec) {
			m.addSlot(m.describe(p, in), p.prior)
		}
	}
	if spec.Pooled {
		m.addSites()
	}
	return m
}

// forEachSpecies returns a copy of values in which a name that no species ends
// stands for that parameter of every species that is not named apart.
func forEachSpecies[T any](s *Spec, values map[string]T) map[string]T {
	all := map[string]T{}
	maps.Copy(all, values)
	for name, v := range values {
		for _, density := range s.Densities() {
			own := name + suffix(s.Variables[density].Species)
			if own != name && !strings.Contains(name, "@") && !s.Named(own) {
				all[own] = v
			}
		}
	}
	return all
}

// With returns the rival of m that has only the given links.
func (m *Model) With(links Links) *Model {
	rival := *m
	rival.Links = links
	return &rival
}

func (m *Model) addSlot(s Slot, prior func(*decoder, Slot) expr.Node) {
	m.add(s)
	m.defaults = append(m.defaults, prior)
}

func (m *Model) describe(p parameter, in instance) Slot {
	s := Slot{Key: Key{p.kind, in.a, in.b}, Site: in.site, Name: cmp.Or(p.name, string(p.kind)), Meaning: p.meaning,
		Form: p.form, Unit: 1, Min: math.Inf(-1), Max: math.Inf(1)}
	v := m.Variables[in.a]
	if p.kind == Free {
		m.describeFreeName(&s)
	}
	if in.labels != nil {
		s.Name += "[" + strings.Join(in.labels, ",") + "]"
	}
	if p.kind != Interaction {
		s.Name += suffix(v.Species)
	}
	if p.unit != nil {
		s.Origin, s.Unit = p.unit(&m.Spec, s.Key)
	}
	if p.positive || p.form != Plain {
		s.Min = 0
	} else if p.kind == Correlation {
		s.Min, s.Max = -1, 1
	}
	if v.IsDensity() && in.labels != nil && p.form == Variance {
		s.Meaning += " (sd of ln density)"
	}
	if p.kind == Observation && v.TypicalNoise > 0 {
		s.Meaning += " beyond the given standard errors"
	}
	return s
}

// describeFreeName gives a parameter of a formula its name, and the default
// prior that a named model has for it.
func (m *Model) describeFreeName(s *Slot) {
	free := m.Formula.free[s.A][s.B]
	s.Name, s.Meaning = free.name, cmp.Or(free.meaning, s.Meaning)
	name := s.Name + suffix(m.Variables[s.A].Species)
	if prior := free.prior; prior.Family != "" {
		if s.Min = 0; free.scalesWithDensity {
			prior.A *= math.Exp(m.Frame.Variables[s.A].Centre)
		}
		if !m.Named(name) {
			m.Priors[name], s.suggested = prior, true
		}
	} else if prior := m.Priors[name]; strings.HasPrefix(prior.Family, "log") {
		s.Min = 0
	} else if m.Pooled && free.size != 0 && prior.problem(false) == "" && prior.AtScore(-1, false) > 0 {
		s.Min = 0 // so that sites can differ in its logarithm
	}
}

// addSites adds each site's own value of the parameters that differ between
// sites, the spread of those values, and the year effects.
func (m *Model) addSites() {
	for at, s := range slices.Clone(m.Slots) {
		_, fixed := m.Fixed[s.Name]
		if !m.variesBySite(s) && (fixed || !m.SizeLike(s) && s.Kind != Habitat || m.Variables[s.A].Hidden) {
			continue
		}
		spread := Slot{Key: Key{SiteSD, s.A, at}, Site: AllSites, Name: "sd_site[" + s.Name + "]", Unit: s.Unit, Max: math.Inf(1),
			Meaning: "spread of " + s.Name + " between sites"}
		if s.Positive() {
			spread.Unit, spread.Meaning = 1, spread.Meaning+" (sd of its logarithm)"
		}
		if m.addSlot(spread, siteSDPrior); m.SizeLike(s) {
			m.addSlot(Slot{Key: Key{SiteSlope, s.A, at}, Site: AllSites, Name: "slope_site[" + s.Name + "]", Unit: 1, Min: math.Inf(-1), Max: math.Inf(1)}, siteSlopePrior)
			m.addSlot(Slot{Key: Key{SiteRest, s.A, at}, Site: AllSites, Name: "sd_rest[" + s.Name + "]", Unit: spread.Unit, Max: math.Inf(1)}, siteRestPrior)
		}
		m.Slots[at].Meaning += ", at a typical site"
		for site, p := range m.Populations {
			own := s
			own.Site, own.Name, own.Meaning = site, s.Name+suffix(p.Name), "this site's own "+s.Name
			m.addSlot(own, sitePrior)
		}
	}
	if m.Hidden() {
		m.addSlot(Slot{Key: Key{StartSD, hiddenTrait, 0}, Site: AllSites, Name: "sd_start[" + census.HiddenName + "]", Unit: 1, Max: math.Inf(1)}, startSDPrior)
	}
	for v, variable := range m.Variables[:m.Measured()] {
		m.addYears(v, variable)
	}
}

// addYears adds an effect for each step of a density, or each row of a trait.
func (m *Model) addYears(v int, variable census.Variable) {
	label, steps := "", map[int]bool{}
	if !variable.IsDensity() {
		label = variable.Key + ","
	}
	for _, p := range m.Populations {
		for k := range p.Time {
			if k+1 < len(p.Time) || !variable.IsDensity() {
				steps[p.First+k] = true
			}
		}
	}
	for _, step := range slices.Sorted(maps.Keys(steps)) {
		m.addSlot(Slot{Key: Key{Year, v, step}, Site: AllSites, Unit: 1, Min: math.Inf(-1), Max: math.Inf(1),
			Name: "year[" + label + text.Time(m.Origin+float64(step)*m.Step) + "]" + suffix(variable.Species)}, yearPrior)
	}
}

// MayVary reports that a parameter can differ between sites.
func (l *Layout) MayVary(s Slot) bool {
	return !slices.Contains([]Kind{U, Covariance, Start, Correlation, YearSD}, s.Kind) &&
		(s.Kind != Sigma || len(l.Traits(l.Variables[s.A].Density)) == 1)
}

// variesBySite reports that the user asked for a parameter to differ between sites.
func (m *Model) variesBySite(s Slot) bool {
	return m.MayVary(s) && (slices.Contains(m.BySite, s.Name) || slices.Contains(m.BySite, strings.TrimSuffix(s.Name, suffix(m.Variables[s.A].Species))))
}

// knows reports that a name is that of a parameter, with or without its species.
func (m *Model) knows(name string) bool {
	return slices.ContainsFunc(m.Slots, func(s Slot) bool {
		return s.Name == name || s.Name == name+suffix(m.Variables[s.A].Species)
	})
}

// checkNames refuses a name in the options that is no parameter's.
func (m *Model) checkNames() error {
	var names []string
	for _, s := range m.Slots {
		if !s.Latent() {
			names = append(names, s.Name)
		}
	}
	for _, set := range []struct {
		action string
		names  []string
	}{{"fix", slices.Sorted(maps.Keys(m.Fixed))}, {"give a prior to", slices.Sorted(maps.Keys(m.Priors))}} {
		for _, name := range set.names {
			general, species, _ := strings.Cut(name, "@")
			switch {
			case m.knows(name), species != "" && m.Named(general) && m.knows(general):
			case slices.ContainsFunc(m.Variables, func(v census.Variable) bool { return general == string(Observation)+"["+v.Key+"]" }):
				return fmt.Errorf("darwinfit: cannot %s %s: this fit has no such measurement error", set.action, name)
			default:
				return fmt.Errorf("darwinfit: cannot %s %q: the parameters are %s", set.action, name, text.Join(names))
			}
		}
	}
	for _, name := range m.BySite {
		if !m.knows(name) {
			return fmt.Errorf("darwinfit: cannot let %q differ between sites: the parameters are %s", name, text.Join(names))
		}
		if !slices.ContainsFunc(m.Slots, func(s Slot) bool { return s.Kind == SiteSD && strings.HasPrefix(m.Slots[s.B].Name, name) }) {
			return fmt.Errorf("darwinfit: %s cannot differ between sites: that needs several populations and partial pooling, "+
				"and is not offered for u, correlations, or the sigma of several traits", name)
		}
	}
	return nil
}

// Settle checks the fixed values and priors of the parameters that m has, and
// adds the conventions.
func (m *Model) Settle() error {
	if len(m.Slots) > maxSlots {
		return fmt.Errorf("darwinfit: the model has %d parameters and year effects, and the limit is %d: fit fewer sites, or pool them completely", len(m.Slots), maxSlots)
	}
	m.Held = map[string]float64{}
	for at, s := range m.Slots {
		v, fixed := m.Fixed[s.Name]
		prior, given := m.Priors[s.Name]
		switch {
		case fixed && given:
			return fmt.Errorf("darwinfit: %s is both fixed and given a prior: choose one", s.Name)
		case fixed && s.Kind == Correlation && !(math.Abs(v) < 1):
			return fmt.Errorf("darwinfit: cannot fix %s at %g: give a value between -1 and 1", s.Name, v)
		case fixed && (v < s.Min || !draws.AllFinite(v, s.Standard(v))):
			return fmt.Errorf("darwinfit: cannot fix %s at %g: give a finite%s value", s.Name, v, map[bool]string{true: ", positive"}[s.Positive()])
		case fixed:
			m.Held[s.Name] = v
		case given && prior.problem(s.Positive()) != "":
			return fmt.Errorf("darwinfit: the prior %v for %s: %s", prior, s.Name, prior.problem(s.Positive()))
		case !given && s.Kind == Free && m.defaults[at] == nil:
			return fmt.Errorf("darwinfit: %s in the fitness function is not a column, so it is a parameter, and it has no prior: "+
				"give one, as in --prior '%[1]s=normal(0,1)' (Options.Priors), or a value, as in --fix %[1]s=1 (Options.Fixed)%[2]s", s.Name, m.Formula.hint())
		}
	}
	m.addConventions()
	return nil
}

// hiddenSigma is the heritable variance that sets a hidden trait's unit.
const hiddenSigma = 0.1

// addConventions fixes what data cannot identify, unless the options speak of it.
func (m *Model) addConventions() {
	for at, s := range m.Slots {
		if m.NamedAt(at) || s.Site != AllSites {
			continue
		}
		switch hidden := m.Variables[s.A].Hidden; {
		case s.Kind == U:
			m.Held[s.Name] = s.Origin
		case s.Kind == Optimum && hidden:
			m.Held[s.Name] = 0
		case s.Kind == Sigma && hidden:
			m.Held[s.Name] = hiddenSigma
		case s.Kind == Covariance:
			a, fixedA := m.HeldAt(m.Shared(Sigma, s.A))
			b, fixedB := m.HeldAt(m.Shared(Sigma, s.B))
			if fixedA && (fixedB || a == 0) || fixedB && b == 0 {
				m.Held[s.Name] = 0
			}
		}
	}
}

// HiddenAxis returns the axis of a hidden trait: the one in which its
// conventional sigma is a typical one.
func HiddenAxis(s Spec) units.Axis {
	assumed := func(kind Kind, otherwise float64) float64 {
		name := string(kind) + "[" + census.HiddenName + "]"
		if v, ok := s.Fixed[name]; ok {
			return v
		} else if p, ok := s.Priors[name]; ok {
			return p.AtScore(0, false)
		}
		return otherwise
	}
	a := units.Axis{Centre: assumed(Optimum, 0), Scale: math.Sqrt(assumed(Sigma, hiddenSigma) / (s.expected().sigma / s.Frame.Variables[0].Change))}
	if !(a.Scale > 0 && draws.AllFinite(a.Scale, a.Centre)) {
		return units.Axis{Scale: 1}
	}
	return a
}

// Decode returns a row of parameters as a function of the graph's inputs, of
// which there is one for each free slot, and minus the log of their prior density.
//
// With fromPrior, an input is the parameter itself where it has a given prior,
// and otherwise a standard normal number. The cost then only says whether the
// point is possible.
func (m *Model) Decode(g *expr.Graph, fromPrior bool) (row []expr.Node, cost expr.Node) {
	d := &decoder{Layout: &m.Layout, g: g, defaults: m.defaults, fromPrior: fromPrior, cost: g.Const(0),
		inputs: make([]expr.Node, len(m.Slots)), row: make([]expr.Node, len(m.Slots)),
		families: map[Key]*family{}, summaries: map[[2]int]siteSummary{}}
	for j, at := range m.Free() {
		d.inputs[at] = g.Input(j)
	}
	for at := range m.Slots {
		d.value(at)
	}
	d.requireCovariance()
	d.toTypical()
	return d.row, d.cost
}
