package sfpl

import (
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"
)

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// alternate returns (−1)^l.
func alternate(l int) float64 { return float64(1 - 2*(l%2)) }

// matrix returns rows slices of the given length.
func matrix(rows, length int) [][]float64 {
	data := make([]float64, rows*length)
	m := make([][]float64, rows)
	for i := range m {
		m[i] = data[i*length : (i+1)*length : (i+1)*length]
	}
	return m
}

// resized returns a slice of length n, in x's memory if that is large enough.
func resized[T any](x []T, n int) []T { return slices.Grow(x[:0], n)[:n] }

// every returns a copy of every n-th element of x, from the first.
func every(n int, x []float64) []float64 {
	kept := make([]float64, (len(x)+n-1)/n)
	for k := range kept {
		kept[k] = x[k*n]
	}
	return kept
}

// cumulate returns the CDF, from 0 to 1, at the edges of cells.
func cumulate(masses []float64) []float64 {
	cdf := make([]float64, len(masses)+1)
	for j, m := range masses {
		cdf[j+1] = cdf[j] + m
	}
	for j := range cdf {
		cdf[j] /= cdf[len(masses)]
	}
	return cdf
}

// cellOf returns the cell between knots that holds x, or the nearest one.
func cellOf(knots []float64, x float64) int {
	return min(max(sort.SearchFloat64s(knots, x)-1, 0), len(knots)-2)
}

// pickCell returns the cell in which the masses add up to u.
func pickCell(masses []float64, u float64) (cell int) {
	for j, mass := range masses {
		if mass > 0 {
			if cell, u = j, u-mass; u < 0 {
				break
			}
		}
	}
	return cell
}

// list joins the first few names.
func list(names []string) string {
	const most = 5
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// brief prints the first few values of a point.
func brief(x []float64) string {
	const most = 20
	if len(x) > most {
		return fmt.Sprintf("%.6g and %d more values", x[:most], len(x)-most)
	}
	return fmt.Sprintf("%.6g", x)
}
