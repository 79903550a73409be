package findings

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
)

// Answerable reports that the data can say whether a species keeps up: that the
// speed of each of its traits is bounded and its optimum placed. Yearly means
// alone fit as well when a large sigma springs back from every cold year as when
// a small one falls ever further behind.
func Answerable(m *model.Model, density int) bool {
	traits := m.Census.Traits(density)
	return traits != nil && !slices.ContainsFunc(traits, func(trait int) bool { return !m.Bounded(trait) || !m.Placed(trait) })
}

// addPursuit adds the net rates of a species' optima and, if the data allow, how
// they compare with what it can follow.
func (s *Site) addPursuit(u pursuit, c climate, rng *rand.Rand) {
	slopes, answerable := slices.Clone(c.slopes), Answerable(u.Model, u.density)
	for j := 0; answerable && j < len(slopes); j++ {
		slopes[j] += c.errors[j] * rng.NormFloat64()
	}
	rates := u.netRates(slopes)
	for i, trait := range u.traits {
		s.add(Key{Kind: NetRate, Variable: trait}, rates[i]*u.Frame.Variables[trait].Scale)
	}
	if !answerable {
		return
	}
	l := u.follow(rates, c)
	margin := l.margin(rates)
	for i, trait := range u.traits {
		critical := margin * math.Abs(rates[i])
		if alone := make([]float64, len(rates)); math.IsInf(margin, 1) {
			alone[i] = 1
			critical = l.margin(alone)
		}
		s.add(Key{Kind: CriticalRate, Variable: trait}, critical*u.Frame.Variables[trait].Scale)
	}
	s.Margins[u.density] = append(s.Margins[u.density], margin)
	for covariate := range u.Covariates {
		// A change of one of the covariate's units in a step, in the direction of its trend.
		own, others := make([]float64, len(slopes)), slices.Clone(slopes)
		direction := math.Copysign(1, u.Populations[u.site].Covariates[covariate].Slope)
		for j, d := range u.Drivers {
			if d.Covariate == covariate {
				own[j], others[j] = direction/u.Frame.Drivers[j].Scale, 0
			}
		}
		if more := u.netRates(own); floats.Norm(more, 1) > 0 {
			s.add(Key{Kind: CriticalTrend, Variable: u.density, Covariate: covariate}, direction*l.reach(u.netRates(others), more))
		}
	}
}

// Outrun returns the probability that a species cannot follow its optima, or NaN
// if the data cannot give it.
func (s *Site) Outrun(density int) float64 {
	margins := s.Margins[density]
	if margins == nil || floats.HasNaN(margins) {
		return math.NaN()
	}
	return float64(floats.Count(func(margin float64) bool { return margin <= 1 }, margins)) / float64(len(margins))
}

// TurnsOn names the parameters whose doubt most unsettles a species' margin, by
// their rank correlation with it. There are at most two.
func (s *Site) TurnsOn(m *model.Model, density int) (names []string) {
	const most, least = 2, 0.3
	strengths, margins := map[int]float64{}, draws.Ranks(s.Margins[density])
	slots := m.SlotsWhere(func(s model.Slot) bool { return !s.Held() && s.Source != model.Derived && s.Role != model.Latent })
	for _, at := range slots {
		strengths[at] = math.Abs(stat.Correlation(margins, draws.Ranks(m.Column(s.rows, at)), nil))
	}
	slices.SortStableFunc(slots, func(a, b int) int { return cmp.Compare(strengths[b], strengths[a]) })
	for _, at := range slots[:min(most, len(slots))] {
		if strengths[at] > least {
			names = append(names, m.Slots[at].Name)
		}
	}
	return names
}

// slope draws the trend of a true path: its least-squares slope, with the error
// that its scatter about that line leaves. Successive departures may be
// correlated, which widens the error by √((1 + ρ)/(1 − ρ)).
func slope(path []float64, rng *rand.Rand) float64 {
	const mostMemory = 0.8
	n := float64(len(path))
	times := floats.Span(make([]float64, len(path)), 0, n-1)
	level, slope := stat.LinearRegression(times, path, nil, false)
	rest := slices.Clone(path)
	floats.AddConst(-level, rest)
	floats.AddScaled(rest, -slope, times)
	squares := floats.Dot(rest, rest)
	if n < 4 || squares == 0 {
		return slope
	}
	// The second term undoes the bias that a fitted line leaves (Marriott and Pope 1954).
	memory := floats.Dot(rest[1:], rest[:len(rest)-1]) / squares
	memory = min(max(memory+(2+4*memory)/n, 0), mostMemory)
	worth := (1 - memory) / (1 + memory)
	doubt := math.Sqrt(squares / (n - 2) / (n * (n*n - 1) / 12) / worth)
	return slope + doubt*distuv.StudentsT{Sigma: 1, Nu: max(n*worth-2, 4), Src: rng}.Rand()
}
