package info

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/spatial/kdtree"
	"gonum.org/v1/gonum/stat"
)

// neighbours is the number of distinct points that each local density rests on.
const neighbours = 5

// gaussianOf returns the Gaussian with the mean and covariance of the rows.
func gaussianOf(rows [][]float64) (Gaussian, error) {
	if len(rows) < 2 || len(rows[0]) == 0 {
		return Gaussian{}, errors.New("info: there are too few samples: give one row for each, with one element for each dimension")
	}
	n := len(rows[0])
	g := Gaussian{Mean: make([]float64, n)}
	for k, row := range rows {
		if len(row) != n || !finite(floats.Sum(row)) {
			return Gaussian{}, fmt.Errorf("info: sample %d is %v: give each sample %d finite numbers", k+1, row, n)
		}
		floats.AddScaled(g.Mean, 1/float64(len(rows)), row)
	}
	var covariance mat.SymDense
	stat.CovarianceMatrix(&covariance, mat.NewDense(len(rows), n, slices.Concat(rows...)), nil)
	for i := range n {
		g.Covariance = append(g.Covariance, mat.Row(nil, i, &covariance))
	}
	return g, nil
}

// cloud is a set of samples in coordinates where distances are comparable.
type cloud struct {
	// points holds the distinct samples in order, and repeats their counts.
	points  kdtree.Points
	repeats []float64
	total   float64
	tree    *kdtree.Tree
}

// whitener returns the matrix that gives the rows a unit covariance.
func whitener(rows [][]float64) (*mat.TriDense, error) {
	g, err := gaussianOf(rows)
	if err != nil {
		return nil, err
	}
	var chol mat.Cholesky
	var factor, inverse mat.TriDense
	if chol.Factorize(mat.NewSymDense(len(g.Mean), slices.Concat(g.Covariance...))) {
		chol.LTo(&factor)
		// The dimensions' units alone can make the condition number large.
		if err := inverse.InverseTri(&factor); err == nil || finite(mat.Sum(&inverse)) {
			return &inverse, nil
		}
	}
	return nil, errors.New("info: the samples have no spread in some direction: leave out constant or duplicated dimensions")
}

func newCloud(rows [][]float64, whiten *mat.TriDense) (*cloud, error) {
	n, _ := whiten.Dims()
	all := make(kdtree.Points, len(rows))
	for k, row := range rows {
		all[k] = make(kdtree.Point, n)
		mat.NewVecDense(n, all[k]).MulVec(whiten, mat.NewVecDense(n, row))
	}
	slices.SortFunc(all, slices.Compare)
	c := &cloud{total: float64(len(rows))}
	for k, p := range all {
		if k == 0 || !slices.Equal(p, all[k-1]) {
			c.points, c.repeats = append(c.points, p), append(c.repeats, 0)
		}
		c.repeats[len(c.repeats)-1]++
	}
	if len(c.points) <= neighbours {
		return nil, fmt.Errorf("info: there are %d distinct samples: give at least %d, or use Entropy or KL for a discrete distribution", len(c.points), neighbours+1)
	}
	c.tree = kdtree.New(slices.Clone(c.points), false)
	return c, nil
}

// logDensity estimates the log density at p from the ball that holds its nearest
// other points. Counting their repeats keeps it right for a sampler's draws.
func (c *cloud) logDensity(p kdtree.Point) float64 {
	keep, total := neighbours, c.total
	own, present := slices.BinarySearchFunc(c.points, p, slices.Compare)
	if present {
		keep, total = keep+1, total-c.repeats[own]
	}
	keeper := kdtree.NewNKeeper(keep)
	c.tree.NearestSet(keeper, p)
	var count, squaredRadius float64
	for _, near := range keeper.Heap {
		if i, _ := slices.BinarySearchFunc(c.points, near.Comparable.(kdtree.Point), slices.Compare); !present || i != own {
			count, squaredRadius = count+c.repeats[i], max(squaredRadius, near.Dist)
		}
	}
	half := float64(len(p)) / 2
	logGamma, _ := math.Lgamma(half + 1)
	return mathext.Digamma(count) - mathext.Digamma(total+1) - half*math.Log(math.Pi*squaredRadius) + logGamma
}

// meanLogDensity returns the mean log density of c at the samples of at.
func (c *cloud) meanLogDensity(at *cloud) float64 {
	sum := 0.0
	for k, p := range at.points {
		sum += at.repeats[k] * c.logDensity(p)
	}
	return sum / at.total
}

// SampleEntropy estimates the differential entropy of the distribution behind
// the samples, one to a row, from the distances between nearest neighbours. It
// suits up to about five dimensions. Rows may repeat, as a sampler's draws do.
func SampleEntropy(p [][]float64) (float64, error) {
	whiten, err := whitener(p)
	if err != nil {
		return 0, err
	}
	c, err := newCloud(p, whiten)
	if err != nil {
		return 0, err
	}
	logDet, _ := mat.LogDet(whiten)
	return -c.meanLogDensity(c) - logDet, nil
}

// SampleKL estimates the divergence between the distributions behind two sets of
// samples, as SampleEntropy does. It falls short where q has no samples near
// those of p.
func SampleKL(p, q [][]float64) (float64, error) {
	whiten, errP := whitener(p)
	_, errQ := gaussianOf(q)
	if err := cmp.Or(errP, errQ); err != nil {
		return 0, err
	}
	if len(p[0]) != len(q[0]) {
		return 0, mismatch(len(p[0]), len(q[0]))
	}
	a, errP := newCloud(p, whiten)
	b, errQ := newCloud(q, whiten)
	if err := cmp.Or(errP, errQ); err != nil {
		return 0, err
	}
	return a.meanLogDensity(a) - b.meanLogDensity(a), nil
}
