package data

import (
	"embed"
	"slices"

	"github.com/go-gota/gota/dataframe"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/data/internal/grid"
)

//go:embed sets/*.csv
var sets embed.FS

// A Dataset is a real yearly series that comes with the package. Each was
// computed by [Series] from public records of individuals, released under CC0.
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
