package train

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.org/materio/fault"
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
	return t.readoutLoss, nil
}

// scoreKind says how a task is scored.
type scoreKind int

const (
	determination scoreKind = iota // the mean of R²
	capacity                       // the sum of R²
	accuracy                       // the share of targets of ±1 that get the right sign
	gap                            // the smallest between the cases of a gate
)

// ScoreName says what the task's score is.
func (t *Trainer) ScoreName() string {
	return [...]string{"R²", "memory capacity", "accuracy", "smallest gap, in deviations"}[t.scoreKind]
}

func (t *Trainer) classify(built task.Task) {
	switch built.(type) {
	case task.Memory, *task.Memory:
		t.scoreKind = capacity
	case task.XOR, *task.XOR, task.Parity, *task.Parity:
		t.scoreKind = accuracy
	}
	if gates, is := asGates(built); is {
		t.scoreKind, t.Gates = gap, gates.Truth()
	}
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
func (t *Trainer) readoutLoss(b batch, states []task.Rows) (o outcome, by []task.Rows) {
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
		case t.scoreKind == capacity:
			o.loss, o.score, byError[k] = o.loss+errors[k]/total-1, o.score+max(0, 1-errors[k]/total), 1/total
		default:
			o.loss += share * math.Log(errors[k]/total)
			o.score, byError[k] = o.score+share*(1-errors[k]/total), share/errors[k]
		}
	}
	for _, fit := range fits {
		fit.pull(byError, states, by)
	}
	if t.scoreKind == accuracy {
		o.score = 0
		for _, fit := range fits {
			o.score += fit.accuracy(b) / float64(len(fits))
		}
	}
	return o, by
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
