package text

import (
	"fmt"
	"math"
	"strconv"
)

// Within writes v with three digits, or with as many more as it takes to
// resolve an interval of the given width.
func Within(v, width float64) string {
	if math.IsNaN(v) {
		return ""
	}
	if v >= math.MaxFloat64 {
		return "∞"
	}
	digits := 3
	if needed := math.Log10(math.Abs(v) / width); !math.IsNaN(needed) && !math.IsInf(needed, 0) {
		digits = min(max(digits, int(math.Floor(needed))+3), 10)
	}
	if size := math.Abs(v); size >= math.Pow(10, float64(digits))-0.5 && size < 1e7 {
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	return strconv.FormatFloat(v, 'g', digits, 64)
}

// Fixed writes v with the given decimals, or nothing for NaN. A number too large
// to read in full gets an exponent.
func Fixed(v float64, decimals int) string {
	const longest = 1e12
	if math.IsNaN(v) {
		return ""
	}
	if math.Abs(v) >= longest {
		return strconv.FormatFloat(v, 'g', 3, 64)
	}
	if math.Abs(v) < math.Pow10(-decimals)/2 {
		v = 0 // rather than "-0.0"
	}
	return strconv.FormatFloat(v, 'f', decimals, 64)
}

// Percent writes a share as a whole percentage, or nothing for NaN.
func Percent(share float64) string {
	if math.IsNaN(share) {
		return ""
	}
	return Fixed(100*share, 0) + "%"
}

// Time writes a time with all the digits that a user would have typed.
func Time(time float64) string { return fmt.Sprintf("%.10g", time) }

// Chance writes a probability that was estimated from a few thousand draws,
// which cannot show it to be nil.
func Chance(p float64) string {
	const resolution = 0.001
	if p < resolution {
		return "<0.1%"
	}
	return Fixed(100*p, 1) + "%"
}

// Odds writes a probability as a whole percentage that claims no certainty, or nothing for NaN.
func Odds(p float64) string {
	if p < 0.01 {
		return "below 1%"
	} else if p > 0.99 {
		return "above 99%"
	}
	return Percent(p)
}

// BayesFactor writes a Bayes factor, given its logarithm.
func BayesFactor(logFactor float64) string {
	switch factor := math.Exp(logFactor); {
	case factor > 1000:
		return "over 1,000"
	case factor < 0.001:
		return "below 0.001"
	case factor >= 10:
		return fmt.Sprintf("%.0f", factor)
	default:
		return fmt.Sprintf("%.2g", factor)
	}
}
