// Package envelope wraps every value that darwinlab saves, so that a reader
// can tell what a file holds, in which format, and whether it is whole.
//
// A file is one line of text, "<title>, format <n>", then a gob, then the
// SHA-256 of both. Gob matches fields by name, and refuses an array whose
// length has changed. So a saved type may gain fields, but any other change,
// however deep, needs a new format and a migration from the old one.
package envelope

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/gob"
	"fmt"
	"hash/crc32"
)

// Kind describes one kind of saved value.
type Kind struct {
	// Title starts the first line, as in "darwinlab sfpl result".
	Title string
	// Noun names the value in errors, as in "result".
	Noun string
	// Format is the one that Seal writes, and the newest that Open reads.
	Format int
	// LastCRCFormat is the last format, if any, in which the first line is
	// followed by the big-endian CRC-32 of the gob, and no SHA-256 ends the file.
	LastCRCFormat int
}

// Content is what a whole envelope holds.
type Content struct {
	// Format is from 1 to the kind's own. It tells which type to decode into.
	Format int
	// Gob is the encoded value.
	Gob []byte

	kind Kind
}

// maxFirstLine bounds how much of a file is searched for its format.
const maxFirstLine = 128

func (k Kind) firstLine() string { return k.Title + ", format %d\n" }

// Seal encodes a value in the kind's newest format.
func (k Kind) Seal(value any) ([]byte, error) {
	var body bytes.Buffer
	if err := gob.NewEncoder(&body).Encode(value); err != nil {
		return nil, fmt.Errorf("cannot encode the %s: %w", k.Noun, err)
	}
	return k.Wrap(k.Format, body.Bytes()), nil
}

// Wrap puts any bytes in the envelope of the given format. With it a fuzz test
// reaches the code behind the checksum.
func (k Kind) Wrap(format int, body []byte) []byte {
	data := fmt.Appendf(nil, k.firstLine(), format)
	if format <= k.LastCRCFormat {
		return append(binary.BigEndian.AppendUint32(data, crc32.ChecksumIEEE(body)), body...)
	}
	data = append(data, body...)
	sum := sha256.Sum256(data)
	return append(data, sum[:]...)
}

// Open checks the first line and the checksum. Its errors, like those of Seal
// and Decode, leave it to the caller to name the package.
func (k Kind) Open(data []byte) (Content, error) {
	c := Content{kind: k}
	start := data[:min(len(data), maxFirstLine)]
	line := start[:bytes.IndexByte(start, '\n')+1]
	if _, err := fmt.Sscanf(string(line), k.firstLine(), &c.Format); err != nil || c.Format < 1 {
		return Content{}, fmt.Errorf("this is not a saved %s, or it is cut off in its first line: give a file that Save wrote", k.Noun)
	}
	if c.Format > k.Format {
		return Content{}, fmt.Errorf("the saved %s has format %d, and this release reads up to %d: upgrade darwinlab", k.Noun, c.Format, k.Format)
	}
	var whole bool
	switch rest := data[len(line):]; {
	case c.Format <= k.LastCRCFormat && len(rest) >= crc32.Size:
		c.Gob = rest[crc32.Size:]
		whole = binary.BigEndian.Uint32(rest) == crc32.ChecksumIEEE(c.Gob)
	case c.Format > k.LastCRCFormat && len(rest) >= sha256.Size:
		end := len(data) - sha256.Size
		c.Gob = data[len(line):end]
		whole = sha256.Sum256(data[:end]) == [sha256.Size]byte(data[end:])
	}
	if !whole {
		return Content{}, k.Damaged()
	}
	return c, nil
}

// Damaged returns the error for a value that is not as it was saved.
func (k Kind) Damaged() error {
	return fmt.Errorf("the saved %s is cut off or damaged: restore the file, or save it again", k.Noun)
}

// Decode stores the content in the value that target points to. Give it maps
// that are not nil, or gob will size them by a count in the file.
func (c Content) Decode(target any) error {
	if err := gob.NewDecoder(bytes.NewReader(c.Gob)).Decode(target); err != nil {
		return fmt.Errorf("%w (%w)", c.kind.Damaged(), err)
	}
	return nil
}
