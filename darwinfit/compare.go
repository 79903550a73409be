package darwinfit

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/filter"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/darwinfit/internal/posterior"
	"github.com/darwinlab/darwinlab/darwinfit/internal/predict"
	"github.com/darwinlab/darwinlab/darwinfit/internal/verdict"
	"github.com/darwinlab/darwinlab/darwinfit/internal/warning"
	"github.com/darwinlab/darwinlab/internal/text"
)

// Comparison answers "is evolution needed?".
type Comparison struct {
	// Rivals holds the model that the options ask for, and then its rivals.
	Rivals []Rival

	// LogBayesFactor is the log of how many times better the models that link
	// trait and density predict the data, on average, than the better of those
	// that do not. It is NaN if no rival has such a link.
	LogBayesFactor, LogBayesFactorError float64

	// Linked reports that the data show such a link: the Bayes factor exceeds
	// 3 by more than twice its error, even without the worst outlier if there
	// is one, and their shocks within a step are not correlated. False does not
	// mean that there is none.
	Linked bool

	// Conclusion is the answer in a sentence or two.
	Conclusion string

	// Warnings says what should not be trusted.
	Warnings []string
	// Cautions holds the same, each with its code.
	Cautions []Caution

	// Sites splits the forecast scores by population, if there are several.
	Sites []SiteScores
}

// Rival is one model of a Comparison.
type Rival struct {
	Name, Meaning string

	// LogEvidence is relative to the best model's, so at most 0. Its error is
	// that of sampling.
	LogEvidence, LogEvidenceError float64

	// Score is the log density of the later half of the data when each time is
	// forecast from its past, relative to the best model's. Its error is the
	// standard error of that difference over the times. Both are NaN for a
	// series of 13 times or fewer.
	Score, ScoreError float64

	// Probability is the model's share of all the evidence.
	Probability float64
}

// Compare fits the Darwinian model beside its simpler rivals: the model without
// each link between trait and density, Ricker's model with a trait that drifts on
// its own, and a random walk. With covariates it adds the environment alone and
// plasticity alone, and with counts alone the named models. A model given as
// o.Fitness comes first. The rivals share the priors and the fixed values of the
// parameters that they keep. It costs about ten fits.
//
// The evidence comes first, and the scores take longer. If ctx is cancelled
// between the two, Compare returns ctx's error with all but the scores.
//
// A rival that the data or the fixed values make the same as another is left out. For
// the scores, draws are reweighted as each time arrives, and the model is refitted when
// fewer than a fifth of them are effective. With several sites that is at most times,
// since each new year's effect is unknown.
func Compare(ctx context.Context, s Series, o Options) (*Comparison, error) {
	if ctx == nil {
		return nil, errNoContext
	}
	d, m, err := prepareFor("a comparison of models", s, o)
	if err != nil {
		return nil, err
	}
	w, err := d.weigh(ctx, m)
	if err != nil {
		return nil, exported(err)
	}
	c := newComparison(w)
	if c.Linked {
		if err := c.challenge(ctx, d, m, w); err != nil {
			return nil, err
		}
	}
	return c, exported(c.score(ctx, d, w))
}

// weighShare is the part of Compare's work that the evidence takes.
const weighShare = 0.4

// weigh samples a model and each of its rivals.
func (d design) weigh(ctx context.Context, m *model.Model) (*verdict.Weighing, error) {
	rivals, err := m.Rivals()
	if err != nil {
		return nil, err
	}
	done := 0.0
	return verdict.Weigh(ctx, rivals, func(ctx context.Context, r model.Rival) (*posterior.Run, error) {
		done++
		defer d.options.report("evidence", weighShare*done/float64(len(rivals)))
		return posterior.SampleRoughly(ctx, filter.New(r.Model), d.options.roughGoal())
	})
}

// weighWithout is weigh with nothing observed at one moment.
func (d design) weighWithout(ctx context.Context, m *model.Model, odd census.Moment) (*verdict.Weighing, error) {
	rest, err := d.arrange(d.series.table().Without(odd))
	if err == nil {
		m, err = m.Of(rest)
	}
	if err != nil {
		return nil, err
	}
	d.options.Progress = nil
	return d.weigh(ctx, m)
}

func (c *Comparison) warn(w warning.Warning) {
	c.Warnings, c.Cautions = append(c.Warnings, w.Text), append(c.Cautions, cautionOf(w))
}

func newComparison(w *verdict.Weighing) *Comparison {
	c := new(Comparison)
	best, total := floats.Max(w.Evidence), floats.LogSumExp(w.Evidence)
	for i, r := range w.Rivals {
		c.Rivals = append(c.Rivals, Rival{Name: r.Name, Meaning: r.Meaning, Score: math.NaN(), ScoreError: math.NaN(),
			LogEvidence: w.Evidence[i] - best, LogEvidenceError: w.Runs[i].LogEvidenceError, Probability: math.Exp(w.Evidence[i] - total)})
	}
	for _, r := range w.Unsound() {
		c.warn(warning.Unconverged.Say("The chains of the %s model did not converge, so its evidence cannot be trusted.", r.Name))
	}
	c.LogBayesFactor, c.LogBayesFactorError = w.LogBayesFactor()
	c.Linked, c.Conclusion = w.Conclude()
	return c
}

// challenge withdraws a link that rests on one outlier.
func (c *Comparison) challenge(ctx context.Context, d design, m *model.Model, w *verdict.Weighing) error {
	odd, found := w.OddRow()
	if !found {
		return nil
	}
	// A series that is too poor to fit without that row shows no link either.
	without, err := d.weighWithout(ctx, m, odd)
	if poor := new(census.Fault); err != nil && !errors.As(err, &poor) {
		return err
	} else if err != nil || !without.ShowsLink() {
		c.Linked, c.Conclusion = false, w.OnOneRow(w.Runs[0].Filter.List([]census.Moment{odd}))
	}
	return nil
}

// score adds the rivals' out-of-sample scores to c.
func (c *Comparison) score(ctx context.Context, d design, w *verdict.Weighing) error {
	const refitBelow = 0.2
	scores, totals := make([][]float64, len(w.Rivals)), make([]float64, len(w.Rivals))
	sites := siteTally{}
	for i, r := range w.Rivals {
		progress := func(share float64) {
			d.options.report("forecast scores", weighShare+(1-weighShare)*(float64(i)+share)/float64(len(w.Rivals)))
		}
		progress(0)
		roll := predict.Roll{Fit: d.refit(r.Model), RefitBelow: refitBelow, Seed: d.options.Seed, Progress: progress, Scored: sites.of(i)}
		all, warnings, err := roll.Run(ctx, w.Runs[i].Filter.Census)
		if err != nil {
			return err
		}
		for _, own := range warnings {
			c.warn(own.Code.Say("%s: %s", r.Name, own.Text))
		}
		scores[i] = all
	}
	// Only the times that every rival forecast can be compared.
	common := func(at int) bool {
		return !slices.ContainsFunc(scores, func(s []float64) bool { return math.IsNaN(s[at]) })
	}
	kept := make([][]float64, len(scores))
	for i := range scores {
		kept[i] = draws.Pick(scores[i], common)
		totals[i] = floats.Sum(kept[i])
	}
	c.Sites = sites.scores(w.Runs[0].Filter.Census, len(w.Rivals), common)
	best := kept[floats.MaxIdx(totals)]
	for i := 0; i < len(c.Rivals) && len(best) > 1; i++ {
		differences := floats.SubTo(make([]float64, len(best)), kept[i], best)
		c.Rivals[i].Score, c.Rivals[i].ScoreError = floats.Sum(differences), stat.StdDev(differences, nil)*math.Sqrt(float64(len(best)))
	}
	return nil
}

// Table returns the rivals as rows of text, the header first.
func (c *Comparison) Table() [][]string {
	if c == nil {
		return nil
	}
	rows := [][]string{{"model", "log evidence", "probability", "forecast score", "meaning"}}
	withError := func(v, err float64, decimals int) string {
		if math.IsNaN(v) {
			return "none"
		}
		return text.Fixed(v, decimals) + " ± " + text.Fixed(err, decimals)
	}
	for _, r := range c.Rivals {
		rows = append(rows, []string{r.Name, withError(r.LogEvidence, r.LogEvidenceError, 2),
			text.Percent(r.Probability), withError(r.Score, r.ScoreError, 1), r.Meaning})
	}
	return rows
}

// String returns the table of rivals and the conclusion.
func (c *Comparison) String() string {
	if c == nil {
		return "<nil>"
	}
	question := "Is evolution needed?"
	if len(c.Rivals) > 0 && c.Rivals[0].Name != "Darwinian" {
		question = "Which model do the data favour?"
	}
	var p text.Page
	p.Table(question+" Evidence and score are relative to the best model's, which is 0.", c.Table())
	addSiteTable(&p, "The forecast scores of each site alone, relative to its best:", c.SiteTable())
	p.WriteString("\n")
	p.Paragraph("", c.Conclusion)
	p.List("Warnings", c.Warnings)
	return p.String()
}

// SiteScores says how well each rival of a Comparison forecast one population.
type SiteScores struct {
	Population string
	// Scores is Rival.Score for this population's rows alone, in the order of the
	// rivals and relative to the best. The populations' scores need not add up to
	// the rival's, which also rewards knowing how they vary together.
	Scores []float64
}

// siteTally holds the rivals' scores by population, rival and origin.
type siteTally map[[2]int]map[int]float64

func (t siteTally) of(rival int) func(origin, population int, score float64) {
	return func(origin, population int, score float64) {
		key := [2]int{population, rival}
		if t[key] == nil {
			t[key] = map[int]float64{}
		}
		t[key][origin] = score
	}
}

// scores sums over the origins that count. A population with none is left out.
func (t siteTally) scores(c *census.Census, rivals int, counts func(origin int) bool) (all []SiteScores) {
	origins := len(predict.Origins(c))
	for site := 0; site < len(c.Populations) && len(c.Populations) > 1; site++ {
		sums, scored := make([]float64, rivals), false
		for origin := range origins {
			for rival := 0; rival < rivals && counts(origin); rival++ {
				score, found := t[[2]int{site, rival}][origin]
				sums[rival], scored = sums[rival]+score, scored || found
			}
		}
		if scored {
			floats.AddConst(-floats.Max(sums), sums)
			all = append(all, SiteScores{c.Populations[site].Name, sums})
		}
	}
	return all
}

// SiteTable returns Sites as rows of text, the header first, or nil if there are none.
func (c *Comparison) SiteTable() [][]string {
	if c == nil || c.Sites == nil {
		return nil
	}
	rows := [][]string{{"population"}}
	for _, r := range c.Rivals {
		rows[0] = append(rows[0], r.Name)
	}
	for _, s := range c.Sites {
		row := []string{s.Population}
		for _, score := range s.Scores {
			row = append(row, text.Fixed(score, 1))
		}
		rows = append(rows, row)
	}
	return rows
}
