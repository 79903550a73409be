package model

import "github.com/darwinlab/darwinlab/internal/expr"

// The default priors of a hidden trait under partial pooling. Alone, a site may
// put a poor first year down to a trait that starts far from its optimum, on
// either side, and many sites would have too many such modes to sample. So the
// traits are taken to have settled, within a spread that the sites learn together.
const (
	startShare, startWidth = 0.2, 0.3 // that spread, against one site's own; before softplus
	kappaShare, kappaWidth = 0.7, 0.6 // kappa in the unit of its prior; before softplus
	slowestSettling        = 0.03     // rate below which a trait has not had the time
)

func startSDPrior(d *decoder, s Slot) expr.Node {
	return softplus(d.score(s).Scale(startWidth).Shift(startShare))
}

// startSpread multiplies the width of the prior of a hidden trait's first value. It
// keeps kappa times that value small too, which would stand in for a site's c0.
func (d *decoder) startSpread() expr.Node {
	if !d.Pooled {
		return d.g.Const(1)
	}
	competing := d.of(Kappa, hiddenTrait).Square().Div(d.of(W, hiddenTrait)).Scale(1 / d.Frame.Variables[0].Spread)
	return d.of(StartSD, hiddenTrait).Div(competing.Shift(1).Sqrt())
}

// startCentre is the centre of that prior.
func (d *decoder) startCentre() expr.Node {
	if !d.Pooled {
		return d.of(Optimum, hiddenTrait)
	}
	return d.of(Optimum, hiddenTrait).Add(d.settledOffset())
}

// settledOffset is σκz over the pull: the distance from the optimum at which
// competition and stabilising selection balance.
func (d *decoder) settledOffset() expr.Node {
	pull := d.pull(hiddenTrait).Square().Shift(slowestSettling * slowestSettling).Sqrt()
	return d.speed(hiddenTrait).Mul(d.of(Kappa, hiddenTrait)).Mul(d.load(0)).Div(pull)
}

// settledKappa is about the absolute value of a score. A lognormal tail would
// reach the kappa at which the trait overshoots, which many sites make a cliff.
// It is smaller for a slow trait, which would otherwise settle out of all reach.
func (d *decoder) settledKappa(score expr.Node) expr.Node {
	size := softplus(score.Scale(kappaWidth).Shift(kappaShare))
	if !d.byDefault(W, hiddenTrait) {
		return size
	}
	rate := softplus(d.scoreOf(W, hiddenTrait).Scale(returnWidth).Shift(returnCentre))
	return size.Mul(rate.Div(rate.Shift(returnCentre)).Sqrt())
}

// wanderingCost is the growth that a hidden trait loses by its own noise. Its
// variance q/(p·(2 − p)) builds up from 0, which the series' length limits.
func (d *decoder) wanderingCost() expr.Node {
	pull := d.pull(hiddenTrait)
	variance := d.of(Process, hiddenTrait).Div(pull.Mul(pull.Neg().Shift(2)).Shift(1 / d.halfLength()))
	return variance.Mul(d.of(W, hiddenTrait)).Scale(0.5)
}
