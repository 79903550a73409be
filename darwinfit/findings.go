package darwinfit

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/darwinlab/darwinlab/darwinfit/internal/caution"
	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/findings"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/darwinfit/internal/verdict"
	"github.com/darwinlab/darwinlab/darwinfit/internal/warning"
	"github.com/darwinlab/darwinlab/darwinfit/lifecycle"
	"github.com/darwinlab/darwinlab/internal/text"
)

// Findings holds the answers that studies publish. They follow from the
// parameters and the true states together, and are often known better than any
// one parameter.
type Findings struct {
	// Conclusion is the answer in at most 120 words: what changed, whether the
	// population keeps up, and what comes next. Limits follows it with what did not
	// fit there, what the data cannot tell, and what would settle that.
	Conclusion, Limits string
	// KeepsUp is "yes" if the probability of being outrun is below 0.1 everywhere,
	// "no" if it is above 0.9 somewhere, and otherwise "cannot tell".
	KeepsUp string
	// Trends holds one for each species, unless some step has no population.
	Trends []Trend
	// Quantities starts with the trends' percent_per_step and percent_change: of all
	// populations together, and then of each. It goes on, for one population after another:
	//
	//   - for density, capacity, capacity_now and lag_cost;
	//   - where one species is harvested, msy, stock_at_msy, rate_at_msy, relative_stock and relative_rate;
	//   - for each measured trait, slope, selection_gradient, lag, net_rate, change and,
	//     with covariates, change_by_plasticity;
	//   - where records or the options place its optimum, recruit_gradient and optimum;
	//   - where its sigma is bounded too, critical_rate, change_by_selection and
	//     change_by_noise, and for each covariate critical_trend.
	//
	// Under partial pooling, synchrony comes last. Where a quantity changes
	// through time, this is its value at the series' means.
	Quantities []Quantity
	// Curves holds capacity, lag_cost, selection_gradient, recruit_gradient, optimum,
	// lag, relative_stock and relative_rate through time.
	Curves []Curve
	// Landscapes holds the fitness function of each trait that has records of recruits.
	Landscapes []Landscape
	// Outrun holds, for each trait whose optimum can move, the probability that
	// its species cannot follow all its optima together. That is NaN where the data
	// cannot give it.
	Outrun []Risk
	// TimeName labels the curves' times.
	TimeName string
	// Notes says how to read them.
	Notes []string
	// Stability is nil but for a fit of Options.Fitness, or of several species.
	Stability *Stability
	// Cycle is the life cycle with each rate at its median, or nil without classes.
	// With them, Quantities holds lambda, generation_time, and each trait's slope,
	// change_within_classes and change_by_composition; for each class stable_share,
	// reproductive_value, slope and change; and for each transition rate,
	// sensitivity and elasticity. It has no capacity.
	Cycle *lifecycle.Analysis
}

// Findings derives carrying capacity, selection, the lag behind the optimum and
// the causes of each trait's change. The fit's seed fixes the outcome.
func (r *Result) Findings() (*Findings, error) {
	r = r.orEmpty()
	m := r.fitted
	if m == nil {
		return nil, errNotFitted
	}
	f := &Findings{TimeName: m.TimeAxis()}
	f.Trends, _ = r.Trends()
	for _, t := range f.Trends {
		f.Quantities = slices.Concat(f.Quantities, percents(t.Path, t.PerStep, t.Change), t.Sites)
	}
	for i, q := range f.Quantities { // In a batch's table, the series' steps may differ.
		f.Quantities[i].Meaning = strings.Replace(q.Meaning, "a step", m.PerStep(), 1)
	}
	// A step costs several times the filter's here, and a long series has a narrow posterior.
	const mostDraws, leastDraws, mostSteps = 1000, 60, 200_000
	sites := findings.Find(m, draws.Thin(r.draws, min(m.Affordable(mostDraws), max(mostSteps/m.Span(), leastDraws))), r.Options.random(findingsStream), r.Options.random(derivedStream))
	for i, site := range sites {
		if site.Keys == nil {
			return nil, errors.New("darwinfit: the fitted model overflows on its own data, so nothing follows from it: see the fit's warnings")
		}
		f.add(m.Model, &m.Populations[i], site)
	}
	f.markUnbounded(r)
	for _, density := range m.Densities() {
		if v := m.Variables[density]; m.Has(model.YearSD, density) {
			f.Quantities = append(f.Quantities, newQuantity(string(findings.Synchrony), findings.Synchrony.Meaning(), "", v,
				findings.Synchronies(m.Model, r.draws, density)))
		}
	}
	if m.Classed() {
		f.Cycle = medianCycle(m.Model, sites[0])
	} else if !m.Has(model.B0, 0) || len(m.Densities()) > 1 {
		f.Stability, _ = r.Stability()
	}
	f.Notes, f.KeepsUp = f.notes(), string(verdict.KeepsUp(m.Model, sites))
	f.Conclusion, f.Limits = conclude(r, f, sites)
	return f, nil
}

// add sums up the findings of one population.
func (f *Findings) add(m *model.Model, p *census.Population, site *findings.Site) {
	for _, key := range site.Keys {
		v := m.Variables[key.Variable]
		if key.Kind == findings.CriticalTrend {
			v.Name = m.Covariates[key.Covariate]
		}
		if key.Whole {
			v.Class = ""
		}
		add := func(kind findings.Kind, sample []float64) {
			q := newQuantity(string(kind), kind.Meaning(), p.Name, v, sample)
			if kind.OfPassage() {
				q.To = m.Variables[key.To].Class
			}
			f.Quantities = append(f.Quantities, q)
		}
		add(key.Kind, site.Values[key])
		if samples := site.Curves[key]; samples != nil {
			c := Curve{Name: string(key.Kind), Meaning: key.Kind.Meaning(), Path: newPath(m.Census, p, v)}
			for k, sample := range samples {
				observed := math.NaN()
				if x := p.Sample(k, key.Variable); key.Kind == findings.RecruitGradient && x.GradientSE > 0 {
					observed = x.Gradient
				}
				c.Time, c.Observed, c.Estimates = append(c.Time, p.Time[k]), append(c.Observed, observed), append(c.Estimates, summarise(sample))
			}
			if f.Curves = append(f.Curves, c); key.Kind == findings.Capacity {
				add(findings.CapacityNow, samples[len(samples)-1])
			}
		}
		if key.Kind == findings.NetRate {
			f.Outrun = append(f.Outrun, Risk{p.Name, v.Species, v.Name, site.Outrun(v.Density)})
		}
		if l := site.Landscapes[key.Variable]; key.Kind == findings.RecruitGradient && l != nil {
			own := Landscape{Population: p.Name, Species: v.Species, Variable: v.Name, Offsets: l.Offsets}
			for _, sample := range l.Relative {
				own.Recruits = append(own.Recruits, summarise(sample))
			}
			f.Landscapes = append(f.Landscapes, own)
		}
	}
}

// Quantity returns the first quantity of the given name for a variable, and
// whether there is one.
func (f *Findings) Quantity(name, variable string) (Quantity, bool) {
	i := slices.IndexFunc(f.Quantities, func(q Quantity) bool { return q.Name == name && q.Variable == variable })
	if i < 0 {
		return Quantity{}, false
	}
	return f.Quantities[i], true
}

// markUnbounded marks the findings that have no meaningful size: those that may well be
// infinite, those that rest on an optimum which could be anywhere, and a yield in doubtful units.
func (f *Findings) markUnbounded(r *Result) {
	type key struct {
		kind              findings.Kind
		species, variable string
	}
	m, lost := r.fitted.Model, map[key]bool{}
	for _, trait := range caution.LostOptima(m, r.draws) {
		v := m.Variables[trait]
		lost[key{findings.NetRate, v.Species, v.Name}] = m.Neutral(trait)
		lost[key{findings.Lag, v.Species, v.Name}], lost[key{findings.Optimum, v.Species, v.Name}] = true, true
		lost[key{findings.LagCost, v.Species, m.Variables[v.Density].Name}] = true
	}
	for _, kind := range []findings.Kind{findings.Yield, findings.YieldStock, findings.YieldRate, findings.RelativeStock, findings.RelativeRate} {
		lost[key{kind, m.Variables[0].Species, m.Variables[0].Name}] = r.warns(warning.SlightRemovals)
	}
	for i := range f.Quantities {
		q := &f.Quantities[i]
		ofNumbers := q.isCapacity() || q.Name == string(findings.Yield) || q.Name == string(findings.YieldStock)
		// An interval that starts at 0 still says something, if it ends near its median.
		loose := q.Median > 0 && Estimate{Lower: cmp.Or(q.Lower, q.Median), Upper: q.Upper}.vague()
		endless := ofNumbers && loose || q.unbounded() && (q.Lower == 0 || q.Median >= math.MaxFloat64)
		q.Unbounded = lost[key{findings.Kind(q.Name), q.Species, q.Variable}] || q.Lower < math.MaxFloat64 && endless
	}
	for i := range f.Curves {
		c := &f.Curves[i]
		c.Unbounded = lost[key{findings.Kind(c.Name), c.Species, c.Variable}] || c.mostlyOpen()
	}
}

// mostlyOpen reports that at most times a curve's interval would fill any axis that showed its medians.
func (c *Curve) mostlyOpen() bool {
	const reach = 10 // times the medians, or the intervals' shorter sides
	size, open := 0.0, 0
	for _, e := range c.Estimates {
		size = max(size, math.Abs(e.Median), min(e.Median-e.Lower, e.Upper-e.Median))
	}
	for _, e := range c.Estimates {
		if c.Name == string(findings.Capacity) && (e.vague() || e.Median == 0 || e.unbounded()) || max(-e.Lower, e.Upper) > reach*size {
			open++
		}
	}
	return 2*open > len(c.Estimates)
}

func (f *Findings) notes() (notes []string) {
	if slices.ContainsFunc(f.Quantities, func(q Quantity) bool { return q.isCapacity() && q.Lower == 0 && q.Upper > 0 && !q.Unbounded }) {
		notes = append(notes, "A capacity of 0 means that the population would shrink at any density.")
	}
	return notes
}

func (q Quantity) isCapacity() bool {
	return q.Name == string(findings.Capacity) || q.Name == string(findings.CapacityNow)
}

// cells writes the estimate and its interval, or says in words why there is none.
func (q Quantity) cells() (estimate, interval string) {
	switch {
	case q.Unbounded:
		return "", cannotTell
	case q.isCapacity() && q.Upper == 0:
		return "none", "it shrinks at any density"
	case q.isCapacity() && q.Lower >= math.MaxFloat64:
		return "none", "nothing limits it"
	}
	return q.words().Centre(), q.words().Interval()
}

// Table returns the quantities and the risks as rows of text, the header first.
func (f *Findings) Table() [][]string {
	if f == nil {
		return nil
	}
	rows := [][]string{{"population", "species", "class", "to", "variable", "finding", "estimate", "90% interval", "meaning"}}
	for _, q := range f.Quantities {
		estimate, interval := q.cells()
		rows = append(rows, []string{q.Population, q.Species, q.Class, q.To, q.Variable, q.Name, estimate, interval, q.Meaning})
		for _, r := range f.Outrun {
			if q.Name == string(findings.CriticalRate) && r == (Risk{q.Population, q.Species, q.Variable, r.Probability}) {
				rows = append(rows, []string{q.Population, q.Species, "", "", q.Variable, "outrun", text.Odds(r.Probability), "",
					"probability that the net rate exceeds the critical rate"})
			}
		}
	}
	return text.DropEmptyColumns(rows, 4)
}

// String returns the table of findings and the notes.
func (f *Findings) String() string {
	if f == nil {
		return "<nil>"
	}
	var p text.Page
	p.Table("What follows from the fit:", f.Table())
	if f.Stability != nil {
		p.WriteString("\n" + f.Stability.String())
	}
	p.List("Notes", f.Notes)
	return p.String()
}

// Quantity is one finding about a variable, in the data's units.
type Quantity struct {
	Name, Meaning                 string
	Population, Species, Variable string
	Estimate
	// Class is "" for a Series without classes, and for all of them together. A
	// rate of a life cycle leads from Class to To.
	Class, To string
	// Unbounded says that the data do not bound it, so that its numbers are the prior's.
	Unbounded bool
}

func newQuantity(name, meaning, population string, v census.Variable, sample []float64) Quantity {
	return Quantity{Name: name, Meaning: meaning, Population: population, Species: v.Species, Class: v.Class, Variable: v.Name, Estimate: summarise(sample)}
}

// Landscape is the fitness function of one trait, where nothing is crowded.
type Landscape struct {
	Population, Species, Variable string
	// Offsets holds values of the trait less its optimum, and Recruits an
	// individual's expected recruits at each, as a share of those at the optimum.
	Offsets  []float64
	Recruits []Estimate
}

// Curve is a Quantity through time. Its Observed values are NaN, but for the
// records' own estimates of recruit_gradient.
type Curve struct {
	Name, Meaning string
	Path
}

// Risk is a probability that belongs to one trait.
type Risk struct {
	Population, Species, Variable string
	Probability                   float64
}

// OfClass is Quantity for one class. With "" it looks among those of all classes together.
func (f *Findings) OfClass(name, variable, class string) (Quantity, bool) {
	i := slices.IndexFunc(f.Quantities, func(q Quantity) bool { return q.Name == name && q.Variable == variable && q.Class == class })
	if i < 0 {
		return Quantity{}, false
	}
	return f.Quantities[i], true
}

// medianCycle returns the life cycle with each rate at its median, or nil if there is none.
func medianCycle(m *model.Model, site *findings.Site) *lifecycle.Analysis {
	if site.Rates == nil {
		return nil
	}
	medians, sample := make([]float64, len(m.Cycle)), make([]float64, len(site.Rates))
	for k := range medians {
		for d, rates := range site.Rates {
			sample[d] = rates[k]
		}
		medians[k] = summarise(sample).Median
	}
	a, _ := findings.Matrix(m, medians).Analyse() // Each draw was accepted.
	return a
}
