// Package text writes numbers, lists and tables for people to read.
package text

import (
	"fmt"
	"strings"
)

// Join returns "a", "a and b", "a, b and c" and so on. A long list ends in a count.
func Join(words []string) string {
	const most = 40
	if len(words) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(words[:most-1], ", "), len(words)-most+1)
	}
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " and " + words[len(words)-1]
}

// Plural returns "1 step", "2 steps" and so on.
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// InPopulation returns the words that place a remark in a named population.
func InPopulation(name string) string {
	if name == "" {
		return ""
	}
	return fmt.Sprintf(" in population %q", name)
}
