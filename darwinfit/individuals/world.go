// Package individuals simulates a population animal by animal, with two sexes
// and a pedigree, in a climate that warms. It serves to plan a study, and to test
// a fit against a known truth: it shares no code with package darwinfit.
//
// Each year, an adult with the trait z leaves a Poisson number of recruits, in
// proportion to
//
//	F(z) = exp(−(z − optimum)²/(2·Width²) − c·adults)
//
// and then survives or dies, whatever its trait. A recruit is an adult the next
// year. Inheritance follows Fisher's infinitesimal model: a recruit's breeding
// value is its parents' mean, plus a normal deviation with half the founders'
// additive variance. That deviation does not shrink with inbreeding, so the
// variance lasts, as if mutation or immigrants renewed it.
//
// The command's --set names the fields of a [World]. In five kinds of world, 3,000
// adults lasted 1,000 years at 0.75 times the critical rate of [World.Truth], and died
// out at 1.25 times.
package individuals

import (
	"fmt"
	"math"
)

// Limits on a World.
const (
	// MaxSize is the most adults that it may start with.
	MaxSize = 1_000_000
	// MaxYears is the longest that it may run.
	MaxYears = 100_000
	// MaxRecords is the most that Size × Years × Sampled may be.
	MaxRecords = 2_000_000
)

// World describes a population, its climate and the study of it. A zero means
// zero, so start from [Songbirds].
type World struct {
	// Size is the number of founders, and of adults that competition allows while
	// the mean trait sits at the optimum.
	Size int
	// R0 is the number of recruits in a lifetime, each shared between its two
	// parents, at low density and with the mean trait at the optimum. It exceeds 1.
	R0 float64
	// Survival is an adult's chance of living to the next year.
	Survival float64
	// YearSD is the standard deviation of a yearly term in everyone's ln F.
	YearSD float64

	// Mean is the founders' mean trait at a temperature of 0, and SD their
	// standard deviation.
	Mean, SD float64
	// Heritability is the share of SD² that lies in breeding values, and Permanent
	// the share that lasts for life but is not inherited. The rest is new each year.
	Heritability, Permanent float64
	// Plasticity is the change in everyone's trait for one degree.
	Plasticity float64
	// OneSex makes females alone express the trait. Males carry its genes.
	OneSex bool

	// Width is that of the fitness function.
	Width float64
	// The optimum is Mean + Lag + OptimumSlope × temperature, plus a yearly normal
	// deviation with the standard deviation Jitter.
	Lag, OptimumSlope, Jitter float64

	// The temperature is Warming × (year − 1), plus a yearly normal deviation with
	// the standard deviation WeatherSD.
	Warming, WeatherSD float64

	// Years is the length of the study.
	Years int
	// Sampled is an adult's chance of being recorded in any year.
	Sampled float64
	// Seed fixes the random numbers. The population's history does not depend on Sampled.
	Seed uint64
}

// Songbirds returns 40 years of about 300 birds, whose trait is like a laying
// date in days. They keep up with their optimum.
func Songbirds() World {
	return World{
		Size: 300, R0: 2, Survival: 0.5, YearSD: 0.15,
		Mean: 30, SD: 5, Heritability: 0.3, Plasticity: -4,
		Width: 15, OptimumSlope: -6, Jitter: 3,
		Warming: 0.03, WeatherSD: 1,
		Years: 40, Sampled: 1,
	}
}

// Validate returns an error for the first field that is out of range.
func (w World) Validate() error {
	const tiny, huge, mostR0, mostYearSD = 1e-50, 1e50, 100, 1
	for _, f := range []struct {
		name               string
		value, least, most float64
	}{
		{"the size", float64(w.Size), 2, MaxSize},
		{"the number of years", float64(w.Years), 1, MaxYears},
		{"R0", w.R0, 1.001, mostR0},
		{"survival", w.Survival, 0, 0.999},
		{"the sd among years", w.YearSD, 0, mostYearSD},
		{"the mean trait", w.Mean, -huge, huge},
		{"the trait's sd", w.SD, tiny, huge},
		{"the heritability", w.Heritability, 0, 1},
		{"the permanent share", w.Permanent, 0, 1},
		{"the heritability plus the permanent share", w.Heritability + w.Permanent, 0, 1},
		{"the plasticity", w.Plasticity, -huge, huge},
		{"the width", w.Width, w.SD / 100, huge},
		{"the lag", w.Lag, -huge, huge},
		{"the optimum's slope", w.OptimumSlope, -huge, huge},
		{"the optimum's jitter", w.Jitter, 0, huge},
		{"the warming", w.Warming, -huge, huge},
		{"the weather's sd", w.WeatherSD, 0, huge},
		{"the share that is sampled", w.Sampled, 0, 1},
	} {
		if !(f.least <= f.value && f.value <= f.most) {
			return fmt.Errorf("individuals: %s is %g: give %g to %g", f.name, f.value, f.least, f.most)
		}
	}
	if records := float64(w.Size) * float64(w.Years) * w.Sampled; records > MaxRecords {
		return fmt.Errorf("individuals: the study would have about %.0f records, and the limit is %d: sample fewer, or for fewer years", records, MaxRecords)
	}
	return nil
}

// Truth says what becomes of a World in the long run.
type Truth struct {
	// Rate is how far the optimum moves in a year, beyond what plasticity covers.
	Rate float64
	// CriticalRate is the greatest Rate at which a rare population still grows. It
	// is 0 if the yearly swings of the optimum are by themselves too costly.
	CriticalRate float64
	// Outrun reports that the population cannot persist.
	Outrun bool
}

// String says in a sentence whether the population keeps up.
func (t Truth) String() string {
	fate := "keeps up"
	if t.Outrun {
		fate = "is outrun"
	}
	if math.Abs(t.Rate-t.CriticalRate) < t.CriticalRate/4 {
		fate += ", but it is a close call"
	}
	return fmt.Sprintf("Beyond plasticity the optimum moves by %.3g a year, and the critical rate is %.3g: in the long run the population %s.", t.Rate, t.CriticalRate, fate)
}

// Truth gives the critical rate in closed form (Lynch and Lande 1993):
//
//	(1 − Survival)·Σ·√((2·ln R0 − V/W)/W),  W = Width² + SD²
//
// V is the yearly variance of the optimum about the mean trait. Σ is the additive
// variance that selection leaves (Bulmer 1971), and half that for OneSex.
//
// The formula is for a large population, and approximate if generations overlap
// and V is large. Take a Rate within a quarter of CriticalRate as a close call.
func (w World) Truth() Truth {
	net := w.OptimumSlope - w.Plasticity
	spread := w.Width*w.Width + w.SD*w.SD
	swings := net*net*w.WeatherSD*w.WeatherSD + w.Jitter*w.Jitter
	selected := 1.0 // the share of the parents that selection acts on
	if w.OneSex {
		selected = 0.5
	}
	// Selection and segregation balance where Σ + selected·Σ²/W is the founders' variance.
	founders := w.Heritability * w.SD * w.SD
	additive := 2 * founders / (1 + math.Sqrt(1+4*selected*founders/spread))
	reserve := 2*math.Log(w.R0) - swings/spread

	t := Truth{Rate: math.Abs(net * w.Warming)}
	t.CriticalRate = (1 - w.Survival) * selected * additive * math.Sqrt(max(reserve, 0)/spread)
	t.Outrun = t.Rate > t.CriticalRate || reserve < 0
	return t
}
