package sfpl

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"sync"
	"text/tabwriter"

	"github.com/darwinlab/darwinlab/internal/diagnostics"
	"github.com/darwinlab/darwinlab/sfpl/internal/numeric"
	"github.com/darwinlab/darwinlab/sfpl/internal/run"
)

// Result is what Learn found. Names, Marginals and Diagnostics have one
// element for each parameter, fixed ones too.
type Result struct {
	Names       []string
	Marginals   []Marginal
	Diagnostics []Diagnostic

	// Draws holds one point in each row: all of the first chain, then all of
	// the second, and so on. The chains are of equal length. A long run is
	// thinned to bound its memory. Above a million numbers they are the run's only
	// copy, so Save, Resume and Merge refuse a result in which they were changed.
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
	// Cautions holds the same warnings, each with its code and its parameters.
	Cautions []Warning

	runs []*run.Run
}

// Trace returns the draws of one parameter by chain, or nil if there is no
// parameter with that index.
func (r *Result) Trace(parameter int) [][]float64 {
	if r == nil || parameter < 0 || parameter >= len(r.Marginals) || r.Chains < 1 {
		return nil
	}
	chains := numeric.Matrix(r.Chains, len(r.Draws)/r.Chains)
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
		if m.bounds.Width() == 0 {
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

// Sweep describes the marginals as learned up to one sweep over the axes. Its
// Average and Spread are the means, over the free parameters, of the marginals'
// means and standard deviations: the paper's av and s. Modes holds each one's mode.
type Sweep = run.Sweep

// Diagnostic says how well the chains have explored one parameter. RHat and
// the effective sample sizes are those of Vehtari, Gelman, Simpson, Carpenter
// and Bürkner (2021), as Stan and ArviZ report them.
type Diagnostic struct {
	// RHat is the rank-normalised split R-hat. Above 1.01 the chains disagree.
	RHat float64
	// ESSBulk is the number of independent draws that would place the centre as well.
	ESSBulk float64
	// ESSTail is the same for the 5% and 95% quantiles.
	ESSTail float64
	// CDFError is the likely size of the marginal CDF's largest error. In about
	// 95% of runs the whole CDF lies within twice this of the truth.
	CDFError float64
}

// Diagnose returns the diagnostics of one quantity from its draws by chain.
// Longer chains are cut to the shortest. All fields are NaN if a draw is NaN
// or a chain has fewer than four. A constant has an RHat of 1 and no error.
func Diagnose(chains [][]float64) Diagnostic {
	g := spareDiagnosers.Get().(*diagnostics.Diagnoser)
	defer spareDiagnosers.Put(g)
	d := g.Diagnose(chains, 0)
	d.CDFError *= diagnostics.BandFactor
	return Diagnostic(d)
}

var spareDiagnosers = sync.Pool{New: func() any { return new(diagnostics.Diagnoser) }}
