package sfpl

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/darwinlab/darwinlab/internal/envelope"
	"github.com/darwinlab/darwinlab/internal/safefile"
)

var (
	resultFile   = envelope.Kind{Title: "darwinlab sfpl result", Noun: "result", Format: 1}
	marginalFile = envelope.Kind{Title: "darwinlab sfpl marginal", Noun: "marginal", Format: 1}
)

type savedResult struct {
	Names                         []string
	Marginals                     []savedMarginal
	Diagnostics                   []Diagnostic
	Length                        int
	LogEvidence, LogEvidenceError float64
	Evaluations, Conditionals     int
	Repairs                       int
	Warnings                      []string
	Runs                          []*run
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
	if len(r.runs) == 0 || r.Chains < 1 {
		return nil, errors.New("sfpl: only a result of Learn, Resume, Merge or Load can be saved")
	}
	s := savedResult{
		Names: r.Names, Diagnostics: r.Diagnostics, Length: len(r.Draws) / r.Chains,
		LogEvidence: r.LogEvidence, LogEvidenceError: r.LogEvidenceError,
		Evaluations: r.Evaluations, Conditionals: r.Conditionals, Repairs: r.Repairs, Warnings: r.Warnings, Runs: r.runs,
	}
	for _, m := range r.Marginals {
		s.Marginals = append(s.Marginals, m.saved())
	}
	return seal(resultFile, s)
}

// UnmarshalBinary sets r to what MarshalBinary returned.
func (r *Result) UnmarshalBinary(data []byte) error {
	var s savedResult
	if err := unseal(resultFile, data, &s); err != nil {
		return err
	}
	if !s.consistent() {
		return errors.New("sfpl: the saved result contradicts itself: save it again, without changing its fields")
	}
	*r = Result{
		Names: s.Names, Diagnostics: s.Diagnostics, LogEvidence: s.LogEvidence, LogEvidenceError: s.LogEvidenceError,
		Evaluations: s.Evaluations, Conditionals: s.Conditionals, Repairs: s.Repairs,
		History: s.Runs[0].Chains[0].History, Warnings: s.Warnings, runs: s.Runs,
	}
	for _, m := range s.Marginals {
		r.Marginals = append(r.Marginals, m.marginal())
	}
	r.setDraws(s.Length)
	return nil
}

// consistent checks the fields that a user could have changed before saving.
func (s savedResult) consistent() bool {
	n := len(s.Names)
	for _, r := range s.Runs {
		if len(r.Bounds) != n || len(r.Chains) == 0 || shortest(r.Chains) < s.Length {
			return false
		}
	}
	return len(s.Runs) > 0 && s.Length > 0 && len(s.Marginals) == n && len(s.Diagnostics) == n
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
	var s savedMarginal
	if err := unseal(marginalFile, data, &s); err != nil {
		return err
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

func unseal(kind envelope.Kind, data []byte, value any) error {
	content, err := kind.Open(data)
	if err == nil {
		err = content.Decode(value)
	}
	if err != nil {
		return fmt.Errorf("sfpl: %w", err)
	}
	return nil
}
