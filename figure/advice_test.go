package figure

import (
	"math"
	"testing"

	"github.com/darwinlab/darwinlab/darwinfit"
)

func TestKobeFollowsTheMediansAsFarAsTheCatchesGo(t *testing.T) {
	rate := pathOf("", "tonnes", -1, 0.5)
	findings := &darwinfit.Findings{Curves: []darwinfit.Curve{{Name: "relative_stock", Path: pathOf("", "tonnes", -1, 1.8, 0.7)}, {Name: "relative_rate", Path: rate}}}
	f := Kobe(findings)
	record(t, f)
	x, y := dots(f.Plots[0], Red)
	wantClose(t, "the last point", append(x, y...), []float64{1.8, 0.5})
	rate.Estimates[0].Median = math.Inf(1)
	wantError(t, Kobe(findings), "no sustainable yield")
}

func TestIndexAndRedListNameWhatTheyShow(t *testing.T) {
	wantTexts(t, Index(darwinfit.Trend{Path: pathOf("", "pairs", -1, 100, 120), Category: "stable"}), "Trend: stable", "pairs, % of the first")
	wantTexts(t, RedList(&darwinfit.RedList{Criteria: []darwinfit.Criterion{{Name: "E", Category: "VU", Event: "dies out"}}}), "E VU, dies out")
	wantError(t, Index(), "no index")
	wantError(t, RedList(nil), "no criteria")
}
