package model

import (
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/internal/expr"
)

// This file holds the terms that say how the world changes with time alone.

// learned holds a parameter at a value that collections of series give, since
// one series cannot. In a simulation its default is 0, as any other's is.
func (b *builder) learned(value float64) func(*Slot) {
	return func(s *Slot) {
		if !b.unfitted {
			s.Source, s.Value = Convention, value
		}
	}
}

// driftTerm is a stationary autoregression of log growth. With no damping it has
// no stationary state, and is a random walk that is 0 in the middle of the series: see Inputs.
func (b *builder) driftTerm() Term {
	return Term{Name: "drift of growth", link: Regulation, of: when(b.spec.Drifting && !b.Classed(), b.species()),
		Setting: "drifting environment", Method: "Log growth drifts as a random walk, less any damping.",
		parameters: []parameter{
			{kind: Drift, held: "drift_variance", role: Nuisance, form: Variance, meaning: "lasting random change of log growth in one step"},
			{kind: Damping, role: Nuisance, bounds: between(0, 1), common: true, describe: b.learned(b.Expected.Damping),
				meaning: "share of that drift which is lost in one step"}},
		state: &hiddenState{State: State{Name: "drift", Linear: true},
			change: `where(damping > 0, -damping, hold-1) * drift`,
			shock:  `sd_drift * exp(unrest) * where(damping > 0, 1, sqrt(hold))`,
			start:  `0`,
			doubt:  `drift_variance * where(damping > 0, 1/max(damping*(2-damping), 1e-9), distance)`},
		adds: adds(gain, `drift`)}
}

// longRunTerms act only after the last observation, so they leave the likelihood as it is.
func (b *builder) longRunTerms() []Term {
	forecast := b.spec.Drifting && !b.unfitted
	return []Term{
		// A damped trend (Gardner and McKenzie 1985) whose pace is sech², and not an
		// exponential: it holds for the first years, and still ends after 1/fading steps' worth.
		{Name: "fading of the trend", link: Regulation, vanishes: true, of: when(forecast && b.roomy(), b.species()),
			Method: "In forecasts the trend of the capacity fades.",
			parameters: []parameter{{kind: "fading", role: Nuisance, bounds: between(0, 1), common: true, describe: b.learned(b.Expected.Fading),
				meaning: "in a forecast the capacity's trend ends after 1/fading steps' worth"}},
			adds: []addition{{to: habitat, function: func(v view) expr.Node {
				perStep := v.value(v.of.key(Habitat)).Scale(1 / v.Frame.Drivers[TimeDriver].Scale)
				return perStep.Mul(v.parse(`tanh(fading*ahead)/fading - ahead`))
			}}}},
		// Normal shocks of an uncertain size have heavy tails at every horizon, as Student's t has.
		{Name: "heavy tails", of: when(forecast, b.classes()),
			Method: "Each future has shocks of its own size, which gives forecasts heavy tails.",
			parameters: []parameter{{kind: Tails, role: Nuisance, bounds: between(0, 2), common: true, describe: b.learned(b.Expected.Tails),
				meaning: "doubt about the size of future shocks to density (sd of its logarithm)"}},
			adds: adds(unrest, `tails * fortune`)},
	}
}

// roomy reports that the capacity can have a trend. Other species would explain
// one, and a user's own formula must see the density that was counted.
func (b *builder) roomy() bool {
	return len(b.Densities()) == 1 && (b.formula == nil || b.formula.Named != nil)
}

// seasonTerms give a variable a yearly cycle about its state. Animals that
// hibernate are then unseen, and not dead.
func (b *builder) seasonTerms() []Term {
	names := [census.Waves]string{"cos1", "sin1", "cos2", "sin2"}
	var waves []instance
	for _, in := range when(b.spec.Seasons, b.variables(b.Measured())) {
		// A saved fit says for itself which it has.
		if b.spec.Keep == nil && !b.Seasonal(in.Variable) {
			continue
		}
		for in.Step = range b.WaveCount() {
			waves = append(waves, instance{in.Key, in.site, append(slices.Clip(in.labels), names[in.Step]), in.class})
		}
	}
	return []Term{{Name: "seasons", of: waves, Setting: "seasons",
		Method:     "What is measured has a yearly cycle about the state, of up to two harmonics.",
		parameters: []parameter{{kind: Season, role: Nuisance, unit: power(1), meaning: "height of one wave of the yearly cycle"}},
		adds: []addition{{to: passing, function: func(v view) expr.Node {
			return v.symbol("season").Mul(v.in[firstWaveInput+v.of.Step])
		}}}}}
}
