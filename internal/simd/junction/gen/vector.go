package gen

import (
	"math/bits"

	"example.org/materio/internal/simd/junction/slot"
	"example.org/materio/internal/simd/vec"
)

// vector is the machine that emits assembly. Its values hold one operand for each vector in flight.
type vector struct {
	vec.Machine
	ways         int
	index, block vec.Int
	arrays       map[string]vec.Int
	step         value
}

func emitVector(m vec.Machine, k kernel) {
	m.Func(k.private(), "func("+k.parameters("values []float64, stride int")+")")
	v := &vector{Machine: m, ways: min(k.ways, slot.Group/m.Lanes), index: m.Int(0), arrays: map[string]vec.Int{}}
	if m.Paired() { // two chains of instructions already, and no operand can stay in memory
		v.ways = min(v.ways, 2)
	}
	for _, name := range k.arrays {
		v.arrays[name] = m.Param(name)
	}
	values, stride := m.Param("values"), m.Param("stride")
	if k.timed {
		step := m.Local()
		m.Store(m.Argument("dt"), step)
		v.step = v.each(func(int) vec.Operand { return step })
	}
	m.While(v.index, vec.Less, m.Len(k.arrays[0]), func() {
		v.findBlock(values, stride)
		k.body(maths{v})
		m.Advance(v.ways*m.Lanes, v.index)
	})
	m.Return()
}

// findBlock points block at the first coefficient of junction index.
func (v *vector) findBlock(values, stride vec.Int) {
	offset := v.Compute(v.index, vec.ShiftDown, bits.TrailingZeros(slot.Group))
	v.Update(offset, vec.Times, stride)
	if v.ways*v.Lanes < slot.Group {
		v.Update(offset, vec.Plus, v.Compute(v.index, vec.AndBits, slot.Group-1))
	}
	v.block = v.Address(values.Index(offset, 8))
}

func (v *vector) each(emit func(way int) vec.Operand) value {
	ops := make([]vec.Operand, v.ways)
	for way := range ops {
		ops[way] = emit(way)
	}
	return ops
}

func at(x value, way int) vec.Operand { return x.([]vec.Operand)[way] }

func (v *vector) constant(x float64) value {
	return v.each(func(int) vec.Operand { return vec.Const(x) })
}

func (v *vector) coefficient(k int) value {
	return v.each(func(way int) vec.Operand { return v.block.At(8*slot.Group*k + way*v.Bytes()) })
}

func (v *vector) dt() value { return v.step }

func (v *vector) element(array string) value {
	return v.each(func(way int) vec.Operand { return v.arrays[array].Index(v.index, 8).Offset(way * v.Bytes()) })
}

func (v *vector) load(array string) value {
	element := v.element(array)
	return v.each(func(way int) vec.Operand { return v.Load(at(element, way)) })
}

func (v *vector) store(array string, x value) { v.assign(v.element(array), x) }

func (v *vector) apply(op operation, args ...value) value {
	for i, arg := range args {
		// Loads are the bottleneck, so the vectors in flight share that of a constant.
		if (v.ways > 2 || v.ways > 1 && v.Paired()) && at(arg, 0) == at(arg, 1) {
			shared := v.Load(at(arg, 0))
			args[i] = v.each(func(int) vec.Operand { return shared })
		}
	}
	return v.each(func(way int) vec.Operand {
		ops := make([]vec.Operand, len(args))
		for i, arg := range args {
			ops[i] = at(arg, way)
		}
		return op.vector(v.Machine, ops...)
	})
}

func (v *vector) variable(x value) value {
	memory := v.each(func(int) vec.Operand { return v.Local() })
	v.assign(memory, x)
	return memory
}

func (v *vector) assign(variable, x value) {
	for way := range v.ways {
		v.Store(v.Load(at(x, way)), at(variable, way).(vec.Mem))
	}
}
