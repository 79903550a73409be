package posterior

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/darwinlab/darwinlab/internal/text"
	"github.com/darwinlab/darwinlab/sfpl"
)

// Table returns a header, and a row of text for each quantity.
func (r *Result) Table() [][]string {
	rows := [][]string{{"parameter", "mean", "sd", "5%", "median", "95%", "R-hat", "bulk ESS", "tail ESS"}}
	for _, q := range r.Quantities {
		row := make([]string, len(rows[0]))
		number := func(x float64) string { return text.Within(x, q.SD) }
		switch {
		case math.IsNaN(q.Mean):
			copy(row, []string{q.Name, "undefined"})
		case q.SD == 0 && q.Kept:
			copy(row, []string{q.Name, fmt.Sprintf("%.6g", q.Mean), "constant"})
		default:
			row = []string{
				q.Name, number(q.Mean), number(q.SD), number(q.Lower), number(q.Median), number(q.Upper),
				text.Fixed(q.RHat, 3), text.Fixed(q.ESSBulk, 0), text.Fixed(q.ESSTail, 0),
			}
		}
		rows = append(rows, row)
	}
	return rows
}

// Notes returns the sentences that go below the table: the effort, LOO and the warnings.
func (r *Result) Notes() []string {
	notes := []string{fmt.Sprintf("%d draws in %s, from %d evaluations.", len(r.Draws), text.Plural(r.Run.Chains, "chain"), r.Run.Evaluations)}
	if l := r.LOO; l != nil {
		notes = append(notes, fmt.Sprintf("LOO: elpd %s ± %s from %s, with %s effective parameters. The highest Pareto k is %.2f.",
			text.Fixed(l.ELPD, 1), text.Fixed(l.SE, 1), text.Plural(len(l.Pointwise), "observation"), text.Fixed(l.Parameters, 1), slices.Max(l.ParetoK)))
	}
	if r.LOOWarning != "" {
		notes = append(notes, "Warning: "+r.LOOWarning+".")
	}
	for _, w := range r.Warnings {
		notes = append(notes, "Warning: "+w.Text+".")
	}
	return notes
}

// String returns the table and the notes.
func (r *Result) String() string {
	if r == nil {
		return "<nil>"
	}
	return page(strings.TrimSpace("Posterior "+r.Name), r.Table(), r.Notes())
}

func page(title string, table [][]string, notes []string) string {
	var p text.Page
	p.Table(title, table)
	p.WriteString("\n")
	for _, note := range notes {
		p.Paragraph("", note)
	}
	return p.String()
}

// Select returns the draws and marginals of the named quantities, for
// figure.Marginals, Traces and Pairs. A vector's name stands for all its
// elements. With no names it takes up to twelve, the first elements of each parameter.
func (r *Result) Select(names ...string) (*sfpl.Result, error) {
	var chosen []int
	for _, name := range names {
		before := len(chosen)
		for i, q := range r.Quantities {
			if q.Name == name || strings.HasPrefix(q.Name, name+"[") {
				chosen = append(chosen, i)
			}
		}
		if len(chosen) == before {
			return nil, fmt.Errorf("posterior: there is no quantity %q: name a parameter, or what keep took", name)
		}
	}
	if len(names) == 0 {
		chosen = r.foremost()
	}
	s := &sfpl.Result{Chains: r.Run.Chains, Draws: make([][]float64, len(r.Draws))}
	for _, i := range chosen {
		q, draws := r.Quantities[i], column(r.Draws, i)
		m, err := sfpl.NewMarginal(draws, sfpl.Interval{Min: math.Inf(-1), Max: math.Inf(1)})
		if err != nil {
			return nil, fmt.Errorf("posterior: %s: %w", q.Name, err)
		}
		s.Names, s.Marginals, s.Diagnostics = append(s.Names, q.Name), append(s.Marginals, m), append(s.Diagnostics, q.Diagnostic)
		for k, x := range draws {
			s.Draws[k] = append(s.Draws[k], x)
		}
	}
	return s, nil
}

// foremost takes the first element of every parameter, then the second, and so on.
func (r *Result) foremost() []int {
	const most = 12
	var chosen []int
	place, seen := map[int]int{}, map[string]int{}
	for i, q := range r.Quantities {
		if whole, _, _ := strings.Cut(q.Name, "["); !q.Kept && q.SD > 0 {
			chosen, place[i] = append(chosen, i), seen[whole]
			seen[whole]++
		}
	}
	slices.SortStableFunc(chosen, func(a, b int) int { return place[a] - place[b] })
	return slices.Sorted(slices.Values(chosen[:min(len(chosen), most)]))
}

// Table returns a header, and a row of text for each model.
func (c Comparison) Table() [][]string {
	rows := [][]string{{"model", "elpd", "se", "difference", "its se", "effective parameters", "high Pareto k"}}
	for _, m := range c {
		rows = append(rows, []string{
			m.Name, text.Fixed(m.ELPD, 1), text.Fixed(m.SE, 1), text.Fixed(m.Difference, 1), text.Fixed(m.DifferenceSE, 1),
			text.Fixed(m.Parameters, 1), fmt.Sprint(len(m.Unreliable())),
		})
	}
	return rows
}

// Notes says which models the best one is clearly better than: by more than 4, and
// by more than twice the standard error (Sivula, Magnusson, Matamoros and Vehtari 2020).
func (c Comparison) Notes() (notes []string) {
	const leastDifference = 4
	for _, m := range c[min(len(c), 1):] {
		switch {
		// A high k flatters a model, so it casts no doubt on that model's defeat.
		case c[0].Unreliable() == nil && -m.Difference > max(leastDifference, 2*m.DifferenceSE):
			notes = append(notes, fmt.Sprintf("%s predicts better than %s.", c[0].Name, m.Name))
		case m.Unreliable() != nil || c[0].Unreliable() != nil:
			notes = append(notes, fmt.Sprintf("The difference between %s and %s cannot be trusted, since some Pareto k are high.", c[0].Name, m.Name))
		default:
			notes = append(notes, fmt.Sprintf("The data cannot tell %s from %s.", c[0].Name, m.Name))
		}
	}
	return notes
}

// String returns the table and the notes.
func (c Comparison) String() string { return page("Leave-one-out comparison", c.Table(), c.Notes()) }
