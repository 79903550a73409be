package sweep

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/internal/kernel"
	"github.com/darwinlab/darwinlab/sfpl/internal/numeric"
	"github.com/darwinlab/darwinlab/sfpl/internal/run"
	"github.com/darwinlab/darwinlab/sfpl/internal/target"
)

// grid solves y″ + (V′/D)·y′ = 0 by its integrating factor, y′ ∝ exp(−V/D),
// for the cubic that interpolates V between evenly spaced nodes. That takes
// O(L) operations, and the CDF is always monotone.
type grid struct {
	target       *target.Target
	nodes, costs []float64
	heights      []float64 // at two Gauss points in each cell of the table
	// weights[p] interpolates the p-th of the three intervals between four nodes.
	weights [3][2 * run.CellsPerNode][4]float64
}

// gaussPoint returns the place, from 0 to 1, of point q between two nodes.
func gaussPoint(q int) float64 {
	return (float64(q/2) + 0.5 - numeric.Alternate(q)/math.Sqrt(12)) / run.CellsPerNode
}

func newGrid(t *target.Target, nodes int) *grid {
	g := &grid{target: t, nodes: make([]float64, nodes), costs: make([]float64, nodes), heights: make([]float64, 2*run.TableCells(run.Grid, nodes))}
	for p := range g.weights {
		for q := range g.weights[p] {
			u := float64(p) + gaussPoint(q)
			g.weights[p][q] = [4]float64{-(u - 1) * (u - 2) * (u - 3) / 6, u * (u - 2) * (u - 3) / 2, -u * (u - 1) * (u - 3) / 2, u * (u - 1) * (u - 2) / 6}
		}
	}
	return g
}

func (g *grid) solve(masses, x []float64, i int) (series []float64, flawed bool) {
	b := g.target.Bounds[i]
	floats.Span(g.nodes, b.Min, b.Max)
	g.nodes[len(g.nodes)-1] = b.Max
	g.target.AlongAxis(g.costs, x, i, g.nodes)

	for k := range len(g.nodes) - 1 {
		heights := (*[2 * run.CellsPerNode]float64)(g.heights[2*run.CellsPerNode*k:])
		first := max(min(k-1, len(g.nodes)-4), 0)
		// A cubic overshoots at a cliff, which shows as a large third difference.
		if v := g.costs[first:]; len(v) >= 4 && math.Abs(v[3]-3*v[2]+3*v[1]-v[0]) < 10 {
			for q, w := range &g.weights[k-first] {
				heights[q] = -(w[0]*v[0] + w[1]*v[1] + w[2]*v[2] + w[3]*v[3])
			}
			continue
		}
		for q := range heights {
			u := gaussPoint(q)
			heights[q] = -((1-u)*g.costs[k] + u*g.costs[k+1])
		}
	}
	floats.AddConst(-floats.Max(g.heights), g.heights)
	kernel.Exp(g.heights, g.heights)
	for j := range masses {
		masses[j] = g.heights[2*j] + g.heights[2*j+1]
	}
	// With heights of at most 1, a small sum means mass in very few cells.
	return nil, floats.Sum(masses) < run.CellsPerNode
}
