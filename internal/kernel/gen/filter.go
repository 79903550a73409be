package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// The fields of kernel.observation, in bytes.
const (
	stepsOffset = 8 * iota
	componentOffset
	valueOffset
	noiseOffset
	observationBytes
)

// group addresses the memory of four lanes. Its fields come in the order in
// which kernel's lanes.go writes them.
type group struct {
	base    register
	vectors int

	squares, mantissa, exponent, load bundle

	mean []bundle
	cov  [][]bundle // cov[i][j] and cov[j][i] are one vector

	growth, logLoad                          bundle
	slope, curvature, kappa, drift, response []bundle
	pull                                     [][]bundle
	process, observation                     []bundle
}

func newGroup(n int) *group {
	g := &group{base: build.GP64()}
	one := func() bundle {
		g.vectors++
		return memory(g.base, g.vectors-1, 1)
	}
	many := func(count int) []bundle {
		list := make([]bundle, count)
		for i := range list {
			list[i] = one()
		}
		return list
	}
	g.squares, g.mantissa, g.exponent, g.load = one(), one(), one(), one()
	g.mean = many(n + 1)
	for i := range n + 1 {
		g.cov = append(g.cov, many(i+1))
		for j := range i {
			g.cov[j] = append(g.cov[j], g.cov[i][j])
		}
	}
	g.growth, g.logLoad = one(), one()
	g.slope, g.curvature, g.kappa, g.drift, g.response = many(n), many(n), many(n), many(n), many(n)
	for range n {
		g.pull = append(g.pull, many(n))
	}
	g.process, g.observation = many(n+1), many(n+1)
	return g
}

// filter emits the Kalman filter for n traits. Each stage of a step is a short
// loop over the groups. The groups are independent, so the processor overlaps
// them and hides the long chain of dependent instructions in each.
func filter(n int) {
	function(fmt.Sprintf("filter%dAVX2", n), "func(lanes [][4]float64, groups int, observations []struct{ steps, component int; value, noise float64 })",
		fmt.Sprintf("runs the filter whose state has %d components.", n+1))
	if n > 2 {
		build.Attributes(0) // its frame is too big for NOSPLIT
	}
	lanes, groups := address("lanes"), integer("groups")
	next, count := slice("observations")
	g := newGroup(n)
	stage := func(label string, body func()) {
		build.MOVQ(lanes, g.base)
		repeat(label, groups, func() {
			body()
			advance(g.base, g.vectors)
		})
	}

	repeat("observation", count, func() {
		repeat("step", scalar(next, stepsOffset), func() {
			stage("load", g.findLoad)
			stage("predict", g.predict)
		})
		value, noise := broadcast(scalar(next, valueOffset)), broadcast(scalar(next, noiseOffset))
		for c := range n + 1 {
			label := fmt.Sprint("observe", c)
			build.CMPQ(scalar(next, componentOffset), operand.U8(c))
			build.JNE(operand.LabelRef(label + "Done"))
			stage(label, func() { g.observe(c, value, noise) })
		}
		advanceBytes(next, observationBytes)
	})
	finish()
}

func (g *group) findLoad() {
	exponent := add(g.logLoad, g.mean[0])
	for i, kappa := range g.kappa {
		exponent.subProduct(kappa, g.mean[i+1])
	}
	store(g.load, promptExp(exponent))
}

// keep holds a value for later: in its register if the state is small enough,
// and otherwise on the stack.
func (g *group) keep(value bundle) bundle {
	if len(g.mean) <= 2 {
		return value
	}
	slot := bundle{build.AllocLocal(vectorBytes)}
	store(slot, value)
	return slot
}

// predict is kernel's Belief.Predict.
func (g *group) predict() {
	z := load(g.load)
	jacobian := g.jacobian(z)
	g.moveMean(z)
	product := make([][]bundle, len(g.mean))
	for i, row := range jacobian {
		for _, column := range g.cov {
			product[i] = append(product[i], g.keep(addProducts(mul(row[0], column[0]), row[1:], column[1:])))
		}
	}
	for i, row := range product {
		for j, column := range jacobian[:i] {
			store(g.cov[i][j], addProducts(mul(row[0], column[0]), row[1:], column[1:]))
		}
		noise := load(g.process[i])
		if i == 0 { // the traits' covariances are still the old ones
			g.addSelectionVariance(noise)
		}
		store(g.cov[i][i], addProducts(noise, row, jacobian[i]))
	}
}

func (g *group) addSelectionVariance(sum bundle) {
	for i, curvature := range g.curvature {
		row := g.cov[i+1][1:]
		own := mul(curvature, row[i])
		sum.addProduct(mul(constant(0.5), own), own)
		for j := range i {
			sum.addProduct(mul(curvature, row[j]), mul(g.curvature[j], row[j]))
		}
	}
}

func (g *group) jacobian(z bundle) [][]bundle {
	rows := make([][]bundle, len(g.mean))
	rows[0] = []bundle{g.keep(sub(constant(1), z))}
	for i, trait := range g.mean[1:] {
		rows[0] = append(rows[0], g.keep(load(g.slope[i]).subProduct(g.curvature[i], trait).addProduct(z, g.kappa[i])))
		response := mul(z, g.response[i])
		rows[i+1] = []bundle{g.keep(response)}
		for j, kappa := range g.kappa {
			identity := constant(0)
			if i == j {
				identity = constant(1)
			}
			rows[i+1] = append(rows[i+1], g.keep(sub(identity, g.pull[i][j]).subProduct(response, kappa)))
		}
	}
	return rows
}

func (g *group) moveMean(z bundle) {
	traits := g.mean[1:]
	logLoadVariance := load(g.cov[0][0])
	for i, kappa := range g.kappa {
		row := g.cov[i+1]
		logLoadVariance.addProduct(addProducts(mul(constant(-2), row[0]), g.kappa, row[1:]), kappa)
	}
	meanLoad := mul(logLoadVariance.mulAdd(constant(0.5), constant(1)), z)

	density := add(g.mean[0], g.growth)
	for i, trait := range traits {
		trait = load(trait)
		meanSquare := load(g.cov[i+1][i+1]).addProduct(trait, trait)
		density.addProduct(trait, g.slope[i]).subProduct(mul(constant(0.5), g.curvature[i]), meanSquare)
	}
	store(g.mean[0], sub(density, meanLoad))

	moved := make([]bundle, len(traits))
	for i, trait := range traits {
		moved[i] = add(trait, g.drift[i])
		for j, pull := range g.pull[i] {
			moved[i].subProduct(pull, traits[j])
		}
		moved[i].addProduct(meanLoad, g.response[i])
	}
	for i, trait := range traits {
		store(trait, moved[i])
	}
}

func addProducts(sum bundle, x, y []bundle) bundle {
	for i := range x {
		sum.addProduct(x[i], y[i])
	}
	return sum
}

// observe is kernel's Belief.Observe of component c, and adds to the deviance.
func (g *group) observe(c int, value, known bundle) {
	column := make([]bundle, len(g.mean))
	for i := range column {
		column[i] = load(g.cov[c][i])
	}
	noise := add(known, g.observation[c])
	zero := load(constant(0))
	variance := atLeast(zero, add(column[c], noise))
	precision := div(constant(1), variance)
	innovation := sub(value, g.mean[c])
	weight := mul(innovation, precision)

	// 0·variance marks an infinite variance with NaN.
	store(g.squares, load(g.squares).addProduct(innovation, weight).addProduct(zero, variance))
	// The variances are multiplied, for one logarithm at the end. Moving the
	// product's exponent to an integer keeps it in range.
	product := mul(variance, g.mantissa)
	store(g.exponent, addInt(shiftRight(product, mantissaBits), g.exponent))
	store(g.mantissa, or(and(product, bits(mantissaMask)), constant(1)))

	kept := mul(noise, precision)
	for i := range column {
		store(g.mean[i], load(g.mean[i]).addProduct(column[i], weight))
		store(g.cov[c][i], mul(column[i], kept))
		if i == c {
			continue
		}
		gain := mul(column[i], precision)
		for j := range i + 1 {
			if j != c {
				store(g.cov[i][j], load(g.cov[i][j]).subProduct(gain, column[j]))
			}
		}
	}
}
