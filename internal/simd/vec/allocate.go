package vec

import (
	"fmt"
	"iter"
	"math/big"
	"math/bits"
	"slices"
)

type class int

const (
	integerClass class = iota
	vectorClass
	maskClass // of AVX-512
)

// register is a register of a description. Those that copies join are merged, and share one real register.
type register struct {
	class     class
	id        int
	merged    *register
	conflicts map[*register]bool // the registers that are live where it is written, and the reverse
	prefers   []*register        // sharing with one of these saves an instruction
	assigned  string             // the real register's name, without the prefix that gives its width
}

func (p *program) newRegister(c class) *register {
	r := &register{class: c, id: len(p.current.registers), conflicts: map[*register]bool{}}
	p.current.registers = append(p.current.registers, r)
	return r
}

func (r *register) root() *register {
	for r.merged != nil {
		r = r.merged
	}
	return r
}

func (r *register) name(prefix string) string { return prefix + r.root().assigned }

// allocate assigns real registers by colouring the interference graph greedily, after merging the ends of copies
// (Chaitin et al., Computer Languages 6, 1981). It never spills: a kernel is described so that it fits.
func (f *function) allocate(real map[class][]string) error {
	f.findConflicts()
	for _, in := range f.code {
		if in.copies {
			merge(in.writes[0].root(), in.reads[0].root())
		}
	}
	for _, in := range f.code {
		for _, written := range in.writes {
			if r := written.root(); r.assigned == "" && !r.assign(real[r.class]) {
				return fmt.Errorf("more than %d registers are live at %q", len(real[r.class]), in.text())
			}
		}
	}
	f.code = slices.DeleteFunc(f.code, func(in *instruction) bool {
		return in.copies && in.writes[0].name("") == in.reads[0].name("")
	})
	return nil
}

func merge(a, b *register) {
	if a == b || a.conflicts[b] {
		return
	}
	b.merged, a.prefers = a, append(a.prefers, b.prefers...)
	for other := range b.conflicts {
		a.conflicts[other], other.conflicts[a] = true, true
	}
}

func (r *register) assign(real []string) bool {
	taken := map[string]bool{"": true}
	for other := range r.conflicts {
		taken[other.name("")] = true
	}
	var candidates []string
	for _, other := range r.prefers {
		candidates = append(candidates, other.name(""))
	}
	for _, name := range append(candidates, real...) {
		if !taken[name] {
			r.assigned = name
			return true
		}
	}
	return false
}

func (f *function) findConflicts() {
	for i, live := range f.liveAfter() {
		in := f.code[i]
		for _, written := range in.writes {
			live.SetBit(live, written.id, 1) // the two results of one load conflict even if one is unused
			for id := range setBits(live) {
				other := f.registers[id]
				if other != written && other.class == written.class && (!in.copies || other != in.reads[0]) {
					written.conflicts[other], other.conflicts[written] = true, true
				}
			}
		}
	}
}

// liveAfter returns, for each instruction, the set of registers whose values may be read later.
func (f *function) liveAfter() []*big.Int {
	after, atLabel := make([]*big.Int, len(f.code)), map[string]*big.Int{}
	for _, in := range f.code {
		atLabel[in.label] = new(big.Int)
	}
	for changed := true; changed; {
		changed = false
		live := new(big.Int)
		for i, in := range slices.Backward(f.code) {
			if in.ends {
				live.SetInt64(0)
			}
			if in.jump != "" {
				live.Or(live, atLabel[in.jump])
			}
			after[i] = new(big.Int).Set(live)
			for _, r := range in.writes {
				live.SetBit(live, r.id, 0)
			}
			for _, r := range in.reads {
				live.SetBit(live, r.id, 1)
			}
			if in.label != "" && atLabel[in.label].Cmp(live) != 0 {
				atLabel[in.label].Set(live)
				changed = true
			}
		}
	}
	return after
}

func setBits(set *big.Int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range set.Bits() {
			for ; word != 0; word &= word - 1 {
				if !yield(i*bits.UintSize + bits.TrailingZeros(uint(word))) {
					return
				}
			}
		}
	}
}
