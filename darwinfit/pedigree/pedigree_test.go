package pedigree

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

func mustNew(t *testing.T, rows []Parentage) *Pedigree {
	t.Helper()
	p, err := New(rows)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// tangled returns a small, inbred pedigree of plants, some selfed and some with
// an unknown parent. Plant i has the id i+1. It also returns the relationship
// matrix, by the tabular method.
func tangled(random *rand.Rand, n int) (rows []Parentage, relationship *mat.SymDense) {
	const founders, reach = 6, 12
	a := mat.NewSymDense(n+1, nil) // Index 0 is the unknown parent.
	for i := 1; i <= n; i++ {
		var parents [2]int
		for side := range parents {
			if i > founders && random.IntN(8) > 0 {
				parents[side] = i - 1 - random.IntN(min(i-1, reach))
			}
		}
		for j := 1; j < i; j++ {
			a.SetSym(i, j, (a.At(parents[0], j)+a.At(parents[1], j))/2)
		}
		a.SetSym(i, i, 1+a.At(parents[0], parents[1])/2)
		rows = append(rows, Parentage{strconv.Itoa(i), strconv.Itoa(parents[0]), strconv.Itoa(parents[1])})
	}
	return rows, a.SliceSym(1, n+1).(*mat.SymDense)
}

func TestRelationshipsMatchTheTabularMethod(t *testing.T) {
	const n = 80
	for seed := range uint64(10) {
		random := rand.New(rand.NewPCG(seed, 0))
		rows, a := tangled(random, n)
		random.Shuffle(n, func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
		d, _, err := newDescent(t.Context(), mustNew(t, rows), []string{"20", "41", "55", "56"})
		if err != nil {
			t.Fatal(err)
		}
		weights, ordered := d.vector(), mat.NewVecDense(n, nil)
		for i, id := range d.ids {
			number, _ := strconv.Atoi(id)
			weights[i] = random.NormFloat64()
			ordered.SetVec(number-1, weights[i])
		}
		if got, want := d.variance(weights), mat.Inner(ordered, a, ordered); math.Abs(got/want-1) > 1e-12 {
			t.Errorf("seed %d: wᵀAw is %g, want %g", seed, got, want)
		}
		clear(weights[d.informed:])
		product := d.vector()
		d.applyInverse(product, weights)
		if got, want := d.variance(product), floats.Dot(weights, product); math.Abs(got/want-1) > 1e-12 {
			t.Errorf("seed %d: the inverse gives %g, want %g", seed, got, want)
		}
	}
}

func TestQuirksGiveTheCleanPedigree(t *testing.T) {
	clean := mustNew(t, []Parentage{{"a", "", ""}, {"b", "", ""}, {"c", "a", "b"}, {"d", "c", "c"}, {"e", "", "a"}})
	quirky := mustNew(t, []Parentage{{"e", "*", "a"}, {"d", "c", "c"}, {"c", "a", "NA"}, {"NA", "a", "d"}, {"b", "0", "0"}, {"c", "", "b"}, {"d", "c", "c"}})
	if !slices.Equal(clean.ids, quirky.ids) || !slices.Equal(clean.parents, quirky.parents) || len(clean.ids) != 5 {
		t.Errorf("got %v, want %v", quirky, clean)
	}
}

func TestFaultsNameTheirRows(t *testing.T) {
	for want, rows := range map[string][]Parentage{
		`rows 2, 3 and 5: the pedigree has a loop, so that "b" is its own ancestor ("b", child of "d", child of "c", child of "b")`: {
			{"a", "b", ""}, {"b", "x", "d"}, {"c", "b", ""}, {"x", "", ""}, {"d", "c", "x"}},
		`row 2: the pedigree has a loop`:                 {{"a", "", ""}, {"b", "a", "b"}},
		`rows 1 and 3: "a" has two fathers, "c" and "d"`: {{"a", "b", "c"}, {"b", "", ""}, {"a", "b", "d"}},
	} {
		_, err := New(rows)
		if _, ok := errors.AsType[*RowsError](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
