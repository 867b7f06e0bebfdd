package main

import "example.org/materio/internal/simd/vec"

// inflowsLanes is the transpose of dropsLanes, with the sign changed: "drop" holds the edges' currents, and
// "potential" the nodes' inflows.
func inflowsLanes(m vec.Machine) {
	const members = 8
	eachEdge(m, "inflowsLanes", 1, 8*members, func(current, inflow vec.Int, a, b vec.Mem) {
		row := func(end vec.Mem) vec.Mem { return inflow.Index(m.Compute(m.Word(end), vec.ShiftUp, 6), 1) }
		from, to := row(a), row(b)
		for at := 0; at < 8*members; at += m.Bytes() {
			flow := m.Load(current.At(at))
			m.Store(m.Sub(from.Offset(at), flow), from.Offset(at))
			m.Store(m.Add(to.Offset(at), flow), to.Offset(at))
		}
	})
}
