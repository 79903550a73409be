package findings

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/darwinfit/lifecycle"
	"github.com/darwinlab/darwinlab/internal/expr"
)

// The kinds of finding that classes bring.
const (
	Lambda            Kind = "lambda"
	GenerationTime    Kind = "generation_time"
	StableShare       Kind = "stable_share"
	ReproductiveValue Kind = "reproductive_value"
	Rate              Kind = "rate"
	Sensitivity       Kind = "sensitivity"
	Elasticity        Kind = "elasticity"
	Composition       Kind = "change_by_composition"
	WithinClasses     Kind = "change_within_classes"
)

// OfPassage reports that a finding belongs to an entry of the life cycle.
func (k Kind) OfPassage() bool { return k == Rate || k == Sensitivity || k == Elasticity }

func (k Kind) classMeaning() string {
	return map[Kind]string{
		Lambda:            "growth factor at the mean density, traits and environment, with no removals",
		GenerationTime:    "mean age of parents, in steps",
		StableShare:       "the class's share in the long run",
		ReproductiveValue: "what an individual adds to the future, against one of the first class",
		Rate:              "the number that one individual sends to the other class in a step",
		Sensitivity:       "rise in lambda for one more unit of that rate",
		Elasticity:        "the same in proportions: they add up to 1",
		Composition:       "the part of the trend, over the series, that the shares of the classes made",
		WithinClasses:     "the part that is change within the classes",
	}[k]
}

// Matrix returns the life cycle that has the given rate for each passage.
func Matrix(m *model.Model, rates []float64) lifecycle.Matrix {
	classes := m.Densities()
	n := len(classes)
	matrix := lifecycle.Matrix{Rates: draws.Filled(n, n, 0), Births: draws.Filled(n, n, 0)}
	for _, class := range classes {
		matrix.Classes = append(matrix.Classes, m.Variables[class].Class)
	}
	for k, p := range m.Cycle {
		i, j := slices.Index(classes, p.To), slices.Index(classes, p.From)
		matrix.Rates[i][j] += rates[k]
		if p.Birth {
			matrix.Births[i][j] = rates[k]
		}
	}
	return matrix
}

// newRates returns the probe whose outputs are the rates of the life cycle.
func newRates(m *model.Model) *probe {
	return compileProbe(m, 1, 0, func(p model.Population, _, _ []expr.Node) []expr.Node { return p.Rates() })
}

// addCycle analyses the life cycle of one draw.
func (s *Site) addCycle(p *probe, row []float64, site int) {
	p.load(row, site, [][]float64{nil}, [][]float64{nil})
	p.evaluate(1)
	a, err := Matrix(p.Model, p.out[0]).Analyse()
	if err != nil {
		return // A typed rate may have no value at the means.
	}
	s.Rates = append(s.Rates, slices.Clone(p.out[0]))
	s.add(Key{Kind: Lambda, Whole: true}, a.Lambda)
	s.add(Key{Kind: GenerationTime, Whole: true}, a.GenerationTime)
	classes := p.Densities()
	for j, from := range classes {
		s.add(Key{Kind: StableShare, Variable: from}, a.Structure[j])
		s.add(Key{Kind: ReproductiveValue, Variable: from}, a.ReproductiveValues[j])
		for i, to := range classes {
			if slices.ContainsFunc(p.Cycle, func(passage model.Passage) bool { return passage.From == from && passage.To == to }) {
				s.add(Key{Kind: Rate, Variable: from, To: to}, a.Rates[i][j])
				s.add(Key{Kind: Sensitivity, Variable: from, To: to}, a.Sensitivities[i][j])
				s.add(Key{Kind: Elasticity, Variable: from, To: to}, a.Elasticities[i][j])
			}
		}
	}
}

// addComposition splits the trend of each trait's mean over all classes, from a
// probe that has been evaluated along one history. With the shares p, and p̄ their means,
//
//	Σ pₖ·Φₖ = Σ p̄ₖ·Φₖ + Σ (pₖ − p̄ₖ)·Φₖ
//
// The first sum changes within classes, and the second by composition (Kitagawa
// 1955). The parts say what happened in these years, so unlike a slope they carry
// no doubt about other years.
func (s *Site) addComposition(p *probe, states [][]float64, rng *rand.Rand) {
	classes, steps := p.Densities(), len(states)
	shares, typical := draws.Filled(steps, len(classes), 0), make([]float64, len(classes))
	for k, state := range states {
		for c, class := range classes {
			shares[k][c] = p.Natural(class, state[class])
		}
		floats.Scale(1/floats.Sum(shares[k]), shares[k])
		floats.AddScaled(typical, 1/float64(steps), shares[k])
	}
	times := floats.Span(make([]float64, steps), 0, 1)
	for _, trait := range p.Traits(p.Senior(0)) {
		whole, within := make([]float64, steps), make([]float64, steps)
		for k, state := range states {
			for c, class := range classes {
				mean := math.NaN() // which drops the findings of a trait that some class lacks
				if v := p.InClass(trait, class); v >= 0 {
					mean = p.Natural(v, state[v]+p.read(k, v, plastic))
				}
				whole[k], within[k] = whole[k]+shares[k][c]*mean, within[k]+typical[c]*mean
			}
		}
		_, all := stat.LinearRegression(times, whole, nil, false)
		_, own := stat.LinearRegression(times, within, nil, false)
		trend := math.NaN()
		if draws.Finite(all) {
			trend = slope(whole, rng)
		}
		s.add(Key{Kind: Slope, Variable: trait, Whole: true}, trend)
		s.add(Key{Kind: Composition, Variable: trait, Whole: true}, all-own)
		s.add(Key{Kind: WithinClasses, Variable: trait, Whole: true}, own)
	}
}
