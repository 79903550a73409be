package numeric

import (
	"slices"
	"testing"
)

func TestCells(t *testing.T) {
	masses := []float64{0, 0.25, 0, 0.75, 0}
	if cdf := Cumulate(masses); !slices.Equal(cdf, []float64{0, 0, 0.25, 0.25, 1, 1}) {
		t.Errorf("got the CDF %v", cdf)
	}
	for u, want := range map[float64]int{0: 1, 0.24: 1, 0.25: 3, 1: 3} {
		if got := PickCell(masses, u); got != want {
			t.Errorf("%g picks cell %d, want %d", u, got, want)
		}
	}
	for x, want := range map[float64]int{-5: 0, 0.5: 0, 2: 1, 9: 1} {
		if got := CellOf([]float64{0, 1, 3}, x); got != want {
			t.Errorf("%g lies in cell %d, want %d", x, got, want)
		}
	}
}
