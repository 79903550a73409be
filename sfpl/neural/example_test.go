package neural_test

import (
	"context"
	"fmt"
	"log"

	"github.com/darwinlab/darwinlab/sfpl/neural"
	"github.com/darwinlab/darwinlab/sfpl/problems"
)

func ExampleFit() {
	angles, positions := problems.RobotArm(60, 1)
	ensemble, err := neural.Fit(context.Background(), angles, positions, neural.Options{Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	predictions, err := ensemble.Predict([][]float64{{1, 1}}, 0.9)
	if err != nil {
		log.Fatal(err)
	}
	p := predictions[0][0]
	truth, _ := problems.ArmPosition(1, 1)
	fmt.Printf("The 90%% interval holds the true %.2f: %t\n", truth, p.Lower < truth && truth < p.Upper)
	// Output: The 90% interval holds the true 0.54: true
}
