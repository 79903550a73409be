package show

import (
	"fmt"
	"slices"
	"strings"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/internal/text"
)

// Risks says, for each scenario, population and species of a forecast, how
// likely density is to be observed below a level by the end. For whole
// animals it adds the chance of extinction if that reaches 1%, or gives that
// alone if the level is 0.
func Risks(forecast *darwinfit.Forecast, below float64) {
	if forecast == nil {
		fail(errNoForecast)
	}
	Text(risks(forecast, below)...)
}

func risks(forecast *darwinfit.Forecast, below float64) (sentences []string) {
	add := func(fan darwinfit.Fan, variable string) {
		last := len(fan.Time) - 1
		opening, whose := "The chance", text.InPopulation(fan.Population)
		if fan.Scenario != "" {
			opening = "Under “" + fan.Scenario + "”, the chance"
		}
		if group := fan.Species + fan.Class; group != "" {
			whose = " of " + group + whose
		}
		say := func(event string, p float64) {
			sentences = append(sentences, fmt.Sprintf("%s %s by %s is %s.", opening, event, text.Time(fan.Time[last]), chance(p)))
		}
		if below > 0 {
			say(fmt.Sprintf("that %s%s falls below %g at least once", variable, whose, below), fan.ChanceBelow(below)[last])
		}
		if fan.Extinct != nil && (below <= 0 || fan.Extinct[last] >= 0.01) {
			say("of extinction"+whose, fan.Extinct[last])
		}
	}
	for _, fan := range forecast.Totals {
		add(fan, "total "+fan.Variable)
	}
	for _, fan := range forecast.Fans {
		if fan.Trait < 0 {
			add(fan, fan.Variable)
		}
	}
	return sentences
}

// chance claims no more digits than a few thousand simulated futures can give.
func chance(p float64) string {
	switch {
	case p < 0.01:
		return "below 1%"
	case p > 0.99:
		return "above 99%"
	}
	return text.Percent(p)
}

// Equilibria says where a model stands still, and whether it is stable there.
func Equilibria(dynamics *darwinfit.Dynamics) {
	Text(equilibria(dynamics.Variables, dynamics.Equilibria()))
}

func equilibria(variables []string, all []darwinfit.Equilibrium) string {
	if len(all) == 0 {
		return "No equilibrium was found with a density above zero."
	}
	var sentences []string
	for _, e := range all {
		values := make([]string, len(variables))
		for v, name := range variables {
			values[v] = name + " = " + format(e.State[v])
		}
		kind := "an unstable"
		if e.Stable {
			kind = "a stable"
		}
		sentences = append(sentences, fmt.Sprintf("There is %s equilibrium at %s.", kind, text.Join(values)))
	}
	return strings.Join(sentences, " ")
}

// Bifurcations says where a diagram gains or loses a stable equilibrium, or that it never does.
func Bifurcations(diagram *darwinfit.Diagram) {
	Text(bifurcations(diagram))
}

func bifurcations(d *darwinfit.Diagram) string {
	if d == nil || len(d.Slices) == 0 {
		return "The diagram is empty."
	}
	first, last := d.Slices[0], d.Slices[len(d.Slices)-1]
	span := fmt.Sprintf("From %s = %.4g to %.4g", d.Parameter, first.Value, last.Value)
	switch {
	case len(d.Changes) == 0 && countStable(first) > 0:
		return span + ", the equilibrium never loses its stability."
	case len(d.Changes) == 0:
		return span + ", no stable equilibrium was found."
	}
	var changes []string
	for _, c := range d.Changes {
		// A change lies between two slices.
		next := 1 + slices.IndexFunc(d.Slices[1:], func(s darwinfit.Slice) bool { return s.Value >= c.Value })
		event := "lost"
		if next > 0 && countStable(d.Slices[next]) > countStable(d.Slices[next-1]) {
			event = "gained"
		}
		changes = append(changes, fmt.Sprintf("%s at %s = %.3g (%v)", event, d.Parameter, c.Value, c.Kind))
	}
	return fmt.Sprintf("%s, a stable equilibrium is %s.", span, text.Join(changes))
}

func countStable(s darwinfit.Slice) (n int) {
	for _, e := range s.Equilibria {
		if e.Stable {
			n++
		}
	}
	return n
}
