package acceptance

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

var announcedURL = regexp.MustCompile(`http://127\.0\.0\.1:\d+/\S*\?token=\w+\s`)

// startLab runs "make lab" on a folder, and returns the address that it prints.
func startLab(t *testing.T, dir string, env ...string) *url.URL {
	t.Helper()
	state := t.TempDir()
	log := must(os.Create(filepath.Join(state, "log")))
	sh := shell{t, checkout, append(env, "JUPYTERLAB_WORKSPACES_DIR="+state, "JUPYTERLAB_SETTINGS_DIR="+state, "JUPYTER_RUNTIME_DIR="+state)}
	// Servers that start together race for Jupyter's default port.
	free := must(net.Listen("tcp", "127.0.0.1:0"))
	check(t, free.Close())
	// With no record of signatures, every notebook is untrusted.
	cmd := sh.command("make", "lab", "DIR="+dir,
		fmt.Sprint("LAB_FLAGS=--no-browser --expose-app-in-browser --NotebookNotary.db_file=:memory: --port=", free.Addr().(*net.TCPAddr).Port))
	cmd.Stdout, cmd.Stderr = log, log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	check(t, cmd.Start())
	var exit error
	ended := make(chan struct{})
	go func() {
		exit = errors.Join(cmd.Wait(), log.Close())
		close(ended)
	}()
	t.Cleanup(func() {
		// Jupyter outlives make while it shuts its kernels down.
		group := -cmd.Process.Pid
		_ = syscall.Kill(group, syscall.SIGTERM)
		<-ended
		for deadline := time.Now().Add(15 * time.Second); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
			if len(must(filepath.Glob(filepath.Join(state, "jpserver-*.json")))) == 0 {
				break
			}
		}
		if t.Failed() {
			t.Log(readFile(log.Name()))
		}
	})

	for timeout := time.After(patience); ; {
		if address := announcedURL.FindString(readFile(log.Name())); address != "" {
			// Jupyter prints the address a moment before it listens there.
			lab := must(url.Parse(strings.TrimSpace(address)))
			if connection, err := net.Dial("tcp", lab.Host); err == nil {
				check(t, connection.Close())
				return lab
			}
		}
		select {
		case <-ended:
			t.Fatalf("make lab ended: %v", exit)
		case <-timeout:
			t.Fatal("make lab printed no address with a token")
		case <-time.After(100 * time.Millisecond):
		}
	}
}

func TestLabIsPrivate(t *testing.T) {
	t.Parallel()
	// The user's own kernels and settings, in each place that Jupyter would look.
	own := t.TempDir()
	for _, kernel := range []string{"kernels/gonb", "share/jupyter/kernels/gonb", "kernels/python3"} {
		writeFile(t, filepath.Join(own, kernel, "kernel.json"), `{"argv": ["false"], "display_name": "My own", "language": "go"}`)
	}
	for _, folder := range []string{".", "etc/jupyter"} {
		writeFile(t, filepath.Join(own, folder, "jupyter_server_config.json"), `{"ServerApp": {"base_url": "/own/"}}`)
	}
	lab := startLab(t, ".", "JUPYTER_PATH="+own, "JUPYTER_CONFIG_PATH="+own, "IPYTHONDIR="+own, "PYTHONUSERBASE="+own)
	if lab.Path != "/lab/tree/notebooks/01-quickstart.ipynb" {
		t.Errorf("the lab opens on %s", lab.Path)
	}
	kernels := must(http.Get("http://" + lab.Host + "/api/kernelspecs?" + lab.RawQuery))
	if listed := string(must(io.ReadAll(kernels.Body))); strings.Contains(listed, "My own") || !strings.Contains(listed, "gonb-queue") {
		t.Errorf("the kernels are %s", listed)
	}
	check(t, kernels.Body.Close())

	for query, want := range map[string]int{"": http.StatusForbidden, lab.RawQuery: http.StatusOK} {
		response, err := http.Get("http://" + lab.Host + "/api/contents?" + query)
		check(t, err)
		check(t, response.Body.Close())
		if response.StatusCode != want {
			t.Errorf("with the query %q the status is %d, want %d", query, response.StatusCode, want)
		}
	}

	// Linux lists the listening sockets (state 0A) with addresses in hexadecimal.
	const loopback = "0100007F"
	listening := regexp.MustCompile(fmt.Sprintf(`(\w+):%04X \w+:0000 0A`, must(strconv.Atoi(lab.Port()))))
	var addresses []string
	for _, table := range must(filepath.Glob("/proc/net/tcp*")) {
		for _, match := range listening.FindAllStringSubmatch(readFile(table), -1) {
			addresses = append(addresses, match[1])
		}
	}
	if len(addresses) != 1 || addresses[0] != loopback {
		t.Errorf("JupyterLab listens on %v, want only %s", addresses, loopback)
	}
}

// GoNB follows the checkout's links, and hands gopls every Go file that it finds.
func TestNothingInstalledLinksToAFolderOutside(t *testing.T) {
	t.Parallel()
	installed := must(filepath.EvalSymlinks(filepath.Join(checkout, ".env")))
	check(t, filepath.WalkDir(installed, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type() != fs.ModeSymlink {
			return err
		}
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			if target := must(filepath.EvalSymlinks(path)); !strings.HasPrefix(target, installed) {
				t.Errorf("%s leads to %s, which would stall completion: remove it", path, target)
			}
		}
		return nil
	}))
}
