package darwinfit

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// SeriesError is a fault in one cell, or one whole column, of a Series.
type SeriesError struct {
	// Row is the index into the Series' slices, or -1 for a whole column.
	Row int
	// Column is the column's name. It is "population" for the labels, and
	// "T SE" for the standard errors of trait T.
	Column string
	// Problem gives the cause and the remedy.
	Problem string
}

func (e *SeriesError) Error() string {
	if e.Row < 0 {
		return fmt.Sprintf("darwinfit: column %q: %s", e.Column, e.Problem)
	}
	return fmt.Sprintf("darwinfit: row %d, column %q: %s", e.Row+1, e.Column, e.Problem)
}

func faultf(row int, column, format string, args ...any) error {
	return &SeriesError{row, column, fmt.Sprintf(format, args...)}
}

// Validate returns a *SeriesError for the first fault in s: a bad value, a
// repeated or stray time, or a size past a limit. Fit also refuses a sound
// series that is too short or too flat to estimate anything from.
func (s Series) Validate() error {
	_, _, err := s.schedule()
	return err
}

func (s Series) timeName() string { return cmp.Or(s.TimeName, "time") }

func (s Series) densityName() string { return cmp.Or(s.DensityName, "density") }

func (s Series) checkShape() error {
	rows := len(s.Time)
	densities := len(s.Density)
	if s.Density == nil {
		densities = len(s.LogDensity)
	}
	const uneven = "it has %d values for %d times: give one for each row, with NaN where it is missing"
	switch {
	case rows == 0:
		return faultf(-1, s.timeName(), "the series has no rows")
	case rows > MaxRows:
		return faultf(-1, s.timeName(), "the series has %d rows and the limit is %d: fit a part of it", rows, MaxRows)
	case len(s.Traits) > MaxTraits:
		return faultf(-1, s.Traits[MaxTraits].Name, "the series has %d traits and the limit is %d: choose fewer", len(s.Traits), MaxTraits)
	case densities != rows:
		return faultf(-1, s.densityName(), uneven, densities, rows)
	case s.Population != nil && len(s.Population) != rows:
		return faultf(-1, "population", "it has %d labels for %d times: give one for each row, or none", len(s.Population), rows)
	case s.Step < 0 || !isFinite(s.Step):
		return faultf(-1, s.timeName(), "the step is %g: give a positive step, or 0 to have it worked out", s.Step)
	}
	taken := map[string]bool{"": true, "density": true, s.densityName(): true}
	for _, t := range s.Traits {
		switch {
		case taken[t.Name]:
			return faultf(-1, t.Name, "a trait needs a name of its own, other than \"density\" and the other columns' names")
		case len(t.Mean) != rows:
			return faultf(-1, t.Name, uneven, len(t.Mean), rows)
		case t.SE != nil && len(t.SE) != rows:
			return faultf(-1, t.Name+" SE", uneven, len(t.SE), rows)
		}
		taken[t.Name] = true
	}
	return nil
}

// largestValue keeps the squares of traits and log densities finite.
const largestValue = 1e100

func (s Series) checkValues() error {
	for row, time := range s.Time {
		if !(math.Abs(time) <= largestValue) {
			return faultf(row, s.timeName(), "the time is missing or not finite: give one, or remove the row")
		}
		if s.Density != nil && s.Density[row] < 0 {
			return faultf(row, s.densityName(), "%g is negative, which no count can be: correct it, or mark it as missing", s.Density[row])
		}
		if y := s.logDensity(row); math.Abs(y) > largestValue && !math.IsInf(y, -1) {
			return faultf(row, s.densityName(), "the density is infinite: correct it, or mark it as missing")
		}
		for _, t := range s.Traits {
			if math.Abs(t.Mean[row]) > largestValue {
				return faultf(row, t.Name, "%g is too large: correct it, or mark it as missing", t.Mean[row])
			}
			if t.SE != nil && (t.SE[row] < 0 || t.SE[row] > largestValue) {
				return faultf(row, t.Name+" SE", "%g cannot be a standard error: correct it, or mark it as missing", t.SE[row])
			}
		}
	}
	return nil
}

// logDensity is -Inf for a zero and NaN for a missing count.
func (s Series) logDensity(row int) float64 {
	if s.Density == nil {
		return s.LogDensity[row]
	}
	return math.Log(s.Density[row])
}

// timeline places the rows of one population on the model's steps.
type timeline struct {
	name  string
	rows  []int // in order of time
	steps []int // of each row, from the first
}

// schedule validates s, and returns its populations in an order that does not
// depend on the order of the rows, with the length of a step.
func (s Series) schedule() ([]timeline, float64, error) {
	if err := s.checkShape(); err != nil {
		return nil, 0, err
	}
	if err := s.checkValues(); err != nil {
		return nil, 0, err
	}
	lines := s.timelines()
	var intervals []float64
	for _, l := range lines {
		for k, row := range l.rows[1:] {
			interval := s.Time[row] - s.Time[l.rows[k]]
			if interval == 0 {
				return nil, 0, faultf(row, s.timeName(), "%.10g appears twice%s: keep one row for each time, "+
					"or name the column that tells the populations apart (--population)", s.Time[row], inPopulation(l.name))
			}
			intervals = append(intervals, interval)
		}
	}
	step := cmp.Or(s.Step, commonStep(intervals))
	total := 0
	for i := range lines {
		if err := s.place(&lines[i], step); err != nil {
			return nil, 0, err
		}
		total += lines[i].steps[len(lines[i].steps)-1] + 1
	}
	if total > MaxSteps {
		return nil, 0, faultf(-1, s.timeName(), "the series spans %d steps of %g and the limit is %d: fit a part of it", total, step, MaxSteps)
	}
	return lines, step, nil
}

func (s Series) timelines() []timeline {
	rows := map[string][]int{}
	for row := range s.Time {
		name := ""
		if s.Population != nil {
			name = s.Population[row]
		}
		rows[name] = append(rows[name], row)
	}
	lines := make([]timeline, 0, len(rows))
	for name, r := range rows {
		slices.SortStableFunc(r, func(a, b int) int { return cmp.Compare(s.Time[a], s.Time[b]) })
		lines = append(lines, timeline{name: name, rows: r})
	}
	// Short names come first, so that population 2 precedes population 10.
	slices.SortFunc(lines, func(a, b timeline) int {
		return cmp.Or(cmp.Compare(len(a.name), len(b.name)), cmp.Compare(a.name, b.name))
	})
	return lines
}

// An interval may miss a whole number of steps by these parts of a step: a
// little where the step is inferred, as for months written 0.08 and 0.17, and
// more where it is given, as for a census held on a different day each year.
const (
	inferredSlack = 0.02
	givenSlack    = 0.35
)

// commonStep returns the largest step that fits all the intervals. If there is
// none it returns the median interval, so that place can name a stray row.
func commonStep(intervals []float64) float64 {
	if len(intervals) == 0 {
		return 1
	}
	slices.Sort(intervals)
	median := intervals[len(intervals)/2]
	// A step far below the usual interval would turn one mistyped time into
	// a series that is nearly all gaps.
	const finest = 8
	for parts := 1.0; median/(intervals[0]/parts) < finest+0.5; parts++ {
		var span, steps float64
		for _, interval := range intervals {
			if n := math.Round(interval / intervals[0] * parts); n <= MaxGap {
				span, steps = span+interval, steps+n
			}
		}
		step := span / steps
		if !slices.ContainsFunc(intervals, func(interval float64) bool {
			return interval < (MaxGap+1)*step && math.Abs(math.Remainder(interval/step, 1)) > inferredSlack
		}) {
			return step
		}
	}
	return median
}

// place fills in l.steps.
func (s Series) place(l *timeline, step float64) error {
	slack := inferredSlack
	if s.Step > 0 {
		slack = givenSlack
	}
	l.steps = make([]int, len(l.rows))
	for k := 1; k < len(l.rows); k++ {
		row, neighbour := l.rows[k], l.rows[k-1]
		steps := (s.Time[row] - s.Time[neighbour]) / step
		whole := math.Round(steps)
		if whole > MaxGap {
			if 2*k < len(l.rows) {
				row, neighbour = neighbour, row // the stray row is on the side with fewer
			}
			return faultf(row, s.timeName(), "%.10g is %.0f steps of %g from %.10g, and the longest gap allowed is %d: "+
				"correct it if it is mistyped, or fit the two stretches as separate populations",
				s.Time[row], whole, step, s.Time[neighbour], MaxGap)
		}
		if whole < 1 || math.Abs(steps-whole) > slack {
			return faultf(row, s.timeName(), "%.10g is %.3g steps of %g after %.10g, but the model moves in whole steps: "+
				"correct the time, or give the length of a step (--step, or Series.Step)", s.Time[row], steps, step, s.Time[neighbour])
		}
		l.steps[k] = l.steps[k-1] + int(whole)
	}
	return nil
}

func inPopulation(name string) string {
	if name == "" {
		return ""
	}
	return fmt.Sprintf(" in population %q", name)
}
