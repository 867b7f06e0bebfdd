// Package iv reads the time, voltage and current of a two-terminal device from the files that instruments save.
package iv

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.org/materio/fault"
	"example.org/materio/internal/table"
	"example.org/materio/internal/table/label"
)

// Layout states what would otherwise be guessed about a file. The zero value guesses everything.
type Layout struct {
	table.Layout
	Voltage, Current string  // columns
	Reference        string  // the column with the other terminal's voltage, which is subtracted, or NoReference
	Shunt            float64 // in ohms, if Current is the voltage across such a resistor in series
	Sign             string  // how the current was recorded: Signed, Magnitude or Reversed
	KeepGaps         bool    // a gap in the current is NaN, and not an error
}

// The special values of a [Layout].
const (
	NoReference = "none"
	Signed      = "signed" // positive into the driven terminal
	Magnitude   = "magnitude"
	Reversed    = "reversed"
)

// Recording is one run, in seconds, volts across the device and amperes into its driven terminal.
type Recording struct {
	Name                   string // a path that reads this run alone
	Time, Voltage, Current []float64
	Notes                  []string // what was guessed or changed, in sentences for the user
}

// Read returns a recording for each file of a folder, sheet of a workbook or block of a tagged file, or one for all if
// Join is set.
func (l Layout) Read(path string) ([]Recording, error) {
	if !(l.Shunt >= 0) || math.IsInf(l.Shunt, 0) {
		return nil, fault.Inputf("--shunt is %v; give its resistance in ohms, above 0", l.Shunt)
	}
	if !slices.Contains([]string{"", Signed, Magnitude, Reversed}, l.Sign) {
		return nil, fault.Inputf("--sign is %q; give %s, %s or %s", l.Sign, Signed, Magnitude, Reversed)
	}
	runs, err := l.runs(path)
	if err != nil {
		return nil, err
	}
	recordings := make([]Recording, len(runs))
	for i, run := range runs {
		if recordings[i], err = l.recording(run); err != nil {
			return nil, err
		}
	}
	return recordings, nil
}

func (l Layout) runs(path string) ([]*table.Table, error) {
	if l.Join == "" {
		return l.ReadRuns(path)
	}
	joined, err := l.Layout.Read(path)
	return []*table.Table{joined}, err
}

func (l Layout) recording(t *table.Table) (r Recording, err error) {
	r.Name = t.Path
	names, err := l.chooseColumns(t)
	if err != nil {
		return r, err
	}
	if err := r.readTime(t, names); err != nil {
		return r, err
	}
	if err := r.readValues(t, l, names); err != nil {
		return r, err
	}
	if len(r.Time) != len(r.Voltage) {
		return r, fault.Inputf("%s has %d times but %d voltages; cut the columns to one length", t.Path, len(r.Time),
			len(r.Voltage))
	}
	r.dropRepeatedRows()
	// If the timestamps are so coarse that several samples share one, assume a constant sampling rate.
	if _, even := table.Step(r.Time); even && len(slices.Compact(slices.Clone(r.Time))) < len(r.Time) {
		floats.Span(r.Time, r.Time[0], r.Time[len(r.Time)-1])
	}
	r.restoreSign(l.Sign)
	return r, nil
}

func (r *Recording) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

func (r *Recording) readTime(t *table.Table, names columns) (err error) {
	if r.Time, err = t.Time(); err != nil || r.Time != nil {
		return err
	}
	cure := "name it with --time COLUMN"
	for _, name := range t.Names() {
		if label.MentionsTime(name) || t.Unit(name) == "s" {
			if _, err := t.Column(name); err != nil {
				return fmt.Errorf("%w; or give the seconds between rows with --step", err)
			}
		}
		if name != t.Listed(names.voltage) && name != t.Listed(names.current) && t.Increases(name) {
			cure = fmt.Sprintf("if %q is the time, name it with --time", name)
		}
	}
	return fault.Inputf("%s has no time column; %s, or give the seconds between rows with --step", t.Path, cure)
}

func (r *Recording) readValues(t *table.Table, l Layout, names columns) error {
	// A blank in place of the last currents is refused too, since the lengths then differ.
	read := t.Columns
	if l.KeepGaps {
		read = t.WithGaps
	}
	voltages := []string{names.voltage}
	if names.reference != "" {
		voltages = append(voltages, names.reference)
	}
	values, err := t.Columns(voltages...)
	if err != nil {
		return err
	}
	for i, name := range voltages {
		if err := refuseSentinels(t, name, values[i]); err != nil {
			return err
		}
	}
	if r.Voltage = values[0]; len(values) > 1 {
		floats.Sub(r.Voltage, values[1])
	}
	if values, err = read(names.current, names.voltage); err != nil {
		return err
	}
	if r.Current = values[0][:len(r.Voltage)]; t.IsEmpty(names.current) {
		return fault.Inputf("%s: column %q holds no readings; name another with --current", t.Path, names.current)
	}
	if err := r.blankSentinels(t, names.current, l.KeepGaps); err != nil {
		return err
	}
	if l.Shunt > 0 {
		floats.Scale(1/l.Shunt, r.Current)
	}
	if names.reference != "" {
		r.note("The voltage is column %q minus column %q, and the current is from column %q.", names.voltage,
			names.reference, names.current)
	} else if names.guessed {
		r.note("The voltage is column %q and the current is column %q.", names.voltage, names.current)
	}
	// No device of this kind carries an ampere, so such numbers are in a smaller unit.
	if peak := peak(r.Current); peak > 1 && t.Unit(names.current) == "" {
		r.note("Column %q names no unit, so its peak was read as %.3g A. If it is in µA, give --unit '%[1]s=uA'.",
			names.current, peak)
	}
	if peak := peak(r.Voltage); peak > 200 && t.Unit(names.voltage) == "" {
		r.note("Column %q names no unit, so its peak was read as %.4g V. If it is in mV, give --unit '%[1]s=mV'.",
			names.voltage, peak)
	}
	return nil
}

// peak returns the largest magnitude among values, whatever their gaps.
func peak(values []float64) (largest float64) {
	for _, value := range values {
		if math.Abs(value) > largest {
			largest = math.Abs(value)
		}
	}
	return largest
}

// dropRepeatedRows keeps once a row that ends one sweep and begins the next. Under a coarse clock, rows are equal by
// chance, so a repeat counts only if the clock tells nearly all other rows apart.
func (r *Recording) dropRepeatedRows() {
	rows, kept := len(r.Time), 0
	if 10*len(slices.Compact(slices.Clone(r.Time))) < 9*rows {
		return
	}
	for i := range rows {
		if last := kept - 1; i == 0 || r.Time[i] != r.Time[last] || r.Voltage[i] != r.Voltage[last] ||
			r.Current[i] != r.Current[last] {
			r.Time[kept], r.Voltage[kept], r.Current[kept] = r.Time[i], r.Voltage[i], r.Current[i]
			kept++
		}
	}
	r.Time, r.Voltage, r.Current = r.Time[:kept], r.Voltage[:kept], r.Current[:kept]
}
