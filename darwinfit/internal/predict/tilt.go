package predict

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/filter"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
)

// Tilt is the particle filter's log-likelihood less the fast one, as a linear
// function of the parameters' ranks. The gaps themselves would make noisy
// weights, and cost a run of the particles for every draw. The zero Tilt is flat.
type Tilt struct {
	slots  []int
	sorted [][]float64 // the values that the ranks are among
	slopes []float64
}

// NewTilt measures the tilt on some of a posterior's draws. It is flat unless
// animals are few, and the series short enough for the particles.
func NewTilt(f *filter.Filter, rows [][]float64, rng *rand.Rand) Tilt {
	const sample, particles = 160, 64
	scarcity := f.Scarcity()
	if scarcity == 0 || f.Span() > mostCompared {
		return Tilt{}
	}
	rows = draws.Thin(rows, sample)
	t := fitTilt(f, rows, gaps(f, rows, 1, particles, rng)[0])
	floats.Scale(scarcity, t.slopes)
	return t
}

// fitTilt regresses the gaps on the ranks, and shrinks the slopes by the share of
// them that noise would explain (James and Stein 1961).
func fitTilt(f *filter.Filter, rows [][]float64, gaps []float64) Tilt {
	// A tilt with a larger sd would leave too few draws to stand for a posterior.
	const steepest, rowsPerSlope = 0.8, 4
	able := func(d int) bool { return draws.Finite(gaps[d]) }
	rows, y := draws.Pick(rows, able), draws.Pick(gaps, able)
	t := Tilt{slots: f.SlotsWhere(func(s model.Slot) bool { return !s.Held() && !s.Hierarchical() })}
	n, k := len(rows), len(t.slots)
	if k == 0 || n < rowsPerSlope*k {
		return Tilt{}
	}
	for _, at := range t.slots {
		values := make([]float64, n)
		for d, row := range rows {
			values[d] = row[at]
		}
		slices.Sort(values)
		t.sorted = append(t.sorted, values)
	}
	ranks := mat.NewDense(n, k, nil)
	for d, row := range rows {
		ranks.SetRow(d, t.ranks(row))
	}
	floats.AddConst(-stat.Mean(y, nil), y)
	var slopes, fitted mat.VecDense
	if slopes.SolveVec(ranks, mat.NewVecDense(n, y)) != nil {
		return Tilt{}
	}
	fitted.MulVec(ranks, &slopes)
	explained := mat.Dot(&fitted, &fitted)
	byChance := (floats.Dot(y, y) - explained) * float64(k) / float64(n-k-1)
	if !(explained > byChance) {
		return Tilt{}
	}
	t.slopes = slopes.RawVector().Data
	floats.Scale(min(1-byChance/explained, steepest/math.Sqrt(explained/float64(n))), t.slopes)
	return t
}

// ranks returns those of a row's parameters, from −½ to ½.
func (t Tilt) ranks(row []float64) []float64 {
	ranks := make([]float64, len(t.slots))
	for j, at := range t.slots {
		below, _ := slices.BinarySearch(t.sorted[j], row[at])
		ranks[j] = (float64(below)+0.5)/float64(len(t.sorted[j])) - 0.5
	}
	return ranks
}

func (t Tilt) at(row []float64) float64 { return floats.Dot(t.slopes, t.ranks(row)) }

// Resample weighs draws by the tilt, and returns as many of equal weight. Each
// chain keeps its order, so that its repeats count against the effective sample size.
func (t Tilt) Resample(rows [][]float64, chains int) [][]float64 {
	if t.slopes == nil {
		return rows
	}
	var kept [][]float64
	for chain := range slices.Chunk(rows, len(rows)/chains) {
		shares := make([]float64, len(chain))
		for d, row := range chain {
			shares[d] = math.Exp(t.at(row))
		}
		floats.CumSum(shares, shares)
		for i := range chain {
			d, _ := slices.BinarySearch(shares, shares[len(shares)-1]*(float64(i)+0.5)/float64(len(chain)))
			kept = append(kept, chain[d])
		}
	}
	return kept
}
