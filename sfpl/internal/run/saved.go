package run

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"slices"

	"github.com/darwinlab/darwinlab/internal/hamiltonian"
	"github.com/darwinlab/darwinlab/sfpl/internal/numeric"
)

// Saved returns a copy of r in the form that a file holds: with the draws in
// columns, and the sampler encoded.
func (r *Run) Saved() (*Run, error) {
	saved := *r
	saved.Chains = slices.Clone(r.Chains)
	for k, c := range r.Chains {
		saved.Chains[k] = new(*c)
		saved.Chains[k].Columns = numeric.Matrix(len(c.X), len(c.Costs))
		for i, column := range saved.Chains[k].Columns {
			c.Column(column, i, 0, 1)
		}
	}
	if r.NUTS != nil && r.NUTS.engine != nil {
		var encoded bytes.Buffer
		if err := gob.NewEncoder(&encoded).Encode(r.NUTS.engine); err != nil {
			return nil, fmt.Errorf("sfpl: cannot encode the sampler: %w", err)
		}
		saved.NUTS = new(*r.NUTS)
		saved.NUTS.Sampler = encoded.Bytes()
	}
	return &saved, nil
}

// Restore moves the draws of a valid run that came from a file into rows.
func (r *Run) Restore() {
	for _, c := range r.Chains {
		columns, costs, x := c.Columns, c.Costs, make([]float64, len(c.X))
		c.Columns, c.Costs = nil, nil
		Reserve([]*Chain{c}, len(costs))
		for k, cost := range costs {
			for i, column := range columns {
				x[i] = column[k]
			}
			c.keep(x, cost)
		}
	}
}

// SetEngine keeps a copy of the sampler as it is now.
func (s *NUTSState) SetEngine(engine *hamiltonian.Sampler) { s.engine, s.Sampler = engine.Clone(), nil }

// Engine returns a copy of the sampler.
func (s *NUTSState) Engine() (*hamiltonian.Sampler, error) {
	if s.engine != nil {
		return s.engine.Clone(), nil
	}
	engine := new(hamiltonian.Sampler)
	return engine, gob.NewDecoder(bytes.NewReader(s.Sampler)).Decode(engine)
}
