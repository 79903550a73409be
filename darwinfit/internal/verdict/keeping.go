package verdict

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/findings"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/internal/text"
)

// Answer says whether a population keeps up with its environment.
type Answer string

// The answers.
const (
	Yes        Answer = "yes"
	No         Answer = "no"
	CannotTell Answer = "cannot tell"
)

// sure is the probability from which an answer is given.
const sure = 0.9

// worst returns the species and the site with the highest probability of being
// outrun. The site is -1 if none has one, and whole reports that all that have traits do.
func worst(m *model.Model, sites []*findings.Site) (density, site int, chance float64, whole bool) {
	site, whole = -1, true
	for _, v := range m.Seniors() {
		for i := 0; i < len(sites) && m.Census.Traits(v) != nil; i++ {
			if own := sites[i].Outrun(v); math.IsNaN(own) {
				whole = false
			} else if site < 0 || own > chance {
				density, site, chance = v, i, own
			}
		}
	}
	return density, site, chance, whole
}

// KeepsUp is No if some population is surely outrun, and Yes if surely none is.
func KeepsUp(m *model.Model, sites []*findings.Site) Answer {
	switch _, site, chance, whole := worst(m, sites); {
	case site >= 0 && chance > sure:
		return No
	case site >= 0 && whole && chance < 1-sure:
		return Yes
	}
	return CannotTell
}

// KeepingUp gives that answer in words, or "" if there is not even a probability, and then
// what it turns on or what would settle it. Both are "" if no trait was measured.
func KeepingUp(m *model.Model, sites []*findings.Site) (words, basis string) {
	if m.Census.Where(census.Variable.IsTrait) == nil {
		return "", ""
	}
	density, site, chance, whole := worst(m, sites)
	answer := KeepsUp(m, sites)
	if site < 0 || !whole && answer != No {
		return "", lacking(m)
	}
	who := "it"
	if len(sites) > 1 || len(m.Seniors()) > 1 {
		who = "the most exposed, " + m.Variables[density].Title() + text.InPopulation(m.Populations[site].Name) + ","
	}
	words = map[Answer]string{
		Yes:        "The population probably keeps up",
		No:         "The population probably does not keep up",
		CannotTell: "Whether the population keeps up is open",
	}[answer]
	words += fmt.Sprintf(": if its environment's trends last, the chance that adaptation is too slow to save %s is %s.", who, text.Odds(chance))
	if names := sites[site].TurnsOn(m, density); names != nil {
		basis = "Whether it keeps up turns most on " + text.Join(names) + "."
	}
	return words, strings.TrimSpace(basis + tippingTrend(m, sites[site], site, density))
}

// tippingTrend gives the trend of a covariate at which the odds are even: that
// of the one whose own trend is nearest to it, or furthest past it.
func tippingTrend(m *model.Model, s *findings.Site, site, density int) (words string) {
	nearest := -1.0
	for j, name := range m.Covariates {
		sample := slices.Clone(s.Values[findings.Key{Kind: findings.CriticalTrend, Variable: density, Covariate: j}])
		if sample == nil {
			continue
		}
		critical, actual := draws.Summarise(sample).Median, m.Populations[site].Covariates[j].Slope
		if share := math.Abs(actual / critical); share > nearest {
			nearest = share
			words = fmt.Sprintf(" The odds are even if %s changes by %.2g %s, against %.2g so far.", name, critical, m.PerStep(), actual)
			if critical == 0 {
				words = fmt.Sprintf(" It would more likely than not be outrun even if %s had no trend.", name)
			}
		}
	}
	return words
}

// lacking says what to bring for an answer.
func lacking(m *model.Model) string {
	traits := m.Census.Where(census.Variable.IsTrait)
	switch neutral := slices.IndexFunc(traits, m.Neutral); {
	case slices.ContainsFunc(traits, func(v int) bool { return !m.Bounded(v) }):
		return "Yearly means show neither how fast a trait can evolve nor where its optimum lies. " +
			"Bring each individual's trait and recruits (--individuals, --recruits), and a pedigree or a known h2."
	case neutral >= 0:
		return "The records show no clear selection on " + m.Variables[traits[neutral]].Title() + ", so nothing shows where its optimum lies or how that moves. " +
			"The trait may matter little to recruits, or it may take more records to see that it does."
	case slices.ContainsFunc(traits, func(v int) bool { return !m.Placed(v) }):
		return "Nothing shows where the optimum lies. Bring each individual's trait and recruits (--individuals, --recruits)."
	case !slices.ContainsFunc(traits, m.Moving):
		return "This model does not let the optimum move. Add a covariate, or let the environment drift."
	}
	return "The fitness function may have no peak to follow."
}
