package adjoint

import (
	"math"

	"example.org/materio/internal/capacity"
	"example.org/materio/internal/simd/junction"
	"example.org/materio/material/device"
)

// tape holds the frames of one segment of a run, and the first frame of every segment as a checkpoint. A step's frame
// is the states and the potentials before it; the frame after the segment's last step follows. Later frames lie first,
// so that the way back reads the memory in order.
type tape struct {
	frames, checkpoints []float64
	size, length        int // of a frame, and of a segment in steps
	segment             int // the one in frames

	// The first steps may also keep their matrix: its entries at the sources, and then its factorisation. That saves
	// the way back a quarter of its time, and changes no bit. It is worth its memory only to a run that is repeated.
	matrices, taps   []float64 // the second is room for those entries
	matrixSize, kept int
	wentBack         bool // the latest run did
}

// allocateTape makes a run one segment if that fits in the group's share of the memory.
func (g *group) allocateTape(in *Inputs) error {
	t, steps, share := &g.tape, len(in.Durations), int(g.circuit.options.TapeBytes/8)/len(g.circuit.groups)
	t.size = cap(g.potential) + len(g.bank.State)*cap(g.tangent)
	if t.length = steps; steps+2 > share/t.size {
		t.length = max(share/t.size/2, int(math.Ceil(math.Sqrt(float64(steps)))))
	}
	taps := 0
	for _, terminal := range g.terminals {
		taps += len(terminal.taps) * g.lanes
	}
	t.taps, t.kept = device.Array((taps/device.Group+1)*device.Group), 0
	t.matrixSize = len(t.taps) + (len(g.solver.Factors())/device.Group+1)*device.Group
	if t.wentBack && t.length == steps && g.bank.Law.Linear() && !in.Frozen {
		t.kept = min(steps, max(share-(steps+2)*t.size, 0)/t.matrixSize)
	}
	t.wentBack = false
	const what, cure = "the gradient's record of the run", "use fewer steps or wires"
	frames, checkpoints := (t.length+1)*t.size, (steps+t.length-1)/t.length*t.size
	if frames > len(t.frames) || checkpoints > len(t.checkpoints) {
		if err := capacity.Memory(8*float64(frames+checkpoints), what, cure); err != nil {
			return err
		}
		t.frames, t.checkpoints, t.matrices = device.Array(frames), device.Array(checkpoints), nil
	}
	if size := t.kept * t.matrixSize; len(t.matrices) == 0 && capacity.Memory(8*float64(size), what, cure) == nil {
		t.matrices = device.Array(size)
	}
	t.kept = min(t.kept, len(t.matrices)/t.matrixSize)
	return nil
}

// record returns entry i of some memory, counted from its end.
func record(memory []float64, size, i int) []float64 { return memory[len(memory)-(i+1)*size:][:size] }

// frame returns views of the potentials and the states in frame i of some memory. It reuses the list states.
func (g *group) frame(memory []float64, i int, states [][]float64) (potential []float64, _ [][]float64) {
	memory, states = record(memory, g.tape.size, i), states[:0]
	for range g.states {
		states, memory = append(states, memory[:len(g.tangent):cap(g.tangent)]), memory[cap(g.tangent):]
	}
	return memory[:len(g.potential):cap(g.potential)], states
}

// save writes the present potentials and states to frame i of some memory.
func (g *group) save(memory []float64, i int) {
	var room [4][]float64
	potential, states := g.frame(memory, i, room[:])
	junction.Archive(potential[:cap(potential)], g.potential[:cap(potential)])
	for k, state := range states {
		junction.Archive(state[:cap(state)], g.states[k][:cap(state)])
	}
}

func (g *group) restore(memory []float64, i int) {
	potential, states := g.frame(memory, i, nil)
	copy(g.potential, potential)
	copy(g.bank.State, g.states)
	for k, state := range states {
		copy(g.states[k], state)
	}
}

// keepMatrix puts the latest matrix on the tape.
func (g *group) keepMatrix(step int) {
	kept, factors := record(g.tape.matrices, g.tape.matrixSize, step), g.solver.Factors()
	taps := g.tape.taps[:0]
	for i := range g.terminals {
		for _, tap := range g.terminals[i].taps {
			taps = append(taps, g.lanesOf(g.matrix, tap.edge)...)
		}
	}
	junction.Archive(kept, g.tape.taps)
	junction.Archive(kept[len(g.tape.taps):], factors)
}

// keptMatrix returns a step's factorisation, and sets the matrix at the sources.
func (g *group) keptMatrix(step int) (factors []float64) {
	kept := record(g.tape.matrices, g.tape.matrixSize, step)
	factors = kept[len(g.tape.taps):]
	g.matrix = g.tangent
	for i := range g.terminals {
		for _, tap := range g.terminals[i].taps {
			kept = kept[copy(g.lanesOf(g.matrix, tap.edge), kept):]
		}
	}
	return factors
}
