package machine

import "slices"

// Operation is a function from many numbers to many, such as a Cholesky
// factorisation, that Go code computes as a whole.
type Operation interface {
	// Results returns how many numbers it gives.
	Results() int
	// Work returns about how many operations it takes for one point.
	Work() int64
	// NewWorker returns a Worker, which one goroutine uses at a time.
	NewWorker() Worker
}

// Worker computes an Operation. Each of its slices has a row for each point,
// and a point's numbers must not depend on the other points.
type Worker interface {
	// Forward stores the results for the arguments, which it must not change. The
	// results start as zeros, and then keep what an earlier call left.
	Forward(results, arguments [][]float64)
	// Reverse follows Forward on the same points. It stores in slopes the gradient
	// of Σ weights × results by the arguments, and may destroy the weights.
	Reverse(slopes, weights, results, arguments [][]float64)
}

// Call is a stage that runs an Operation, or takes an earlier Call in reverse.
// Its results stay out of the frame, except those that vector code reads.
type Call struct {
	Number             int // among the plan's calls
	Operation          Operation
	Forward            *Call // if set, the arguments are weights of that call's results
	Arguments, Results int

	// Going forward, each argument is either Known or brought by one of the Links.
	// In reverse it is the sum of what they bring.
	Known []float64
	Links []Link

	Exported []int32 // the results that go to the frame
	Slots    []int   // their places there
}

// Link brings value From[k] to argument To[k].
type Link struct {
	Call     *Call // whose results are read, or nil for the frame's slots
	From, To []int32
	Weight   int // in reverse, the slot of a factor, or −1
}

// callSpace is a Machine's memory for one Call.
type callSpace struct {
	worker             Worker
	arguments, results [][]float64
	inOrder            []bool // of each link, whether it goes from one run of places to another
	idle               []bool
}

func (c *Call) run(w *workspace, points int) {
	s := &w.calls[c.Number]
	for len(s.arguments) < points {
		known := make([]float64, c.Arguments)
		copy(known, c.Known)
		s.arguments, s.results = append(s.arguments, known), append(s.results, make([]float64, c.Results))
	}
	arguments, results := s.arguments[:points], s.results[:points]
	if c.Forward != nil {
		for lane, row := range arguments {
			clear(row)
			for _, l := range c.Links {
				l.add(row, w, lane)
			}
		}
		s.reverse(&w.calls[c.Forward.Number], points)
	} else {
		if s.worker == nil {
			s.worker = c.Operation.NewWorker()
			for _, l := range c.Links {
				s.inOrder = append(s.inOrder, isRun(l.From) && isRun(l.To))
			}
		}
		for k, l := range c.Links {
			l.set(arguments, w, s.inOrder[k])
		}
		s.worker.Forward(results, arguments)
	}
	for j, k := range c.Exported {
		lanes := w.frame[c.Slots[j]*w.lanes:][:w.lanes]
		for lane := range lanes {
			lanes[lane] = results[min(lane, points-1)][k]
		}
	}
}

func isRun(places []int32) bool {
	for k, place := range places {
		if place != places[0]+int32(k) {
			return false
		}
	}
	return len(places) > 0
}

// set brings the link's values for all the points. Those of a whole matrix are
// usually in order, and are then moved in bulk.
func (l *Link) set(arguments [][]float64, w *workspace, inOrder bool) {
	if inOrder && l.Call == nil && len(arguments) == lineLanes {
		var rows [lineLanes][]float64
		for lane := range rows {
			rows[lane] = arguments[lane][l.To[0]:]
		}
		separate(&rows, w.frame, w.lanes, l.From)
		return
	}
	for lane, row := range arguments {
		values, stride := l.source(w, lane)
		if inOrder && stride == 1 {
			copy(row[l.To[0]:], values[l.From[0]:][:len(l.From)])
			continue
		}
		for k, from := range l.From {
			row[l.To[k]] = values[int(from)*stride]
		}
	}
}

func (l *Link) source(w *workspace, lane int) (values []float64, stride int) {
	if l.Call != nil {
		return w.calls[l.Call.Number].results[lane], 1
	}
	return w.frame[lane:], w.lanes
}

func (l *Link) add(arguments []float64, w *workspace, lane int) {
	weight := 1.0
	if l.Weight >= 0 {
		weight = w.frame[l.Weight*w.lanes+lane]
	}
	if weight == 0 {
		return // the values may be NaN, in a branch that was not taken
	}
	values, stride := l.source(w, lane)
	for k, from := range l.From {
		arguments[l.To[k]] += weight * values[int(from)*stride]
	}
}

// reverse gives slopes of 0 to a point whose weights are all 0, whatever its
// results were.
func (s *callSpace) reverse(forward *callSpace, points int) {
	s.idle = s.idle[:0]
	for _, weights := range s.arguments[:points] {
		s.idle = append(s.idle, !slices.ContainsFunc(weights, func(v float64) bool { return v != 0 }))
	}
	forward.worker.Reverse(s.results[:points], s.arguments[:points], forward.results[:points], forward.arguments[:points])
	for lane, idle := range s.idle {
		if idle {
			clear(s.results[lane])
		}
	}
}
