package junction

import (
	"example.org/materio/internal/simd"
	"example.org/materio/internal/simd/junction/slot"
)

// Instruction is one step of a program for [Interpret]. Out and Arguments are offsets into the registers, each of which
// holds a [slot.Block]. But [ReadCode] takes the number of a column as its argument, and [WriteCode] as its Out.
type Instruction struct {
	// Code is the operation's code plus the position of the argument that the instruction before has just computed.
	Code uint16
	// Fresh says that no argument is that result. The position is then 0.
	Fresh     bool
	_         uint8
	Out       uint32
	Arguments [4]uint32
}

var noTable = make([]float64, slot.Group)

// Interpret runs a program on the entries of the columns from first to end, which are multiples of [slot.Group]. It
// takes one block after another through all instructions, so that its registers stay in the first-level cache. Nothing
// is checked: the code must not be empty, and each column that it names needs a capacity of end.
func Interpret(code []Instruction, registers []float64, columns [][]float64, first, end int) {
	if simd.Vectors() {
		interpretVector(code, registers, columns, first, end)
		return
	}
	for ; first < end; first += slot.Block {
		n := min(end-first, slot.Block)
		for _, in := range code {
			switch a := &in.Arguments; in.Code {
			case ReadCode:
				copy(registers[in.Out:], columns[a[0]][first:first+n])
			case WriteCode:
				copy(columns[in.Out][first:first+n], registers[a[0]:])
			default:
				portableInstructions[in.Code](registers[in.Out:][:n],
					&[4][]float64{registers[a[0]:], registers[a[1]:], registers[a[2]:], registers[a[3]:]})
			}
		}
	}
}
