package subset

import (
	"strings"
	"testing"

	"github.com/darwinlab/darwinlab/data/internal/tabletest"
	"github.com/darwinlab/darwinlab/data/internal/timing"
)

func TestConditionsKeepTheirRows(t *testing.T) {
	for condition, want := range map[string]string{
		"length>=70":      "a c",
		"length<70":       "b",
		"sex!=F":          "b d",
		"sex=f":           "a c",
		"date<2011-07-01": "a b",
		"sex=X":           `no row has "X"`,
		"date>2011":       "holds dates",
		"length=>1":       "not a condition",
	} {
		cells := tabletest.Of(t, "tag,sex,length,date / a,F,70,13/6/2011 / b,M,69.5,1/2/2011 / c,F,80,1/7/2011 / d,M,NA,")
		conditions, err := Parse(nil, []string{condition})
		if err == nil {
			cells, err = Where(cells, conditions, timing.Options{})
		}
		tags, _ := cells.Labels("tag")
		if got := strings.Join(tags, " "); err == nil && got != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %s and %v, want %s", condition, got, err, want)
		}
	}
}
