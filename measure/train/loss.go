package train

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.org/materio/fault"
	"example.org/materio/internal/simd/dense"
	"example.org/materio/measure/readout"
	"example.org/materio/measure/task"
)

// loss judges the states of each stream, and gives the derivative by each of them.
type loss func(b batch, states []task.Rows) (outcome, []task.Rows)

func asGates(built task.Task) (task.Gates, bool) {
	if pointer, is := built.(*task.Gates); is {
		return *pointer, true
	}
	gates, is := built.(task.Gates)
	return gates, is
}

func (t *Trainer) chooseLoss(built task.Task) (loss, error) {
	const maxReadings = 2000
	if _, is := built.(task.Trainable); !is {
		return nil, fault.Inputf("this kind of task has no target for each input, so it cannot be trained for; " +
			"choose narma2, narma10, memory, forecast, xor, parity, regression or gates")
	}
	gates, isGates := asGates(built)
	switch readings := t.Given.readings(); {
	case isGates && (readings != 1 || t.Readouts > 1):
		return nil, fault.Inputf("gates have no readout; " +
			"read one electrode in one phase, and give the readout no clock")
	case isGates:
		return func(b batch, states []task.Rows) (outcome, []task.Rows) { return t.gateLoss(gates, b, states) }, nil
	case readings > maxReadings || 3*(readings+1)*t.Readouts > t.Streams*t.Rows:
		return nil, fault.Inputf("an iteration has %d inputs, too few to fit %d weights; "+
			"raise train.rows or train.streams, or read at most %d states", t.Streams*t.Rows, readings*t.Readouts,
			maxReadings)
	}
	_, isMemory := built.(task.Memory)
	_, isPointer := built.(*task.Memory)
	return func(b batch, states []task.Rows) (outcome, []task.Rows) {
		return t.readoutLoss(b, states, isMemory || isPointer)
	}, nil
}

// sample is a row of one stream.
type sample struct{ stream, row int }

// samples returns the rows that have targets, sorted into the given number of groups.
func (b batch) samples(groups int, groupOf func(s sample) int) [][]sample {
	sorted := make([][]sample, groups)
	for stream, targets := range b.targets {
		for row := range targets.Len() {
			if s := (sample{stream, row}); !floats.HasNaN(targets.Row(row)) {
				sorted[groupOf(s)] = append(sorted[groupOf(s)], s)
			}
		}
	}
	return sorted
}

func zerosLike(tables []task.Rows) (zeros []task.Rows) {
	for _, rows := range tables {
		zeros = append(zeros, readout.NewRows(rows.Len(), rows.Width))
	}
	return zeros
}

// readoutLoss is the mean over targets of log(1 − R²) or, for a capacity, minus the sum of R². Each readout is the
// ridge regression whose penalty is the meters' noise variance, which is what drawn noise gives on average. The weights
// are at their optimum, so the derivative holds them fixed. The errors are corrected for the fit's degrees of freedom;
// otherwise training would gain from states that are mere clutter, with which a readout fits its few rows by chance.
func (t *Trainer) readoutLoss(b batch, states []task.Rows, capacity bool) (o outcome, by []task.Rows) {
	by, targets := zerosLike(states), b.targets[0].Width
	var fits []*ridge
	errors, totals := make([]float64, targets), make([]float64, targets)
	for _, samples := range b.samples(t.Readouts, func(s sample) int { return s.row % t.Readouts }) {
		if len(samples) <= states[0].Width+1 {
			continue
		}
		fit := t.fit(b, states, samples)
		fits = append(fits, fit)
		floats.AddScaled(errors, fit.correction, fit.errors)
		floats.Add(totals, fit.totals)
	}
	byError := make([]float64, targets)
	for k, total := range totals {
		switch share := 1 / float64(targets); {
		case !(total > 0 && errors[k] > 0):
		case capacity:
			o.loss, o.score, byError[k] = o.loss+errors[k]/total-1, o.score+max(0, 1-errors[k]/total), 1/total
		default:
			o.loss += share * math.Log(errors[k]/total)
			o.score, byError[k] = o.score+share*(1-errors[k]/total), share/errors[k]
		}
	}
	for _, fit := range fits {
		fit.pull(byError, states, by)
	}
	return o, by
}

// ridge is one readout's fit.
type ridge struct {
	*Trainer
	samples                    []sample
	offsetWeight               float64
	centred, weights, residual dense.Matrix[float64]
	errors, totals             []float64 // the sums of squares of each target: of its error with the noise's, and of itself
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

// gateLoss sums √(gap² + wide²) − gap over each pair of a high and a low case, with the gap as [task.Gates] defines it.
// That falls steadily while a pair is wrong, and ever more slowly once it is wide apart. A wrong gate could lower
// that by making its cases all alike, and would then be stuck. So a little of the spread of its cases counts as noise,
// which leaves only their order to improve.
func (t *Trainer) gateLoss(gates task.Gates, b batch, states []task.Rows) (o outcome, by []task.Rows) {
	const wide, spreadWeight = 5, 0.01
	tables, relative := gates.Truth(), t.Noise.Relative*t.Noise.Relative
	cases := len(tables[0])
	groups := b.samples(len(tables)*cases, func(s sample) int {
		return s.row%len(tables)*cases + gates.Case(b.inputs[s.stream].Row(s.row))
	})
	type moments struct{ mean, variance, byMean, byVariance float64 }
	all := make([]moments, len(groups))
	for g, samples := range groups {
		m, count := &all[g], float64(len(samples))
		for _, s := range samples {
			m.mean += states[s.stream].Values[s.row] / count
		}
		m.variance = t.Noise.Absolute*t.Noise.Absolute + relative*m.mean*m.mean + 1e-200
		for _, s := range samples {
			m.variance += square(states[s.stream].Values[s.row]-m.mean) / count
		}
	}
	means, spreads, bySpread := make([]float64, len(tables)), make([]float64, len(tables)), make([]float64, len(tables))
	for g, m := range all {
		means[g/cases] += m.mean / float64(cases)
	}
	for g, m := range all {
		spreads[g/cases] += spreadWeight * square(m.mean-means[g/cases]) / float64(cases)
	}
	var gaps []float64
	for high := range groups {
		table, first := tables[high/cases], high/cases*cases
		for low := first; table[high-first] == '1' && low < first+cases; low++ {
			if table[low-first] == '1' || len(groups[high]) == 0 || len(groups[low]) == 0 {
				continue
			}
			top, bottom := &all[high], &all[low]
			variance := (top.variance + bottom.variance) / 2
			deviation := math.Sqrt(variance + spreads[high/cases])
			gap := (top.mean - bottom.mean) / deviation
			slope := gap/math.Hypot(gap, wide) - 1
			byVariance := -slope * gap / (4 * deviation * deviation)
			o.loss, gaps = o.loss+math.Hypot(gap, wide)-gap, append(gaps, (top.mean-bottom.mean)/math.Sqrt(variance))
			bySpread[high/cases] += 2 * byVariance
			top.byMean, top.byVariance = top.byMean+slope/deviation, top.byVariance+byVariance
			bottom.byMean, bottom.byVariance = bottom.byMean-slope/deviation, bottom.byVariance+byVariance
		}
	}
	if by = zerosLike(states); gaps != nil {
		o.score = slices.Min(gaps)
	}
	for g, samples := range groups {
		all[g].byMean += bySpread[g/cases] * 2 * spreadWeight * (all[g].mean - means[g/cases]) / float64(cases)
		for _, s := range samples {
			m, x := all[g], states[s.stream].Values[s.row]
			by[s.stream].Values[s.row] = (m.byMean + 2*m.byVariance*(x-m.mean+relative*m.mean)) / float64(len(samples))
		}
	}
	return o, by
}
