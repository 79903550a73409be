package darwinfit

import (
	"cmp"
	"context"
	"fmt"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/filter"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/darwinfit/internal/posterior"
)

// design is a checked copy of a Series and its Options.
type design struct {
	series  Series
	options Options
	// stepwise reads counts as a fit that an earlier release saved did.
	stepwise bool
}

func newDesign(s Series, o Options) (design, error) {
	if err := cmp.Or(o.validate(), s.Validate()); err != nil {
		return design{}, err
	}
	return design{series: s.clone(), options: o.resolved()}, nil
}

// prepare returns the design and the model that the user asks for.
func prepare(s Series, o Options) (design, *model.Model, error) {
	d, err := newDesign(s, o)
	if err != nil {
		return d, nil, err
	}
	m, err := d.model(model.Spec{})
	if err == nil && o.Method == Posterior {
		err = m.CheckDistinctTraits()
	}
	if err != nil {
		return d, nil, exported(err)
	}
	if most := maxValues / len(m.Slots); max(float64(o.Draws), 2*o.MinESS) > float64(most) {
		return d, nil, fmt.Errorf("darwinfit: with %d parameters the limit is %d draws: ask for fewer", len(m.Slots), most)
	}
	return d, m, nil
}

// prepareFor is prepare for a job that needs the posterior.
func prepareFor(job string, s Series, o Options) (design, *model.Model, error) {
	if o.Method == Transitions {
		return design{}, nil, fmt.Errorf("darwinfit: %s needs the posterior method, not transitions", job)
	}
	return prepare(s, o)
}

// arrange lays a table out on the model's steps.
func (d design) arrange(t census.Table) (*census.Census, error) {
	o := d.options
	catchability, fixed := o.Fixed[string(model.Catchability)]
	_, guided := o.Priors[string(model.Catchability)]
	return census.Arrange(t, census.Rules{
		Exact:          o.ObservationError == NoObservationError || o.Method == Transitions && t.Traits != nil,
		SkipEmptySites: o.Pooling == PartialPooling,
		Individuals:    o.Environment == DriftingEnvironment || o.Fitness != "",
		Stepwise:       d.stepwise,
		OwnSteps:       d.stepwise || o.Method == Transitions,
		Index:          o.RelativeIndex || fixed || guided,
		Catchability:   catchability,
	})
}

// model fills in a Spec from the series and the options, and builds its model.
func (d design) model(spec model.Spec) (m *model.Model, err error) {
	o := d.options
	if spec.Census, err = d.arrange(d.series.table()); err != nil {
		return nil, err
	}
	spec.Fitness, spec.HiddenTrait, spec.Relative = o.Fitness, o.wantsHiddenTrait(), o.Competition == RelativeCompetition
	spec.Drifting, spec.Pooled, spec.BySite = o.Environment == DriftingEnvironment, o.Pooling == PartialPooling, o.BySite
	spec.Seasons = o.Seasons == AutoSeasons && spec.Drifting && !spec.Census.Exact
	spec.Transitions, spec.Fixed, spec.Priors = o.Transitions, o.Fixed, map[string]model.Prior{}
	for name, prior := range o.Priors {
		spec.Priors[name] = model.Prior(prior)
	}
	pathways := map[Pathway]model.Kind{OnGrowth: model.Growth, OnTrait: model.Plasticity, OnOptimum: model.Shift}
	for _, e := range o.Effects {
		spec.Effects = append(spec.Effects, model.Effect{Covariate: e.Covariate, On: pathways[e.On], Lag: e.Lag})
	}
	return model.New(spec)
}

// refit returns the function that fits a model to part of its data.
func (d design) refit(m *model.Model) func(context.Context, *census.Census) (*posterior.Run, error) {
	const defaultDraws = 1000
	o := d.options
	o.Draws = cmp.Or(o.Draws, defaultDraws)
	return func(ctx context.Context, past *census.Census) (*posterior.Run, error) {
		earlier, err := m.Of(past)
		if err != nil {
			return nil, err
		}
		return posterior.SampleRoughly(ctx, filter.New(earlier), o.roughGoal())
	}
}
