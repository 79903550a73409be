package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/internal/expr"
	"github.com/darwinlab/darwinlab/internal/syntax"
)

// Formula is a user's fitness function, or a named model.
type Formula struct {
	// Source is the formula, and Title the name of a named model or "".
	Source, Title string
	// Covariates lists those that it uses. Used lists the variables that it
	// depends on, and Selected the traits whose value in an individual counts.
	Covariates, Used, Selected []int

	free    map[int][]freeName // by the density of a species
	delayed bool               // it uses the previous density
	coupled bool               // it refers to other species
}

// Owns reports that a name, with or without a species or a site, is a free name
// of a user's formula.
func (f *Formula) Owns(name string) bool {
	name, _, _ = strings.Cut(name, "@")
	for _, free := range f.free {
		if f.Title == "" && slices.ContainsFunc(free, func(n freeName) bool { return n.name == name }) {
			return true
		}
	}
	return false
}

// ParseFormula reads a formula, or the name of a named model, against the
// columns of a census.
func ParseFormula(source string, c *census.Census) (*Formula, error) {
	f := &Formula{Source: source, free: map[int][]freeName{}}
	for _, named := range NamedModels() {
		if strings.EqualFold(strings.TrimSpace(source), named.Name) {
			f.Source, f.Title = named.source, named.Title
		}
	}
	for _, density := range c.Densities() {
		if err := f.inspect(c, density); err != nil {
			return nil, fmt.Errorf("darwinfit: the fitness function: %w%s", err, f.hint())
		}
	}
	return f, nil
}

// hint lists the named models, if the source may be a mistaken name of one.
func (f *Formula) hint() string {
	if strings.ContainsAny(f.Source, "+*/(") {
		return ""
	}
	var names []string
	for _, named := range NamedModels() {
		names = append(names, named.Name)
	}
	return ". The named models are " + strings.Join(names, ", ")
}

// inspect finds what the formula depends on, for one species.
func (f *Formula) inspect(c *census.Census, density int) error {
	g := expr.NewGraph()
	var names []string
	free, drivers := map[string]expr.Node{}, map[int]expr.Node{}
	s := surroundings{census: c, density: density, previous: g.Variable(), lacking: map[string]expr.Node{}, named: f.Title != "",
		natural: func(_ int, v expr.Node) expr.Node { return v },
		free: func(name string) expr.Node {
			if _, ok := free[name]; !ok {
				names, free[name] = append(names, name), g.Variable()
			}
			return free[name]
		},
		driver: func(covariate int) expr.Node {
			drivers[covariate] = cmp.Or(drivers[covariate], g.Variable())
			return drivers[covariate]
		}}
	for range c.Variables {
		s.means = append(s.means, g.Variable())
	}
	var own []expr.Node
	for range c.Traits(density) {
		own = append(own, g.Variable())
	}
	fitness, err := s.parse(f.Source, own)
	if err != nil {
		return err
	}
	for i, trait := range c.Traits(density) {
		if fitness.DependsOn(own[i]) {
			f.Selected = append(f.Selected, trait)
		}
	}
	for name, node := range s.lacking {
		if fitness.DependsOn(node) {
			return fmt.Errorf("%s was not measured on %s: use where(is(SPECIES), …, …) to give each species its own formula", name, c.Variables[density].Species)
		}
	}
	for _, name := range names {
		if !fitness.DependsOn(free[name]) {
			continue
		} else if f.Title != "" {
			f.free[density] = append(f.free[density], describeNamed(name))
		} else {
			f.free[density] = append(f.free[density], freeName{name: name, size: sizePower(fitness, s, own, free, drivers, name)})
		}
	}
	for j := range c.Covariates {
		if node, ok := drivers[j]; ok && fitness.DependsOn(node) && !slices.Contains(f.Covariates, j) {
			f.Covariates = append(f.Covariates, j)
		}
	}
	for i, v := range c.Variables {
		if fitness.DependsOn(s.means[i]) {
			f.Used, f.coupled = append(f.Used, i), f.coupled || v.Density != density
		}
	}
	f.delayed = f.delayed || fitness.DependsOn(s.previous)
	return nil
}

// evaluate returns the log fitness of an individual with the given traits, in
// standard units. ParseFormula has shown that the source is sound.
func (f *Formula) evaluate(s surroundings, traits []expr.Node) expr.Node {
	own := make([]expr.Node, len(traits))
	for i, trait := range traits {
		own[i] = s.natural(s.density+1+i, trait)
	}
	s.named, s.lacking = f.Title != "", map[string]expr.Node{}
	fitness, err := s.parse(f.Source, own)
	if err != nil {
		panic("model: a formula that was accepted has a fault: " + err.Error())
	}
	return fitness
}

// surroundings holds what a formula may refer to, in the data's units.
type surroundings struct {
	census  *census.Census
	density int // the variable of the individual's species
	// means holds every variable, with ln density for a density, as does previous.
	means    []expr.Node
	previous expr.Node
	free     func(name string) expr.Node
	driver   func(covariate int) expr.Node
	natural  func(variable int, standard expr.Node) expr.Node
	// named keeps the user's columns from hiding a named model's parameters.
	named bool
	// lacking collects stand-ins for traits that only other species have.
	lacking map[string]expr.Node
}

func (s surroundings) parse(source string, traits []expr.Node) (expr.Node, error) {
	g, c := s.previous.Graph(), s.census
	column := func(name string) (expr.Node, bool) {
		v := s.find(name, c.Variables[s.density].Species)
		switch covariate := slices.Index(c.Covariates, name); {
		case v >= 0 && v != s.density:
			return traits[v-s.density-1], true
		case v >= 0:
			return s.means[v].Exp(), true
		case covariate >= 0:
			return s.driver(covariate), true
		case slices.ContainsFunc(c.Variables, func(v census.Variable) bool { return v.Key == name }):
			s.lacking[name] = cmp.Or(s.lacking[name], g.Variable())
			return s.lacking[name], true
		case name == "time" || name == c.TimeName:
			return s.driver(census.Calendar).Scale(c.Step).Shift(c.Origin), true
		}
		return expr.Node{}, false
	}
	value := func(name string) (expr.Node, error) {
		if node, ok := column(name); ok && (!s.named || name == "density") {
			return node, nil
		} else if name == "previous" {
			return s.previous.Exp(), nil
		}
		if slices.Contains([]Kind{Drift, YearSD}, Kind(name)) {
			return expr.Node{}, fmt.Errorf("%s is a parameter of the noise: give yours another name", name)
		}
		return s.free(name), nil
	}
	return syntax.Parse(g, source, syntax.Scope{Name: value, Call: func(function string, args []string) (expr.Node, bool, error) {
		species := c.Variables[s.density].Species
		switch {
		case function == "column" && len(args) == 1:
			if node, ok := column(args[0]); ok {
				return node, true, nil
			}
			return expr.Node{}, false, fmt.Errorf("%q is not a trait or a covariate of this fit", args[0])
		case function == "mean" && len(args) == 2:
			species = args[1]
			fallthrough
		case function == "mean" && len(args) == 1:
			if v := s.find(args[0], species); v >= 0 && !c.Variables[v].IsDensity() {
				return s.means[v], true, nil
			} else if node, ok := column(args[0]); ok && s.lacking[args[0]] == node && len(args) == 1 {
				return node, true, nil
			}
			return expr.Node{}, false, fmt.Errorf("mean takes a trait, and a species that has it: %q is none", strings.Join(args, ", "))
		case (function == "density" || function == "is") && len(args) == 1:
			v := s.find("density", args[0])
			if v < 0 {
				return expr.Node{}, false, fmt.Errorf("%q is not a species of this fit", args[0])
			} else if function == "density" {
				return s.means[v].Exp(), true, nil
			}
			return g.Const(float64(v)).Equal(g.Const(float64(s.density))), true, nil
		}
		return densityCalls(s.means[s.density], value)(function, args)
	}})
}

// find returns the index of a species' variable, or -1.
func (s surroundings) find(name, species string) int {
	return slices.IndexFunc(s.census.Variables, func(v census.Variable) bool {
		return v.Species == species && (v.Key == name || v.Name == name)
	})
}
