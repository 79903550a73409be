package hamiltonian

import "math"

// longestStep caps the step where the target is so near normal that any would
// be accepted. Longer ones leave a chain stuck in a tail that is not.
const longestStep = 1.2

// leapfrog holds the lengths of one step's parts:
//
//	p −= kick·∇U(z),  z += drift·p,  p −= kick·∇U(z).
//
// The usual ones for a step h are h/2 and h. These are tan(h/2) and sin h, with
// which the step turns a standard normal's (z, p) by exactly the angle h,
// wherever its centre is. So the error in energy comes only from how the
// whitened target differs from that normal, as in split Hamiltonian Monte Carlo
// (Shahbaba, Lan, Johnson and Neal 2014). Any lengths keep volume and can be
// reversed, so the draws are exact on every target.
type leapfrog struct{ angle, kick, drift float64 }

func newLeapfrog(angle float64) leapfrog {
	kick := math.Tan(angle / 2)
	return leapfrog{angle, kick, 2 * kick / (1 + kick*kick)}
}

// times returns the step forwards for a sign of 1, and backwards for −1.
func (l leapfrog) times(sign float64) leapfrog {
	return leapfrog{sign * l.angle, sign * l.kick, sign * l.drift}
}
