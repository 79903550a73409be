package sfpl

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// maxHistory is the number of sweeps that Result.History follows.
const maxHistory = 10_000

// solver finds a conditional distribution along one axis.
type solver interface {
	// solve stores the masses of the lookup table's cells for free parameter
	// i, given the rest of x, in any units. It returns the sine coefficients
	// if it has any, and whether the nodes were too few to do the job.
	solve(masses, x []float64, i int) (series []float64, flawed bool)
}

// sweeper advances one chain as the paper does: along each axis in turn, it
// finds the conditional, adds it to the marginal and draws from it.
type sweeper struct {
	*chain
	target       *target
	solver       solver
	rng          *rand.Rand
	knots        [][]float64
	masses       []float64
	evaluations  int
	keepsHistory bool
}

// startSweeps places each chain at Options.Start, or at a random point. It
// makes at most spare evaluations beyond one for each chain.
func startSweeps(j *job, spare int) error {
	const mostTries = 100_000
	for _, b := range j.bounds {
		j.Knots = append(j.Knots, floats.Span(make([]float64, tableCells(j.Method, j.Nodes)+1), b.Min, b.Max))
	}
	t := j.newTargets(1)[0]
	defer j.charge(t)
	return t.guard(func() {
		for k := range j.opts.Chains {
			source := newSource(j.Seed, uint64(k+1))
			starts := t.startAt(j.opts.Start)
			if starts == nil {
				starts = t.scatter(rand.New(source), 1, min(spare+k+1-t.Evaluations, mostTries), false)
			}
			if starts == nil {
				panic(abort{errNoFinitePoint})
			}
			c := newChain(source, starts[0].x, starts[0].cost).restarted(j.Knots)
			for i := range c.Sums {
				if j.Method == Collocation {
					c.Sums[i].Series = make([]float64, j.Nodes)
				}
			}
			j.Chains = append(j.Chains, c)
		}
		x := j.Chains[0].X
		t.checkAgreement(x, roughWidths(x, j.bounds), (spare+len(j.Chains)-t.Evaluations)/10)
	})
}

// newSweepSampler returns the sampler of Grid or Collocation.
func newSweepSampler(j *job) sampler {
	var basis *sineBasis
	if j.Method == Collocation {
		basis = newSineBasis(j.Nodes)
	}
	all := separateChains{job: j, targets: j.newTargets(len(j.Chains))}
	for k, t := range all.targets {
		s := &sweeper{
			target: t, knots: j.Knots, keepsHistory: k == 0,
			masses: make([]float64, tableCells(j.Method, j.Nodes)), evaluations: j.sweepCost(),
		}
		if j.Method == Grid {
			s.solver = newGrid(t, j.Nodes)
		} else {
			s.solver = newCollocation(t, basis)
		}
		all.steppers = append(all.steppers, s)
	}
	return all
}

func (s *sweeper) attach(c *chain) { s.chain, s.rng = c, rand.New(c.Source) }

func (s *sweeper) dearest() int { return s.evaluations }

func (s *sweeper) step() {
	for i, knots := range s.knots {
		series, flawed := s.solver.solve(s.masses, s.X, i)
		total := floats.Sum(s.masses)
		stuck := !(total > 0 && isFinite(total))
		if stuck {
			// No node has a finite cost, so all that is known is where the chain is.
			clear(s.masses)
			s.masses[cellOf(knots, s.X[i])], total = 1, 1
		}
		if flawed || stuck {
			s.Repairs++
		}
		floats.Scale(1/total, s.masses)
		s.Sums[i].add(s.masses, series)
		if !stuck {
			j := pickCell(s.masses, s.rng.Float64())
			s.X[i] = s.target.bounds[i].clamp(knots[j] + s.rng.Float64()*(knots[j+1]-knots[j]))
		}
	}
	s.Cost = s.target.cost(s.X)
	s.record()
	if s.keepsHistory && len(s.History) < maxHistory {
		s.History = append(s.History, s.describe())
	}
}

// describe returns the measures of the chain's marginals so far.
func (s *sweeper) describe() Sweep {
	var sweep Sweep
	n := float64(len(s.Sums))
	modes := make([]float64, len(s.Sums))
	for i, sum := range s.Sums {
		b := s.target.bounds[i]
		centre := func(j int) float64 { return (float64(j) + 0.5) / float64(len(sum.Masses)) }
		var first, second float64
		if sum.Series != nil {
			average := slices.Clone(sum.Series)
			floats.Scale(1/float64(sum.Count), average)
			first, second = SineSeries{b, average}.moments()
		} else {
			for j, mass := range sum.Masses {
				moment := mass / float64(sum.Count) * centre(j)
				first, second = first+moment, second+moment*centre(j)
			}
		}
		sweep.Average += (b.Min + first*b.width()) / n
		sweep.Spread += math.Sqrt(max(second-first*first, 0)) * b.width() / n
		modes[i] = b.Min + centre(floats.MaxIdx(sum.Masses))*b.width()
	}
	sweep.Modes = s.target.expand(modes)
	return sweep
}
