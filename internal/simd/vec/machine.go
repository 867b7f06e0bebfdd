// Package vec is the abstract vector machine on which each kernel is described once, and from which its AVX2, AVX-512
// and NEON assembly is emitted. Only generators import it.
//
// A description is a Go function that calls the methods of a [Machine], each of which emits about one instruction.
// Registers are unlimited in a description, and assigned afterwards. A vector has 8 lanes on AVX-512, and 4 on AVX2 and
// NEON. NEON holds it in a pair of registers, so it has the same 16 vectors as AVX2 and sums in the same order.
package vec

import (
	"math"

	"example.org/materio/internal/simd"
)

// Operand is a source of vector arithmetic: a [Vector], a [Mem] or a [Constant].
type Operand interface{ operand() }

// Vector is a value in registers. On NEON, low and high are the same register if all lanes are equal.
type Vector struct {
	low, high *register
	factor    bool // only the first lane holds the value; see [Vectors.Factor]
}

// Mask holds one truth value for each lane.
type Mask Vector

// Mem is the memory at Base + Index·Scale + Disp bytes. Index is optional, and Scale is 1, 2, 4 or 8.
type Mem struct {
	Base, Index Int
	Scale, Disp int
	symbol      string // an address in the frame, in place of the rest
}

// Offset returns the memory so many bytes further on.
func (m Mem) Offset(bytes int) Mem {
	m.Disp += bytes
	return m
}

// Constant is a pattern of 64 bits that repeats across a vector.
type Constant uint64

// Const has x in every lane.
func Const(x float64) Constant { return Constant(math.Float64bits(x)) }

// Const32 has x in every float32 lane.
func Const32(x float32) Constant { return Constant(math.Float32bits(x)) * (1<<32 + 1) }

func (Vector) operand()   {}
func (Mem) operand()      {}
func (Constant) operand() {}

// Relation is a comparison. Between floating-point numbers each is false on NaN, and NotEqual is not offered.
type Relation int

// The comparisons.
const (
	Equal Relation = iota
	NotEqual
	Less
	GreaterEqual
	Greater
	LessEqual
)

func (r Relation) negated() Relation { return r ^ 1 }

// Vectors are the machine's operations on vectors. Each leaves its sources as they are.
type Vectors interface {
	// Load returns an operand in registers.
	Load(x Operand) Vector
	Store(x Vector, to Mem)
	// Stream is Store to aligned memory that will not be read soon. On x86 it bypasses the caches.
	Stream(x Vector, to Mem)
	// Set overwrites a variable, which is how a value passes round a loop. Any vector is a variable, except one that
	// was broadcast or loaded from a constant; [Machine.Variable] makes one of those.
	Set(variable, x Vector)
	Zero() Vector
	// Widen loads one float64 into the first lane, and zeros into the others.
	Widen(from Mem) Vector
	// Broadcast fills every lane with one number from memory, or with the first lane of a vector.
	Broadcast(x Operand) Vector
	// Factor is a cheaper Broadcast, whose result may only be the b of Mul, MulAdd or MulSub.
	Factor(x Operand) Vector
	// Gather returns base[index[lane]], for the int32 indices at index.
	Gather(base Int, index Mem) Vector
	// GatherWords returns the 32 bits at base + scale·offset, for each int32 of a vector of offsets.
	GatherWords(base Int, offsets Mem, scale int) Vector

	Add(a, b Operand) Vector
	Sub(a, b Operand) Vector
	Mul(a, b Operand) Vector
	Div(a, b Operand) Vector
	// Min and Max give b on x86, and NaN on NEON, if either operand is NaN.
	Min(a, b Operand) Vector
	Max(a, b Operand) Vector
	// MulAdd returns c + a·b, and MulSub c − a·b, rounded once.
	MulAdd(a, b, c Operand) Vector
	MulSub(a, b, c Operand) Vector
	Sqrt(a Operand) Vector
	Abs(a Operand) Vector
	// Round rounds to the nearest whole number, with ties to even.
	Round(a Operand) Vector
	Floor(a Operand) Vector
	// Distance returns a function that emits |a − b|. It may hold a register for as long as it is used.
	Distance() func(a, b Operand) Vector
	// Sum returns a scalar: the sum of the lanes.
	Sum(x Vector) Vector

	And(a, b Operand) Vector
	// AndNot returns the bits set in a but not in b.
	AndNot(a, b Operand) Vector
	Or(a, b Operand) Vector
	Xor(a, b Operand) Vector
	// ShiftLeft and ShiftRight shift zeros into each lane.
	ShiftLeft(a Vector, bits int) Vector
	ShiftRight(a Vector, bits int) Vector
	// FromInt32 converts lanes of int32 to float32.
	FromInt32(a Vector) Vector

	// Compare returns the lanes in which "a is b" holds.
	Compare(a Operand, is Relation, b Operand) Mask
	Both(a, b Mask) Mask
	// Select returns yes in the lanes of mask, and no elsewhere.
	Select(mask Mask, yes, no Operand) Vector
	// MaskBits returns an integer with one bit for each lane of the masks in turn, at most 32 in all.
	MaskBits(masks ...Mask) Int
	// Any returns an integer that is 0 unless some lane of some mask is true.
	Any(masks ...Mask) Int

	// A quad is a group of four float64 lanes; AVX-512 has two in a vector.

	// RepeatQuad fills each quad with the four numbers at from.
	RepeatQuad(from Mem) Vector
	// QuadFactors is like Factor, but quad i gets the i-th number at from.
	QuadFactors(from Mem) Vector
	// RotateQuads gives each lane the value of the one that lies 1 or 3 places after it, cyclically in its quad.
	RotateQuads(x Operand, places int) Vector
	// Join makes one quad of four scalars.
	Join(a, b, c, d Vector) Vector
}

// backend emits the instructions of one family of processors.
type backend interface {
	Vectors
	Bytewise
	Integers
	// jumpIf jumps to the label if "a is b".
	jumpIf(a Int, is Relation, b Integer, label string)
	leave()
}

// Machine emits the kernel being described, for one instruction set. It is also a view: its vector operations have one
// width and precision, and [Machine.Quad], [Machine.Scalar] and [Machine.Single] give the others.
type Machine struct {
	backend
	view
}

// view is the state that a machine shares with its back end.
type view struct {
	*program
	Lanes  int // float64 values in a vector
	single bool
}

func newMachine(v view) Machine {
	if v.level == simd.NEON {
		return Machine{neon{v}, v}
	}
	return Machine{x86{v}, v}
}

// Wide reports whether a vector has 8 lanes, which also means that there are 32 vectors in place of 16.
func (v view) Wide() bool { return v.Lanes == 8 }

// Paired reports whether each vector operation is two independent instructions, as on NEON.
func (v view) Paired() bool { return v.level == simd.NEON }

// Bytes is the size of a vector.
func (v view) Bytes() int { return 8 * v.Lanes }

// Quad returns the machine that works on vectors of four lanes.
func (m Machine) Quad() Machine { return newMachine(view{m.program, 4, false}) }

// Scalar returns the machine that works on the first lane alone. It has loads, stores and arithmetic, but no masks.
func (m Machine) Scalar() Machine { return newMachine(view{m.program, 1, false}) }

// Single returns the machine that treats the same vectors as twice as many float32 lanes.
func (m Machine) Single() Machine { return newMachine(view{m.program, m.Lanes, true}) }

// Narrow is like Quad, but also restricts the current kernel to the instructions of AVX2 on AVX-512.
func (m Machine) Narrow() Machine {
	m.current.evex = false
	return m.Quad()
}

// Variable returns a copy of x that [Vectors.Set] may overwrite.
func (m Machine) Variable(x Operand) Vector {
	variable := m.newVector()
	m.Set(variable, m.Load(x))
	return variable
}

// AddProduct adds a·b to a variable.
func (m Machine) AddProduct(sum Vector, a, b Operand) { m.Set(sum, m.MulAdd(a, b, sum)) }

// SignBit returns ±0 with the sign of a; Or puts it on a magnitude.
func (m Machine) SignBit(a Operand) Vector { return m.And(a, Constant(1<<63)) }

// Exp returns e^x to about 2 ulp. The caller keeps x within ±708.
//
//	e^x = 2^k · e^r,  k = round(x/ln 2),  r = x − k·ln 2
func (m Machine) Exp(x Operand) Vector {
	const (
		rounder = 0x1.8p52 + 1023 // adding it leaves the biased exponent of 2^k in the low bits
		ln2High = 0x1.62e42feep-1 // short enough that k·ln2High is exact
		degree  = 13              // the Taylor remainder at |r| = ln(2)/2 is below 1e-17
	)
	biased := m.MulAdd(x, Const(math.Log2E), Const(rounder))
	k := m.Sub(biased, Const(rounder))
	r := m.MulSub(k, Const(math.Ln2-ln2High), m.MulSub(k, Const(ln2High), x))
	sum := m.Load(Const(1 / math.Gamma(degree+1)))
	for n := degree - 1; n >= 0; n-- {
		sum = m.MulAdd(sum, r, Const(1/math.Gamma(float64(n+1))))
	}
	return m.Mul(sum, m.ShiftLeft(biased, 52))
}

func (v view) newVector() Vector {
	x := Vector{low: v.newRegister(vectorClass)}
	if v.Paired() && v.Lanes > 1 {
		x.high = v.newRegister(vectorClass)
	}
	return x
}
