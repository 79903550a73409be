package data

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/data/internal/grid"
	"github.com/darwinlab/darwinlab/data/internal/lex"
	"github.com/darwinlab/darwinlab/data/internal/phrase"
	"github.com/darwinlab/darwinlab/data/internal/subset"
	"github.com/darwinlab/darwinlab/data/internal/table"
)

// Parts is a table that holds a series for each label of one column.
type Parts struct {
	// Labels are in order: numbers by their value, and then text.
	Labels []string
	// Notes says what became of the rows before they were shared out.
	Notes []string

	by    string
	query query
	table table.Table
	rows  map[string][]int
}

// Each splits a frame by the labels in one column. For a table with a column of
// counts for each series, give those in Columns.Wide, and as by a name that no
// column has.
func Each(frame dataframe.DataFrame, by string, columns Columns) (*Parts, error) {
	return partsOf(grid.Contents{Frame: frame}, by, columns)
}

// ReadEach is [Read] and then [Each], with notes as from [ReadSeries].
func ReadEach(path string, format Format, by string, columns Columns) (*Parts, error) {
	c, err := grid.Read(path, format.options())
	if err != nil {
		return nil, err
	}
	p, err := partsOf(c, by, columns)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return p, nil
}

// ParseEach is [ReadEach] for a table that is not in a file.
func ParseEach(r io.Reader, format Format, by string, columns Columns) (*Parts, error) {
	c, err := grid.Parse(r, 0, format.options())
	if err != nil {
		return nil, err
	}
	return partsOf(c, by, columns)
}

func partsOf(c grid.Contents, by string, columns Columns) (*Parts, error) {
	if by == "" {
		return nil, errors.New("name the column whose labels tell the series apart")
	}
	q, t, err := choose(c, columns, by)
	if err == nil && q.spread.Holds(by) {
		t, err = subset.Where(t.Unfold(q.spread), q.later, q.timing())
		q.spread = nil
	}
	if err != nil {
		return nil, err
	}
	labels, err := t.Labels(by)
	if err != nil {
		return nil, err
	}
	p := &Parts{by: by, query: q, table: t, rows: map[string][]int{}}
	numeric := t.IsNumeric(by)
	var unlabelled []int
	for i, label := range labels {
		if lex.IsGarbled(label) {
			return nil, t.Fault(i, by, "%s has letters that could not be read: %s", phrase.Quote(label), phrase.EncodingRemedy)
		} else if label == "" || numeric && label == "NA" {
			unlabelled = append(unlabelled, i)
		} else {
			p.rows[label] = append(p.rows[label], i)
		}
	}
	if len(p.rows) == 0 {
		return nil, fmt.Errorf("column %q is empty: name the column whose labels tell the series apart", by)
	} else if len(unlabelled) > 0 {
		t.Warn("%q has no label in %s: left out. If a label is written only where it changes, fill it in.", by, t.RowNames(unlabelled...))
	}
	p.Labels = slices.SortedFunc(maps.Keys(p.rows), compareLabels)
	t.WarnOfTwins(p.Labels, "series")
	p.Notes = *t.Notes
	return p, nil
}

// Series returns one label's series, as [Series] would with that label in
// Columns.Where. It may be called from several goroutines at once.
func (p *Parts) Series(label string) (darwinfit.Series, error) {
	if p == nil || p.rows[label] == nil {
		return darwinfit.Series{}, fmt.Errorf("no row has the label %s", phrase.Quote(label))
	}
	q, t := p.query, p.table.Pick(p.rows[label])
	q.label, t.Notes = label, new([]string)
	return q.series(t)
}

// Frame is [Frame] with the series' label in a first column, which is named as
// the one that split the table, or "label" if the series has one of that name.
func (p *Parts) Frame(label string, s darwinfit.Series) dataframe.DataFrame {
	frame, name := Frame(s), p.by
	if slices.ContainsFunc(frame.Names(), func(other string) bool { return lex.Fold(other) == lex.Fold(name) }) {
		name = "label"
	}
	return dataframe.New(series.New(slices.Repeat([]string{label}, len(s.Time)), series.String, name)).CBind(frame)
}

func compareLabels(a, b string) int {
	x, aIsNumber := lex.ParseNumber(a, '.')
	y, bIsNumber := lex.ParseNumber(b, '.')
	switch {
	case aIsNumber && bIsNumber:
		return cmp.Or(cmp.Compare(x, y), cmp.Compare(a, b))
	case aIsNumber:
		return -1
	case bIsNumber:
		return 1
	}
	return cmp.Compare(a, b)
}

// Explain is [Columns.Explain] for the fit of one of the series.
func (p *Parts) Explain(err error) error {
	if p == nil {
		return err
	}
	return p.query.Explain(err)
}
