package boltzmann

import (
	"math"
	"math/rand/v2"
)

// tilt is the density ∝ exp(−v²/2 − z) with z = A·exp(−√S·v): a standard normal
// that competition pushes to the right.
type tilt struct {
	rootS float64
	// mode is the most likely v, and load is z there.
	mode, load float64
}

func newTilt(rootS, logA float64) tilt {
	if rootS == 0 {
		return tilt{load: math.Exp(logA)}
	}
	// At the mode q = √S·v solves q·exp(q) = S·A. Newton's method on ln q
	// converges from above, and cannot overflow.
	target := logA + 2*math.Log(rootS)
	logQ := target
	if target > 1 {
		logQ = math.Log(target)
	}
	for range 50 {
		q := math.Exp(logQ)
		step := (logQ + q - target) / (1 + q)
		if logQ -= step; step < 1e-9 {
			break
		}
	}
	logMode := logQ - math.Log(rootS)
	return tilt{rootS: rootS, mode: math.Exp(logMode), load: math.Exp(logMode - math.Log(rootS))}
}

// shortfall returns how far the log density at mode+δ lies below that of a unit
// normal with the same peak, and z there.
func (t tilt) shortfall(delta float64) (gap, z float64) {
	rise := math.Expm1(-t.rootS * delta)
	return t.load * (rise + t.rootS*delta), t.load * (1 + rise)
}

// tiltMoments holds the log of the tilt's mass, as a share of the normal's,
// and the means of v, v², z, z·v and z².
type tiltMoments struct {
	logMass, v, vv, z, zv, zz float64
}

// moments integrates by the trapezoid rule, whose error for so smooth a
// function falls exponentially with the number of points.
func (t tilt) moments() tiltMoments {
	const negligible = 40
	step := max(min(0.6/math.Sqrt(1+t.rootS*t.mode), 0.3/t.rootS), 1e-4)
	var m tiltMoments
	mass := 0.0
	for side, stride := range []float64{step, -step} {
		for k := side; ; k++ {
			delta := float64(k) * stride
			gap, z := t.shortfall(delta)
			if gap += delta * delta / 2; !(gap < negligible) {
				break
			}
			weight, v := math.Exp(-gap), t.mode+delta
			mass += weight
			m.v += weight * v
			m.vv += weight * v * v
			m.z += weight * z
			m.zv += weight * z * v
			m.zz += weight * z * z
		}
	}
	return tiltMoments{
		logMass: math.Log(mass*step/math.Sqrt(2*math.Pi)) - t.mode*t.mode/2 - t.load,
		v:       m.v / mass, vv: m.vv / mass, z: m.z / mass, zv: m.zv / mass, zz: m.zz / mass,
	}
}

// draw returns v and z by rejection from the unit normal at the mode. It
// accepts about one proposal in √(1+√S·mode).
func (t tilt) draw(rng *rand.Rand) (v, z float64) {
	for {
		delta := rng.NormFloat64()
		if gap, z := t.shortfall(delta); !(gap > rng.ExpFloat64()) {
			return t.mode + delta, z
		}
	}
}
