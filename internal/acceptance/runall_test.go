package acceptance

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/input"
)

// wantStoppedAt waits for a cell to fail and the kernel to rest, and checks that no later cell shows anything.
func (e editor) wantStoppedAt(i int) cell {
	e.t.Helper()
	e.await("the failure", `i => `+cellAt+`.model.toJSON().outputs.some(o => o.output_type == "error")`, i)
	e.await("the kernel to rest", `() => `+panel+`.content.widgets.every(c => c.model.executionState != "running") &&
		`+panel+`.sessionContext.session.kernel.status == "idle"`)
	var n notebook
	e.read(&n, `() => `+panel+`.model.toJSON()`)
	for _, c := range n.Cells[i+1:] {
		if c.Count != 0 || len(c.Outputs) > 0 {
			e.t.Errorf("this cell ran, or still shows an old result:\n%s\n%s", c.Source, c.printed())
		}
	}
	return n.Cells[i]
}

// TestRunAllStopsAtATypo works on a copy of the template in a user's own folder.
// It runs that to the end first, so that the kernel has old settings to fall back on.
func TestRunAllStopsAtATypo(t *testing.T) {
	t.Parallel()
	template := filepath.Join(checkout, "notebooks", "07-your-own-data.ipynb")
	cells := readNotebook(t, template).Cells
	for _, c := range cells {
		if files := linkedFiles(string(c.Source)); c.Type == "markdown" && len(files) > 0 {
			t.Errorf("a copy in another folder cannot link to %q", files)
		}
	}
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, "study.ipynb"), readFile(template))
	e := openNotebook(t, startLab(t, dir), "study")
	settings := slices.IndexFunc(cells, holding("var settings ="))
	source := string(cells[settings].Source)
	e.choose("Run", "Run All Cells")
	wantText(t, e.finishLast().printed(), "darwinlab")
	e.screenshot("finished")

	for _, typo := range []struct{ old, new, complaint string }{
		{`File:   ""`, `file: "census.csv"`, "unknown field file"},
		{"Steps:     10", "Step: 20", "unknown field Step"},
		{"data.Columns{", "data.Columns{,", "expected operand"}, // The parser is much sooner than the compiler.
		{"var settings =", "var setting =", "undefined: settings"},
	} {
		e.edit(settings, strings.Replace(source, typo.old, typo.new, 1))
		e.choose("Run", "Run All Cells")
		failed := -1
		e.poll(typo.complaint, func() bool {
			e.read(&failed, `text => `+panel+`.model.toJSON().cells.findIndex(c => JSON.stringify(c.outputs ?? "").includes(text))`, typo.complaint)
			return failed >= 0
		})
		e.wantStoppedAt(failed)
		if slices.ContainsFunc(cells[:failed], func(c cell) bool { return c.content().Tables > 0 }) {
			t.Errorf("after %s the run showed results, as far as cell %d", typo.new, failed)
		}
	}
	e.screenshot("stopped")

	// A setting on a line of its own has no comma yet.
	before, after, _ := strings.Cut(source, "\t\tProgress:")
	e.edit(settings, before+"\t\tFix\n\t\tProgress:"+after)
	e.MustEval(`(i, line) => `+cellAt+`.editor.setCursorPosition({line, column: 5})`, settings, strings.Count(before, "\n"))
	e.Keyboard.MustType(input.Tab)
	e.await("Fixed to be offered first", `i => /\tFixed\b(?!:  map)/.test(`+cellAt+`.model.sharedModel.getSource()) ||
		/^Fixed\b/.test(document.querySelector(".jp-Completer:not(.lm-mod-hidden) .jp-Completer-match")?.innerText ?? "")`, settings)
	e.screenshot("completion")
}

// finishLast waits for a Run All to reach the notebook's end.
func (e editor) finishLast() cell {
	e.t.Helper()
	last := e.MustEval(`() => ` + panel + `.content.widgets.length - 1`).Int()
	e.await("the run to begin", `i => `+cellAt+`.model.executionState == "running"`, last)
	return e.finish(last)
}

func TestAnInterruptStopsRunAll(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	path := filepath.Join(dir, "study.ipynb")
	writeNotebook(t, path, "%noautoget\n%%\nfmt.Println(\"waiting\")\ntime.Sleep(time.Hour)", "%%\nfmt.Println(\"later\")",
		"%with_inputs\n!read name; echo \"hello $name\"")
	e := openNotebook(t, startLab(t, dir), "study")
	e.choose("Run", "Run All Cells")
	e.await("the first cell", `i => `+cellAt+`.model.outputs.length > 0`, 0)
	e.click("[data-jp-item-name=interrupt]", "")
	e.wantStoppedAt(0)

	c, _ := e.run(1)
	wantText(t, c.printed(), "later")
	// Requests for input pass through the queue too.
	e.start(2)
	e.Timeout(patience).MustElement(".jp-Stdin-input").MustInput("trout").MustType('\r')
	wantText(t, e.finish(2).printed(), "hello trout")
}
