package filter

import (
	"sync"

	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
)

// Filter is a model with its data. It is safe for concurrent use.
type Filter struct {
	*model.Model
	Tracks []*Track

	// Each program is compiled when it is first needed.
	starting, advancing, moving, proposing func() *program
}

// New returns the filter of a model.
func New(m *model.Model) *Filter {
	f := NewWithoutData(m)
	for site := range m.Populations {
		f.Tracks = append(f.Tracks, NewTrack(m, &m.Populations[site], site))
	}
	return f
}

// NewWithoutData returns a filter with no tracks, which can only move states.
func NewWithoutData(m *model.Model) *Filter {
	f := &Filter{Model: m}
	f.starting = sync.OnceValue(func() *program { return compile(m, startProgram) })
	f.advancing = sync.OnceValue(func() *program { return compile(m, advanceProgram) })
	f.moving = sync.OnceValue(func() *program { return compile(m, moveProgram) })
	f.proposing = sync.OnceValue(func() *program { return compile(m, proposeProgram) })
	return f
}
