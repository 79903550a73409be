package sfpl

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/darwinlab/darwinlab/internal/diagnostics"
	"github.com/darwinlab/darwinlab/sfpl/internal/mirror"
	"github.com/darwinlab/darwinlab/sfpl/internal/nuts"
	"github.com/darwinlab/darwinlab/sfpl/internal/run"
	"github.com/darwinlab/darwinlab/sfpl/internal/sampling"
	"github.com/darwinlab/darwinlab/sfpl/internal/target"
)

// Warning is a reason to doubt a result.
type Warning struct {
	Code WarningCode `json:"code"`
	// Parameters names all those that it concerns, or none if it is about the whole run.
	Parameters []string `json:"parameters,omitempty"`
	// Text says what is wrong and what to do, for people. Its words may change.
	Text string `json:"text"`
}

// WarningCode is the kind of a warning, for programs.
type WarningCode string

// The kinds of warning, which docs/engine.md explains.
const (
	WarnDisagree     WarningCode = "chains_disagree"
	WarnFewDraws     WarningCode = "few_draws"
	WarnStuck        WarningCode = "stuck"
	WarnImproper     WarningCode = "improper"
	WarnDivergent    WarningCode = "divergent"
	WarnSaturated    WarningCode = "saturated"
	WarnMissedModes  WarningCode = "missed_modes"
	WarnAtBound      WarningCode = "at_bound"
	WarnPrecision    WarningCode = "precision"
	WarnNotUnique    WarningCode = "not_unique"
	WarnNotFinite    WarningCode = "not_finite"
	WarnFewNodes     WarningCode = "few_nodes"
	WarnBudget       WarningCode = "budget"
	WarnCancelled    WarningCode = "cancelled"
	WarnIgnored      WarningCode = "ignored"
	WarnUnclassified WarningCode = "unclassified" // from a file that holds only the text
)

// absurd is a value that only a parameter with nothing to hold it reaches.
const absurd = 1e30

type warnings []Warning

func (w *warnings) add(code WarningCode, format string, args ...any) {
	*w = append(*w, Warning{Code: code, Text: fmt.Sprintf(format, args...)})
}

// about adds a warning if it concerns any parameter.
func (w *warnings) about(code WarningCode, parameters []string, format string, args ...any) {
	if parameters != nil {
		*w = append(*w, Warning{code, parameters, fmt.Sprintf(format, args...)})
	}
}

func sentences(cautions []Warning) (texts []string) {
	for _, w := range cautions {
		texts = append(texts, w.Text)
	}
	return texts
}

func (r *Result) setCautions(w []Warning) { r.Cautions, r.Warnings = w, sentences(w) }

// notANumber reports the points at which the cost was not a number.
func notANumber(t target.Tally) (w warnings) {
	if t.FirstNaN != nil {
		w.add(WarnNotFinite, "the cost was NaN or -Inf at %d of %d points, such as %s: "+
			"they were taken as impossible; return +Inf there if that is what you mean", t.NaNs, t.Evaluations, target.Brief(t.FirstNaN))
	}
	return w
}

// nearbyNaN returns a point beside the draws at which sampling met a NaN, or nil.
// Far from them, as where a matrix overflows, no probability is lost.
func (r *Result) nearbyNaN() []float64 {
	const margin = 0.1 // of a parameter's range
	for _, each := range r.runs {
		sampled := each.Sampled()
		if sampled.SomeNaNs == nil && sampled.FirstNaN != nil {
			return sampled.FirstNaN // an older file has no sample to judge by
		}
		for _, p := range sampled.SomeNaNs {
			near := len(p.X) == len(r.Marginals)
			for i := 0; near && i < len(p.X); i++ {
				low, high := r.Marginals[i].Quantile(0), r.Marginals[i].Quantile(1)
				near = low-margin*(high-low) <= p.X[i] && p.X[i] <= high+margin*(high-low)
			}
			if near {
				return p.X
			}
		}
	}
	return nil
}

// cautions describes what the diagnostics and the draws show to be amiss.
func (r *Result) cautions(free []int, digests []sampling.Digest) (w warnings) {
	var endless, stuck, disagreeing, few, piled []string
	highest, fewest := 0.0, math.Inf(1)
	for k, i := range free {
		d := r.Diagnostics[i]
		if digests[k].Unreachable > digests[k].Noise/2 {
			piled = append(piled, r.Names[i])
		}
		if m := r.Marginals[i]; math.IsInf(m.bounds.Width(), 1) && max(-m.Quantile(1.0/8), m.Quantile(7.0/8)) > absurd {
			endless = append(endless, r.Names[i])
		}
		size := min(d.ESSBulk, d.ESSTail)
		// Diagnose takes a constant for perfectly known, which a free parameter is not.
		if d.RHat == 1 && !slices.ContainsFunc(r.Draws, func(x []float64) bool { return x[i] != r.Draws[0][i] }) {
			stuck = append(stuck, r.Names[i])
		}
		if d.RHat >= diagnostics.MaxRHat {
			disagreeing, highest = append(disagreeing, r.Names[i]), max(highest, d.RHat)
		}
		if size < diagnostics.LeastESS {
			few, fewest = append(few, r.Names[i]), min(fewest, size)
		}
	}
	w.about(WarnImproper, endless, "the draws of %s run off towards infinity, so the density seems to have no finite total: "+
		"give each a prior or bounds", target.List(endless))
	w.about(WarnStuck, stuck, "no chain ever moved in %s, so R-hat and the marginals say nothing there: "+
		"the cost must be finite over a range of each free parameter, not only at whole numbers or on a constraint", target.List(stuck))
	if slices.Contains(r.Costs, math.Inf(1)) {
		w.add(WarnNotFinite, "some draws lie where the cost is not finite, since Grid and Collocation interpolate it between nodes: "+
			"narrow the bounds to where it is, or use the Adaptive method")
	}
	w.about(WarnDisagree, disagreeing, "the chains disagree about %s (R-hat up to %.3f, against a limit of %g): "+
		"do not trust the marginals; start afresh with a larger budget, which also lengthens warm-up, "+
		"or choose parameters that depend less on each other", target.List(disagreeing), highest, diagnostics.MaxRHat)
	w.about(WarnFewDraws, few, "there are few effective draws of %s (down to %.0f, against a wish for %d): "+
		"tails and intervals are rough; run longer", target.List(few), fewest, diagnostics.LeastESS)
	if math.IsNaN(r.Diagnostics[free[0]].RHat) {
		w.add(WarnFewDraws, "there are too few draws to tell whether the chains have converged: "+
			"unless the cost is a sum of terms in one parameter each, run longer")
	}
	switch {
	case r.Repairs > 0 && r.runs[0].Method == Collocation:
		w.add(WarnFewNodes, "the sine series was no CDF for %d of %d conditionals, and was clipped to one: "+
			"raise Options.Nodes or D, or use the Grid method", r.Repairs, r.Conditionals)
	case r.Repairs > 0:
		w.add(WarnFewNodes, "the grid was too coarse for %d of %d conditionals: "+
			"raise Options.Nodes, narrow the bounds, or use the Adaptive method", r.Repairs, r.Conditionals)
	}
	if slices.ContainsFunc(r.runs, func(r *run.Run) bool { return r.MissedModes }) {
		w.add(WarnMissedModes, "searches kept ending at new optima, so the target may have more separate modes than were found, which R-hat cannot show: "+
			"merge runs with other seeds to compare them, or narrow the bounds to one of each set of mirror images")
	}
	if slices.ContainsFunc(r.runs, func(r *run.Run) bool { return r.Mirror != nil && mirror.TooHeavy(r.Mirror) }) {
		w.add(WarnBudget, "the target has a heavier tail than warm-up saw, which the draws may miss, and the budget was too small to start again: "+
			"raise Options.MaxEvaluations, and Resume")
	}
	w = append(w, trajectoryWarnings(r.runs)...)
	w.about(WarnPrecision, piled, "some of the probability of %s lies closer to a bound than a float64 can, and is missing, as CDFError allows: "+
		"make the parameter its distance from that bound, or its logit", target.List(piled))
	pressed := r.pressedOnWalls(free)
	w.about(WarnAtBound, pressed, "the density of %s is highest at a bound, and cut off there: "+
		"widen the bounds, unless that one is a true limit", target.List(pressed))
	pairs := r.tradeOffs(free)
	var both []string
	for _, pair := range pairs {
		both = append(both, strings.Join(pair, " and "))
	}
	w.about(WarnNotUnique, slices.Compact(slices.Sorted(slices.Values(slices.Concat(pairs...)))), "%s trade off along a ridge that runs into the walls of the box: "+
		"the cost fixes only a combination of them, and the bounds shape their marginals", strings.Join(both, ", and "))
	return w
}

// trajectoryWarnings describes what went wrong in the runs by NUTS.
func trajectoryWarnings(runs []*run.Run) (w warnings) {
	// Jumps enter where trajectories diverge, so with them only very many divergences
	// are a fault. Saturated trajectories only slow the run.
	const rareWithJumps, rareSaturation = 0.1, 0.2
	var all, divergences, saturated int
	var harmless float64
	for _, r := range runs {
		s := r.NUTS
		if s == nil {
			continue
		}
		all, divergences, saturated = all+s.Trajectories, divergences+s.Divergences, saturated+s.Saturated
		if s.Jumps {
			harmless += rareWithJumps * float64(s.Trajectories)
		} else {
			harmless += nuts.RareDivergence * float64(s.Trajectories)
		}
	}
	if float64(divergences) > harmless {
		w.add(WarnDivergent, "%d of %d trajectories diverged, so there is a region too narrow or too curved for the sampler, which the draws may miss: "+
			"if the model is hierarchical, write each effect as its scale times a standard normal; otherwise look for a cliff in the cost", divergences, all)
	}
	if float64(saturated) > rareSaturation*float64(all) {
		w.add(WarnSaturated, "%d of %d trajectories were cut off before they turned back, so the run is slow, and may miss a long tail: "+
			"look for parameters that only trade off, and give them priors", saturated, all)
	}
	return w
}

// pressedOnWalls names the parameters whose density peaks at one wall. A wall
// at 0, or at 1 above one at 0, is taken to be a true limit.
func (r *Result) pressedOnWalls(free []int) (names []string) {
	for _, i := range free {
		m := r.Marginals[i]
		b, lower, upper := m.bounds, m.Prob(m.bounds.Min), m.Prob(m.bounds.Max)
		if lower > 0 || upper > 0 {
			peak := m.Prob(m.Mode())
			lower, upper = lower/peak, upper/peak
		}
		if lower > 0.8 && upper < 0.2 && b.Min != 0 || upper > 0.8 && lower < 0.2 && b.Max != 0 && b != (Interval{Min: 0, Max: 1}) {
			names = append(names, r.Names[i])
		}
	}
	return names
}

// tradeOffs names up to three pairs of parameters that depend strongly on
// each other, and of which one roams over its whole interval.
func (r *Result) tradeOffs(free []int) (pairs [][]string) {
	const (
		bins      = 6
		sample    = 2000
		mostPairs = 5000
		strong    = 0.3 // mutual information, in nats: a correlation of about 0.7
	)
	if len(r.Draws) < 400 {
		return nil
	}
	roams := func(i int) bool {
		m := r.Marginals[i]
		return m.Quantile(0.999)-m.Quantile(0.001) > 0.9*m.bounds.Width()
	}
	stride := len(r.Draws)/sample + 1
	binned, roaming := make(map[int][]int), make(map[int]bool)
	for _, i := range free {
		roaming[i] = roams(i) && r.Diagnostics[i].ESSBulk > 50
	}
	bin := func(i int) []int {
		for k := len(binned[i]) * stride; k < len(r.Draws); k += stride {
			binned[i] = append(binned[i], min(int(bins*r.Marginals[i].CDF(r.Draws[k][i])), bins-1))
		}
		return binned[i]
	}
	tried := 0
	for _, i := range free {
		if !roaming[i] {
			continue
		}
		for _, j := range free {
			if j == i || j < i && roaming[j] {
				continue
			}
			if tried++; tried > mostPairs {
				return pairs
			}
			var joint [bins][bins]float64
			var rows, columns [bins]float64
			a, b := bin(i), bin(j)
			for k := range a {
				joint[a[k]][b[k]]++
				rows[a[k]]++
				columns[b[k]]++
			}
			var information float64
			for p := range bins {
				for q, count := range joint[p] {
					if count > 0 {
						information += count / float64(len(a)) * math.Log(count*float64(len(a))/(rows[p]*columns[q]))
					}
				}
			}
			if information > strong {
				if pairs = append(pairs, []string{r.Names[min(i, j)], r.Names[max(i, j)]}); len(pairs) == 3 {
					return pairs
				}
			}
		}
	}
	return pairs
}
