package posterior

import (
	"math/rand/v2"
	"testing"
)

func TestMirroredDrawsDoNotShortenTheTailOfLOO(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var mirrored, repeated [][]float64
	for range 2000 {
		z := rng.NormFloat64()
		mirrored, repeated = append(mirrored, []float64{z}, []float64{-z}), append(repeated, []float64{z}, []float64{z})
	}
	if balanced, halved := efficiency(mirrored, 4), efficiency(repeated, 4); balanced != 1 || halved < 0.4 || halved > 0.6 {
		t.Errorf("the efficiencies are %.2f and %.2f, want 1 and about 0.5", balanced, halved)
	}
}
