package kernel

import (
	"math"
	"slices"
)

// Transitions computes the likelihood of steps whose two ends were observed
// exactly. It keeps scratch space, so give each goroutine its own Clone.
//
// Every residual is linear in the load z and in a few features of the data.
// So its sum of squares follows from the features' products with each other,
// which are kept, and with z, which take one pass over the data for each new
// Kappa. Where that algebra would lose digits, because the residuals are tiny
// or the traits are far from 0, the residuals are summed one by one instead.
type Transitions struct {
	*transitionData

	kappa, rates []float64 // the Kappa that sums belongs to, and its base-2 form
	partial      []partialSum
	sums         []float64
	weights      []float64
	squares      []float64
}

// transitionData is the part of a Transitions that never changes.
//
// The features are numbered in threes: (1, z, Δy) for the density, and then
// (θ, θ², Δθ) for each trait.
type transitionData struct {
	from, to   [][]float64
	maxDensity float64   // the greatest y
	maxTrait   []float64 // the greatest |θ|
	tiles      []float64 // as loadSumsGo reads them
	equations  []equation
}

// equation lists the features other than z in one component's residual, with
// the sums of their products as a lower triangle by rows.
type equation struct {
	features []int
	products []float64
}

const (
	oneFeature = iota
	loadFeature
	changeFeature
	featuresEach
)

const (
	// maxExponent bounds |κ·θ| in base 2, so that z² stays finite.
	maxExponent = 400
	// leastRemainder is the smallest part of its terms that a sum of squares
	// may be. It then keeps about ten digits.
	leastRemainder = 1e-6
)

// NewTransitions returns the Transitions in which component c of the state
// went from from[c][row] to to[c][row]. All values must be finite.
func NewTransitions(from, to [][]float64) *Transitions {
	d := &transitionData{from: from, to: to, maxDensity: math.Inf(-1), maxTrait: make([]float64, len(from)-1)}
	for row, y := range from[0] {
		d.maxDensity = max(d.maxDensity, y)
		for i, size := range d.maxTrait {
			d.maxTrait[i] = max(size, math.Abs(from[i+1][row]))
		}
	}
	d.fillTiles()
	d.sumProducts()
	return d.newTransitions()
}

func (d *transitionData) newTransitions() *Transitions {
	m := len(d.from)
	return &Transitions{
		transitionData: d,
		rates:          make([]float64, m-1),
		kappa:          make([]float64, 0, m-1),
		partial:        make([]partialSum, featuresEach*m),
		sums:           make([]float64, 0, featuresEach*m),
		weights:        make([]float64, 0, 2*m),
		squares:        make([]float64, m),
	}
}

// Clone returns a Transitions that shares t's data but not its scratch space.
func (t *Transitions) Clone() *Transitions { return t.newTransitions() }

// sumProducts fills in the equations, with features in the order of the
// weights in fromSums.
func (d *transitionData) sumProducts() {
	m := len(d.from)
	d.equations = make([]equation, m)
	for c := range d.equations {
		features := []int{featuresEach*c + changeFeature, oneFeature}
		for trait := featuresEach; trait < featuresEach*m; trait += featuresEach {
			features = append(features, trait)
			if c == 0 {
				features = append(features, trait+1)
			}
		}
		d.equations[c] = equation{features, make([]float64, len(features)*(len(features)+1)/2)}
	}
	values := make([]float64, featuresEach*m)
	for row := range d.from[0] {
		for c, column := range d.from {
			v := column[row]
			copy(values[featuresEach*c:], []float64{v, v * v, d.to[c][row] - v})
		}
		values[oneFeature] = 1
		for _, e := range d.equations {
			next := 0
			for i, f := range e.features {
				for _, g := range e.features[:i+1] {
					e.products[next] += values[f] * values[g]
					next++
				}
			}
		}
	}
}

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
	if !t.updateSums(s.Kappa) || !t.fromSums(dst, s) {
		t.fromRows(dst, s)
	}
}

// updateSums sums z times each feature, with z = exp(y − maxDensity − κ·θ). It
// reports whether that is safe from overflow.
func (t *Transitions) updateSums(kappa []float64) bool {
	if len(t.sums) > 0 && slices.Equal(kappa, t.kappa) {
		return true
	}
	var reach float64
	for i, size := range t.maxTrait {
		t.rates[i] = -kappa[i] * math.Log2E
		reach += math.Abs(t.rates[i]) * size
	}
	if !(reach <= maxExponent) {
		return false
	}
	clear(t.partial)
	count := len(t.tiles) / (2 * tileRows * len(t.from))
	switch {
	case hasAVX512:
		loadSumsAVX512(t.partial, t.tiles, t.rates, count)
	case vectorised:
		loadSumsAVX2(t.partial, t.tiles, t.rates, count)
	default:
		loadSumsGo(t.partial, t.tiles, t.rates, count)
	}
	t.kappa, t.sums = append(t.kappa[:0], kappa...), t.sums[:0]
	for i := range t.partial {
		v := &t.partial[i]
		t.sums = append(t.sums, (v[0]+v[1]+v[2]+v[3])+(v[4]+v[5]+v[6]+v[7]))
	}
	return true
}

// fromSums is SumSquares by algebra. It reports whether the result is accurate.
func (t *Transitions) fromSums(dst []float64, s *System) bool {
	n := len(s.Kappa)
	scale := math.Exp(s.LogLoad + t.maxDensity)
	for c := range t.equations {
		weights, loadWeight := append(t.weights, 1), scale
		if c == 0 {
			weights = append(weights, -s.Growth)
			for i, slope := range s.Slope {
				weights = append(weights, -slope, s.Curvature[i]/2)
			}
		} else {
			weights = append(weights, -s.Drift[c-1])
			weights = append(weights, s.Pull[(c-1)*n:][:n]...)
			loadWeight *= -s.Response[c-1]
		}
		diagonal, cross := t.equations[c].expand(weights, loadWeight, t.sums)
		dst[c] = diagonal + 2*cross
		if !(dst[c] >= leastRemainder*diagonal) {
			return false
		}
	}
	return true
}

// expand squares a weighted sum of z and e's features, and sums it over rows.
// It returns the squared terms and half of the others.
func (e *equation) expand(weights []float64, loadWeight float64, sums []float64) (diagonal, cross float64) {
	diagonal = loadWeight * loadWeight * sums[loadFeature]
	products := e.products
	for i, w := range weights {
		diagonal += w * w * products[i]
		cross += w * (loadWeight*sums[e.features[i]] + dot(weights[:i], products))
		products = products[i+1:]
	}
	return diagonal, cross
}

// fromRows is SumSquares by its definition.
func (d *transitionData) fromRows(dst []float64, s *System) {
	n := len(d.from) - 1
	clear(dst)
	for row, y := range d.from[0] {
		logLoad, r := s.LogLoad+y, d.to[0][row]-y-s.Growth
		for i := range n {
			trait := d.from[i+1][row]
			logLoad -= s.Kappa[i] * trait
			r -= (s.Slope[i] - s.Curvature[i]*trait/2) * trait
		}
		load := math.Exp(logLoad)
		dst[0] += (r + load) * (r + load)
		for i := range n {
			r := d.to[i+1][row] - d.from[i+1][row] - s.Drift[i] - s.Response[i]*load
			for j := range n {
				r += s.Pull[i*n+j] * d.from[j+1][row]
			}
			dst[i+1] += r * r
		}
	}
}
