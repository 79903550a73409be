package text

import (
	"math"
	"testing"
)

func TestFixed(t *testing.T) {
	for want, v := range map[string]float64{"": math.NaN(), "0.0": -0.01, "-1234567.9": -1234567.89, "1.07e+273": 1.0654e273} {
		if got := Fixed(v, 1); got != want {
			t.Errorf("%g is written as %q, want %q", v, got, want)
		}
	}
}
