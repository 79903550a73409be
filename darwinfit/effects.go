package darwinfit

import (
	"fmt"
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
)

// checkEffects refuses an effect that the series and the model have no place for.
func checkEffects(s Series, o Options) error {
	if len(o.Effects) > 3*MaxCovariates {
		return fmt.Errorf("darwinfit: there are %d effects and the limit is %d: choose fewer", len(o.Effects), 3*MaxCovariates)
	}
	for _, e := range o.Effects {
		problem := ""
		switch {
		case !slices.ContainsFunc(s.Covariates, func(c Covariate) bool { return c.Name == e.Covariate }):
			problem = "the series has no such covariate: add its column, or correct the name"
		case e.On < OnGrowthAndTrait || e.On > OnOptimum:
			problem = "its pathway is unknown: use OnGrowth, OnTrait, OnGrowthAndTrait or OnOptimum"
		case e.Lag < 0 || e.Lag > MaxGap:
			problem = fmt.Sprintf("its lag is %d: give from 0 to %d steps", e.Lag, MaxGap)
		case s.Traits == nil && (e.On == OnTrait || e.On == OnOptimum):
			problem = "no trait was measured, so it can only act on growth"
		case o.Fitness != "" && e.On == OnOptimum:
			problem = "a fitness function of your own has no built-in optimum: put the covariate in the formula"
		default:
			continue
		}
		return fmt.Errorf("darwinfit: the effect of %q: %s", e.Covariate, problem)
	}
	return nil
}

// effectsOf returns those that name a covariate.
func effectsOf(covariate string, effects []Effect) []Effect {
	return slices.DeleteFunc(slices.Clone(effects), func(e Effect) bool { return e.Covariate != covariate })
}

// lagsOf returns the lags at which each covariate acts.
func lagsOf(s Series, o Options) [][]int {
	lags := make([][]int, len(s.Covariates))
	for j, c := range s.Covariates {
		for _, e := range effectsOf(c.Name, o.Effects) {
			lags[j] = append(lags[j], e.Lag)
		}
		if lags[j] == nil {
			lags[j] = []int{0}
		}
	}
	return lags
}

// addEffects gives a model its drivers and their effects. A lag is part of a
// parameter's name only where the covariate acts in one way at several lags.
func addEffects(spec *model.Spec, effects []Effect) {
	spec.Drivers = []census.Driver{{Covariate: census.Calendar}}
	driver := func(d census.Driver) int {
		if !slices.Contains(spec.Drivers, d) {
			spec.Drivers = append(spec.Drivers, d)
		}
		return slices.Index(spec.Drivers, d)
	}
	pathways := map[model.Kind][]Pathway{model.Growth: {OnGrowthAndTrait, OnGrowth}, model.Plasticity: {OnGrowthAndTrait, OnTrait}, model.Shift: {OnOptimum}}
	for j, name := range spec.Covariates {
		own := effectsOf(name, effects)
		if spec.Formula != nil && slices.Contains(spec.Formula.Covariates, j) {
			driver(census.Driver{Covariate: j})
		} else if len(own) == 0 {
			own = []Effect{{Covariate: name}}
		}
		for _, kind := range []model.Kind{model.Growth, model.Plasticity, model.Shift} {
			var lags []int
			for _, e := range own {
				if slices.Contains(pathways[kind], e.On) {
					lags = append(lags, e.Lag)
				}
			}
			lags = slices.Compact(slices.Sorted(slices.Values(lags)))
			for _, lag := range lags {
				label := name
				if len(lags) > 1 {
					label = model.EffectLabel(name, lag)
				}
				spec.Effects = append(spec.Effects, model.Effect{On: kind, Driver: driver(census.Driver{Covariate: j, Lag: lag}), Label: label})
			}
		}
	}
}
