package census

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/darwinlab/darwinlab/darwinfit/internal/warning"
)

// typicalHarvest is the share of a fished stock that is expected to be taken in a step.
const typicalHarvest = 0.1

// guessCatchability says whether the densities are an index of the stock. They
// are if the rules say so, or if most removals would take more than there is.
func (a *arranger) guessCatchability(rules Rules) error {
	const slips = 2 // so few may be mistyped, and get a warning instead
	var counted, removed, rows, overdrawn float64
	for row, removal := range a.table.Removals {
		if count := (counter{table: a.table}).count(row); removal > 0 && count > 0 {
			counted, removed, rows = counted+count, removed+removal, rows+1
			if removal > count {
				overdrawn++
			}
		}
	}
	possible := rows > 0 && len(a.table.groups()) == 1
	switch {
	case rules.Index && !possible:
		return errors.New("darwinfit: a catchability is that of one species with no classes, and needs its catch: give the removals, or leave out --relative-index (Options.RelativeIndex)")
	case !rules.Index && (!possible || rules.Stepwise || overdrawn <= max(rows/2, slips)):
		return nil
	case !rules.Index:
		a.Notes = append(a.Notes, fmt.Sprintf("Most removals exceed the %s, so that is taken as an index of the stock, with a catchability.", a.table.DensityName))
	}
	if a.Catchability = typicalHarvest * counted / removed; rules.Catchability > 0 {
		a.Catchability = rules.Catchability
	}
	return nil
}

// Taken returns a removal in the unit of the densities, at the guess of the catchability.
func (c *Census) Taken(removal float64) float64 { return removal * cmp.Or(c.Catchability, 1) }

// MeanHarvest returns the mean of −ln(1 − removed/counted): the log growth that
// removals take in a step. Releases make it negative.
func (c *Census) MeanHarvest(density int) float64 {
	const most = 0.9 // of a count, since one that is too low may be below its removal
	var sum, steps float64
	for i := 0; c.Removals && i < len(c.Populations); i++ {
		p := &c.Populations[i]
		for k := range len(p.Shown) - 1 {
			if shown := p.Shown[k][density]; shown > 0 {
				if steps++; !math.IsNaN(p.Removals[density].Given(k)) {
					sum -= math.Log1p(-min(c.Taken(p.Removals[density].Given(k))/shown, most))
				}
			}
		}
	}
	// Rounding hides the last bits, which depend on the data's units.
	return math.Round(sum/max(steps, 1)*0x1p16) * 0x1p-16
}

// slightRemovals names removals so small beside the counts that they are likely
// to be in other units.
func (c *Census) slightRemovals() (warnings []warning.Warning) {
	const slight = 0.005
	for _, density := range c.Densities() {
		most := 0.0
		for _, p := range c.Populations {
			for k, row := range p.Shown {
				if share := math.Abs(c.Taken(p.Removals[density].Given(k))) / row[density]; share > most {
					most = share
				}
			}
		}
		if 0 < most && most < slight {
			warnings = append(warnings, warning.SlightRemovals.Say("The removals are never more than %.2g%% of %s, so they change next to nothing: "+
				"check that both are in the same units, or give --relative-index (Options.RelativeIndex).", 100*most, c.Variables[density].Title()))
		}
	}
	return warnings
}
