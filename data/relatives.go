package data

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/darwinfit/pedigree"
	"github.com/darwinlab/darwinlab/data/internal/lex"
	"github.com/darwinlab/darwinlab/data/internal/phrase"
	"github.com/darwinlab/darwinlab/data/internal/subset"
	"github.com/darwinlab/darwinlab/data/internal/table"
	"github.com/darwinlab/darwinlab/data/internal/timing"
)

// Relatives returns what [pedigree.Fit] needs: the pedigree, and each trait's
// records. Each row of the table is one record. It needs no count, and no time.
//
// The pedigree is columns.Pedigree, or else comes from all the table's rows,
// whichever of them Where and Conditions keep. The default for ID is the column
// named "id" or "animal". With Class, the records are those of the last class.
func (t *Table) Relatives(columns Columns) (*pedigree.Pedigree, []pedigree.Records, error) {
	c := columns
	c.Individuals = true
	switch {
	case len(c.Traits) == 0:
		return nil, nil, errors.New("heritability is that of a trait: name one with --trait (Columns.Traits in Go)")
	case !c.hasParents():
		return nil, nil, errors.New("heritability needs parents: give --mother and --father, or --pedigree (Columns.Mother, Father or Pedigree in Go)")
	case c.Species != "":
		return nil, nil, errors.New("a pedigree is of one species: choose one with --where in place of --species")
	}
	if err := c.check(); err != nil {
		return nil, nil, err
	}
	all, err := table.New(t.Frame, t.Notes...)
	if err == nil {
		c, err = withID(all, c)
	}
	var p *pedigree.Pedigree
	if err == nil && c.Pedigree == nil {
		p, err = pedigreeIn(all, [3]string{c.ID, c.Mother, c.Father})
	}
	var records []pedigree.Records
	if err == nil {
		records, err = recordsIn(all, c)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", t.Name, err)
	}
	if c.Pedigree != nil {
		name := cmp.Or(c.Pedigree.Name, "the pedigree")
		if p, err = separatePedigree(c, name, all.Notes); err != nil {
			return nil, nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	for i := range records {
		records[i].Notes = *all.Notes
	}
	return p, records, nil
}

// separatePedigree reads c.Pedigree, and adds what it has to say to the notes.
func separatePedigree(c Columns, name string, notes *[]string) (*pedigree.Pedigree, error) {
	t, err := table.New(c.Pedigree.Frame, c.Pedigree.Notes...)
	if err != nil {
		return nil, err
	}
	names := [3]string{"", c.Mother, c.Father}
	for k, usual := range [][]string{{c.ID, "id", "animal", t.Names[0]}, {"mother", "dam"}, {"father", "sire"}} {
		if at := slices.IndexFunc(usual, t.Has); names[k] == "" && at >= 0 {
			names[k] = usual[at]
		}
	}
	// A column of parents that is overlooked would pass for parents that nobody knows.
	if names[1]+names[2] == "" || slices.Contains(names[:], "") && c.Mother+c.Father == "" && len(t.Names) > 2 {
		return nil, fmt.Errorf("name the columns of the parents with --mother and --father (Columns.Mother and Father in Go): the columns are %s", phrase.QuoteAll(t.Names))
	}
	p, err := pedigreeIn(t, names)
	*notes = append(*notes, t.NotesOn(filepath.Base(name))...)
	return p, err
}

// pedigreeIn reads the columns of the id, the mother and the father. A parent's may be "".
func pedigreeIn(t table.Table, names [3]string) (*pedigree.Pedigree, error) {
	var columns [3][]string
	for k, name := range names {
		columns[k] = make([]string, len(t.Rows))
		if name == "" {
			continue
		}
		var err error
		if columns[k], err = readIDs(t, name); err != nil {
			return nil, err
		}
	}
	noteParents(t, columns[0], columns[1], columns[2])
	rows := make([]pedigree.Parentage, len(t.Rows))
	for i := range rows {
		rows[i] = pedigree.Parentage{ID: columns[0][i], Mother: columns[1][i], Father: columns[2][i]}
	}
	t.NoteRows(t.Which(func(i int) bool { return rows[i].ID == "" }), "left out of the pedigree, having no id")
	p, err := pedigree.New(rows)
	if fault, ok := errors.AsType[*pedigree.RowsError](err); ok {
		return nil, fmt.Errorf("%s: %s", t.RowNames(fault.Rows...), fault.Problem)
	}
	return p, err
}

// noteParents says how much the pedigree knows, and names the parents that have
// no row, since a mistyped id looks like one of those.
func noteParents(t table.Table, ids, mothers, fathers []string) {
	known := func(labels []string) []string {
		return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(labels))), func(label string) bool { return label == "" })
	}
	ids = known(ids)
	doubted := slices.Concat(tooProlific(mothers, ids), tooProlific(fathers, ids))
	mothers, fathers = known(mothers), known(fathers)
	t.Note("The pedigree has rows for %s, and names %s and %s.",
		phrase.Plural(len(ids), "animal"), phrase.Plural(len(mothers), "mother"), phrase.Plural(len(fathers), "father"))
	rowless := slices.DeleteFunc(known(slices.Concat(mothers, fathers)), func(parent string) bool {
		_, found := slices.BinarySearch(ids, parent)
		return found
	})
	if len(rowless) > 0 {
		const examples = 5
		t.Note("It has no row for %s, such as %s: those are taken as founders.",
			phrase.Plural(len(rowless), "parent"), phrase.QuoteAll(rowless[:min(len(rowless), examples)]))
	}
	for _, code := range []string{"-1", "-9", "-99", "-999", "-9999", "999", "9999"} {
		if slices.Contains(rowless, code) && (code[0] == '-' || slices.Contains(mothers, code) && slices.Contains(fathers, code)) {
			doubted = append(doubted, code)
		}
	}
	for _, id := range known(doubted) {
		if strings.ContainsAny(id, " ()") {
			id = phrase.Quote(id)
		}
		t.Warn("%s was taken as the id of a parent. If it marks an unknown one, give --na %[1]s (Format.Missing in Go).", id)
	}
}

// tooProlific returns the parents that are not among some sorted ids, and are named far
// more often than other parents, as a word such as "unringed" would be.
func tooProlific(parents, ids []string) (doubted []string) {
	const ofUsual, ofMost = 10, 2
	named := map[string]int{}
	for _, parent := range parents {
		named[parent]++
	}
	delete(named, "")
	most := 0
	for _, id := range ids {
		most = max(most, named[id])
	}
	counts := slices.Sorted(maps.Values(named))
	for parent, n := range named {
		if n > ofMost*most && n > ofUsual*counts[(len(counts)-1)/2] {
			doubted = append(doubted, parent)
		}
	}
	return doubted
}

// recordsIn reads each trait in the rows that the conditions keep.
func recordsIn(all table.Table, c Columns) ([]pedigree.Records, error) {
	conditions, err := subset.Parse(c.Where, c.Conditions)
	if err != nil {
		return nil, err
	}
	// A condition may be meant for a joined table.
	conditions = slices.DeleteFunc(conditions, func(test subset.Condition) bool { return len(c.Joins) > 0 && !all.Has(test.Column) })
	t, err := subset.Where(all, conditions, c.timing())
	if err == nil && c.Class != "" {
		t, err = lastClassIn(t, c)
	}
	if err != nil {
		return nil, err
	}
	var shared pedigree.Records
	if shared.ID, err = readIDs(t, c.ID); err != nil {
		return nil, err
	}
	if shared.Population, err = t.StockLabels(c.Population, "population"); err != nil {
		return nil, err
	}
	times := make([]float64, len(t.Rows))
	if c.Time != "" || slices.ContainsFunc(t.Names, lex.NamesTime) {
		parts, err := timing.Columns(t, c.Time, c.timing())
		if err != nil {
			return nil, err
		}
		if times, _, err = timing.Times(t, parts, c.timing(), make([]int, len(t.Rows))); err != nil {
			return nil, err
		}
		shared.Time = times
		t.Note("Each %s has its own level, so the variances are those within one.", strings.Join(parts, ","))
	}
	traits := make([][]float64, len(c.Traits))
	for j, name := range c.Traits {
		if traits[j], err = timing.Trait(t, name, c.timing(), times); err != nil {
			return nil, err
		}
	}
	visits := records{Series: darwinfit.Series{Time: times, Population: shared.Population}}.visits()
	var groups [][]int
	for _, v := range slices.SortedFunc(maps.Keys(visits), compareVisits) {
		groups = append(groups, visits[v])
	}
	if shared.Adjust, err = adjustmentsIn(t, c.Adjust, traits, groups); err != nil {
		return nil, err
	}
	var each []pedigree.Records
	for j, name := range c.Traits {
		shared.Name, shared.Trait = t.Numbered(name), traits[j]
		each = append(each, shared)
	}
	return each, nil
}

// lastClassIn returns the rows of the last class, since a fit takes the variance
// among individuals from those alone.
func lastClassIn(t table.Table, c Columns) (_ table.Table, err error) {
	q, r := query{Columns: c}, records{table: t}
	if q.classes, err = c.classing(t); err != nil {
		return t, err
	}
	if r.Class, err = q.readClasses(t); err != nil {
		return t, err
	}
	if err := q.orderClasses(&r); err != nil {
		return t, err
	}
	last := r.Classes[len(r.Classes)-1]
	t.Note("Heritability is that within the class %s.", phrase.Quote(last))
	return t.Pick(t.Which(func(i int) bool { return r.Class[i] == last })), nil
}

// Heritability returns a row for each quantity of some fits of the animal model, with
// the columns parameter, estimate, lower, upper, rhat, ess_bulk, meaning and warning.
func Heritability(results ...*pedigree.Result) dataframe.DataFrame {
	type row struct {
		pedigree.Named
		warning string
	}
	var rows []row
	for _, r := range results {
		if r == nil {
			return noResult("fit", "Fit")
		}
		for _, q := range r.Quantities() {
			rows = append(rows, row{q, strings.Join(r.Warnings, " ")})
		}
	}
	return dataframe.New(slices.Concat(
		[]series.Series{resultColumn("parameter", rows, func(r row) string { return r.Name })},
		estimateColumns(rows, func(r row) darwinfit.Estimate { return r.Estimate }),
		[]series.Series{
			resultColumn("rhat", rows, func(r row) float64 { return r.RHat }),
			resultColumn("ess_bulk", rows, func(r row) float64 { return r.ESS }),
			resultColumn("meaning", rows, func(r row) string { return r.Meaning }),
			resultColumn("warning", rows, func(r row) string { return r.warning }),
		})...)
}

// BreedingValues returns a row for each trait and animal of some fits of the
// animal model, with the columns trait, id, mean, sd and records.
func BreedingValues(results ...*pedigree.Result) dataframe.DataFrame {
	type value = pedigree.BreedingValue
	var traits []string
	var rows []value
	for _, r := range results {
		if r == nil {
			return noResult("fit", "Fit")
		}
		traits, rows = append(traits, slices.Repeat([]string{r.Trait}, len(r.BreedingValues))...), append(rows, r.BreedingValues...)
	}
	return dataframe.New(
		resultColumn("trait", traits, func(trait string) string { return trait }),
		resultColumn("id", rows, func(v value) string { return v.ID }),
		resultColumn("mean", rows, func(v value) float64 { return v.Mean }),
		resultColumn("sd", rows, func(v value) float64 { return v.SD }),
		resultColumn("records", rows, func(v value) float64 { return float64(v.Records) }),
	)
}
