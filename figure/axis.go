package figure

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
)

func finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

// scale is a linear or logarithmic plot.Normalizer that takes any value.
// plot.LogScale panics on zero.
type scale struct{ log bool }

func (s scale) holds(v float64) bool { return finite(v) && (v > 0 || !s.log) }

// forward maps v to a coordinate in which the axis is linear, and in which
// differences cannot overflow.
func (s scale) forward(v float64) float64 {
	if s.log {
		return math.Ln2 * math.Log2(max(v, 0)) // math.Log is wrong for subnormals on amd64
	}
	return v / 4
}

func (s scale) back(u float64) float64 {
	if s.log {
		return min(max(math.Exp(u), math.SmallestNonzeroFloat64), math.MaxFloat64)
	}
	return min(max(4*u, -math.MaxFloat64), math.MaxFloat64)
}

// Normalize implements plot.Normalizer.
func (s scale) Normalize(low, high, v float64) float64 {
	const far = 1e6 // beyond this, clipping loses its precision
	u := (s.forward(v) - s.forward(low)) / (s.forward(high) - s.forward(low))
	return min(max(u, -far), far)
}

// span returns n values from low to high, evenly spaced on the scale.
func (s scale) span(low, high float64, n int) []float64 {
	a, b := s.forward(low), s.forward(high)
	values := make([]float64, n)
	for i := range values {
		values[i] = s.back(a + (b-a)*(float64(i)/float64(n-1)))
	}
	values[0], values[n-1] = low, high
	return values
}

// extent returns the least and greatest values that the scale holds, or +Inf and -Inf.
func (s scale) extent(columns ...[]float64) (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, values := range columns {
		for _, v := range values {
			if s.holds(v) {
				low, high = min(low, v), max(high, v)
			}
		}
	}
	return low, high
}

// widen returns a range that can be drawn, with the given share to spare at each end.
func (s scale) widen(low, high, share float64) (float64, float64) {
	if low > high {
		return s.back(0), s.back(0) + 1
	}
	a, b := s.forward(low), s.forward(high)
	spare := share * (b - a)
	switch size := max(math.Abs(a), math.Abs(b)); {
	case s.log && b-a <= 1e-12*max(size, 1):
		spare = math.Ln2
	case !s.log && size < 1e-305:
		spare = s.forward(1)
	case b-a <= 1e-13*size:
		spare = size / 10
	case share == 0:
		return low, high
	}
	return s.back(a - spare), s.back(b + spare)
}

// ticker marks round values, as many as have room for their labels.
// plot.DefaultTicks keeps six digits, so it repeats labels on a narrow range.
type ticker struct {
	scale
	whole      bool // no marks between integers, as for years
	horizontal bool
	length     vg.Length
}

// Ticks implements plot.Ticker.
func (t ticker) Ticks(low, high float64) []plot.Tick {
	if !t.holds(low) || !t.holds(high) || low >= high {
		return nil
	}
	if t.length <= 0 {
		t.length = 3 * vg.Inch
	}
	if t.log && high/low > 4 {
		return t.logTicks(low, high)
	}
	const maxTicks = 9
	least := (high/2 - low/2) / (maxTicks / 2.0)
	if t.whole {
		least = max(least, 1)
	}
	var ticks []plot.Tick
	for exponent := int(math.Floor(math.Log10(max(least, 1e-307)))); exponent <= 308; exponent++ {
		for _, multiple := range []float64{1, 2, 5} {
			step := multiple * math.Pow10(exponent)
			if step < least {
				continue
			}
			next := multiplesOf(step, exponent, low, high)
			if len(next) < 2 && ticks != nil {
				return t.thinned(ticks, low, high)
			}
			if ticks = next; t.fits(ticks, low, high) {
				return ticks
			}
		}
	}
	return ticks
}

func multiplesOf(step float64, exponent int, low, high float64) (ticks []plot.Tick) {
	largest := max(math.Abs(low), math.Abs(high))
	first := math.Ceil(low/step - 1e-9)
	for i := range int(math.Floor(high/step+1e-9)-first) + 1 {
		v := (first + float64(i)) * step
		label := strconv.FormatFloat(v, 'f', max(0, -exponent), 64)
		if v == 0 {
			label = "0"
		} else if largest < 1e-3 || largest >= 1e6 {
			digits := int(math.Floor(math.Log10(math.Abs(v))+1e-12)) - exponent
			label = trailingZeros.ReplaceAllString(strconv.FormatFloat(v, 'e', max(0, digits), 64), "e")
		}
		ticks = append(ticks, plot.Tick{Value: min(max(v, low), high), Label: typeset(label)})
	}
	return ticks
}

// thinned keeps every second label, or every third, and so on, until they fit.
func (t ticker) thinned(ticks []plot.Tick, low, high float64) []plot.Tick {
	stride := 2
	for stride < len(ticks) && t.room(ticks[len(ticks)-1-stride], ticks[len(ticks)-1], low, high) < 0 {
		stride++
	}
	for i := range ticks {
		if i%stride != 0 {
			ticks[i].Label = ""
		}
	}
	return ticks
}

func (t ticker) logTicks(low, high float64) (ticks []plot.Tick) {
	first, last := int(math.Floor(t.forward(low)/math.Ln10)), int(math.Ceil(t.forward(high)/math.Ln10))
	for _, choice := range []struct {
		stride    int
		multiples string
	}{{1, "12357"}, {1, "125"}, {1, "13"}, {1, "1"}, {2, "1"}, {3, "1"}, {5, "1"}, {10, "1"}, {20, "1"}, {50, "1"}, {100, "1"}, {200, "1"}} {
		var next []plot.Tick
		for exponent := first; exponent <= last; exponent++ {
			for _, digit := range choice.multiples {
				v := float64(digit-'0') * math.Pow10(exponent)
				if exponent%choice.stride == 0 && low <= v*(1+1e-12) && v*(1-1e-12) <= high {
					label := strconv.FormatFloat(v, 'e', 0, 64)
					if low >= 1e-4 && high < min(1e6, 300*low) || -2 <= exponent && exponent <= 3 {
						label = strconv.FormatFloat(v, 'f', max(0, -exponent), 64)
					}
					next = append(next, plot.Tick{Value: min(max(v, low), high), Label: typeset(label)})
				}
			}
		}
		if len(next) < 2 && ticks != nil {
			return t.thinned(ticks, low, high)
		}
		if ticks = next; len(ticks) <= 9 && t.fits(ticks, low, high) {
			break
		}
	}
	return ticks
}

const labelGap vg.Length = 8

func (t ticker) fits(ticks []plot.Tick, low, high float64) bool {
	for i := 1; i < len(ticks); i++ {
		if t.room(ticks[i-1], ticks[i], low, high) < 0 {
			return false
		}
	}
	return true
}

// room returns the space between two labels, beyond what looks comfortable.
func (t ticker) room(a, b plot.Tick, low, high float64) vg.Length {
	size := vg.Length(tickFontSize)
	if t.horizontal {
		const digitWidth = 0.56
		size *= digitWidth * vg.Length(len([]rune(a.Label+b.Label))) / 2
	}
	return t.length*vg.Length(t.Normalize(low, high, b.Value)-t.Normalize(low, high, a.Value)) - size - labelGap
}

var (
	paddedExponent = regexp.MustCompile(`e\+?(-?)0*(\d)`)
	trailingZeros  = regexp.MustCompile(`\.?0*e`)
)

// typeset shortens a number's exponent and gives it true minus signs.
func typeset(number string) string {
	return strings.ReplaceAll(paddedExponent.ReplaceAllString(number, "e$1$2"), "-", "−")
}

// brief returns v to three digits, for a label.
func brief(v float64) string {
	if size := math.Abs(v); 1000 <= size && size < 1e6 {
		return typeset(strconv.FormatFloat(v, 'f', 0, 64))
	}
	return typeset(strconv.FormatFloat(v, 'g', 3, 64))
}
