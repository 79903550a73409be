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
	// Forward stores the results for the arguments.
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

	// The arguments are Known, or zeros if that is nil, plus what the Links bring.
	Known []float64
	Links []Link

	Exported []int32 // the results that go to the frame
	Slots    []int   // their places there
}

// Link adds value From[k] to argument To[k].
type Link struct {
	Call     *Call // whose results are read, or nil for the frame's slots
	From, To []int32
	Weight   int // the slot of a factor, or −1
}

// callSpace is a Machine's memory for one Call.
type callSpace struct {
	worker             Worker
	arguments, results [][]float64
	idle               []bool
}

func (c *Call) run(w *workspace, points int) {
	s := &w.calls[c.Number]
	for len(s.arguments) < points {
		s.arguments, s.results = append(s.arguments, make([]float64, c.Arguments)), append(s.results, make([]float64, c.Results))
	}
	arguments, results := s.arguments[:points], s.results[:points]
	for lane, row := range arguments {
		clear(row[copy(row, c.Known):])
		for _, l := range c.Links {
			l.add(row, w, lane)
		}
	}
	if c.Forward != nil {
		s.reverse(&w.calls[c.Forward.Number], points)
	} else {
		if s.worker == nil {
			s.worker = c.Operation.NewWorker()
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

func (l *Link) add(arguments []float64, w *workspace, lane int) {
	weight, values, stride := 1.0, w.frame[lane:], w.lanes
	if l.Weight >= 0 {
		weight = w.frame[l.Weight*w.lanes+lane]
	}
	if weight == 0 {
		return // the values may be NaN, in a branch that was not taken
	}
	if l.Call != nil {
		values, stride = w.calls[l.Call.Number].results[lane], 1
	}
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
