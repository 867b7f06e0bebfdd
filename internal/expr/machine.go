package expr

import (
	"slices"

	"example.org/materio/internal/alloc"
	"example.org/materio/internal/simd/fused"
	"example.org/materio/internal/simd/junction"
	"example.org/materio/internal/simd/junction/slot"
)

// Chunk is the most values that one run of a program takes.
const Chunk = 256

// vectorCodes gives each operation's instruction, and its number of arguments. The others are rare, and run as scalars.
var vectorCodes = map[op]struct {
	code  uint16
	arity int
}{
	opAdd: {junction.AddCode, 2}, opSub: {junction.SubCode, 2}, opMul: {junction.MulCode, 2},
	opDiv: {junction.DivCode, 2}, opMin: {junction.MinCode, 2}, opMax: {junction.MaxCode, 2},
	opMulAdd: {junction.MulAddCode, 3}, opMulSub: {junction.MulSubCode, 3}, opIfLess: {junction.IfLessCode, 4},
	opAbs: {junction.AbsCode, 1}, opFloor: {junction.FloorCode, 1}, opSqrt: {junction.SqrtCode, 1},
	opExp2: {junction.ExpCode, 1}, opExp2m1: {junction.Expm1Code, 1}, opExprel2: {junction.ExprelCode, 1},
	opSinh2: {junction.SinhCode, 1}, opCosh2: {junction.CoshCode, 1}, opTanh2: {junction.TanhCode, 1},
	opLogistic: {junction.LogisticCode, 3}, opLog: {junction.LogCode, 1},
}

// Machine runs a program on one goroutine.
type Machine struct {
	// Inputs and Outputs are for the caller to set. An output may be the same slice as an input. Each slice needs the
	// capacity for a whole last group of 16, which is overwritten in an output.
	Inputs, Outputs [][]float64
	columns         [][]float64 // both
	needed          []int       // the columns that the code names
	registers       []float64   // a block for each slot
	stretches       []stretch
	kernel          int // the fused one, or 0
}

// stretch is some vector code, and then the operation that has none, if any.
type stretch struct {
	code   []junction.Instruction
	scalar *instruction
}

// NewMachine returns a machine for the program, with no inputs or outputs set.
func (p *Program) NewMachine() *Machine {
	m := p.NewInterpreter()
	if p.fused != nil && p.fused.Columns == p.inputs {
		m.kernel = p.fused.kernel
	}
	return m
}

// NewInterpreter is [Program.NewMachine] for a machine that does not use the program's fused kernel.
func (p *Program) NewInterpreter() *Machine {
	columns := make([][]float64, p.inputs+p.outputs)
	m := &Machine{Inputs: columns[:p.inputs:p.inputs], Outputs: columns[p.inputs:], columns: columns,
		registers: alloc.Aligned(len(p.initial) * slot.Block)}
	for i, value := range p.initial {
		Fill(m.register(int32(i)), value)
	}
	var code []junction.Instruction
	latest := int32(-1) // the slot whose value the interpreter holds
	add := func(base uint16, out uint32, args []int32) {
		held := slices.Index(args, latest)
		in := junction.Instruction{Code: base + uint16(max(held, 0)), Fresh: held < 0, Out: out}
		for i, arg := range args {
			in.Arguments[i] = uint32(arg) * slot.Block
		}
		code = append(code, in)
	}
	for i, used := range p.used { // all come first, so that an output may overwrite an input
		if used {
			m.needed = append(m.needed, i)
			code = append(code, junction.Instruction{Code: junction.ReadCode, Out: uint32(i) * slot.Block,
				Arguments: [4]uint32{uint32(i)}})
		}
	}
	for _, in := range p.code {
		result := in.out
		if vector, exists := vectorCodes[in.op]; exists {
			add(vector.code, uint32(in.out)*slot.Block, in.args[:vector.arity])
			latest = in.out
		} else if in.op == opCopy {
			result = in.args[0]
		} else {
			m.stretches, code, latest = append(m.stretches, stretch{code, &in}), nil, -1
		}
		if int(in.out) < len(columns) {
			add(junction.WriteCode, uint32(in.out), []int32{result})
			m.needed, latest = append(m.needed, int(in.out)), result
		}
	}
	m.stretches = append(m.stretches, stretch{code: code})
	return m
}

func (m *Machine) register(of int32) []float64 { return m.registers[of*slot.Block:][:slot.Block] }

// Run computes the first n entries of each output, for n up to [Chunk]. An entry depends only on the same entry of the
// inputs.
func (m *Machine) Run(n int) {
	end := (n + slot.Group - 1) / slot.Group * slot.Group
	for _, k := range m.needed {
		_ = m.columns[k][:end] // the kernels check no bounds
	}
	if fused.Run(m.kernel, none.Values, 0, m.columns, n, 0) {
		return
	}
	width := slot.Group // the registers pass one block from a stretch to the next
	if len(m.stretches) == 1 {
		width = end
	}
	for first := 0; first < end; first += width {
		for _, s := range m.stretches {
			if len(s.code) > 0 {
				junction.Interpret(s.code, m.registers, m.columns, first, first+width)
			}
			if in := s.scalar; in != nil {
				out, f := m.register(in.out), operations[in.op].scalar
				for i, x := range m.register(in.args[0])[:min(width, n-first)] {
					out[i] = f(x)
				}
			}
		}
	}
}

// Columns returns aligned slices of Chunk zeros.
func Columns(count int) [][]float64 {
	const pitch = Chunk + 8 // so that the columns do not compete for the same cache sets
	memory, columns := alloc.Aligned(count*pitch), make([][]float64, count)
	for i := range columns {
		columns[i] = memory[i*pitch:][:Chunk:Chunk]
	}
	return columns
}

// none is the table of the kernels that read no coefficients.
var none = junction.Table{Values: make([]float64, slot.Group)}

// Fill sets every entry of a slice, which needs the capacity for a whole last group.
func Fill(column []float64, x float64) { junction.Fill(none, column, x) }
