package readout

import (
	"math"
	"slices"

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
	for i := range states.Len() {
		row := beside.Row(i)
		column.Tally(row, targets.Row(i), targetOrigin, m.sums, m.squares)
		row[targets.Width] = 1
	}
	m.rows += float64(states.Len())
	dense.AddGramBeside(threads, m.products, 1, states.matrix(), origin, beside.matrix())
}

func (m *moments) plus(other *moments) *moments {
	sum := &moments{m.rows + other.rows, m.products.Clone(), slices.Clone(m.sums), slices.Clone(m.squares)}
	dense.AddScaled(sum.products.Data, 1, other.products.Data)
	dense.AddScaled(sum.sums, 1, other.sums)
	dense.AddScaled(sum.squares, 1, other.squares)
	return sum
}

// means returns the means of the states and of the targets, measured from their origins.
func (m *moments) means() (states, targets []float64) {
	states, targets = make([]float64, m.products.Rows), make([]float64, len(m.sums))
	for i := range states {
		states[i] = m.products.At(i, len(states)+len(targets)) / m.rows
	}
	dense.AddScaled(targets, 1/m.rows, m.sums)
	return states, targets
}

func (m *moments) scaling(origin []float64) scaling {
	mean, _ := m.means()
	s := scaling{mean: make([]float64, len(mean)), deviation: make([]float64, len(mean))}
	products, width := m.products.Data, m.products.Columns
	covariance := func(i, j int) float64 { return products[i*width+j]/m.rows - mean[i]*mean[j] }
	for j := range mean {
		s.mean[j], s.deviation[j] = origin[j]+mean[j], math.Sqrt(max(0, covariance(j, j)))
	}
	s.keepDistinct(nil, func(i, j int, gap float64) bool {
		return math.Abs(covariance(i, j)) > (1-gap)*s.deviation[i]*s.deviation[j]
	})
	return s
}

// normalEquations holds the normal equations of scaled states z and targets y: the means of zᵀz, zᵀy and y².
type normalEquations struct {
	gram, cross dense.Matrix[float64]
	squares     []float64
}

// centredOn returns the normal equations of the kept states, centred on the means of another set of rows.
func (m *moments) centredOn(other *moments, s scaling) normalEquations {
	mean, targetMean := m.means()
	centre, targetCentre := other.means()
	n, targets := len(s.kept), len(m.sums)
	eq := normalEquations{dense.New[float64](n, n), dense.New[float64](n, targets), make([]float64, targets)}
	// The mean of (x − a)(y − b) is that of xy, less x̄ȳ, plus (x̄ − a)(ȳ − b).
	targetOffsets := floats.SubTo(targetCentre, targetMean, targetCentre)
	inverse, means, offsets, perRow := make([]float64, n), make([]float64, n), make([]float64, n), 1/m.rows
	for k, i := range s.kept {
		inverse[k] = 1 / s.deviation[i]
		means[k], offsets[k] = mean[i]*inverse[k], (mean[i]-centre[i])*inverse[k]
	}
	for k, i := range s.kept {
		products, gram, cross := m.products.Row(i), eq.gram.Row(k)[k:], eq.cross.Row(k)
		scale, later := inverse[k]*perRow, inverse[k:]
		for l, j := range s.kept[k:] {
			gram[l] = products[j] * (scale * later[l])
		}
		dense.AddScaled(gram, -means[k], means[k:])
		dense.AddScaled(gram, offsets[k], offsets[k:])
		dense.AddScaled(cross, scale, products[len(mean):][:targets])
		dense.AddScaled(cross, -means[k], targetMean)
		dense.AddScaled(cross, offsets[k], targetOffsets)
	}
	for t, y := range targetMean {
		eq.squares[t] = m.squares[t]/m.rows - y*y + targetOffsets[t]*targetOffsets[t]
	}
	return eq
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
