package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

// learn finds the default priors of counts alone, on the learning half of each
// collection and on simulated worlds. Each round samples every trial's posterior,
// and then moves each number of the priors a step if the reweighted forecasts score better.
func (s study) learn() error {
	all, err := collections()
	if err != nil {
		return err
	}
	ln := math.Log
	p := priors{
		centre:    point{noise: ln(0.7), errorShare: 0.25, rate: -1.75, shape: -1, drift: -1.75, damping: -2.5},
		lean:      point{errorShare: 0.25, rate: 0.5, drift: -0.25},
		logWidth:  point{noise: 0, errorShare: ln(0.6), rate: ln(1.2), shape: ln(0.8), meanGrowth: -0.25, habitat: ln(0.19), drift: ln(0.25), damping: ln(0.25), turmoil: -1},
		widthLean: point{habitat: -1.25},
	}
	numbers := []*float64{&p.centre[errorShare], &p.centre[rate], &p.centre[shape], &p.centre[drift], &p.centre[damping],
		&p.logWidth[errorShare], &p.logWidth[rate], &p.logWidth[meanGrowth], &p.logWidth[habitat], &p.logWidth[drift], &p.logWidth[turmoil],
		&p.lean[errorShare], &p.lean[rate], &p.lean[drift], &p.widthLean[habitat]}
	for round := range s.rounds {
		var groups [][]*futures
		for _, c := range all {
			trials := trialsOf(c.learning)
			group, _ := each(len(trials), func(i int) (*futures, error) {
				return newSurrogate(trials[i]).forecast(&p, horizon, rand.New(rand.NewPCG(uint64(round), uint64(i)))), nil
			})
			printSkills(c.name, skillsUnder(&p, group))
			groups = append(groups, group)
		}
		worlds := newWorlds(&p, round)
		fmt.Printf("Declines are understated by %.3f, and steady populations have a risk of %.3f.\n", worlds.understated(&p), worlds.steadyRisk(&p))
		// A step must gain this much, so that the numbers do not chase the noise.
		const step, worthwhile = 0.25, 0.004
		best := loss(&p, groups) + worlds.penalty(&p)
		for _, number := range numbers {
			from := *number
			for _, to := range []float64{from + step, from - step} {
				*number = to
				if value := loss(&p, groups) + worlds.penalty(&p); value < best-worthwhile {
					best = value
					break
				}
				*number = from
			}
		}
		_, width := p.at(0.3)
		fmt.Printf("round %d: loss %.4f\n  centres %.2f\n  leans   %.2f\n  widths  %.2f\n  leans   %.2f\n", round+1, best, p.centre, p.lean, width, p.widthLean)
	}
	return nil
}

// worlds holds the futures of simulated populations, whose true risks are known.
// Real trends often turn, so the score alone would learn to ignore a steady decline.
type worlds struct {
	declines [2][]fall
	steady   []*futures
}

// fall is a decline's forecast, with its threshold and the true risk of crossing that.
type fall struct {
	*futures
	threshold, actual float64
}

// newWorlds draws other series than those that the studies of declines and of steady populations report.
func newWorlds(p *priors, round int) (w worlds) {
	const falls, steadies, capacity, century = 300, 100, 400, 100
	forecast := func(counts []float64, years, i int) *futures {
		return newSurrogate(newTrial(counts, len(counts))).forecast(p, years, rand.New(rand.NewPCG(uint64(round), uint64(i))))
	}
	for kind := range w.declines {
		w.declines[kind], _ = each(falls, func(i int) (fall, error) {
			series, threshold, actual := declineKinds()[kind].simulate(rand.New(rand.NewPCG(uint64(i), 8)))
			return fall{forecast(series.Density, horizon, i), threshold, actual}, nil
		})
	}
	w.steady, _ = each(steadies, func(i int) (*futures, error) {
		return forecast(steadySeries(capacity, rand.New(rand.NewPCG(uint64(i), 9))).Density, century, i), nil
	})
	return w
}

// understated returns the true risk less the stated one, for each kind of decline.
func (w worlds) understated(p *priors) (gaps [2]float64) {
	for kind, falls := range w.declines {
		for _, f := range falls {
			gaps[kind] += (f.actual - f.risk(p, f.threshold)) / float64(len(falls))
		}
	}
	return gaps
}

// steadyRisk returns the median risk of being down to a last pair within a century.
func (w worlds) steadyRisk(p *priors) float64 {
	var risks []float64
	for _, f := range w.steady {
		risks = append(risks, f.risk(p, 2))
	}
	return median(risks)
}

// penalty grows once a decline's risk is too low by 0.07, or a steady population's is above 0.02.
func (w worlds) penalty(p *priors) float64 {
	excess := func(value, limit float64) float64 { return math.Pow(max(value-limit, 0), 2) }
	gaps := w.understated(p)
	return 40*(excess(gaps[0], 0.07)+excess(gaps[1], 0.07)) + 200*excess(w.steadyRisk(p), 0.02)
}

// trialsOf forecasts each run from ten years before its end, and from earlier ones.
func trialsOf(runs []run) (trials []trial) {
	const shortest, apart, most = 12, 8, 2
	for _, r := range runs {
		for i, n := 0, len(r.Time)-horizon; i < most && n >= shortest; i, n = i+1, n-apart {
			trials = append(trials, newTrial(r.Density, n))
		}
	}
	return slices.DeleteFunc(trials, func(t trial) bool { return t.change == 0 })
}

func skillsUnder(p *priors, group []*futures) (skills []skill) {
	for _, f := range group {
		skills = append(skills, f.under(p))
	}
	return skills
}

// loss is the mean score over the collections, with a penalty on coverage that is not 90%.
func loss(p *priors, groups [][]*futures) (total float64) {
	const penalty = 30
	for _, group := range groups {
		var ratio, early, late float64
		for _, s := range skillsUnder(p, group) {
			ratio, early, late = ratio+s.ratio, early+s.coverage[0]-0.9, late+s.coverage[1]-0.9
		}
		n := float64(len(group))
		total += ratio/n + penalty*(early*early+late*late)/(n*n)
	}
	return total / float64(len(groups))
}
