package model

import (
	"cmp"
	"errors"
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/units"
)

// New builds the model that a Spec calls for, in the units that its data give.
// It refuses a name in the Spec that is no parameter's.
func New(spec Spec) (*Model, error) {
	b, err := build(spec, false)
	if err == nil {
		err = cmp.Or(b.checkNames(), b.checkValues())
	}
	if err != nil {
		return nil, err
	}
	return b.Model, nil
}

// Unfitted builds a model for a census with no observations. It stays in the
// data's units, and leaves the checking of names and values to the caller.
func Unfitted(spec Spec) (*Model, error) {
	b, err := build(spec, true)
	if err != nil {
		return nil, err
	}
	return b.Model, nil
}

// variant returns m with a changed Spec. It ignores the names of parameters that it then lacks.
func (m *Model) variant(change func(*Spec)) (*Model, error) {
	spec := m.spec
	change(&spec)
	b, err := build(spec, false)
	if err != nil {
		return nil, err
	}
	return b.Model, b.checkValues()
}

// Of returns the same model of other data, such as a part of its own.
func (m *Model) Of(c *census.Census) (*Model, error) {
	return m.variant(func(s *Spec) { s.Census = c })
}

// Without returns m less the terms through which the given links run.
func (m *Model) Without(links Link) (*Model, error) {
	return m.variant(func(s *Spec) { s.Cut |= links })
}

// WithRemovals returns m with the term that takes animals out. It has the same slots.
func (m *Model) WithRemovals() (*Model, error) {
	c := *m.Census
	c.Removals = true
	return m.Of(&c)
}

// Pilot returns a simpler model whose least-squares estimate should start the
// sampler, or nil. Each population's first hidden value can lie on either side
// of the optimum, which makes too many modes to search unless they are pooled.
func (m *Model) Pilot() *Model {
	if len(m.SlotsWhere(func(s Slot) bool { return s.Kind == Start })) < 2 || m.Has(StartSD, HiddenTrait) {
		return nil
	}
	paper := func(name string) bool {
		at := m.Find(name)
		return at >= 0 && m.Slots[at].Role != Forcing && m.Slots[at].Kind != Theta
	}
	pilot, err := m.variant(func(s *Spec) { s.Priors, s.Drifting, s.Keep = nil, false, paper })
	if err != nil {
		return nil
	}
	return pilot
}

func build(spec Spec, unfitted bool) (*builder, error) {
	c := spec.Census
	b := &builder{Model: &Model{Census: c, Variables: c.Variables, spec: spec, index: map[place]int{}, end: c.End(), Expected: expectations(spec)}, unfitted: unfitted}
	if err := cmp.Or(b.refuseClasses(), b.readFitness()); err != nil {
		return nil, err
	}
	if err := b.readCycle(); err != nil {
		return nil, err
	}
	b.addHidden()
	if err := b.refuse(); err != nil {
		return nil, err
	}
	b.addDrivers()
	if err := b.addUnits(); err != nil {
		return nil, err
	}
	for v := range b.Variables {
		b.States = append(b.States, State{Variable: v})
	}
	for _, t := range b.terms() {
		b.addTerm(t)
	}
	// Echoes come last, after the states that have shocks.
	slices.SortStableFunc(b.States, func(x, y State) int { return cmp.Compare(count(x.Echo), count(y.Echo)) })
	if b.pooled() {
		b.addSites()
	}
	b.addConventions()
	return b, nil
}

func count(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func (b *builder) addUnits() error {
	if b.Frame = units.Identity(len(b.Variables), len(b.Drivers)); b.unfitted {
		b.Frame.Drivers = units.Centres(b.Census, b.Drivers)
		return nil
	}
	if err := b.CheckEstimable(); err != nil {
		return err
	}
	if b.Frame = units.Measure(b.Census, b.Drivers, b.pooled()); b.hidden() {
		b.Frame.Variables = append(b.Frame.Variables, b.hiddenUnits())
	}
	for j, d := range b.Drivers {
		if b.Frame.Drivers[j].Scale == 0 {
			return census.Faultf(-1, b.Covariates[d.Covariate], "it is constant over the observed times, so its effect cannot be estimated: leave it out")
		}
	}
	if b.spec.Units != nil {
		b.spec.Units(&b.Frame)
	}
	if !b.Frame.Valid(len(b.Variables), len(b.Drivers)) {
		return errors.New("darwinfit: the data vary too little or too much to be put in standard units: check their values")
	}
	return nil
}

// addTerm adds the instances of a term that the Spec leaves in.
func (b *builder) addTerm(t Term) {
	if t.link&b.spec.Cut&^TraitToDensity != 0 {
		return
	}
	if t.soft = t.soft || t.link&b.spec.Cut != 0; t.soft {
		t.link &^= TraitToDensity
	}
	t.of = slices.DeleteFunc(slices.Clone(t.of), func(in instance) bool {
		if len(t.parameters) == 0 {
			return false
		}
		first := b.describe(t.parameters[0], in)
		return !b.keeps(first) || t.optional && !b.sourced(first).Named()
	})
	if len(t.of) == 0 {
		return
	}
	for _, p := range t.parameters {
		for _, in := range t.of {
			if s := b.describe(p, in); b.add(s) && !slices.Contains(b.Locals, s.Key) {
				b.Locals = append(b.Locals, s.Key)
			}
		}
	}
	for i := 0; t.state != nil && i < len(t.of); i++ {
		state := t.state.State
		state.Variable = t.of[i].Variable
		b.States = append(b.States, state)
	}
	b.Terms = append(b.Terms, t)
}

// addConventions fixes what data cannot identify, unless the user has named it.
func (b *builder) addConventions() {
	for v := range b.Variables {
		if b.Has(Heritability, v) {
			b.deriveSigma(v)
		}
	}
	var notes []string
	for at := range b.Slots {
		s := &b.Slots[at]
		if s.Source != DefaultPrior || s.Site != AllSites {
			continue
		}
		hold := func(v float64, why string) {
			if s.Source, s.Value = Convention, v; why != "" && s.Variable < b.Measured() {
				notes = append(notes, s.Name+why)
			}
		}
		switch hidden := s.Variable >= b.Measured(); {
		case s.Kind == U:
			hold(s.Origin, " is fixed at the trait's mean, since data cannot tell it apart from c0.")
		case s.Kind == Optimum && hidden:
			hold(0, "")
		case s.Kind == Sigma && hidden:
			hold(hiddenSigma, "")
		case s.Kind == Sigma && b.spec.Cut&TraitToDensity != 0: // it then shows only in products
			hold(s.Natural(b.TypicalSigma(s.Variable)), "")
		case s.Kind == Covariance:
			own, other := b.Slots[b.Shared(Sigma, s.Variable)], b.Slots[b.Shared(Sigma, s.Other)]
			fixed, alsoFixed := own.Source == UsersValue, other.Source == UsersValue
			if fixed && (alsoFixed || own.Value == 0) || alsoFixed && other.Value == 0 {
				hold(0, " is fixed at 0, since the variances were fixed and it was not named.")
			}
		}
	}
	if b.hidden() {
		note := "Counts alone cannot show a trait's origin, unit or sign. The fixed u, optimum and sigma settle its origin and unit"
		if b.Mirrored(HiddenTrait) {
			note += ", and kappa ≥ 0 its sign"
		}
		notes = append(notes, note+".")
	}
	b.Terms = append([]Term{{Name: "conventions", Paper: true, Notes: notes}}, b.Terms...)
}
