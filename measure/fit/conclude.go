package fit

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Autocorrelation times, in rows: residuals below the first are only noise, and above the second they show a misfit.
const white, systematic = 1.5, 3

// conclude turns the leader's best point into a result.
func (r *race) conclude() (*Result, error) {
	e := r.winner()
	ranking := r.rank(e)
	trained := r.train(e)
	t := r.weighByNoise(e)
	r.advance()
	result := &Result{Device: e.device(e.best(), e.drive), Starts: e.starts,
		Agreeing: min(max(e.agreeing, 1), e.starts),
		Warnings: e.warnings}
	for i, recording := range r.Recordings {
		curve, err := r.Predict(r.ctx, result.Device, recording)
		if err != nil {
			return nil, err
		}
		if r.cycles[i] != nil {
			unseen, err := r.Predict(r.ctx, e.device(trained, e.drive), recording)
			if err != nil {
				return nil, err
			}
			curve.Cycles = r.cycles[i]
			curve.Cycles.Errors = Compare(unseen.Model, r.heldOut[i])
		}
		result.Curves = append(result.Curves, curve)
	}
	ranking[0].Errors, result.Ranking = meanErrors(result.Curves), ranking
	if ohms, fits := r.resistor(result, e); fits {
		result.Estimates = e.estimates()
		result.warn("A plain resistor of %.5g Ω fits as well as any model, so the data show no switching, "+
			"and no parameter is determined.", ohms)
	} else {
		r.estimate(result, e, t)
		r.noteUndetermined(result, e)
	}
	r.advance()
	if result.Agreeing == 1 && e.starts > 1 && e.bench.lone() && !result.exact() {
		result.warn("Only one of %d starts found this fit, so a better one may exist; try more starts.", e.starts)
	}
	for _, c := range result.Curves {
		if factor := math.Pow(10, c.LogError); factor-1 > max(5*c.RelativeError, 0.02) {
			result.warn("%s: small currents are missed by more than the relative error shows, typically by %.2g%%; "+
				"see the plot of log |I|.", c.Name, 100*(factor-1))
		}
	}
	return result, nil
}

// resistor returns the best plain resistor, and whether the winner of a race gains no more on it than its parameters
// would gain on noise, by the Bayesian criterion.
func (r *race) resistor(result *Result, e *entrant) (ohms float64, fits bool) {
	var power, squares float64
	for _, c := range result.Curves {
		weight := 1 / (rms(c.Current) * rms(c.Current) * float64(c.measuredRows()))
		for i, current := range c.Current {
			if !math.IsNaN(current) {
				power, squares = power+weight*current*c.Voltage[i], squares+weight*c.Voltage[i]*c.Voltage[i]
			}
		}
	}
	var curves []Curve
	for _, c := range result.Curves {
		current := floats.ScaleTo(make([]float64, len(c.Voltage)), power/squares, c.Voltage)
		curves = append(curves, Curve{Errors: Compare(current, c.Current)})
	}
	plain, won := meanErrors(curves), meanErrors(result.Curves)
	matches := func(miss, best float64) bool {
		return r.rows*math.Log(max(miss*miss, exactCost)/max(best*best, exactCost)) <
			float64(len(e.free())-1)*math.Log(r.rows)
	}
	return squares / power, r.rivalled && power > 0 && matches(plain.RelativeError, won.RelativeError) &&
		matches(plain.LogError, won.LogError)
}

// train fits the leading model to all but the held-out cycles. A lone device is searched afresh, since its best point
// remembers them. If that search misses the optimum of its own rows, which the best point shows, it goes on from there,
// so that the held-out error judges the model and not the search.
func (r *race) train(e *entrant) point {
	if !slices.ContainsFunc(r.cycles, func(c *Cycles) bool { return c != nil }) {
		return point{}
	}
	t, trained := e.targetFor(r.training, e.drive), point{cost: math.Inf(1)}
	if r.lone() {
		fresh, thin := *e, r.viewed(r.training, opening)
		near := newTarget(thin, closely, searchTolerance)
		fresh.start(newTarget(thin, roughly, searchTolerance), near, r.guessed())
		fresh.keep(3)
		trained = fresh.descended(t, fresh.descended(near, fresh.points, 10, 0.003)[:1], 20, 0.02)[0]
	}
	if best := e.sorted(t, []point{e.best()}); best[0].cost < trained.cost/1.5 {
		return e.descended(t, best, 20, 0.01)[0]
	}
	return trained
}

func (r *Result) warn(format string, args ...any) {
	r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...))
}

func (r *Result) exact() bool { return meanErrors(r.Curves).RelativeError < 1e-4 }

func meanErrors(curves []Curve) (mean Errors) {
	for _, c := range curves {
		share := 1 / math.Sqrt(float64(len(curves)))
		mean = Errors{math.Hypot(mean.RelativeError, share*c.RelativeError),
			math.Hypot(mean.LogError, share*c.LogError)}
	}
	return mean
}

// errors returns those of the best point, as root mean squares over a target's stimuli.
func (e *entrant) errors(t *target) Errors {
	var curves []Curve
	current := e.evaluator(0).simulate(t, e.points[:1], 0)[0]
	for _, s := range t.stimuli {
		if current != nil {
			curves, current = append(curves, Curve{Errors: Compare(current, s.Current)}), current[len(s.Time):]
		}
	}
	return meanErrors(curves)
}

// weighByNoise returns the target from which the uncertainties follow. If the residuals are only noise, it weighs each
// row by that noise, and moves the best point to that optimum. A misfit keeps the weights of the search, and so does
// the winner among several models, which was asked to come closest.
func (r *race) weighByNoise(e *entrant) *target {
	t := e.targetFor(r.Recordings, e.drive)
	if r.rivalled && e.best().cost > exactCost || !e.leavesNoise(t) {
		return t
	}
	plain, before := t, e.best()
	t = e.targetFor(r.Recordings, e.drive)
	t.tolerance = max(t.tolerance/10, 1e-7)
	clear(t.logWeight)
	for range 2 {
		current, first := e.evaluator(0).simulate(t, e.points[:1], 0)[0], 0
		for _, recording := range r.Recordings {
			noiseWeights(t.weight[first:], current[first:], recording.Current)
			first += len(recording.Time)
		}
		e.points[0] = e.descended(t, e.points[:1], 20, 0.01/r.rows)[0]
	}
	// Noise alone lets the two optima differ by little.
	after := e.sorted(plain, []point{e.best()})[0]
	if after.cost > before.cost*(1.1+6*float64(len(e.free()))/r.rows)+exactCost {
		e.points[0] = before
		return plain
	}
	return t
}

// leavesNoise reports whether the best point's residuals show no pattern.
func (e *entrant) leavesNoise(t *target) bool {
	residual := e.evaluator(0).residuals(t, []point{e.best()})[0]
	return residual != nil && (e.best().cost <= exactCost || autocorrelationTime(t.informative(residual)) <= white)
}

// informative returns the residuals of the rows that count.
func (t *target) informative(residual []float64) (counted []float64) {
	for i, weight := range t.weight {
		if weight > 0 {
			counted = append(counted, residual[i])
		}
	}
	return counted
}
