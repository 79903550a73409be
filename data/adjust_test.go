package data

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/darwinfit/pedigree"
)

// A herd has ten years of 200 animals. Among those of one sex and age the mass has
// an sd of 1, and one more unit adds 0.3 to log recruits.
type herd struct {
	// These are what being male and a year of age add to the mass.
	male, yearly float64
	// survival is the chance of it, for a mass that is so far above that of like animals.
	survival func(z float64) float64
	// weighings is the number of an animal's rows in a year, and blur the error of each.
	weighings int
	blur      float64
}

func (h herd) table(t *testing.T) *Table {
	rng, rows := rand.New(rand.NewPCG(1, 2)), []string{"year,id,mother,sex,age,mass,young,alive"}
	for id := 1; id <= 2000; id++ {
		z, sex, age, chance := rng.NormFloat64(), rng.IntN(2), rng.IntN(3), 0.5
		if h.survival != nil {
			chance = h.survival(z)
		}
		young, alive := distuv.Poisson{Lambda: math.Exp(0.3 * z), Src: rng}.Rand(), rng.Float64() < chance
		for range max(h.weighings, 1) {
			mass := 20 + z + h.male*float64(sex) + h.yearly*float64(age) + h.blur*rng.NormFloat64()
			rows, young = append(rows, fmt.Sprintf("%d,%d,%d,%c,%d,%.3f,%g,%t", 2000+(id-1)/200, id, max(id-200, 0), "FM"[sex], age, mass, young, alive)), 0
		}
	}
	return tableOf(t, "herd", strings.Join(rows, " / "))
}

func (h herd) series(t *testing.T, c Columns) darwinfit.Series {
	t.Helper()
	c.Individuals, c.Traits, c.Recruits, c.Survived = true, []string{"mass"}, "young", "alive"
	s, err := h.table(t).Series(c)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestSelectionIsMeasuredAmongLikeAnimals(t *testing.T) {
	for h, adjust := range map[*herd][]string{{male: 4}: nil, {male: 4, yearly: 2}: {"age"}, {male: 4, yearly: 2}: {"sex", "age:levels"}} {
		mass := h.series(t, Columns{Adjust: adjust}).Traits[0]
		// The errors of the two means are 0.016 and 0.022.
		if sd, gradient := stat.Mean(mass.SD, nil), stat.Mean(mass.Gradient, nil); math.Abs(sd-1) > 0.06 || !(math.Abs(gradient-0.3) < 0.08) {
			t.Errorf("%+v with %v has an sd of %.2f and a gradient of %.2f", *h, adjust, sd, gradient)
		}
		if mean := stat.Mean(mass.Mean, nil); math.Abs(mean-22-h.yearly) > 0.25 {
			t.Errorf("%+v has a mean of %.2f", *h, mean)
		}
	}
	for male, want := range map[float64]int{0: 0, 4: 1} {
		if _, all, err := (herd{male: male}).table(t).Relatives(Columns{Traits: []string{"mass"}, Mother: "mother"}); err != nil || len(all[0].Adjust) != want {
			t.Errorf("the animal model lacks %d adjustments where males weigh %g more (%v)", want, male, err)
		}
	}
}

func TestRecruitsAreNotUsedWhereSurvivalSelects(t *testing.T) {
	for name, c := range map[string]struct {
		survival func(float64) float64
		used     bool
	}{
		"even":        {nil, true},
		"opposed":     {func(z float64) float64 { return 1 / (1 + math.Exp(0.7*z)) }, false},
		"stabilising": {func(z float64) float64 { return 0.8 * math.Exp(-z*z/6) }, false},
	} {
		s := herd{survival: c.survival}.series(t, Columns{})
		warned := slices.ContainsFunc(s.Warnings, func(w string) bool { return strings.Contains(w, "survival depends") })
		if used := s.Traits[0].GradientSE[0] > 0; used != c.used || warned == used {
			t.Errorf("%s survival: the recruits' use is %t, with the warnings %q", name, used, s.Warnings)
		}
	}
}

// A fit's sigma is h2 times the variance in its own series, which is less than that of the rows.
func TestAPedigreeHandsOverItsAdditiveVariance(t *testing.T) {
	const additive = 0.4
	for h, c := range map[*herd]Columns{{male: 4}: {}, {weighings: 4, blur: 1.2}: {}, {yearly: 2}: {Class: "age"}} {
		c.Traits, c.Mother = []string{"mass"}, "mother"
		_, records, err := h.table(t).Relatives(c)
		if err != nil {
			t.Fatal(err)
		}
		whole := stat.Variance(records[0].Trait, nil)
		if c.Class != "" && math.Abs(whole-1) > 0.2 {
			t.Errorf("the records of the last class have a variance of %.2f", whole)
		}
		fitted := pedigree.Result{Trait: "mass", Variance: whole, Prior: darwinfit.Prior{Family: "beta", A: 100 * additive, B: 100 * (whole - additive)}}
		s := h.series(t, c)
		prior, sds := fitted.Inform(s, darwinfit.Options{}).Priors["h2[mass]"], s.Traits[0].SD
		sd := stat.Mean(sds[len(sds)-10:], nil)
		if sigma := prior.A / (prior.A + prior.B) * sd * sd; math.Abs(sigma-additive) > 0.02 || sd > 1.25 {
			t.Errorf("%+v gives a sigma of %.2f, with an sd of %.2f", *h, sigma, sd)
		}
	}
}
