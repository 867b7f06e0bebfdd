package vec

import (
	"fmt"
	"log"
)

// x86 is the back end for AVX2 and AVX-512. Go's assembler lists the sources in reverse, and then the result. Only the
// first that it lists may be memory.
type x86 struct{ view }

func (x x86) width() string { return map[int]string{1: "X", 4: "Y", 8: "Z"}[x.Lanes] }

// typed completes a mnemonic with the view's precision, and with whether it is packed.
func (x x86) typed(name string) string {
	switch {
	case x.single:
		return name + "PS"
	case x.Lanes == 1:
		return name + "SD"
	}
	return name + "PD"
}

func (x x86) memory(m Mem) compound {
	switch {
	case m.symbol != "":
		return compound{format: m.symbol}
	case m.Index.register == nil:
		return compound{"%d(%s)", []any{m.Disp, m.Base.in("")}}
	}
	return compound{"%d(%s)(%s*%d)", []any{m.Disp, m.Base.in(""), m.Index.in(""), m.Scale}}
}

// source returns an operand as an argument, and the suffix that it needs on the mnemonic.
func (x x86) source(a Operand) (arg any, suffix string) {
	switch a := a.(type) {
	case Vector:
		return a.low.in(x.width()), ""
	case Constant:
		if x.Lanes > 1 && constantBytes[x.level] == 8 {
			if !x.current.evex {
				return x.in(a), ""
			}
			suffix = ".BCST"
		}
		return x.constantAt(a), suffix
	}
	return x.memory(a.(Mem)), ""
}

func (x x86) constantAt(c Constant) string {
	return fmt.Sprintf("%s+%d(SB)", x.constantSymbol(), x.constant(c)*constantBytes[x.level])
}

func (x x86) in(a Operand) use { return x.Load(a).low.in(x.width()) }

// result emits an instruction that writes a new vector.
func (x x86) result(format string, args ...any) Vector {
	r := x.newVector()
	x.emit(format+", %s", append(args, r.low.out(x.width()))...)
	return r
}

func (x x86) unary(name, immediate string, a Operand) Vector {
	source, suffix := x.source(a)
	return x.result(name+suffix+" "+immediate+"%s", source)
}

func (x x86) binary(name string, a, b Operand) Vector {
	first := x.in(a)
	second, suffix := x.source(b)
	return x.result(name+suffix+" %s, %s", second, first)
}

// commuted puts a register first, if there is one, so that the other operand can be read from memory.
func commuted(a, b Operand) (_, _ Operand) {
	if _, held := a.(Vector); !held {
		return b, a
	}
	return a, b
}

func (x x86) commutative(name string, a, b Operand) Vector {
	a, b = commuted(a, b)
	return x.binary(name, a, b)
}

func (x x86) move() string {
	if x.Lanes == 1 {
		return "VMOVSD"
	}
	return "VMOVUPD"
}

func (x x86) Load(a Operand) Vector {
	switch a := a.(type) {
	case Vector:
		return a
	case Constant:
		if x.Lanes == 1 {
			return x.result("VMOVSD %s", x.constantAt(a))
		}
		return x.result("VBROADCASTSD %s", x.constantAt(a))
	}
	return x.result(x.move()+" %s", x.memory(a.(Mem)))
}

func (x x86) Store(a Vector, to Mem) { x.emit(x.move()+" %s, %s", x.in(a), x.memory(to)) }

func (x x86) Stream(a Vector, to Mem) { x.emit("VMOVNTPD %s, %s", x.in(a), x.memory(to)) }

func (x x86) Set(variable, a Vector) {
	x.emit("VMOVAPD %s, %s", x.in(a), variable.low.out(x.width())).copies = true
}

func (x x86) Zero() Vector {
	r := x.newVector()
	x.emit("VXORPD %s, %[1]s, %[1]s", r.low.out("X"))
	return r
}

func (x x86) Broadcast(a Operand) Vector {
	if x.Lanes == 1 {
		return x.Load(a)
	}
	source, _ := x86{view{x.program, 1, false}}.source(a)
	if x.single {
		return x.result("VBROADCASTSS %s", source)
	}
	return x.result("VBROADCASTSD %s", source)
}

func (x x86) Factor(a Operand) Vector { return x.Broadcast(a) }

func (x x86) Widen(from Mem) Vector { return x86{view{x.program, 1, false}}.Load(from) }

// Gather uses separate loads, which beat VGATHERDPD on Zen, and on Intel processors with the Downfall mitigation. It
// reads the indices two at a time, since loads are what is scarce.
func (x x86) Gather(base Int, index Mem) Vector {
	quad := x86{view{x.program, 4, false}}
	blend := func(lanes int, a, b Vector) Vector {
		return quad.result("VBLENDPD $%d, %s, %s", lanes, quad.in(b), quad.in(a))
	}
	pair := func(lane int) Vector {
		first, second := x.newInt(), x.loadInt(index.Offset(4*lane))
		x.emit("MOVL %s, %s", second.in(""), first.out(""))
		x.Update(second, ShiftDown, 32)
		low := quad.Broadcast(base.Index(first, 8))
		if !x.current.evex {
			return blend(0b1010, low, quad.Broadcast(base.Index(second, 8)))
		}
		x.emit("VMOVHPD %s, %s, %[2]s", x.memory(base.Index(second, 8)), low.low.inOut("X"))
		return low
	}
	if !x.current.evex {
		return blend(0b1100, pair(0), pair(2))
	}
	low := quad.joinHalves(pair(0), pair(2))
	if x.Wide() {
		return x.joinHalves(low, quad.joinHalves(pair(4), pair(6)))
	}
	return low
}

// half names the instruction that inserts or extracts the upper half of a vector, and that half's width.
func (x x86) half(verb string) (name, width string) {
	switch {
	case x.Wide():
		return verb + "F64X4", "Y"
	case x.current.evex:
		return verb + "F64X2", "X"
	}
	return verb + "F128", "X"
}

func (x x86) joinHalves(low, high Vector) Vector {
	name, width := x.half("VINSERT")
	return x.result(name+" $1, %s, %s", high.low.in(width), x.in(low))
}

func (x x86) GatherWords(base Int, offsets Mem, scale int) Vector {
	words, index := x.Zero(), x.in(offsets)
	source := compound{"(%s)(%s*%d)", []any{base.in(""), index, scale}}
	if x.Wide() {
		all := x.newRegister(maskClass)
		x.emit("KXNORW K0, K0, %s", all.out("K"))
		x.emit("VPGATHERDD %s, %s, %s", source, all.inOut("K"), words.low.inOut("Z"))
	} else {
		all := x.newRegister(vectorClass)
		x.emit("VPCMPEQD %s, %[1]s, %[1]s", all.out("Y"))
		x.emit("VPGATHERDD %s, %s, %s", all.inOut("Y"), source, words.low.inOut("Y"))
	}
	return words
}

func (x x86) Add(a, b Operand) Vector    { return x.commutative(x.typed("VADD"), a, b) }
func (x x86) Sub(a, b Operand) Vector    { return x.binary(x.typed("VSUB"), a, b) }
func (x x86) Mul(a, b Operand) Vector    { return x.commutative(x.typed("VMUL"), a, b) }
func (x x86) Div(a, b Operand) Vector    { return x.binary(x.typed("VDIV"), a, b) }
func (x x86) Min(a, b Operand) Vector    { return x.binary(x.typed("VMIN"), a, b) }
func (x x86) Max(a, b Operand) Vector    { return x.binary(x.typed("VMAX"), a, b) }
func (x x86) And(a, b Operand) Vector    { return x.commutative("VANDPD", a, b) }
func (x x86) AndNot(a, b Operand) Vector { return x.binary("VANDNPD", b, a) }
func (x x86) Or(a, b Operand) Vector     { return x.commutative("VORPD", a, b) }
func (x x86) Xor(a, b Operand) Vector    { return x.commutative("VXORPD", a, b) }
func (x x86) Abs(a Operand) Vector       { return x.And(a, Constant(1<<63-1)) }
func (x x86) Round(a Operand) Vector     { return x.round(a, 0) }
func (x x86) Floor(a Operand) Vector     { return x.round(a, 1) }
func (x x86) FromInt32(a Vector) Vector  { return x.unary("VCVTDQ2PS", "", a) }

func (x x86) MulAdd(a, b, c Operand) Vector { return x.fused("VFMADD", a, b, c) }
func (x x86) MulSub(a, b, c Operand) Vector { return x.fused("VFNMADD", a, b, c) }

// fused emits a fused multiply-add. The instruction overwrites one of its sources, so its form is chosen once it is
// known which of them, if any, shares the result's register.
func (x x86) fused(name string, a, b, c Operand) Vector {
	a, b = commuted(a, b)
	first := x.in(a)
	if _, held := b.(Vector); !held {
		c = x.Load(c)
	}
	second, suffixB := x.source(b)
	addend, suffixC := x.source(c)
	r := x.newVector()
	for _, source := range []any{addend, first, second} {
		if source, held := source.(use); held {
			r.low.prefers = append(r.low.prefers, source.register)
		}
	}
	result := r.low.out(x.width())
	x.emit("%s%s%s%s", first, second, addend, result).text = func() string {
		form := func(order string, p, q any) string {
			return fmt.Sprintf("%s%s %s, %s, %s", x.typed(name+order), suffixB+suffixC, p, q, result)
		}
		_, addendHeld := addend.(use)
		_, secondHeld := second.(use)
		switch to := result.String(); {
		case to == fmt.Sprint(addend):
			return form("231", second, first)
		case to == first.String() && !secondHeld:
			return form("132", second, addend)
		case to == first.String():
			return form("213", addend, second)
		case to == fmt.Sprint(second):
			return form("213", addend, first)
		case addendHeld:
			return fmt.Sprintf("VMOVAPD %s, %s\n\t", addend, result) + form("231", second, first)
		}
		return fmt.Sprintf("VMOVAPD %s, %s\n\t", first, result) + form("213", addend, second)
	}
	return r
}

func (x x86) Sqrt(a Operand) Vector {
	if x.Lanes == 1 {
		a = x.Load(a)
		return x.binary("VSQRTSD", a, a)
	}
	return x.unary(x.typed("VSQRT"), "", a)
}

func (x x86) round(a Operand, mode int) Vector {
	const quiet = 8
	name := "VROUND"
	if x.current.evex {
		name = "VRNDSCALE"
	}
	return x.unary(x.typed(name), fmt.Sprintf("$%d, ", quiet|mode), a)
}

func (x x86) Distance() func(a, b Operand) Vector {
	magnitude := x.Load(Constant(1<<63 - 1))
	return func(a, b Operand) Vector { return x.And(x.Sub(a, b), magnitude) }
}

func (x x86) Sum(a Vector) Vector {
	name, width := x.half("VEXTRACT")
	upper, sum := x.newVector(), x.newVector()
	x.emit(name+" $1, %s, %s", x.in(a), upper.low.out(width))
	x.emit("VADDPD %s, %s, %s", upper.low.in(width), a.low.in(width), sum.low.out(width))
	if x.Wide() {
		return x86{view{x.program, 4, false}}.Sum(sum)
	}
	scalar := x86{view{x.program, 1, false}}
	return scalar.Add(sum, scalar.binary("VUNPCKHPD", sum, sum))
}

func (x x86) ShiftLeft(a Vector, bits int) Vector  { return x.shift("VPSLL", a, bits) }
func (x x86) ShiftRight(a Vector, bits int) Vector { return x.shift("VPSRL", a, bits) }

func (x x86) shift(name string, a Vector, bits int) Vector {
	return x.unary(name+map[bool]string{false: "Q", true: "D"}[x.single], fmt.Sprintf("$%d, ", bits), a)
}

func (x x86) Compare(a Operand, is Relation, b Operand) Mask {
	predicate := map[Relation]int{Equal: 0x00, Less: 0x11, LessEqual: 0x12, GreaterEqual: 0x1d, Greater: 0x1e}
	if _, known := predicate[is]; !known {
		log.Fatalf("%s: vectors have no such comparison", x.current.name)
	}
	first := x.in(a)
	second, suffix := x.source(b)
	format := x.typed("VCMP") + suffix + " $%d, %s, %s"
	if !x.current.evex {
		return Mask(x.result(format, predicate[is], second, first))
	}
	mask := x.newRegister(maskClass)
	x.emit(format+", %s", predicate[is], second, first, mask.out("K"))
	return Mask{low: mask}
}

func (x x86) Both(a, b Mask) Mask { return x.combine("AND", a, b) }

func (x x86) combine(logic string, a, b Mask) Mask {
	if !x.current.evex {
		return Mask(x.binary("V"+logic+"PD", Vector(a), Vector(b)))
	}
	mask := x.newRegister(maskClass)
	x.emit("K"+logic+"W %s, %s, %s", a.low.in("K"), b.low.in("K"), mask.out("K"))
	return Mask{low: mask}
}

func (x x86) Select(mask Mask, yes, no Operand) Vector {
	otherwise := x.in(no)
	chosen, suffix := x.source(yes)
	if x.current.evex {
		return x.result(x.typed("VBLENDM")+suffix+" %s, %s, %s", chosen, otherwise, mask.low.in("K"))
	}
	return x.result(x.typed("VBLENDV")+" %s, %s, %s", mask.low.in("Y"), chosen, otherwise)
}

func (x x86) MaskBits(masks ...Mask) (all Int) {
	for i, mask := range masks {
		bits := x.newInt()
		if x.current.evex {
			x.emit("KMOVB %s, %s", mask.low.in("K"), bits.out(""))
		} else {
			x.emit("VMOVMSKPD %s, %s", mask.low.in("Y"), bits.out(""))
		}
		if i == 0 {
			all = bits
			continue
		}
		x.Update(bits, ShiftUp, i*x.Lanes)
		x.Update(all, OrBits, bits)
	}
	return all
}

func (x x86) Any(masks ...Mask) Int {
	either := masks[0]
	for _, mask := range masks[1:] {
		either = x.combine("OR", either, mask)
	}
	return x.MaskBits(either)
}

func (x x86) RepeatQuad(from Mem) Vector {
	if !x.Wide() {
		return x.Load(from)
	}
	return x.unary("VBROADCASTF64X4", "", from)
}

func (x x86) QuadFactors(from Mem) Vector {
	if !x.Wide() {
		return x.Broadcast(from)
	}
	return x.unary("VPERMILPD", "$0xf0, ", x.unary("VBROADCASTF64X2", "", from))
}

func (x x86) RotateQuads(a Operand, places int) Vector {
	order := 0
	for i := range 4 {
		order |= (i + places) % 4 << (2 * i)
	}
	return x.unary("VPERMPD", fmt.Sprintf("$%d, ", order), a)
}

func (x x86) Join(a, b, c, d Vector) Vector {
	scalar := x86{view{x.program, 1, false}}
	return x86{view{x.program, 4, false}}.joinHalves(scalar.binary("VUNPCKLPD", a, b), scalar.binary("VUNPCKLPD", c, d))
}
