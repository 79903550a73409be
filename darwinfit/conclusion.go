package darwinfit

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/darwinlab/darwinlab/darwinfit/internal/caution"
	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/findings"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/darwinfit/internal/predict"
	"github.com/darwinlab/darwinlab/darwinfit/internal/verdict"
	"github.com/darwinlab/darwinlab/darwinfit/internal/warning"
	"github.com/darwinlab/darwinlab/internal/text"
)

// A writer sorts sentences into the two paragraphs of an answer.
type writer struct {
	*Result
	*model.Model
	found *Findings
	// core must be said, and extra is said as far as there is room. open is what the data cannot tell.
	core, extra, open []string
}

// conclude returns a Conclusion and its Limits.
func conclude(r *Result, f *Findings, sites []*findings.Site) (conclusion, limits string) {
	const mostWords = 120
	w := &writer{Result: r, Model: r.fitted.Model, found: f}
	if r.Options.Method == Posterior && r.convergenceWarnings(r.Options.goal().MinESS) != nil {
		w.core = append(w.core, "The chains have not converged, so do not rely on what follows.")
	}
	if f.Trends == nil {
		w.core = append(w.core, "There is no trend of the total, since the populations do not span every step between them.")
	}
	for _, t := range f.Trends {
		words := t.String()
		if (t.PerStep.Lower > 0 || t.PerStep.Upper < 0) && !findings.Lasting(t.Logs, r.Options.random(derivedStream)) {
			words += " Its ups and downs alone could give such a trend."
		}
		w.core = append(w.core, words)
	}
	for _, v := range w.Variables[:w.Measured()] {
		if w.Classed() {
			w.classes()
			break
		} else if v.IsDensity() {
			w.density(v)
		} else {
			w.trait(v)
		}
	}
	answer, basis := verdict.KeepingUp(w.Model, sites)
	w.core, w.open = append(w.core, answer), slices.Insert(w.open, 0, basis)
	w.outlook()
	w.effects()
	if caution.SameStep(w.Model, r.draws) != nil {
		w.open = append(w.open, "Trait and density change together within a step, as year classes would make them, so what looks like selection may not be.")
	}
	if r.warns(warning.OddFirst) {
		w.open = append(w.open, "The change over the series rests on a first value that is far from the next, and may be mistyped.")
	}
	first, rest := []string{}, []string{}
	const key = "Brackets hold 90% intervals."
	room := mostWords - len(strings.Fields(key))
	for _, sentence := range slices.Concat(w.core, w.extra) {
		if words := len(strings.Fields(sentence)); words <= room {
			first, room = append(first, sentence), room-words
		} else {
			rest = append(rest, sentence)
		}
	}
	join := func(sentences []string) string {
		return strings.Join(slices.DeleteFunc(sentences, func(s string) bool { return s == "" }), " ")
	}
	return join(append(first, key)), join(append(rest, w.open...))
}

// own returns a variable's findings of one kind, in each population.
func (w *writer) own(v census.Variable, kind findings.Kind) []Quantity {
	all := w.found.Quantities
	return draws.Pick(all, func(i int) bool {
		return all[i].Name == string(kind) && all[i].Variable == v.Name && all[i].Species == v.Species
	})
}

func (w *writer) density(v census.Variable) {
	if len(w.Populations) > 1 {
		if sites := slices.DeleteFunc(w.own(v, findings.PercentPerStep), func(q Quantity) bool { return q.Population == "" }); len(sites) > 0 {
			rose, fell := clearly(sites)
			w.core = append(w.core, fmt.Sprintf("Of the %d populations in the total of %s, %d clearly rose and %d clearly fell.", len(sites), v.Title(), rose, fell))
		}
		for _, q := range w.own(v, findings.Synchrony) {
			w.extra = append(w.extra, fmt.Sprintf("The populations share %s (%s to %s) of their chance ups and downs.", text.Percent(q.Median), text.Percent(q.Lower), text.Percent(q.Upper)))
		}
		return
	}
	if yield := w.own(v, findings.Yield); yield != nil {
		stock, rate := w.own(v, findings.RelativeStock), w.own(v, findings.RelativeRate)
		if w.warns(warning.SlightRemovals) {
			w.open = append(w.open, "The catch is too slight beside the stock to show a sustainable yield: check that they are in one unit.")
		} else if yield[0].Unbounded || stock == nil || rate == nil {
			w.open = append(w.open, "The data cannot pin down a sustainable yield: that takes both a fall under the catch and a recovery.")
		} else {
			w.core = append(w.core, fmt.Sprintf("The maximum sustainable yield is %s %s. The stock is now %s times that which gives this yield, and the share taken %s times.",
				yield[0].words().Words(), w.PerStep(), stock[0].words().Words(), rate[0].words().Words()))
		}
		return
	}
	const widest = 10 // times the lower end
	switch capacity := w.own(v, findings.CapacityNow)[0]; {
	case capacity.Median == 0:
		w.extra = append(w.extra, "As things are now, "+v.Title()+" more likely than not shrinks at any density.")
	case capacity.Unbounded || capacity.Upper > widest*capacity.Lower:
		w.open = append(w.open, "The data cannot pin down the carrying capacity of "+v.Title()+".")
	default:
		w.extra = append(w.extra, "The carrying capacity of "+v.Title()+" is now "+capacity.words().Words()+".")
	}
}

// clearly counts the rates whose intervals are all above 0, and all below.
func clearly(rates []Quantity) (rose, fell int) {
	for _, q := range rates {
		if q.Lower > 0 {
			rose++
		} else if q.Upper < 0 {
			fell++
		}
	}
	return rose, fell
}

func (w *writer) trait(v census.Variable) {
	slopes := w.own(v, findings.Slope)
	rose, fell := clearly(slopes)
	switch {
	case slopes == nil:
	case len(w.Populations) > 1:
		w.core = append(w.core, fmt.Sprintf("Mean %s clearly rose in %d and fell in %d of the %d populations.", v.Title(), rose, fell, len(slopes)))
	case rose+fell == 0:
		w.core = append(w.core, fmt.Sprintf("Mean %s had no clear trend: %s %s.", v.Title(), slopes[0].words().Words(), w.PerStep()))
	default:
		w.core = append(w.core, fmt.Sprintf("Mean %s changed by %s %s.", v.Title(), slopes[0].words().Words(), w.PerStep()))
	}
	if selected := w.own(v, findings.Selection); len(selected) == 1 {
		w.extra = append(w.extra, fmt.Sprintf("Over the series, inherited responses to selection moved %s by %s.", v.Title(), selected[0].words().Words()))
	}
}

// outlook says what comes next, from a small forecast.
func (w *writer) outlook() {
	const years, mostFutures, worthNaming = 5, 1000, 0.05
	steps := years
	if inYear := census.StepsInYear(w.Origin, w.Step); inYear > 1 {
		steps = inYear
	}
	futures, err := w.futures(steps, 1)
	if futures = min(futures, mostFutures, 4*w.Affordable(mostFutures)); err != nil || w.found.Trends == nil {
		return
	}
	f, err := w.forecastFrom(w.present(futures), steps, futures, []predict.Scenario{{}})
	if err != nil {
		return
	}
	for _, t := range w.found.Trends {
		fan := f.whole(t.Species)
		if fan.Time == nil || fan.Estimates[steps-1].unbounded() {
			continue
		}
		now, name := draws.Summarise(slices.Clone(t.Logs[len(t.Logs)-1])).Median, census.Variable{Name: t.Variable, Species: t.Species}.Title()
		words := fmt.Sprintf("From about %s now, %s is forecast at %s in %s", text.Within(math.Exp(now), 0), name, fan.Estimates[steps-1].words().Words(), w.Date(fan.Time[steps-1]))
		if w.Removals && w.StepsAhead() == 0 {
			words += " if nothing more is taken"
		}
		if risks := fan.RiskExtinct(); risks != nil && risks[steps-1].Probability >= worthNaming {
			words += ", with a " + text.Percent(risks[steps-1].Probability) + " chance of dying out"
		}
		w.core = append(w.core, words+".")
	}
}

// effects names those of covariates and of other species, by whether their sign is clear.
func (w *writer) effects() {
	var open, settled []string
	for i, p := range w.Parameters {
		s := w.Slots[w.slots[i]]
		if p.Fixed || s.Hierarchical() || s.Role != model.Forcing {
			continue
		}
		what, of := w.Effect(s)
		if p.Lower > 0 || p.Upper < 0 {
			settled = append(settled, fmt.Sprintf("One more unit of %s changes %s by %s.", of, what, p.words().Words()))
		} else {
			open = append(open, of+" affects "+what)
		}
	}
	if w.extra = append(settled, w.extra...); open != nil {
		w.open = append(w.open, "The data leave open how "+strings.Join(open, ", and how ")+".")
	}
}

// classes says how a life cycle grows, and what changed within its classes.
func (w *writer) classes() {
	m, quantities := w.Model, w.found.Quantities
	if len(m.Populations) > 1 {
		w.extra = append(w.extra, "The table gives each population's classes.")
		return
	}
	f, count := w.found, m.Variables[0].Name
	if lambda, ok := f.OfClass(string(findings.Lambda), count, ""); ok {
		time, _ := f.OfClass(string(findings.GenerationTime), count, "")
		w.extra = append(w.extra, fmt.Sprintf("At its mean density the population grows by a factor of %s in a step, and a generation takes %s steps.",
			lambda.words().Words(), time.words().Words()))
	}
	for _, trait := range m.Traits(m.Senior(0)) {
		name := m.Variables[trait].Name
		var slopes []string
		for _, q := range quantities {
			if q.Name == string(findings.Slope) && q.Variable == name && q.Class != "" {
				slopes = append(slopes, q.words().Words()+" in the class "+q.Class)
			}
		}
		w.core = append(w.core, fmt.Sprintf("Mean %s changed %s by %s.", name, m.PerStep(), text.Join(slopes)))
		if mix, ok := f.OfClass(string(findings.Composition), name, ""); ok {
			within, _ := f.OfClass(string(findings.WithinClasses), name, "")
			w.extra = append(w.extra, fmt.Sprintf("Over the series, the mean of all changed by %s within classes, and by %s through their shares.",
				within.words().Words(), mix.words().Words()))
		}
	}
}
