package verdict

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/darwinfit/internal/caution"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/internal/text"
)

// Conclude returns whether the data show a link between trait and density, and
// the answer in words.
func (w *Weighing) Conclude() (linked bool, conclusion string) {
	if w.Unsound() != nil {
		return false, "No conclusion can be drawn, since some of the fits did not converge."
	} else if w.Rivals[0].Chosen || w.best(true) < 0 {
		return false, w.ranking()
	}
	value, _ := w.LogBayesFactor()
	best, factor := w.Runs[w.best(true)], "Bayes factor "+text.BayesFactor(value)
	simple, denied := w.Rivals[w.best(false)].InSentence, value < -math.Log(decisive)
	switch together := caution.SameStep(best.Filter.Model, best.Rows); {
	// Classes have taken the young out of the mean, so what is left only withholds a link.
	case together != nil && !denied && (!best.Filter.Classed() || w.ShowsLink()):
		return false, fmt.Sprintf("No verdict on evolution is given (%s for a link), since %s. Selection acts a step later, so the likely cause is %s. "+
			"That can mimic a link. %s", factor, text.Join(together), caution.LikelyCause, caution.ClassesToTry(best.Filter.Model))
	case w.ShowsLink() && best.Filter.Measured() == 1:
		conclusion = fmt.Sprintf("The counts need more than %s (%s), and an evolving trait would explain them, "+
			"but so might age structure, food or weather, since no trait was measured.", simple, factor)
	case w.ShowsLink() && best.Filter.Links()&model.TraitToDensity == 0:
		conclusion = fmt.Sprintf("The trait follows density (%s for a link) with no sign that it affects growth, "+
			"so it may be plastic, or share a cause with density, rather than evolving.", factor)
	case w.ShowsLink():
		conclusion = fmt.Sprintf("Trait and density are linked (%s), as selection would link them, "+
			"but a series of means cannot tell evolution from plasticity or a shared cause, such as weather that is not among the covariates.", factor)
	case denied:
		conclusion = fmt.Sprintf("Evolution is not needed to explain these data: %s does better (%s for a link), "+
			"though a weak link could go unseen.", simple, factor)
	default:
		conclusion = fmt.Sprintf("These data cannot tell whether evolution is at work: %s explains them about as well as "+
			"a link between trait and density (%s for a link).", simple, factor)
	}
	least, greatest := w.underOtherPriors()
	if limit := math.Log(decisive); least < limit && limit < greatest || least < -limit && -limit < greatest {
		conclusion += fmt.Sprintf(" That verdict turns on the priors: other reasonable ones give from %s to %s.",
			text.BayesFactor(least), text.BayesFactor(greatest))
	}
	return w.ShowsLink(), conclusion
}

// OnOneRow is the conclusion when a link does not outlast the row at the given time.
func (w *Weighing) OnOneRow(when string) string {
	value, _ := w.LogBayesFactor()
	return fmt.Sprintf("These data cannot tell whether evolution is at work: the evidence for a link between trait and density "+
		"(Bayes factor %s) rests on one unusual row, at %s.", text.BayesFactor(value), when)
}

// ranking names the best model, and those that the data cannot tell from it.
func (w *Weighing) ranking() string {
	best := floats.MaxIdx(w.Evidence)
	var near []string
	next := math.Inf(-1)
	for i, r := range w.Rivals {
		if i != best && w.Evidence[best]-w.Evidence[i] < math.Log(decisive) {
			near = append(near, r.InSentence)
		} else if i != best {
			next = max(next, w.Evidence[i])
		}
	}
	if near != nil {
		return fmt.Sprintf("The data favour %s, but cannot tell it from %s.", w.Rivals[best].InSentence, text.Join(near))
	}
	return fmt.Sprintf("The data favour %s (Bayes factor %s against the next best).", w.Rivals[best].InSentence, text.BayesFactor(w.Evidence[best]-next))
}
