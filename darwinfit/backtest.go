package darwinfit

import (
	"context"
	"math"
	"slices"
	"strconv"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/predict"
	"github.com/darwinlab/darwinlab/darwinfit/internal/warning"
	"github.com/darwinlab/darwinlab/internal/text"
)

// Hindcast is the outcome of Backtest.
type Hindcast struct {
	// Paths holds the one-step forecasts beside what was then observed:
	// density and then each measured trait, for one population after another.
	Paths []Path
	// Skills scores density and then each measured trait, over all populations:
	// one step ahead, and then at each longer horizon up to Options.Horizon.
	Skills []Skill
	// Warnings says what should not be trusted.
	Warnings []string
	// Cautions holds the same, each with its code.
	Cautions []Caution
	// TimeName labels the paths' times.
	TimeName string

	// Sites scores the one-step forecasts of each population, if there are
	// several, and then of their total. A time's total is that of the populations
	// that were counted both then and a step before.
	Sites []Skill
	// Totals holds the forecasts of that total, for each species.
	Totals []Path
}

// Skill scores the forecasts of a variable at one horizon. Density is scored on
// the log scale. With no forecasts the figures are NaN.
type Skill struct {
	Variable  string
	Forecasts int
	// Error is the root mean square error of the forecasts' medians, and
	// NaiveError that of "same as last time".
	Error, NaiveError float64
	// RelativeError is their ratio: below 1 the model helps.
	RelativeError float64
	// Coverage is the share of observations inside their 90% intervals.
	Coverage float64
	// Horizon is the number of steps ahead.
	Horizon int
	// Density reports that the variable is not a trait.
	Density bool
	// Population is "" for all of them, and for their total.
	Population string
}

// Backtest shows how well Fit and Forecast would have done on this series. At
// each time in its later half, and after at least 12, it fits the earlier rows
// and forecasts up to o.Horizon steps. It scores the values whose starting step
// was observed too, since "same as last time" needs that. Covariates are taken
// as known, so this tests the model and not a forecast of the weather.
//
// Each fit makes 1,000 draws unless o.Draws says otherwise. Past 100 forecast
// times, draws are reweighted rather than refitted while that is accurate.
func Backtest(ctx context.Context, s Series, o Options) (*Hindcast, error) {
	if ctx == nil {
		return nil, errNoContext
	}
	d, m, err := prepareFor("a backtest", s, o)
	if err != nil {
		return nil, err
	}
	origins := len(predict.Origins(m.Census))
	if origins == 0 {
		return nil, exported(census.Faultf(-1, m.TimeName, "a backtest needs observations at more than %d times", predict.LeastPast))
	}
	h := newHindcast(m.Census, max(o.Horizon, 1))
	roll := predict.Roll{Fit: d.refit(m), RefitBelow: math.Inf(1), Horizon: o.Horizon, Seed: o.Seed,
		Visit: func(t predict.Trial) { h.add(m.Census, t) }, Progress: func(share float64) { o.report("backtest", share) }}
	if origins > 100 {
		roll.RefitBelow = 0.5
	}
	_, warnings, err := roll.Run(ctx, m.Census)
	if err != nil {
		return nil, exported(err)
	}
	for i := range h.Skills {
		s := &h.Skills[i]
		if s.finish(); s.Forecasts < 10 && s.Horizon == 1 {
			warnings = append(warnings, warning.FewForecasts.Say("The score of %s rests on only %s, so it is mostly luck.", s.Variable, text.Plural(s.Forecasts, "forecast")))
		}
	}
	for i := range h.Sites {
		h.Sites[i].finish()
	}
	if o.Horizon > 1 {
		warnings = append(warnings, warning.FewForecasts.Say("Forecasts of several steps overlap, so their scores are less certain than their number suggests."))
	}
	h.Warnings, h.Cautions = publish(warnings)
	return h, nil
}

func newHindcast(c *census.Census, horizon int) *Hindcast {
	h, measured := &Hindcast{TimeName: c.TimeAxis()}, c.Variables
	for i := range c.Populations {
		for _, v := range measured {
			h.Paths = append(h.Paths, newPath(c, &c.Populations[i], v))
		}
	}
	for k := range horizon {
		for _, v := range measured {
			h.Skills = append(h.Skills, Skill{Variable: v.Title(), Horizon: k + 1, Density: v.IsDensity()})
		}
	}
	h.addSites(c)
	return h
}

// add scores one forecast, and keeps it if it is of one step.
func (h *Hindcast) add(c *census.Census, t predict.Trial) {
	if t.Population == predict.Total {
		h.addTotal(c, t)
		return
	}
	if h.Skills[(t.Horizon-1)*len(c.Variables)+t.Variable].add(t); t.Horizon > 1 {
		return
	}
	at, p := t.Population*len(c.Variables)+t.Variable, &c.Populations[t.Population]
	if h.Paths[at].add(p.Time[t.Step], p.Shown[t.Step][t.Variable], t.Forecast); h.Sites != nil {
		h.Sites[at].add(t)
	}
}

// add appends a forecast, which for a density is on the log scale.
func (p *Path) add(time, observed float64, e draws.Estimate) {
	if p.Trait < 0 {
		e = e.Map(func(y float64) float64 { return min(math.Exp(y), math.MaxFloat64) })
	}
	p.Time, p.Observed, p.Estimates = append(p.Time, time), append(p.Observed, observed), append(p.Estimates, Estimate(e))
}

// add sums one forecast's squared errors and its hit.
func (s *Skill) add(t predict.Trial) {
	e := t.Forecast
	s.Forecasts++
	s.Error += (e.Median - t.Observed) * (e.Median - t.Observed)
	s.NaiveError += (t.Naive - t.Observed) * (t.Naive - t.Observed)
	if e.Lower <= t.Observed && t.Observed <= e.Upper {
		s.Coverage++
	}
}

// finish turns the sums into means.
func (s *Skill) finish() {
	n := float64(s.Forecasts)
	s.Error, s.NaiveError, s.Coverage = math.Sqrt(s.Error/n), math.Sqrt(s.NaiveError/n), s.Coverage/n
	s.RelativeError = s.Error / s.NaiveError
}

// severalSteps reports that longer horizons were scored.
func (h *Hindcast) severalSteps() bool {
	return slices.ContainsFunc(h.Skills, func(s Skill) bool { return s.Horizon > 1 })
}

// Table returns the skills as rows of text, the header first.
func (h *Hindcast) Table() [][]string {
	if h == nil {
		return nil
	}
	rows := [][]string{{"variable", "forecasts", "error", "same as last time", "ratio", "inside 90% interval", "steps ahead"}}
	for i, s := range h.Skills {
		name := s.Variable
		if i == 0 || s.Density {
			name = "ln " + name
		}
		rows = append(rows, []string{name, strconv.Itoa(s.Forecasts), text.Within(s.Error, 0), text.Within(s.NaiveError, 0),
			text.Fixed(s.RelativeError, 2), text.Percent(s.Coverage), strconv.Itoa(s.Horizon)})
	}
	for i := 0; i < len(rows) && !h.severalSteps(); i++ {
		rows[i] = rows[i][:len(rows[i])-1]
	}
	return rows
}

// String returns the table of skills and the warnings.
func (h *Hindcast) String() string {
	if h == nil {
		return "<nil>"
	}
	what := "one-step forecasts"
	if h.severalSteps() {
		what = "forecasts"
	}
	var p text.Page
	p.Table("Backtest of "+what+`. A ratio below 1 beats "same as last time".`, h.Table())
	addSiteTable(&p, "One step ahead, by site:", h.SiteTable())
	p.List("Warnings", h.Warnings)
	return p.String()
}

// addSites makes room for the skills of each path, and then of each total.
func (h *Hindcast) addSites(c *census.Census) {
	if len(c.Populations) == 1 {
		return
	}
	for _, p := range c.Populations {
		for _, v := range c.Variables {
			h.Sites = append(h.Sites, Skill{Variable: v.Title(), Horizon: 1, Density: v.IsDensity(), Population: p.Name})
		}
	}
	for _, v := range c.Densities() {
		h.Sites = append(h.Sites, Skill{Variable: "total " + c.Variables[v].Title(), Horizon: 1, Density: true})
		h.Totals = append(h.Totals, newPath(c, &census.Population{}, c.Variables[v]))
	}
}

func (h *Hindcast) addTotal(c *census.Census, t predict.Trial) {
	species := slices.Index(c.Densities(), t.Variable)
	h.Sites[len(h.Paths)+species].add(t)
	h.Totals[species].add(c.Origin+float64(t.Step)*c.Step, math.Exp(t.Observed), t.Forecast)
}

// SiteTable returns Sites as rows of text, the header first, or nil if there are none.
func (h *Hindcast) SiteTable() [][]string {
	if h == nil || h.Sites == nil {
		return nil
	}
	rows := (&Hindcast{Skills: h.Sites}).Table()
	rows[0] = slices.Insert(rows[0], 0, "population")
	for i, s := range h.Sites {
		rows[i+1] = slices.Insert(rows[i+1], 0, s.Population)
	}
	return rows
}
