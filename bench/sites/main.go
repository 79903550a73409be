// Sites measures partial pooling, and prints the tables in docs/accuracy.md. The
// environment variable DARWINLAB_REFERENCE_DATA names the folder that holds field-data.
//
//	go run ./bench/sites [-replicates N] capacity|shared|synchrony|field|scaling ...
package main

import (
	"flag"
	"log"
)

func main() {
	var s study
	flag.IntVar(&s.replicates, "replicates", 30, "simulated worlds of each kind")
	flag.IntVar(&s.firstSeed, "seed", 101, "seed of the first")
	flag.Parse()
	log.SetFlags(0)
	if flag.Arg(0) == childCommand {
		if err := fitOnce(flag.Arg(1)); err != nil {
			log.Fatal(err)
		}
		return
	}
	studies := map[string]func() error{"capacity": s.capacity, "shared": s.shared, "synchrony": s.synchrony, "field": field, "scaling": s.scaling}
	for _, name := range flag.Args() {
		if studies[name] == nil {
			log.Fatalf("there is no study %q: see go doc ./bench/sites", name)
		} else if err := studies[name](); err != nil {
			log.Fatal(err)
		}
	}
}
