package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/mattn/go-isatty"

	"github.com/darwinlab/darwinlab/sfpl"
)

// A progressBar keeps one line of a terminal up to date. A nil one shows nothing.
type progressBar struct {
	terminal io.Writer
	drawn    time.Time
	width    int
}

// newProgressBar returns nil unless w is a terminal.
func newProgressBar(w io.Writer) *progressBar {
	if file, ok := w.(*os.File); ok && isatty.IsTerminal(file.Fd()) {
		return &progressBar{terminal: w}
	}
	return nil
}

// of returns the function through which a task reports its progress.
func (b *progressBar) of(task string) func(sfpl.Progress) {
	if b == nil {
		return nil
	}
	return func(p sfpl.Progress) {
		if time.Since(b.drawn) >= 100*time.Millisecond {
			b.draw(fmt.Sprintf("%s: %3.0f%% %s", task, 100*p.Fraction, p.Stage))
		}
	}
}

func (b *progressBar) clear() {
	if b != nil && b.width > 0 {
		b.draw("")
	}
}

// draw overwrites with spaces, since not every console knows escape codes.
func (b *progressBar) draw(line string) {
	fmt.Fprintf(b.terminal, "\r%s\r%s", strings.Repeat(" ", b.width), line)
	b.drawn, b.width = time.Now(), len(line)
}
