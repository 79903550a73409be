package show_test

import (
	"fmt"

	"github.com/darwinlab/darwinlab/notebooks/show"
	"github.com/darwinlab/darwinlab/sfpl"
)

var best = show.Cache(func() (*sfpl.Minimum, error) {
	fmt.Println("searching")
	problem := sfpl.Problem{
		Cost:   func(x []float64) float64 { return (x[0] - 3) * (x[0] - 3) },
		Bounds: []sfpl.Interval{{Min: 0, Max: 10}},
	}
	return sfpl.Minimize(show.Context(), problem, sfpl.Options{Progress: show.Progress})
})

func ExampleCache() {
	fmt.Printf("x = %.2f\n", best().X[0])
	show.Check(best().Cost < 1e-6, "the cost is below %g", 1e-6)
	// Output:
	// searching
	// x = 3.00
	// ✓ the cost is below 1e-06
}

func ExampleTable() {
	show.Table([][]any{
		{"terms", "error"},
		{10, 0.0312},
		{100, 2.5e-9},
	})
	// Output:
	// terms  error
	// 10     0.0312
	// 100    2.5e-09
}

func ExampleClaim() {
	const years = 30
	show.Claim(years >= 20, "the series is long enough, at %d years", years)
	// Output:
	// ✓ the series is long enough, at 30 years
}
