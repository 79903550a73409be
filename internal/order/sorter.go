package order

import (
	"math"
	"sync"
)

const (
	// A Sorter cuts the values' range into 2^(2·digitBits) cells of equal width.
	digitBits, digits = 11, 1 << 11
	// leastForCells is the fewest values that repay the counting of digits.
	leastForCells = 256
	indexBits     = 32
)

// Sorter sorts one slice after another in the same memory. It is quicker than
// a Ranker unless the values span many orders of magnitude. The zero Sorter is
// ready for use.
type Sorter struct {
	// keys holds each value's cell, above its index.
	keys, spare []uint64
	sorted      []float64
	indices     []int32
	ranker      Ranker
}

// Sort returns the values of x in ascending order, and the index of each in x.
// A NaN goes to one end or the other. The results are valid until the next call.
func (s *Sorter) Sort(x []float64) (sorted []float64, indices []int32) {
	s.sorted, s.indices = Resized(s.sorted, len(x)), Resized(s.indices, len(x))
	sorted, indices = s.sorted, s.indices
	if !s.sortCells(x) {
		for k, item := range s.ranker.Rank(x) {
			sorted[k], indices[k] = item.Value, int32(item.Index)
		}
		return sorted, indices
	}
	for k, key := range s.keys {
		sorted[k], indices[k] = x[int32(key)], int32(key)
	}
	for k := 1; k < len(sorted); k++ {
		if sorted[k] < sorted[k-1] {
			k = s.sortWithinCell(k)
		}
	}
	return sorted, indices
}

// sortCells puts keys in order by a radix sort, which has no branch to
// mispredict. It reports false if x does not suit that.
func (s *Sorter) sortCells(x []float64) bool {
	if len(x) < leastForCells {
		return false
	}
	least, greatest, sum := x[0], x[0], 0.0
	for _, v := range x {
		if sum += v; v < least {
			least = v
		} else if v > greatest {
			greatest = v
		}
	}
	scale := (digits*digits - 1) / (greatest - least)
	if math.IsNaN(sum) || !(0 < scale && scale <= math.MaxFloat64) {
		return false
	}
	s.keys, s.spare = Resized(s.keys, len(x)), Resized(s.spare, len(x))
	keys, spare := s.keys, s.spare
	var low, high [digits]int32
	for i, v := range x {
		cell := uint64(int64((v - least) * scale))
		keys[i] = cell<<indexBits | uint64(i)
		low[cell%digits]++
		high[cell>>digitBits%digits]++
	}
	var lowStart, highStart int32
	for d := range digits {
		low[d], lowStart = lowStart, lowStart+low[d]
		high[d], highStart = highStart, highStart+high[d]
	}
	for _, key := range keys {
		next := &low[key>>indexBits%digits]
		spare[*next] = key
		*next++
	}
	for _, key := range spare {
		next := &high[key>>(indexBits+digitBits)%digits]
		keys[*next] = key
		*next++
	}
	return true
}

// sortWithinCell sorts the values that share a cell with the k-th, and returns
// the place of the last.
func (s *Sorter) sortWithinCell(k int) int {
	first, end, cell := k, k, s.keys[k]>>indexBits
	for first > 0 && s.keys[first-1]>>indexBits == cell {
		first--
	}
	for end < len(s.keys) && s.keys[end]>>indexBits == cell {
		end++
	}
	for j, item := range s.ranker.Rank(s.sorted[first:end]) {
		s.sorted[first+j], s.indices[first+j] = item.Value, int32(s.keys[first+item.Index])
	}
	return end - 1
}

// Sort puts x in ascending order. A NaN goes to one end or the other.
func Sort(x []float64) {
	s := spareSorters.Get().(*Sorter)
	defer spareSorters.Put(s)
	sorted, _ := s.Sort(x)
	copy(x, sorted)
}

var spareSorters = sync.Pool{New: func() any { return new(Sorter) }}

// Resized returns a slice of length n, in x's memory if that is large enough.
// Otherwise it leaves room to grow, and does not keep the contents.
func Resized[T any](x []T, n int) []T {
	if n > cap(x) {
		return make([]T, n, max(n+n/2, 2*cap(x)))
	}
	return x[:n]
}
