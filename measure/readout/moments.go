package readout

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"example.org/materio/internal/simd/column"
	"example.org/materio/internal/simd/dense"
)

// moments holds sums over rows of states x and targets y, both measured from an origin near their mean.
type moments struct {
	rows          float64
	products      dense.Matrix[float64] // xᵀ[x y 1 0…]; the upper triangle only of xᵀx
	sums, squares []float64             // of y
}

// register is the number of columns in a vector register. Products are faster on a whole number of them.
const register = 8

func padded(columns int) int { return (columns + register - 1) / register * register }

func newMoments(states, targets int) moments {
	return moments{
		products: dense.New[float64](states, padded(states+targets+1)), sums: make([]float64, targets),
		squares: make([]float64, targets),
	}
}

// add adds rows to the sums. beside is scratch space for the same number of rows of [y 1 0…].
func (m *moments) add(states, targets Rows, origin, targetOrigin []float64, beside Rows, threads int) {
	beside = beside.Range(0, states.Len())
	column.Tally(beside.Values, beside.Width, targets.Values, targetOrigin, m.sums, m.squares)
	for i := range states.Len() {
		beside.Row(i)[targets.Width] = 1
	}
	m.rows += float64(states.Len())
	if states.Width == 1 { // as in a baseline; packing the targets would take longer than the products
		x, sums := make([]float64, states.Len()), make([]float64, beside.Width)
		for i, value := range states.Values {
			x[i] = value - origin[0]
		}
		dense.MulVec(sums, beside.matrix().T(), x)
		dense.AddScaled(m.products.Data[1:], 1, sums)
		m.products.Data[0] += dense.Dot(x, x)
		return
	}
	dense.AddGramBeside(threads, m.products, 1, states.matrix(), origin, beside.matrix())
}

// union is the rows of one or more moments together. It adds their products only as they are read, to save memory.
type union []*moments

func (u union) rows() (rows float64) {
	for _, m := range u {
		rows += m.rows
	}
	return rows
}

// product returns the mean of one of the products.
func (u union) product(i, j int) (sum float64) {
	for _, m := range u {
		sum += m.products.Data[i*m.products.Columns+j]
	}
	return sum / u.rows()
}

// means returns the means of the states and of the targets, measured from their origins.
func (u union) means() (states, targets []float64) {
	states, targets = make([]float64, u[0].products.Rows), make([]float64, len(u[0].sums))
	for i := range states {
		states[i] = u.product(i, len(states)+len(targets))
	}
	for _, m := range u {
		dense.AddScaled(targets, 1/u.rows(), m.sums)
	}
	return states, targets
}

// finite reports whether all sums are. By the Cauchy–Schwarz inequality, the sums of squares tell.
func (u union) finite() bool {
	squares := make([]float64, len(u[0].squares))
	for _, m := range u {
		dense.AddScaled(squares, 1, m.squares)
	}
	for i := range u[0].products.Rows {
		squares = append(squares, u.product(i, i))
	}
	return allFinite(squares)
}

// scaling standardises the rows of two moments.
func (u union) scaling(origin []float64) scaling {
	mean, _ := u.means()
	s := scaling{mean: make([]float64, len(mean)), deviation: make([]float64, len(mean))}
	for j := range mean {
		s.mean[j], s.deviation[j] = origin[j]+mean[j], math.Sqrt(max(0, u.product(j, j)-mean[j]*mean[j]))
	}
	perRow, width := 1/u.rows(), u[0].products.Columns
	early, late := u[0].products.Data, u[1].products.Data
	s.keepDistinct(nil, func(i, j int, gap float64) bool {
		covariance := (early[i*width+j]+late[i*width+j])*perRow - mean[i]*mean[j]
		return math.Abs(covariance) > (1-gap)*s.deviation[i]*s.deviation[j]
	})
	return s
}

// normalEquations holds the normal equations of scaled states z and targets y: the means of zᵀz, zᵀy and y².
type normalEquations struct {
	gram, cross dense.Matrix[float64] // gram has zeros below its diagonal
	squares     []float64
}

func newNormalEquations(states, targets int) normalEquations {
	return normalEquations{
		dense.New[float64](states, states), dense.New[float64](states, targets), make([]float64, targets),
	}
}

// set makes eq the normal equations of the kept states in some rows, centred on the means of other rows.
func (eq normalEquations) set(rows, other union, s scaling) {
	mean, targetMean := rows.means()
	centre, targetCentre := other.means()
	n, perRow := len(s.kept), 1/rows.rows()
	// The mean of (x − a)(y − b) is that of xy, less x̄ȳ, plus (x̄ − a)(ȳ − b).
	targetOffsets := floats.SubTo(targetCentre, targetMean, targetCentre)
	inverse, means, offsets := make([]float64, n), make([]float64, n), make([]float64, n)
	for k, i := range s.kept {
		inverse[k] = 1 / s.deviation[i]
		means[k], offsets[k] = mean[i]*inverse[k], (mean[i]-centre[i])*inverse[k]
	}
	products := make([]float64, rows[0].products.Columns)
	for k, i := range s.kept {
		clear(products[i:])
		for _, m := range rows {
			dense.AddScaled(products[i:], inverse[k]*perRow, m.products.Row(i)[i:])
		}
		gram, cross, later := eq.gram.Row(k)[k:], eq.cross.Row(k), inverse[k:]
		for l, j := range s.kept[k:] {
			gram[l] = products[j] * later[l]
		}
		dense.AddScaled(gram, -means[k], means[k:])
		dense.AddScaled(gram, offsets[k], offsets[k:])
		copy(cross, products[len(mean):])
		dense.AddScaled(cross, -means[k], targetMean)
		dense.AddScaled(cross, offsets[k], targetOffsets)
	}
	for t, y := range targetMean {
		eq.squares[t] = targetOffsets[t]*targetOffsets[t] - y*y
	}
	for _, m := range rows {
		dense.AddScaled(eq.squares, perRow, m.squares)
	}
}

// factor writes the Cholesky factor of gram + strength·I to u, and reports whether that matrix is positive definite.
func factor(u, gram dense.Matrix[float64], strength float64, threads int) bool {
	for i := range u.Rows {
		copy(u.Row(i)[i:], gram.Row(i)[i:])
		u.Row(i)[i] += strength
	}
	return dense.Cholesky(threads, u)
}

// factorAtLeast is like [factor], but raises the strength until the factorisation succeeds. It returns the strength
// used.
func factorAtLeast(u, gram dense.Matrix[float64], strength float64, threads int) float64 {
	for !factor(u, gram, strength, threads) && strength < math.MaxFloat64 {
		strength *= 10
	}
	return strength
}
