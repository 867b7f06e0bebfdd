package dense

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"example.org/materio/internal/simd/simdtest"
	"example.org/materio/random"
)

// draw returns a view into a larger matrix, transposed or not.
func draw[T Float](rng *rand.Rand, rows, columns int, transposed bool) Matrix[T] {
	if transposed {
		return draw[T](rng, columns, rows, false).T()
	}
	m := New[T](rows+2, columns+3)
	for i := range m.Data {
		m.Data[i] = T(rng.Float64() - 0.5)
	}
	return m.Slice(1, rows+1, 2, columns+2)
}

func plainAddMul[T Float](c Matrix[T], scale T, a, b Matrix[T]) {
	for i := range c.Rows {
		for j := range c.Columns {
			sum := 0.0
			for k := range a.Columns {
				sum += float64(a.At(i, k)) * float64(b.At(k, j))
			}
			c.Set(i, j, c.At(i, j)+scale*T(sum))
		}
	}
}

func expectNear[T Float](t *testing.T, what string, got, want []T, tolerance float64) {
	t.Helper()
	for i := range want {
		if !(math.Abs(float64(got[i]-want[i])) <= tolerance) {
			t.Fatalf("%s: element %d is %g, want %g", what, i, got[i], want[i])
		}
	}
}

var shapes = [][3]int{{1, 1, 1}, {3, 0, 2}, {5, 7, 1}, {8, 5, 48}, {9, 270, 13}, {101, 6, 103}, {13, 131, 55}}

func checkProducts[T Float](t *testing.T, tolerance float64) {
	rng := random.Stream(1, "products")
	for _, shape := range shapes {
		for variant := range 4 {
			m, k, n := shape[0], shape[1], shape[2]
			a, b, c := draw[T](rng, m, k, variant&1 != 0), draw[T](rng, k, n, variant&2 != 0), draw[T](rng, m, n, false)
			want := c
			want.Data = slices.Clone(c.Data) // with the margin, which must stay as it is
			plainAddMul(want, -2, a, b)
			AddMul(1, c, -2, a, b)
			expectNear(t, fmt.Sprint("product ", shape, variant), c.Data, want.Data, tolerance)

			origin, shifted := draw[T](rng, 1, n, false).Row(0), b.Clone()
			for i := range shifted.Data {
				shifted.Data[i] -= origin[i%n]
			}
			gram, plain := New[T](n, n+m), New[T](n, n+m)
			AddGramBeside(1, gram, 3, b, origin, []Matrix[T]{a.T(), a.T().Clone()}[(m+n)%2])
			for i := range n {
				for j := range i {
					gram.Set(i, j, gram.At(j, i))
				}
			}
			plainAddMul(plain.ColumnRange(0, n), 3, shifted.T(), shifted)
			plainAddMul(plain.ColumnRange(n, n+m), 3, shifted.T(), a.T())
			expectNear(t, fmt.Sprint("Gram ", shape, variant), gram.Data, plain.Data, 10*tolerance)
		}
	}
}

func TestProductsMatchPlainLoops(t *testing.T) {
	simdtest.Each(t, func(t *testing.T) {
		checkProducts[float64](t, 1e-13)
		checkProducts[float32](t, 2e-5)
	})
}

func TestBitsIgnoreThreadsAndOtherRows(t *testing.T) {
	if testing.Short() {
		t.Skip("large enough to use threads")
	}
	rng := random.Stream(1, "threads")
	a, b := draw[float64](rng, 203, 1500, false), draw[float64](rng, 1500, 130, false)
	results := func(threads int) (product, gram Matrix[float64]) {
		product, gram = New[float64](203, 130), New[float64](130, 130)
		Mul(threads, product, a, b)
		AddGram(threads, gram, 1, b, nil)
		return product, gram
	}
	product, gram := results(1)
	want := New[float64](203, 130)
	plainAddMul(want, 1, a, b)
	expectNear(t, "product", product.Data, want.Data, 1e-12)
	threadedProduct, threadedGram := results(3)
	expectNear(t, "threaded product", threadedProduct.Data, product.Data, 0)
	expectNear(t, "threaded Gram", threadedGram.Data, gram.Data, 0)
	alone := New[float64](1, 130)
	Mul(1, alone, a.RowRange(5, 6), b)
	expectNear(t, "one row", alone.Data, product.Row(5), 0)
}

func TestMulVec(t *testing.T) {
	simdtest.Each(t, func(t *testing.T) {
		rng := random.Stream(1, "vectors")
		for _, shape := range shapes {
			for _, transposed := range []bool{false, true} {
				a, x := draw[float64](rng, shape[0], shape[1], transposed),
					draw[float64](rng, shape[1], 1, false).Clone()
				got, want := draw[float64](rng, shape[0], 1, false).Clone(), New[float64](shape[0], 1)
				MulVec(got.Data, a, x.Data)
				plainAddMul(want, 1, a, x)
				expectNear(t, fmt.Sprint(shape), got.Data, want.Data, 1e-13)
			}
		}
	})
}

func TestCholeskySolves(t *testing.T) {
	simdtest.Each(t, func(t *testing.T) {
		rng := random.Stream(1, "cholesky")
		for _, n := range []int{1, 8, 12, 13, 61, leafRows, leafRows + 11} {
			columns := 1 + n%47
			root, want := draw[float64](rng, 2*n, n, false), draw[float64](rng, n, columns, false).Clone()
			a, b := New[float64](n, n), New[float64](n, columns)
			plainAddMul(a, 1, root.T(), root)
			plainAddMul(b, 1, a, want)
			indefinite := a.Clone()
			indefinite.Set(n-1, n-1, -1)
			if !Cholesky(1, a) || Cholesky(1, indefinite) {
				t.Fatalf("order %d: definiteness misjudged", n)
			}
			SolveCholesky(1, a, b)
			expectNear(t, fmt.Sprint("order ", n), b.Data, want.Data, 1e-11)
		}
	})
}

func TestSolvesDoNotDependOnThreadsOrOtherColumns(t *testing.T) {
	const n, columns = 141, 403
	rng := random.Stream(1, "solves")
	u, b := New[float64](n, n), draw[float64](rng, n, columns, false).Clone()
	AddGram(1, u, 1, draw[float64](rng, 2*n, n, false), nil)
	Cholesky(1, u)
	threaded, alone := b.Clone(), b.ColumnRange(30, 31).Clone()
	SolveCholesky(1, u, b)
	SolveCholesky(3, u, threaded)
	SolveCholesky(1, u, alone)
	expectNear(t, "on threads", threaded.Data, b.Data, 0)
	expectNear(t, "one column", alone.Data, b.ColumnRange(30, 31).Clone().Data, 0)
}

func TestAddUpperMul(t *testing.T) {
	simdtest.Each(t, func(t *testing.T) {
		rng := random.Stream(1, "upper")
		for _, n := range []int{1, 13, 203} {
			a, b := draw[float64](rng, n, n, false), draw[float64](rng, n, 29, false)
			for i := range n {
				clear(a.Row(i)[:i])
			}
			got, want := New[float64](n, 29), New[float64](n, 29)
			AddUpperMul(1, got, -2, a, b)
			plainAddMul(want, -2, a, b)
			expectNear(t, fmt.Sprint("order ", n), got.Data, want.Data, 1e-12)
		}
	})
}

func TestAddColumnDots(t *testing.T) {
	simdtest.Each(t, func(t *testing.T) {
		rng := random.Stream(1, "column dots")
		for _, columns := range []int{1, 8, 43} {
			a, b := draw[float64](rng, 9, columns, false), draw[float64](rng, 9, columns, false)
			got, want := make([]float64, columns), New[float64](columns, columns)
			AddColumnDots(got, a, b)
			plainAddMul(want, 1, a.T(), b)
			for j := range got {
				expectNear(t, fmt.Sprint("column ", j), got[j:j+1], want.Row(j)[j:j+1], 1e-13)
			}
		}
	})
}

func reportRate(b *testing.B, operations int) {
	b.ReportMetric(float64(operations)*float64(b.N)/float64(b.Elapsed()), "Gflop/s")
}

func benchmarkMul[T Float](b *testing.B, m, k, n int, transposed bool) {
	b.Run(fmt.Sprintf("%T/%dx%dx%d/transposed=%t", T(0), m, k, n, transposed), func(b *testing.B) {
		rng := random.Stream(1, "benchmark")
		left, right, c := draw[T](rng, m, k, transposed), draw[T](rng, k, n, false), New[T](m, n)
		for b.Loop() {
			Mul(1, c, left, right)
		}
		reportRate(b, 2*m*k*n)
	})
}

func BenchmarkMul(b *testing.B) {
	benchmarkMul[float64](b, 1000, 1000, 1000, false)
	benchmarkMul[float64](b, 1000, 1000, 1000, true)
	benchmarkMul[float64](b, 3000, 784, 100, false)
	benchmarkMul[float64](b, 20000, 785, 12, false)
	benchmarkMul[float32](b, 3000, 1500, 1500, false)
}

func BenchmarkGram(b *testing.B) {
	for _, shape := range [][2]int{{100000, 100}, {100000, 500}, {3000, 3001}} {
		b.Run(fmt.Sprint(shape[0], "x", shape[1]), func(b *testing.B) {
			x, gram := draw[float64](random.Stream(1, "benchmark"), shape[0], shape[1], false),
				New[float64](shape[1], shape[1])
			for b.Loop() {
				AddGram(1, gram, 1, x, nil)
			}
			reportRate(b, x.Rows*x.Columns*x.Columns)
		})
	}
}

func BenchmarkCholesky(b *testing.B) {
	for _, n := range []int{100, 500, 2000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			a, factor := New[float64](n, n), New[float64](n, n)
			AddGram(1, a, 1, draw[float64](random.Stream(1, "benchmark"), 2*n, n, false), nil)
			for b.Loop() {
				factor.Copy(a)
				Cholesky(1, factor)
			}
			reportRate(b, n*n*n/3)
		})
	}
}
