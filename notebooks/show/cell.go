package show

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"sync"
)

// Context returns a context that JupyterLab's interrupt button cancels. GoNB
// kills a cell that is still running five seconds after an interrupt.
func Context() context.Context { return interruptible() }

var interruptible = sync.OnceValue(func() context.Context {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	context.AfterFunc(ctx, stop) // A second interrupt ends the cell at once.
	return ctx
})

// Must returns v, or fails the cell with err's message. It wraps a call that
// returns a value and an error:
//
//	series := show.Must(data.Trout().Series())
func Must[T any](v T, err error) T {
	if err != nil {
		fail(err)
	}
	return v
}

// Check prints a claim, formatted as by [fmt.Printf], with a tick if it holds.
// If it does not, Check fails the cell.
func Check(holds bool, claim string, args ...any) {
	text := fmt.Sprintf(claim, args...)
	if !holds {
		fail(errors.New("✗ this claim is false: " + text))
	}
	clearProgress()
	fmt.Println("✓", text)
}

// strictVariable names the environment variable that make test sets.
const strictVariable = "DARWINLAB_STRICT_CLAIMS"

// Claim is [Check] for what a notebook's text says of its own example. A reader
// who changes the example has made no mistake, so a claim that no longer holds
// gives a note, and the notebook runs on. It fails the cell only if the
// environment variable DARWINLAB_STRICT_CLAIMS is set, as it is by make test.
func Claim(holds bool, claim string, args ...any) {
	if holds || os.Getenv(strictVariable) != "" {
		Check(holds, claim, args...)
		return
	}
	Text("This result differs from the original example's, so the text nearby may not describe it. " +
		"With your numbers, the example's claim would read: “" + fmt.Sprintf(claim, args...) + "”.")
}

// failing lets only the first failure speak.
var failing sync.Mutex

func fail(err error) {
	failing.Lock()
	clearProgress()
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted: run the cell again to start the work afresh")
	}
	fmt.Fprintln(os.Stderr, err)
	os.Exit(1)
}
