//go:build linux || windows

// Command engine is darwinlab's side of the benchmark. It reads one request as
// JSON from its standard input, times it, and prints a reply. The harness in
// bench/harness starts it afresh for every run.
package main

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"runtime/pprof"
)

var tasks = map[string]func(context.Context, request, *reply) error{
	"fit":        fit,
	"formula":    learnFormula,
	"model":      learnModel,
	"evaluation": evaluation,
	"plain":      learnPlain,
	"minimise":   minimise,
	"arm":        arm,
}

func main() {
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal("engine: ", err)
	}
}

func run() error {
	var req request
	decoder := json.NewDecoder(os.Stdin)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&req); err != nil {
		return err
	}
	task, ok := tasks[req.Task]
	if !ok {
		return fmt.Errorf("there is no task %q", req.Task)
	}
	if req.Profile != "" {
		file, err := os.Create(req.Profile)
		if err != nil {
			return err
		}
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	rep := reply{Extra: map[string]float64{}}
	if err := task(context.Background(), req, &rep); err != nil {
		return err
	}
	if req.Output != "" {
		bytes, err := binary.Append(nil, binary.LittleEndian, rep.draws)
		if err != nil {
			return err
		}
		if err := os.WriteFile(req.Output, bytes, 0o600); err != nil {
			return err
		}
	}
	return json.NewEncoder(os.Stdout).Encode(rep)
}
