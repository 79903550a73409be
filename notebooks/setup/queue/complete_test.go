package main

import (
	"strings"
	"testing"
	"unicode/utf16"
)

func TestANewFieldGetsItsComma(t *testing.T) {
	for cell, added := range map[string]string{
		"var o = T{\n\tName: \"🐟é\",\n\tFix‸\n}":                 ",",
		"%noautoget\n%%\no := T{\n\tFix‸ // note\n\tSeed: 1,\n}": ",",
		"var o = T{Fix‸}":        "",
		"%%\ndarwinfit.Co‸":      "",
		"%%\ndarwinfit.Fit(ctx‸": "",
	} {
		before, after, _ := strings.Cut(cell, "‸")
		cursor := len(utf16.Encode([]rune(before)))
		sent := completable(message{}.withContent(fields{"code": before + after, "cursor_pos": cursor}))
		got := decode[fields](sent.parts[contentPart])
		if got["code"] != before+added+after || got["cursor_pos"] != float64(cursor) {
			t.Errorf("%q became %v", cell, got)
		}
	}
}
