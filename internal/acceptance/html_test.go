package acceptance

import (
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/go-rod/rod/lib/proto"
)

func TestHTMLNeedsNoNetwork(t *testing.T) {
	dir := t.TempDir()
	inCheckout(t).run("make", "html", "HTML_DIR="+dir)

	eachNotebook(t, func(t *testing.T, name string, committed notebook) {
		b := openTab(t)
		var mutex sync.Mutex
		var requests []string
		go b.EachEvent(func(e *proto.NetworkRequestWillBeSent) {
			mutex.Lock()
			defer mutex.Unlock()
			if !strings.HasPrefix(e.Request.URL, "data:") {
				requests = append(requests, e.Request.URL)
			}
		})()
		check(t, proto.NetworkEmulateNetworkConditions{Offline: true}.Call(b))

		b.MustNavigate("file://" + filepath.Join(dir, name+".html")).MustWaitLoad()
		for i, c := range committed.Cells {
			b.wantContent(`document.querySelectorAll(".jp-Cell")[i]`, i, c)
		}
		b.MustEval(`() => document.querySelector(".jp-OutputArea img").scrollIntoView({block: "end"})`)
		b.screenshot("figure")

		mutex.Lock()
		defer mutex.Unlock()
		if len(requests) != 1 {
			t.Errorf("the browser should load the page and nothing else, but asked for %q", requests)
		}
	})
}
