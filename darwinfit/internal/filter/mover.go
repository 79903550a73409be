package filter

// Mover steps several known states at once, each in a lane with its own
// parameters. Fill in a lane's inputs, call Move, and read its outputs.
type Mover struct {
	filter *Filter
	lanes  *lanes
	slots  map[int][]int // of each site's parameters
}

// NewMover returns a Mover with the given number of lanes.
func (f *Filter) NewMover(count int) *Mover {
	return &Mover{f, f.moving().newLanes(count), map[int][]int{}}
}

// Bind gives a lane the parameters of one population in a row of draws.
func (m *Mover) Bind(lane int, row []float64, site int) {
	if m.slots[site] == nil {
		m.slots[site] = m.filter.LocalSlots(site)
	}
	m.lanes.bind(lane, row, m.slots[site])
}

// State returns a lane's state before the step, to be filled in.
func (m *Mover) State(lane int) []float64 { return m.lanes.input(lane, before) }

// Shocks returns its standard normal shocks, one for each component of the state.
func (m *Mover) Shocks(lane int) []float64 { return m.lanes.input(lane, normals) }

// Inputs returns the inputs of the step, and those of the row at which it ends.
func (m *Mover) Inputs(lane int) (now, next []float64) {
	return m.lanes.input(lane, inputsNow), m.lanes.input(lane, inputsNext)
}

// Move takes the step in the first lanes.
func (m *Mover) Move(count int) { m.lanes.machine.Eval(m.lanes.out[:count], m.lanes.in[:count]) }

// Next returns a lane's state after the step.
func (m *Mover) Next(lane int) []float64 { return m.lanes.output(lane, after) }

// Measurements returns the mean of each variable's measurement after the step,
// and its variance beyond any known one.
func (m *Mover) Measurements(lane int) (means, variances []float64) {
	return m.lanes.output(lane, expected), m.lanes.output(lane, variance)
}

// Forces returns the step's log growth for a density, and its selection gradient for a trait.
func (m *Mover) Forces(lane int) []float64 { return m.lanes.output(lane, forces) }

// Lags returns each trait's optimum less its mean after the step, by variable.
func (m *Mover) Lags(lane int) []float64 { return m.lanes.output(lane, lags) }
