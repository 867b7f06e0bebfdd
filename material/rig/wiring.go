package rig

import (
	"cmp"
	"slices"

	"example.org/materio/internal/alloc"
	"example.org/materio/material/circuit"
	"example.org/materio/signal"
)

// Wiring says what drives the electrodes, and what is measured.
type Wiring struct {
	// Drives has a waveform or nil for each electrode, or is nil. Each gets a random stream of its own from the
	// design's seed.
	Drives []signal.Shape
	// Resistances and Connections are like Drives, for the other controls of switched electrodes; see
	// [circuit.Control].
	Resistances, Connections []signal.Shape
	Inputs                   []Input
	// SwitchesIdle makes the inputs act on drives alone, as priming needs. The other controls take [Input.Idle].
	SwitchesIdle bool
	// ReadElectrodes makes the states what a lab can measure: the current of each ground or voltage source, and the
	// voltage of each probe or current source. Otherwise the states are the potentials of the wires.
	ReadElectrodes bool
	// Meters, if not nil, are what ReadElectrodes reads, in place of each electrode's [Rig.UsualMeters].
	Meters []Meter
	// Flawed lists the meters that have an offset or noise, in the states and in every block's signals. Their noise is
	// no part of a snapshot, and runs on whatever is restored.
	Flawed []FlawedMeter
	// ReadAtEnd reads the states as each row ends, once its input has acted. Fixed steps ignore it.
	ReadAtEnd bool
	// Wires is how many of the circuit's first nodes are wires; 0 means all.
	Wires int
}

// Shapes returns the waveforms of a control.
func (w *Wiring) Shapes(k circuit.Control) *[]signal.Shape {
	return [...]*[]signal.Shape{&w.Drives, &w.Resistances, &w.Connections}[k]
}

var controls = [...]circuit.Control{circuit.Drive, circuit.Resistance, circuit.Connected}

// Longest returns the rows of the longest waveform that ends, or 0.
func (w *Wiring) Longest(dt float64, adaptive bool) (longest int) {
	for _, shape := range slices.Concat(w.Drives, w.Resistances, w.Connections) {
		if rows := Rows(shape, dt, adaptive); rows != signal.Endless {
			longest = max(longest, rows)
		}
	}
	return longest
}

// Input adds Offset + Gain·input[Channel] to an electrode's drive, or to another of its controls. A Gain of 0 means 1.
type Input struct {
	Electrode, Channel int
	Control            circuit.Control
	Gain, Offset       float64
	Idle               float64 // the control's value while [Wiring.SwitchesIdle]
	Muted              bool    // sets the gain to 0, which Gain cannot express
}

// table returns the next rows of a control, from the inputs and the sampled waveforms. It is nil for a switch that has
// neither.
func (r *Rig) table(k circuit.Control, rows int, inputs []float64) []float64 {
	width, channels := len(r.design.Electrodes), r.Inputs()
	var table []float64
	var begun []bool // the columns that something has written
	begin := func() {
		r.tables[k], r.begun = alloc.Resize(r.tables[k], rows*width), alloc.Resize(r.begun, width)
		table, begun = r.tables[k], r.begun
		clear(table)
		clear(begun)
	}
	column := func(electrode int) []float64 {
		if begun == nil {
			begin()
		}
		begun[electrode] = true
		return table[min(electrode, len(table)):]
	}
	if k == circuit.Drive {
		begin()
	}
	for _, s := range r.samplers {
		if s.control == k {
			r.column = alloc.Resize(r.column, rows)
			s.sample(r.position, r.column)
			into := column(s.electrode)
			for row, value := range r.column {
				into[row*width] = value
			}
		}
	}
	for _, in := range r.Wiring.Inputs {
		if in.Control != k {
			continue
		}
		into := column(in.Electrode)
		for row := range rows {
			value := in.Offset
			if k != circuit.Drive && r.Wiring.SwitchesIdle {
				value = in.Idle
			} else if len(inputs) > 0 && !in.Muted {
				value += float64(cmp.Or(in.Gain, 1) * inputs[row*channels+in.Channel])
			}
			into[row*width] += value
		}
	}
	for electrode := 0; k == circuit.Connected && electrode < len(begun); electrode++ {
		for at := electrode; !begun[electrode] && at < len(table); at += width {
			table[at] = 1
		}
	}
	return table
}
