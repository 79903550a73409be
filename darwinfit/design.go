package darwinfit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/filter"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/darwinfit/internal/posterior"
	"github.com/darwinlab/darwinlab/darwinfit/internal/units"
)

// design is a checked copy of a Series and its Options. It builds their model,
// and those of rivals and of shorter pasts.
type design struct {
	series  Series
	options Options
	table   census.Table
	// adopt, if set, replaces the units that the data give by saved ones.
	adopt func(*units.Frame)
}

func newDesign(s Series, o Options) (design, error) {
	if err := cmp.Or(o.validate(), s.Validate()); err != nil {
		return design{}, err
	}
	s = s.clone()
	return design{series: s, options: o.resolved(), table: s.table()}, checkEffects(s, o)
}

// prepare returns the design and the model that the user asks for.
func prepare(s Series, o Options) (design, *model.Model, error) {
	d, err := newDesign(s, o)
	if err != nil {
		return d, nil, err
	}
	m, err := d.model()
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

// model returns the model that the options ask for.
func (d design) model() (*model.Model, error) {
	spec, err := d.wholeSpec(d.options.Fitness)
	if err != nil {
		return nil, err
	}
	return model.New(spec)
}

// rival returns the model with the given fitness function. It ignores the fixed
// values and priors of parameters that it lacks.
func (d design) rival(fitness string) (*model.Model, error) { return lenient(d.wholeSpec(fitness)) }

func lenient(spec model.Spec, err error) (*model.Model, error) {
	if err != nil {
		return nil, err
	}
	m := model.Draft(spec)
	return m, m.Settle()
}

// refit returns the function that fits a model to part of its data.
func (d design) refit(fitness string, links model.Links) func(context.Context, *census.Census) (*posterior.Run, error) {
	const defaultDraws = 1000
	o := d.options
	o.Draws = cmp.Or(o.Draws, defaultDraws)
	return func(ctx context.Context, past *census.Census) (*posterior.Run, error) {
		m, err := lenient(d.spec(past, fitness))
		if err != nil {
			return nil, err
		}
		return posterior.SampleRoughly(ctx, filter.New(m.With(links)), o.roughGoal())
	}
}

// wholeSpec lays all the data out on the steps of a model.
func (d design) wholeSpec(fitness string) (model.Spec, error) {
	o := d.options
	c, err := census.Arrange(d.table, census.Rules{
		Exact:          o.ObservationError == NoObservationError || o.Method == Transitions && d.table.Traits != nil,
		HiddenTrait:    fitness == "",
		SkipEmptySites: o.Pooling == PartialPooling,
		Individuals:    o.Environment == DriftingEnvironment || o.Fitness != "",
		Lags:           lagsOf(d.series, o),
	})
	if err != nil {
		return model.Spec{}, err
	} else if c.Hidden() && len(c.Populations) > maxHiddenPopulations {
		return model.Spec{}, census.Faultf(-1, "population", "there are %d populations, and with a hidden trait the limit is %d: "+
			"fit a part of them, or name a model of counts alone (--fitness ricker)", len(c.Populations), maxHiddenPopulations)
	}
	return d.spec(c, fitness)
}

// spec describes the model of a census, in the units that its data give.
func (d design) spec(c *census.Census, fitness string) (spec model.Spec, err error) {
	if err := c.CheckEstimable(); err != nil {
		return spec, err
	}
	o := d.options
	spec = model.Spec{Census: c, Relative: o.Competition == RelativeCompetition, Drifting: o.Environment == DriftingEnvironment,
		Pooled: o.Pooling == PartialPooling && len(c.Populations) > 1, BySite: o.BySite, Fixed: o.Fixed, Priors: map[string]model.Prior{}}
	for name, prior := range o.Priors {
		spec.Priors[name] = model.Prior(prior)
	}
	if fitness != "" {
		if spec.Formula, err = model.ParseFormula(fitness, c); err != nil {
			return spec, err
		}
	}
	// A rival's r or K need not mean what the user's does.
	if fitness != o.Fitness && o.Fitness != "" {
		own, err := model.ParseFormula(o.Fitness, c)
		if err != nil {
			return spec, err
		}
		spec.Fixed = maps.Clone(spec.Fixed)
		maps.DeleteFunc(spec.Fixed, func(name string, _ float64) bool { return own.Owns(name) })
		maps.DeleteFunc(spec.Priors, func(name string, _ model.Prior) bool { return own.Owns(name) })
	}
	addEffects(&spec, o.Effects)
	if spec.Frame = units.Measure(c, spec.Drivers, spec.Pooled); c.Hidden() {
		spec.Frame.Variables[c.Measured()].Axis = model.HiddenAxis(spec)
	}
	for j, driver := range spec.Drivers {
		if spec.Frame.Drivers[j].Scale == 0 {
			return spec, census.Faultf(-1, c.Covariates[driver.Covariate], "it is constant over the observed times, so its effect cannot be estimated: leave it out")
		}
	}
	if d.adopt != nil {
		d.adopt(&spec.Frame)
	}
	if !spec.Frame.Valid(len(c.Variables), len(spec.Drivers)) {
		return spec, errors.New("darwinfit: the data vary too little or too much to be put in standard units: check their values")
	}
	return spec, nil
}
