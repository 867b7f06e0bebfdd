package gen

import (
	"log"
	"math"
	"math/bits"
	"slices"
	"strconv"

	"example.org/materio/internal/simd/junction/slot"
	"example.org/materio/internal/simd/vec"
)

// A fused kernel takes a block of junctions through a series of stages, each a loop, which pass values on through the
// stack. As one loop, a law would not fit in the registers, and its chain of dependent operations would be too long for
// the processor to overlap one vector with the next.

const (
	blockJunctions = 8 * slot.Group
	maxLatency     = 42  // in cycles: a stage whose chain is longer slows in proportion
	maxPrefetched  = 8   // columns; a kernel with more works on a few junctions, which stay in the cache
	maxStage       = 100 // steps
)

// stage is a run of a kernel's steps.
type stage struct {
	steps   []*step
	outer   []*step // the leaves and the values of earlier stages that it reads
	passed  []*step // its values that later stages read
	live    int     // the most vectors that it keeps in registers at once
	latency int
}

// newStage returns the stage of some steps, which [link] has numbered.
func newStage(steps []*step) stage {
	s, first := stage{steps: steps}, steps[0].place
	ready, change := make([]int, len(steps)), make([]int, len(steps)+1) // when each is done, and how many more are live
	for i, x := range steps {
		for k, arg := range x.args {
			if arg.op != nil && arg.place >= first {
				ready[i] = max(ready[i], ready[arg.place-first])
			} else if uses := s.uses(arg); uses[0] == x.place && !slices.Contains(x.args[:k], arg) {
				if s.outer = append(s.outer, arg); !arg.constant {
					change[i]++
					change[uses[len(uses)-1]-first+1]--
				}
			}
		}
		ready[i] += x.latency()
		s.latency = max(s.latency, ready[i])
		uses := s.uses(x)
		if len(uses) > 0 {
			change[i+1]++
			change[uses[len(uses)-1]-first+1]--
		}
		if len(uses) < len(x.uses) {
			s.passed = append(s.passed, x)
		}
	}
	for i, live := 0, 0; i < len(change); i++ {
		live += change[i]
		s.live = max(s.live, live)
	}
	return s
}

// uses returns the places of the stage's steps that read a value.
func (s stage) uses(x *step) []int {
	first, _ := slices.BinarySearch(x.uses, s.steps[0].place)
	end, _ := slices.BinarySearch(x.uses, s.steps[0].place+len(s.steps))
	return x.uses[first:end]
}

// latency is in cycles, on a typical processor.
func (s *step) latency() int {
	switch {
	case s.op == nil:
		return 1
	case s.op.portable == opDiv.portable || s.op.portable == opSqrt.portable:
		return 14
	case len(s.args) > 2:
		return 4
	}
	return 2
}

// cost estimates the time that the stage takes, in instructions.
func (s stage) cost() float64 {
	const loop = 6
	size := loop + len(s.steps) + 2*len(s.passed)
	for _, x := range s.outer {
		if x.op != nil {
			size++
		}
	}
	return float64(size) * max(1, float64(s.latency)/maxLatency)
}

// cut divides steps into the stages of least cost that fit in so many registers, by dynamic programming.
func cut(steps []*step, registers int) []stage {
	costs, best := make([]float64, len(steps)+1), make([][]stage, len(steps)+1)
	for end := 1; end <= len(steps); end++ {
		costs[end] = math.Inf(1)
		for first := end - 1; first >= max(0, end-maxStage); first-- {
			s := newStage(steps[first:end])
			if s.live > registers || s.latency > 2*maxLatency {
				break
			}
			if cost := costs[first] + s.cost(); cost < costs[end] {
				costs[end], best[end] = cost, append(slices.Clip(best[first]), s)
			}
		}
	}
	if best[len(steps)] == nil {
		log.Fatal("a step does not fit in the registers")
	}
	return best[len(steps)]
}

// stager emits the stages of one kernel.
type stager struct {
	*vector
	registers, maxWays int
	columns, stack     vec.Int  // the address of the list of slices, and that of the stack's arrays at junction 0
	table, stride      vec.Int  // the coefficients of the block, and the bytes from one group's to the next
	dt                 vec.Mem  // the stack's arrays follow it
	upcoming           []string // the columns whose next block the stage prefetches
	held               []string // those whose addresses stay in registers
	kept               []*step  // the value in each array on the stack, or nil
}

func emitStages(m vec.Machine, name string, steps []*step) {
	const temporaries, short = 4, 30
	m.Func(name, "func("+fusedParameters+")")
	s := &stager{vector: &vector{Machine: m}, registers: 16 - temporaries, maxWays: 1}
	if m.Wide() {
		s.registers = 32 - temporaries
	}
	// A short kernel has several vectors in flight, which hides latency and the cost of the loop.
	if len(steps) <= 70 || m.Wide() && len(steps) <= 160 {
		s.maxWays = 2
	}
	stages := cut(steps, s.registers/s.maxWays)
	if len(steps) <= short && !m.Paired() {
		s.maxWays = slot.Group / m.Lanes
	}
	s.columns, s.table = m.Param("columns"), m.Param("values")
	s.stride, s.dt = m.Compute(m.Param("stride"), vec.ShiftUp, 3), m.Local()
	m.Store(m.Argument("dt"), s.dt)
	arrays := newStage(steps).arrays()
	first, n := m.Int(0), m.Param("n")
	m.While(first, vec.Less, n, func() {
		end := m.Int(n)
		if len(stages) > 1 {
			m.Update(end, vec.Assign, m.Compute(first, vec.Plus, blockJunctions))
			m.When(end, vec.Greater, n, func() { m.Update(end, vec.Assign, n) })
			s.stack = m.Address(s.dt.Offset(m.Bytes()))
			m.Update(s.stack, vec.Minus, m.Compute(first, vec.ShiftUp, 3))
		}
		for i, stage := range stages {
			s.upcoming = nil
			for k, array := range arrays {
				if len(steps) > short && len(arrays) <= maxPrefetched && k%len(stages) == i {
					s.upcoming = append(s.upcoming, array)
				}
			}
			s.emit(stage, stages[i+1:], first, end)
		}
		m.Update(first, vec.Assign, end)
		m.Advance(m.Compute(s.stride, vec.ShiftUp, bits.TrailingZeros(blockJunctions/slot.Group)), s.table)
	})
	m.Return()
}

func (s *stager) emit(this stage, later []stage, first, end vec.Int) {
	if s.ways = s.maxWays; s.ways*this.live > s.registers {
		s.ways /= 2
	}
	s.step = s.each(func(int) vec.Operand { return s.dt })
	values := s.hoistConstants(this)
	s.arrays, s.index = map[string]vec.Int{}, s.Int(first)
	arrays := this.arrays()
	const maxPointers = 3 // the integer registers that are free throughout
	s.held = arrays[:min(len(arrays), maxPointers)]
	for _, name := range s.held {
		s.point(name)
	}
	tabled := slices.ContainsFunc(this.outer, func(x *step) bool { return x.leaf != nil && !x.constant })
	if tabled {
		s.block = s.Int(s.table)
	}
	s.Repeat(s.index, vec.Less, end, func() {
		s.prefetch()
		for _, x := range this.steps {
			if x.output != "" {
				s.point(x.output)
			}
			replay(s.vector, x, values, func(arg *step) value {
				memory := s.fetch(arg)
				if len(this.uses(arg)) > 1 && !arg.constant {
					values[arg] = s.each(func(way int) vec.Operand { return s.Load(at(memory, way)) })
					return values[arg]
				}
				return memory
			})
			if slices.Contains(this.passed, x) {
				s.assign(s.onStack(x), values[x])
			}
		}
		if s.Advance(s.ways*s.Lanes, s.index); tabled {
			s.advanceBlock()
		}
	})
	for k, x := range s.kept {
		if !slices.ContainsFunc(later, func(other stage) bool { return x != nil && len(other.uses(x)) > 0 }) {
			s.kept[k] = nil
		}
	}
}

// prefetch spreads the traffic with memory over all the stages, though only some read or write a column.
func (s *stager) prefetch() {
	const line = 64
	for _, array := range s.upcoming {
		s.point(array)
		for at := 0; at < s.ways*s.Bytes(); at += line {
			s.Prefetch(s.arrays[array].Index(s.index, 8).Offset(8*blockJunctions + at))
		}
		if !slices.Contains(s.held, array) {
			delete(s.arrays, array)
		}
	}
}

// advanceBlock keeps block at the first coefficient of junction index, which has just advanced.
func (s *stager) advanceBlock() {
	if s.ways*s.Lanes == slot.Group {
		s.Advance(s.stride, s.block)
		return
	}
	s.Advance(s.ways*s.Bytes(), s.block)
	s.When(s.Compute(s.index, vec.AndBits, slot.Group-1), vec.Equal, 0, func() {
		s.Advance(s.stride, s.block)
		s.Update(s.block, vec.Minus, 8*slot.Group)
	})
}

// hoistConstants loads the most used constants into the registers that a stage leaves free.
func (s *stager) hoistConstants(this stage) map[*step]value {
	constants := slices.DeleteFunc(slices.Clone(this.outer), func(x *step) bool { return !x.constant })
	slices.SortStableFunc(constants, func(a, b *step) int { return len(this.uses(b)) - len(this.uses(a)) })
	free, values := s.registers-s.ways*this.live, map[*step]value{}
	if s.Paired() { // a constant takes one register of a pair
		free = 2*free - 1
	}
	for _, x := range constants[:max(0, min(free, len(constants)))] {
		register := s.Load(at(x.leaf(s.vector), 0))
		values[x] = s.each(func(int) vec.Operand { return register })
	}
	return values
}

// arrays lists the columns that the stage reads or writes.
func (s stage) arrays() (names []string) {
	for _, x := range slices.Concat(s.outer, s.steps) {
		if name := x.input + x.output; name != "" {
			names = append(names, name)
		}
	}
	return names
}

// point loads the address of a column, unless a register has it.
func (s *stager) point(array string) {
	const sliceBytes = 24
	if _, known := s.arrays[array]; !known {
		k, _ := strconv.Atoi(array[1:])
		s.arrays[array] = s.Pointer(s.columns.At(sliceBytes * k))
	}
}

// fetch returns the memory of a value that comes from outside the stage.
func (s *stager) fetch(x *step) value {
	switch {
	case x.leaf != nil:
		return x.leaf(s.vector)
	case x.input != "":
		s.point(x.input)
		return s.element(x.input)
	}
	return s.onStack(x)
}

// onStack returns the place of a value that passes between stages, and finds it one if it has none.
func (s *stager) onStack(x *step) value {
	if !slices.Contains(s.kept, x) {
		if !slices.Contains(s.kept, nil) {
			s.kept = append(s.kept, nil)
			for range blockJunctions / s.Lanes {
				s.Local() // these follow dt without gaps
			}
		}
		s.kept[slices.Index(s.kept, nil)] = x
	}
	offset := 8 * blockJunctions * slices.Index(s.kept, x)
	return s.each(func(way int) vec.Operand { return s.stack.Index(s.index, 8).Offset(offset + way*s.Bytes()) })
}
