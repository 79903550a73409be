package diagnostics

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestBitsHaveTheEffectiveSizeOfNumbers(t *testing.T) {
	const chains = 4
	rng := rand.New(rand.NewPCG(1, 2))
	var marks indicator
	for _, length := range []int{700, 2, 5, 63, 64, 65, 128, 129} {
		// The least chance of a change needs lags beyond a word.
		for _, change := range []float64{0, 0.003, 0.1, 0.5, 0.9} {
			numbers, state := make([]float64, chains*length), 0.0
			marks.reset(chains, length)
			for k := range numbers {
				if rng.Float64() < change {
					state = 1 - state
				}
				if numbers[k] = state; state == 1 {
					marks.mark([]int32{int32(k)})
				}
			}
			if got, want := marks.effectiveSize(), EffectiveSize(numbers, length); !(math.Abs(got/want-1) < 1e-9) {
				t.Errorf("chains of %d that change with the chance %g: got %g, want %g", length, change, got, want)
			}
		}
	}
}
