package main

import (
	"reflect"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

type fields = map[string]any

// bench is a queue, with a record of the code that reached the kernel and of
// the statuses that reached Jupyter.
type bench struct {
	*queue
	last           message
	code, statuses []string
}

func newBench() *bench {
	b := &bench{}
	b.queue = newQueue(
		func(m message) {
			b.last, b.code = m, append(b.code, decode[struct{ Code string }](m.parts[contentPart]).Code)
		},
		func(m message) { b.statuses = append(b.statuses, m.parent().ID+" "+m.content().Status) })
	return b
}

func (b *bench) ask(kind, code string, stopOnError bool) {
	m := message{}.withContent(fields{"code": code, "stop_on_error": stopOnError})
	m.parts[headerPart] = encode(fields{"msg_id": code, "msg_type": kind})
	b.request(m)
}

func (b *bench) runAll(stopOnError bool, cells ...string) {
	for _, code := range cells {
		b.ask("execute_request", code, stopOnError)
	}
}

// answer replies to the kernel's latest request, once for each status.
func (b *bench) answer(statuses ...string) {
	for _, status := range statuses {
		m := message{}.withContent(fields{"status": status})
		m.parts[parentPart] = b.last.parts[headerPart]
		b.reply(m)
	}
}

func (b *bench) want(t *testing.T, code []string, statuses ...string) {
	t.Helper()
	if !slices.Equal(b.code, code) || !slices.Equal(b.statuses, statuses) {
		t.Errorf("the kernel got %q and Jupyter %q, want %q and %q", b.code, b.statuses, code, statuses)
	}
}

func TestAFailureDropsTheCellsBehindIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBench()
		b.runAll(true, "imports", "typo", "fit")
		time.AfterFunc(stragglerWait/2, func() { b.runAll(true, "straggler") })
		b.answer("ok", "error", "ok", "ok")
		b.runAll(true, "mended")
		b.answer("ok")
		b.want(t, []string{"imports", "typo", "", "", "mended"}, "imports ok", "typo error", "fit aborted", "straggler aborted", "mended ok")
	})
}

func TestAnExpectedFailureDropsNothing(t *testing.T) {
	b := newBench()
	b.runAll(false, "typo", "fit")
	b.answer("error", "ok")
	b.want(t, []string{"typo", "fit"}, "typo error", "fit ok")
}

func TestAnInterruptDropsTheWaitingCells(t *testing.T) {
	b := newBench()
	b.runAll(true, "fit", "figure")
	b.dropWaiting()
	b.answer("ok", "ok")
	b.want(t, []string{"fit", ""}, "fit ok", "figure aborted")
}

func TestACompletionIsTriedAgain(t *testing.T) {
	b := newBench()
	b.ask("complete_request", "slow", true)
	b.answer("error", "ok")
	b.ask("complete_request", "broken", true)
	b.answer(slices.Repeat([]string{"error"}, completionTries)...)
	b.want(t, append([]string{"slow", "slow"}, slices.Repeat([]string{"broken"}, completionTries)...), "slow ok", "broken error")
}

func TestOnlySignedMessagesPass(t *testing.T) {
	sent := message{[][]byte{[]byte("client")}, [4][]byte{[]byte("what do ya "), []byte("want "), []byte("for "), []byte("nothing?")}, [][]byte{{1}}}
	frames := signer("Jefe").frames(sent)
	// RFC 4231, test case 2.
	if got := string(frames[2]); got != "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843" {
		t.Errorf("the signature is %s", got)
	}
	if got, ok := signer("Jefe").parse(frames); !ok || !reflect.DeepEqual(got, sent) {
		t.Errorf("got %q, %t", got, ok)
	}
	if _, ok := signer("another key").parse(frames); ok {
		t.Error("a message with the wrong signature passed")
	}
	if _, ok := signer("Jefe").parse(frames[:4]); ok {
		t.Error("half a message passed")
	}
}
