package batch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
)

// Merge writes to a folder what one run of all the shards' series would have
// written there. It writes nothing unless every shard is there and finished, and
// its error then names all that are not.
func Merge(ctx context.Context, folder string, shards ...string) (s Summary, err error) {
	if ctx == nil {
		return s, errNoContext
	}
	if folder == "" || len(shards) == 0 {
		return s, errors.New("name the shards' folders, and one for the whole")
	}
	whole, err := planOf(shards, folder)
	if err != nil {
		return s, err
	}
	j, err := openJournal(folder, whole)
	if err != nil {
		return s, err
	}
	defer func() { err = errors.Join(err, j.close()) }()
	for _, shard := range shards {
		if err := j.take(ctx, shard); err != nil {
			return s, err
		}
	}
	if s, err = j.summary(); err != nil {
		return s, err
	}
	return s, j.publish()
}

// planOf returns the plan of which the folders hold every shard. It has one
// open at a time, since there may be more shards than a process may open files.
func planOf(folders []string, target string) (whole plan, err error) {
	var faults []error
	first, found := "", map[int]string{}
	for _, folder := range folders {
		j, err := readJournal(folder)
		if err != nil {
			faults = append(faults, err)
			continue
		}
		if first == "" {
			first, whole = folder, j.plan
		}
		switch unlike, p := j.plan.unlike(whole), j.plan; {
		case sameFolder(folder, target):
			err = fmt.Errorf("%s is both a shard and the folder for the whole: leave it out of the shards, or merge into another", folder)
		case unlike != "":
			err = fmt.Errorf("%s holds results for %s, compared with %s: merge only the shards of one run", folder, unlike, first)
		case p.Shards != whole.Shards:
			err = fmt.Errorf("%s is one of %d shards, and %s one of %d: merge only the shards of one run", folder, p.Shards, first, whole.Shards)
		case found[p.Shard] != "":
			err = fmt.Errorf("%s and %s are both shard %d of %d: give one", found[p.Shard], folder, p.Shard, p.Shards)
		default:
			found[p.Shard] = folder
			if err = j.checkFinished(); err != nil {
				err = fmt.Errorf("shard %d of %d is unfinished: %w", p.Shard, p.Shards, err)
			}
		}
		faults = append(faults, err, j.close())
	}
	if missing := missingShards(found, whole.Shards); len(missing) > 0 {
		faults = append(faults, fmt.Errorf("of the %d shards, these are missing: %s. Run them, or name their folders", whole.Shards, strings.Join(missing, ",")))
	}
	whole.Shard, whole.Shards = 1, 1
	return whole, errors.Join(faults...)
}

// missingShards lists numbers and ranges, as sbatch --array takes them.
func missingShards(found map[int]string, shards int) (ranges []string) {
	for from := 1; from <= shards; from++ {
		if found[from] != "" {
			continue
		}
		to := from
		for to < shards && found[to+1] == "" {
			to++
		}
		if ranges = append(ranges, fmt.Sprint(from)); to > from {
			ranges[len(ranges)-1] += fmt.Sprint("-", to)
		}
		from = to
	}
	return ranges
}

func sameFolder(a, b string) bool {
	x, errX := os.Stat(a)
	y, errY := os.Stat(b)
	return errX == nil && errY == nil && os.SameFile(x, y)
}

// take adds a shard's records.
func (j *journal) take(ctx context.Context, folder string) error {
	shard, err := readJournal(folder)
	if err != nil {
		return err
	}
	err = shard.each(func(r record) error {
		if err := ctx.Err(); err != nil || j.has(r.Index) {
			return err
		}
		return j.add(r)
	})
	return errors.Join(err, shard.close())
}
