package figure

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Small helpers on slices and strings.

func onlyIf(wanted bool, label string) string {
	if wanted {
		return label
	}
	return ""
}

// distinct returns the first of each name.
func distinct(names []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		repeated := seen[name]
		seen[name] = true
		return repeated
	})
}

func apply[T, U any](f func(T) U, values []T) []U {
	out := make([]U, len(values))
	for i, v := range values {
		out[i] = f(v)
	}
	return out
}

func counting(n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = float64(i + 1)
	}
	return values
}

func quantile(sorted []float64, p float64) float64 {
	if len(sorted) == 0 {
		return math.NaN()
	}
	return stat.Quantile(p, stat.Empirical, sorted, nil)
}

// firstOf returns the title of a figure that leaves some things out, and otherwise "".
func firstOf(shown, all int, things string) string {
	return onlyIf(shown < all, fmt.Sprintf("The first %d of %d %s", shown, all, things))
}
