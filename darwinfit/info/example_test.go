package info_test

import (
	"context"
	"fmt"
	"log"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/darwinfit/info"
)

// How many years of data does it take to know w to within 0.2?
func ExampleModelFisher() {
	plan, err := darwinfit.NewSimulation([]string{"mass"}, map[string]float64{
		"w[mass]": 2, "start[density]": 100, "sd_process[density]": 0.2, "sd_process[mass]": 0.1,
	})
	if err != nil {
		log.Fatal(err)
	}
	plan.Length = 300
	information, err := info.ModelFisher(context.Background(), plan, "b0", "c0", "w[mass]", "kappa[mass]")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(information.LengthNeeded("w[mass]", 0.2))
	// Output: 251 <nil>
}
