package table

import (
	"math"
	"slices"
	"strings"
	"time"

	"example.org/materio/fault"
	"example.org/materio/internal/table/label"
	"example.org/materio/internal/table/scalar"
)

// TimeName returns the name of the time column, or "" if there is none.
func (t *Table) TimeName() string {
	if t.time == NoTime {
		return ""
	}
	if t.time != "" {
		return t.time
	}
	for _, name := range label.TimeNames {
		for _, c := range t.byKey[name] {
			if c.Unit.Base == "s" || c.Unit.Base == "" && c.parts <= 1 &&
				(c.Bare != "T" || c.Full == "T" && increasesEvenly(c)) {
				return c.Full
			}
		}
	}
	// Instruments have their own names for it. A column must increase to count, since "pulse time" may be a setting.
	for _, c := range t.columns {
		if !c.Unnamed && c.parts <= 1 && (c.Unit.Base == "s" || c.Unit.Base == "" && label.MentionsTime(c.Bare)) &&
			t.Increases(c.Full) {
			return c.Full
		}
	}
	return ""
}

// Increases reports whether a column never falls, and rises in most rows, as time does. Gaps do not count.
func (t *Table) Increases(name string) bool {
	values, err := t.view(keepGaps, name)
	values = slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	return err == nil && len(values) > 1 && slices.IsSorted(values) && 2*len(slices.Compact(values)) > t.rows
}

// increasesEvenly reports whether a column increases evenly, which distinguishes a time called T from a temperature.
func increasesEvenly(c *column) bool {
	if c.parts > 0 {
		c = c.part(0)
	}
	found, err := c.numbers()
	step, even := Step(found.values)
	return err == nil && even && step > 0
}

// Time returns the time of each row in seconds, or nil if the table has neither a time column nor a stated step.
// It never runs backwards.
func (t *Table) Time() ([]float64, error) {
	time, err := t.Clock()
	for row := 1; row < len(time); row++ {
		if time[row] < time[row-1] {
			return nil, t.cellError(row, t.TimeName(), "time runs backwards, from %g s to %g s; "+
				"sort the rows, or keep one run per file", time[row-1], time[row])
		}
	}
	return time, err
}

// Clock is [Table.Time] without the check that it runs forwards.
func (t *Table) Clock() ([]float64, error) {
	if t.runs != nil {
		return t.joinedTime()
	}
	name := t.TimeName()
	if name == "" && t.step == 0 {
		return nil, nil
	}
	if name == "" {
		time := make([]float64, t.rows)
		for row := range time {
			time[row] = float64(row) * t.step
		}
		return time, nil
	}
	time, err := t.timeColumn(name)
	if step, _ := Step(time); err == nil && t.step > 0 && math.Abs(step/t.step-1) > 0.01 {
		return nil, fault.Inputf("%s has the time column %q, with rows %.3g s apart, but --step is %g; "+
			"leave out --step, or add --time %s", t.Path, name, step, t.step, NoTime)
	}
	return time, err
}

func (t *Table) timeColumn(name string) ([]float64, error) {
	time, err := t.Column(name)
	if stamps := t.datesWithClocks(name); stamps != nil {
		time, err = t.elapsed(name, stamps)
	}
	if err != nil {
		return nil, err
	}
	// Spreadsheets count days from 1900, and a date that has lost its format shows that count.
	if k := label.Key(name); (strings.Contains(k, "date") || strings.Contains(k, "stamp")) && label.IsTimeName(name) &&
		t.Unit(name) == "" && time[0] > 30000 && time[0] < 60000 {
		return nil, t.cellError(0, name, "%v may be seconds, or a spreadsheet's count of days; "+
			"add (s) or (d) to the header", time[0])
	}
	// As seconds since 1970, this would be thousands of years ahead.
	if t.Unit(name) == "" && time[0] > 1e11 {
		return nil, t.cellError(0, name, "%.0f is too large for seconds; add its unit, such as (ms), to the header, "+
			"or give --unit", time[0])
	}
	return time, nil
}

// datesWithClocks joins a column of dates to one of times of day, or returns nil if the table has no such pair.
func (t *Table) datesWithClocks(name string) []string {
	dates, _ := t.Labels("date")
	if len(dates) == 0 {
		return nil
	}
	clocks, _ := t.Labels(name)
	if len(clocks) != len(dates) {
		return nil
	}
	for row := range dates {
		dates[row] += " " + clocks[row]
	}
	if _, ok := scalar.ParseStamp(dates[0]); !ok {
		return nil
	}
	return dates
}

// Step returns the mean interval between samples, and whether they are evenly spaced. It allows jitter of about a third
// of the interval, and timestamps so coarse that several samples share one, but not a missing sample.
func Step(time []float64) (step float64, even bool) {
	if len(time) < 2 {
		return 0, true
	}
	step = (time[len(time)-1] - time[0]) / float64(len(time)-1)
	shortest, longest, drift, repeats := math.Inf(1), 0.0, 0.0, false
	for k := 1; k < len(time); k++ {
		if interval := time[k] - time[k-1]; interval == 0 {
			repeats = true
		} else if !(interval >= shortest && interval <= longest) { // seldom, and min and max are slow
			shortest, longest = min(shortest, interval), max(longest, interval)
		}
		if off := math.Abs(time[k] - time[0] - float64(k)*step); !(off <= drift) {
			drift = max(drift, off)
		}
	}
	if repeats { // coarse timestamps must advance by one tick at a time
		return step, step > 0 && longest < 1.01*shortest && drift <= longest
	}
	const jitter = 0.35
	return step, shortest >= (1-jitter)*step && longest <= (1+jitter)*step && drift <= step/2
}

// elapsed converts timestamps to seconds since the first. A date such as 01/02/2024 is rejected as ambiguous only if
// the order of day and month changes the result.
func (t *Table) elapsed(name string, stamps []string) ([]float64, error) {
	for len(stamps) > 0 && stamps[len(stamps)-1] == "" {
		stamps = stamps[:len(stamps)-1]
	}
	var first, previous scalar.Moment
	var days time.Duration
	readings, possible := [2][]float64{}, [2]bool{true, true}
	for row, text := range stamps {
		m, ok := scalar.ParseStamp(text)
		if row == 0 {
			first, previous = m, m
		}
		if m.Short {
			return nil, t.cellError(row, name, "%q may be hours and minutes, or minutes and seconds; "+
				"write it as hh:mm:ss", text)
		}
		if !m.Dated && previous.Clock > 18*time.Hour && m.Clock < 6*time.Hour {
			days += 24 * time.Hour
		}
		for order, midnight := range m.Midnight {
			possible[order] = possible[order] && (!m.Dated || !midnight.IsZero())
			readings[order] = append(readings[order],
				float64(midnight.Sub(first.Midnight[order])+days+m.Clock-first.Clock)/1e9)
		}
		if !ok || m.Dated != first.Dated || possible == [2]bool{} {
			return nil, t.cellError(row, name, "%.40q is not a date or time like those above it; "+
				"write it as 2024-01-31 13:45:00", text)
		}
		previous = m
	}
	if possible[0] && possible[1] {
		for row, seconds := range readings[0] {
			if seconds != readings[1][row] {
				return nil, t.cellError(row, name, "%q may have the day or the month first; write dates as 2024-01-31",
					stamps[row])
			}
		}
	}
	return readings[slices.Index(possible[:], true)], nil
}
