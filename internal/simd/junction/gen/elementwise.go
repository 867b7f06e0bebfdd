package gen

import (
	"math"

	"example.org/materio/internal/expr"
)

// instruction is an operation of package expr. first is the range that its first argument is known to lie in.
type instruction struct {
	name, result string
	arity        int
	emit         func(m maths, args []value, first expr.Range) value
}

// instructions are what package expr builds programs from. The exponentials take their argument in doublings.
var instructions = []instruction{
	primitive("Add", "a + b", 2, opAdd),
	primitive("Sub", "a − b", 2, opSub),
	primitive("Mul", "a·b", 2, opMul),
	primitive("Div", "a/b", 2, opDiv),
	primitive("Min", "the smaller of a and b, or NaN if b is", 2, opMin),
	primitive("Max", "the larger of a and b, or NaN if b is", 2, opMax),
	primitive("MulAdd", "a·b + c", 3, opMulAdd),
	primitive("MulSub", "c − a·b", 3, opMulSub),
	primitive("Floor", "a rounded down", 1, opFloor),
	primitive("Sqrt", "√a", 1, opSqrt),
	primitive("IfLess", "c where a < b, and d elsewhere", 4, opIfLess),
	function("Abs", "|a|", func(m maths, a value, _ expr.Range) value { return m.abs(a) }),
	function("Exp", "2^a, which is 0 below 2^−1022.5 and stays at e^600 above that",
		func(m maths, a value, r expr.Range) value { return m.exp2(m.saturated(a, r)) }),
	function("Expm1", "2^a − 1",
		func(m maths, a value, r expr.Range) value { return m.div(m.excess(m.saturated(a, r))) }),
	function("Exprel", "(2^a − 1)/(a·ln 2), which is 1 at 0", maths.exprel),
	function("Sinh", "sinh(a·ln 2)", maths.sinh),
	function("Cosh", "cosh(a·ln 2)", maths.cosh),
	function("Tanh", "tanh(a·ln 2)", maths.tanh),
	{"Logistic", "1/(c + b·2^a), with one division", 3, func(m maths, args []value, r expr.Range) value {
		scale, even, odd := m.pade(m.saturated(args[0], r))
		below := m.sub(even, odd)
		return m.div(below, m.fma(m.add(even, odd), m.mul(args[1], scale), m.mul(below, args[2])))
	}},
	function("Log", "ln a, which is −1e300 from 0 to the smallest normal number",
		func(m maths, a value, _ expr.Range) value { return m.log(a) }),
}

func primitive(name, result string, arity int, op operation) instruction {
	return instruction{name, result, arity,
		func(m maths, args []value, _ expr.Range) value { return m.apply(op, args...) }}
}

func function(name, result string, f func(maths, value, expr.Range) value) instruction {
	return instruction{name, result, 1, func(m maths, args []value, r expr.Range) value { return f(m, args[0], r) }}
}

var anywhere = expr.Range{Low: math.Inf(-1), High: math.Inf(1)}

// elementwiseKernels returns a kernel for each instruction, with which programs are interpreted.
func elementwiseKernels() []kernel {
	kernels := []kernel{
		{"Fetch", "sets out to the table's first coefficient", []string{"out"}, false, 2,
			func(m maths) { m.store("out", m.coefficient(0)) }},
		{"Fill", "sets out to dt", []string{"out"}, true, 4, func(m maths) { m.store("out", m.dt()) }},
	}
	for _, in := range instructions {
		kernels = append(kernels, in.kernel())
	}
	return kernels
}

func (in instruction) kernel() kernel {
	arrays := []string{"out", "a", "b", "c", "d"}[:1+in.arity]
	return kernel{in.name, "sets out to " + in.result, arrays, false, 2, func(m maths) {
		var args []value
		for _, array := range arrays[1:] {
			args = append(args, m.load(array))
		}
		m.store("out", in.emit(m, args, anywhere))
	}}
}

// maxDoublings keeps exponentials finite even when parameters multiply them, so that a rate of ∞ never meets a window
// of 0.
const minDoublings, maxDoublings = -1023, 600 * math.Log2E

// saturated clamps an exponent, at the ends that its range can pass. A NaN stays one.
func (m maths) saturated(a value, r expr.Range) value {
	if !(r.High <= maxDoublings) {
		a = m.min(m.constant(maxDoublings), a)
	}
	if !(r.Low >= minDoublings) {
		a = m.max(m.constant(minDoublings), a)
	}
	return a
}

// exprel keeps a away from 0, where the quotient would be 0/0.
func (m maths) exprel(a value, r expr.Range) value {
	const tiny = 1e-100
	if r.High <= 0 {
		a = m.min(m.constant(-tiny), a)
	} else {
		a = m.ifLess(m.abs(a), m.constant(tiny), m.constant(tiny), m.saturated(a, expr.Range{High: r.High}))
	}
	above, below := m.excess(m.saturated(a, expr.Range{Low: r.Low}))
	return m.div(above, m.mul(below, m.mul(a, m.constant(math.Ln2))))
}

// rise returns e = 2^|a| − 1, and 0.5/(e + 1).
func (m maths) rise(a value) (e, half value) {
	e = m.div(m.excess(m.saturated(m.abs(a), expr.Range{High: math.Inf(1)})))
	return e, m.div(m.constant(0.5), m.add(e, m.constant(1)))
}

func (m maths) sinh(a value, _ expr.Range) value {
	e, half := m.rise(a)
	return m.signed(m.mul(m.add(half, m.constant(0.5)), e), a)
}

func (m maths) cosh(a value, _ expr.Range) value {
	e, half := m.rise(a)
	return m.fma(m.add(e, m.constant(1)), m.constant(0.5), half)
}

// tanh is e/(e + 2), with e = 2^2a − 1.
func (m maths) tanh(a value, _ expr.Range) value {
	above, below := m.excess(m.saturated(m.add(a, a), anywhere))
	return m.div(above, m.fma(below, m.constant(2), above))
}

// log splits a into 2^k·f with f within a factor of √2 of 1, and sums ln f = 2·artanh s, where s = (f − 1)/(f + 1).
func (m maths) log(a value) value {
	const terms = 10 // |s| < 0.172, so the next term is below 1e-16
	a = m.variable(a)
	normal := m.clamp(m.abs(a), 0x1p-1021, 0x1p1021)
	k := m.apply(opExponent, m.mul(normal, m.constant(math.Sqrt2)))
	power := m.apply(opLowBitsAsExponent, m.add(k, m.constant(0x1.8p52+1023)))
	s := m.div(m.sub(normal, power), m.add(normal, power))
	square, sum := m.mul(s, s), m.constant(2.0/(2*terms-1))
	for n := terms - 2; n >= 0; n-- {
		sum = m.fma(sum, square, m.constant(2/float64(2*n+1)))
	}
	result := m.ifLess(a, m.constant(0x1p-1021), m.constant(-1e300), m.fma(k, m.constant(math.Ln2), m.mul(sum, s)))
	return m.ifLess(m.constant(-0x1p-1022), a, result, m.constant(math.NaN())) // NaN for a < 0, or a NaN
}
