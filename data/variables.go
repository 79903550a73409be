package data

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"go/scanner"
	"go/token"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-gota/gota/series"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"

	"github.com/darwinlab/darwinlab/data/internal/lex"
	"github.com/darwinlab/darwinlab/data/internal/phrase"
	"github.com/darwinlab/darwinlab/data/internal/table"
	"github.com/darwinlab/darwinlab/internal/text"
)

// maxJSONBytes is the size of the largest JSON file that is read.
const maxJSONBytes = 100 << 20

// ReadVariables reads the data of a formula, as formula.Data takes them.
//
// A file whose name ends in .json is Stan's JSON: an object of numbers, vectors
// and matrices, in which null is missing. Any other is a table, whose columns
// become vectors. In a column's name, _ replaces what cannot stand in a formula.
// A column of labels numbers them from 0 in sorted order, so that it can index a vector.
//
// A variable that cannot be read is an error if one of the formulas names it, and
// is otherwise left out. The notes are the table's, and say how labels were numbered.
func ReadVariables(path string, format Format, formulas ...string) (variables map[string]any, notes []string, err error) {
	used := identifiers(strings.Join(formulas, "\n"))
	if !strings.EqualFold(filepath.Ext(path), ".json") {
		t, err := ReadTable(path, format)
		if err != nil {
			return nil, nil, err
		}
		variables, err = t.variables(used)
		return variables, t.Notes, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = file.Close() }() // it was only read
	if variables, err = parseJSON(file, used); err != nil {
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	return variables, nil, nil
}

// identifiers returns the names that stand in a formula, outside its comments.
func identifiers(source string) map[string]bool {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(source)), []byte(source), nil, 0)
	names := map[string]bool{}
	for _, kind, word := s.Scan(); kind != token.EOF; _, kind, word = s.Scan() {
		if kind == token.IDENT {
			names[word] = true
		}
	}
	return names
}

var notInAName = regexp.MustCompile(`[^\pL\p{Nd}_]+`)

// variableName turns "body mass (g)" into body_mass_g.
func variableName(written string) string {
	if token.IsIdentifier(written) {
		return written
	}
	name := strings.Trim(notInAName.ReplaceAllString(written, "_"), "_")
	if !token.IsIdentifier(name) {
		return "_" + name
	}
	return name
}

func (t *Table) variables(used map[string]bool) (map[string]any, error) {
	variables, columns := map[string]any{}, map[string]string{}
	for _, column := range t.Frame.Names() {
		name := variableName(column)
		if other, taken := columns[name]; taken && used[name] {
			return nil, fmt.Errorf("%s: the columns %q and %q are both %s in a formula: rename one", t.Name, other, column, name)
		}
		columns[name] = column
		notes := slices.Clone(t.Notes)
		values, err := t.Numbers(column)
		if codes, labels := numberLabels(t.Frame.Col(column)); err != nil && labels != nil {
			values, err = codes, t.checkLabels(column, labels)
			t.Notes = append(t.Notes, fmt.Sprintf("The labels in %s are numbered from 0 to %d: %s.", name, len(labels)-1, text.Join(labels)))
		}
		switch {
		case err == nil:
			variables[name] = values
		case used[name]:
			return nil, err
		}
		if !used[name] {
			t.Notes = notes
		}
	}
	return variables, nil
}

// checkLabels makes the checks that the labels of a series' parts get.
func (t *Table) checkLabels(column string, labels []string) error {
	cells, err := table.New(t.Frame, t.Notes...)
	if err != nil {
		return err
	}
	written, err := cells.Labels(column)
	if i := slices.IndexFunc(written, lex.IsGarbled); i >= 0 {
		err = cells.Fault(i, column, "%s has letters that could not be read: %s", phrase.Quote(written[i]), phrase.EncodingRemedy)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", t.Name, err)
	}
	cells.WarnOfTwins(labels, "labels")
	t.Notes = *cells.Notes
	return nil
}

// numberLabels returns no labels if a cell starts as a number does, since the
// column may then be one of numbers with a slip in it.
func numberLabels(column series.Series) (codes []float64, labels []string) {
	cells := column.Records()
	missing := func(i int) bool { return column.Elem(i).IsNA() || cells[i] == "" || cells[i] == "NA" }
	for i, cell := range cells {
		if missing(i) {
			continue
		}
		if digits := strings.TrimLeft(cell, "+-−.,<>~$£€ "); digits != "" && '0' <= digits[0] && digits[0] <= '9' {
			return nil, nil
		}
		cells[i] = norm.NFC.String(cell) // An accent has two spellings.
		labels = append(labels, cells[i])
	}
	slices.Sort(labels)
	labels, codes = slices.Compact(labels), make([]float64, len(cells))
	for i, cell := range cells {
		code, _ := slices.BinarySearch(labels, cell)
		codes[i] = float64(code)
		if missing(i) {
			codes[i] = math.NaN()
		}
	}
	return codes, labels
}

func parseJSON(r io.Reader, used map[string]bool) (map[string]any, error) {
	content, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxJSONBytes+1))
	if err != nil {
		return nil, err
	}
	if len(content) > maxJSONBytes {
		return nil, fmt.Errorf("the file is over the limit of %d MB for JSON", maxJSONBytes>>20)
	}
	var raw map[string]json.RawMessage
	var syntax *json.SyntaxError
	if err := json.Unmarshal(content, &raw); errors.As(err, &syntax) {
		line := 1 + bytes.Count(content[:syntax.Offset], []byte("\n"))
		return nil, fmt.Errorf(`line %d is not JSON (%w): write a missing value as null, and infinity as "Inf"`, line, err)
	} else if err != nil {
		return nil, errors.New(`the JSON is not an object: give each variable under its name, as in {"y": [1, 2]}`)
	}
	variables := map[string]any{}
	for _, key := range slices.Sorted(maps.Keys(raw)) {
		name := variableName(key)
		if variables[name] != nil && used[name] {
			return nil, fmt.Errorf("two keys are both %s in a formula: rename %q", name, key)
		}
		if value := jsonVariable(raw[key]); value != nil {
			variables[name] = value
		} else if used[name] {
			return nil, fmt.Errorf("%q is not a number, a vector of numbers, or a matrix with rows of one length", key)
		}
	}
	return variables, nil
}

// A jsonNumber takes what Stan does: "NaN" and "Inf" in quotes, and true and false.
type jsonNumber float64

func (x *jsonNumber) UnmarshalJSON(content []byte) (err error) {
	word := strings.Trim(string(content), `"`)
	value, known := map[string]float64{"null": math.NaN(), "NA": math.NaN(), "true": 1, "false": 0}[word]
	if !known {
		value, err = strconv.ParseFloat(word, 64)
	}
	*x = jsonNumber(value)
	return err
}

// jsonVariable returns a float64, a []float64, a [][]float64, or nil.
func jsonVariable(raw json.RawMessage) any {
	plain := func(row []jsonNumber) []float64 {
		values := make([]float64, len(row))
		for i, x := range row {
			values[i] = float64(x)
		}
		return values
	}
	var scalar jsonNumber
	var vector []jsonNumber
	var rows [][]jsonNumber
	switch {
	case json.Unmarshal(raw, &scalar) == nil:
		return float64(scalar)
	case json.Unmarshal(raw, &vector) == nil:
		return plain(vector)
	case json.Unmarshal(raw, &rows) != nil:
		return nil
	}
	matrix := make([][]float64, len(rows))
	for i, row := range rows {
		if len(row) != len(rows[0]) {
			return nil
		}
		matrix[i] = plain(row)
	}
	return matrix
}
