package darwinfit

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/darwinlab/darwinlab/darwinfit/internal/caution"
	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/predict"
	"github.com/darwinlab/darwinlab/internal/text"
)

// This file splits checks, comparisons and backtests by site.

// addSiteTable writes a table that only several populations have.
func addSiteTable(p *text.Page, title string, rows [][]string) {
	if rows != nil {
		p.WriteString("\n")
		p.Table(title, rows)
	}
}

// SiteTable returns Sites as rows of text, the header first, or nil if there are none.
func (c *Checks) SiteTable() [][]string {
	if c == nil {
		return nil
	}
	if c.Sites == nil {
		return nil
	}
	rows := [][]string{{"population", "variable", "observed", "90% of simulations", "share above"}}
	for _, s := range c.Sites {
		rows = append(rows, append([]string{s.Population, s.Variable}, s.cells()...))
	}
	return rows
}

// siteWarnings names the sites that are noisier or steadier than the model allows.
//
// The chance of a false alarm is shared among the sites, which takes a tail too
// far out for the replicates to show. A mean square is about gamma distributed,
// so its cube root is about normal (Wilson and Hilferty 1931).
func (c *Checks) siteWarnings(data *census.Census) (warnings []string) {
	limit := -distuv.UnitNormal.Quantile(caution.Surprising / float64(max(len(c.Sites), 1)))
	for _, v := range data.Variables {
		var odd []string
		for _, s := range c.Sites {
			roots := make([]float64, len(s.Replicates))
			for i, value := range s.Replicates {
				roots[i] = math.Cbrt(value * value)
			}
			if mean, sd := stat.MeanStdDev(roots, nil); s.Variable == v.Title() && math.Abs(math.Cbrt(s.Observed*s.Observed)-mean) > limit*sd {
				odd = append(odd, strconv.Quote(s.Population))
			}
		}
		if odd != nil {
			warnings = append(warnings, fmt.Sprintf("In %s, %s changes more or less from step to step than the noise that all sites share, so the intervals there are off. "+
				"Under partial pooling, try --by-site 'sd_process[%s]' (Options.BySite).", text.Join(odd), v.Title(), v.Key))
		}
	}
	return warnings
}

// SiteScores says how well each rival of a Comparison forecast one population.
type SiteScores struct {
	Population string
	// Scores is Rival.Score for this population's rows alone, in the order of the
	// rivals and relative to the best. The populations' scores need not add up to
	// the rival's, which also rewards knowing how they vary together.
	Scores []float64
}

// siteTally holds the rivals' scores by population, rival and origin.
type siteTally map[[2]int]map[int]float64

func (t siteTally) of(rival int) func(origin, population int, score float64) {
	return func(origin, population int, score float64) {
		key := [2]int{population, rival}
		if t[key] == nil {
			t[key] = map[int]float64{}
		}
		t[key][origin] = score
	}
}

// scores sums over the origins that count. A population with none is left out.
func (t siteTally) scores(c *census.Census, rivals int, counts func(origin int) bool) (all []SiteScores) {
	origins := len(predict.Origins(c))
	for site := 0; site < len(c.Populations) && len(c.Populations) > 1; site++ {
		sums, scored := make([]float64, rivals), false
		for origin := range origins {
			for rival := 0; rival < rivals && counts(origin); rival++ {
				score, found := t[[2]int{site, rival}][origin]
				sums[rival], scored = sums[rival]+score, scored || found
			}
		}
		if scored {
			floats.AddConst(-floats.Max(sums), sums)
			all = append(all, SiteScores{c.Populations[site].Name, sums})
		}
	}
	return all
}

// SiteTable returns Sites as rows of text, the header first, or nil if there are none.
func (c *Comparison) SiteTable() [][]string {
	if c == nil {
		return nil
	}
	if c.Sites == nil {
		return nil
	}
	rows := [][]string{{"population"}}
	for _, r := range c.Rivals {
		rows[0] = append(rows[0], r.Name)
	}
	for _, s := range c.Sites {
		row := []string{s.Population}
		for _, score := range s.Scores {
			row = append(row, text.Fixed(score, 1))
		}
		rows = append(rows, row)
	}
	return rows
}

// addSites makes room for the skills of each path, and then of each total.
func (h *Hindcast) addSites(c *census.Census) {
	if len(c.Populations) == 1 {
		return
	}
	for _, p := range c.Populations {
		for _, v := range c.Variables[:c.Measured()] {
			h.Sites = append(h.Sites, Skill{Variable: v.Title(), Horizon: 1, Density: v.IsDensity(), Population: p.Name})
		}
	}
	for _, v := range c.Densities() {
		h.Sites = append(h.Sites, Skill{Variable: "total " + c.Variables[v].Title(), Horizon: 1, Density: true})
		h.Totals = append(h.Totals, newPath(&census.Population{}, c.Variables[v]))
	}
}

func (h *Hindcast) addTotal(c *census.Census, t predict.Trial) {
	species := slices.Index(c.Densities(), t.Variable)
	h.Sites[len(h.Paths)+species].add(t)
	h.Totals[species].add(c.Origin+float64(t.Step)*c.Step, math.Exp(t.Observed), t.Forecast)
}

// SiteTable returns Sites as rows of text, the header first, or nil if there are none.
func (h *Hindcast) SiteTable() [][]string {
	if h == nil {
		return nil
	}
	if h.Sites == nil {
		return nil
	}
	rows := (&Hindcast{Skills: h.Sites}).Table()
	rows[0] = slices.Insert(rows[0], 0, "population")
	for i, s := range h.Sites {
		rows[i+1] = slices.Insert(rows[i+1], 0, s.Population)
	}
	return rows
}
