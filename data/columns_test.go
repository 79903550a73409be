package data_test

import (
	"strings"
	"testing"

	"github.com/darwinlab/darwinlab/data"
)

func TestUnusedColumnsGetTheirFlags(t *testing.T) {
	const table = "year,count,mass,Mass SD,age\n2001,5,20,2,1\n2002,6,21,2,1\n2003,7,19,3,1\n2004,5,20,2,1\n"
	for wanted, sds := range map[bool][]string{true: nil, false: {"Mass SD"}} {
		s, err := data.ParseSeries(strings.NewReader(table), data.Format{}, data.Columns{Traits: []string{"mass"}, TraitSDs: sds})
		if notes := strings.Join(s.Notes, " "); err != nil || strings.Contains(notes, `--trait-sd "Mass SD"`) != wanted || !strings.Contains(notes, `--class "age"`) {
			t.Errorf("with the sds %q the notes are %q (%v)", sds, notes, err)
		}
	}
}
