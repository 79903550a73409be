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

// The eight schools, written as a centred hierarchy in one text.
func ExampleNewModel() {
	ctx := context.Background()
	model, err := formula.NewModel(ctx, `
		mu, tau := param(), param(0, inf)
		theta := params(len(y))
		best := theta[0] == max(theta)
		keep(best)
		prior := normal_lpdf(mu, 0, 5) + cauchy_lpdf(tau, 0, 5) + sum(normal_lpdf(theta, mu, tau))
		return -prior - sum(observe(normal_lpdf(y, theta, sigma)))`,
		nil, formula.Data{"y": []int{28, 8, -3, 7, -1, 1, 18, 12}, "sigma": []int{15, 10, 16, 11, 9, 11, 10, 18}})
	if err != nil {
		log.Fatal(err)
	}
	posterior, err := sfpl.Learn(ctx, model.Problem, sfpl.Options{Seed: 1, MinESS: 4000})
	if err != nil {
		log.Fatal(err)
	}
	values, err := model.Values(posterior.Draws, 1)
	if err != nil {
		log.Fatal(err)
	}
	chance := 0.0
	for _, row := range values {
		chance += row[model.Parameters] / float64(len(values))
	}
	fmt.Println(model.Names[:3], model.Names[model.Parameters:], model.Observations)
	fmt.Printf("The first school is the best with a chance of about %.1f\n", chance)
	// Output:
	// [mu tau theta[0]] [best] 8
	// The first school is the best with a chance of about 0.2
}
