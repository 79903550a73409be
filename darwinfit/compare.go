package darwinfit

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// Comparison answers "is evolution needed?".
type Comparison struct {
	// Rivals holds the Darwinian model and then its simpler rivals.
	Rivals []Rival

	// LogBayesFactor is the log of how many times better the models that link
	// trait and density predict the data, on average, than the better of those
	// that do not.
	LogBayesFactor, LogBayesFactorError float64

	// Linked reports that the data show such a link: the Bayes factor exceeds
	// 3 by more than twice its error, even without the worst outlier if there
	// is one. False does not mean that there is none.
	Linked bool

	// Conclusion is the answer in one sentence.
	Conclusion string

	// Warnings says what should not be trusted.
	Warnings []string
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

// linkFactor is the Bayes factor from which a link is claimed.
const linkFactor = 3

type rival struct {
	name, meaning string
	links         links
}

func (r rival) linked() bool { return r.links.traitToDensity || r.links.densityToTrait }

func (st *study) rivals() []rival {
	rivals := []rival{
		{"Darwinian", "trait and density affect each other", allLinks},
		{"trait → density", "the trait affects growth, but density does not select (kappa = 0)", links{true, true, false}},
		{"density → trait", "the trait follows density, but does not affect growth", links{true, false, true}},
		{"Ricker", "density is regulated, and the trait drifts on its own", links{regulation: true}},
		{"random walk", "nothing is regulated", links{}},
	}
	if st.hidden {
		// A hidden trait that does not affect growth leaves plain Ricker.
		return slices.Delete(rivals, 2, 3)
	}
	return rivals
}

// Compare fits the Darwinian model beside its simpler rivals: the model
// without each link between trait and density, Ricker's model with a trait
// that drifts on its own, and a random walk. The rivals share its priors, and
// the fixed values of the parameters that they keep. It costs about ten fits.
//
// The evidence comes first, and the scores take longer. If ctx is cancelled
// between the two, Compare returns ctx's error with all but the scores.
func Compare(ctx context.Context, s Series, o Options) (*Comparison, error) {
	st, err := newPosteriorStudy(s, o, "a comparison of models")
	if err != nil {
		return nil, err
	}
	c, simple, err := st.weigh(ctx)
	if err != nil {
		return nil, err
	}
	if c.Linked {
		if err := st.challenge(ctx, c, simple); err != nil {
			return nil, err
		}
	}
	return c, st.score(ctx, c)
}

// weighShare is the part of Compare's work that the evidence takes.
const weighShare = 0.4

// weigh compares the rivals by their evidence. It also returns the draws of the
// best one without a link.
func (st *study) weigh(ctx context.Context) (*Comparison, *sample, error) {
	c, rivals, o := new(Comparison), st.rivals(), st.options.goal()
	// The evidence needs far fewer draws than the tails of a marginal do.
	o.Progress, o.MinESS = nil, st.options.MinESS
	evidence, samples := make([]float64, len(rivals)), make([]*sample, len(rivals))
	for i, r := range rivals {
		row := Rival{Name: r.name, Meaning: r.meaning, Score: math.NaN(), ScoreError: math.NaN()}
		s, err := st.sampleRoughly(ctx, r.links, o)
		if err != nil {
			return nil, nil, err
		}
		samples[i] = s
		if evidence[i], row.LogEvidenceError = st.inDataUnits(s.LogEvidence), s.LogEvidenceError; !s.converged() {
			c.Warnings = append(c.Warnings, fmt.Sprintf("The chains of the %s model did not converge, so its evidence cannot be trusted.", r.name))
		}
		c.Rivals = append(c.Rivals, row)
		st.report("evidence", weighShare*float64(i+1)/float64(len(rivals)))
	}
	best, total := floats.Max(evidence), floats.LogSumExp(evidence)
	for i, e := range evidence {
		c.Rivals[i].LogEvidence, c.Rivals[i].Probability = e-best, math.Exp(e-total)
	}

	firstUnlinked := slices.IndexFunc(rivals, func(r rival) bool { return !r.linked() })
	linked := evidence[:firstUnlinked]
	bestLinked, bestUnlinked := floats.MaxIdx(linked), firstUnlinked+floats.MaxIdx(evidence[firstUnlinked:])
	c.LogBayesFactor = floats.LogSumExp(linked) - math.Log(float64(len(linked))) - evidence[bestUnlinked]
	c.LogBayesFactorError = math.Hypot(c.Rivals[bestLinked].LogEvidenceError, c.Rivals[bestUnlinked].LogEvidenceError)
	c.Linked = c.LogBayesFactor-2*c.LogBayesFactorError > math.Log(linkFactor) && c.Warnings == nil
	c.Conclusion = c.conclude(st.hidden, rivals[bestLinked], rivals[bestUnlinked])
	return c, samples[bestUnlinked], nil
}

// challenge withdraws a link that rests on one outlier. Gaussian noise cannot
// explain such a value, so any model that can bend toward it wins by far.
func (st *study) challenge(ctx context.Context, c *Comparison, simple *sample) error {
	const chance = 0.05
	residuals := st.residuals(thin(simple.rows, st.affordable(200)), simple.links)
	largest, odd := outlierScore(residuals, chance), []moment(nil)
	for _, res := range residuals {
		for k, v := range res.Values {
			if math.Abs(v) > largest {
				largest, odd = math.Abs(v), []moment{{res.Population, res.Time[k]}}
			}
		}
	}
	if odd == nil {
		return nil
	}
	s, o := st.series, st.options
	rest := s.subset(func(row int) bool {
		return s.Time[row] != odd[0].time || s.Population != nil && s.Population[row] != odd[0].population
	})
	rest.Step, o.Progress = st.step, nil
	var without *Comparison
	// A series that is too poor to fit without that row shows no link either.
	if other, err := newStudy(rest, o); err == nil {
		if without, _, err = other.weigh(ctx); err != nil {
			return err
		}
	}
	if without == nil || !without.Linked {
		c.Linked = false
		c.Conclusion = fmt.Sprintf("These data cannot tell whether evolution is at work: the evidence for a link between trait and density "+
			"(Bayes factor %s) rests on one unusual row, at %s.", formatFactor(c.LogBayesFactor), st.listMoments(odd))
	}
	return nil
}

func (c *Comparison) conclude(hidden bool, linked, unlinked rival) string {
	simple := "a random walk"
	if unlinked.links.regulation {
		simple = "plain density dependence (Ricker)"
	}
	factor := "Bayes factor " + formatFactor(c.LogBayesFactor)
	switch {
	case c.Warnings != nil:
		return "No conclusion can be drawn, since some of the fits did not converge."
	case c.Linked && hidden:
		return fmt.Sprintf("The counts need more than %s (%s), and an evolving trait would explain them, "+
			"but so might age structure, food or weather, since no trait was measured.", simple, factor)
	case c.Linked && !linked.links.traitToDensity:
		return fmt.Sprintf("The trait follows density (%s for a link) with no sign that it affects growth, "+
			"so it may be plastic, or share a cause with density, rather than evolving.", factor)
	case c.Linked:
		return fmt.Sprintf("Trait and density are linked (%s), as selection would link them, "+
			"but a series of means cannot tell evolution from plasticity or a shared cause.", factor)
	case c.LogBayesFactor < -math.Log(linkFactor):
		return fmt.Sprintf("Evolution is not needed to explain these data: %s does better (%s for a link), "+
			"though a weak link could go unseen.", simple, factor)
	}
	return fmt.Sprintf("These data cannot tell whether evolution is at work: %s explains them about as well as "+
		"a link between trait and density (%s for a link).", simple, factor)
}

func formatFactor(logFactor float64) string {
	switch factor := math.Exp(logFactor); {
	case factor > 1000:
		return "over 1,000"
	case factor < 0.001:
		return "below 0.001"
	case factor >= 10:
		return fmt.Sprintf("%.0f", factor)
	default:
		return fmt.Sprintf("%.2g", factor)
	}
}

// score adds the rivals' out-of-sample scores to c.
func (st *study) score(ctx context.Context, c *Comparison) error {
	rivals := st.rivals()
	scores, totals := make([][]float64, len(rivals)), make([]float64, len(rivals))
	for i, r := range rivals {
		progress := func(share float64) {
			st.report("forecast scores", weighShare+(1-weighShare)*(float64(i)+share)/float64(len(rivals)))
		}
		progress(0)
		all, warnings, err := roll{links: r.links, refitBelow: 0.2, progress: progress}.run(ctx, st)
		if err != nil {
			return err
		}
		for _, w := range warnings {
			c.Warnings = append(c.Warnings, r.name+": "+w)
		}
		scores[i] = all
	}
	// Only the times that every rival forecast can be compared.
	common := func(at int) bool {
		return !slices.ContainsFunc(scores, func(s []float64) bool { return math.IsNaN(s[at]) })
	}
	kept := make([][]float64, len(rivals))
	for i := range scores {
		kept[i] = pick(scores[i], common)
		totals[i] = floats.Sum(kept[i])
	}
	best := kept[floats.MaxIdx(totals)]
	for i := range c.Rivals {
		r := &c.Rivals[i]
		if len(best) > 1 {
			differences := floats.SubTo(make([]float64, len(best)), kept[i], best)
			r.Score, r.ScoreError = floats.Sum(differences), stat.StdDev(differences, nil)*math.Sqrt(float64(len(best)))
		}
	}
	return nil
}
