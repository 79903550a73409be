package machine

// Lanes is a Machine's own memory for some points. A caller that runs the same
// points again and again, with small changes, saves moving them in and out.
type Lanes struct {
	r      *runner
	w      *workspace
	Points int // the number that it holds
	Width  int // the distance from one input or output to the next, at least Points
}

// ValueLanes returns the memory of Eval, for as many of the points as fit. It is
// valid until the Machine's next use.
func (m *Machine) ValueLanes(points int) Lanes { return m.values.prepare().open(points) }

// GradientLanes is the same for Gradients, whose outputs are the cost and then its gradient.
func (m *Machine) GradientLanes(points int) Lanes { return m.gradient.prepare().open(points) }

func (r *runner) open(points int) Lanes {
	w := r.space(points)
	return Lanes{r, w, min(points, w.lanes), w.lanes}
}

// Inputs returns the memory in which input i of point k is at i·Width + k.
func (l Lanes) Inputs() []float64 { return l.w.frame[:l.r.Inputs*l.Width] }

// Output returns the memory of output j, by point.
func (l Lanes) Output(j int) []float64 { return l.w.frame[l.r.Outputs[j]*l.Width:][:l.Points] }

// Run computes the outputs, and leaves the inputs as they are.
func (l Lanes) Run() { l.r.runStages(l.w, l.Points) }
