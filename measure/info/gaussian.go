package info

import (
	"context"
	"math"
	"sync"

	"example.org/materio/internal/alloc"
	"example.org/materio/internal/simd/column"
)

// gaussian is the linear-Gaussian estimator I = ln(s₀/s₁), where s₀ and s₁ are the standard deviations of the residuals
// of T regressed on C, and on C and S. It uses modified Gram–Schmidt orthogonalisation, because determinants of
// covariance matrices cannot resolve nearly collinear columns. Columns are not normalised: each threshold applies to a
// ratio of sums of squares.
type gaussian struct {
	basis   stack     // orthogonal columns: those kept from C, then those from S
	squares []float64 // of each of them
	given   int       // how many are from C

	residual, final []float64 // of T on C, and on C and S
	total, left     float64   // sums of squares of T and of residual
}

// gaussianPool recycles workspaces, because allocating one costs more than a single estimate's arithmetic.
var gaussianPool = sync.Pool{New: func() any { return new(gaussian) }}

func (g *gaussian) condition(t *variable, given []variable) {
	target := t.values
	g.basis.reset(len(target))
	g.squares = g.squares[:0]
	g.residual, g.final = alloc.Resize(g.residual, len(target)), alloc.Resize(g.final, len(target))
	if g.total, g.left = centre(g.residual, target), 0; g.total > 0 {
		g.extend(given)
		g.left = g.orthogonalise(g.residual, g.total)
	}
	g.given = g.basis.used
}

// extend adds to the basis the component of each column that is orthogonal to it, unless that is negligible.
func (g *gaussian) extend(columns []variable) {
	for _, x := range columns {
		v := g.basis.top()
		if total := centre(v, x.values); total > 0 {
			if left := g.orthogonalise(v, total); left > negligible*negligible*total {
				g.basis.push()
				g.squares = append(g.squares[:g.basis.used-1], left)
			}
		}
	}
}

// orthogonalise projects the basis out of v, whose sum of squares is total, and returns the remaining sum of squares.
func (g *gaussian) orthogonalise(v []float64, total float64) float64 {
	left := g.remove(v, v, total, 0)
	if left < 1e-4*total { // cancellation has magnified rounding errors, so orthogonalise again
		left = g.remove(v, v, left, 0)
	}
	return left
}

// remove projects the basis columns from first onwards out of v, writes the result to dst, and returns its sum of
// squares.
func (g *gaussian) remove(dst, v []float64, squares float64, first int) float64 {
	for i := first; i < g.basis.used; i++ {
		q := g.basis.columns[i]
		squares, v = column.Subtract(dst, v, column.Dot(v, q)/g.squares[i], q), dst
	}
	return squares
}

func (g *gaussian) estimate(_ context.Context, source []variable, locals []float64) (estimate, error) {
	value, accurate := g.byProducts(source)
	if !accurate {
		return g.regress(source, locals), nil
	}
	if locals != nil {
		g.regress(source, locals)
	}
	return estimate{value: value, bias: 1 / (2 * float64(len(g.residual)))}, nil
}

// explained reports whether C leaves nothing of T.
func (g *gaussian) explained() bool { return g.left <= negligible*negligible*g.total }

// regress estimates by orthogonalisation. It leaves the source in the basis, and the residual in g.final.
func (g *gaussian) regress(source []variable, locals []float64) estimate {
	if g.explained() {
		return estimate{empty: true}
	}
	g.basis.used = g.given
	g.extend(source)
	added, n := float64(g.basis.used-g.given), float64(len(g.residual))
	if added == 0 {
		return estimate{empty: true}
	}
	left := g.remove(g.final, g.residual, g.left, g.given)
	if left <= negligible*negligible*g.total && left <= 1e-6*g.left {
		return estimate{empty: true, unbounded: true}
	}
	value := max(math.Log(g.left/left)/2, 0)
	if locals != nil {
		column.Squares(locals, (n-1)/(2*g.left), g.residual, -(n-1)/(2*left), g.final, value)
	}
	return estimate{value: value, bias: added / (2 * n)}
}

// byProducts estimates for a source of one column from its products with the basis and the residual, which is twice as
// fast as orthogonalising it. Those are subtracted from sums of squares, so it needs much of each to be left.
func (g *gaussian) byProducts(source []variable) (value float64, accurate bool) {
	const leastLeft = 0.01
	if len(source) != 1 || g.explained() {
		return 0, false
	}
	g.basis.used = g.given
	v := g.basis.top()
	total := centre(v, source[0].values)
	own := total
	for i, q := range g.basis.columns[:g.given] {
		along := column.Dot(v, q)
		own -= along * along / g.squares[i]
	}
	along := column.Dot(v, g.residual)
	share := along * along / own / g.left
	return -math.Log1p(-share) / 2, own > leastLeft*total && share < 1-leastLeft
}
