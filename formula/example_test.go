package formula_test

import (
	"context"
	"fmt"
	"log"

	"github.com/darwinlab/darwinlab/formula"
	"github.com/darwinlab/darwinlab/sfpl"
)

// A straight line with normal errors and flat priors.
func Example() {
	problem, err := formula.Compile(`-sum(normal_lpdf(y, a + b*x, s))`,
		[]formula.Parameter{{Name: "a", Min: -100, Max: 100}, {Name: "b", Min: -10, Max: 10}, {Name: "s", Min: 0, Max: 50}},
		formula.Data{"x": []float64{1, 2, 3, 4, 5, 6, 7, 8}, "y": []float64{2.9, 5.2, 6.8, 9.4, 10.7, 13.1, 15.2, 16.8}})
	if err != nil {
		log.Fatal(err)
	}
	posterior, err := sfpl.Learn(context.Background(), problem, sfpl.Options{Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s is about %.1f\n", posterior.Names[1], posterior.Marginals[1].Quantile(0.5))
	// Output: b is about 2.0
}

// An index in the data gives each row the effect of its site.
func ExampleCompile_randomEffects() {
	problem, err := formula.Compile(`
		prior := sum(normal_lpdf(z, 0, 1)) + normal_lpdf(s, 0, 1)
		return -prior - sum(poisson_log_lpmf(count, a + s*z[site]))`,
		[]formula.Parameter{{Name: "a", Min: -10, Max: 10}, {Name: "s", Max: 5}, {Name: "z", Len: 3, Min: -6, Max: 6}},
		formula.Data{"count": []int{3, 5, 0, 1, 9, 12}, "site": []int{0, 0, 1, 1, 2, 2}})
	if err != nil {
		log.Fatal(err)
	}
	gradient := make([]float64, len(problem.Names))
	problem.Gradient(gradient, []float64{0, 1, 0, 0, 0})
	fmt.Println(problem.Names)
	fmt.Println(gradient)
	// Output:
	// [a s z[0] z[1] z[2]]
	// [-24 1 -6 1 -19]
}

// A loop carries values from row to row. This one is exponential smoothing.
func ExampleCompile_recursion() {
	problem, err := formula.Compile(`
		level, squares := y[0], 0.0
		for _, v := range y[1:] {
			squares += pow(v-level, 2)
			level += rate * (v - level)
		}
		return squares`,
		[]formula.Parameter{{Name: "rate", Min: 0, Max: 1}},
		formula.Data{"y": []float64{0, 4, 4, 4}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(problem.Cost([]float64{0.5}))
	// Output: 21
}

func ExampleError() {
	_, err := formula.Compile(`(a - 3)^2`, []formula.Parameter{{Name: "a", Min: -10, Max: 10}}, nil)
	fmt.Println(err)
	// Output: formula: line 1, column 8: ^ is no power in Go: write pow(x, y)
}
