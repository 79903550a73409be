package batch

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/darwinlab/darwinlab/data"
	"github.com/darwinlab/darwinlab/figure"
	"github.com/darwinlab/darwinlab/internal/folder"
	"github.com/darwinlab/darwinlab/internal/safefile"
)

// resultsFile holds what Options.JSON receives.
const resultsFile = "results.jsonl"

const indicatorFile, indicatorFigure = "indicator.csv", "indicator.png"

func tableFile(name string) string { return name + ".csv" }

func outputFiles() []string {
	names := []string{resultsFile, indicatorFile, indicatorFigure}
	for _, name := range tableNames() {
		names = append(names, tableFile(name))
	}
	return names
}

// openJournal returns the journal of a plan, with what earlier runs of it left in the folder.
func openJournal(path string, p plan) (j *journal, err error) {
	j = &journal{folder: path, plan: p, lines: map[int]span{}}
	if path == "" {
		if j.file, err = os.CreateTemp("", "darwinlab-batch-"); err != nil {
			return nil, fmt.Errorf("there is nowhere to keep the results: give a folder, or set TMPDIR: %w", err)
		}
		_ = os.Remove(j.file.Name()) // Where an open file can be removed, even SIGKILL leaves nothing.
		return j, nil
	}
	if err = j.claimFolder(); err == nil {
		err = j.resume(p)
	}
	if err != nil {
		return nil, errors.Join(err, j.close())
	}
	return j, nil
}

// claimFolder makes sure, before any fit, that this run alone can write there
// and will replace none of the user's files.
func (j *journal) claimFolder() (err error) {
	if j.writer, err = folder.Open(j.folder, "batch"); err != nil {
		return err
	}
	if err := j.writer.Check(outputFiles()...); err != nil {
		return err
	}
	return safefile.RemoveDrafts(j.folder)
}

// resume opens the folder's journal if it is of the plan, or else starts one.
func (j *journal) resume(p plan) error {
	err := j.open(os.O_RDWR)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	} else if err == nil {
		unlike := j.plan.unlike(p)
		if unlike == "" && (j.plan.Shard != p.Shard || j.plan.Shards != p.Shards) {
			unlike = fmt.Sprintf("shard %d of %d", j.plan.Shard, j.plan.Shards)
		}
		// A run in which every series failed, as a mistyped name makes them, leaves nothing to keep.
		if unlike == "" {
			return nil
		} else if j.anyFitted || len(j.lines) < len(j.plan.share()) {
			return fmt.Errorf("%s holds results for %s: run it as before to resume, or choose another folder", j.folder, unlike)
		}
	}
	j.plan = p
	if err := j.closeFile(); err != nil {
		return err
	}
	if err := safefile.Write(j.path(), func(w io.Writer) error { return writeLine(w, p) }); err != nil {
		return err
	}
	return j.open(os.O_RDWR)
}

func writeLine(w io.Writer, value any) error {
	line, err := encode(value)
	if err == nil {
		_, err = w.Write(line)
	}
	return err
}

// publish writes a finished journal's tables, and then the journal itself in
// the order of the labels, so that no byte tells how the work was shared out.
// It closes the journal's file.
func (j *journal) publish() error {
	headings, err := j.headings()
	if err != nil {
		return err
	}
	files := []folder.File{folder.Stream(resultsFile, func(w io.Writer) error {
		return j.each(func(r record) error { return r.writeJSON(w) })
	})}
	for _, name := range tableNames() {
		if headings[name] != nil {
			files = append(files, folder.Stream(tableFile(name), func(w io.Writer) error { return j.writeTable(w, name, headings[name]) }))
		}
	}
	if t, err := j.indicator(); err != nil {
		return err
	} else if t.Time != nil {
		picture, err := figure.Index(t).PNG()
		if err != nil {
			return err
		}
		files = append(files, folder.Stream(indicatorFile, func(w io.Writer) error { return data.WriteCSV(w, data.Index(t)) }), folder.Bytes(indicatorFigure, picture))
	}
	if _, err := j.writer.Replace(files); err != nil {
		return err
	}
	return safefile.Write(j.path(), func(w io.Writer) error {
		if err := writeLine(w, j.plan); err != nil {
			return err
		}
		err := j.each(func(r record) error { return writeLine(w, r) })
		return errors.Join(err, j.closeFile()) // Windows replaces no open file.
	})
}
