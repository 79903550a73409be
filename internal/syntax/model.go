package syntax

import (
	"go/ast"
	"math"
	"slices"

	"github.com/darwinlab/darwinlab/internal/expr"
	"github.com/darwinlab/darwinlab/internal/hierarchy"
)

// Coordinate is one input of a model.
type Coordinate struct {
	Name     string
	Min, Max float64
}

// Model is a formula that may declare parameters, keep values and mark observations.
type Model struct {
	Coordinates []Coordinate

	// Cost is the formula's result, and LogJacobian the log of the determinant of
	// the change from the coordinates to the values as named.
	Cost, LogJacobian expr.Node

	// Declared holds the parameters, the listed ones first, and Kept what keep took.
	Declared, Kept []Named

	// Pointwise holds what observe marked. If each is a density of data, Outcomes
	// holds those data, and Replicates a random draw in the place of each.
	Pointwise, Outcomes, Replicates []expr.Piece

	// Stray reports that a part of the observations' density seems to lie outside observe.
	Stray bool

	// Seed is the variable on which random draws depend.
	Seed expr.Node

	// Effects are the parameters whose prior has a scale that is itself learned.
	// Their residuals are variables, which package hierarchy resolves.
	Effects []hierarchy.Effect
}

// Named is a value with the names of its elements.
type Named struct {
	Names  []string
	Pieces []expr.Piece
}

// Nodes returns the places of all the model's results, so that they can be
// rewritten together.
func (m *Model) Nodes() []*expr.Node {
	nodes := []*expr.Node{&m.Cost, &m.LogJacobian}
	lists := [][]expr.Piece{m.Pointwise, m.Outcomes, m.Replicates}
	for _, named := range slices.Concat(m.Declared, m.Kept) {
		lists = append(lists, named.Pieces)
	}
	for _, list := range lists {
		for k := range list {
			nodes = append(nodes, &list[k].Node)
		}
	}
	return nodes
}

// Reading says how a model is to be read.
type Reading struct {
	// Values holds the data and the listed parameters. Listed holds the
	// coordinates of those parameters, which are the first inputs.
	Values map[string]Value
	Listed []Coordinate

	// CostOnly asks for the cost alone, on coordinates that are the parameters
	// as they are named.
	CostOnly bool
}

// reading is a Model while it is read.
type reading struct {
	Model
	Reading

	names    map[string]bool // of what is reported
	declared []declaration
	plain    map[expr.Node]int // the coordinate of each input that is a parameter as named
	effectOf map[expr.Node]int

	observations []observation
	lastDensity  densityCall
	tails        []tailCall
	kept         int // values
	streams      int // of random numbers
	draws        []placed
	suspects     []suspect
}

// placed is an expression, and where it was written.
type placed struct {
	at    ast.Node
	value expr.Node
}

// Read returns the model that source states. A mistake in it gives an *Error.
func Read(g *expr.Graph, source string, how Reading) (*Model, error) {
	r := &reading{Reading: how, names: map[string]bool{}, plain: map[expr.Node]int{}, effectOf: map[expr.Node]int{}}
	r.Model = Model{Coordinates: slices.Clone(how.Listed), LogJacobian: g.Const(0), Seed: g.Variable()}
	for i := range how.Listed {
		r.plain[g.Input(i)] = i
		r.Declared = append(r.Declared, Named{[]string{how.Listed[i].Name}, expr.Pieces(g.Input(i))})
	}
	err := interpret(g, source, Scope{Values: how.Values}, func(in *interpreter, body *ast.BlockStmt) {
		in.model = r
		r.Cost = in.formula(body)
		r.listObservations()
		r.checkUses()
		r.checkData(body)
	})
	if err != nil {
		return nil, err
	}
	return &r.Model, nil
}

// needModel refuses what only a whole model may have.
func (in *interpreter) needModel(at ast.Node, what string) {
	if in.model == nil {
		fail(at, "%s belongs to a whole model, and this formula is only a part of one", what)
	}
}

// needTopLevel refuses what must happen exactly once, whatever the point.
func (in *interpreter) needTopLevel(at ast.Node, what string) {
	in.needModel(at, what)
	if in.loop != nil || in.functions > 1 || !in.active.IsData() {
		fail(at, "%s cannot be in a loop, in a function, or under a condition on a parameter: move it out, and use a vector for several values", what)
	}
}

// checkUses refuses a cost that is random, or that leaves a parameter free to
// wander without end.
func (r *reading) checkUses() {
	if len(r.draws) == 0 && len(r.declared) == 0 {
		return
	}
	g := r.Cost.Graph()
	roots := []expr.Node{r.Cost, r.LogJacobian}
	for _, e := range r.Effects {
		roots = append(roots, g.Input(e.Coordinate), e.Location, e.Scale)
	}
	for _, p := range r.Pointwise {
		roots = append(roots, p.Node)
	}
	uses := g.Parts(roots...)
	if uses(r.Seed) {
		culprit := max(slices.IndexFunc(r.draws, func(d placed) bool { return uses(d.value) }), 0)
		fail(r.draws[culprit].at, "the cost depends on this random draw: draws may go only into what keep takes, so declare a parameter for it instead")
	}
	for _, d := range r.declared {
		for i := d.from; i < d.to; i++ {
			if c := r.Coordinates[i]; math.IsInf(c.Max-c.Min, 1) && !uses(g.Input(i)) {
				fail(d.name, "the cost does not depend on %s, which has no bound to hold it: give it a prior, or remove it", c.Name)
			}
		}
	}
}
