package prior

import (
	"math"

	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/internal/expr"
)

// unmeasured reports that the first value of some trait is a parameter.
func (d *decoder) unmeasured() bool {
	return d.At(model.Key{Kind: model.Start, Variable: model.HiddenTrait}, 0) >= 0
}

// settled reports that sites draw those first values from one distribution.
func (d *decoder) settled() bool { return d.Has(model.StartSD, model.HiddenTrait) }

// hiddenOffset returns how far competition carries a hidden trait from its
// optimum within the series, and the steps for which the trait remembers.
func (d *decoder) hiddenOffset() (offset, memory expr.Node) {
	memory = d.pull(model.HiddenTrait).Shift(1 / d.halfLength()).Inverse()
	if d.settled() {
		return d.settledOffset(), memory
	}
	return d.speed(model.HiddenTrait).Mul(d.of(model.Kappa, model.HiddenTrait)).Mul(d.load(0)).Mul(memory), memory
}

// halfLength is half the steps of a population, on average.
func (d *decoder) halfLength() float64 { return float64(d.Span()) / float64(2*len(d.Populations)) }

// hiddenCost is the model's own rough idea of what a hidden trait costs in growth.
func (d *decoder) hiddenCost() expr.Node {
	squares := d.g.Const(0)
	for site := range d.Populations {
		squares = squares.Add(d.value(d.At(model.Key{Kind: model.Start, Variable: model.HiddenTrait}, site)).Sub(d.startCentre()).Square())
	}
	offset, memory := d.hiddenOffset()
	fading := squares.Mul(memory).Scale(1 / (d.halfLength() * float64(len(d.Populations))))
	return d.of(model.W, model.HiddenTrait).Mul(offset.Square().Add(fading)).Scale(0.5)
}

// startPrior puts (θ−μ)/w at about the square root of the spread of density.
func startPrior(d *decoder, s model.Slot) expr.Node {
	return d.startCentre().Add(d.score(s).Mul(d.startSpread()).Scale(math.Sqrt(d.Frame.Variables[0].Spread)).Div(d.of(model.W, s.Variable).Sqrt()))
}

// The default priors of a hidden trait under partial pooling. Alone, a site may
// put a poor first year down to a trait that starts far from its optimum, on
// either side, and many sites would have too many such modes to sample. So the
// traits are taken to have settled, within a spread that the sites learn together.
const (
	startShare, startWidth = 0.2, 0.3 // that spread, against one site's own; before softplus
	kappaShare, kappaWidth = 0.7, 0.6 // kappa in the unit of its prior; before softplus
	slowestSettling        = 0.03     // rate below which a trait has not had the time
)

func startSDPrior(d *decoder, s model.Slot) expr.Node {
	return softplus(d.score(s).Scale(startWidth).Shift(startShare))
}

// startSpread multiplies the width of the prior of a hidden trait's first value. It
// keeps kappa times that value small too, which would stand in for a site's c0.
func (d *decoder) startSpread() expr.Node {
	if !d.settled() {
		return d.g.Const(1)
	}
	competing := d.of(model.Kappa, model.HiddenTrait).Square().Div(d.of(model.W, model.HiddenTrait)).Scale(1 / d.Frame.Variables[0].Spread)
	return d.of(model.StartSD, model.HiddenTrait).Div(competing.Shift(1).Sqrt())
}

// startCentre is the centre of that prior.
func (d *decoder) startCentre() expr.Node {
	if !d.settled() {
		return d.of(model.Optimum, model.HiddenTrait)
	}
	return d.of(model.Optimum, model.HiddenTrait).Add(d.settledOffset())
}

// settledOffset is σκz over the pull: the distance from the optimum at which
// competition and stabilising selection balance.
func (d *decoder) settledOffset() expr.Node {
	pull := d.pull(model.HiddenTrait).Square().Shift(slowestSettling * slowestSettling).Sqrt()
	return d.speed(model.HiddenTrait).Mul(d.of(model.Kappa, model.HiddenTrait)).Mul(d.load(0)).Div(pull)
}

// settledKappa is about the absolute value of a score. A lognormal tail would
// reach the kappa at which the trait overshoots, which many sites make a cliff.
// It is smaller for a slow trait, which would otherwise settle out of all reach.
func (d *decoder) settledKappa(score expr.Node) expr.Node {
	size := softplus(score.Scale(kappaWidth).Shift(kappaShare))
	if !d.byDefault(model.W, model.HiddenTrait) {
		return size
	}
	rate := softplus(d.scoreOf(model.W, model.HiddenTrait).Scale(returnWidth).Shift(returnCentre))
	return size.Mul(rate.Div(rate.Shift(returnCentre)).Sqrt())
}

// wanderingCost is the growth that a hidden trait loses by its own noise. Its
// variance q/(p·(2 − p)) builds up from 0, which the series' length limits.
func (d *decoder) wanderingCost() expr.Node {
	pull := d.pull(model.HiddenTrait)
	variance := d.of(model.Process, model.HiddenTrait).Div(pull.Mul(pull.Neg().Shift(2)).Shift(1 / d.halfLength()))
	return variance.Mul(d.of(model.W, model.HiddenTrait)).Scale(0.5)
}
