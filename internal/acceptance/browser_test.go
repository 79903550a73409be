package acceptance

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/launcher"
	"github.com/go-rod/rod/lib/proto"
)

// patience bounds each wait. It only stops a test that would hang.
const patience = 5 * time.Minute

// tab is a page in a headless Chromium of its own, which can reach only 127.0.0.1.
type tab struct {
	*rod.Page
	t *testing.T
}

func openTab(t *testing.T) tab {
	t.Helper()
	program, err := exec.LookPath(cmp.Or(os.Getenv("CHROMIUM"), "chromium"))
	if err != nil {
		t.Fatalf("%v: install Chromium, or set CHROMIUM to its path", err)
	}
	chromium := launcher.New().Bin(program).Leakless(false).NoSandbox(os.Geteuid() == 0).
		Set("disable-gpu").Set("disable-quic").Set("disable-component-update").
		Set("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
	address, err := chromium.Launch()
	check(t, err)
	t.Cleanup(func() {
		chromium.Kill()
		chromium.Cleanup()
	})
	browser := rod.New().ControlURL(address).NoDefaultDevice().WithPanic(func(cause any) { t.Fatal(cause) })
	return tab{browser.MustConnect().MustPage().MustSetViewport(1280, 1000, 1, false), t}
}

// read decodes the result of a JavaScript function.
func (b tab) read(result any, function string, args ...any) {
	b.t.Helper()
	value, err := b.Timeout(patience).Eval(function, args...)
	check(b.t, err)
	check(b.t, value.Value.Unmarshal(result))
}

// await waits until a JavaScript function returns true.
func (b tab) await(what, function string, args ...any) {
	b.t.Helper()
	b.poll(what, func() bool {
		var ready bool
		b.read(&ready, function, args...)
		return ready
	})
}

func (b tab) poll(what string, ready func() bool) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); !ready(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.screenshot("timeout")
			b.t.Fatalf("waited in vain for %s", what)
		}
	}
}

func (b tab) screenshot(name string) {
	b.t.Helper()
	image, err := b.Screenshot(false, &proto.PageCaptureScreenshot{OptimizeForSpeed: true})
	check(b.t, err)
	writeFile(b.t, filepath.Join(checkout, ".env", "screenshots", b.t.Name(), name+".png"), string(image))
}

// content is what a cell shows beside plain text.
type content struct{ Figures, Tables, Formulas, BadFormulas int }

// countContent is a JavaScript function from a cell's element to its content.
// MathJax marks bad syntax as an error, and an unknown command in red.
const countContent = `cell => {
	const visible = selector => [...cell.querySelectorAll(selector)].filter(e => e.getBoundingClientRect().width > 0);
	return {
		Figures: visible(".jp-OutputArea img").filter(e => e.naturalWidth > 0).length,
		Tables: visible(".jp-OutputArea table").length,
		Formulas: visible("mjx-container").length,
		BadFormulas: cell.querySelectorAll("[data-mjx-error], mjx-container [fill=red], mjx-container [style*='color: red']").length,
	};
}`

// wantContent waits for a cell's element, given as a JavaScript expression, to
// show what the cell holds.
func (b tab) wantContent(element string, index int, c cell) {
	b.t.Helper()
	var got content
	for deadline := time.Now().Add(patience / 10); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if b.read(&got, "i => ("+countContent+")("+element+")", index); got == c.content() {
			return
		}
	}
	b.screenshot("missing")
	b.t.Errorf("cell %d shows %+v, want %+v:\n%s", index, got, c.content(), c.Source)
}
