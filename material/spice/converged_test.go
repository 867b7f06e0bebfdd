package spice_test

import (
	"bytes"
	"strings"
	"testing"

	"example.org/materio/fault"
	"example.org/materio/material/circuit"
	"example.org/materio/material/device"
	"example.org/materio/material/spice"
	"example.org/materio/signal"
)

func TestDelicateRunsAgreeOrAreRefused(t *testing.T) {
	offset := signal.Scaled{Shape: sine(1, 2), Gain: 1, Offset: 1}
	for name, c := range map[string]struct {
		model, refusal string
		drive          signal.Shape
		change         func(*circuit.Design)
	}{
		"capacitor": {"memdiode", "", offset, func(d *circuit.Design) { d.Capacitance = 1e-9 }},
		"fixed capacitor": {"memdiode", "start the drives from 0", offset,
			func(d *circuit.Design) { d.Capacitance, d.Stepping = 1e-9, circuit.Fixed }},
		"compliance": {"binary", "threshold", sine(2, 2), func(d *circuit.Design) { d.Electrodes[0].Compliance = 1e-7 }},
		"idle compliance": {"tunnelling", "", signal.Constant{Value: 0.1},
			func(d *circuit.Design) { d.Electrodes[0].Compliance = 1e-3 }},
		"current": {"tunnelling", "", sine(1e-6, 2),
			func(d *circuit.Design) { d.Electrodes[0].Kind, d.Tolerance = circuit.Current, 1e-6 }},
		"fixed current": {"tunnelling", "lower dt", sine(1e-6, 2),
			func(d *circuit.Design) { d.Electrodes[0].Kind, d.Stepping = circuit.Current, circuit.Fixed }},
	} {
		t.Run(name, func(t *testing.T) {
			d := between(c.model, single())
			if c.change(&d); c.refusal == "" {
				agree(t, rows, d, c.drive)
			} else if err := spice.Write(new(bytes.Buffer), wired(d, c.drive), rows); !fault.IsInput(err) ||
				!strings.Contains(err.Error(), c.refusal) {
				t.Errorf("got %v, want a refusal with %q", err, c.refusal)
			}
		})
	}
}

// Exported regardless, this circuit is 2.9% off in ngspice.
func TestARaceAfterAJumpIsRefused(t *testing.T) {
	r := wired(between("stanford", untidy()), signal.Square{Wave: signal.Wave{Amplitude: 3.2, Frequency: 1.7}, Duty: 0.5})
	err := spice.Write(new(bytes.Buffer), r, rows)
	if !fault.IsInput(err) || !strings.Contains(err.Error(), "gentler edges") {
		t.Errorf("got %v", err)
	}
}

// The names differ only by case, or are ngspice's own words, and the power has a negative base.
func TestTypedEquations(t *testing.T) {
	d := between("drift", bridge())
	d.Spread = map[string]float64{"K": 0.2, "x.start": 0.2}
	d.Model = &device.Equations{Current: "temp*(0.05 + x)*sinh(V/k)*(1 + tanh(τ))",
		Parameters:  map[string]float64{"temp": 1e-4, "k": 0.7, "K": 30, "time": 0.05, "p": 2},
		Definitions: map[string]string{"window": "1 - (2*x - 1)^(2*p)"},
		States: map[string]device.State{
			"x": {Rate: "K*V*(0.1 + window)", Start: 0.2, Range: []any{0, 1}},
			"τ": {Rate: "(2e3*I*V - τ)/time"}}}
	agree(t, rows/2, d, sine(2, 4))
}

func TestALawWithNoSlopeAtZeroVolts(t *testing.T) {
	d := between("drift", bridge())
	d.Model = &device.Equations{Current: "1e-4*(1 + x)*V*abs(V)",
		States: map[string]device.State{"x": {Rate: "10*V", Start: 0.1, Range: []any{0, 1}}}}
	agree(t, rows/2, d, sine(1.5, 2))
}
