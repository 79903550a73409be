package hamiltonian

// drift makes half a step in momentum and a whole one in position.
func drift(z, p, z0, p0, slope []float64, step float64) {
	p, z0, p0, slope = p[:len(z)], z0[:len(z)], p0[:len(z)], slope[:len(z)]
	half := step / 2
	for i := range z {
		v := p0[i] - half*slope[i]
		p[i], z[i] = v, z0[i]+step*v
	}
}

// kick makes half a step in momentum, and returns its squared length.
func kick(p, slope []float64, step float64) (squares float64) {
	slope = slope[:len(p)]
	half := step / 2
	for i := range p {
		v := p[i] - half*slope[i]
		p[i] = v
		squares += v * v
	}
	return squares
}

// spread returns the dot products of b − a with p and with q.
func spread(a, b, p, q []float64) (alongP, alongQ float64) {
	b, p, q = b[:len(a)], p[:len(a)], q[:len(a)]
	for i := range a {
		d := b[i] - a[i]
		alongP += d * p[i]
		alongQ += d * q[i]
	}
	return alongP, alongQ
}

// mulAdd stores x[i]·y[i] + z[i] in dst[i].
func mulAdd(dst, x, y, z []float64) {
	x, y, z = x[:len(dst)], y[:len(dst)], z[:len(dst)]
	for i := range dst {
		dst[i] = x[i]*y[i] + z[i]
	}
}
