// Package simulate runs the model forward from given parameters, in the data's units.
package simulate

import (
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/filter"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/internal/text"
)

// World describes what to simulate. Package darwinfit documents it.
type World struct {
	Traits, Species []string
	// Covariates have a value for each time, or none to have them drawn.
	Covariates            []census.Column
	Removals              []float64
	Fitness               string
	Relative, Individuals bool

	Length, Populations int
	Seed                uint64

	// Values holds what the user set by name. A name that ends in no species
	// holds for them all. Defaults holds values that need not be used, with the
	// logarithm of the first density under LogStart.
	Values, Defaults map[string]float64
}

// LogStart is the name under which a World's defaults hold the first ln density.
const LogStart = "log start"

// Simulator is a World whose names have been checked.
type Simulator struct {
	World
	*filter.Filter
	// Drawn holds each covariate's values.
	Drawn []census.Column
	// Row holds the parameters, and Start the first state's variables.
	Row, Start []float64

	births     []filter.BirthDeath
	keepStates bool
	startSD    []float64
	siteSD     []float64 // by slot
	known      []string  // the names that were looked up
}

// New checks a World. Its lengths must be positive.
func New(w World) (*Simulator, error) {
	s := &Simulator{World: w}
	c, err := s.census()
	if err != nil {
		return nil, err
	}
	m, err := model.Unfitted(s.spec(c))
	if err != nil {
		return nil, err
	}
	s.Filter, s.births = filter.NewWithoutData(m), filter.BirthDeaths(m)
	if err := s.fillRow(); err != nil {
		return nil, err
	}
	for _, v := range c.Variables {
		own := func(kind string) string { return kind + "[" + v.Key + "]" }
		start, _ := s.value(own("optimum"), v.Species, false)
		if given, ok := s.value(own("start"), v.Species, true); v.IsDensity() && !ok {
			start = w.Defaults[LogStart]
		} else if v.IsDensity() {
			start = math.Log(given)
		} else if ok {
			start = given
		}
		sd, _ := s.value(own("sd_start"), v.Species, true)
		if s.Start, s.startSD = append(s.Start, start), append(s.startSD, sd); !draws.AllFinite(start, sd) || sd < 0 {
			return nil, fmt.Errorf("darwinfit: cannot simulate from that start of %s: give a finite one, a density above 0, and an sd of 0 or more", v.Title())
		}
	}
	for _, name := range slices.Sorted(maps.Keys(w.Values)) {
		if !slices.Contains(s.known, name) {
			return nil, fmt.Errorf("darwinfit: there is no parameter %q to simulate with: use %s", name, text.Join(slices.Compact(s.known)))
		}
	}
	return s, nil
}

// value returns the value of a name for a species, and whether it has one.
func (s *Simulator) value(name, species string, offered bool) (float64, bool) {
	names := []string{name}
	if species != "" {
		names = []string{name + "@" + species, name}
	}
	if offered {
		s.known = append(s.known, names...)
	}
	for _, values := range []map[string]float64{s.Values, s.Defaults} {
		for _, name := range names {
			if v, ok := values[name]; ok {
				return v, true
			}
		}
	}
	return 0, false
}

// stream returns one of a population's sources of noise. ChaCha8 keeps
// neighbouring seeds and populations independent.
func (s *Simulator) stream(population int, purpose byte) *rand.Rand {
	key := [32]byte{31: purpose}
	binary.LittleEndian.PutUint64(key[0:], s.Seed)
	binary.LittleEndian.PutUint64(key[8:], uint64(population))
	return rand.New(rand.NewChaCha8(key))
}

// census returns one with no observations. Its one population stands for all,
// since they share their covariates and removals.
func (s *Simulator) census() (*census.Census, error) {
	w := &s.World
	c := &census.Census{TimeName: "time", Step: 1, Origin: 1, Removals: w.Removals != nil}
	species := w.Species
	if species == nil {
		species = []string{""}
	} else if len(species) > census.MaxSpecies || slices.Contains(species, "") || len(slices.Compact(slices.Sorted(slices.Values(species)))) < len(species) {
		return nil, fmt.Errorf("darwinfit: cannot simulate the species %q: give at most %d, each with a name of its own", species, census.MaxSpecies)
	}
	for _, name := range species {
		density := len(c.Variables)
		c.Variables = append(c.Variables, census.Variable{Name: "density", Key: "density", Species: name, Density: density, Trait: -1})
		if w.Individuals {
			c.Variables[density].Counting, c.Variables[density].Demographic, c.Variables[density].Sighting = census.Whole, 1, 1
		}
		for i, trait := range w.Traits {
			c.Variables = append(c.Variables, census.Variable{Name: trait, Key: trait, Species: name, Density: density, Trait: i})
		}
	}
	if c.Removals && (len(w.Removals) != w.Length || len(species) > 1) {
		return nil, fmt.Errorf("darwinfit: cannot simulate %d removals: give one for each of the %d times, and one species", len(w.Removals), w.Length)
	}
	p := census.Population{Time: make([]float64, w.Length), Removals: make([]census.Record, len(c.Variables))}
	p.Removals[0].Values = w.Removals
	for j, column := range w.Covariates {
		if column.Values == nil {
			trend, _ := s.value("trend["+column.Name+"]", "", true)
			for k, rng := 0, s.stream(j, 'c'); k < w.Length; k++ {
				column.Values = append(column.Values, trend*(float64(k)-float64(w.Length-1)/2)+rng.NormFloat64())
			}
		}
		if taken := slices.Concat([]string{"", "density"}, w.Traits, c.Covariates); slices.Contains(taken, column.Name) ||
			len(column.Values) != w.Length || !draws.AllFinite(column.Values...) {
			return nil, fmt.Errorf("darwinfit: cannot simulate with the covariate %q: give it a name of its own, and a number for each of the %d times or none", column.Name, w.Length)
		}
		c.Covariates, s.Drawn = append(c.Covariates, column.Name), append(s.Drawn, column)
		p.Covariates = append(p.Covariates, census.Record{Values: column.Values, Level: stat.Mean(column.Values, nil)})
	}
	c.Populations = []census.Population{p}
	return c, nil
}

// spec returns the model with every term that a name might set. A lag comes
// with the first name that has it.
func (s *Simulator) spec(c *census.Census) model.Spec {
	spec := model.Spec{Census: c, Fitness: s.Fitness, Relative: s.Relative, Drifting: true, Fixed: maps.Clone(s.Defaults)}
	maps.Copy(spec.Fixed, s.Values)
	names := slices.Collect(maps.Keys(s.Values))
	for _, covariate := range c.Covariates {
		for lag := 0; lag <= census.MaxGap; lag++ {
			label := model.EffectLabel(covariate, lag) + "]"
			if lag > 0 && !slices.ContainsFunc(names, func(name string) bool { return strings.Contains(name, label) }) {
				continue
			}
			spec.Effects = append(spec.Effects, model.Effect{Covariate: covariate, Lag: lag})
		}
	}
	return spec
}

// fillRow takes the value of each of the model's parameters. The default is 0.
func (s *Simulator) fillRow() error {
	for _, slot := range s.Slots {
		s.known = append(s.known, slot.Names()...)
		v := slot.Value
		if slot.Kind == model.Free && !slot.Held() {
			return fmt.Errorf("darwinfit: %s in the fitness function has no value: give it one, as with WithValues(map[string]float64{%[1]q: 1}) or, in the command, --set %[1]s=1", slot.Name)
		}
		if !(slot.Min <= v && v <= slot.Max) || math.IsInf(v, 0) && slot.Form != model.Precision || v == 0 && (slot.Kind == model.B0 || slot.Form == model.Precision) {
			return fmt.Errorf("darwinfit: cannot simulate with %s = %g: give a finite value between %g and %g", slot.Name, v, slot.Min, slot.Max)
		}
		s.Row = append(s.Row, slot.Standard(v))
	}
	return s.readSpreads()
}
