package predict

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
)

// Oddity says how an outlier shows.
type Oddity int

// The oddities.
const (
	// Unpredicted is far from the fit's prediction.
	Unpredicted Oddity = iota
	// First is a population's first value, which has no prediction.
	First
	// Absorbed is far from the values on both sides, and not from the
	// prediction. The fit has bent to explain it, as by strong selection.
	Absorbed
)

// Outlier is an observation that is far from what the others suggest.
type Outlier struct {
	census.Moment
	Variable int
	// Score is its size as a normal score.
	Score float64
	Oddity
}

// Outliers returns the observations whose scores exceed a limit that any of them
// would exceed only with the given chance, if the model were right.
func Outliers(all []Residuals, chance float64) (outliers []Outlier, limit float64) {
	count := 0
	for _, r := range all {
		count += len(r.Values)
	}
	limit = -distuv.UnitNormal.Quantile(chance / 2 / float64(count))
	for _, r := range all {
		before := len(outliers)
		judge := func(o Oddity, time, score float64) {
			if score > limit {
				outliers = append(outliers, Outlier{census.Moment{Population: r.Track.Name, Time: time}, r.Variable, score, o})
			}
		}
		s := newSequence(r.Track.Population, r.Variable)
		if len(s.changes) > leastChanges {
			judge(First, s.times[0], s.firstScore())
		}
		for k, v := range r.Values {
			judge(Unpredicted, r.Time[k], math.Abs(v))
		}
		if len(s.changes) > leastChanges && len(outliers) == before {
			k, score := s.sharpestSpike()
			judge(Absorbed, s.times[k], score)
		}
	}
	return outliers, limit
}

// leastChanges is the fewest changes against which another is judged.
const leastChanges = 5

// sequence is one variable's measurements in one population, without the gaps.
// The k-th change leads away from the k-th of them.
type sequence struct{ times, noises, changes []float64 }

func newSequence(p *census.Population, variable int) (s sequence) {
	_, s.changes = p.Observations(variable)
	for k, row := range p.Values {
		if !math.IsNaN(row[variable]) {
			s.times, s.noises = append(s.times, p.Time[k]), append(s.noises, p.Noise[k][variable])
		}
	}
	return s
}

// firstScore judges the first value, which the filter takes on trust, by its
// change against the later ones. A population that starts far from its
// equilibrium goes on moving, so a change that the next one continues scores 0.
// So does one that it undoes, since the second value is then the odd one.
func (s sequence) firstScore() float64 {
	const continued, undone = 0.3, -0.6
	if next := s.changes[1] / s.changes[0]; next > continued || next < undone {
		return 0
	}
	later := s.changes[1:]
	return normalScore(math.Abs(s.changes[0])/draws.RootMeanSquare(later), len(later))
}

// sharpestSpike returns the value that stands furthest above or below both of its
// neighbours, against the other changes and its own known error. It needs no
// model, so a fit that bends to the value cannot mask it.
func (s sequence) sharpestSpike() (at int, score float64) {
	squares, others, sharpest := floats.Dot(s.changes, s.changes), len(s.changes)-2, 0.0
	for k := 1; k < len(s.changes); k++ {
		out, back := s.changes[k-1], s.changes[k]
		usual := math.Sqrt(max(squares-out*out-back*back, 0)/float64(others) + s.noises[k])
		if t := min(math.Abs(out), math.Abs(back)) / usual; out*back < 0 && t > sharpest {
			at, sharpest = k, t
		}
	}
	return at, normalScore(sharpest, others)
}

// normalScore turns Student's t into the normal score with the same tail, and NaN into 0.
func normalScore(t float64, freedom int) float64 {
	tail := distuv.StudentsT{Sigma: 1, Nu: float64(freedom)}.CDF(-min(t, 1e6))
	if math.IsNaN(tail) {
		return 0
	}
	return -distuv.UnitNormal.Quantile(max(tail, 1e-300))
}
