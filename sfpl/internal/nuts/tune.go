package nuts

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/internal/hamiltonian"
	"github.com/darwinlab/darwinlab/internal/unbound"
	"github.com/darwinlab/darwinlab/sfpl/internal/box"
	"github.com/darwinlab/darwinlab/sfpl/internal/numeric"
	"github.com/darwinlab/darwinlab/sfpl/internal/run"
	"github.com/darwinlab/darwinlab/sfpl/internal/target"
)

const (
	// leapfrogWork is what a leapfrog step counts for, in evaluations of the
	// cost, when NUTS is compared with the map. A gradient by reverse
	// differentiation takes about three times as long as its cost.
	leapfrogWork = 3
	// The limit on the times that a trajectory doubles is within these.
	shallowest, deepest = 2, 10
	// PilotDraws is the number of trajectories, over all chains, that test a tuned sampler.
	PilotDraws = 256
	// shorterStep is the factor by which a step shrinks after a pilot that diverged.
	shorterStep = 0.7
)

// ErrBudget says that NUTS could not be tuned within its limits.
var ErrBudget = errors.New("sfpl: warm-up ran out of evaluations before the sampler was tuned: raise Options.MaxEvaluations")

// Start is what is known of the target before NUTS is tuned.
type Start struct {
	// Points are where the chains start, in turn.
	Points [][]float64
	// Centre and widths describe each parameter. Covariance, if it is not nil,
	// also has their correlations.
	Centre, Widths []float64
	covariance     *mat.SymDense
	// WarmUp is the number of iterations that tune it, or 0 for the default.
	WarmUp int
	// Rival is the work that an effective draw takes without NUTS. Tuning gives
	// up once NUTS is plainly dearer.
	Rival float64
	// Jumps says that the chains also jump by the run's map.
	Jumps bool
}

// Trial is a tuned sampler, with the pilot run that tested it.
type Trial struct {
	*Sampler
	PilotChains []*run.Chain
	Pilot       run.Round
	// Divergent is the share of the pilot's trajectories that diverged.
	Divergent float64
	// MayJump says that a sampler with no jumps takes them up if it turns out to need them.
	MayJump bool
}

// Tune warms up the No-U-Turn sampler. If that shows a wall to be nearer
// than it seemed, it starts once more in coordinates that allow for it.
func Tune(j *run.Job, start Start) (*Trial, error) {
	coordinates := make([]unbound.Coordinate, len(j.Box))
	for i, b := range j.Box {
		coordinates[i] = coordinateFor(b, start.Centre[i], start.Widths[i])
	}
	trial, err := tryNUTS(j, start, coordinates)
	if err != nil {
		return nil, err
	}
	again, changed := slices.Clone(coordinates), false
	next := Start{Rival: start.Rival, Jumps: start.Jumps}
	for i, b := range j.Box {
		centre, width := stat.MeanStdDev(trial.Pilot.Columns[i], nil)
		next.Centre, next.Widths = append(next.Centre, centre), append(next.Widths, max(width, start.Widths[i]/100))
		// The pilot's widths are rough, so it asks for less room.
		if c := coordinateFor(b, centre, 0.8*width); again[i].IsIdentity() && !c.IsIdentity() {
			again[i], changed = coordinateFor(b, centre, width), true
		}
	}
	if !changed {
		return trial, nil
	}
	for i, b := range j.Box {
		if again[i].IsIdentity() {
			again[i] = coordinateFor(b, next.Centre[i], 1.2*next.Widths[i])
		}
	}
	for _, c := range trial.PilotChains {
		next.Points = append(next.Points, c.X)
	}
	if better, err := tryNUTS(j, next, again); !errors.Is(err, ErrBudget) {
		return better, err
	}
	return trial, nil
}

func tryNUTS(j *run.Job, start Start, coordinates []unbound.Coordinate) (*Trial, error) {
	points := numeric.Matrix(j.NUTSChains(), len(coordinates))
	for k, u := range points {
		for i, c := range coordinates {
			u[i], _ = c.Free(box.OffWalls(j.Box[i], start.Points[k%len(start.Points)][i], start.Widths[i]))
		}
	}
	engine := hamiltonian.New(points, hamiltonian.Options{Seed: run.NewSource(j.Seed, run.NutsStream).Uint64(), WarmUp: start.WarmUp, MaxDepth: deepest})
	engine.Metric = start.metric(j.Box, coordinates)
	trial := &Trial{Sampler: newSampler(j, engine, coordinates)}
	if err := trial.tune(start.Rival); err != nil {
		return nil, err
	}
	if start.Jumps {
		trial.FollowMap()
	}
	pilot := PilotDraws
	if start.WarmUp > 0 && trial.Engine.Step > 1 {
		pilot /= 2 // the target is as near normal as it seemed
	}
	if err := trial.RunPilot(pilot); err != nil || start.Jumps {
		return trial, err
	}
	return trial, trial.ShortenStep(start.Rival)
}

// ShortenStep repeats a pilot that diverged with ever shorter steps.
func (t *Trial) ShortenStep(rival float64) error {
	for _, tolerated := range [...]float64{0, 0.01} { // share of the trajectories
		if t.Divergent <= tolerated || t.Pilot.Price() > rival {
			break
		}
		t.Engine.Step *= shorterStep
		if err := t.RunPilot(PilotDraws); err != nil {
			return err
		}
	}
	return nil
}

// metric returns the first guess at the target's shape in unbounded coordinates.
func (s Start) metric(bounds []box.Interval, coordinates []unbound.Coordinate) hamiltonian.Metric {
	widths := slices.Clone(s.Widths)
	for i, c := range coordinates {
		if _, logSlope := c.Free(bounds[i].Clamp(s.Centre[i])); !c.IsIdentity() {
			widths[i] = min(widths[i]/math.Exp(logSlope), 1)
		}
	}
	if s.covariance == nil {
		return hamiltonian.DiagonalMetric(widths)
	}
	covariance := mat.NewSymDense(len(widths), nil)
	for i := range widths {
		for k := range i + 1 {
			covariance.SetSym(i, k, s.covariance.At(i, k)/s.Widths[i]/s.Widths[k]*widths[i]*widths[k])
		}
	}
	return hamiltonian.MetricOf(covariance)
}

// tune adapts the metric and the step.
func (t *Trial) tune(rival float64) error {
	const memory = 0.85 // of the running mean of the trajectories' lengths
	options, leapfrogs := &t.Engine.Options, 0.0
	for !t.Engine.Tuned() {
		// Shorter trajectories stretch a small budget, and never overrun it by much.
		options.MaxDepth = shallowest
		spare := t.WarmUpLeft() - (options.WarmUp-t.Engine.Tunings)*t.dearest()
		for options.MaxDepth = deepest; options.MaxDepth > shallowest && 4*t.dearest() > spare; {
			options.MaxDepth--
		}
		hopeless := t.Engine.Tunings > options.WarmUp/3 && leapfrogWork*leapfrogs > rival
		if hopeless || 4*t.dearest() > t.WarmUpLeft() {
			return ErrBudget
		}
		before := t.Engine.Stats().Evaluations
		counts, err := t.workers.run(func(ctx context.Context, gradients []hamiltonian.Gradient, _ func(error)) error {
			return t.Engine.Tune(ctx, gradients)
		})
		if t.WarmUp.Add(counts); errors.Is(err, hamiltonian.ErrStart) {
			return ErrNotSmooth
		} else if err != nil {
			return err
		}
		leapfrogs = memory*leapfrogs + (1-memory)*float64(t.Engine.Stats().Evaluations-before)/float64(len(t.spaces))
		t.ReportWarmUp()
	}
	// Sampling must keep back enough for the longest trajectory, so its limit
	// is no more than 32 times the usual length, which leaves room for retries.
	options.MaxDepth = min(int(math.Log2(leapfrogs+1))+5, deepest)
	return nil
}

// ErrNotSmooth says that NUTS has no gradient to start from.
var ErrNotSmooth = errors.New("sfpl: the gradient is not finite at a point where the cost is: mend it, or give another Options.Start")

// RunPilot makes about the given number of trajectories, which count as warm-up.
func (t *Trial) RunPilot(trajectories int) error {
	for k := len(t.PilotChains); k < len(t.spaces); k++ {
		t.PilotChains = append(t.PilotChains, run.NewChain(run.NewSource(t.Seed, uint64(k+1)), make([]float64, len(t.Box)), 0))
	}
	t.PilotChains = run.Restarted(t.PilotChains, nil)
	const leastEach = 16
	before := t.Engine.Stats()
	// A small budget is better overdrawn here than left with no sampler.
	budget := t.WarmUpLeft() + t.Options.MaxEvaluations/10
	state, err := t.draw(t.PilotChains, max(trajectories/len(t.PilotChains)/max(t.Engine.Turns, 1), leastEach), budget, run.NUTSState{})
	t.WarmUp.Add(state.Tally)
	length := run.Shortest(t.PilotChains)
	if err != nil {
		return err
	} else if length < 2 {
		return ErrBudget
	}
	var jumps run.Effort
	for _, j := range t.Jumpers {
		jumps = run.Effort{Evaluations: jumps.Evaluations + float64(j.offered), Travel: jumps.Travel + float64(j.taken)}
	}
	after := t.Engine.Stats()
	work := leapfrogWork*float64(after.Leapfrogs-before.Leapfrogs) + jumps.Evaluations
	t.Pilot = run.NewRound(t.PilotChains, length, work/float64(length*len(t.PilotChains)), t.Options.Workers)
	t.Pilot.Efforts[run.JumpMove], t.Divergent = jumps, float64(state.Divergences)/float64(after.Draws-before.Draws)
	t.ReportWarmUp()
	return nil
}

// Mixes reports whether the pilot did well enough that jumps would not repay their time.
func (t *Trial) Mixes() bool {
	// A normal target's paths last about 2. Chains that are stuck apart are worth a draw or so each.
	const longest, leastESS = 4.6, 12
	e := t.Engine
	return (e.QuarterTurns || 0 < e.Duration && e.Duration < longest) && t.Divergent == 0 && t.Pilot.Worst >= leastESS
}

// Adopt makes the trial the run's sampler, with no draws so far.
func (t *Trial) Adopt() {
	if t.Jumpers == nil && !t.MayJump {
		t.Tuning = run.Tuning{}
	}
	t.Restart(run.Restarted(t.PilotChains, nil), run.NUTSState{MayJump: t.MayJump})
}

// StartFromMap returns what a map says of the target, for chains that start at the given points.
func StartFromMap(u run.Tuning, points []target.Point) Start {
	start := Start{Centre: u.Overall.Mean, Widths: u.Overall.Widths(), covariance: u.Overall.Scale(), Rival: math.Inf(1)}
	for _, p := range points {
		start.Points = append(start.Points, p.X)
	}
	return start
}
