package report

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/darwinlab/darwinlab/data"
	"github.com/darwinlab/darwinlab/figure"
	"github.com/darwinlab/darwinlab/formula/posterior"
	"github.com/darwinlab/darwinlab/internal/folder"
	"github.com/darwinlab/darwinlab/internal/text"
	"github.com/darwinlab/darwinlab/sfpl"
)

// sampleKind names the result of "darwinlab sample" in its folder's manifest.
const sampleKind = "sample"

// Sample is what "darwinlab sample" prints and saves: the posteriors of one model or more.
type Sample struct {
	// Results needs a Name for each if there are several. It starts the names of that one's files.
	Results []*posterior.Result
	// Comparison may be nil.
	Comparison posterior.Comparison
	// Notes says how the data were read.
	Notes []string
	Seed  uint64
}

// String returns each posterior's table and notes, and then the comparison.
func (s Sample) String() string {
	var parts []string
	for _, r := range s.Results {
		parts = append(parts, r.String())
	}
	if s.Comparison != nil {
		parts = append(parts, s.Comparison.String())
	}
	if s.Notes != nil {
		var page text.Page
		page.List("Notes on the data", s.Notes)
		parts = append(parts, strings.TrimLeft(page.String(), "\n"))
	}
	return strings.Join(parts, "\n")
}

type object = map[string]any

// number is null in JSON unless it is finite.
func number(x float64) any {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return nil
	}
	return x
}

// MarshalJSON gives one model's keys at the top, and those of several under "models".
func (s Sample) MarshalJSON() ([]byte, error) {
	models, all := object{}, []string{}
	for _, r := range s.Results {
		models[r.Name] = posteriorObject(r)
		for _, w := range r.Warnings {
			all = append(all, r.Name+": "+w.Text)
		}
		if r.LOOWarning != "" {
			all = append(all, r.Name+": "+r.LOOWarning)
		}
	}
	out := object{"models": models, "warnings": all}
	if len(s.Results) == 1 {
		out = posteriorObject(s.Results[0])
	}
	if s.Comparison != nil {
		var ranks []object
		for _, m := range s.Comparison {
			ranks = append(ranks, object{"model": m.Name, "elpd": number(m.ELPD), "se": number(m.SE),
				"difference": number(m.Difference), "difference_se": number(m.DifferenceSE)})
		}
		out["comparison"] = ranks
	}
	out["format"], out["seed"], out["notes"] = 1, s.Seed, append([]string{}, s.Notes...)
	return json.Marshal(out)
}

var quantityKeys = []string{"estimate", "lower", "upper", "mean", "sd", "rhat", "ess_bulk", "ess_tail"}

func quantityValues(q posterior.Quantity) []float64 {
	return []float64{q.Median, q.Lower, q.Upper, q.Mean, q.SD, q.RHat, q.ESSBulk, q.ESSTail}
}

func posteriorObject(r *posterior.Result) object {
	parameters := object{}
	for _, q := range r.Quantities {
		entry := object{"kept": q.Kept}
		for k, x := range quantityValues(q) {
			entry[quantityKeys[k]] = number(x)
		}
		parameters[q.Name] = entry
	}
	out := object{
		"parameters": parameters, "warnings": sentencesOf(r.Warnings), "cautions": append([]sfpl.Warning{}, r.Warnings...),
		"draws": len(r.Draws), "evaluations": r.Run.Evaluations,
		"log_evidence": number(r.Run.LogEvidence), "log_evidence_error": number(r.Run.LogEvidenceError),
	}
	if r.LOOWarning != "" {
		out["loo_warning"] = r.LOOWarning
	}
	if l := r.LOO; l != nil {
		out["loo"] = object{"elpd": number(l.ELPD), "se": number(l.SE), "p": number(l.Parameters), "r_eff": l.Efficiency,
			"observations": len(l.Pointwise), "highest_k": number(slices.Max(l.ParetoK)), "unreliable": append([]int{}, l.Unreliable()...)}
	}
	return out
}

func sentencesOf(warnings []sfpl.Warning) []string {
	texts := []string{}
	for _, w := range warnings {
		texts = append(texts, w.Text)
	}
	return texts
}

// PrepareSample is [Prepare] for [SaveSample], given the names of the models.
func PrepareSample(path string, options Options, models ...string) error {
	if err := options.validate(); err != nil {
		return err
	}
	names := []string{pageFile, "summary.txt", "summary.json"}
	for _, model := range models {
		for _, name := range []string{"draws.csv", "parameters.csv", "marginals." + options.format(), "traces." + options.format()} {
			names = append(names, prefix(model, len(models))+name)
		}
	}
	return folder.Prepare(path, sampleKind, names...)
}

func prefix(model string, models int) string {
	if models == 1 {
		return ""
	}
	return model + "."
}

// SaveSample is [Save] for the posteriors of formulas.
func SaveSample(path string, s Sample, options Options) (Saved, error) {
	if len(s.Results) == 0 || slices.Contains(s.Results, nil) {
		return Saved{}, errors.New("the sample has no posterior, or a nil one: set its Results")
	}
	if err := options.validate(); err != nil {
		return Saved{}, err
	}
	summary, err := json.MarshalIndent(s, "", "  ")
	if err != nil {
		return Saved{}, err
	}
	files := []File{folder.Bytes("summary.txt", []byte(s.String())), folder.Bytes("summary.json", append(summary, '\n'))}
	pictures := gallery{}
	var list []section
	var names []string
	if c := s.Comparison; c != nil {
		list = append(list, section{ID: "comparison", Title: "Which model predicts best?", Paragraphs: c.Notes(), Table: c.Table()})
	}
	if s.Notes != nil {
		list = append(list, section{ID: "data", Title: "What was read", List: s.Notes})
	}
	for _, r := range s.Results {
		if len(s.Results) > 1 && (r.Name == "" || strings.ContainsAny(r.Name, `/\`) || slices.Contains(names, r.Name)) {
			return Saved{}, fmt.Errorf("%q cannot start the names of a model's files: give each result its own Name, with no slash", r.Name)
		}
		start := prefix(r.Name, len(s.Results))
		for name, f := range posteriorFigures(r) {
			pictures.hang(start+name, f, options)
		}
		files, list = append(files, posteriorTables(r, start)...), append(list, posteriorSections(r, start)...)
		names = append(names, r.Name)
	}
	figures, undrawn := drawings(pictures, options)
	page := folder.Stream(pageFile, func(w io.Writer) error {
		return layOut(w, "The posterior of "+cmp.Or(text.Join(names), "a model"), list, pictures)
	})
	saved, err := write(path, sampleKind, slices.Concat(files, figures, []File{page}), pictures, options)
	return saved, cmp.Or(err, undrawn)
}

func posteriorFigures(r *posterior.Result) map[string]*figure.Figure {
	figures := map[string]*figure.Figure{}
	if some, err := r.Select(); err == nil && some.Names != nil {
		figures["marginals"], figures["traces"] = figure.Marginals(some), figure.Traces(some)
		if len(some.Names) > 1 {
			figures["pairs"] = figure.Pairs(some)
		}
	}
	if r.Replicates != nil {
		figures["predictive"] = figure.Predictive(r)
	}
	if r.LOO != nil {
		figures["pareto_k"] = figure.ParetoK(r.LOO)
	}
	return figures
}

// posteriorSections lays out one model, whose files' names have the given start.
func posteriorSections(r *posterior.Result, start string) []section {
	const mostRows = 200
	table, notes := r.Table(), r.Notes()
	notes, cautions := notes[:len(notes)-len(r.Warnings)], notes[len(notes)-len(r.Warnings):]
	if len(cautions) == 0 {
		cautions = []string{"There are none."}
	}
	parameters := section{ID: "parameters", Title: "Parameters", Table: table[:min(len(table), mostRows+1)], Figures: []string{"marginals"}}
	if len(r.Quantities) > mostRows {
		parameters.List = []string{fmt.Sprintf("These are the first %d of %d. %sparameters.csv has them all.", mostRows, len(r.Quantities), start)}
	}
	list := []section{{ID: "warnings", Title: "Warnings", List: cautions}, parameters}
	if r.LOO != nil || r.LOOWarning != "" {
		list = append(list, section{ID: "checks", Title: "Does the model fit?", Paragraphs: notes[1:], Figures: []string{"predictive", "pareto_k"}})
	}
	list = append(list, section{ID: "computation", Title: "The draws", Paragraphs: notes[:1], Figures: []string{"traces", "pairs"}})
	for k := 0; start != "" && k < len(list); k++ {
		part := &list[k]
		part.ID, part.Title = strings.ReplaceAll(start, " ", "_")+part.ID, r.Name+": "+part.Title
		for j := range part.Figures {
			part.Figures[j] = start + part.Figures[j]
		}
	}
	return list
}

func posteriorTables(r *posterior.Result, start string) []File {
	// A log likelihood of more values would make a file of over 40 MB.
	const mostLogLikelihoods = 2_000_000
	table := func(name string, columns func() []series.Series) File {
		return folder.Stream(start+name, func(w io.Writer) error { return data.WriteCSV(w, dataframe.New(columns()...)) })
	}
	names, kept, summaries := []string{}, []bool{}, [][]float64{}
	for _, q := range r.Quantities {
		names, kept, summaries = append(names, q.Name), append(kept, q.Kept), append(summaries, quantityValues(q))
	}
	files := []File{
		table("draws.csv", func() []series.Series { return drawColumns(names, r.Draws, r.Run.Chains) }),
		table("parameters.csv", func() []series.Series {
			return slices.Concat([]series.Series{series.New(names, series.String, "parameter")},
				numberColumns(quantityKeys, summaries), []series.Series{series.New(kept, series.Bool, "kept")})
		}),
	}
	l := r.LOO
	if l == nil {
		return files
	}
	var terms []string
	var rows [][]float64
	for i, elpd := range l.Pointwise {
		terms, rows = append(terms, fmt.Sprintf("log_lik[%d]", i)), append(rows, []float64{float64(i), elpd, l.ParetoK[i]})
	}
	files = append(files, table("loo.csv", func() []series.Series { return numberColumns([]string{"observation", "elpd", "pareto_k"}, rows) }))
	if len(terms)*len(l.LogLikelihood) <= mostLogLikelihoods {
		files = append(files, table("log_likelihood.csv", func() []series.Series { return drawColumns(terms, l.LogLikelihood, r.Run.Chains) }))
	}
	return files
}

// drawColumns starts with the columns by which ArviZ and R's posterior know a draw.
func drawColumns(names []string, draws [][]float64, chains int) []series.Series {
	places, length := make([][]float64, len(draws)), len(draws)/chains
	for k := range places {
		places[k] = []float64{float64(k/length + 1), float64(k%length + 1), float64(k + 1)}
	}
	return append(numberColumns([]string{".chain", ".iteration", ".draw"}, places), numberColumns(names, draws)...)
}

func numberColumns(names []string, rows [][]float64) (columns []series.Series) {
	values := make([]float64, len(rows))
	for i, name := range names {
		for k, row := range rows {
			values[k] = row[i]
		}
		columns = append(columns, series.New(values, series.Float, name))
	}
	return columns
}
