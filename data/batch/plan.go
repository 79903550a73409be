package batch

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/darwinlab/darwinlab/data"
	"github.com/darwinlab/darwinlab/internal/version"
)

// journalFormat numbers the layout of a plan and of a record.
const journalFormat = 1

// A plan holds all that decides a batch's results. Results of two plans are
// mixed only if those differ in nothing but the shard.
type plan struct {
	Format  int
	Version string
	// Series counts the labels of all shards, and Data is the digest of their series.
	Series        int
	Data          string
	Settings      map[string]string
	Shard, Shards int
}

func newPlan(ctx context.Context, parts *data.Parts, o Options) (plan, error) {
	p := plan{Format: journalFormat, Version: version.Number, Series: len(parts.Labels),
		Settings: o.settings(), Shard: max(o.Shard, 1), Shards: max(o.Shards, 1)}
	// The series as they were read stand for the file and for every way of reading it.
	digest := sha256.New()
	for _, label := range parts.Labels {
		if err := ctx.Err(); err != nil {
			return p, err
		}
		s, err := parts.Series(label)
		s.Notes = nil // They name paths, which differ between machines.
		_, _ = fmt.Fprintf(digest, "%q %#v %v\n", label, s, err)
	}
	p.Data = fmt.Sprintf("%x", digest.Sum(nil))
	return p, nil
}

// settings returns the options that bear on the results, by name. It walks the
// fit's, so that a new one cannot be forgotten.
func (o Options) settings() map[string]string {
	o.Fit.Workers, o.Fit.Progress = 0, nil
	values := map[string]any{"Forecast": o.Forecast, "Below": o.Below, "scenarios, checks, comparison or backtest": o.DeriveKey}
	for field, value := range reflect.ValueOf(o.Fit).Fields() {
		values[field.Name] = value.Interface()
	}
	settings := map[string]string{}
	for name, value := range values {
		if !reflect.ValueOf(value).IsZero() {
			settings[name] = fmt.Sprintf("%#v", value)
		}
	}
	return settings
}

// share returns the indices of the shard's labels. They are dealt out in turn,
// since neighbours in a table tend to be alike in length.
func (p plan) share() (indices []int) {
	for i := p.Shard - 1; i < p.Series; i += p.Shards {
		indices = append(indices, i)
	}
	return indices
}

func (p plan) holds(index int) bool {
	return 0 <= index && index < p.Series && index%p.Shards == p.Shard-1
}

func (p plan) valid() bool {
	const mostSeries = 10_000_000 // the cells of the largest table
	return 1 <= p.Shard && p.Shard <= p.Shards && p.Shards <= MaxShards && 1 <= p.Series && p.Series <= mostSeries
}

// unlike says how p differs from another plan, the shards aside, or returns "".
func (p plan) unlike(other plan) string {
	var names []string
	for _, name := range slices.Concat(slices.Collect(maps.Keys(p.Settings)), slices.Collect(maps.Keys(other.Settings))) {
		if p.Settings[name] != other.Settings[name] {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	switch {
	case p.Version != other.Version:
		return "another version of darwinlab, " + p.Version
	case p.Data != other.Data || p.Series != other.Series:
		return "other data, or data that were read in another way"
	case names != nil:
		return "other settings (" + strings.Join(slices.Compact(names), ", ") + ")"
	}
	return ""
}
