package expr

import (
	"maps"
	"math"
	"slices"
	"sync"

	"example.org/materio/internal/simd/fused"
	"example.org/materio/internal/simd/junction"
)

// Fused is a program that the generator of package fused emits as one kernel. The kernel is found by a hash of the
// program, so one that is out of date is never run: the program is then interpreted, and gives the same bits.
type Fused struct {
	*Program
	Name string
	// Columns is the number of inputs that are slices. The next input, if there is one, is a time step, and those after
	// it are the coefficients in a [junction.Table].
	Columns int
	kernel  int // 0 if there is none
}

var named struct {
	sync.Mutex
	programs map[string]*Fused
}

// Fuse asks for the program to be generated as one kernel, and has it use that kernel from now on. See [Fused].
func (p *Program) Fuse(name string, columns int) *Program {
	p.fused = &Fused{Program: p, Name: name, Columns: columns}
	p.fused.kernel = fused.Find(p.fused.Hash())
	named.Lock()
	defer named.Unlock()
	if named.programs == nil {
		named.programs = map[string]*Fused{}
	}
	named.programs[name] = p.fused
	return p
}

// AllFused lists, by name, the programs for which [Program.Fuse] has been called.
func AllFused() (list []*Fused) {
	named.Lock()
	defer named.Unlock()
	for _, name := range slices.Sorted(maps.Keys(named.programs)) {
		list = append(list, named.programs[name])
	}
	return list
}

// Generated reports whether the program has its kernel.
func (f *Fused) Generated() bool { return f.kernel != 0 }

// Size returns the numbers of inputs and of outputs.
func (p *Program) Size() (inputs, outputs int) { return p.inputs, p.outputs }

// Input returns the range that an input is taken to lie in.
func (p *Program) Input(i int) Range { return p.spans[i] }

// RunFused computes n entries of each output with the program's own kernel, and reports false if it has none. columns
// holds the inputs that are slices and then the outputs, which may be the same slices.
func (p *Program) RunFused(table junction.Table, columns [][]float64, n int, dt float64) bool {
	return p.fused != nil && fused.Run(p.fused.kernel, table.Values, table.Stride, columns, n, dt)
}

// Hash identifies what the program computes. It ignores the last bits of constants, which differ between processors.
func (f *Fused) Hash() uint64 {
	mix := func(words ...uint64) (hash uint64) {
		for _, word := range words {
			hash = (hash ^ hash>>29 ^ word + 1) * 0x9e3779b97f4a7c15
		}
		return hash
	}
	rounded := func(x float64) uint64 {
		if math.IsNaN(x) {
			return 1
		}
		return (math.Float64bits(x+0) + 1<<15) >> 16
	}
	input := func(i int) uint64 { return mix(1, uint64(i)) }
	constant := func(x float64) uint64 { return mix(2, rounded(x)) }
	outputs := Trace(f.Program, input, constant, func(code int, args []uint64, first Range) uint64 {
		return mix(uint64(code), mix(args...), rounded(first.Low), rounded(first.High))
	})
	return mix(uint64(f.Columns), mix(outputs...))
}

// Trace runs a program on values of any kind, and returns its outputs. apply gets the code of a [junction.Instruction],
// which is 0 for a function without one, its arguments, and the range of the first if it is an exponential.
func Trace[T any](
	p *Program, input func(i int) T, constant func(x float64) T, apply func(code int, args []T, first Range) T,
) []T {
	slots := make([]T, len(p.initial))
	for i, x := range p.initial {
		if i < p.inputs {
			slots[i] = input(i)
		} else {
			slots[i] = constant(x)
		}
	}
	for _, in := range p.code {
		args, span := make([]T, max(1, vectorCodes[in.op].arity)), anywhere
		for k := range args {
			args[k] = slots[in.args[k]]
		}
		if in.op >= opExp2 {
			span = in.span
		}
		if slots[in.out] = args[0]; in.op != opCopy {
			slots[in.out] = apply(int(vectorCodes[in.op].code), args, span)
		}
	}
	return slots[p.inputs:][:p.outputs]
}
