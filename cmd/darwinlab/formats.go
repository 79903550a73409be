package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/darwinlab/darwinlab/data"
)

// defineFormat defines the flags that say how any table is read from its file.
func defineFormat(flags *pflag.FlagSet, format *data.Format) {
	flags.StringVar(&format.Sheet, "sheet", "", "`NAME` the sheet, if a workbook has several")
	flags.StringVar(&format.Encoding, "encoding", "", "`NAME` such as windows-1252 (default: utf-8)")
	flags.Func("decimal", "`point|comma` the decimal mark (default: from the numbers)", func(text string) error {
		if format.Decimal = map[string]rune{"point": '.', ".": '.', "comma": ',', ",": ','}[text]; format.Decimal == 0 {
			return errors.New("give point or comma")
		}
		return nil
	})
	flags.Func("na", "`TEXT...` another mark for a missing value: -999, or count=-1", func(text string) error {
		format.Missing += "|" + text
		return nil
	})
	flags.Func("trace", "`TEXT...` a mark for an amount too small to measure: rain=-1", func(text string) error {
		format.Trace += "|" + text
		return nil
	})
	flags.BoolVar(&format.NoHeader, "no-header", false, "no row names the columns: ask for them by number")
	answerFlag(flags, &format.RowNames, "row-names", "do rows start with a name, as R writes them?")
	answerFlag(flags, &format.Quotes, "quotes", "do quotation marks enclose cells?")
}

// answerFlag defines a flag that settles a question about a file with two readings.
func answerFlag(flags *pflag.FlagSet, target *data.Answer, name, question string) {
	flags.Func(name, "`yes|no` "+question+" (default: from the file)", func(text string) error {
		if *target = map[string]data.Answer{"yes": data.Yes, "no": data.No}[strings.ToLower(text)]; *target == data.Unsaid {
			return errors.New("give yes or no")
		}
		return nil
	})
}

// defineDates defines the flags that say how a table's dates are written.
func defineDates(flags *pflag.FlagSet, dayFirst *data.Answer, origin *time.Time) {
	answerFlag(flags, dayFirst, "day-first", "is 01/02/2011 in February?")
	flags.Func("date-origin", "`DATE` day 0 of dates written as day numbers", func(text string) (err error) {
		if *origin, err = time.Parse(time.DateOnly, text); err != nil {
			return errors.New("give a date: 1899-12-30 for a spreadsheet's numbers, or 1970-01-01 for R's")
		}
		return nil
	})
}

// ownFormats holds the values of --for: the flags of single files, by their paths.
type ownFormats map[string][]string

// fileFlag matches FILE:FLAG and FILE:FLAG=VALUE. A path may hold colons too.
var fileFlag = regexp.MustCompile(`^(.+?):(?:--)?([a-z-]+(?:=.*)?)$`)

func (own *ownFormats) define(flags *pflag.FlagSet) {
	flags.Func("for", "`FILE:FLAG...` how one further table is read: rain.csv:decimal=comma", func(text string) error {
		m := fileFlag.FindStringSubmatch(text)
		if m == nil {
			return errors.New("give a file, a colon and a flag, as in weather.csv:decimal=comma or weather.csv:no-header")
		}
		if _, err := os.Stat(m[1]); err != nil {
			return fmt.Errorf("there is no file %s", m[1])
		}
		if *own == nil {
			*own = ownFormats{}
		}
		file := filepath.Clean(m[1])
		(*own)[file] = append((*own)[file], "--"+m[2])
		_, err := own.of(file, data.Format{})
		return err
	})
}

// of returns a format with a file's own flags applied to it.
func (own ownFormats) of(file string, shared data.Format) (data.Format, error) {
	var format data.Format
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	defineFormat(flags, &format)
	defineDates(flags, &format.DayFirst, &format.DateOrigin)
	format = shared
	err := flags.Parse(own[filepath.Clean(file)])
	return format, err
}

// formatOf returns the format of a table other than the first. It shares those
// flags that are a matter of habit, and not of one file's layout.
func (in *input) formatOf(file, sheet string) data.Format {
	f, c := in.format, in.columns
	format, _ := in.own.of(file, data.Format{ // Its flags were checked as they came.
		Encoding: f.Encoding, Decimal: f.Decimal, Missing: f.Missing, Trace: f.Trace, DayFirst: c.DayFirst, DateOrigin: c.DateOrigin, Sheet: sheet,
	})
	return format
}

// layoutFlag matches the flags that only the first table takes as they are.
var layoutFlag = regexp.MustCompile(`--(sheet|no-header|row-names|quotes)\b`)

// forTable adds to an error in a further table how to give it the flag that the error names.
func forTable(file string, err error) error {
	if err == nil {
		return nil
	}
	if m := layoutFlag.FindStringSubmatch(err.Error()); m != nil {
		return fmt.Errorf("%w; for this table, write that flag as --for %s:%s, with =VALUE if it takes one", err, file, m[1])
	}
	return err
}
