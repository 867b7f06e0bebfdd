package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.org/materio/internal/simd/dense"
)

// longestMove limits the change of a coordinate in one iteration. A long move tends to leave a parameter where it has
// no effect, and from there it never returns.
const longestMove = 0.25

// dampingFactors are tried side by side in each iteration.
var dampingFactors = [...]float64{1.0 / 30, 1.0 / 5, 1, 8}

const dampings = len(dampingFactors)

// tangent is the linear model r + J·move of the residuals around a point, and proposes moves from there. Its vectors
// have an entry for each free axis.
type tangent struct {
	*space
	at               point
	free             []int
	columns          [][]float64         // of J; nil if the point cannot be simulated
	normal, downhill []float64           // JᵀJ and −Jᵀr
	factors          [dampings][]float64 // the Cholesky factor of each damped matrix; empty if there is none
}

// gram appends the rows of JᵀJ.
func gram(g []float64, columns [][]float64) []float64 {
	n := len(columns)
	g = append(g, make([]float64, n*n)...)
	for i, a := range columns {
		for j, b := range columns[:i+1] {
			g[i*n+j] = dense.Dot(a, b)
			g[j*n+i] = g[i*n+j]
		}
	}
	return g
}

// appendTrials moves the model to a point, and appends a move for each damping factor. The damping is proportional to
// the cost, which keeps an undetermined parameter still and vanishes as the fit becomes exact.
func (m *tangent) appendTrials(trials []point, at point, residual []float64, columns [][]float64) []point {
	if m.at, m.free, m.columns, m.downhill = at, m.space.free(), columns, m.downhill[:0]; columns == nil {
		return append(trials, slices.Repeat([]point{at}, dampings)...)
	}
	for j, k := range m.free {
		downhill := -dense.Dot(columns[j], residual)
		if a := m.axes[k]; at.z[k] <= a.minZ && downhill < 0 || at.z[k] >= a.maxZ && downhill > 0 {
			clear(columns[j]) // held by its bound
			downhill = 0
		}
		m.downhill = append(m.downhill, downhill)
	}
	m.normal = gram(m.normal[:0], columns)
	for d, factor := range dampingFactors {
		move := m.move(d, factor*at.damping*at.cost)
		trial := m.moved(at, move, min(longestMove/floats.Norm(move, math.Inf(1)), 1))
		trial.damping = factor * at.damping
		trials = append(trials, trial)
	}
	return trials
}

func (m *tangent) moved(from point, move []float64, scale float64) point {
	to := point{z: slices.Clone(from.z), cost: math.Inf(1), damping: from.damping}
	for j, k := range m.free {
		to.z[k] = m.axes[k].clamp(to.z[k] + scale*move[j])
	}
	return to
}

// move returns a damped Gauss–Newton step. If that crosses a bound, the coordinate stops there, and the others are
// solved again; merely cutting it short would leave them wrong.
func (m *tangent) move(d int, damping float64) []float64 {
	const passes, stiff = 3, 1e12
	n := len(m.free)
	move := make([]float64, n)
	pinned := slices.Repeat([]float64{math.NaN()}, n) // the move of each coordinate that has met its bound
	for crossed, pass := true, 0; crossed && pass < passes; pass++ {
		matrix := append(m.factors[d][:0], m.normal...)
		for j := range n {
			diagonal := &matrix[j*n+j]
			if *diagonal, move[j] = *diagonal*(1+1e-13)+damping, m.downhill[j]; !math.IsNaN(pinned[j]) {
				*diagonal *= stiff
				move[j] = *diagonal * pinned[j]
			}
		}
		if m.factors[d], crossed = matrix, false; !dense.Cholesky(1, dense.Of(n, n, matrix)) {
			m.factors[d] = nil
			return make([]float64, n)
		}
		m.solve(d, move)
		for j, k := range m.free {
			to := m.at.z[k] + move[j]
			if stop := m.axes[k].clamp(to); stop != to && math.IsNaN(pinned[j]) {
				pinned[j], crossed = stop-m.at.z[k], true
			}
		}
	}
	for j, stop := range pinned {
		if !math.IsNaN(stop) {
			move[j] = stop * (1 + 1e-9) // so that rounding does not leave it short
		}
	}
	return move
}

func (m *tangent) solve(d int, b []float64) {
	dense.SolveCholesky(1, dense.Of(len(b), len(b), m.factors[d]), dense.Of(len(b), 1, b))
}

// bent corrects a trial for how far its residuals strayed from the linear model, so that it follows a curved valley.
// This is geodesic acceleration (Transtrum and Sethna, arXiv:1201.5885), with the curvature taken over the whole move.
func (m *tangent) bent(d int, trial point, residual []float64) point {
	n := len(m.free)
	if residual == nil || m.columns == nil || m.factors[d] == nil {
		return trial
	}
	move, correction := make([]float64, n), make([]float64, n)
	for j, k := range m.free {
		move[j] = trial.z[k] - m.at.z[k]
	}
	for j, column := range m.columns { // −Jᵀ(r(trial) − r − J·move)
		correction[j] = dense.Dot(m.normal[j*n:][:n], move) - m.downhill[j] - dense.Dot(column, residual)
	}
	m.solve(d, correction)
	return m.moved(trial, correction, min(floats.Norm(move, 2)/(floats.Norm(correction, 2)+1e-300), 1))
}
