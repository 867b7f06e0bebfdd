package main

import "example.org/materio/internal/simd/vec"

// substitute solves for Lanes rows of b, after the depth rows that are solved already. a is the start of those rows in
// a lower triangle, and inverses holds the reciprocals of their diagonal. If that is nil, the rows only lose
// the terms of the solved ones. Strides are in bytes, and may be negative.
func substitute(m vec.Machine) {
	m.Func("substitute",
		"func(vectors, depth int, a *float64, aRow, aStep int, b *float64, bRow int, inverses *float64)")
	byWidth(m, substituteOfWidth)
}

func substituteOfWidth(m vec.Machine, width int) {
	aStep, b, bRow := m.Param("aStep"), m.Param("b"), m.Param("bRow")
	a, aBases := rowsAt(m, m.Param("a"), m.Param("aRow"), m.Lanes)
	sums := make([][]vec.Vector, m.Lanes)
	for i := range sums {
		for range width {
			sums[i] = append(sums[i], m.Zero())
		}
	}
	addRow := func(row []vec.Vector, first int) {
		for i := first; i < m.Lanes; i++ {
			factor := m.Factor(a[i])
			for j := range row {
				m.AddProduct(sums[i][j], row[j], factor)
			}
		}
		m.Advance(aStep, aBases...)
		m.Advance(bRow, b)
	}
	row := make([]vec.Vector, width)
	m.CountDown(m.Param("depth"), 1, func() {
		for j := range row {
			row[j] = m.Load(b.At(j * m.Bytes()))
		}
		m.Prefetch(aBases[0].Index(aStep, 8))
		addRow(row, 0)
	})
	inverses := m.Param("inverses")
	m.When(inverses, vec.Equal, 0, func() {
		for i := range sums {
			for j, sum := range sums[i] {
				m.Store(m.Sub(b.At(j*m.Bytes()), sum), b.At(j*m.Bytes()))
			}
			m.Advance(bRow, b)
		}
		m.Return()
	})
	for i := range sums {
		inverse := m.Broadcast(inverses.At(8 * i))
		for j, sum := range sums[i] {
			row[j] = m.Mul(m.Sub(b.At(j*m.Bytes()), sum), inverse)
			m.Store(row[j], b.At(j*m.Bytes()))
		}
		addRow(row, i+1)
	}
	m.Return()
}

// columnDots is y[j] += Σ a[i][j]·b[i][j] over count rows, for n columns. Strides are in bytes.
func columnDots(m vec.Machine) {
	m.Func("columnDots", "func(n int, y *float64, count int, a *float64, aRow int, b *float64, bRow int)")
	n, y, aFirst, bFirst := m.Param("n"), m.Param("y"), m.Param("a"), m.Param("b")
	aRow, bRow := m.Param("aRow"), m.Param("bRow")
	sweep := func(m vec.Machine, width int) {
		m.CountDown(n, width*m.Lanes, func() {
			sums, a, b := make([]vec.Vector, width), m.Int(aFirst), m.Int(bFirst)
			for j := range sums {
				sums[j] = m.Load(y.At(j * m.Bytes()))
			}
			m.CountDown(m.Param("count"), 1, func() {
				for j, sum := range sums {
					m.AddProduct(sum, a.At(j*m.Bytes()), b.At(j*m.Bytes()))
				}
				m.Advance(aRow, a)
				m.Advance(bRow, b)
			})
			for j, sum := range sums {
				m.Store(sum, y.At(j*m.Bytes()))
			}
			m.Advance(width*m.Bytes(), y, aFirst, bFirst)
		})
	}
	sweep(m, 4)
	sweep(m, 1)
	sweep(m.Scalar(), 1)
	m.Return()
}
