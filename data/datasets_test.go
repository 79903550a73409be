package data

import (
	"flag"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/go-gota/gota/dataframe"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/data/internal/table"
)

var update = flag.Bool("update", false, "recompute the embedded series from the records of individuals")

// fieldSeries reads a file of the reference data, or skips the test.
func fieldSeries(t *testing.T, file string, columns Columns) darwinfit.Series {
	t.Helper()
	s, err := Series(fieldFrame(t, file), columns)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func fieldFrame(t *testing.T, file string) dataframe.DataFrame {
	t.Helper()
	folder := os.Getenv("DARWINLAB_REFERENCE_DATA")
	if folder == "" {
		t.Skip("DARWINLAB_REFERENCE_DATA is not set")
	}
	frame, err := Read(filepath.Join(folder, "field-data", file), Format{})
	if err != nil {
		t.Fatal(err)
	}
	return frame
}

// portalWithRain joins to the captures the trap nights and the rain of two seasons.
func portalWithRain(t *testing.T) Columns {
	c := portalColumns("DM")
	c.Traits, c.Effort, c.LongestLag = c.Traits[:1], "effort", 1
	c.Cover = 0.8
	c.Joins = []Join{{Frame: fieldFrame(t, "portal-trapping.csv")}, {Frame: fieldFrame(t, "portal-weather.csv")}}
	c.Windows = []string{"winter_rain_mm=sum(prcp,Oct..Mar)", "summer_rain_mm=sum(prcp,Apr..Sep)"}
	return c
}

func troutColumns(population string) Columns {
	return Columns{Individuals: true, Time: "year", Traits: []string{"length_1_mm"}, Population: population,
		Where: map[string][]string{"species": {"Cutthroat trout"}}}
}

func troutBySize(cuts string) Columns {
	c := troutColumns("")
	c.Class = "length_1_mm:" + cuts
	return c
}

func portalColumns(species string) Columns {
	return Columns{Individuals: true, Time: "year", Traits: []string{"weight", "hindfoot_length"},
		Where: map[string][]string{"species_id": {species}}}
}

func bisonColumns() Columns {
	return Columns{Individuals: true, Time: "rec_year", Traits: []string{"animal_weight"}}
}

func wythamColumns() Columns {
	return Columns{Individuals: true, Time: "BreedingSeason", Density: "population_density", ID: "FemaleID",
		Traits: []string{"LayDate_observed"}, Recruits: "n_recruits", Covariates: []string{"spring_temperature"}}
}

func TestGreatTitsComeFromTheRecords(t *testing.T) {
	s := fieldSeries(t, "wytham-broods.tsv", wythamColumns())
	if !hasNote(s, "No recruits", "2018") {
		t.Errorf("the last year passed without a note: %q", s.Notes)
	}
	s.TimeName, s.DensityName, s.Traits[0].Name = "year", "count", "lay_date"
	r := records{Series: s}
	if *update {
		for _, column := range r.measures() {
			for i, x := range *column {
				(*column)[i], _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', 5, 64), 64)
			}
		}
		if err := Write(filepath.Join("sets", "great-tits.csv"), Frame(s)); err != nil {
			t.Fatal(err)
		}
		return
	}
	embedded, err := GreatTits().Series()
	if err != nil || !slices.Equal(Frame(embedded).Names(), Frame(s).Names()) {
		t.Fatalf("the embedded series has the columns %q (%v)", Frame(embedded).Names(), err)
	}
	for j, column := range (&records{Series: embedded}).measures() {
		if want := *r.measures()[j]; !slices.EqualFunc(*column, want, func(a, b float64) bool { return math.Abs(a-b) <= 1e-4*math.Abs(b) || math.IsNaN(a) && math.IsNaN(b) }) {
			t.Errorf("column %d is %g, but the broods give %g", j, *column, want)
		}
	}
}

// The figures come from one regression of all the broods' recruits, given each
// year's total, that was made apart from this package.
func TestGreatTitsMatchTheRegressionOnBroods(t *testing.T) {
	s, err := GreatTits().Series()
	if err != nil {
		t.Fatal(err)
	}
	day, warmth := s.Traits[0], s.Covariates[0].Values
	// The unknowns are 1/w², and the optimum's level and slope over w².
	var design, observed []float64
	for i := range s.Time {
		if se := day.GradientSE[i]; se > 0 {
			design = append(design, -day.Pivot[i]/se, 1/se, warmth[i]/se, -1/day.CurvatureSE[i], 0, 0)
			observed = append(observed, day.Gradient[i]/se, day.Curvature[i]/day.CurvatureSE[i])
		}
	}
	var b mat.VecDense
	if err := b.SolveVec(mat.NewDense(len(observed), 3, design), mat.NewVecDense(len(observed), observed)); err != nil {
		t.Fatal(err)
	}
	lag := (b.AtVec(1)+b.AtVec(2)*stat.Mean(warmth, day.Measured))/b.AtVec(0) - stat.Mean(day.Mean, day.Measured)
	for _, c := range []struct {
		name              string
		got, want, within float64
	}{{"width", 1 / math.Sqrt(b.AtVec(0)), 16.1, 1}, {"optimum's slope", b.AtVec(2) / b.AtVec(0), -6.3, 0.5}, {"lag", lag, -11.3, 1.5}} {
		t.Log(c)
		if math.Abs(c.got-c.want) > c.within { // about half a standard error
			t.Errorf("the %s is %.2f, want %g", c.name, c.got, c.want)
		}
	}
}

func TestEmbeddedSeriesComeFromTheRecords(t *testing.T) {
	for _, c := range []struct {
		name, file string
		columns    Columns
		traits     []string
		dataset    Dataset
	}{
		{"trout", "mack-creek-captures.csv", troutColumns(""), []string{"length_mm"}, Trout()},
		{"trout-by-section", "mack-creek-captures.csv", troutColumns("section"), []string{"length_mm"}, TroutBySection()},
		{"trout-by-size", "mack-creek-captures.csv", troutBySize("75"), []string{"length_mm"}, TroutBySize()},
		{"kangaroo-rats", "portal-captures.csv", portalColumns("DM"), []string{"weight_g", "hindfoot_mm"}, KangarooRats()},
		{"kangaroo-rats-rain", "portal-captures.csv", portalWithRain(t), []string{"weight_g"}, KangarooRatsWithRain()},
		{"bison", "konza-bison.csv", bisonColumns(), []string{"weight_lb"}, Bison()},
	} {
		s := fieldSeries(t, c.file, c.columns)
		s.TimeName = "year"
		for i, trait := range s.Traits {
			s.Traits[i].Name = c.traits[i]
			for row := range s.Time {
				trait.Mean[row], trait.SE[row] = math.Round(trait.Mean[row]*1e4)/1e4, math.Round(trait.SE[row]*1e4)/1e4
				trait.SD[row] = math.Round(trait.SD[row]*1e4) / 1e4
			}
		}
		for _, rain := range s.Covariates {
			for row, x := range rain.Values {
				rain.Values[row] = math.Round(x*10) / 10
			}
		}
		if *update {
			if err := Write(filepath.Join("sets", c.name+".csv"), Frame(s)); err != nil {
				t.Fatal(err)
			}
			continue
		}
		var got, want strings.Builder
		if WriteCSV(&got, c.dataset.Frame) != nil || WriteCSV(&want, Frame(s)) != nil || got.String() != want.String() {
			t.Errorf("%s is\n%s\nbut its records give\n%s", c.name, &got, &want)
		}
	}
}

// The figures were computed apart from this package. The test above ties the
// embedded series to the aggregation.
func TestEmbeddedSeriesMatchIndependentFigures(t *testing.T) {
	for _, c := range []struct {
		dataset               Dataset
		population            string
		year, count, mean, se float64
	}{
		{KangarooRats(), "", 1977, 264, 41.1413, 0.3958},
		{KangarooRats(), "", 2002, 309, 46.1683, 0.3652},
		{TroutBySection(), "OG", 1987, 219, 90.7169, 2.0672},
		{TroutBySection(), "CC", 2019, 276, 83.8986, 1.9301},
	} {
		s, err := c.dataset.Series()
		if err != nil {
			t.Fatal(err)
		}
		i := max(0, slices.Index(s.Population, c.population))
		i += slices.Index(s.Time[i:], c.year)
		if trait := s.Traits[0]; s.Density[i] != c.count || trait.Mean[i] != c.mean || trait.SE[i] != c.se {
			t.Errorf("%s %g: got %g, %g ± %g, want %g, %g ± %g", c.population, c.year, s.Density[i], trait.Mean[i], trait.SE[i], c.count, c.mean, c.se)
		}
	}
}

// So were these. The summer of 2000 lacks 32 days, and 1988 has a day twice.
func TestEmbeddedRainMatchesIndependentFigures(t *testing.T) {
	rows, err := Numbers(KangarooRatsWithRain().Frame, "year", "effort", "winter_rain_mm", "summer_rain_mm")
	if err != nil {
		t.Fatal(err)
	}
	expect(t, table.Picked(rows, []int{1, 12, 24}), "[[1977 6762 169.1 294.9] [1988 14112 241 493.8] [2000 12397 23.8 257.7]]")
}

func TestFieldZerosAndGaps(t *testing.T) {
	s := fieldSeries(t, "portal-captures.csv", portalColumns("DS"))
	var zeros []float64
	for i, count := range s.Density {
		if count == 0 {
			zeros = append(zeros, s.Time[i])
		}
	}
	if !slices.Equal(zeros, []float64{1995, 1996, 2000, 2001, 2002}) || !hasNote(s, "1995, 1996, 2000–2002", "true zero") {
		t.Errorf("DS has zeros in %v, with notes %q", zeros, s.Notes)
	}
	s = fieldSeries(t, "konza-bison.csv", bisonColumns())
	if slices.Contains(s.Time, 2013) || !hasNote(s, "2013", "gap") {
		t.Errorf("the bison have times %v, with notes %q", s.Time, s.Notes)
	}
}

func hasNote(s darwinfit.Series, parts ...string) bool {
	return slices.ContainsFunc(s.Notes, func(note string) bool { return containsAll(note, parts...) })
}

func containsAll(text string, parts ...string) bool {
	return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(text, part) })
}
