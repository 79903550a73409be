package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/figure"
)

// Options says how figures are drawn. The zero value gives PNG for the screen.
type Options struct {
	// Figures is the format of the figures' files: "png", "pdf" or "svg".
	Figures string

	// ColumnWidth is the width of a journal's column in millimetres, from 50 to
	// 300. See [figure.Figure.ForJournal]. The default is 85 for PDF and SVG.
	// If it is set, a PNG has that width too, at 300 dots an inch.
	ColumnWidth float64

	// Font is the path of a font for characters that the built-in one lacks.
	Font string
}

const narrowestColumn, usualColumn, widestColumn = 50, 85, 300

func (o Options) format() string { return cmp.Or(o.Figures, "png") }

func (o Options) validate() error {
	if !slices.Contains([]string{"png", "pdf", "svg"}, o.format()) {
		return fmt.Errorf("figures cannot be saved as %q: give png, pdf or svg", o.Figures)
	}
	if w := o.ColumnWidth; w != 0 && !(narrowestColumn <= w && w <= widestColumn) {
		return fmt.Errorf("the column width is %g: give %d to %d millimetres", w, narrowestColumn, widestColumn)
	}
	if o.Font == "" {
		return nil
	}
	trial := figure.Plot(figure.Axes{})
	trial.Font = o.Font
	_, err := trial.SVG()
	return err
}

// A picture is a figure that keeps its PNG, which the page and the folder share.
type picture struct {
	*figure.Figure
	missing string // characters that its fonts lack
	png     []byte
}

func (p *picture) screenPNG() (_ []byte, err error) {
	if p.png == nil {
		p.png, err = p.PNG()
	}
	return p.png, err
}

// encode returns the content of the picture's own file.
func (p *picture) encode(o Options) ([]byte, error) {
	if o.format() == "png" && o.ColumnWidth == 0 {
		return p.screenPNG()
	}
	printed := p.ForJournal(vg.Length(cmp.Or(o.ColumnWidth, usualColumn)) * vg.Millimeter)
	return map[string]func() ([]byte, error){"png": printed.PNG, "pdf": printed.PDF, "svg": printed.SVG}[o.format()]()
}

// A gallery holds pictures by the names that figure.Report gives them.
type gallery map[string]*picture

// add puts in the figures of a report that are not there yet.
func (g gallery) add(r darwinfit.Report, o Options) gallery {
	for name, f := range figure.Report(r) {
		if g[name] == nil {
			g.hang(name, f, o)
		}
	}
	return g
}

func (g gallery) hang(name string, f *figure.Figure, o Options) {
	f.Font = o.Font
	g[name] = &picture{Figure: f, missing: f.MissingCharacters()}
}

// missingCharacters returns those that some picture would show as boxes.
func (g gallery) missingCharacters() string {
	var all strings.Builder
	for _, p := range g {
		all.WriteString(p.missing)
	}
	return string(slices.Compact(slices.Sorted(slices.Values([]rune(all.String())))))
}
