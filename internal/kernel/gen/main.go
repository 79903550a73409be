// Command gen writes package kernel's assembly. It is a module of its own
// so that importers of darwinlab do not depend on avo.
package main

import "github.com/mmcloughlin/avo/build"

func main() {
	build.ConstraintExpr("amd64,!purego")
	elementwise("exp", 4, exp)
	elementwise("log", 2, log)
	elementwise("tanh", 4, tanh)
	affine()
	product()
	distances()
	layer()
	leapfrog()
	within()
	build.Generate()
}
