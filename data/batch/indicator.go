package batch

import (
	"cmp"
	"encoding/binary"
	"math/rand/v2"
	"time"

	"github.com/darwinlab/darwinlab/darwinfit"
)

// keptDraws is how many draws of each series' total a journal holds, for the indicator.
const keptDraws = 100

// A history is what an indicator needs of a trend.
type history struct {
	Time     []float64
	Category string
	DayZero  time.Time `json:",omitzero"`
	// Logs holds keptDraws numbers for each time, as little-endian float32.
	Logs []byte
}

func newHistory(t darwinfit.Trend) history {
	var values []float32
	for _, logs := range t.Logs {
		for d := range keptDraws {
			values = append(values, float32(logs[d*len(logs)/keptDraws]))
		}
	}
	logs, _ := binary.Append(nil, binary.LittleEndian, values) // Numbers of a fixed size cannot fail.
	return history{t.Time, t.Category, t.Clock.DayZero, logs}
}

// trend returns the history with its draws in an order of the species' own. Series
// share a seed, and their errors would otherwise add up in step. It has no draws
// if they are damaged.
func (h history) trend(species uint64) darwinfit.Trend {
	t := darwinfit.Trend{Category: h.Category}
	values := make([]float32, keptDraws*len(h.Time))
	if _, err := binary.Decode(h.Logs, binary.LittleEndian, values); err != nil {
		return t
	}
	t.Time, t.Clock.DayZero = h.Time, h.DayZero
	order := rand.New(rand.NewPCG(species, 0)).Perm(keptDraws)
	for k := range h.Time {
		logs := make([]float64, keptDraws)
		for d := range logs {
			logs[d] = float64(values[k*keptDraws+order[d]])
		}
		t.Logs = append(t.Logs, logs)
	}
	return t
}

// indicator returns that of all the series that have a trend. It is empty where
// there is none, as for one shard of several, or times that do not overlap.
func (j *journal) indicator() (t darwinfit.Trend, err error) {
	if j.plan.Shards > 1 {
		return t, nil
	}
	t, _ = darwinfit.Indicator(func(yield func(darwinfit.Trend) bool) {
		more, species := true, uint64(0)
		err = cmp.Or(err, j.each(func(r record) error {
			for _, h := range r.Histories {
				species++
				more = more && yield(h.trend(species))
			}
			return nil
		}))
	})
	return t, err
}
