package sfpl

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/internal/hamiltonian"
	"github.com/darwinlab/darwinlab/internal/unbound"
)

const (
	// leapfrogWork is what a leapfrog step counts for, in evaluations of the
	// cost, when NUTS is compared with the map. A gradient by reverse
	// differentiation takes about three times as long as its cost.
	leapfrogWork = 3
	// The limit on the times that a trajectory doubles is within these.
	shallowest, deepest = 2, 10
	// pilotDraws is the number of trajectories, over all chains, that test a tuned sampler.
	pilotDraws = 256
	// shorterStep is the factor by which a step shrinks after a pilot that diverged.
	shorterStep = 0.7
)

// errNoNUTS says that NUTS could not be tuned within its limits.
var errNoNUTS = errors.New("sfpl: warm-up ran out of evaluations before the sampler was tuned: raise Options.MaxEvaluations")

// nutsStart is what is known of the target before NUTS is tuned.
type nutsStart struct {
	// points are where the chains start, in turn.
	points [][]float64
	// Centre and widths describe each parameter. Covariance, if it is not nil,
	// also has their correlations.
	centre, widths []float64
	covariance     *mat.SymDense
	// warmUp is the number of iterations that tune it, or 0 for the default.
	warmUp int
	// rival is the work that an effective draw takes without NUTS. Tuning gives
	// up once NUTS is plainly dearer.
	rival float64
	// jumps says that the chains also jump by the run's map.
	jumps bool
}

// nutsChains returns the number of chains for NUTS. Where gradients come in
// batches, a chain for each lane costs little more than one.
func (j *job) nutsChains() int {
	if j.asked.Chains == 0 && j.problem.NewGradientBatch != nil {
		return hamiltonian.Lanes
	}
	return j.opts.Chains
}

// nutsTrial is a tuned sampler, with the pilot run that tested it.
type nutsTrial struct {
	*nuts
	chains []*chain
	pilot  round
	// divergent is the share of the pilot's trajectories that diverged.
	divergent float64
}

// tuneNUTS warms up the No-U-Turn sampler. If that shows a wall to be nearer
// than it seemed, it starts once more in coordinates that allow for it.
func tuneNUTS(j *job, start nutsStart) (*nutsTrial, error) {
	coordinates := make([]unbound.Coordinate, len(j.bounds))
	for i, b := range j.bounds {
		coordinates[i] = coordinateFor(b, start.centre[i], start.widths[i])
	}
	trial, err := tryNUTS(j, start, coordinates)
	if err != nil {
		return nil, err
	}
	again, changed := slices.Clone(coordinates), false
	next := nutsStart{rival: start.rival, jumps: start.jumps}
	for i, b := range j.bounds {
		centre, width := stat.MeanStdDev(trial.pilot.columns[i], nil)
		next.centre, next.widths = append(next.centre, centre), append(next.widths, max(width, start.widths[i]/100))
		// The pilot's widths are rough, so it asks for less room.
		if c := coordinateFor(b, centre, 0.8*width); again[i].IsIdentity() && !c.IsIdentity() {
			again[i], changed = coordinateFor(b, centre, width), true
		}
	}
	if !changed {
		return trial, nil
	}
	for i, b := range j.bounds {
		if again[i].IsIdentity() {
			again[i] = coordinateFor(b, next.centre[i], 1.2*next.widths[i])
		}
	}
	for _, c := range trial.chains {
		next.points = append(next.points, c.X)
	}
	if better, err := tryNUTS(j, next, again); !errors.Is(err, errNoNUTS) {
		return better, err
	}
	return trial, nil
}

func tryNUTS(j *job, start nutsStart, coordinates []unbound.Coordinate) (*nutsTrial, error) {
	points := matrix(j.nutsChains(), len(coordinates))
	for k, u := range points {
		for i, c := range coordinates {
			u[i], _ = c.Free(offWalls(j.bounds[i], start.points[k%len(start.points)][i], start.widths[i]))
		}
	}
	engine := hamiltonian.New(points, hamiltonian.Options{Seed: newSource(j.Seed, nutsStream).Uint64(), WarmUp: start.warmUp, MaxDepth: deepest})
	engine.Metric = start.metric(j.bounds, coordinates)
	trial := &nutsTrial{nuts: newNUTS(j, engine, coordinates)}
	if err := trial.tune(start.rival); err != nil {
		return nil, err
	}
	if start.jumps {
		trial.followMap()
	}
	if err := trial.runPilot(pilotDraws); err != nil || start.jumps {
		return trial, err
	}
	return trial, trial.shortenStep(start.rival)
}

// shortenStep repeats a pilot that diverged with ever shorter steps.
func (t *nutsTrial) shortenStep(rival float64) error {
	for _, tolerated := range [...]float64{0, 0.01} { // share of the trajectories
		if t.divergent <= tolerated || t.pilot.price() > rival {
			break
		}
		t.engine.Step *= shorterStep
		if err := t.runPilot(pilotDraws); err != nil {
			return err
		}
	}
	return nil
}

// offWalls moves a value that is on a wall, where a logit is infinite, into the box.
func offWalls(b Interval, x, width float64) float64 {
	if step := min(width, b.width()/4); x == b.Min {
		return x + step
	} else if x == b.Max {
		return x - step
	}
	return x
}

// metric returns the first guess at the target's shape in unbounded coordinates.
func (s nutsStart) metric(bounds []Interval, coordinates []unbound.Coordinate) hamiltonian.Metric {
	widths := slices.Clone(s.widths)
	for i, c := range coordinates {
		if _, logSlope := c.Free(bounds[i].clamp(s.centre[i])); !c.IsIdentity() {
			widths[i] = min(widths[i]/math.Exp(logSlope), 1)
		}
	}
	if s.covariance == nil {
		return hamiltonian.DiagonalMetric(widths)
	}
	covariance := mat.NewSymDense(len(widths), nil)
	for i := range widths {
		for k := range i + 1 {
			covariance.SetSym(i, k, s.covariance.At(i, k)/s.widths[i]/s.widths[k]*widths[i]*widths[k])
		}
	}
	return hamiltonian.MetricOf(covariance)
}

// tune adapts the metric and the step.
func (t *nutsTrial) tune(rival float64) error {
	const memory = 0.85 // of the running mean of the trajectories' lengths
	options, leapfrogs := &t.engine.Options, 0.0
	for !t.engine.Tuned() {
		// Shorter trajectories stretch a small budget, and never overrun it by much.
		options.MaxDepth = shallowest
		spare := t.warmUpLeft() - (options.WarmUp-t.engine.Tunings)*t.dearest()
		for options.MaxDepth = deepest; options.MaxDepth > shallowest && 4*t.dearest() > spare; {
			options.MaxDepth--
		}
		hopeless := t.engine.Tunings > options.WarmUp/3 && leapfrogWork*leapfrogs > rival
		if hopeless || 4*t.dearest() > t.warmUpLeft() {
			return errNoNUTS
		}
		before := t.engine.Stats().Evaluations
		counts, _, err := t.workers.run(func(ctx context.Context, gradients []hamiltonian.Gradient, _ func(error)) error {
			return t.engine.Tune(ctx, gradients)
		})
		if t.WarmUp.add(counts); errors.Is(err, hamiltonian.ErrStart) {
			return errNotSmooth
		} else if err != nil {
			return err
		}
		leapfrogs = memory*leapfrogs + (1-memory)*float64(t.engine.Stats().Evaluations-before)/float64(len(t.spaces))
		t.reportWarmUp()
	}
	// Sampling must keep back enough for the longest trajectory, so its limit
	// is no more than sixteen times the usual length.
	options.MaxDepth = min(int(math.Log2(leapfrogs+1))+4, deepest)
	return nil
}

var errNotSmooth = errors.New("sfpl: the gradient is not finite at a point where the cost is: mend it, or give another Options.Start")

// runPilot makes about the given number of trajectories, which count as warm-up.
func (t *nutsTrial) runPilot(trajectories int) error {
	for k := len(t.chains); k < len(t.spaces); k++ {
		t.chains = append(t.chains, newChain(newSource(t.Seed, uint64(k+1)), make([]float64, len(t.bounds)), 0))
	}
	t.chains = restarted(t.chains, nil)
	const leastEach = 16
	before := t.engine.Stats()
	// A small budget is better overdrawn here than left with no sampler.
	budget := t.warmUpLeft() + t.opts.MaxEvaluations/10
	state, err := t.draw(t.chains, max(trajectories/len(t.chains), leastEach), budget, nutsState{})
	t.WarmUp.add(state.Tally)
	length := shortest(t.chains)
	if err != nil {
		return err
	} else if length < 2 {
		return errNoNUTS
	}
	var jumps effort
	for _, j := range t.jumpers {
		jumps = effort{jumps.evaluations + float64(j.offered), jumps.travel + float64(j.taken)}
	}
	after := t.engine.Stats()
	work := leapfrogWork*float64(after.Leapfrogs-before.Leapfrogs) + jumps.evaluations
	t.pilot = newRound(t.chains, length, work/float64(length*len(t.chains)))
	t.pilot.efforts[jumpMove], t.divergent = jumps, float64(state.Divergences)/float64(after.Draws-before.Draws)
	t.reportWarmUp()
	return nil
}

// adopt makes the trial the run's sampler, with no draws so far.
func (t *nutsTrial) adopt() error {
	if t.jumpers == nil {
		t.Tuning = tuning{}
	}
	return t.restart(restarted(t.chains, nil), nutsState{})
}
