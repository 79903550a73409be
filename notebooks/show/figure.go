package show

import (
	"bytes"
	"fmt"

	"github.com/janpfeifer/gonb/gonbui/protocol"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
)

// Figure shows a *figure.Figure or a *plot.Plot as a PNG image.
func Figure(f any) {
	display(protocol.MIMEImagePNG, Must(render(f)), "<figure>")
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
