package gen

import "example.org/materio/internal/simd/vec"

// inflowsLanes is the transpose of dropsLanes, with the sign changed. Neighbouring edges often share a node, whose sum
// then waits for itself, so the two halves of the edges take turns. Their number must be even.
func inflowsLanes(m vec.Machine) {
	const rowBytes = 64
	m.Func("inflowsLanes", "func(current, inflow []float64, a, b []int32)")
	current, inflow, a, b := m.Param("current"), m.Param("inflow"), m.Param("a"), m.Param("b")
	half := m.Compute(m.Len("a"), vec.ShiftDown, 1)
	halfBytes := m.Compute(half, vec.Times, rowBytes)
	move := func(flows, a, b vec.Mem) {
		row := func(end vec.Mem) vec.Mem { return inflow.Index(m.Compute(m.Word(end), vec.ShiftUp, 6), 1) }
		from, to := row(a), row(b)
		for at := 0; at < rowBytes; at += m.Bytes() {
			flow := m.Load(flows.Offset(at))
			m.Store(m.Sub(from.Offset(at), flow), from.Offset(at))
			m.Store(m.Add(to.Offset(at), flow), to.Offset(at))
		}
	}
	m.While(a, vec.Less, m.Address(a.Index(half, 4)), func() {
		move(current.At(0), a.At(0), b.At(0))
		move(current.Index(halfBytes, 1), a.Index(half, 4), b.Index(half, 4))
		m.Advance(4, a, b)
		m.Advance(rowBytes, current)
	})
	m.Return()
}

// gatherInflows sums the rows of each slice of a junction.Incidence.
func gatherInflows(m vec.Machine) {
	const nodes = 8
	m.Func("gatherInflows", "func(inflow, current []float64, rows, edges []int32)")
	inflow, current, rows, edges := m.Param("inflow"), m.Param("current"), m.Param("rows"), m.Param("edges")
	m.While(rows, vec.Less, m.Address(rows.Index(m.Len("rows"), 4)), func() {
		var sums []vec.Vector
		for range nodes / m.Lanes {
			sums = append(sums, m.Zero())
		}
		m.CountDown(m.Word(rows.At(0)), 1, func() {
			for k, sum := range sums {
				entering := edges.At(4 * k * m.Lanes)
				m.Set(sum, m.Add(sum, m.Sub(m.Gather(current, entering), m.Gather(current, entering.Offset(4*nodes)))))
			}
			m.Advance(2*4*nodes, edges)
		})
		for k, sum := range sums {
			m.Store(sum, inflow.At(k*m.Bytes()))
		}
		m.Advance(4, rows)
		m.Advance(8*nodes, inflow)
	})
	m.Return()
}

// archive copies whole cache lines past the caches.
func archive(m vec.Machine) {
	const line = 64
	m.Func("archive", "func(to, from []float64)")
	to, from := m.Param("to"), m.Param("from")
	m.While(from, vec.Less, m.Address(from.Index(m.Len("from"), 8)), func() {
		for at := 0; at < line; at += m.Bytes() {
			m.Stream(m.Load(from.At(at)), to.At(at))
		}
		m.Advance(line, to, from)
	})
	m.Return()
}
