package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"strings"

	d "github.com/darwinlab/darwinlab/darwinfit"
)

func main() {
	truth := map[string]float64{"b0": 3, "c0": 0.002, "w[size]": 5, "kappa[size]": 0.1, "optimum[size]": 20, "sigma[size]": 4,
		"sd_process[density]": 0.25, "sd_process[size]": 0.2, "sd_observation[density]": 0.1, "sd_observation[size]": 0.1}
	values := maps.Clone(truth)
	values["start[density]"], values["start[size]"] = 20, 14
	for _, mode := range os.Args[1:] {
		fmt.Print(mode, ": ")
		for i := range 10 {
			sim, _ := d.NewSimulation([]string{"size"}, values)
			sim.Length, sim.Seed = 60, uint64(i+1)
			e, _ := d.Simulate(context.Background(), sim)
			o := d.Options{Workers: 1, Draws: 600, Environment: d.StableEnvironment, Fixed: map[string]float64{"u[size]": 20}, Priors: map[string]d.Prior{}}
			if strings.Contains(mode, "noise") {
				for k, v := range truth { if strings.HasPrefix(k, "sd_") { o.Fixed[k] = v } }
			}
			if strings.Contains(mode, "flat") {
				o.Priors = map[string]d.Prior{"b0": d.LogNormal(3, 0.7), "c0": d.LogNormal(0.002, 1), "w[size]": d.LogNormal(5, 1), "kappa[size]": d.Normal(0, 0.2), "optimum[size]": d.Normal(20, 5), "sigma[size]": d.LogNormal(4, 2)}
			}
			r, err := d.Fit(context.Background(), e.Series, o)
			if err != nil { panic(err) }
			p, _ := r.Parameter("sigma[size]")
			fmt.Printf("%.1f(%.1f-%.0f) ", p.Median, p.Lower, p.Upper)
			if mode == "show" { fmt.Println(r); break }
		}
		fmt.Println()
	}
}
