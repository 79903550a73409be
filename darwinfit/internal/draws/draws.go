// Package draws summarises samples, and holds them as rows of numbers.
package draws

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/internal/order"
	"github.com/darwinlab/darwinlab/internal/text"
)

const (
	// TailMass is the probability on each side of an Estimate's interval.
	TailMass = 0.05
	// TailScore is the standard normal value that leaves TailMass above it.
	TailScore = 1.6448536269514722
	// LogTwoPi is ln 2π, from the normal density.
	LogTwoPi = 1.8378770664093454835606594728112
)

// Estimate is a median with the interval that holds 90% of the probability.
type Estimate struct {
	Median, Lower, Upper float64
}

// Summarise returns the estimate from a sample, which it sorts.
func Summarise(sample []float64) Estimate {
	order.Sort(sample)
	return Estimate{Quantile(sample, 0.5), Quantile(sample, TailMass), Quantile(sample, 1-TailMass)}
}

// Map applies a rising function to the estimate.
func (e Estimate) Map(f func(float64) float64) Estimate {
	return Estimate{f(e.Median), f(e.Lower), f(e.Upper)}
}

// Centre writes the median, with the digits that the interval justifies.
func (e Estimate) Centre() string {
	if e.Median >= math.MaxFloat64 {
		return "not bounded"
	}
	return text.Within(e.Median, e.Upper-e.Lower)
}

// Interval writes the interval.
func (e Estimate) Interval() string {
	switch {
	case e.Lower >= math.MaxFloat64:
		return "no limit"
	case e.Upper >= math.MaxFloat64:
		return text.Within(e.Lower, 0) + " or more"
	case e.exact():
		return "no spread"
	}
	return text.Within(e.Lower, e.Upper-e.Lower) + " to " + text.Within(e.Upper, e.Upper-e.Lower)
}

// Words writes the median, and the interval in brackets.
func (e Estimate) Words() string {
	if e.exact() {
		return e.Centre()
	}
	return e.Centre() + " (" + e.Interval() + ")"
}

// exact reports that the interval's ends differ by no more than rounding.
func (e Estimate) exact() bool {
	return e.Lower == e.Upper || e.Upper < math.MaxFloat64 && e.Upper-e.Lower < 1e-12*math.Abs(e.Median)
}

// Brief is Words as an abstract would have it: all three numbers have the decimals
// that give two digits of the interval's width. sign is "+" to show it on positive
// numbers too, and unit follows each.
func (e Estimate) Brief(sign, unit string) string {
	const mostDecimals, largest = 6, 1e7
	// A clear sign must not be rounded away.
	fine := e.Upper - e.Lower
	if e.Lower > 0 || e.Upper < 0 {
		fine = min(fine, 10*min(math.Abs(e.Lower), math.Abs(e.Upper)))
	}
	decimals := max(1-math.Floor(math.Log10(fine)), 0)
	if e.exact() {
		e.Lower, e.Upper, decimals = e.Median, e.Median, math.Inf(1)
	}
	write := func(v float64) string {
		digits := text.Within(v, e.Upper-e.Lower)
		if decimals <= mostDecimals && math.Abs(v) < largest {
			digits = text.Fixed(v, int(decimals))
		}
		if v > 0 {
			digits = sign + digits
		}
		return digits + unit
	}
	if e.exact() {
		return write(e.Median)
	} else if e.Upper >= math.MaxFloat64 {
		return e.Words() + unit
	}
	return write(e.Median) + " (" + write(e.Lower) + " to " + write(e.Upper) + ")"
}

// Quantile interpolates between sorted values, which may be infinite.
func Quantile(sorted []float64, p float64) float64 {
	whole, part := math.Modf(p * float64(len(sorted)-1))
	below := sorted[int(whole)]
	if part == 0 || below == sorted[int(whole)+1] {
		return below
	}
	return (1-part)*below + part*sorted[int(whole)+1]
}

// Separation is one minus the overlap of two distributions, judged on the
// quantiles of the first and scaled to reach 1. It sorts prior.
func Separation(prior, posterior []float64) float64 {
	const bins = 20
	order.Sort(prior)
	edges := make([]float64, bins-1)
	for i := range edges {
		edges[i] = Quantile(prior, float64(i+1)/bins)
	}
	var shares [bins]float64
	for _, v := range posterior {
		shares[sort.SearchFloat64s(edges, v)] += 1 / float64(len(posterior))
	}
	var overlap float64
	for _, share := range shares {
		overlap += min(share, 1.0/bins)
	}
	return min((1-overlap)/(1-1.0/bins), 1)
}

// Ranks returns each value's place in rising order, from 0.
func Ranks(values []float64) []float64 {
	ranks := make([]float64, len(values))
	for rank, item := range order.Rank(values) {
		ranks[item.Index] = float64(rank)
	}
	return ranks
}

// Thin returns at most n evenly spaced rows.
func Thin(rows [][]float64, n int) [][]float64 {
	if n >= len(rows) {
		return slices.Clone(rows)
	}
	kept := make([][]float64, max(n, 0))
	for i := range kept {
		kept[i] = rows[(2*i+1)*len(rows)/(2*n)]
	}
	return kept
}

// Filled returns a table of one value, in one block of memory.
func Filled(rows, columns int, v float64) [][]float64 {
	block, table := slices.Repeat([]float64{v}, rows*columns), make([][]float64, rows)
	for i := range table {
		table[i] = block[i*columns : (i+1)*columns : (i+1)*columns]
	}
	return table
}

// Pick returns the elements of a column whose index keep accepts.
func Pick[T any](column []T, keep func(row int) bool) []T {
	var kept []T
	for row, v := range column {
		if keep(row) {
			kept = append(kept, v)
		}
	}
	return kept
}

// RootMeanSquare returns √(Σx²/n).
func RootMeanSquare(x []float64) float64 { return floats.Norm(x, 2) / math.Sqrt(float64(len(x))) }

// Finite reports that x is neither infinite nor NaN.
func Finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// AllFinite reports that every value is finite.
func AllFinite(values ...float64) bool {
	return !slices.ContainsFunc(values, func(v float64) bool { return !Finite(v) })
}
