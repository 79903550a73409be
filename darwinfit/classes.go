package darwinfit

import (
	"fmt"
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit/internal/findings"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/darwinfit/lifecycle"
	"github.com/darwinlab/darwinlab/internal/text"
)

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

// classWords says how a life cycle grows, and what changed within its classes.
func classWords(m *model.Model, quantities []Quantity) (sentences []string) {
	if len(m.Populations) > 1 {
		return []string{"The table gives each population's classes."}
	}
	f, count := Findings{Quantities: quantities}, m.Variables[0].Name
	if lambda, ok := f.OfClass(string(findings.Lambda), count, ""); ok {
		time, _ := f.OfClass(string(findings.GenerationTime), count, "")
		sentences = append(sentences, fmt.Sprintf("At its mean density the population grows by a factor of %s in a step, and a generation takes %s steps.",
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
		sentences = append(sentences, fmt.Sprintf("Mean %s changed %s by %s.", name, m.PerStep(), text.Join(slopes)))
		if mix, ok := f.OfClass(string(findings.Composition), name, ""); ok {
			within, _ := f.OfClass(string(findings.WithinClasses), name, "")
			sentences = append(sentences, fmt.Sprintf("Over the series, the mean of all changed by %s within classes, and by %s through their shares.",
				within.words().Words(), mix.words().Words()))
		}
	}
	return sentences
}
