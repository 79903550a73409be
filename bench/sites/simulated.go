package main

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/sfpl"
)

// capacity asks whether sites of very unlike size each get their own capacity,
// and whether the comparison still sees that they are regulated.
func (s study) capacity() error {
	printHeader("Data", "Capacity inside its 90% interval", "Random walk wins", "Unconverged")
	for _, countsAlone := range []bool{false, true} {
		all, err := s.replicate(func(seed uint64) (tally, error) {
			w := newWorld(6, 25).varied(seed)
			w.countsAlone, w.year = countsAlone, w.process/2
			series, truths := w.simulate(seed)
			_, t, err := fitWorld(series, truths, seed)
			if err == nil {
				t["walk"], err = randomWalkWins(series, seed)
			}
			return t, err
		})
		if err != nil {
			return err
		}
		printRow(map[bool]string{false: "counts and a trait", true: "counts alone"}[countsAlone], all.share("capacity"), all.count("walk"), all.count("unconverged"))
	}
	return nil
}

// fitWorld fits all sites, and tallies the share whose truth is inside its interval.
func fitWorld(s darwinfit.Series, truths map[string]truth, seed uint64) (*darwinfit.Result, tally, error) {
	fit, err := darwinfit.Fit(context.Background(), s, options(seed))
	if err != nil {
		return nil, nil, err
	}
	findings, err := fit.Findings()
	if err != nil {
		return nil, nil, err
	}
	t, sites := tally{"unconverged": unconverged(fit)}, float64(len(truths))
	for _, q := range findings.Quantities {
		switch q.Name {
		case "capacity":
			optimum, _ := fit.Parameter("optimum[mass]@" + q.Population)
			t["capacity"] += holds(q.Estimate, truths[q.Population].capacity) / sites
			t["optimum[mass]@SITE"] += holds(optimum.Estimate, truths[q.Population].optimum) / sites
		case "synchrony":
			t["synchrony"] = holds(q.Estimate, 0.5)
		}
	}
	return fit, t, nil
}

// randomWalkWins goes by the evidence, without waiting for the forecast scores.
func randomWalkWins(s darwinfit.Series, seed uint64) (float64, error) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	o := options(seed)
	o.Draws, o.Progress = 800, func(p sfpl.Progress) {
		if p.Stage != "evidence" {
			cancel()
		}
	}
	c, err := darwinfit.Compare(ctx, s, o)
	if c == nil {
		return 0, err
	}
	// A missing evidence counts as a win.
	return one(slices.ContainsFunc(c.Rivals, func(r darwinfit.Rival) bool { return r.Name == "random walk" && !(r.LogEvidence < 0) })), nil
}

// shared sets the error of ten short series together against that of one alone.
func (s study) shared() error {
	const alone = 4 // sites of each world that are also fitted by themselves
	all, err := s.replicate(func(seed uint64) (tally, error) {
		w := newWorld(10, 15).varied(seed)
		w.weather = true
		series, truths := w.simulate(seed)
		fit, t, err := fitWorld(series, truths, seed)
		if err != nil {
			return nil, err
		}
		t.addErrors(fit, w.sharedParameters(), "pooled ", 1)
		for site := range alone {
			fit, err := darwinfit.Fit(context.Background(), rows(series, func(name string, _ float64) bool { return name == strconv.Itoa(site+1) }), options(seed))
			if err != nil {
				return nil, err
			}
			t.addErrors(fit, w.sharedParameters(), "alone ", 1.0/alone)
		}
		return t, nil
	})
	if err != nil {
		return err
	}
	printHeader("Parameter", "Error, pooled over alone", "Interval's width, pooled over alone", "Inside, pooled", "Inside, alone")
	for _, p := range (world{}).sharedParameters() {
		squares, squaresError := all.ratio("pooled square "+p.name, "alone square "+p.name)
		width, _ := all.ratio("pooled width "+p.name, "alone width "+p.name)
		printRow("`"+p.name+"`", fmt.Sprintf("%.2f ± %.2f", math.Sqrt(squares), squaresError/(2*math.Sqrt(squares))), fmt.Sprintf("%.2f", width),
			all.share("pooled "+p.name), all.share("alone "+p.name))
	}
	fmt.Println("\nCapacity inside:", all.share("capacity"), "Unconverged:", all.count("unconverged"))
	return nil
}

// addErrors adds each parameter's hit, squared error and interval's width. The
// last two are on the log scale for a parameter that must be positive.
func (t tally) addErrors(fit *darwinfit.Result, truths []parameter, prefix string, weight float64) {
	for _, truth := range truths {
		p, _ := fit.Parameter(truth.name)
		miss, width := p.Median-truth.value, p.Upper-p.Lower
		if p.Positive {
			miss, width = math.Log(p.Median/truth.value), math.Log(p.Upper/p.Lower)
		}
		t[prefix+truth.name] += weight * holds(p.Estimate, truth.value)
		t[prefix+"square "+truth.name] += weight * miss * miss
		t[prefix+"width "+truth.name] += weight * width
	}
}

// synchrony asks whether the intervals hold when sites share good and bad years.
func (s study) synchrony() error {
	const ahead = 3
	parameters := func(w world) []parameter {
		return append(w.sharedParameters(), parameter{"sd_year", w.year}, parameter{"sd_year[mass]", w.traitYear})
	}
	all, err := s.replicate(func(seed uint64) (tally, error) {
		w := newWorld(10, 15+ahead).varied(seed).synchronous()
		w.weather = true
		series, truths := w.simulate(seed)
		fit, t, err := fitWorld(rows(series, func(_ string, time float64) bool { return time <= 15 }), truths, seed)
		if err != nil {
			return nil, err
		}
		t.addErrors(fit, parameters(w), "", 1)
		for _, p := range w.sharedParameters() {
			t["all shared parameters"] += t[p.name] / float64(len(w.sharedParameters()))
		}
		forecast, err := fit.Forecast(ahead)
		if err != nil {
			return nil, err
		}
		for k, time := range forecast.Totals[0].Time {
			var total float64
			for _, density := range rows(series, func(_ string, at float64) bool { return at == time }).Density {
				total += density
			}
			t["forecast of the total"] += holds(forecast.Totals[0].Estimates[k], total) / ahead
		}
		return t, nil
	})
	if err != nil {
		return err
	}
	printHeader("Quantity", "Inside its 90% interval")
	for _, p := range parameters(world{}) {
		printRow("`"+p.name+"`", all.share(p.name))
	}
	for _, name := range []string{"all shared parameters", "synchrony", "capacity", "optimum[mass]@SITE", "forecast of the total"} {
		printRow(name, all.share(name))
	}
	fmt.Println("\nUnconverged:", all.count("unconverged"))
	return nil
}
