package machine

import (
	"math"
	"slices"
	"testing"

	"github.com/darwinlab/darwinlab/internal/simd"
)

// root is the square root of the product of two arguments.
type root struct{}

func (root) Results() int      { return 1 }
func (root) Work() int64       { return 2 }
func (root) NewWorker() Worker { return root{} }

func (root) Forward(results, arguments [][]float64) {
	for k, x := range arguments {
		results[k][0] = math.Sqrt(x[0] * x[1])
	}
}

func (root) Reverse(slopes, weights, results, arguments [][]float64) {
	for k, x := range arguments {
		slopes[k][0], slopes[k][1] = weights[k][0]*x[1]/(2*results[k][0]), weights[k][0]*x[0]/(2*results[k][0])
	}
}

// The inputs are x and a weight, and the outputs √(4x) and its weighted slope.
func TestCallsRunForwardAndInReverse(t *testing.T) {
	forward := &Call{
		Operation: root{}, Arguments: 2, Results: 1, Known: []float64{4, 0},
		Links: []Link{{From: []int32{0}, To: []int32{1}}}, Exported: []int32{0}, Slots: []int{2},
	}
	reverse := &Call{
		Number: 1, Forward: forward, Arguments: 1, Results: 2,
		Links: []Link{{From: []int32{1}, To: []int32{0}, Weight: -1}}, Exported: []int32{1}, Slots: []int{3},
	}
	plan := &Plan{Inputs: 2, Slots: 4, Outputs: []int{2, 3}, Stages: []Stage{forward, reverse}, Calls: 2}
	for _, backend := range simd.Backends() {
		m := New(func() *Executable { return NewExecutable(backend, plan) }, nil, nil)
		for _, n := range []int{1, 8, 19} {
			var points, got, want [][]float64
			for k := range n {
				// The first point has an infinite slope, and no weight.
				v := float64(k)
				points, got, want = append(points, []float64{v * v, 3 * v}), append(got, make([]float64, 2)), append(want, []float64{2 * v, min(3*v, 3)})
			}
			m.Eval(got, points)
			if !slices.EqualFunc(got, want, slices.Equal) {
				t.Errorf("%v: got %v, want %v", backend, got, want)
			}
		}
	}
}
