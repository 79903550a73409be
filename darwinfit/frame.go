package darwinfit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/internal/kernel"
)

// frame holds the standard units in which a fit works, and the sizes on which
// its default priors are built. Since they come from the data, a change of the
// data's units changes nothing else.
type frame struct {
	// Centre and Scale give each component's origin and unit. For ln density
	// they are the log of the mean density, and 1.
	Centre, Scale []float64
	// Change is each component's typical change in one step, in standard units.
	Change []float64
	// Spread is the standard deviation of density over its mean.
	Spread float64
}

// standard converts a measurement to standard units. Rounding it hides the
// last bits, which do depend on the data's units and would send the chains
// down different paths.
func (f frame) standard(component int, v float64) float64 {
	return coarsen((v - f.Centre[component]) / f.Scale[component])
}

func (f frame) standardVariance(component int, v float64) float64 {
	sd := coarsen(math.Sqrt(v) / f.Scale[component])
	return sd * sd
}

// natural converts a component from standard units to a density or a trait.
func (f frame) natural(component int, v float64) float64 {
	v = f.Centre[component] + f.Scale[component]*v
	if component == 0 {
		return min(math.Exp(v), math.MaxFloat64)
	}
	return v
}

func coarsen(v float64) float64 { return math.Round(v*0x1p26) * 0x1p-26 }

// coarsenSize is coarsen for positive numbers of any magnitude.
func coarsenSize(v float64) float64 { return math.Exp(math.Round(math.Log(v)*0x1p10) * 0x1p-10) }

func (st *study) measure() frame {
	m := len(st.names)
	f := frame{Centre: make([]float64, m), Scale: make([]float64, m), Change: make([]float64, m)}
	for c := range st.measured() {
		values, changes := st.observations(c)
		if c == 0 {
			// About the arithmetic mean, growth and competition are uncorrelated.
			f.Centre[0], f.Scale[0] = floats.LogSumExp(values)-math.Log(float64(len(values))), 1
			for i, y := range values {
				values[i] = math.Exp(y - f.Centre[0])
			}
			f.Spread = coarsenSize(stat.StdDev(values, nil))
		} else {
			f.Centre[c], f.Scale[c] = stat.MeanStdDev(values, nil)
		}
		f.Change[c] = coarsenSize(rootMeanSquare(changes) / f.Scale[c])
	}
	if st.hidden {
		// The unit that makes the conventional sigma a typical one.
		f.Centre[1] = st.assumed("optimum["+hiddenName+"]", 0)
		f.Scale[1] = math.Sqrt(st.assumed("sigma["+hiddenName+"]", hiddenSigma) / f.typicalSigma())
		f.Change[1] = 1
		if !(f.Scale[1] > 0 && isFinite(f.Scale[1]) && isFinite(f.Centre[1])) {
			f.Centre[1], f.Scale[1] = 0, 1
		}
	}
	return f
}

// assumed returns the value that the options give or suggest for a parameter.
func (st *study) assumed(name string, otherwise float64) float64 {
	if v, ok := st.options.Fixed[name]; ok {
		return v
	}
	if p, ok := st.options.Priors[name]; ok {
		return p.atScore(0, false)
	}
	return otherwise
}

func rootMeanSquare(x []float64) float64 { return floats.Norm(x, 2) / math.Sqrt(float64(len(x))) }

// standardRow converts the values and known variances of one step.
func (f frame) standardRow(p population, step int) (values, noise []float64) {
	values, noise = slices.Clone(p.values[step]), slices.Clone(p.noise[step])
	for c := range values {
		values[c], noise[c] = f.standard(c, values[c]), f.standardVariance(c, noise[c])
	}
	return values, noise
}

// tracks returns the populations in standard units, for the filter. The state
// starts from the first row, which then counts as no observation. A component
// that is missing there starts about its first later value, as uncertain as
// the component is variable.
func (st *study) tracks() []kernel.Track {
	tracks := make([]kernel.Track, len(st.populations))
	for i, p := range st.populations {
		t := kernel.Track{Values: make([][]float64, len(p.time)), Noise: make([][]float64, len(p.time))}
		for k := range p.time {
			t.Values[k], t.Noise[k] = st.frame.standardRow(p, k)
		}
		t.Mean, t.Variance = t.Values[0], t.Noise[0]
		t.Values[0], t.Noise[0] = nil, nil
		for c, v := range t.Mean {
			if !math.IsNaN(v) {
				continue
			}
			t.Mean[c] = 0
			if k := slices.IndexFunc(t.Values[1:], func(row []float64) bool { return !math.IsNaN(row[c]) }); k >= 0 {
				t.Mean[c] = t.Values[k+1][c]
			}
			if c == 0 {
				t.Variance[c] = math.Log1p(st.frame.Spread * st.frame.Spread)
			} else if !st.hidden { // a hidden trait's start is a parameter
				t.Variance[c] = 1
			}
		}
		tracks[i] = t
	}
	return tracks
}

// complete reports that the whole state is known exactly at every step.
func (st *study) complete() bool {
	for _, p := range st.populations {
		for k, row := range p.values {
			if floats.HasNaN(row) || p.noise[k][0] > 0 {
				return false
			}
		}
	}
	return st.exact()
}
