package figure

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"golang.org/x/image/font/gofont/goregular"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/recorder"
)

func TestAltTextSaysWhatIsPlotted(t *testing.T) {
	counts := Plot(Axes{X: "year", Y: "count", LogY: true, XRange: [2]float64{1986.7, 2019.2}, YRange: [2]float64{0.0123, 812}}, Points("observed", nil, []float64{1}))
	rivals := Plot(Axes{Title: "Evidence", X: "score", XRange: [2]float64{-3.14, -0.001}, YNames: []string{"a", "b"}})
	both := Grid(2, counts, nil, rivals)
	both.Title = "Trout"
	for f, want := range map[*Figure]string{
		counts: "A plot of count (0.012 to 810, log scale) against year (1987 to 2019). Legend: observed.",
		both:   "Trout. 2 plots: count (0.012 to 810, log scale) against year (1987 to 2019); a, b against score (-3.1 to 0), titled “Evidence”. Legend: observed.",
	} {
		if got := f.AltText(); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestCharactersThatTheFontLacks(t *testing.T) {
	// Go's font has a ninth power, which stands here for a script that needs a large font.
	const inSpare, inNeither = "⁹", "体"
	f := simple("a" + inSpare + inNeither + inNeither)
	if got := f.MissingCharacters(); got != inSpare+inNeither {
		t.Errorf("%q are missing", got)
	}
	if svg, err := f.SVG(); err != nil || !bytes.Contains(svg, []byte(inNeither+inNeither)) {
		t.Errorf("the SVG does not keep the text (error %v)", err)
	}
	boxes := must(t, f.PNG)

	f.Font = filepath.Join(t.TempDir(), "spare.ttf")
	wantError(t, f, "cannot read the font")
	for _, content := range [][]byte{[]byte("not a font"), goregular.TTF} {
		if err := os.WriteFile(f.Font, content, 0o644); err != nil {
			t.Fatal(err)
		}
		if len(content) < 100 {
			wantError(t, f, "give a .ttf")
		}
	}
	if got := f.MissingCharacters(); got != inNeither || bytes.Equal(must(t, f.PNG), boxes) {
		t.Errorf("with the font, %q are missing, or the picture is the same", got)
	}

	style := keyStyle()
	face := font.DefaultCache.Lookup(style.Font, style.Font.Size)
	if got, want := style.Width("a体体"), face.Width("a")+2*style.Font.Size; math.Abs(float64(got-want)) > 1e-9 {
		t.Errorf("the text gets %v points, want %v", got, want)
	}
}

func TestJournalWidthAndLettering(t *testing.T) {
	mediaBox := regexp.MustCompile(`/MediaBox \[0 0 ([\d.]+) `)
	for want, f := range map[float64]*Figure{85: Grid(2, simple("a"), simple("b")), 175: Grid(3, simple("a"), simple("b"), simple("c"))} {
		printed := f.ForJournal(85 * vg.Millimeter)
		pdf := must(t, printed.PDF)
		points, _ := strconv.ParseFloat(string(mediaBox.FindSubmatch(pdf)[1]), 64)
		if got := points / 72 * 25.4; math.Abs(got-want) > 0.1 || f.Width != 0 {
			t.Errorf("the page is %.1f mm wide, want %g; the original's Width is %v", got, want, f.Width)
		}
		scale := 1.0
		for _, action := range record(t, printed) {
			switch a := action.(type) {
			case *recorder.Scale:
				scale *= a.X
			case *recorder.FillString:
				if size := scale * float64(a.Size); size < 7 || size > 10 {
					t.Errorf("%q is set in %g points", a.String, size)
				}
			}
		}
	}
}

func TestAPhoneGetsPanelsTwoAbreastWithTheirLabels(t *testing.T) {
	var panels []*Figure
	for i := range 8 {
		panels = append(panels, Plot(Axes{X: onlyIf(i >= 4, "year"), Y: onlyIf(i%4 == 0, "pairs")}, Line("", nil, []float64{1, 3, 2})))
	}
	wide := Grid(4, panels...)
	narrow := wide.ForPhone()
	// 358 pixels are left of a screen of 390, and the smallest lettering has 9 points.
	if pixels := 9 * 358 / narrow.Width; narrow.Columns != 2 || pixels < 10 {
		t.Errorf("there are %d columns, with lettering of %.1f pixels", narrow.Columns, pixels)
	}
	for i, p := range narrow.Plots {
		if p.X.Label.Text != "year" || p.Y.Label.Text != "pairs" {
			t.Errorf("panel %d has the labels %q and %q", i, p.X.Label.Text, p.Y.Label.Text)
		}
	}
	if wide.Width = 8 * vg.Inch; wide.Plots[1].Y.Label.Text != "" || wide.ForPhone() != nil {
		t.Error("the wide figure was changed, or one of a chosen shape was rearranged")
	}
}
