package mirror

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/internal/hamiltonian"
	"github.com/darwinlab/darwinlab/internal/kernel"
	"github.com/darwinlab/darwinlab/sfpl/internal/numeric"
	"github.com/darwinlab/darwinlab/sfpl/internal/nuts"
	"github.com/darwinlab/darwinlab/sfpl/internal/run"
)

const (
	// Proposals seldom go further than reach along any one direction.
	reach = 5
	// searchSteps is the length of the search for such a ray.
	searchSteps = 8
)

// farMass returns the most that one ray seems to hold where no proposal would find it, and so no weight show it.
// Points start far out, and slide downhill on a sphere that shrinks to the proposals' reach.
// Each step halves their normal coordinates, which leaves any direction that falls off slowly.
// Beyond the radius r, a ray holds about ℓ·p(r)/(√(2π)·p(0)) of the mass, where ℓ is the
// length over which p falls by a factor of e, and at most r.
func (w *worker) farMass(rng *rand.PCG, logPeak float64) (most float64) {
	points, n := w.chart.Z, len(w.Bounds)
	for k := 0; k < len(points); k += 2 {
		kernel.Normals(points[k], rng.Uint64())
		floats.ScaleTo(points[k+1], -1, points[k])
	}
	start, slopes := reach*math.Sqrt(float64(n+8)), numeric.Matrix(hamiltonian.Lanes, n)
	for step := range searchSteps {
		radius := start * math.Pow(reach/start, float64(step)/(searchSteps-1))
		for _, z := range points {
			floats.Scale(radius/floats.Norm(z, 2), z)
		}
		w.chart.Place(w.logJacobians[:])
		w.Evaluate(w.costs[:], slopes, w.chart.X)
		for k, z := range points {
			if !numeric.IsFinite(w.costs[k]) {
				continue
			}
			w.chart.Pull(k, slopes[k])
			length := radius / max(floats.Dot(slopes[k], z), 1)
			most = max(most, length*math.Exp(w.logJacobians[k]-w.costs[k]-logPeak)/math.Sqrt(2*math.Pi))
			if steepness := floats.Norm(slopes[k], 2); numeric.IsFinite(steepness) {
				floats.AddScaled(z, -0.7*min(radius/steepness, 1), slopes[k])
			}
		}
	}
	return most
}

// survey returns ln p(0) and the farMass, which is infinite if the centre is impossible.
func (s *Sampler) survey() (logPeak, mass float64, err error) {
	w, mass := s.workers[0], math.Inf(1)
	defer s.Charge(w.Target)
	err = w.Guard(func() {
		if logPeak = w.logPeak(); numeric.IsFinite(logPeak) {
			mass = w.farMass(run.NewSource(s.Seed, run.TailStream), logPeak)
		}
	})
	return logPeak, mass, err
}

// FarMass returns about the share of a target that lies in a tail far beyond what a tuned sampler has seen.
func FarMass(tuned *nuts.Sampler) (float64, error) {
	_, mass, err := newSampler(tuned).survey()
	return mass, err
}
