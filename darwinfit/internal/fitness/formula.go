// Package fitness reads a user's fitness function, or a named model's, against
// the columns of a census. docs/model.md has the language.
package fitness

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"strings"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/internal/expr"
)

// Formula is a fitness function, with what it was found to depend on.
type Formula struct {
	Source string
	// Named is the named model that it is, whether by name or typed out.
	Named *Named
	// Drivers lists the covariates that it uses. Used lists the variables that it
	// depends on, and Selected the traits whose value in an individual counts.
	Drivers        []census.Driver
	Used, Selected []int

	Free    map[int][]FreeName // by the density of a species
	Delayed bool               // it uses the previous density
	Coupled bool               // it refers to other species
}

// FreeName is a parameter of a formula.
type FreeName struct {
	Symbol string
	// Size is 1 if it is in proportion to a site's size, -1 if inversely so, and otherwise 0.
	Size float64
}

// Read reads a formula, or the name of a named model, against the columns of a census.
func Read(source string, c *census.Census) (*Formula, error) {
	f := &Formula{Source: source, Free: map[int][]FreeName{}}
	for _, n := range NamedModels() {
		if strings.EqualFold(strings.TrimSpace(source), n.Name) || sameFunction(c, source, n.Source) {
			f.Source, f.Named = n.Source, &n
		}
	}
	for _, density := range c.Densities() {
		if err := f.inspect(c, density); err != nil {
			return nil, fmt.Errorf("darwinfit: the fitness function: %w%s", err, f.Hint())
		}
	}
	return f, nil
}

// ReadRate reads the formula for a rate at which one class gives rise to another.
func ReadRate(source string, c *census.Census, class int) (*Formula, error) {
	f := &Formula{Source: source, Free: map[int][]FreeName{}}
	if err := f.inspect(c, class); err != nil {
		return nil, err
	}
	if f.Delayed {
		return nil, errors.New("previous has no meaning in a life cycle, whose classes are its delays: use density(CLASS)")
	}
	return f, nil
}

// Hint lists the named models, if the source may be a mistaken name of one.
func (f *Formula) Hint() string {
	if f == nil || strings.ContainsAny(f.Source, "+*/(") {
		return ""
	}
	var names []string
	for _, n := range NamedModels() {
		names = append(names, n.Name)
	}
	return ". The named models are " + strings.Join(names, ", ")
}

// Lags returns those at which the formula, if there is one, uses a covariate.
func (f *Formula) Lags(covariate int) (lags []int) {
	for i := 0; f != nil && i < len(f.Drivers); i++ {
		if d := f.Drivers[i]; d.Covariate == covariate {
			lags = append(lags, d.Lag)
		}
	}
	slices.Sort(lags)
	return slices.Compact(lags)
}

// trial is a formula for one species, with a placeholder for all that it may use.
type trial struct {
	Surroundings
	fitness expr.Node
	// symbols and drivers are in the order in which the formula names them.
	symbols []string
	drivers []census.Driver
	labels  map[expr.Node]string
	nodes   map[string]expr.Node
}

func newTrial(c *census.Census, source string, density int, named bool) (t *trial, err error) {
	g := expr.NewGraph()
	t = &trial{labels: map[expr.Node]string{}, nodes: map[string]expr.Node{}}
	placeholder := func(label ...any) expr.Node {
		name := fmt.Sprint(label...)
		t.nodes[name] = cmp.Or(t.nodes[name], g.Variable())
		t.labels[t.nodes[name]] = name
		return t.nodes[name]
	}
	t.Surroundings = Surroundings{Census: c, Density: density, named: named, Previous: placeholder("previous"), lacking: map[string]expr.Node{},
		Free: func(name string) expr.Node {
			if !slices.Contains(t.symbols, name) {
				t.symbols = append(t.symbols, name)
			}
			return placeholder("free ", name)
		},
		Driver: func(d census.Driver) expr.Node {
			if !slices.Contains(t.drivers, d) {
				t.drivers = append(t.drivers, d)
			}
			return placeholder("driver ", d)
		}}
	for v := range c.Variables {
		t.Means, t.Own = append(t.Means, placeholder("mean ", v)), append(t.Own, placeholder("own ", v))
	}
	t.fitness, err = t.parse(source)
	return t, err
}

// at returns the fitness at an unremarkable point, which a seed selects, but with
// density and one free name multiplied by the given factors.
func (t *trial) at(seed byte, density float64, symbol string, factor float64) float64 {
	g, values := t.fitness.Graph(), map[expr.Node]expr.Node{}
	for node, label := range t.labels {
		value := 0.1 + 0.9*float64(crc32.ChecksumIEEE(append([]byte{seed}, label...))%997)/997
		if node == t.Means[t.Density] || node == t.Previous {
			value += math.Log(density)
		} else if label == "free "+symbol {
			value *= factor
		}
		values[node] = g.Const(value)
	}
	value, ok := g.Substitute([]expr.Node{t.fitness}, values)[0].Value()
	if !ok {
		return math.NaN()
	}
	return value
}

func same(a, b float64) bool { return math.Abs(a-b) < 1e-10 }

// sameFunction finds by trial whether a user's formula is a named model's,
// with the same names for its parameters, however it is written.
func sameFunction(c *census.Census, source, namedSource string) bool {
	for _, density := range c.Densities() {
		typed, err := newTrial(c, source, density, false)
		known, _ := newTrial(c, namedSource, density, true)
		for seed, scale := range []float64{1e-6, 0.1, 1, 7, 1e3, 1e7} {
			if err != nil || !same(typed.at(byte(seed), scale, "", 1)/known.at(byte(seed), scale, "", 1), 1) {
				return false
			}
		}
	}
	return true
}

// size finds by trial whether a free name sets the scale of density: whether
// fitness stays as it is when density doubles, and that name doubles (1) or halves (-1).
func (t *trial) size(symbol string) float64 {
	plain := t.at(0, 1, symbol, 1)
	for _, power := range []float64{1, -1} {
		if same(t.at(0, 2, symbol, math.Pow(2, power)), plain) && !same(t.at(0, 2, symbol, 1), plain) {
			return power
		}
	}
	return 0
}

// inspect finds what the formula depends on, for one species.
func (f *Formula) inspect(c *census.Census, density int) error {
	t, err := newTrial(c, f.Source, density, f.Named != nil)
	if err != nil {
		return err
	}
	uses := t.fitness.DependsOn
	for name, node := range t.lacking {
		if uses(node) {
			return fmt.Errorf("%s was not measured on %s: use where(is(SPECIES), …, …) to give each species its own formula", name, c.Variables[density].Group())
		}
	}
	for _, symbol := range t.symbols {
		if uses(t.Free(symbol)) {
			f.Free[density] = append(f.Free[density], FreeName{symbol, t.size(symbol)})
		}
	}
	for _, d := range t.drivers {
		if uses(t.Driver(d)) {
			f.Drivers = append(f.Drivers, d)
		}
	}
	for v, variable := range c.Variables {
		if uses(t.Own[v]) {
			f.Selected = append(f.Selected, v)
		}
		if uses(t.Means[v]) {
			f.Used, f.Coupled = append(f.Used, v), f.Coupled || variable.Density != density
		}
	}
	f.Delayed = f.Delayed || uses(t.Previous)
	return nil
}
