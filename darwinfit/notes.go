package darwinfit

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// eventKind is a way in which a row can be other than plain.
type eventKind int

const (
	gap eventKind = iota
	missingValue
	missingError
	zeroCount
	offStep
	emptyEnd
)

type event struct {
	kind      eventKind
	component int
}

type moment struct {
	population string
	time       float64
}

// journal records where each event happened, so that none passes in silence.
type journal map[event][]moment

func (j journal) add(e event, population string, time float64) {
	j[e] = append(j[e], moment{population, time})
}

// describe says in words what was done about each event in the journal.
func (st *study) describe(log journal, logOfZero float64) []string {
	var notes []string
	if st.step != 1 {
		notes = append(notes, fmt.Sprintf("One step of the model is %.6g units of %s, and all rates are for one step.", st.step, st.series.timeName()))
	}
	for _, e := range slices.SortedFunc(maps.Keys(log), func(a, b event) int {
		return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.component, b.component))
	}) {
		when, name := st.listMoments(log[e]), st.variable(e.component)
		notes = append(notes, map[eventKind]string{
			gap:          fmt.Sprintf("Nothing was observed at %s: the model steps across the gap.", when),
			missingValue: fmt.Sprintf("%s is missing at %s: the rest of the row is used.", name, when),
			missingError: fmt.Sprintf("%s has no standard error at %s: the root mean square of the others, %.3g, is used.",
				name, when, math.Sqrt(st.typicalNoise[e.component])),
			zeroCount: fmt.Sprintf("%s is zero at %s: a zero is read as %.4g, known only to a factor of two. "+
				"That is half the counts' common unit, or a twentieth of the smallest count if they have none that large. "+
				"If there was no survey, leave the count empty instead.",
				name, when, math.Exp(logOfZero)),
			offStep:  fmt.Sprintf("The rows at %s are not a whole step after those before: each is placed on the nearest step.", when),
			emptyEnd: fmt.Sprintf("The rows at %s are empty and lie outside the observed span: they are left out.", when),
		}[e.kind])
	}
	for _, t := range st.series.Traits {
		if t.SE != nil && st.exact() {
			notes = append(notes, fmt.Sprintf("The standard errors of %s are not used, since measurements are taken as exact.", t.Name))
		}
	}
	return notes
}

// listMoments names times, with runs of successive steps joined.
func (st *study) listMoments(moments []moment) string {
	const mostRuns = 30
	var runs []string
	for i := 0; i < len(moments); {
		if len(runs) == mostRuns {
			runs = append(runs, plural(len(moments)-i, "more time"))
			break
		}
		first := moments[i]
		last := first
		for i++; i < len(moments) && moments[i].population == last.population && moments[i].time-last.time < 1.5*st.step; i++ {
			last = moments[i]
		}
		run := formatTime(first.time)
		if last != first {
			run += " to " + formatTime(last.time)
		}
		if first.population != "" {
			run += " (" + first.population + ")"
		}
		runs = append(runs, run)
	}
	return joinWords(runs)
}

func formatTime(time float64) string { return fmt.Sprintf("%.10g", time) }

// joinWords returns "a", "a and b", "a, b and c" and so on.
func joinWords(words []string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " and " + words[len(words)-1]
}
