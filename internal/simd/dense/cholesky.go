package dense

import (
	"math"

	"example.org/materio/internal/simd"
	"example.org/materio/parallel"
)

// Triangles this small are solved in place, a tile of rows at a time. Larger ones are halved, so that most work is in
// products.
const leafRows = 192

// half returns about n/2, rounded up to a whole number of panels.
func half(n int) int {
	const panel = widestPanel / 2
	return ceilDivide(n/2, panel) * panel
}

// Cholesky overwrites the upper triangle of the symmetric matrix a with its Cholesky factor U, where a = UᵀU, and
// leaves the lower triangle undefined. It reports whether a is positive definite.
func Cholesky(threads int, a Matrix[float64]) bool {
	require(a.Rows == a.Columns && a.columnStep == 1)
	n := a.Rows
	if n <= leafRows {
		return factorLeaf(a)
	}
	h := n - half(n) // so that the rest is whole panels
	first, between, rest := a.Slice(0, h, 0, h), a.Slice(0, h, h, n), a.Slice(h, n, h, n)
	if !Cholesky(threads, first) {
		return false
	}
	SolveLower(threads, first.T(), between)
	AddGram(threads, rest, -1, between, nil)
	return Cholesky(threads, rest)
}

// singleRows returns how many of a leaf's n rows are solved one by one, before the whole tiles.
func singleRows(n int) int {
	if !simd.Vectors() {
		return n
	}
	return n % simd.Active.Lanes()
}

func factorLeaf(a Matrix[float64]) bool {
	n, step, single := a.Rows, a.rowStep, singleRows(a.Rows)
	for i := range single {
		if factorRow(&a, i, i) == 0 {
			return false
		}
	}
	height, width, _ := tileShape[float64]()
	var inverses [tallestTile]float64
	for top := single; top < n; top += height {
		substituteVector(1, top, &a.Data[top], 8, 8*step, &a.Data[top], 8*step, nil)
		diagonal := a.Slice(top, top+height, top, top+height)
		for k := range height {
			if inverses[k] = factorRow(&diagonal, k, 0); inverses[k] == 0 {
				return false
			}
		}
		for left := top + height; left < n; left += width {
			substituteVector(min(width, n-left)/height, top, &a.Data[top], 8, 8*step,
				&a.Data[left], 8*step, &inverses[0])
		}
	}
	return true
}

// factorRow computes row i of the factor, from a column that is not right of the diagonal. It returns the reciprocal of
// the diagonal, or 0 if the pivot is not positive.
func factorRow(a *Matrix[float64], i, left int) (inverse float64) {
	row := a.Data[i*a.rowStep:][:a.Columns]
	eliminate(row[left:], 1, i, a.Data[i:], a.rowStep, a.Data[left:], a.rowStep)
	if !(row[i] > 0 && row[i] <= math.MaxFloat64) {
		return 0
	}
	root := math.Sqrt(row[i])
	inverse = 1 / root
	eliminate(row[left:], inverse, 0, row, 0, row, 0)
	row[i] = root
	return inverse
}

// SolveCholesky overwrites b with (UᵀU)⁻¹b.
func SolveCholesky(threads int, u, b Matrix[float64]) {
	SolveLower(threads, u.T(), b)
	SolveUpper(threads, u, b)
}

// SolveLower overwrites b with L⁻¹b, where L is the lower triangle of l.
func SolveLower(threads int, l, b Matrix[float64]) {
	n := l.Rows
	if n <= leafRows {
		solveLeaf(threads, l, b, false)
		return
	}
	h := half(n)
	SolveLower(threads, l.Slice(0, h, 0, h), b.RowRange(0, h))
	AddMul(threads, b.RowRange(h, n), -1, l.Slice(h, n, 0, h), b.RowRange(0, h))
	SolveLower(threads, l.Slice(h, n, h, n), b.RowRange(h, n))
}

// SolveUpper overwrites b with U⁻¹b, where U is the upper triangle of u.
func SolveUpper(threads int, u, b Matrix[float64]) {
	n := u.Rows
	if n <= leafRows {
		solveLeaf(threads, u, b, true)
		return
	}
	h := half(n)
	SolveUpper(threads, u.Slice(h, n, h, n), b.RowRange(h, n))
	AddMul(threads, b.RowRange(0, h), -1, u.Slice(0, h, h, n), b.RowRange(h, n))
	SolveUpper(threads, u.Slice(0, h, 0, h), b.RowRange(0, h))
}

// leaf is a small triangle. An upper one is solved as a lower one, from its last row and column backwards.
type leaf struct {
	Matrix[float64]
	first, direction int
	inverses         [leafRows]float64 // of the diagonal, in the order of solving
}

func solveLeaf(threads int, triangle, b Matrix[float64], upper bool) {
	n := triangle.Rows
	require(n == triangle.Columns && n == b.Rows && b.columnStep == 1)
	if b.Columns == 0 {
		return
	}
	t := leaf{Matrix: triangle, direction: 1}
	if upper {
		t.first, t.direction = n-1, -1
	}
	for k, i := 0, t.first; k < n; k, i = k+1, i+t.direction {
		t.inverses[k] = 1 / t.Data[i*(t.rowStep+t.columnStep)]
		if solved := min(t.first, i-t.direction*min(k, 1)); k < singleRows(n) {
			eliminate(b.Row(i), t.inverses[k], k, t.Data[t.index(i, solved):], t.columnStep,
				b.Data[solved*b.rowStep:], b.rowStep)
		}
	}
	if singleRows(n) == n {
		return
	}
	_, _, lanes := tileShape[float64]()
	whole := b.Columns - b.Columns%lanes
	if threads = min(parallel.Threads(threads), 1+n*n*whole/threadWork); threads == 1 {
		t.solveTiles(b.ColumnRange(0, whole))
	} else {
		shared := t // so that t stays on the stack
		each(threads, ceilDivide(whole, bandRows), func(_, band int) {
			shared.solveTiles(b.ColumnRange(band*bandRows, min((band+1)*bandRows, whole)))
		})
	}
	if rest := b.ColumnRange(whole, b.Columns); rest.Columns > 0 { // too few for the kernel, which gets a padded copy
		var room [leafRows * tallestTile]float64
		padded := Of(n, lanes, room[:])
		padded.ColumnRange(0, rest.Columns).Copy(rest)
		t.solveTiles(padded)
		rest.Copy(padded.ColumnRange(0, rest.Columns))
	}
}

// solveTiles solves the rows of b that follow the single ones. Its columns must fill whole vectors.
func (t *leaf) solveTiles(b Matrix[float64]) {
	height, width, _ := tileShape[float64]()
	bytes := 8 * t.direction
	for left := 0; left < b.Columns; left += width {
		vectors, start := min(width, b.Columns-left)/height, &b.Data[t.first*b.rowStep+left]
		for k := singleRows(t.Rows); k < t.Rows; k += height {
			rows := &t.Data[(t.first+k*t.direction)*t.rowStep+t.first*t.columnStep]
			substituteVector(vectors, k, rows, bytes*t.rowStep, bytes*t.columnStep,
				start, bytes*b.rowStep, &t.inverses[k])
		}
	}
}
