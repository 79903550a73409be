package census

import (
	"math"
	"strings"
	"testing"
)

func sampledTable() Table {
	nan := math.NaN()
	return Table{TimeName: "year", DensityName: "count", Time: []float64{4, 1, 2}, Density: []float64{30, 10, 20},
		AtRisk: []float64{nan, 8, 9}, Survived: []float64{nan, 3, 4},
		Traits: []Trait{{Name: "day", Mean: []float64{1, 2, 3}, SE: []float64{1, 1, 1}, SD: []float64{nan, 4, 5}, Measured: []float64{1, 15, nan},
			Pivot: []float64{nan, 2, 3}, Gradient: []float64{nan, -1, -2}, GradientSE: []float64{nan, 0.1, 0.2},
			Curvature: []float64{nan, -3, -4}, CurvatureSE: []float64{nan, 0.3, 0.4}}}}
}

func TestSamplesLieOnTheirSteps(t *testing.T) {
	c, err := Arrange(sampledTable(), Rules{})
	if err != nil {
		t.Fatal(err)
	}
	past, err := c.Before(3)
	if err != nil {
		t.Fatal(err)
	}
	p, before := &c.Populations[0], &past.Populations[0]
	for i, test := range [][2]Sample{
		{p.Sample(1, 0), {AtRisk: 9, Survived: 4}},
		{p.Sample(0, 1), {SD: 4, Measured: 15, Pivot: 2, Gradient: -1, GradientSE: 0.1, Curvature: -3, CurvatureSE: 0.3}},
		{p.Sample(2, 1), {}},
		{p.Sample(3, 1), {}},
		{p.Sample(9, 0), {}},
		{before.Sample(0, 0), {AtRisk: 8, Survived: 3}},
		{before.Sample(1, 0), {}},
		{before.Sample(1, 1), {SD: 5, Measured: 25}},
	} {
		if test[0] != test[1] {
			t.Errorf("case %d: got %+v, want %+v", i, test[0], test[1])
		}
	}
}

func TestFaultySamplesAreRefused(t *testing.T) {
	for want, spoil := range map[string]func(*Table){
		`row 2, column "Survived": 9 of 8`:     func(s *Table) { s.Survived[1] = 9 },
		`column "AtRisk": it is missing`:       func(s *Table) { s.AtRisk = nil },
		`row 3, column "day SD": -1`:           func(s *Table) { s.Traits[0].SD[2] = -1 },
		`row 2, column "day GradientSE": 0`:    func(s *Table) { s.Traits[0].GradientSE[1] = 0 },
		`row 3, column "day Pivot": it is mis`: func(s *Table) { s.Traits[0].Pivot[2] = math.NaN() },
		`column "day Curvature": it has 1`:     func(s *Table) { s.Traits[0].Curvature = []float64{1} },
	} {
		s := sampledTable()
		spoil(&s)
		if _, err := Arrange(s, Rules{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
