package prior

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/internal/expr"
)

// The likelihood takes each site's first row as given, so that row must tell the
// prior what it knows: a site that starts large is most likely large. Otherwise
// regulation would have to pay for finding every site's capacity, which a random
// walk gets for nothing. This is the problem of initial conditions in dynamic
// panels, with Wooldridge's (2005) solution:
//
//	deviation = slope × (first value − their mean) + rest
//
// sd_site is the spread of the two parts together.

// widestSlope limits the width of the slope's prior. The slope is 1 if sites
// start at their own level.
const widestSlope = 0.3

// firstValues holds the sites' first values of a variable, less their mean, with
// the regression of the sites' means on them. A site with no value has 0.
type firstValues struct {
	values []float64
	// spread is their standard deviation, over count sites, and rest that of the residuals.
	spread, count, slope, rest float64
}

func (d *decoder) firstValues(variable int) firstValues {
	f := firstValues{values: make([]float64, len(d.Populations))}
	var sites []int
	var firsts, centres []float64
	for site := range d.Populations {
		if s := d.summary(site, variable); s.count > 0 {
			sites, firsts, centres = append(sites, site), append(firsts, s.first), append(centres, s.centre)
		}
	}
	floats.AddConst(-stat.Mean(firsts, nil), firsts)
	floats.AddConst(-stat.Mean(centres, nil), centres)
	for i, site := range sites {
		f.values[site] = firsts[i]
	}
	squares := floats.Dot(firsts, firsts)
	if f.count = float64(len(sites)); squares > 0 {
		f.spread, f.slope = math.Sqrt(squares/(f.count-1)), min(max(floats.Dot(firsts, centres)/squares, 0), 1)
	}
	floats.AddScaled(centres, -f.slope, firsts)
	f.rest = draws.RootMeanSquare(centres)
	return f
}

// siteSlopePrior lets the slope move the sites by about as much as the rest does.
func siteSlopePrior(d *decoder, s model.Slot) expr.Node {
	first := d.firstValues(s.Variable)
	slope := d.score(s).Scale(min(max(first.rest, leastSiteSD(d.Slots[s.Of]))/first.spread, widestSlope)).Shift(first.slope)
	return slope.Mul(d.theta(s.Variable)).Scale(d.Slots[s.Of].Size)
}

func siteRestPrior(d *decoder, s model.Slot) expr.Node {
	return model.LogNormal(d.score(s), max(d.firstValues(s.Variable).rest, leastSiteSD(d.Slots[s.Of])), siteWidth)
}

// wholeSpread is sd_site where sites follow their first values. The spread of
// those is itself known only from the sites at hand: the log of a standard
// deviation from n values has a variance of about 1/(2(n − 1)).
func (d *decoder) wholeSpread(s model.Slot) expr.Node {
	first := d.firstValues(s.Variable)
	explained := model.LogNormal(d.inputs[d.At(s.Key, model.AllSites)], 1, 1/math.Sqrt(2*max(first.count-1, 1))).Mul(d.orZero(d.SpreadOf(model.SiteSlope, s.Of))).Scale(first.spread)
	return explained.Square().Add(d.orZero(d.SpreadOf(model.SiteRest, s.Of)).Square()).Sqrt()
}

func leastSiteSD(s model.Slot) float64 {
	if s.Kind == model.Optimum {
		return leastTraitSD
	}
	return leastSizeSD
}
