package filter

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
)

// BirthDeath is the birth–death process of a species whose density is a number of
// animals. The model's step gives the number λ that is expected, and chance then gives a whole one:
//
//	N = (1−d)·λ, rounded at random, + Poisson(d·λ)
//
// with d the demographic variance. For d = 1 that is Poisson(λ). An empty site
// stays empty, unless animals are released or arrive.
type BirthDeath struct {
	census.Variable
	centre  float64 // ln of the animals in a standard unit
	removal int     // its input
}

// BirthDeaths returns those of a model.
func BirthDeaths(l *model.Model) []BirthDeath {
	var births []BirthDeath
	for i, density := range l.Densities() {
		if v := l.Variables[density]; v.Counting != census.Continuous {
			births = append(births, BirthDeath{v, l.Frame.Variables[density].Centre, l.RemovalInput(i)})
		}
	}
	return births
}

const (
	// noAnimal is the number of animals that stands for none, since a state holds logarithms.
	noAnimal = 1e-4
	// countless is the number of animals from which whole ones make no difference.
	countless = 1e12
)

// size returns the number of animals that a state holds, whole or not.
func (h *BirthDeath) size(state []float64) float64 { return math.Exp(state[h.Density] + h.centre) }

// Animals returns the whole number of animals in a state.
func (h *BirthDeath) Animals(state []float64) float64 { return math.Round(h.size(state)) }

func (h *BirthDeath) set(state []float64, animals float64) {
	state[h.Density] = math.Log(max(animals, noAnimal)) - h.centre
}

// byChance reports that chance matters to the given number of animals. A fit to
// plenty of them has taken it into the process noise.
func (h *BirthDeath) byChance(animals float64) bool {
	return animals < census.FewAnimals || h.Counting == census.Whole && animals < countless
}

// Round makes the animals of a state whole, and at least the given number.
func (h *BirthDeath) Round(state []float64, least float64) {
	if animals := h.Animals(state); h.byChance(animals) {
		h.set(state, max(animals, least))
	}
}

// vacant reports that no animal is there to breed in the step from a state.
func (h *BirthDeath) vacant(state, in []float64) bool {
	const half = -math.Ln2
	return state[h.Density]+h.centre < half && in[h.removal] >= 0 || in[h.removal] > 0 && h.size(state)-in[h.removal]*math.Exp(h.centre) < 0.5
}

// expected returns λ for the step from one state to the next.
func (h *BirthDeath) expected(next, state, in []float64, arrivals float64) float64 {
	if h.vacant(state, in) {
		return arrivals
	}
	return h.size(next)
}

// Breed replaces the expected animals in the next state by whole ones. u is uniform.
func (h *BirthDeath) Breed(next, state, in []float64, arrivals, u float64) {
	if mean := h.expected(next, state, in, arrivals); h.byChance(mean) {
		h.set(next, h.offspring(mean).at(u))
	}
}

// Count returns a count of the animals in a state, in standard units and at the
// median effort. miss is the error of its logarithm, and u is uniform.
// The count is Poisson with the chance PoissonShare, and otherwise a census.
func (h *BirthDeath) Count(state []float64, miss, exposure, u float64) float64 {
	animals := h.Animals(state)
	if !h.byChance(animals) {
		return state[h.Density] + miss
	}
	if h.Counting == census.Plenty {
		exposure = 1
	}
	mean := animals * exposure * math.Exp(miss)
	count := math.Round(mean)
	if share := h.PoissonShare(exposure); u < share {
		count = poissonAt(mean, u/share)
	}
	return math.Log(count/exposure) - h.centre
}

// offspring is the distribution of N: a sure number, one more with some chance,
// and a Poisson number with the given mean.
type offspring struct{ sure, chance, mean float64 }

func (h *BirthDeath) offspring(mean float64) offspring {
	sure, chance := math.Modf((1 - h.Demographic) * mean)
	return offspring{sure, chance, h.Demographic * mean}
}

// at turns a uniform number into a draw. The lowest ones give zero, if any do.
func (o offspring) at(u float64) float64 {
	if u < 1-o.chance {
		return o.sure + poissonAt(o.mean, u/(1-o.chance))
	}
	return o.sure + 1 + poissonAt(o.mean, (1-u)/o.chance)
}

// none returns the probability of zero.
func (o offspring) none() float64 {
	if o.sure > 0 {
		return 0
	}
	return (1 - o.chance) * math.Exp(-o.mean)
}

func (o offspring) prob(animals float64) float64 {
	return (1-o.chance)*math.Exp(poissonLogProb(animals-o.sure, o.mean)) + o.chance*math.Exp(poissonLogProb(animals-o.sure-1, o.mean))
}

func poissonLogProb(k, mean float64) float64 {
	if k == 0 {
		return -mean
	} else if k < 0 {
		return math.Inf(-1)
	}
	factorial, _ := math.Lgamma(k + 1)
	return k*math.Log(mean) - mean - factorial
}

// poissonAt returns a quantile of the Poisson distribution. Drawing by inversion
// takes one random number whatever the mean, so scenarios can share theirs.
func poissonAt(mean, u float64) float64 {
	const large, edge = 40, 1e-12
	u = min(max(u, edge), 1-edge)
	if !(mean < large) { // the Cornish–Fisher expansion
		z := distuv.UnitNormal.Quantile(u)
		return math.Round(mean + math.Sqrt(mean)*z + (z*z-1)/6)
	}
	k, term := 0.0, math.Exp(-mean)
	for total := term; total < u; total += term {
		k++
		term *= mean / k
	}
	return k
}
