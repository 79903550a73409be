package prior

import (
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/internal/expr"
)

// The default priors of a life cycle. doc.go gives them in words.
const (
	inflowWidth    = 0.5 // a class's growth at the means, in its typical changes
	sourceWidth    = 1.2 // the share of a class that comes by one passage; logit scale
	inflowSoftness = 0.03

	crowdingCentre, crowdingWidth = 0.2, 0.6
	classTrendWidth               = 0.7 // sds of the class's mean in one sd of time
	covariationWidth              = 0.6 // atanh scale
	classTurnover                 = 0.4 // about the share of a population that recruits replace in a step
)

// ratePrior is set on what counts show: that the passages into a class about
// replace it, and far less clearly what share each of them brings. Those that
// were given come first, then true survivals. The last takes what is left.
func ratePrior(d *decoder, s model.Slot) expr.Node {
	rank := func(p model.Passage) int {
		switch own := d.Slots[d.At(p.Key(), model.AllSites)]; {
		case own.Source != model.DefaultPrior:
			return 0
		case own.Max == 1:
			return 1
		}
		return 2
	}
	inflows := slices.DeleteFunc(slices.Clone(d.Cycle), func(p model.Passage) bool { return p.To != s.Other })
	all := len(inflows)
	inflows = slices.DeleteFunc(inflows, func(p model.Passage) bool { return d.At(p.Key(), model.AllSites) < 0 })
	slices.SortStableFunc(inflows, func(a, b model.Passage) int { return rank(a) - rank(b) })
	at := slices.IndexFunc(inflows, func(p model.Passage) bool { return p.Key() == s.Key })

	left := d.g.Const(1)
	for _, p := range inflows[:at] {
		left = left.Sub(d.unpacked(p).Mul(d.Conversion(p, d.get)))
	}
	positive := func(x expr.Node) expr.Node { return x.Scale(1 / inflowSoftness).Softplus().Scale(inflowSoftness) }
	share := d.score(s).Scale(sourceWidth).Logistic()
	if rank(inflows[at]) == 1 {
		return share
	}
	inflow := positive(left).Mul(share)
	if at == all-1 {
		inflow = positive(left.Shift(-1).Add(d.score(s).Scale(inflowWidth * d.Frame.Variables[s.Other].Change).Exp()))
	}
	rate := inflow.Div(d.Conversion(inflows[at], d.get))
	if s.Form == model.Logarithm {
		return rate.Log()
	}
	return rate
}

// unpacked returns a passage's rate at the means.
func (d *decoder) unpacked(p model.Passage) expr.Node {
	if p.Birth {
		return d.get(p.Key()).Exp()
	}
	return d.get(p.Key())
}

// classTrendPrior is set on a class's whole trend, of which selection at the means
// gives a part. So a trend alone is no evidence of selection.
func classTrendPrior(d *decoder, s model.Slot) expr.Node {
	return d.score(s).Scale(classTrendWidth).Sub(d.steadyResponse(s.Variable))
}

// steadyResponse is the trend that selection at the means gives a trait.
func (d *decoder) steadyResponse(trait int) expr.Node {
	if !d.Has(model.Lasting, d.Senior(trait)) {
		return d.g.Const(0) // Such a trait soon reaches its optimum.
	}
	locals := make([]expr.Node, len(d.Locals))
	for i, key := range d.Locals {
		if locals[i] = d.g.Const(0); key.Kind != model.ClassTrend {
			locals[i] = d.get(key)
		}
	}
	p := d.Bind(d.g, locals)
	t := p.Step(p.Zeros(len(d.States)), p.Zeros(d.InputCount()))
	return model.Dot(t.Response[trait], t.Forces).Scale(d.Frame.Drivers[model.TimeDriver].Scale)
}

func crowdingPrior(d *decoder, s model.Slot) expr.Node {
	return d.score(s).Scale(crowdingWidth).Shift(crowdingCentre)
}

func covariationPrior(d *decoder, s model.Slot) expr.Node {
	return d.score(s).Scale(covariationWidth).Tanh()
}
