package gen

import "example.org/materio/internal/simd/vec"

// eachEdge emits a kernel that finds voltage drops. body handles step edges, whose ends are at a and b.
func eachEdge(m vec.Machine, name string, step, dropBytes int, body func(drop, potential vec.Int, a, b vec.Mem)) {
	m.Func(name, "func(drop, potential []float64, a, b []int32)")
	drop, potential, a, b := m.Param("drop"), m.Param("potential"), m.Param("a"), m.Param("b")
	m.While(a, vec.Less, m.Address(a.Index(m.Len("a"), 4)), func() {
		body(drop, potential, a.At(0), b.At(0))
		m.Advance(4*step, a, b)
		m.Advance(dropBytes, drop)
	})
	m.Return()
}

// dropsSingle gathers the potentials of one member.
func dropsSingle(m vec.Machine) {
	eachEdge(m, "dropsSingle", m.Lanes, m.Bytes(), func(drop, potential vec.Int, a, b vec.Mem) {
		m.Store(m.Sub(m.Gather(potential, a), m.Gather(potential, b)), drop.At(0))
	})
}

// dropsLanes subtracts whole vectors, for an ensemble of eight.
func dropsLanes(m vec.Machine) {
	const members = 8
	eachEdge(m, "dropsLanes", 1, 8*members, func(drop, potential vec.Int, a, b vec.Mem) {
		row := func(end vec.Mem) vec.Mem { return potential.Index(m.Compute(m.Word(end), vec.ShiftUp, 6), 1) }
		from, to := row(a), row(b)
		for at := 0; at < 8*members; at += m.Bytes() {
			m.Store(m.Sub(from.Offset(at), to.Offset(at)), drop.At(at))
		}
	})
}
