package kernel

import "math"

// The ziggurat (Marsaglia and Tsang 2000) covers the density exp(−x²/2) with
// layers of equal area. The lowest includes the tail beyond tailStart.
const (
	layers    = 256
	tailStart = 3.6541528853610088
	layerArea = 0.004928673233974655
)

// Layer i reaches out to edges[i], and up from heights[i].
var edges, heights = func() (edges, heights [layers + 1]float64) {
	edges[1], heights[1] = tailStart, math.Exp(-tailStart*tailStart/2)
	edges[0], heights[layers] = layerArea/heights[1], 1
	for i := 2; i < layers; i++ {
		heights[i] = heights[i-1] + layerArea/edges[i-1]
		edges[i] = math.Sqrt(-2 * math.Log(heights[i]))
	}
	return edges, heights
}()

// splitMix is the state of SplitMix64 (Steele, Lea and Flood 2014), which is short enough to inline.
type splitMix uint64

func (s splitMix) next() (after splitMix, bits uint64) {
	s += 0x9e3779b97f4a7c15
	z := uint64(s^s>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return s, z ^ z>>31
}

// Normals fills dst with independent standard normals, given a random seed, and
// returns the sum of their squares.
func Normals(dst []float64, seed uint64) (squares float64) {
	for k := range dst {
		state, bits := splitMix(seed).next()
		i := bits % layers
		x := float64(int64(bits)>>11) * 0x1p-52 * edges[i]
		if math.Abs(x) >= edges[i+1] {
			state, x = besideTheCurve(state, i, x)
		}
		dst[k], seed, squares = x, uint64(state), squares+x*x
	}
	return squares
}

// besideTheCurve completes a draw whose x, in layer i, is not plainly under the density.
func besideTheCurve(state splitMix, i uint64, x float64) (splitMix, float64) {
	var bits uint64
	uniform := func() float64 {
		state, bits = state.next()
		return float64(bits>>11+1) * 0x1p-53
	}
	for i == 0 {
		if beyond := -math.Log(uniform()) / tailStart; beyond*beyond < -2*math.Log(uniform()) {
			return state, math.Copysign(tailStart+beyond, x)
		}
	}
	if heights[i]+uniform()*(heights[i+1]-heights[i]) < math.Exp(-x*x/2) {
		return state, x
	}
	var again [1]float64
	state, bits = state.next()
	Normals(again[:], bits)
	return state, again[0]
}
