package pedigree

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/internal/text"
)

// MaxLevels is the most that the times and the adjustments' levels may number together.
const MaxLevels = 500

// Records holds measurements of one trait: element i of every slice belongs to
// record i. A record with an unknown ID or a missing value is left out.
type Records struct {
	// Name is the trait's.
	Name string
	// ID says whose each record is. An animal may have several.
	ID []string
	// Trait holds the measurements, with NaN where one is missing.
	Trait []float64
	// Time is when each was taken. With nil, there is one level and no trend.
	Time []float64
	// Population gives each population its own level at each time. It may be nil.
	Population []string
	// Adjust holds what else to allow for, such as sex or age.
	Adjust []Adjustment
	// Notes says what was done to the records on their way here. A fit repeats
	// them, as a warning if one starts with "Warning: ".
	Notes []string
}

// Adjustment is a fixed effect. It has Values or Labels, and the other is nil.
type Adjustment struct {
	Name string
	// Values have a straight-line effect. NaN is missing.
	Values []float64
	// Labels each have a level of their own. "" is missing.
	Labels []string
}

// A term is one element of a sparse row of a design matrix.
type term struct {
	column int
	value  float64
}

func dot(row []term, coefficients []float64) (sum float64) {
	for _, t := range row {
		sum += t.value * coefficients[t.column]
	}
	return sum
}

// An observation is a complete record, in standard units.
type observation struct {
	id, population string
	time, trait    float64
	// terms holds its occasion, which is a time in a population, and then each adjustment.
	terms []term
}

// A sample is the records that a fit uses, in order of animal.
type sample struct {
	observations []observation
	// The columns of the design are those of the occasions, and then the others.
	occasions, columns int
	// scale is the trait's standard deviation.
	scale float64
	// spread is its variance within occasions, over all complete records.
	spread float64
	notes  []string
}

func (r Records) check() error {
	lengths := []int{len(r.Trait)}
	if r.Time != nil {
		lengths = append(lengths, len(r.Time))
	}
	if r.Population != nil {
		lengths = append(lengths, len(r.Population))
	}
	numbers := []Adjustment{{Name: r.Name, Values: r.Trait}, {Name: "time", Values: r.Time}}
	for _, a := range r.Adjust {
		if a.Values != nil && a.Labels != nil {
			return fmt.Errorf("pedigree: the adjustment %q has both values and labels: give one or the other", a.Name)
		}
		lengths, numbers = append(lengths, len(a.Values)+len(a.Labels)), append(numbers, a)
	}
	if at := slices.IndexFunc(lengths, func(n int) bool { return n != len(r.ID) }); at >= 0 {
		return fmt.Errorf("pedigree: a column of the records has %d values for %d ids: give one for each", lengths[at], len(r.ID))
	}
	const largest = 1e100
	for _, c := range numbers {
		if row := slices.IndexFunc(c.Values, func(v float64) bool { return math.Abs(v) > largest }); row >= 0 {
			return fmt.Errorf("pedigree: record %d, column %q: %g is too large: correct it, or mark it as missing", row+1, c.Name, c.Values[row])
		}
	}
	return nil
}

func at[T any](column []T, row int) (value T) {
	if column == nil {
		return value
	}
	return column[row]
}

// complete returns the records that lack nothing, by animal and then by time.
func (r Records) complete() (rows []int) {
	for row, id := range r.ID {
		lacks := func(a Adjustment) bool {
			return math.IsNaN(at(a.Values, row)) || a.Labels != nil && a.Labels[row] == ""
		}
		if Known(id) && !math.IsNaN(r.Trait[row]) && !math.IsNaN(at(r.Time, row)) && !slices.ContainsFunc(r.Adjust, lacks) {
			rows = append(rows, row)
		}
	}
	slices.SortStableFunc(rows, func(i, j int) int {
		return cmp.Or(cmp.Compare(r.ID[i], r.ID[j]), cmp.Compare(at(r.Time, i), at(r.Time, j)), cmp.Compare(r.Trait[i], r.Trait[j]))
	})
	return rows
}

func newSample(r Records) (*sample, error) {
	if err := r.check(); err != nil {
		return nil, err
	}
	s := new(sample)
	rows := r.complete()
	if left := len(r.ID) - len(rows); left > 0 {
		s.notes = append(s.notes, fmt.Sprintf("Of %s, %d lack the id, %s, the time or an adjustment, and are left out.", text.Plural(len(r.ID), "record"), left, r.Name))
	}
	s.spread = r.varianceWithin(rows)
	animals := slices.CompactFunc(slices.Clone(rows), func(i, j int) bool { return r.ID[i] == r.ID[j] })
	distinct := slices.CompactFunc(slices.Clone(rows), func(i, j int) bool { return r.ID[i] == r.ID[j] && r.Trait[i] == r.Trait[j] })
	if len(distinct) == len(animals) && len(animals) < len(rows) {
		rows = animals
		s.notes = append(s.notes, fmt.Sprintf("No animal's %s differs between its records, so it is taken as measured once, in the first.", r.Name))
	}
	const leastAnimals = 10
	if len(animals) < leastAnimals {
		return nil, fmt.Errorf("pedigree: %s is known for %s, and heritability needs at least %d: bring more records", r.Name, text.Plural(len(animals), "animal"), leastAnimals)
	}
	var traits []float64
	if traits, s.scale = standardised(r.Trait, rows); s.scale == 0 {
		return nil, fmt.Errorf("pedigree: %s is the same in every record, so it has no heritability", r.Name)
	}
	for k, row := range rows {
		s.observations = append(s.observations, observation{id: r.ID[row], population: at(r.Population, row), time: at(r.Time, row), trait: traits[k]})
	}
	return s, s.addEffects(r, rows)
}

// varianceWithin returns the trait's among some records, pooled over their occasions.
func (r Records) varianceWithin(rows []int) float64 {
	occasions := map[string][]float64{}
	for _, row := range rows {
		name := fmt.Sprint(at(r.Time, row), " ", at(r.Population, row))
		occasions[name] = append(occasions[name], r.Trait[row])
	}
	var squares float64
	for _, name := range slices.Sorted(maps.Keys(occasions)) {
		squares += float64(len(occasions[name])) * stat.PopVariance(occasions[name], nil)
	}
	return squares / float64(max(len(rows)-len(occasions), 1))
}

// standardised returns some rows of a column about their mean and over their
// standard deviation, and that deviation. A constant gives zeros.
func standardised(column []float64, rows []int) (values []float64, sd float64) {
	for _, row := range rows {
		values = append(values, column[row])
	}
	mean, sd := stat.MeanStdDev(values, nil)
	if sd == 0 || floats.Min(values) == floats.Max(values) {
		return make([]float64, len(rows)), 0
	}
	floats.AddConst(-mean, values)
	floats.Scale(1/sd, values)
	return values, sd
}

func (s *sample) addEffects(r Records, rows []int) error {
	s.addLevels(func(k int) string { return fmt.Sprint(s.observations[k].time, " ", s.observations[k].population) })
	s.occasions = s.columns
	for _, a := range r.Adjust {
		if a.Labels != nil {
			s.addLevels(func(k int) string { return a.Labels[rows[k]] })
			continue
		}
		values, _ := standardised(a.Values, rows)
		for k, v := range values {
			s.observations[k].terms = append(s.observations[k].terms, term{s.columns, v})
		}
		s.columns++
	}
	if most := min(MaxLevels, len(rows)/2); s.columns > most {
		return fmt.Errorf("pedigree: the times and the adjustments have %d levels, and the limit for %d records is %d: take times by the year, or adjust for less",
			s.columns, len(rows), most)
	}
	return nil
}

// addLevels adds a column for each of the observations' labels.
func (s *sample) addLevels(label func(k int) string) {
	members := map[string][]int{}
	for k := range s.observations {
		name := label(k)
		members[name] = append(members[name], k)
	}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		for _, k := range members[name] {
			s.observations[k].terms = append(s.observations[k].terms, term{s.columns, 1})
		}
		s.columns++
	}
}

// byAnimal returns the ids of the recorded animals, and the observations of each.
func (s *sample) byAnimal() (ids []string, groups [][]observation) {
	start := 0
	for k, o := range s.observations {
		if k+1 == len(s.observations) || s.observations[k+1].id != o.id {
			ids, groups = append(ids, o.id), append(groups, s.observations[start:k+1])
			start = k + 1
		}
	}
	return ids, groups
}

// adjustedVariance returns the variance within occasions that the adjustments account for.
func (s *sample) adjustedVariance(effects []float64) float64 {
	sums, counts := make([]float64, s.occasions), make([]float64, s.occasions)
	for _, o := range s.observations {
		sums[o.terms[0].column] += dot(o.terms[1:], effects)
		counts[o.terms[0].column]++
	}
	var squares float64
	for _, o := range s.observations {
		deviation := dot(o.terms[1:], effects) - sums[o.terms[0].column]/counts[o.terms[0].column]
		squares += deviation * deviation
	}
	return squares / float64(len(s.observations)-s.occasions)
}

// trendWeights returns each animal's weight in the least-squares slope on time of
// the occasions' mean breeding values, within populations. It is nil if
// the same animals were recorded at every time.
func (s *sample) trendWeights(index map[string]int) []float64 {
	counts := make([]float64, s.occasions)
	times := map[string][]float64{}
	for _, o := range s.observations {
		if counts[o.terms[0].column]++; counts[o.terms[0].column] == 1 {
			times[o.population] = append(times[o.population], o.time)
		}
	}
	if len(times) == s.occasions {
		return nil
	}
	centres := map[string]float64{}
	for population, own := range times {
		centres[population] = stat.Mean(own, nil)
	}
	weights := make([]float64, len(index)+1)
	var squares float64
	for _, o := range s.observations {
		since, count := o.time-centres[o.population], counts[o.terms[0].column]
		weights[index[o.id]] += since / count
		squares += since * since / count
	}
	const rounding = 1e-9
	if floats.Norm(weights, 1) <= rounding*math.Sqrt(squares) {
		return nil
	}
	floats.Scale(1/squares, weights)
	return weights
}
