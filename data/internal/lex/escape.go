package lex

import (
	"strings"
)

// This file keeps text from being run as a formula by a spreadsheet.

func isFormula(cell string) bool {
	cell = strings.TrimLeft(cell, "' \t\r\n")
	return len(cell) > 1 && strings.ContainsRune("=+-@", rune(cell[0]))
}

func Escape(cell string) string {
	if isFormula(cell) && !IsNumber(cell) {
		return "'" + cell
	}
	return cell
}

func Unescape(cell string) string {
	if strings.HasPrefix(cell, "'") && (isFormula(cell) || IsNumber(cell[1:])) {
		return cell[1:]
	}
	return cell
}
