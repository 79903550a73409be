package model

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/internal/text"
)

// This file holds every reason for which a model is refused.

const (
	// maxSlots limits a model's parameters, year effects included.
	maxSlots = 20_000
	// maxHiddenPopulations limits those whose hidden traits are followed.
	maxHiddenPopulations = 100
	// maxEffects allows each covariate to act in each way.
	maxEffects = 3 * census.MaxCovariates
)

// refuse names the features that make no sense together.
func (b *builder) refuse() error {
	if b.hidden() && len(b.Populations) > maxHiddenPopulations {
		return census.Faultf(-1, "population", "there are %d populations, and with a hidden trait the limit is %d: "+
			"fit a part of them, or leave out the hidden trait (--hidden-trait)", len(b.Populations), maxHiddenPopulations)
	}
	for _, in := range b.measuredTraits() {
		switch name := b.Variables[in.Variable].Key; {
		case b.names(Heritability, in) && !b.varies(in.Variable):
			return fmt.Errorf("darwinfit: h2[%s] is a share of the variance among individuals, which is not known: "+
				"give their standard deviation in the series (--trait-sd, or --individuals), or fix sd_phenotype[%[1]s]", name)
		case b.names(Heritability, in) && b.names(Sigma, in) && !b.unfitted:
			return fmt.Errorf("darwinfit: sigma[%s] is h2[%[1]s] times the variance among individuals: give only one of the two", name)
		}
	}
	if err := b.refuseCycle(); err != nil {
		return err
	}
	if len(b.spec.Effects) > maxEffects {
		return fmt.Errorf("darwinfit: there are %d effects and the limit is %d: choose fewer", len(b.spec.Effects), maxEffects)
	}
	for _, e := range b.spec.Effects {
		problem := ""
		switch {
		case !slices.Contains(b.Covariates, e.Covariate):
			problem = "the series has no such covariate: add its column, or correct the name"
		case (e.On == Plasticity || e.On == Shift) && b.measuredTraits() == nil:
			problem = "no trait was measured, so it can only act on growth"
		default:
			continue
		}
		return fmt.Errorf("darwinfit: the effect of %q: %s", e.Covariate, problem)
	}
	return nil
}

// refuseClasses names what cannot go with classes, or without them.
func (b *builder) refuseClasses() error {
	male := func(v census.Variable) bool {
		return slices.Contains([]string{"m", "male", "males"}, strings.ToLower(v.Class))
	}
	switch {
	case !b.Classed() && len(b.spec.Transitions) > 0:
		return errors.New("darwinfit: transitions lead between classes, and the series has none: name them with --class (Series.Class in Go)")
	case !b.Classed():
		return nil
	case b.spec.Fitness != "":
		return errors.New("darwinfit: a life cycle has a rate for each transition, and no one fitness function: use --transition (Options.Transitions in Go)")
	case b.pooled():
		return errors.New("darwinfit: populations with classes cannot be partially pooled: fit them apart with --each, add them up, or give --pooling complete")
	case len(b.spec.Transitions) == 0 && slices.ContainsFunc(b.Variables, male):
		return errors.New("darwinfit: by default each class grows into the next, which sexes do not: state the life cycle with --transition, " +
			"as in 'female>female', 'male>male', 'female>>female' and 'female>>male', where >> marks births")
	}
	for v, variable := range b.Variables {
		if b.Senior(v) < 0 {
			return census.Faultf(-1, variable.Name, "it was not measured in the last class, which stands for the species: leave the trait out")
		}
	}
	return nil
}

// refuseCycle refuses a life cycle that cannot keep up all its classes.
func (b *builder) refuseCycle() error {
	if !b.Classed() {
		return nil
	}
	classes := b.Densities()
	if !slices.ContainsFunc(b.Cycle, func(p Passage) bool { return p.Birth }) {
		return fmt.Errorf("darwinfit: nothing breeds in the life cycle of %s: the transitions replace the whole default cycle, so add one such as '%s>%s'",
			b.classNames(classes), b.Variables[b.Senior(0)].Class, b.Variables[0].Class)
	}
	// After as many steps as there are classes, only those that a loop feeds are left.
	fed := classes
	for range classes {
		fed = slices.DeleteFunc(slices.Clone(classes), func(to int) bool {
			return !slices.ContainsFunc(b.Cycle, func(p Passage) bool { return p.To == to && slices.Contains(fed, p.From) })
		})
	}
	if empty := slices.DeleteFunc(classes, func(v int) bool { return slices.Contains(fed, v) }); len(empty) > 0 {
		return fmt.Errorf("darwinfit: no loop of the life cycle leads to %s: the transitions replace the whole default cycle, so add those that are missing", b.classNames(empty))
	}
	return nil
}

// OnlyPaper returns an error if a method that knows only the paper's terms cannot take m.
func (m *Model) OnlyPaper(method string) error {
	var others []string
	for _, t := range m.Terms {
		if !t.Paper {
			others = append(others, t.Name)
		}
	}
	if len(m.Densities()) > 1 && others == nil {
		others = []string{"several species"}
	} else if others == nil {
		return nil
	}
	return fmt.Errorf("darwinfit: the %s method fits only the paper's model: one species in a stable environment, completely pooled, "+
		"with no covariates, removals or other fitness function. This one has %s: use the posterior method", method, text.Join(others))
}

// checkNames refuses a name in the Spec that is no parameter's.
func (b *builder) checkNames() error {
	var names []string
	for _, s := range b.Slots {
		if s.Role != Latent {
			names = append(names, s.Name)
		}
	}
	called := func(name string) []int {
		return b.SlotsWhere(func(s Slot) bool { return slices.Contains(s.Names(), name) })
	}
	for _, set := range []struct {
		action string
		names  []string
	}{{"fix", slices.Sorted(maps.Keys(b.spec.Fixed))}, {"give a prior to", slices.Sorted(maps.Keys(b.spec.Priors))}} {
		for _, name := range set.names {
			unmeasured := func(v census.Variable) bool {
				general := string(Observation) + "[" + v.Key + "]"
				return name == general || name == general+suffix(v.Group())
			}
			_, fixed := b.spec.Fixed[name]
			switch _, given := b.spec.Priors[name]; {
			case called(name) == nil && slices.ContainsFunc(b.Variables, unmeasured):
				return fmt.Errorf("darwinfit: cannot %s %s: this fit has no such measurement error", set.action, name)
			case called(name) == nil:
				return fmt.Errorf("darwinfit: cannot %s %q: the parameters are %s", set.action, name, text.Join(names))
			case fixed && given:
				return fmt.Errorf("darwinfit: %s is both fixed and given a prior: choose one", name)
			}
		}
	}
	for _, name := range b.spec.BySite {
		if called(name) == nil {
			return fmt.Errorf("darwinfit: cannot let %q differ between sites: the parameters are %s", name, text.Join(names))
		} else if b.SpreadOf(SiteSD, called(name)[0]) < 0 {
			return fmt.Errorf("darwinfit: %s cannot differ between sites: that needs several populations and partial pooling, "+
				"and is not offered for u, correlations, or the sigma of several traits", name)
		}
	}
	return nil
}

// checkValues checks the fixed values and the priors.
func (b *builder) checkValues() error {
	if len(b.Slots) > maxSlots {
		return fmt.Errorf("darwinfit: the model has %d parameters and year effects, and the limit is %d: fit fewer sites, or pool them completely", len(b.Slots), maxSlots)
	}
	for _, s := range b.Slots {
		switch v, fixed := s.Value, s.Source == UsersValue; {
		case fixed && (s.Min == -1 || s.Kind == Survival) && !(math.Abs(v) < 1), fixed && !math.IsInf(s.Max, 1) && !(s.Min <= v && v <= s.Max):
			return fmt.Errorf("darwinfit: cannot fix %s at %g: give a value between %g and %g", s.Name, v, s.Min, s.Max)
		case fixed && (v < s.Min || !draws.AllFinite(v, s.Standard(v))):
			return fmt.Errorf("darwinfit: cannot fix %s at %g: give a finite%s value", s.Name, v, map[bool]string{true: ", positive"}[s.Positive()])
		case s.HasPrior() && s.Prior.problem(s.Positive()) != "":
			return fmt.Errorf("darwinfit: the prior %v for %s: %s", s.Prior, s.Name, s.Prior.problem(s.Positive()))
		case s.Kind == Free && s.Site == AllSites && !s.Named():
			return fmt.Errorf("darwinfit: %s in the fitness function is not a column, so it is a parameter, and it has no prior: "+
				"give it one in Options.Priors or a value in Options.Fixed (in the command, --prior '%[1]s=normal(0,1)' or --fix %[1]s=1)%[2]s", s.Name, b.formula.Hint())
		}
	}
	return nil
}
