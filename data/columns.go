package data

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/data/internal/calendar"
	"github.com/darwinlab/darwinlab/data/internal/lex"
	"github.com/darwinlab/darwinlab/data/internal/table"
	"github.com/darwinlab/darwinlab/data/internal/timing"
)

// Columns says what the columns of a frame mean. Names match whatever their
// case, and a space matches an underscore.
type Columns struct {
	// Time holds years, other numbers or dates. The default is the column
	// named "time", "year", "date" or "eventDate". A time in several columns
	// is named as "year,month" or "year,month,day". If there is no such
	// column, and others are named by years or dates, those hold the counts.
	Time string

	// Step is the time that one step of the model takes, for censuses that
	// are not evenly spaced. See [darwinfit.Series].
	Step float64

	// Density holds counts or densities. The default is the column named
	// "density" or "count".
	Density string

	// LogDensity holds natural logarithms of densities, in place of Density.
	// A column named "log_density" is taken if there is no other.
	LogDensity string

	// Traits hold mean traits.
	Traits []string

	// TraitSEs hold the standard errors of Traits, in the same order. An
	// empty name stands for a trait that has none.
	TraitSEs []string

	// Population labels the rows of populations that share parameters.
	Population string

	// Where keeps the rows that have, in each column named, one of the values
	// listed.
	Where map[string][]string

	// Individuals says that each row is one animal or plant. The series then
	// holds their number at each time, and the mean, standard error and standard
	// deviation of each trait over those that were measured. If the rows are only
	// a sample, Density names the census, which each row of a time repeats.
	//
	// A time at which the frame has only rows that Where leaves out was
	// surveyed, so its count is zero. A time with no rows at all is a gap.
	Individuals bool

	// NoZeros makes a gap of every time without individuals. Set it if Where
	// selects a site that was not visited every time.
	NoZeros bool

	// Conditions keeps the rows that pass every comparison, such as
	// "length>=70", "year!=1977" or "date<2011-06-30".
	Conditions []string

	// Sum adds up the rows of one time, such as those of plots or visits.
	// Traits are averaged, with the counts as weights.
	Sum bool

	// Wide names columns of counts, one for each site or species. "A:F" stands
	// for A, F and those between. Their names become the labels of Species if
	// that is not a column, and otherwise of Population. A trait T is then
	// looked for in the columns T_A or A_T, and so on.
	Wide []string

	// Per is the unit that dates are rounded down to: "year", "month" or
	// "day". The default is the year for Individuals and Sum, and otherwise
	// what the spacing of the dates suggests.
	Per string

	// YearStart is the first month of the biological year, which is named by
	// the calendar year in which it starts. The default is January.
	YearStart time.Month

	// DayFirst says whether 01/02/2011 is in February.
	DayFirst Answer

	// DateOrigin is day 0 of dates that are written as day numbers:
	// 1899-12-30 for a spreadsheet's, 1970-01-01 for R's.
	DateOrigin time.Time

	// Species labels the rows of species that interact.
	Species string

	// Covariates hold the weather, or anything else that may drive the
	// population.
	Covariates []string

	// Removals, Effort and DensitySE hold the numbers taken out after each
	// count, its exposure and its standard error.
	Removals, Effort, DensitySE string

	// Joins are further tables, in which those of Covariates, Removals and
	// Effort are found that the frame lacks.
	Joins []Join

	// Windows define covariates from the daily or monthly rows of Joins, as in
	// "rain=sum(prcp,Oct..Mar)" or "spring=mean(tmax,15 Mar..20 Apr)". The
	// summaries are sum, mean, min and max. A window belongs to the year in
	// which it ends, and its name is added to Covariates if need be.
	Windows []string

	// LongestLag is the number of steps before a population's first row for
	// which Joins give covariates. The default is 5.
	LongestLag int

	// TraitSDs hold the standard deviations of Traits among individuals, as
	// TraitSEs hold their errors. The other summaries of individuals are found by
	// the names that [Frame] gives them.
	TraitSDs []string

	// Recruits holds, with Individuals, the number of each one's young that joined
	// the population. Survived holds 1 or 0, TRUE or FALSE, or yes or no, for
	// whether it was there a step later.
	Recruits, Survived string

	// ID says who each individual is. Its rows of one time then count once.
	ID string
	// OneSex names the traits that only one sex expresses.
	OneSex []string

	// Mother and Father hold the parents' IDs, in Pedigree if that is given. There
	// the defaults are "mother" or "dam", and "father" or "sire". These
	// serve [Table.Relatives] alone.
	Mother, Father string
	Pedigree       *Table

	// Adjust names what the animal model, the spread among individuals and selection
	// allow for. A column of numbers has a straight-line effect, unless it is named as
	// in "age:levels". With Recruits or parents, a column "sex" is added if the sexes differ much.
	Adjust []string

	// Cover is the share of a window or a step that must have values. By default
	// a sum needs them all, and any other summary 0.8. A sum that has fewer is scaled up.
	Cover float64

	// ZeroFill names the removals, a joined effort or the sum of a window, if it
	// is zero wherever it has no record. Otherwise that is missing.
	ZeroFill []string

	// Totals says whether rows that are the sums of others are totals. If so, they
	// are left out of Sum, and of the removals and effort of Joins.
	Totals Answer

	// Class labels ages, stages or sexes. "stage:egg,larva,adult" gives their order,
	// and "length:75,120" cuts a number, with each cut in the class above it. With
	// Wide, a name that no column has makes a class of each of those.
	Class string
}

// grouped reports whether several rows make one row of the series.
func (c Columns) grouped() bool { return c.Individuals || c.Sum }

// hasCensus reports that a column holds the counts.
func (c Columns) hasCensus() bool { return c.Density != "" || c.LogDensity != "" }

// hasParents reports that there is a pedigree.
func (c Columns) hasParents() bool { return c.Mother+c.Father != "" || c.Pedigree != nil }

// withID fills in the column of the ids that a pedigree needs, if it has a usual name.
func withID(t table.Table, c Columns) (_ Columns, err error) {
	if c.ID == "" && c.Individuals && c.hasParents() {
		c.ID, err = t.Usual("each animal's id", "--id (Columns.ID in Go)", "id", "animal")
	}
	return c, err
}

// check finds the choices that make no sense together, whatever the table.
func (c Columns) check() error {
	switch {
	case c.Individuals && (len(c.TraitSEs)+len(c.TraitSDs)+len(c.Wide) > 0 || c.DensitySE != "" && !c.hasCensus()):
		return errors.New("the counts, spreads and standard errors of individuals come from their rows: name no column for them, " +
			"or give --sum in place of --individuals if a row holds several (Columns.Sum in Go)")
	case !c.Individuals && c.Recruits+c.Survived+c.ID != "":
		return errors.New("ids, recruits and survival belong to rows of one animal each: give --individuals too (Columns.Individuals in Go)")
	case c.Adjust != nil && (!c.Individuals || len(c.Traits) == 0):
		return errors.New("an adjustment is of each animal's trait: give --individuals and --trait too (Columns.Individuals and Traits in Go)")
	case c.Recruits != "" && len(c.Traits) == 0:
		return errors.New("recruits tell of selection on a trait: name one with --trait (Columns.Traits in Go)")
	case c.Sum && len(c.TraitSDs) > 0:
		return errors.New("standard deviations are not added up: give one row for each time, or the records themselves with --individuals")
	case len(c.TraitSDs) > 0 && len(c.TraitSDs) != len(c.Traits):
		return fmt.Errorf(`the traits number %d and their standard deviations %d: name one for each trait, in order, and "" for a trait with none`, len(c.Traits), len(c.TraitSDs))
	case c.Sum && (c.Individuals || c.LogDensity != ""):
		return errors.New("a sum is of counts, not of individuals or logarithms: name the counts with --density (Columns.Density in Go)")
	case c.Density != "" && c.LogDensity != "":
		return errors.New("both a density and a log density are named: name one")
	case len(c.TraitSEs) > 0 && len(c.TraitSEs) != len(c.Traits):
		return fmt.Errorf(`the traits number %d and their standard errors %d: name one for each trait, in order, and "" for a trait with none`, len(c.Traits), len(c.TraitSEs))
	case slices.Contains(c.Traits, "") || slices.Contains(c.Covariates, ""):
		return errors.New("a trait's or a covariate's column has no name: give one")
	case !slices.Contains([]string{"", calendar.PerYear, calendar.PerMonth, calendar.PerDay}, c.Per):
		return fmt.Errorf("dates cannot be taken per %q: give year, month or day", c.Per)
	case len(c.Windows) > 0 && len(c.Joins) == 0:
		return errors.New("a window summarises a second table: give it with --join, even if it is the same file (Columns.Joins in Go)")
	case !(0 <= c.Cover && c.Cover <= 1):
		return fmt.Errorf("a cover of %g is no share: give one up to 1, such as 0.8", c.Cover)
	case c.LongestLag < 0 || c.LongestLag > darwinfit.MaxGap:
		return fmt.Errorf("a lag of %d steps is out of range: give 0 to %d", c.LongestLag, darwinfit.MaxGap)
	case c.YearStart < 0 || c.YearStart > time.December:
		return fmt.Errorf("the year cannot start in month %d: give 1 to 12", c.YearStart)
	case c.YearStart > time.January && c.Per != "" && c.Per != calendar.PerYear:
		return fmt.Errorf("the start of the year has no effect on dates taken per %s: give one or the other", c.Per)
	}
	return nil
}

// withDensity fills in the column of the counts, if it has a usual name.
func withDensity(t table.Table, c Columns) (Columns, error) {
	if c.hasCensus() || c.Individuals {
		return c, nil
	}
	var err error
	c.Density, err = t.Usual("the counts", "--density, or give --individuals if each row is one animal or one occurrence, "+
		"or --wide if each site has a column (Columns.Density, Individuals or Wide in Go)", "density", "count")
	if err != nil && slices.Contains(t.Names, logDensityColumn) && !c.Sum {
		c.LogDensity, err = logDensityColumn, nil
	}
	return c, err
}

const logDensityColumn = "log_density"

func (c Columns) timing() timing.Options {
	return timing.Options{
		Per: c.Per, YearStart: c.YearStart, DayFirst: lex.Answer(c.DayFirst), DateOrigin: c.DateOrigin,
		Step: c.Step, Grouped: c.grouped(), Joined: len(c.Joins) > 0,
	}
}

// Explain restates a [darwinfit.SeriesError], such as a fit's refusal, with the
// column's name in the user's table. It returns any other error as it is.
func (c Columns) Explain(err error) error {
	fault, ok := errors.AsType[*darwinfit.SeriesError](err)
	// A series keeps these columns' own names, and a count may well be called "population".
	if !ok || slices.Contains(slices.Concat([]string{c.Time, c.Density}, c.Traits, c.Covariates), fault.Column) {
		return err
	}
	name := map[string]string{"population": c.Population, "species": c.Species, "class": c.Class, "effort": c.Effort, "removals": c.Removals}[fault.Column]
	if name == "" {
		return err
	}
	return &darwinfit.SeriesError{Row: fault.Row, Column: name, Problem: fault.Problem}
}

// hints says which flag would use each column that the query leaves out, and that
// by its name would answer more.
func (c Columns) hints(names []string) (notes []string) {
	traits := "(?:" + strings.Join(quoted(c.Traits), "|") + ")"
	// Beside summaries of selection, a spread is read without its flag.
	summarised := slices.ContainsFunc(c.Traits, func(trait string) bool { return slices.Contains(names, trait+"_gradient") })
	for _, h := range []struct {
		pattern, remedy string
		wanted          bool
	}{
		{traits + `[ _.]?(sd|std|stdev)|sd[ _.]?` + traits, "--trait-sd %q would bound how fast the trait can evolve", c.Traits != nil && c.TraitSDs == nil && !c.Individuals && !summarised},
		{`(n[ _.]?)?recruits?`, "--recruits %q would place the optimum, and so say whether it keeps up", c.Individuals && c.Traits != nil && c.Recruits == ""},
		{`surviv(ed|al)`, "--survived %q would let generations overlap", c.Individuals && c.Survived == ""},
		{`mother|dam|mum`, "--mother %q, with --id and --father, would show how much is inherited", c.Individuals && c.Traits != nil && c.Mother == "" && c.Pedigree == nil},
		{`age|stage|age[ _.]?class`, "--class %q would tell year classes from selection", c.Class == ""},
	} {
		like := regexp.MustCompile(`(?i)^(?:` + h.pattern + `)$`)
		if at := slices.IndexFunc(names, like.MatchString); at >= 0 && h.wanted {
			notes = append(notes, fmt.Sprintf("The table could say more: "+h.remedy+".", names[at]))
		}
	}
	return notes
}

func quoted(names []string) (patterns []string) {
	for _, name := range names {
		patterns = append(patterns, regexp.QuoteMeta(strings.ToValidUTF8(name, "")))
	}
	return patterns
}
