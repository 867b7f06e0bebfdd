package gen

import (
	"fmt"
	"slices"
	"strings"

	"example.org/materio/internal/simd/junction/slot"
	"example.org/materio/internal/simd/vec"
)

// This file emits the interpreter behind junction.Interpret. Its instructions are the elementwise kernels. The latest
// result stays in registers, so each kernel has a variant for each argument that this result can be.

// The byte offsets of a junction.Instruction's fields, and its size.
const (
	codeAt, freshAt, outAt, argumentsAt = 0, 2, 4, 8
	instructionBytes                    = 24
)

// variant is a kernel whose argument held is the latest result.
type variant struct {
	kernel
	held int
}

// variants lists the instructions in the order of their codes. Read and Write move a column of the caller's.
func variants() (all []variant) {
	all = []variant{{kernel: primitive("Read", "", 1, opCopy).kernel()},
		{kernel: primitive("Write", "", 1, opCopy).kernel()}}
	for _, k := range elementwiseKernels() {
		for held := range len(k.arrays) - 1 {
			all = append(all, variant{k, held})
		}
	}
	return all
}

// frequency is roughly how often programs use an instruction. The common ones take fewer comparisons to find.
func (v variant) frequency() int {
	return map[string]int{"Mul": 16, "Read": 8, "MulAdd": 3, "IfLess": 3, "Add": 2, "Sub": 2}[v.name] + 1
}

// interpreter is a machine whose arrays are the operands of the instruction under way.
type interpreter struct {
	*vector
	instruction, registers, columns vec.Int
	latest                          []vec.Vector
	variant                         variant
	firstWay                        int // of those that are being emitted
}

func emitInterpreter(m vec.Machine) {
	m.Func("interpret", "func(code []Instruction, registers []float64, columns [][]float64, first, end int)")
	p := &interpreter{vector: &vector{Machine: m, index: m.Param("first")},
		registers: m.Param("registers"), columns: m.Param("columns")}
	last := m.Compute(m.Len("code"), vec.Times, instructionBytes)
	m.Update(last, vec.Plus, m.Param("code"))
	widths := []int{slot.Group} // four vectors at a time hide the cost of finding an instruction
	if m.Wide() {
		widths = []int{slot.Block, slot.Group}
	}
	for _, width := range widths {
		p.ways = width / m.Lanes
		m.While(p.index, vec.LessEqual, m.Compute(m.Param("end"), vec.Minus, width), func() {
			p.runBlock(last)
			m.Advance(width, p.index)
		})
	}
	m.Return()
}

func (p *interpreter) runBlock(last vec.Int) {
	p.instruction, p.latest = p.Param("code"), nil
	for range p.ways {
		p.latest = append(p.latest, p.Variable(p.Zero()))
	}
	p.Repeat(p.instruction, vec.Less, last, func() {
		code := p.Word(p.instruction.At(codeAt))
		p.When(code, vec.GreaterEqual, 1<<(8*freshAt), func() {
			p.keep(p.loaded(p.operand(argumentsAt)))
			p.Update(code, vec.AndBits, 1<<(8*freshAt)-1)
		})
		p.choose(code, 0, variants())
		p.Advance(instructionBytes, p.instruction)
	})
}

// choose emits a search tree over the variants, whose codes start at first.
func (p *interpreter) choose(code vec.Int, first int, among []variant) {
	if len(among) == 1 {
		p.perform(among[0])
		return
	}
	total := func(variants []variant) (sum int) {
		for _, v := range variants {
			sum += v.frequency()
		}
		return sum
	}
	split := 1
	for total(among[:split]) < total(among[split+1:]) {
		split++
	}
	p.Either(code, vec.Less, first+split, func() { p.choose(code, first, among[:split]) },
		func() { p.choose(code, first+split, among[split:]) })
}

// perform emits one instruction. Only AVX-512 has the registers for a function of four vectors at once.
func (p *interpreter) perform(v variant) {
	whole := p.ways
	if !p.Wide() && (len(v.arrays) == 2 || v.name == "Logistic") {
		p.ways = 2
	}
	for p.variant = v; p.firstWay < whole; p.firstWay += p.ways {
		v.body(maths{p})
	}
	p.ways, p.firstWay = whole, 0
}

// operand returns the register whose offset a field of the instruction holds.
func (p *interpreter) operand(field int) value {
	return p.block(p.registers.Index(p.Word(p.instruction.At(field)), 8))
}

func (p *interpreter) block(start vec.Mem) value {
	return p.each(func(way int) vec.Operand { return start.Offset((p.firstWay + way) * p.Bytes()) })
}

// column returns the block of the caller's column whose number a field of the instruction holds.
func (p *interpreter) column(field int) value {
	const sliceWords = 3
	start := p.Pointer(p.columns.Index(p.Compute(p.Word(p.instruction.At(field)), vec.Times, sliceWords), 8))
	return p.block(start.Index(p.index, 8))
}

func (p *interpreter) loaded(x value) value {
	return p.each(func(way int) vec.Operand { return p.Load(at(x, way)) })
}

func (p *interpreter) keep(x value) {
	for way, latest := range p.latest[p.firstWay:][:p.ways] {
		p.Set(latest, p.Load(at(x, way)))
	}
}

func (p *interpreter) load(array string) value {
	switch argument := slices.Index(p.variant.arrays, array) - 1; {
	case p.variant.name == "Read":
		return p.column(argumentsAt)
	case argument != p.variant.held:
		return p.operand(argumentsAt + 4*argument)
	}
	return p.each(func(way int) vec.Operand { return p.latest[p.firstWay+way] })
}

// variable keeps a value in its registers where there are enough of them.
func (p *interpreter) variable(x value) value {
	if p.Wide() {
		return p.loaded(x)
	}
	return p.vector.variable(x)
}

func (p *interpreter) store(_ string, x value) {
	to := p.operand
	if p.variant.name == "Write" {
		to = p.column
	}
	x = p.loaded(x)
	if p.assign(to(outAt), x); p.variant.name != "Write" {
		p.keep(x)
	}
}

// interpreterTables returns the Go source that lists the instructions.
func interpreterTables() string {
	var codes, kernels strings.Builder
	for code, v := range variants() {
		if v.held == 0 {
			fmt.Fprintf(&codes, "%sCode = %d\n", v.name, code)
		}
		if code > 1 {
			arguments := []string{"x[0]", "x[1]", "x[2]", "x[3]"}[:len(v.arrays)-1]
			fmt.Fprintf(&kernels, "%d: func(out []float64, x *[4][]float64) { %sPortable(noTable, 0, out, %s) },\n",
				code, v.private(), strings.Join(arguments, ", "))
		}
	}
	return fmt.Sprintf("// The codes of an [Instruction], which does what the kernel of that name does.\n"+
		"const (\n%s)\n\nvar portableInstructions = [...]func(out []float64, x *[4][]float64){\n%s}\n",
		&codes, &kernels)
}
