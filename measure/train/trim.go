package train

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.org/materio/internal/simd/dense"
	"example.org/materio/measure/task"
)

// A readout that serves several positions of the clock has one intercept, so its output must have the same offset at
// each. The readings change by about a hundredth with the input, so the least error in a bias that reads, such as its
// rounding, can cost much of the score. Those biases are therefore trimmed last, in whole steps of their resolution.

// trim lowers the differences between the offsets, as far as that lowers the loss.
func (t *Trainer) trim(ctx context.Context) error {
	const maxBatches = 12
	knobs := make([][]variable, t.Clock) // at each position, of the same electrodes and phases
	for _, v := range t.variables {
		if v.kind == bias && len(t.Controls.Phases[v.phase].Read) > 0 {
			knobs[v.position] = append(knobs[v.position], v)
		}
	}
	if t.Clock == t.Readouts || len(knobs[0]) == 0 || t.scoreKind == gap {
		return nil
	}
	shifts, err := t.measureKnobs(ctx, knobs)
	if err != nil {
		return err
	}
	observe := func() (observation, error) {
		return t.observe(ctx, t.Iterations, min(maxBatches, 1+t.Iterations/10), t.Refinement+2)
	}
	seen, err := observe()
	// The weights are first those that the offsets hardly constrain.
	for _, offsetWeight := range []float64{1e-4, 1e-2} {
		if err != nil {
			return err
		}
		before := t.expand(t.Controls)
		t.cancelOffsets(seen, offsetWeight, knobs, shifts)
		var trimmed observation
		if trimmed, err = observe(); err == nil && t.judge(trimmed, 1) < t.judge(seen, 1) {
			seen = trimmed
		} else {
			t.Controls.set(before)
		}
	}
	return err
}

// meansByPosition returns a row for each position of the clock, with the means of the tables' columns in the rows that
// have targets.
func (t *Trainer) meansByPosition(b batch, tables []task.Rows) dense.Matrix[float64] {
	means := dense.New[float64](t.Clock, tables[0].Width)
	for position, samples := range b.samples(t.Clock, func(s sample) int { return s.row % t.Clock }) {
		for _, s := range samples {
			floats.AddScaled(means.Row(position), 1/float64(len(samples)), tables[s.stream].Row(s.row))
		}
	}
	return means
}

// measureKnobs returns, for each knob and device, how the mean readings at each position change for each volt. It turns
// a knob at all positions at once, since a read hardly changes the junctions.
func (t *Trainer) measureKnobs(ctx context.Context, knobs [][]variable) (shifts [][]dense.Matrix[float64], err error) {
	base, err := t.observe(ctx, t.Iterations, 1, t.Refinement)
	if err != nil {
		return nil, err
	}
	before := t.expand(t.Controls)
	for k, knob := range knobs[0] {
		nudge := 1e-4 * t.WriteVoltage
		if step := t.Controls.Phases[knob.phase].Resolution[knob.input][0]; step > 0 {
			nudge = math.Ceil(nudge/step) * step
		}
		for _, knobs := range knobs {
			*knobs[k].value += nudge
		}
		nudged, err := t.observe(ctx, t.Iterations, 1, t.Refinement)
		if t.Controls.set(before); err != nil {
			return nil, err
		}
		shifts = append(shifts, nil)
		for device, states := range nudged.states {
			for m, rows := range states {
				floats.Sub(rows.Values, base.states[device][m].Values)
				floats.Scale(1/nudge, rows.Values)
			}
			shifts[k] = append(shifts[k], t.meansByPosition(base.batch, states))
		}
	}
	return shifts, nil
}

// cancelOffsets fits the readouts, and turns each position's knobs against its mean errors.
func (t *Trainer) cancelOffsets(o observation, offsetWeight float64, knobs [][]variable,
	shifts [][]dense.Matrix[float64]) {
	o.offsetWeight = offsetWeight
	// For each position, these hold a value for each device and target, in the target's deviations.
	offsets, slopes := make([][]float64, t.Clock), make([][][]float64, t.Clock)
	for position := range slopes {
		slopes[position] = make([][]float64, len(shifts))
	}
	targets := t.meansByPosition(o.batch, o.targets)
	for device, states := range o.states {
		means := t.meansByPosition(o.batch, states)
		for group, samples := range o.samples(t.Readouts, func(s sample) int { return s.row % t.Readouts }) {
			if len(samples) <= means.Columns+1 {
				return
			}
			fit := t.fit(o.batch, states, samples)
			for target, total := range fit.totals {
				scale := math.Sqrt(float64(len(samples)) / (total + 1e-300))
				output := func(readings []float64) (sum float64) {
					for j, x := range readings {
						sum += scale * x * fit.weights.At(j, target)
					}
					return sum
				}
				offset := func(position int) float64 {
					return output(means.Row(position)) - scale*targets.At(position, target)
				}
				intercept := 0.0
				for position := group; position < t.Clock; position += t.Readouts {
					intercept += offset(position) * float64(t.Readouts) / float64(t.Clock)
				}
				for position := group; position < t.Clock; position += t.Readouts {
					offsets[position] = append(offsets[position], offset(position)-intercept)
					for k, shift := range shifts {
						slopes[position][k] = append(slopes[position][k], output(shift[device].Row(position)))
					}
				}
			}
		}
	}
	for position, knobs := range knobs {
		t.turnKnobs(knobs, offsets[position], slopes[position])
	}
}

// turnKnobs minimises |offsets + Σ slope·change|² + |change/size|², by a search in ever smaller steps. A change as
// large as the reading pattern itself would spoil the whole signal, hence the second term. Two knobs turn at once,
// since their difference is finer than either's resolution.
func (t *Trainer) turnKnobs(knobs []variable, offsets []float64, slopes [][]float64) {
	type move struct {
		knob   int
		change float64
	}
	size, changes, trial := readShare*t.WriteVoltage, make([]float64, len(knobs)), slices.Clone(offsets)
	gain := func(moves ...move) (gain float64) {
		copy(trial, offsets)
		for _, m := range moves {
			floats.AddScaled(trial, m.change, slopes[m.knob])
			gain += square(changes[m.knob]/size) - square((changes[m.knob]+m.change)/size)
		}
		return gain + floats.Dot(offsets, offsets) - floats.Dot(trial, trial)
	}
	for step := size / 16; step > 1e-6*size; {
		var moves []move
		for k, v := range knobs {
			for _, sign := range []float64{-1, 1} {
				value := *v.value
				*v.value = v.round(value + sign*max(step, v.Resolution))
				if _, excess := t.excess(v.phase, v.input, v.position); t.MaxVoltage == 0 || excess <= 0 {
					moves = append(moves, move{k, *v.value - value})
				}
				*v.value = value
			}
		}
		best, most := [2]move{}, 1e-6
		for i, first := range moves {
			for _, second := range append(moves[:i:i], move{first.knob, 0}) {
				if g := gain(first, second); g > most && (first.knob != second.knob || second.change == 0) {
					best, most = [2]move{first, second}, g
				}
			}
		}
		if best[0].change == 0 && best[1].change == 0 {
			step /= 2
		}
		for _, m := range best {
			v := knobs[m.knob]
			*v.value, changes[m.knob] = v.round(*v.value+m.change), changes[m.knob]+m.change
			floats.AddScaled(offsets, m.change, slopes[m.knob])
		}
	}
}
