package neural

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/sfpl"
)

// defaultBound is a box that the default prior seldom reaches.
const defaultBound = 30

// Posterior is the distribution of a network's weights, given data.
type Posterior struct {
	options Options
	sizes   []int
	scaling Scaling
	cases   int
	// The scaled data by column. The inputs end with a column of ones.
	inputs, targets []float64

	noise   []spread // of each output's residuals, under Regression
	groups  []spread // of the weights that share a width
	groupOf []int    // by weight
}

// NewPosterior returns the posterior of a network that predicts each row of
// outputs from that row of inputs. Under Classification each output is 0 or 1.
func NewPosterior(inputs, outputs [][]float64, o Options) (*Posterior, error) {
	o, err := o.prepare()
	if err != nil {
		return nil, err
	}
	if err := checkData(inputs, outputs, o.Task); err != nil {
		return nil, err
	}
	p := &Posterior{options: o, cases: len(inputs), sizes: slices.Concat([]int{len(inputs[0])}, o.Hidden, []int{len(outputs[0])})}
	if n := weightCount(p.sizes); n > maxWeights {
		return nil, fmt.Errorf("neural: the network has %d weights and the limit is %d: shrink Options.Hidden", n, maxWeights)
	}
	units := 0
	for _, size := range p.sizes {
		units += size
	}
	if units*p.cases > maxValues {
		return nil, fmt.Errorf("neural: %d cases times %d units is over the limit of %d: use fewer of either", p.cases, units, maxValues)
	}

	p.scaling = Scaling{scalesOf(inputs, !o.Unscaled), scalesOf(outputs, !o.Unscaled && o.Task == Regression)}
	p.inputs, p.targets = columnsOf(inputs, p.scaling.Inputs), columnsOf(outputs, p.scaling.Outputs)
	if sum := floats.Dot(p.inputs, p.inputs) + floats.Dot(p.targets, p.targets); !(sum < math.Inf(1)) {
		return nil, errors.New("neural: the data's squares overflow: give them in larger units")
	}
	if o.Task == Regression {
		for j, natural := range scalesOf(outputs, true) {
			unit := p.scaling.Outputs[j].Unit
			noise := spread{count: p.cases, guess: natural.Unit / unit / 100, trust: 1}
			if o.Noise > 0 {
				noise.guess, noise.trust = o.Noise/unit, math.Inf(1)
			}
			p.noise = append(p.noise, noise)
		}
	}
	p.groupWeights()
	return p, nil
}

func checkData(inputs, outputs [][]float64, task Task) error {
	switch {
	case len(inputs) != len(outputs):
		return fmt.Errorf("neural: %d rows of inputs and %d of outputs: give one of each for every case", len(inputs), len(outputs))
	case len(inputs) == 0 || len(inputs[0]) == 0 || len(outputs[0]) == 0:
		return errors.New("neural: no data: give at least one row, with at least one input and one output")
	}
	if err := cmp.Or(checkTable("inputs", inputs, len(inputs[0])), checkTable("outputs", outputs, len(outputs[0]))); err != nil {
		return err
	}
	for r, row := range outputs {
		for j, v := range row {
			if task == Classification && v != 0 && v != 1 {
				return fmt.Errorf("neural: outputs[%d][%d] is %g: under Classification give each label as 0 or 1", r, j, v)
			}
		}
	}
	return nil
}

// groupWeights gives a width to the weights that leave each input, so that an
// irrelevant input fades away, and to each layer's other weights and biases.
func (p *Posterior) groupWeights() {
	for l, units := range p.sizes[1:] {
		fanIn, first := p.sizes[l], len(p.groups)
		kinds := 1
		if l == 0 {
			kinds = fanIn
		}
		const trust = 3
		p.groups = append(p.groups, slices.Repeat([]spread{{guess: 1 / math.Sqrt(float64(fanIn)), trust: trust}}, kinds)...)
		p.groups = append(p.groups, spread{guess: 1, trust: trust})
		for range units {
			for i := range fanIn {
				p.groupOf = append(p.groupOf, first+i%kinds)
			}
			p.groupOf = append(p.groupOf, first+kinds)
		}
	}
	for _, g := range p.groupOf {
		p.groups[g].count++
	}
}

func (p *Posterior) bound() float64 { return cmp.Or(p.options.Bound, defaultBound) }

// Problem returns minus the log of the posterior density, up to a constant.
// With Noise and Bound set, that is the summed squared error over 2·Noise².
// A learned noise level or width is integrated out, so the parameters are the
// weights alone, in the order of Ensemble.Weights.
//
// Moving one weight, as sfpl.Grid does, recomputes only what it touches.
func (p *Posterior) Problem() sfpl.Problem {
	if p == nil || p.cases == 0 {
		return sfpl.Problem{} // which sfpl refuses with an error
	}
	pool := sync.Pool{New: func() any { return p.newEvaluator() }}
	return sfpl.Problem{
		Bounds: slices.Repeat([]sfpl.Interval{{Min: -p.bound(), Max: p.bound()}}, len(p.groupOf)),
		Cost: func(w []float64) float64 {
			e := pool.Get().(*evaluator)
			defer pool.Put(e)
			return e.cost(w)
		},
		Gradient: func(grad, w []float64) {
			e := pool.Get().(*evaluator)
			defer pool.Put(e)
			e.gradient(grad, w)
		},
		NewAxis: func() func(costs, w []float64, axis int, values []float64) { return p.newMover().along },
		NewGradientBatch: func() func(costs []float64, grads, points [][]float64) {
			e := p.newEvaluator()
			return func(costs []float64, grads, points [][]float64) {
				for k, w := range points {
					costs[k] = e.gradient(grads[k], w)
				}
			}
		},
	}
}

// spread is the law of count Gaussian values about 0. Their standard deviation
// is a guess that is worth trust observations, and is known if trust is +Inf.
type spread struct {
	count        int
	guess, trust float64
}

// cost is minus the log density of values whose squares add up to sum.
func (s spread) cost(sum float64) float64 {
	if math.IsInf(s.trust, 1) {
		return sum / (2 * s.guess * s.guess)
	}
	return (float64(s.count) + s.trust) / 2 * math.Log(s.trust+sum/(s.guess*s.guess))
}

// precision is the slope of cost in one value, over that value.
func (s spread) precision(sum float64) float64 {
	if math.IsInf(s.trust, 1) {
		return 1 / (s.guess * s.guess)
	}
	return (float64(s.count) + s.trust) / (s.trust*s.guess*s.guess + sum)
}

// deviation is the standard deviation of one more value.
func (s spread) deviation(sum float64) float64 {
	if math.IsInf(s.trust, 1) {
		return s.guess
	}
	return math.Sqrt((s.trust*s.guess*s.guess + sum) / max(float64(s.count)+s.trust-2, 1))
}

// scalesOf returns each column's mean and standard deviation, or else 0 and 1.
func scalesOf(rows [][]float64, standardise bool) []Scale {
	scales := slices.Repeat([]Scale{{Unit: 1}}, len(rows[0]))
	if !standardise {
		return scales
	}
	for j, column := range slices.Collect(slices.Chunk(columnsOf(rows, scales), len(rows)))[:len(scales)] {
		if floats.Min(column) == floats.Max(column) {
			scales[j] = Scale{column[0], cmp.Or(math.Abs(column[0]), 1)}
			continue
		}
		mean := stat.Mean(column, nil)
		floats.AddConst(-mean, column)
		scales[j] = Scale{mean, floats.Norm(column, 2) / math.Sqrt(float64(len(rows)))}
	}
	return scales
}

// columnsOf returns the scaled table by column, followed by a column of ones.
func columnsOf(rows [][]float64, scales []Scale) []float64 {
	columns := slices.Repeat([]float64{1}, (len(scales)+1)*len(rows))
	for r, row := range rows {
		for j, s := range scales {
			columns[j*len(rows)+r] = (row[j] - s.Origin) / s.Unit
		}
	}
	return columns
}
