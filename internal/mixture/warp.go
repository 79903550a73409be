package mixture

import (
	"math"
	"slices"
)

// driverLimit caps, in standard deviations, how far a warp extrapolates.
const driverLimit = 5

// Warp straightens curved ridges and funnels, which no few ellipses can
// follow. Taking the coordinates in some order, it replaces each by its
// residual from a regression on those before, whose mean may be quadratic and
// whose spread may be log-linear. A nil Warp changes nothing.
type Warp []Link

// Link is the regression of one coordinate on the standardised ones before it.
type Link struct {
	Index      int
	Centre, SD float64 // standardise the coordinate
	Intercept  float64
	Slopes     []float64
	Products   []Term
	Spreads    []Term // of the log spread, with J unused
}

// Term is a coefficient of coordinates I and J, counted in the warp's order.
type Term struct {
	I, J        int
	Coefficient float64
}

func limited(u float64) float64 { return min(max(u, -driverLimit), driverLimit) }

func (l *Link) predict(u []float64) (mean, logSpread float64) {
	mean = l.Intercept
	for j, v := range u[:len(l.Slopes)] {
		mean += l.Slopes[j] * v
	}
	for _, t := range l.Products {
		mean += t.Coefficient * limited(u[t.I]) * limited(u[t.J])
	}
	for _, t := range l.Spreads {
		logSpread += t.Coefficient * limited(u[t.I])
	}
	return mean, logSpread
}

// Straighten replaces a point by its residuals, and returns the log of the
// factor by which that stretches volumes, apart from LogStretch. It uses
// scratch, which is as long as x.
func (w Warp) Straighten(x, scratch []float64) (logStretch float64) {
	for k := range w {
		l := &w[k]
		mean, logSpread := l.predict(scratch)
		scratch[k] = (x[l.Index] - l.Centre) / l.SD
		x[l.Index] = scratch[k] - mean
		if l.Spreads != nil {
			x[l.Index] *= math.Exp(-logSpread)
			logStretch -= logSpread
		}
	}
	return logStretch
}

// Bend undoes Straighten, and returns what Straighten would.
func (w Warp) Bend(y, scratch []float64) (logStretch float64) {
	for k := range w {
		l := &w[k]
		mean, logSpread := l.predict(scratch)
		residual := y[l.Index]
		if l.Spreads != nil {
			residual *= math.Exp(logSpread)
			logStretch -= logSpread
		}
		scratch[k] = mean + residual
		y[l.Index] = l.Centre + l.SD*scratch[k]
	}
	return logStretch
}

// LogStretch returns the part of the log stretch that is the same everywhere.
func (w Warp) LogStretch() float64 {
	var sum float64
	for _, l := range w {
		sum -= math.Log(l.SD)
	}
	return sum
}

// StraightenAll returns many points straightened, and the whole log stretch at each.
func (w Warp) StraightenAll(columns [][]float64) (straight [][]float64, logStretches []float64) {
	logStretches = make([]float64, len(columns[0]))
	if w == nil {
		return columns, logStretches
	}
	for _, c := range columns {
		straight = append(straight, slices.Clone(c))
	}
	x, scratch, constant := make([]float64, len(w)), make([]float64, len(w)), w.LogStretch()
	for p := range logStretches {
		for i, c := range columns {
			x[i] = c[p]
		}
		logStretches[p] = constant + w.Straighten(x, scratch)
		for i, c := range straight {
			c[p] = x[i]
		}
	}
	return straight, logStretches
}
