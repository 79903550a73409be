package census

import (
	"math"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/internal/text"
)

// The least data that can be fitted.
const (
	// MinChanges is the fewest changes from one count to the next.
	MinChanges     = 3
	minTraitValues = 3
)

// CheckEstimable returns a *Fault if the data are too short or too flat to fit.
func (c *Census) CheckEstimable() error {
	for i, v := range c.Variables {
		values, changes := c.Observations(i)
		name, lost := v.Title(), "b0, c0 and the noise"
		if !v.IsDensity() {
			lost = strings.ReplaceAll("w[T], kappa[T], optimum[T] and sigma[T]", "T", v.Key)
		}
		switch flat := len(changes) > 0 && draws.RootMeanSquare(changes) <= 1e-12*max(math.Abs(values[0]), 1e-100); {
		case v.IsDensity() && len(changes) < MinChanges:
			return Faultf(-1, name, "%s show %s from one count to the next, so %s cannot be estimated: "+
				"at least %d counts of one population are needed, and 20 or more to learn much",
				text.Plural(len(values), "count"), text.Plural(len(changes), "change"), lost, MinChanges+1)
		case len(values) < minTraitValues || len(changes) == 0:
			return Faultf(-1, name, "it has %s, so %s cannot be estimated: give at least %d from one population, or leave the trait out",
				text.Plural(len(values), "value"), lost, minTraitValues)
		case flat && v.IsDensity():
			return Faultf(-1, name, "it is constant through time, so %s cannot be estimated", lost)
		case flat:
			return Faultf(-1, name, "it is constant through time, so %s cannot be estimated: leave the trait out", lost)
		}
	}
	return nil
}

// CheckDistinctTraits returns a *Fault if one trait is another in other units.
// The two would have the same noise, which leaves a posterior too thin to sample.
func (c *Census) CheckDistinctTraits() error {
	const same, leastRows = 1 - 1e-9, 6
	for _, density := range c.Densities() {
		traits := c.Traits(density)
		for i, a := range traits {
			for _, b := range traits[:i] {
				var x, y []float64
				for _, p := range c.Populations {
					for _, row := range p.Values {
						if !math.IsNaN(row[a] + row[b]) {
							x, y = append(x, row[a]), append(y, row[b])
						}
					}
				}
				if len(x) >= leastRows && math.Abs(stat.Correlation(x, y, nil)) > same {
					return Faultf(-1, c.Variables[a].Name, "it is %s over again, in other units: leave one of the two out", c.Variables[b].Name)
				}
			}
		}
	}
	return nil
}
