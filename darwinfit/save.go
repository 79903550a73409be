package darwinfit

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"os"
	"slices"

	"github.com/darwinlab/darwinlab/internal/safefile"
)

// A saved fit is one line of text with the format's version, the CRC-32 of the
// rest, and then a savedFit as a gob.
const (
	savedHeader  = "darwinfit fit, format %d\n"
	savedVersion = 1
	maxSavedSize = 1 << 30
)

// savedFit holds what cannot be worked out again quickly. Renaming a field
// here, or in a type that it holds, needs a new version.
type savedFit struct {
	Series  Series
	Options Options
	Frame   frame
	// Rows holds the draws in the frame's units, one after another, each
	// arranged as Names says.
	Names  []string
	Rows   []float64
	Chains int

	LogEvidence, LogEvidenceError float64
	Evaluations                   int
	Warnings                      []string
}

func (l *layout) names() []string {
	names := make([]string, len(l.slots))
	for at, s := range l.slots {
		names[at] = s.name
	}
	return names
}

// MarshalBinary returns the bytes that Save writes.
func (r *Result) MarshalBinary() ([]byte, error) {
	st := r.study
	if st == nil {
		return nil, errNotFitted
	}
	var body bytes.Buffer
	err := gob.NewEncoder(&body).Encode(savedFit{st.series, st.options, st.frame, st.layout.names(), slices.Concat(r.draws...), r.chains,
		r.LogEvidence, r.LogEvidenceError, r.Evaluations, r.Warnings})
	if err != nil {
		return nil, fmt.Errorf("darwinfit: cannot encode the fit: %w", err)
	}
	return seal(body.Bytes()), nil
}

func seal(body []byte) []byte {
	header := binary.BigEndian.AppendUint32(fmt.Appendf(nil, savedHeader, savedVersion), crc32.ChecksumIEEE(body))
	return append(header, body...)
}

var errDamaged = errors.New("darwinfit: the saved fit is cut off or damaged: restore the file, or fit again")

func checkHeader(start []byte) error {
	var version int
	if _, err := fmt.Sscanf(string(start[:min(len(start), 64)]), savedHeader, &version); err != nil {
		return errors.New("darwinfit: this is not a saved fit: give a file that Result.Save wrote")
	}
	if version != savedVersion {
		return fmt.Errorf("darwinfit: the saved fit has format %d, and this version reads format %d: use a newer darwinlab", version, savedVersion)
	}
	return nil
}

// UnmarshalBinary sets r to the fit that MarshalBinary encoded.
func (r *Result) UnmarshalBinary(data []byte) error {
	if err := checkHeader(data); err != nil {
		return err
	}
	_, rest, _ := bytes.Cut(data, []byte("\n"))
	if len(rest) < crc32.Size || binary.BigEndian.Uint32(rest) != crc32.ChecksumIEEE(rest[crc32.Size:]) {
		return errDamaged
	}
	// Given maps to fill, gob does not size new ones by a count in the file.
	saved := savedFit{Options: Options{Fixed: map[string]float64{}, Priors: map[string]Prior{}}}
	if gob.NewDecoder(bytes.NewReader(rest[crc32.Size:])).Decode(&saved) != nil {
		return errDamaged
	}
	loaded, err := saved.restore()
	if err != nil {
		return err
	}
	*r = *loaded
	return nil
}

func (f savedFit) restore() (*Result, error) {
	st, err := newStudy(f.Series, f.Options)
	if err != nil || !f.Frame.valid(len(st.names)) || st.adopt(f.Frame) != nil || !slices.Equal(f.Names, st.layout.names()) {
		return nil, errDamaged
	}
	const leastChain = 4
	if f.Chains < 1 || f.Chains > len(f.Rows)/len(f.Names)/leastChain || len(f.Rows)%(f.Chains*len(f.Names)) != 0 || slices.ContainsFunc(f.Rows, math.IsNaN) {
		return nil, errDamaged
	}
	r := st.newResult(slices.Collect(slices.Chunk(f.Rows, len(f.Names))), f.Chains)
	r.LogEvidence, r.LogEvidenceError, r.Evaluations, r.Warnings = f.LogEvidence, f.LogEvidenceError, f.Evaluations, f.Warnings
	r.complete()
	return r, nil
}

func (f frame) valid(components int) bool {
	return len(f.Centre) == components && len(f.Scale) == components && len(f.Change) == components &&
		!slices.ContainsFunc(f.Centre, func(v float64) bool { return !isFinite(v) }) &&
		!slices.ContainsFunc(slices.Concat(f.Scale, f.Change, []float64{f.Spread}), func(v float64) bool { return !(v > 0 && isFinite(v)) })
}

// Save writes the fit to a file, with its data, settings and seed. A failed
// write leaves an older file whole.
func (r *Result) Save(path string) error {
	data, err := r.MarshalBinary()
	if err != nil {
		return err
	}
	if len(data) > maxSavedSize {
		return fmt.Errorf("darwinfit: the fit takes %d bytes and Load's limit is %d: make fewer draws", len(data), maxSavedSize)
	}
	return safefile.Write(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// Load reads a fit that Save wrote, ready for new forecasts and figures.
func Load(path string) (*Result, error) {
	if info, err := os.Stat(path); err == nil && (info.Size() > maxSavedSize || !info.Mode().IsRegular()) {
		return nil, fmt.Errorf("darwinfit: %s is not a saved fit, which is a regular file of at most %d bytes", path, maxSavedSize)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("darwinfit: cannot load the fit: %w", err)
	}
	r := new(Result)
	if err := r.UnmarshalBinary(data); err != nil {
		return nil, fmt.Errorf("%w (%s)", err, path)
	}
	return r, nil
}
