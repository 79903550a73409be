package filter

import (
	"encoding/binary"
	"math"
	"math/rand/v2"

	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
)

// Years supplies the year effects of steps beyond the fitted ones. It gives the
// same number to every site that asks for the same future and step.
type Years struct {
	seed   uint64
	scores map[[2]int][]float64 // by series and step, then by future
}

// NewYears returns the year effects that a seed selects.
func NewYears(seed uint64) *Years { return &Years{seed, map[[2]int][]float64{}} }

// Score returns the standard normal number of one series at a calendar step.
// The series from 0 on are the species' year effects.
func (y *Years) Score(series, step, future int) float64 {
	const block = 256
	key := [2]int{series, step}
	for len(y.scores[key]) <= future {
		var seed [32]byte
		for i, v := range []uint64{y.seed, uint64(series), uint64(step), uint64(len(y.scores[key]))} {
			binary.LittleEndian.PutUint64(seed[8*i:], v)
		}
		rng := rand.New(rand.NewChaCha8(seed))
		for range block {
			y.scores[key] = append(y.scores[key], rng.NormFloat64())
		}
	}
	return y.scores[key][future]
}

// Fill stores the year effects of a calendar step among its inputs: those in
// the row of parameters if the step was fitted, and otherwise new ones.
func (y *Years) Fill(in []float64, l *model.Layout, row []float64, step, future int) {
	if !l.Pooled {
		return
	}
	for i, density := range l.Densities() {
		if at := l.At(model.Key{Kind: model.Year, A: density, B: step}, model.AllSites); at >= 0 {
			in[l.YearInput(i)] = row[at]
		} else {
			in[l.YearInput(i)] = math.Sqrt(row[l.Shared(model.YearSD, density)]) * y.Score(i, step, future)
		}
	}
}
