package column

import "example.org/materio/internal/simd"

// Pairs holds sums over the rows of two tables, for each pair of columns x and y. All but Apart measure x and y from
// their origins. How the rows are cut into calls changes no sum.
type Pairs struct {
	XOrigin, YOrigin []float64
	X, Y, XX, YY, XY []float64
	Apart            []float64 // Σ(x − y)²
	all              []float64 // the memory of those, in their order
}

// NewPairs returns zeros for tables of the given width.
func NewPairs(width int) Pairs {
	all := make([]float64, 8*width)
	at := func(k int) []float64 { return all[k*width:][:width] }
	return Pairs{at(0), at(1), at(2), at(3), at(4), at(5), at(6), at(7), all}
}

// Add adds the rows of two row-major tables.
func (p *Pairs) Add(x, y []float64) {
	width := len(p.X)
	if x = x[:len(y)]; simd.Vectors() && len(y) >= width && width > 0 {
		pairsVector(width, len(y)/width, &x[0], &y[0], &p.all[0])
		return
	}
	for i := 0; i < len(y); i += width {
		for j := range width {
			apart, a, b := x[i+j]-y[i+j], x[i+j]-p.XOrigin[j], y[i+j]-p.YOrigin[j]
			p.X[j], p.Y[j], p.Apart[j] = p.X[j]+a, p.Y[j]+b, p.Apart[j]+apart*apart
			p.XX[j], p.YY[j], p.XY[j] = p.XX[j]+a*a, p.YY[j]+b*b, p.XY[j]+a*b
		}
	}
}
