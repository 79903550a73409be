package ruler

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/plot/vg"

	"github.com/darwinlab/darwinlab/figure/internal/lettering"
)

func TestTickLabelsAreTrueAndDoNotCollide(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		tk := Ticker{Scale: Scale{Log: random.IntN(2) == 0}, Horizontal: true, Length: vg.Length(100 + 400*random.Float64())}
		low := math.Pow(10, 40*random.Float64()-20)
		high := low * (1 + math.Pow(10, 14*random.Float64()-8))
		if !tk.Log && random.IntN(2) == 0 {
			low, high = -high, low*float64(1-2*random.IntN(2))
		}
		end, count := vg.Length(math.Inf(-1)), 0
		for _, tick := range tk.Ticks(low, high) {
			if tick.Label == "" {
				continue
			}
			value, err := strconv.ParseFloat(strings.ReplaceAll(tick.Label, "−", "-"), 64)
			at := tk.Normalize(low, high, tick.Value)
			if err != nil || math.Abs(tk.Normalize(low, high, value)-at) > 1e-6 || at < 0 || at > 1 {
				t.Fatalf("on [%g, %g] the tick at %g reads %q", low, high, tick.Value, tick.Label)
			}
			half := lettering.Style(TickFontSize, 0, 0).Width(tick.Label) / 2
			if vg.Length(at)*tk.Length-half < end {
				t.Fatalf("on [%g, %g] the label %q touches the one before", low, high, tick.Label)
			}
			end, count = vg.Length(at)*tk.Length+half, count+1
		}
		if count < 1 || count < 2 && tk.Length > 250 {
			t.Fatalf("on [%g, %g], %v long, there are %d labels", low, high, tk.Length, count)
		}
	}
}
