package sfpl

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/darwinlab/darwinlab/internal/envelope"
	"github.com/darwinlab/darwinlab/internal/safefile"
	"github.com/darwinlab/darwinlab/sfpl/internal/run"
	"github.com/darwinlab/darwinlab/sfpl/internal/storage"
)

var (
	resultFile   = envelope.Kind{Title: "darwinlab sfpl result", Noun: "result", Format: 2}
	marginalFile = envelope.Kind{Title: "darwinlab sfpl marginal", Noun: "marginal", Format: 1}
)

// savedResult holds all that a result shows, and the runs, of type R, that it came from.
type savedResult[R any] struct {
	Names                         []string
	Marginals                     []savedMarginal
	Diagnostics                   []Diagnostic
	Length                        int
	LogEvidence, LogEvidenceError float64
	Evaluations, Conditionals     int
	Repairs                       int
	Warnings                      []string
	Cautions                      []Warning
	Runs                          []R
}

type savedMarginal struct {
	Bounds                      Interval
	Knots, CDF, Density, Series []float64
}

// Save writes the result to a file that Load reads. If it fails, any old file stays whole.
func (r *Result) Save(path string) error {
	data, err := r.MarshalBinary()
	if err != nil {
		return err
	}
	return safefile.Write(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// Load reads a result that this or an earlier release saved. It can be
// resumed and merged like any other.
func Load(path string) (*Result, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("sfpl: %w", err)
	}
	res := new(Result)
	if err := res.UnmarshalBinary(data); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return res, nil
}

// MarshalBinary returns what Save writes.
func (r *Result) MarshalBinary() ([]byte, error) {
	if r == nil || len(r.runs) == 0 || r.Chains < 1 {
		return nil, errors.New("sfpl: only a result of Learn, Resume, Merge or Load can be saved")
	}
	if err := r.checkDraws(); err != nil {
		return nil, err
	}
	s := savedResult[*run.Run]{
		Names: r.Names, Diagnostics: r.Diagnostics, Length: len(r.Draws) / r.Chains,
		LogEvidence: r.LogEvidence, LogEvidenceError: r.LogEvidenceError,
		Evaluations: r.Evaluations, Conditionals: r.Conditionals, Repairs: r.Repairs, Warnings: r.Warnings, Cautions: r.Cautions,
	}
	for _, each := range r.runs {
		saved, err := each.Saved()
		if err != nil {
			return nil, err
		}
		s.Runs = append(s.Runs, saved)
	}
	for _, m := range r.Marginals {
		s.Marginals = append(s.Marginals, m.saved())
	}
	return seal(resultFile, s)
}

// UnmarshalBinary sets r to what MarshalBinary returned.
func (r *Result) UnmarshalBinary(data []byte) error {
	if r == nil {
		return errors.New("sfpl: cannot load into a nil *Result: give new(Result)")
	}
	content, err := resultFile.Open(data)
	var loaded *Result
	switch {
	case err != nil:
	case content.Format == 1:
		loaded, err = decodeResult(content, (*storage.RunV1).Migrate)
	default:
		loaded, err = decodeResult(content, func(r *run.Run) *run.Run { return r })
	}
	if err != nil {
		return fmt.Errorf("sfpl: %w", err)
	}
	*r = *loaded
	return nil
}

func decodeResult[R any](content envelope.Content, migrate func(R) *run.Run) (*Result, error) {
	var s savedResult[R]
	if err := content.Decode(&s); err != nil {
		return nil, err
	}
	r := &Result{
		Names: s.Names, Diagnostics: s.Diagnostics, LogEvidence: s.LogEvidence, LogEvidenceError: s.LogEvidenceError,
		Evaluations: s.Evaluations, Conditionals: s.Conditionals, Repairs: s.Repairs, Warnings: s.Warnings, Cautions: s.Cautions,
	}
	for k := len(s.Cautions); k < len(s.Warnings); k++ {
		r.Cautions = append(r.Cautions, Warning{Code: WarnUnclassified, Text: s.Warnings[k]})
	}
	n := len(s.Names)
	valid := len(s.Runs) > 0 && s.Length > 0 && len(s.Marginals) == n && len(s.Diagnostics) == n
	for _, saved := range s.Runs {
		r.runs = append(r.runs, migrate(saved))
		last := r.runs[len(r.runs)-1]
		valid = valid && storage.Valid(last, n, s.Length) && last.SameSettings(r.runs[0])
	}
	for _, m := range s.Marginals {
		r.Marginals = append(r.Marginals, m.marginal())
	}
	if !valid || slices.ContainsFunc(r.Marginals, func(m Marginal) bool { return !m.valid() }) {
		return nil, errors.New("the saved result contradicts itself: save it again, without changing its fields")
	}
	for _, each := range r.runs {
		each.Restore()
	}
	r.History = r.runs[0].Chains[0].History
	r.setDraws(s.Length, true)
	return r, nil
}

func (m Marginal) saved() savedMarginal {
	return savedMarginal{m.bounds, m.knots, m.cdf, m.density, m.series}
}

func (s savedMarginal) marginal() Marginal {
	return Marginal{s.Bounds, s.Knots, s.CDF, s.Density, s.Series}
}

// MarshalBinary encodes the marginal, so that gob can save what holds one.
func (m Marginal) MarshalBinary() ([]byte, error) { return seal(marginalFile, m.saved()) }

// UnmarshalBinary sets m to what MarshalBinary returned.
func (m *Marginal) UnmarshalBinary(data []byte) error {
	if m == nil {
		return errors.New("sfpl: cannot load into a nil *Marginal: give new(Marginal)")
	}
	var s savedMarginal
	content, err := marginalFile.Open(data)
	if err == nil {
		err = content.Decode(&s)
	}
	if err == nil && !s.marginal().valid() {
		err = marginalFile.Damaged()
	}
	if err != nil {
		return fmt.Errorf("sfpl: %w", err)
	}
	*m = s.marginal()
	return nil
}

func seal(kind envelope.Kind, value any) ([]byte, error) {
	data, err := kind.Seal(value)
	if err != nil {
		return nil, fmt.Errorf("sfpl: %w", err)
	}
	return data, nil
}

func (m Marginal) valid() bool {
	return m.knots == nil || len(m.knots) >= 2 && len(m.cdf) == len(m.knots) && len(m.density) == len(m.knots)
}
