package acceptance

import (
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/go-rod/rod/lib/proto"
)

// Windows, in pixels. Every equation must fit in half.
const wide, half, narrow = 1280, 600, 420

// wantSelfContained opens a file with no network, and runs the checks on it.
// The page must ask for nothing else, and read well in a narrow window.
func (b tab) wantSelfContained(path string, checks func()) {
	b.t.Helper()
	var mutex sync.Mutex
	var requests []string
	go b.EachEvent(func(e *proto.NetworkRequestWillBeSent) {
		mutex.Lock()
		defer mutex.Unlock()
		if !strings.HasPrefix(e.Request.URL, "data:") {
			requests = append(requests, e.Request.URL)
		}
	})()
	check(b.t, proto.NetworkEmulateNetworkConditions{Offline: true}.Call(b))
	b.MustNavigate("file://" + path).MustWaitLoad()
	checks()

	var faults []string
	b.read(&faults, `() => [
		...[...document.images].filter(e => !/ against |plot/.test(e.alt)).map(e => "an image's alternative text is " + e.alt),
		...[...document.links].map(e => e.getAttribute("href"))
			.filter(to => to.startsWith("#") ? !document.getElementById(to.slice(1)) && !document.getElementById(decodeURIComponent(to.slice(1))) : !/^https?:/.test(to))
			.map(to => "the link to " + to + " leads nowhere"),
		...(document.body.innerText.match(/<\/?(p|h\d|t[a-z]+|img|div|a)\b[^>]*>/g) ?? []).map(tag => tag + " is spelt out"),
	]`)
	for _, width := range []int{wide, narrow} {
		b.MustSetViewport(width, 1000, 1, false)
		faults = append(faults, b.layoutFaults("document")...)
		b.MustEval(`() => scrollTo(0, 0)`)
		b.screenshot(fmt.Sprint("top-", width))
		b.MustEval(`() => [...document.querySelectorAll("table")].sort((a, b) => b.innerText.length - a.innerText.length)[0]?.scrollIntoView()`)
		b.screenshot(fmt.Sprint("table-", width))
	}
	for _, fault := range faults {
		b.t.Error(fault)
	}
	mutex.Lock()
	defer mutex.Unlock()
	if len(requests) != 1 {
		b.t.Errorf("the browser should load the page and nothing else, but asked for %q", requests)
	}
}

// layoutFaults finds a page that is wider than its window, and tables of results
// that are squeezed or cut off, within the element that a JavaScript expression gives.
func (b tab) layoutFaults(element string) (faults []string) {
	b.t.Helper()
	b.read(&faults, `() => {
		const faults = document.documentElement.scrollWidth > innerWidth ? ["the page is wider than " + innerWidth] : [];
		for (const table of `+element+`.querySelectorAll(".jp-OutputArea table, .scrolls table")) {
			for (const cell of table.querySelectorAll("td")) {
				const text = document.createRange();
				text.selectNodeContents(cell);
				const lines = new Set([...text.getClientRects()].map(r => Math.round(r.bottom))).size;
				if (lines > 1 && cell.innerText.length / lines < 14) faults.push("squeezed into " + lines + " lines: " + cell.innerText);
			}
			let frame = table.parentElement;
			while (frame.parentElement && getComputedStyle(frame).overflowX == "visible") frame = frame.parentElement;
			if (table.getBoundingClientRect().right > innerWidth + 1 && !(frame.scrollWidth > frame.clientWidth && /auto|scroll/.test(getComputedStyle(frame).overflowX)))
				faults.push("cut off, and cannot be scrolled: " + table.rows[0].innerText);
		}
		return faults;
	}`)
	return faults
}

// wantWholeEquations finds the formulas, within the element that a JavaScript
// expression gives, that are wider than the text around them.
func (b tab) wantWholeEquations(element string, index int, c cell) {
	b.t.Helper()
	var faults []string
	b.read(&faults, `i => [...`+element+`.querySelectorAll("mjx-container")].flatMap((formula, k) => {
		const needs = formula.firstElementChild.getBoundingClientRect().width;
		const text = formula.closest(".jp-RenderedHTMLCommon"), style = getComputedStyle(text);
		const room = Math.min(text.clientWidth, innerWidth - text.getBoundingClientRect().left) - parseFloat(style.paddingLeft) - parseFloat(style.paddingRight);
		return needs > room + 1 ? ["formula " + (k + 1) + " needs " + Math.round(needs) + " pixels and has " + Math.round(room)] : [];
	})`, index)
	for _, fault := range faults {
		b.t.Errorf("in a window of %d pixels, %s; break it into lines:\n%s", half, fault, c.Source)
	}
}

// wantExport checks that an exported page shows all that the notebook holds.
func wantExport(t *testing.T, path string, n notebook) {
	t.Helper()
	b := openTab(t)
	b.wantSelfContained(path, func() {
		b.MustSetViewport(half, 1000, 1, false)
		for i, c := range n.Cells {
			const element = `document.querySelectorAll(".jp-Cell")[i]`
			b.wantContent(element, i, c)
			b.wantWholeEquations(element, i, c)
		}
		if !b.MustHas("h1") {
			t.Error("the page has no heading")
		}
	})
}

func TestHTMLNeedsNoNetwork(t *testing.T) {
	dir := t.TempDir()
	inCheckout(t).run("make", "html", "HTML_DIR="+dir)
	eachNotebook(t, func(t *testing.T, name string, committed notebook) {
		wantExport(t, filepath.Join(dir, name+".html"), committed)
	})
}
