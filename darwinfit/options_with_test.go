package darwinfit_test

import (
	"fmt"

	"github.com/darwinlab/darwinlab/darwinfit"
)

func ExampleOptions_WithFixed() {
	var plain darwinfit.Options
	known := plain.WithFixed("b0", 2).WithFixed("c0", 0.01)
	rough := known.WithPrior("b0", darwinfit.Uniform(1, 3))
	again := rough.WithFixed("b0", 2.5)
	for _, o := range []darwinfit.Options{plain, known, rough, again} {
		fmt.Println(o.Fixed, o.Priors)
	}
	// Output:
	// map[] map[]
	// map[b0:2 c0:0.01] map[]
	// map[c0:0.01] map[b0:uniform(1, 3)]
	// map[b0:2.5 c0:0.01] map[]
}
