package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

// learn finds the default priors of counts alone, on the learning half of each
// collection. Each round samples every trial's posterior, and then moves each
// number of the priors a step if the reweighted forecasts score better.
func (s study) learn() error {
	all, err := collections()
	if err != nil {
		return err
	}
	ln := math.Log
	p := priors{
		centre:   point{noise: ln(0.7), errorShare: 0, rate: ln(0.12), shape: -0.5, drift: ln(0.25), damping: -2},
		logWidth: point{noise: 0, errorShare: ln(0.6), rate: ln(1.2), shape: ln(0.8), meanGrowth: ln(0.3), habitat: ln(0.2), drift: ln(0.4), damping: ln(0.5), turmoil: ln(0.35)},
	}
	numbers := []*float64{&p.centre[errorShare], &p.centre[rate], &p.centre[shape], &p.centre[drift], &p.centre[damping],
		&p.logWidth[errorShare], &p.logWidth[rate], &p.logWidth[meanGrowth], &p.logWidth[habitat], &p.logWidth[drift], &p.logWidth[turmoil],
		&p.lean[errorShare], &p.lean[rate], &p.lean[drift], &p.widthLean[habitat]}
	for round := range s.rounds {
		var groups [][]*futures
		for _, c := range all {
			trials := trialsOf(c.learning)
			group, _ := each(len(trials), func(i int) (*futures, error) {
				return newSurrogate(trials[i]).forecast(&p, rand.New(rand.NewPCG(uint64(round), uint64(i)))), nil
			})
			printSkills(c.name, skillsUnder(&p, group))
			groups = append(groups, group)
		}
		// A step must gain this much, so that the numbers do not chase the noise.
		const step, worthwhile = 0.25, 0.001
		best := loss(&p, groups)
		for _, number := range numbers {
			from := *number
			for _, to := range []float64{from + step, from - step} {
				*number = to
				if value := loss(&p, groups); value < best-worthwhile {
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
	const penalty = 10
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
