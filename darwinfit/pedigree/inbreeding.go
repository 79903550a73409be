package pedigree

import (
	"context"
	"slices"
)

// findMendelian works out the Mendelian variances, which the parents' inbreeding
// lowers. A parent's inbreeding is half the relationship of its own parents. Each
// father's relationships are one product with A = T·D·Tᵀ (Colleau 2002), taken
// over only those ancestors that matter (Sargolzaei, Iwaisaki and Colleau 2005).
func (d *descent) findMendelian(ctx context.Context) error {
	none := int32(len(d.ids))
	isParent := make([]bool, none+1)
	for _, own := range d.parents {
		isParent[own[0]], isParent[own[1]] = true, true
	}
	young := make([][]int32, none+1) // of each father, that are parents and may be inbred
	for i, own := range d.parents {
		if isParent[i] && own[0] != none {
			young[own[1]] = append(young[own[1]], int32(i))
		}
	}
	inbreeding, flow, related := d.vector(), d.vector(), d.vector()
	inbreeding[none] = -1
	d.mendelian = make([]float64, none)
	walk := ancestry{descent: d, visited: make([]int32, none+1)}
	for father := range none {
		// The fathers of his parents came before him, so his parents' inbreeding is known.
		d.mendelian[father] = max((1-d.midparent(inbreeding, int(father)))/2, leastMendelian)
		if young[father] == nil {
			continue
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		walk.restart()
		walk.add(father)
		flow[father] = 1
		for _, i := range slices.Backward(walk.found) {
			d.passUp(flow, int(i), flow[i])
		}
		own := len(walk.found)
		for _, i := range young[father] {
			walk.add(d.parents[i][0])
		}
		for k, i := range walk.found {
			related[i] = d.midparent(related, int(i))
			if k < own {
				related[i] += d.mendelian[i] * flow[i]
				flow[i] = 0
			}
		}
		for _, i := range young[father] {
			inbreeding[i] = related[d.parents[i][0]] / 2
		}
	}
	return nil
}

// leastMendelian keeps a line that has been selfed for very long from having no variance at all.
const leastMendelian = 1e-6

// An ancestry gathers some animals and all their ancestors, with parents first.
type ancestry struct {
	*descent
	found   []int32
	visited []int32 // the round in which each animal was last found
	round   int32
}

func (a *ancestry) restart() {
	a.found = a.found[:0]
	a.round++
	a.visited[len(a.ids)] = a.round
}

func (a *ancestry) add(i int32) {
	if a.visited[i] == a.round {
		return
	}
	a.visited[i] = a.round
	a.add(a.parents[i][0])
	a.add(a.parents[i][1])
	a.found = append(a.found, i)
}
