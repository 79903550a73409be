package census

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/darwinlab/darwinlab/internal/text"
)

// timeline places the rows of one species or class in one population on the model's steps.
type timeline struct {
	name, species string
	rows          []int // in order of time
	steps         []int // of each row, from the first
}

// StepLength returns the time that one step takes, or a *Fault for the first fault in s.
func (s Table) StepLength() (float64, error) {
	_, step, err := s.schedule(false)
	return step, err
}

// schedule validates s, and returns its populations in an order that does not
// depend on the order of the rows, with the length of a step.
func (s Table) schedule(ownSteps bool) ([]timeline, float64, error) {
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
				return nil, 0, Faultf(row, s.TimeName, "%s appears twice%s: keep one row for each time, "+
					"or name the column that tells the populations apart (--population)", s.when(row), text.InPopulation(l.name))
			}
			intervals = append(intervals, interval)
		}
	}
	step := cmp.Or(s.Step, commonStep(intervals))
	if s.Step == 0 && !ownSteps && !s.perVisit() && intervals != nil {
		step = s.rotaStep(lines, step, slices.Max(intervals))
	}
	total := 0
	for i := range lines {
		if err := s.place(&lines[i], step); err != nil {
			return nil, 0, err
		}
		total += lines[i].steps[len(lines[i].steps)-1] + 1
	}
	if total > MaxSteps {
		return nil, 0, Faultf(-1, s.TimeName, "the series spans %d steps of %g and the limit is %d: fit a part of it", total, step, MaxSteps)
	}
	return lines, step, nil
}

func (s Table) timelines() []timeline {
	rows := map[[2]string][]int{}
	for row := range s.Time {
		labels := [2]string{label(s.Population, row), s.group(row)}
		rows[labels] = append(rows[labels], row)
	}
	lines := make([]timeline, 0, len(rows))
	for labels, r := range rows {
		slices.SortStableFunc(r, func(a, b int) int { return cmp.Compare(s.Time[a], s.Time[b]) })
		lines = append(lines, timeline{name: labels[0], species: labels[1], rows: r})
	}
	// Short names come first, so that population 2 precedes population 10.
	slices.SortFunc(lines, func(a, b timeline) int {
		return cmp.Or(cmp.Compare(len(a.name), len(b.name)), cmp.Compare(a.name, b.name), cmp.Compare(a.species, b.species))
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

// perVisit reports that the table says what happened from one visit to the next,
// which a shorter step would misread.
func (s Table) perVisit() bool {
	return s.Removals != nil || s.AtRisk != nil || slices.ContainsFunc(s.Traits, func(t Trait) bool { return t.Gradient != nil })
}

// rotaStep shortens the step for sites that are counted in turn, such as each in
// every third year, so that all lie on one calendar. It stays a whole number of
// years, months or weeks: another day of the week is no reason for daily steps.
func (s Table) rotaStep(lines []timeline, step, longest float64) float64 {
	const mostTurns = 12
	first, unit := s.Time[lines[0].rows[0]], 1.0
	if s.InDays {
		unit = 7
	} else if dated(first, step) {
		unit = 1.0 / 12
	}
	for turns := 1.0; turns <= mostTurns && longest*turns/step <= MaxGap; turns++ {
		part := step / turns
		if math.Abs(math.Remainder(part/unit, 1)) < inferredSlack && part > unit/2 && !slices.ContainsFunc(lines, func(l timeline) bool {
			return math.Abs(math.Remainder(s.Time[l.rows[0]]-first, part)) > givenSlack*unit
		}) {
			return part
		}
	}
	return step
}

// place fills in l.steps.
func (s Table) place(l *timeline, step float64) error {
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
			return Faultf(row, s.TimeName, "%s is %.0f steps of %g from %s, and the longest gap allowed is %d: "+
				"correct it if it is mistyped, or fit the two stretches as separate populations",
				s.when(row), whole, step, s.when(neighbour), MaxGap)
		}
		if whole < 1 || math.Abs(steps-whole) > slack {
			return Faultf(row, s.TimeName, "%s is %.3g steps of %g after %s, but the model moves in whole steps: "+
				"correct the time, or give the length of a step (--step, or Series.Step)", s.when(row), steps, step, s.when(neighbour))
		}
		l.steps[k] = l.steps[k-1] + int(whole)
	}
	return nil
}

// when writes a row's time before the step is known: as its day, or with all its digits.
func (s Table) when(row int) string {
	return cmp.Or(Clock{DayZero: s.DayZero}.Date(s.Time[row]), fmt.Sprintf("%.10g", s.Time[row]))
}
