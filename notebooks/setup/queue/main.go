// Queue stands between Jupyter and GoNB, and drops the cells that are waiting
// when one fails or is interrupted. Jupyter's protocol asks that of a kernel
// (stop_on_error), but GoNB runs on with the declarations that it had before,
// and so shows old results under new settings. It also helps GoNB to complete
// the name of a field.
//
// Jupyter starts it, with GoNB's command line as its arguments:
//
//	queue gonb --kernel CONNECTION_FILE ...
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/go-zeromq/zmq4"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		log.Fatal("the kernel's queue: ", err)
	}
}

func run(command []string) error {
	at := slices.Index(command, "--kernel") + 1
	if at < 2 || at == len(command) {
		return errors.New("give GoNB's command line, with --kernel and a connection file")
	}
	var connection map[string]any
	content, err := os.ReadFile(command[at])
	if err == nil {
		err = json.Unmarshal(content, &connection)
	}
	if err != nil {
		return err
	}
	if connection["transport"] != "tcp" {
		return fmt.Errorf("the transport is %v: set Jupyter's to tcp", connection["transport"])
	}

	// GoNB's requests for input follow the route of the cell, so stdin must pass
	// through here too. Its outputs and its heartbeat go straight to Jupyter.
	links := map[string]*link{"shell_port": {}, "control_port": {}, "stdin_port": {}}
	if err := divert(connection, links); err != nil {
		return err
	}
	folder, err := os.MkdirTemp("", "gonb-queue")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	// GoNB takes the kernel's identity from the file's name.
	command[at] = filepath.Join(folder, filepath.Base(command[at]))
	if err := os.WriteFile(command[at], encode(connection), 0o600); err != nil {
		return err
	}

	// Jupyter signals the whole process group. GoNB decides when that is the end.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	kernel := exec.Command(command[0], command[1:]...)
	kernel.Stdout, kernel.Stderr = os.Stdout, os.Stderr
	if err := kernel.Start(); err != nil {
		return err
	}
	go func() {
		if err := serve(signer(fmt.Sprint(connection["key"])), links); err != nil {
			log.Print("the kernel's queue: ", errors.Join(err, kernel.Process.Kill()))
		}
	}()
	return kernel.Wait()
}

// A link carries one of the protocol's channels.
type link struct {
	jupyter, kernel zmq4.Socket
	kernelAddress   string
}

// divert listens on the links' ports, and gives GoNB others in their place.
func divert(connection map[string]any, links map[string]*link) error {
	const retry, retries = 20 * time.Millisecond, 3000 // while GoNB starts
	address := func(port any) string { return net.JoinHostPort(fmt.Sprint(connection["ip"]), fmt.Sprint(port)) }
	for name, l := range links {
		l.jupyter = zmq4.NewRouter(context.Background())
		l.kernel = zmq4.NewDealer(context.Background(), zmq4.WithID(zmq4.SocketIdentity("queue")), zmq4.WithDialerRetry(retry), zmq4.WithDialerMaxRetries(retries))
		if err := l.jupyter.Listen("tcp://" + address(connection[name])); err != nil {
			return err
		}
		free, err := net.Listen("tcp", address(0))
		if err != nil {
			return err
		}
		defer func() { _ = free.Close() }() // Held till then, so that the ports differ.
		connection[name] = free.Addr().(*net.TCPAddr).Port
		l.kernelAddress = "tcp://" + address(connection[name])
	}
	return nil
}

// serve starts to pass messages both ways.
func serve(key signer, links map[string]*link) error {
	for _, l := range links {
		if err := l.kernel.Dial(l.kernelAddress); err != nil {
			return err
		}
	}
	shell, control, stdin := links["shell_port"], links["control_port"], links["stdin_port"]
	q := newQueue(key.sender(shell.kernel), key.sender(shell.jupyter))
	go key.receive(shell.jupyter, q.request)
	go key.receive(shell.kernel, q.reply)
	go key.receive(control.jupyter, func(m message) {
		if m.header().Type == "interrupt_request" {
			q.dropWaiting()
		}
		key.sender(control.kernel)(m)
	})
	go key.receive(control.kernel, key.sender(control.jupyter))
	go key.receive(stdin.jupyter, key.sender(stdin.kernel))
	go key.receive(stdin.kernel, key.sender(stdin.jupyter))
	return nil
}
