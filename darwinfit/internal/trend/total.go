// Package trend sums true densities over sites and over species, and says how
// they changed. It works on draws of whole histories, so that every figure
// carries their uncertainty.
package trend

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
)

// Total sums one draw of the densities of several sites, which it takes one at a time.
type Total struct {
	// By step, these sum the sites that span it; those of them that span the
	// next step too; and the same sites at that next step.
	present, leaving, arriving []float64
	changes                    []moments
	firsts, lasts              []edge
}

// moments holds the sums for a variance.
type moments struct{ n, sum, squares float64 }

// An edge is where a site's record starts or ends.
type edge struct {
	step    int
	density float64
}

// NewTotal returns an empty one over the given number of steps.
func NewTotal(steps int) *Total {
	sums := draws.Filled(3, steps, 0)
	return &Total{present: sums[0], leaving: sums[1], arriving: sums[2], changes: make([]moments, steps)}
}

// Add takes a site's densities from the step first on.
func (t *Total) Add(first int, densities []float64) {
	last := len(densities) - 1
	floats.Add(t.present[first:first+last+1], densities)
	floats.Add(t.leaving[first:first+last], densities[:last])
	floats.Add(t.arriving[first:first+last], densities[1:])
	for k := range last {
		change, m := math.Log(densities[k+1]/densities[k]), &t.changes[first+k]
		m.n, m.sum, m.squares = m.n+1, m.sum+change, m.squares+change*change
	}
	if first > 0 {
		t.firsts = append(t.firsts, edge{first, densities[0]})
	}
	if first+last < len(t.present)-1 {
		t.lasts = append(t.lasts, edge{first + last, densities[last]})
	}
}

// Logs returns the logarithm of the total at each step. Beyond its own record a
// site follows the others, as in TRIM (Pannekoek and van Strien 2005), and strays
// from them as far as sites do in a step. A step that no site spans gives NaN.
func (t *Total) Logs(rng *rand.Rand) []float64 {
	var squares, freedom float64
	for _, m := range t.changes {
		if m.n > 1 {
			squares, freedom = squares+m.squares-m.sum*m.sum/m.n, freedom+m.n-1
		}
	}
	spread, total := math.Sqrt(max(squares, 0)/max(freedom, 1)), append([]float64(nil), t.present...)
	stray := func() float64 { return math.Exp(spread * (rng.NormFloat64() - spread/2)) }
	for _, e := range t.firsts {
		for k := e.step - 1; k >= 0; k-- {
			e.density *= t.leaving[k] / t.arriving[k] * stray()
			total[k] += e.density
		}
	}
	for _, e := range t.lasts {
		for k := e.step; k+1 < len(total); k++ {
			e.density *= t.arriving[k] / t.leaving[k] * stray()
			total[k+1] += e.density
		}
	}
	for k, v := range total {
		total[k] = math.Log(v)
	}
	return total
}
