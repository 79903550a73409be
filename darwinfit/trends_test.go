package darwinfit

import (
	"strings"
	"testing"
)

// "Rose" beside "stable" would read as a contradiction.
func TestACategoryThatDisagreesWithTheIntervalIsExplained(t *testing.T) {
	for _, c := range []struct {
		lower    float64
		category string
		differs  bool
	}{{0.05, "stable", true}, {0.05, "uncertain", true}, {-0.05, "stable", false}, {0.2, "moderate increase", false}} {
		trend := Trend{Path: Path{Time: []float64{2000, 2001}}, PerStep: Estimate{Median: 0.4, Lower: c.lower, Upper: 0.8}, Category: c.category}
		if words := trend.rate("count", "a year"); strings.Contains(words, "95% interval") != c.differs || !strings.Contains(words, c.category) {
			t.Errorf("%+v reads %q", c, words)
		}
	}
}
