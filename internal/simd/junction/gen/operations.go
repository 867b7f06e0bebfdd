package gen

import "example.org/materio/internal/simd/vec"

// operation is one primitive operation, as a Go expression and as vector code.
type operation struct {
	portable string
	vector   func(m vec.Machine, args ...vec.Operand) vec.Vector
}

func unary(portable string, emit func(m vec.Machine, a vec.Operand) vec.Vector) operation {
	return operation{portable, func(m vec.Machine, x ...vec.Operand) vec.Vector { return emit(m, x[0]) }}
}

func binary(portable string, emit func(m vec.Machine, a, b vec.Operand) vec.Vector) operation {
	return operation{portable, func(m vec.Machine, x ...vec.Operand) vec.Vector { return emit(m, x[0], x[1]) }}
}

func ternary(portable string, emit func(m vec.Machine, a, b, c vec.Operand) vec.Vector) operation {
	return operation{portable, func(m vec.Machine, x ...vec.Operand) vec.Vector { return emit(m, x[0], x[1], x[2]) }}
}

// opMin and opMax give NaN if their second argument is NaN. If only the first is, the result is the second or NaN.
var (
	opAdd    = binary("%s + %s", vec.Machine.Add)
	opSub    = binary("%s - %s", vec.Machine.Sub)
	opMul    = binary("float64(%s * %s)", vec.Machine.Mul) // the conversion forbids fusing
	opDiv    = binary("%s / %s", vec.Machine.Div)
	opMin    = binary("min(%s, %s)", vec.Machine.Min)
	opMax    = binary("max(%s, %s)", vec.Machine.Max)
	opMulAdd = ternary("%s*%s + %s", vec.Machine.MulAdd)
	opMulSub = ternary("%[3]s - %[1]s*%[2]s", vec.Machine.MulSub)
	opCopy   = unary("%s", vec.Machine.Load)
	opFloor  = unary("math.Floor(%s)", vec.Machine.Floor)
	opSqrt   = unary("math.Sqrt(%s)", vec.Machine.Sqrt)

	// opExponent is floor(log2 x) for a normal x > 0. The exponent's bits become the low bits of the number 2^52.
	opExponent = unary("float64(int64(math.Float64bits(%s)>>52) - 1023)",
		func(m vec.Machine, x vec.Operand) vec.Vector {
			return m.Sub(m.Or(m.ShiftRight(m.Load(x), 52), vec.Const(0x1p52)), vec.Const(0x1p52+1023))
		})

	// These take their constant as an argument, so that vectors in flight can share it.
	opAbs    = binary("math.Abs(%[1]s)", vec.Machine.AndNot)
	opSigned = ternary("math.Copysign(%[1]s, %[2]s)", func(m vec.Machine, size, like, signBit vec.Operand) vec.Vector {
		return m.Or(m.And(like, signBit), size)
	})

	opLowBitsAsExponent = unary("math.Float64frombits(math.Float64bits(%s) << 52)",
		func(m vec.Machine, x vec.Operand) vec.Vector { return m.ShiftLeft(m.Load(x), 52) })

	opIfLess = operation{"choose(%s < %s, %s, %s)", func(m vec.Machine, x ...vec.Operand) vec.Vector {
		return m.Select(m.Compare(x[0], vec.Less, x[1]), x[2], x[3])
	}}
)
