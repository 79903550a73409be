// Package sweep holds the paper's methods, which solve for the conditional on
// one axis after another.
package sweep

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/sfpl/internal/marginal"
	"github.com/darwinlab/darwinlab/sfpl/internal/numeric"
	"github.com/darwinlab/darwinlab/sfpl/internal/run"
	"github.com/darwinlab/darwinlab/sfpl/internal/target"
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
	*run.Chain
	target       *target.Target
	solver       solver
	rng          *rand.Rand
	knots        [][]float64
	masses       []float64
	evaluations  int
	keepsHistory bool
}

// Start places each chain at Options.Start, or at a random point. It
// makes at most spare evaluations beyond one for each chain.
func Start(j *run.Job, spare int) error {
	const mostTries = 100_000
	for _, b := range j.Box {
		j.Knots = append(j.Knots, floats.Span(make([]float64, run.TableCells(j.Method, j.Nodes)+1), b.Min, b.Max))
	}
	t := j.NewTargets(1)[0]
	defer j.Charge(t)
	return t.Guard(func() {
		for k := range j.Options.Chains {
			source := run.NewSource(j.Seed, uint64(k+1))
			starts := t.StartAt(j.Options.Start)
			if starts == nil {
				starts = t.Scatter(rand.New(source), 1, min(spare+k+1-t.Evaluations, mostTries), false)
			}
			if starts == nil {
				panic(target.Abort{Err: target.ErrNoFinitePoint})
			}
			c := run.NewChain(source, starts[0].X, starts[0].Cost).Restarted(j.Knots)
			for i := range c.Sums {
				if j.Method == run.Collocation {
					c.Sums[i].Series = make([]float64, j.Nodes)
				}
			}
			j.Chains = append(j.Chains, c)
		}
		x := j.Chains[0].X
		t.CheckAgreement(x, target.RoughWidths(x, j.Box), (spare+len(j.Chains)-t.Evaluations)/10)
	})
}

// NewSampler returns the sampler of Grid or Collocation.
func NewSampler(j *run.Job) run.Sampler {
	var basis *sineBasis
	if j.Method == run.Collocation {
		basis = newSineBasis(j.Nodes)
	}
	all := run.SeparateChains{Job: j, Targets: j.NewTargets(len(j.Chains))}
	for k, t := range all.Targets {
		s := &sweeper{
			target: t, knots: j.Knots, keepsHistory: k == 0,
			masses: make([]float64, run.TableCells(j.Method, j.Nodes)), evaluations: j.SweepCost(),
		}
		if j.Method == run.Grid {
			s.solver = newGrid(t, j.Nodes)
		} else {
			s.solver = newCollocation(t, basis)
		}
		all.Steppers = append(all.Steppers, s)
	}
	return all
}

func (s *sweeper) Attach(c *run.Chain) { s.Chain, s.rng = c, rand.New(c.Source) }

func (s *sweeper) Dearest() int { return s.evaluations }

func (s *sweeper) Step() {
	for i, knots := range s.knots {
		series, flawed := s.solver.solve(s.masses, s.X, i)
		total := floats.Sum(s.masses)
		stuck := !(total > 0 && numeric.IsFinite(total))
		if stuck {
			// No node has a finite cost, so all that is known is where the chain is.
			clear(s.masses)
			s.masses[numeric.CellOf(knots, s.X[i])], total = 1, 1
		}
		if flawed || stuck {
			s.Repairs++
		}
		floats.Scale(1/total, s.masses)
		s.Sums[i].Add(s.masses, series)
		if !stuck {
			j := numeric.PickCell(s.masses, s.rng.Float64())
			s.X[i] = s.target.Bounds[i].Clamp(knots[j] + s.rng.Float64()*(knots[j+1]-knots[j]))
		}
	}
	s.Cost = s.target.CostAt(s.X)
	s.Record()
	if s.keepsHistory && len(s.History) < maxHistory {
		s.History = append(s.History, s.describe())
	}
}

// describe returns the measures of the chain's marginals so far.
func (s *sweeper) describe() run.Sweep {
	var sweep run.Sweep
	n := float64(len(s.Sums))
	modes := make([]float64, len(s.Sums))
	for i, sum := range s.Sums {
		b := s.target.Bounds[i]
		centre := func(j int) float64 { return (float64(j) + 0.5) / float64(len(sum.Masses)) }
		var first, second float64
		if sum.Series != nil {
			average := slices.Clone(sum.Series)
			floats.Scale(1/float64(sum.Count), average)
			first, second = marginal.SineMoments(average)
		} else {
			for j, mass := range sum.Masses {
				moment := mass / float64(sum.Count) * centre(j)
				first, second = first+moment, second+moment*centre(j)
			}
		}
		sweep.Average += (b.Min + first*b.Width()) / n
		sweep.Spread += math.Sqrt(max(second-first*first, 0)) * b.Width() / n
		modes[i] = b.Min + centre(floats.MaxIdx(sum.Masses))*b.Width()
	}
	sweep.Modes = s.target.Expand(modes)
	return sweep
}
