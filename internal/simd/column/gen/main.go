// Command gen emits the kernels of package column. All but tally and pairs take a positive multiple of stride values.
package main

import "example.org/materio/internal/simd/vec"

const stride = 16 // values in one iteration of a loop

func main() { vec.Generate("column", extent, shift, dot, subtract, squares, tally, pairs) }

// array returns the vector of a pointer argument that the loop has reached.
type array func(name string) vec.Mem

// sweep loops over n values. body folds one vector into its accumulators, of which each unrolled copy has its own.
// The result holds the copies of each accumulator.
func sweep(m vec.Machine, pointers []string, accumulators int, body func(at array, held []vec.Vector)) [][]vec.Vector {
	bases, copies := map[string]vec.Int{}, make([][]vec.Vector, accumulators)
	for _, name := range pointers {
		bases[name] = m.Param(name)
	}
	for i := range copies {
		for range stride / m.Lanes {
			copies[i] = append(copies[i], m.Zero())
		}
	}
	index := m.Int(0)
	m.Repeat(index, vec.Less, m.Param("n"), func() {
		for u := range stride / m.Lanes {
			var held []vec.Vector
			for _, c := range copies {
				held = append(held, c[u])
			}
			body(func(name string) vec.Mem { return bases[name].Index(index, 8).Offset(u * m.Bytes()) }, held)
		}
		m.Advance(stride, index)
	})
	return copies
}

// returnSums gives each named result the sum of one accumulator's copies.
func returnSums(m vec.Machine, accumulators [][]vec.Vector, results ...string) {
	for i, name := range results {
		sum := accumulators[i][0]
		for _, c := range accumulators[i][1:] {
			sum = m.Add(sum, c)
		}
		m.Result(name, m.Sum(sum))
	}
	m.Return()
}

func extent(m vec.Machine) {
	m.Func("extent", "func(x *float64, n int, largest *[16]float64) (sum float64)")
	held := sweep(m, []string{"x"}, 2, func(at array, held []vec.Vector) {
		x := m.Load(at("x"))
		m.Set(held[0], m.Add(held[0], x))
		m.Set(held[1], m.Max(held[1], m.Abs(x)))
	})
	largest := m.Param("largest")
	for i, c := range held[1] {
		m.Store(c, largest.At(i*m.Bytes()))
	}
	returnSums(m, held, "sum")
}

func shift(m vec.Machine) {
	m.Func("shift", "func(y, x *float64, n int, origin, scale float64) (sum, squares float64)")
	origin, scale := m.Argument("origin"), m.Argument("scale")
	returnSums(m, sweep(m, []string{"y", "x"}, 2, func(at array, held []vec.Vector) {
		y := m.Mul(m.Sub(at("x"), origin), scale)
		m.Store(y, at("y"))
		m.Set(held[0], m.Add(held[0], y))
		m.AddProduct(held[1], y, y)
	}), "sum", "squares")
}

func dot(m vec.Machine) {
	m.Func("dot", "func(x, y *float64, n int) (sum float64)")
	returnSums(m, sweep(m, []string{"x", "y"}, 1, func(at array, held []vec.Vector) {
		m.AddProduct(held[0], at("x"), at("y"))
	}), "sum")
}

func subtract(m vec.Machine) {
	m.Func("subtract", "func(z, y, x *float64, n int, a float64) (squares float64)")
	a := m.Argument("a")
	returnSums(m, sweep(m, []string{"z", "y", "x"}, 1, func(at array, held []vec.Vector) {
		z := m.MulSub(a, at("x"), at("y"))
		m.Store(z, at("z"))
		m.AddProduct(held[0], z, z)
	}), "squares")
}

func squares(m vec.Machine) {
	m.Func("squares", "func(z, x, y *float64, n int, a, b, c float64)")
	a, b, c := m.Argument("a"), m.Argument("b"), m.Argument("c")
	sweep(m, []string{"z", "x", "y"}, 0, func(at array, _ []vec.Vector) {
		x, y := m.Load(at("x")), m.Load(at("y"))
		m.Store(m.MulAdd(m.Mul(x, x), a, m.MulAdd(m.Mul(y, y), b, c)), at("z"))
	})
	m.Return()
}

func tally(m vec.Machine) {
	m.Func("tally", "func(width, rows int, y *float64, yRow int, x, origin, sums, squares *float64)")
	left, yTop, xTop := m.Param("width"), m.Param("y"), m.Param("x")
	origins, sums, squares := m.Param("origin"), m.Param("sums"), m.Param("squares")
	xRow, yRow := m.Compute(left, vec.ShiftUp, 3), m.Param("yRow")
	for _, m := range []vec.Machine{m, m.Scalar()} {
		m.CountDown(left, m.Lanes, func() {
			origin, sum, square := m.Load(origins.At(0)), m.Load(sums.At(0)), m.Load(squares.At(0))
			x, y := m.Int(xTop), m.Int(yTop)
			m.CountDown(m.Param("rows"), 1, func() {
				apart := m.Sub(x.At(0), origin)
				m.Store(apart, y.At(0))
				m.Set(sum, m.Add(sum, apart))
				m.AddProduct(square, apart, apart)
				m.Advance(xRow, x)
				m.Advance(yRow, y)
			})
			m.Store(sum, sums.At(0))
			m.Store(square, squares.At(0))
			m.Advance(m.Bytes(), xTop, yTop, origins, sums, squares)
		})
	}
	m.Return()
}

// pairs updates the fields of column.Pairs, which follow one another in fields.
func pairs(m vec.Machine) {
	m.Func("pairs", "func(width, rows int, x, y, fields *float64)")
	left, xTop, yTop, first := m.Param("width"), m.Param("x"), m.Param("y"), m.Param("fields")
	step := m.Compute(left, vec.ShiftUp, 3)
	for _, m := range []vec.Machine{m, m.Scalar()} {
		m.CountDown(left, m.Lanes, func() {
			var held [8]vec.Vector
			field, xAt, yAt := m.Int(first), m.Int(xTop), m.Int(yTop)
			for k := range held {
				held[k] = m.Load(field.At(0))
				m.Advance(step, field)
			}
			m.CountDown(m.Param("rows"), 1, func() {
				x, y := m.Load(xAt.At(0)), m.Load(yAt.At(0))
				apart, a, b := m.Sub(x, y), m.Sub(x, held[0]), m.Sub(y, held[1])
				m.Set(held[2], m.Add(held[2], a))
				m.Set(held[3], m.Add(held[3], b))
				m.AddProduct(held[4], a, a)
				m.AddProduct(held[5], b, b)
				m.AddProduct(held[6], a, b)
				m.AddProduct(held[7], apart, apart)
				m.Advance(step, xAt, yAt)
			})
			field = m.Int(first)
			for _, sum := range held {
				m.Store(sum, field.At(0))
				m.Advance(step, field)
			}
			m.Advance(m.Bytes(), first, xTop, yTop)
		})
	}
	m.Return()
}
