package main

import (
	"sync"
	"time"
)

const (
	// stragglerWait is how long a failure is kept from Jupyter. A syntax error
	// is found sooner than the last cells of a Run All arrive.
	stragglerWait = 500 * time.Millisecond

	// completionTries bounds the requests for one completion. GoNB gives each
	// eight seconds, and gopls may need longer to read the packages at first.
	completionTries = 4
)

// A queue gives the kernel one cell at a time.
type queue struct {
	toKernel, toJupyter func(message)

	mutex       sync.Mutex
	cells       []cell // The first is with the kernel.
	completions map[string]completion
}

type cell struct {
	request message
	dropped bool
}

type completion struct {
	request message
	tries   int
}

func newQueue(toKernel, toJupyter func(message)) *queue {
	return &queue{toKernel: toKernel, toJupyter: toJupyter, completions: map[string]completion{}}
}

// request takes a message from Jupyter.
func (q *queue) request(m message) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	switch h := m.header(); h.Type {
	case "execute_request":
		if q.cells = append(q.cells, cell{request: m}); len(q.cells) > 1 {
			return
		}
	case "complete_request":
		m = completable(m)
		q.completions[h.ID] = completion{m, 1}
	}
	q.toKernel(m)
}

// reply takes a message from the kernel.
func (q *queue) reply(m message) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	id, failed := m.parent().ID, m.content().Status == "error"
	if c, ok := q.completions[id]; ok && failed && c.tries < completionTries {
		q.completions[id] = completion{c.request, c.tries + 1}
		q.toKernel(c.request)
		return
	}
	delete(q.completions, id)
	if len(q.cells) == 0 || q.cells[0].request.header().ID != id {
		q.toJupyter(m)
		return
	}
	if stop := q.cells[0].request.content().StopOnError; failed && (stop == nil || *stop) {
		q.mutex.Unlock()
		time.Sleep(stragglerWait)
		q.dropWaiting()
		q.mutex.Lock()
	}
	q.advance(m)
}

// advance passes on the reply to the first cell, and starts the next.
func (q *queue) advance(reply message) {
	if q.cells[0].dropped {
		reply = reply.withContent(map[string]any{"status": "aborted"})
	}
	q.toJupyter(reply)
	if q.cells = q.cells[1:]; len(q.cells) == 0 {
		return
	}
	next := q.cells[0].request
	if q.cells[0].dropped {
		// The kernel gets it empty, since Jupyter waits to hear that it is busy and then idle.
		next = next.withContent(map[string]any{"code": "", "silent": true, "store_history": false})
	}
	q.toKernel(next)
}

// dropWaiting marks the cells that have not yet begun.
func (q *queue) dropWaiting() {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	for i := 1; i < len(q.cells); i++ {
		q.cells[i].dropped = true
	}
}
