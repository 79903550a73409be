package darwinfit

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/internal/text"
)

// Report gathers a fit and what was derived from it, for printing and for
// JSON. Any field may be nil.
type Report struct {
	Result     *Result
	Checks     *Checks
	Comparison *Comparison
	Hindcast   *Hindcast
	Forecast   *Forecast

	// Below, if positive, adds to the forecast the chance that density will
	// have been observed below this level.
	Below    float64
	Findings *Findings
	RedList  *RedList
	Catch    *Catch
}

// String returns the tables one after another.
func (r Report) String() string {
	var parts []string
	if r.Result != nil {
		parts = append(parts, r.Result.String())
	}
	if r.Findings != nil {
		parts = append(parts, r.Findings.String())
	}
	if r.Checks != nil {
		parts = append(parts, r.Checks.String())
	}
	if r.Comparison != nil {
		parts = append(parts, r.Comparison.String())
	}
	if r.Hindcast != nil {
		parts = append(parts, r.Hindcast.String())
	}
	if r.Forecast != nil {
		parts = append(parts, r.Forecast.text(r.Below))
	}
	if r.Catch != nil {
		var p text.Page
		p.Paragraph("", r.Catch.String())
		parts = append(parts, p.String())
	}
	if r.RedList != nil {
		parts = append(parts, r.RedList.String())
	}
	return strings.Join(parts, "\n")
}

// reportFormat numbers the JSON's layout. Keys may be added within a format.
const reportFormat = 1

type object = map[string]any

// finiteOrNull returns what JSON can hold of v.
func finiteOrNull(v float64) any {
	if !draws.Finite(v) {
		return nil
	}
	return v
}

func (e Estimate) object() object {
	return object{"estimate": finiteOrNull(e.Median), "lower": finiteOrNull(e.Lower), "upper": finiteOrNull(e.Upper)}
}

// MarshalJSON writes the report in the format that docs/command.md describes.
// A number that is not finite becomes null.
func (r Report) MarshalJSON() ([]byte, error) {
	out, warnings, cautions := object{"format": reportFormat, "forecast": []object{}}, []string{}, []Caution{}
	warn := func(sentences []string, coded []Caution) {
		for i, sentence := range sentences {
			if slices.Contains(warnings, sentence) { // both the fit and the checks name outliers
				continue
			}
			if warnings = append(warnings, sentence); i < len(coded) {
				cautions = append(cautions, coded[i])
			}
		}
	}
	if res := r.Result; res != nil {
		out["parameters"], out["notes"], out["seed"] = res.objects(), append([]string{}, res.Notes...), res.Options.Seed
		if res.Options.Method == Posterior {
			out["draws"], out["evaluations"] = len(res.draws), res.Evaluations
			out["log_evidence"], out["log_evidence_error"] = finiteOrNull(res.LogEvidence), finiteOrNull(res.LogEvidenceError)
		}
		if res.fitted != nil && res.fitted.Measured() < len(res.fitted.Variables) {
			out["hidden_trait"] = res.hiddenObjects()
		}
		out["marks"] = append([]Caution{}, res.Marks...)
		warn(res.Warnings, res.Cautions)
	}
	if r.Checks != nil {
		out["checks"] = r.Checks.objects()
		warn(r.Checks.Warnings, r.Checks.Cautions)
	}
	if r.Comparison != nil {
		out["comparison"] = r.Comparison.object()
		warn(r.Comparison.Warnings, r.Comparison.Cautions)
	}
	if r.Hindcast != nil {
		out["backtest"] = r.Hindcast.objects()
		warn(r.Hindcast.Warnings, r.Hindcast.Cautions)
	}
	if r.Forecast != nil {
		r.Forecast.addObjects(out, r.Below)
	}
	if r.Findings != nil {
		out["findings"] = r.Findings.object()
	}
	if c := r.Catch; c != nil {
		out["largest_catch"] = object{"removal": c.Removal, "taken": c.Taken, "risk": c.Risk.object(), "limit": c.Limit, "below": c.Below, "steps": c.Steps, "untried": c.Untried}
	}
	if r.RedList != nil {
		out["red_list"] = r.RedList.object()
	}
	r.addSiteObjects(out)
	out["warnings"], out["cautions"] = warnings, cautions
	return json.Marshal(out)
}

// MarshalJSON writes the Report that holds r alone.
func (r *Result) MarshalJSON() ([]byte, error) { return Report{Result: r}.MarshalJSON() }

func (r *Result) objects() object {
	parameters := object{}
	for _, p := range r.Parameters {
		o := p.object()
		o["fixed"], o["meaning"] = p.Fixed, p.Meaning
		if p.Unbounded {
			o["unbounded"] = true
		}
		if !p.Fixed {
			o["se"] = finiteOrNull(p.SE)
		}
		if !p.Fixed && r.Options.Method == Posterior {
			o["rhat"], o["ess_bulk"], o["ess_tail"] = finiteOrNull(p.RHat), finiteOrNull(p.ESSBulk), finiteOrNull(p.ESSTail)
			o["learned"] = finiteOrNull(p.Learned)
		}
		parameters[p.Name] = o
	}
	return parameters
}

// labelled adds to o the labels that are not empty.
func labelled(o object, population, species, scenario string) object {
	for key, label := range map[string]string{"population": population, "species": species, "scenario": scenario} {
		if label != "" {
			o[key] = label
		}
	}
	return o
}

// at starts the object of one time of a path.
func (p Path) at(k int, o object) object {
	o["time"] = p.Time[k]
	if date := p.Clock.Date(p.Time[k]); date != "" {
		o["date"] = date
	}
	return classed(labelled(o, p.Population, p.Species, ""), "class", p.Class)
}

// classed adds to o the label of a class, if there is one.
func classed(o object, key, class string) object {
	if class != "" {
		o[key] = class
	}
	return o
}

func (r *Result) hiddenObjects() []object {
	var list []object
	for _, p := range r.Paths {
		for k, e := range p.Estimates {
			if p.Trait == 0 {
				list = append(list, p.at(k, e.object()))
			}
		}
	}
	return list
}

func (f *Forecast) addObjects(out object, below float64) {
	if out["forecast"] = fanObjects(f.Fans, f.Lags, below); f.Totals != nil {
		out["forecast_totals"] = fanObjects(f.Totals, nil, below)
	}
	if f.Notes != nil {
		out["forecast_notes"] = f.Notes
	}
}

func fanObjects(fans, lags []Fan, below float64) []object {
	list := []object{}
	for _, g := range groupFans(fans, lags) {
		var fallen []Chance
		if below > 0 {
			fallen = g.density.RiskBelow(below)
		}
		extinct := g.density.RiskExtinct()
		for k, e := range g.density.Estimates {
			byTrait := func(fans []Fan) object {
				o := object{}
				for _, fan := range fans {
					o[fan.Variable] = fan.Estimates[k].object()
				}
				return o
			}
			o := labelled(g.density.at(k, object{"density": e.object(), "traits": byTrait(g.traits)}), "", "", g.density.Scenario)
			for key, chances := range map[string][]Chance{"chance_below": fallen, "chance_extinct": extinct} {
				if k < len(chances) {
					o[key], o[key+"_lower"], o[key+"_upper"] = chances[k].Probability, finiteOrNull(chances[k].Lower), finiteOrNull(chances[k].Upper)
				}
			}
			if g.lags != nil {
				o["lags"] = byTrait(g.lags)
			}
			list = append(list, o)
		}
	}
	return list
}

func (f *Findings) object() object {
	quantities, risks := []object{}, []object{}
	for _, q := range f.Quantities {
		o := labelled(q.object(), q.Population, q.Species, "")
		o["name"], o["variable"], o["meaning"] = q.Name, q.Variable, q.Meaning
		if q.Unbounded {
			o["unbounded"] = true
		}
		quantities = append(quantities, classed(classed(o, "class", q.Class), "to", q.To))
	}
	for _, r := range f.Outrun {
		risks = append(risks, labelled(object{"variable": r.Variable, "probability": finiteOrNull(r.Probability)}, r.Population, r.Species, ""))
	}
	out := object{"conclusion": f.Conclusion, "limits": f.Limits, "keeps_up": f.KeepsUp, "quantities": quantities, "outrun": risks, "notes": append([]string{}, f.Notes...)}
	var trends []object
	for _, t := range f.Trends {
		var index []object
		for k, e := range t.Estimates {
			index = append(index, t.at(k, e.object()))
		}
		trends = append(trends, labelled(object{"category": t.Category, "index": index}, "", t.Species, ""))
		out["trends"] = trends
	}
	if f.Stability != nil {
		out["stability"] = f.Stability.object()
	}
	return out
}

func (c Chance) object() object {
	return object{"probability": c.Probability, "lower": finiteOrNull(c.Lower), "upper": finiteOrNull(c.Upper)}
}

func (l *RedList) object() object {
	var criteria []object
	for _, c := range l.Criteria {
		o := labelled(c.object(), "", c.Species, "")
		o["criterion"], o["category"], o["event"], o["years"], o["met"] = c.Name, c.Category, c.Event, c.Years, c.Met
		criteria = append(criteria, o)
	}
	return object{"generation_time": l.GenerationTime, "criteria": criteria, "notes": l.Notes}
}

func (s *Stability) object() object {
	states, interactions := []object{}, []object{}
	for _, q := range s.Equilibrium {
		o := labelled(q.object(), "", q.Species, "")
		o["variable"], states = q.Variable, append(states, o)
	}
	for i, row := range s.Interactions {
		for j, e := range row {
			o := e.object()
			o["on"], o["of"], interactions = s.Species[i], s.Species[j], append(interactions, o)
		}
	}
	return object{"chance_coexist": s.ChanceCoexist, "chance_stable": s.ChanceStable, "equilibrium": states, "interactions": interactions}
}

func (c *Checks) objects() []object {
	list := []object{}
	for _, s := range c.Statistics {
		list = append(list, object{"variable": s.Variable, "feature": s.Name, "observed": finiteOrNull(s.Observed), "p": finiteOrNull(s.P)})
	}
	return list
}

func (c *Comparison) object() object {
	models := []object{}
	for _, r := range c.Rivals {
		models = append(models, object{"name": r.Name, "meaning": r.Meaning, "probability": finiteOrNull(r.Probability),
			"log_evidence": finiteOrNull(r.LogEvidence), "log_evidence_error": finiteOrNull(r.LogEvidenceError),
			"score": finiteOrNull(r.Score), "score_error": finiteOrNull(r.ScoreError)})
	}
	return object{"models": models, "linked": c.Linked, "conclusion": c.Conclusion,
		"log_bayes_factor": finiteOrNull(c.LogBayesFactor), "log_bayes_factor_error": finiteOrNull(c.LogBayesFactorError)}
}

func (h *Hindcast) objects() []object {
	list := []object{}
	for _, s := range h.Skills {
		list = append(list, object{"variable": s.Variable, "horizon": s.Horizon, "forecasts": s.Forecasts, "error": finiteOrNull(s.Error),
			"naive_error": finiteOrNull(s.NaiveError), "relative_error": finiteOrNull(s.RelativeError), "coverage": finiteOrNull(s.Coverage)})
	}
	return list
}

// addSiteObjects adds to a report's JSON what it has by site.
func (r Report) addSiteObjects(out object) {
	label := func(key string, list []object, population func(i int) string) {
		for i, o := range list {
			out[key] = list
			labelled(o, population(i), "", "")
		}
	}
	if c := r.Checks; c != nil {
		label("checks_by_site", (&Checks{Statistics: c.Sites}).objects(), func(i int) string { return c.Sites[i].Population })
	}
	if h := r.Hindcast; h != nil {
		label("backtest_by_site", (&Hindcast{Skills: h.Sites}).objects(), func(i int) string { return h.Sites[i].Population })
	}
	if c := r.Comparison; c != nil {
		var list []object
		for _, s := range c.Sites {
			scores := object{}
			for i, score := range s.Scores {
				scores[c.Rivals[i].Name] = finiteOrNull(score)
			}
			list = append(list, object{"scores": scores})
		}
		label("comparison_by_site", list, func(i int) string { return c.Sites[i].Population })
	}
}
