package census

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
)

// leastChanges is the fewest changes against which another is judged.
const leastChanges = 5

// undone is the ratio to a change below which its neighbour has undone it.
const undone = -0.6

// Oddity is a value that is judged against its neighbours alone. That needs no
// model, so a fit that bends to the value cannot mask it.
type Oddity struct {
	Step int
	// Height is its distance from the nearer neighbour, and Score that as a normal score.
	Height, Score float64
}

// sequence is one variable's measurements in one population, without the gaps.
// The k-th change leads away from the k-th of them.
type sequence struct {
	steps           []int
	values, changes []float64
}

// sequence reports whether there are enough changes to judge one.
func (p *Population) sequence(variable int) (s sequence, ok bool) {
	s.values, s.changes = p.Observations(variable)
	for k, row := range p.Values {
		if !math.IsNaN(row[variable]) {
			s.steps = append(s.steps, k)
		}
	}
	return s, len(s.changes) > leastChanges
}

// FirstValue judges a variable's first value, which the filter takes on trust, by
// its change against the later ones. A population that starts far from its
// equilibrium goes on moving, so a change that the next one continues scores 0.
// So does one that it undoes, since the second value is then the odd one.
func (p *Population) FirstValue(variable int) Oddity {
	const continued = 0.3
	s, ok := p.sequence(variable)
	if !ok {
		return Oddity{}
	} else if next := s.changes[1] / s.changes[0]; next > continued || next < undone {
		return Oddity{}
	}
	later := s.changes[1:]
	return Oddity{s.steps[0], math.Abs(s.values[0] - s.values[1]), normalScore(math.Abs(s.changes[0])/draws.RootMeanSquare(later), len(later))}
}

// LastValue judges a variable's last value by its change against the earlier ones,
// and against its own known error, with Poisson's if it is a count of animals. A change
// that undoes much of the one before scores 0.
func (p *Population) LastValue(variable int, animals bool) Oddity {
	s, ok := p.sequence(variable)
	if !ok {
		return Oddity{}
	}
	n := len(s.changes)
	step, last, earlier := s.steps[n], s.changes[n-1], s.changes[:n-1]
	if earlier[n-2]/last < undone {
		return Oddity{}
	}
	variance := floats.Dot(earlier, earlier)/float64(n-1) + p.Noise[step][variable]
	if animals {
		variance += CountingVariance(p.Shown[step][variable] * p.Exposed(step, variable))
	}
	return Oddity{step, math.Abs(s.values[n] - s.values[n-1]), normalScore(math.Abs(last)/math.Sqrt(variance), n-1)}
}

// SharpestSpike returns the value that stands furthest above or below both of its
// neighbours, against the other changes and its own known error.
func (p *Population) SharpestSpike(variable int) (spike Oddity) {
	s, ok := p.sequence(variable)
	if !ok {
		return spike
	}
	squares, others, sharpest := floats.Dot(s.changes, s.changes), len(s.changes)-2, 0.0
	for k := 1; k < len(s.changes); k++ {
		out, back := s.changes[k-1], s.changes[k]
		usual := math.Sqrt(max(squares-out*out-back*back, 0)/float64(others) + p.Noise[s.steps[k]][variable])
		if t := min(math.Abs(out), math.Abs(back)) / usual; out*back < 0 && t > sharpest {
			height := min(math.Abs(s.values[k]-s.values[k-1]), math.Abs(s.values[k]-s.values[k+1]))
			spike.Step, spike.Height, sharpest = s.steps[k], height, t
		}
	}
	spike.Score = normalScore(sharpest, others)
	return spike
}

// Spikes returns those whose score passes a limit, in order of time. Each makes the
// others look usual, so the sharpest are set aside in turn, and one that passes vouches
// for those before it, as in the generalised ESD test (Rosner 1983).
func (p *Population) Spikes(variable int, limit float64) []Oddity {
	const most = 3
	rest := *p
	rest.Values = slices.Clone(p.Values)
	var spikes []Oddity
	passed := 0
	for len(spikes) < most {
		spike := rest.SharpestSpike(variable)
		if spike.Height == 0 {
			break
		}
		if spikes = append(spikes, spike); spike.Score > limit {
			passed = len(spikes)
		}
		rest.Values[spike.Step] = slices.Clone(p.Values[spike.Step])
		rest.Values[spike.Step][variable] = math.NaN()
	}
	return slices.SortedFunc(slices.Values(spikes[:passed]), func(a, b Oddity) int { return a.Step - b.Step })
}

// normalScore turns Student's t into the normal score with the same tail, and NaN into 0.
func normalScore(t float64, freedom int) float64 {
	tail := distuv.StudentsT{Sigma: 1, Nu: float64(freedom)}.CDF(-min(t, 1e6))
	if math.IsNaN(tail) {
		return 0
	}
	return -distuv.UnitNormal.Quantile(max(tail, 1e-300))
}

// Stray is a value that a fit gives little weight.
type Stray struct {
	Oddity
	// Doubt rises from 0 to 1 as it grows plainer that the value is a stray.
	Doubt float64
}

// Variance is what the doubt adds to that of its measurement.
func (s Stray) Variance() float64 { return s.Doubt * s.Height * s.Height }

// Stray returns a variable's sharpest spike, if nothing else in the table bears it
// out. Normal noise cannot have made such a value, and a fit would bend to it, as
// by strong selection. Among several populations, one value has too little say.
func (c *Census) Stray(variable int, drivers []Driver) Stray {
	const odd = 3.5 // from which the doubt rises, over one unit of a normal score
	if len(c.Populations) != 1 || c.Exact || c.Stepwise {
		return Stray{}
	}
	p := &c.Populations[0]
	spike := p.SharpestSpike(variable)
	if spike.Score <= odd {
		return Stray{}
	}
	return Stray{spike, min(spike.Score-odd, 1) * p.Unexplained(spike.Step, variable, drivers)}
}

// Unexplained falls from 1 to 0 as a step grows unusual by the drivers, the removals,
// or the changes of all variables but one.
func (p *Population) Unexplained(step, but int, drivers []Driver) float64 {
	const borneOut = 2.5 // standard deviations, from which it falls over one more
	most := 0.0
	note := func(score float64) {
		if math.Abs(score) > most { // which NaN is not
			most = math.Abs(score)
		}
	}
	for v := range p.Values[step] {
		if _, changes := p.Observations(v); v != but {
			note((p.Values[step][v] - p.Values[step-1][v]) / draws.RootMeanSquare(changes))
		}
	}
	cause := func(at func(step int) float64) {
		values := make([]float64, len(p.Time))
		for k := range values {
			if v := at(k); !math.IsNaN(v) {
				values[k] = v
			}
		}
		mean, sd := stat.MeanStdDev(values, nil)
		note((values[step-1] - mean) / sd)
		note((values[step] - mean) / sd)
	}
	for _, d := range drivers {
		cause(func(k int) float64 { return p.Drive(d, k) })
	}
	for _, removals := range p.Removals {
		cause(removals.Given)
	}
	return min(max(borneOut+1-most, 0), 1)
}
