package sfpl

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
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
	// NaN under Grid and Collocation.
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

// Sweep describes the marginals as learned up to one sweep over the axes.
type Sweep struct {
	// Average and Spread are the means, over the free parameters, of the
	// marginals' means and standard deviations: the paper's av and s.
	Average, Spread float64
	// Modes holds each marginal's mode.
	Modes []float64
}

// Trace returns the draws of one parameter by chain, or nil if there is no
// parameter with that index.
func (r *Result) Trace(parameter int) [][]float64 {
	if parameter < 0 || parameter >= len(r.Marginals) || r.Chains < 1 {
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

// Merge pools independent runs on one problem, such as those of a job array,
// which must differ in their seeds. R-hat then compares all their chains.
// Longer chains are thinned to the length of the shortest.
func Merge(results ...*Result) (*Result, error) {
	var runs []*run
	for k, res := range results {
		if res == nil || len(res.runs) == 0 {
			return nil, fmt.Errorf("sfpl: result %d to merge did not come from Learn, Resume, Merge or Load", k)
		}
		for _, r := range res.runs {
			first := results[0].runs[0]
			if !slices.Equal(r.Bounds, first.Bounds) || !slices.Equal(res.Names, results[0].Names) ||
				r.D != first.D || r.Method != first.Method || r.Nodes != first.Nodes {
				return nil, fmt.Errorf("sfpl: result %d differs from result 0 in its Bounds, Names, D, Method or Nodes: merge only runs on one problem", k)
			}
			if slices.ContainsFunc(runs, func(other *run) bool { return other.Seed == r.Seed }) {
				return nil, fmt.Errorf("sfpl: result %d repeats seed %d, and so repeats draws: give each run its own seed", k, r.Seed)
			}
			runs = append(runs, r)
		}
	}
	if runs == nil {
		return nil, errors.New("sfpl: no results to merge")
	}
	length := shortest(runs[0].Chains)
	for _, r := range runs {
		length = min(length, shortest(r.Chains))
	}
	return summarise(slices.Clone(results[0].Names), runs, length, nil, runtime.GOMAXPROCS(0)), nil
}
