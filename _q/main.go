package main

import (
	"context"
	"fmt"
	"os"

	d "github.com/darwinlab/darwinlab/darwinfit"
)

func main() {
	values := map[string]float64{"b0": 2, "c0": .001, "w[date]": 6, "sigma[date]": 4, "kappa[date]": 0, "optimum[date]": 120,
		"plasticity[date,spring]": -1.5, "optimum[date,spring]": -3,
		"sd_process[density]": 0.08, "sd_process[date]": 0.2, "sd_observation[density]": 0.04, "sd_observation[date]": 0.3}
	values["trend[spring]"], values["start[density]"], values["start[date]"] = 0.1, 600, 125.8
	for i := range 6 {
		sim, _ := d.NewSimulation([]string{"date"}, values)
		sim.Length, sim.Seed = 60, uint64(i+1)
		e, _ := d.Simulate(context.Background(), sim)
		r, _ := d.Fit(context.Background(), e.Series, d.Options{Draws: 500, Workers: 1, Effects: []d.Effect{{Covariate: "spring", On: d.OnTrait}, {Covariate: "spring", On: d.OnOptimum}}})
		f, _ := r.Findings()
		tr, sp := e.Trajectories[0].Trait(0), e.Series.Covariates[0].Values
		q, _ := f.Quantity("change_by_selection", "date")
		fmt.Printf("%.1f %.1f  E %.1f %.1f  sel %.1f  evals %d\n", tr[0], tr[59], sp[0], sp[59], q.Estimate, r.Evaluations)
		if i == 0 && len(os.Args) > 1 { fmt.Println(r, f) }
	}
}
