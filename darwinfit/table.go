package darwinfit

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/darwinfit/internal/warning"
	"github.com/darwinlab/darwinlab/internal/text"
)

// cannotTell stands in a table for the numbers of what is Unbounded.
const cannotTell = "the data cannot tell"

// Table returns the parameters as rows of text, the header first. Those of single
// sites are left to [Result.SiteTable].
func (r *Result) Table() [][]string {
	r = r.orEmpty()
	rows := [][]string{{"parameter", "estimate", "90% interval", "learned", "R-hat", "ESS", "meaning"}}
	errors := []string{"standard error"}
	for i, p := range r.Parameters {
		if r.siteOf(i) != model.AllSites {
			continue
		}
		row := []string{p.Name, p.words().Centre(), p.words().Interval(), text.Percent(p.Learned), text.Fixed(p.RHat, 3), text.Fixed(p.ESSBulk, 0), r.mark(p.Name) + p.Meaning}
		se := strconv.FormatFloat(p.SE, 'g', 2, 64)
		if p.Fixed {
			copy(row[1:], []string{strconv.FormatFloat(p.Median, 'g', 6, 64), "fixed", "", "", ""})
			se = ""
		} else if p.Unbounded {
			row[1], row[2], se = "", cannotTell, ""
		}
		rows, errors = append(rows, row), append(errors, se)
	}
	for i := 0; i < len(rows) && r.Options.Method == Transitions; i++ {
		rows[i] = slices.Replace(rows[i], 3, 6, errors[i])
	}
	return rows
}

// siteOf returns the one of several sites to which the i-th parameter belongs, or model.AllSites.
func (r *Result) siteOf(i int) int {
	if r.fitted == nil || len(r.fitted.Populations) == 1 || i >= len(r.slots) {
		return model.AllSites
	}
	return r.fitted.Slots[r.slots[i]].Site
}

// SiteTable returns each site's own parameters as a row of text, the header first,
// or nil if no parameter belongs to one site.
func (r *Result) SiteTable() [][]string {
	r = r.orEmpty()
	var names []string
	cells := map[[2]int]string{} // by site and column
	for i, p := range r.Parameters {
		site := r.siteOf(i)
		if site == model.AllSites {
			continue
		}
		label := r.fitted.Populations[site].Name
		name, found := strings.CutSuffix(p.Name, "@"+label)
		if !found { // as in start[hidden,SITE]
			name = strings.Replace(p.Name, ","+label+"]", "]", 1)
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
		cell := p.words().Words()
		if p.Unbounded {
			cell = cannotTell
		}
		cells[[2]int{site, slices.Index(names, name)}] = cell
	}
	if names == nil {
		return nil
	}
	rows := [][]string{append([]string{"population"}, names...)}
	for site, p := range r.fitted.Populations {
		row := []string{p.Name}
		for j := range names {
			row = append(row, cells[[2]int{site, j}])
		}
		rows = append(rows, row)
	}
	return rows
}

// markWords returns what the table says for a kind of mark, or "" for one that concerns no parameter.
func markWords(c Caution) string {
	return map[warning.Code]string{warning.Unlearned: "[prior]", warning.TradeOff: "[trade-off]", warning.FarOptimum: "[extrapolated]"}[warning.Code(c.Code)]
}

// mark returns a parameter's first mark, and a space.
func (r *Result) mark(name string) string {
	if i := slices.IndexFunc(r.Marks, func(c Caution) bool { return slices.Contains(c.Parameters, name) }); i >= 0 {
		return markWords(r.Marks[i]) + " "
	}
	return ""
}

// Legend returns the notes that explain the table's marks.
func (r *Result) Legend() (notes []string) {
	marked := false
	for _, c := range r.orEmpty().Marks {
		if marked = marked || markWords(c) != ""; markWords(c) == "" {
			notes = append(notes, c.Text)
		}
	}
	if marked {
		notes = append(notes, "Do not report a marked parameter: it stays near its [prior], is known only in a [trade-off] with another, "+
			"or is [extrapolated] far beyond the traits that were seen.")
	}
	return notes
}

// String returns the table of parameters, with the notes and warnings, and then that of the sites.
func (r *Result) String() string {
	r = r.orEmpty()
	if r.fitted == nil {
		return errNotFitted.Error()
	}
	var p text.Page
	p.Table(r.title(), r.Table())
	p.List("Notes", slices.Concat(r.Notes, r.Legend()))
	p.List("Warnings", r.Warnings)
	if rows := r.SiteTable(); rows != nil {
		p.WriteString("\n")
		p.Table("Each site's own parameters, with their 90% intervals:", rows)
	}
	return p.String()
}

// title says which model was fitted to what, and how.
func (r *Result) title() string {
	f := r.fitted
	var variables, settings []string
	for _, v := range f.Variables[:f.Measured()] {
		variables = append(variables, v.Title())
	}
	extent := text.Plural(f.Span(), "step") + " in " + text.Plural(len(f.Populations), "population")
	if times := f.Populations[0].Time; len(f.Populations) == 1 {
		extent = fmt.Sprintf("%s %s to %s", f.TimeName, f.Date(times[0]), f.Date(times[len(times)-1]))
	}
	for _, t := range f.Terms {
		if t.Setting != "" {
			settings = append(settings, t.Setting)
		}
	}
	how := "posterior of " + text.Plural(len(r.draws), "draw")
	if r.Options.Method == Transitions {
		how = "least squares on the transitions"
	}
	return fmt.Sprintf("%s of %s, %s: %s. It uses %s at %s.", f.Title, text.Join(variables), extent, strings.Join(append(settings, how), ", "),
		text.Plural(f.Rows, "row"), text.Plural(len(f.Times()), "time"))
}

// Methods describes the fitted model, its priors and the estimator, in a
// paragraph for a paper's methods section. It is "" for an empty Result.
func (r *Result) Methods() string {
	sentences, _ := r.methods()
	return strings.Join(sentences, " ")
}

// References returns the works that Methods cites.
func (r *Result) References() []string {
	_, cited := r.methods()
	return slices.Compact(slices.Sorted(slices.Values(cited)))
}

// The works that the estimators come from.
const (
	gordon    = "Gordon, N. J., Salmond, D. J. and Smith, A. F. M. (1993). Novel approach to nonlinear/non-Gaussian Bayesian state estimation. IEE Proceedings F 140, 107–113."
	jazwinski = "Jazwinski, A. H. (1970). Stochastic Processes and Filtering Theory. Academic Press."
	vehtari   = "Vehtari, A., Gelman, A., Simpson, D., Carpenter, B. and Bürkner, P.-C. (2021). Rank-normalization, folding, and localization. Bayesian Analysis 16, 667–718."
)

func (r *Result) methods() (sentences, cited []string) {
	r = r.orEmpty()
	m, o := r.fitted, r.Options
	if m == nil {
		return nil, nil
	}
	say := func(when bool, format string, args ...any) {
		if when {
			sentences = append(sentences, fmt.Sprintf(format, args...))
		}
	}
	say(true, "We fitted %s to %s from %s.", m.Description, text.Plural(m.Rows, "row"), text.Plural(len(m.Populations), "population"))
	for _, t := range m.Terms {
		say(t.Method != "", "%s", t.Method)
		cited = append(cited, t.Cites...)
	}
	if m.Individuals() {
		say(true, "Small counts were taken as whole animals, with demographic noise, and forecasts start from a particle filter (Gordon, Salmond and Smith 1993).")
		say(!m.Stepwise, "That filter also reweighted the draws of the parameters.")
		cited = append(cited, gordon)
	}
	say(len(m.Populations) > 1 && !slices.ContainsFunc(m.Slots, model.Slot.Hierarchical), "Populations share all their parameters.")
	var given, held []string
	for _, s := range m.Slots {
		if s.HasPrior() {
			given = append(given, fmt.Sprintf("%s ~ %v", s.Name, s.Prior))
		} else if s.Held() {
			held = append(held, fmt.Sprintf("%s = %.6g", s.Name, s.Value))
		}
	}
	say(m.Exact, "Measurements were taken as exact.")
	if o.Method == Transitions {
		say(true, "Parameters were estimated by weighted least squares on one-step predictions, with intervals from a normal approximation.")
	} else {
		if cited = append(cited, vehtari); !m.Known() {
			say(true, "The likelihood is that of a second-order extended Kalman filter (Jazwinski 1970).")
			cited = append(cited, jazwinski)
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
	say(held != nil, "We fixed %s.", strings.Join(held, ", "))
	say(true, "Estimates are medians with 90%% intervals. The seed was %d.", o.Seed)
	return sentences, cited
}
