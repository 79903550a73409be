package darwinfit

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/darwinfit/internal/predict"
	"github.com/darwinlab/darwinlab/darwinfit/internal/trend"
	"github.com/darwinlab/darwinlab/internal/text"
)

// RedList sets a fit against two criteria of the IUCN Red List. It informs an
// assessment and is not one: that needs all mature individuals of the taxon.
type RedList struct {
	// GenerationTime is in years.
	GenerationTime float64
	// Criteria holds, for each species, A2 and then E, from Vulnerable to Critically Endangered.
	Criteria []Criterion
	// Notes says how far to trust them.
	Notes []string
}

// Criterion is one row of a RedList.
type Criterion struct {
	// Name is "A2" or "E", and Category "VU", "EN" or "CR".
	Species, Name, Category string
	// Event says what happens within Years, past or to come.
	Event string
	Years float64
	Chance
	// Met is "yes", "no" or "cannot tell". For A2 it is settled by a probability above
	// 0.9 or below 0.1, and for E by an interval on one side of the criterion's own risk.
	Met string
}

// RedList returns the chance that each species' total fell by 30, 50 or 80% in ten
// years or three generations, whichever is longer (A2), and that it dies out at all
// its sites (E). A generation time of 0 takes the model's, which needs classes or survival.
func (r *Result) RedList(generationTime float64) (*RedList, error) {
	const century, longest, sure = 100, 1000, 0.9
	trends, err := r.trends(true)
	if err != nil {
		return nil, err
	}
	m := r.fitted
	step := m.StepInYears()
	doubt := 0.0 // the sd of its logarithm
	if generationTime == 0 {
		steps := r.generationSteps()
		generationTime, doubt = steps.Median*step, math.Log(steps.Upper/steps.Lower)/(2*draws.TailScore)
	}
	if step == 0 {
		return nil, errors.New("darwinfit: the Red List counts in years: give times as calendar years or dates, or call their column year")
	} else if !(generationTime > 0 && generationTime <= longest) {
		return nil, fmt.Errorf("darwinfit: the Red List needs a generation time of up to %d years: give one (--generation-time), or fit classes or records of survival", longest)
	}
	list, past, span := &RedList{GenerationTime: generationTime}, max(10, 3*generationTime), float64(m.End())*step
	var future *Forecast
	ahead := max(int(math.Ceil(century/step-1e-6)), 1)
	lacksE := "it needs counts of whole animals"
	if m.Classed() {
		lacksE = "a life cycle gives no chance of extinction: fit the total for that"
	} else if ahead > MaxForecast/len(m.Populations) {
		lacksE = fmt.Sprintf("a century of these steps, over all populations, passes a forecast's limit of %d: fit yearly totals for that", MaxForecast)
	} else if future, err = r.Forecast(ahead); err != nil {
		return nil, err
	}
	rng := r.Options.random(derivedStream)
	for _, t := range trends {
		changes, history := make([]float64, len(t.Logs[0])), make([]float64, len(t.Time))
		for d := range changes {
			for k := range history {
				history[k] = t.Logs[k][d]
			}
			years := past
			if doubt > 0 {
				years = max(10, 3*min(generationTime*math.Exp(doubt*rng.NormFloat64()), longest))
			}
			changes[d] = trend.Percent(trend.RecentChange(history, years/step, wholeCycle(m.StepsInYear(), t.Time), rng))
		}
		slices.Sort(changes)
		var extinct []Chance
		if future != nil {
			extinct = future.whole(t.Species).RiskExtinct()
		}
		var risks []Criterion
		for _, c := range []struct {
			category                       string
			fall, years, generations, risk float64
		}{{"VU", 30, century, 0, 0.1}, {"EN", 50, 20, 5, 0.2}, {"CR", 80, 10, 3, 0.5}} {
			fallen, _ := slices.BinarySearch(changes, -c.fall)
			share := float64(fallen) / float64(len(changes))
			list.Criteria = append(list.Criteria, Criterion{t.Species, "A2", c.category, fmt.Sprintf("fell by %g%% or more", c.fall), past,
				Chance{share, math.NaN(), math.NaN()}, answer(share > sure, share < 1-sure)})
			if years := min(max(c.years, c.generations*generationTime), century); extinct != nil {
				chance := riskWithin(extinct, years/step)
				risks = append(risks, Criterion{t.Species, "E", c.category, "dies out", years, chance, answer(chance.Lower >= c.risk, chance.Upper < c.risk)})
			}
		}
		list.Criteria = append(list.Criteria, risks...)
	}
	if list.note(past, span, lacksE); doubt > 0 {
		list.Notes = append(list.Notes, "The generation time is the fit's own, and A2 allows for its doubt. Give one if you know it.")
	}
	if wild := r.wildRecord(); wild != "" {
		list.Notes = append(list.Notes, wild+" and may decide these criteria: see the fit's warning.")
	}
	if m.Classed() {
		list.Notes = append(list.Notes, "A2 is of mature individuals: the classes from "+m.Variables[m.Mature()[0]].Class+" on.")
	}
	return list, nil
}

// riskWithin reads a risk, given by the end of each step, at a time that may lie between two.
func riskWithin(risks []Chance, steps float64) Chance {
	risks = slices.Insert(slices.Clone(risks), 0, Chance{})
	whole, part := math.Modf(steps)
	from, to := risks[int(whole)], risks[min(int(whole)+1, len(risks)-1)]
	between := func(a, b float64) float64 { return a + part*(b-a) }
	return Chance{between(from.Probability, to.Probability), between(from.Lower, to.Lower), between(from.Upper, to.Upper)}
}

func answer(yes, no bool) string {
	switch {
	case yes:
		return "yes"
	case no:
		return "no"
	}
	return "cannot tell"
}

func (l *RedList) note(past, span float64, lacksE string) {
	l.Notes = []string{"This informs an assessment and is not one. It takes these populations for the whole taxon."}
	if past > span {
		l.Notes = append(l.Notes, fmt.Sprintf("The series spans %.3g of the %.3g years of A2, so its mean rate is carried back over the rest.", span, past))
	}
	if !slices.ContainsFunc(l.Criteria, func(c Criterion) bool { return c.Name == "E" }) {
		l.Notes = append(l.Notes, "E is left out, since "+lacksE+".")
	} else if span < 100 {
		l.Notes = append(l.Notes, fmt.Sprintf("E looks up to 100 years ahead from %.3g years of data. Beyond that length it rests on the model more than on the data: read its interval.", span))
	}
}

// generationSteps returns the model's generation time, or NaN. Where all adults
// survive alike and breed from their first step, it is 1/(1 − survival).
func (r *Result) generationSteps() Estimate {
	if r.fitted.Classed() {
		if f, err := r.Findings(); err == nil {
			if i := slices.IndexFunc(f.Quantities, func(q Quantity) bool { return q.Name == "generation_time" }); i >= 0 {
				return f.Quantities[i].Estimate
			}
		}
	} else if survival, ok := r.Parameter("survival"); ok {
		return Estimate(survival.words().Map(func(s float64) float64 { return 1 / (1 - s) }))
	}
	return Estimate{Median: math.NaN()}
}

// Table returns the criteria as rows of text, the header first.
func (l *RedList) Table() [][]string {
	if l == nil {
		return nil
	}
	rows := [][]string{{"species", "criterion", "category", "event", "within years", "probability", "its 90% interval", "met"}}
	for _, c := range l.Criteria {
		rows = append(rows, []string{c.Species, c.Name, c.Category, c.Event, fmt.Sprintf("%.3g", c.Years), text.Odds(c.Probability), c.interval(), c.Met})
	}
	return text.DropEmptyColumns(rows, 1)
}

// String returns the table and the notes.
func (l *RedList) String() string {
	if l == nil {
		return "<nil>"
	}
	var p text.Page
	p.Table(fmt.Sprintf("Red List criteria, for a generation of %.3g years:", l.GenerationTime), l.Table())
	p.List("Notes", l.Notes)
	return p.String()
}

// Catch is the largest constant removal that keeps a stated risk.
type Catch struct {
	// Removal is taken after each count from the last on. It is 0 if even that is too risky.
	Removal float64
	// Taken is what the series records after its last count, if anything. That
	// cannot be undone, so Removal then starts a step later.
	Taken float64
	// Risk is then the chance of a count below Below within Steps, and Limit the most that was allowed.
	Risk         Chance
	Below, Limit float64
	Steps        int
	// Untried reports that the series records no catch, and so shows no response to one.
	Untried bool
}

// LargestCatch returns the largest constant removal under which the chance of a
// count below a level, within so many steps, is at most the given risk.
func (r *Result) LargestCatch(steps int, below, risk float64) (*Catch, error) {
	const halvings = 11
	m := r.orEmpty().fitted
	switch {
	case m == nil:
		return nil, errNotFitted
	case len(m.Populations) > 1 || len(m.Densities()) > 1:
		return nil, errors.New("darwinfit: a largest catch is of one stock: fit it alone, or compare catches with scenarios")
	case !(below > 0 && risk > 0 && risk < 1):
		return nil, errors.New("darwinfit: a largest catch needs a level above 0, and a risk between 0 and 1, such as 0.1")
	}
	futures, err := r.futures(steps, 1)
	if err != nil {
		return nil, err
	}
	path, now := r.Paths[0], r.present(futures)
	taken, first := 0.0, 0
	if p := m.Populations[0]; m.Removals && p.Removals[0].Given(len(p.Time)-1) > 0 {
		taken, first = p.Removals[0].Given(len(p.Time)-1), 1
	}
	if steps <= first {
		return nil, errors.New("darwinfit: the catch after the last count is recorded already, so a largest catch needs a forecast of two steps or more")
	}
	try := func(removal float64) (*Catch, error) {
		s := predict.Scenario{Removals: slices.Repeat([]float64{removal}, steps-first)}
		for k := range s.Removals {
			s.Time = append(s.Time, path.Time[len(path.Time)-1]+float64(first+k)*m.Step)
		}
		f, err := r.forecastFrom(now, steps, futures, []predict.Scenario{s})
		if err != nil {
			return nil, err
		}
		return &Catch{removal, taken, f.Fans[0].RiskBelow(below)[steps-1], below, risk, steps, m.MeanHarvest(0) <= 0}, nil
	}
	best, err := try(0)
	// The forecasts share their random numbers, so the risk rises with the catch.
	low, high := 0.0, 2*path.Estimates[len(path.Time)-1].Upper
	if q, indexed := r.Parameter(string(model.Catchability)); indexed {
		high /= q.Median
	}
	for i := 0; i < halvings && err == nil && best.Risk.Probability <= risk; i++ {
		var next *Catch
		if next, err = try((low + high) / 2); err == nil && next.Risk.Probability <= risk {
			best, low = next, next.Removal
		} else {
			high = (low + high) / 2
		}
	}
	return best, err
}

// String returns the advice in a sentence.
func (c *Catch) String() string {
	if c == nil {
		return "<nil>"
	}
	event := fmt.Sprintf("the chance of a count below %g within %s", c.Below, text.Plural(c.Steps, "step"))
	after := ""
	if c.Taken > 0 {
		after = " after the last recorded one of " + text.Within(c.Taken, 0)
	}
	if c.Risk.Probability > c.Limit {
		return fmt.Sprintf("Even with no catch%s, %s is %s, which is above %s.", after, event, text.Chance(c.Risk.Probability), text.Chance(c.Limit))
	}
	words := fmt.Sprintf("The largest constant catch%s that keeps %s to %s is %s a step.", after, event, text.Chance(c.Limit), text.Within(c.Removal, 0))
	if interval := c.Risk.interval(); interval != "" {
		words += " That risk may itself be " + interval + "."
	}
	if c.Untried {
		words += " No catch is on record, so this rests on how fast the counts bounce back, which errors of counting can mimic: start well below it."
	}
	return words
}
