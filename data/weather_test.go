package data

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"
)

// A climate is the days of 2010 to 2013 at one station.
type climate struct {
	days       []time.Time
	rain, heat map[time.Time]float64
}

// newClimate draws a value for each day, or for each ISO week.
func newClimate(random *rand.Rand, weekly bool) climate {
	c := climate{rain: map[time.Time]float64{}, heat: map[time.Time]float64{}}
	var rain, heat float64
	for day := time.Date(2010, 1, 1, 0, 0, 0, 0, time.UTC); day.Year() < 2014; day = day.AddDate(0, 0, 1) {
		if !weekly || day.Weekday() == time.Monday || c.days == nil {
			rain, heat = 3*float64(random.IntN(9)), float64(random.IntN(400)-100)/10
		}
		c.days, c.rain[day], c.heat[day] = append(c.days, day), rain, heat
	}
	return c
}

// A weatherShape writes one of a climate's quantities, whose rows are sums or means.
type weatherShape struct {
	name, unit string // The unit is the longest time that one value covers.
	write      func(c climate, of map[time.Time]float64, summed bool) string
}

// rowsBy writes a row for each run of days that have the same time, as spell gives it.
func rowsBy(name, unit, header string, spell func(day time.Time) string) weatherShape {
	return weatherShape{name, unit, func(c climate, of map[time.Time]float64, summed bool) string {
		var text strings.Builder
		text.WriteString(header + ",x\n")
		for rest := c.days; len(rest) > 0; {
			n, sum := 0, 0.0
			for ; n < len(rest) && spell(rest[n]) == spell(rest[0]); n++ {
				sum += of[rest[n]]
			}
			if !summed {
				sum /= float64(n)
			}
			if unit != "week" || n == 7 {
				fmt.Fprintf(&text, "%s,%v\n", spell(rest[0]), sum)
			}
			rest = rest[n:]
		}
		return text.String()
	}}
}

// hoursBy writes a row for every third hour, or for each, in which the day's rain falls unevenly.
func hoursBy(name, header string, every int, spell func(day time.Time, hour int) string) weatherShape {
	return weatherShape{name, "day", func(c climate, of map[time.Time]float64, summed bool) string {
		var text strings.Builder
		text.WriteString(header + ",x\n")
		for _, day := range c.days {
			for hour := 0; hour < 24; hour += every {
				x := of[day]
				if summed {
					x *= map[int]float64{0: 0.25, 24 - every: 0.75}[hour]
				}
				fmt.Fprintf(&text, "%s,%v\n", spell(day, hour), x)
			}
		}
		return text.String()
	}}
}

// paddedBy writes 31 days for every month, with a filler for those that do not exist.
func paddedBy(name, header, filler string, write func(text *strings.Builder, year int, cell func(month, day int) string)) weatherShape {
	return weatherShape{name, "day", func(_ climate, of map[time.Time]float64, _ bool) string {
		var text strings.Builder
		text.WriteString(header)
		for year := 2010; year < 2014; year++ {
			write(&text, year, func(month, day int) string {
				if date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC); date.Day() == day {
					return fmt.Sprint(of[date])
				}
				return filler
			})
		}
		return text.String()
	}}
}

const monthNames = "Jan,Feb,Mar,Apr,May,Jun,Jul,Aug,Sep,Oct,Nov,Dec"

func numberedNames(stem string, n int) (names string) {
	for i := range n {
		names += fmt.Sprint(",", stem, i+1)
	}
	return names
}

func weatherShapes() (shapes []weatherShape) {
	in := func(layout string) func(time.Time) string {
		return func(d time.Time) string { return d.Format(layout) }
	}
	for _, layout := range []string{time.DateOnly, "02/01/2006", "1/2/06", "2.1.2006", "2-Jan-2006", "20060102", "2006-002", "2006002", "2006-01-02T09:00Z"} {
		shapes = append(shapes, rowsBy(layout, "day", "date", in(layout)))
	}
	for _, layout := range []string{"2006-01", "200601", "2006/01", "Jan 2006", "1/2006", "Jan-06"} {
		shapes = append(shapes, rowsBy(layout, "month", "date", in(layout)))
	}
	iso := func(format string) func(time.Time) string {
		return func(d time.Time) string {
			year, week := d.ISOWeek()
			return fmt.Sprintf(format, year, week, (int(d.Weekday())+6)%7+1)
		}
	}
	dayOfMonth := func(day, months int) func(time.Time) string {
		return func(d time.Time) string {
			return d.AddDate(0, 0, 1-d.Day()).AddDate(0, months, day-1).Format(time.DateOnly)
		}
	}
	long := func(text *strings.Builder, year int, cell func(month, day int) string) {
		for i := range 12 * 31 {
			fmt.Fprintf(text, "\n%d,%d,%d,%s", year, i/31+1, i%31+1, cell(i/31+1, i%31+1))
		}
	}
	wide := func(rows, columns int, at func(row, column int) (month, day int)) func(*strings.Builder, int, func(int, int) string) {
		return func(text *strings.Builder, year int, cell func(month, day int) string) {
			for row := range rows {
				fmt.Fprintf(text, "\n%d,%d", year, row+1)
				for column := range columns {
					text.WriteString("," + cell(at(row+1, column+1)))
				}
			}
		}
	}
	byMonth := wide(12, 31, func(row, column int) (int, int) { return row, column })
	byDay := wide(31, 12, func(row, column int) (int, int) { return column, row })
	months := rowsBy("year and month", "month", "year,month", in("2006,Jan"))
	across := func(header string) weatherShape {
		return weatherShape{header, "month", func(c climate, of map[time.Time]float64, summed bool) string {
			text := header
			for line := range strings.Lines(months.write(c, of, summed)) {
				cells := strings.Split(strings.TrimSpace(line), ",")
				if cells[1] == "Jan" {
					text += "\n" + cells[0]
				}
				if cells[0] != "year" {
					text += "," + cells[2]
				}
			}
			return text
		}}
	}
	return append(shapes, months, across("Year,"+monthNames), across("year"+numberedNames("", 12)),
		rowsBy("year, month and day", "day", "year,month,day", in("2006,1,2")),
		rowsBy("year and day of the year", "day", "year,doy", in("2006,002")),
		rowsBy("year and day", "day", "Year,Day", in("2006,__2")),
		rowsBy("ISO week dates", "day", "date", iso("%d-W%02d-%d")),
		rowsBy("year, week and day", "day", "year,week,weekday", iso("%d,%d,%d")),
		rowsBy("ISO weeks", "week", "date", iso("%[1]d-W%02[2]d")),
		rowsBy("year and week", "week", "year,week", iso("%[1]d,%[2]d")),
		rowsBy("weeks in digits", "week", "date", iso("%[1]d%02[2]d")),
		rowsBy("Mondays", "week", "date", func(d time.Time) string { return d.AddDate(0, 0, -(int(d.Weekday())+6)%7).Format(time.DateOnly) }),
		rowsBy("first of the month", "month", "date", dayOfMonth(1, 0)),
		rowsBy("middle of the month", "month", "date", dayOfMonth(15, 0)),
		rowsBy("last of the month", "month", "date", dayOfMonth(0, 1)),
		rowsBy("intervals", "month", "date", func(d time.Time) string { return dayOfMonth(1, 0)(d) + "/" + dayOfMonth(0, 1)(d) }),
		hoursBy("time stamps", "timestamp", 1, func(d time.Time, h int) string { return d.Add(time.Duration(h) * time.Hour).Format(time.DateTime) }),
		hoursBy("AM and PM", "date", 3, func(d time.Time, h int) string { return d.Add(time.Duration(h) * time.Hour).Format("1/2/2006 3:04 PM") }),
		hoursBy("date and time", "date,time", 3, func(d time.Time, h int) string { return fmt.Sprintf("%s,%02d:00", d.Format(time.DateOnly), h) }),
		hoursBy("hours in digits", "date", 3, func(d time.Time, h int) string { return fmt.Sprintf("%s%02d", d.Format("20060102"), h) }),
		hoursBy("hours that end at 24", "year,month,day,hour", 3, func(d time.Time, h int) string { return fmt.Sprint(d.Format("2006,1,2,"), h+3) }),
		hoursBy("a logger's 2400", "year,doy,hour", 3, func(d time.Time, h int) string { return fmt.Sprint(d.Format("2006,002,"), 100*(h+3)) }),
		paddedBy("31 rows a month", "year,month,day,x", "NA", long),
		paddedBy("31 rows a month, with a code", "year,month,day,x", "-99.9", long),
		paddedBy("a column a day", "year,month"+numberedNames("", 31), "", byMonth),
		paddedBy("a named column a day", "year,month"+numberedNames("d", 31), "-999", byMonth),
		paddedBy("days down and months across", "year,day,"+monthNames, "-999", byDay),
	)
}

// Each window is checked against a plain loop over the days. Weeks can give the days'
// numbers only if the weather is steady within them, and months only sums and means of whole months.
func TestEveryShapeOfWeatherGivesTheSameWindows(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes some seconds")
	}
	random := rand.New(rand.NewPCG(26, 1))
	climates := map[bool]climate{false: newClimate(random, false), true: newClimate(random, true)}
	for _, shape := range weatherShapes() {
		c := climates[shape.unit == "week"]
		for _, summaries := range [][]string{{"sum"}, {"mean", "min", "max"}} {
			of, summed := c.heat, summaries[0] == "sum"
			if summed {
				of = c.rain
			} else if shape.unit == "month" {
				summaries = summaries[:1]
			}
			frame := mustParse(t, shape.write(c, of, summed))
			columns := Columns{Joins: []Join{{Frame: frame}}, YearStart: time.Month(random.IntN(2) * 7)}
			var want [][]float64
			for i := range 4 {
				from := time.Date(2011, time.Month(1+random.IntN(12)), 1, 0, 0, 0, 0, time.UTC)
				to := from.AddDate(0, 1+random.IntN(6), 0)
				if shape.unit != "month" {
					from, to = from.AddDate(0, 0, random.IntN(14)), to.AddDate(0, 0, random.IntN(27))
				}
				summary, days := summaries[i%len(summaries)], from.Format("2 Jan..")+strings.Replace(to.AddDate(0, 0, -1).Format("2 Jan"), "28 Feb", "Feb", 1)
				if slices.Contains(frame.Names(), "x") {
					days = "x," + days
				}
				columns.Windows = append(columns.Windows, fmt.Sprintf("w%d=%s(%s)", i, summary, days))
				want = append(want, windowsByLoop(of, summary, from, to, columns.YearStart))
			}
			s, err := load("year,count\n2011,5\n2012,6\n", Format{}, columns)
			if err != nil {
				t.Errorf("%s: %v", shape.name, err)
				continue
			}
			first := slices.Index(s.Time, 2011)
			for i, got := range s.Covariates {
				if !floats.EqualApprox(got.Values[first:first+2], want[i], 1e-9) {
					t.Errorf("%s: %s is %v, want %v", shape.name, columns.Windows[i], got.Values[first:first+2], want[i])
				}
			}
		}
	}
}

// windowsByLoop summarises the days from one date up to another, moved to end in the years 2011 and 2012.
func windowsByLoop(of map[time.Time]float64, summary string, from, to time.Time, yearStart time.Month) (results []float64) {
	for year := 2011; year <= 2012; year++ {
		last := to.AddDate(0, 0, -1)
		shift := year - last.Year()
		if last.Month() < yearStart {
			shift++
		}
		var values []float64
		for day := from.AddDate(shift, 0, 0); day.Before(to.AddDate(shift, 0, 0)); day = day.AddDate(0, 0, 1) {
			values = append(values, of[day])
		}
		results = append(results, map[string]float64{
			"sum": floats.Sum(values), "mean": floats.Sum(values) / float64(len(values)), "min": floats.Min(values), "max": floats.Max(values),
		}[summary])
	}
	return results
}

// hourlyJoin returns a function that reads some years of hourly weather, and joins two windows to their counts.
func hourlyJoin(t testing.TB, years int) func() {
	var weather, counts strings.Builder
	weather.WriteString("date,rain,heat\n")
	counts.WriteString("year,count\n")
	for at, i := time.Date(1970, 1, 1, 0, 0, 0, 0, time.UTC), 0; at.Year() < 1970+years; at, i = at.Add(time.Hour), i+1 {
		fmt.Fprintf(&weather, "%s,%.1f,%.1f\n", at.Format("2006-01-02 15:04"), float64(i%17)/10, 10+15*math.Sin(float64(i)))
	}
	for year := range years {
		fmt.Fprintf(&counts, "%d,%d\n", 1970+year, 20+year%7)
	}
	return func() {
		frame, _ := Parse(strings.NewReader(weather.String()), Format{})
		columns := Columns{Joins: []Join{{Frame: frame}}, Windows: []string{"winter=sum(rain,Oct..Mar)", "spring=mean(heat,15 Mar..20 Apr)"}}
		if _, err := load(counts.String(), Format{}, columns); err != nil {
			t.Fatal(err)
		}
	}
}

func TestMemoryGrowsWithTheHours(t *testing.T) {
	if small, large := allocated(hourlyJoin(t, 2)), allocated(hourlyJoin(t, 10)); large > 6*small {
		t.Errorf("five times the hours took %d bytes, against %d", large, small)
	}
}

func BenchmarkHourlyWeather(b *testing.B) {
	for _, years := range []int{5, 50} {
		b.Run(fmt.Sprint(years, "years"), func(b *testing.B) {
			run := hourlyJoin(b, years)
			b.ReportAllocs()
			for b.Loop() {
				run()
			}
		})
	}
}
