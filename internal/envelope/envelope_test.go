package envelope_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/darwinlab/darwinlab/internal/envelope"
)

var note = envelope.Kind{Title: "test note", Noun: "note", Format: 2, LastCRCFormat: 1}

func Example() {
	data, _ := note.Seal("hello")
	content, _ := note.Open(data)
	var text string
	err := content.Decode(&text)
	fmt.Println(content.Format, text, err)
	// Output: 2 hello <nil>
}

// 0xCBF43926 is the published CRC-32 of "123456789".
func TestTheOlderChecksum(t *testing.T) {
	data := []byte("test note, format 1\n\xcb\xf4\x39\x26123456789")
	if c, err := note.Open(data); err != nil || c.Format != 1 || string(c.Gob) != "123456789" || !bytes.Equal(note.Wrap(1, c.Gob), data) {
		t.Errorf("got %+v, error %v", c, err)
	}
}

func TestEveryCutAndEveryFlippedBitIsRefused(t *testing.T) {
	for format := 1; format <= note.Format; format++ {
		whole := note.Wrap(format, []byte("some bytes\nand more"))
		for at := range whole {
			if _, err := note.Open(whole[:at]); err == nil {
				t.Errorf("format %d: opened the first %d bytes", format, at)
			}
			for bit := range 8 {
				flipped := slices.Clone(whole)
				flipped[at] ^= 1 << bit
				if _, err := note.Open(flipped); err == nil {
					t.Errorf("format %d: opened with bit %d of byte %d flipped", format, bit, at)
				}
			}
		}
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	for want, data := range map[string][]byte{
		"not a saved note":   []byte("year,count\n"),
		"give a file":        note.Wrap(0, nil),
		"upgrade darwinlab":  note.Wrap(3, nil),
		"cut off or damaged": note.Wrap(2, []byte("no gob")),
	} {
		c, err := note.Open(data)
		if err == nil {
			err = c.Decode(new(string))
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want %q", err, want)
		}
	}
}
