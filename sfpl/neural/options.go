package neural

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"runtime"

	"github.com/darwinlab/darwinlab/sfpl"
)

// Task is the kind of value that a network predicts.
type Task int

const (
	// Regression predicts numbers that carry Gaussian noise. It is the default.
	Regression Task = iota
	// Classification predicts the probability of the label 1 rather than 0.
	Classification
)

// Limits, far above what the methods here are good for.
const (
	maxWeights  = 100_000
	maxSearched = 2000 // weights, as in sfpl.Minimize
	maxDraws    = 100_000
	maxValues   = 50_000_000 // cases times units, or draws times weights
)

// Options describes a network and its training. The zero value of each field
// means a good default.
type Options struct {
	// Hidden holds the sizes of the hidden layers. If it is nil there is one
	// layer of 16 units. If it is empty there is none, and the model is linear.
	Hidden []int

	// Task is Regression by default.
	Task Task

	// Noise is the standard deviation of the outputs' noise, in their own
	// units. By default it is learned, for each output.
	Noise float64

	// Unscaled gives the network the data as they are. By default inputs and
	// regression outputs are first brought to mean 0 and standard deviation 1.
	Unscaled bool

	// Bound, if set, gives each weight a uniform prior on [−Bound, Bound], as
	// in Berrones' paper. The default prior is Gaussian, and learns its widths.
	Bound float64

	// Draws is the least number of networks that Fit draws, 400 by default.
	// More take longer: in proportion, and below 256 more than that.
	Draws int

	// Seed, Workers and Progress are as in sfpl.Options.
	Seed     uint64
	Workers  int
	Progress func(sfpl.Progress)
}

// prepare checks o and fills in its defaults.
func (o Options) prepare() (Options, error) {
	for _, f := range []struct {
		name       string
		value, max float64
	}{
		{"Task", float64(o.Task), float64(Classification)},
		{"Noise", o.Noise, 1e300},
		{"Bound", o.Bound, 1e100},
		{"Draws", float64(o.Draws), maxDraws},
		{"Workers", float64(o.Workers), 1e6},
	} {
		if !(0 <= f.value && f.value <= f.max) {
			return o, fmt.Errorf("neural: Options.%s is %g: give a value from 0 (the default) to %g", f.name, f.value, f.max)
		}
	}
	if o.Task == Classification && o.Noise != 0 {
		return o, errors.New("neural: Options.Noise has no meaning for labels: leave it 0 under Classification")
	}
	for l, size := range o.Hidden {
		if size < 1 || size > maxWeights {
			return o, fmt.Errorf("neural: Options.Hidden[%d] is %d: give a size from 1 to %d", l, size, maxWeights)
		}
	}
	if o.Hidden == nil {
		o.Hidden = []int{16}
	}
	o.Draws = cmp.Or(o.Draws, 400)
	o.Workers = cmp.Or(o.Workers, runtime.GOMAXPROCS(0))
	if o.Progress == nil {
		o.Progress = func(sfpl.Progress) {}
	}
	return o, nil
}

// checkTable reports the first row of the wrong width or value that is not finite.
func checkTable(name string, rows [][]float64, width int) error {
	for r, row := range rows {
		if len(row) != width {
			return fmt.Errorf("neural: %s[%d] has %d values: give %d in every row", name, r, len(row), width)
		}
		for j, v := range row {
			if math.IsNaN(v) || math.IsInf(v, 0) {
				return fmt.Errorf("neural: %s[%d][%d] is %g: fill it in or leave the row out", name, r, j, v)
			}
		}
	}
	return nil
}
