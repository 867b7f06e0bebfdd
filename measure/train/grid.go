package train

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// rests reports whether every junction is at 0 V throughout a phase, so that a single step is exact.
func (t *Trainer) rests(phase int) bool {
	p, in := t.Controls.Phases[phase], t.devices[0].Inputs()
	return !in.HasCapacitors() &&
		!slices.ContainsFunc(t.variables, func(v variable) bool { return v.kind != positive && v.phase == phase }) &&
		floats.Norm(slices.Concat(slices.Concat(p.Bias, slices.Concat(p.Gain...))...), 1) == 0
}

// grid holds the time steps of each phase, as shares of its duration.
type grid [][]float64

// newGrid makes steps that grow geometrically, since junctions switch fastest just after their voltage has changed.
// jitter, from 0 to 1, shifts the steps, so that the optimiser finds no fixed error to exploit.
func newGrid(durations []float64, first, growth, jitter float64) grid {
	g := make(grid, len(durations))
	for phase, duration := range durations {
		end := 1.0
		for start := math.Pow(growth, jitter-1); start*duration > first; start /= growth {
			g[phase], end = append(g[phase], max(end-start, 1e-9)), start
		}
		g[phase] = append(g[phase], end)
		slices.Reverse(g[phase])
	}
	return g
}

const usualGrowth = 5

// gridFor returns the time steps for some durations. Each refinement gives about twice as many.
func (t *Trainer) gridFor(durations []float64, refinement int, jitter float64) grid {
	level := float64(refinement)
	growth := math.Pow(cmp.Or(t.Growth, usualGrowth), 1/math.Exp2(level))
	return newGrid(durations, t.FirstStep/math.Pow(3, level), growth, jitter)
}

// checkSteps plays an iteration's batch on finer time steps too. It returns the state's StepError and Refinement after
// that: the steps are refined for good once they have flattered the loss twice running.
func (t *Trainer) checkSteps(ctx context.Context, iteration int) (stepError float64, refinement int, err error) {
	const every, maxRefinement = 50, 3
	const allowed, allowedShare = 0.06, 0.015 // for log(1 − R²), the first is a share of the error
	if iteration == 0 || iteration%every != 0 || t.Growth > 0 || t.Refinement == maxRefinement {
		return t.StepError, t.Refinement, nil
	}
	var losses [2]float64
	for i := range losses {
		seen, err := t.observe(ctx, iteration, 1, t.Refinement+2*i)
		if err != nil {
			return 0, 0, err
		}
		losses[i] = t.judge(seen, 0) / float64(len(t.devices))
	}
	if stepError = losses[1] - losses[0]; min(stepError, t.StepError) > allowed+allowedShare*math.Abs(losses[0]) {
		return 0, t.Refinement + 1, nil
	}
	return stepError, t.Refinement, nil
}
