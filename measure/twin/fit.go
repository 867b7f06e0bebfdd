package twin

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"

	"example.org/materio/internal/sparse"
)

const (
	blockRows   = 100  // within which a meter's drift counts as constant
	walkRows    = 512  // in each piece of a run that needs no gradient
	passiveRows = 2000 // the most rows that a network without switching is fitted on
)

// fitPassive minimises the loss of a network that never switches by L-BFGS, and returns it. It uses the last of the
// training rows, and weighs later ones more, since a chip drifts.
func (o *objective) fitPassive(ctx context.Context, evaluations int, tick func()) (float64, error) {
	const (
		recency = 2.0  // the logarithm of the last block's weight over the first's
		prior   = 1e-5 // keeps what the data do not determine near its start
	)
	first := max(0, o.train-passiveRows-o.washout)
	blocks := func(_ int, residuals []float64) (blocks []block) {
		clear(residuals[:o.washout*o.width])
		judged := residuals[o.washout*o.width:]
		for part := range slices.Chunk(judged, blockRows*o.width) {
			place := float64(len(blocks)*blockRows*o.width) / float64(len(judged))
			blocks = append(blocks, block{part, slices.Repeat([]float64{math.Exp(recency * place)}, len(part)/o.width)})
		}
		return blocks
	}
	start, best, least := slices.Clone(o.x), slices.Clone(o.x), math.Inf(1)
	gradient, loss, done := make([]float64, len(o.x)), 0.0, 0
	var failure error
	evaluate := func(x []float64) float64 {
		if done > 0 && slices.Equal(x, o.x) || failure != nil {
			return loss
		}
		copy(o.x, x)
		loss, _, failure = o.evaluate(ctx, gradient, o.train-first, []window{{first: first}}, blocks)
		for i := range x {
			loss += prior * (x[i] - start[i]) * (x[i] - start[i])
			gradient[i] += 2 * prior * (x[i] - start[i])
		}
		if done++; failure == nil && loss < least {
			least = loss
			copy(best, x)
		}
		tick()
		return loss
	}
	problem := optimize.Problem{
		Func:   evaluate,
		Grad:   func(into, x []float64) { evaluate(x); copy(into, gradient) },
		Status: func() (optimize.Status, error) { return optimize.NotTerminated, failure },
	}
	settings := &optimize.Settings{FuncEvaluations: evaluations,
		Converger: &optimize.FunctionConverge{Absolute: 1e-3, Iterations: 20}}
	// A line search that stalls is no failure: the best point stands.
	_, _ = optimize.Minimize(problem, start, settings, &optimize.LBFGS{Store: 40})
	if copy(o.x, best); math.IsInf(least, 1) {
		return 0, failure
	}
	return least, ctx.Err()
}

// descent fits a switching network by Adam, on short windows. Each window starts from the state in which the one before
// it last ended, and the gradient stops there.
type descent struct {
	*objective
	length, lanes  int
	windows        []window
	done           int
	mean, variance []float64 // Adam's moments
	rates          []float64 // of each parameter, relative to the others
	weights        []float64 // of each training row
	loss           float64   // a running mean
}

// newDescent prepares a fit. precision is the rate of the conductances and capacitances, relative to the kinetics.
func newDescent(d *data, m *model, precision float64) (*descent, error) {
	o, err := newObjective(d, m)
	s := &descent{objective: o, length: 40, lanes: sparse.Lanes, mean: make([]float64, len(m.x)),
		variance: make([]float64, len(m.x)), rates: slices.Repeat([]float64{1}, len(m.x))}
	if d.Dt != d.Interval {
		s.length, s.lanes = min(blockRows, d.train/4), 1
	}
	if s.weights = slices.Repeat([]float64{1}, d.train); m.switches {
		s.weights = d.rowWeights()
	}
	p := m.split(s.rates)
	*p.resistance = precision / 10
	for _, rates := range [][]float64{p.conductance, p.capacitance} {
		for i := range rates {
			rates[i] = precision
		}
	}
	for e := range p.own[threshold] {
		p.own[threshold][e] = 0.5
	}
	if m.switches {
		p.shared[threshold] = 0.5
	}
	if *p.delay = 3; m.charged != nil {
		*p.delay = precision
	}
	return s, err
}

// rowWeights returns weights that fall with the square of each row's drives. Errors grow with the drives, and would
// otherwise drown those of the weak rows, in which a chip is read.
func (d *data) rowWeights() []float64 {
	const floor = 0.1 // of the mean square, for rows in which the meters' noise is all that is left
	weights := make([]float64, d.train)
	for k := range weights {
		row := d.Drive[k*d.width:][:d.width]
		weights[k] = floats.Dot(row, row)
	}
	usual := max(mean(weights), math.SmallestNonzeroFloat64)
	for k, square := range weights {
		weights[k] = 1 / (floor + square/usual)
	}
	return weights
}

// descend takes steps on the first rows, at a rate that falls from one value to another along half a cosine.
func (s *descent) descend(ctx context.Context, rows, iterations int, from, to float64, tick func()) error {
	const forgetMean, forgetVariance, forgetLoss = 0.1, 0.02, 0.1
	count := rows / s.length
	if len(s.windows) != count {
		var err error
		if s.windows, _, err = s.walk(ctx, s.length, count*s.length); err != nil {
			return err
		}
	}
	skipped := 0 // windows that lie nearly all in the washout
	if s.charged != nil {
		skipped = min((s.washout+s.length/4)/s.length, count-1)
		clear(s.weights[:s.washout])
	}
	lanes := min(s.lanes, count-skipped)
	whole := func(first int, residuals []float64) []block {
		return []block{{residuals, s.weights[first:][:s.length]}}
	}
	gradient, batch := make([]float64, len(s.x)), make([]window, lanes)
	span := max(slices.Max(s.Drive), 0) - min(slices.Min(s.Drive), 0)
	for iteration := range iterations {
		for lane := range batch {
			batch[lane] = s.windows[skipped+(s.done+lane*(count-skipped)/lanes)%(count-skipped)]
		}
		loss, p, err := s.evaluate(ctx, gradient, s.length, batch, whole)
		if err != nil {
			return err
		}
		for lane, w := range batch {
			if next := w.first/s.length + 1; next < count {
				s.windows[next].from = p.end(lane)
			}
		}
		s.done++
		s.loss += max(forgetLoss, 1/float64(s.done)) * (loss - s.loss)
		rate := to + (from-to)*(1+math.Cos(math.Pi*float64(iteration)/float64(iterations)))/2
		rate *= math.Sqrt(1-math.Pow(1-forgetVariance, float64(s.done))) / (1 - math.Pow(1-forgetMean, float64(s.done)))
		for i, g := range gradient {
			s.mean[i] += forgetMean * (g - s.mean[i])
			s.variance[i] += forgetVariance * (g*g - s.variance[i])
			s.x[i] -= rate * s.rates[i] * s.mean[i] / (math.Sqrt(s.variance[i]) + 1e-8)
		}
		s.confine(span)
		tick()
	}
	return nil
}
