package verdict

import (
	"math"
	"slices"
	"testing"

	"github.com/darwinlab/darwinlab/darwinfit/internal/findings"
	"github.com/darwinlab/darwinlab/darwinfit/internal/fixture"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/darwinfit/internal/posterior"
	"github.com/darwinlab/darwinlab/sfpl"
)

func TestAnAnswerNeedsNineChancesInTenEverywhere(t *testing.T) {
	m := fixture.Model(t, model.Spec{Census: fixture.Census(t, fixture.Birds(), false)})
	site := func(outrun int) *findings.Site { // in so many of twenty draws
		return &findings.Site{Margins: map[int][]float64{0: append(slices.Repeat([]float64{0.5}, outrun), slices.Repeat([]float64{2}, 20-outrun)...)}}
	}
	for i, c := range []struct {
		sites []*findings.Site
		want  Answer
	}{
		{[]*findings.Site{site(1)}, Yes}, {[]*findings.Site{site(3)}, CannotTell}, {[]*findings.Site{site(17)}, CannotTell},
		{[]*findings.Site{site(0), site(19)}, No}, {[]*findings.Site{site(0), {}}, CannotTell}, {[]*findings.Site{{}}, CannotTell},
	} {
		if got := KeepsUp(m, c.sites); got != c.want {
			t.Errorf("case %d: the answer is %q, want %q", i, got, c.want)
		}
	}
}

func TestTheBayesFactorSetsTheMeanOfTheLinkedAgainstTheBestOfTheRest(t *testing.T) {
	run := &posterior.Run{Result: &sfpl.Result{LogEvidenceError: 0.03}}
	w := Weighing{Rivals: []model.Rival{{Linked: true}, {Linked: true}, {}, {}}, Runs: []*posterior.Run{run, run, run, run},
		Evidence: []float64{math.Log(9), math.Log(5), math.Log(2), 0}}
	if got, _ := w.LogBayesFactor(); math.Abs(got-math.Log(3.5)) > 1e-12 || !w.ShowsLink() {
		t.Errorf("the factor is %g, want 3.5 and a link", math.Exp(got))
	}
	if run.LogEvidenceError = 0.1; w.ShowsLink() {
		t.Error("a factor within twice its error of 3 shows a link")
	}
}
