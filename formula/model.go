package formula

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/darwinlab/darwinlab/internal/expr"
	"github.com/darwinlab/darwinlab/internal/hierarchy"
	"github.com/darwinlab/darwinlab/internal/syntax"
	"github.com/darwinlab/darwinlab/sfpl"
)

// Model is a posterior that stands in one text: its parameters with their
// constraints, its cost, what to keep, and what was observed. It is safe to share.
//
// The compiler chooses the coordinates that the sampler moves in. They differ from
// the parameters for a simplex, an ordered vector, a correlation matrix, a bound
// that is learned, and the effects of a hierarchy. So sample Problem, and give its
// draws to [Model.Values] for the parameters as they are named.
type Model struct {
	// Problem is the posterior in the compiler's coordinates, Jacobian included, for
	// [sfpl.Learn]. Its evidence is the model's. Its bounds may be infinite, and its
	// Names say which parameter each coordinate stands for.
	Problem sfpl.Problem

	// Peak is Problem without the Jacobian, for [sfpl.Minimize]. At its minimum,
	// Values gives the mode of the density as it was written.
	Peak sfpl.Problem

	// Names labels the columns of Values, as in mu, theta[0] and L[1][0]. The first
	// Parameters of them are parameters, and the rest are what keep took, which may
	// be constant or NaN. The fixed elements of a cholesky_corr are left out.
	Names      []string
	Parameters int

	// Observations is the number of terms that observe marked.
	Observations int

	// Outcomes holds the observed value of each term, if observe was always given a
	// density of data directly, as in observe(normal_lpdf(y, mu, s)). Otherwise it is nil.
	Outcomes []float64

	// Stray reports that a part of the observations' density, such as a truncation,
	// seems to lie outside observe, so that LogLikelihood lacks it.
	Stray bool

	values, pointwise, replicates report
}

// report computes a list of numbers from a point and a seed.
type report struct {
	program *expr.Program // nil if the list is empty
	length  int
}

// NewModel compiles a formula that may declare its own parameters. Any in the list
// come first, and it is usually nil. A mistake in the source gives an [*Error],
// and so does a plain sum of log densities, which lacks its minus sign.
//
// Choosing the coordinates of a hierarchy takes some hundreds of gradients, which
// ctx can cancel. The choice is the same every time.
func NewModel(ctx context.Context, source string, parameters []Parameter, data Data) (*Model, error) {
	stated, err := read(source, parameters, data, false)
	if err != nil {
		return nil, err
	}
	if err := checkSign(source); err != nil {
		return nil, err
	}
	if err := standardise(ctx, stated); err != nil {
		return nil, fmt.Errorf("formula: %w", err)
	}
	m := &Model{Observations: expr.TotalLen(stated.Pointwise), Stray: stated.Stray}
	if m.Peak, err = newProblem(stated.Coordinates, stated.Cost); err != nil {
		return nil, err
	}
	m.Problem = m.Peak
	if cost := stated.Cost.Sub(stated.LogJacobian); cost != stated.Cost {
		if m.Problem, err = newProblem(stated.Coordinates, cost); err != nil {
			return nil, err
		}
	}
	if err := m.compileReports(stated); err != nil {
		return nil, fmt.Errorf("formula: %w", err)
	}
	return m, nil
}

func standardise(ctx context.Context, stated *syntax.Model) error {
	h := hierarchy.Model{Results: stated.Nodes(), Effects: stated.Effects}
	for _, c := range stated.Coordinates {
		h.Lower, h.Upper = append(h.Lower, c.Min), append(h.Upper, c.Max)
	}
	err := hierarchy.Standardise(ctx, h)
	for i := range stated.Coordinates {
		stated.Coordinates[i].Min = h.Lower[i]
	}
	return err
}

func (m *Model) compileReports(stated *syntax.Model) (err error) {
	var values []expr.Piece
	for k, named := range slices.Concat(stated.Declared, stated.Kept) {
		m.Names, values = append(m.Names, named.Names...), append(values, named.Pieces...)
		if k < len(stated.Declared) {
			m.Parameters = len(m.Names)
		}
	}
	g, inputs := stated.Cost.Graph(), len(stated.Coordinates)
	for _, p := range stated.Outcomes {
		column, _ := g.Rows(p.Len).Values(p.Node)
		m.Outcomes = append(m.Outcomes, column...)
	}
	lists := [][]expr.Piece{values, stated.Pointwise, stated.Replicates}
	for k, r := range []*report{&m.values, &m.pointwise, &m.replicates} {
		if r.length = expr.TotalLen(lists[k]); r.length == 0 {
			continue
		}
		seeded := g.Substitute([]expr.Node{g.List(lists[k])}, map[expr.Node]expr.Node{stated.Seed: g.Input(inputs)})
		if r.program, err = expr.Compile(inputs+1, seeded...); err != nil {
			return err
		}
	}
	return nil
}

// Values returns a row for each point of Problem, such as a result's Draws, with a
// column for each of Names. The seed fixes what normal_rng and its like draw, which
// is independent from row to row.
func (m *Model) Values(points [][]float64, seed uint64) ([][]float64, error) {
	return m.evaluate(m.values, points, seed)
}

// LogLikelihood returns a row for each point, with the terms that observe marked,
// in the order of the source. They are what leave-one-out cross-validation needs.
// An outcome that is missing has no term.
func (m *Model) LogLikelihood(points [][]float64) ([][]float64, error) {
	return m.evaluate(m.pointwise, points, 0)
}

// Replicates returns a row for each point, with a random draw in the place of each
// of Outcomes: the posterior predictive distribution.
func (m *Model) Replicates(points [][]float64, seed uint64) ([][]float64, error) {
	return m.evaluate(m.replicates, points, seed)
}

func (m *Model) evaluate(r report, points [][]float64, seed uint64) ([][]float64, error) {
	const stream = 0x666f726d756c61 // any but the sampler's own
	rng := rand.New(rand.NewPCG(seed, stream))
	// The points are given their seeds a few at a time, so that they stay in the cache.
	const batch = 64
	n := len(m.Problem.Bounds)
	seeded, rows := matrix(batch, n+1), matrix(len(points), r.length)
	for k, x := range points {
		if len(x) != len(m.Problem.Bounds) {
			return nil, fmt.Errorf("formula: point %d has %d coordinates, and the model's Problem has %d: give that problem's draws", k, len(x), len(m.Problem.Bounds))
		}
	}
	if r.program == nil {
		return rows, nil
	}
	machine := r.program.NewMachine()
	for first := 0; first < len(points); first += batch {
		part := points[first:min(first+batch, len(points))]
		for k, x := range part {
			copy(seeded[k], x)
			seeded[k][n] = rng.Float64()
		}
		machine.Eval(rows[first:], seeded[:len(part)])
	}
	return rows, nil
}

func matrix(rows, length int) [][]float64 {
	m, values := make([][]float64, rows), make([]float64, rows*length)
	for k := range m {
		m[k] = values[k*length:][:length:length]
	}
	return m
}
