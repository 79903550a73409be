// Package kernel holds the samplers' hot loops: elementwise functions, affine
// maps, distances, a network's layers and the leapfrog step.
//
// Each loop has a pure-Go twin and an AVX2 version, which is chosen at run
// time on amd64 processors with AVX2 and FMA. The build tag purego leaves the
// assembly out. The two versions agree to rounding, not to the last bit.
// There is no NEON version.
//
// Nothing here allocates. Callers check their input:
// slices of the wrong length cause a panic.
package kernel

//go:generate go run -C gen . -pkg kernel -out ../vector_amd64.s -stubs ../vector_amd64.go
