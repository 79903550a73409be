package main

import (
	"go/parser"
	"go/token"
	"strings"
	"unicode/utf16"
)

// completable adds a comma after the cursor of a request for completion, if
// that makes the cell parse. A new line in a struct literal lacks one, and in a
// cell that does not parse GoNB forgets the imports, and so the struct's fields.
func completable(request message) message {
	asked := decode[struct {
		Code   string
		Cursor int `json:"cursor_pos"`
	}](request.parts[contentPart])
	units := utf16.Encode([]rune(asked.Code)) // as GoNB counts
	if asked.Cursor < 0 || asked.Cursor > len(units) || parses(asked.Code) {
		return request
	}
	mended := string(utf16.Decode(units[:asked.Cursor])) + "," + string(utf16.Decode(units[asked.Cursor:]))
	if !parses(mended) {
		return request
	}
	return request.withContent(map[string]any{"code": mended, "cursor_pos": asked.Cursor})
}

// parses reports whether a cell is Go, apart from GoNB's own commands.
func parses(cell string) bool {
	var source strings.Builder
	closing := ""
	for line := range strings.Lines(cell) {
		switch {
		case strings.HasPrefix(line, "%%"):
			source.WriteString("func main() {\n")
			closing = "\n}"
		case !strings.HasPrefix(line, "%") && !strings.HasPrefix(line, "!"):
			source.WriteString(line)
		}
	}
	_, err := parser.ParseFile(token.NewFileSet(), "", "package main\n"+source.String()+closing, parser.SkipObjectResolution)
	return err == nil
}
