package kernel

import "math"

// batchLanes is the number of systems that are filtered side by side.
const batchLanes = 16

// filterKernel runs the filter on some groups of four lanes.
type filterKernel func(lanes []vector, groups int, observations []observation)

// A group of four lanes is a run of vectors: these four, the mean, the lower
// triangle of the covariance by rows, and the coefficients in the order of
// pack. The generator's newGroup has the same order.
const (
	squaresSlot  = iota // Σ innovation²/variance
	mantissaSlot        // Π variance is mantissa·2^exponent
	exponentSlot        // an integer, too great by exponentBias for each factor
	_                   // the load z
	meanSlot

	exponentBias = 1023
)

// lanes filters batches of systems on a vector kernel.
type lanes struct {
	kernel          filterKernel
	coefficientSlot int
	groupVectors    int
	memory          []vector
}

// newLanes returns nil if there is no kernel for this many traits.
func newLanes(traits int) *lanes {
	if !vectorised || traits >= len(filterAVX2) {
		return nil
	}
	n, m := traits, traits+1
	l := &lanes{kernel: filterAVX2[n], coefficientSlot: meanSlot + m + m*(m+1)/2}
	l.groupVectors = l.coefficientSlot + 2 + 5*n + n*n + 2*m
	l.memory = make([]vector, l.groupVectors*batchLanes/vectorLanes)
	return l
}

// locate returns the group that holds the k'th system, and its lane there.
func (l *lanes) locate(k int) (group []vector, lane uint) {
	return l.memory[k/vectorLanes*l.groupVectors:][:l.groupVectors], uint(k) % vectorLanes
}

// logLikelihood is Filter.LogLikelihood for at most batchLanes systems.
func (l *lanes) logLikelihood(dst []float64, systems []System, tracks []schedule) {
	for k := range systems {
		l.pack(k, &systems[k])
	}
	count := 0
	for i := range tracks {
		t := &tracks[i]
		for k := range systems {
			l.start(k, &systems[k], &t.start)
		}
		l.kernel(l.memory, (len(systems)+vectorLanes-1)/vectorLanes, t.observations)
		count += len(t.observations)
	}

	var logs [batchLanes]float64
	for k := range systems {
		group, lane := l.locate(k)
		logs[k] = group[mantissaSlot][lane]
	}
	Log(logs[:], logs[:(len(systems)+vectorLanes-1)&^(vectorLanes-1)])
	for k := range systems {
		group, lane := l.locate(k)
		exponent := int64(math.Float64bits(group[exponentSlot][lane])) - int64(count)*exponentBias
		dst[k] = fromDeviance(group[squaresSlot][lane] + logs[k] + float64(exponent)*math.Ln2 + float64(count)*logTwoPi)
	}
}

// pack makes s the k'th system, with nothing observed yet.
func (l *lanes) pack(k int, s *System) {
	group, lane := l.locate(k)
	group[squaresSlot][lane], group[mantissaSlot][lane], group[exponentSlot][lane] = 0, 1, 0
	slot := l.coefficientSlot
	group[slot][lane], group[slot+1][lane] = s.Growth, s.LogLoad
	slot += 2
	put := func(values []float64) {
		for _, v := range values {
			group[slot][lane] = v
			slot++
		}
	}
	put(s.Slope)
	put(s.Curvature)
	put(s.Kappa)
	put(s.Drift)
	put(s.Response)
	put(s.Pull)
	put(s.Process)
	put(s.Observation)
	if slot != len(group) {
		panic("kernel: the System has the wrong number of traits")
	}
}

// start is Belief.Start for the k'th system.
func (l *lanes) start(k int, s *System, t *Track) {
	group, lane := l.locate(k)
	slot := meanSlot + len(s.StartMean)
	for i, mean := range s.StartMean {
		group[meanSlot+i][lane] = t.Mean[i] + mean
		for range i {
			group[slot][lane] = 0
			slot++
		}
		group[slot][lane] = t.Variance[i] + s.StartVariance[i]
		slot++
	}
}
