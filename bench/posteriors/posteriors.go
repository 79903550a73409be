// Package posteriors holds the benchmark's models as a user would write them:
// a formula and a wide box, or a text that declares its parameters, with no start.
package posteriors

import (
	"embed"
	"encoding/json"
	"fmt"
	"os"

	"github.com/darwinlab/darwinlab/formula"
	"github.com/darwinlab/darwinlab/sfpl"
)

// Model is a formula and its parameters.
type Model struct {
	Source     string
	Parameters []formula.Parameter
	Data       formula.Data
}

// Compile returns the model's problem.
func (m Model) Compile() (sfpl.Problem, error) {
	return formula.Compile(m.Source, m.Parameters, m.Data)
}

// Read returns the named model with the data in a JSON file.
func Read(name, path string) (Model, error) {
	build, ok := models[name]
	if !ok {
		return Model{}, fmt.Errorf("there is no posterior %q", name)
	}
	data, err := ReadData(path)
	if err != nil {
		return Model{}, err
	}
	m := build(data)
	m.Data = data
	return m, nil
}

// ReadData reads a JSON object of numbers, lists and matrices.
func ReadData(path string) (formula.Data, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(text, &fields); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	data := formula.Data{}
	for key, field := range fields {
		if !decode[float64](data, key, field) && !decode[[]float64](data, key, field) && !decode[[][]float64](data, key, field) {
			return nil, fmt.Errorf("%s: %s is not a number, a list or a matrix", path, key)
		}
	}
	return data, nil
}

//go:embed declared/*.model
var declared embed.FS

// Declared returns the text of a model that declares its own parameters.
func Declared(name string) (string, error) {
	text, err := declared.ReadFile("declared/" + name + ".model")
	return string(text), err
}

func decode[T any](data formula.Data, key string, field json.RawMessage) bool {
	var value T
	err := json.Unmarshal(field, &value)
	data[key] = value
	return err == nil
}
