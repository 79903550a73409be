package acceptance

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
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
	imports := slices.IndexFunc(cells, func(c cell) bool { return c.Type == "code" })
	settings := slices.IndexFunc(cells, func(c cell) bool { return strings.Contains(string(c.Source), "data.Columns{") })
	e.run(imports)
	e.run(settings)

	// The compiler finds the first typo, and the parser the second, much sooner.
	for typo, complaint := range map[string]string{"data.Colums{": "Colums", "data.Columns{,": "expected operand"} {
		e.edit(settings, strings.Replace(string(cells[settings].Source), "data.Columns{", typo, 1))
		e.choose("Run", "Run All Cells")
		e.await(complaint, `(i, text) => JSON.stringify(`+cellAt+`.model.toJSON().outputs).includes(text)`, settings, complaint)
		e.wantStoppedAt(settings)
	}
	e.screenshot("stopped")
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
