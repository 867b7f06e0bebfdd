// Package plasticity measures the synaptic plasticity of a device, and implements learning rules to compare it with.
//
// A protocol, such as [Sweeps] or [PairSTDP], is a struct of settings whose Measure method drives devices of any model
// on a [Bench]. [TripletRule] is the biological reference, and [Binocular] is a neuron that learns by the [BCMRule].
package plasticity

import (
	"cmp"
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"example.org/materio/fault"
	"example.org/materio/internal/param"
	"example.org/materio/material/device"
)

// Bench supplies a fresh device for each run of a protocol.
type Bench struct {
	Model device.Model // nil means the default memdiode
	// Start is the resting conductance of a device before a run, in S. 0 means the model's own initial state.
	Start float64
	// Dt is the longest time step, in s, for a model whose accuracy depends on the step. 0 means 1 ms.
	Dt      float64
	Threads int // 0 means every core; no result depends on it
}

// maxHoldSteps limits the number of steps for which one voltage is held.
const maxHoldSteps = 1e9

func (b Bench) withDefaults() Bench {
	if b.Model == nil {
		b.Model = new(device.Memdiode)
	}
	b.Model = device.WithDefaults(b.Model)
	return b
}

func (b Bench) check(protocol any) error {
	if !(b.Start >= 0 && b.Dt >= 0) {
		return fault.Inputf("the bench has start %g and dt %g; neither may be negative", b.Start, b.Dt)
	}
	if err := cmp.Or(device.Check(b.Model), param.Check(protocol)); err != nil {
		return err
	}
	if rules, has := protocol.(interface{ Check() error }); has {
		return rules.Check()
	}
	return nil
}

// deviceBatch is a batch of devices that are stepped together, one in each lane of a bank. After its first error it does
// nothing.
type deviceBatch struct {
	*device.Bank
	model device.Model
	ctx   context.Context
	dt    float64
	steps int
	err   error

	allowed [2]float64 // the latest voltage and duration that the law's step limit was asked about
}

// load returns devices at rest at the given conductances.
func (b Bench) load(ctx context.Context, starts ...float64) *deviceBatch {
	t := &deviceBatch{
		Bank: device.NewBank(len(starts), b.Model), model: b.Model, ctx: ctx, dt: cmp.Or(b.Dt, 1e-3), err: ctx.Err(),
	}
	for lane, start := range starts {
		if start > 0 && t.err == nil {
			t.err = t.restAt(lane, start)
		}
	}
	return t
}

// restAt sets a device to the lowest state that has the target conductance, found by bisection.
func (t *deviceBatch) restAt(lane int, target float64) error {
	lasting, low, high := device.LastingState(t.model)
	at := func(state float64) float64 {
		t.State[lasting][lane] = state
		t.Conduct()
		return t.Conductance[lane]
	}
	const far = 1e6 // stands for an open end
	if low, high = max(low, -far), min(high, far); low < 0 && high > 0 && (at(low) == at(high) || !(at(low) > 0)) {
		low = 0 // the state is signed, as a filament's is, or its negative values mean nothing
	}
	least, most := at(low), at(high)
	if least > most {
		low, high, least, most = high, low, most, least
	}
	for range 200 {
		if middle := (low + high) / 2; at(middle) < target {
			low = middle
		} else {
			high = middle
		}
	}
	if !(math.Abs(at(high)-target) <= 1e-6*target) {
		return fault.Inputf("model %s cannot rest at %g S; choose a conductance in its range, from %.4g to %.4g S",
			t.Law.Name, target, least, most)
	}
	return nil
}

// apply holds the same voltage across every device for a duration in s.
func (t *deviceBatch) apply(voltage, duration float64) {
	for lane := range t.Voltage {
		t.Voltage[lane] = voltage
	}
	t.hold(duration)
}

// hold steps the devices at their present voltages for a duration in s.
func (t *deviceBatch) hold(duration float64) {
	const stepsBetweenChecks = 256
	steps := 1.0
	if !t.Law.AnyStep {
		steps = math.Ceil(duration / t.dt * (1 - 1e-9))
	}
	if steps > maxHoldSteps && t.err == nil {
		t.err = fault.Inputf("%g s would take model %s more than %g steps of %g s; raise dt",
			duration, t.Law.Name, maxHoldSteps, t.dt)
	}
	// A rest at 0 V needs no step limit: it soon ends in a single jump.
	voltage := floats.Norm(t.Voltage, math.Inf(1))
	if pulse := [2]float64{voltage, duration}; voltage > 0 && pulse != t.allowed && t.err == nil {
		t.allowed, t.err = pulse, device.CheckStep(t.model, voltage, duration)
	}
	for step := 0.0; step < steps && duration > 0 && t.err == nil; step++ {
		t.Step(duration / steps)
		if t.steps++; t.steps%stepsBetweenChecks == 0 {
			t.err = t.ctx.Err()
		}
	}
	if t.err == nil && math.IsNaN(floats.Sum(t.Conductance)) {
		t.err = t.Fault(0, 1)
	}
}

// currents reads every device at its present voltage and state.
func (t *deviceBatch) currents() []float64 {
	currents := t.Currents()
	for lane, current := range currents {
		if !(math.Abs(current) < 1e100) && t.err == nil {
			t.err = cmp.Or(t.Fault(0, 1), fault.Inputf("the current of model %s overflows at %g V; lower the voltage",
				t.Law.Name, t.Voltage[lane]))
		}
	}
	return currents
}

// maxScanLength is the largest length of any list in a protocol.
const maxScanLength = 1000

func checkScan[T any](key string, values []T) error {
	if len(values) == 0 || len(values) > maxScanLength {
		return fault.Inputf("%s has %d values; give 1 to %d", key, len(values), maxScanLength)
	}
	return nil
}
