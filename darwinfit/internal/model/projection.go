package model

import (
	"slices"

	"github.com/darwinlab/darwinlab/internal/expr"
)

// This file projects a species by its matrix M of rates between classes:
//
//	x′ = M·x      Θ′ = Θ + Σ·∂ln(vᵀ·M·u)/∂Φ
//
// with u and v the stable structure and the reproductive values at the series'
// means (Lande 1982). A species without classes has the one rate s + F.

// flows returns the elements of a species' matrix, for the animals that are counted and in standard units.
func (s *scene) flows(density int) (flows []flow) {
	if !s.Classed() {
		return []flow{{Passage{From: density, To: density}, s.growth(density), s.g.Const(1)}}
	}
	for _, p := range s.Cycle {
		f := s.rate(p)
		if s.forced {
			f.log = f.log.Add(s.sum(gain, p.To))
		}
		f.factor = f.factor.Mul(s.Conversion(p, s.value))
		flows = append(flows, f)
	}
	return flows
}

// Conversion returns the factor that turns a passage's rate into one between
// counts in standard units, given the parameters as a row holds them.
func (m *Model) Conversion(p Passage, value func(Key) expr.Node) expr.Node {
	caught := value(Key{Kind: Catchability, Variable: p.To}).Sub(value(Key{Kind: Catchability, Variable: p.From}))
	return caught.Shift(m.Frame.Variables[p.From].Centre - m.Frame.Variables[p.To].Centre).Exp()
}

// atMeans returns the scene at the series' mean densities, traits and environment.
func (p Population) atMeans() *scene {
	return p.scene(p.Zeros(len(p.States)), p.Zeros(p.InputCount()))
}

// rate returns the number that one individual sends along a passage.
func (s *scene) rate(p Passage) flow {
	// Survival that is apparent may pass 1, and then has no odds.
	const mostOdds = 0.95
	f := flow{p, s.g.Const(0), s.g.Const(1)}
	switch usual := s.value(p.Key()); {
	case p.typed():
		f.log = view{s, nil, instance{Key: Key{Variable: p.From}}}.averaged(func(v view) expr.Node { return p.formula.Evaluate(v.surroundings()).Log() })
	case p.Birth:
		f.log = usual.Sub(s.atMeans().births(p.From)).Add(s.births(p.From))
	default:
		share := usual
		if p.From != p.To {
			share = usual.Min(s.g.Const(mostOdds))
		}
		odds := s.sum(hazard, p.From).Sub(s.atMeans().sum(hazard, p.From)).Exp()
		f.factor = usual.Div(share.Add(share.Neg().Shift(1).Mul(odds)))
	}
	return f
}

// Rates returns that of each passage of the Cycle at the series' means, in the data's units.
func (p Population) Rates() (rates []expr.Node) {
	s := p.atMeans()
	for _, passage := range p.Cycle {
		rates = append(rates, s.rate(passage).value())
	}
	return rates
}

// arrivals returns the log growth of a class by births and survival.
func (s *scene) arrivals(density int) expr.Node {
	flows := slices.DeleteFunc(s.flows(density), func(f flow) bool { return f.To != density })
	for i, f := range flows {
		if f.From != density {
			flows[i].log = f.log.Add(s.mean(f.From).Sub(s.mean(density)))
		}
	}
	return logSum(flows)
}

// weighted returns ln(vᵀ·M·u) for a species, with the u and v of the scene given.
// For that scene itself, it is ln λ.
func (s *scene) weighted(density int, at *scene) expr.Node {
	flows := s.flows(density)
	if s.Classed() {
		u, v := at.stable()
		for i, f := range flows {
			flows[i].factor = f.factor.Mul(v[f.To].Mul(u[f.From]))
		}
	}
	return logSum(flows)
}

// stable returns the right and left eigenvectors of the life cycle by density,
// with vᵀu = 1. They are the sums of the rows and columns of a high power of M + I,
// in which the I damps a cycle that would otherwise go on for ever.
func (s *scene) stable() (u, v []expr.Node) {
	const squarings = 7
	classes := s.Densities()
	n := len(classes)
	power, ones := make([][]expr.Node, n), slices.Repeat([]expr.Node{s.g.Const(1)}, n)
	for i := range power {
		power[i] = s.Zeros(n)
		power[i][i] = ones[i]
	}
	for _, f := range s.flows(0) {
		i, j := slices.Index(classes, f.To), slices.Index(classes, f.From)
		power[i][j] = power[i][j].Add(f.value())
	}
	columns := func() (all [][]expr.Node) {
		all = make([][]expr.Node, n)
		for _, row := range power {
			for j, element := range row {
				all[j] = append(all[j], element)
			}
		}
		return all
	}
	for range squarings {
		scale, across := Dot(Respond(power, ones), ones).Square().Inverse(), columns()
		for i, row := range power {
			power[i] = Respond(across, row)
			for j := range n {
				power[i][j] = power[i][j].Mul(scale)
			}
		}
	}
	right, left := Respond(power, ones), Respond(columns(), ones)
	u, v = s.Zeros(len(s.Variables)), s.Zeros(len(s.Variables))
	for i, density := range classes {
		u[density], v[density] = right[i], left[i].Div(Dot(left, right))
	}
	return u, v
}

// gradients returns, by variable, the selection on the traits of a species' last
// class. Its classes share their genes, so selection in any of them counts.
func (s *scene) gradients(senior int) []expr.Node {
	sums := s.Zeros(len(s.Variables))
	for _, class := range s.Classes(senior) {
		if s.Traits(class) == nil {
			continue
		}
		_, gradient := s.selection(class, func(own *scene, density int) expr.Node { return own.weighted(density, s.atMeans()) })
		for j, trait := range s.Traits(class) {
			sums[s.Senior(trait)] = sums[s.Senior(trait)].Add(gradient[j].Scale(1 / s.toSenior(trait)))
		}
	}
	return sums
}

// addSelection sets the forces on a species' traits, and their response.
func (s *scene) addSelection(t Transition, senior int) {
	gradients := s.gradients(senior)
	for _, a := range s.Traits(senior) {
		if t.Forces[a] = gradients[a]; s.SteadyLag(a) {
			t.Forces[a] = t.Forces[a].Sub(s.atMeans().gradients(senior)[a])
		}
	}
	for _, class := range s.Classes(senior) {
		for _, trait := range s.Traits(class) {
			a := s.Senior(trait)
			if a != trait {
				t.Forces[trait] = s.sum(fading, trait)
			}
			if a != trait && !s.Has(Lasting, a) {
				continue
			}
			for _, b := range s.Traits(senior) {
				t.Response[trait][b] = s.value(Pair(a, b)).Mul(s.sum(unexpressed, b).Neg().Shift(1)).Scale(1 / s.toSenior(trait))
			}
		}
	}
}

// Settled is Step for each species as a whole, once its classes have reached their
// stable structure and share one lag. The force on its last class is then ln λ.
func (p Population) Settled(state, in []expr.Node) Transition {
	if !p.Classed() {
		return p.Step(state, in)
	}
	state = slices.Clone(state)
	s := p.scene(state, in)
	for v, variable := range p.Variables {
		if senior := p.Senior(v); variable.IsTrait() && senior != v {
			state[v] = s.mean(senior).Scale(1 / p.toSenior(v)).Sub(s.sum(plastic, v))
		}
	}
	t, senior := p.Step(state, in), p.Senior(0)
	copy(t.Forces[senior:], s.gradients(senior)[senior:])
	s.forced = true
	t.Forces[senior] = s.weighted(senior, s)
	return t
}
