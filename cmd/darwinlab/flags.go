package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/darwinlab/darwinlab/darwinfit"
)

const mostThreads = 4096

// choiceFlag defines a flag that sets target to the index of one of the names.
func choiceFlag[T ~int](flags *pflag.FlagSet, target *T, name, meaning string, names ...string) {
	choiceFrom(flags, target, 0, name, meaning, names)
}

// choiceFrom gives the names the values from first on.
func choiceFrom[T ~int](flags *pflag.FlagSet, target *T, first T, name, meaning string, names []string) {
	flags.Func(name, fmt.Sprintf("`%s` %s (default: %s)", strings.Join(names, "|"), meaning, names[0]), func(text string) error {
		i := slices.Index(names, strings.ToLower(text))
		if i < 0 {
			return fmt.Errorf("give %s", strings.Join(names, " or "))
		}
		*target = first + T(i)
		return nil
	})
}

// defaultedChoiceFlag is choiceFlag for a type whose zero value leaves the choice to the library.
func defaultedChoiceFlag[T ~int](flags *pflag.FlagSet, target *T, name, meaning string, names ...string) {
	choiceFrom(flags, target, 1, name, meaning, names)
}

func fitnessFlag(flags *pflag.FlagSet, target *string) {
	flags.StringVar(target, "fitness", "", "`FORMULA` an individual's log fitness, or a model's name such as ricker")
}

func competitionFlag(flags *pflag.FlagSet, target *darwinfit.Competition) {
	choiceFlag(flags, target, "competition", "traits against a constant, or the mean", "fixed", "relative")
}

// countFlag defines a flag for a whole number within limits.
func countFlag(flags *pflag.FlagSet, target *int, name, usage string, least, most int) {
	flags.Func(name, usage, func(text string) (err error) {
		if *target, err = strconv.Atoi(text); err != nil || *target < least || *target > most {
			return fmt.Errorf("give a whole number from %d to the limit of %d", least, most)
		}
		return nil
	})
}

func seedFlag(flags *pflag.FlagSet, target *uint64) {
	flags.Func("seed", "`N` seed of the random numbers (default: 0)", func(text string) (err error) {
		if *target, err = strconv.ParseUint(text, 10, 64); err != nil {
			return errors.New("give a whole number, 0 or more")
		}
		return nil
	})
}

// positiveFlag defines a flag for a number above zero.
func positiveFlag(flags *pflag.FlagSet, target *float64, name, usage string) {
	flags.Func(name, usage, func(text string) (err error) {
		if *target, err = parseNumber(text); err == nil && *target <= 0 {
			return errors.New("give a number above 0")
		}
		return err
	})
}

// columnFlag defines a flag that names one column, so that a second use of it
// cannot replace the first in silence.
func columnFlag(flags *pflag.FlagSet, target *string, name, usage string) {
	flags.Func(name, usage, func(text string) error {
		if *target != "" {
			return fmt.Errorf("it takes one column, and %q was given already", *target)
		}
		*target = text
		return nil
	})
}

// parameterFlag defines a repeating flag of the form NAME=VALUE.
func parameterFlag[T any](flags *pflag.FlagSet, target *map[string]T, name, usage string, parse func(string) (T, error)) {
	flags.Func(name, usage, func(text string) (err error) {
		at := strings.LastIndex(text, "=") // A trait's name may hold one too.
		if at <= 0 {
			return errors.New("give a parameter's name, an equals sign and its value")
		}
		key := strings.TrimSpace(text[:at])
		if _, twice := (*target)[key]; twice {
			return fmt.Errorf("%s was given already", key)
		}
		if *target == nil {
			*target = map[string]T{}
		}
		(*target)[key], err = parse(text[at+1:])
		return err
	})
}

func parseNumber(text string) (float64, error) {
	x, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
		return 0, fmt.Errorf("%q is not a number such as 2.5 or 1e-3", text)
	}
	return x, nil
}

// parsePrior reads what darwinfit.Prior's String method writes.
func parsePrior(text string) (darwinfit.Prior, error) {
	families := map[string]func(a, b float64) darwinfit.Prior{
		"normal": darwinfit.Normal, "lognormal": darwinfit.LogNormal, "uniform": darwinfit.Uniform, "loguniform": darwinfit.LogUniform, "beta": darwinfit.Beta,
	}
	parts := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return strings.ContainsRune("(, )", r) })
	if len(parts) != 3 || families[parts[0]] == nil {
		return darwinfit.Prior{}, errors.New("give normal(MEAN,SD), lognormal(MEDIAN,LOGSD), uniform(LOW,HIGH), loguniform(LOW,HIGH) or beta(A,B)")
	}
	a, err := parseNumber(parts[1])
	if err != nil {
		return darwinfit.Prior{}, err
	}
	b, err := parseNumber(parts[2])
	return families[parts[0]](a, b), err
}
