package model

import (
	"cmp"
	"math"
	"strings"
)

// These make the slots of a model that is being built.

// suffix ends the name of a parameter that belongs to one species or site.
func suffix(label string) string {
	if label == "" {
		return ""
	}
	return "@" + label
}

func (b *builder) describe(p parameter, in instance) Slot {
	s := Slot{Key: in.key(p.kind), Site: in.site, Meaning: p.meaning, Role: p.role, Form: p.form, Size: p.size, Common: p.common,
		Unit: 1, Min: math.Inf(-1), Max: math.Inf(1), general: cmp.Or(in.Symbol, p.name, string(p.kind))}
	if in.labels != nil {
		s.general += "[" + strings.Join(in.labels, ",") + "]"
	}
	s.Name = s.general + suffix(cmp.Or(b.Variables[in.Variable].Species, in.class))
	if p.unit != nil {
		s.Origin, s.Unit = p.unit(b.Model, s.Key)
	}
	if p.bounds != nil {
		s.Min, s.Max = p.bounds[0], p.bounds[1]
	} else if p.form != Plain {
		s.Min = 0
	}
	if p.describe != nil {
		p.describe(&s)
	}
	return s
}

func (b *builder) keeps(s Slot) bool { return b.spec.Keep == nil || b.spec.Keep(s.Name) }

// sourced returns a slot with the value or the prior that the user gave it.
func (b *builder) sourced(s Slot) Slot {
	for _, name := range []string{s.general, s.Name} {
		if prior, ok := b.spec.Priors[name]; ok {
			s.Source, s.Prior = UsersPrior, prior
		}
		if v, ok := b.spec.Fixed[name]; ok {
			s.Source, s.Value = UsersValue, v
		}
	}
	return s
}

// add appends a slot, and reports whether the Spec lets it.
func (b *builder) add(s Slot) bool {
	if !b.keeps(s) {
		return false
	}
	b.index[place{s.Key, s.Site}] = len(b.Slots)
	b.Slots = append(b.Slots, b.sourced(s))
	return true
}
