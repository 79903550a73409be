package expr

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	// maxFactoring bounds the rows times the square of the columns that are factored.
	maxFactoring = 1e9
	// largestTriangle is the number of columns up to which a factor is written out.
	largestTriangle = 40
	// leastPartial is the number of rows from which a square with a part that is
	// not linear in the data is folded.
	leastPartial = 256
	// maxPartialSums bounds the sums that such a square leaves to the gradient.
	maxPartialSums = 32
	// leastRemainder is the smallest share of its terms that such a square may
	// come to. It then keeps about ten digits.
	leastRemainder = 1e-6
	// maxOffset bounds what is taken out of an exponent, far below overflow.
	maxOffset = 100
)

// sumOfSquares folds Σ p.data × p.rest, if p.rest is the square of a residual
// with at most one term that is not linear in the data. It reports whether the
// result needs no pass over the rows.
func (f *folder) sumOfSquares(r Row, p product) (total Node, free, ok bool) {
	if !p.rest.isSquare() || p.rest.def().gathers {
		return total, false, false
	}
	var linear, others []product
	for _, t := range collect(f.expand(p.rest.arg(0))) {
		switch {
		case !t.rest.is(1):
			others = append(others, t)
		case t.data.is(1): // coming first, the intercept centres the other columns
			linear = slices.Insert(linear, 0, t)
		default:
			linear = append(linear, t)
		}
	}
	size := len(linear)
	if size == 0 || size > r.count || size > largestTriangle && 2*size > r.count || float64(r.count)*float64(size*size) > maxFactoring {
		return total, false, false
	}
	if len(others) > 1 || len(others) == 1 && (r.count < leastPartial || (size+1)*f.g.invariants(others[0].rest) > maxPartialSums) {
		return total, false, false
	}
	weight, scale := p.data, f.g.Const(1)
	if p.data.op() == opConst {
		weight, scale = scale, weight
	} else if floats.Min(f.g.column(weight.id, r.count)) < 0 {
		weight, scale = weight.Neg(), scale.Neg()
	}
	columns, coefficients := make([][]float64, size), make([]Node, size)
	for j, t := range linear {
		columns[j], coefficients[j] = slices.Clone(f.g.column(weight.Sqrt().Mul(t.data).id, r.count)), t.coefficient
		if f.exhausted() || slices.ContainsFunc(columns[j], func(v float64) bool { return v != 0 && !isModerate(v) }) {
			return total, false, false
		}
	}
	factor := triangulate(columns)
	total = squaredNorm(factor, coefficients)
	if len(others) == 1 {
		total = f.addOther(r, weight, p.rest, total, factor, linear, others[0])
	}
	return scale.Mul(total), len(others) == 0, true
}

// invariants counts the values that depend on the point and enter n from outside its rows.
func (g *Graph) invariants(n Node) int {
	found := map[id]bool{}
	for _, i := range g.body(n.id) {
		for _, a := range g.operands(i) {
			if operand := &g.nodes[a]; operand.varies && !operand.inRow() {
				found[a] = true
			}
		}
	}
	return len(found)
}

// triangulate returns the columns of the R in X = QR, and destroys X's. Then
// |Xc|² = |Rc|², and unlike cᵀ(XᵀX)c that keeps the digits of a small residual.
//
// It is modified Gram–Schmidt, whose R is as accurate as Householder's (Björck
// and Paige, SIAM J. Matrix Anal. Appl. 13, 1992). It suits data that are kept
// by columns, and columns that depend on each other do it no harm.
func triangulate(x [][]float64) [][]float64 {
	r := make([][]float64, len(x))
	for j, column := range x {
		r[j] = make([]float64, len(x))
		for k, q := range x[:j] {
			r[j][k] = floats.Dot(q, column)
			floats.AddScaled(column, -r[j][k], q)
		}
		if norm := math.Sqrt(floats.Dot(column, column)); isModerate(norm) {
			r[j][j] = norm
			floats.Scale(1/norm, column)
		} else {
			clear(column)
		}
	}
	return r
}

// squaredNorm returns |Rc|², given the columns of a square R.
func squaredNorm(r [][]float64, c []Node) Node {
	g := c[0].g
	total := g.Const(0)
	if len(c) > largestTriangle {
		rows := g.Rows(len(c))
		for j, column := range r {
			total = total.Add(c[j].Mul(rows.Data(column)))
		}
		return rows.Sum(total.Square())
	}
	elements := slices.Repeat([]Node{total}, len(c))
	for j, column := range r {
		for k, v := range column[:j+1] {
			elements[k] = elements[k].Add(c[j].Scale(v))
		}
	}
	for _, element := range elements {
		total = total.Add(element.Square())
	}
	return total
}

// addOther completes Σ w(Xc + dz)² = |Rc|² + 2d Σⱼ cⱼ Σ wxⱼz + d² Σ wz², given |Rc|².
//
// The sums that are left depend only on the parameters in z, so a point that
// shares those with the last needs no pass. Where the terms cancel or overflow,
// the squares are summed as they were written.
func (f *folder) addOther(r Row, weight, square, linearPart Node, factor [][]float64, linear []product, other product) Node {
	g := f.g
	offset, z := f.splitExponent(r, other.rest)
	d := other.coefficient.Mul(offset.Exp())
	own := d.Square().Mul(r.Sum(weight.Mul(other.data.Square()).Mul(z.Square())))
	cross, size := g.Const(0), own
	for j, t := range linear {
		cross = cross.Add(t.coefficient.Mul(r.Sum(weight.Mul(other.data).Mul(t.data).Mul(z))))
		size = size.Add(t.coefficient.Square().Scale(floats.Dot(factor[j], factor[j])))
	}
	folded := linearPart.Add(own).Add(d.Scale(2).Mul(cross))
	inRange := offset.Abs().Less(g.Const(maxOffset)).Mul(size.Less(g.Const(1e150)))
	unsafe := inRange.Mul(size.Scale(leastRemainder).LessEq(folded)).Not()
	return Where(unsafe, r.sumIf(weight.Mul(square), unsafe), folded)
}

// splitExponent returns an offset that is the same in all rows, and the z for
// which n = exp(offset) z. If n is an exponential, z's exponent is centred.
func (f *folder) splitExponent(r Row, n Node) (offset, z Node) {
	offset = f.g.Const(0)
	if n.op() != opExp {
		return offset, n
	}
	var inRow []product
	for _, t := range f.expand(n.arg(0)) {
		if t.rest.is(1) {
			mean := r.Sum(t.data).Scale(1 / float64(r.count))
			if offset = offset.Add(t.coefficient.Mul(mean)); !r.Varies(t.data) {
				continue
			}
			t.data = t.data.Sub(mean)
		}
		inRow = append(inRow, t)
	}
	return offset, f.join(inRow).Exp()
}
