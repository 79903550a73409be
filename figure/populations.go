package figure

import (
	"cmp"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/figure/internal/lettering"
)

// Up to fewPopulations get a row each. More get small panels, of which a figure holds maxSmallPanels.
const fewPopulations, smallColumns, maxSmallPanels = 4, 5, 150

// populationsOf returns the populations of some paths, in order.
func populationsOf(paths []darwinfit.Path) []string {
	return distinct(apply(func(p darwinfit.Path) string { return p.Population }, paths))
}

// variableOf names a path's variable as darwinfit's tables do.
func variableOf(path darwinfit.Path) string {
	return path.Variable + onlyIf(groupOf(path) != "", " of "+groupOf(path))
}

// groupOf returns the label of a path's species or class, or "".
func groupOf(path darwinfit.Path) string { return cmp.Or(path.Species, path.Class) }

// A sheet collects panels through time that are not all of one kind.
type sheet struct {
	paths []darwinfit.Path // which only label them
	draws []func(Axes) *Figure
}

func (s *sheet) add(population, label string, log bool, draw func(Axes) *Figure) {
	path := darwinfit.Path{Population: population, Variable: label}
	if log {
		path.Trait = -1
	}
	s.paths, s.draws = append(s.paths, path), append(s.draws, draw)
}

func (s *sheet) figure(populations []string, frame Axes) *Figure {
	return byPopulation(s.paths, populations, frame, func(i int, axes Axes) *Figure { return s.draws[i](axes) })
}

// byPopulation returns a grid with a panel for each path of the chosen
// populations, or of all. They share the frame's x axis.
func byPopulation(paths []darwinfit.Path, populations []string, frame Axes, draw func(i int, axes Axes) *Figure) *Figure {
	all, members := populationsOf(paths), map[string][]int{}
	for i, path := range paths {
		members[path.Population] = append(members[path.Population], i)
	}
	if len(all) == 0 {
		return failed("there is no series to draw")
	}
	title := ""
	if len(populations) == 0 {
		populations = all[:min(len(all), max(1, maxSmallPanels/len(members[all[0]])))]
		title = firstOf(len(populations), len(all), "populations")
	}
	var groups [][]int
	for _, name := range populations {
		if members[name] == nil {
			return failed("there is no population %q: choose from %s", name, lettering.Printable(strings.Join(all, ", "), 200))
		}
		groups = append(groups, members[name])
	}
	axesOf := func(i int) Axes {
		axes := frame
		axes.Title, axes.Y, axes.LogY = paths[i].Population, variableOf(paths[i]), paths[i].Trait < 0
		return axes
	}
	if len(groups) > fewPopulations {
		return smallMultiples(title, byVariable(paths, slices.Concat(groups...)), axesOf, draw)
	}

	// A lone population's variables are stacked.
	columns, inches := 1, vg.Length(2.2)
	if variables := len(groups[0]); len(groups) > 1 {
		columns, inches = min(variables, 4), 2
	} else if variables > 3 {
		columns = 2
	} else if variables == 1 {
		inches = 0
	}
	var panels []*Figure
	for _, group := range groups {
		for _, i := range group {
			panels = append(panels, draw(i, axesOf(i)))
		}
		panels = fillRow(panels, columns)
	}
	return titled(title, columns, inches, panels)
}

// byVariable sorts the indices of paths into a group for each variable.
func byVariable(paths []darwinfit.Path, indices []int) (groups [][]int) {
	for _, i := range indices {
		g := slices.IndexFunc(groups, func(group []int) bool { return variableOf(paths[group[0]]) == variableOf(paths[i]) })
		if g < 0 {
			g, groups = len(groups), append(groups, nil)
		}
		groups[g] = append(groups[g], i)
	}
	return groups
}

// smallMultiples draws a block of small panels for each group, with labels only on its edges.
func smallMultiples(title string, groups [][]int, axesOf func(i int) Axes, draw func(i int, axes Axes) *Figure) *Figure {
	var panels []*Figure
	for _, group := range groups {
		for k, i := range group {
			axes := axesOf(i)
			axes.X, axes.Y = onlyIf(k >= len(group)-smallColumns, axes.X), onlyIf(k%smallColumns == 0, axes.Y)
			panels = append(panels, draw(i, axes))
		}
		panels = fillRow(panels, smallColumns)
	}
	f := titled(title, smallColumns, 1.45, panels)
	f.defaultWidth = 9 * vg.Inch
	return f
}

func fillRow(panels []*Figure, columns int) []*Figure {
	for len(panels)%columns != 0 {
		panels = append(panels, nil)
	}
	return panels
}
