package data_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/darwinlab/darwinlab/data"
)

func ExampleSeries() {
	const saved = `Great tits of the north wood

Year;Pairs;Mass
2011;12;18,5
2012;15;18,2
2013;n/a;
2014;19;17,9
2015;16;18,0
2016;21;17,7
`
	frame, err := data.Parse(strings.NewReader(saved), data.Format{})
	if err != nil {
		log.Fatal(err)
	}
	series, err := data.Series(frame, data.Columns{Time: "year", Density: "pairs", Traits: []string{"mass"}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(series.Density, series.Traits[0].Mean)
	// Output: [12 15 NaN 19 16 21] [18.5 18.2 NaN 17.9 18 17.7]
}

func ExampleTrout() {
	series, err := data.Trout().Series()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d years; in %g, %g trout of %.0f mm\n", len(series.Time), series.Time[0], series.Density[0], series.Traits[0].Mean[0])
	// Output: 33 years; in 1987, 603 trout of 90 mm
}

func ExampleNumbers() {
	rows, err := data.Numbers(data.Bison().Frame, "year", "count")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(rows[:2])
	// Output: [[1994 144] [1995 140]]
}
