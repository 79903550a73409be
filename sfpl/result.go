package sfpl

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"text/tabwriter"
)

// Result is what Learn found. Names, Marginals and Diagnostics have one
// element for each parameter, fixed ones too.
type Result struct {
	Names       []string
	Marginals   []Marginal
	Diagnostics []Diagnostic

	// Draws holds one point in each row: all of the first chain, then all of
	// the second, and so on. The chains are of equal length. A long run is
	// thinned to bound its memory.
	Draws [][]float64
	// Costs holds V at each draw.
	Costs []float64
	// Chains is the number of chains.
	Chains int

	// LogEvidence is ln ∫exp(−V/D)dx over the free parameters' box, and
	// LogEvidenceError its standard error. If V is minus the log of likelihood
	// times a normalised prior, it is the log marginal likelihood. Both are
	// NaN under Grid and Collocation, and where the draws are too few to tell,
	// as when there are far more parameters than effective draws.
	LogEvidence, LogEvidenceError float64

	// Evaluations counts the evaluations of the cost, warm-up included.
	Evaluations int
	// Conditionals counts the conditional distributions in the marginals.
	Conditionals int
	// Repairs counts those for which Nodes was too small: a CDF that had to be
	// made monotone under Collocation, or a peak between two nodes under Grid.
	Repairs int
	// History follows the first chain through its first 10,000 sweeps, under
	// Grid and Collocation.
	History []Sweep

	// Warnings says in words why the result may be wrong, and what to do.
	Warnings []string

	runs []*run
}

// Trace returns the draws of one parameter by chain, or nil if there is no
// parameter with that index.
func (r *Result) Trace(parameter int) [][]float64 {
	if r == nil || parameter < 0 || parameter >= len(r.Marginals) || r.Chains < 1 {
		return nil
	}
	chains := matrix(r.Chains, len(r.Draws)/r.Chains)
	for k, c := range chains {
		for j := range c {
			c[j] = r.Draws[k*len(c)+j][parameter]
		}
	}
	return chains
}

// Table returns a header, and a row of text for each parameter.
func (r *Result) Table() [][]string {
	rows := [][]string{{"parameter", "mean", "sd", "5%", "median", "95%", "R-hat", "bulk ESS", "tail ESS"}}
	if r == nil {
		return rows
	}
	for i, m := range r.Marginals {
		mean, sd, d := m.Mean(), m.StdDev(), r.Diagnostics[i]
		if m.bounds.width() == 0 {
			rows = append(rows, []string{r.Names[i], fmt.Sprint(mean), "fixed", "", "", "", "", "", ""})
			continue
		}
		// Enough digits to show a hundredth of the standard deviation.
		digits := int(min(max(math.Log10(math.Abs(mean)/sd), 0), 12)) + 3
		number := func(x float64) string { return strconv.FormatFloat(x, 'g', digits, 64) }
		rows = append(rows, []string{
			r.Names[i], number(mean), fmt.Sprintf("%.3g", sd), number(m.Quantile(0.05)), number(m.Quantile(0.5)), number(m.Quantile(0.95)),
			fmt.Sprintf("%.3f", d.RHat), fmt.Sprintf("%.0f", d.ESSBulk), fmt.Sprintf("%.0f", d.ESSTail),
		})
	}
	return rows
}

// String returns the table, followed by the warnings.
func (r *Result) String() string {
	if r == nil {
		return "<nil>"
	}
	var b strings.Builder
	table := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	// Writing to a strings.Builder cannot fail.
	for _, row := range r.Table() {
		_, _ = fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	_ = table.Flush()
	fmt.Fprintf(&b, "%d draws in %d chains, from %d evaluations\n", len(r.Draws), r.Chains, r.Evaluations)
	for _, w := range r.Warnings {
		fmt.Fprintf(&b, "Warning: %s.\n", w)
	}
	return b.String()
}

// setDraws fills in Draws, Costs and Chains from the runs.
func (r *Result) setDraws(length int) {
	// Turning a few rows at a time from columns keeps both in the cache.
	const block = 16
	r.Chains = 0
	for _, run := range r.runs {
		r.Chains += len(run.Chains)
	}
	free, _ := freeParameters(r.runs[0].Bounds)
	r.Draws, r.Costs = matrix(r.Chains*length, len(r.Names)), make([]float64, 0, r.Chains*length)
	for i, b := range r.runs[0].Bounds {
		for k := 0; b.width() == 0 && k < len(r.Draws); k++ {
			r.Draws[k][i] = b.Min
		}
	}
	for _, run := range r.runs {
		stride := shortest(run.Chains) / length
		for _, c := range run.Chains {
			rows := r.Draws[len(r.Costs):][:length]
			for first := 0; first < length; first += block {
				for i, column := range c.Columns {
					for k := first; k < min(first+block, length); k++ {
						rows[k][free[i]] = column[k*stride]
					}
				}
			}
			for k := range length {
				r.Costs = append(r.Costs, c.Costs[k*stride]*run.D)
			}
		}
	}
}
