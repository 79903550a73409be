package data

import (
	"embed"
	"errors"
	"fmt"
	"slices"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/darwinlab/darwinlab/darwinfit"
	simulator "github.com/darwinlab/darwinlab/darwinfit/individuals"
	"github.com/darwinlab/darwinlab/data/internal/grid"
)

//go:embed sets/*.csv
var sets embed.FS

// A Dataset is a real yearly series that comes with the package. Each was
// computed by [Series] from public records of individuals, under the licence in its Credit.
type Dataset struct {
	// Description says what was counted and measured, and what to beware of.
	Description string
	// Credit cites those who collected the records.
	Credit string
	// Frame holds each year's count, trait means and standard errors.
	Frame dataframe.DataFrame
	// Columns names the columns of the usual analysis.
	Columns Columns
}

// Series returns the usual analysis's series, with the description and the
// credit among its notes.
func (d Dataset) Series() (darwinfit.Series, error) {
	s, err := Series(d.Frame, d.Columns)
	s.Notes = slices.Insert(s.Notes, 0, d.Description, "Data: "+d.Credit)
	return s, err
}

const mackCreek = "Gregory and Arismendi (2020), Aquatic Vertebrate Population Study in Mack Creek, " +
	"doi:10.6073/pasta/7c78d662e847cdbe33584add8f809165, through lter/lterdatasampler. CC0."

const portal = "Ernest, Brown, Valone, Culshaw-Maurer and White, Portal Project Teaching Database, through weecology/ratdat. CC0. " +
	"Its authors ask that research use the full database."

// Trout returns 33 years of cutthroat trout in Mack Creek, Oregon. Its columns
// are year, count, length_mm and length_mm_se.
func Trout() Dataset {
	return dataset("trout", "length_mm", mackCreek,
		"Cutthroat trout caught each year in two sections of Mack Creek, Oregon, 1987–2019, and their mean length.")
}

// TroutBySection returns [Trout] as two populations. Its column population
// holds CC for the clear-cut section and OG for the old-growth one.
func TroutBySection() Dataset {
	d := dataset("trout-by-section", "length_mm", mackCreek,
		"Cutthroat trout caught each year in a clear-cut (CC) and an old-growth (OG) section of Mack Creek, Oregon, 1987–2019, and their mean length.")
	d.Columns.Population = "population"
	return d
}

// TroutBySize returns [Trout] in two classes: those under 75 mm, which are mostly
// the young of the year, and the rest. It adds the columns class, length_mm_sd and length_mm_n.
func TroutBySize() Dataset {
	d := dataset("trout-by-size", "length_mm", mackCreek,
		"Cutthroat trout caught each autumn in Mack Creek, Oregon, in two classes that part at 75 mm. The counts are of those caught, and the young may be harder to catch.")
	d.Columns.Class, d.Columns.TraitSDs = "class", []string{"length_mm_sd"}
	return d
}

// KangarooRats returns 26 years of Merriam's kangaroo rats near Portal,
// Arizona. Its columns are year, count, weight_g, weight_g_se, hindfoot_mm and
// hindfoot_mm_se. The usual analysis takes the weight.
func KangarooRats() Dataset {
	return dataset("kangaroo-rats", "weight_g",
		portal,
		"Captures of Merriam's kangaroo rat near Portal, Arizona, 1977–2002, with mean weight and hind foot length. "+
			"The counts include recaptures, and traps were set in only six months of 1977.")
}

// KangarooRatsWithRain returns [KangarooRats] with the trapping effort and the
// rainfall. Its columns are year, count, weight_g, weight_g_se, effort in trap
// nights, winter_rain_mm for the October to March that ends in the year, and
// summer_rain_mm for April to September. The row of 1976 has rain alone, for a
// lag. The usual analysis takes the weight, the effort and the summer's rain.
func KangarooRatsWithRain() Dataset {
	d := dataset("kangaroo-rats-rain", "weight_g", portal+" Trap nights and rainfall: the Portal Project, weecology/PortalData. CC0.",
		"Captures of Merriam's kangaroo rat near Portal, Arizona, 1977–2002, with mean weight, trap nights and rainfall. The counts include recaptures.")
	d.Columns.Effort, d.Columns.Covariates = "effort", []string{"summer_rain_mm"}
	return d
}

// Bison returns 26 years of the bison herd of Konza Prairie, Kansas. Its
// columns are year, count, weight_lb and weight_lb_se.
func Bison() Dataset {
	return dataset("bison", "weight_lb",
		"Blair (2021), Konza Prairie bison herd information, doi:10.6073/pasta/9c641b35695abc5889edd64c3950517f, through lter/lterdatasampler. CC0.",
		"Bison weighed each year at Konza Prairie, Kansas, 1994–2020, and their mean weight. The counts are not a census, and 2013 is a gap.")
}

// GreatTits returns 58 years of the great tits of Wytham Woods, near Oxford. Its
// columns are year, count, lay_date in days from 1 on 1 April, lay_date_se,
// spring_temperature in °C, and the summaries of individuals that [Frame] lists,
// but for survival. The usual analysis takes them all. Only females have a laying date.
func GreatTits() Dataset {
	d := dataset("great-tits", "lay_date",
		"Yearly figures computed from the broods of Bliard, Martin, Childs, Cole, Sheldon, Paniw and Ozgul (2026), doi:10.1093/jeb/voag011, "+
			"through lbiard/tradeoffs_parus_major. CC BY 4.0.",
		"Great tits breeding in Wytham Woods, Oxford, 1961–2018, with their laying date (1 is 1 April), selection on it through recruits, and the spring's temperature. "+
			"The trait comes from 7,287 broods, a sample that is small before 1975. The recruits of 2018 were not yet known.")
	d.Columns.Covariates, d.Columns.OneSex = []string{"spring_temperature"}, d.Columns.Traits
	return d
}

// Simulated returns the records of a simulated study, with a row for each animal
// and year. Its columns are year, id, mother, father, sex, the trait under the
// name given, recruits, survived, and the year's temperature and count. The
// usual analysis takes all but the sex.
func Simulated(study *simulator.Study, trait string) Dataset {
	d := Dataset{Description: "Simulated records of individuals.", Credit: "none are real.",
		Columns: Columns{Individuals: true, Time: "year", Density: "count", Traits: []string{trait}, Covariates: []string{"temperature"},
			Recruits: "recruits", Survived: "survived", ID: "id", Mother: "mother", Father: "father"}}
	if study == nil || len(study.Records) == 0 {
		d.Frame.Err = errors.New("the study has no records: check the error that Simulate returned, or sample more")
		return d
	}
	if study.World.OneSex {
		d.Columns.OneSex = []string{trait}
	}
	type record = simulator.Record
	number := func(name string, of func(record) float64) series.Series { return resultColumn(name, study.Records, of) }
	columns := []series.Series{
		number("year", func(r record) float64 { return float64(r.Year) }),
		number("id", func(r record) float64 { return float64(r.ID) }),
		number("mother", func(r record) float64 { return float64(r.Mother) }),
		number("father", func(r record) float64 { return float64(r.Father) }),
		resultColumn("sex", study.Records, func(r record) string {
			if r.Female {
				return "female"
			}
			return "male"
		}),
		number(trait, func(r record) float64 { return r.Trait }),
		number("recruits", func(r record) float64 { return r.Recruits }),
		number("survived", func(r record) float64 { return r.Survived }),
		number("temperature", func(r record) float64 { return study.Years[r.Year-1].Temperature }),
		number("count", func(r record) float64 { return float64(study.Years[r.Year-1].Count) }),
	}
	d.Frame = dataframe.New(columns...)
	if !slices.Contains(d.Frame.Names(), trait) { // gota renames twins, and a column with no name.
		d.Frame.Err = fmt.Errorf("the trait cannot be named %q: give a name that no other column has", trait)
	}
	return d
}

// dataset reads an embedded file. Any error travels in the frame, as gota's do.
func dataset(name, trait, credit, description string) Dataset {
	d := Dataset{
		Description: description, Credit: credit,
		Columns: Columns{Time: "year", Density: "count", Traits: []string{trait}, TraitSEs: []string{trait + "_se"}},
	}
	text, err := sets.ReadFile("sets/" + name + ".csv")
	if err == nil {
		var c grid.Contents
		c, err = grid.PlainCSV(text)
		d.Frame = c.Frame
	}
	if d.Frame.Err = err; err == nil {
		d.Frame = d.Frame.Drop(RowColumn)
	}
	return d
}
