package join

import (
	"math"
	"slices"
	"time"

	"github.com/darwinlab/darwinlab/data/internal/calendar"
)

// Lengths of time, in seconds.
const (
	day           = 24 * 60 * 60
	week          = 7 * day
	shortestMonth = 28 * day
	meanMonth     = calendar.DaysPerYear / 12 * day
	yearly        = 300 * day // Rows that are usually this far apart are one a year.
)

func dateOf(seconds float64) time.Time { return time.Unix(int64(seconds), 0).UTC() }

// tile gives a covariate's dated rows the spans that they stand for. A table of
// months may date each by one day, and a table of hours by one moment.
func (s *Source) tile() {
	if !s.dated || s.Role != Covariate {
		return
	}
	var gaps []float64
	monthly, spelt := true, false
	for _, rows := range s.readings {
		for i, r := range rows {
			spelt = spelt || r.to-r.from > day
			if i > 0 && r.from > rows[i-1].from {
				gaps = append(gaps, r.from-rows[i-1].from)
				monthly = monthly && monthOf(r.from, 1) != monthOf(rows[i-1].from, 1)
			}
		}
	}
	if s.spacing = math.Inf(1); gaps == nil {
		s.divided, s.tiled = spelt, spelt && s.hasDays()
		return
	}
	slices.Sort(gaps)
	// Rows that are absent must not make the others count for more in a sum.
	switch s.spacing = gaps[len(gaps)/2]; {
	case spelt:
		s.spacing = gaps[0]
	case s.adds():
		s.spacing = gaps[len(gaps)/10]
	}
	s.divided = spelt || s.spacing < yearly
	// Where absent rows are zeros, the spacing tells nothing.
	if s.tiled = !s.zeroFill && (s.spacing < yearly || spelt && s.hasDays()); !s.tiled || s.spacing >= yearly {
		return
	}
	for _, rows := range s.readings {
		s.widen(rows, monthly && s.spacing >= shortestMonth)
	}
}

// widen makes each row last for the usual spacing, or until the next row if that
// comes within half as long again.
func (s *Source) widen(rows []reading, monthly bool) {
	for i, r := range rows {
		switch {
		case monthly:
			span := monthOf(r.from, int(math.Round(s.spacing/meanMonth)))
			r.from, r.to = float64(span.Start.Unix()), max(r.to, float64(span.End.Unix()))
		case s.spacing >= day:
			r.from = day * math.Floor(r.from/day)
			r.to = max(r.to, r.from+day*math.Round(s.spacing/day))
		default:
			r.to = max(r.to, r.from+s.spacing)
		}
		rows[i] = r
	}
	for i := 1; i < len(rows); i++ {
		if r := &rows[i-1]; rows[i].from-r.from < 1.5*(r.to-r.from) && rows[i].from > r.from {
			r.to = rows[i].from
		}
	}
}

// monthOf returns n months, from the start of that in which a moment falls.
func monthOf(seconds float64, n int) calendar.Span {
	year, month, _ := dateOf(seconds).Date()
	return calendar.Months(year, month, n)
}
