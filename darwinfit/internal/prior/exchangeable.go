package prior

import (
	"math"

	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/internal/expr"
)

// A guess is what the data roughly say of one member of a family. It only shapes
// the sampler's coordinates: a poor one slows a fit, but changes no result.
type guess struct {
	// centre estimates the member's deviation, and precision is 1/variance of that.
	centre, precision expr.Node
	// count is the number of observations behind it.
	count float64
}

// A family holds the deviations of exchangeable sites or years.
type family struct {
	deviations map[int]expr.Node // by slot
	// mean is their mean, weighted by the observations, if other parameters make
	// up for it. Otherwise it is 0.
	mean expr.Node
}

func (d *decoder) newFamily(slots []int, deviations []expr.Node, guesses []guess, absorbed bool) *family {
	f := &family{deviations: map[int]expr.Node{}, mean: d.g.Const(0)}
	for i, at := range slots {
		f.deviations[at] = deviations[i]
	}
	if weights := d.weights(guesses); absorbed && weights != nil {
		f.mean = model.Dot(weights, deviations)
	}
	return f
}

// weights returns each member's share of the observations, or nil if there are none.
func (d *decoder) weights(guesses []guess) (weights []expr.Node) {
	var total float64
	for _, h := range guesses {
		total += h.count
	}
	for i := 0; i < len(guesses) && total > 0; i++ {
		weights = append(weights, d.g.Const(guesses[i].count/total))
	}
	return weights
}

func mean(g *expr.Graph, values []expr.Node) expr.Node {
	sum := g.Const(0)
	for _, v := range values {
		sum = sum.Add(v)
	}
	return sum.Scale(1 / float64(max(len(values), 1)))
}

// exchangeable returns independent standard normal scores, for deviations whose sd is tau.
//
// Each coordinate is a deviation standardised by the posterior that its guess alone
// would give. That is the centred form where the data are strong, and the
// non-centred one where they are weak (Papaspiliopoulos, Roberts and Sköld 2007).
//
// With absorbed, the caller takes the family's mean out of another parameter. The
// data then say nothing about that mean, which gets a direction of its own.
func (d *decoder) exchangeable(slots []int, tau expr.Node, guesses []guess, absorbed bool) []expr.Node {
	scores, centres, widths := make([]expr.Node, len(slots)), make([]expr.Node, len(slots)), make([]expr.Node, len(slots))
	for i, h := range guesses {
		if d.fromPrior || h.count == 0 {
			h.centre, h.precision = d.g.Const(0), d.g.Const(0)
		}
		left := tau.Square().Mul(h.precision).Shift(1).Inverse() // of the prior's variance
		scores[i], centres[i], widths[i] = d.inputs[slots[i]], tau.Mul(h.precision).Mul(left).Mul(h.centre), left.Sqrt()
		d.cost = d.cost.Sub(widths[i].Log())
	}
	if weights := d.weights(guesses); absorbed && weights != nil && !d.fromPrior {
		d.freeMean(scores, centres, widths, weights)
	} else {
		for i, z := range scores {
			scores[i] = centres[i].Add(widths[i].Mul(z))
		}
	}
	for _, score := range scores {
		d.cost = d.cost.Add(model.NormalCost(score))
	}
	return scores
}

// freeMean turns the coordinates z into scores s whose mean alone follows the
// prior. With R the diagonal of the widths, and e the unit vector along R·weights,
//
//	u = centres + R·(z − e·eᵀz)      s = u − mean(u) + eᵀz/√n
//
// The Jacobian is det R/(√n·|R·weights|), of which the caller has counted det R.
func (d *decoder) freeMean(z, centres, widths, weights []expr.Node) {
	n, along := float64(len(z)), make([]expr.Node, len(z))
	for i, width := range widths {
		along[i] = width.Mul(weights[i])
	}
	length := model.Dot(along, along).Sqrt()
	level := model.Dot(along, z).Div(length)
	for i := range z {
		z[i] = centres[i].Add(widths[i].Mul(z[i].Sub(along[i].Mul(level.Div(length)))))
	}
	shift := level.Scale(1 / math.Sqrt(n)).Sub(mean(d.g, z))
	for i := range z {
		z[i] = z[i].Add(shift)
	}
	d.cost = d.cost.Add(length.Scale(math.Sqrt(n)).Log())
}

// members returns the slots that keep accepts and that have their default
// prior, and whether that is all of them.
func (d *decoder) members(keep func(model.Slot) bool) (slots []int, all bool) {
	all = true
	for at, s := range d.Slots {
		if keep(s) && d.NamedAt(at) {
			all = false
		} else if keep(s) {
			slots = append(slots, at)
		}
	}
	return slots, all
}
