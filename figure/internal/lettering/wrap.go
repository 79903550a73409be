package lettering

import (
	"regexp"
	"strings"
	"unicode"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
)

// word matches what stays on one line: a name such as w[mass] may break at its bracket.
var word = regexp.MustCompile(` *\[?[^ \[\n]*`)

// Wrap breaks s into at most three lines of the given width, and cuts short
// what is still too long.
func Wrap(s string, style text.Style, width vg.Length) string {
	const maxLines, maxRunes = 3, 400
	var lines []string
	for paragraph := range strings.Lines(Printable(s, maxRunes)) {
		for i, next := range word.FindAllString(strings.TrimSpace(paragraph), -1) {
			last := len(lines) - 1
			if len(lines) == maxLines || i > 0 && style.Width(lines[last]+next) <= width {
				if i == 0 {
					next = " " + next
				}
				lines[last] += next
			} else {
				lines = append(lines, strings.TrimSpace(next))
			}
		}
	}
	for i, line := range lines {
		runes := []rune(line)
		for len(runes) > 1 && style.Width(lines[i]) > width {
			runes = runes[:len(runes)-1]
			lines[i] = string(runes) + "…"
		}
	}
	return strings.Join(lines, "\n")
}

// Printable returns the start of s, without control characters.
func Printable(s string, maxRunes int) string {
	var out []rune
	for _, r := range s {
		if len(out) == maxRunes {
			return string(out) + "…"
		}
		switch {
		case r == '\n':
		case r == '⁻': // common in units, and not in the font
			r = '¯'
		case !unicode.IsPrint(r): // SVG cannot hold control characters
			r = ' '
		}
		out = append(out, r)
	}
	return string(out)
}
