package ruler

import (
	"fmt"
	"testing"
	"time"

	"gonum.org/v1/plot/vg"
)

func TestDatesAreMarkedAtTheirOwnValues(t *testing.T) {
	days := Calendar{DayZero: time.Date(2001, time.May, 14, 0, 0, 0, 0, time.UTC)}
	for _, c := range []struct {
		calendar  Calendar
		low, high float64
		want      string
	}{
		{days, -0.1, 2.1, "[{0 2001-05-14} {1 2001-05-15} {2 2001-05-16}]"},
		{days, 0, 100, "[{18 2001-06} {48 2001-07} {79 2001-08}]"},
		{days, 0, 6000, "[{232 2002} {962 2004} {1693 2006} {2423 2008} {3154 2010} {3884 2012} {4615 2014} {5345 2016}]"},
		{Calendar{Years: true}, 2003.2, 2004.8, "[{2003.5 2003-07} {2004 2004-01} {2004.5 2004-07}]"},
		{days, 0, 1e300, fmt.Sprint(Ticker{Horizontal: true, Length: 4 * vg.Inch}.Ticks(0, 1e300))},
	} {
		if got := fmt.Sprint(Ticker{Calendar: c.calendar, Horizontal: true, Length: 4 * vg.Inch}.Ticks(c.low, c.high)); got != c.want {
			t.Errorf("from %g to %g the ticks are %s, want %s", c.low, c.high, got, c.want)
		}
	}
}
