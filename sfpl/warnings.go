package sfpl

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

const (
	// maxRHat is the R-hat above which chains are held to disagree.
	maxRHat = 1.01
	// leastESS is the effective size below which R-hat and the tails are unreliable.
	leastESS = 400
)

// warnings describes what the diagnostics and the draws show to be amiss.
func (r *Result) warnings(free []int, digests []digest) []string {
	var warnings, stuck, disagreeing, few, piled []string
	highest, fewest := 0.0, math.Inf(1)
	for k, i := range free {
		d := r.Diagnostics[i]
		if digests[k].unreachable > digests[k].noise/2 {
			piled = append(piled, r.Names[i])
		}
		size := min(d.ESSBulk, d.ESSTail)
		// Diagnose takes a constant for perfectly known, which a free parameter is not.
		if d.RHat == 1 && !slices.ContainsFunc(r.Draws, func(x []float64) bool { return x[i] != r.Draws[0][i] }) {
			stuck = append(stuck, r.Names[i])
		}
		if d.RHat >= maxRHat {
			disagreeing, highest = append(disagreeing, r.Names[i]), max(highest, d.RHat)
		}
		if size < leastESS {
			few, fewest = append(few, r.Names[i]), min(fewest, size)
		}
	}
	if stuck != nil {
		warnings = append(warnings, fmt.Sprintf("no chain ever moved in %s, so R-hat and the marginals say nothing there: "+
			"the cost must be finite over a range of each free parameter, not only at whole numbers or on a constraint", list(stuck)))
	}
	if slices.Contains(r.Costs, math.Inf(1)) {
		warnings = append(warnings, "some draws lie where the cost is not finite, since Grid and Collocation interpolate it between nodes: "+
			"narrow the bounds to where it is, or use the Adaptive method")
	}
	if disagreeing != nil {
		warnings = append(warnings, fmt.Sprintf("the chains disagree about %s (R-hat up to %.3f, against a limit of %g): "+
			"do not trust the marginals; start afresh with a larger budget, which also lengthens warm-up, "+
			"or choose parameters that depend less on each other", list(disagreeing), highest, maxRHat))
	}
	if few != nil {
		warnings = append(warnings, fmt.Sprintf("there are few effective draws of %s (down to %.0f, against a wish for %d): "+
			"tails and intervals are rough; run longer", list(few), fewest, leastESS))
	}
	if math.IsNaN(r.Diagnostics[free[0]].RHat) {
		warnings = append(warnings, "there are too few draws to tell whether the chains have converged: "+
			"unless the cost is a sum of terms in one parameter each, run longer")
	}
	switch {
	case r.Repairs > 0 && r.runs[0].Method == Collocation:
		warnings = append(warnings, fmt.Sprintf("the sine series was no CDF for %d of %d conditionals, and was clipped to one: "+
			"raise Options.Nodes or D, or use the Grid method", r.Repairs, r.Conditionals))
	case r.Repairs > 0:
		warnings = append(warnings, fmt.Sprintf("the grid was too coarse for %d of %d conditionals: "+
			"raise Options.Nodes, narrow the bounds, or use the Adaptive method", r.Repairs, r.Conditionals))
	}
	if slices.ContainsFunc(r.runs, func(r *run) bool { return r.MissedModes }) {
		warnings = append(warnings, "searches kept ending at new optima, so the target may have more separate modes than were found, which R-hat cannot show: "+
			"merge runs with other seeds to compare them, or narrow the bounds to one of each set of mirror images")
	}
	warnings = append(warnings, trajectoryWarnings(r.runs)...)
	if piled != nil {
		warnings = append(warnings, fmt.Sprintf("some of the probability of %s lies closer to a bound than a float64 can, and is missing, as CDFError allows: "+
			"make the parameter its distance from that bound, or its logit", list(piled)))
	}
	if pressed := r.pressedOnWalls(free); pressed != nil {
		warnings = append(warnings, fmt.Sprintf("the density of %s is highest at a bound, and cut off there: "+
			"widen the bounds, unless that one is a true limit", list(pressed)))
	}
	if pairs := r.tradeOffs(free); pairs != nil {
		warnings = append(warnings, fmt.Sprintf("%s trade off along a ridge that runs into the walls of the box: "+
			"the cost fixes only a combination of them, and the bounds shape their marginals", strings.Join(pairs, ", and ")))
	}
	return warnings
}

// trajectoryWarnings describes what went wrong in the runs by NUTS.
func trajectoryWarnings(runs []*run) (warnings []string) {
	// Rarer divergences than this come from steep sides, which hold no mass to
	// speak of. Jumps enter where trajectories diverge, so with them only very many
	// are a fault. Saturated trajectories only slow the run.
	const rareDivergence, rareWithJumps, rareSaturation = 0.001, 0.1, 0.2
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
			harmless += rareDivergence * float64(s.Trajectories)
		}
	}
	if float64(divergences) > harmless {
		warnings = append(warnings, fmt.Sprintf("%d of %d trajectories diverged, so there is a region too narrow or too curved for the sampler, which the draws may miss: "+
			"if the model is hierarchical, write each effect as its scale times a standard normal; otherwise look for a cliff in the cost", divergences, all))
	}
	if float64(saturated) > rareSaturation*float64(all) {
		warnings = append(warnings, fmt.Sprintf("%d of %d trajectories were cut off before they turned back, so the run is slow, and may miss a long tail: "+
			"look for parameters that only trade off, and give them priors", saturated, all))
	}
	return warnings
}

// pressedOnWalls names the parameters whose density peaks at one wall. A wall
// at 0, or at 1 above one at 0, is taken to be a true limit.
func (r *Result) pressedOnWalls(free []int) (names []string) {
	for _, i := range free {
		m := r.Marginals[i]
		b, peak := m.bounds, m.Prob(m.Mode())
		lower, upper := m.Prob(b.Min)/peak, m.Prob(b.Max)/peak
		if lower > 0.8 && upper < 0.2 && b.Min != 0 || upper > 0.8 && lower < 0.2 && b.Max != 0 && b != (Interval{0, 1}) {
			names = append(names, r.Names[i])
		}
	}
	return names
}

// tradeOffs names up to three pairs of parameters that depend strongly on
// each other, and of which one roams over its whole interval.
func (r *Result) tradeOffs(free []int) (pairs []string) {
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
		return m.Quantile(0.999)-m.Quantile(0.001) > 0.9*m.bounds.width()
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
				if pairs = append(pairs, r.Names[min(i, j)]+" and "+r.Names[max(i, j)]); len(pairs) == 3 {
					return pairs
				}
			}
		}
	}
	return pairs
}
