package reservoir

import (
	"encoding/binary"
	"math"
	"slices"

	"example.org/materio/fault"
)

// Phase is one part of the time that a material spends on each row of input, such as a write pulse or a read pulse.
// Throughout it, each of the material's inputs is held at a bias, plus a gain times each channel of the row.
type Phase struct {
	Name  string
	Steps int
	Bias  []Cycle   // for each of the material's inputs
	Gain  [][]Cycle // for each channel, and each of the material's inputs
	Read  []int     // the material's states that are read in the phase's last step
	// Resolution holds, for each of the material's inputs, the step to which its source rounds it. It may be empty.
	Resolution []Cycle
}

// Cycle is a value that changes from one row to the next, and then repeats: a clocked control. An empty one is 0.
type Cycle []float64

// At returns the value for a row.
func (c Cycle) At(row int) float64 {
	if len(c) == 0 {
		return 0
	}
	return c[row%len(c)]
}

// Drive sets the material's inputs for a row, which has the given value in each channel.
func (p *Phase) Drive(row int, channels, drive []float64) {
	for i := range drive {
		drive[i] = p.At(row, i, channels)
	}
}

// At returns one of the material's inputs for a row.
func (p *Phase) At(row, input int, channels []float64) float64 {
	value := p.Bias[input].At(row)
	for c, gain := range p.Gain {
		value += float64(gain[input].At(row) * channels[c])
	}
	if input < len(p.Resolution) {
		if step := p.Resolution[input].At(row); step > 0 && !math.IsInf(value/step, 0) {
			return math.Round(value/step) * step
		}
	}
	return value
}

// counted is a wrapper that knows how many rows it has been fed.
type counted struct {
	Reservoir
	row int
}

// Snapshot returns the inner reservoir's snapshot, followed by the count.
func (c *counted) Snapshot() ([]byte, error) {
	inner, err := c.Reservoir.Snapshot()
	return binary.LittleEndian.AppendUint64(inner, uint64(c.row)), err
}

func (c *counted) Restore(snapshot []byte) error {
	const countBytes, maxRows = 8, 1 << 50
	inner := len(snapshot) - countBytes
	if inner < 0 || binary.LittleEndian.Uint64(snapshot[inner:]) > maxRows {
		return fault.Inputf("the snapshot is not of a reservoir with phases or a clock; restore it before adding them")
	}
	err := c.Reservoir.Restore(snapshot[:inner])
	if err == nil {
		c.row = int(binary.LittleEndian.Uint64(snapshot[inner:]))
	}
	return err
}

type phased struct {
	counted
	phases          []Phase
	channels, width int
	inputs, states  []float64 // of a chunk of the material's steps
}

// Phased plays each row of input to r as a series of phases. A row of states holds what each phase reads, in turn.
func Phased(r Reservoir, channels int, phases []Phase) (Reservoir, error) {
	block := max(1, scratchValues/max(r.States(), r.Inputs()))
	p := &phased{counted{Reservoir: r}, phases, channels, 0,
		make([]float64, block*r.Inputs()), make([]float64, block*r.States())}
	for i, phase := range phases {
		wrongSize := func(cycles []Cycle) bool { return len(cycles) != r.Inputs() }
		missing := func(state int) bool { return state < 0 || state >= r.States() }
		if phase.Steps < 1 || wrongSize(phase.Bias) || len(phase.Gain) > channels ||
			slices.ContainsFunc(phase.Gain, wrongSize) || slices.ContainsFunc(phase.Read, missing) {
			return nil, fault.Inputf("phase %d does not fit; it needs a step, a bias for each of %d inputs, "+
				"gains for at most %d channels, and states below %d to read", i, r.Inputs(), channels, r.States())
		}
		p.width += len(phase.Read)
	}
	if p.width == 0 || channels < 1 {
		return nil, fault.Inputf("phases need an input channel, and one of them must read a state")
	}
	return p, nil
}

func (p *phased) Inputs() int { return p.channels }
func (p *phased) States() int { return p.width }

func (p *phased) Step(inputs, states []float64) error {
	if err := CheckStep(p, inputs, states); err != nil {
		return err
	}
	type reading struct {
		step  int
		phase *Phase
	}
	in, out, steps := p.Reservoir.Inputs(), p.Reservoir.States(), 0
	var readings []reading
	flush := func() error {
		err := p.Reservoir.Step(p.inputs[:steps*in], p.states[:steps*out])
		for _, r := range readings {
			for k, state := range r.phase.Read {
				states[k] = p.states[r.step*out+state]
			}
			states = states[len(r.phase.Read):]
		}
		steps, readings = 0, readings[:0]
		return err
	}
	drive := make([]float64, in)
	for channels := range slices.Chunk(inputs, p.channels) {
		for i := range p.phases {
			p.phases[i].Drive(p.row, channels, drive)
			for range p.phases[i].Steps {
				if steps*in == len(p.inputs) {
					if err := flush(); err != nil {
						return err
					}
				}
				copy(p.inputs[steps*in:], drive)
				steps++
			}
			readings = append(readings, reading{steps - 1, &p.phases[i]})
		}
		p.row++
	}
	return flush()
}
