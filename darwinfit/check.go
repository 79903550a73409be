package darwinfit

import (
	"math"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/darwinlab/darwinlab/darwinfit/internal/caution"
	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/darwinfit/internal/predict"
	"github.com/darwinlab/darwinlab/darwinfit/internal/warning"
	"github.com/darwinlab/darwinlab/internal/text"
)

// Checks shows where a fitted model and its data disagree.
type Checks struct {
	// Residuals holds density and then each measured trait, for one
	// population after another.
	Residuals []Residuals
	// Statistics holds the posterior predictive checks.
	Statistics []Statistic
	// Warnings names each check that failed.
	Warnings []string
	// Cautions holds the same, each with its code.
	Cautions []Caution
	// TimeName labels the residuals' times, and Clock gives their dates.
	TimeName string
	Clock    Clock
	// Sites holds, if there are several populations, a check of each one's noise.
	Sites []Statistic
}

// Residuals holds the errors of one-step predictions of one variable, as
// normal scores. If the model is right they are about independent and standard
// normal.
type Residuals struct {
	Population, Variable string
	// Time and Values cover the observations after the population's first row.
	Time, Values []float64
	// Species and Class are "" for a Series without them.
	Species, Class string
}

// Statistic is a feature of the data beside the same feature of series that
// the fitted model simulates, from the same start and with the same gaps.
// Density is taken on the log scale.
type Statistic struct {
	Name, Variable string
	Observed       float64
	Replicates     []float64
	// P is the share of the replicates that exceed Observed. A value near 0
	// or 1 means that the model does not reproduce the feature.
	P float64
	// Population is "" for a check of all of them together.
	Population string
}

// Check compares the fitted model with the data that it was fitted to.
func (r *Result) Check() (*Checks, error) {
	r = r.orEmpty()
	f := r.fitted
	if f == nil {
		return nil, errNotFitted
	}
	c, rows := &Checks{TimeName: f.TimeAxis(), Clock: Clock(f.Clock())}, draws.Thin(r.draws, f.Affordable(500))
	for _, res := range predict.AllResiduals(f, rows) {
		v := f.Variables[res.Variable]
		c.Residuals = append(c.Residuals, Residuals{res.Track.Name, v.Name, res.Time, res.Values, v.Species, v.Class})
	}
	var failed []warning.Warning
	for _, s := range predict.Replicate(f, rows, r.Options.random(checkStream)) {
		// Half a replicate on each side keeps few replicates from claiming certainty.
		above := floats.Count(func(v float64) bool { return v > s.Observed }, s.Replicates)
		p, variable := (float64(above)+0.5)/float64(len(s.Replicates)+1), f.Variables[s.Variable].Title()
		if s.Site != model.AllSites {
			c.Sites = append(c.Sites, Statistic{s.Name, variable, s.Observed, s.Replicates, p, f.Populations[s.Site].Name})
			continue
		}
		c.Statistics = append(c.Statistics, Statistic{s.Name, variable, s.Observed, s.Replicates, p, ""})
		if min(p, 1-p) < caution.Surprising {
			failed = append(failed, warning.FailedCheck.Say("The model does not reproduce the %s of %s: %.3g in the data, against %s in its simulations.",
				s.Name, variable, s.Observed, summarise(s.Replicates).words().Interval()))
		}
	}
	c.Warnings, c.Cautions = publish(failed, c.siteWarnings(f.Census), caution.Outliers(f, r.draws), r.filterWarnings(true))
	return c, nil
}

// Table returns the posterior predictive checks as rows of text, the header first.
func (c *Checks) Table() [][]string {
	if c == nil {
		return nil
	}
	rows := [][]string{{"variable", "feature", "observed", "90% of simulations", "share above"}}
	for _, s := range c.Statistics {
		rows = append(rows, append([]string{s.Variable, s.Name}, s.cells()...))
	}
	return rows
}

// cells returns the observed value, the replicates' interval and P.
func (s Statistic) cells() []string {
	interval := "none"
	if len(s.Replicates) > 0 {
		interval = summarise(s.Replicates).words().Interval()
	}
	return []string{text.Within(s.Observed, 0), interval, text.Percent(s.P)}
}

// String returns the table of checks and the warnings.
func (c *Checks) String() string {
	if c == nil {
		return "<nil>"
	}
	var p text.Page
	p.Table("The data beside series simulated from the fit. Density is on the log scale.", c.Table())
	addSiteTable(&p, "Each site's "+predict.TypicalChange+":", c.SiteTable())
	p.List("Warnings", c.Warnings)
	return p.String()
}

// addSiteTable writes a table that only several populations have.
func addSiteTable(p *text.Page, title string, rows [][]string) {
	if rows != nil {
		p.WriteString("\n")
		p.Table(title, rows)
	}
}

// SiteTable returns Sites as rows of text, the header first, or nil if there are none.
func (c *Checks) SiteTable() [][]string {
	if c == nil || c.Sites == nil {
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
func (c *Checks) siteWarnings(data *census.Census) (warnings []warning.Warning) {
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
			warnings = append(warnings, warning.NoisySite.Say("In %s, %s changes more or less from step to step than the noise that all sites share, so the intervals there are off. "+
				"Under partial pooling, try --by-site 'sd_process[%s]' (Options.BySite).", text.Join(odd), v.Title(), v.Key))
		}
	}
	return warnings
}
