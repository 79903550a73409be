package pedigree_test

import (
	"context"
	"fmt"
	"log"

	"github.com/darwinlab/darwinlab/darwinfit/individuals"
	"github.com/darwinlab/darwinlab/darwinfit/pedigree"
)

func ExampleFit() {
	world := individuals.Songbirds() // whose heritability is 0.3
	world.Years = 5
	study, err := individuals.Simulate(context.Background(), world)
	if err != nil {
		log.Fatal(err)
	}
	var rows []pedigree.Parentage
	var records pedigree.Records
	for _, r := range study.Records {
		id := fmt.Sprint(r.ID)
		rows = append(rows, pedigree.Parentage{ID: id, Mother: fmt.Sprint(r.Mother), Father: fmt.Sprint(r.Father)})
		records.ID = append(records.ID, id)
		records.Trait = append(records.Trait, r.Trait)
		records.Time = append(records.Time, float64(r.Year))
	}
	family, err := pedigree.New(rows)
	if err != nil {
		log.Fatal(err)
	}
	result, err := pedigree.Fit(context.Background(), family, records, pedigree.Options{ESS: 200})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("h² is about %.1f\n", result.Heritability.Median)
	// Output: h² is about 0.3
}
