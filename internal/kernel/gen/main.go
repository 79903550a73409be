// Command gen writes package kernel's assembly. It is a module of its own
// so that importers of darwinlab do not depend on avo.
package main

import "github.com/mmcloughlin/avo/build"

// maxTraits is the most traits that get a filter. Its code grows as their cube.
const maxTraits = 5

func main() {
	build.ConstraintExpr("amd64,!purego")
	elementwise("exp", 4, exp)
	elementwise("log", 2, log)
	elementwise("tanh", 4, tanh)
	affine()
	product()
	distances()
	loadSums("AVX2", narrow)
	loadSums("AVX512", wide)
	layer()
	leapfrog()
	for traits := range maxTraits + 1 {
		filter(traits)
	}
	build.Generate()
}
