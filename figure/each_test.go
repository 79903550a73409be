package figure

import (
	"slices"
	"strings"
	"testing"

	"github.com/go-gota/gota/dataframe"
)

func TestEachOrdersOneParameterOfABatch(t *testing.T) {
	parameters := dataframe.ReadCSV(strings.NewReader("label,parameter,estimate,lower,upper\n" +
		"north,K,5000,4000,6000\nnorth,r,0.1,0,1\nshort,,NaN,NaN,NaN\nsouth,K,20,10,30\neast,K,300,200,400\n"))
	f := Each(parameters, "K")
	if f.err != nil {
		t.Fatal(f.err)
	}
	if axes := f.panels[f.Plots[0]].axes; !slices.Equal(axes.YNames, []string{"north", "east", "south"}) || !axes.LogX {
		t.Errorf("the axes are %+v", axes)
	}
	if err := Each(parameters, "k").err; err == nil || !strings.Contains(err.Error(), `["K" "r"]`) {
		t.Errorf("a wrong name gives %v", err)
	}
}
