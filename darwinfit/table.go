package darwinfit

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"
)

// formatWithin writes v with three digits, or with as many more as it takes to
// resolve an interval of the given width.
func formatWithin(v, width float64) string {
	if math.IsNaN(v) {
		return ""
	}
	if v >= math.MaxFloat64 {
		return "∞"
	}
	digits := 3
	if needed := math.Log10(math.Abs(v) / width); isFinite(needed) {
		digits = min(max(digits, int(math.Floor(needed))+3), 10)
	}
	if size := math.Abs(v); size >= math.Pow(10, float64(digits))-0.5 && size < 1e7 {
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	return strconv.FormatFloat(v, 'g', digits, 64)
}

func formatInterval(e Estimate) string {
	return formatWithin(e.Lower, e.Upper-e.Lower) + " to " + formatWithin(e.Upper, e.Upper-e.Lower)
}

func formatMedian(e Estimate) string { return formatWithin(e.Median, e.Upper-e.Lower) }

// formatFixed writes v with the given decimals, or nothing for NaN.
func formatFixed(v float64, decimals int) string {
	if math.IsNaN(v) {
		return ""
	}
	if math.Abs(v) < math.Pow10(-decimals)/2 {
		v = 0 // rather than "-0.0"
	}
	return strconv.FormatFloat(v, 'f', decimals, 64)
}

func formatPercent(share float64) string {
	if math.IsNaN(share) {
		return ""
	}
	return formatFixed(100*share, 0) + "%"
}

// page lays out a title, a table and lists of sentences as plain text.
type page struct{ strings.Builder }

// printable keeps a user's label from breaking a line or steering a terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

func (p *page) table(title string, rows [][]string) {
	p.paragraph("", title)
	p.WriteString("\n")
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for _, cell := range row {
			_, _ = fmt.Fprint(w, printable(cell), "\t") // a Builder cannot fail
		}
		_, _ = fmt.Fprintln(w)
	}
	_ = w.Flush()
	for line := range strings.Lines(text.String()) {
		p.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
}

func (p *page) list(heading string, sentences []string) {
	if len(sentences) > 0 {
		p.WriteString("\n" + heading + ":\n")
	}
	for _, s := range sentences {
		p.paragraph("- ", s)
	}
}

func (p *page) paragraph(bullet, text string) {
	const width = 100
	line := bullet
	for i, word := range strings.Fields(printable(text)) {
		if i > 0 && len(line)+len(word) >= width {
			p.WriteString(line + "\n")
			line = strings.Repeat(" ", len(bullet))
		} else if i > 0 {
			line += " "
		}
		line += word
	}
	p.WriteString(line + "\n")
}

// Table returns the parameters as rows of text, the header first.
func (r *Result) Table() [][]string {
	rows := [][]string{{"parameter", "estimate", "90% interval", "learned", "R-hat", "ESS", "meaning"}}
	for _, p := range r.Parameters {
		row := []string{p.Name, formatMedian(p.Estimate), formatInterval(p.Estimate),
			formatPercent(p.Learned), formatFixed(p.RHat, 3), formatFixed(p.ESSBulk, 0), p.Meaning}
		if p.Fixed {
			copy(row[1:], []string{strconv.FormatFloat(p.Median, 'g', 6, 64), "fixed", "", "", ""})
		}
		rows = append(rows, row)
	}
	if r.Options.Method == Transitions {
		for i, row := range rows {
			se := "standard error"
			if i > 0 && r.Parameters[i-1].Fixed {
				se = ""
			} else if i > 0 {
				se = strconv.FormatFloat(r.Parameters[i-1].SE, 'g', 2, 64)
			}
			rows[i] = slices.Replace(row, 3, 6, se)
		}
	}
	return rows
}

// String returns the table of parameters, with the notes and warnings.
func (r *Result) String() string {
	st := r.study
	if st == nil {
		return errNotFitted.Error()
	}
	variables := make([]string, st.measured())
	for c := range variables {
		variables[c] = st.variable(c)
	}
	extent := fmt.Sprintf("%s in %s", plural(st.span(), "step"), plural(len(st.populations), "population"))
	if times := st.populations[0].time; len(st.populations) == 1 {
		extent = fmt.Sprintf("%s %s to %s", st.series.timeName(), formatTime(times[0]), formatTime(times[len(times)-1]))
	}
	how := "posterior of " + plural(len(r.draws), "draw")
	if r.Options.Method == Transitions {
		how = "least squares on the transitions"
	}
	var p page
	p.table(fmt.Sprintf("Darwinian model of %s, %s: %s competition, %s.", joinWords(variables), extent,
		[]string{"fixed", "relative"}[st.options.Competition], how), r.Table())
	p.list("Notes", r.Notes)
	p.list("Warnings", r.Warnings)
	return p.String()
}

// Table returns the forecast as rows of text, the header first.
func (f *Forecast) Table() [][]string {
	rows := [][]string{{"population", "time"}}
	for i, fans := range f.byPopulation() {
		for k, time := range fans[0].Time {
			row := []string{fans[0].Population, formatTime(time)}
			for _, fan := range fans {
				if i == 0 && k == 0 {
					rows[0] = append(rows[0], fan.Variable, "90% interval")
				}
				row = append(row, formatMedian(fan.Estimates[k]), formatInterval(fan.Estimates[k]))
			}
			rows = append(rows, row)
		}
	}
	if !slices.ContainsFunc(f.Fans, func(fan Fan) bool { return fan.Population != "" }) {
		for i, row := range rows {
			rows[i] = row[1:]
		}
	}
	return rows
}

func (f *Forecast) byPopulation() [][]Fan {
	var groups [][]Fan
	for _, fan := range f.Fans {
		if fan.Trait < 0 || groups == nil {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], fan)
	}
	return groups
}

// String returns the forecast as a table.
func (f *Forecast) String() string { return f.text(0) }

// text adds the chances of falling below a level of density, if that is positive.
func (f *Forecast) text(below float64) string {
	rows := f.Table()
	if below > 0 {
		rows[0] = append(rows[0], fmt.Sprintf("below %g by then", below))
		next := 1
		for _, fans := range f.byPopulation() {
			for _, chance := range fans[0].ChanceBelow(below) {
				cell := formatFixed(100*chance, 1) + "%"
				if chance < 0.001 { // a few thousand futures cannot show a chance to be nil
					cell = "<0.1%"
				}
				rows[next] = append(rows[next], cell)
				next++
			}
		}
	}
	var p page
	p.table("Forecast of the next observations:", rows)
	return p.String()
}

// Table returns the rivals as rows of text, the header first.
func (c *Comparison) Table() [][]string {
	rows := [][]string{{"model", "log evidence", "probability", "forecast score", "meaning"}}
	withError := func(v, err float64, decimals int) string {
		if math.IsNaN(v) {
			return "none"
		}
		return formatFixed(v, decimals) + " ± " + formatFixed(err, decimals)
	}
	for _, r := range c.Rivals {
		rows = append(rows, []string{r.Name, withError(r.LogEvidence, r.LogEvidenceError, 2),
			formatPercent(r.Probability), withError(r.Score, r.ScoreError, 1), r.Meaning})
	}
	return rows
}

// String returns the table of rivals and the conclusion.
func (c *Comparison) String() string {
	var p page
	p.table("Is evolution needed? Evidence and score are relative to the best model's, which is 0.", c.Table())
	p.WriteString("\n")
	p.paragraph("", c.Conclusion)
	p.list("Warnings", c.Warnings)
	return p.String()
}

// Table returns the skills as rows of text, the header first.
func (h *Hindcast) Table() [][]string {
	rows := [][]string{{"variable", "forecasts", "error", "same as last time", "ratio", "inside 90% interval"}}
	for c, s := range h.Skills {
		name := s.Variable
		if c == 0 {
			name = "ln " + name
		}
		rows = append(rows, []string{name, strconv.Itoa(s.Forecasts), formatWithin(s.Error, 0), formatWithin(s.NaiveError, 0),
			formatFixed(s.RelativeError, 2), formatPercent(s.Coverage)})
	}
	return rows
}

// String returns the table of skills and the warnings.
func (h *Hindcast) String() string {
	var p page
	p.table("Backtest of one-step forecasts. A ratio below 1 beats \"same as last time\".", h.Table())
	p.list("Warnings", h.Warnings)
	return p.String()
}

// Table returns the posterior predictive checks as rows of text, the header first.
func (c *Checks) Table() [][]string {
	rows := [][]string{{"variable", "feature", "observed", "90% of simulations", "share above"}}
	for _, s := range c.Statistics {
		interval := ""
		if len(s.Replicates) > 0 {
			interval = formatInterval(estimateOf(slices.Clone(s.Replicates)))
		}
		rows = append(rows, []string{s.Variable, s.Name, formatWithin(s.Observed, 0), cmp.Or(interval, "none"), formatPercent(s.P)})
	}
	return rows
}

// String returns the table of checks and the warnings.
func (c *Checks) String() string {
	var p page
	p.table("The data beside series simulated from the fit. Density is on the log scale.", c.Table())
	p.list("Warnings", c.Warnings)
	return p.String()
}
