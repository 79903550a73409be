package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/internal/envelope"
	"github.com/darwinlab/darwinlab/internal/folder"
	"github.com/darwinlab/darwinlab/report"
)

type reportCommand struct{ output }

func (cmd *reportCommand) define(flags *pflag.FlagSet) {
	cmd.output.define(flags)
	var in input
	in.own.define(flags)
	cmd.scenarioFormat = in.formatOf
}

func (*reportCommand) usage() string {
	return `Usage: darwinlab report SAVED [flags]

Reopens a fit that "darwinlab fit --out DIR" saved, without sampling again. SAVED
is that folder, or the file ` + savedFit + ` in it. If the folder of --out holds
this fit, all that was derived from it is made again too.

Examples:
  darwinlab report trout --forecast 10 --below 400
  darwinlab report trout --forecast 20 --out trout-20
  darwinlab report trout --figures pdf --out trout
`
}

func (cmd *reportCommand) run(ctx context.Context, file string, c console) error {
	if file == "" {
		return misuse("name the folder that 'darwinlab fit --out' wrote")
	}
	path := savedFitPath(file)
	if err := folder.Restore(filepath.Dir(path)); err != nil {
		return err
	}
	result, err := darwinfit.Load(path)
	if err != nil {
		return err
	}
	if cmd.folder != "" {
		if err := cmd.takeOver(path); err != nil {
			return err
		}
	}
	if err := cmd.prepare(result.Series); err != nil {
		return err
	}
	return cmd.deliver(ctx, result, c)
}

// takeOver adds to the flags what the folder of --out has of the fit in a file,
// so that writing there again loses nothing.
func (o *output) takeOver(file string) (err error) {
	if err := cmp.Or(folder.Restore(o.folder), o.checkInputs()); err != nil {
		return err
	}
	if o.fit, err = os.ReadFile(file); err != nil {
		return err
	}
	held, _ := os.ReadFile(filepath.Join(o.folder, savedFit))
	if o.redoing = bytes.Equal(held, o.fit); !o.redoing {
		return nil
	}
	summary, err := os.ReadFile(filepath.Join(o.folder, "summary.json"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var had derived
	if err := cmp.Or(err, json.Unmarshal(summary, &had)); err != nil {
		return fmt.Errorf("cannot tell from its summary.json what %s holds: choose another folder: %w", o.folder, err)
	}
	o.risk = cmp.Or(o.risk, had.Catch.Limit)
	o.generation = cmp.Or(o.generation, had.RedList.GenerationTime)
	o.check = o.check || had.Checks != nil
	o.compare = o.compare || had.Comparison != nil
	if len(had.Backtest) > 0 {
		o.backtest, o.horizon = true, cmp.Or(o.horizon, had.Backtest[len(had.Backtest)-1].Horizon)
	}
	return o.takeOverForecast(had)
}

// derived is what summary.json tells of the flags that it was made with.
type derived struct {
	Checks, Comparison json.RawMessage
	Backtest           []struct{ Horizon int }
	Catch              struct{ Limit float64 } `json:"largest_catch"`
	RedList            struct {
		GenerationTime float64 `json:"generation_time"`
	} `json:"red_list"`
	Forecast []struct {
		Population, Species, Class, Scenario string
		ChanceBelow                          *float64 `json:"chance_below"`
	}
}

// steps counts the rows of one population, species, class and scenario.
func (d derived) steps() (n int) {
	first := d.Forecast[0]
	for _, row := range d.Forecast {
		if row.Population == first.Population && row.Species == first.Species && row.Class == first.Class && row.Scenario == first.Scenario {
			n++
		}
	}
	return n
}

// conditionsFile holds a forecast's conditions, which summary.json does not give.
const conditionsFile = "forecast.conditions"

type conditions struct {
	Below     float64
	Scenarios []darwinfit.Scenario
}

func conditionsKind() envelope.Kind {
	return envelope.Kind{Title: "darwinlab forecast conditions", Noun: "record of the forecast's conditions", Format: 1}
}

// forecastRecord returns the conditionsFile, if the report needs one.
func (o *output) forecastRecord(r darwinfit.Report) ([]report.File, error) {
	if r.Forecast == nil || o.below == 0 && o.plans == nil {
		return nil, nil
	}
	content, err := conditionsKind().Seal(conditions{o.below, o.plans})
	return []report.File{folder.Bytes(conditionsFile, content)}, err
}

func readConditions(path string) (c conditions, err error) {
	sealed, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return c, nil
	} else if err != nil {
		return c, err
	}
	content, err := conditionsKind().Open(sealed)
	if err != nil {
		return c, fmt.Errorf("%s: %w", path, err)
	}
	return c, content.Decode(&c)
}

func (o *output) takeOverForecast(had derived) error {
	if len(had.Forecast) == 0 {
		return nil
	}
	c, err := readConditions(filepath.Join(o.folder, conditionsFile))
	if err != nil {
		return err
	}
	o.below = cmp.Or(o.below, c.Below)
	if o.scenarioFiles == nil {
		o.forecast, o.plans = cmp.Or(o.forecast, had.steps()), c.Scenarios
	}
	const unrecorded = "%s holds a forecast made with %s, and no record of its value: give that flag again, or choose another folder"
	switch first := had.Forecast[0]; {
	case first.ChanceBelow != nil && o.below == 0:
		return fmt.Errorf(unrecorded, o.folder, "--below")
	case first.Scenario != "" && o.scenarioFiles == nil && o.plans == nil:
		return fmt.Errorf(unrecorded, o.folder, "--scenario")
	}
	return nil
}
