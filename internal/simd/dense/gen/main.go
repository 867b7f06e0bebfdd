// Command gen writes the vector kernels of package dense.
package main

import (
	"fmt"

	"example.org/materio/internal/simd/vec"
)

// A panel is this many vectors wide.
const panelVectors = 3

func main() {
	vec.Generate("dense", dots(1), dots(4), addScaled, eliminate, substitute, columnDots, func(m vec.Machine) {
		tile(m, "tile64")
		pack(m, "pack64")
		tile(m.Single(), "tile32")
		pack(m.Single(), "pack32")
	})
}

// rowsAt returns the addresses of rows that lie stride bytes apart, and the registers that move them all.
func rowsAt(m vec.Machine, first, stride vec.Int, count int) (rows []vec.Mem, bases []vec.Int) {
	triple := m.Address(stride.Index(stride, 2))
	for base := first; ; base = m.Address(base.Index(stride, 4)) {
		bases = append(bases, base)
		rows = append(rows, base.At(0), base.Index(stride, 1), base.Index(stride, 2), base.Index(triple, 1))
		if len(rows) >= count {
			return rows[:count], bases
		}
	}
}

// tile is c += scale·a·b on Lanes rows and the first vectors of a panel's width. Strides are in bytes.
func tile(m vec.Machine, name string) {
	m.Func(name, "func(vectors, depth int, a *byte, aRow, aStep int, b, c *byte, cRow int, scale *byte)")
	byWidth(m, tileOfWidth)
}

// byWidth emits a version of a kernel for each value of its parameter "vectors".
func byWidth(m vec.Machine, version func(m vec.Machine, width int)) {
	vectors := m.Param("vectors")
	for width := panelVectors; width > 1; width-- {
		m.When(vectors, vec.GreaterEqual, width, func() { version(m, width) })
	}
	version(m, 1)
}

func tileOfWidth(m vec.Machine, width int) {
	const unroll = 4
	depth, aStep, b := m.Param("depth"), m.Param("aStep"), m.Param("b")
	a, aBases := rowsAt(m, m.Param("a"), m.Param("aRow"), m.Lanes)
	c, _ := rowsAt(m, m.Param("c"), m.Param("cRow"), m.Lanes)
	sums := make([][]vec.Vector, m.Lanes)
	for i := range sums {
		for j := range width {
			sums[i] = append(sums[i], m.Zero())
			m.Prefetch(c[i].Offset(j * m.Bytes()))
		}
	}
	for _, count := range []int{unroll, 1} {
		m.CountDown(depth, count, func() {
			for k := range count {
				row := make([]vec.Vector, width)
				for j := range row {
					row[j] = m.Load(b.At((k*panelVectors + j) * m.Bytes()))
				}
				m.Prefetch(aBases[0].Index(aStep, 8))
				for i := range sums {
					factor := m.Factor(a[i])
					for j := range row {
						m.AddProduct(sums[i][j], row[j], factor)
					}
				}
				m.Advance(aStep, aBases...)
			}
			m.Advance(count*panelVectors*m.Bytes(), b)
		})
	}
	scale := m.Factor(m.Param("scale").At(0))
	for i := range sums {
		for j, sum := range sums[i] {
			at := c[i].Offset(j * m.Bytes())
			m.Store(m.MulAdd(sum, scale, at), at)
		}
	}
	m.Return()
}

// pack copies rows of one panel's width into contiguous memory, subtracting origin from each.
func pack(m vec.Machine, name string) {
	const ahead = 256 // bytes: the caller comes back for the next panels of these rows
	m.Func(name, "func(rows int, to, from *byte, fromRow int, origin *byte)")
	to, from, fromRow, origin := m.Param("to"), m.Param("from"), m.Param("fromRow"), m.Param("origin")
	var origins [panelVectors]vec.Vector
	for j := range origins {
		origins[j] = m.Load(origin.At(j * m.Bytes()))
	}
	m.CountDown(m.Param("rows"), 1, func() {
		for j, less := range origins {
			m.Prefetch(from.At(ahead + j*m.Bytes()))
			m.Store(m.Sub(from.At(j*m.Bytes()), less), to.At(j*m.Bytes()))
		}
		m.Advance(fromRow, from)
		m.Advance(panelVectors*m.Bytes(), to)
	})
	m.Return()
}

// dots writes the products of count rows with x. A row's sum has the same bits at any count.
func dots(count int) func(vec.Machine) {
	return func(m vec.Machine) {
		m.Func(fmt.Sprint("dots", count), "func(n int, y, a *float64, aRow int, x *float64)")
		n, y, x := m.Param("n"), m.Param("y"), m.Param("x")
		a, bases := rowsAt(m, m.Param("a"), m.Param("aRow"), count)
		sums := make([][]vec.Vector, count)
		accumulate := func(m vec.Machine, width int) {
			m.CountDown(n, width*m.Lanes, func() {
				for j := range width {
					factor := m.Load(x.At(j * m.Bytes()))
					for i := range sums {
						m.AddProduct(sums[i][j], factor, a[i].Offset(j*m.Bytes()))
					}
				}
				m.Advance(width*m.Bytes(), x, bases[0])
			})
		}
		for i := range sums {
			sums[i] = []vec.Vector{m.Zero(), m.Zero()}
		}
		accumulate(m, 2)
		accumulate(m, 1)
		for _, pair := range sums {
			pair[0] = m.Sum(m.Add(pair[0], pair[1]))
		}
		accumulate(m.Scalar(), 1)
		for i, pair := range sums {
			m.Scalar().Store(pair[0], y.At(8*i))
		}
		m.Return()
	}
}

// addScaled is y += scale·x.
func addScaled(m vec.Machine) {
	m.Func("addScaled", "func(n int, y *float64, scale float64, x *float64)")
	n, y, x, scale := m.Param("n"), m.Param("y"), m.Param("x"), m.Argument("scale")
	sweep := func(m vec.Machine, width int) {
		m.CountDown(n, width*m.Lanes, func() {
			for at := 0; at < width*m.Bytes(); at += m.Bytes() {
				m.Store(m.MulAdd(m.Load(x.At(at)), scale, y.At(at)), y.At(at))
			}
			m.Advance(width*m.Bytes(), x, y)
		})
	}
	sweep(m, 4)
	sweep(m, 1)
	sweep(m.Scalar(), 1)
	m.Return()
}

// eliminate is y = scale·(y − Σ factors[k]·rows[k]) over count rows. Strides are in bytes.
func eliminate(m vec.Machine) {
	m.Func("eliminate", "func(n int, y *float64, scale float64, count int, "+
		"factors *float64, factorStep int, rows *float64, rowStep int)")
	n, y, first, scale := m.Param("n"), m.Param("y"), m.Param("rows"), m.Argument("scale")
	factorStep, rowStep := m.Param("factorStep"), m.Param("rowStep")
	sweep := func(m vec.Machine, width int) {
		m.CountDown(n, width*m.Lanes, func() {
			rest := make([]vec.Vector, width)
			for j := range rest {
				rest[j] = m.Load(y.At(j * m.Bytes()))
			}
			factors, row := m.Param("factors"), m.Int(first)
			m.CountDown(m.Param("count"), 1, func() {
				factor := m.Factor(factors.At(0))
				for j := range rest {
					m.Set(rest[j], m.MulSub(row.At(j*m.Bytes()), factor, rest[j]))
				}
				m.Advance(factorStep, factors)
				m.Advance(rowStep, row)
			})
			for j := range rest {
				m.Store(m.Mul(rest[j], scale), y.At(j*m.Bytes()))
			}
			m.Advance(width*m.Bytes(), first, y)
		})
	}
	for _, width := range []int{8, 3, 1} {
		sweep(m, width)
	}
	sweep(m.Scalar(), 1)
	m.Return()
}
