package data

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/darwinlab/darwinlab/data/internal/lex"
)

// A scribe writes counts as someone might, and keeps the options that the same
// person would then give.
type scribe struct {
	*rand.Rand
	format    Format
	columns   Columns
	separator string // "" for a workbook
}

func oneOf[T any](s *scribe, choices ...T) T { return choices[s.IntN(len(choices))] }

func (s *scribe) count(x float64) any {
	if math.IsNaN(x) {
		return oneOf(s, "NA", "n/a", "NULL", ".", "-999", "lost")
	}
	if s.separator == "" {
		return x
	}
	cell := strconv.FormatFloat(x, oneOf[byte](s, 'f', 'f', 'e'), -1, 64)
	if strings.Contains(cell, ".") && !strings.Contains(cell, "e") {
		cell += oneOf(s, "", "0")
	}
	if s.separator == ";" {
		return strings.Replace(cell, ".", ",", 1)
	}
	return cell
}

// timeCells chooses a way to write a year, in one column or several.
func (s *scribe) timeCells() ([]any, func(year int) []any) {
	day := func(year int) time.Time { return time.Date(year, time.June, 1+s.IntN(28), 0, 0, 0, 0, time.UTC) }
	switch s.IntN(4) {
	case 0:
		layout := oneOf(s, time.DateOnly, "02/01/2006", "1/2/2006", "2.1.06", "02-Jan-2006", "20060102")
		return []any{"Date"}, func(year int) []any {
			if s.separator == "" {
				return []any{day(year)}
			}
			return []any{day(year).Format(layout)}
		}
	case 1:
		s.columns.Time, s.columns.YearStart = "yr,mon,dd", time.October
		return []any{"yr", "mon", "dd"}, func(year int) []any {
			return oneOf(s, []any{year, "Nov", 30}, []any{year + 1, 2, 1})
		}
	}
	return []any{oneOf(s, "year", "YEAR", "time")}, func(year int) []any { return []any{year} }
}

// table lays out the counts of some sites, from the year 1990, in a random shape.
func (s *scribe) table(sites []string, counts [][]float64) (rows [][]any) {
	const first = 1990
	s.columns, s.format = Columns{Population: "site"}, Format{Missing: "-999|lost"}
	shape := oneOf(s, "long", "plots", "years", "sites")
	if shape == "years" {
		prefix := oneOf(s, "", "X", "count_")
		rows = [][]any{{"Site"}}
		for year := range counts[0] {
			rows[0] = append(rows[0], fmt.Sprint(prefix, first+year))
		}
		for k, site := range sites {
			rows = append(rows, []any{site})
			for _, x := range counts[k] {
				rows[k+1] = append(rows[k+1], s.count(x))
			}
		}
		return rows
	}
	header, when := s.timeCells()
	for year := range counts[0] {
		wide := when(first + year)
		for k, site := range sites {
			x := counts[k][year]
			switch shape {
			case "sites":
				wide = append(wide, s.count(x))
			case "plots":
				part := math.Floor(x / 2)
				rows = append(rows, append(when(first+year), site, s.count(part)), append(when(first+year), site, s.count(x-part)))
			default:
				rows = append(rows, append(when(first+year), site, s.count(x)))
			}
		}
		if shape == "sites" {
			rows = append(rows, wide)
		}
	}
	s.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	if s.columns.Sum = shape == "plots"; shape == "sites" {
		s.columns.Wide = sites
		for _, site := range sites {
			header = append(header, site)
		}
	} else {
		header = append(header, "site ", oneOf(s, "count", "Density"))
	}
	return slices.Insert(rows, 0, header)
}

// text saves a table with the habits of some program or person.
func (s *scribe) text(rows [][]any) string {
	habit := oneOf(s, "none", "none", "R", "bare R", "trailing", "quoted", "stray quotes", "title")
	var lines []string
	for i, row := range rows {
		var cells []string
		for _, value := range row {
			cell := strings.TrimSpace(fmt.Sprint(value))
			if habit == "quoted" || habit == "R" && (i == 0 || !lex.IsNumber(cell)) {
				cell = `"` + cell + `"`
			}
			cells = append(cells, cell)
		}
		switch notes := s.separator != " "; {
		case i == 0 && notes && (strings.HasSuffix(habit, "R") || habit == "stray quotes"):
			cells = append(cells, "notes")
		case i == 0:
		case habit == "R" && notes:
			cells = slices.Concat([]string{fmt.Sprintf(`"%d"`, 2*i)}, cells, []string{`""`})
		case habit == "bare R" && notes:
			cells = slices.Concat([]string{fmt.Sprint(i)}, cells, []string{""})
		case habit == "trailing":
			cells = append(cells, "")
		case habit == "stray quotes" && notes:
			cells = append(cells, oneOf(s, "", "", "wet", `5" net`, `"`, `"odd`))
		}
		lines = append(lines, strings.Join(cells, s.separator))
	}
	if habit == "title" {
		lines = slices.Concat([]string{"# Our survey", ""}, lines, []string{"", "# checked"})
	}
	text := strings.Join(lines, oneOf(s, "\n", "\r\n"))
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	return oneOf(s, text, text, "\ufeff"+text, utf16)
}

// settle gives the option that an error asks for, and reports whether that is new.
func (s *scribe) settle(cause string) bool {
	before := s.format
	switch {
	case strings.Contains(cause, "--quotes no"):
		s.format.Quotes = No
	case strings.Contains(cause, "--row-names"):
		s.format.RowNames = Yes
	case strings.Contains(cause, "--decimal"):
		s.format.Decimal = map[bool]rune{true: ',', false: '.'}[s.separator == ";"]
	}
	return s.format != before
}

func TestAnyShapeGivesTheSeriesOrItsCause(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	const trials = 1500
	refused := 0
	for seed := range uint64(trials) {
		s := &scribe{Rand: rand.New(rand.NewPCG(seed, 15))}
		sites, years := []string{"north", "Åby", "s3"}[:1+s.IntN(3)], 4+s.IntN(6)
		counts := make([][]float64, len(sites))
		var want []string
		for k, site := range sites {
			for year := range years {
				x := float64(s.IntN(oneOf(s, 5, 300, 12000))) / oneOf(s, 1.0, 1, 4)
				if year > 0 && year < years-1 && s.IntN(8) == 0 {
					x = math.NaN()
				}
				counts[k], want = append(counts[k], x), append(want, fmt.Sprint(site, " ", 1990+year, " ", x))
			}
		}
		var file string
		if s.separator = oneOf(s, ",", ",", ";", "\t", "|", " "); seed%25 == 0 {
			s.separator = ""
			file = sheetOf(t, s.table(sites, counts))
		} else {
			file = s.text(s.table(sites, counts))
		}

		series, err := load(file, s.format, s.columns)
		if err != nil {
			refused++
		}
		for ; err != nil; series, err = load(file, s.format, s.columns) {
			if !s.settle(err.Error()) {
				t.Fatalf("seed %d: %v, for\n%s", seed, err, file)
			}
		}
		var got []string
		for i, year := range series.Time {
			got = append(got, fmt.Sprint(series.Population[i], " ", year, " ", series.Density[i]))
		}
		if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
			t.Errorf("seed %d: got %q, want %q, from\n%s", seed, got, want, file)
		}
	}
	if t.Logf("%d of %d needed a flag", refused, trials); refused > trials/4 {
		t.Error("that is too many")
	}
}
