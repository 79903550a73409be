package timing

import (
	"strings"
	"testing"
	"time"

	"github.com/darwinlab/darwinlab/data/internal/tabletest"
)

func TestEachColumnDividesTheSpanBefore(t *testing.T) {
	for text, want := range map[string]string{
		"y,m / 2012,Feb":                    "2012-02-01 00:00:00 to 2012-03-01 00:00:00",
		"y,m,d,h / 2012,2,29,13":            "2012-02-29 13:00:00 to 2012-02-29 13:00:00",
		"y,doy / 2012,366":                  "2012-12-31 00:00:00 to 2013-01-01 00:00:00",
		"y,week / 2009,53":                  "2009-12-28 00:00:00 to 2010-01-04 00:00:00",
		"season,month / 2011/2012,1":        "2012-01-01 00:00:00 to 2012-02-01 00:00:00",
		"date,time / 2012-02-29,0.75":       "2012-02-29 18:00:00 to 2012-02-29 18:00:00",
		"month,day / 2012-02,29":            "2012-02-29 00:00:00 to 2012-03-01 00:00:00",
		"y,doy / 2011,366":                  `row 2, column "doy": there is no day 366`,
		"y,week / 2011,53":                  "2011 has no ISO week 53",
		"y,m / 11,2":                        "11 is not a year",
		"date,time,n / 2012-02-29,night,12": `"night" is not a time of day`,
	} {
		cells := tabletest.Of(t, text)
		c, err := Read(cells, cells.Names, Options{})
		got := ""
		if err != nil {
			got = err.Error()
		} else {
			got = c.Readings[0][0].Start.Format(time.DateTime) + " to " + c.Readings[0][0].End.Format(time.DateTime)
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s gave %s, want %s", text, got, want)
		}
	}
}

func TestAYearFindsTheColumnsThatDivideIt(t *testing.T) {
	for header, want := range map[string]string{
		"year,day,month,doy": "year month day", "year,week,doy,x": "year doy", "year,wk,day,hr": "year wk day hr",
		"yyyy,mm,x,hour": "yyyy mm", "year,mm,x,y": "year",
	} {
		cells := tabletest.Of(t, header+" / 2011,1,1,1")
		if got := strings.Join(WithHour(cells, Finer(cells, cells.Names[0])), " "); got != want {
			t.Errorf("%s gave %s, want %s", header, got, want)
		}
	}
}
