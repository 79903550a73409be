package findings

// Key identifies a finding in one population.
type Key struct {
	Kind     Kind
	Variable int
	// Covariate is that of a CriticalTrend.
	Covariate int
	// To is the class to which a rate leads. Whole marks a finding of all classes together.
	To    int
	Whole bool
}

// Site holds the findings in one population, in the data's units.
type Site struct {
	// Keys lists them in the order in which they are reported.
	Keys []Key
	// Values holds the draws of each. Where a finding changes through time, they
	// are for the mean traits and environment of the series.
	Values map[Key][]float64
	// Curves holds the draws, by step, of those that change through time.
	Curves map[Key][][]float64
	// Margins holds, by density, draws of the multiple of its net rates that a species could follow.
	Margins map[int][]float64
	// Landscapes holds those of the traits that have records of recruits.
	Landscapes map[int]*Landscape
	// Rates holds, by draw, those of the life cycle.
	Rates [][]float64

	rows [][]float64 // the draws that all these are of
}

func (s *Site) add(key Key, v float64) {
	if s.Values[key] == nil {
		s.Keys = append(s.Keys, key)
	}
	s.Values[key] = append(s.Values[key], v)
}

// addCurve takes a finding at each step, and then at the series' means.
func (s *Site) addCurve(key Key, steps int, value func(lane int) float64) {
	if s.Curves[key] == nil {
		s.Curves[key] = make([][]float64, steps)
	}
	for k := range steps {
		s.Curves[key][k] = append(s.Curves[key][k], value(k))
	}
	s.add(key, value(steps))
}
