package show

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"sync"

	"github.com/janpfeifer/gonb/gonbui"
	"github.com/janpfeifer/gonb/gonbui/protocol"

	"github.com/darwinlab/darwinlab/internal/safefile"
)

// Cache returns a function that gives compute's result, and runs compute only
// if no earlier cell has that result. Declare it outside any function, above a
// cell's %% line:
//
//	var fit = show.Cache(func() (*darwinfit.Result, error) {
//		return darwinfit.Fit(show.Context(), series(), settings.Options)
//	})
//
// Any cell may then call fit(). The work is done again after a change to
//
//   - the declaration, or any declaration that it refers to, directly or not;
//   - a package that those use;
//   - a file that a string in those names or matches, or one listed in files.
//
// So list in files only the names that are put together at run time. Cache
// cannot see the clock, the environment or the network, nor a variable being
// changed by a method or through another name.
//
// The result must suit encoding/gob. One that gob would keep only in part, such
// as a struct that holds a function or has an unexported field, is refused.
// An error or an interrupt fails the cell and keeps nothing. Restarting the
// kernel empties the cache. Outside a notebook, compute runs once, when it is
// first needed.
//
// Of a struct literal of the notebook's own type, such as its settings, only the fields
// that the work reads count. A cell that assigns to a variable that the work uses gets
// a result of its own.
func Cache[T any](compute func() (T, error), files ...string) func() T {
	_, source, line, _ := runtime.Caller(1)
	listedFiles.Store(line, files)
	if field := lostField(reflect.TypeFor[T](), map[reflect.Type]bool{}); field != "" {
		// Failing here would fail every later cell too.
		compute = func() (v T, err error) {
			return v, fmt.Errorf("show.Cache cannot keep the unexported field %s: export it, or return something else", field)
		}
	}
	return sync.OnceValue(func() T {
		if !gonbui.IsNotebook {
			return Must(compute())
		}
		dir := os.Getenv(protocol.GONB_TMP_DIR_ENV)
		key := Must(cacheKey(filepath.Join(dir, filepath.Base(source)), line, Must(builtPackages())))
		return Must(loadOrCompute(filepath.Join(dir, key+".gob"), compute))
	})
}

// listedFiles maps the line of each call of Cache to its files, which also
// count for the results that depend on that one.
var listedFiles sync.Map

// kept lets gob encode nil and interface values too.
type kept[T any] struct{ Value T }

func loadOrCompute[T any](path string, compute func() (T, error)) (T, error) {
	var k kept[T]
	encoded, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		encoded, err = computeAndSave(path, compute)
	}
	if err != nil {
		return k.Value, err
	}
	// The first cell gets a decoded copy too, so that all cells see the same value.
	err = gob.NewDecoder(bytes.NewReader(encoded)).Decode(&k)
	return k.Value, err
}

func computeAndSave[T any](path string, compute func() (T, error)) ([]byte, error) {
	// Nothing is kept after an interrupt, so there is no use in waiting for compute.
	stop := context.AfterFunc(Context(), func() { fail(Context().Err()) })
	v, err := compute()
	stop()
	clearProgress()
	// After an interrupt the result may be partial, even with no error.
	if err := errors.Join(err, Context().Err()); err != nil {
		return nil, err
	}
	if lost := lostPart(reflect.ValueOf(&v)); lost != "" {
		return nil, fmt.Errorf("show.Cache cannot keep %s: leave that out of the result, and declare it apart", lost)
	}
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(&kept[T]{v}); err != nil {
		return nil, fmt.Errorf("show.Cache cannot keep a %T: %w", v, err)
	}
	return encoded.Bytes(), safefile.Write(path, func(w io.Writer) error {
		_, err := w.Write(encoded.Bytes())
		return err
	})
}
