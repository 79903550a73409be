package simulate

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
)

// readSpreads looks up how much years and sites differ.
func (s *Simulator) readSpreads() (err error) {
	spread := func(name, species string, offered bool) float64 {
		sd, _ := s.value(name, species, offered)
		if sd < 0 || !draws.Finite(sd) {
			err = fmt.Errorf("darwinfit: cannot simulate with %s = %g: give a finite value of 0 or more", name, sd)
		}
		return sd
	}
	for _, v := range s.Variables {
		name := string(model.YearSD)
		if !v.IsDensity() {
			name += "[" + v.Key + "]"
		}
		s.yearSD = append(s.yearSD, spread(name, v.Species, true))
	}
	s.siteSD = make([]float64, len(s.Slots))
	for at, slot := range s.Slots {
		name := string(model.SiteSD) + "[" + slot.Name + "]"
		if _, given := s.Values[name]; s.SizeLike(slot) || given && s.MayVary(slot) {
			s.siteSD[at] = spread(name, "", true)
		}
	}
	return err
}

// vary turns the typical site's row of parameters into one site's, as a fit
// under partial pooling would have it. The first variables move with the site's
// size and optimum.
func (s *Simulator) vary(row, first []float64, rng *rand.Rand) {
	for at, slot := range s.Slots {
		if s.siteSD[at] == 0 {
			continue
		}
		shift := s.siteSD[at] * rng.NormFloat64()
		if s.SizeLike(slot) {
			first[slot.A], shift = first[slot.A]+shift, shift*s.SizePower(slot)
		}
		if slot.Positive() || slot.Kind == model.Free && s.SizeLike(slot) {
			row[at] = slot.Standard(slot.Natural(row[at]) * math.Exp(shift))
		} else {
			row[at] += shift
		}
		if slot.Kind == model.Optimum && !s.Relative { // it leaves the site's size alone
			row[s.Shared(model.C0, s.Variables[slot.A].Density)] += row[s.Shared(model.Kappa, slot.A)] * shift
		}
	}
}
