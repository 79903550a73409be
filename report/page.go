package report

import (
	"cmp"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/internal/text"
	"github.com/darwinlab/darwinlab/internal/version"
)

//go:embed page.html
var pageTemplate string

// WriteHTML writes a report as one page that holds its figures and has no
// scripts. If the report has no findings or checks, the page makes them, where
// the fit allows.
func WriteHTML(w io.Writer, r darwinfit.Report, options Options) error {
	if w == nil {
		return errNoWriter
	}
	if r.Result == nil {
		return errNoFit
	}
	if err := options.validate(); err != nil {
		return err
	}
	return writePage(w, withFindings(r), options, gallery{})
}

// An image is a figure within the page, or the reason why it is not there.
type image struct {
	Source template.URL
	// Narrow is the same laid out for a phone. Without it the figure scrolls there.
	Narrow  template.Srcset
	Alt     string
	Failure error
}

func writePage(w io.Writer, r darwinfit.Report, o Options, pictures gallery) error {
	if r.Checks == nil {
		r.Checks, _ = r.Result.Check()
	}
	pictures.add(r, o)
	return layOut(w, title(r.Result.Series), sections(r, slices.Sorted(maps.Keys(pictures))), pictures)
}

func layOut(w io.Writer, title string, sections []section, pictures gallery) error {
	page, err := template.New("page").Funcs(template.FuncMap{
		"image":     pictures.image,
		"sentences": sentenceColumns,
	}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	return page.Execute(w, map[string]any{"Title": title, "Version": version.Number, "Sections": sections})
}

func title(s darwinfit.Series) string {
	names := []string{cmp.Or(s.DensityName, "density")}
	for _, trait := range s.Traits {
		names = append(names, trait.Name)
	}
	if len(s.Time) == 0 {
		return text.Join(names)
	}
	return fmt.Sprintf("%s, %.0f to %.0f", text.Join(names), math.Floor(slices.Min(s.Time)), math.Floor(slices.Max(s.Time)))
}

// image returns nil if the report has no such figure.
func (g gallery) image(name string) *image {
	p := g[name]
	if p == nil {
		return nil
	}
	source, err := p.inline()
	shown := &image{Source: template.URL(source), Alt: p.AltText(), Failure: err}
	if narrow := p.ForPhone(); narrow != nil && err == nil {
		source, shown.Failure = (&picture{Figure: narrow, missing: p.missing}).inline()
		shown.Narrow = template.Srcset(source)
	}
	return shown
}

// inline returns the picture as a data URL.
func (p *picture) inline() (string, error) {
	kind, encode := "png", p.screenPNG
	if p.missing != "" {
		kind, encode = "svg+xml", p.SVG // which the browser letters in its own fonts
	}
	content, err := encode()
	return "data:image/" + kind + ";base64," + base64.StdEncoding.EncodeToString(content), err
}

// sentenceColumns marks the columns that hold sentences, which may break into lines.
func sentenceColumns(rows [][]string) map[int]bool {
	const mostWordsInAPhrase = 5
	marked := map[int]bool{}
	for _, row := range rows {
		for j, cell := range row {
			marked[j] = marked[j] || len(strings.Fields(cell)) > mostWordsInAPhrase
		}
	}
	return marked
}
