package column

import "example.org/materio/internal/simd"

// Tally writes each row of the table x, less origin, to the start of a row of y, whose rows may be wider. It adds those
// values to sums and their squares to squares.
func Tally(y []float64, yWidth int, x, origin, sums, squares []float64) {
	const group = 16 // rows that a kernel takes column by column, and that therefore must stay in the cache
	width := len(origin)
	sums, squares = sums[:width], squares[:width]
	for ; len(x) > 0 && simd.Vectors(); x, y = x[min(len(x), group*width):], y[min(len(y), group*yWidth):] {
		rows := min(group, len(x)/width)
		_ = y[(rows-1)*yWidth+width-1]
		tallyVector(width, rows, &y[0], 8*yWidth, &x[0], &origin[0], &sums[0], &squares[0])
	}
	for ; len(x) > 0; x, y = x[width:], y[min(len(y), yWidth):] {
		for j, from := range origin {
			d := x[j] - from
			y[j], sums[j], squares[j] = d, sums[j]+d, squares[j]+d*d
		}
	}
}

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
