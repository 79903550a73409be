package mixture

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/internal/kernel"
)

// Map is a mixture in the space that a warp straightens.
type Map struct {
	Warp    Warp
	Mixture Mixture
}

// Refit returns the map that best describes some points, which are worth size
// independent ones and lie between walls, and its gain over old in log density for each point.
// Akaike's penalty decides how much detail they can support, and whether to
// keep old. All components have old's degrees of freedom.
func Refit(old Map, columns [][]float64, walls [][2]float64, size float64, rng *rand.Rand) (best Map, gain float64) {
	base := stat.Mean(old.LogProbs(columns), nil)

	best = old
	try := func(w Warp, terms int, from Mixture) {
		straight, stretches := w.StraightenAll(columns)
		var frame Student
		var ok bool
		if from != nil {
			frame, ok = from.Pool(old.Mixture[0].DoF)
		} else {
			frame, ok = Moments(straight, old.Mixture[0].DoF)
		}
		if !ok {
			return
		}
		m, score := fitMixture(frame, straight, size, rng)
		if g := score + stat.Mean(stretches, nil) - 2*float64(terms)/size - base; m != nil && g > gain {
			best, gain = Map{w, m}, g
		}
	}
	w, terms := fitWarp(columns, walls, size)
	if w != nil {
		try(w, terms, nil)
	}
	switch {
	case old.Warp == nil:
		try(nil, 0, old.Mixture)
	case w == nil:
		try(nil, 0, nil)
	}
	return best, gain
}

// Moments returns the component with the points' mean and covariance.
func Moments(columns [][]float64, dof float64) (Student, bool) {
	count := len(columns[0])
	mean := make([]float64, len(columns))
	for i, c := range columns {
		mean[i] = stat.Mean(c, nil)
	}
	var covariance mat.SymDense
	stat.CovarianceMatrix(&covariance, mat.NewDense(len(columns), count, slices.Concat(columns...)).T(), nil)
	return NewStudent(mean, &covariance, dof)
}

// LogProbs returns the log density of each point.
func (m Map) LogProbs(columns [][]float64) []float64 {
	straight, stretches := m.Warp.StraightenAll(columns)
	logs := make([]float64, len(stretches))
	new(Density).LogProbs(logs, m.Mixture, straight)
	floats.Add(logs, stretches)
	return logs
}

// LogWeights returns ln(p/q) at each point, for a target p = exp(−cost) and the map q.
func (m Map) LogWeights(columns [][]float64, costs []float64) []float64 {
	logs := m.LogProbs(columns)
	kernel.Affine(logs, 0, []float64{-1, -1}, [][]float64{logs, costs})
	return logs
}

// Patch returns a broad component for where m is too thin. It fits draws from
// the target, whose costs are given, each weighed by how far m falls short there.
func (m Map) Patch(columns [][]float64, costs []float64, dof float64) (Student, bool) {
	frame, ok := m.Mixture.Pool(dof)
	if !ok {
		return frame, false
	}
	straight, _ := m.Warp.StraightenAll(columns)
	shortfalls := m.LogWeights(columns, costs)
	// The cap keeps one point from taking the whole component.
	sorted := slices.Sorted(slices.Values(shortfalls))
	highest := sorted[len(sorted)*98/100]
	for p, s := range shortfalls {
		shortfalls[p] = math.Exp(1.5 * min(s-highest, 0))
	}
	f := newFitter(frame, straight, float64(len(costs))/floats.Sum(shortfalls)*50)
	patch, _, ok := f.component(shortfalls, 15)
	if !ok {
		return patch, false
	}
	coloured, ok := f.colour(Mixture{patch})
	if !ok {
		return patch, false
	}
	return coloured[0], true
}
