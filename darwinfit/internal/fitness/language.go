package fitness

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/internal/expr"
	"github.com/darwinlab/darwinlab/internal/syntax"
)

// Surroundings holds what a formula may refer to, in the data's units.
type Surroundings struct {
	Census  *census.Census
	Density int // the variable of the individual's species
	// Means holds every variable, with ln density for a density, as does
	// Previous. Own holds the individual's traits, by variable.
	Means, Own []expr.Node
	Previous   expr.Node
	// Total is the ln density of all classes together, if there are several.
	Total  expr.Node
	Free   func(name string) expr.Node
	Driver func(census.Driver) expr.Node

	// named keeps the user's columns from hiding a named model's parameters.
	named bool
	// lacking collects stand-ins for traits that only other species have.
	lacking map[string]expr.Node
}

// Evaluate returns an individual's log fitness.
func (f *Formula) Evaluate(s Surroundings) expr.Node {
	s.named, s.lacking = f.Named != nil, map[string]expr.Node{}
	value, err := s.parse(f.Source)
	if err != nil {
		panic("fitness: a formula that was accepted has a fault: " + err.Error())
	}
	return value
}

func (s Surroundings) parse(source string) (expr.Node, error) {
	return syntax.Parse(s.Previous.Graph(), source, syntax.Scope{Name: s.name, Call: s.call})
}

// column returns the value of one of the data's columns, if there is one of that name.
func (s Surroundings) column(name string) (expr.Node, bool) {
	c := s.Census
	v := s.find(name, c.Variables[s.Density].Group())
	switch covariate := slices.Index(c.Covariates, name); {
	case v >= 0 && v != s.Density:
		return s.Own[v], true
	case v >= 0:
		return cmp.Or(s.Total, s.Means[v]).Exp(), true
	case covariate >= 0:
		return s.Driver(census.Driver{Covariate: covariate}), true
	case slices.ContainsFunc(c.Variables, func(v census.Variable) bool { return v.Key == name }):
		s.lacking[name] = cmp.Or(s.lacking[name], s.Previous.Graph().Variable())
		return s.lacking[name], true
	case name == "time" || name == c.TimeName:
		return s.Driver(census.Driver{Covariate: census.Calendar}).Scale(c.Step).Shift(c.Origin), true
	}
	return expr.Node{}, false
}

func (s Surroundings) name(name string) (expr.Node, error) {
	if !s.named || name == "density" {
		if node, ok := s.column(name); ok {
			return node, nil
		}
	}
	switch name {
	case "previous":
		return s.Previous.Exp(), nil
	case "sd_drift", "sd_year":
		return expr.Node{}, fmt.Errorf("%s is a parameter of the noise: give yours another name", name)
	}
	return s.Free(name), nil
}

func (s Surroundings) call(function string, args []string) (expr.Node, bool, error) {
	g, c := s.Previous.Graph(), s.Census
	species := c.Variables[s.Density].Group()
	switch {
	case function == "column" && len(args) == 1:
		if node, ok := s.column(args[0]); ok {
			return node, true, nil
		}
		return expr.Node{}, false, fmt.Errorf("%q is not a trait or a covariate of this fit", args[0])
	case function == "lag" && len(args) == 2:
		lag, err := strconv.Atoi(args[1])
		if covariate := slices.Index(c.Covariates, args[0]); covariate >= 0 && err == nil && 0 <= lag && lag <= census.MaxGap {
			return s.Driver(census.Driver{Covariate: covariate, Lag: lag}), true, nil
		}
		return expr.Node{}, false, fmt.Errorf("lag takes a covariate and a whole number of steps up to %d, as in lag(rain, 1)", census.MaxGap)
	case function == "mean" && len(args) == 2:
		species = args[1]
		fallthrough
	case function == "mean" && len(args) == 1:
		if v := s.find(args[0], species); v >= 0 && c.Variables[v].IsTrait() {
			return s.Means[v], true, nil
		} else if node, ok := s.column(args[0]); ok && s.lacking[args[0]] == node && len(args) == 1 {
			return node, true, nil
		}
		return expr.Node{}, false, fmt.Errorf("mean takes a trait, and a species that has it: %q is none", strings.Join(args, ", "))
	case (function == "density" || function == "is") && len(args) == 1:
		v := s.find("density", args[0])
		if v < 0 {
			return expr.Node{}, false, fmt.Errorf("%q is not a species of this fit", args[0])
		} else if function == "density" {
			return s.Means[v].Exp(), true, nil
		}
		return g.Const(float64(v)).Equal(g.Const(float64(s.Density))), true, nil
	}
	return s.ofLogDensity(function, args)
}

// ofLogDensity takes the logarithm and powers of density from ln density itself,
// which cannot underflow.
func (s Surroundings) ofLogDensity(function string, args []string) (expr.Node, bool, error) {
	logDensity := cmp.Or(s.Total, s.Means[s.Density])
	switch {
	case len(args) == 0 || args[0] != "density":
	case function == "log" && len(args) == 1:
		return logDensity, true, nil
	case function == "pow" && len(args) == 2:
		if _, err := strconv.Atoi(args[1]); err == nil {
			break // a whole power is plain arithmetic
		} else if y, ok := logDensity.Value(); ok && math.IsInf(y, -1) {
			return logDensity.Exp(), true, nil
		}
		exponent, err := s.name(args[1])
		if err != nil {
			return expr.Node{}, false, err
		}
		return exponent.Mul(logDensity).Exp(), true, nil
	}
	return expr.Node{}, false, nil
}

// find returns the index of a species' variable, or -1.
func (s Surroundings) find(name, species string) int {
	return slices.IndexFunc(s.Census.Variables, func(v census.Variable) bool {
		return v.Group() == species && (v.Key == name || v.Name == name)
	})
}
