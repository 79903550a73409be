package darwinfit

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/darwinlab/darwinlab/internal/envelope"
	"github.com/darwinlab/darwinlab/internal/safefile"
)

const maxSavedSize = 1 << 30

// savedKind is the envelope of a saved fit. saved.go has what it holds.
func savedKind() envelope.Kind {
	return envelope.Kind{Title: "darwinfit fit", Noun: "fit", Format: 2, LastCRCFormat: 1}
}

// UnmarshalBinary sets r to the fit that MarshalBinary encoded, in this release
// or an earlier one.
func (r *Result) UnmarshalBinary(data []byte) error {
	if r == nil {
		return errors.New("darwinfit: cannot load into a nil *Result: give new(Result)")
	}
	content, err := savedKind().Open(data)
	if err != nil {
		return fmt.Errorf("darwinfit: %w", err)
	}
	read := readFormat2
	if content.Format == 1 {
		read = readFormat1
	}
	loaded := read(content)
	if loaded == nil {
		return fmt.Errorf("darwinfit: %w", savedKind().Damaged())
	}
	*r = *loaded
	return nil
}

// MarshalBinary returns the bytes that Save writes.
func (r *Result) MarshalBinary() ([]byte, error) {
	r = r.orEmpty()
	if r.fitted == nil {
		return nil, errNotFitted
	}
	data, err := savedKind().Seal(r.saved())
	if err != nil {
		return nil, fmt.Errorf("darwinfit: %w", err)
	}
	return data, nil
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
