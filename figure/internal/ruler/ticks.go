package ruler

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
)

// Ticker marks round values, as many as have room for their labels.
// plot.DefaultTicks keeps six digits, so it repeats labels on a narrow range.
type Ticker struct {
	Scale
	Calendar   Calendar
	Whole      bool // no marks between integers, as for years
	Horizontal bool
	Length     vg.Length
}

const maxTicks = 9

// Ticks implements plot.Ticker.
func (t Ticker) Ticks(low, high float64) []plot.Tick {
	if !t.Holds(low) || !t.Holds(high) || low >= high {
		return nil
	}
	if t.Length <= 0 {
		t.Length = 3 * vg.Inch
	}
	if t.Log && high/low > 4 {
		return t.logTicks(low, high)
	}
	if t.Calendar.Dated(low, high) {
		return t.dateTicks(low, high)
	}
	least := (high/2 - low/2) / (maxTicks / 2.0)
	if t.Whole {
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
func (t Ticker) thinned(ticks []plot.Tick, low, high float64) []plot.Tick {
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

func (t Ticker) logTicks(low, high float64) (ticks []plot.Tick) {
	first, last := int(math.Floor(t.Forward(low)/math.Ln10)), int(math.Ceil(t.Forward(high)/math.Ln10))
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
		if ticks = next; len(ticks) <= maxTicks && t.fits(ticks, low, high) {
			break
		}
	}
	return ticks
}

const labelGap vg.Length = 8

func (t Ticker) fits(ticks []plot.Tick, low, high float64) bool {
	for i := 1; i < len(ticks); i++ {
		if t.room(ticks[i-1], ticks[i], low, high) < 0 {
			return false
		}
	}
	return true
}

// room returns the space between two labels, beyond what looks comfortable.
func (t Ticker) room(a, b plot.Tick, low, high float64) vg.Length {
	size := vg.Length(TickFontSize)
	if t.Horizontal {
		const digitWidth = 0.56
		size *= digitWidth * vg.Length(len([]rune(a.Label+b.Label))) / 2
	}
	return t.Length*vg.Length(t.Normalize(low, high, b.Value)-t.Normalize(low, high, a.Value)) - size - labelGap
}

var (
	paddedExponent = regexp.MustCompile(`e\+?(-?)0*(\d)`)
	trailingZeros  = regexp.MustCompile(`\.?0*e`)
)

// typeset shortens a number's exponent and gives it true minus signs.
func typeset(number string) string {
	return strings.ReplaceAll(paddedExponent.ReplaceAllString(number, "e$1$2"), "-", "−")
}

// Brief returns v to three digits, for a label.
func Brief(v float64) string {
	if size := math.Abs(v); 1000 <= size && size < 1e6 {
		return typeset(strconv.FormatFloat(v, 'f', 0, 64))
	}
	return typeset(strconv.FormatFloat(v, 'g', 3, 64))
}

// TickFontSize is the size of a tick's label, in points.
const TickFontSize = 9.5
