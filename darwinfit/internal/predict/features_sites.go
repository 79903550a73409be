package predict

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
)

// TypicalChange names the feature that is checked at each site.
const TypicalChange = "typical one-step change"

func siteFeatures() []feature {
	return []feature{{name: TypicalChange, of: func(s series, v, _ int) float64 {
		before, after := s.lagged(v, v, 1)
		return floats.Distance(before, after, 2) / math.Sqrt(float64(len(before)))
	}}}
}

// jointFeatures are those that only several populations have.
func jointFeatures(c *census.Census) []feature {
	return []feature{
		{name: "correlation of changes between sites", unitless: true, of: func(s series, v, _ int) float64 {
			// Over the pairs of one step, Σ a·b = ((Σa)² − Σa²)/2.
			var products, squares float64
			for _, step := range s.steps(c, v) {
				changes := floats.SubTo(make([]float64, len(step.after)), step.after, step.before)
				sum, own := floats.Sum(changes), floats.Dot(changes, changes)
				products, squares = products+sum*sum-own, squares+own*float64(len(changes)-1)
			}
			return products / squares
		}},
		{name: "typical one-step change in the total", densityOnly: true, of: func(s series, v, _ int) float64 {
			var changes []float64
			for _, step := range s.steps(c, v) {
				changes = append(changes, floats.LogSumExp(step.after)-floats.LogSumExp(step.before))
			}
			if changes == nil {
				return math.NaN()
			}
			return draws.RootMeanSquare(changes)
		}},
	}
}

// crossing holds a variable in the populations that were measured at both ends of a step.
type crossing struct{ before, after []float64 }

// steps returns the calendar steps that several populations cross.
func (s series) steps(c *census.Census, v int) []crossing {
	var all []crossing
	index := map[int]int{}
	for site, rows := range s {
		for k := 1; k < len(rows); k++ {
			if math.IsNaN(rows[k-1][v] + rows[k][v]) {
				continue
			}
			step := c.Populations[site].First + k
			if _, known := index[step]; !known {
				index[step], all = len(all), append(all, crossing{})
			}
			at := &all[index[step]]
			at.before, at.after = append(at.before, rows[k-1][v]), append(at.after, rows[k][v])
		}
	}
	return draws.Pick(all, func(i int) bool { return len(all[i].before) > 1 })
}
