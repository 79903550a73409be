package phrase

import (
	"strings"
	"testing"
)

func TestPhrases(t *testing.T) {
	var odd []float64
	for n := range 20 {
		odd = append(odd, float64(2*n+1))
	}
	for got, want := range map[string]string{
		RowList([]float64{9, 3, 7, 8, 3}):      "rows 3, 7–9",
		RowList([]float64{4, 4}):               "row 4",
		List(odd):                              "1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, and more",
		TimeList([]float64{2011 + 1.0/12}):     "2011.0833",
		FormatNumber(1e-8) + FormatNumber(1e6): "1e-081000000",
		Quote(strings.Repeat("é", 81)):         `"` + strings.Repeat("é", 80) + `"…`,
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
