// Darwinlab fits the Darwinian population model to a table of counts and mean
// traits, and simulates it. It is for batch work: all that it does is a call to
// package data, darwinfit or report.
//
// Run "darwinlab --help" for its commands, or see docs/command.md.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/darwinlab/darwinlab/internal/version"
)

// Exit statuses.
const (
	statusFailed      = 1
	statusMisused     = 2
	statusInterrupted = 130
)

const overview = `darwinlab tells how strong selection and competition are in a population, how
sure that is, and what comes next.

Usage:
  darwinlab fit [FILE] [flags]      fit the model to a CSV, TSV or xlsx table
  darwinlab series [FILE] [flags]   print the series that fit would use
  darwinlab report SAVED [flags]    reopen a saved fit for new forecasts and figures
  darwinlab merge SHARD... [flags]  join the folders of fit --each --shard
  darwinlab heritability FILE ...   fit the animal model to records and a pedigree
  darwinlab simulate [flags]        write a simulated population as CSV
  darwinlab sample MODEL [flags]    sample any posterior that a text file states
  darwinlab --version

Examples:
  darwinlab fit                     # 33 years of trout, built in
  darwinlab fit census.xlsx --time year --density pairs --trait mass --forecast 5
  darwinlab fit --help              # every flag, with more examples
`

// console holds the standard streams.
type console struct {
	in       io.Reader
	out, err io.Writer
}

// note writes a line to standard error.
func (c console) note(format string, args ...any) { fmt.Fprintf(c.err, format+"\n", args...) }

// A command is one of darwinlab's verbs, and holds the values of its flags.
type command interface {
	// usage returns the help that goes above the list of flags.
	usage() string
	define(flags *pflag.FlagSet)
	// run gets the file that was named, or "".
	run(ctx context.Context, file string, c console) error
}

func newCommand(name string) command {
	switch name {
	case "fit":
		return &fitCommand{}
	case "series":
		return &seriesCommand{}
	case "report":
		return &reportCommand{}
	case "merge":
		return &mergeCommand{}
	case "heritability":
		return &heritabilityCommand{}
	case "sample":
		return &sampleCommand{}
	case "simulate":
		return &simulateCommand{}
	}
	return nil
}

// A usageError is a fault in the command line itself.
type usageError struct{ error }

func misuse(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func main() {
	c := console{os.Stdin, os.Stdout, os.Stderr}
	os.Exit(run(stopOnSignal(c), os.Args[1:], c))
}

// run carries out a command line and returns the exit status.
func run(ctx context.Context, args []string, c console) int {
	err := dispatch(ctx, args, c)
	switch {
	case err == nil || readerLeft(err):
		return 0
	case errors.Is(err, context.Canceled):
		c.note("darwinlab: interrupted")
		return stopStatus(ctx)
	}
	for line := range strings.SplitSeq(err.Error(), "\n") {
		c.note("darwinlab: %s", strings.TrimPrefix(line, "darwinfit: "))
	}
	if !errors.As(err, &usageError{}) {
		return statusFailed
	}
	if newCommand(args[0]) != nil {
		c.note("Run 'darwinlab %s --help' for the flags and some examples.", args[0])
	}
	return statusMisused
}

// readerLeft reports a pipe whose reader, such as head, has had enough.
func readerLeft(err error) bool { return errors.Is(err, syscall.EPIPE) }

func dispatch(ctx context.Context, args []string, c console) error {
	if len(args) == 0 {
		args = []string{"--help"}
	}
	helpWords := []string{"--help", "-help", "-h", "help"}
	switch {
	case slices.Contains([]string{"--version", "-version", "version"}, args[0]):
		_, err := fmt.Fprintf(c.out, "darwinlab %s (%s, %s/%s)\n", version.Number, runtime.Version(), runtime.GOOS, runtime.GOARCH)
		return err
	case slices.Contains(helpWords, args[0]):
		if len(args) > 1 && !slices.Contains(helpWords, args[1]) {
			return dispatch(ctx, []string{args[1], "--help"}, c)
		}
		_, err := io.WriteString(c.out, overview)
		return err
	}
	cmd := newCommand(args[0])
	if cmd == nil {
		return misuse("there is no command %q: start with fit, series, report, merge, heritability, simulate or sample, or run 'darwinlab --help'", args[0])
	}
	flags := newFlagSet(cmd)
	var unknown *pflag.NotExistError
	switch err := flags.Parse(args[1:]); {
	case errors.Is(err, pflag.ErrHelp):
		_, err := fmt.Fprintf(c.out, "%s\n%s", cmd.usage(), describeFlags(flags))
		return err
	case errors.As(err, &unknown) && unknown.GetSpecifiedShortnames() != "":
		return misuse("flags start with two dashes: try --%s", unknown.GetSpecifiedShortnames())
	case err != nil:
		return usageError{err}
	case flags.NArg() > 1 && args[0] != "merge" && args[0] != "sample":
		return misuse("%q and %q are both taken as files: give one file, repeat the flag for each of several values, and quote a value with spaces", flags.Arg(0), flags.Arg(1))
	case flags.NArg() == 1 && flags.Arg(0) == "":
		return misuse("the file's name is empty")
	}
	return cmd.run(ctx, flags.Arg(0), c)
}

func newFlagSet(cmd command) *pflag.FlagSet {
	flags := pflag.NewFlagSet("darwinlab", pflag.ContinueOnError)
	flags.SortFlags = false
	flags.Usage = func() {}
	cmd.define(flags)
	return flags
}
