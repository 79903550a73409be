package batch

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/darwinlab/darwinlab/internal/folder"
)

// journalFile is a plan and then a record for each series that has ended. Each
// is one line: the CRC-32 of its JSON, a space and the JSON. A line that a
// killed run left unfinished, or that was damaged since, fails its check and is
// passed over, so its series is fitted again.
const journalFile = "batch.journal"

// A journal keeps records on disk, and in memory only where each one lies.
type journal struct {
	plan   plan
	folder string // "" for a temporary one
	file   *os.File
	writer *folder.Folder // nil unless the folder is being written
	lines  map[int]span
	size   int64
	// torn says that the file ends in mid-line.
	torn bool
	// anyFitted says that a record holds more than an error.
	anyFitted bool
}

type span struct{ offset, length int64 }

func encode(value any) ([]byte, error) {
	content, err := json.Marshal(value)
	return fmt.Appendf(nil, "%08x %s\n", crc32.ChecksumIEEE(content), content), err
}

// decode reports whether the line is whole.
func decode(line []byte, value any) bool {
	sum, content, _ := bytes.Cut(bytes.TrimRight(line, "\r\n"), []byte(" "))
	return string(sum) == fmt.Sprintf("%08x", crc32.ChecksumIEEE(content)) && json.Unmarshal(content, value) == nil
}

// readJournal opens a folder's journal for reading.
func readJournal(folder string) (*journal, error) {
	j := &journal{folder: folder}
	err := j.open(os.O_RDONLY)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%s holds no batch, since it has no %s", folder, journalFile)
	}
	if err != nil {
		return nil, errors.Join(err, j.close())
	}
	return j, nil
}

func (j *journal) path() string { return filepath.Join(j.folder, journalFile) }

// open finds the plan and the whole records in the folder's journal.
func (j *journal) open(mode int) (err error) {
	if j.file, err = os.OpenFile(j.path(), mode, 0); err != nil {
		return err
	}
	j.plan, j.lines, j.size, j.anyFitted = plan{}, map[int]span{}, 0, false
	for reader := bufio.NewReader(j.file); ; {
		line, err := reader.ReadBytes('\n')
		if err != nil && err != io.EOF {
			return err
		}
		var head struct {
			Index  int
			Fitted bool
		}
		switch {
		case j.size == 0 && (!decode(line, &j.plan) || j.plan.Format == journalFormat && !j.plan.valid()):
			return fmt.Errorf("%s is damaged, or is not darwinlab's: remove it to start afresh, or choose another folder", j.path())
		case j.plan.Format != journalFormat:
			return fmt.Errorf("%s was written by darwinlab %s in another format: use that version, or choose another folder", j.path(), j.plan.Version)
		case j.size > 0 && decode(line, &head) && j.plan.holds(head.Index):
			j.lines[head.Index], j.anyFitted = span{j.size, int64(len(line))}, j.anyFitted || head.Fitted
		}
		if j.size += int64(len(line)); err == io.EOF {
			j.torn = len(line) > 0
			return nil
		}
	}
}

func (j *journal) has(index int) bool { return j.lines[index].length > 0 }

func (j *journal) add(r record) error {
	line, err := encode(r)
	if err != nil {
		return err
	}
	if j.torn {
		line = append([]byte("\n"), line...)
	}
	if _, err := j.file.WriteAt(line, j.size); err != nil {
		return fmt.Errorf("cannot save the result of %q: %w", r.Label, err)
	}
	line, j.size = bytes.TrimLeft(line, "\n"), j.size+int64(len(line))
	j.lines[r.Index], j.torn = span{j.size - int64(len(line)), int64(len(line))}, false
	return nil
}

func (j *journal) record(index int) (r record, err error) {
	line := make([]byte, j.lines[index].length)
	if _, err = j.file.ReadAt(line, j.lines[index].offset); err == nil && !decode(line, &r) {
		err = fmt.Errorf("%s changed while it was in use: run again", j.file.Name())
	}
	return r, err
}

// each visits the records of a finished journal in the order of their labels.
func (j *journal) each(visit func(record) error) error {
	for _, index := range j.plan.share() {
		r, err := j.record(index)
		if err == nil {
			err = visit(r)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (j *journal) checkFinished() error {
	if total := len(j.plan.share()); len(j.lines) < total {
		return fmt.Errorf("%s holds only %d of its %d series: run its command again, and it will resume", j.folder, len(j.lines), total)
	}
	return nil
}

func (j *journal) summary() (s Summary, err error) {
	const few = 5
	err = j.each(func(r record) error {
		s.Series++
		if r.Error == "" && r.Warned {
			s.Warned++
		} else if r.Error != "" {
			if s.Failed++; s.Failed <= few {
				s.Failures = append(s.Failures, fmt.Sprintf("%q: %s", r.Label, r.Error))
			}
		}
		return nil
	})
	return s, err
}

func (j *journal) closeFile() (err error) {
	if j.file != nil {
		if err = j.file.Close(); j.folder == "" {
			_ = os.Remove(j.file.Name()) // Most systems let it go when it was made.
		}
		j.file = nil
	}
	return err
}

func (j *journal) close() error {
	err := j.closeFile()
	if j.writer != nil {
		j.writer.Close()
	}
	return err
}
