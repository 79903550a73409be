package sfpl

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	// refinement is the number of cells of a lookup table between two nodes.
	refinement = 4
	maxHistory = 10_000
)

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

func tableCells(method Method, nodes int) int {
	if method == Grid {
		nodes--
	}
	return refinement * nodes
}

// sweepCost returns the number of evaluations in one sweep.
func sweepCost(t *target, method Method, nodes int) int {
	switch {
	case method == Collocation && t.problem.Gradient != nil:
		nodes--
	case method == Collocation:
		nodes = 2 * (nodes - 1)
	}
	return len(t.free)*nodes + 1
}

// startSweeps places each chain at Options.Start, or at a random point.
func (l *learner) startSweeps() error {
	for _, b := range l.bounds {
		knots := floats.Span(make([]float64, tableCells(l.Method, l.Nodes)+1), b.Min, b.Max)
		l.Knots = append(l.Knots, knots)
	}
	t := l.newTarget()
	spare := l.opts.MaxEvaluations - l.leastBudget()
	for k := range l.opts.Chains {
		source := newSource(l.Seed, uint64(k+1))
		var starts []spot
		err := t.guard(func() {
			if starts = t.startAt(l.opts.Start); starts == nil {
				starts = t.scatter(rand.New(source), 1, min(spare+k+1-t.Evaluations, 100_000))
			}
		})
		if err != nil {
			return err
		}
		if starts == nil {
			return errNoFinitePoint
		}
		c := (&chain{Source: source, X: starts[0].x, Cost: starts[0].cost}).restarted(l.Knots)
		for i := range c.Sums {
			if l.Method == Collocation {
				c.Sums[i].Series = make([]float64, l.Nodes)
			}
		}
		l.Chains = append(l.Chains, c)
	}
	l.WarmUp = t.tally
	return nil
}

func newSweeper(t *target, r *run, basis *sineBasis, keepsHistory bool) *sweeper {
	s := &sweeper{
		target: t, knots: r.Knots, keepsHistory: keepsHistory,
		masses: make([]float64, tableCells(r.Method, r.Nodes)), evaluations: sweepCost(t, r.Method, r.Nodes),
	}
	if r.Method == Grid {
		s.solver = newGrid(t, r.Nodes)
	} else {
		s.solver = newCollocation(t, basis)
	}
	return s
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

// add adds a conditional. Its probes lie at the quartiles of the sum so far.
func (s *conditionalSum) add(masses, series []float64) {
	s.Count++
	floats.Add(s.Masses, masses)
	floats.Add(s.Series, series)
	var average, own float64
	k := 0
	for j, mass := range masses {
		average, own = average+s.Masses[j]/float64(s.Count), own+mass
		for ; k < len(s.Probes) && average >= float64(k+1)/4; k++ {
			s.Probes[k] += own - average
			s.Squares[k] += (own - average) * (own - average)
		}
	}
}

// pickCell returns the cell in which the masses add up to u.
func pickCell(masses []float64, u float64) (cell int) {
	for j, mass := range masses {
		if mass > 0 {
			if cell, u = j, u-mass; u < 0 {
				break
			}
		}
	}
	return cell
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
