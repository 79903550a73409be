package data

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"
	"golang.org/x/text/encoding/unicode"

	"github.com/darwinlab/darwinlab/darwinfit"
)

const clean = `year,count,mass
2011,12,10.5
2012,1530,11.25
2013,NA,NA
2014,0,9.75
2015,31,-0.5
2016,44,12
2017,40,12.5
`

var cleanColumns = Columns{Time: "year", Density: "count", Traits: []string{"mass"}}

func load(text string, format Format, columns Columns) (darwinfit.Series, error) {
	frame, err := Parse(strings.NewReader(text), format)
	if err != nil {
		return darwinfit.Series{}, err
	}
	return Series(frame, columns)
}

func mustLoad(t *testing.T, text string, format Format, columns Columns) darwinfit.Series {
	t.Helper()
	s, err := load(text, format, columns)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// expect compares printed forms, under which NaN equals NaN.
func expect(t *testing.T, got any, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("got  %v\nwant %s", got, want)
	}
}

func expectError(t *testing.T, err error, parts ...string) {
	t.Helper()
	if err == nil || !containsAll(err.Error(), parts...) {
		t.Errorf("got the error %v, want one with %q", err, parts)
	}
}

func expectClean(t *testing.T, s darwinfit.Series) {
	t.Helper()
	expect(t, []any{s.Time, s.Density, s.Traits[0].Name, s.Traits[0].Mean, s.Traits[0].SE},
		"[[2011 2012 2013 2014 2015 2016 2017] [12 1530 NaN 0 31 44 40] mass [10.5 11.25 NaN 9.75 -0.5 12 12.5] []]")
}

// edit returns the clean table with each old string replaced by the new one after it.
func edit(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }

// eachLine rewrites the clean table's lines, of which the header is number 0.
func eachLine(rewrite func(i int, line string) string) string {
	lines := strings.Fields(clean)
	for i, line := range lines {
		lines[i] = rewrite(i, line) + "\n"
	}
	return strings.Join(lines, "")
}

func savedForms() map[string]string {
	utf16 := func(order unicode.Endianness) string {
		text, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(edit(",", "\t", "\n", "\r\n"))
		return text
	}
	german := edit(",", ";", ".", ",")
	forms := map[string]string{
		"clean":                    clean,
		"byte-order mark":          "\ufeff" + clean,
		"mark before a quote":      "\ufeff" + edit("year", `"year"`),
		"Excel's Unicode text":     utf16(unicode.LittleEndian),
		"big-endian UTF-16":        utf16(unicode.BigEndian),
		"CRLF":                     edit("\n", "\r\n"),
		"CR":                       edit("\n", "\r"),
		"no last newline":          strings.TrimSpace(clean),
		"tabs":                     edit(",", "\t"),
		"tabs and empty cells":     edit(",", "\t", "NA", ""),
		"tabs and decimal commas":  edit(",", "\t", ".", ","),
		"bars":                     edit(",", "|"),
		"aligned with spaces":      edit(",", "   ", "\n2", " \n 2"),
		"semicolons":               edit(",", ";"),
		"decimal commas":           german,
		"quoted decimal commas":    edit("10.5", `"10,5"`, "11.25", `"11,25"`, "9.75", `"9,75"`, "-0.5", `"-0,5"`, "12.5", `"12,5"`),
		"Excel's sep line":         "sep=;\n" + german,
		"title":                    "Trout of Mack Creek\n\n" + clean,
		"padded title":             "Trout 2011-2017,,\n,,\n" + clean,
		"title with commas":        "Trout, Mack Creek, Oregon, USA\n" + clean,
		"comma titles, semicolons": "Trout, Oregon\nCounts, all ages\nBy us, in 2020\n" + german,
		"metadata":                 "Site,Mack Creek\nBegun,2011\nSections,2\n" + clean,
		"comments":                 "# a, b, c\n# it's 5\" long\n" + edit("2014", "# flood, 2 m\n2014"),
		"NumPy's header":           "# " + clean,
		"header as a comment":      "#" + clean,
		"two rows of header":       "when,how many,body\n" + clean,
		"units":                    edit("mass\n", "mass\n,(fish),(g)\n"),
		"footnote":                 clean + "\nSource: our own survey,,\n",
		"header again":             edit("2015", "year,count,mass\n2015"),
		"empty rows":               "\n,,\n" + edit("\n2014", "\n\n , ,\n2014") + ",,\n\n",
		"empty columns":            eachLine(func(_ int, l string) string { return "," + strings.Replace(l, ",", ",,", 1) + ",," }),
		"names in another case":    edit("year", "Year ", "count", " COUNT", "mass", "Mass\u00a0"),
		"spaces after commas":      edit(",", ", "),
		"all quoted":               eachLine(func(_ int, l string) string { return `"` + strings.ReplaceAll(l, ",", `","`) + `"` }),
		"quoted and padded":        eachLine(func(_ int, l string) string { return `"` + strings.ReplaceAll(l, ",", `" , "`) + `" ` }),
		"short rows":               edit(",NA,NA", ""),
		"pandas' index":            eachLine(func(i int, l string) string { return strings.TrimPrefix(fmt.Sprint(i-1), "-1") + "," + l }),
		"pandas' float years":      edit("1,12,", "1.0,12.0,", "2012", "2012.0"),
		"R's write.table": eachLine(func(i int, l string) string {
			return strings.TrimPrefix(fmt.Sprintf(`"%d" `, i), `"0" `) + strings.ReplaceAll(l, ",", " ")
		}),
		"exponents":                 edit("1530", "1.53E+03"),
		"minus sign":                edit("-", "−"),
		"thousands in spaces":       edit("1530", "1\u202f530"),
		"thousands and decimals":    edit("1530", `"1,530.0"`),
		"German thousands":          strings.Replace(german, "1530", "1.530,0", 1),
		"Windows-1252, not in use":  eachLine(func(_ int, l string) string { return l + ",caf\xe9" }),
		"inch marks, not in use":    eachLine(func(_ int, l string) string { return l + `,5" net` }),
		"line breaks, not in use":   eachLine(func(_ int, l string) string { return l + ",\"a;b\nc;d\"" }),
		"ISO dates":                 eachLine(func(i int, l string) string { return dated(i, l, fmt.Sprintf("%%s-06-%02d", 3*i)) }),
		"dates with times":          eachLine(func(i int, l string) string { return dated(i, l, "%s-06-30T10:00:00Z") }),
		"dates in either order":     eachLine(func(i int, l string) string { return dated(i, l, fmt.Sprintf("%d/6/%%s", i)) }),
		"dates with a month's name": eachLine(func(i int, l string) string { return dated(i, l, `"June 3, %s"`) }),
		"dates as eight digits":     eachLine(func(i int, l string) string { return dated(i, l, "%s0630") }),
		"seasons":                   eachLine(func(i int, l string) string { return dated(i, l, fmt.Sprintf("%%s/%d", 11+i)) }),
	}
	for _, missing := range []string{"N/A", "n/a", ".", "-", "", " ", "NaN", "#N/A", "NULL"} {
		forms["missing as "+missing] = edit("NA", missing)
	}
	return forms
}

// dated puts the year that starts a line of data into a format.
func dated(i int, line, format string) string {
	if i == 0 {
		return line
	}
	return fmt.Sprintf(format, line[:4]) + line[4:]
}

func TestSavedFormsGiveTheCleanSeries(t *testing.T) {
	for name, text := range savedForms() {
		t.Run(name, func(t *testing.T) { expectClean(t, mustLoad(t, text, Format{}, cleanColumns)) })
	}
}

func TestFaultsNameRowColumnAndCause(t *testing.T) {
	german := edit(",", ";", ".", ",")
	for name, c := range map[string]struct {
		text string
		want []string
	}{
		"not a number":              {edit("31", "12a"), []string{"row 6", `"count"`, `"12a" is not a number`}},
		"below a title":             {"Trout\n\n" + edit("31", "12a"), []string{"row 8", `"count"`}},
		"below a line break":        {edit("mass", "mass,notes", "10.5", "10.5,\"a\nb\"", "31", "12a"), []string{"row 7"}},
		"Go's own numbers":          {edit("31", "0x1p4"), []string{"row 6", "not a number"}},
		"infinite":                  {edit("31", "Inf"), []string{"row 6", "not a number"}},
		"1,234":                     {edit("1530", `"1,234"`), []string{"row 3", `"count"`, "1234 or 1.234", "--decimal"}},
		"1.234 among commas":        {strings.Replace(german, "1530", "1.234", 1), []string{"row 3", `"count"`, "1.234 or 1234"}},
		"1.234 among whole numbers": {"year;count;mass\n2011;980;5\n2012;1.234;6\n", []string{"row 3", "1.234 or 1234"}},
		"1,234 among whole numbers": {"year;count;mass\n2011;980;5\n2012;1,234;6\n", []string{"row 3", "1234 or 1.234"}},
		"both marks":                {edit("9.75", `"9,75"`), []string{"row 5", `"mass"`, "decimal mark"}},
		"unquoted comma":            {edit("9.75", "9,75"), []string{"row 5", "4 cells", "quote"}},
		"all commas unquoted":       {"year,count,mass\n2011,5,1,5\n2012,6,2,5\n2013,7,3,5\n", []string{"row 2", "4 cells"}},
		"unclosed quote":            {edit("9.75", `"9.75`), []string{"row 5", "quote"}},
		"hole between spaces":       {edit(",0,", " ", ",", " "), []string{"row 5", "write NA"}},
		"a mean":                    {clean + "Mean,276,\n", []string{"row 9", `"year"`, "remove the row"}},
		"no time":                   {edit("2015", ""), []string{"row 6", `"year"`, "missing"}},
		"no header":                 {edit("year,count,mass\n", ""), []string{`"V1", "V2", "V3"`, "by its number"}},
		"only a header":             {"year,count,mass\n", []string{"no data"}},
		"empty":                     {"\n", []string{"empty"}},
		"misspelt column":           {edit("mass", "mas"), []string{`no column "mass"`, `"year", "count", "mas"`}},
		"twin columns":              {edit("mass", "count"), []string{`several columns are named "count"`}},
		"twins but for case":        {edit("count,mass", "Count,COUNT"), []string{`"Count", "COUNT"`}},
		"not text":                  {"\xd0\xcf\x11\xe0\x00\x00", []string{"save it as CSV or xlsx"}},
		"a year twice":              {edit("2015", "2012"), []string{"row 6", `"year"`}},
		"a negative count":          {edit("31", "-31"), []string{"row 6", `"count"`, "negative"}},
		"year 20013":                {edit("2015", "20013"), []string{"row 6", `"year"`, "20013"}},
		"spreadsheet day count":     {"year,count,mass\n40708,5,1\n41063,6,2\n41422,7,3\n41800,5,2\n42156,9,1\n", []string{"format them as dates"}},
		"day or month":              {"year,count,mass\n1/2/2020,5,1\n1/3/2020,6,2\n1/4/2020,7,3\n", []string{"row 2", "1 February or 2 January"}},
		"no such day":               {"year,count,mass\n2020-01-30,5,1\n2020-02-30,6,2\n", []string{"row 3", "not a date"}},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := load(c.text, Format{}, cleanColumns)
			expectError(t, err, c.want...)
		})
	}
}

func TestDecimalMark(t *testing.T) {
	for _, c := range []struct {
		text    string
		decimal rune
		want    string
	}{
		{"a,b\n\"1,234\",1\n", '.', "[[1234]]"},
		{"a,b\n\"1,234\",1\n", ',', "[[1.234]]"},
		{"a;b\n1.234;1,5\n", ',', "[[1234]]"},
		{"a;b\n1,234;1,5\n", 0, "[[1.234]]"},
		{"a;b\n1.234;1.5\n", 0, "[[1.234]]"},
		{"a;b\n1,234;1\n2,500;1\n", 0, "[[1.234] [2.5]]"},
		{"a;b\n1.234;1\n2.500;1\n", 0, "[[1.234] [2.5]]"},
		{"a,b\n1.234,1\n", 0, "[[1.234]]"},
		{"a;b\n1,234;1\n0,125;1\n", 0, "[[1.234] [0.125]]"},
		{"a,b\n\"1,234\",1\n\"1,234,567\",1\n", 0, "[[1234] [1.234567e+06]]"},
	} {
		frame, _ := Parse(strings.NewReader(c.text), Format{Decimal: c.decimal})
		got, err := Numbers(frame, "a")
		if err != nil {
			t.Errorf("%q: %v", c.text, err)
		}
		expect(t, got, c.want)
	}
}

func TestColumnTypes(t *testing.T) {
	frame, err := Parse(strings.NewReader("year,mass,species,tag,plot\n2011,N/A,NA,007,1.1\n2012,1.5,DM,7,1.10\n"), Format{})
	if err != nil {
		t.Fatal(err)
	}
	expect(t, frame.Types(), "[float float string string string int]")
	expect(t, frame.Records()[1], "[2011.000000 NaN NA 007 1.1 2]")
}

func TestWrittenValuesReadBack(t *testing.T) {
	values := []float64{1e-8, 1e-300, 1.234, -2.5e17, math.MaxFloat64, math.NaN(), 1.0 / 3}
	rng := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		values = append(values, rng.NormFloat64()*math.Exp(100*rng.NormFloat64()))
	}
	labels := slices.Repeat([]string{"<b>x</b>"}, len(values))
	copy(labels, []string{"=1+1", "@x", "-a", "+b", "'=c", "NA", `say "a, b"`, "-5"})
	path := filepath.Join(t.TempDir(), "out.csv")
	if err := Write(path, dataframe.New(series.New(values, series.Float, "=1+1"), series.New(labels, series.String, "<b>x</b>"))); err != nil {
		t.Fatal(err)
	}
	written, _ := os.ReadFile(path)
	if want := "'=1+1,<b>x</b>\n1e-08,'=1+1\n1e-300,'@x\n1.234,'-a\n"; !strings.HasPrefix(string(written), want) {
		t.Errorf("the file starts %.60q, want %q", written, want)
	}
	frame, err := Read(path, Format{})
	if err != nil {
		t.Fatal(err)
	}
	expect(t, frame.Col("=1+1").Float(), fmt.Sprint(values))
	expect(t, frame.Col("<b>x</b>").Records(), fmt.Sprint(labels))

	if Write(path, dataframe.DataFrame{Err: io.ErrUnexpectedEOF}) == nil {
		t.Error("a failed frame was written")
	}
	if after, _ := os.ReadFile(path); string(after) != string(written) {
		t.Error("a failed write changed the old file")
	}
}

func TestMissingFile(t *testing.T) {
	frame, err := Read("absent.csv", Format{})
	expectError(t, err, "absent.csv")
	if !errors.Is(frame.Err, fs.ErrNotExist) {
		t.Errorf("the frame's error is %v", frame.Err)
	}
}

// allocated returns the bytes that f allocates, freed or not.
func allocated(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestMaxRows(t *testing.T) {
	expectClean(t, mustLoad(t, "Title\n"+clean+",,\n", Format{MaxRows: 7}, cleanColumns))
	_, err := load(clean, Format{MaxRows: 6}, cleanColumns)
	expectError(t, err, "limit of 6 rows")
	_, err = load(captures(1000)+"\"the reader never gets to this quote\n\n", Format{MaxRows: 6}, cleanColumns)
	expectError(t, err, "limit of 6 rows")
}

// captures returns a table of n individuals over 40 years.
func captures(n int) string {
	var text strings.Builder
	text.WriteString("year,species,sex,weight\n")
	for i := range n {
		fmt.Fprintf(&text, "%d,D%c,F,%.1f\n", 1980+i*40/n, 'M'+i%3, 30+float64(i%211)/10)
	}
	return text.String()
}

var captureColumns = Columns{Individuals: true, Traits: []string{"weight"}, Where: map[string][]string{"species": {"DM"}}}

func TestMemoryGrowsWithTheRows(t *testing.T) {
	use := func(text string) uint64 { return allocated(func() { mustLoad(t, text, Format{}, captureColumns) }) }
	if small, large := use(captures(10_000)), use(captures(100_000)); large > 12*small {
		t.Errorf("ten times the rows took %d bytes, against %d", large, small)
	}
}

func BenchmarkCaptures(b *testing.B) {
	for _, n := range []int{35_000, 350_000} {
		text := captures(n)
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := load(text, Format{}, captureColumns); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// FuzzTable checks that no text panics, and that what is accepted survives
// being written and read again.
func FuzzTable(f *testing.F) {
	for _, text := range savedForms() {
		f.Add(text)
	}
	f.Add(captures(30))
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = load(text, Format{}, captureColumns)
		_, _ = load(text, Format{Decimal: ','}, Columns{Individuals: true, Population: "count", Where: map[string][]string{"mass": {"12"}}})
		first, err := load(text, Format{}, cleanColumns)
		if err != nil {
			return
		}
		var written strings.Builder
		if err := WriteCSV(&written, Frame(first)); err != nil {
			t.Fatal(err)
		}
		second := mustLoad(t, written.String(), Format{}, cleanColumns)
		same := func(a, b []float64) bool {
			return slices.EqualFunc(a, b, func(x, y float64) bool { return x == y || math.IsNaN(x) && math.IsNaN(y) })
		}
		if !same(first.Time, second.Time) || !same(first.Density, second.Density) || !same(first.Traits[0].Mean, second.Traits[0].Mean) {
			t.Errorf("%v came back as %v", first, second)
		}
	})
}

func TestNilGivesAnError(t *testing.T) {
	_, err := Parse(nil, Format{})
	expectError(t, err, "nil")
	parts, err := ParseEach(nil, Format{}, "site", Columns{})
	expectError(t, err, "nil")
	_, err = parts.Series("north")
	expectError(t, err, "north")
	expectError(t, WriteCSV(nil, Trout().Frame), "nil")
}
