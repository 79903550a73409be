// Package units finds the standard units in which a fit works. They come from
// the data, so a change of the data's units changes nothing else.
package units

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
)

// Axis is the origin and unit of a quantity.
type Axis struct {
	Centre, Scale float64
}

// Standard converts a value to standard units. Rounding it hides the last bits,
// which do depend on the data's units and would send the chains down different paths.
func (a Axis) Standard(v float64) float64 { return coarsen((v - a.Centre) / a.Scale) }

// Variance converts a variance to standard units.
func (a Axis) Variance(v float64) float64 {
	sd := coarsen(math.Sqrt(v) / a.Scale)
	return sd * sd
}

// Natural converts a value from standard units.
func (a Axis) Natural(v float64) float64 { return a.Centre + a.Scale*v }

func (a Axis) valid() bool { return draws.Finite(a.Centre) && positive(a.Scale) }

func positive(v float64) bool { return v > 0 && draws.Finite(v) }

func coarsen(v float64) float64 { return math.Round(v*0x1p26) * 0x1p-26 }

// coarsenSize is coarsen for positive numbers of any magnitude.
func coarsenSize(v float64) float64 { return math.Exp(math.Round(math.Log(v)*0x1p10) * 0x1p-10) }

// Variable holds a variable's axis, and the sizes on which its default priors
// are built. The axis of ln density has the log of the mean density as its
// centre, and a scale of 1.
type Variable struct {
	Axis
	// Change is its typical change in one step, in standard units.
	Change float64
	// Spread is the standard deviation of a density over its mean.
	Spread float64
	// Follows holds its covariance with each driver, in standard units.
	Follows []float64
}

// Frame holds the standard units of one census.
type Frame struct {
	Variables []Variable
	// Drivers has an axis for each driver that Measure was given.
	Drivers []Axis
}

// Identity returns the frame that leaves every value as it is.
func Identity(variables, drivers int) Frame {
	return Frame{
		Variables: slices.Repeat([]Variable{{Axis: Axis{Scale: 1}, Change: 1, Spread: 1, Follows: make([]float64, drivers)}}, variables),
		Drivers:   slices.Repeat([]Axis{{Scale: 1}}, drivers),
	}
}

// Valid reports that the frame has the given sizes, and can be computed with.
func (f Frame) Valid(variables, drivers int) bool {
	return len(f.Variables) == variables && len(f.Drivers) == drivers &&
		!slices.ContainsFunc(f.Drivers, func(a Axis) bool { return !a.valid() }) &&
		!slices.ContainsFunc(f.Variables, func(v Variable) bool {
			return !v.valid() || !positive(v.Change) || !positive(v.Spread) || len(v.Follows) != drivers
		})
}

// Measure returns the frame of a census. With bySite, spreads are those within
// populations.
func Measure(c *census.Census, drivers []census.Driver, bySite bool) Frame {
	f := Identity(len(c.Variables), len(drivers))
	for j, d := range drivers {
		f.Drivers[j] = driverAxis(c, d)
	}
	for i, v := range c.Variables {
		all, changes := c.Observations(i)
		groups := [][]float64{all}
		if bySite {
			groups = nil
			for k := range c.Populations {
				if values, _ := c.Populations[k].Observations(i); values != nil {
					groups = append(groups, values)
				}
			}
		}
		unit := &f.Variables[i]
		centre, spread := locate(groups, v.IsDensity())
		if unit.Centre = centre; v.IsDensity() {
			unit.Spread = coarsenSize(spread)
		} else {
			unit.Scale = spread
		}
		unit.Follows = covariances(c, i, unit.Scale, drivers)
		unit.Change = coarsenSize(draws.RootMeanSquare(changes) / unit.Scale)
	}
	return f
}

// Centres returns the axes that centre the drivers as Measure does, and keep
// their units. They are for a census whose one population has no rows yet.
func Centres(c *census.Census, drivers []census.Driver) (axes []Axis) {
	for _, d := range drivers {
		centre := float64(c.End()) / 2
		if d.Covariate != census.Calendar {
			centre = c.Populations[0].Covariates[d.Covariate].Level
		}
		axes = append(axes, Axis{centre, 1})
	}
	return axes
}

// Centre returns the mean of a trait's values, or the log of the mean of the
// densities whose logarithms are given. About that arithmetic mean, growth and
// competition are uncorrelated.
func Centre(values []float64, density bool) float64 {
	if density {
		return floats.LogSumExp(values) - math.Log(float64(len(values)))
	}
	return stat.Mean(values, nil)
}

// locate returns the mean of the groups' centres, weighted by their sizes, and the
// pooled standard deviation within them: of a trait, or of density over its mean.
func locate(groups [][]float64, density bool) (centre, spread float64) {
	var squares, freedom float64
	total := float64(len(slices.Concat(groups...)))
	for _, values := range groups {
		own := Centre(values, density)
		centre += own * (float64(len(values)) / total)
		if density {
			values = slices.Clone(values)
			for i, y := range values {
				values[i] = math.Exp(y - own)
			}
		}
		if n := float64(len(values)); n > 1 {
			squares, freedom = squares+(n-1)*stat.Variance(values, nil), freedom+n-1
		}
	}
	return centre, math.Sqrt(squares / freedom)
}

// driverAxis centres a covariate on its mean over the fitted rows, and time on
// its middle. The scale of a constant covariate is 0.
func driverAxis(c *census.Census, d census.Driver) Axis {
	if d.Covariate == census.Calendar {
		end := float64(c.End())
		return Axis{Centre: end / 2, Scale: (end + 1) / math.Sqrt(12)}
	}
	var values []float64
	for i := range c.Populations {
		for k := range c.Populations[i].Time {
			values = append(values, c.Populations[i].Drive(d, k))
		}
	}
	mean, sd := stat.MeanStdDev(values, nil)
	if !(sd > 1e-12*math.Abs(mean)) {
		sd = 0
	}
	return Axis{mean, sd}
}

// covariances returns that of a variable of the given scale with each driver in
// standard units, within populations.
func covariances(c *census.Census, variable int, scale float64, drivers []census.Driver) []float64 {
	const widestLog = 3 // a simulated collapse is far from lognormal
	all := make([]float64, len(drivers))
	for j, d := range drivers {
		var x, y []float64
		for i := range c.Populations {
			p, first := &c.Populations[i], len(x)
			for k, row := range p.Values {
				if !math.IsNaN(row[variable]) {
					x, y = append(x, row[variable]), append(y, p.Drive(d, k))
				}
			}
			floats.AddConst(-stat.Mean(x[first:], nil), x[first:])
		}
		if r := stat.Correlation(x, y, nil) * min(stat.StdDev(x, nil)/scale, widestLog); !math.IsNaN(r) {
			all[j] = math.Round(r*0x1p10) * 0x1p-10
		}
	}
	return all
}
