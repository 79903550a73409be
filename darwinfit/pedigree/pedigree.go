package pedigree

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/darwinlab/darwinlab/internal/text"
)

// MaxAnimals is the most animals that a pedigree, or its records, may name.
const MaxAnimals = 500_000

// Parentage is one row of a pedigree. An animal that is not known is written as
// "", "NA", "0" or "*".
type Parentage struct{ ID, Mother, Father string }

// Known reports that a label names an animal, and is no mark for an unknown one.
func Known(id string) bool { return id != "" && id != "NA" && id != "0" && id != "*" }

// RowsError is a fault that lies between some rows of a pedigree.
type RowsError struct {
	// Rows are indices into the rows that [New] was given, in rising order.
	Rows []int
	// Problem gives the cause and the remedy.
	Problem string
}

func (e *RowsError) Error() string {
	var rows []string
	for _, row := range e.Rows {
		rows = append(rows, strconv.Itoa(row+1))
	}
	if len(rows) == 1 {
		return "pedigree: row " + rows[0] + ": " + e.Problem
	}
	return "pedigree: rows " + text.Join(rows) + ": " + e.Problem
}

// unknown is the index of a parent that is not known.
const unknown = -1

// Pedigree says who descends from whom. Make one with [New].
type Pedigree struct {
	// ids has parents before their young, and parents holds indices into it.
	ids     []string
	parents [][2]int
}

// A link is a parent, and the row that named it.
type link struct {
	parent string
	row    int
}

// New checks and sorts a pedigree. The rows may come in any order, repeat an
// animal, and name parents that have no row. One plant may be both mother and
// father. A row whose own ID is not known is passed over.
//
// A loop, or two mothers or fathers for one animal, gives a *RowsError.
func New(rows []Parentage) (*Pedigree, error) {
	links := map[string][2]link{}
	for row, r := range rows {
		if !Known(r.ID) {
			continue
		}
		own := links[r.ID]
		for side, parent := range []string{r.Mother, r.Father} {
			switch named := own[side]; {
			case !Known(parent) || parent == named.parent:
			case named.parent != "":
				return nil, &RowsError{[]int{named.row, row}, fmt.Sprintf("%q has two %s, %q and %q: correct one of them, or give two animals two ids",
					r.ID, []string{"mothers", "fathers"}[side], named.parent, parent)}
			default:
				own[side] = link{parent, row}
				links[parent] = [2]link(links[parent]) // A parent needs no row of its own.
			}
		}
		links[r.ID] = own
		if len(links) > MaxAnimals {
			return nil, errTooMany()
		}
	}
	return sortByDescent(links)
}

func errTooMany() error {
	return fmt.Errorf("pedigree: there are more animals than the limit of %d: keep those with records, and their ancestors", MaxAnimals)
}

// sortByDescent puts each animal after its parents, by a depth-first search. The
// order does not depend on that of the rows.
func sortByDescent(links map[string][2]link) (*Pedigree, error) {
	const open = -2
	p := new(Pedigree)
	index := make(map[string]int, len(links))
	index[""] = unknown
	var path []link
	var visit func(to link) error
	visit = func(to link) error {
		id := to.parent
		if at, seen := index[id]; at == open {
			start := slices.IndexFunc(path, func(l link) bool { return l.parent == id })
			return loopError(append(path[start+1:], to))
		} else if seen {
			return nil
		}
		index[id], path = open, append(path, to)
		own := links[id]
		for _, up := range own {
			if err := visit(up); err != nil {
				return err
			}
		}
		index[id], path = len(p.ids), path[:len(path)-1]
		p.ids = append(p.ids, id)
		p.parents = append(p.parents, [2]int{index[own[0].parent], index[own[1].parent]})
		return nil
	}
	for _, id := range slices.Sorted(maps.Keys(links)) {
		if err := visit(link{parent: id}); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// loopError describes links that lead from an animal, through its ancestors, back to it.
func loopError(loop []link) error {
	const mostNamed = 10
	e := new(RowsError)
	first := strconv.Quote(loop[len(loop)-1].parent)
	names := []string{first}
	for _, l := range loop {
		e.Rows = append(e.Rows, l.row)
		names = append(names, strconv.Quote(l.parent))
	}
	if len(names) > mostNamed {
		names = append(names[:mostNamed-2], "...", first)
	}
	slices.Sort(e.Rows)
	e.Problem = fmt.Sprintf("the pedigree has a loop, so that %s is its own ancestor (%s): correct one of these parents, or give two animals two ids",
		first, strings.Join(names, ", child of "))
	return e
}
