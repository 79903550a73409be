package data

import (
	"strings"
	"testing"
)

func TestClassesOfIndividuals(t *testing.T) {
	// 2001 and 2004 have no young, 2003 no survey, and 2005 no lengths.
	const fish = "year,mm\n2001,90\n2002,75\n2002,60\n2002,74.9\n2004,120\n2005,NA\n2005,80\n"
	s := mustLoad(t, fish, Format{}, Columns{Individuals: true, Class: "mm:75"})
	expect(t, s.Classes, "[under 75 75+]")
	expect(t, s.Time, "[2001 2002 2004 2005 2001 2002 2004 2005]")
	expect(t, s.Density, "[0 2 0 NaN 1 1 1 NaN]")

	var saved strings.Builder
	if err := WriteCSV(&saved, Frame(s)); err != nil {
		t.Fatal(err)
	}
	again := mustLoad(t, saved.String(), Format{}, Columns{Class: "class"})
	expect(t, again.Classes, "[under 75 75+]")
	expect(t, again.Density, "[0 2 0 NaN 1 1 1 NaN]")
}

func TestOrderOfClasses(t *testing.T) {
	for _, c := range []struct{ first, second, class, want string }{
		{"Adults", "lambs", "stage", "[lambs Adults]"},
		{"10+", "2", "stage", "[2 10+]"},
		{"big", "small", "stage:small,big", "[small big]"},
		{"small", "big", "stage", "[small big]"},
	} {
		table := "year,stage,count\n2001," + c.first + ",5\n2001," + c.second + ",6\n"
		expect(t, mustLoad(t, table, Format{}, Columns{Class: c.class}).Classes, c.want)
	}
	wide := mustLoad(t, "year,z,a\n2001,0,2\n2002,,4\n", Format{}, Columns{Wide: []string{"z", "a"}, Class: "stage"})
	expect(t, wide.Classes, "[z a]")
	expect(t, wide.Density, "[0 2 NaN 4]")
}

func TestClassesThatAreRefused(t *testing.T) {
	const table = "year,stage,age,n,m\n2001,x,1,5,1\n2001,y,3,5,1\n2001,y,3,5,1\n"
	for want, c := range map[string]Columns{
		"which class is the youngest":  {Individuals: true, Class: "stage"},
		`"y" is not among the classes`: {Individuals: true, Class: "stage:x,z"},
		`in the class "9+"`:            {Individuals: true, Class: "age:2,9"},
		"do not rise":                  {Individuals: true, Class: "age:2,2"},
		"limit of 8":                   {Individuals: true, Class: "age:1,2,3,4,5,6,7,8,9"},
		"same in every class":          {Individuals: true, Class: "age:2", Density: "n"},
		"which class was removed":      {Wide: []string{"n", "m"}, Class: "class", Removals: "age"},
	} {
		_, err := load(table, Format{}, c)
		expectError(t, err, want)
	}
}
