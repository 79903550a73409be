package simulate

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
)

// readSpreads looks up how much sites differ.
func (s *Simulator) readSpreads() error {
	s.siteSD = make([]float64, len(s.Slots))
	for at, slot := range s.Slots {
		name := string(model.SiteSD) + "[" + slot.Name + "]"
		if _, given := s.Values[name]; slot.Size == 0 && (!given || slot.Common) {
			continue
		}
		if s.siteSD[at], _ = s.value(name, "", true); s.siteSD[at] < 0 || !draws.Finite(s.siteSD[at]) {
			return fmt.Errorf("darwinfit: cannot simulate with %s = %g: give a finite value of 0 or more", name, s.siteSD[at])
		}
	}
	return nil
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
		if slot.Size != 0 {
			first[slot.Variable], shift = first[slot.Variable]+shift, shift*slot.Size
		}
		if slot.Positive() || slot.Kind == model.Free && slot.Size != 0 {
			row[at] = slot.Standard(slot.Natural(row[at]) * math.Exp(shift))
		} else {
			row[at] += shift
		}
		if slot.Kind == model.Optimum && !s.Relative { // it leaves the site's size alone
			row[s.Shared(model.C0, s.Variables[slot.Variable].Density)] += row[s.Shared(model.Kappa, slot.Variable)] * shift
		}
	}
}
