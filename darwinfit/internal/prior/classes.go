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
// were given, and true survivals, come first. The others divide what is left by
// stick-breaking, about the shares at which their rates would be equal.
func ratePrior(d *decoder, s model.Slot) expr.Node {
	if s.Max == 1 {
		return d.score(s).Scale(sourceWidth).Logistic()
	}
	var open []model.Slot
	var sizes []expr.Node // of their sources, against the class
	left, later, typed := d.g.Const(1), d.g.Const(0), false
	for _, p := range d.Cycle {
		switch at, size := d.At(p.Key(), model.AllSites), d.Conversion(p, d.get); {
		case p.To != s.Other:
		case at < 0:
			later, typed = later.Add(size), true
		case d.Slots[at].Source != model.DefaultPrior || d.Slots[at].Max == 1:
			left = left.Sub(d.unpacked(p).Mul(size))
		default:
			open, sizes = append(open, d.Slots[at]), append(sizes, size)
		}
	}
	// The last needs no share, so its coordinate is the whole inflow, unless a formula takes the rest.
	shares := len(open)
	if !typed {
		shares--
		left = left.Shift(-1).Add(d.score(open[shares]).Scale(inflowWidth * d.Frame.Variables[s.Other].Change).Exp())
	}
	inflow := left.Scale(1 / inflowSoftness).Softplus().Scale(inflowSoftness)
	own := slices.IndexFunc(open, func(other model.Slot) bool { return other.Key == s.Key })
	for i := range min(own+1, shares) {
		others := later
		for _, size := range sizes[i+1:] {
			others = others.Add(size)
		}
		logit := d.score(open[i]).Scale(sourceWidth).Add(sizes[i].Div(others).Log())
		if i < own {
			logit = logit.Neg()
		}
		inflow = inflow.Mul(logit.Logistic())
	}
	rate := inflow.Div(sizes[own])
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
	if d.responses == nil {
		locals := make([]expr.Node, len(d.Locals))
		for i, key := range d.Locals {
			if locals[i] = d.g.Const(0); key.Kind != model.ClassTrend {
				locals[i] = d.get(key)
			}
		}
		p := d.Bind(d.g, locals)
		t := p.Step(p.Zeros(len(d.States)), p.Zeros(d.InputCount()))
		d.responses = model.Respond(t.Response, t.Forces)
	}
	return d.responses[trait].Scale(d.Frame.Drivers[model.TimeDriver].Scale)
}

func crowdingPrior(d *decoder, s model.Slot) expr.Node {
	return d.score(s).Scale(crowdingWidth).Shift(crowdingCentre)
}

func covariationPrior(d *decoder, s model.Slot) expr.Node {
	return d.score(s).Scale(covariationWidth).Tanh()
}
