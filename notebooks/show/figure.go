package show

import (
	"bytes"
	"cmp"
	"fmt"
	"html"
	"strings"

	"github.com/janpfeifer/gonb/gonbui"
	"github.com/janpfeifer/gonb/gonbui/protocol"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
)

// Figure shows a *figure.Figure or a *plot.Plot as a PNG image, with
// alternative text that is made from its titles, labels and legend.
func Figure(f any) {
	image, alt := Must(render(f)), altText(f)
	display(protocol.MIMEImagePNG, image, alt, map[string]any{"alt": alt})
	if gonbui.IsNotebook {
		// JupyterLab gives an image no alternative text, so screen readers get this.
		display(protocol.MIMETextHTML, `<div class="jp-sr-only tex2jax_ignore mathjax_ignore">`+html.EscapeString(alt)+"</div>", "", nil)
	}
	if f, ok := f.(interface{ MissingCharacters() string }); ok {
		if missing := f.MissingCharacters(); missing != "" {
			fmt.Printf("The figure's font lacks %s. To draw them, set its Font to the path of a .ttf, .otf or .ttc file that has them.\n", missing)
		}
	}
}

func altText(f any) string {
	switch f := f.(type) {
	case interface{ AltText() string }:
		return f.AltText()
	case *plot.Plot:
		return strings.TrimSpace(fmt.Sprintf("A plot of %s against %s. %s", cmp.Or(f.Y.Label.Text, "y"), cmp.Or(f.X.Label.Text, "x"), f.Title.Text))
	}
	return "A figure."
}

func render(f any) ([]byte, error) {
	switch f := f.(type) {
	case interface{ PNG() ([]byte, error) }:
		return f.PNG()
	case *plot.Plot:
		var png bytes.Buffer
		_, err := Must(f.WriterTo(16*vg.Centimeter, 10*vg.Centimeter, "png")).WriteTo(&png)
		return png.Bytes(), err
	}
	return nil, fmt.Errorf("show.Figure cannot show a %T: give it a *figure.Figure or a *plot.Plot", f)
}
