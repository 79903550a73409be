package kernel

import "math"

// Transitions computes the likelihood of steps whose two ends were observed
// exactly. It keeps scratch space, so give each goroutine its own Clone.
type Transitions struct {
	from, to [][]float64
	squares  []float64
}

// NewTransitions returns the Transitions in which component c of the state
// went from from[c][row] to to[c][row]. All values must be finite.
func NewTransitions(from, to [][]float64) *Transitions {
	return &Transitions{from, to, make([]float64, len(from))}
}

// Clone returns a Transitions that shares t's data but not its scratch space.
func (t *Transitions) Clone() *Transitions { return NewTransitions(t.from, t.to) }

// LogLikelihood stores in dst[k] the log density of all the steps under
// systems[k], constants included, or −Inf where that overflows. Of the
// variances it reads only Process.
func (t *Transitions) LogLikelihood(dst []float64, systems []System) {
	rows := float64(len(t.from[0]))
	for k := range systems {
		t.SumSquares(t.squares, &systems[k])
		var deviance float64
		for c, v := range systems[k].Process {
			deviance += t.squares[c]/v + rows*(math.Log(v)+logTwoPi)
		}
		dst[k] = fromDeviance(deviance)
	}
}

// SumSquares stores in dst[c] the sum of component c's squared residuals.
func (t *Transitions) SumSquares(dst []float64, s *System) {
	n := len(t.from) - 1
	clear(dst)
	for row, y := range t.from[0] {
		logLoad, r := s.LogLoad+y, t.to[0][row]-y-s.Growth
		for i := range n {
			trait := t.from[i+1][row]
			logLoad -= s.Kappa[i] * trait
			r -= (s.Slope[i] - s.Curvature[i]*trait/2) * trait
		}
		load := math.Exp(logLoad)
		dst[0] += (r + load) * (r + load)
		for i := range n {
			r := t.to[i+1][row] - t.from[i+1][row] - s.Drift[i] - s.Response[i]*load
			for j := range n {
				r += s.Pull[i*n+j] * t.from[j+1][row]
			}
			dst[i+1] += r * r
		}
	}
}
