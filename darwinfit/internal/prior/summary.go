package prior

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/darwinfit/internal/units"
)

// siteSummary describes one variable at one site, in standard units, from its
// first value to its last. Straight lines bridge the gaps.
type siteSummary struct {
	// count is the number of values, and noise their mean known variance.
	count, noise float64
	// centre is the mean, and change the mean change in a step.
	first, centre, change float64
	// drivers holds the mean of each.
	drivers []float64
	// span is the variance of time. slope is that of the values on time, and bend that of their changes.
	span, slope, bend float64
}

// summary remembers what summarise found.
func (d *decoder) summary(site, variable int) siteSummary {
	s, known := d.summaries[[2]int{site, variable}]
	if !known {
		s = d.summarise(site, variable)
		d.summaries[[2]int{site, variable}] = s
	}
	return s
}

func (d *decoder) summarise(site, variable int) siteSummary {
	s := siteSummary{drivers: make([]float64, len(d.Drivers))}
	var times, values, changes []float64
	last := 0
	for k, row := range d.Populations[site].Values {
		if variable >= len(row) {
			break // it is not measured
		}
		value := d.Frame.Variables[variable].Standard(row[variable])
		if math.IsNaN(value) {
			continue
		} else if s.count == 0 {
			s.first, last = value, k-1
		}
		for step := last + 1; step <= k; step++ {
			next := value
			if n := len(values); n > 0 {
				changes = append(changes, (value-values[n-1])/float64(k-step+1))
				next = values[n-1] + changes[n-1]
			}
			drivers := d.drivers(site, step)
			times, values = append(times, drivers[model.TimeDriver]), append(values, next)
			floats.Add(s.drivers, drivers)
		}
		s.count, s.noise, last = s.count+1, s.noise+d.knownVariance(site, k, variable), k
	}
	if s.count == 0 {
		return s
	}
	s.centre, s.noise = units.Centre(values, d.Variables[variable].IsDensity()), s.noise/s.count
	floats.Scale(1/float64(len(values)), s.drivers)
	if s.change = floats.Sum(changes) / float64(max(len(changes), 1)); len(changes) > 1 {
		s.span = stat.PopVariance(times, nil)
		_, s.slope = stat.LinearRegression(times, values, nil, false)
		_, s.bend = stat.LinearRegression(times[1:], changes, nil, false)
	}
	return s
}

// knownVariance is that of one measurement, with that of chance births and deaths.
func (d *decoder) knownVariance(site, step, variable int) float64 {
	p := &d.Populations[site]
	variance := d.Frame.Variables[variable].Variance(p.Noise[step][variable])
	if v := d.Variables[variable]; v.Counting == census.Whole {
		variance += v.Demographic / (1 + p.Shown[step][variable])
	}
	return variance
}

func (d *decoder) drivers(site, step int) []float64 {
	return d.Inputs(&d.Populations[site], step)[d.DriverInput(0):d.DriverInput(len(d.Drivers))]
}
