package column_test

import (
	"math"
	"testing"

	"example.org/materio/internal/simd/column"
	"example.org/materio/internal/simd/simdtest"
)

// Small whole numbers make every sum exact, in any order.
func TestAgainstPlainLoops(t *testing.T) {
	simdtest.Each(t, func(t *testing.T) {
		for n := range 70 {
			x, y := make([]float64, n), make([]float64, n)
			var want, got [6]float64
			for i := range x {
				x[i], y[i] = float64(i*37%101-60), float64(i%7-2)
				shifted, rest := (x[i]-3)*0.5, y[i]-2*x[i]
				want = [6]float64{want[0] + x[i], max(want[1], math.Abs(x[i])),
					want[2] + shifted, want[3] + shifted*shifted, want[4] + x[i]*y[i], want[5] + rest*rest}
			}
			shifted, rest, squares := make([]float64, n+1), make([]float64, n+1), make([]float64, n+1)
			got[0], got[1] = column.Extent(x)
			got[2], got[3] = column.Shift(shifted, x, 3, 0.5)
			got[4], got[5] = column.Dot(x, y), column.Subtract(rest, y, 2, x)
			column.Squares(squares, 2, x, -3, y, 5)
			if got != want || shifted[n] != 0 || rest[n] != 0 || squares[n] != 0 {
				t.Fatalf("%d values: sums %v, want %v, and nothing written past the end", n, got, want)
			}
			for i := range x {
				if shifted[i] != (x[i]-3)*0.5 || rest[i] != y[i]-2*x[i] || squares[i] != 2*x[i]*x[i]-3*y[i]*y[i]+5 {
					t.Fatalf("%d values: entry %d is wrong", n, i)
				}
			}
		}
	})
}

func TestSumsOverRows(t *testing.T) {
	simdtest.Each(t, func(t *testing.T) {
		const rows = 19
		for width := 1; width < 20; width++ {
			x, y, pairs := make([]float64, rows*width), make([]float64, rows*width), column.NewPairs(width)
			want := make([][6]float64, width)
			for i := range x {
				j := i % width
				x[i], y[i], pairs.XOrigin[j], pairs.YOrigin[j] = float64(i*37%101), float64(i%7), float64(j), -2
				a, b := x[i]-float64(j), y[i]+2
				for k, term := range []float64{a, b, a * a, b * b, a * b, (x[i] - y[i]) * (x[i] - y[i])} {
					want[j][k] += term
				}
			}
			pairs.Add(x[:2*width], y[:2*width])
			pairs.Add(x[2*width:], y[2*width:])
			wide, sums, squares := make([]float64, rows*(width+1)), make([]float64, width), make([]float64, width)
			column.Tally(wide, width+1, x, pairs.XOrigin, sums, squares)
			for j := range want {
				last := wide[(rows-1)*(width+1):]
				if sums[j] != want[j][0] || squares[j] != want[j][2] || last[width] != 0 ||
					last[j] != x[(rows-1)*width+j]-float64(j) {
					t.Fatalf("column %d of %d: the tally is wrong", j, width)
				}
				got := [6]float64{pairs.X[j], pairs.Y[j], pairs.XX[j], pairs.YY[j], pairs.XY[j], pairs.Apart[j]}
				if got != want[j] {
					t.Fatalf("column %d of %d: %v, want %v", j, width, got, want[j])
				}
			}
		}
	})
}
