// Package totals finds, by their arithmetic, the rows that are sums of others.
package totals

import (
	"math"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/darwinlab/darwinlab/data/internal/lex"
	"github.com/darwinlab/darwinlab/data/internal/phrase"
	"github.com/darwinlab/darwinlab/data/internal/table"
)

// Remove takes the totals out of groups of rows that are about to be added up, and
// notes them. values are those of the named column, and each group is in the
// order of the table. Unless the user has said whether there are totals, one is a
// fault, since equal efforts can pass for one.
func Remove(t table.Table, name string, values []float64, groups [][]int, said lex.Answer) error {
	if said == lex.No || !slices.ContainsFunc(groups, func(rows []int) bool { return len(rows) > 1 }) {
		return nil
	}
	labellings := labellingsOf(t, name, groups)
	for {
		rows, by := find(labellings, values, groups)
		switch {
		case rows == nil:
			return nil
		case said == lex.Unsaid:
			what, choice := phrase.FormatNumber(values[rows[0]]), ""
			if by.column != "" {
				label := by.labels[rows[0]]
				what, name, choice = phrase.Quote(label), by.column, " or --where '"+by.column+"!="+label+"'"
			}
			return t.Fault(rows[0], name, "%s looks like a total (%s), and would be added to its parts: leave such rows out with --totals yes%s, "+
				"or give --totals no if it is none (Columns.Totals in Go)", what, t.RowNames(rows...), choice)
		}
		t.NoteRows(rows, "left out of the sums of %q, as the total of others", name)
		for g := range groups {
			groups[g] = slices.DeleteFunc(groups[g], func(i int) bool { _, found := slices.BinarySearch(rows, i); return found })
		}
	}
}

// A labelling is one way in which a table may tell its totals from other rows.
type labelling struct {
	column string // "" if the labels are not those of one column
	labels []string
}

// labellingsOf returns each other column, the columns of text together, and the
// rows' places from the end and from the start of their groups.
func labellingsOf(t table.Table, name string, groups [][]int) (all []labelling) {
	together, fromEnd, fromStart := make([]string, len(t.Rows)), make([]string, len(t.Rows)), make([]string, len(t.Rows))
	for _, column := range t.Names {
		labels, err := t.Labels(column)
		differ := func(rows []int) bool {
			return slices.ContainsFunc(rows, func(i int) bool { return labels[i] != labels[rows[0]] })
		}
		if err != nil || slices.Contains(t.Matching(name), column) || !slices.ContainsFunc(groups, differ) {
			continue
		}
		all = append(all, labelling{column, labels})
		if !t.IsNumeric(column) {
			for i, label := range labels {
				together[i] += label + "\n"
			}
		}
	}
	for _, rows := range groups {
		for k, i := range rows {
			fromStart[i], fromEnd[i] = strconv.Itoa(k), strconv.Itoa(len(rows)-k)
		}
	}
	return append(all, labelling{labels: together}, labelling{labels: fromEnd}, labelling{labels: fromStart})
}

// evidence is what the rows with one label say of its being a total.
type evidence struct {
	rows    []int   // those that share a group with other labels
	groups  int     // in which they stand
	logOdds float64 // against their all being sums by chance
	refuted bool
}

// find returns, in order, the rows of a label that is called a total, or that is a
// sum wherever it stands, more often than chance would have it.
func find(labellings []labelling, values []float64, groups [][]int) ([]int, labelling) {
	runs := runOdds(values, groups)
	for _, by := range labellings {
		weighed := weigh(by.labels, values, groups, runs)
		for _, label := range table.SortedKeys(weighed) {
			e := weighed[label]
			// With many labels, or a rare one, some will be sums by chance.
			rarity := float64(len(groups)) / float64(e.groups)
			needed := math.Log(20 * float64(len(weighed)) * rarity * rarity)
			if slices.Contains([]string{"all", "sum", "combined", "overall"}, strings.ToLower(label)) {
				needed = 0
			}
			if lex.NamesTotal(label) || !e.refuted && e.logOdds > needed {
				slices.Sort(e.rows)
				return e.rows, by
			}
		}
	}
	return nil, labelling{}
}

// weigh compares, in each group, the rows of each label with all the others.
// Where they do not add up to the same, each must be the sum of a run beside it.
func weigh(labels []string, values []float64, groups [][]int, runs []float64) map[string]*evidence {
	weighed := map[string]*evidence{}
	for _, rows := range groups {
		sum, parts := sumOf(values, rows)
		byLabel := map[string][]int{}
		for _, i := range rows {
			byLabel[labels[i]] = append(byLabel[labels[i]], i)
		}
		if len(byLabel) < 2 {
			continue
		}
		for label, own := range byLabel {
			if weighed[label] == nil {
				weighed[label] = &evidence{}
			}
			e := weighed[label]
			e.rows, e.groups = append(e.rows, own...), e.groups+1
			switch ownSum, ownParts := sumOf(values, own); {
			case !slices.ContainsFunc(own, func(i int) bool { return !math.IsNaN(values[i]) }):
			case !lex.AgreesRounded(ownSum, sum-ownSum):
				for _, i := range own {
					e.logOdds, e.refuted = e.logOdds+math.Log(runs[i]), e.refuted || runs[i] == 0
				}
			case ownParts > 0 && parts-ownParts >= 2*ownParts: // Two equal halves prove nothing.
				e.logOdds += math.Log(odds(ownSum))
			}
		}
	}
	return weighed
}

// sumOf returns the sum of some values, and how many are neither missing nor zero.
func sumOf(values []float64, rows []int) (sum float64, parts int) {
	for _, i := range rows {
		if x := values[i]; math.Abs(x) > 0 {
			sum, parts = sum+x, parts+1
		}
	}
	return sum, parts
}

// odds is roughly the number of values that a sum of this size could have been told from.
func odds(sum float64) float64 {
	const most = 100 // from the tolerance for rounding
	if sum != math.Trunc(sum) {
		return most
	}
	return min(1+math.Abs(sum), most)
}

// runOdds returns for each row the odds against its being, by chance, the sum of
// the two or more rows just above or below it, as a subtotal is. They are 0 if it
// is no such sum, and 1 if it is zero or missing.
func runOdds(values []float64, groups [][]int) []float64 {
	runs := make([]float64, len(values))
	for _, rows := range groups {
		rows = slices.Clone(rows)
		for range 2 {
			sums := []float64{0} // of the rows so far that are not zero
			for _, i := range rows {
				x := math.Abs(values[i])
				if !(x > 0) {
					runs[i] = 1
					continue
				}
				n := len(sums) - 1
				from := sort.Search(n, func(k int) bool { return sums[n]-sums[k] < x || lex.AgreesRounded(x, sums[n]-sums[k]) })
				if lex.AgreesRounded(x, sums[n]-sums[from]) {
					// A longer run has more ways to fit, and one equal row proves nothing.
					runs[i] = max(runs[i], 1, float64(min(n-from-1, 1))*odds(x)/float64(2*(n-from)))
				}
				sums = append(sums, sums[n]+x)
			}
			slices.Reverse(rows)
		}
	}
	return runs
}
