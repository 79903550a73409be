package totals

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/darwinlab/darwinlab/data/internal/lex"
	"github.com/darwinlab/darwinlab/data/internal/tabletest"
)

// refused reports whether a total is found among Poisson counts of plots, to which
// each year's sum may be added under a label like theirs.
func refused(t *testing.T, random *rand.Rand, years, plots int, mean float64, withTotal bool) bool {
	text, groups, row := "year,plot,count", make([][]int, years), 0
	for year := range years {
		sum := 0.0
		for plot := 0; plot < plots || plot == plots && withTotal; plot++ {
			n := distuv.Poisson{Lambda: mean, Src: random}.Rand()
			if plot == plots {
				n = sum
			}
			text, sum = text+fmt.Sprintf(" / %d,p%d,%g", 2000+year, plot, n), sum+n
			groups[year], row = append(groups[year], row), row+1
		}
	}
	cells := tabletest.Of(t, text)
	values, _ := cells.Numbers("count")
	return Remove(cells, "count", values, groups, lex.Unsaid) != nil
}

// The bounds are 1% of false alarms, and 2% of misses.
func TestTotalsAreFoundAndChanceSumsAreNot(t *testing.T) {
	const trials = 600
	random := rand.New(rand.NewPCG(3, 4))
	alarms, misses := 0, 0
	for range trials {
		years, plots, mean := 4+random.IntN(8), 2+random.IntN(8), []float64{2, 5, 40}[random.IntN(3)]
		if refused(t, random, years, plots, mean, false) {
			alarms++
		}
		if !refused(t, random, years, plots, mean, true) {
			misses++
		}
	}
	t.Logf("%d false alarms and %d misses in %d tables of each kind", alarms, misses, trials)
	if alarms > trials/100 || misses > trials/50 {
		t.Fail()
	}
}
