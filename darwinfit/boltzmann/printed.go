package boltzmann

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit"
)

// Rates are the learning rates α_W and α_K of the printed corollaries.
type Rates struct {
	W, Kappa float64
}

// PrintedCorollary1 applies the paper's equation 14 to each step of a trajectory,
// and returns start and then the model after each update.
//
// It is a reproduction and does not learn. It puts the previous traits where a
// draw from the model belongs, so its steps in w add up to α(θ_T²−θ₁²)/w³
// whatever the true w is.
func PrintedCorollary1(start darwinfit.Model, path darwinfit.Trajectory, rates Rates) ([]darwinfit.Model, error) {
	b, err := newMachine(start)
	if err != nil {
		return nil, err
	}
	for k, s := range path {
		if err := b.check(s); err != nil {
			return nil, fmt.Errorf("time %d: %w", k+1, err)
		}
	}
	models := []darwinfit.Model{start}
	for k := 1; k < len(path); k++ {
		before := darwinfit.State{LogDensity: path[k].LogDensity, Traits: path[k-1].Traits}
		models = append(models, b.update(models[k-1], path[k], before, rates))
	}
	return models, nil
}

// PrintedCorollary2 applies the paper's equation 19 to each step of a series of
// ln x, and returns start and then the model after each update. As the paper
// says, the traits come from the model's own equation, beginning at firstTraits,
// so start needs its B0 and Sigma.
//
// It is a reproduction and does not learn. Its two terms differ only in x,
// which ∂E/∂w does not hold, so w never moves.
func PrintedCorollary2(start darwinfit.Model, logDensities, firstTraits []float64, rates Rates) ([]darwinfit.Model, error) {
	b, err := newMachine(start)
	if err = cmp.Or(err, start.Validate()); err != nil {
		return nil, err
	}
	for k, y := range logDensities {
		if err := b.check(darwinfit.State{LogDensity: y, Traits: firstTraits}); err != nil {
			return nil, fmt.Errorf("time %d: %w", k+1, err)
		}
	}
	models, traits := []darwinfit.Model{start}, firstTraits
	for k := 1; k < len(logDensities); k++ {
		before := darwinfit.State{LogDensity: logDensities[k-1], Traits: traits}
		models = append(models, b.update(models[k-1], darwinfit.State{LogDensity: logDensities[k], Traits: traits}, before, rates))
		traits = models[k-1].Step(before).Traits
	}
	return models, nil
}

// update returns m moved against the difference of E's gradients at two states.
// Like the paper, it does nothing to keep w positive or finite.
func (b machine) update(m darwinfit.Model, positive, negative darwinfit.State, rates Rates) darwinfit.Model {
	b.W, b.Kappa = m.W, m.Kappa
	at := func(s darwinfit.State) Gradient {
		values := make([]float64, 2*len(m.W))
		b.energyGradient(values, s)
		return b.gradientOf(values)
	}
	plus, minus := at(positive), at(negative)
	m.W, m.Kappa = slices.Clone(m.W), slices.Clone(m.Kappa)
	for i := range m.W {
		m.W[i] -= rates.W * (plus.W[i] - minus.W[i])
		m.Kappa[i] -= rates.Kappa * (plus.Kappa[i] - minus.Kappa[i])
	}
	return m
}
