package grid

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/darwinlab/darwinlab/data/internal/calendar"
	"github.com/darwinlab/darwinlab/data/internal/lex"
	"github.com/darwinlab/darwinlab/data/internal/phrase"
)

// findHeader returns the index of the row of column names: of the rows of text
// that are as full as a usual row of data, the last before the data begin.
// It returns -1 if there is none.
func (g grid) findHeader() int {
	sample := g.rows[:min(len(g.rows), headerRows)]
	isData := make([]bool, len(sample))
	var fills, values []int
	for i, r := range sample {
		if isData[i] = r.values() > 0 && !r.isComment(); isData[i] {
			fills, values = append(fills, r.filled()), append(values, r.values())
		}
	}
	if kin := slices.IndexFunc(sample, row.namesKin); kin >= 0 {
		return kin
	}
	if len(fills) == 0 {
		width, _ := usualWidth(sample)
		full := slices.IndexFunc(sample, func(r row) bool { return !r.isComment() && r.filled() >= max(2, width-1) })
		return max(0, full, slices.IndexFunc(sample, func(r row) bool { return !r.isComment() }))
	}
	slices.Sort(fills)
	slices.Sort(values)
	usual, last := fills[len(fills)/2], len(sample)-1
	for !isData[last] || 2*sample[last].values() < values[len(values)/2] { // A footnote may hold a number too.
		last--
	}
	if first := slices.IndexFunc(sample, func(r row) bool { return r.values() > 1 }); first >= 0 && first < last &&
		sample[first].namesTimes() && !sample[first+1].namesTimes() {
		return first
	}
	if numbered := slices.IndexFunc(sample[:last], row.numbersDaysOrMonths); numbered >= 0 && !sample[numbered+1].numbersDaysOrMonths() {
		return numbered
	}

	header, best, dataBegun := -1, 0, false
	for i, r := range sample[:last] {
		if isData[i] {
			dataBegun = true
			continue
		}
		names := min(count(r.cells, isName), usual)
		replaces := header >= 0 && !dataBegun && (!r.isComment() || sample[header].isComment())
		if names > best || names == best && replaces {
			header, best, dataBegun = i, names, false
		}
	}
	if 2*best > usual {
		// A logger writes a row of units, and under it one of statistics.
		data := sample[header+slices.Index(isData[header:], true)]
		for below := header; below > max(header-2, 0); below-- {
			if above := sample[below-1]; !isData[below-1] && above.filled() >= best && sample[below].givesUnits(above, data) {
				return below - 1
			}
		}
		return header
	}
	// Some names may be numbers, such as years.
	first := slices.IndexFunc(sample, func(r row) bool { return r.filled() >= usual && !r.isComment() })
	if r := sample[first]; 2*r.values() < r.filled() {
		return first
	}
	if header < 0 || best == 1 && usual > 2 {
		return -1
	}
	return header
}

// namesKin recognises the header of a pedigree, whose data may be words too.
func (r row) namesKin() bool {
	isKin := func(cell string) bool {
		return slices.Contains([]string{"id", "animal", "mother", "dam", "father", "sire"}, strings.ToLower(cell))
	}
	return count(r.cells, isKin) > 1 && r.values() == 0
}

// isName tells a column's name from a unit in brackets or a missing value.
func isName(cell string) bool { return !lex.IsMissing(cell) && cell[0] != '(' && cell[0] != '[' }

// The units that headers use, and those of a time, which are also names of columns.
var (
	physicalUnit = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?i:[mk]?g|[mck]?m[2²]?|ha|%|[°º] ?[cf]|deg\.? ?[cf]|lbs?|inch(es)?|tonnes|days|hours|[hk]pa|mb(ar)?|m/s|km/h)$`)
	})
	timeUnit = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?i:yrs?|years|y|a|.*yyyy.*|.*mm.*yy)$`) })
)

// givesUnits tells a row of units from the names above it, and from a row of data.
func (r row) givesUnits(names, data row) bool {
	namesTime := slices.ContainsFunc(names.cells, lex.NamesTime)
	if r.values() > 0 || !namesTime && slices.ContainsFunc(r.cells, lex.NamesTime) {
		return false
	}
	for j, cell := range r.cells {
		below := data.cell(j)
		if (physicalUnit().MatchString(cell) || lex.NamesTime(names.cell(j)) && timeUnit().MatchString(cell)) && (isValue(below) || lex.IsMissing(below)) {
			return data.values() > 0
		}
	}
	return false
}

// numbersDaysOrMonths recognises a header whose only values are 1 to 12, or 1 to 31.
func (r row) numbersDaysOrMonths() bool {
	n := 0
	for _, cell := range r.cells {
		if x, _ := lex.ParseNumber(cell, '.'); x == float64(n+1) {
			n++
		} else if isValue(cell) {
			return false
		}
	}
	return (n == 12 || n == 31) && r.filled() > n
}

// namesMonths reports whether a header holds the twelve months in order, from one of its cells on.
func (r row) namesMonths(from int) bool {
	for m := range 12 {
		if month, _ := calendar.ParseMonth(r.cell(from + m)); int(month) != m+1 {
			return false
		}
	}
	return true
}

// namesTimes recognises the header of a table with a column for each time: its
// only values are three or more dates, or years that rise or fall in small steps.
func (r row) namesTimes() bool {
	const fewest, longestStep = 3, 20
	dates := count(r.cells, calendar.IsDate)
	var rises, falls int
	var years []float64
	for _, cell := range r.cells {
		if x, ok := lex.ParseNumber(lex.Unflagged(cell), '.'); ok {
			years = append(years, x)
		}
	}
	for i := 1; i < len(years); i++ {
		switch step := years[i] - years[i-1]; {
		case !lex.IsYear(years[i]) || !lex.IsYear(years[i-1]):
		case 0 < step && step <= longestStep:
			rises++
		case 0 < -step && -step <= longestStep:
			falls++
		}
	}
	return dates >= fewest && len(years) == 0 || len(years) >= fewest && max(rises, falls) == len(years)-1
}

// numberedHeader returns the names that R gives to columns that have none.
func numberedHeader(width int) row {
	header := row{fields: width}
	for j := range width {
		header.cells = append(header.cells, fmt.Sprint("V", j+1))
	}
	return header
}

// uncommented takes off the mark that NumPy puts before a header, whose names
// may have commas between them where the data have spaces.
func (r row) uncommented(separator rune) row {
	if separator == ' ' && r.cells[0] == "#" && len(r.cells) > 1 {
		r.cells = strings.FieldsFunc(strings.Join(r.cells[1:], ","), func(c rune) bool { return c == ',' })
		r.fields = len(r.cells)
		return r
	}
	r.cells = slices.Clone(r.cells)
	r.cells[0] = strings.TrimPrefix(r.cells[0], "# ")
	return r
}

// hasRowNames recognises R's write.table, which names the rows in a first column
// that the header leaves out. Rows also have one cell too many if each ends in
// a separator, or holds a decimal comma.
func (g grid) hasRowNames(header row, rows []row, given lex.Answer) (bool, error) {
	if given != lex.Unsaid || g.separator == 0 {
		return given == lex.Yes, nil
	}
	names := map[string]bool{}
	quoted, counted, endsEmpty := true, true, true
	for i, r := range rows {
		if r.fields != header.fields+1 || names[r.cells[0]] {
			return false, nil
		}
		names[r.cells[0]] = true
		quoted, counted = quoted && r.likeR, counted && r.cells[0] == fmt.Sprint(i+1)
		endsEmpty = endsEmpty && len(r.cells) < r.fields
	}
	switch {
	case quoted:
		return true, nil
	case !endsEmpty:
		return counted && g.separator != ',', nil
	}
	for j, name := range header.cells {
		if fitsIfShifted(name, j, rows, counted) {
			return false, fmt.Errorf("each row has one cell more than the header in row %d, so %q could be %s or %s in row %d: "+
				"say whether rows start with a name, as R writes them, with --row-names yes or no (Format.RowNames in Go)",
				header.number, name, phrase.Quote(rows[0].cell(j)), phrase.Quote(rows[0].cell(j+1)), rows[0].number)
		}
	}
	return false, nil
}

// fitsIfShifted reports whether the name of column j suits the cells of the next
// column better than its own. counted says that the first cells are 1, 2, 3 and so on.
func fitsIfShifted(name string, j int, rows []row, counted bool) bool {
	all := func(j int, is func(cell string) bool) bool {
		return !slices.ContainsFunc(rows, func(r row) bool { return !is(r.cell(j)) })
	}
	_, when := calendar.TimeInName(name)
	switch {
	case lex.NamesTime(name) || j == 0 && counted:
		return !all(j, isTime) && all(j+1, isTime)
	case when != "" || slices.Contains([]string{"count", "density"}, lex.Fold(name)):
		return counted && all(j, isWord)
	}
	isRemark := slices.Contains([]string{"note", "comment", "remark"}, strings.TrimSuffix(lex.Fold(name), "s"))
	return counted && isRemark && all(j, isValue)
}

// isTime reports whether a cell is a year or a date.
func isTime(cell string) bool {
	x, _ := lex.ParseNumber(cell, '.')
	return lex.IsYear(x) || calendar.IsDate(cell) || calendar.ReadCompact([]float64{x}, calendar.Spelling{}).Readings != nil
}
