package fit

import (
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.org/materio/internal/simd/dense"
)

// estimate adds the parameters with their uncertainties. These come from the curvature of the cost. They are widened if
// the residuals are autocorrelated, by the pull of any bound, and by the scatter over other networks.
func (r *race) estimate(result *Result, e *entrant, t *target) {
	const hopeless = 1 // the relative error of a model that carries no current at all
	best, fine := e.best(), *t
	result.Estimates = e.estimates()
	fine.tolerance = max(t.tolerance/30, 1e-8)
	probes := e.appendProbes(nil, best, max(e.difference(t), 2e-5), true)
	residual, columns := e.differences(probes, e.evaluator(0).residuals(&fine, probes))
	if residual == nil || !slices.ContainsFunc(result.Curves,
		func(c Curve) bool { return c.RelativeError < hopeless }) {
		result.warn("The model does not fit the data, so no parameter is determined. Check the columns' units, " +
			"free more parameters, or give better guesses.")
		return
	}
	informative := t.informative(residual)
	repeats := autocorrelationTime(informative)
	if repeats > systematic && !result.exact() {
		result.warn("The residuals are not independent noise, so the model may miss something. "+
			"The uncertainties are widened %.2g times for that, and assume that the model is right.",
			math.Sqrt(repeats))
	}
	squares := probes[0].cost
	if result.exact() && slices.Max(t.logWeight) == 0 {
		squares = max(squares, float64(len(informative))) // no less than the error of the simulation
	}
	variance := repeats * squares / float64(max(1, len(informative)-len(columns)))
	pull := make([]float64, len(columns))
	for j, k := range e.free() {
		if result.Estimates[j].AtBound && !e.atDeclaredLimit(k) {
			pull[j] = -dense.Dot(columns[j], residual)
		}
	}
	normal := mat.NewSymDense(len(columns), gram(nil, columns))
	deviations, valleys := propagate(normal, pull, variance, e.valueSlopes())
	widenings := slices.Repeat([]float64{1}, len(valleys))
	for j := 0; j < len(valleys) && slices.Max(t.logWeight) > 0; j++ { // the rows are not weighed by their noise
		widenings[j] = unevenness(columns, valleys[j], residual, probes[0].cost/float64(len(informative)))
	}
	e.testValleys(&fine, deviations, valleys, probes[0].cost, variance)
	floats.Mul(deviations[:len(valleys)], widenings)
	rivals := slices.DeleteFunc(e.descended(t, e.rivals(), 4, 0.1/r.rows), func(rival point) bool {
		return rival.cost > best.cost+4*variance
	})
	r.judge(result, e, deviations, rivals, r.fitOtherNetworks(result, e))
}

// rivals returns the other points that may fit as well as the best one, without the parts that it has since lost.
func (e *entrant) rivals() []point {
	rivals := slices.Concat(e.points[1:], e.equals)
	for i := range rivals {
		for k, a := range e.axes {
			rivals[i] = rivals[i].moved(k, a.clamp(rivals[i].z[k]))
		}
	}
	return rivals
}

// unevenness returns how much noisier than the mean the rows are that decide a value, or 1 if they are no noisier. It
// turns the curvature's estimate into the sandwich one, which holds however the noise varies from row to row.
func unevenness(columns [][]float64, valley, residual []float64, meanSquare float64) float64 {
	influence := make([]float64, len(residual))
	for k, column := range columns {
		dense.AddScaled(influence, valley[k], column)
	}
	whole := dense.Dot(influence, influence)
	floats.Mul(influence, residual)
	if ratio := dense.Dot(influence, influence) / (whole * meanSquare); ratio > 1 {
		return math.Sqrt(ratio)
	}
	return 1
}

// testValleys widens the deviations of values whose cost does not rise as its curvature says. That happens at a kink,
// as where a state just reaches its end: the cost is then steep on one side, and flat on the other.
func (e *entrant) testValleys(t *target, deviations []float64, valleys [][]float64, cost, variance float64) {
	const reach = 4 // in standard deviations
	var probes []point
	for _, valley := range valleys {
		for _, length := range []float64{reach, -reach} {
			p := point{z: slices.Clone(e.best().z)}
			for j, k := range e.free() {
				p.z[k] = e.axes[k].clamp(p.z[k] + length*valley[j])
			}
			probes = append(probes, p)
		}
	}
	e.evaluator(0).residuals(t, probes)
	values := e.valuesAt(e.best())
	for i, p := range probes {
		field := e.axes[e.free()[i/2]].field
		if rise := (p.cost - cost) / variance; rise < reach*reach/4 { // else it is as near as a rough curvature can be
			moved := math.Abs(e.valuesAt(p)[field] - values[field])
			if moved > reach/2*deviations[i/2] {
				deviations[i/2] = max(deviations[i/2], moved/math.Sqrt(max(rise-1, 1e-6)))
			}
		}
	}
}

// estimates returns the free parameters at the best point, with their bounds there.
func (e *entrant) estimates() (estimates []Estimate) {
	best := e.best()
	values := e.valuesAt(best)
	for _, k := range e.free() {
		a := e.axes[k]
		field, value := e.fields[a.field], values[a.field]
		one, other := e.valuesAt(best.moved(k, a.minZ))[a.field], e.valuesAt(best.moved(k, a.maxZ))[a.field]
		estimates = append(estimates, Estimate{
			Parameter: Parameter{field.Key, field.Unit, min(one, other), max(one, other)}, Value: value,
			AtBound: a.atBound(best.z[k]) || e.atDeclaredLimit(k),
		})
	}
	return estimates
}

// atDeclaredLimit reports whether the best point is at, or within a hair of, a value that the model cannot pass.
func (e *entrant) atDeclaredLimit(k int) bool {
	a, best := e.axes[k], e.best()
	field := e.fields[a.field]
	return slices.ContainsFunc([]float64{-nearBound, nearBound}, func(step float64) bool {
		value := e.valuesAt(best.moved(k, a.clamp(best.z[k]+step)))[a.field]
		return value <= field.Min || value >= field.Max-1e-12*math.Abs(value)
	})
}

// valueSlopes returns the derivative of each free parameter by each free coordinate, at the best point.
func (e *entrant) valueSlopes() *mat.Dense {
	const step = 1e-7
	best, free := e.best(), e.free()
	slopes := mat.NewDense(len(free), len(free), nil)
	for j, k := range free {
		ahead, behind := e.axes[k].clamp(best.z[k]+step), e.axes[k].clamp(best.z[k]-step)
		to, from := e.valuesAt(best.moved(k, ahead)), e.valuesAt(best.moved(k, behind))
		for i, other := range free {
			field := e.axes[other].field
			slopes.Set(i, j, (to[field]-from[field])/(ahead-behind))
		}
	}
	return slopes
}

// judge decides which parameters the data determine: those that are not on a bound, are known to within half their
// value or an eighth of a linear range, and have the same value in every rival that fits as well.
func (r *race) judge(result *Result, e *entrant, deviations []float64, rivals []point, elsewhere [][]float64) {
	for j, k := range e.free() {
		estimate, a := &result.Estimates[j], e.axes[k]
		vaguest := 0.5 * math.Abs(estimate.Value)
		if a.scale == linear || a.scale == fromZero && estimate.High <= 1 && estimate.Unit == "" {
			vaguest = (estimate.High - estimate.Low) / 8
		}
		topology := 0.0
		for _, values := range elsewhere {
			topology = math.Hypot(topology, (values[a.field]-estimate.Value)/math.Sqrt(float64(len(elsewhere))))
		}
		deviation := math.Hypot(deviations[j], topology)
		contested := slices.ContainsFunc(rivals, func(rival point) bool {
			allowed := max(4*deviation, 0.02*vaguest) // twice as far as the curvature lets a rival be
			return math.Abs(e.valuesAt(rival)[a.field]-estimate.Value) > allowed
		})
		if estimate.AtBound || !(deviation < vaguest) || contested {
			continue
		}
		// A search only nears a bound, so a value that cannot be told from one counts as on it.
		estimate.AtBound = min(estimate.Value-estimate.Low, estimate.High-estimate.Value) < deviation
		if !estimate.AtBound {
			estimate.Determined, estimate.Uncertainty, estimate.Topology = true, deviation, topology
		}
	}
}

// noteUndetermined puts the estimates in the order in which they were named, and says which have no uncertainty.
func (r *race) noteUndetermined(result *Result, e *entrant) {
	order, natural := append(r.namedKeys()["free"], keysOf(e.fields)...), map[string]bool{}
	for j, k := range e.free() {
		estimate, field := result.Estimates[j], e.fields[e.axes[k].field]
		nearest := estimate.Low
		if estimate.High-estimate.Value < estimate.Value-estimate.Low {
			nearest = estimate.High
		}
		natural[estimate.Key] = e.atDeclaredLimit(k) || estimate.AtBound && (nearest <= field.Min || nearest >= field.Max)
	}
	slices.SortFunc(result.Estimates, func(a, b Estimate) int {
		return slices.Index(order, a.Key) - slices.Index(order, b.Key)
	})
	var undetermined, held, atLimit []string
	for _, estimate := range result.Estimates {
		switch {
		case estimate.Determined:
		case natural[estimate.Key]:
			atLimit = append(atLimit, estimate.Key)
		case estimate.AtBound:
			held = append(held, estimate.Key)
		default:
			undetermined = append(undetermined, estimate.Key)
		}
	}
	if len(undetermined) > 0 {
		result.warn("The data do not determine %s: very different values fit equally well. Fix some of them, "+
			"or add a recording that exercises them.", strings.Join(undetermined, ", "))
	}
	if len(held) > 0 {
		result.warn("A bound holds %s, so the best value may lie beyond it; widen it if it is not a physical one.",
			strings.Join(held, ", "))
	}
	if len(atLimit) > 0 {
		result.warn("A limit of the model itself holds %s; a value there gets no uncertainty.",
			strings.Join(atLimit, ", "))
	}
}

// propagate returns the standard deviations of values that have the given slopes by the coordinates, whose covariance
// is variance·normal⁻¹. It adds in quadrature the move normal⁻¹·pull that they would make if their bounds let go. A
// weak Gaussian prior on the coordinates keeps the matrix invertible. A direction whose curvature is within the error
// of the derivatives counts as exactly flat. A value's valley is the cheapest move that changes it by one deviation.
func propagate(normal *mat.SymDense, pull []float64, variance float64, slopes *mat.Dense) (result []float64,
	valleys [][]float64) {
	const flat, priorDeviation = 1e-12, 5
	n := normal.SymmetricDim()
	sizes, scaled := make([]float64, n), mat.NewSymDense(n, nil)
	for i := range n {
		sizes[i] = math.Sqrt(normal.At(i, i) + variance/(priorDeviation*priorDeviation))
		for j := range i {
			scaled.SetSym(i, j, normal.At(i, j)/(sizes[i]*sizes[j]))
		}
		scaled.SetSym(i, i, 1)
	}
	var eigen mat.EigenSym
	var directions, changes mat.Dense
	result = slices.Repeat([]float64{math.Inf(1)}, n)
	if !eigen.Factorize(scaled, true) {
		return result, nil
	}
	eigen.VectorsTo(&directions)
	directions.Apply(func(i, _ int, x float64) float64 { return x / sizes[i] }, &directions)
	changes.Mul(slopes, &directions)
	for i := range n {
		var squares, shift float64
		valley := mat.NewVecDense(n, nil)
		whole := dense.Dot(changes.RawRowView(i), changes.RawRowView(i))
		for j, curvature := range eigen.Values(nil) {
			change := changes.At(i, j)
			if curvature > flat {
				squares += change * change / curvature
				valley.AddScaledVec(valley, change/curvature, directions.ColView(j))
				shift += change * mat.Dot(directions.ColView(j), mat.NewVecDense(n, pull)) / curvature
			} else if change*change > 1e-6*whole {
				squares = math.Inf(1)
			}
		}
		result[i] = math.Hypot(math.Sqrt(variance*squares), shift)
		valley.ScaleVec(math.Sqrt(variance/max(squares, 1e-300)), valley)
		valleys = append(valleys, valley.RawVector().Data)
	}
	return result, valleys
}

// fitOtherNetworks repeats the fit on each other network, from the best point, and returns the values that it finds.
// The measured network is as far from the assumed one as these are, so their differences estimate the error.
func (r *race) fitOtherNetworks(result *Result, e *entrant) (values [][]float64) {
	for i := range r.OtherNetworks {
		r.advance()
		other := *e
		var err error
		if other.bench, err = newBench(&r.OtherNetworks[i], e.model, result.Mount); err != nil {
			continue // its terminals are not joined, so it is not the one that was measured
		}
		other.evaluators = make([]*evaluator, len(e.evaluators))
		all, start := stimuli(r.Recordings, e.drive), e.best()
		start.damping = 0
		points := other.descended(newTarget(all, roughly, searchTolerance), []point{start}, 8, 0.02)
		if end := other.descended(newTarget(all, closely, 1e-3), points, 20, 0.005)[0]; !math.IsInf(end.cost, 1) {
			values = append(values, e.valuesAt(end))
		}
	}
	if result.Networks = len(values); len(values) > 0 {
		result.warn("The measured network's wiring is not known, so the uncertainties include how the fit changes "+
			"over %d other networks of the same recipe.", len(values))
	}
	return values
}
