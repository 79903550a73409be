package darwinfit

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/floats/scalar"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/darwinlab/darwinlab/darwinfit/internal/filter"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/darwinfit/internal/posterior"
	"github.com/darwinlab/darwinlab/darwinfit/internal/prior"
	"github.com/darwinlab/darwinlab/internal/expr"
)

// raggedSites returns noise at three sites of unlike size and years. One has three rows.
func raggedSites() Series {
	rng := rand.New(rand.NewPCG(1, 2))
	s := Series{Traits: []Trait{{Name: "T"}}}
	for i, years := range [][2]int{{1, 8}, {4, 10}, {6, 8}} {
		for year := years[0]; year <= years[1]; year++ {
			s.Population, s.Time = append(s.Population, fmt.Sprint(i)), append(s.Time, float64(year))
			s.Density = append(s.Density, 30.5*math.Exp(1.5*float64(i)+0.2*rng.NormFloat64()))
			s.Traits[0].Mean = append(s.Traits[0].Mean, 10+float64(i)+rng.NormFloat64())
		}
	}
	return s
}

// siteValues gives the parameters of one draw by name, in the data's units.
type siteValues struct {
	m   *filter.Filter
	row []float64
}

func (v siteValues) of(format string, args ...any) float64 {
	return v.m.Value(v.row, v.m.Find(fmt.Sprintf(format, args...)))
}

// shift is a trait's year effect, which a row holds in standard units.
func (v siteValues) shift(year float64) float64 {
	return v.of("year[T,%v]", year) * v.m.Frame.Variables[1].Scale
}

// wantLikelihoods compares the filter with a plain log-likelihood, on draws from the prior.
func wantLikelihoods(t *testing.T, s Series, o Options, plain func(siteValues) float64) {
	t.Helper()
	r, compared := fromPrior(t, s, o, 30), 0
	for d, got := range r.fitted.LogLikelihoods(r.draws) {
		if want := plain(siteValues{r.fitted, r.draws[d]}); want > -1e4 {
			if compared++; !scalar.EqualWithinRel(r.fitted.InDataUnits(got), want, 1e-5) {
				t.Errorf("draw %d: the log-likelihood is %.8f, want %.8f", d, r.fitted.InDataUnits(got), want)
			}
		}
	}
	if compared < 10 {
		t.Errorf("only %d draws were compared", compared)
	}
}

func TestPooledLikelihoodOfExactDataIsThatOfThePlainSteps(t *testing.T) {
	s := raggedSites()
	wantLikelihoods(t, s, Options{ObservationError: NoObservationError, Pooling: PartialPooling, BySite: []string{"b0"}}, func(v siteValues) (sum float64) {
		state := func(row int) []float64 {
			return []float64{math.Log(s.Density[row]), s.Traits[0].Mean[row] - v.shift(s.Time[row])}
		}
		for row, site := range s.Population[1:] {
			if site != s.Population[row] {
				continue
			}
			next, _ := plainStep(Model{B0: v.of("b0@%s", site), C0: v.of("c0@%s", site), Optimum: []float64{v.of("optimum[T]@%s", site)},
				W: []float64{v.of("w[T]")}, Kappa: []float64{v.of("kappa[T]")}, U: []float64{v.of("u[T]")}, Sigma: [][]float64{{v.of("sigma[T]")}}}, state(row))
			sum += distuv.Normal{Mu: next[0] + v.of("year[%v]", s.Time[row]), Sigma: v.of("sd_process[density]")}.LogProb(state(row + 1)[0])
			sum += distuv.Normal{Mu: next[1], Sigma: v.of("sd_process[T]")}.LogProb(state(row + 1)[1])
		}
		return sum
	})
}

// linearLogLikelihood is the joint normal density of the values after the first,
// if a state that starts about the first steps to keep·state + push + noise.
func linearLogLikelihood(values []float64, keep float64, push func(step int) float64, process, errorSD float64) float64 {
	means, variances := []float64{values[0]}, []float64{errorSD * errorSD}
	var seen []int
	for k := 1; k < len(values); k++ {
		means, variances = append(means, keep*means[k-1]+push(k-1)), append(variances, keep*keep*variances[k-1]+process*process)
		if !math.IsNaN(values[k]) {
			seen = append(seen, k)
		}
	}
	covariance, misses := mat.NewSymDense(len(seen), nil), make([]float64, len(seen))
	for i, a := range seen {
		for j, b := range seen[:i] {
			covariance.SetSym(i, j, math.Pow(keep, float64(a-b))*variances[b])
		}
		covariance.SetSym(i, i, variances[a]+errorSD*errorSD)
		misses[i] = values[a] - means[a]
	}
	normal, ok := distmv.NewNormal(make([]float64, len(seen)), covariance, nil)
	if !ok {
		return math.Inf(-1)
	}
	return normal.LogProb(misses)
}

func TestPooledLikelihoodOfALinearModelIsAJointNormal(t *testing.T) {
	s := raggedSites()
	s.Density[2], s.Traits[0].Mean[2], s.Traits[0].Mean[10] = math.NaN(), math.NaN(), math.NaN()
	wantLikelihoods(t, s, Options{Fitness: "gompertz", Environment: StableEnvironment}, func(v siteValues) (sum float64) {
		for _, site := range []string{"0", "1", "2"} {
			var counts, traits []float64
			first := slices.Index(s.Population, site)
			for row := first; row < len(s.Time) && s.Population[row] == site; row++ {
				counts, traits = append(counts, math.Log(s.Density[row])), append(traits, s.Traits[0].Mean[row]-v.shift(s.Time[row]))
			}
			sum += linearLogLikelihood(counts, 1-v.of("r"), func(step int) float64 {
				return v.of("r")*math.Log(v.of("K@%s", site)) + v.of("year[%v]", s.Time[first+step])
			}, v.of("sd_process[density]"), v.of("sd_observation[density]"))
			sum += linearLogLikelihood(traits, 1, func(int) float64 { return 0 }, v.of("sd_process[T]"), v.of("sd_observation[T]"))
		}
		return sum
	})
}

// eachPooledModel tries the ways in which the priors of sites and years are built.
func eachPooledModel(t *testing.T, test func(t *testing.T, m *model.Model, point []float64)) {
	t.Helper()
	counts := raggedSites()
	counts.Traits = nil
	for name, c := range map[string]struct {
		s Series
		o Options
	}{
		"default":      {raggedSites(), Options{}},
		"hidden trait": {counts, Options{HiddenTrait: true}},
		"named model":  {counts, Options{Fitness: "ricker"}},
		"given values": {raggedSites(), Options{BySite: []string{"b0", "sd_process[T]"}, Fixed: map[string]float64{"optimum[T]@1": 11, "sd_site[c0]": 1}}},
	} {
		t.Run(name, func(t *testing.T) {
			_, m, err := prepare(c.s, c.o)
			if err != nil {
				t.Fatal(err)
			}
			rng, point := rand.New(rand.NewPCG(3, 4)), make([]float64, len(m.Free()))
			for i := range point {
				point[i] = 0.4 * rng.NormFloat64()
			}
			test(t, m, point)
		})
	}
}

func TestPooledGradientMatchesFiniteDifferences(t *testing.T) {
	eachPooledModel(t, func(t *testing.T, m *model.Model, point []float64) {
		problem, got := posterior.Problem(filter.New(m)), make([]float64, len(point))
		problem.NewGradientBatch()(make([]float64, 1), [][]float64{got}, [][]float64{point})
		if want := fd.Gradient(nil, problem.Cost, point, &fd.Settings{Formula: fd.Central}); !floats.EqualApprox(got, want, 1e-5) {
			t.Errorf("the gradient is\n%.5f, want\n%.5f", got, want)
		}
	})
}

// chart maps the coordinates of sites and years to a row, with all others held.
type chart struct {
	machine *expr.Machine
	point   []float64
	moved   []int // among the coordinates
	// held is the cost of the coordinates whose prior the machine leaves out.
	held float64
}

func newChart(m *model.Model, point []float64, fromPrior bool) chart {
	row, cost := prior.Decode(m, expr.NewGraph(), fromPrior)
	c := chart{machine: model.MustCompile(len(point), append(row, cost)...).NewMachine(), point: slices.Clone(point)}
	for j, at := range m.Free() {
		if s := m.Slots[at]; s.HasPrior() && fromPrior {
			c.point[j], c.held = s.Prior.AtScore(point[j], true), c.held-distuv.UnitNormal.LogProb(point[j])
		} else if m.Slots[at].Hierarchical() {
			c.moved = append(c.moved, j)
		}
	}
	return c
}

// at returns the row at given coordinates, its Jacobian, and minus the log of its
// prior density on the surface that they span.
func (c chart) at(coordinates []float64, slots int) (row []float64, jacobian *mat.Dense, cost float64) {
	out := make([]float64, slots+1)
	decode := func(row, coordinates []float64) {
		for i, j := range c.moved {
			c.point[j] = coordinates[i]
		}
		c.machine.Eval([][]float64{out}, [][]float64{c.point})
		copy(row, out)
	}
	row, jacobian = make([]float64, slots), mat.NewDense(slots, len(c.moved), nil)
	fd.Jacobian(jacobian, decode, coordinates, &fd.JacobianSettings{Formula: fd.Central})
	decode(row, coordinates)
	var gram mat.Dense
	gram.Mul(jacobian.T(), jacobian)
	logVolume, _ := mat.LogDet(&gram)
	return row, jacobian, out[slots] + c.held + logVolume/2
}

// The sampler's coordinates of sites and years are bent by guesses from the data.
// They must give a row the density that independent normal scores give it.
func TestGuessesLeaveThePriorAsItIs(t *testing.T) {
	eachPooledModel(t, func(t *testing.T, m *model.Model, point []float64) {
		bent, plain, slots := newChart(m, point, false), newChart(m, point, true), len(m.Slots)
		coordinates := make([]float64, len(bent.moved))
		for i, j := range bent.moved {
			coordinates[i] = point[j]
		}
		target, _, got := bent.at(coordinates, slots)
		scores := mat.NewVecDense(len(coordinates), nil)
		for range 20 { // Gauss and Newton's method finds the scores of the same row
			row, jacobian, want := plain.at(scores.RawVector().Data, slots)
			if floats.EqualApprox(row, target, 1e-9) {
				if math.Abs(got-want) > 1e-5 {
					t.Errorf("minus the log prior density is %.7f, want %.7f", got, want)
				}
				return
			}
			var step mat.VecDense
			if err := step.SolveVec(jacobian, mat.NewVecDense(slots, floats.SubTo(row, target, row))); err != nil {
				t.Fatal(err)
			}
			scores.AddVec(scores, &step)
		}
		t.Error("the prior cannot reach the sampler's row")
	})
}
