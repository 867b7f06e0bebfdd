package train

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"example.org/materio/internal/simd/dense"
	"example.org/materio/measure/task"
)

// ridge is one readout's fit.
type ridge struct {
	*Trainer
	samples                    []sample
	offsetWeight               float64
	centred, weights, residual dense.Matrix[float64]
	errors, totals             []float64 // each target's sums of squares: of its noisy error, and of itself
	// With the noise's sums of squares on the diagonal of Λ, inverse is G⁻¹ = (XᵀX + Λ)⁻¹. The fit has
	// d = tr(I − G⁻¹Λ) degrees of freedom, and the correction for n samples is (n − 1)/(n − 1 − d).
	noise      []float64
	inverse    dense.Matrix[float64]
	correction float64
}

func (t *Trainer) fit(b batch, states []task.Rows, samples []sample) *ridge {
	gather := func(tables []task.Rows) dense.Matrix[float64] {
		m := dense.New[float64](len(samples), tables[0].Width)
		for i, s := range samples {
			copy(m.Row(i), tables[s.stream].Row(s.row))
		}
		return m
	}
	x, y := gather(states), gather(b.targets)
	r := &ridge{Trainer: t, samples: samples, offsetWeight: b.offsetWeight, centred: x, residual: y,
		weights: dense.New[float64](x.Columns, y.Columns), inverse: dense.New[float64](x.Columns, x.Columns)}
	noise := squareSums(x)
	r.centre(x)
	r.centre(y)
	gram := dense.New[float64](x.Columns, x.Columns)
	dense.AddGram(1, gram, 1, x, nil)
	for j := range noise {
		noise[j] = t.Noise.Relative*t.Noise.Relative*noise[j] + t.Noise.Absolute*t.Noise.Absolute*float64(len(samples))
		gram.Set(j, j, gram.At(j, j)*(1+1e-12)+noise[j]+1e-200)
	}
	if r.totals = squareSums(y); dense.Cholesky(1, gram) {
		dense.Mul(1, r.weights, x.T(), y)
		dense.SolveCholesky(1, gram, r.weights)
		for j := range noise {
			r.inverse.Set(j, j, 1)
		}
		dense.SolveCholesky(1, gram, r.inverse)
	}
	dense.AddMul(1, r.residual, -1, x, r.weights)
	r.errors, r.noise = squareSums(r.residual), noise
	spare := float64(len(samples) - 1 - x.Columns)
	for j := range noise {
		spare += r.inverse.At(j, j) * noise[j]
		for k, w := range r.weights.Row(j) {
			r.errors[k] += noise[j] * w * w
		}
	}
	r.correction = float64(len(samples)-1) / spare
	return r
}

// accuracy returns the chance that the readout of a noisy row has the sign of its target.
func (r *ridge) accuracy(b batch) (chance float64) {
	count := float64(len(r.samples))
	deviation := math.Sqrt(max(r.errors[0]-squareSums(r.residual)[0], 1e-300) / count)
	for i, s := range r.samples {
		target := b.targets[s.stream].Row(s.row)[0]
		chance += math.Erfc(target*(r.residual.At(i, 0)-target)/deviation/math.Sqrt2) / 2 / count
	}
	return chance
}

func square(x float64) float64 { return x * x }

func squareSums(m dense.Matrix[float64]) []float64 {
	sums := make([]float64, m.Columns)
	for i := range m.Rows {
		for j, x := range m.Row(i) {
			sums[j] += x * x
		}
	}
	return sums
}

// centre takes the mean from each column, and shrinks the differences between the means of the clock's positions. That
// is a fit with an intercept for each position under a penalty, which lets a single readout be reached by degrees. The
// map is symmetric, so it also serves derivatives.
func (r *ridge) centre(m dense.Matrix[float64]) {
	means, counts, all := dense.New[float64](r.Clock, m.Columns), make([]float64, r.Clock), make([]float64, m.Columns)
	for i, s := range r.samples {
		floats.Add(means.Row(s.row%r.Clock), m.Row(i))
		floats.Add(all, m.Row(i))
		counts[s.row%r.Clock]++
	}
	kept := math.Sqrt(r.offsetWeight)
	for position, count := range counts {
		floats.Scale((1-kept)/max(count, 1), means.Row(position))
		floats.AddScaled(means.Row(position), kept/float64(len(r.samples)), all)
	}
	for i, s := range r.samples {
		floats.Sub(m.Row(i), means.Row(s.row%r.Clock))
	}
}

// pull writes the derivative by the states, given that by each target's corrected error.
func (r *ridge) pull(byError []float64, states, by []task.Rows) {
	width := r.weights.Rows
	byFreedom := floats.Dot(byError, r.errors) * square(r.correction) / float64(len(r.samples)-1)
	// The derivative of d by XᵀX is G⁻¹ΛG⁻¹, and that by Λ is G⁻¹ less.
	noisy, byGram := r.inverse.Clone(), dense.New[float64](width, width)
	for j, noise := range r.noise {
		floats.Scale(noise, noisy.Row(j))
	}
	dense.AddMul(1, byGram, byFreedom, r.inverse, noisy)
	scaled, byNoise := r.weights.Clone(), make([]float64, width)
	for j := range byNoise {
		floats.Mul(scaled.Row(j), byError)
		floats.Scale(r.correction, scaled.Row(j))
		byNoise[j] = 2 * square(r.Noise.Relative) *
			(floats.Dot(scaled.Row(j), r.weights.Row(j)) + byGram.At(j, j) - byFreedom*r.inverse.At(j, j))
	}
	byCentred := dense.New[float64](len(r.samples), width)
	dense.AddMul(1, byCentred, 2, r.centred, byGram)
	dense.AddMul(1, byCentred, -2, r.residual, scaled.T())
	r.centre(byCentred)
	for i, s := range r.samples {
		for j, x := range states[s.stream].Row(s.row) {
			by[s.stream].Row(s.row)[j] = byCentred.At(i, j) + byNoise[j]*x
		}
	}
}
