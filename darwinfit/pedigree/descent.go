package pedigree

import (
	"cmp"
	"context"
	"slices"
)

// A descent is a pedigree laid out for sampling. Its animals are in three blocks,
// each in order of generation: the ancestors of animals with records, the others
// with records, and the rest, of whom the records say nothing.
type descent struct {
	ids []string
	// The first two blocks end at ancestors and at informed.
	ancestors, informed int
	// parents has len(ids) for an unknown one, so a vector of breeding values
	// ends in an extra zero.
	parents [][2]int32
	// generation is one more than the parents' mean. An unknown parent's is 0.
	generation []float64
	// mendelian is the variance of a breeding value about the parents' mean, over
	// the additive variance.
	mendelian []float64
	// young holds each ancestor's young among the informed.
	young [][]inheritance
}

// An inheritance is the share of a parent's breeding value that one of its young
// expects: a half, or all if it is both parents.
type inheritance struct {
	heir  int32
	share float32
}

// newDescent lays out a pedigree. It adds the recorded animals that it lacks, as
// founders, and returns their number.
func newDescent(ctx context.Context, p *Pedigree, recorded []string) (d *descent, strangers int, err error) {
	ids, parents := slices.Clone(p.ids), slices.Clone(p.parents)
	index := indexOf(ids)
	for _, id := range recorded {
		if _, found := index[id]; !found {
			index[id], ids, parents = len(ids), append(ids, id), append(parents, [2]int{unknown, unknown})
		}
	}
	if len(ids) > MaxAnimals {
		return nil, 0, errTooMany()
	}
	const ancestor, informed, rest = 0, 1, 2
	blocks := slices.Repeat([]int{rest}, len(ids))
	for _, id := range recorded {
		blocks[index[id]] = informed
	}
	for i, own := range slices.Backward(parents) {
		for _, parent := range own {
			if parent != unknown && blocks[i] != rest {
				blocks[parent] = ancestor
			}
		}
	}
	depths, order := make([]int, len(ids)), make([]int, len(ids))
	for i, own := range parents {
		order[i] = i
		for _, parent := range own {
			if parent != unknown {
				depths[i] = max(depths[i], depths[parent]+1)
			}
		}
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Or(blocks[i]-blocks[j], depths[i]-depths[j]) })

	d = &descent{generation: make([]float64, len(ids)+1)}
	place := make([]int32, len(ids)+1) // of each old index plus one
	place[unknown+1] = int32(len(ids))
	for at, i := range order {
		place[i+1] = int32(at)
		d.ids = append(d.ids, ids[i])
		d.parents = append(d.parents, [2]int32{place[parents[i][0]+1], place[parents[i][1]+1]})
		d.generation[at] = 1 + d.midparent(d.generation, at)
		if blocks[i] == ancestor {
			d.ancestors++
		}
		if blocks[i] != rest {
			d.informed++
		}
	}
	d.listYoung()
	return d, len(ids) - len(p.ids), d.findMendelian(ctx)
}

func indexOf(ids []string) map[string]int {
	index := make(map[string]int, len(ids))
	for i, id := range ids {
		index[id] = i
	}
	return index
}

// vector returns zeros for each animal, and for the unknown parent.
func (d *descent) vector() []float64 { return make([]float64, len(d.ids)+1) }

// midparent returns the mean of the values of an animal's parents.
func (d *descent) midparent(values []float64, i int) float64 {
	return (values[d.parents[i][0]] + values[d.parents[i][1]]) / 2
}

// passUp adds half of an amount to the values of each of an animal's parents.
func (d *descent) passUp(values []float64, i int, amount float64) {
	values[d.parents[i][0]] += amount / 2
	values[d.parents[i][1]] += amount / 2
}

func (d *descent) listYoung() {
	young := make([][]inheritance, len(d.ids)+1)
	for i, own := range d.parents[:d.informed] {
		if own[0] == own[1] {
			young[own[0]] = append(young[own[0]], inheritance{int32(i), 1})
			continue
		}
		for _, parent := range own {
			young[parent] = append(young[parent], inheritance{int32(i), 0.5})
		}
	}
	// One block of memory, in the order of a sweep, is quicker to read.
	block := slices.Concat(young[:d.ancestors]...)
	for _, own := range young[:d.ancestors] {
		d.young, block = append(d.young, block[:len(own)]), block[len(own):]
	}
}

// applyInverse sets out to A⁻¹·values among the informed animals, where A is the
// relationship matrix (Henderson 1976).
func (d *descent) applyInverse(out, values []float64) {
	clear(out)
	for i := range d.informed {
		deviation := (values[i] - d.midparent(values, i)) / d.mendelian[i]
		out[i] += deviation
		d.passUp(out, i, -deviation)
	}
}

// variance returns wᵀ·A·w, the variance of a weighted sum of breeding values under
// drift alone, over the additive variance.
func (d *descent) variance(weights []float64) (sum float64) {
	weights = slices.Clone(weights)
	for i := range slices.Backward(d.ids) {
		sum += weights[i] * weights[i] * d.mendelian[i]
		d.passUp(weights, i, weights[i])
	}
	return sum
}
