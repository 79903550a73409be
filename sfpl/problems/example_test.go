package problems_test

import (
	"fmt"
	"math"

	"github.com/darwinlab/darwinlab/sfpl/problems"
)

func ExampleMichalewicz() {
	p := problems.Michalewicz(2)
	fmt.Printf("%.4f\n", p.Cost([]float64{2.2029, math.Pi / 2}))
	// Output: -1.8013
}
