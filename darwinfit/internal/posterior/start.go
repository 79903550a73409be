package posterior

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit/internal/leastsquares"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
)

// start returns a point from which the sampler can search for the mode. That is
// the priors' centre, unless the model has a pilot to say where its modes lie.
func start(ctx context.Context, m *model.Model, d decoder, seed uint64) []float64 {
	point, pilot := make([]float64, len(m.Free())), m.Pilot()
	if pilot == nil {
		return point
	}
	rows, _, err := leastsquares.Estimate(ctx, pilot, 1, rand.New(rand.NewPCG(seed, 0)), func(string, float64) {})
	if err != nil {
		return point // the sampler's own search remains
	}
	// The draws come in mirror images about the estimate.
	target := make([]float64, len(m.Slots))
	for at, v := range rows[len(rows)/2] {
		target[m.At(pilot.Slots[at].Key, pilot.Slots[at].Site)] = (rows[0][at] + v) / 2
	}
	approach(m, d, point, target)
	return point
}

// approach moves a point until its row is the target, but for the split of the
// noise. Each parameter is monotone in its own coordinate once those that it
// leans on are in place, so bisection finds them in turn.
func approach(m *model.Model, d decoder, point, target []float64) {
	free, process, observation := m.Free(), m.Shared(model.Process, 0), m.Shared(model.Observation, 0)
	settle := func(at int, low float64, first func()) {
		j := slices.Index(free, at)
		if j < 0 {
			first()
			return
		}
		value := func(row []float64) float64 {
			if at == process && observation >= 0 {
				return row[at] + row[observation]
			}
			return row[at]
		}
		// Only a given prior of w falls as its coordinate rises: a row holds 1/w².
		rising := m.Slots[at].Kind != model.W || !m.NamedAt(at)
		for high := -low; high-low > 1e-8; {
			point[j] = (low + high) / 2
			first()
			reached := math.Inf(1)
			if rows := d.rows([][]float64{point}); len(rows) > 0 {
				reached = value(rows[0])
			}
			if reached > value(target) == rising {
				high = point[j]
			} else {
				low = point[j]
			}
		}
	}
	const far, near = 2 - Reach, -3
	nothing := func() {}
	if at := m.Shared(model.Theta, 0); at >= 0 {
		target[at] = 1
		settle(at, far, nothing)
	}
	settle(m.Shared(model.C0, 0), far, func() {
		settle(m.Shared(model.Kappa, 1), far, nothing)
		settle(m.Shared(model.W, 1), far, nothing)
	})
	settle(process, far, nothing)
	// Least squares gives the trait no noise at all, and growth no drift.
	settle(m.Shared(model.Process, 1), near, nothing)
	settle(m.Shared(model.Drift, 0), near, nothing)
	for site := range m.Populations {
		settle(m.At(model.Key{Kind: model.Start, Variable: model.HiddenTrait}, site), far, nothing)
	}
	settle(m.Shared(model.B0, 0), far, nothing)
}
