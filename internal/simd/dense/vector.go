package dense

import "example.org/materio/internal/simd"

// Dot returns Σ a[i]·b[i].
func Dot(a, b []float64) float64 {
	var sum [1]float64
	MulVec(sum[:], Of(1, len(a), a), b)
	return sum[0]
}

// AddScaled adds scale·x to y.
func AddScaled(y []float64, scale float64, x []float64) {
	require(len(x) == len(y))
	if len(y) > 0 {
		addScaled(y, scale, x)
	}
}

// MulVec sets y = a·x.
func MulVec(y []float64, a Matrix[float64], x []float64) {
	require(len(y) == a.Rows && len(x) == a.Columns)
	if a.columnStep == 1 && len(x) > 0 {
		dots(y, a.Data, a.rowStep, x)
		return
	}
	if clear(y); len(y) > 0 && len(x) > 0 {
		require(a.rowStep == 1)
		eliminate(y, -1, len(x), x, 1, a.Data, a.columnStep)
	}
}

// AddColumnDots adds Σᵢ a[i][j]·b[i][j] to each y[j].
func AddColumnDots(y []float64, a, b Matrix[float64]) {
	require(len(y) == a.Columns && a.Columns == b.Columns && a.Rows == b.Rows && a.columnStep == 1 && b.columnStep == 1)
	if simd.Vectors() && len(y) > 0 && a.Rows > 0 {
		columnDotsVector(len(y), &y[0], a.Rows, &a.Data[0], 8*a.rowStep, &b.Data[0], 8*b.rowStep)
		return
	}
	for i := range a.Rows {
		other := b.Row(i)
		for j, x := range a.Row(i) {
			y[j] += x * other[j]
		}
	}
}
