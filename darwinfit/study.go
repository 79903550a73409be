package darwinfit

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// hiddenName names the trait of a series that has no trait column.
const hiddenName = "hidden"

// zeroVariance leaves the value that stands for a zero count uncertain by a
// factor of two.
const zeroVariance = math.Ln2 * math.Ln2

// The least data that Fit accepts, and the most populations whose hidden
// traits it follows, since each costs a parameter.
const (
	minSteps             = 3
	minTraitValues       = 3
	maxHiddenPopulations = 100
)

// study is a Series and its Options made ready for fitting. The components of
// its state are ln density and then the traits.
type study struct {
	series  Series
	options Options

	step        float64
	populations []population
	hidden      bool     // no trait was measured
	traits      int      // a hidden one included
	names       []string // of the components, as in parameter names
	notes       []string

	// typicalNoise is each component's mean known variance. It stands in
	// for a missing standard error, and for those of future measurements.
	typicalNoise []float64

	frame  frame
	layout layout
	fixed  map[string]float64 // the user's, and those set by convention
}

// population holds one row for each step, from its first observation to its
// last, in the data's units.
type population struct {
	name   string
	time   []float64
	values [][]float64 // by step and component; NaN where missing
	noise  [][]float64 // the known variances of those values
	counts []float64   // the densities as they were given
}

func newStudy(s Series, o Options) (*study, error) {
	if err := o.validate(); err != nil {
		return nil, err
	}
	st, err := arrange(s, o)
	if err != nil {
		return nil, err
	}
	if err := st.checkEstimable(); err != nil {
		return nil, err
	}
	if err := st.adopt(st.measure()); err != nil {
		return nil, err
	}
	if most := maxValues / len(st.layout.slots); max(float64(o.Draws), 2*o.MinESS) > float64(most) {
		return nil, fmt.Errorf("darwinfit: with %d parameters the limit is %d draws: ask for fewer", len(st.layout.slots), most)
	}
	return st, nil
}

// adopt sets the frame and all that depends on it.
func (st *study) adopt(f frame) error {
	st.frame = f
	st.layout = st.newLayout()
	return st.settleFixed()
}

// arrange lays a copy of s out on the model's steps.
func arrange(s Series, o Options) (*study, error) {
	lines, step, err := s.schedule()
	if err != nil {
		return nil, err
	}
	o.Fixed, o.Priors = maps.Clone(o.Fixed), maps.Clone(o.Priors)
	s = s.subset(func(int) bool { return true })
	st := &study{series: s, options: o, step: step, hidden: len(s.Traits) == 0, names: []string{"density"}, notes: slices.Clone(s.Notes)}
	for _, t := range s.Traits {
		st.names = append(st.names, t.Name)
	}
	if st.hidden {
		st.names = append(st.names, hiddenName)
	}
	st.traits = len(st.names) - 1
	st.typicalNoise = make([]float64, len(st.names))
	for i, t := range s.Traits {
		if known := pick(t.SE, func(row int) bool { return !math.IsNaN(t.SE[row] + t.Mean[row]) }); len(known) > 0 && !st.exact() {
			slices.Sort(known) // so that the order of the rows does not matter
			st.typicalNoise[i+1] = math.Pow(rootMeanSquare(known), 2)
		}
	}

	zero := s.logOfZero()
	if math.IsNaN(zero) {
		return nil, faultf(-1, s.densityName(), "every count is zero or missing, so nothing can be estimated")
	}
	log := journal{}
	for _, l := range lines {
		if l = s.trim(l, log); len(l.rows) > 0 {
			st.populations = append(st.populations, st.fill(l, zero, log))
		}
	}
	st.notes = append(st.notes, st.describe(log, zero)...)
	return st, nil
}

// logOfZero returns the ln density that stands for a zero: that of half an
// animal, if the counts show what one animal is in their units. It is NaN if no
// count is positive.
func (s Series) logOfZero() float64 {
	var logs []float64
	for row := range s.Time {
		if y := s.logDensity(row); isFinite(y) {
			logs = append(logs, y)
		}
	}
	if logs == nil {
		return math.NaN()
	}
	// The smallest count is taken to be the fewest animals that make every count
	// whole. A limit keeps a zero among large counts from swamping the fit.
	const mostAnimals = 10
	smallest, animals := slices.Min(logs), 1.0
	fractional := func(y float64) bool { return math.Abs(math.Remainder(animals*math.Exp(y-smallest), 1)) > 1e-4 }
	for animals < mostAnimals && slices.ContainsFunc(logs, fractional) {
		animals++
	}
	return smallest - math.Log(2*animals)
}

// subset returns a copy of the rows of a valid series that keep accepts.
func (s Series) subset(keep func(row int) bool) Series {
	part := s
	part.Time, part.Density, part.LogDensity = pick(s.Time, keep), pick(s.Density, keep), nil
	if s.Density == nil {
		part.LogDensity = pick(s.LogDensity, keep)
	}
	part.Population, part.Notes, part.Traits = pick(s.Population, keep), slices.Clone(s.Notes), nil
	for _, t := range s.Traits {
		part.Traits = append(part.Traits, Trait{t.Name, pick(t.Mean, keep), pick(t.SE, keep)})
	}
	return part
}

func pick[T any](column []T, keep func(row int) bool) []T {
	var kept []T
	for row, v := range column {
		if keep(row) {
			kept = append(kept, v)
		}
	}
	return kept
}

func (s Series) isEmpty(row int) bool {
	return math.IsNaN(s.logDensity(row)) && !slices.ContainsFunc(s.Traits, func(t Trait) bool { return !math.IsNaN(t.Mean[row]) })
}

// trim drops the empty rows at each end of l, which say nothing.
func (s Series) trim(l timeline, log journal) timeline {
	first, end := 0, len(l.rows)
	for ; first < end && s.isEmpty(l.rows[first]); first++ {
		log.add(event{kind: emptyEnd}, l.name, s.Time[l.rows[first]])
	}
	for first < end && s.isEmpty(l.rows[end-1]) {
		end--
	}
	for _, row := range l.rows[end:] {
		log.add(event{kind: emptyEnd}, l.name, s.Time[row])
	}
	return timeline{l.name, l.rows[first:end], l.steps[first:end]}
}

func (st *study) fill(l timeline, zero float64, log journal) population {
	s := st.series
	steps := l.steps[len(l.steps)-1] - l.steps[0] + 1
	p := population{
		name: l.name, time: make([]float64, steps), counts: slices.Repeat([]float64{math.NaN()}, steps),
		values: filledRows(steps, len(st.names), math.NaN()), noise: filledRows(steps, len(st.names), 0),
	}
	next := 0
	for k := range steps {
		row := l.rows[next]
		given := l.steps[next]-l.steps[0] == k
		if given {
			p.time[k] = s.Time[row]
			next++
		} else {
			p.time[k] = p.time[k-1] + st.step
		}
		if !given || s.isEmpty(row) {
			log.add(event{kind: gap}, l.name, p.time[k])
			continue
		}
		if k > 0 && math.Abs((p.time[k]-p.time[k-1])/st.step-1) > 2*inferredSlack {
			log.add(event{kind: offStep}, l.name, p.time[k])
		}
		p.values[k][0] = s.logDensity(row)
		p.counts[k] = math.Exp(p.values[k][0])
		if s.Density != nil {
			p.counts[k] = s.Density[row]
		}
		if math.IsInf(p.values[k][0], -1) {
			p.values[k][0], p.noise[k][0] = zero, zeroVariance
			log.add(event{kind: zeroCount}, l.name, p.time[k])
		}
		for i, t := range s.Traits {
			p.values[k][i+1] = t.Mean[row]
			if t.SE != nil && !math.IsNaN(t.Mean[row]) && !st.exact() {
				p.noise[k][i+1] = t.SE[row] * t.SE[row]
			}
		}
		for c, v := range p.values[k][:st.measured()] {
			if math.IsNaN(v) {
				log.add(event{missingValue, c}, l.name, p.time[k])
			} else if math.IsNaN(p.noise[k][c]) {
				p.noise[k][c] = st.typicalNoise[c]
				log.add(event{missingError, c}, l.name, p.time[k])
			}
		}
	}
	return p
}

func filledRows(rows, columns int, v float64) [][]float64 {
	return slices.Collect(slices.Chunk(slices.Repeat([]float64{v}, rows*columns), columns))
}

// exact reports that measurements are taken to have no error.
func (st *study) exact() bool {
	return st.options.ObservationError == NoObservationError || st.options.Method == Transitions && !st.hidden
}

// measured counts the components that have a column.
func (st *study) measured() int { return 1 + len(st.series.Traits) }

// variable is a component's name in results.
func (st *study) variable(component int) string {
	if component == 0 {
		return st.series.densityName()
	}
	return st.names[component]
}

// span counts the steps of all populations.
func (st *study) span() int {
	total := 0
	for _, p := range st.populations {
		total += len(p.time)
	}
	return total
}

// observations returns all the measurements of a component, and the changes
// between successive ones, scaled as for a random walk across gaps.
func (st *study) observations(component int) (values, changes []float64) {
	for _, p := range st.populations {
		last := -1
		for k, row := range p.values {
			if v := row[component]; !math.IsNaN(v) {
				if last >= 0 {
					changes = append(changes, (v-p.values[last][component])/math.Sqrt(float64(k-last)))
				}
				values, last = append(values, v), k
			}
		}
	}
	return values, changes
}

func (st *study) checkEstimable() error {
	if st.hidden && len(st.populations) > maxHiddenPopulations {
		return faultf(-1, "population", "there are %d populations, and without a trait column the limit is %d: fit a part of them",
			len(st.populations), maxHiddenPopulations)
	}
	for c := range st.measured() {
		values, changes := st.observations(c)
		name := st.variable(c)
		lost := "b0, c0 and the noise"
		if c > 0 {
			lost = strings.ReplaceAll("w[T], kappa[T], optimum[T] and sigma[T]", "T", name)
		}
		switch flat := len(changes) > 0 && rootMeanSquare(changes) <= 1e-12*max(math.Abs(values[0]), 1e-100); {
		case c == 0 && len(changes) < minSteps:
			return faultf(-1, name, "%s show %s from one count to the next, so %s cannot be estimated: "+
				"at least %d counts of one population are needed, and 20 or more to learn much",
				plural(len(values), "count"), plural(len(changes), "change"), lost, minSteps+1)
		case len(values) < minTraitValues || len(changes) == 0:
			return faultf(-1, name, "it has %s, so %s cannot be estimated: give at least %d from one population, or leave the trait out",
				plural(len(values), "value"), lost, minTraitValues)
		case flat && c == 0:
			return faultf(-1, name, "it is constant through time, so %s cannot be estimated", lost)
		case flat:
			return faultf(-1, name, "it is constant through time, so %s cannot be estimated: leave the trait out", lost)
		}
	}
	return nil
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
