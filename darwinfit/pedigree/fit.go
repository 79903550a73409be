package pedigree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/internal/parallel"
	"github.com/darwinlab/darwinlab/internal/text"
	"github.com/darwinlab/darwinlab/sfpl"
)

// MaxESS is the most that Options.ESS may be.
const MaxESS = 100_000

// Options tunes [Fit]. The zero value is a good default.
type Options struct {
	// ESS is the effective number of draws of h² at which sampling stops. The default is 1000.
	ESS int
	// Seed fixes the result, whatever the number of workers.
	Seed uint64
	// Workers is the most cores to use. The default is all.
	Workers int
	// Progress, if set, is called now and then, never concurrently.
	Progress func(sfpl.Progress)
}

const (
	chains    = 4
	worstRHat = 1.01
)

// Fit samples the posterior of the animal model. An animal that has records but
// is not in the pedigree is taken as a founder.
func Fit(ctx context.Context, p *Pedigree, records Records, o Options) (*Result, error) {
	if p == nil {
		return nil, errors.New("pedigree: there is no pedigree: check the error that New returned")
	}
	if o.ESS < 0 || o.ESS > MaxESS || o.Workers < 0 {
		return nil, fmt.Errorf("pedigree: the options ask for an ESS of %d from %d workers: give 0 to %d, and 0 or more", o.ESS, o.Workers, MaxESS)
	}
	o.ESS, o.Workers = cmp.Or(o.ESS, 1000), cmp.Or(o.Workers, runtime.GOMAXPROCS(0))
	records.Name = cmp.Or(records.Name, "the trait")
	s, err := newSample(records)
	if err != nil {
		return nil, err
	}
	recorded, _ := s.byAnimal()
	d, strangers, err := newDescent(ctx, p, recorded)
	if err != nil {
		return nil, err
	}
	if d.ancestors == 0 {
		return nil, fmt.Errorf("pedigree: no animal with a record of %s has a known parent: check that the records and the pedigree write ids alike", records.Name)
	}
	m := newModel(d, s)
	runs, err := m.run(ctx, o)
	if err != nil {
		return nil, err
	}
	r := m.summarise(records.Name, runs, o.ESS)
	for _, note := range slices.Concat(records.Notes, s.notes) {
		if warning, ok := strings.CutPrefix(note, "Warning: "); ok {
			r.Warnings = append(r.Warnings, warning)
		} else {
			r.Notes = append(r.Notes, note)
		}
	}
	if strangers > 0 {
		sentence := fmt.Sprintf("The pedigree lacks %d of the %s with records: those are taken as founders.", strangers, text.Plural(len(recorded), "animal"))
		if 2*strangers > len(recorded) {
			r.Warnings = append(r.Warnings, sentence+" Check that the records and the pedigree write ids alike.")
		} else {
			r.Notes = append(r.Notes, sentence)
		}
	}
	return r, nil
}

// A run is a chain, and what has been kept of its draws.
type run struct {
	*chain
	draws  []shares
	slopes []float64
	// These sum the effects, the breeding values and their squares, over tallied draws.
	effectSums, sums, squares []float64
	tallied                   float64
}

// run samples until h² is known well enough, or until that seems out of reach.
func (m *model) run(ctx context.Context, o Options) ([]*run, error) {
	const leastSweeps, mostSweepsPerDraw = 200, 200
	runs := make([]*run, chains)
	for k := range runs {
		runs[k] = &run{chain: newChain(m, o.Seed, k), effectSums: make([]float64, m.size()), sums: m.vector(), squares: m.vector()}
	}
	report := func(stage string, fraction float64) {
		if o.Progress != nil {
			o.Progress(sfpl.Progress{Stage: stage, Fraction: fraction, Evaluations: chains * len(runs[0].draws)})
		}
	}
	report("warm-up", 0)
	if err := parallel.For(chains, o.Workers, func(k int) error { return runs[k].warmUp(ctx) }); err != nil {
		return nil, err
	}
	var reached float64
	for sweeps := 0; ; {
		more := max(leastSweeps-sweeps, sweeps/8)
		if err := parallel.For(chains, o.Workers, func(k int) error { return runs[k].extend(ctx, more) }); err != nil {
			return nil, err
		}
		sweeps += more
		diagnostic := sfpl.Diagnose(trace(runs, shares.heritability))
		if converged(diagnostic, o.ESS) || sweeps >= max(o.ESS, leastSweeps)*mostSweepsPerDraw/chains {
			report("sampling", 1)
			return runs, nil
		}
		reached = max(reached, min(diagnostic.ESSBulk/float64(o.ESS), 0.99))
		report("sampling", reached)
	}
}

func converged(d sfpl.Diagnostic, ess int) bool {
	return d.ESSBulk >= float64(ess) && d.RHat <= worstRHat
}

// trace returns a function of the variances, by chain and draw.
func trace(runs []*run, of func(shares) float64) [][]float64 {
	values := make([][]float64, len(runs))
	for k, r := range runs {
		for _, s := range r.draws {
			values[k] = append(values[k], of(s))
		}
	}
	return values
}

// warmUp takes each window's mean breeding values as the next one's guide.
func (c *chain) warmUp(ctx context.Context) error {
	for _, window := range []int{10, 20, 40, 100} {
		mean := make([]float64, c.informed)
		for range window {
			if err := cmp.Or(ctx.Err(), c.sweep()); err != nil {
				return err
			}
			floats.AddScaled(mean, 1/float64(window), c.breeding[:c.informed])
		}
		c.setGuide(mean)
	}
	return nil
}

func (r *run) extend(ctx context.Context, sweeps int) error {
	const thinning = 3 // Successive breeding values add little to their means.
	for range sweeps {
		if err := cmp.Or(ctx.Err(), r.sweep()); err != nil {
			return err
		}
		r.draws = append(r.draws, r.shares)
		if r.trend != nil {
			r.slopes = append(r.slopes, floats.Dot(r.trend, r.breeding))
		}
		if len(r.draws)%thinning != 0 {
			continue
		}
		r.drawUninformed()
		r.tallied++
		floats.Add(r.effectSums, r.effects.RawVector().Data)
		for i, a := range r.breeding {
			r.sums[i] += a
			r.squares[i] += a * a
		}
	}
	return nil
}
