package data

import "strings"

// This file keeps text from being run as a formula by a spreadsheet.

func isFormula(cell string) bool {
	cell = strings.TrimLeft(cell, "' \t\r\n")
	return len(cell) > 1 && strings.ContainsRune("=+-@", rune(cell[0]))
}

func escape(cell string) string {
	if isFormula(cell) && !isNumber(cell) {
		return "'" + cell
	}
	return cell
}

func unescape(cell string) string {
	if strings.HasPrefix(cell, "'") && (isFormula(cell) || isNumber(cell[1:])) {
		return cell[1:]
	}
	return cell
}
