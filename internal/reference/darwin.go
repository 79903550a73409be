// Package reference gives tests the expected values of the Darwinian model,
// each of which was computed by two independent routes.
package reference

import (
	"bytes"
	_ "embed" // for the values
	"encoding/json"
	"math"
	"testing"
)

//go:embed testdata/darwin.json
var darwinJSON []byte

// Darwin is the whole file.
type Darwin struct {
	Conventions, Verified json.RawMessage
	Sets                  []Set
	FirstBifurcation      []struct {
		Variant, Kind                 string
		C0, W, Kappa, U, Sigma, Z, B0 float64
	} `json:"first_bifurcation"`
}

// Set is one model and one state, with what follows from them.
type Set struct {
	Name    string
	B0, C0  float64
	W, K, U []float64
	Sigma   [][]float64
	State
	Fixed             Dynamics  `json:"fixed_u"`
	Relative          Dynamics  `json:"u_equals_theta"`
	BoltzmannFixed    Boltzmann `json:"boltzmann_fixed_u"`
	BoltzmannRelative Boltzmann `json:"boltzmann_u_equals_theta"`
}

// State is a density and its traits.
type State struct {
	X     float64
	Theta []float64
}

// Dynamics holds the map's values under one kind of competition.
type Dynamics struct {
	E, LnG      float64
	G           []float64
	DEDW        []float64     `json:"dE_dw"`
	DEDKappa    []float64     `json:"dE_dkappa"`
	AfterSteps  map[int]State `json:"after_steps"`
	Equilibrium struct {
		Z float64
		State
		Moduli []float64 `json:"eig_moduli_desc"`
	}
}

// Boltzmann holds the values of the density ∝ exp(−E) of the traits, given x.
type Boltzmann struct {
	LnZ, LnP   float64
	Mean       []float64
	Cov        [][]float64
	DLnPDW     []float64 `json:"dlnP_dw"`
	DLnPDKappa []float64 `json:"dlnP_dkappa"`
}

// Load reads the file. It fails on a value that has no field here.
func Load(t testing.TB) Darwin {
	t.Helper()
	decoder := json.NewDecoder(bytes.NewReader(darwinJSON))
	decoder.DisallowUnknownFields()
	var d Darwin
	if err := decoder.Decode(&d); err != nil {
		t.Fatal(err)
	}
	if len(d.Sets) == 0 || len(d.FirstBifurcation) == 0 {
		t.Fatal("the reference holds no cases")
	}
	return d
}

// Match fails unless got is want, to a tolerance relative to max(1, |want|).
func Match(t testing.TB, name string, tolerance float64, got []float64, want ...float64) {
	t.Helper()
	ok := len(got) == len(want)
	for i := 0; ok && i < len(want); i++ {
		ok = math.Abs(got[i]-want[i]) <= tolerance*max(1, math.Abs(want[i]))
	}
	if !ok {
		t.Errorf("%s = %v, want %v to within %g", name, got, want, tolerance)
	}
}
