// Package numeric holds small operations on numbers and slices.
package numeric

import (
	"math"
	"sort"
)

// IsFinite reports whether x is neither infinite nor NaN.
func IsFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// Alternate returns (−1)^l.
func Alternate(l int) float64 { return float64(1 - 2*(l%2)) }

// Matrix returns rows slices of the given length.
func Matrix(rows, length int) [][]float64 {
	data := make([]float64, rows*length)
	m := make([][]float64, rows)
	for i := range m {
		m[i] = data[i*length : (i+1)*length : (i+1)*length]
	}
	return m
}

// Every returns a copy of every n-th element of x, from the first.
func Every(n int, x []float64) []float64 {
	kept := make([]float64, (len(x)+n-1)/n)
	for k := range kept {
		kept[k] = x[k*n]
	}
	return kept
}

// Cumulate returns the CDF, from 0 to 1, at the edges of cells.
func Cumulate(masses []float64) []float64 {
	cdf := make([]float64, len(masses)+1)
	for j, m := range masses {
		cdf[j+1] = cdf[j] + m
	}
	for j := range cdf {
		cdf[j] /= cdf[len(masses)]
	}
	return cdf
}

// CellOf returns the cell between knots that holds x, or the nearest one.
func CellOf(knots []float64, x float64) int {
	return min(max(sort.SearchFloat64s(knots, x)-1, 0), len(knots)-2)
}

// PickCell returns the cell in which the masses add up to u.
func PickCell(masses []float64, u float64) (cell int) {
	for j, mass := range masses {
		if mass > 0 {
			if cell, u = j, u-mass; u < 0 {
				break
			}
		}
	}
	return cell
}
