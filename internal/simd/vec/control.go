package vec

import (
	"fmt"
	"slices"
	"strings"
)

// Int is a 64-bit integer or an address, in a register.
type Int struct{ *register }

// Integer is an [Int], an int constant, or the result of [Integers.Spill].
type Integer any

// At returns the memory so many bytes past this address.
func (r Int) At(bytes int) Mem { return Mem{Base: r, Disp: bytes} }

// Index returns the memory index·scale bytes past this address.
func (r Int) Index(index Int, scale int) Mem { return Mem{Base: r, Index: index, Scale: scale} }

// Update is an operation that changes an integer in place.
type Update int

// The updates.
const (
	Assign Update = iota
	Plus
	Minus
	Times
	AndBits
	OrBits
	ShiftUp
	ShiftDown
)

// Integers are the machine's operations on integers and addresses.
type Integers interface {
	// Update sets r to "r op x".
	Update(r Int, op Update, x Integer)
	// Address returns where the memory is.
	Address(of Mem) Int
	// Word loads a uint32, and StoreWord stores one.
	Word(from Mem) Int
	StoreWord(x Int, to Mem)
	// TrailingZeros returns the index of the lowest bit that is set; there must be one.
	TrailingZeros(x Int) Int
	// NonZero returns 0 if x is 0, and 1 otherwise.
	NonZero(x Int) Int
	// Spill returns a read-only copy of x, which is kept on the stack where registers are scarce.
	Spill(x Int) Integer
	// Prefetch starts to load a cache line into the first-level cache, and PrefetchFar into the second.
	Prefetch(line Mem)
	PrefetchFar(line Mem)

	loadInt(from Mem) Int
	storeInt(x Int, to Mem)
}

// Int returns a new register that holds x.
func (m Machine) Int(x Integer) Int {
	r := m.newInt()
	m.Update(r, Assign, x)
	return r
}

// Pointer loads an address, or another integer of 64 bits.
func (m Machine) Pointer(from Mem) Int { return m.loadInt(from) }

// Compute returns "a op b" in a new register.
func (m Machine) Compute(a Integer, op Update, b Integer) Int {
	r := m.Int(a)
	m.Update(r, op, b)
	return r
}

// Advance adds step to each of the registers.
func (m Machine) Advance(step Integer, registers ...Int) {
	for _, r := range registers {
		m.Update(r, Plus, step)
	}
}

// When runs body if "a is b". Integers compare as signed numbers.
func (m Machine) When(a Int, is Relation, b Integer, body func()) {
	done := m.newLabel()
	m.jumpIf(a, is.negated(), b, done)
	body()
	m.place(done)
}

// Either runs yes if "a is b", and no otherwise.
func (m Machine) Either(a Int, is Relation, b Integer, yes, no func()) {
	done := m.newLabel()
	m.When(a, is, b, func() {
		yes()
		last := m.emit("JMP " + done)
		last.jump, last.ends = done, true
	})
	no()
	m.place(done)
}

// Repeat runs body once, and again while "a is b".
func (m Machine) Repeat(a Int, is Relation, b Integer, body func()) {
	again := m.newLabel()
	m.place(again)
	body()
	m.jumpIf(a, is, b, again)
}

// While runs body as long as "a is b".
func (m Machine) While(a Int, is Relation, b Integer, body func()) {
	m.When(a, is, b, func() { m.Repeat(a, is, b, body) })
}

// CountDown runs body and subtracts step from count, as long as count ≥ step.
func (m Machine) CountDown(count Int, step int, body func()) {
	m.While(count, GreaterEqual, step, func() {
		body()
		m.Update(count, Minus, step)
	})
}

func (p *program) newInt() Int { return Int{p.newRegister(integerClass)} }

func (p *program) newLabel() string {
	p.current.labels++
	return fmt.Sprint("l", p.current.labels)
}

func (p *program) place(label string) {
	p.emit(label + ":").label = label
	clear(p.current.addresses)
}

// shortenJumps sends each jump that lands on an unconditional jump straight to where that one goes. Nested choices
// would otherwise end in a chain of them.
func (f *function) shortenJumps() {
	onward := map[string]string{}
	next := "" // where control goes from here without doing anything, if that is a jump
	for _, in := range slices.Backward(f.code) {
		if further := onward[in.jump]; further != "" {
			text := strings.TrimSuffix(in.text(), in.jump) + further
			in.jump, in.text = further, func() string { return text }
		}
		switch {
		case in.label != "":
			onward[in.label] = next
		case in.ends:
			next = in.jump
		default:
			next = ""
		}
	}
}
