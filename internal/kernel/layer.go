package kernel

// In the loops of a neural network's layer, columns holds columns of equal
// length, one after another.

// Combine stores in dst the sum of the columns, each times its weight.
func Combine(dst, weights, columns []float64) {
	_ = columns[: len(weights)*len(dst) : len(columns)]
	done := 0
	if vectorised {
		combineAVX2(dst, weights, columns)
		done = len(dst) &^ (vectorLanes - 1)
	}
	combineGo(dst, weights, columns, done)
}

// CombineEach is Combine for each dst[k] and weights[k], with the same results. The
// length of every dst[k] is one multiple of four, and every weights[k] has one length.
func CombineEach(dst, weights [][]float64, columns []float64) {
	for ; vectorised && len(dst) >= 4; dst, weights = dst[4:], weights[4:] {
		rows, count := len(dst[0]), len(weights[0])
		var to, by [4]*float64
		for k := range to {
			to[k], by[k] = &dst[k][:rows][0], &weights[k][:count][0]
		}
		combineFourAVX2(&to, &by, &columns[:rows*count][0], rows, count)
	}
	for k := range dst {
		Combine(dst[k], weights[k], columns)
	}
}

func combineGo(dst, weights, columns []float64, from int) {
	rest := dst[from:]
	if len(rest) == 0 {
		return
	}
	clear(rest)
	for j, w := range weights {
		for r, v := range columns[j*len(dst)+from:][:len(rest)] {
			rest[r] += w * v
		}
	}
}

// Dots stores in dst[j] the dot product of x and column j.
func Dots(dst, x, columns []float64) {
	_ = columns[: len(dst)*len(x) : len(columns)]
	if !vectorised {
		clear(dst)
		addDotsGo(dst, x, columns, 0)
		return
	}
	dotsAVX2(dst, x, columns)
	if done := len(x) &^ (vectorLanes - 1); done < len(x) {
		addDotsGo(dst, x, columns, done)
	}
}

func addDotsGo(dst, x, columns []float64, from int) {
	rest := x[from:]
	for j, sum := range dst {
		for r, v := range columns[j*len(x)+from:][:len(rest)] {
			sum += rest[r] * v
		}
		dst[j] = sum
	}
}

// TanhSlope multiplies dst[i] by 1 − h[i]², the slope of tanh where it is h[i].
func TanhSlope(dst, h []float64) {
	h = h[:len(dst):len(h)]
	done := 0
	if vectorised {
		tanhSlopeAVX2(dst, h)
		done = len(dst) &^ (vectorLanes - 1)
	}
	tanhSlopeGo(dst[done:], h[done:])
}

func tanhSlopeGo(dst, h []float64) {
	for i, v := range h {
		dst[i] *= 1 - v*v
	}
}
