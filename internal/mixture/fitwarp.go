package mixture

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/internal/kernel"
	"github.com/darwinlab/darwinlab/internal/unbound"
)

const (
	maxWarped = 64 // coordinates, since the cost of a fit grows with their cube
	maxTerms  = 8  // in a link
	// termPenalty is the log likelihood that a term must add. Many are tried,
	// so it is well above Akaike's 1.
	termPenalty = 4
)

// fitWarp returns a warp for points that are worth size independent ones,
// and the number of its terms. It is nil if the points show no curvature.
func fitWarp(columns [][]float64, walls [][2]float64, size float64) (w Warp, terms int) {
	if len(columns) > maxWarped {
		return nil, 0
	}
	links, standard := make(Warp, len(columns)), make([][]float64, len(columns))
	for i, c := range columns {
		if links[i], standard[i] = standardise(c, walls[i], termPenalty/size); !(links[i].SD > 0) {
			return nil, 0
		}
		if links[i].Index = i; !links[i].Unbound.IsIdentity() {
			terms++
		}
	}
	r := newRegression(len(columns[0]), termPenalty/size)
	for _, i := range driversFirst(standard) {
		l := links[i]
		if !r.fit(&l, standard[i]) {
			return nil, 0
		}
		w, terms = append(w, l), terms+len(l.Products)+len(l.Spreads)
		r.append(standard[i])
	}
	if terms == 0 {
		return nil, 0
	}
	return w, terms
}

// standardise returns a link that only standardises a coordinate, and the
// result. Near a wall it takes the log, and near both the logit, if that makes
// the coordinate more normal.
func standardise(x []float64, walls [2]float64, penalty float64) (l Link, u []float64) {
	l.Centre, l.SD = stat.MeanStdDev(x, nil)
	u = slices.Clone(x)
	near, far := walls[0], walls[1]
	if far-l.Centre < l.Centre-near {
		near, far = far, near
	}
	const nearby = 4 // standard deviations
	var choices []unbound.Coordinate
	if math.Abs(l.Centre-near) < nearby*l.SD {
		choices = append(choices, unbound.Coordinate{Near: near, Far: math.Copysign(math.Inf(1), far-near)})
	}
	if math.Abs(l.Centre-far) < nearby*l.SD {
		choices = append(choices, unbound.Coordinate{Near: near, Far: far})
	}
	// A score is the mean log density of x, if u is normal.
	best := penalty - math.Log(l.SD)
	for _, c := range choices {
		changed, logs := slices.Clone(x), make([]float64, len(x))
		c.FreeAll(changed, logs)
		centre, sd := stat.MeanStdDev(changed, nil)
		if score := stat.Mean(logs, nil) - math.Log(sd); score > best {
			l, u, best = Link{Unbound: c, Centre: centre, SD: sd}, changed, score
		}
	}
	l.LogSD = math.Log(l.SD)
	floats.AddConst(-l.Centre, u)
	floats.Scale(1/l.SD, u)
	return l, u
}

// driversFirst orders standardised coordinates by how much more each explains
// of the others, beyond a straight line, than they explain of it.
func driversFirst(u [][]float64) []int {
	count := float64(len(u[0]))
	driven, order := make([]float64, len(u)), make([]int, len(u))
	residual, bend := make([]float64, len(u[0])), make([]float64, len(u[0]))
	for j, driver := range u {
		kernel.Mul(bend, driver, driver)
		floats.AddScaled(bend, -kernel.Dot(bend, driver)/count, driver)
		floats.AddConst(-1, bend)
		for i := range u {
			if i == j {
				continue
			}
			floats.AddScaledTo(residual, u[i], -kernel.Dot(u[i], driver)/count, driver)
			shared := kernel.Dot(residual, bend)
			gain := -math.Log(1-min(shared*shared/(kernel.Dot(residual, residual)*kernel.Dot(bend, bend)+1e-300), 0.999)) / 2
			kernel.Mul(residual, residual, residual)
			floats.AddConst(1e-12, residual)
			kernel.Log(residual, residual)
			slope := kernel.Dot(residual, driver) / count / 2
			gain += slope * slope
			driven[i], driven[j] = driven[i]+gain, driven[j]-gain
		}
	}
	floats.ArgsortStable(driven, order)
	return order
}

// regression fits one link after another, by maximum likelihood.
type regression struct {
	penalty          float64     // for a term, in log density for each point
	linear, drivers  [][]float64 // a constant and the coordinates so far; the same, limited
	squares          [][]float64 // of the drivers
	residual, weight []float64   // weight is the inverse variance
	logWeight, work  []float64
	spare            [4][]float64
}

func newRegression(count int, penalty float64) *regression {
	ones := slices.Repeat([]float64{1}, count)
	r := &regression{
		penalty: penalty, linear: [][]float64{ones},
		residual: make([]float64, count), weight: make([]float64, count), logWeight: make([]float64, count), work: make([]float64, count),
	}
	for k := range r.spare {
		r.spare[k] = make([]float64, count)
	}
	return r
}

func (r *regression) append(u []float64) {
	driver := make([]float64, len(u))
	for p, v := range u {
		driver[p] = limited(v)
	}
	r.linear, r.drivers = append(r.linear, u), append(r.drivers, driver)
	r.squares = append(r.squares, kernel.Mul(make([]float64, len(u)), driver, driver))
}

// fit adds to l the most promising term, for as long as that pays.
func (r *regression) fit(l *Link, u []float64) bool {
	score, ok := r.solve(l, u)
	for ok && len(l.Products)+len(l.Spreads) < maxTerms {
		longer, promise := r.extend(*l)
		if promise < min(r.penalty/2, 0.05) {
			break
		}
		s, solved := r.solve(&longer, u)
		if !solved || !(s > score+r.penalty) {
			break
		}
		*l, score = longer, s
	}
	return ok
}

// extend returns l with the term along which the likelihood rises fastest,
// and the rise that it promises.
func (r *regression) extend(l Link) (longer Link, promise float64) {
	count := float64(len(r.work))
	l.Products, l.Spreads = slices.Clone(l.Products), slices.Clone(l.Spreads)
	// Each sum over the points is a dot product of weighted drivers.
	pulls, weighted := kernel.Mul(r.spare[0], r.weight, r.residual), r.spare[1]
	excesses, total := kernel.Mul(r.spare[2], pulls, r.residual), floats.Sum(r.weight)
	floats.AddConst(-1, excesses)
	weightedSquares := r.spare[3]
	for i, a := range r.drivers {
		excess := kernel.Dot(excesses, a)
		if gain := excess * excess / (4 * count * count); gain > promise {
			longer, promise = l, gain
			longer.Spreads = append(slices.Clip(l.Spreads), Term{I: i})
		}
		kernel.Mul(r.work, pulls, a)
		kernel.Mul(weighted, r.weight, a)
		kernel.Mul(weightedSquares, weighted, a)
		for j, b := range r.drivers[:i+1] {
			if j < i && len(r.drivers) > 16 {
				continue
			}
			pull, sum := kernel.Dot(r.work, b), kernel.Dot(weighted, b)
			if gain := pull * pull / (kernel.Dot(weightedSquares, r.squares[j]) - sum*sum/total) / (2 * count); gain > promise {
				longer, promise = l, gain
				longer.Products = append(slices.Clip(l.Products), Term{I: i, J: j})
			}
		}
	}
	return longer, promise
}

// solve sets l's coefficients, by turns for the mean and for the spread. It
// returns the mean log density, up to a constant.
func (r *regression) solve(l *Link, u []float64) (score float64, ok bool) {
	features, spreads := slices.Clone(r.linear), r.linear[:1:1]
	for _, t := range l.Products {
		features = append(features, kernel.Mul(make([]float64, len(u)), r.drivers[t.I], r.drivers[t.J]))
	}
	logSpread := []float64{0}
	for _, t := range l.Spreads {
		spreads, logSpread = append(spreads, r.drivers[t.I]), append(logSpread, t.Coefficient)
	}
	var coefficients []float64
	r.weigh(spreads, logSpread)
	score = math.Inf(-1)
	for range 30 {
		if coefficients = r.leastSquares(features, r.weight, u); coefficients == nil {
			return 0, false
		}
		kernel.Affine(r.residual, 0, coefficients, features)
		floats.SubTo(r.residual, u, r.residual)
		r.fitSpread(spreads, logSpread)
		previous := score
		if score = stat.Mean(r.logWeight, nil) / 2; l.Spreads == nil || !(score > previous+0.005) {
			break
		}
	}
	l.Intercept, l.Slopes = coefficients[0], coefficients[1:len(r.linear)]
	for k := range l.Products {
		l.Products[k].Coefficient = coefficients[len(r.linear)+k]
	}
	for k := range l.Spreads {
		l.Spreads[k].Coefficient = logSpread[1+k]
	}
	return score, !math.IsNaN(score) && !math.IsInf(score, 0)
}

// fitSpread improves the coefficients of the log spread by damped Newton
// steps, and leaves the weighted residuals with a mean square of 1.
func (r *regression) fitSpread(spreads [][]float64, logSpread []float64) {
	squares, excess := r.spare[0], r.spare[1]
	normalise := func() {
		kernel.Mul(squares, r.residual, r.residual)
		kernel.Mul(squares, squares, r.weight)
		meanSquare := stat.Mean(squares, nil)
		floats.Scale(1/meanSquare, squares)
		logSpread[0] += math.Log(meanSquare) / 2
		r.weigh(spreads, logSpread)
	}
	normalise()
	for range 2 * min(len(spreads)-1, 1) {
		for p, s := range squares {
			squares[p] = (s + 1) / 2
			excess[p] = (s - 1) / (2 * squares[p])
		}
		step := r.leastSquares(spreads, squares, excess)
		if step == nil {
			return
		}
		floats.Add(logSpread, step)
		r.weigh(spreads, logSpread)
		normalise()
	}
}

func (r *regression) weigh(spreads [][]float64, logSpread []float64) {
	kernel.Affine(r.logWeight, 0, logSpread, spreads)
	floats.Scale(-2, r.logWeight)
	kernel.Exp(r.weight, r.logWeight)
}

// leastSquares returns the weighted regression of y on the features, or nil.
func (r *regression) leastSquares(features [][]float64, weight, y []float64) []float64 {
	n := len(features)
	gram, moments := mat.NewSymDense(n, nil), mat.NewVecDense(n, nil)
	for i, a := range features {
		kernel.Mul(r.work, a, weight)
		moments.SetVec(i, kernel.Dot(r.work, y))
		for j, b := range features[:i+1] {
			gram.SetSym(i, j, kernel.Dot(r.work, b))
		}
	}
	var chol mat.Cholesky
	if !chol.Factorize(gram) || chol.SolveVecTo(moments, moments) != nil {
		return nil
	}
	return moments.RawVector().Data
}
