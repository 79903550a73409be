package data

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/darwinlab/darwinlab/darwinfit/pedigree"
)

func tableOf(t *testing.T, name, file string) *Table {
	t.Helper()
	return &Table{Name: name, Frame: mustParse(t, file)}
}

func TestPedigreesAsTheyCome(t *testing.T) {
	want, err := pedigree.New([]pedigree.Parentage{{ID: "3", Mother: "1", Father: "2"}, {ID: "4", Mother: "3", Father: "3"}, {ID: "5", Mother: "4"}})
	if err != nil {
		t.Fatal(err)
	}
	records := tableOf(t, "records", "id,mass / 4,10 / 5,11")
	for _, file := range []string{
		"id,mother,father / 1,NA,NA / 2,NA,NA / 3,1,2 / 4,3,3 / 5,4,NA",
		"animal,sire,dam / 5,*,4 / 4,3,3 / 3,2,1",
		"ring,Dam,Sire,cohort / 1,0,0,1990 / 3,1.0,2.0,1991 / 4,3.0,3.0,1992 / 5,4.0,,1993",
		"id;mother;father / 5;4;unknown / 3;1;? / 3;;2 / 4;3;3",
	} {
		got, _, err := records.Relatives(Columns{Traits: []string{"mass"}, Pedigree: tableOf(t, "parents", file)})
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s gives %v (%v), want %v", file, got, err, want)
		}
	}

	// The rows that Where leaves out still give their parents.
	own := tableOf(t, "records", "year,id,mum,dad,sex,age,mass / 2001,3,1,2,m,1,9 / 2002,4,3,3,f,1,10 / 2003,4,3,3,f,2,NA / 2003,5,4,0,f,3,11")
	got, all, err := own.Relatives(Columns{Traits: []string{"mass"}, Mother: "mum", Father: "dad", Adjust: []string{"age", "age:levels", "sex"},
		Where: map[string][]string{"sex": {"f"}}})
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %v (%v), want %v", got, err, want)
	}
	adjust := []pedigree.Adjustment{{Name: "age", Values: []float64{1, 2, 3}}, {Name: "age", Labels: []string{"1", "2", "3"}}, {Name: "sex", Labels: []string{"f", "f", "f"}}}
	if r := all[0]; !slices.Equal(r.ID, []string{"4", "4", "5"}) || !slices.Equal(r.Time, []float64{2002, 2003, 2003}) || !reflect.DeepEqual(r.Adjust, adjust) {
		t.Errorf("the records are %+v", r)
	}
}

func TestFaultsInPedigrees(t *testing.T) {
	records := tableOf(t, "records", "id,mass,age / a,10,1 / b,11,2 / c,9,3 / d,9,4x")
	for file, want := range map[string][]string{
		"id,mother,father / a,b,NA / x,NA,NA / b,NA,c / c,a,NA": {"parents: rows 2, 4, 5", "loop"},
		"id,mother,father / a,b,c / b,NA,NA / a,d,c":            {"parents: rows 2, 4", "two mothers"},
		"id,mother,father / a,b,#REF!":                          {`row 2, column "father"`, "spreadsheet"},
		"id,mother,male / a,b,c":                                {"--father", `"male"`},
	} {
		_, _, err := records.Relatives(Columns{Traits: []string{"mass"}, Pedigree: tableOf(t, "parents", file)})
		expectError(t, err, want...)
	}
	coded := Columns{Traits: []string{"mass"}, Pedigree: tableOf(t, "parents", "id,mother,father / a,-9,-9 / b,a,-9")}
	if _, all, err := records.Relatives(coded); err != nil || !strings.Contains(strings.Join(all[0].Notes, ""), "--na -9") {
		t.Errorf("a code for an unknown parent gave %v (%v)", all, err)
	}
	coded.Adjust = []string{"age"}
	_, _, err := records.Relatives(coded)
	expectError(t, err, `row 5, column "age"`, "age:levels")
}

func TestAWordForAnUnknownParentIsDoubted(t *testing.T) {
	records := tableOf(t, "records", "id,mass / y1,10 / y2,11")
	// A few sires with large families are a usual design.
	for sires, doubted := range map[int]bool{3: false, 40: true} {
		file := "id,dam,sire"
		for i := range 120 {
			sire := fmt.Sprint("s", i/2%sires)
			if i%2 == 0 {
				sire = "unringed"
			}
			file += fmt.Sprintf(" / y%d,d%d,%s", i, i/4, sire)
		}
		_, all, err := records.Relatives(Columns{Traits: []string{"mass"}, Pedigree: tableOf(t, "parents", file)})
		if err != nil || strings.Contains(strings.Join(all[0].Notes, ""), "--na") != doubted {
			t.Errorf("%d sires gave %v (%v)", sires, all, err)
		}
	}
}
