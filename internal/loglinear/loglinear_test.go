package loglinear

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// With counts equal to their expectations, the parabolas are the truth.
func TestExpectedCountsGiveTheTruth(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	peaks := [][2]float64{{100, 0}, {104, 0.5}, {93, -1}}
	widths := [2]float64{8, 2}
	groups := make([][]Row, len(peaks))
	for g, peak := range peaks {
		for range 50 {
			a := random.NormFloat64()
			x := []float64{100 + 5*a, 0.6*a + random.ExpFloat64()}
			miss := math.Hypot((x[0]-peak[0])/widths[0], (x[1]-peak[1])/widths[1])
			groups[g] = append(groups[g], Row{x, 1e6 * math.Exp(-miss*miss/2)})
		}
	}
	parabolas, _ := Fit(groups)
	for g, peak := range peaks {
		for j, w := range widths {
			p := parabolas[g][j]
			if math.Abs(p.Curvature*w*w+1) > 1e-4 || math.Abs(p.Pivot+p.Slope*w*w-peak[j]) > 1e-3 {
				t.Errorf("group %d, variable %d: got %+v, want a peak at %g of width %g", g, j, p, peak[j], w)
			}
		}
	}
	slices.Reverse(groups[0])
	if again, _ := Fit(groups); !reflect.DeepEqual(again, parabolas) {
		t.Error("the order of the rows changed the result")
	}
}

// poolCurvature takes the parabolas as normal observations of one curvature, and
// of slopes that vary at random. It maximises their likelihood.
func poolCurvature(parabolas []Parabola) (curvature, se float64) {
	best := math.Inf(-1)
	for sd := 0.0; sd < 1; sd += 0.005 {
		var pivots, slopes, weights []float64
		for _, p := range parabolas {
			pivots, slopes, weights = append(pivots, p.Pivot), append(slopes, p.Slope), append(weights, 1/(p.SlopeSE*p.SlopeSE+sd*sd))
		}
		pivot, slope := stat.Mean(pivots, weights), stat.Mean(slopes, weights)
		var score, information, logLikelihood float64
		for i, p := range parabolas {
			x, y, weight := p.Pivot-pivot, p.Slope-slope, 1/(p.CurvatureSE*p.CurvatureSE)
			score += weights[i]*x*y + weight*p.Curvature
			information += weights[i]*x*x + weight
			logLikelihood += (math.Log(weights[i]) - weights[i]*y*y - weight*p.Curvature*p.Curvature) / 2
		}
		if logLikelihood += score * score / information / 2; logLikelihood > best {
			best, curvature, se = logLikelihood, score/information, 1/math.Sqrt(information)
		}
	}
	return curvature, se
}

// Many small groups must add up to the truth, and their errors be as stated.
func TestSmallGroupsAreUnbiased(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes thousands of groups to show a bias")
	}
	const width, jitter = 2.0, 1.5
	for _, c := range []struct {
		groups, rows int
		mean, shape  float64 // of the counts, which are Poisson with a gamma rate
	}{{1000, 12, 0.4, 1e6}, {2500, 40, 0.5, 1e6}, {200, 150, 1.5, 1.5}} {
		random := rand.New(rand.NewPCG(2, 2))
		groups, peaks := make([][]Row, c.groups), make([]float64, c.groups)
		for g := range groups {
			peaks[g] = -1 + jitter*random.NormFloat64()
			for range c.rows {
				x := random.NormFloat64()
				luck := distuv.Gamma{Alpha: c.shape, Beta: c.shape, Src: random}.Rand()
				rate := c.mean * luck * math.Exp(-(x-peaks[g])*(x-peaks[g])/(2*width*width))
				groups[g] = append(groups[g], Row{[]float64{x}, distuv.Poisson{Lambda: rate, Src: random}.Rand()})
			}
		}
		parabolas, dispersion := Fit(groups)
		var slopeErrors, curvatureErrors []float64
		for g, found := range parabolas {
			for _, p := range found {
				slopeErrors = append(slopeErrors, (p.Slope-(peaks[g]-p.Pivot)/(width*width))/p.SlopeSE)
				curvatureErrors = append(curvatureErrors, (p.Curvature+1/(width*width))/p.CurvatureSE)
			}
		}
		pooled, se := poolCurvature(slices.Concat(parabolas...))
		t.Logf("%+v: curvature %.4f ± %.4f, dispersion %.2f", c, pooled, se, dispersion)
		if math.Abs(pooled+1/(width*width)) > 3*se {
			t.Errorf("%+v: the pooled curvature is %.4f ± %.4f, want %g", c, pooled, se, -1/(width*width))
		}
		chance := 1 / math.Sqrt(float64(len(slopeErrors)))
		if bias := stat.Mean(slopeErrors, nil); math.Abs(bias) > 3*chance {
			t.Errorf("%+v: the slopes are off by %.3f standard errors", c, bias)
		}
		for _, errors := range [][]float64{slopeErrors, curvatureErrors} {
			if sd := stat.StdDev(errors, nil); math.Abs(sd-1) > 4*chance {
				t.Errorf("%+v: the errors are %.3f times the stated ones", c, sd)
			}
		}
		if r := stat.Correlation(slopeErrors, curvatureErrors, nil); math.Abs(r) > 4*chance {
			t.Errorf("%+v: the errors have the correlation %.3f", c, r)
		}
	}
}

func TestAwkwardGroupsAreHarmless(t *testing.T) {
	rows := func(pairs ...float64) (rows []Row) {
		for pair := range slices.Chunk(pairs, 2) {
			rows = append(rows, Row{pair[:1], pair[1]})
		}
		return rows
	}
	groups := [][]Row{
		nil, rows(1, 0, 2, 0, 3, 0), rows(1, 1, 2, 1), rows(1, 1, 1, 2, 2, 0, 2, 1), rows(5, 1, 5, 1, 5, 1),
		rows(1, 0, 2, 0, 3, 0, 4, 3), // Its own maximum is infinite.
		rows(1, 1, 2, 0, 3, 2, 4, 1, 5, 0),
	}
	parabolas, _ := Fit(groups)
	for g, found := range parabolas {
		if (found != nil) != (g >= 5) {
			t.Errorf("group %d has %+v", g, found)
		}
		for _, p := range found {
			if !(math.Abs(p.Slope) < 5*p.SlopeSE && math.Abs(p.Curvature) < 5*p.CurvatureSE) {
				t.Errorf("group %d is too sure: %+v", g, p)
			}
		}
	}
}
