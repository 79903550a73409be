package order

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

var shapes = map[string]func(*rand.Rand) float64{
	"normal":   (*rand.Rand).NormFloat64,
	"narrow":   func(r *rand.Rand) float64 { return 1e6 + 1e-8*r.NormFloat64() },
	"heavy":    func(r *rand.Rand) float64 { return math.Exp(10 / r.NormFloat64()) },
	"ties":     func(r *rand.Rand) float64 { return float64(r.IntN(5) - 2) },
	"constant": func(*rand.Rand) float64 { return math.Inf(-1) },
	"outlier":  func(r *rand.Rand) float64 { return r.NormFloat64() + 1e9*float64(r.IntN(200)/199) },
	"nested":   func(r *rand.Rand) float64 { return 1 + math.Ldexp(r.Float64(), -r.IntN(52)) },
}

func sample(n int, shape func(*rand.Rand) float64) []float64 {
	rng := rand.New(rand.NewPCG(1, uint64(n)))
	x := make([]float64, n)
	for i := range x {
		x[i] = shape(rng)
	}
	return x
}

func rankByComparison(x []float64) []Item {
	items := make([]Item, len(x))
	for i, v := range x {
		items[i] = Item{v, i}
	}
	slices.SortFunc(items, func(a, b Item) int { return cmp.Or(cmp.Compare(a.Value, b.Value), a.Index-b.Index) })
	return items
}

func TestRankMatchesComparisonSort(t *testing.T) {
	for name, shape := range shapes {
		for _, n := range []int{0, 1, 2, shortRun, shortRun + 1, 32, 100, 4096, 20_000} {
			if x := sample(n, shape); !slices.Equal(Rank(x), rankByComparison(x)) {
				t.Errorf("%d %s values are ranked wrongly", n, name)
			}
		}
	}
}

func TestSorterMatchesComparisonSort(t *testing.T) {
	var sorter Sorter
	for name, shape := range shapes {
		for _, n := range []int{0, 1, 20_000, leastForCells - 1, leastForCells, 4096} {
			x := sample(n, shape)
			sorted, indices := sorter.Sort(x)
			for k, want := range rankByComparison(x) {
				if got := (Item{sorted[k], int(indices[k])}); got != want {
					t.Fatalf("%d %s values: place %d holds %v, want %v", n, name, k, got, want)
				}
			}
		}
	}
}

func TestSortPutsNaNAtAnEnd(t *testing.T) {
	x := sample(1000, shapes["normal"])
	x[500] = math.NaN()
	if Sort(x); !math.IsNaN(x[999]) || !slices.IsSorted(x[:999]) {
		t.Errorf("got %v", x)
	}
}

func BenchmarkRank(b *testing.B) {
	for _, name := range []string{"normal", "narrow", "heavy"} {
		x := sample(20_000, shapes[name])
		for method, rank := range map[string]func([]float64) []Item{"bits": Rank, "comparison": rankByComparison} {
			b.Run(name+"/"+method, func(b *testing.B) {
				for b.Loop() {
					rank(x)
				}
			})
		}
	}
}

func ExampleRank() {
	fmt.Println(Rank([]float64{2, -1, 0.5}))
	// Output: [{-1 1} {0.5 2} {2 0}]
}
