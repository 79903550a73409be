package darwinfit

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/darwinlab/darwinlab/darwinfit/internal/caution"
	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/findings"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/darwinfit/internal/predict"
	"github.com/darwinlab/darwinlab/darwinfit/internal/trend"
	"github.com/darwinlab/darwinlab/darwinfit/internal/verdict"
	"github.com/darwinlab/darwinlab/darwinfit/internal/warning"
	"github.com/darwinlab/darwinlab/internal/text"
)

// A writer sorts sentences into the two paragraphs of an answer.
type writer struct {
	*Result
	*model.Model
	found *Findings
	// sentences holds what was found, in the order of its telling.
	sentences []sentence
	// unknown ends the sentence "These data cannot tell", and open says why, and what would settle it.
	unknown, open []string
	// changed reports that some trait has a clear trend.
	changed bool
}

// A sentence gets into the first paragraph if those of a lower rank leave it room.
type sentence struct {
	rank  int
	words string
}

// The ranks.
const (
	essential = iota
	wanted
	optional
	aside // which never gets in
)

func (w *writer) say(rank int, format string, args ...any) {
	w.sentences = append(w.sentences, sentence{rank, fmt.Sprintf(format, args...)})
}

// conclude returns a Conclusion and its Limits.
func conclude(r *Result, f *Findings, sites []*findings.Site) (conclusion, limits string) {
	w := &writer{Result: r, Model: r.fitted.Model, found: f}
	w.doubts()
	w.trends()
	if w.Classed() {
		w.classes()
	} else {
		for _, v := range w.Census.Where(census.Variable.IsTrait) {
			w.trait(w.Variables[v])
		}
	}
	if w.changed && !slices.ContainsFunc(f.Quantities, func(q Quantity) bool { return q.Name == string(findings.Selection) }) {
		w.unknown = append(w.unknown, "whether the trait's change is evolution")
	}
	answer, basis := verdict.KeepingUp(w.Model, sites)
	if answer == "" && basis != "" {
		w.unknown = append(w.unknown, "whether adaptation keeps up with the environment")
	}
	w.open = append(w.open, basis)
	w.effects()
	w.say(essential, "%s", answer)
	for _, v := range w.Densities() {
		if !w.Classed() {
			w.density(w.Variables[v])
		}
	}
	w.outlook()
	if caution.SameStep(w.Model, r.draws) != nil {
		w.open = append(w.open, "Trait and density change together within a step, as year classes would make them, so what looks like selection may not be.")
	}
	if slices.ContainsFunc(r.Paths, func(p Path) bool { return p.Unbounded }) {
		w.unknown = append(w.unknown, "how a hidden trait changed")
	}
	return w.paragraphs()
}

// paragraphs fills the first as far as there is room, and leaves the rest to the second.
func (w *writer) paragraphs() (first, second string) {
	const mostWords, mostOnUnknowns, key = 120, 32, "Brackets hold 90% intervals."
	length := func(words ...string) int { return len(strings.Fields(strings.Join(words, " "))) }
	named := len(w.unknown)
	for named > 0 && length(w.unknown[:named]...) > mostOnUnknowns {
		named--
	}
	ending := []string{cannot("These data cannot tell", w.unknown[:named]), key}
	w.open = append(w.open, cannot("The data also leave open", w.unknown[named:]))
	room, fits := mostWords-length(ending...), make([]bool, len(w.sentences))
	for rank := essential; rank <= optional; rank++ {
		for i, s := range w.sentences {
			if s.rank == rank && length(s.words) <= room {
				fits[i], room = true, room-length(s.words)
			}
		}
	}
	var said, rest []string
	for i, s := range w.sentences {
		if fits[i] {
			said = append(said, s.words)
		} else {
			rest = append(rest, s.words)
		}
	}
	join := func(sentences []string) string {
		return strings.Join(slices.DeleteFunc(sentences, func(s string) bool { return s == "" }), " ")
	}
	return join(append(said, ending...)), join(append(rest, w.open...))
}

// cannot returns a sentence that lists some unknowns, or "" for none.
func cannot(opening string, unknowns []string) string {
	last := len(unknowns) - 1
	if last < 0 {
		return ""
	} else if last > 0 {
		opening += " " + strings.Join(unknowns[:last], ", ") + ", or"
	}
	return opening + " " + unknowns[last] + "."
}

// doubts leads with the warning, if any, that bears on every number.
func (w *writer) doubts() {
	switch {
	case w.Options.Method == Posterior && w.convergenceWarnings(w.Options.goal().MinESS) != nil:
		w.say(essential, "The chains have not converged, so do not rely on what follows.")
	case w.warns(warning.Unexplored), w.warns(warning.RoughLikelihood), w.warns(warning.PriorConflict):
		w.say(essential, "The fit has a warning, so take what follows as rough.")
	case w.wildRecord() != "":
		w.say(essential, "%s and may distort what follows: see the warning.", w.wildRecord())
	case w.warns(warning.ShortSeries):
		w.say(essential, "The series is short, so the priors shape what follows.")
	}
}

// wildRecord names in a clause any record to which the fit of one population bends.
func (r *Result) wildRecord() string {
	switch {
	case len(r.fitted.Populations) > 1:
	case r.warns(warning.OddLast):
		return "The last record stands far out"
	case r.warns(warning.Spike):
		return "One record stands far out"
	}
	return ""
}

func (w *writer) trends() {
	if w.found.Trends == nil {
		w.say(essential, "There is no trend of the total, since the populations do not span every step between them.")
	}
	for i, t := range w.found.Trends {
		name := t.title()
		if len(w.Populations) > 1 {
			name = fmt.Sprintf("%s, summed over %d populations,", name, len(w.Populations))
		}
		words := t.rate(name, w.PerStep())
		if i == 0 { // Species share their times.
			words = fmt.Sprintf("From %s to %s, %s", w.When(t.Time[0]), w.Date(t.Time[len(t.Time)-1]), words)
		} else {
			words = "Meanwhile " + words
		}
		if t.PerStep.clear() && !findings.Lasting(t.Logs, w.Options.random(derivedStream)) {
			words += "; it may be only a passing swing"
		}
		w.say(essential, "%s.", words)
		// Two ends are noisier than the line, so they lead only where they tell against it.
		if t.reversed() && !w.warns(warning.OddFirst) {
			w.say(essential, "%s", t.ends())
		} else {
			w.say(aside, "%s", t.ends())
		}
		if rates := slices.DeleteFunc(slices.Clone(t.Sites), func(q Quantity) bool { return q.Name != string(findings.PercentPerStep) }); len(rates) > 0 {
			w.say(wanted, "Taken singly, %s %s.", t.title(), tally(rates))
		}
	}
	if w.warns(warning.OddFirst) {
		w.open = append(w.open, "A change from first to last rests on a first value that is far from the next, and may be mistyped.")
	}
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
		for _, q := range w.own(v, findings.Synchrony) {
			w.say(optional, "The populations share %s (%s to %s) of their chance ups and downs.", text.Percent(q.Median), text.Percent(q.Lower), text.Percent(q.Upper))
		}
		return
	}
	if yield := w.own(v, findings.Yield); yield != nil {
		stock, rate := w.own(v, findings.RelativeStock), w.own(v, findings.RelativeRate)
		if w.warns(warning.SlightRemovals) {
			w.unknown = append(w.unknown, "what catch is sustainable")
			w.open = append(w.open, "The catch is too slight beside the stock to show a sustainable yield: check that they are in one unit, or fit the stock as a relative index.")
		} else if yield[0].Unbounded || stock == nil || rate == nil {
			w.unknown = append(w.unknown, "what catch is sustainable")
			w.open = append(w.open, "A sustainable yield shows only in both a fall under the catch and a recovery.")
		} else {
			w.say(essential, "The maximum sustainable yield is %s %s. The stock is %s times the size that gives that yield, "+
				"and the share taken is %s times the share that gives it.", amount(yield[0].Estimate), w.PerStep(), stock[0].brief("", ""), rate[0].brief("", ""))
			if (stock[0].Lower < 1 || rate[0].Upper > 1) && stock[0].Upper > 1 && rate[0].Lower < 1 {
				w.unknown = append(w.unknown, "for sure whether it is overharvested")
			}
		}
		return
	}
	name := "carrying capacity"
	if v.Species != "" {
		name += " of " + v.Species
	}
	switch capacity := w.own(v, findings.CapacityNow)[0]; {
	case capacity.Median == 0:
		w.say(wanted, "As things are now, %s more likely than not shrinks at any density.", v.Title())
	case capacity.Unbounded || capacity.vague():
		w.unknown = append(w.unknown, "what the "+name+" is")
		if why := "A capacity shows only where growth slows as numbers rise: that takes more years, or a wider range of numbers."; !slices.Contains(w.open, why) {
			w.open = append(w.open, why)
		}
	default:
		w.say(optional, "The latest %s is %s.", name, amount(capacity.Estimate))
	}
}

// tally says in how many populations a rate's interval is all above 0, and all below.
func tally(rates []Quantity) string {
	var rose, fell int
	for _, q := range rates {
		if q.Lower > 0 {
			rose++
		} else if q.Upper < 0 {
			fell++
		}
	}
	var parts []string
	for i, n := range []int{rose, fell, len(rates) - rose - fell} {
		if n > 0 {
			parts = append(parts, fmt.Sprintf("%s in %d", []string{"clearly rose", "clearly fell", "had no clear trend"}[i], n))
		}
	}
	parts[0] += fmt.Sprintf(" of the %d populations", len(rates))
	return text.Join(parts)
}

// meanOf puts the word before a trait's name, unless the name has it already.
func meanOf(word, name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
	if slices.ContainsFunc(words, func(w string) bool { return w == "mean" || w == "avg" || w == "average" }) {
		return name
	}
	return word + " " + name
}

// amount writes a number of animals, with no fraction from ten up.
func amount(e Estimate) string {
	const whole, leastWidth = 10, 3
	return e.words().Map(func(v float64) float64 {
		if v >= whole && (e.Upper-e.Lower > leastWidth || e.Upper == e.Lower) {
			return math.Round(v)
		}
		return v
	}).Words()
}

func (w *writer) trait(v census.Variable) {
	slopes := w.own(v, findings.Slope)
	w.changed = w.changed || slices.ContainsFunc(slopes, func(q Quantity) bool { return q.clear() })
	if len(slopes) > 1 {
		w.say(essential, "%s %s.", meanOf("Mean", v.Title()), tally(slopes))
	} else if slopes != nil {
		words := slopes[0].moved("", w.PerStep())
		if slopes[0].clear() {
			words += ", or " + roughly(slopes[0].Median*float64(len(w.Populations[0].Time)-1)) + " in all"
		}
		w.say(essential, "%s %s.", meanOf("Mean", v.Title()), words)
	}
	selected := w.own(v, findings.Selection)
	if len(selected) != 1 || len(slopes) != 1 {
		return
	}
	switch e := selected[0]; {
	case !e.clear():
		w.unknown = append(w.unknown, "whether "+v.Title()+" evolved")
	case slopes[0].clear() && slopes[0].Median*e.Median > 0:
		w.say(wanted, "Evolution by selection alone %s %s by %s.", e.sense("raised", "lowered"), v.Title(), e.size(""))
	default:
		w.say(wanted, "Evolution by selection alone would have %s %s by %s, but other causes hid that.", e.sense("raised", "lowered"), v.Title(), e.size(""))
	}
}

// outlook says what comes next, from a small forecast.
func (w *writer) outlook() {
	const years, mostFutures, worthNaming = 5, 1000, 0.05
	steps := years
	if inYear := w.StepsInYear(); inYear > 1 {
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
		now := math.Exp(draws.Summarise(slices.Clone(t.Logs[len(t.Logs)-1])).Median)
		if slices.ContainsFunc(w.Slots, func(s model.Slot) bool { return s.Kind == model.Season }) {
			now = 0 // The trend is of an average season, but the forecast is of this one.
			for _, p := range w.Paths {
				if p.Trait < 0 && p.Species == t.Species {
					now += p.Estimates[len(p.Estimates)-1].Median
				}
			}
		}
		opening := "Last estimated at " + amount(Estimate{now, now, now})
		if now < 1 && fan.Extinct != nil {
			opening = "Perhaps gone already"
		}
		words := fmt.Sprintf("%s, %s is forecast at %s %s", opening, t.title(), amount(fan.Estimates[steps-1]), w.AtTime(fan.Time[steps-1]))
		if slices.ContainsFunc(w.Populations, func(p census.Population) bool { return p.PlansRemovals() }) {
			words += " if only the planned catch is taken"
		} else if w.Removals {
			words += " if nothing more is taken"
		}
		if risks := fan.RiskExtinct(); risks != nil && risks[steps-1].Probability >= worthNaming {
			ending := "; the chance that it has died out by then is %s"
			if w.Returned() { // Arrivals may refill the site, so the forecast can be above 0 all the same.
				ending = "; the chance that it is absent at least once by then is %s, and it has come back from zero before"
			}
			words += fmt.Sprintf(ending, text.Odds(risks[steps-1].Probability))
		}
		w.say(essential, "%s.", words)
	}
}

// effects names those of covariates and of other species, by whether their sign is clear.
func (w *writer) effects() {
	var causes []string
	open := map[string][]string{} // by cause
	for i, p := range w.Parameters {
		s := w.Slots[w.slots[i]]
		// Where nothing places the optimum, its shift only echoes the trait's.
		if p.Fixed || s.Hierarchical() || s.Role != model.Forcing || s.Kind == model.Shift && !w.Placed(s.Variable) {
			continue
		}
		what, of := w.Effect(s)
		e, unit := p.Estimate, ""
		if s.Kind == model.Growth || s.Kind == model.Interaction {
			e, unit = Estimate(e.words().Map(trend.Percent)), "%"
		}
		if e.clear() {
			w.say(wanted, "Each unit of %s %s %s by %s.", of, e.sense("raises", "lowers"), what, e.size(unit))
		} else if open[of] = slices.Insert(open[of], 0, what); len(open[of]) == 1 {
			causes = append(causes, of)
		}
	}
	for _, of := range causes {
		w.unknown = append(w.unknown, "how "+of+" affects "+strings.Join(open[of], " or "))
	}
}

// classes says how a life cycle grows, and what changed within its classes.
func (w *writer) classes() {
	m, quantities := w.Model, w.found.Quantities
	if len(m.Populations) > 1 {
		w.say(optional, "The table gives each population's classes.")
		return
	}
	f, count := w.found, m.Variables[0].Name
	if lambda, ok := f.OfClass(string(findings.Lambda), count, ""); ok {
		time, _ := f.OfClass(string(findings.GenerationTime), count, "")
		steps := "steps"
		if m.StepName() != "" {
			steps = m.StepName() + "s"
		}
		w.say(optional, "At its mean density the population multiplies by %s %s, and a generation takes %s %s.",
			lambda.brief("", ""), w.PerStep(), time.brief("", ""), steps)
	}
	for _, trait := range m.Traits(m.Senior(0)) {
		name := m.Variables[trait].Name
		var slopes, still []string
		for _, q := range quantities {
			if q.Name != string(findings.Slope) || q.Variable != name || q.Class == "" {
				continue
			} else if class := `"` + q.Class + `"`; q.clear() {
				slopes, w.changed = append(slopes, q.moved("", m.PerStep())+" in class "+class), true
			} else {
				still = append(still, class)
			}
		}
		if still != nil {
			slopes = append(slopes, "had no clear trend in "+strings.Join(still, " or "))
		}
		if slopes != nil {
			w.say(essential, "%s %s.", meanOf("Mean", name), text.Join(slopes))
		}
		if mix, ok := f.OfClass(string(findings.Composition), name, ""); ok {
			within, _ := f.OfClass(string(findings.WithinClasses), name, "")
			w.say(wanted, "Over the series, %s moved by %s within classes, and by a further %s as their mix changed.",
				meanOf("mean", name), within.brief("+", ""), mix.brief("+", ""))
		}
	}
}
