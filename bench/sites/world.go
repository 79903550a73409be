package main

import (
	"math"
	"math/rand/v2"
	"strconv"

	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/darwinfit"
)

// world is a set of sites that follow the Darwinian model with one trait. It is
// simulated here, by no code of the product's.
type world struct {
	sites, years           int
	b0, w, kappa, sigma    float64
	process, traitProcess  float64
	countError, traitError float64
	year, traitYear        float64
	// growth and plasticity are the effects of each site's own weather, if it has any.
	growth, plasticity   float64
	weather, countsAlone bool
}

func newWorld(sites, years int) world {
	return world{sites: sites, years: years, b0: 2, w: 4, kappa: 0.1, sigma: 5,
		process: 0.15, traitProcess: 0.5, countError: 0.08, traitError: 0.25}
}

// varied draws the parameters, so that no prior is right by luck.
func (w world) varied(seed uint64) world {
	rng := rand.New(rand.NewPCG(seed, 0x766172696564))
	between := func(low, high float64) float64 { return low * math.Pow(high/low, rng.Float64()) }
	w.b0, w.sigma, w.process = math.Exp(between(0.25, 1.2)), between(2, 20), between(0.08, 0.25)
	w.w, w.kappa = math.Sqrt(w.sigma/between(0.15, 0.8)), 0.5*rng.NormFloat64()/w.sigma
	w.countError, w.traitError = w.process*between(0.25, 1.2), w.traitProcess*between(0.25, 1.2)
	w.growth, w.plasticity = w.process/2*rng.NormFloat64(), w.traitProcess/2*rng.NormFloat64()
	return w
}

// synchronous gives half of the variance of each variable's shocks to all sites.
func (w world) synchronous() world {
	w.year, w.traitYear = w.process, w.traitProcess
	return w
}

// truth holds what a fit should find at one site.
type truth struct{ capacity, optimum float64 }

// simulate returns the observations, and the truth by site. The sites' sizes are
// evenly spaced in their logarithm, over a factor of 100.
func (w world) simulate(seed uint64) (darwinfit.Series, map[string]truth) {
	const smallest, burnIn, spreadOfOptima = 50, 30, 1.5
	rng := rand.New(rand.NewPCG(seed, 0x7369746573))
	shocks, shifts := make([]float64, burnIn+w.years), make([]float64, burnIn+w.years)
	for t := range shocks {
		shocks[t], shifts[t] = w.year*rng.NormFloat64(), w.traitYear*rng.NormFloat64()
	}
	s, trait, truths := darwinfit.Series{}, darwinfit.Trait{Name: "mass"}, map[string]truth{}
	covariate := darwinfit.Covariate{Name: "rain"}
	for site := range w.sites {
		name, size := strconv.Itoa(site+1), smallest*math.Pow(100, float64(site)/float64(max(w.sites-1, 1)))
		optimum, c0 := 20+spreadOfOptima*rng.NormFloat64(), math.Log(w.b0)/size
		sparse := func(lead float64) float64 { return math.Log(w.b0) - lead*lead/(2*w.w*w.w) }
		// lead is the mean trait less the optimum, of which the rain explains a part.
		y, inherited, meanLead := math.Log(size), 0.0, 0.0
		for t := range shocks {
			rain := one(w.weather) * rng.NormFloat64()
			lead := inherited + w.plasticity*rain
			if t >= burnIn {
				s.Population, s.Time = append(s.Population, name), append(s.Time, float64(t-burnIn+1))
				s.Density = append(s.Density, math.Exp(y+w.countError*rng.NormFloat64()))
				trait.Mean = append(trait.Mean, optimum+lead+shifts[t]+w.traitError*rng.NormFloat64())
				covariate.Values, meanLead = append(covariate.Values, rain), meanLead+lead/float64(w.years)
			}
			load := c0 * math.Exp(y-w.kappa*lead)
			y += sparse(lead) - load + w.growth*rain + shocks[t] + w.process*rng.NormFloat64()
			inherited += w.sigma*(w.kappa*load-lead/(w.w*w.w)) + w.traitProcess*rng.NormFloat64()
		}
		meanRain := stat.Mean(covariate.Values[site*w.years:], nil)
		truths[name] = truth{(sparse(meanLead) + w.growth*meanRain) / (c0 * math.Exp(-w.kappa*meanLead)), optimum}
	}
	if !w.countsAlone {
		s.Traits = []darwinfit.Trait{trait}
	}
	if w.weather {
		s.Covariates = []darwinfit.Covariate{covariate}
	}
	return s, truths
}

// parameter is a true value, by the name that a fit gives it.
type parameter struct {
	name  string
	value float64
}

func (w world) sharedParameters() []parameter {
	return []parameter{{"b0", w.b0}, {"w[mass]", w.w}, {"kappa[mass]", w.kappa}, {"sigma[mass]", w.sigma},
		{"sd_process[density]", w.process}, {"sd_process[mass]", w.traitProcess},
		{"sd_observation[density]", w.countError}, {"sd_observation[mass]", w.traitError},
		{"trend[density]", 0}, {"trend[mass]", 0}, {"correlation[mass]", 0},
		{"growth[rain]", w.growth}, {"plasticity[mass,rain]", w.plasticity}}
}

// rows returns the rows of a series that keep accepts.
func rows(s darwinfit.Series, keep func(site string, time float64) bool) darwinfit.Series {
	pick := func(column []float64) (kept []float64) {
		for i, v := range column {
			if keep(s.Population[i], s.Time[i]) {
				kept = append(kept, v)
			}
		}
		return kept
	}
	part := darwinfit.Series{Time: pick(s.Time), Density: pick(s.Density), LogDensity: pick(s.LogDensity)}
	for _, t := range s.Traits {
		part.Traits = append(part.Traits, darwinfit.Trait{Name: t.Name, Mean: pick(t.Mean), SE: pick(t.SE)})
	}
	for _, c := range s.Covariates {
		part.Covariates = append(part.Covariates, darwinfit.Covariate{Name: c.Name, Values: pick(c.Values)})
	}
	for i, site := range s.Population {
		if keep(site, s.Time[i]) {
			part.Population = append(part.Population, site)
		}
	}
	return part
}
