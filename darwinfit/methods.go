package darwinfit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/darwinlab/darwinlab/internal/text"
)

// Methods describes the fitted model, its priors and the estimator, in a
// paragraph for a paper's methods section. It is "" for an empty Result.
func (r *Result) Methods() string {
	r = r.orEmpty()
	m, o := r.fitted, r.Options
	if m == nil {
		return ""
	}
	var sentences []string
	say := func(when bool, format string, args ...any) {
		if when {
			sentences = append(sentences, fmt.Sprintf(format, args...))
		}
	}
	what := fmt.Sprintf("the Darwinian population model of Kwessi, with %s competition,", []string{"fixed", "relative"}[o.Competition])
	if m.Formula != nil {
		what = fmt.Sprintf("the %s model with log fitness %s", cmp.Or(m.Formula.Title, "population"), m.Formula.Source)
	}
	say(true, "We fitted %s to %s from %s.", what, text.Plural(m.Rows, "row"), text.Plural(len(m.Populations), "population"))
	say(len(m.Variables) > len(m.Densities()), "Mean traits respond to the selection gradient (Lande 1979).")
	say(m.Hidden(), "No trait was measured, so one hidden trait was estimated from the counts.")
	say(len(m.Densities()) > 1, "The growth of each of the %d species depends on the others.", len(m.Densities()))
	say(m.Drifting, "Log growth drifts as a random walk.")
	say(m.Drifting && m.OptimumMoves(), "The optimum has a linear trend (Chevin, Lande and Mace 2010), and the shocks to density and traits in one step may be correlated.")
	var effects []string
	for _, e := range m.Effects {
		d := m.Drivers[e.Driver]
		effects = append(effects, fmt.Sprintf("%s (%s, lag %d)", m.Covariates[d.Covariate], strings.Fields(string(e.On))[0], d.Lag))
	}
	say(effects != nil, "Covariates act linearly: %s.", text.Join(effects))
	say(m.Removals, "Removals were taken out after each count.")
	say(m.Individuals(), "Small counts were taken as whole animals, with demographic noise, and forecasts start from a particle filter (Gordon, Salmond and Smith 1993).")
	say(m.Pooled, "Populations were partially pooled: their sizes, optima and trends in capacity come from common distributions, and they share year effects.")
	say(!m.Pooled && len(m.Populations) > 1, "Populations share all their parameters.")
	say(m.Exact, "Measurements were taken as exact.")
	if o.Method == Transitions {
		say(true, "Parameters were estimated by weighted least squares on one-step predictions, with intervals from a normal approximation.")
	} else {
		say(!m.Complete(), "The likelihood is that of a second-order extended Kalman filter (Jazwinski 1970).")
		var given []string
		for _, name := range slices.Sorted(maps.Keys(m.Priors)) {
			given = append(given, fmt.Sprintf("%s ~ %v", name, m.Priors[name]))
		}
		say(given == nil, "Priors were darwinlab's defaults, which are built on the data's scales and shrink toward no effect.")
		say(given != nil, "Priors were %s, and otherwise darwinlab's defaults, which are built on the data's scales.", strings.Join(given, ", "))
		worst, least := 0.0, float64(len(r.draws))
		for _, p := range r.Parameters {
			if !p.Fixed {
				worst, least = max(worst, p.RHat), min(least, p.ESSBulk)
			}
		}
		say(true, "We made %d posterior draws in %s, with R-hat at most %.3f and a bulk effective sample size of at least %.0f (Vehtari et al. 2021).",
			len(r.draws), text.Plural(r.chains, "chain"), worst, least)
	}
	var held []string
	for _, name := range slices.Sorted(maps.Keys(m.Held)) {
		held = append(held, fmt.Sprintf("%s = %.6g", name, m.Held[name]))
	}
	say(held != nil, "We fixed %s.", strings.Join(held, ", "))
	say(true, "Estimates are medians with 90%% intervals. The seed was %d.", o.Seed)
	return strings.Join(sentences, " ")
}

// References returns the works that Methods cites.
func (r *Result) References() []string {
	methods := r.Methods()
	var cited []string
	for _, work := range [][2]string{
		{"Chevin", "Chevin, L.-M., Lande, R. and Mace, G. M. (2010). Adaptation, plasticity, and extinction in a changing environment. PLoS Biology 8, e1000357."},
		{"Gordon", "Gordon, N. J., Salmond, D. J. and Smith, A. F. M. (1993). Novel approach to nonlinear/non-Gaussian Bayesian state estimation. IEE Proceedings F 140, 107–113."},
		{"Jazwinski", "Jazwinski, A. H. (1970). Stochastic Processes and Filtering Theory. Academic Press."},
		{"Kwessi", "Kwessi, E. On Using Relative Information to Estimate Traits in a Darwinian Evolution Population Dynamics."},
		{"Lande 1979", "Lande, R. (1979). Quantitative genetic analysis of multivariate evolution, applied to brain:body size allometry. Evolution 33, 402–416."},
		{"Vehtari", "Vehtari, A., Gelman, A., Simpson, D., Carpenter, B. and Bürkner, P.-C. (2021). Rank-normalization, folding, and localization. Bayesian Analysis 16, 667–718."},
	} {
		if strings.Contains(methods, work[0]) {
			cited = append(cited, work[1])
		}
	}
	return cited
}
