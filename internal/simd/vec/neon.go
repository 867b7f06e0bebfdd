package vec

import (
	"fmt"
	"log"
	"strconv"
)

// neon is the back end for arm64. It emits each operation twice, for the two registers of a vector.
//
// Go's assembler lacks most floating-point vector instructions, so these are written as words, each with its standard
// assembly in a comment. A test checks the words against the comments with the GNU assembler.
type neon struct{ view }

// opcodes holds the encodings for four float32 lanes with all registers 0; bit 22 makes them two float64 lanes.
// Source: Arm Architecture Reference Manual for A-profile, C7.2.
var opcodes = map[string]uint32{
	"fadd": 0x4e20d400, "fsub": 0x4ea0d400, "fmul": 0x6e20dc00, "fdiv": 0x6e20fc00, "fmin": 0x4ea0f400,
	"fmax": 0x4e20f400, "fmla": 0x4e20cc00, "fmls": 0x4ea0cc00, "fabd": 0x6ea0d400,
	"fcmeq": 0x4e20e400, "fcmge": 0x6e20e400, "fcmgt": 0x6ea0e400,
	"fabs": 0x4ea0f800, "fsqrt": 0x6ea1f800, "frintn": 0x4e218800, "frintm": 0x4e219800, "scvtf": 0x4e21d800,
}

// byElement holds the forms whose last source is the first lane of its register.
var byElement = map[string]uint32{"fmul": 0x4f809000, "fmla": 0x4f801000, "fmls": 0x4f805000}

// word emits an encoded instruction. Its registers go to bits 0, 5 and 16, in the order of the standard assembly.
func (n neon) word(opcode uint32, standard string, registers ...any) {
	n.emit(standard, registers...).text = func() string {
		code := opcode
		for i, r := range registers {
			number, _ := strconv.Atoi(r.(use).name(""))
			code |= uint32(number) << [...]int{0, 5, 16}[i]
		}
		return fmt.Sprintf("WORD $0x%08x // ", code) + fmt.Sprintf(standard, registers...)
	}
}

// float emits one floating-point instruction on all lanes of single registers.
func (n neon) float(name string, factor bool, registers ...any) {
	opcode, size, lanes, element := opcodes[name], uint32(1<<22), "%s.2d", "%s.d[0]"
	if n.single {
		size, lanes, element = 0, "%s.4s", "%s.s[0]"
	}
	standard := name + " " + lanes + ", " + lanes
	if factor {
		if opcode, standard = byElement[name], standard+", "+element; opcode == 0 {
			log.Fatalf("%s: a factor can only multiply", n.current.name)
		}
	} else if len(registers) == 3 {
		standard += ", " + lanes
	}
	n.word(opcode|size, standard, registers...)
}

// halves calls emit for each register of a new vector, with the matching registers of the sources.
func (n neon) halves(emit func(result *register, sources []*register), sources ...Operand) Vector {
	var low, high []*register
	for _, source := range sources {
		x := n.Load(source)
		low, high = append(low, x.low), append(high, x.high)
	}
	r := n.newVector()
	if emit(r.low, low); r.high != nil {
		emit(r.high, high)
	}
	return r
}

func isFactor(a Operand) bool {
	x, held := a.(Vector)
	return held && x.factor
}

// binary emits an operation whose scalar form Go's assembler knows by the name scalar.
func (n neon) binary(name, scalar string, a, b Operand) Vector {
	return n.halves(func(r *register, x []*register) {
		if n.Lanes == 1 {
			n.emit(scalar+" %s, %s, %s", x[1].in("F"), x[0].in("F"), r.out("F"))
		} else {
			n.float(name, isFactor(b), r.out("v"), x[0].in("v"), x[1].in("v"))
		}
	}, a, b)
}

func (n neon) unary(name, scalar string, a Operand) Vector {
	return n.halves(func(r *register, x []*register) {
		if n.Lanes == 1 {
			n.emit(scalar+" %s, %s", x[0].in("F"), r.out("F"))
		} else {
			n.float(name, false, r.out("v"), x[0].in("v"))
		}
	}, a)
}

func (n neon) fused(name, scalar string, a, b, c Operand) Vector {
	return n.halves(func(r *register, x []*register) {
		if n.Lanes == 1 {
			n.emit(scalar+" %s, %s, %s, %s", x[1].in("F"), x[2].in("F"), x[0].in("F"), r.out("F"))
			return
		}
		n.copy(r, x[2])
		n.float(name, isFactor(b), r.inOut("v"), x[0].in("v"), x[1].in("v"))
	}, a, b, c)
}

// bytewise emits an instruction that Go's assembler knows, on two registers of bytes.
func (n neon) bytewise(name string, a, b *register) *register {
	r := n.newRegister(vectorClass)
	n.emit(name+" %s.B16, %s.B16, %s.B16", b.in("V"), a.in("V"), r.out("V"))
	return r
}

func (n neon) logical(name string, a, b Operand) Vector {
	return n.halves(func(r *register, x []*register) { n.copy(r, n.bytewise(name, x[0], x[1])) }, a, b)
}

func (n neon) copy(to, from *register) {
	n.emit("VMOV %s.B16, %s.B16", from.in("V"), to.out("V")).copies = true
}

func (n neon) Load(a Operand) Vector {
	switch a := a.(type) {
	case Vector:
		return a
	case Constant:
		f, r := n.current, n.newRegister(vectorClass)
		if f.table.register == nil {
			f.table = n.newInt()
			n.atEntry(func() { n.emit("MOVD $%s(SB), %s", n.constantSymbol(), f.table.out("R")) })
		}
		n.emit("FMOVQ %s, %s", n.memory(f.table.At(n.constant(a)*constantBytes[n.level])), r.out("F"))
		return Vector{low: r, high: r}
	}
	r, from := n.newVector(), n.memory(a.(Mem))
	if n.Lanes == 1 {
		n.emit("FMOVD %s, %s", from, r.low.out("F"))
	} else {
		n.emit("FLDPQ %s, (%s, %s)", from, r.low.out("F"), r.high.out("F"))
	}
	return r
}

func (n neon) Store(a Vector, to Mem) {
	if n.Lanes == 1 {
		n.emit("FMOVD %s, %s", a.low.in("F"), n.memory(to))
	} else {
		n.emit("FSTPQ (%s, %s), %s", a.low.in("F"), a.high.in("F"), n.memory(to))
	}
}

func (n neon) Stream(a Vector, to Mem) { n.Store(a, to) }

func (n neon) Set(variable, a Vector) {
	if n.Lanes > 1 && variable.low == variable.high {
		log.Fatalf("%s sets a broadcast vector; make it a Variable first", n.current.name)
	}
	if n.copy(variable.low, a.low); n.Lanes > 1 {
		n.copy(variable.high, a.high)
	}
}

func (n neon) Zero() Vector {
	return n.halves(func(r *register, _ []*register) { n.emit("VMOVI $0, %s.B16", r.out("V")) })
}

// lane names the precision as Go's assembler does, for one lane and for all.
func (n neon) lane() (one, all string) {
	if n.single {
		return "S", "S4"
	}
	return "D", "D2"
}

func (n neon) Factor(a Operand) Vector {
	from, inMemory := a.(Mem)
	if !inMemory {
		first := n.Load(a).low
		return Vector{first, first, true}
	}
	r := n.newRegister(vectorClass)
	one, _ := n.lane()
	n.emit("FMOV"+one+" %s, %s", n.memory(from), r.out("F"))
	return Vector{r, r, true}
}

func (n neon) Widen(from Mem) Vector {
	high := n.newRegister(vectorClass)
	n.emit("VMOVI $0, %s.B16", high.out("V"))
	return Vector{low: n.Factor(from).low, high: high}
}

func (n neon) Broadcast(a Operand) Vector {
	first, r := n.Factor(a).low, n.newRegister(vectorClass)
	one, all := n.lane()
	n.emit("VDUP %s."+one+"[0], %s."+all, first.in("V"), r.out("V"))
	return Vector{low: r, high: r}
}

// gather loads each lane of a new vector from base + scale·index[lane].
func (n neon) gather(base Int, index Mem, scale int) Vector {
	one, _ := n.lane()
	return n.halves(func(r *register, _ []*register) {
		for lane := 0; lane < map[string]int{"D": 2, "S": 4}[one]; lane += 2 {
			first, second := n.newInt(), n.newInt()
			n.emit("LDPW %s, (%s, %s)", n.memory(index), first.out("R"), second.out("R"))
			index = index.Offset(8)
			insert := func(lane int, at Int) {
				n.emit("VLD1 (%s), %s.%s[%d]", n.Address(base.Index(at, scale)).in("R"), r.inOut("V"), one, lane)
			}
			if lane == 0 {
				n.emit("FMOV%s (%s)(%s), %s", one, base.in("R"), shifted(first, scale), r.out("F"))
			} else {
				insert(lane, first)
			}
			insert(lane+1, second)
		}
	})
}

func (n neon) Gather(base Int, index Mem) Vector { return n.gather(base, index, 8) }

func (n neon) GatherWords(base Int, offsets Mem, scale int) Vector {
	return neon{view{n.program, n.Lanes, true}}.gather(base, offsets, scale)
}

func (n neon) Add(a, b Operand) Vector       { return n.binary("fadd", "FADDD", a, b) }
func (n neon) Sub(a, b Operand) Vector       { return n.binary("fsub", "FSUBD", a, b) }
func (n neon) Mul(a, b Operand) Vector       { return n.binary("fmul", "FMULD", a, b) }
func (n neon) Div(a, b Operand) Vector       { return n.binary("fdiv", "FDIVD", a, b) }
func (n neon) Min(a, b Operand) Vector       { return n.binary("fmin", "FMIND", a, b) }
func (n neon) Max(a, b Operand) Vector       { return n.binary("fmax", "FMAXD", a, b) }
func (n neon) MulAdd(a, b, c Operand) Vector { return n.fused("fmla", "FMADDD", a, b, c) }
func (n neon) MulSub(a, b, c Operand) Vector { return n.fused("fmls", "FMSUBD", a, b, c) }
func (n neon) Sqrt(a Operand) Vector         { return n.unary("fsqrt", "FSQRTD", a) }
func (n neon) Abs(a Operand) Vector          { return n.unary("fabs", "FABSD", a) }
func (n neon) Round(a Operand) Vector        { return n.unary("frintn", "FRINTND", a) }
func (n neon) Floor(a Operand) Vector        { return n.unary("frintm", "FRINTMD", a) }
func (n neon) FromInt32(a Vector) Vector     { return n.unary("scvtf", "", a) }
func (n neon) And(a, b Operand) Vector       { return n.logical("VAND", a, b) }
func (n neon) Or(a, b Operand) Vector        { return n.logical("VORR", a, b) }
func (n neon) Xor(a, b Operand) Vector       { return n.logical("VEOR", a, b) }
func (n neon) Both(a, b Mask) Mask           { return Mask(n.And(Vector(a), Vector(b))) }
func (n neon) RepeatQuad(from Mem) Vector    { return n.Load(from) }
func (n neon) QuadFactors(from Mem) Vector   { return n.Factor(from) }

func (n neon) AndNot(a, b Operand) Vector {
	return n.halves(func(r *register, x []*register) {
		n.word(0x4e601c00, "bic %s.16b, %s.16b, %s.16b", r.out("v"), x[0].in("v"), x[1].in("v"))
	}, a, b)
}

func (n neon) Distance() func(a, b Operand) Vector {
	return func(a, b Operand) Vector { return n.binary("fabd", "", a, b) }
}

func (n neon) Sum(a Vector) Vector {
	r := n.newRegister(vectorClass)
	n.float("fadd", false, r.out("v"), a.low.in("v"), a.high.in("v"))
	n.word(0x7e70d800, "faddp %s, %s.2d", r.out("d"), r.in("v"))
	return Vector{low: r}
}

func (n neon) ShiftLeft(a Vector, bits int) Vector  { return n.shift("VSHL", a, bits) }
func (n neon) ShiftRight(a Vector, bits int) Vector { return n.shift("VUSHR", a, bits) }

func (n neon) shift(name string, a Vector, bits int) Vector {
	_, all := n.lane()
	return n.halves(func(r *register, x []*register) {
		n.emit(name+" $%d, %s."+all+", %s."+all, bits, x[0].in("V"), r.out("V"))
	}, a)
}

func (n neon) Compare(a Operand, is Relation, b Operand) Mask {
	if is == Less || is == LessEqual {
		a, b = b, a
	}
	names := [...]string{Equal: "fcmeq", Less: "fcmgt", Greater: "fcmgt", LessEqual: "fcmge", GreaterEqual: "fcmge"}
	return Mask(n.binary(names[is], "", a, b))
}

func (n neon) Select(mask Mask, yes, no Operand) Vector {
	return n.halves(func(r *register, x []*register) {
		n.copy(r, x[0])
		n.emit("VBSL %s.B16, %s.B16, %s.B16", x[2].in("V"), x[1].in("V"), r.inOut("V"))
	}, Vector(mask), yes, no)
}

// MaskBits narrows each lane to a byte, gives each byte the weight of its bit, and adds the bytes in eights.
func (n neon) MaskBits(masks ...Mask) Int {
	var parts []*register
	for _, mask := range masks {
		parts = append(parts, mask.low, mask.high)
	}
	halveThrice := func(name string) {
		for range 3 {
			var next []*register
			for i := 0; i < len(parts); i += 2 {
				next = append(next, n.bytewise(name, parts[i], parts[min(i+1, len(parts)-1)]))
			}
			parts = next
		}
	}
	halveThrice("VUZP1")
	weights := n.Load(Constant(0x8040201008040201)).low
	for i, part := range parts {
		parts[i] = n.bytewise("VAND", part, weights)
	}
	halveThrice("VADDP")
	bits := n.newInt()
	n.emit("FMOVD %s, %s", parts[0].in("F"), bits.out("R"))
	n.Update(bits, AndBits, 1<<(len(masks)*n.Lanes)-1)
	return bits
}

func (n neon) Any(masks ...Mask) Int {
	either := Vector(masks[0])
	for _, mask := range masks[1:] {
		either = n.Or(either, Vector(mask))
	}
	both, bits := n.bytewise("VORR", either.low, either.high), n.newInt()
	n.emit("FMOVD %s, %s", n.bytewise("VUZP1", both, both).in("F"), bits.out("R"))
	return bits
}

func (n neon) RotateQuads(a Operand, places int) Vector {
	x := n.Load(a)
	r := Vector{low: n.bytewise("VEXT $8,", x.low, x.high), high: n.bytewise("VEXT $8,", x.high, x.low)}
	if places == 3 {
		r.low, r.high = r.high, r.low
	}
	return r
}

func (n neon) Join(a, b, c, d Vector) Vector {
	pair := func(first, second Vector) *register {
		r := n.newRegister(vectorClass)
		n.emit("VZIP1 %s.D2, %s.D2, %s.D2", second.low.in("V"), first.low.in("V"), r.out("V"))
		return r
	}
	return Vector{low: pair(a, b), high: pair(c, d)}
}
