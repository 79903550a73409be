package data

import (
	"math"
	"reflect"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/darwinfit"
	simulator "github.com/darwinlab/darwinlab/darwinfit/individuals"
)

func TestRecordsOfIndividuals(t *testing.T) {
	fates := Columns{Individuals: true, Survived: "alive"}
	young := Columns{Individuals: true, Traits: []string{"day"}, Recruits: "young", ID: "id"}
	census := Columns{Individuals: true, Density: "pairs"}
	const risks = "year,count,records_at_risk,records_survived / "
	const selection = "year,count,day,day_se,day_sd,day_n,day_pivot,day_gradient,day_gradient_se,day_curvature,day_curvature_se / "
	spread := Columns{Traits: []string{"day"}, TraitSDs: []string{"spread"}}
	checkCases(t, map[string][]tableCase{
		"survival": {
			{file: "year,alive / 1,1 / 1,0 / 1,NA / 2,1 / 3,NA", columns: fates, want: risks + "1,3,2,1 / 2,1,1,1 / 3,1,NA,NA"},
			{file: "year,alive / 1,TRUE / 1,FALSE / 2,yes / 2,No", columns: fates, want: risks + "1,2,2,1 / 2,2,2,1"},
			{file: "year,alive / 1,1 / 2,0 / 3,0 / 3,0", columns: fates, want: risks + "1,1,1,1 / 2,1,1,0 / 3,2,NA,NA", says: []string{"No survivors", "in 3,"}},
			{file: "year,alive / 1,1 / 2,0 / 4,1", columns: fates, want: risks + "1,1,1,1 / 2,1,NA,NA / 4,1,1,1", says: []string{"before a gap"}},
			{file: "year,alive / 1,0 / 2,0", columns: fates, want: risks + "1,1,1,0 / 2,1,1,0"},
			{file: "year,alive / 1,1 / 1,2 / 2,0 / 2,0.5", columns: fates, says: []string{`rows 3, 5, column "alive"`, `"2"`, "1 or 0"}},
			{file: "year,count,alive / 1,5,1 / 2,6,0", columns: Columns{Survived: "alive"}, says: []string{"--individuals"}},
			{file: risks + "1,5,4,3 / 2,5,4,6", says: []string{`row 3, column "records_survived"`, "6 of 4"}},
		},
		"recruits": {
			{file: "year,id,day,young / 1,a,3,1 / 1,b,4,-1 / 2,a,5,-2", columns: young, says: []string{`rows 3, 4, column "young"`, "-1 cannot"}},
			{file: "year,id,day,young / 1,a,3,1 / 2,a,5,0", columns: young, want: selection + "1,1,3,NA,NA,1,NA,NA,NA,NA,NA / 2,1,5,NA,NA,1,NA,NA,NA,NA,NA",
				says: []string{"No recruits", "in 2,"}},
			{file: "year,young / 1,1", columns: Columns{Individuals: true, Recruits: "young"}, says: []string{"--trait"}},
		},
		"repeats": {
			{file: "year,id,day,young / 1,a,2,1 / 1,a,4,1 / 1,b,3,0 / 1,NA,3,0 / 1,NA,3,0", columns: young,
				want: selection + "1,4,3,NA,0,4,NA,NA,NA,NA,NA", says: []string{"Warning", "same recruits"}},
			{file: "year,id,alive / 1,a,0 / 1,a,1 / 2,a,1", columns: Columns{Individuals: true, ID: "id", Survived: "alive"},
				want: risks + "1,1,1,1 / 2,1,1,1", says: []string{"merged", "row 3"}},
		},
		"a census": {
			{file: "year,pairs / 1,50 / 1,50 / 2,NA / 2,60 / 3,NA", columns: census, want: "year,pairs / 1,50 / 2,60 / 3,NA", says: []string{"a sample"}},
			{file: "year,pairs / 1,50 / 1,51 / 2,60", columns: census, says: []string{`row 3, column "pairs"`, "both 50 and 51", "--sum"}},
		},
		"a spread": {
			{file: "year,count,day,spread / 1,5,3,2 / 2,6,4,NA", columns: spread, want: "year,count,day,day_sd / 1,5,3,2 / 2,6,4,NA"},
			{file: "year,count,day,day_sd / 1,5,3,2 / 2,6,4,1", columns: Columns{Traits: []string{"day"}}, want: "year,count,day / 1,5,3 / 2,6,4"},
			{file: "year,count,day,spread / 1,5,3,2 / 2,6,4,-1", columns: spread, says: []string{`row 3, column "spread"`, "negative"}},
		},
	})
}

func simulatedStudy(t *testing.T, w simulator.World) (*simulator.Study, darwinfit.Series) {
	t.Helper()
	study, err := simulator.Simulate(t.Context(), w)
	if err != nil {
		t.Fatal(err)
	}
	s, err := Simulated(study, "day").Series()
	if err != nil {
		t.Fatal(err)
	}
	return study, s
}

// Each year's summary is set against that year's true fitness function, from a
// whole population down to about five recruits a year.
func TestSummariesHoldTheTruth(t *testing.T) {
	for _, sampled := range []float64{1, 0.06} {
		w := simulator.Songbirds()
		w.Size, w.Years, w.Width, w.Sampled, w.OneSex = 200, 200, 10, sampled, true
		study, s := simulatedStudy(t, w)
		day := s.Traits[0]
		var gradients, curvatures []float64
		for i, time := range s.Time {
			if optimum := study.Years[int(time)-1].Optimum; day.GradientSE[i] > 0 {
				gradients = append(gradients, (day.Gradient[i]-(optimum-day.Pivot[i])/100)/day.GradientSE[i])
				curvatures = append(curvatures, (day.Curvature[i]+1.0/100)/day.CurvatureSE[i])
			}
		}
		chance := 1 / math.Sqrt(float64(len(gradients)))
		for _, errors := range [][]float64{gradients, curvatures} {
			if mean, sd := stat.MeanStdDev(errors, nil); !(math.Abs(mean) < 3*chance && math.Abs(sd-1) < 3*chance) {
				t.Errorf("with %g sampled, the errors of %d years have the mean %.2f and the sd %.2f", sampled, len(errors), mean, sd)
			}
		}
		last := len(s.Time) - 1
		atRisk := total(s.AtRisk[:last])
		if survival := total(s.Survived[:last]) / atRisk; !(math.Abs(survival-w.Survival) < 1.5/math.Sqrt(atRisk)) {
			t.Errorf("with %g sampled, survival is %.3f", sampled, survival)
		}
	}
}

func TestSummariesAreReadBackAndSaved(t *testing.T) {
	w := simulator.Songbirds()
	w.Size, w.Years, w.Sampled = 60, 12, 0.7
	_, s := simulatedStudy(t, w)
	written := oneLine(t, Frame(s))
	back, err := Series(mustParse(t, written), Columns{Traits: []string{"day"}, TraitSEs: []string{"day_se"}, Covariates: []string{"temperature"}})
	if err != nil {
		t.Fatal(err)
	}
	expect(t, oneLine(t, Frame(back)), written)
	if fields := reflect.TypeFor[darwinfit.Trait]().NumField(); len(summariesOf(&s.Traits[0])) != fields-len([]string{"Name", "Mean", "SE", "OneSex"}) {
		t.Error("a field of Trait has no column")
	}
	if !strings.Contains(written, "day_curvature_se,records_at_risk") {
		t.Errorf("the summaries were not written: %s", written)
	}

	fit, err := darwinfit.Fit(t.Context(), back, darwinfit.Options{Draws: 100})
	if err != nil {
		t.Fatal(err)
	}
	saved, err := fit.MarshalBinary()
	var loaded darwinfit.Result
	if err == nil {
		err = loaded.UnmarshalBinary(saved)
	}
	if err != nil {
		t.Fatal(err)
	}
	expect(t, oneLine(t, Frame(loaded.Series)), written)
}
