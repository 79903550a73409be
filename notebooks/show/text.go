package show

import (
	"html"
	"strings"

	"github.com/janpfeifer/gonb/gonbui/protocol"
)

// Text shows paragraphs, whose lines break to fit the window. Like a table's, the
// text is never read as HTML or mathematics.
func Text(paragraphs ...string) {
	if len(paragraphs) == 0 {
		return
	}
	display(protocol.MIMETextHTML, paragraphsHTML(paragraphs), strings.Join(paragraphs, "\n\n"), nil)
}

func paragraphsHTML(paragraphs []string) string {
	escaped := make([]string, len(paragraphs))
	for i, text := range paragraphs {
		escaped[i] = html.EscapeString(text)
	}
	return `<div class="tex2jax_ignore mathjax_ignore">` + strings.Join(escaped, "<br><br>\n") + "</div>"
}
