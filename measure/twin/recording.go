package twin

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"example.org/materio/fault"
	"example.org/materio/internal/table"
)

// Recording holds the readings of several electrodes, with a row for each time.
type Recording struct {
	Time       []float64 // of each reading, in s
	Electrodes []Electrode
}

// Electrode holds the readings of one contact, with NaN for a gap. A floating electrode has no Current.
// One with no Voltage is grounded.
type Electrode struct {
	Name             string
	Voltage, Current []float64
}

// Role is how an electrode was connected.
type Role string

// The roles. The twin predicts the voltage of a floating electrode, and the current of the others.
const (
	Driven   Role = "driven"
	Grounded Role = "grounded"
	Floating Role = "floating"
)

// The limits of a recording.
const (
	MinRows       = 200
	MaxElectrodes = 64
	maxRunRows    = 50_000_000
)

// data is a recording that is ready to be fitted. Each electrode has one predicted signal, its channel.
// Tables have a column for each electrode.
type data struct {
	Setup
	width, rows int
	washout     int       // the first rows, in which the capacitors are still charging; they are not judged
	train       int       // the rows before this one are fitted
	measured    []float64 // the channels, with currents positive into the network, and NaN for a gap
	scale       []float64 // each channel's deviation over the training rows; 0 if there is nothing to fit
	ohms        float64   // the series resistor, or a first guess at it
	ohmsKnown   bool
	notes       []string
}

func prepare(r Recording, o Options) (*data, error) {
	d := &data{rows: len(r.Time), ohms: o.Resistance, ohmsKnown: o.Resistance > 0}
	if d.rows < MinRows {
		return nil, fault.Inputf("the recording has %d rows; a twin needs at least %d", d.rows, MinRows)
	}
	d.train = int(math.Round(o.Train * float64(d.rows)))
	d.washout = min(d.train*15/100, 400)
	var electrodes []Electrode
	for _, e := range r.Electrodes {
		if e.Voltage != nil && len(e.Voltage) != d.rows || e.Current != nil && len(e.Current) != d.rows {
			return nil, fault.Inputf("electrode %s does not have a reading for each of the %d times; "+
				"mark its gaps with NaN", e.Name, d.rows)
		}
		if len(present(e.Voltage))+len(present(e.Current)) == 0 {
			d.note("Electrode %s has no readings, and is left out.", e.Name)
			continue
		}
		electrodes = append(electrodes, e)
	}
	if d.width = len(electrodes); d.width < 2 || d.width > MaxElectrodes {
		return nil, fault.Inputf("the recording has %d electrodes; a twin takes from 2 to %d, with the grounded ones",
			d.width, MaxElectrodes)
	}
	if err := d.setClock(r.Time); err != nil {
		return nil, err
	}
	if err := d.setRoles(electrodes); err != nil {
		return nil, err
	}
	d.setChannels(electrodes)
	if !slices.ContainsFunc(d.withRole(Driven, Grounded), func(i int) bool { return d.scale[i] > 0 }) {
		return nil, fault.Inputf("no current changes in the training rows; record the current of a driven electrode")
	}
	return d, nil
}

func (d *data) note(format string, args ...any) {
	d.notes = append(d.notes, fmt.Sprintf(format, args...))
}

// setClock puts the readings on the rows of a run. Uneven times are rounded to a tenth of the usual interval.
func (d *data) setClock(time []float64) error {
	if len(present(time)) < d.rows || !slices.IsSorted(time) || time[0] == time[d.rows-1] {
		return fault.Inputf("the times must rise from row to row; mend them, or give the step between rows")
	}
	step, even := table.Step(time)
	d.Interval, d.Dt, d.Row = step, step, make([]int, d.rows)
	if !even {
		var intervals []float64
		for k := 1; k < d.rows; k++ {
			if time[k] > time[k-1] {
				intervals = append(intervals, time[k]-time[k-1])
			}
		}
		d.Interval = quantile(intervals, 0.5)
		if d.Dt = d.Interval / 10; (time[d.rows-1]-time[0])/d.Dt > maxRunRows {
			return fault.Inputf("the recording pauses for millions of its usual intervals; cut it at the pause")
		}
	}
	for k := 1; k < d.rows; k++ {
		if d.Row[k] = k; !even {
			d.Row[k] = max(d.Row[k-1]+1, int(math.Round((time[k]-time[0])/d.Dt)))
		}
	}
	return nil
}

func (d *data) setRoles(electrodes []Electrode) error {
	const (
		noCurrent = 1e-9 // of the largest: a simulated probe has a column of zeros
		noVoltage = 0.01 // of the largest drive: what a meter shows on a ground
	)
	var largestCurrent, largestDrive, largestSwing float64
	for _, e := range electrodes {
		largestCurrent = max(largestCurrent, rms(e.Current))
	}
	floats := func(e Electrode) bool { return rms(e.Current) <= noCurrent*largestCurrent }
	for _, e := range electrodes {
		if !floats(e) {
			largestDrive, largestSwing = max(largestDrive, rms(e.Voltage)), max(largestSwing, deviation(e.Voltage))
		}
	}
	for _, e := range electrodes {
		role := Driven
		if floats(e) && (rms(e.Voltage) > 0 || len(present(e.Voltage)) == 0) {
			role = Floating
		} else if rms(e.Voltage) <= noVoltage*largestDrive && deviation(e.Voltage) <= noVoltage*largestSwing {
			role = Grounded
		}
		d.Names, d.Roles = append(d.Names, e.Name), append(d.Roles, role)
	}
	switch {
	case largestSwing <= 1e-12*largestDrive:
		return fault.Inputf("no electrode has both a current and a voltage that changes; " +
			"record both for each driven electrode")
	case len(d.withRole(Driven, Grounded)) < 2:
		return fault.Inputf("only electrode %s carries a current; add the grounded electrode, as a voltage column of "+
			"zeros if it was not recorded", d.Names[d.withRole(Driven)[0]])
	}
	return nil
}

func (d *data) setChannels(electrodes []Electrode) {
	d.Drive, d.measured = make([]float64, d.rows*d.width), slices.Repeat([]float64{math.NaN()}, d.rows*d.width)
	var interrupted []string
	for i, e := range electrodes {
		channel := e.Current
		if d.Roles[i] == Floating {
			channel = e.Voltage
		} else if n := len(present(channel)); n > 0 && n < d.rows ||
			d.Roles[i] == Driven && len(present(e.Voltage)) < d.rows {
			interrupted = append(interrupted, e.Name)
		}
		for k, x := range channel {
			if isFinite(x) {
				d.measured[k*d.width+i] = x
			}
		}
		if d.Roles[i] == Driven {
			for k, x := range held(e.Voltage) {
				d.Drive[k*d.width+i] = x
			}
		}
	}
	if interrupted != nil {
		d.note("These electrodes have gaps in some rows: %s. They count as driven throughout, at their last "+
			"recorded voltage, so a row in which one floats is not free-running. Gaps are not scored.",
			strings.Join(interrupted, ", "))
	}
	d.setSigns()
	for i := range d.width {
		d.scale = append(d.scale, deviation(d.column(d.measured, i, d.washout, d.train)))
	}
}

// setSigns turns the currents so that the network takes up power. Beside a single source, each ground's meter is
// judged on its own.
func (d *data) setSigns() {
	power := func(source, meter int) (sum float64) {
		for k := range d.train {
			if p := d.Drive[k*d.width+source] * d.measured[k*d.width+meter]; isFinite(p) {
				sum += p
			}
		}
		return sum
	}
	sources, total := d.withRole(Driven), 0.0
	for _, i := range sources {
		total += power(i, i)
	}
	var reversed []string
	for i, role := range d.Roles {
		turn := role != Floating && total < 0
		if role == Grounded && len(sources) == 1 {
			turn = power(sources[0], i) > 0
		}
		if d.Sign = append(d.Sign, 1); turn {
			d.Sign[i], reversed = -1, append(reversed, d.Names[i])
			for k := range d.rows {
				d.measured[k*d.width+i] *= -1
			}
		}
	}
	if reversed != nil {
		d.note("The currents of %s were recorded as positive out of the chip. A run has the opposite sign.",
			strings.Join(reversed, ", "))
	}
}

// column copies some rows of one electrode's column.
func (d *data) column(values []float64, i, first, end int) []float64 {
	column := make([]float64, end-first)
	for k := range column {
		column[k] = values[(first+k)*d.width+i]
	}
	return column
}

// mean, deviation and rms skip gaps, and give 0 for no values.
func mean(values []float64) float64 {
	if values = present(values); len(values) == 0 {
		return 0
	}
	return stat.Mean(values, nil)
}

func deviation(values []float64) float64 {
	if values = present(values); len(values) == 0 || slices.Min(values) == slices.Max(values) {
		return 0
	}
	return stat.PopStdDev(values, nil)
}

func rms(values []float64) float64 { return math.Hypot(mean(values), deviation(values)) }

func quantile(values []float64, p float64) float64 {
	return stat.Quantile(p, stat.Empirical, slices.Sorted(slices.Values(values)), nil)
}
