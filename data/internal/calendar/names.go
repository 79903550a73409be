package calendar

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/darwinlab/darwinlab/data/internal/lex"
	"github.com/darwinlab/darwinlab/data/internal/phrase"
)

// ParseMonth reads a month's number, or its English name in full or in three letters.
func ParseMonth(text string) (time.Month, error) {
	for _, layout := range []string{"1", "Jan", "January"} {
		if date, err := time.Parse(layout, strings.TrimSuffix(text, ".")); err == nil {
			return date.Month(), nil
		}
	}
	if strings.EqualFold(text, "Sept") {
		return time.September, nil
	}
	return 0, fmt.Errorf("%s is not a month: write it as 6, Jun or June", phrase.Quote(text))
}

// yearInName matches 2011, R's X2011, count_2011 and "2011 count".
var yearInName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:(\D*?)[ _.-]?(\d{4})(?:\.0)?|(\d{4})[ _.-](\D+))$`)
})

// TimeInName splits a column's name into what was measured and when.
func TimeInName(name string) (stem, when string) {
	name = lex.Unflagged(name)
	if date := strings.TrimPrefix(name, "X"); IsDate(date) {
		return "", date
	}
	m := yearInName().FindStringSubmatch(name)
	if m == nil {
		return "", ""
	}
	stem, when = m[1]+m[4], m[2]+m[3]
	if year, _ := lex.ParseNumber(when, '.'); !lex.IsYear(year) {
		return "", ""
	}
	if slices.Contains([]string{"x", "y", "yr", "year"}, lex.Fold(stem)) {
		stem = ""
	}
	return stem, when
}
