package problems

import (
	"math"

	"github.com/darwinlab/darwinlab/sfpl"
)

const xorWeights = 9

// xorTable is the truth table, in the order in which the paper's figure 6
// adds its rows.
var xorTable = [...]struct{ a, b, want float64 }{{0, 0, 0}, {1, 1, 0}, {0, 1, 1}, {1, 0, 1}}

// XOR returns the summed squared error of XORNetwork over the four rows of
// the exclusive-or table, with its nine weights in [−10, 10].
func XOR() sfpl.Problem { return PartialXOR(len(xorTable)) }

// PartialXOR is XOR on only the first few of the inputs (0, 0), (1, 1), (0, 1)
// and (1, 0). A number of rows outside 0 to 4 is taken as the nearer of those.
func PartialXOR(rows int) sfpl.Problem {
	table := xorTable[:min(max(rows, 0), len(xorTable))]
	return sfpl.Problem{
		Bounds: cube(xorWeights, -10, 10),
		Cost: func(w []float64) (sum float64) {
			for _, row := range table {
				miss := XORNetwork(w, row.a, row.b) - row.want
				sum += miss * miss
			}
			return sum
		},
		Gradient: func(grad, w []float64) {
			clear(grad)
			for _, row := range table {
				hidden, out := xorUnits(w, row.a, row.b)
				slope := 2 * (out - row.want) * out * (1 - out)
				for j, h := range hidden {
					back := slope * w[6+j] * h * (1 - h)
					grad[2*j] += back * row.a
					grad[2*j+1] += back * row.b
					grad[4+j] += back
					grad[6+j] += slope * h
				}
				grad[8] += slope
			}
		},
	}
}

// XORNetwork returns the output of the paper's 2–2–1 network with the nine
// weights w: s(w₇·s(w₁a + w₂b + w₅) + w₈·s(w₃a + w₄b + w₆) + w₉), where s is
// the logistic function. It is NaN for any other number of weights.
func XORNetwork(w []float64, a, b float64) float64 {
	if len(w) != xorWeights {
		return math.NaN()
	}
	_, out := xorUnits(w, a, b)
	return out
}

func xorUnits(w []float64, a, b float64) (hidden [2]float64, out float64) {
	hidden = [2]float64{logistic(w[0]*a + w[1]*b + w[4]), logistic(w[2]*a + w[3]*b + w[5])}
	return hidden, logistic(w[6]*hidden[0] + w[7]*hidden[1] + w[8])
}

func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }
