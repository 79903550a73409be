package darwinfit

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/predict"
	"github.com/darwinlab/darwinlab/internal/text"
)

// fanGroup holds the fans of one species in one population and scenario.
type fanGroup struct {
	density      Fan
	traits, lags []Fan
}

func groupFans(fans, lags []Fan) []fanGroup {
	var groups []fanGroup
	for _, fan := range fans {
		if fan.Trait < 0 || groups == nil {
			groups = append(groups, fanGroup{density: fan})
			continue
		}
		g := &groups[len(groups)-1]
		g.traits = append(g.traits, fan)
		if len(lags) > 0 && lags[0].Variable == fan.Variable && lags[0].Species == fan.Species && lags[0].Class == fan.Class &&
			lags[0].Population == fan.Population && lags[0].Scenario == fan.Scenario {
			g.lags, lags = append(g.lags, lags[0]), lags[1:]
		}
	}
	return groups
}

// Table returns the forecast as rows of text, the header first.
func (f *Forecast) Table() [][]string { return f.TableBelow(0) }

// TableBelow is Table with the chances of falling below a level of density, if that is positive.
func (f *Forecast) TableBelow(level float64) [][]string {
	if f == nil {
		return nil
	}
	return f.table(groupFans(f.Fans, f.Lags), level)
}

// table has a column for each trait that any species has, and leaves out labels that no fan has.
func (f *Forecast) table(groups []fanGroup, below float64) [][]string {
	const labels = 4
	var columns []string
	cells := make([]map[string]Fan, len(groups))
	for i, g := range groups {
		cells[i] = map[string]Fan{}
		for j, fan := range slices.Concat([]Fan{g.density}, g.traits, g.lags) {
			name := fan.Variable
			if fan.Unbounded {
				continue
			} else if j > len(g.traits) {
				name = "lag of " + name
			}
			if cells[i][name] = fan; !slices.Contains(columns, name) {
				columns = append(columns, name)
			}
		}
	}
	rows := [][]string{{"scenario", "population", "species", "class", cmp.Or(f.TimeName, "time")}}
	for _, name := range columns {
		rows[0] = append(rows[0], name, "90% interval")
	}
	var risks []func(Fan) []Chance
	if atRisk(groups) {
		rows[0], risks = append(rows[0], "extinct by then", "its 90% interval"), append(risks, Fan.RiskExtinct)
	}
	if below > 0 {
		rows[0] = append(rows[0], fmt.Sprintf("below %g by then", below), "its 90% interval")
		risks = append(risks, func(fan Fan) []Chance { return fan.RiskBelow(below) })
	}
	for i, g := range groups {
		var chances [][]Chance
		for _, risk := range risks {
			chances = append(chances, risk(g.density))
		}
		for k, time := range g.density.Time {
			row := []string{g.density.Scenario, g.density.Population, g.density.Species, g.density.Class, g.density.Clock.Label(time)}
			for _, name := range columns {
				if fan, ok := cells[i][name]; ok {
					row = append(row, fan.Estimates[k].words().Centre(), fan.Estimates[k].words().Interval())
				} else {
					row = append(row, "", "")
				}
			}
			for _, own := range chances {
				if k < len(own) {
					row = append(row, text.Chance(own[k].Probability), own[k].interval())
				} else {
					row = append(row, "", "")
				}
			}
			rows = append(rows, row)
		}
	}
	return text.DropEmptyColumns(rows, labels)
}

// String returns the forecast as a table.
func (f *Forecast) String() string {
	if f == nil {
		return "<nil>"
	}
	return f.text(0)
}

// text adds the chances of falling below a level of density, if that is positive.
func (f *Forecast) text(below float64) string {
	var p text.Page
	write := func(title string, groups []fanGroup) { p.Table(title, f.table(groups, below)) }
	if f.Totals != nil {
		write("Forecast of the total of all "+map[bool]string{false: "populations:", true: "classes:"}[f.Fans[0].Class != ""], groupFans(f.Totals, nil))
		p.WriteString("\n")
	}
	write("Forecast of the next observations:", groupFans(f.Fans, f.Lags))
	p.List("Notes", f.Notes)
	return p.String()
}

// atRisk reports that some population dies out in some future.
func atRisk(groups []fanGroup) bool {
	return slices.ContainsFunc(groups, func(g fanGroup) bool {
		return slices.ContainsFunc(g.density.Extinct, func(chance float64) bool { return chance > 0 })
	})
}

// noteEndings names the futures of a fan's population that end by a removal of
// more than there is, or where a fitness function has no value.
func (f *Forecast) noteEndings(fan Fan, out predict.Futures, formula bool) {
	const worthNaming = 0.01
	note := func(share float64, what string) {
		words := fmt.Sprintf("In %s of the futures%s, %s", text.Percent(share), text.InPopulation(fan.Population), what)
		if fan.Scenario != "" {
			words = fan.Scenario + ": " + words
		}
		f.Notes = append(f.Notes, words)
	}
	last := len(fan.Time) - 1
	if out.Overdrawn[last] >= worthNaming {
		note(out.Overdrawn[last], "a removal before "+fan.Clock.Label(fan.Time[last])+" is more than there is to take. That leaves no animal, or a thousandth of the mean density.")
	}
	if formula && out.Broken >= worthNaming {
		note(out.Broken, "the fitness function reaches a state at which it is not a finite number. That is taken as the end of the population.")
	}
}

// noteSmallCounts says what the chance of extinction rests on.
func (f *Forecast) noteSmallCounts(c *census.Census, now *predict.Present) {
	if now.Rough {
		f.Notes = append(f.Notes, "The fit's likelihood is too rough for these small counts to be corrected in full, so the intervals and chances are rough too.")
	}
	if c.Individuals() && c.Returned() {
		f.Notes = append(f.Notes, "The counts have come back from zero before, so animals may arrive from elsewhere, and an extinction here need not last.")
	}
}
