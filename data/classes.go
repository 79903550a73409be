package data

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/data/internal/lex"
	"github.com/darwinlab/darwinlab/data/internal/phrase"
	"github.com/darwinlab/darwinlab/data/internal/table"
)

// classing is Columns.Class taken apart. It has cuts, or the order of labels, or neither.
type classing struct {
	column string
	cuts   []float64
	order  []string
}

// classing reads c.Class against a table, in which a column's name may hold a colon.
func (c Columns) classing(t table.Table) (k classing, err error) {
	at := strings.LastIndex(c.Class, ":")
	if at < 0 || t.Has(c.Class) {
		return classing{column: c.Class}, nil
	}
	k.column = c.Class[:at]
	for part := range strings.SplitSeq(c.Class[at+1:], ",") {
		k.order = append(k.order, strings.TrimSpace(part))
		if cut, err := strconv.ParseFloat(strings.TrimSpace(part), 64); err == nil && math.Abs(cut) <= math.MaxFloat64 {
			k.cuts = append(k.cuts, cut)
		}
	}
	if len(k.order) > darwinfit.MaxClasses {
		return k, fmt.Errorf("%q makes more than the limit of %d classes: give fewer", c.Class, darwinfit.MaxClasses)
	}
	if len(k.cuts) < len(k.order) {
		k.cuts = nil
		return k, nil
	}
	low := ""
	for i, cut := range k.cuts {
		if i > 0 && cut <= k.cuts[i-1] {
			return k, fmt.Errorf("the cuts of %q do not rise: give the smallest first, and each once", c.Class)
		}
		label := low + " to " + k.order[i]
		if i == 0 {
			label = "under " + k.order[i]
		}
		low, k.order[i] = k.order[i], label
	}
	k.order = append(k.order, low+"+")
	return k, nil
}

// checkClasses refuses what would give each class the whole of something.
func (q query) checkClasses() error {
	hasClass := func(j Join) bool {
		return q.classes.cuts == nil && slices.ContainsFunc(j.Frame.Names(), func(name string) bool { return lex.Fold(name) == lex.Fold(q.classes.column) })
	}
	switch {
	case q.Species != "":
		return errors.New("classes are of one species: choose one with --where in place of --species")
	case q.Removals != "" && len(q.Wide) > 0 && q.own(q.Removals) != "" && !q.spread.Holds(q.Removals):
		return fmt.Errorf("%q does not say which class was removed: name a column for each that was, as in %s_%s", q.Removals, q.Removals, q.spread.Slots[0])
	case q.Removals != "" && q.own(q.Removals) == "" && !slices.ContainsFunc(q.Joins, hasClass):
		return fmt.Errorf("%q does not say which class was removed: give both tables a column of the classes' labels", q.Removals)
	}
	return nil
}

// readClasses returns each row's class, with "" for an individual whose class is not known.
func (q query) readClasses(t table.Table) (labels []string, err error) {
	k := q.classes
	if k.cuts == nil {
		labels, err = t.Labels(k.column)
	} else {
		var values []float64
		values, err = t.Measures(k.column)
		for _, v := range values {
			above := slices.IndexFunc(append(slices.Clip(k.cuts), math.Inf(1)), func(cut float64) bool { return v < cut })
			labels = append(labels, append([]string{""}, k.order...)[above+1])
		}
	}
	if err != nil {
		return nil, err
	}
	lacks := func(i int) bool { return lex.IsMissing(labels[i]) || lex.Fold(labels[i]) == "unknown" }
	unknown := t.Which(lacks)
	switch {
	case len(unknown) == len(labels):
		return nil, fmt.Errorf("column %q is empty: name the column that holds the classes", k.column)
	case unknown != nil && !q.Individuals:
		return nil, t.Fault(unknown[0], k.column, "the class is missing: fill it in, or leave the row out with --where")
	case k.cuts == nil:
		_, err = t.Pick(t.Which(func(i int) bool { return !lacks(i) })).StockLabels(k.column, "class")
	}
	for _, i := range unknown {
		labels[i] = ""
	}
	return labels, err
}

// orderClasses lists the classes of labelled records, the youngest first.
func (q query) orderClasses(r *records) error {
	k := q.classes
	for i, label := range r.Class {
		if label == "" || slices.Contains(r.Classes, label) {
			continue
		}
		if k.order != nil && !slices.Contains(k.order, label) {
			return r.table.Fault(i, k.column, "%s is not among the classes %s: list it, or leave it out with --where", phrase.Quote(label), phrase.QuoteAll(k.order))
		}
		if r.Classes = append(r.Classes, label); len(r.Classes) > darwinfit.MaxClasses {
			return fmt.Errorf("column %q has more than the limit of %d classes: join some, or cut a number, as in --class %[1]s:1,2,5", k.column, darwinfit.MaxClasses)
		}
	}
	if at := slices.IndexFunc(k.order, func(label string) bool { return !slices.Contains(r.Classes, label) }); at >= 0 {
		return fmt.Errorf("no row of %q is in the class %s: change --class", k.column, phrase.Quote(k.order[at]))
	}
	ranked := !slices.ContainsFunc(r.Classes, func(label string) bool { return math.IsNaN(seniority(label)) })
	switch {
	case k.order != nil:
		r.Classes = k.order
	case q.spread.Holds(k.column): // The columns were named in order.
	case ranked:
		slices.SortStableFunc(r.Classes, func(a, b string) int { return cmp.Compare(seniority(a), seniority(b)) })
	case q.Individuals:
		return fmt.Errorf("the labels in %q do not say which class is the youngest: list them in order, as in --class '%[1]s:%s'", k.column, strings.Join(r.Classes, ","))
	default:
		r.table.Warn("the classes were taken in the order of the rows, the youngest first: %s. For another, list them after --class %s:.", phrase.QuoteAll(r.Classes), k.column)
	}
	return nil
}

// seniority ranks a label that starts with a number, or is a usual word for a stage or a sex. It is NaN for any other.
func seniority(label string) float64 {
	const amongNumbers = 1e-3 // so that "under 75" comes before "75+", and "calf" before "1"
	word := strings.TrimPrefix(lex.Fold(label), "age")
	word = strings.TrimLeft(word, " _")
	if digits := word[:len(word)-len(strings.TrimLeft(word, "0123456789."))]; digits != "" {
		age, _ := strconv.ParseFloat(digits, 64)
		return age
	}
	if strings.HasPrefix(word, "under ") {
		return math.Inf(-1)
	}
	for rank, words := range []string{"egg seed", "larva larvae seedling fry", "young yoy calf calves lamb fawn pup cub chick kid", "juvenile juv", "yearling",
		"subadult immature", "adult", "old older senescent", "female f", "male m"} {
		if slices.ContainsFunc(strings.Fields(words), func(w string) bool { return word == w || word == w+"s" }) {
			return float64(rank) * amongNumbers
		}
	}
	return math.NaN()
}

// dropUnclassed leaves out the individuals whose class is not known. It returns
// the visits to a population at which they were so many that its counts mean little.
func (r *records) dropUnclassed(column string) (spoilt map[visit]bool) {
	const most = 0.2
	all, unknown := map[visit]float64{}, map[visit]float64{}
	for i, of := range stocksOf(r.Series, len(r.Time)) {
		v := visit{stock{population: of.population}, r.Time[i]}
		if all[v]++; r.Class[i] == "" {
			unknown[v]++
		}
	}
	spoilt = map[visit]bool{}
	var times []float64
	for v, n := range unknown {
		if n > most*all[v] {
			spoilt[v], times = true, append(times, v.time)
		}
	}
	r.table.NoteRows(r.table.Which(func(i int) bool { return r.Class[i] == "" }), "left out, having no class in %q", column)
	if times != nil {
		r.table.Warn("more than a fifth of the individuals have no class in %s, so the classes' counts were taken as gaps.", phrase.List(slices.Compact(slices.Sorted(slices.Values(times)))))
	}
	r.keep(r.table.Which(func(i int) bool { return r.Class[i] != "" }))
	return spoilt
}

// countClasses is countIndividuals for records with classes.
func (q query) countClasses(r records) (records, error) {
	spoilt := r.dropUnclassed(q.classes.column)
	r, err := r.countIndividuals(q.Columns, q.surveys)
	if err != nil || r.Density == nil {
		return r, err
	}
	first, differ := map[visit]float64{}, !q.hasCensus()
	for i, of := range stocksOf(r.Series, len(r.Time)) {
		v := visit{stock{population: of.population}, r.Time[i]}
		if count, seen := first[v]; seen && count != r.Density[i] {
			differ = true
		}
		if first[v] = r.Density[i]; spoilt[v] && !q.hasCensus() {
			r.Density[i] = math.NaN()
		}
	}
	if !differ {
		return r, fmt.Errorf("%q is the same in every class, so it counts them all together: give each individual the census of its own class, or leave out --density", q.Density)
	}
	return r, nil
}
