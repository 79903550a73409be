package lex

import "testing"

func TestNumbers(t *testing.T) {
	for cell, want := range map[string]float64{"1,234.5": 1234.5, "1 234": 1234, "−.5": -0.5, "1e-8": 1e-8, Plain("１２\u00a0０００"): 12000, Unflagged("2021 *"): 2021} {
		if x, ok := ParseNumber(cell, '.'); x != want || !ok {
			t.Errorf("%q is %g, want %g", cell, x, want)
		}
	}
	for _, cell := range []string{"12a", "0x10", "1_000", "Inf", "12,34,5", "", Plain("10²"), Plain("½")} {
		if IsNumber(cell) {
			t.Errorf("%q is a number", cell)
		}
	}
}

func TestBounds(t *testing.T) {
	for cell, want := range map[string]bool{"<5": true, ">= 1,5": true, "100+": true, "5": false, "=5": false, "<NA>": false, "+": false, "": false} {
		if IsBound(cell) != want {
			t.Errorf("that %q is a bound should be %v", cell, want)
		}
	}
}

func TestMarksHoldInTheirColumn(t *testing.T) {
	rain, count := Marked("-999|Rain=-1", "rain"), Marked("-999|Rain=-1", "count")
	if !rain("-1,0") || !rain("-999") || !count("-999.0") || count("-1") {
		t.Error("a mark was matched in the wrong column, or not in its own")
	}
}

func TestEscapedTextReadsBack(t *testing.T) {
	for _, cell := range []string{"=1+1", "'=c", "-5", "@x", "plain"} {
		if got := Unescape(Escape(cell)); got != cell || cell != "-5" && isFormula(cell) && Escape(cell)[0] != '\'' {
			t.Errorf("%q was written as %q, and came back as %q", cell, Escape(cell), got)
		}
	}
}
