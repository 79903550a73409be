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
// The series from 0 on are the variables' year effects.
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
// the row of parameters if the step was fitted, and otherwise new ones. A nil
// Years makes the new ones 0.
func (y *Years) Fill(in []float64, l *model.Model, row []float64, step, future int) {
	y.filler(l, step)(in, row, future)
}

// filler is Fill for many draws at one step.
func (y *Years) filler(l *model.Model, step int) func(in, row []float64, future int) {
	type effect struct{ variable, fitted, variance int }
	var effects []effect
	for v := range l.Variables {
		if at := l.Shared(model.YearSD, v); at >= 0 {
			effects = append(effects, effect{v, l.YearAt(v, step), at})
		}
	}
	const fortunes = math.MinInt32 // a series that nothing else uses
	first, unfitted := l.YearInput(0), y != nil && l.Has(model.Tails, 0) && step >= l.End()
	return func(in, row []float64, future int) {
		if unfitted {
			in[model.FortuneInput] = y.Score(fortunes, 0, future)
		}
		for _, e := range effects {
			if in[first+e.variable] = 0; e.fitted >= 0 {
				in[first+e.variable] = row[e.fitted]
			} else if y != nil {
				in[first+e.variable] = math.Sqrt(row[e.variance]) * y.Score(e.variable, step, future)
			}
		}
	}
}
