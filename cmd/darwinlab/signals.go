package main

import (
	"context"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/darwinlab/darwinlab/internal/safefile"
)

// windDown is how long the program has to end by itself after a signal. It
// cannot while it waits for input, or writes a long table.
const windDown = 300 * time.Millisecond

// delivering is held for reading while there is a finished fit to save.
var delivering sync.RWMutex

// A stopSignal is the cause of a context that a signal cancelled.
type stopSignal struct{ syscall.Signal }

func (s stopSignal) Error() string { return s.String() }

// stopStatus follows the shell's rule of 128 and the signal's number.
func stopStatus(ctx context.Context) int {
	if s, ok := context.Cause(ctx).(stopSignal); ok {
		return 128 + int(s.Signal)
	}
	return statusInterrupted
}

// stopOnSignal returns a context that Ctrl-C or a request to end cancels. The
// program then ends as soon as finished fits are saved, or at a second signal.
// Either way it leaves no file half written.
func stopOnSignal(c console) context.Context {
	// A closed pipe then fails a write, and does not end the program.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	signals := make(chan os.Signal, 2)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) { // as under nohup
			signal.Notify(signals, s)
		}
	}
	ctx, cancel := context.WithCancelCause(context.Background())
	go func() {
		cancel(stopSignal{(<-signals).(syscall.Signal)})
		delivered := make(chan struct{})
		go func() {
			time.Sleep(windDown)
			delivering.Lock()
			time.Sleep(windDown)
			close(delivered)
		}()
		select {
		case <-signals:
		case <-delivered:
		}
		c.note("darwinlab: interrupted")
		safefile.Exit(stopStatus(ctx))
	}()
	return ctx
}
