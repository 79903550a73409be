package diagnostics

import (
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/internal/order"
)

const wordBits = 64

// indicator marks some draws of chains of one length, each with a bit. So one
// instruction multiplies 64 pairs of them.
type indicator struct {
	// Each chain has stride of the words, the last of which is empty.
	words          []uint64
	length, stride int
	counts         []float64 // of each chain's marks
	values         []float64
}

// reset leaves no draw marked.
func (in *indicator) reset(chains, length int) {
	in.length, in.stride = length, (length+wordBits-1)/wordBits+1
	in.words, in.counts = order.Resized(in.words, chains*in.stride), order.Resized(in.counts, chains)
	clear(in.words)
}

// mark marks draws by their places in the chains, end to end.
func (in *indicator) mark(places []int32) {
	words, length, gap := in.words, uint32(in.length), uint(in.stride*wordBits-in.length)
	for _, place := range places {
		bit := uint(place) + uint(uint32(place)/length)*gap
		words[bit/wordBits] |= 1 << (bit % wordBits)
	}
}

func (in *indicator) chain(c int) []uint64 { return in.words[c*in.stride:][:in.stride] }

// window returns a chain's bits from the first'th on.
func window(words []uint64, first int) uint64 {
	at, shift := first/wordBits, uint(first%wordBits)
	return words[at]>>shift | words[at+1]<<1<<(wordBits-1-shift)
}

// effectiveSize is EffectiveSize for draws that are 1 if they are marked, and else 0.
func (in *indicator) effectiveSize() float64 {
	for c := range in.counts {
		count := 0
		for _, word := range in.chain(c) {
			count += bits.OnesCount64(word)
		}
		in.counts[c] = float64(count)
	}
	length := float64(in.length)
	squares := floats.Sum(in.counts) - floats.Dot(in.counts, in.counts)/length
	var far func(int) float64
	size, _ := geyer(len(in.counts), in.length, squares, stat.Variance(in.counts, nil)/(length*length), func(lag int) float64 {
		if lag < wordBits {
			return in.autocovariance(lag)
		} else if far == nil {
			far = autocovariance(in.centred(), in.length)
		}
		return far(lag)
	})
	return size
}

// autocovariance expands Σ (bₜ − m)(bₜ₊ₗ − m) for each chain's mean m, at a lag below wordBits.
func (in *indicator) autocovariance(lag int) float64 {
	length, sum, shift := float64(in.length), 0.0, uint(lag%wordBits)
	for c, count := range in.counts {
		words, both := in.chain(c), 0
		for k, next := range words[1:] {
			both += bits.OnesCount64(words[k] & (words[k]>>shift | next<<1<<(wordBits-1-shift)))
		}
		// The first draws have no partner before them, nor the last ones after.
		ends := bits.OnesCount64(words[0]&(1<<shift-1)) + bits.OnesCount64(window(words, in.length-lag))
		mean := count / length
		sum += float64(both) - mean*(2*count-float64(ends)) + mean*mean*(length-float64(lag))
	}
	return sum / (length * float64(len(in.counts)))
}

// centred returns the draws as numbers, less their chains' means.
func (in *indicator) centred() []float64 {
	in.values = slices.Grow(in.values[:0], in.length*len(in.counts))
	for c, count := range in.counts {
		words, mean := in.chain(c), count/float64(in.length)
		for k := range uint(in.length) {
			in.values = append(in.values, float64(words[k/wordBits]>>(k%wordBits)&1)-mean)
		}
	}
	return in.values
}
