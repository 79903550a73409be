package data

import (
	"maps"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/data/internal/lex"
	"github.com/darwinlab/darwinlab/data/internal/phrase"
	"github.com/darwinlab/darwinlab/data/internal/table"
	"github.com/darwinlab/darwinlab/internal/loglinear"
)

// fates holds what became of each individual. A column that was not named is nil.
type fates struct{ recruits, survived []float64 }

func readFates(t table.Table, c Columns) (f fates, err error) {
	const mostRecruits = 1e15
	if c.Recruits != "" {
		if f.recruits, err = t.Measures(c.Recruits); err != nil {
			return f, err
		}
		if bad := t.Which(func(i int) bool { return f.recruits[i] < 0 || f.recruits[i] > mostRecruits }); bad != nil {
			return f, t.FaultIn(bad, c.Recruits, "%g cannot be a number of recruits: %s", f.recruits[bad[0]], phrase.MissingRemedy)
		}
	}
	if c.Survived != "" {
		f.survived, err = readSurvival(t, c.Survived)
	}
	return f, err
}

func readSurvival(t table.Table, column string) ([]float64, error) {
	cells, err := t.Labels(column)
	if err != nil {
		return nil, err
	}
	survived := make([]float64, len(cells))
	var bad []int
	for i, cell := range cells {
		switch strings.ToLower(cell) {
		case "1", "true", "t", "yes", "y":
			survived[i] = 1
		case "0", "false", "f", "no", "n":
		default:
			survived[i] = math.NaN()
			if !lex.IsMissing(cell) {
				bad = append(bad, i)
			}
		}
	}
	if bad != nil {
		return nil, t.FaultIn(bad, column, "%s does not say whether an animal survived: give 1 or 0, or leave the cell empty", phrase.Quote(cells[bad[0]]))
	}
	return survived, nil
}

// forgetUnfinished finds each stock whose last total is 0, unlike some earlier
// one, and marks that as missing: a study ends before its last fates are known.
func (r records) forgetUnfinished(totals []float64, what string) {
	last, found := map[stock]int{}, map[stock]bool{}
	for g, of := range stocksOf(r.Series, len(r.Time)) {
		if !math.IsNaN(totals[g]) {
			last[of], found[of] = g, found[of] || totals[g] > 0
		}
	}
	var notes []string
	for _, of := range slices.SortedFunc(maps.Keys(last), compareStocks) {
		if g := last[of]; found[of] && totals[g] == 0 {
			totals[g] = math.NaN()
			notes = append(notes, "No "+what+" are recorded in "+phrase.FormatNumber(r.Time[g])+of.suffix()+", the last time: they are taken as not yet known.")
		}
	}
	for _, note := range phrase.FirstCases(notes) {
		r.table.Note("%s", note)
	}
}

// forgetUnsought marks as missing a total of no survivors before a gap, in which nobody looked for them.
func (r records) forgetUnsought(step float64) {
	r.Step = step
	step, stocks := stepOf(r.Series), stocksOf(r.Series, len(r.Time))
	for g := range len(stocks) - 1 {
		if r.Survived[g] == 0 && stocks[g] == stocks[g+1] && r.Time[g+1]-r.Time[g] > 1.5*step {
			r.Survived[g] = math.NaN()
			r.table.Note("No survivors are recorded in %s%s, before a gap: they are taken as not known.", phrase.FormatNumber(r.Time[g]), stocks[g].suffix())
		}
	}
}

// forgetUnentered goes on back from each stock's last time, and marks as missing every
// total of no survivors that chance cannot explain: fates may be entered years late.
func (r records) forgetUnentered() {
	const unlikely = 1e-3 // Two deaths are added to the records, since few could show survival as sure.
	stocks := stocksOf(r.Series, len(r.Time))
	lived, atRisk, ended := map[stock]float64{}, map[stock]float64{}, map[stock]bool{}
	for g, of := range stocks {
		if r.Survived[g] > 0 {
			lived[of], atRisk[of] = lived[of]+r.Survived[g], atRisk[of]+r.AtRisk[g]
		}
	}
	var notes []string
	for g, of := range slices.Backward(stocks) {
		if ended[of] || math.IsNaN(r.Survived[g]) {
			continue
		}
		if ended[of] = r.Survived[g] > 0 || lived[of] == 0 || math.Pow(1-lived[of]/(atRisk[of]+2), r.AtRisk[g]) > unlikely; !ended[of] {
			r.Survived[g] = math.NaN()
			notes = append(notes, "No survivors are recorded in "+phrase.FormatNumber(r.Time[g])+of.suffix()+" or later: they are taken as not yet known.")
		}
	}
	for _, note := range phrase.FirstCases(notes) {
		r.table.Note("%s", note)
	}
}

// addSurvival counts the fates in each group of individuals.
func (r *records) addSurvival(survived []float64, groups [][]int, step float64) {
	if survived == nil {
		return
	}
	r.Survived = combine(survived, groups, total)
	r.forgetUnfinished(r.Survived, "survivors")
	r.forgetUnsought(step)
	r.AtRisk = combine(survived, groups, func(known []float64) float64 { return float64(len(known)) })
	r.forgetUnentered()
	for g, n := range r.Survived {
		if math.IsNaN(n) {
			r.AtRisk[g] = n
		}
	}
}

// addSelection sums up how the recruits in each group of individuals depend on their traits.
func (r *records) addSelection(measured []darwinfit.Trait, f fates, groups [][]int) {
	if f.recruits == nil {
		return
	}
	r.forgetUnfinished(combine(f.recruits, groups, total), "recruits")
	for i := range r.Traits {
		for _, c := range summariesOf(&r.Traits[i])[2:] {
			*c.values = slices.Repeat([]float64{math.NaN()}, len(groups))
		}
	}
	bySpecies := map[string][]int{}
	for g, of := range stocksOf(r.Series, len(groups)) {
		bySpecies[of.species] = append(bySpecies[of.species], g)
	}
	for _, species := range table.SortedKeys(bySpecies) {
		visits := bySpecies[species]
		var traits []int // that were measured on this species
		var columns [][]float64
		for j, t := range r.Traits {
			if slices.Max(table.Picked(t.Measured, visits)) > 0 {
				traits, columns = append(traits, j), append(columns, measured[j].Mean)
			}
		}
		if traits == nil {
			continue
		}
		of := stock{species: species, class: slices.Index(r.Classes, species) + 1}.suffix()
		rows := completeRows(columns, f.recruits, table.Picked(groups, visits))
		if j := selectedBySurvival(columns, f, table.Picked(groups, visits)); j >= 0 {
			r.table.Warn("survival%s depends on %q, but the model selects through recruits alone. Those would mislead, so they are not used. "+
				"If age or sex is behind it, give --adjust or --class.", of, r.Traits[traits[j]].Name)
			continue
		}
		parabolas, dispersion := loglinear.Fit(rows)
		var times, used int
		for k, g := range visits {
			for j, p := range parabolas[k] {
				t := &r.Traits[traits[j]]
				t.Pivot[g], t.Gradient[g], t.GradientSE[g], t.Curvature[g], t.CurvatureSE[g] = p.Pivot, p.Slope, p.SlopeSE, p.Curvature, p.CurvatureSE
			}
			if parabolas[k] != nil {
				times, used = times+1, used+len(rows[k])
			}
		}
		if times == 0 {
			r.table.Warn("the recruits say nothing of selection%s. That needs a time with some recruits, and with three or more values of each trait.", of)
			continue
		}
		r.table.Note("Selection%s comes from the recruits of %s at %d of the %d times. They vary %.2f times as much as chance alone would make them, and the errors allow for that.",
			of, phrase.Plural(used, "record"), times, len(visits), dispersion)
	}
}

// selectedBySurvival returns the first trait on which survival clearly selects, and
// at least half as strongly as recruits do, or -1. Selection is the covariance of
// fitness with the standardised trait, or with its square (Lande and Arnold 1983).
func selectedBySurvival(traits [][]float64, f fates, groups [][]int) int {
	const clearly, strongly = 3.5, 0.5 // standard errors; times the recruits' selection
	if f.survived == nil {
		return -1
	}
	return slices.IndexFunc(traits, func(trait []float64) bool {
		lived, bred := completeRows([][]float64{trait}, f.survived, groups), completeRows([][]float64{trait}, f.recruits, groups)
		return slices.ContainsFunc([]float64{1, 2}, func(power float64) bool {
			bySurvival, doubt, survival := differential(lived, power)
			byRecruits, _, recruits := differential(bred, power)
			// Recruits make up for the deaths, however many parents each is credited to.
			return math.Abs(bySurvival) > clearly*doubt && math.Abs(bySurvival) > strongly*math.Abs(byRecruits)*(1-survival)/recruits
		})
	})
}

// differential returns the covariance, within groups, of the counts with a power of
// their standardised trait. It also returns its standard error, and the mean count.
func differential(groups [][]loglinear.Row, power float64) (covariance, doubt, level float64) {
	var n, variance float64
	for _, rows := range groups {
		var x, counts []float64
		for _, row := range rows {
			x, counts = append(x, row.X[0]), append(counts, row.Count)
		}
		if len(rows) < 3 || floats.Min(x) == floats.Max(x) {
			continue
		}
		middle, sd := stat.PopMeanStdDev(x, nil)
		for k := range x {
			x[k] = math.Pow((x[k]-middle)/sd, power)
		}
		freedom := float64(len(rows) - 1)
		n, level = n+freedom, level+freedom*stat.Mean(counts, nil)
		covariance += freedom * stat.Covariance(x, counts, nil)
		variance += freedom * stat.Variance(x, nil) * stat.Variance(counts, nil)
	}
	return covariance / n, math.Sqrt(variance) / n, level / n
}

// completeRows returns each group's individuals whose recruits and traits are all known.
func completeRows(traits [][]float64, recruits []float64, groups [][]int) [][]loglinear.Row {
	const largest = 1e100 // Validate refuses what is beyond it.
	rows := make([][]loglinear.Row, len(groups))
	for g, members := range groups {
		for _, i := range members {
			row := loglinear.Row{Count: recruits[i]}
			for _, trait := range traits {
				if math.Abs(trait[i]) <= largest {
					row.X = append(row.X, trait[i])
				}
			}
			if len(row.X) == len(traits) && !math.IsNaN(row.Count) {
				rows[g] = append(rows[g], row)
			}
		}
	}
	return rows
}
