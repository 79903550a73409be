package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// flagGroups sorts the help by task. A flag that is not named here goes with
// the one that is defined before it.
var flagGroups = []struct{ title, flags string }{
	{"Name the columns", "time density log-density trait trait-se population species"},
	{"Add the weather, effort and harvests", "effort removals covariate"},
	{"Choose and combine the rows", "where individuals no-zeros sum per step"},
	{"Use records of individuals, and their pedigree", "id recruits survived mother one-sex"},
	{"Read the file", "sheet encoding decimal na for example"},
	{"Choose the model", "competition observation-error environment pooling fitness fix prior set whole-animals"},
	{"Ask more of the fit", "forecast below scenario compare check backtest horizon"},
	{"Fit many series", "each shard"},
	{"Control the computation", "method draws ess length populations seed threads"},
	{"Print and save", "json out figures column-width font"},
}

// describeFlags lists flags for --help. A flag's usage starts with the form of
// its value in back quotes, if it takes one.
func describeFlags(flags *pflag.FlagSet) string {
	lines := make([]string, len(flagGroups))
	group := 0
	flags.VisitAll(func(f *pflag.Flag) {
		for i, g := range flagGroups {
			if slices.Contains(strings.Fields(g.flags), f.Name) {
				group = i
			}
		}
		value, meaning := pflag.UnquoteUsage(f)
		lines[group] += fmt.Sprintf("  %-34s %s\n", "--"+f.Name+" "+value, strings.TrimPrefix(meaning, value+" "))
	})
	help := "Flags come in any order, and ... marks those that repeat.\n"
	for i, g := range flagGroups {
		if lines[i] != "" {
			help += "\n" + g.title + ":\n" + lines[i]
		}
	}
	return help
}
