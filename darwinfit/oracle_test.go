package darwinfit

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/floats/scalar"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/darwinlab/darwinlab/darwinfit/internal/filter"
	"github.com/darwinlab/darwinlab/darwinfit/internal/posterior"
)

// This file is the one plain implementation of the model, in the data's units
// and with derivatives by finite differences. It shares no code with the product.

// plainStep returns the step of the paper's map from ln density and the traits,
// and log fitness without competition.
func plainStep(m Model, state []float64) (next []float64, sparse float64) {
	traits, load := state[1:], m.C0*math.Exp(state[0])
	sparse = math.Log(m.B0)
	for i, trait := range traits {
		offset := (trait - m.Optimum[i]) / m.W[i]
		sparse -= offset * offset / 2
		if m.Competition == FixedCompetition {
			load *= math.Exp(-m.Kappa[i] * (trait - m.U[i]))
		}
	}
	next = append([]float64{state[0] + sparse - load}, traits...)
	for i := range traits {
		for j, trait := range traits {
			next[i+1] += m.Sigma[i][j] * (m.Kappa[j]*load - (trait-m.Optimum[j])/(m.W[j]*m.W[j]))
		}
	}
	return next, sparse
}

// plainLogLikelihood filters one population with one covariate, E. The state is
// ln density, the traits at the covariate's mean, and the drift of growth.
func plainLogLikelihood(s Series, m Model, value func(name string) float64) (sum float64) {
	n, rows := len(s.Traits)+2, len(s.Time)
	weather := slices.Clone(s.Covariates[0].Values)
	floats.AddConst(-stat.Mean(weather, nil), weather)
	keys, columns := []string{"density"}, [][]float64{make([]float64, rows)}
	for k, x := range s.Density {
		columns[0][k] = math.Log(x)
	}
	for _, t := range s.Traits {
		keys, columns = append(keys, t.Name), append(columns, t.Mean)
	}
	of := func(kind string, c int) float64 { return value(kind + "[" + keys[c] + "]") }
	plastic := func(c, k int) float64 { return value("plasticity["+keys[c]+",E]") * weather[k] }
	middle := (rows - 1) / 2 // the step at which the drift is 0
	mean, p := make([]float64, n), mat.NewDense(n, n, nil)
	for c := range keys {
		mean[c] = columns[c][0] - plastic(c, 0)
		p.Set(c, c, math.Pow(of("sd_observation", c), 2))
	}
	p.Set(n-1, n-1, float64(middle)*math.Pow(value("sd_drift"), 2))
	damping := value("damping")
	if damping > 0 {
		p.Set(n-1, n-1, math.Pow(value("sd_drift"), 2)/(1-(1-damping)*(1-damping)))
	}
	for k := range rows - 1 {
		keep, fresh := 1-damping, 1.0
		if k < middle && damping == 0 {
			keep -= 1 / float64(middle-k)
			fresh = keep
		}
		step := func(state []float64) ([]float64, float64) {
			now, at := m, slices.Clone(state[:n-1])
			now.Optimum = slices.Clone(m.Optimum)
			now.C0 *= math.Exp(-of("trend", 0) * (float64(k) - float64(rows-1)/2))
			for c := 1; c < n-1; c++ {
				at[c] += plastic(c, k)
				now.Optimum[c-1] += of("trend", c)*(float64(k)-float64(rows-1)/2) + value("optimum["+keys[c]+",E]")*weather[k]
			}
			next, sparse := plainStep(now, at)
			next[0] += state[n-1] + value("growth[E]")*weather[k]
			for c := 1; c < n-1; c++ {
				next[c] -= plastic(c, k)
			}
			return append(next, keep*state[n-1]), sparse
		}
		curved := func(f func([]float64) float64) *mat.Dense { // the Hessian times P
			hessian, product := mat.NewSymDense(n, nil), new(mat.Dense)
			fd.Hessian(hessian, f, mean, &fd.Settings{Formula: fd.Central, Step: 1e-3})
			product.Mul(hessian, p)
			return product
		}
		next, _ := step(mean)
		jacobian, shocks := mat.NewDense(n, n, nil), mat.NewDense(n, n, nil)
		for i := range next {
			component := func(state []float64) float64 { next, _ := step(state); return next[i] }
			next[i] += curved(component).Trace() / 2
			jacobian.SetRow(i, fd.Gradient(nil, component, mean, &fd.Settings{Formula: fd.Central}))
		}
		for c := range keys {
			rho := of("correlation", c)
			shocks.Set(c, 0, rho*of("sd_process", c))
			shocks.Set(c, c, math.Sqrt(1-rho*rho)*of("sd_process", c))
		}
		shocks.Set(n-1, n-1, math.Sqrt(fresh)*value("sd_drift"))
		cost := curved(func(state []float64) float64 { _, sparse := step(state); return sparse })
		var carried, noise, square mat.Dense
		carried.Product(jacobian, p, jacobian.T())
		noise.Mul(shocks, shocks.T())
		square.Mul(cost, cost)
		p.Add(&carried, &noise)
		p.Set(0, 0, p.At(0, 0)+square.Trace()/2)
		mean = next
		for c, column := range columns {
			if y := column[k+1] - plastic(c, k+1); !math.IsNaN(y) {
				variance, gain := p.At(c, c)+math.Pow(of("sd_observation", c), 2), mat.Col(nil, c, p)
				sum += distuv.Normal{Mu: mean[c], Sigma: math.Sqrt(variance)}.LogProb(y)
				floats.AddScaled(mean, (y-mean[c])/variance, gain)
				p.RankOne(p, -1/variance, mat.NewVecDense(n, gain), mat.NewVecDense(n, gain))
			}
		}
	}
	return sum
}

// noiseSeries returns white noise with traits in unlike units.
func noiseSeries(traits int) Series {
	rng := rand.New(rand.NewPCG(1, 2))
	s := Series{Traits: make([]Trait, traits)}
	for k := range 20 {
		s.Time, s.Density = append(s.Time, float64(k)), append(s.Density, 300*math.Exp(0.3*rng.NormFloat64()))
		for i := range s.Traits {
			s.Traits[i].Name = string(rune('A' + i))
			s.Traits[i].Mean = append(s.Traits[i].Mean, math.Pow(10, float64(i))*(5+rng.NormFloat64()))
		}
	}
	return s
}

// fromPrior returns a result whose draws are those of the prior.
func fromPrior(t *testing.T, s Series, o Options, count int) *Result {
	t.Helper()
	d, m, err := prepare(s, o)
	if err != nil {
		t.Fatal(err)
	}
	return d.newResult(filter.New(m), posterior.PriorRows(m, count, o.random(priorStream)), 1)
}

func TestModelTakesThePlainStep(t *testing.T) {
	from := []float64{5.5, 4, 60, 480}
	for _, competition := range []Competition{FixedCompetition, RelativeCompetition} {
		for _, m := range fromPrior(t, noiseSeries(3), Options{Competition: competition, Fixed: map[string]float64{"u[B]": 40}}, 50).Models(50) {
			next := m.Step(State{from[0], from[1:]})
			if want, _ := plainStep(m, from); m.B0 < 1e30 && !floats.EqualApprox(append([]float64{next.LogDensity}, next.Traits...), want, 1e-9) {
				t.Fatalf("%+v steps to %v, want %v", m, next, want)
			}
		}
	}
}

func TestLikelihoodMatchesThePlainFilter(t *testing.T) {
	s := noiseSeries(3)
	s.Covariates, s.Traits = []Covariate{{"E", s.Traits[2].Mean}}, s.Traits[:2]
	s.Density[4], s.Traits[0].Mean[4], s.Traits[1].Mean[9] = math.NaN(), math.NaN(), math.NaN()
	for competition, damping := range map[Competition]float64{FixedCompetition: 0.2, RelativeCompetition: 0} {
		r := fromPrior(t, s, Options{Competition: competition, Fixed: map[string]float64{"damping": damping}, Effects: []Effect{{Covariate: "E"}, {Covariate: "E", On: OnOptimum}}}, 80)
		m, models, compared := r.fitted, r.Models(len(r.draws)), 0
		for d, got := range m.LogLikelihoods(r.draws) {
			if got < -150 || models[d].B0 > 1e30 {
				continue // so poor a fit magnifies the error of finite differences
			}
			want := plainLogLikelihood(s, models[d], func(name string) float64 {
				if at := m.Find(name); at >= 0 {
					return m.Value(r.draws[d], at)
				}
				return 0
			})
			if compared++; !scalar.EqualWithinRel(m.InDataUnits(got), want, 1e-5) {
				t.Errorf("competition %d, draw %d: the log-likelihood is %.8f, want %.8f", competition, d, m.InDataUnits(got), want)
			}
		}
		if compared < 10 {
			t.Errorf("only %d draws were compared", compared)
		}
	}
}
