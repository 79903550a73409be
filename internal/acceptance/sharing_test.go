package acceptance

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/proto"
)

// click presses the mouse on the element of a selector that has the given text.
// The driver's own click takes a button's shadow tree for something that covers it.
func (b tab) click(selector, text string) {
	b.t.Helper()
	const find = `[...document.querySelectorAll(selector)].find(e => e.getBoundingClientRect().width > 0 && (!text || e.innerText == text))`
	b.await(selector+" "+text, `(selector, text) => !!`+find, selector, text)
	var box struct{ X, Y, Width, Height float64 }
	b.read(&box, `(selector, text) => `+find+`.getClientRects()[0].toJSON()`, selector, text)
	b.Mouse.MustMoveTo(box.X+box.Width/2, box.Y+box.Height/2).MustClick("left")
}

// choose goes through JupyterLab's menus.
func (e editor) choose(menu string, items ...string) {
	e.t.Helper()
	e.click(".lm-MenuBar-itemLabel", menu)
	for _, item := range items {
		e.click(".lm-Menu-itemLabel", item)
	}
}

// export saves the notebook as HTML with the dialog's defaults, and returns the file's path.
func (e editor) export(name string) string {
	e.t.Helper()
	downloads := e.t.TempDir()
	check(e.t, proto.BrowserSetDownloadBehavior{Behavior: proto.BrowserSetDownloadBehaviorBehaviorAllow, DownloadPath: downloads}.Call(e.Browser()))
	e.choose("File", "Save and Export Notebook As", "HTML")
	e.await("a dialog that sanitises by default", `() => document.querySelector(".jp-Dialog input[type=checkbox]:checked") != null`)
	e.click(".jp-Dialog button.jp-mod-accept", "")
	file := filepath.Join(downloads, name+".html")
	e.poll("the download", func() bool {
		_, err := os.Stat(file)
		return err == nil
	})
	return file
}

var fileLink = regexp.MustCompile(`\]\(([^)#:]+)(#[^)]*)?\)`)

// linkedFiles returns the files that a page of Markdown links to.
func linkedFiles(page string) (files []string) {
	for _, match := range fileLink.FindAllStringSubmatch(mathematics.ReplaceAllString(codeSpans.ReplaceAllString(page, ""), ""), -1) {
		files = append(files, match[1])
	}
	return files
}

// followLinks clicks each link to a file in cell i, and waits for that file to open.
func (e editor) followLinks(i int, c cell) {
	e.t.Helper()
	for k, file := range linkedFiles(string(c.Source)) {
		e.goTo(i)
		e.await("the link to "+file, `(i, k) => {
			const link = `+cellAt+`.node.querySelectorAll("a[href*='/files/']")[k];
			link?.scrollIntoView({block: "center"});
			link?.classList.add("followed");
			window.origin_ = `+panel+`;
			return link != null;
		}`, i, k)
		e.click("a.followed", "")
		e.await(file+" to open", `path => `+panel+`?.context?.path == path && `+panel+`.context.isReady &&
			(!/\.(md|ipynb)$/.test(path) || `+panel+`.node.querySelector("h1") != null)`, path.Join("notebooks", file))
		e.screenshot("link-" + path.Base(file))
		e.MustEval(`async () => {
			await ` + panel + `.sessionContext?.ready;
			await ` + panel + `.sessionContext?.shutdown();
			if (` + panel + ` != origin_) ` + panel + `.dispose();
			document.querySelector("a.followed")?.classList.remove("followed");
			jupyterapp.shell.activateById(origin_.id);
		}`)
		e.await("the notebook again", `() => `+panel+` == origin_`)
	}
}

// TestSharingFromLab takes each notebook as it was saved, and runs no cell.
func TestSharingFromLab(t *testing.T) {
	eachNotebook(t, func(t *testing.T, name string, committed notebook) {
		// A server of its own, since following a link starts another notebook's kernel.
		e := openNotebook(t, startLab(t, copyOfCheckout(t)), "notebooks/"+name)
		wantExport(t, e.export(name), committed)
		e.MustActivate()
		for i, c := range committed.Cells {
			if c.Type == "markdown" {
				e.followLinks(i, c)
			}
		}

		e.MustEval(`() => jupyterapp.shell.collapseLeft()`)
		e.MustSetViewport(half, 1000, 1, false)
		for i, c := range committed.Cells {
			if c.content().Formulas > 0 {
				e.goTo(i)
				e.wantContent(cellAt+".node", i, c)
				e.wantWholeEquations(cellAt+".node", i, c)
			}
		}

		e.MustSetViewport(narrow+100, 1000, 1, false)
		for i, c := range committed.Cells {
			if c.content().Tables+c.content().Figures == 0 {
				continue
			}
			e.goTo(i)
			e.wantContent(cellAt+".node", i, c)
			node := fmt.Sprintf("%s.content.widgets[%d].node", panel, i)
			for _, fault := range e.layoutFaults(node) {
				t.Errorf("cell [%d]: %s", c.Count, fault)
			}
			if described := e.MustEval(`() => ` + node + `.querySelectorAll(".jp-OutputArea .jp-sr-only").length`).Int(); described != c.content().Figures {
				t.Errorf("cell [%d] describes %d of its %d figures to a screen reader", c.Count, described, c.content().Figures)
			}
			if c.content().Tables > 0 {
				e.MustEval(`() => ` + node + `.querySelector(".jp-OutputArea table").scrollIntoView()`)
				e.screenshot(fmt.Sprintf("narrow-%02d", c.Count))
			}
		}
	})
}

// The export's sanitiser is looser than nbconvert's own, and must still do its job.
func TestExportIsSanitised(t *testing.T) {
	t.Parallel()
	const markup = `<p>kept</p><script>window.ran = 1</script><p onclick="window.ran = 1" style="color: red">text</p><a href="javascript:void(0)">link</a>`
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, "study.ipynb"), fmt.Sprintf(`{"nbformat": 4, "nbformat_minor": 5,
		"metadata": {"kernelspec": {"name": "gonb", "display_name": "Go (gonb)", "language": "go"}}, "cells": [
		{"cell_type": "markdown", "id": "a", "metadata": {}, "source": %q},
		{"cell_type": "code", "id": "b", "metadata": {}, "source": "", "execution_count": 1, "outputs": [
			{"output_type": "display_data", "metadata": {}, "data": {"text/html": %[2]q}},
			{"output_type": "display_data", "metadata": {}, "data": {"text/markdown": %[2]q}},
			{"output_type": "display_data", "metadata": {}, "data": {"application/javascript": "window.ran = 1"}}]}]}`,
		"# Study\n\n"+markup, markup))
	_, body, _ := strings.Cut(readFile(openNotebook(t, startLab(t, dir), "study").export("study")), "<main>")
	if strings.Count(body, "<p>kept</p>") != 3 || regexp.MustCompile(`window\.ran|javascript:|style=`).MatchString(body) {
		t.Errorf("the page holds:\n%s", body)
	}
}
