package plasticity

import (
	"cmp"
	"context"
	"slices"

	"example.org/materio/fault"
	"example.org/materio/internal/param"
	"example.org/materio/parallel"
)

// BCMCurve measures the change of conductance against the postsynaptic rate ρ, for comparison with the [BCMRule]. It
// applies post-pre-post triplets, both of whose gaps are 1/(2ρ).
type BCMCurve struct {
	Spikes
	Rates  []float64 `key:"rates" default:"1|2|3|4|5|6|7|8|10|12|15|20|30|50" min:"1e-9" unit:"Hz" help:"the postsynaptic rates, in ascending order"`
	Starts []float64 `key:"starts" above:"0" unit:"S" help:"resting conductances, one for each curve; if not given, start_conductance"`
}

// Curve is the lasting change of conductance against rate, from one resting conductance.
type Curve struct {
	Start         float64
	Rates, Change []float64
	// Threshold is the highest rate at which depression turns into potentiation, to one part in 10⁴. It is 0 if the
	// scan has no such rate.
	Threshold float64
}

// Check returns an error for invalid settings that the range of each key does not catch.
func (c BCMCurve) Check() error {
	if !slices.IsSorted(c.Rates) {
		return fault.Inputf("rates must rise; sort them in ascending order")
	}
	if len(c.Starts) == 0 {
		return checkScan("rates", c.Rates)
	}
	return cmp.Or(checkScan("rates", c.Rates), checkScan("starts", c.Starts))
}

// Measure returns a curve for each starting conductance.
func (c BCMCurve) Measure(ctx context.Context, b Bench) ([]Curve, error) {
	c, b = param.Fill(c), b.withDefaults()
	if err := b.check(c); err != nil {
		return nil, err
	}
	if len(c.Starts) == 0 {
		c.Starts = []float64{b.Start}
	}
	curves := make([]Curve, len(c.Starts))
	for i, start := range b.load(ctx, c.Starts...).Conductance {
		curves[i] = Curve{Start: start, Rates: c.Rates, Change: make([]float64, len(c.Rates))}
	}
	err := parallel.For(ctx, b.Threads, len(c.Rates), func(_, k int) error {
		changes, err := c.at(ctx, b, c.Rates[k], c.Starts...)
		for i, change := range changes {
			curves[i].Change[k] = change
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return curves, parallel.For(ctx, b.Threads, len(curves), func(_, i int) (err error) {
		curves[i].Threshold, err = c.threshold(ctx, b, c.Starts[i], curves[i])
		return err
	})
}

func (c BCMCurve) at(ctx context.Context, b Bench, rate float64, starts ...float64) ([]float64, error) {
	return c.changes(ctx, b, starts, slices.Repeat([]string{"post-pre-post"}, len(starts)), 0.5/rate, 0.5/rate)
}

func (c BCMCurve) threshold(ctx context.Context, b Bench, start float64, curve Curve) (float64, error) {
	var low, high, depressing sample
	rounding := 1e-9 * curve.Start
	for k, change := range curve.Change {
		if change < -rounding {
			depressing = sample{c.Rates[k], change}
		} else if change > rounding && depressing.x > 0 {
			low, high, depressing = depressing, sample{c.Rates[k], change}, sample{}
		}
	}
	return crossing(low, high, 1e-4, func(rate float64) (float64, error) {
		changes, err := c.at(ctx, b, rate, start)
		return changes[0], err
	})
}

// BCMRule is the rate-based learning rule of Bienenstock, Cooper and Munro (J. Neurosci. 2, 32, 1982), for conductances
// G, input rates x and output rate y. Its threshold θ slides with the neuron's mean output m, as the memdiode's does
// with its resting conductance:
//
//	θ = threshold + threshold_rise·(clip(kappa·m, g_min, g_max)/1 µS)³
//	G ← clip(G + alpha·y·(y − θ)·x − decay·(G − g_min), g_min, g_max)
//	m ← m + (y − m)/averaging
type BCMRule struct {
	GMin          float64 `key:"g_min" default:"0.5e-6" min:"0" max:"1" unit:"S" help:"minimum conductance"`
	GMax          float64 `key:"g_max" default:"15e-6" min:"1e-24" max:"1" unit:"S" help:"maximum conductance"`
	Alpha         float64 `key:"alpha" default:"2e-12" min:"0" max:"1" unit:"S/Hz³" help:"the learning rate"`
	Decay         float64 `key:"decay" default:"1e-5" min:"0" max:"0.5" help:"the share of its excess over g_min that a synapse loses in a step"`
	Threshold     float64 `key:"threshold" default:"5.2" min:"0" max:"1e9" unit:"Hz" help:"the fixed part of the threshold"`
	ThresholdRise float64 `key:"threshold_rise" default:"0.0337" min:"0" max:"1e15" unit:"Hz" help:"the sliding part of the threshold at 1 µS; 0 holds the threshold fixed"`
	Kappa         float64 `key:"kappa" default:"0.5e-6" min:"0" max:"1" unit:"S/Hz" help:"converts the mean output to a resting conductance"`
	Averaging     float64 `key:"averaging" default:"30" min:"1" help:"the steps over which the output is averaged"`
}

// Check returns an error for invalid settings that the range of each key does not catch.
func (r BCMRule) Check() error {
	if r.GMin >= r.GMax {
		return fault.Inputf("g_min is %g; it must be below g_max, which is %g", r.GMin, r.GMax)
	}
	return nil
}

// Theta returns the threshold θ at a mean output, both in Hz.
func (r BCMRule) Theta(mean float64) float64 {
	microsiemens := 1e6 * min(max(r.Kappa*mean, r.GMin), r.GMax)
	return r.Threshold + r.ThresholdRise*microsiemens*microsiemens*microsiemens
}

// Learning returns alpha·y·(y − θ): the change of conductance in one step for each Hz of input.
func (r BCMRule) Learning(output, theta float64) float64 { return r.Alpha * output * (output - theta) }
