package bridge

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/internal/hamiltonian"
	"github.com/darwinlab/darwinlab/internal/kernel"
	"github.com/darwinlab/darwinlab/internal/parallel"
	"github.com/darwinlab/darwinlab/sfpl/internal/numeric"
	"github.com/darwinlab/darwinlab/sfpl/internal/run"
	"github.com/darwinlab/darwinlab/sfpl/internal/target"
)

// Points is the most proposals in the evidence of a run by NUTS. A first try takes one
// in firstTry of them, and settles the matter if its standard error is below ampleError.
const Points, firstTry, ampleError = 2500, 5, 0.02

// normal is a proposal in unbounded coordinates. It has the shape of NUTS' metric,
// and takes its centre and widths from the earlier half of the draws: fitting it to
// those that it is bridged to would bias the estimate (Gronau and others 2017).
type normal struct {
	*run.Run
	workers        []worker
	logDet         float64   // of the metric
	centre, widths []float64 // in its units
}

// worker is one goroutine's target and scratch space.
type worker struct {
	*target.Unbounded
	colour, whiten func([][]float64)
	points         [][]float64
	costs          []float64
}

// ToNormal estimates the evidence of a run by NUTS, from at most count evaluations.
// It runs one worker for each of targets.
func ToNormal(r *run.Run, targets []*target.Unbounded, metric *hamiltonian.Metric, count int) (run.Evidence, error) {
	// A normal with many widths cannot be fitted to few draws.
	const drawsPerWidth = 10
	q, n := &normal{Run: r}, len(targets[0].Bounds)
	for _, t := range targets {
		w := worker{Unbounded: t, points: numeric.Matrix(hamiltonian.Lanes, n), costs: make([]float64, hamiltonian.Lanes)}
		w.colour, w.whiten, q.logDet = metric.Normal(n)
		q.workers = append(q.workers, w)
	}
	few := Points / firstTry
	if count == Points && drawsPerWidth*n <= few {
		if e, err := q.evidence(few, few); err != nil || e.Variance > 0 && e.Variance < ampleError*ampleError {
			return e, err
		}
	}
	return q.evidence(min(count, Points-few), Points-few)
}

// evidence bridges between count proposals and about so many draws of the later half.
func (q *normal) evidence(count, draws int) (run.Evidence, error) {
	half := run.Shortest(q.Chains) / 2
	if half < 4 {
		return run.Evidence{}, nil
	}
	stride := half/max(draws/len(q.Chains), 4) + 1
	logVolume := q.fit(half, (stride+1)/2)
	drawn := make([][]float64, len(q.Chains))
	parallel.Each(len(q.Chains), len(q.workers), func(w, j int) {
		q.workers[w].whitened(q.Chains[j], half, 2*half, stride, func(z []float64, cost float64) {
			floats.Div(floats.SubTo(z, z, q.centre), q.widths)
			drawn[j] = append(drawn[j], logVolume+kernel.Dot(z, z)/2-cost)
		})
	})
	proposed, err := q.propose(count)
	if err != nil {
		return run.Evidence{}, err
	}
	floats.AddConst(logVolume, proposed)
	return bridge(proposed, drawn), nil
}

// fit sets the centre and the widths from each chain's first draws, and returns minus
// the log of the density at that centre.
func (q *normal) fit(end, stride int) (logVolume float64) {
	n, count := len(q.Chains[0].X), float64(len(q.Chains)*((end+stride-1)/stride))
	// Measuring from one of the draws keeps the sums of squares accurate.
	q.workers[0].whitened(q.Chains[0], 0, 1, 1, func(z []float64, _ float64) { q.centre = slices.Clone(z) })
	sums, squares := numeric.Matrix(len(q.Chains), n), numeric.Matrix(len(q.Chains), n)
	parallel.Each(len(q.Chains), len(q.workers), func(w, j int) {
		q.workers[w].whitened(q.Chains[j], 0, end, stride, func(z []float64, _ float64) {
			floats.Add(sums[j], floats.SubTo(z, z, q.centre))
			floats.Add(squares[j], kernel.Mul(z, z, z))
		})
	})
	q.widths, logVolume = make([]float64, n), q.logDet
	for i := range n {
		var mean, meanSquare float64
		for j := range q.Chains {
			mean, meanSquare = mean+sums[j][i]/count, meanSquare+squares[j][i]/count
		}
		q.centre[i], q.widths[i] = q.centre[i]+mean, math.Sqrt(meanSquare-mean*mean)
		logVolume += math.Log(q.widths[i]) + math.Log(2*math.Pi)/2
	}
	return logVolume
}

// propose returns ln(p/q) at count points from q, but for q's volume.
func (q *normal) propose(count int) ([]float64, error) {
	rng, seeds, weights := run.NewSource(q.Seed, run.EvidenceStream), make([]uint64, count), make([]float64, count)
	for k := range seeds {
		seeds[k] = rng.Uint64()
	}
	return weights, parallel.ForWorker((count+hamiltonian.Lanes-1)/hamiltonian.Lanes, len(q.workers), func(k, batch int) error {
		w, first := &q.workers[k], batch*hamiltonian.Lanes
		points := w.points[:min(hamiltonian.Lanes, count-first)]
		for lane, z := range points {
			weights[first+lane] = kernel.Normals(z, seeds[first+lane]) / 2
			floats.Add(kernel.Mul(z, z, q.widths), q.centre)
		}
		w.colour(points)
		err := w.Guard(func() { w.Evaluate(w.costs, nil, points) })
		floats.Sub(weights[first:][:len(points)], w.costs[:len(points)])
		return err
	})
}

// whitened visits some of a chain's draws in the metric's units, with their costs in
// unbounded coordinates. Visit may overwrite z.
func (w *worker) whitened(c *run.Chain, k, end, stride int, visit func(z []float64, cost float64)) {
	for k < end {
		lanes := 0
		for ; lanes < len(w.points) && k < end; lanes, k = lanes+1, k+stride {
			w.costs[lanes] = c.Costs[k] - w.Space.Free(w.points[lanes], c.Row(k))
		}
		w.whiten(w.points[:lanes])
		for lane, z := range w.points[:lanes] {
			visit(z, w.costs[lane])
		}
	}
}
