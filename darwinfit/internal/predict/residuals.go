package predict

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/filter"
)

// Residuals holds the errors of one-step predictions of one variable in one
// population, as normal scores.
type Residuals struct {
	Track        *filter.Track
	Variable     int
	Time, Values []float64
}

// AllResiduals returns those of each measured variable, for one population
// after another. A score has the observation's rank in the mixture over draws.
func AllResiduals(f *filter.Filter, rows [][]float64) []Residuals {
	const resolution = 1e-15 // of a rank
	var all []Residuals
	for _, t := range f.Tracks {
		own := make([]Residuals, f.Measured())
		for v := range own {
			own[v] = Residuals{Track: t, Variable: v}
		}
		c := f.Follow(t, rows)
		for k := 1; k < len(t.Time); k++ {
			c.Advance()
			for v := range own {
				var rank, count float64
				for d := range rows {
					mean, variance := c.Prediction(d, v)
					if z := (t.Standard[k][v] - mean) / math.Sqrt(variance+t.Known[k][v]); !math.IsNaN(z) {
						rank, count = rank+distuv.UnitNormal.CDF(z), count+1
					}
				}
				if count > 0 {
					own[v].Time = append(own[v].Time, t.Time[k])
					own[v].Values = append(own[v].Values, distuv.UnitNormal.Quantile(min(max(rank/count, resolution), 1-resolution)))
				}
			}
		}
		all = append(all, own...)
	}
	return all
}

// Outlier is an observation that is far from what the others suggest.
type Outlier struct {
	census.Moment
	Variable int
	// Score is its size as a normal score. First marks a population's first
	// value, which has no prediction.
	Score float64
	First bool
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
		if time, score := firstScore(r.Track.Population, r.Variable); score > limit {
			outliers = append(outliers, Outlier{census.Moment{Population: r.Track.Name, Time: time}, r.Variable, score, true})
		}
		for k, v := range r.Values {
			if math.Abs(v) > limit {
				outliers = append(outliers, Outlier{census.Moment{Population: r.Track.Name, Time: r.Time[k]}, r.Variable, math.Abs(v), false})
			}
		}
	}
	return outliers, limit
}

// firstScore judges a variable's first value, which the filter takes on trust,
// by Student's t of the first change against the later ones. A population that
// starts far from its equilibrium goes on moving, so a change that the next one
// continues scores 0. So does one that it undoes, since the second value is then the odd one.
func firstScore(p *census.Population, variable int) (time, score float64) {
	const leastLater, continued, undone = 5, 0.3, -0.6
	_, changes := p.Observations(variable)
	if len(changes) <= leastLater || changes[1]/changes[0] > continued || changes[1]/changes[0] < undone {
		return 0, 0
	}
	later := changes[1:]
	tail := distuv.StudentsT{Sigma: 1, Nu: float64(len(later))}.CDF(-min(math.Abs(changes[0])/draws.RootMeanSquare(later), 1e6))
	if math.IsNaN(tail) {
		return 0, 0
	}
	first := slices.IndexFunc(p.Values, func(row []float64) bool { return !math.IsNaN(row[variable]) })
	return p.Time[first], -distuv.UnitNormal.Quantile(max(tail, 1e-300))
}
