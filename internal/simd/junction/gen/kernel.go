package gen

import "math"

// value is one number for each junction; each machine has its own kind.
type value any

// machine emits code for one instruction set.
type machine interface {
	constant(x float64) value
	coefficient(slot int) value
	dt() value
	load(array string) value
	store(array string, x value)
	apply(op operation, args ...value) value
	// variable keeps x in memory, where it takes no register and assign can change it.
	variable(x value) value
	assign(variable, x value)
}

// kernel describes a function of a table of coefficients and some arrays.
type kernel struct {
	name, does string
	arrays     []string
	timed      bool // it takes dt
	ways       int  // vectors in flight, to hide latency
	body       func(m maths)
}

// maths adds to a machine the mathematical functions in which kernels are written.
type maths struct{ machine }

func (m maths) add(a, b value) value    { return m.apply(opAdd, a, b) }
func (m maths) sub(a, b value) value    { return m.apply(opSub, a, b) }
func (m maths) mul(a, b value) value    { return m.apply(opMul, a, b) }
func (m maths) div(a, b value) value    { return m.apply(opDiv, a, b) }
func (m maths) min(a, b value) value    { return m.apply(opMin, a, b) }
func (m maths) max(a, b value) value    { return m.apply(opMax, a, b) }
func (m maths) abs(a value) value       { return m.apply(opAbs, a, m.signBit()) }
func (m maths) fma(a, b, c value) value { return m.apply(opMulAdd, a, b, c) }

func (m maths) signBit() value { return m.constant(math.Copysign(0, -1)) }

// fnma returns c − a·b.
func (m maths) fnma(a, b, c value) value { return m.apply(opMulSub, a, b, c) }

// signed gives a magnitude the sign of another value.
func (m maths) signed(magnitude, like value) value {
	return m.apply(opSigned, magnitude, like, m.signBit())
}

// ifLess returns yes where a < b, and no elsewhere.
func (m maths) ifLess(a, b, yes, no value) value { return m.apply(opIfLess, a, b, yes, no) }

func (m maths) clamp(x value, low, high float64) value {
	return m.min(m.max(x, m.constant(low)), m.constant(high))
}

// pade splits t, within ±1023, so that 2^t = scale·(even + odd)/(even − odd). This is the [5/5] Padé approximant in t −
// round(t), accurate to 1e-15. At −1023 the scale is 0.
func (m maths) pade(t value) (scale, even, odd value) {
	term := func(c float64, degree float64) value { return m.constant(c * math.Pow(math.Ln2, degree-5)) }
	rounder := m.constant(0x1.8p52 + 1023)
	biased := m.add(t, rounder) // the sum has the exponent in its low bits
	r := m.sub(t, m.sub(biased, rounder))
	scale = m.apply(opLowBitsAsExponent, biased)
	square := m.mul(r, r)
	odd = m.mul(m.fma(m.add(square, term(420, 3)), square, term(15120, 1)), r)
	even = m.fma(m.fma(term(30, 4), square, term(3360, 2)), square, term(30240, 0))
	return scale, even, odd
}

// exp2 returns 2^t.
func (m maths) exp2(t value) value {
	scale, even, odd := m.pade(t)
	return m.div(m.mul(m.add(even, odd), scale), m.sub(even, odd))
}

// excess returns 2^t − 1 as above/below, without cancellation near t = 0.
func (m maths) excess(t value) (above, below value) {
	scale, even, odd := m.pade(t)
	return m.fma(m.sub(scale, m.constant(1)), even, m.fma(scale, odd, odd)), m.sub(even, odd)
}
