package pedigree

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// A model is the animal model with the permanent parts integrated out. An animal
// with n records then has two independent things to show: their mean, whose error
// has the variance permanent + residual/n, and their deviations from it.
type model struct {
	*descent
	*sample

	// Each informed animal has the mean of its records and of their rows of the
	// design, and the index of its class.
	mean   []float64
	design [][]term
	class  []int32
	// classes starts with that of no records.
	classes []class
	within  deviations

	// curve holds each informed animal's weights on two of the knots of a broken
	// line through the generations. Their columns follow the sample's.
	curve [][2]term
	knots int
	// roughness is Cᵀ·A⁻¹·C for those weights C.
	roughness *mat.SymDense

	// trend weighs the breeding values into their slope on time. It may be nil.
	trend []float64
}

// A class is the animals that have one number of records.
type class struct {
	records, animals float64
	// gram sums the outer products of their rows of the design and the curve.
	gram *mat.SymDense
}

// deviations holds the normal equations of the records about their animals' means.
type deviations struct {
	freedom, squares float64
	cross            *mat.VecDense
	gram             *mat.SymDense
}

// misfit returns the deviations' sum of squares, given the fixed effects.
func (w deviations) misfit(effects *mat.VecDense) float64 {
	if w.freedom == 0 {
		return 0
	}
	const rounding = 1e-12 // keeps a perfect fit from leaving no residual variance
	return max(w.squares-2*mat.Dot(w.cross, effects)+mat.Inner(effects, w.gram, effects), rounding*w.freedom)
}

func newModel(d *descent, s *sample) *model {
	m := &model{descent: d, sample: s, mean: make([]float64, d.informed), design: make([][]term, d.informed), class: make([]int32, d.informed)}
	m.layCurve()
	size := m.size()
	m.classes = []class{{gram: mat.NewSymDense(size, nil)}}
	m.within = deviations{cross: mat.NewVecDense(size, nil), gram: mat.NewSymDense(size, nil)}
	index := indexOf(d.ids)
	ids, groups := s.byAnimal()
	for k, id := range ids {
		m.addAnimal(index[id], groups[k])
	}
	// One block of memory, in the order of a sweep, is quicker to read.
	block := slices.Concat(m.design...)
	for i, row := range m.design {
		m.design[i], block = block[:len(row)], block[len(row):]
	}
	m.trend = s.trendWeights(index)
	return m
}

// size counts the fixed effects and the knots.
func (m *model) size() int { return m.columns + m.knots }

// repeated reports that some animal has several records.
func (m *model) repeated() bool { return m.within.freedom > 0 }

func (m *model) layCurve() {
	const mostKnots = 16
	span := floats.Max(m.generation[:m.informed]) - 1
	m.knots = min(max(int(span)+1, 2), mostKnots)
	columns := make([][]float64, m.knots)
	for k := range columns {
		columns[k] = m.vector()
	}
	for i, generation := range m.generation[:m.informed] {
		position := (generation - 1) / cmp.Or(span, 1) * float64(m.knots-1)
		k := min(int(position), m.knots-2)
		part := position - float64(k)
		m.curve = append(m.curve, [2]term{{m.columns + k, 1 - part}, {m.columns + k + 1, part}})
		columns[k][i], columns[k+1][i] = 1-part, part
	}
	m.roughness = mat.NewSymDense(m.size(), nil)
	product := m.vector()
	for k, column := range columns {
		m.applyInverse(product, column)
		for j := range k + 1 {
			m.roughness.SetSym(m.columns+j, m.columns+k, floats.Dot(columns[j], product))
		}
	}
}

func (m *model) addAnimal(i int, records []observation) {
	n := float64(len(records))
	var terms []term
	for _, o := range records {
		m.mean[i] += o.trait / n
		terms = append(terms, o.terms...)
	}
	slices.SortStableFunc(terms, func(a, b term) int { return a.column - b.column })
	for k, t := range terms {
		if k == 0 || t.column != terms[k-1].column {
			m.design[i] = append(m.design[i], term{column: t.column})
		}
		m.design[i][len(m.design[i])-1].value += t.value / n
	}

	c := slices.IndexFunc(m.classes, func(c class) bool { return c.records == n })
	if c < 0 {
		c, m.classes = len(m.classes), append(m.classes, class{records: n, gram: mat.NewSymDense(m.size(), nil)})
	}
	m.class[i] = int32(c)
	m.classes[c].animals++
	addOuter(m.classes[c].gram, 1, slices.Concat(m.design[i], m.curve[i][:]))
	if len(records) == 1 {
		return
	}
	m.within.freedom += n - 1
	addOuter(m.within.gram, -n, m.design[i])
	for _, o := range records {
		deviation := o.trait - m.mean[i]
		m.within.squares += deviation * deviation
		addOuter(m.within.gram, 1, o.terms)
		addRow(m.within.cross.RawVector().Data, deviation, o.terms)
	}
}

// addRow adds a multiple of a sparse row to a vector.
func addRow(sum []float64, weight float64, row []term) {
	for _, t := range row {
		sum[t.column] += weight * t.value
	}
}

// addOuter adds a multiple of the outer product of a sparse row, whose columns differ.
func addOuter(sum *mat.SymDense, weight float64, row []term) {
	for k, a := range row {
		for _, b := range row[k:] {
			sum.SetSym(a.column, b.column, sum.At(a.column, b.column)+weight*a.value*b.value)
		}
	}
}
