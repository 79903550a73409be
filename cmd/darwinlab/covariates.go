package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/data"
)

// joins holds the flags that name further tables.
type joins struct{ files, times, sheets []string }

// defineCovariates defines the flags for what acts on a population, and where that is found.
func (in *input) defineCovariates(flags *pflag.FlagSet) {
	c := &in.columns
	columnFlag(flags, &c.Effort, "effort", "`COL` each count's exposure, such as trap nights or area")
	columnFlag(flags, &c.Removals, "removals", "`COL` taken out after each count; negative for releases")
	flags.Func("covariate", "`COL[:EFFECT[:LAG]]...` acts on growth, plasticity or optimum (default: all three)", in.addCovariate)
	flags.StringArrayVar(&in.joins.files, "join", nil, "`FILE...` another table with covariates, effort or removals")
	flags.StringArrayVar(&in.joins.times, "join-time", nil, "`COL...` each one's time, in the same order")
	flags.StringArrayVar(&in.joins.sheets, "join-sheet", nil, "`NAME...` each one's sheet, in the same order")
	flags.StringArrayVar(&c.Windows, "window", nil, "`NAME=SUMMARY...` a covariate from joined days: 'rain=sum(prcp,Oct..Mar)'")
	positiveFlag(flags, &c.Cover, "cover", "`SHARE` of a window that must have values (default: 1 for sums, else 0.8)")
	flags.StringArrayVar(&c.ZeroFill, "zero-fill", nil, "`COL...` removals, or a joined sum, are zero where there is no record")
}

// parseEffect reads COL[:EFFECT[:LAG]] from the right, since a column's name may hold colons.
func parseEffect(text string) (darwinfit.Effect, error) {
	pathways := map[string]darwinfit.Pathway{
		"": darwinfit.OnAll, "growth": darwinfit.OnGrowth, "plasticity": darwinfit.OnTrait, "optimum": darwinfit.OnOptimum,
	}
	parts := strings.Split(text, ":")
	for at := len(parts) - 1; at >= max(1, len(parts)-2); at-- {
		on, known := pathways[strings.ToLower(strings.TrimSpace(parts[at]))]
		if !known {
			continue
		}
		e := darwinfit.Effect{Covariate: strings.Join(parts[:at], ":"), On: on}
		if at+1 < len(parts) {
			var err error
			if e.Lag, err = strconv.Atoi(strings.TrimSpace(parts[at+1])); err != nil || e.Lag < 0 || e.Lag > darwinfit.MaxGap {
				return e, fmt.Errorf("give the lag as a whole number of steps from 0 to %d, as in rain:growth:1", darwinfit.MaxGap)
			}
		}
		return e, nil
	}
	return darwinfit.Effect{Covariate: text}, nil
}

// addCovariate takes a value of --covariate. A column may be given once for each of its effects.
func (in *input) addCovariate(text string) error {
	e, err := parseEffect(text)
	if err != nil {
		return err
	} else if e.Covariate == "" {
		return errors.New("give a column, as in rain or rain:growth:1")
	}
	c := &in.columns
	if !slices.Contains(c.Covariates, e.Covariate) {
		c.Covariates = append(c.Covariates, e.Covariate)
	}
	c.LongestLag = max(c.LongestLag, e.Lag)
	// A bare name leaves the effect to the library, which knows whether a formula uses it.
	if e.Covariate == text {
		in.bare = append(in.bare, e)
	} else {
		in.named = append(in.named, e)
	}
	return nil
}

// effects returns how the covariates act, where the flags say so.
func (in *input) effects() []darwinfit.Effect {
	effects := slices.Clone(in.named)
	for _, e := range in.bare {
		if slices.ContainsFunc(in.named, func(other darwinfit.Effect) bool { return other.Covariate == e.Covariate }) {
			effects = append(effects, e)
		}
	}
	return effects
}

// explain adds to an error about a column that it may be a mistyped effect.
func (in *input) explain(err error) error {
	for _, e := range in.bare {
		if err != nil && strings.Contains(e.Covariate, ":") && strings.Contains(err.Error(), "no column "+strconv.Quote(e.Covariate)) {
			return fmt.Errorf("%w; an effect is growth, plasticity or optimum, and a lag follows it, as in rain:growth:1 or rain::1", err)
		}
	}
	return err
}

// readJoins returns the columns with the further tables in them.
func (in *input) readJoins() (data.Columns, error) {
	c, j := in.columns, in.joins
	for _, each := range [][]string{j.times, j.sheets} {
		if len(each) > 0 && len(each) != len(j.files) {
			return c, misuse(`--join-time and --join-sheet go with --join: give one for each table, in order, and "" for a table that needs none`)
		}
	}
	if err := in.checkMarks(); err != nil {
		return c, err
	}
	for i, file := range j.files {
		join, sheet := data.Join{Name: file}, ""
		if j.times != nil {
			join.Time = j.times[i]
		}
		if j.sheets != nil {
			sheet = j.sheets[i]
		}
		if sheet != "" {
			join.Name = fmt.Sprintf("sheet %q of %s", sheet, file)
		}
		format := in.formatOf(file, sheet)
		table, err := data.ReadTable(file, format)
		if err != nil {
			return c, fmt.Errorf("--join: %w", forTable(file, err))
		}
		join.Frame, join.Notes, join.DayFirst, join.DateOrigin = table.Frame, table.Notes, format.DayFirst, format.DateOrigin
		c.Joins = append(c.Joins, join)
	}
	return c, nil
}

// checkMarks refuses a mark such as -1 for all columns, where it could be a true temperature.
func (in *input) checkMarks() error {
	const leastCode = 99
	for mark := range strings.SplitSeq(in.format.Missing+"|"+in.format.Trace, "|") {
		if x, err := parseNumber(mark); err == nil && math.Abs(x) < leastCode && len(in.columns.Covariates)+len(in.columns.Windows) > 0 {
			return misuse("%s could be a covariate's true value: say in which column it is a mark, as in --na count=%[1]s or --trace rain=%[1]s", mark)
		}
	}
	return nil
}
