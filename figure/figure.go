package figure

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"image/png"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/image/font/sfnt"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/recorder"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/darwinlab/darwinlab/figure/internal/lettering"
	"github.com/darwinlab/darwinlab/internal/safefile"
)

const (
	dotsPerInch      = 110
	printDotsPerInch = 300
	minSide          = vg.Inch
	maxSide          = 50 * vg.Inch
)

// Figure is a grid of plots. Change its fields or its plots freely before
// saving it. Legends belong to the figure, which draws them below the plots,
// where they hide no data.
type Figure struct {
	// Title goes above all the plots.
	Title string

	// Plots holds the panels, row by row. A nil plot leaves its cell empty.
	Plots []*plot.Plot

	// Columns is the number of panels in a row. The default is 1.
	Columns int

	// Width and Height are each from 1 to 50 inches. The defaults suit a
	// notebook and the number of panels.
	Width, Height vg.Length

	// Font names a .ttf, .otf or .ttc file for the characters that the built-in
	// font lacks, such as Chinese ones. That has Latin, Greek and Cyrillic.
	Font string

	scale                   vg.Length // of lettering and lines, if not 1
	panels                  map[*plot.Plot]*panel
	rowHeight, defaultWidth vg.Length // in place of the usual ones
	err                     error
}

// Grid returns a figure with the panels of all the given figures, in rows of
// the given length.
func Grid(columns int, figures ...*Figure) *Figure {
	grid := &Figure{Columns: columns, panels: map[*plot.Plot]*panel{}}
	for _, f := range figures {
		if f == nil {
			grid.Plots = append(grid.Plots, nil)
			continue
		}
		grid.Plots = append(grid.Plots, f.Plots...)
		maps.Copy(grid.panels, f.panels)
		grid.Font = cmp.Or(grid.Font, f.Font)
		grid.err = errors.Join(grid.err, f.err)
	}
	return grid
}

// titled returns a grid with a title and rows of the given height in inches.
func titled(title string, columns int, inches vg.Length, figures []*Figure) *Figure {
	grid := Grid(columns, figures...)
	grid.Title, grid.rowHeight = title, inches*vg.Inch
	return grid
}

func failed(format string, args ...any) *Figure {
	return &Figure{err: fmt.Errorf("figure: "+format, args...)}
}

// Save writes the figure to a file whose name ends in .png, .svg or .pdf. If
// it fails, a file that was there is left whole.
func (f *Figure) Save(path string) error {
	content, err := f.encode(strings.ToLower(filepath.Ext(path)))
	if err != nil {
		return err
	}
	return safefile.Write(path, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

// PNG returns the figure as the bytes of a PNG file.
func (f *Figure) PNG() ([]byte, error) { return f.encode(".png") }

// SVG returns the figure as the bytes of an SVG file.
func (f *Figure) SVG() ([]byte, error) { return f.encode(".svg") }

// PDF returns the figure as the bytes of a PDF file.
func (f *Figure) PDF() ([]byte, error) { return f.encode(".pdf") }

func (f *Figure) encode(extension string) ([]byte, error) {
	var out bytes.Buffer
	err := f.render(func(width, height vg.Length) error {
		spare, err := f.spareFont()
		if err != nil {
			return err
		}
		switch extension {
		case ".png":
			dots := dotsPerInch
			if f.scale != 0 {
				dots = printDotsPerInch
			}
			c := vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(dots))
			f.draw(draw.New(lettering.WithSpare(c, spare)))
			return png.Encode(&out, c.Image())
		case ".svg":
			c := vgsvg.New(width, height)
			f.draw(draw.New(c))
			_, err = c.WriteTo(&out)
		case ".pdf":
			c := vgpdf.New(width, height)
			f.draw(draw.New(lettering.WithSpare(lettering.ForPDF(c), spare)))
			_, err = c.WriteTo(&out)
		default:
			err = fmt.Errorf("figure: cannot save a %q file: end the name in .png, .svg or .pdf", extension)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return out.Bytes(), nil
}

// render checks the figure, and gives its size to a function that draws it.
func (f *Figure) render(paint func(width, height vg.Length) error) (err error) {
	switch {
	case f != nil && f.err != nil:
		return f.err
	case f == nil || len(f.Plots) == 0:
		return errors.New("figure: there is nothing to draw: give the figure a plot")
	}
	width, height := f.size()
	if !(minSide <= min(width, height) && max(width, height) <= maxSide) {
		return fmt.Errorf("figure: the size is %.3g by %.3g inches: set Width and Height from 1 to 50 inches, as in 6*vg.Inch",
			width/vg.Inch, height/vg.Inch)
	}

	// gonum/plot panics on some settings, and callers can reach all of them.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("figure: gonum/plot cannot draw one of the plots: %v", cause)
		}
	}()
	return paint(width, height)
}

const (
	// printScale shrinks the lettering to between 7 and 10 points, as journals ask.
	printScale = 0.75
	// columnGap is the gutter between a journal's two columns.
	columnGap = 5 * vg.Millimeter
)

// ForJournal returns a copy of the figure that is as wide as a journal's
// column, such as 85*vg.Millimeter, with lettering of 7 to 10 points. A figure
// of more than two panels abreast spans two columns and a gap of 5 mm.
// The copy shares the plots.
func (f *Figure) ForJournal(column vg.Length) *Figure {
	if f == nil || f.err != nil || len(f.Plots) == 0 {
		return f
	}
	printed := *f
	printed.Plots, printed.scale = slices.Clone(f.Plots), printScale
	width, height := f.size()
	printed.Width, printed.Height = column, height*printScale/cmp.Or(f.scale, 1)
	if _, abreast := f.shape(); abreast > 2 {
		printed.Width = 2*column + columnGap
	}
	if f.Width != 0 { // Its shape was chosen.
		printed.Height = height * printed.Width / width
	}
	return &printed
}

// spareFont reads f.Font, and returns nil if there is none.
func (f *Figure) spareFont() (*sfnt.Font, error) {
	if f.Font == "" {
		return nil, nil
	}
	content, err := os.ReadFile(f.Font)
	if err != nil {
		return nil, fmt.Errorf("figure: cannot read the font: %w", err)
	}
	var first *sfnt.Font
	fonts, err := sfnt.ParseCollection(content)
	if err == nil {
		first, err = fonts.Font(0)
	}
	if err != nil {
		return nil, fmt.Errorf("figure: %s is not a font that can be read (%w): give a .ttf, .otf or .ttc file, such as Noto Sans CJK", f.Font, err)
	}
	return first, nil
}

// MissingCharacters returns, once each, the characters that a PNG or PDF of
// the figure shows as boxes. To draw them, set Font. An SVG leaves them to its
// viewer's fonts.
func (f *Figure) MissingCharacters() string {
	var canvas recorder.Canvas
	err := f.render(func(width, height vg.Length) error {
		f.draw(draw.NewCanvas(&canvas, width, height))
		return nil
	})
	if err != nil {
		return "" // Saving reports the error.
	}
	spare, _ := f.spareFont()
	var missing []rune
	for _, action := range canvas.Actions {
		if s, ok := action.(*recorder.FillString); ok {
			face := font.DefaultCache.Lookup(s.Font, s.Size).Face
			for _, r := range s.String {
				if !lettering.HasGlyph(face, r) && !lettering.HasGlyph(spare, r) && !slices.Contains(missing, r) {
					missing = append(missing, r)
				}
			}
		}
	}
	return string(missing)
}
