package dynamics

import (
	"cmp"
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/internal/expr"
)

// Skeleton is any model's step with no noise, drift or removals, at a typical
// site, in the middle of the series and at the covariates' means. Its state holds
// the variables and then any previous densities, in standard units. It is not
// safe for concurrent use.
type Skeleton struct {
	*model.Model
	// copies holds, for each component of the state, the variable that it equals at rest.
	copies         []int
	moving, stayed *function
}

// function maps the parameters and some coordinates to as many values, and to their Jacobian.
type function struct {
	machine *expr.Machine
	in, out [1][]float64
	size    int
}

func compileFunction(l *model.Model, size int, f func(p model.Population, x []expr.Node) []expr.Node) *function {
	g := expr.NewGraph()
	inputs := make([]expr.Node, len(l.Locals)+size)
	for i := range inputs {
		inputs[i] = g.Input(i)
	}
	p, x := l.Bind(g, inputs[:len(l.Locals)]), inputs[len(l.Locals):]
	values := func(x []expr.Node) []expr.Node { return f(p, x) }
	outputs := slices.Concat(values(x), slices.Concat(model.Differentiate(x, values)...))
	return &function{model.MustCompile(len(inputs), outputs...).NewMachine(),
		[1][]float64{make([]float64, len(inputs))}, [1][]float64{make([]float64, len(outputs))}, size}
}

// at returns the values and the Jacobian, which last until the next call.
func (f *function) at(x []float64) ([]float64, *mat.Dense) {
	copy(f.in[0][len(f.in[0])-f.size:], x)
	f.machine.Eval(f.out[:], f.in[:])
	return f.out[0][:f.size], mat.NewDense(f.size, f.size, f.out[0][f.size:])
}

// NewSkeleton compiles that of a model. Bind gives it parameters.
func NewSkeleton(l *model.Model) *Skeleton {
	s := &Skeleton{Model: l}
	var places []int // in the model's own state
	for at, state := range l.States {
		if at < len(l.Variables) || state.Echo {
			places, s.copies = append(places, at), append(s.copies, state.Variable)
		}
	}
	step := func(p model.Population, component func(i int) expr.Node) model.Transition {
		state := p.Zeros(len(l.States))
		for i, at := range places {
			state[at] = component(i)
		}
		return p.Step(state, p.Zeros(l.InputCount()))
	}
	s.moving = compileFunction(l, len(places), func(p model.Population, x []expr.Node) (next []expr.Node) {
		t := step(p, func(i int) expr.Node { return x[i] })
		for i, at := range places {
			next = append(next, x[i].Add(model.Dot(t.Response[at], t.Forces)))
		}
		return next
	})
	// At rest every force is zero, but that on a trait which cannot evolve.
	s.stayed = compileFunction(l, len(l.Variables), func(p model.Population, x []expr.Node) (forces []expr.Node) {
		t := step(p, func(i int) expr.Node { return x[s.copies[i]] })
		for v := range x {
			forces = append(forces, expr.Where(t.Response[v][v], t.Forces[v], t.Response[v][v]))
		}
		return forces
	})
	return s
}

// Bind takes the parameters from a row.
func (s *Skeleton) Bind(row []float64) {
	for i, key := range s.Locals {
		value := row[s.At(key, 0)]
		if at := s.At(key, model.AllSites); at >= 0 {
			value = row[at]
		}
		s.moving.in[0][i], s.stayed.in[0][i] = value, value
	}
}

// Slopes returns the derivatives of the forces by the variables, where those
// have held still at the given values.
func (s *Skeleton) Slopes(variables []float64) *mat.Dense {
	_, slopes := s.stayed.at(variables)
	return mat.DenseCopyOf(slopes)
}

// resting returns the state in which the variables have held still.
func (s *Skeleton) resting(variables []float64) []float64 {
	state := make([]float64, len(s.copies))
	for i, v := range s.copies {
		state[i] = variables[v]
	}
	return state
}

// Rest is an equilibrium at which every species is present.
type Rest struct {
	Variables []float64
	// Eigenvalues are those of the step's Jacobian, largest modulus first.
	Eigenvalues []complex128
}

// Unstable reports that the leading eigenvalue lies outside the unit circle. It
// allows for the eigenvalue 1 of a trait that cannot evolve.
func Unstable(leading complex128) bool { return cmplx.Abs(leading) > 1+1e-13 }

// Stable reports that small disturbances do not grow.
func (r Rest) Stable() bool { return !Unstable(r.Eigenvalues[0]) }

// Eigenvalues returns those of a Jacobian, largest modulus first, or nil if it is not finite.
func Eigenvalues(jacobian *mat.Dense) []complex128 {
	var eigen mat.Eigen
	if !draws.AllFinite(jacobian.RawMatrix().Data...) || !eigen.Factorize(jacobian, mat.EigenNone) {
		return nil
	}
	values := eigen.Values(nil)
	slices.SortStableFunc(values, func(a, b complex128) int { return cmp.Compare(cmplx.Abs(b), cmplx.Abs(a)) })
	return values
}

// Solve seeks an equilibrium from a start, by Newton's method with capped steps.
// Levenberg's damping leaves a variable where it is if no force depends on it.
func (s *Skeleton) Solve(start []float64) (rest Rest, found bool) {
	const iterations, longest, damping, tolerance = 60, 1.5, 1e-7, 1e-10
	x, n := slices.Clone(start), len(start)
	system, target := mat.NewDense(2*n, n, nil), mat.NewVecDense(2*n, nil)
	var qr mat.QR
	var step mat.VecDense
	for range iterations {
		forces, slopes := s.stayed.at(x)
		if !draws.AllFinite(s.stayed.out[0]...) {
			return rest, false
		}
		// Each force is divided by its slope, which makes it a distance.
		for v, force := range forces {
			scale := cmp.Or(floats.Norm(slopes.RawRowView(v), 2), math.SmallestNonzeroFloat64)
			for j, slope := range slopes.RawRowView(v) {
				system.Set(v, j, slope/scale)
			}
			system.Set(n+v, v, damping)
			target.SetVec(v, -force/scale)
		}
		distance := target.Norm(math.Inf(1))
		if distance < tolerance {
			_, jacobian := s.moving.at(s.resting(x))
			rest = Rest{x, Eigenvalues(jacobian)}
			return rest, rest.Eigenvalues != nil && s.pinned(x)
		}
		if qr.Factorize(system); distance > 1e12 || qr.SolveVecTo(&step, false, target) != nil {
			return rest, false
		}
		// Only densities are capped, since a trait's unit may be any.
		reach := longest
		for _, density := range s.Densities() {
			reach = max(reach, math.Abs(step.AtVec(density)))
		}
		floats.AddScaled(x, longest/reach, step.RawVector().Data)
	}
	return rest, false
}

// pinned reports that some force depends on each density. Far down, where
// crowding has rounded to nothing, a growth of zero is no equilibrium.
func (s *Skeleton) pinned(x []float64) bool {
	const slightest = 1e-9
	_, slopes := s.stayed.at(x)
	return !slices.ContainsFunc(s.Densities(), func(density int) bool { return mat.Norm(slopes.ColView(density), 2) < slightest })
}

// Starts returns points about a centre from which to Solve, nearest first. A
// thorough search also moves each variable alone.
func (s *Skeleton) Starts(centre []float64, thorough bool) [][]float64 {
	var starts [][]float64
	shifted := func(by float64, variables ...int) {
		start := slices.Clone(centre)
		for _, v := range variables {
			start[v] += by
		}
		starts = append(starts, start)
	}
	for _, by := range []float64{0, 2, -2} {
		shifted(by, s.Densities()...)
	}
	for _, by := range []float64{1, -1, 4, -4, 8, -8, 16} {
		if thorough {
			shifted(by, s.Densities()...)
		}
		for v := 0; thorough && len(centre) > 1 && v < len(centre); v++ {
			shifted(by, v)
		}
	}
	return starts
}

// Search returns the equilibria that the starts lead to, from the lowest first density up.
func (s *Skeleton) Search(starts [][]float64) []Rest {
	const same = 1e-4
	var all []Rest
	for _, start := range starts {
		rest, found := s.Solve(start)
		if found && !slices.ContainsFunc(all, func(r Rest) bool { return floats.EqualApprox(s.telling(r), s.telling(rest), same) }) {
			all = append(all, rest)
		}
	}
	slices.SortFunc(all, func(a, b Rest) int { return slices.Compare(a.Variables, b.Variables) })
	return all
}

// telling returns the variables of an equilibrium, with 0 for a trait that
// could as well have any other value.
func (s *Skeleton) telling(r Rest) []float64 {
	x := slices.Clone(r.Variables)
	_, slopes := s.stayed.at(x)
	for v := range x {
		if mat.Norm(slopes.ColView(v), 1) == 0 {
			x[v] = 0
		}
	}
	return x
}

// Orbit iterates the step from the given variables. After it has settled, it
// returns the variables at the last steps, and the largest Lyapunov exponent. An
// orbit that overflows has neither.
func (s *Skeleton) Orbit(start []float64, settle, steps, kept int) (orbit [][]float64, exponent float64) {
	state := s.resting(start)
	tangent, image := NewTangent(len(state)), mat.NewVecDense(len(state), nil)
	for k := -settle; k < steps; k++ {
		next, jacobian := s.moving.at(state)
		if copy(state, next); !draws.AllFinite(state...) {
			return nil, math.NaN()
		}
		image.MulVec(jacobian, tangent)
		stretch := image.Norm(2)
		if stretch > 0 {
			tangent.ScaleVec(1/stretch, image)
		}
		if k >= 0 {
			exponent += math.Log(stretch) / float64(steps)
		}
		if k >= steps-kept {
			orbit = append(orbit, slices.Clone(state[:len(start)]))
		}
	}
	return orbit, exponent
}

// NewTangent returns a unit vector in no direction that symmetry keeps.
func NewTangent(size int) *mat.VecDense {
	tangent := mat.NewVecDense(size, nil)
	for i := range size {
		tangent.SetVec(i, math.Sqrt(float64(i+2)))
	}
	tangent.ScaleVec(1/tangent.Norm(2), tangent)
	return tangent
}
