package kernel

// These are the loops of a leapfrog step. Their vectors are padded: all have one
// length, which is a multiple of four.

// Drift moves the momentum, p = p0 − slope·kick, and then the position,
// z = z0 + p·drift.
func Drift(z, p, z0, p0, slope []float64, kick, drift float64) {
	p, z0, p0, slope = p[:len(z)], z0[:len(z)], p0[:len(z)], slope[:len(z)]
	if vectorised {
		driftAVX2(len(z), &z[0], &p[0], &z0[0], &p0[0], &slope[0], kick, drift)
		return
	}
	driftGo(z, p, z0, p0, slope, kick, drift)
}

func driftGo(z, p, z0, p0, slope []float64, kick, drift float64) {
	for i := range z {
		p[i] = p0[i] - kick*slope[i]
		z[i] = z0[i] + drift*p[i]
	}
}

// Kick moves the momentum, p −= slope·kick, and returns p·p.
func Kick(p, slope []float64, kick float64) float64 {
	slope = slope[:len(p)]
	if vectorised {
		return kickAVX2(len(p), &p[0], &slope[0], kick)
	}
	return kickGo(p, slope, kick)
}

func kickGo(p, slope []float64, kick float64) (squares float64) {
	for i := range p {
		p[i] -= kick * slope[i]
		squares += p[i] * p[i]
	}
	return squares
}

// Spread returns the dot products of b − a with p and with q.
func Spread(a, b, p, q []float64) (alongP, alongQ float64) {
	b, p, q = b[:len(a)], p[:len(a)], q[:len(a)]
	if vectorised {
		return spreadAVX2(len(a), &a[0], &b[0], &p[0], &q[0])
	}
	return spreadGo(a, b, p, q)
}

func spreadGo(a, b, p, q []float64) (alongP, alongQ float64) {
	for i := range a {
		alongP += (b[i] - a[i]) * p[i]
		alongQ += (b[i] - a[i]) * q[i]
	}
	return alongP, alongQ
}

// MulAdd stores x[i]·y[i] + z[i] in dst[i].
func MulAdd(dst, x, y, z []float64) {
	x, y, z = x[:len(dst)], y[:len(dst)], z[:len(dst)]
	if vectorised {
		mulAddAVX2(len(dst), &dst[0], &x[0], &y[0], &z[0])
		return
	}
	mulAddGo(dst, x, y, z)
}

func mulAddGo(dst, x, y, z []float64) {
	for i := range dst {
		dst[i] = x[i]*y[i] + z[i]
	}
}
