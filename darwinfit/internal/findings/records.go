package findings

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/filter"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/internal/expr"
)

// Landscape is the fitness function of one trait, in the data's units.
type Landscape struct {
	// Offsets holds values of the trait less its optimum. Relative holds, by
	// offset, draws of the recruits there as a share of those at the optimum.
	Offsets  []float64
	Relative [][]float64
}

// recorder evaluates an individual's recruits on one trait.
type recorder struct {
	*probe
	trait int
}

// The readings of a recorder.
const (
	level reading = iota
	gradient
	curvature
	jitter
)

// newRecorder takes the individual's value after the step's other inputs.
func newRecorder(m *model.Model, trait, lanes int) recorder {
	return recorder{compileProbe(m, lanes, 1, func(p model.Population, state, in []expr.Node) []expr.Node {
		level, gradient, curvature := p.Recruits(trait, in[len(in)-1], state, in)
		return []expr.Node{level, gradient, curvature, p.Jitter(trait)}
	}), trait}
}

// addGradients draws each step's own selection gradient through recruits, at its
// pivot. The optimum's jitter lets that depart from the model's toward the records'.
func (s *Site) addGradients(r recorder, row []float64, t *filter.Track, states [][]float64, rng *rand.Rand) {
	steps, unit := len(t.Time), r.Frame.Variables[r.trait].Scale
	seen, inputs := make([]census.Sample, steps), make([][]float64, steps)
	for k := range steps {
		if seen[k] = filter.Selection(r.Model, t, k, r.trait); seen[k].GradientSE == 0 {
			seen[k].Pivot, seen[k].GradientSE = t.Nearest(k, r.trait), math.Inf(1)
		}
		inputs[k] = append(slices.Clip(t.Inputs[k]), seen[k].Pivot)
		(*filter.Years)(nil).Fill(inputs[k], r.Model, row, t.First+k, 0)
	}
	r.load(row, t.Site, states[:steps], inputs)
	r.evaluate(steps)
	values := make([]float64, steps)
	for k, x := range seen {
		expected, bend := r.read(k, 0, gradient), r.read(k, 0, curvature)
		variance := bend * bend * r.read(k, 0, jitter)
		trust := variance / (variance + x.GradientSE*x.GradientSE)
		values[k] = (expected + trust*(x.Gradient-expected) + math.Sqrt(variance*(1-trust))*rng.NormFloat64()) / unit
	}
	values = append(values, stat.Mean(values, nil))
	s.addCurve(Key{Kind: RecruitGradient, Variable: r.trait}, steps, func(lane int) float64 { return values[lane] })
}

// landscapePoints is the number of offsets in a Landscape. The middle one is 0.
const landscapePoints = 41

// addLandscape draws the fitness function about an optimum, where nothing is crowded.
func (s *Site) addLandscape(r recorder, row []float64, site int, state, in []float64, optimum float64) {
	const reach = 6 // standard deviations among individuals
	l := s.Landscapes[r.trait]
	if l == nil {
		sd := r.Value(row, r.Shared(model.Phenotype, r.trait))
		l = &Landscape{floats.Span(make([]float64, landscapePoints), -reach*sd, reach*sd), make([][]float64, landscapePoints)}
		s.Landscapes[r.trait] = l
	}
	state, inputs := slices.Clone(state), make([][]float64, landscapePoints)
	state[r.Variables[r.trait].Density] = rare
	for i, offset := range l.Offsets {
		inputs[i] = append(slices.Clip(in), optimum+offset/r.Frame.Variables[r.trait].Scale)
	}
	r.load(row, site, slices.Repeat([][]float64{state}, landscapePoints), inputs)
	r.evaluate(landscapePoints)
	for i := range l.Offsets {
		l.Relative[i] = append(l.Relative[i], math.Exp(r.read(i, 0, level)-r.read(landscapePoints/2, 0, level)))
	}
}
