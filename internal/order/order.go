// Package order sorts float64s by their bits, in about linear time. Ranks and
// quantiles of long chains would otherwise cost as much as drawing them.
package order

import (
	"math"
	"math/bits"
	"slices"
)

// Item is a value that remembers where it stood before sorting.
type Item struct {
	Value float64
	Index int
}

// Rank returns the values in ascending order. Equal values keep their order,
// except that −0 comes before 0. A NaN goes to one end or the other.
func Rank(x []float64) []Item { return new(Ranker).Rank(x) }

// Ranker ranks one slice after another in the same memory. The zero Ranker is
// ready for use.
type Ranker struct {
	items, spare []Item
	counts       []int32
}

// Rank is like the function Rank. Its result is valid until the next call.
func (r *Ranker) Rank(x []float64) []Item {
	r.items, r.spare = slices.Grow(r.items[:0], len(x))[:len(x)], slices.Grow(r.spare[:0], len(x))[:len(x)]
	r.counts = slices.Grow(r.counts[:0], min(2*len(x), 1<<maxBits)+1)
	for i, v := range x {
		r.items[i] = Item{v, i}
	}
	spread(r.items, r.spare, r.counts)
	insertionSort(r.items)
	return r.items
}

const (
	maxBits  = 13 // of the key in one pass, so that the counts stay in cache
	shortRun = 24 // is left to insertion sort
)

// key is an integer that rises with v.
func key(v float64) uint64 {
	b := math.Float64bits(v)
	return b ^ (uint64(int64(b)>>63) | 1<<63)
}

// spread sorts items, except within short runs. It deals them into buckets of
// equal width between the least key and the greatest, and repeats on each.
func spread(items, spare []Item, counts []int32) {
	if len(items) <= shortRun {
		return
	}
	least, greatest := uint64(math.MaxUint64), uint64(0)
	for _, item := range items {
		k := key(item.Value)
		least, greatest = min(least, k), max(greatest, k)
	}
	if least == greatest {
		return
	}
	shift := uint(max(bits.Len64(greatest-least)-min(bits.Len(uint(len(items))), maxBits), 0)) & 63
	bucket := func(item Item) uint64 { return (key(item.Value) - least) >> shift }

	next := counts[:(greatest-least)>>shift+1]
	clear(next)
	for _, item := range items {
		next[bucket(item)]++
	}
	var start, longest int32
	for b, count := range next {
		next[b], start, longest = start, start+count, max(longest, count)
	}
	for _, item := range items {
		b := bucket(item)
		spare[next[b]] = item
		next[b]++
	}
	copy(items, spare)
	if longest <= shortRun || shift == 0 {
		return
	}
	// The deeper calls reuse counts, so the long buckets are found afresh.
	for first := 0; first+shortRun < len(items); {
		b, end := bucket(items[first]), first+shortRun
		if bucket(items[end]) != b {
			first++
			continue
		}
		for end < len(items) && bucket(items[end]) == b {
			end++
		}
		spread(items[first:end], spare, counts)
		first = end
	}
}

func insertionSort(items []Item) {
	for i, item := range items {
		k, j := key(item.Value), i
		for ; j > 0 && key(items[j-1].Value) > k; j-- {
			items[j] = items[j-1]
		}
		items[j] = item
	}
}
