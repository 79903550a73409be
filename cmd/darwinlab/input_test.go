package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/darwinlab/darwinlab/darwinfit"
)

func tableFile(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestEffectsAreReadFromTheRight(t *testing.T) {
	for text, want := range map[string]darwinfit.Effect{
		"rain":                {Covariate: "rain"},
		"growth":              {Covariate: "growth"},
		"rain::2":             {Covariate: "rain", Lag: 2},
		"rain:Plasticity":     {Covariate: "rain", On: darwinfit.OnTrait},
		"UN:C":                {Covariate: "UN:C"},
		"UN:C:optimum:3":      {Covariate: "UN:C", On: darwinfit.OnOptimum, Lag: 3},
		"plant:growth:growth": {Covariate: "plant:growth", On: darwinfit.OnGrowth},
	} {
		if got, err := parseEffect(text); got != want || err != nil {
			t.Errorf("%s is %+v (%v), want %+v", text, got, err, want)
		}
	}
}

// A harvested Ricker population, counted with uneven effort, whose growth
// follows the rain of two winters before. A column that did not reach the fit,
// or a lag that was off by one, would lose the effect or add to the noise.
func TestJoinedWeatherEffortAndHarvestReachTheFit(t *testing.T) {
	const first, years, effect, noise = 1960, 50, 0.02, 0.02
	random := rand.New(rand.NewPCG(1, 1))
	weather, counts, winter := "year,month,prcp\n", "year,count,se,traps,shot\n", map[int]float64{}
	for year := first - 3; year < first+years; year++ {
		for month := 1; month <= 12; month++ {
			rain := 10 + 4*random.NormFloat64()
			weather += fmt.Sprintf("%d,%d,%g\n", year, month, rain)
			if month <= 2 || month == 12 {
				winter[year+month/12] += rain
			}
		}
	}
	x := 1000.0
	for year := first; year < first+years; year++ {
		traps, shot := []float64{50, 100, 200}[year%3], 300*random.Float64()
		counts += fmt.Sprintf("%d,%g,%g,%g,%g\n", year, x*traps/100, x*traps/1e4, traps, shot)
		x -= shot
		x *= math.Exp(0.8*(1-x/1000) + effect*(winter[year-2]-30) + noise*random.NormFloat64())
	}
	s := decode(t, succeed(t, counts, "fit - --json --draws 400 --fitness ricker --effort traps --removals shot --density-se se "+
		"--window rain=sum(prcp,Dec..Feb) --covariate rain:growth:2 --join", tableFile(t, "weather.csv", weather)))
	if got := s.Parameters["growth[rain]"]; math.Abs(got.Estimate-effect) > 0.1*effect {
		t.Errorf("the effect of rain is %+v, want %g", got, effect)
	}
	for _, name := range []string{"sd_process[density]", "sd_observation[density]"} {
		if got := s.Parameters[name]; !(0 < got.Estimate && got.Estimate < 2*noise) {
			t.Errorf("%s is %+v, where all the noise is %g", name, got, noise)
		}
	}
}

func TestSpeciesComeLongOrWide(t *testing.T) {
	long := succeed(t, "", "simulate --species a --species b --length 30 --set sd_process[density]=0.1 --set interaction[a,b]=-0.004")
	const flags = "fit - --json --draws 400 --species species"
	want := decode(t, succeed(t, long, flags)).Parameters["interaction[a,b]"]
	cells := map[string][]string{}
	for _, line := range strings.Fields(long)[1:] {
		row := strings.Split(line, ",")
		cells[row[0]] = append(cells[row[0]], row[1])
	}
	wide := "time,a,b\n"
	for time, pair := range cells {
		wide += time + "," + strings.Join(pair, ",") + "\n"
	}
	if got := decode(t, succeed(t, wide, flags+" --wide a:b")).Parameters["interaction[a,b]"]; got != want || got.Lower == got.Upper {
		t.Errorf("the wide table gives %+v, and the long one %+v", got, want)
	}
}

func TestFaultsInCovariatesNameTheirRemedy(t *testing.T) {
	const table = "year,count,rain\n2011,5,-1\n2012,-1,2\n2013,7,4\n"
	for words, want := range map[string]string{
		"--covariate rain:grwth":               "growth, plasticity or optimum",
		"--covariate rain:growth:-1":           "from 0 to 100",
		"--covariate :growth":                  "give a column",
		"--covariate rain --na -1":             "--na count=-1",
		"--join absent.csv":                    "cannot read absent.csv",
		"--join a --join b --join-time year":   "one for each table",
		"--window wet=sum(rain) --na count=-1": "--join",
	} {
		if _, stderr, status := darwinlab(t.Context(), table, "series - "+words); status == 0 || !strings.Contains(stderr, want) {
			t.Errorf("%s: status %d and message %q, want %q", words, status, stderr, want)
		}
	}
}

func TestAFurtherTableTakesFlagsOfItsOwn(t *testing.T) {
	const counts = "year;count\n2011;1.500\n2012;1.600\n2013;1.400\n"
	catches := tableFile(t, "catches.csv", "date,fleet,catch\n7/1/2011,\"a,1.250\n7/1/2011,b,2.500\n7/1/2011,all,3.750\n")
	const flags = "series - --decimal comma --removals catch --year-start July --join"
	var given []string
	for _, step := range []struct{ says, give string }{
		{"--for " + catches + ":quotes", "--for=" + catches + ":quotes=no"},
		{"--day-first", "--for=" + catches + ":day-first=no"},
		{"--totals yes", "--totals=yes"},
		{"--zero-fill", "--zero-fill=catch"},
	} {
		_, stderr, status := darwinlab(t.Context(), counts, flags, append([]string{catches}, given...)...)
		if status != 1 || !strings.Contains(stderr, step.says) {
			t.Fatalf("with %q the status is %d and the message %q, want %q", given, status, stderr, step.says)
		}
		given = append(given, step.give)
	}
	got := succeed(t, counts, flags, append([]string{catches, "--for=" + catches + ":decimal=point"}, given...)...)
	if want := "year,count,removals\n2011,1500,3.75\n2012,1600,0\n2013,1400,NA\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	for words, want := range map[string]string{"--for absent.csv:no-header": "no file", "--for " + catches + ":color=red": "unknown flag", "--for no-header": "a colon"} {
		if _, stderr, status := darwinlab(t.Context(), counts, "series - "+words); status != 2 || !strings.Contains(stderr, want) {
			t.Errorf("%s: status %d and message %q, want %q", words, status, stderr, want)
		}
	}
}
