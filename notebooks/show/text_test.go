package show

import (
	"strings"
	"testing"
)

func TestParagraphsStayText(t *testing.T) {
	if got := paragraphsHTML([]string{"<b>a</b>", "c"}); !strings.Contains(got, "&lt;b&gt;a&lt;/b&gt;<br><br>\nc</div>") {
		t.Errorf("got %s", got)
	}
}
