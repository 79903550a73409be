package sfpl

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/darwinlab/darwinlab/internal/mixture"
)

// move is one of the adaptive method's ways to change a chain's point. Each
// leaves the target unchanged, so any fixed blend of them does.
type move int

const (
	jumpMove        move = iota // to draws from the map, wherever the chain is
	localMove                   // part of the way to such draws
	axisMove                    // slice sampling along one axis
	sliceMove                   // slice sampling along a direction of the map
	hamiltonianMove             // along the gradient's flow
	lineMove                    // by the conditional on a line, which is learned
	moveCount
)

// plan is what warm-up learns, and the adaptive method then holds fixed.
type plan struct {
	// Map approximates the target in the space that Warp straightens. Its last
	// component is wide and has heavy tails, so that nothing is out of reach.
	Warp mixture.Warp
	Map  mixture.Mixture
	// Trap is the ln(p/q) above which the map counts as far too thin.
	Trap float64
	// Frame has the target's overall centre and scale.
	Frame mixture.Student
	// Shares divides the evaluations among the moves.
	Shares [moveCount]float64
	// Reach is the length of a local move, from 0 to 1.
	Reach float64
	// Leap is the time step of a Hamiltonian move.
	Leap float64
	// Spacing is the nominal number of evaluations between draws.
	Spacing float64
}

// effort is what one kind of move has cost and achieved.
type effort struct {
	evaluations float64
	travel      float64 // squared distance on the map, as a share of an independent draw's
}

// walker advances one chain by the adaptive method.
type walker struct {
	*chain
	*target
	plan
	rng     *rand.Rand
	knots   [][]float64
	chances [moveCount]float64
	scale   *mat.SymDense // the frame's
	stretch float64       // the warp's constant log stretch
	density mixture.Density

	// tuning is set during warm-up, when the walker adjusts Reach and Leap
	// and measures its moves.
	tuning  bool
	efforts [moveCount]effort
	current move

	far, near                       *proposals // of jumps, and of local moves
	logProb                         float64    // the map's at the chain's point, during those moves
	line                            line
	direction, trial, before, after []float64
	straight, momentum, force       []float64
}

func newWalker(t *target, p plan, knots [][]float64) *walker {
	n := len(t.free)
	w := &walker{target: t, plan: p, knots: knots, scale: p.Frame.Scale(), stretch: p.Warp.LogStretch()}
	w.far, w.near = newProposals(jumpBatch, n), newProposals(1, n)
	if t.batch != nil {
		w.near = newProposals(localBatch, n)
	}
	for _, v := range []*[]float64{&w.direction, &w.trial, &w.before, &w.after, &w.straight, &w.momentum, &w.force} {
		*v = make([]float64, n)
	}
	for m := range moveCount {
		w.chances[m] = p.Shares[m] / w.nominal(m)
	}
	floats.CumSum(w.chances[:], w.chances[:])
	return w
}

// nominal returns the usual number of evaluations in a move. The schedule
// rests on it, since one that followed the real counts would depend on where
// the chain is, and bias the draws.
func (w *walker) nominal(m move) float64 {
	switch m {
	case jumpMove:
		return jumpBatch
	case localMove:
		return float64(len(w.near.points))
	case hamiltonianMove:
		return min(flowTime/w.Leap, maxLeaps) + 2
	case lineMove:
		return 8
	}
	return 4
}

func (w *walker) attach(c *chain) { w.chain, w.rng = c, rand.New(c.Source) }

func (w *walker) dearest() int {
	return max(jumpBatch+jumpBatch/rescueGap*rescueEffort, maxShrinks, maxLeaps+2, maxLineNodes+1)
}

func (w *walker) step() {
	m, u := jumpMove, w.rng.Float64()*w.chances[moveCount-1]
	for m < moveCount-1 && u >= w.chances[m] {
		m++
	}
	w.apply(m)
}

func (w *walker) apply(m move) {
	w.current = m
	before := w.Evaluations
	switch m {
	case jumpMove:
		w.jump()
	case localMove:
		w.local()
	case axisMove:
		w.sliceAxis()
	case sliceMove:
		w.sliceMap()
	case hamiltonianMove:
		w.flow()
	case lineMove:
		w.learnLine(w.rng.IntN(len(w.X)))
	}
	// Jumps pace their own draws, and lines mix too little to earn any.
	if m != jumpMove && m != lineMove {
		w.spend(w.nominal(m))
	}
	// A proposal outside the box is not evaluated, but it is not free either.
	w.efforts[m].evaluations += max(float64(w.Evaluations-before), w.nominal(m)/4)
}

// spend counts nominal evaluations, and makes a draw when one is due.
func (w *walker) spend(work float64) {
	if w.Work += work; w.Work >= w.Spacing {
		w.Work = math.Mod(w.Work, w.Spacing)
		w.record()
	}
}

// moveTo makes x, whose cost is given, the chain's point.
func (w *walker) moveTo(x []float64, cost float64) {
	if w.tuning {
		w.place(w.before, w.X)
		w.place(w.after, x)
		distance := floats.Distance(w.before, w.after, 2)
		w.efforts[w.current].travel += min(distance*distance/float64(2*len(x)), 2)
	}
	copy(w.X, x)
	w.Cost = cost
}

// place stores x in coordinates in which the map is close to a unit normal.
func (w *walker) place(dst, x []float64) {
	copy(dst, x)
	w.Warp.Straighten(dst, w.force)
	w.Map[len(w.Map)-1].Whiten(dst, dst)
}

// chord returns the range of t for which x + t·direction is in the box.
func chord(bounds []Interval, x, direction []float64) Interval {
	c := Interval{math.Inf(-1), math.Inf(1)}
	for i, d := range direction {
		if d != 0 {
			a, b := (bounds[i].Min-x[i])/d, (bounds[i].Max-x[i])/d
			c = Interval{max(c.Min, min(a, b)), min(c.Max, max(a, b))}
		}
	}
	return c
}

// along stores x + t·direction in dst, kept in the box against rounding.
func along(dst []float64, bounds []Interval, x []float64, t float64, direction []float64) []float64 {
	for i, b := range bounds {
		dst[i] = b.clamp(x[i] + t*direction[i])
	}
	return dst
}

// matrix returns rows slices of the given length.
func matrix(rows, length int) [][]float64 {
	data := make([]float64, rows*length)
	m := make([][]float64, rows)
	for i := range m {
		m[i] = data[i*length : (i+1)*length : (i+1)*length]
	}
	return m
}
