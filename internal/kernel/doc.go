// Package kernel holds darwinlab's hot loops: elementwise functions, the
// likelihood of exactly observed transitions, and the likelihood of the
// extended Kalman filter.
//
// Each loop has a pure-Go twin and an AVX2 version, which is chosen at run
// time on amd64 processors with AVX2 and FMA. The build tag purego leaves the
// assembly out. The two versions agree to rounding, not to the last bit. The
// transitions' pass over the data also has an AVX-512 version, which gives the
// same bits as AVX2. There is no NEON version.
//
// Nothing here allocates after its constructor. Callers check their input:
// slices of the wrong length cause a panic.
package kernel

//go:generate go run -C gen . -pkg kernel -out ../vector_amd64.s -stubs ../vector_amd64.go
