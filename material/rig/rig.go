// Package rig connects a circuit to signal sources and meters, so that it can be used as a reservoir.
package rig

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"example.org/materio/fault"
	"example.org/materio/internal/alloc"
	"example.org/materio/material/circuit"
	"example.org/materio/random"
	"example.org/materio/reservoir"
	"example.org/materio/signal"
)

// Rig is a circuit with its wiring. It implements [reservoir.Reservoir].
type Rig struct {
	Circuit   *circuit.Circuit
	Wiring    Wiring
	design    circuit.Design
	samplers  []sampler          // the waveforms that are played row by row
	waveforms []circuit.Waveform // the others
	position  int

	instrument *Instrument
	noise      *rand.PCG // its source

	usualMeters                         []Meter
	tables                              [len(controls)][]float64
	column, voltage, current, potential []float64
	begun                               []bool
	frames                              []int
}

type sampler struct {
	electrode int
	control   circuit.Control
	sample    signal.Sampler
}

// New connects a circuit as the wiring describes. The drives start at their row 0.
func New(c *circuit.Circuit, wiring Wiring) (*Rig, error) {
	r := &Rig{Circuit: c, Wiring: wiring, design: c.Design()}
	electrodes := r.design.Electrodes
	if wiring.Wires == 0 {
		r.Wiring.Wires = r.design.Graph.Nodes
	}
	misplaced := func(in Input) bool { return in.Electrode < 0 || in.Electrode >= len(electrodes) || in.Channel < 0 }
	if max(len(wiring.Drives), len(wiring.Resistances), len(wiring.Connections)) > len(electrodes) ||
		slices.ContainsFunc(wiring.Inputs, misplaced) ||
		wiring.Wires < 0 || wiring.Wires > r.design.Graph.Nodes {
		return nil, fault.Inputf("the wiring names electrodes or wires that the circuit lacks; it has %d and %d",
			len(electrodes), r.design.Graph.Nodes)
	}
	if err := r.connectInstrument(); err != nil {
		return nil, err
	}
	for _, in := range wiring.Inputs {
		if !electrodes[in.Electrode].Takes(in.Control) {
			return nil, r.errNotTaken(in.Electrode, in.Control)
		}
	}
	for _, k := range controls {
		for i, shape := range *wiring.Shapes(k) {
			if err := r.play(i, k, shape); err != nil {
				return nil, err
			}
		}
	}
	r.seek(0)
	return r, nil
}

// play gives one of an electrode's controls its waveform, which may be nil.
func (r *Rig) play(electrode int, k circuit.Control, shape signal.Shape) (err error) {
	if shape == nil {
		return nil
	}
	if !r.design.Electrodes[electrode].Takes(k) {
		return r.errNotTaken(electrode, k)
	}
	// Rows go the way of inputs, so that a drive and an input of the same values give the same bits.
	if seed := r.seed(electrode, k); r.Circuit.Adaptive() && !signal.ComesAsRows(shape) {
		waveform := circuit.Waveform{Electrode: electrode, Control: k}
		waveform.Curve, err = signal.Play(shape, r.design.Dt, seed)
		r.waveforms = append(r.waveforms, waveform)
	} else {
		s := sampler{electrode: electrode, control: k}
		s.sample, err = shape.Sampler(r.design.Dt, seed)
		r.samplers = append(r.samplers, s)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", r.describe(electrode, k), err)
	}
	return nil
}

func (r *Rig) seed(electrode int, k circuit.Control) uint64 {
	return random.Source(r.design.Seed, k.String()+"/"+r.name(electrode)).Uint64()
}

// describe names a waveform in a message.
func (r *Rig) describe(electrode int, k circuit.Control) string {
	return fmt.Sprintf("the %s of electrode %s", [...]string{"drive", "resistance", "connection"}[k], r.name(electrode))
}

// seek makes the next row the given row of the drives.
func (r *Rig) seek(position int) {
	r.position = position
	_ = r.Circuit.Play(position, r.waveforms...) // New has checked the electrodes
}

// PlayInput feeds a function of time to every input that drives an electrode, on top of the rows of inputs, until the
// next Rewind or Restore. It needs an adaptive circuit.
func (r *Rig) PlayInput(curve signal.Curve) error {
	waveforms := slices.Clone(r.waveforms)
	start := float64(r.position) * r.design.Dt
	for _, in := range r.Wiring.Inputs {
		if in.Muted || in.Control != circuit.Drive {
			continue
		}
		waveforms = append(waveforms, circuit.Waveform{Electrode: in.Electrode, Curve: func(t float64) signal.Piece {
			piece := curve(max(0, t*(1+signal.Rounding)-start)).Scaled(cmp.Or(in.Gain, 1), 0)
			piece.Start, piece.End = start+piece.Start, start+piece.End
			return piece
		}})
	}
	return r.Circuit.Play(r.position, waveforms...)
}

func (r *Rig) errNotTaken(electrode int, k circuit.Control) error {
	if k != circuit.Drive {
		return fault.Inputf("electrode %s takes no waveform or input for %s; "+
			"it must be Switched and, for a resistance, a ground or a voltage source", r.name(electrode), k)
	}
	return fault.Inputf("electrode %s is a ground or a probe, which takes no drive; "+
		"give it the Kind Voltage or Current", r.name(electrode))
}

func (r *Rig) name(electrode int) string {
	if name := r.design.Electrodes[electrode].Name; name != "" {
		return name
	}
	return fmt.Sprint(electrode)
}

// Inputs returns the number of input channels.
func (r *Rig) Inputs() int {
	channels := 0
	for _, in := range r.Wiring.Inputs {
		channels = max(channels, in.Channel+1)
	}
	return channels
}

// States returns the number of values read in each row.
func (r *Rig) States() int {
	if r.Wiring.ReadElectrodes {
		return len(r.meters())
	}
	return r.Wiring.Wires
}

// FirstPath is [circuit.Circuit.FirstPath].
func (r *Rig) FirstPath() (row int, nodes []int32) { return r.Circuit.FirstPath() }

// Energy is [circuit.Circuit.Energy].
func (r *Rig) Energy() float64 { return r.Circuit.Energy() }

// Position returns the row of the drives that the next step plays.
func (r *Rig) Position() int { return r.position }

// Rewind restarts the drives and resets the energy and the first path. It does not change the junctions.
func (r *Rig) Rewind() {
	r.seek(0)
	r.Circuit.ClearRecords()
}

// Rows returns how many rows a drive lasts, with adaptive steps or with fixed ones.
func Rows(drive signal.Shape, dt float64, adaptive bool) int {
	if adaptive {
		return signal.PlayedRows(drive, dt)
	}
	return signal.Rows(drive, dt)
}

// CheckLength returns an input error if a drive has fewer than the given number of rows left.
func (r *Rig) CheckLength(rows int) error {
	for _, k := range controls {
		for i, shape := range *r.Wiring.Shapes(k) {
			if has := Rows(shape, r.design.Dt, r.Circuit.Adaptive()); has < r.position+rows {
				return fault.Inputf("%s has %d rows, and the run needs %d; "+
					"lengthen the drive or take fewer steps", r.describe(i, k), has, r.position+rows)
			}
		}
	}
	return nil
}

// checkShape returns an error unless inputs and states are each empty or hold exactly the given number of rows.
func (r *Rig) checkShape(rows int, inputs, states []float64) error {
	switch {
	case rows < 0:
		return fault.Inputf("%d rows cannot be stepped; give 0 or more", rows)
	case len(inputs) > 0 && len(inputs) != rows*r.Inputs():
		return fault.Inputf("there are %d inputs, and %d rows of %d channels need %d",
			len(inputs), rows, r.Inputs(), rows*r.Inputs())
	case len(states) > 0 && len(states) != rows*r.States():
		return fault.Inputf("there is room for %d states, and %d rows of %d need %d",
			len(states), rows, r.States(), rows*r.States())
	}
	return nil
}

// Run simulates the given number of rows, and writes the outputs that block asks for. It sets the controls
// itself. inputs is rows × Inputs(), or empty for zeros.
func (r *Rig) Run(rows int, inputs []float64, block circuit.Block) error {
	if err := cmp.Or(r.checkShape(rows, inputs, nil), r.CheckLength(rows)); err != nil {
		return err
	}
	for _, k := range controls {
		*block.Table(k) = r.table(k, rows, inputs)
	}
	before := r.Circuit.Row()
	err := r.Circuit.Step(block)
	r.instrument.Read(r.Circuit.Row()-before, len(r.design.Electrodes), block)
	r.position += r.Circuit.Row() - before
	return err
}

// Step implements [reservoir.Reservoir].
func (r *Rig) Step(inputs, states []float64) error {
	const maxValues = 1 << 16 // in a scratch table, so that a long call needs no more memory than a short one
	channels, width := r.Inputs(), r.States()
	if err := reservoir.CheckStep(r, inputs, states); err != nil {
		return err
	}
	for len(inputs) > 0 {
		rows := min(len(inputs)/channels, max(1, maxValues/r.design.Graph.Nodes))
		if err := r.Measure(rows, inputs[:rows*channels], states[:rows*width], circuit.Block{}); err != nil {
			return err
		}
		inputs, states = inputs[rows*channels:], states[rows*width:]
	}
	return nil
}

// Measure is like [Rig.Run], but records a frame at every row, ignoring block.Frames. It also writes the reservoir's
// states, unless states is empty.
func (r *Rig) Measure(rows int, inputs, states []float64, block circuit.Block) error {
	if err := r.checkShape(rows, inputs, states); err != nil {
		return err
	}
	for len(r.frames) < rows {
		r.frames = append(r.frames, len(r.frames))
	}
	if block.Frames = r.frames[:rows]; len(states) == 0 {
		return r.Run(rows, inputs, block)
	}
	voltage, current, potential := &block.Voltage, &block.Current, &block.NodeVoltage
	if r.Wiring.ReadAtEnd && r.Circuit.Adaptive() {
		voltage, current, potential = &block.AtEnd.Voltage, &block.AtEnd.Current, &block.AtEnd.NodeVoltage
	}
	nodes, wires := r.design.Graph.Nodes, r.Wiring.Wires
	switch {
	case r.Wiring.ReadElectrodes:
		useScratch(voltage, &r.voltage, rows*len(r.design.Electrodes))
		useScratch(current, &r.current, rows*len(r.design.Electrodes))
	case *potential == nil && nodes == wires:
		*potential = states
		return r.Run(rows, inputs, block)
	default:
		useScratch(potential, &r.potential, rows*nodes)
	}
	if err := r.Run(rows, inputs, block); err != nil {
		return err
	}
	if r.Wiring.ReadElectrodes {
		r.readMeters(states, *voltage, *current)
		return nil
	}
	for row := range rows {
		copy(states[row*wires:(row+1)*wires], (*potential)[row*nodes:])
	}
	return nil
}

// useScratch points an output at scratch space if the caller did not supply it.
func useScratch(output, scratch *[]float64, size int) {
	if *output == nil {
		*scratch = alloc.Resize(*scratch, size)
		*output = *scratch
	}
}

// Together calls run on each of several new copies of this rig, in their initial state, as [circuit.Together] does.
func (r *Rig) Together(members int, run func(member int, twin *Rig) error) []error {
	return r.Circuit.Analysis().Together(slices.Repeat([]circuit.Design{r.design}, members),
		func(member int, c *circuit.Circuit) error {
			twin, err := New(c, r.Wiring)
			if err != nil {
				return err
			}
			twin.reseedNoise(fmt.Sprint("copy/", member))
			return run(member, twin)
		})
}

// Copies calls do for jobs 0 to jobs−1, each with a new copy of this rig, and steps the copies as an ensemble. It
// serves as a task.Copies, with which task.Scan measures the rig from many snapshots.
func (r *Rig) Copies(ctx context.Context, jobs int, do func(job int, copy *Rig) error) error {
	return cmp.Or(r.Together(jobs, func(job int, twin *Rig) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return do(job, twin)
	})...)
}
