package expr

import "slices"

// Program computes expressions, as a list of operations. It is safe for concurrent use.
type Program struct {
	code []instruction
	// A slot is an input, an output, or else a constant or a register, in that order.
	inputs, outputs int
	initial         []float64 // the value of each slot that is a constant
	used            []bool    // of each input
	spans           []Range   // of each input
	fused           *Fused    // nil unless the program is to be generated as one kernel
}

type instruction struct {
	op   op
	out  int32
	args [4]int32
	span Range // of the first argument
}

// Hoist returns the largest parts of the expressions that depend only on parameters, other than constants.
func Hoist(roots ...*Node) []*Node {
	var parts []*Node
	seen := map[*Node]bool{}
	var visit func(nodes []*Node)
	visit = func(nodes []*Node) {
		for _, n := range nodes {
			if !seen[n] && !n.fixed {
				visit(n.args)
			} else if !seen[n] && n.op != opConstant {
				parts = append(parts, n)
			}
			seen[n] = true
		}
	}
	visit(roots)
	return parts
}

// Compile returns a program that computes the outputs, which must be lowered, from the inputs. An input may be any
// expression, and every variable that the outputs need must be, or lie inside, one.
func Compile(inputs, outputs []*Node) *Program {
	p := &Program{inputs: len(inputs), outputs: len(outputs), used: make([]bool, len(inputs)),
		initial: make([]float64, len(inputs)+len(outputs))}
	c := compiler{Program: p, uses: map[*Node]int{}, slots: map[*Node]int32{}, outputs: outputs}
	for i, n := range inputs {
		c.slots[n], p.spans = int32(i), append(p.spans, n.span)
	}
	c.count(outputs)
	for i, n := range inputs {
		p.used[i] = c.uses[n] > 0
	}
	for i, n := range outputs {
		if from, to := c.emit(n), int32(len(inputs)+i); from != to {
			p.code = append(p.code, instruction{op: opCopy, out: to, args: [4]int32{from}})
		}
	}
	return p
}

type compiler struct {
	*Program
	outputs []*Node
	uses    map[*Node]int // those not yet emitted
	slots   map[*Node]int32
	free    []int32 // registers whose values are no longer needed
}

func (c *compiler) count(nodes []*Node) {
	for _, n := range nodes {
		c.uses[n]++
		if _, isInput := c.slots[n]; c.uses[n] == 1 && !isInput {
			c.count(n.args)
		}
	}
}

// emit appends the code of an expression, unless it is there already, and returns its slot.
func (c *compiler) emit(n *Node) int32 {
	if at, done := c.slots[n]; done {
		return at
	}
	switch n.op {
	case opVariable:
		panic("expr: a variable is not among the inputs")
	case opConstant:
		c.slots[n] = c.newSlot(n.value)
		return c.slots[n]
	}
	o, args := c.instructionFor(n)
	in := instruction{op: o, span: args[0].span}
	for i, arg := range args {
		in.args[i] = c.emit(arg)
	}
	for _, arg := range args {
		if c.uses[arg]--; c.uses[arg] == 0 && arg.op != opConstant && int(c.slots[arg]) >= c.inputs+len(c.outputs) {
			c.free = append(c.free, c.slots[arg])
		}
	}
	if output := slices.Index(c.outputs, n); output >= 0 {
		in.out = int32(c.inputs + output)
	} else if last := len(c.free) - 1; last >= 0 {
		in.out, c.free = c.free[last], c.free[:last]
	} else {
		in.out = c.newSlot(0)
	}
	c.code, c.slots[n] = append(c.code, in), in.out
	return in.out
}

func (c *compiler) newSlot(value float64) int32 {
	c.initial = append(c.initial, value)
	return int32(len(c.initial) - 1)
}

// instructionFor fuses a product into the only sum that uses it, and orders a bound so that a NaN passes through it.
func (c *compiler) instructionFor(n *Node) (op, []*Node) {
	fuses := func(term *Node) bool {
		_, done := c.slots[term]
		return term.op == opMul && c.uses[term] == 1 && !done
	}
	switch a, b := n.args[0], n.args[len(n.args)-1]; {
	case n.op == opAdd && fuses(a):
		return opMulAdd, []*Node{a.args[0], a.args[1], b}
	case n.op == opAdd && fuses(b):
		return opMulAdd, []*Node{b.args[0], b.args[1], a}
	case n.op == opSub && fuses(b):
		return opMulSub, []*Node{b.args[0], b.args[1], a}
	case (n.op == opMin || n.op == opMax) && b.fixed:
		return n.op, []*Node{b, a}
	}
	return n.op, n.args
}

// Uses reports whether the program reads an input.
func (p *Program) Uses(input int) bool { return p.used[input] }

// Values computes the outputs for one value of each input.
func (p *Program) Values(inputs ...float64) []float64 {
	slots := slices.Clone(p.initial)
	copy(slots[:p.inputs], inputs)
	for _, in := range p.code {
		a := in.args
		slots[in.out] = in.op.evaluate([4]float64{slots[a[0]], slots[a[1]], slots[a[2]], slots[a[3]]})
	}
	return slots[p.inputs:][:p.outputs:p.outputs]
}
