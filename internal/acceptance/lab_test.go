package acceptance

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/input"
)

// JavaScript expressions for the open notebook, and for its cell number i.
const (
	panel  = "jupyterapp.shell.currentWidget"
	cellAt = panel + ".content.widgets[i]"
)

// editor is a notebook open in JupyterLab, worked by the keyboard.
type editor struct {
	tab
	kernel string // its folder in /proc
}

// openNotebook takes a notebook's path from the lab's folder, without its extension.
func openNotebook(t *testing.T, lab *url.URL, name string) editor {
	t.Helper()
	e := editor{tab: openTab(t)}
	e.MustNavigate(fmt.Sprintf("http://%s/lab/workspaces/%s/tree/%s.ipynb?%s", lab.Host, filepath.Base(name), name, lab.RawQuery))
	e.Timeout(patience).MustElement(".jp-Notebook .jp-Cell")
	e.await("the kernel", `() => `+panel+`?.sessionContext?.session?.kernel?.connectionStatus == "connected" && !document.querySelector("#jupyterlab-splash")`)
	e.kernel = findKernel(t, "kernel-"+e.MustEval(`() => `+panel+`.sessionContext.session.kernel.id`).Str())
	t.Cleanup(func() { e.MustEval(`() => ` + panel + `.sessionContext.shutdown()`) })
	return e
}

func (e editor) goTo(i int) {
	e.MustEval(`async i => {
		const notebook = `+panel+`.content;
		notebook.activeCellIndex = i;
		await notebook.scrollToItem(i);
		await `+cellAt+`.ready;
	}`, i)
}

// edit replaces the text of cell i.
func (e editor) edit(i int, source string) {
	e.goTo(i)
	e.MustEval(`i => `+cellAt+`.editor.focus()`, i)
	e.KeyActions().Press(input.ControlLeft).Type('a').MustDo()
	e.MustInsertText(source)
}

// start presses Ctrl+Enter in cell i.
func (e editor) start(i int) {
	e.goTo(i)
	e.MustEval(`i => { `+cellAt+`.model.executionCount = null; `+cellAt+`.node.focus() }`, i)
	e.KeyActions().Press(input.ControlLeft).Type(input.Enter).MustDo()
}

func (e editor) finish(i int) cell {
	e.t.Helper()
	e.await(fmt.Sprint("cell ", i), `i => `+cellAt+`.model.executionCount != null && `+cellAt+`.model.executionState == "idle"`, i)
	var c cell
	e.read(&c, `i => `+cellAt+`.model.toJSON()`, i)
	return c
}

// run returns cell i once it has run, and the processor time that building and
// running it took. Unlike the time on the clock, that holds on a busy machine.
func (e editor) run(i int) (cell, time.Duration) {
	e.t.Helper()
	before := childrenTime(e.kernel)
	e.start(i)
	c := e.finish(i)
	return c, childrenTime(e.kernel) - before
}

// wantShown waits for an element to show a text.
func (e editor) wantShown(selector, text string) {
	e.t.Helper()
	e.await(text, `(selector, text) => document.querySelector(selector)?.innerText.includes(text) ?? false`, selector, text)
}

// findKernel returns the folder in /proc of the GoNB whose command line holds a text.
func findKernel(t *testing.T, text string) string {
	t.Helper()
	for _, process := range must(filepath.Glob("/proc/[0-9]*")) {
		if line, _ := os.ReadFile(process + "/cmdline"); strings.Contains(string(line), text) && !strings.HasPrefix(filepath.Base(strings.Split(string(line), "\x00")[0]), "gonb-queue") {
			return process
		}
	}
	t.Fatalf("no process has %q in its command line", text)
	return ""
}

// childrenTime adds the fields cutime and cstime that proc(5) describes.
func childrenTime(process string) time.Duration {
	const tick = 10 * time.Millisecond
	fields := strings.Fields(readFile(process + "/stat"))
	return time.Duration(must(strconv.Atoi(fields[15]))+must(strconv.Atoi(fields[16]))) * tick
}

func TestNotebooksInLab(t *testing.T) {
	lab := startLab(t, copyOfCheckout(t), strictClaims) // JupyterLab saves what it runs.

	eachNotebook(t, func(t *testing.T, name string, committed notebook) {
		e := openNotebook(t, lab, "notebooks/"+name)
		var times []string
		last := 0
		for i, saved := range committed.Cells {
			e.goTo(i)
			e.wantContent(cellAt+".node", i, saved) // As it was saved, and still untrusted.
			if saved.Type != "code" {
				continue
			}
			fresh, took := e.run(i)
			if fresh.failed() {
				t.Fatalf("cell [%d] failed:\n%s", saved.Count, fresh.printed())
			}
			e.wantContent(cellAt+".node", i, saved)
			if !strings.Contains(string(saved.Source), "show.Versions(") && !sameWords(fresh.printed(), saved.printed()) {
				t.Errorf("cell [%d] no longer gives its saved output: run make notebooks, and check the text\nsaved:\n%s\nnow:\n%s",
					saved.Count, saved.printed(), fresh.printed())
			}
			if saved.content().Figures > 0 {
				e.goTo(i)
				e.screenshot(fmt.Sprintf("%02d", saved.Count))
			}
			mark := ""
			if strings.Contains(string(saved.Source), "show.Cache(") {
				mark = "*"
			}
			times, last = append(times, fmt.Sprintf("[%d]%s %v", saved.Count, mark, took)), i
		}
		e.edit(last, "%%\n_ = 0") // GoNB would not build a cell with no code at all.
		_, empty := e.run(last)
		t.Logf("processor time of an empty cell: %v; of each cell (* declares slow work): %s", empty, strings.Join(times, ", "))
	})
}

func TestWorkingInLab(t *testing.T) {
	t.Parallel()
	const settings, work, scratch = 1, 2, 3
	dir := t.TempDir()
	writeNotebook(t, filepath.Join(dir, "study.ipynb"), `%noautoget
import (
	"`+module+`/darwinfit"
	"`+module+`/data"
	"`+module+`/notebooks/show"
)`, `var options = darwinfit.Options{Draws: darwinfit.MaxDraws, Workers: 1, Progress: show.Progress}`,
		`var fit = show.Cache(func() (*darwinfit.Result, error) {
	return darwinfit.Fit(show.Context(), show.Must(data.Trout().Series()), options)
})

%%
fmt.Println("b0 is", fit().Options.Fixed["b0"])
show.Table(fit())`, "")
	e := openNotebook(t, startLab(t, dir), "study")
	e.run(0)

	// The very first Tab must do.
	e.edit(scratch, "%%\ndarwinfit.Co")
	e.Keyboard.MustType(input.Tab)
	e.wantShown(".jp-Completer", "Compare")
	e.screenshot("completion")
	e.Keyboard.MustType(input.Escape)

	e.run(settings)

	e.start(work)
	e.await("the progress bar to move", `() => document.querySelector(".jp-OutputArea progress")?.value > 0.02`)
	e.screenshot("progress")
	e.click("[data-jp-item-name=interrupt]", "")
	wantText(t, e.finish(work).printed(), "interrupted")
	e.screenshot("interrupted")

	for _, b0 := range []string{"1.5", "2.5"} {
		e.edit(settings, `var options = darwinfit.Options{Fixed: map[string]float64{"b0": `+b0+`}, Progress: show.Progress}`)
		e.run(settings)
		c, _ := e.run(work)
		wantText(t, c.printed(), "b0 is "+b0, "kappa[length_mm]")
	}
	if e.MustHas(".jp-OutputArea progress") {
		t.Error("a progress bar outlived its fit")
	}
	e.screenshot("edited")

	// Users' text is neither markup nor mathematics.
	const label = "<b>cost</b> from $1 to $2"
	e.edit(scratch, "%%\nshow.Table([][]any{{\""+label+"\"}, {1e-8}})")
	e.run(scratch)
	var shown string
	e.read(&shown, `async i => {
		await new Promise(typeset => setTimeout(typeset, 1000));
		return `+cellAt+`.node.querySelector("table").innerText;
	}`, scratch)
	wantText(t, strings.ReplaceAll(shown, "\u00a0", " "), label, "1e-08")

	e.edit(scratch, "%%\nshow.Progress")
	e.Keyboard.MustType(input.ArrowLeft)
	e.KeyActions().Press(input.ShiftLeft).Type(input.Tab).MustDo()
	e.wantShown(".jp-Tooltip", "draws a progress bar")
	e.screenshot("help")
}
