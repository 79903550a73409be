package lex

import (
	"strings"
)

// This file keeps text from being run as a formula by a spreadsheet.

func isFormula(cell string) bool {
	cell = strings.TrimLeft(cell, "' \t\r\n")
	return len(cell) > 1 && strings.ContainsRune("=+-@", rune(cell[0]))
}

// Escape puts an apostrophe before text that a spreadsheet would run.
func Escape(cell string) string {
	if isFormula(cell) && !IsNumber(cell) {
		return "'" + cell
	}
	return cell
}

// Unescape undoes Escape, and the same mark before a number.
func Unescape(cell string) string {
	if strings.HasPrefix(cell, "'") && (isFormula(cell) || IsNumber(cell[1:])) {
		return cell[1:]
	}
	return cell
}
