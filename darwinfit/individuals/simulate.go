package individuals

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"sort"

	"gonum.org/v1/gonum/stat/distuv"
)

// Study is one history of a World, and the records that were kept of it.
type Study struct {
	World World
	// Years has fewer than World.Years elements if the population died out.
	Years []Year
	// Records are in order of year.
	Records []Record
}

// Year is the truth about all the adults of one year.
type Year struct {
	// Year counts from 1.
	Year                 int
	Temperature, Optimum float64
	Count                int
	// Mean is the mean trait of those that express it, and BreedingValue the mean
	// breeding value of all.
	Mean, BreedingValue float64
}

// Record is one adult in one year.
type Record struct {
	Year int
	// ID counts from 1. A founder's Mother and Father are 0.
	ID, Mother, Father int
	Female             bool
	// Trait is NaN in a male that does not express it.
	Trait float64
	// BreedingValue is the truth, which no field study sees.
	BreedingValue float64
	// Recruits counts its young that are adults the next year. Survived is 1 if it
	// is alive then, and otherwise 0. Both are NaN in the study's last year.
	Recruits, Survived float64
}

// An animal is its record for the current year, and what it keeps for life.
type animal struct {
	Record
	permanent float64
}

// A population is a World as it runs.
type population struct {
	World
	random *rand.Rand
	adults []animal
	born   int
}

// Simulate runs a world for its years, or until the population dies out.
func Simulate(ctx context.Context, w World) (*Study, error) {
	if err := w.Validate(); err != nil {
		return nil, err
	}
	const lives, fieldwork = 1, 2
	p := &population{World: w, random: rand.New(rand.NewPCG(w.Seed, lives))}
	observer := rand.New(rand.NewPCG(w.Seed, fieldwork))
	for range w.Size {
		p.adults = append(p.adults, p.newborn(0, 0, p.normal(w.Heritability)))
	}
	study := &Study{World: w}
	for t := 1; t <= w.Years && len(p.adults) > 0; t++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if len(p.adults) > 10*MaxSize {
			return nil, fmt.Errorf("individuals: the population passed %d adults in year %d: give a smaller size or R0", 10*MaxSize, t)
		}
		year := p.express(t)
		recruits := p.breed(year.Optimum)
		survivors := p.survive()
		study.Years = append(study.Years, year)
		for _, a := range p.adults {
			if t == w.Years {
				a.Recruits, a.Survived = math.NaN(), math.NaN()
			}
			if observer.Float64() < w.Sampled {
				study.Records = append(study.Records, a.Record)
			}
		}
		p.adults = append(survivors, recruits...)
	}
	return study, nil
}

// normal draws a deviation that has a share of the trait's variance.
func (p *population) normal(share float64) float64 {
	return p.SD * math.Sqrt(max(share, 0)) * p.random.NormFloat64()
}

func (p *population) newborn(mother, father int, breedingValue float64) animal {
	p.born++
	r := Record{ID: p.born, Mother: mother, Father: father, Female: p.random.IntN(2) == 0, BreedingValue: breedingValue}
	return animal{Record: r, permanent: p.normal(p.Permanent)}
}

// express draws a year's weather, and the traits that the adults show in it.
func (p *population) express(t int) Year {
	y := Year{Year: t, Count: len(p.adults)}
	y.Temperature = p.Warming*float64(t-1) + p.WeatherSD*p.random.NormFloat64()
	y.Optimum = p.Mean + p.Lag + p.OptimumSlope*y.Temperature + p.Jitter*p.random.NormFloat64()
	var expressing float64
	for i := range p.adults {
		a := &p.adults[i]
		a.Year, a.Trait, a.Recruits, a.Survived = t, math.NaN(), 0, 0
		y.BreedingValue += a.BreedingValue / float64(y.Count)
		if a.Female || !p.OneSex {
			a.Trait = p.Mean + p.Plasticity*y.Temperature + a.BreedingValue + a.permanent + p.normal(1-p.Heritability-p.Permanent)
			y.Mean += a.Trait
			expressing++
		}
	}
	y.Mean /= expressing
	return y
}

// breed returns the year's recruits. Each has a father drawn in proportion to
// the males' fitness, so that selection acts alike on both sexes.
func (p *population) breed(optimum float64) (recruits []animal) {
	fitness := func(a *animal) float64 {
		if math.IsNaN(a.Trait) {
			return 1
		}
		miss := (a.Trait - optimum) / p.Width
		return math.Exp(-miss * miss / 2)
	}
	var mothers, fathers []*animal
	var cumulative []float64
	var total float64
	for i := range p.adults {
		a := &p.adults[i]
		if a.Female {
			mothers = append(mothers, a)
			continue
		}
		total += fitness(a)
		fathers, cumulative = append(fathers, a), append(cumulative, total)
	}
	if total == 0 {
		return nil
	}
	// A female at the optimum has the best brood. It counts twice, since half of the adults bear none.
	crowding := math.Pow(p.R0, -float64(len(p.adults))/float64(p.Size))
	best := 2 * (1 - p.Survival) * p.R0 * math.Hypot(1, p.SD/p.Width) * crowding * math.Exp(p.YearSD*p.random.NormFloat64())
	for _, mother := range mothers {
		mother.Recruits = distuv.Poisson{Lambda: best * fitness(mother), Src: p.random}.Rand()
		for range int(mother.Recruits) {
			father := fathers[sort.SearchFloat64s(cumulative, total*p.random.Float64())]
			father.Recruits++
			midparent := (mother.BreedingValue + father.BreedingValue) / 2
			recruits = append(recruits, p.newborn(mother.ID, father.ID, midparent+p.normal(p.Heritability/2)))
		}
	}
	return recruits
}

// survive marks the adults that live to the next year, and returns copies of them.
func (p *population) survive() (survivors []animal) {
	for i := range p.adults {
		if p.random.Float64() < p.Survival {
			p.adults[i].Survived = 1
			survivors = append(survivors, p.adults[i])
		}
	}
	return survivors
}
