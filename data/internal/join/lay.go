package join

import (
	"fmt"
	"math"
	"slices"
	"sort"
	"time"

	"github.com/darwinlab/darwinlab/data/internal/calendar"
	"github.com/darwinlab/darwinlab/data/internal/lex"
	"github.com/darwinlab/darwinlab/data/internal/phrase"
	"github.com/darwinlab/darwinlab/data/internal/table"
)

const (
	// usualCover is the share of a period that a mean or an extreme needs.
	usualCover = 0.8
	// stepSlack is the share of a step by which rounded times may be off.
	stepSlack = 0.02
)

// A Layer is a source on the steps of one series.
type Layer struct {
	*Source
	clock calendar.Clock
	taken map[period]summary // Sites often share a table.
	used  map[Labels][]bool
	// The times at which some values were lacking, and those at which too many were.
	partial, lost []float64
}

// A period is a site's share of the source's axis of time.
type period struct {
	key      Labels
	from, to float64
}

// On returns the source's layer for a series, if it can be laid on that clock.
func (s *Source) On(k calendar.Clock) (*Layer, error) {
	switch {
	case s.dated && k.Per == "":
		return nil, fmt.Errorf("%s has dates, but the series' times are neither dates nor years: number its rows as the series' are", s.table)
	case !s.dated && k.Per == calendar.PerDay:
		return nil, fmt.Errorf("the series has dates, but %s has none: name its dates with --join-time (Join.Time in Go)", s.table)
	case s.hasDays() && k.Per != calendar.PerYear:
		return nil, fmt.Errorf("the window %q is a part of a year, but the series is not yearly: leave out its days, or give --per year", s.Name)
	case s.hasDays() && !s.divided:
		return nil, fmt.Errorf("the window %q is a part of a year, but %s has no days or months: name their columns, as in --join-time year,month,day", s.Name, s.table)
	case s.years != 0 && k.Per == calendar.PerMonth && s.adds():
		return nil, fmt.Errorf("%s has %q for whole years, but the series is monthly: give it for each month, or give --per year", s.table, s.Name)
	}
	return &Layer{Source: s, clock: k, taken: map[period]summary{}, used: map[Labels][]bool{}}, nil
}

// period returns the time from which a stock's value for a step is taken.
func (l *Layer) period(of Labels, from, to float64) period {
	var p period
	for k, column := range l.keys {
		if column != "" {
			p.key[k] = lex.Likeness(of[k])
		}
	}
	switch slack := stepSlack * (to - from); {
	case l.hasDays():
		start, end := l.span(int(math.Round(from)), l.clock.YearStart)
		p.from, p.to = float64(start.Unix()), float64(end.Unix())
	case l.dated:
		p.from, p.to = float64(l.clock.Date(from).Unix()), float64(l.clock.Date(to).Unix())
	case l.years != 0 && l.clock.Per == calendar.PerMonth:
		p.from = calendar.Clock{Per: calendar.PerYear, YearStart: l.years}.Time(l.clock.Date(from))
		p.to = p.from + 1
	default:
		p.from, p.to = from-slack, to-slack
	}
	return p
}

// Value returns a stock's value for the step from one time to the next, or NaN.
func (l *Layer) Value(of Labels, from, to float64) (float64, error) {
	p := l.period(of, from, to)
	if l.readings[p.key] == nil && (l.Role != Removals || !l.zeroFill) {
		which, remedy := "", "and give each some values"
		for k, column := range l.keys {
			if column != "" {
				which += fmt.Sprintf(" for %s %s", column, phrase.Quote(of[k]))
			}
		}
		if l.Role == Removals {
			remedy = fmt.Sprintf("or if none was taken there, give --zero-fill %s (Columns.ZeroFill in Go)", l.Name)
		}
		return 0, fmt.Errorf("%s has no value of %q%s: spell the labels alike in both tables, %s", l.table, l.Name, which, remedy)
	}
	all, known := l.taken[p]
	if !known {
		var err error
		if all, err = l.summarise(p); err != nil {
			return 0, err
		}
		l.taken[p] = all
	}
	whole := all.weight + all.lacking
	if l.tiled {
		whole = p.to - p.from
	}
	const rounding = 1e-9
	switch cover := all.weight / whole; {
	case l.zeroFill && l.Role == Covariate && l.isRecorded(p), l.zeroFill && l.Role != Covariate && all.n > 0:
		return all.total, nil
	case all.n == 0:
		return math.NaN(), nil
	case cover < l.cover-rounding:
		l.lost = append(l.lost, from)
		return math.NaN(), nil
	case cover < 1-rounding:
		l.partial = append(l.partial, from)
		all.total *= whole / all.weight
	}
	switch {
	case l.adds():
		return all.total, nil
	case l.summary == "min":
		return all.least, nil
	case l.summary == "max":
		return all.most, nil
	}
	return all.mean(), nil
}

// isRecorded reports whether a period lies within the calendar years of a site's rows.
func (l *Layer) isRecorded(p period) bool {
	rows := l.readings[p.key]
	first, last := rows[0].from, rows[len(rows)-1].middle()
	if !l.dated {
		return p.to > first && p.from <= last
	}
	return dateOf(p.from).Year() >= dateOf(first).Year() && dateOf(p.to-1).Year() <= dateOf(last).Year()
}

// summarise takes each row by the share of its span that lies in the period. If
// rows are moments, such as catches, each goes whole to where its middle falls.
func (l *Layer) summarise(p period) (all summary, err error) {
	rows := l.readings[p.key]
	if l.used[p.key] == nil {
		l.used[p.key] = make([]bool, len(rows))
	}
	times := 0.0
	edges := func(r reading) (from, to float64) {
		if l.tiled {
			return r.from, math.Nextafter(r.to, r.from)
		}
		return r.middle(), r.middle()
	}
	for i := sort.Search(len(rows), func(i int) bool { _, to := edges(rows[i]); return to >= p.from }); i < len(rows); i++ {
		r := rows[i]
		if from, _ := edges(r); from >= p.to {
			break
		}
		inside, length := min(r.to, p.to)-max(r.from, p.from), r.to-r.from
		if inside < length && length > 2*week && (l.adds() || l.hasDays()) && !math.IsNaN(r.value) {
			return all, l.splits(r, p)
		}
		if l.used[p.key][i] = true; l.tiled {
			all.add(r.value, inside, inside/length)
		} else {
			all.add(r.value, 1, 1)
		}
		if i == 0 || r.from != rows[i-1].from {
			times++
		}
	}
	if l.years != 0 && l.adds() && times > 0 { // A step of several years needs each, as far as the table goes.
		all.lacking += max(0, math.Floor(min(p.to, rows[len(rows)-1].from+1)-math.Ceil(p.from)+0.5)-times)
	}
	return all, nil
}

// splits refuses to share out a long row, which may have had all its rain in a day.
func (l *Layer) splits(r reading, p period) error {
	row, days := daysBetween(r.from, r.to), daysBetween(p.from, p.to)
	if l.hasDays() {
		return fmt.Errorf("the window %q (%s) splits a month or another long row of %s (%s): name whole months", l.Name, days, l.table, row)
	}
	return fmt.Errorf("%s has one value of %q for %s, which the step of %s splits: give a --year-start or --per that keeps it whole", l.table, l.Name, row, days)
}

func daysBetween(from, to float64) string {
	return dateOf(from).Format(time.DateOnly) + " to " + dateOf(max(from, to-1)).Format(time.DateOnly)
}

// A summary is that of the values in a period.
type summary struct {
	n                  int
	weight, lacking    float64 // of the values, and of the rows with none
	unit, weighted     float64 // a weight that keeps the others whole, and Σ value × weight/unit
	total, least, most float64
}

// add takes in a value, of which only a share belongs to the total.
func (s *summary) add(value, weight, share float64) {
	if math.IsNaN(value) {
		s.lacking += weight
		return
	}
	if s.n == 0 {
		s.unit, s.least, s.most = min(weight, day), value, value
	}
	s.n, s.weight = s.n+1, s.weight+weight
	// The conversions keep a processor from fusing the products with the sums.
	s.weighted, s.total = s.weighted+float64(value*(weight/s.unit)), s.total+float64(value*share)
	s.least, s.most = min(s.least, value), max(s.most, value)
}

// mean is exact where the values are all the same.
func (s summary) mean() float64 {
	if s.n > 0 && s.least == s.most {
		return s.least
	}
	return s.weighted / (s.weight / s.unit)
}

// Describe notes what was joined to what: the span and the values that one step of
// one stock took, and what was left out. shared says that there are several stocks.
func (l *Layer) Describe(t table.Table, of Labels, from, to float64, shared bool) {
	how := "added up over each step"
	if l.Role == Covariate {
		how = "as " + l.String()
	}
	p := l.period(of, from, to)
	span := ""
	if l.dated {
		span = daysBetween(p.from, p.to) + ", "
	}
	how += fmt.Sprintf(" (for %s, %swith %s)", l.clock.Label(from), span, phrase.Plural(l.taken[p].n, "value"))
	if keys := slices.DeleteFunc(slices.Clone(l.keys[:]), func(name string) bool { return name == "" }); len(keys) > 0 {
		how += ", matched on " + phrase.QuoteAll(keys)
	} else if shared {
		how += ", the same for all rows of one time"
	}
	t.Note("%q comes from %s, %s. %s", l.Name, l.table, how, l.extent())
	l.describeOrder(t)

	if len(l.partial) > 0 {
		rule := "they were left out"
		if l.adds() {
			rule = "the mean of the others stands in for them"
		}
		t.Note("%q lacks some values in %s: %s.", l.Name, l.clock.Labels(l.partial), rule)
	}
	if len(l.lost) > 0 {
		t.Note("%q was taken as missing in %s, where %s.", l.Name, l.clock.Labels(l.lost), l.shortfall())
	}
}

// describeOrder speaks of removals and windows that may come before their year's
// count, since a fit has them act after it.
func (l *Layer) describeOrder(t table.Table) {
	k := l.clock
	remedy := fmt.Sprintf("give --year-start %s (Columns.YearStart in Go)", k.Counted)
	switch {
	case l.hasDays() && k.Counted == 0 && k.YearStart == 0 && l.to.Month() <= time.April: // Few counts come before a winter's end.
		t.Note("%q acts on growth after the count of its own year. If it comes before that count and should act on it, "+
			"give the month of the counts as --year-start (Columns.YearStart in Go).", l.Name)
	case l.hasDays() && k.Counted != 0 && k.Precedes(l.to.Month(), k.Counted):
		t.Note("%q ends before its year's count, but acts on growth only after it. If it should act on that count, %s.", l.Name, remedy)
	case l.Role == Removals && l.dated && k.Counted != 0:
		first := math.Inf(1)
		for key, used := range l.used {
			for i, r := range l.readings[key] {
				// New Year's Day often stands for a whole year.
				if date := dateOf(r.middle()); used[i] && math.Abs(r.value) > 0 && date.YearDay() > 1 && k.Precedes(date.Month(), k.Counted) {
					first = min(first, r.middle())
				}
			}
		}
		if !math.IsInf(first, 1) {
			t.Warn("some of %q, as on %s, came before that year's count, but was taken as after it. To add it up from one count to the next, %s.",
				l.Name, dateOf(first).Format(time.DateOnly), remedy)
		}
	}
}

// Empty returns the error for a layer that has given no value.
func (l *Layer) Empty() error {
	if len(l.lost) > 0 {
		return fmt.Errorf("%s gives %q for none of the series' times. In %s, %s", l.table, l.Name, l.clock.Labels(l.lost), l.shortfall())
	}
	return fmt.Errorf("%s gives %q for none of the series' times: check the times of both. %s", l.table, l.Name, l.extent())
}

// shortfall says why a period with some values may be missing, and what to give if it should not be.
func (l *Layer) shortfall() string {
	switch {
	case l.Role != Covariate:
		return fmt.Sprintf("some of its record is lacking: give --zero-fill %s if that means zero (Columns.ZeroFill in Go)", l.Name)
	case l.cover == 1 && l.adds():
		return fmt.Sprintf("its sum lacks some values: give --cover 0.8 to scale up a sum that has four fifths of them, "+
			"or --zero-fill %s if the others are zeros (Columns.Cover and ZeroFill in Go)", l.Name)
	}
	return fmt.Sprintf("under %.3g%% of the time has a value: --cover sets that share (Columns.Cover in Go)", 100*l.cover)
}

// extent says what the source's values cover, and how many were not used.
func (l *Layer) extent() string {
	first, last, longest, values, unused := math.Inf(1), math.Inf(-1), 0.0, 0, 0
	for key, used := range l.used {
		for i, r := range l.readings[key] {
			if !math.IsNaN(r.value) {
				first, last, longest, values = min(first, r.from), max(last, r.to), max(longest, r.to-r.from), values+1
				if !used[i] {
					unused++
				}
			}
		}
	}
	if values == 0 {
		return "It has no values for this series."
	}
	span := phrase.FormatNumber(first) + " to " + phrase.FormatNumber(last)
	if l.dated {
		span = daysBetween(first, last)
	}
	each := ""
	if l.tiled {
		each = ", each for " + lengthInWords(min(longest, l.spacing))
	}
	return fmt.Sprintf("It has %s from %s%s; %d fell in no step or window.", phrase.Plural(values, "value"), span, each, unused)
}

func lengthInWords(seconds float64) string {
	for _, unit := range []struct {
		name   string
		length float64
	}{{"month", meanMonth}, {"week", week}, {"day", day}, {"hour", 3600}} {
		if n := math.Round(seconds / unit.length); n >= 1 && math.Abs(seconds/unit.length-n) < 0.09 {
			return phrase.Plural(int(n), unit.name)
		}
	}
	return phrase.Plural(int(math.Round(seconds/60)), "minute")
}
