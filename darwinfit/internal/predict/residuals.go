package predict

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/filter"
)

// Residuals holds the errors of one-step predictions of one variable in one
// population, as normal scores.
type Residuals struct {
	Track        *filter.Track
	Variable     int
	Time, Values []float64
	// last judges the last value of a lone population's density, on which its trend and forecast rest.
	last census.Oddity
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
			if variable := f.Variables[v]; variable.IsDensity() && len(f.Tracks) == 1 {
				own[v].last = t.LastValue(v, variable.Counting == census.Whole)
			}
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
