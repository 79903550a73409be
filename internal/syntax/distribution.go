package syntax

import (
	"go/ast"
	"math"
	"slices"
	"strings"

	"github.com/darwinlab/darwinlab/internal/density"
	"github.com/darwinlab/darwinlab/internal/expr"
	"github.com/darwinlab/darwinlab/internal/hierarchy"
)

// maxEffects bounds the parameters whose coordinates are chosen for them.
const maxEffects = 20_000

// suffixes returns the endings of the functions that a distribution has.
func suffixes(d *density.Distribution) []string {
	list := []string{"_lpdf", "_rng"}
	if d.Discrete {
		list[0] = "_lpmf"
	}
	if d.HasTails() {
		list = append(list, "_lcdf", "_lccdf", "_cdf")
	}
	return list
}

// findDistribution splits a name such as normal_lpdf. It returns nil if there is
// no such function.
func findDistribution(name string) (d *density.Distribution, suffix string) {
	cut := max(strings.LastIndexByte(name, '_'), 0)
	if d = density.Find(name[:cut]); d == nil || !slices.Contains(suffixes(d), name[cut:]) {
		return nil, ""
	}
	return d, name[cut:]
}

// densityCall is a call of a log density, for observe to look into.
type densityCall struct {
	call         ast.Expr
	distribution *density.Distribution
	args         []Value
}

// tailCall is one element of a call of a CDF or its log, with the distribution's parameters.
type tailCall struct {
	value      node
	parameters []node
}

func (in *interpreter) distribution(e *ast.CallExpr, name string, d *density.Distribution, suffix string) Value {
	n := len(d.Arguments)
	if suffix == "_rng" {
		in.needModel(e, name)
		args := in.arguments(e, name, n-1, n-1)
		shape := in.byElement(e, func([]node) node { return in.g.Const(0) }, args...)
		v := in.draw(e, d, shape, args)
		for _, p := range pieces(v) {
			in.model.draws = append(in.model.draws, placed{in.written(e), p.Node})
		}
		return v
	}
	args := in.arguments(e, name, n, n)
	check := in.newDataCheck(e, name, d, args)
	if suffix == "_lpdf" || suffix == "_lpmf" {
		v := in.byElement(e, func(x []node) node {
			_, logDensity := in.logDensity(d, x)
			return check.mark(x, 0, logDensity)
		}, args...)
		if in.model != nil {
			in.model.lastDensity = densityCall{e, d, args}
		}
		return v
	}
	if d.TailsAreCalls {
		in.needRowByRow(e, args...)
	}
	return in.byElement(e, func(x []node) node {
		lower, upper := d.LogTails(x)
		tail := map[string]node{"_lcdf": in.cutOff(lower), "_lccdf": in.cutOff(upper), "_cdf": lower.Exp()}[suffix]
		if in.model != nil && !tail.IsData() {
			in.model.tails = append(in.model.tails, tailCall{tail, slices.Clone(x[1:])})
		}
		return check.mark(x, 1, tail)
	}, args...)
}

// cutOff takes a vanishing tail as empty. A truncated density is the difference of two
// logs of about this size, and beyond it their rounding would make a false mode.
func (in *interpreter) cutOff(logTail node) node {
	const least = -1e13
	return expr.Where(logTail.Less(in.g.Const(least)), in.g.Const(math.Inf(-1)), logTail)
}

// draw returns independent random draws in the given shape.
func (in *interpreter) draw(at ast.Node, d *density.Distribution, shape Value, parameters []Value) Value {
	r := in.model
	if r.CostOnly {
		return in.broadcast(at, r.Seed, shape) // only to see whether the cost uses it
	}
	in.needRowByRow(at, append([]Value{in.broadcast(at, shape, shape)}, parameters...)...)
	rows := in.g.Rows(1)
	if columns := columnsOf(shape); in.rolled != nil {
		rows = in.rolled.row
	} else if len(columns) > 0 && columns[0].n > shortVector {
		rows = columns[0].rows()
	}
	return in.byElement(at, func(x []node) node {
		in.spend(at, 1+rows.Len()/elementsInStep)
		streams := make([]float64, rows.Len())
		for i := range streams {
			r.streams++
			streams[i] = float64(r.streams)
		}
		return d.Draw(r.Seed, rows.Data(streams), x[1:])
	}, append([]Value{shape}, parameters...)...)
}

// logDensity returns a distribution's residual and log density. Where the outcome
// is an effect in a hierarchy, the residual is a variable of its own: computed
// back from the effect, it would lose its digits as the scale tends to 0.
func (in *interpreter) logDensity(d *density.Distribution, x []node) (residual, logDensity node) {
	residual = d.Residual(x)
	if rows, ok := in.rowsOfEffects(d, x); ok {
		// At a scale of exactly 0, its log would not cancel with the Jacobian's.
		const leastScale = 1e-300
		x = slices.Clone(x)
		x[d.Location+1] = x[d.Location+1].Shift(leastScale)
		residuals := make([]node, rows.Len())
		for i := range residuals {
			if residuals[i], ok = in.effect(d, rows, i, x); !ok {
				residuals[i] = rows.At(residual, i)
			}
		}
		residual = rows.Gather(residuals, count(0, rows.Len()))
	}
	return residual, d.LogDensityGiven(residual, x)
}

// rowsOfEffects reports whether x[0] holds parameters whose scale is learned.
func (in *interpreter) rowsOfEffects(d *density.Distribution, x []node) (rows expr.Row, ok bool) {
	r := in.model
	if r == nil || r.CostOnly || in.inODE || d.Location == 0 || x[0].IsData() || x[d.Location+1].IsData() || !in.active.IsData() {
		return rows, false
	}
	rows, ok = in.g.RowsOf(append([]node{in.active}, x...)...)
	if !ok || len(r.Effects)+rows.Len() > maxEffects {
		return rows, false
	}
	_, ok = r.plain[rows.At(x[0], rows.Len()-1)]
	return rows, ok
}

// effect returns the residual of the effect in row i, if there is one.
func (in *interpreter) effect(d *density.Distribution, rows expr.Row, i int, x []node) (residual node, ok bool) {
	r, y := in.model, rows.At(x[0], i)
	coordinate, ok := r.plain[y]
	if !ok || isFalse(rows.At(in.active, i)) {
		return residual, false
	}
	least := math.Inf(-1)
	if d.Logarithmic {
		least = 0
	}
	if c := r.Coordinates[coordinate]; c.Min != least || !math.IsInf(c.Max, 1) {
		return residual, false
	}
	e := hierarchy.Effect{
		Coordinate: coordinate, Logarithmic: d.Logarithmic,
		Location: rows.At(x[d.Location], i), Scale: rows.At(x[d.Location+1], i),
	}
	k, seen := r.effectOf[y]
	if !seen {
		e.Residual = in.g.Variable()
		r.effectOf[y], r.Effects = len(r.Effects), append(r.Effects, e)
		return e.Residual, true
	}
	first := &r.Effects[k]
	if first.Location == e.Location && first.Scale == e.Scale {
		return first.Residual, true
	}
	first.Contested = true
	return residual, false
}

// multiNormal is the density of a vector, or of each row of a matrix, given the
// Cholesky factor of the covariance.
func (in *interpreter) multiNormal(name string, e *ast.CallExpr) Value {
	args := in.arguments(e, name, 3, 3)
	l := square(e.Args[2], args[2])
	if l.rows > 1 && l.columns[0].item(1) == l.columns[1].item(0) && !isFalse(l.columns[0].item(1)) {
		fail(e.Args[2], "this matrix is symmetric, so it is no Cholesky factor: write cholesky_decompose of it, or use multi_normal_lpdf")
	}
	y, mean := in.components(e.Args[0], args[0], l.rows), in.components(e.Args[1], args[1], l.rows)
	normal := density.Find("normal")
	var total Value = in.g.Const(0)
	add := func(x []node) node { return x[0].Add(x[1]) }
	if l.rows <= shortVector {
		// Each component is normal, given the earlier ones.
		for j, c := range l.columns {
			var densities []node
			residual := in.byElement(e, func(x []node) node {
				residual, logDensity := in.logDensity(normal, x)
				densities = append(densities, logDensity)
				return residual
			}, y[j], mean[j], c.item(j))
			total = in.byElement(e, func(x []node) node {
				defer func() { densities = densities[1:] }()
				return x[0].Add(densities[0])
			}, total, residual)
			for i := j + 1; i < l.rows; i++ {
				mean[i] = in.byElement(e, func(x []node) node { return x[0].Add(x[1].Mul(c.item(i))) }, mean[i], residual)
			}
		}
		return total
	}
	for j := range y {
		y[j] = in.byElement(e, func(x []node) node { return x[0].Sub(x[1]) }, y[j], mean[j])
	}
	logDiagonal := in.byElement(e, elementary["log"].apply, in.diagonal(l))
	total = in.sum(e, logDiagonal).Neg().Shift(-float64(l.rows) * math.Log(2*math.Pi) / 2)
	half := func(x []node) node { return x[0].Square().Scale(-0.5) }
	if _, one := y[0].(node); one {
		items := make([]node, len(y))
		for j := range y {
			items[j] = y[j].(node)
		}
		return in.byElement(e, add, total, in.sum(e, in.byElement(e, half, in.solve(e, l, listed(in.g, items)))))
	}
	gaps := byColumns(length(e, y[0]), len(y), func(j int) *vector { return y[j].(*vector) })
	for _, c := range in.transpose(e, in.solve(e, l, in.transpose(e, gaps)).(*matrix)).columns {
		total = in.byElement(e, add, total, in.byElement(e, half, c))
	}
	return total
}

// components returns a scalar n times, a vector's n elements, or a matrix's n columns.
func (in *interpreter) components(at ast.Node, v Value, n int) []Value {
	list := make([]Value, 0, n)
	switch v := v.(type) {
	case node:
		return slices.Repeat([]Value{v}, n)
	case *vector:
		for _, item := range in.items(at, v) {
			list = append(list, item)
		}
	case *matrix:
		for _, c := range v.columns {
			list = append(list, c)
		}
	}
	if len(list) != n {
		fail(at, "this is %s, and must have one element or column for each of the covariance's %d rows", describe(v), n)
	}
	return list
}
