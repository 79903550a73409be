package neural

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

var errNoNetworks = errors.New("neural: the ensemble has no networks: make one with Fit, MaximumLikelihood or Posterior.Ensemble")

// Ensemble is a set of equally likely networks. Its methods only read it.
type Ensemble struct {
	Task Task
	// Layers holds the numbers of inputs, of units in each hidden layer, and
	// of outputs.
	Layers  []int
	Scaling Scaling

	// Weights holds one network in each row: layer after layer and unit after
	// unit, the weight on each of the unit's inputs and then its bias.
	Weights [][]float64
	// Noise holds, for each network, the standard deviation of each output's
	// noise in the data's units. It is nil under Classification.
	Noise [][]float64

	// RHat is the mean R-hat of the outputs on a sample of the cases, and
	// is near 1 if the chains agree. It is NaN unless Fit ran to its end.
	RHat float64
	// Evaluations counts the evaluations of the cost and of its gradient.
	Evaluations int
	// Warnings says in words why the predictions may be wrong, and what to do.
	Warnings []string
}

// Scaling relates the data's columns to the values that the networks see.
type Scaling struct {
	Inputs, Outputs []Scale
}

// Scale says that the networks see x as (x − Origin)/Unit.
type Scale struct {
	Origin, Unit float64
}

// Prediction describes one output for one case.
type Prediction struct {
	// Mean is the ensemble's average output, and StdDev the spread of its
	// networks about that, without noise. Under Classification an output is
	// the probability of the label 1.
	Mean, StdDev float64
	// Lower and Upper bound a central interval: for a new observation, noise
	// included, or under Classification for the probability.
	Lower, Upper float64
}

// Predict returns a prediction of each output for each row of inputs, with
// intervals that hold the given probability, such as 0.9.
func (e *Ensemble) Predict(inputs [][]float64, level float64) ([][]Prediction, error) {
	if !(0 < level && level < 1) {
		return nil, fmt.Errorf("neural: the level is %g: give a probability between 0 and 1, such as 0.9", level)
	}
	if err := e.check(inputs); err != nil {
		return nil, err
	}
	const block = 256 // cases at a time, to bound the memory
	predictions := make([][]Prediction, len(inputs))
	done, noise := 0, make([]float64, len(e.Noise))
	for cases := range slices.Chunk(inputs, block) {
		for k, values := range e.evaluate(cases) {
			var p Prediction
			p.Mean, p.StdDev = stat.PopMeanStdDev(values, nil)
			if len(values) == 1 {
				p.StdDev = 0
			}
			if e.Task == Classification {
				slices.Sort(values)
				p.Lower, p.Upper = stat.Quantile((1-level)/2, stat.Empirical, values, nil), stat.Quantile((1+level)/2, stat.Empirical, values, nil)
			} else {
				for m := range noise {
					noise[m] = e.Noise[m][k/len(cases)]
				}
				p.Lower, p.Upper = mixtureQuantile((1-level)/2, values, noise), mixtureQuantile((1+level)/2, values, noise)
			}
			r := done + k%len(cases)
			predictions[r] = append(predictions[r], p)
		}
		done += len(cases)
	}
	return predictions, nil
}

// Outputs returns, for each output, what every network makes of one case.
func (e *Ensemble) Outputs(input []float64) ([][]float64, error) {
	if err := e.check([][]float64{input}); err != nil {
		return nil, err
	}
	return e.evaluate([][]float64{input}), nil
}

func (e *Ensemble) check(inputs [][]float64) error {
	if e == nil || len(e.Weights) == 0 || len(e.Layers) < 2 {
		return errNoNetworks
	}
	if e.Task == Regression && len(e.Noise) != len(e.Weights) {
		return errors.New("neural: the ensemble's Weights and Noise differ in length: keep the same rows of both")
	}
	outputs := e.Layers[len(e.Layers)-1]
	if slices.Min(e.Layers) < 1 || len(e.Scaling.Inputs) != e.Layers[0] || len(e.Scaling.Outputs) != outputs ||
		slices.ContainsFunc(e.Weights, func(w []float64) bool { return len(w) != weightCount(e.Layers) }) ||
		slices.ContainsFunc(e.Noise, func(noise []float64) bool { return len(noise) != outputs }) {
		return errors.New("neural: the ensemble's Scaling, Weights or Noise does not fit its Layers: keep whole rows, from networks of one shape")
	}
	return checkTable("inputs", inputs, e.Layers[0])
}

// evaluate returns every network's value, in the data's units, of the first
// output for each case, then of the second, and so on.
func (e *Ensemble) evaluate(inputs [][]float64) [][]float64 {
	net := newNetwork(e.Layers, columnsOf(inputs, e.Scaling.Inputs))
	values := make([][]float64, len(inputs)*len(e.Scaling.Outputs))
	for k := range values {
		values[k] = make([]float64, len(e.Weights))
	}
	for m, w := range e.Weights {
		for k, z := range net.forward(w) {
			s := e.Scaling.Outputs[k/len(inputs)]
			if values[k][m] = s.Origin + s.Unit*z; e.Task == Classification {
				values[k][m] = 1 / (1 + math.Exp(-z))
			}
		}
	}
	return values
}

// mixtureQuantile returns the p quantile of an equal mixture of normals, by
// Newton's method inside a shrinking bracket.
func mixtureQuantile(p float64, means, deviations []float64) float64 {
	z, n := distuv.UnitNormal.Quantile(p), float64(len(means))
	own := floats.AddScaledTo(make([]float64, len(means)), means, z, deviations)
	low, high, x := floats.Min(own), floats.Max(own), sum(own)/n
	for range 100 {
		excess, density := -p, 0.0
		for m, mean := range means {
			u := (x - mean) / deviations[m]
			excess += distuv.UnitNormal.CDF(u) / n
			density += distuv.UnitNormal.Prob(u) / deviations[m] / n
		}
		if math.Abs(excess) < 1e-7*min(p, 1-p) || low == high {
			break
		}
		if excess < 0 {
			low = x
		} else {
			high = x
		}
		if x -= excess / density; !(low < x && x < high) {
			x = (low + high) / 2
		}
	}
	return x
}
