package show

import (
	"fmt"
	"html"
	"sync"
	"time"

	"github.com/janpfeifer/gonb/gonbui"
	"github.com/janpfeifer/gonb/gonbui/protocol"

	"github.com/darwinlab/darwinlab/sfpl"
)

const (
	redrawInterval = 100 * time.Millisecond
	// progressTag marks the bar's output, which notebooks/setup/execute.json removes.
	progressTag = "progress"
)

// bar is the cell's one progress bar.
var bar struct {
	sync.Mutex
	id    string // of the output that holds the bar; empty while none is shown
	drawn time.Time
}

// Progress draws a progress bar, which goes away when the work is done. Give
// the function itself as an option:
//
//	darwinfit.Options{Progress: show.Progress}
//
// Outside a notebook it does nothing.
func Progress(p sfpl.Progress) {
	if p.Fraction >= 1 {
		clearProgress()
		return
	}
	bar.Lock()
	defer bar.Unlock()
	if !gonbui.IsNotebook || time.Since(bar.drawn) < redrawInterval {
		return
	}
	if bar.id == "" {
		bar.id = gonbui.UniqueId()
	}
	bar.drawn = time.Now()
	gonbui.SendData(barOutput(fmt.Sprintf(`<progress value="%.3f"></progress> %.0f%% %s`,
		p.Fraction, 100*p.Fraction, html.EscapeString(p.Stage))))
}

func clearProgress() {
	bar.Lock()
	defer bar.Unlock()
	if bar.id != "" {
		send(barOutput(""))
		bar.id = ""
	}
}

func barOutput(content string) *protocol.DisplayData {
	return &protocol.DisplayData{
		Data:      map[protocol.MIMEType]any{protocol.MIMETextHTML: content},
		Metadata:  map[string]any{"tags": []string{progressTag}},
		DisplayID: bar.id,
	}
}
