package show

import (
	"fmt"
	"time"

	"github.com/janpfeifer/gonb/gonbui"
	"github.com/janpfeifer/gonb/gonbui/protocol"
)

// display adds an output to the cell: content of the given type, and the text
// that stands in for it where that cannot be shown.
func display(kind protocol.MIMEType, content any, text string, metadata map[string]any) {
	if !gonbui.IsNotebook {
		fmt.Println(text)
		return
	}
	clearProgress()
	// Printed text reaches the kernel through another pipe. Let it go first.
	gonbui.Sync()
	time.Sleep(5 * time.Millisecond)
	send(&protocol.DisplayData{
		Data:     map[protocol.MIMEType]any{kind: content, protocol.MIMETextPlain: text},
		Metadata: metadata,
	})
}

// send waits for the kernel, which drops what it has not read when a cell's
// program ends.
func send(output *protocol.DisplayData) {
	gonbui.SendData(output)
	gonbui.Sync()
}
