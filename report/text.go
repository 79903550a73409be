package report

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/darwinlab/darwinlab/darwinfit"
)

// WriteText writes what the command prints.
func WriteText(w io.Writer, r darwinfit.Report) error {
	_, err := fmt.Fprintln(w, strings.TrimRight(r.String(), "\n"))
	return err
}

// WriteJSON writes what the command prints with --json.
func WriteJSON(w io.Writer, r darwinfit.Report) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(r)
}
