package circuit_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"example.org/materio/fault"
	"example.org/materio/material/circuit"
	"example.org/materio/material/device"
	"example.org/materio/signal"
)

// Behind a resistor, a junction that sets at once above 1 V stays at 1 V while the drive rises.
func TestAJunctionSlidesAlongAJumpOfItsRate(t *testing.T) {
	const rows, ohms = 250, 1e3
	d := twoTerminal(chain(1), &device.Equations{Conductance: "1e-4 + 1e-2*x",
		States: map[string]device.State{"x": {Rate: "if(V > 1, 1e6, 0)", Range: []any{0, 1}}}}, 0, 1)
	d.Electrodes[0].Resistance = ohms
	c := playing(t, d, sine(5, 1))
	got, want := firstColumn(record(t, c, idle(c, rows)).Current, 2), make([]float64, rows)
	for row := range want {
		volts := 5 * math.Sin(2*math.Pi*float64(row)*c.Design().Dt)
		want[row] = max(volts/(ohms+1e4), (volts-1)/ohms)
	}
	if err := relativeError(got, want); !(err < 1e-3) {
		t.Errorf("the current is off by %.2g", err)
	}
}

// The state oscillates at 160 GHz without damping.
func TestARunThatGetsNowhereSaysSo(t *testing.T) {
	d := twoTerminal(chain(1), &device.Equations{Conductance: "1e-4*(2 + x)", States: map[string]device.State{
		"x": {Rate: "1e12*y", Start: 1}, "y": {Rate: "-1e12*x", Scale: 1}}}, 0, 1)
	d.Electrodes[0].Resistance = 1e3
	c := playing(t, d, signal.Scaled{Shape: sine(1, 1), Gain: 1, Offset: 3})
	if err := c.Step(circuit.Block{Drive: idle(c, 2)}); !fault.IsInput(err) ||
		!strings.Contains(err.Error(), "no progress") {
		t.Errorf("got %v", err)
	}
}

// A leak past the second junction of a chain gives the first a little more current, so that only the first fails.
func TestTheFirstFailureRelievesAJunctionInSeries(t *testing.T) {
	d := twoTerminal(chain(2), &device.Equations{Conductance: "1e-3 + 0*x",
		States: map[string]device.State{"x": {Rate: "0"}}}, 0, 2)
	d.Electrodes = append(d.Electrodes, circuit.Electrode{Nodes: []int32{1}, Kind: circuit.Ground, Resistance: 1e11})
	d.FailureCurrent = 1e-3
	c := playing(t, d, sine(4, 1))
	record(t, c, idle(c, 200))
	if got := c.Failures(); !slices.Equal(got, []circuit.Failure{{Junction: 0, Row: 83}}) { // at 1/12 s
		t.Errorf("failures %v", got)
	}
}

// Under a steady drive, changes die away. Fixed steps have no errors of their own that could pass for new ones.
func TestAWatchSeesNoErrorsOfSteps(t *testing.T) {
	const rows, resolution = 3000, 1e-6
	d := network(2, "tunnelling")
	drive, edges := held(rows, 0.08, 0), d.Graph.Edges()
	events := func(samples []float64) (count int) {
		changes := func(at int) bool { return math.Abs(samples[at]/samples[at-edges]-1) > resolution }
		for at := 2 * edges; at < len(samples); at++ {
			if changes(at) && !changes(at-edges) {
				count++
			}
		}
		return count
	}
	want := events(record(t, build(t, d), drive).Conductance)
	var samples []float64
	c := build(t, adaptive(d))
	c.Watch(c.Design().Dt, resolution, func(g []float64) { samples = append(samples, g...) })
	must(t, c.Step(circuit.Block{Drive: drive}))
	if got := events(samples); want < 5 || math.Abs(float64(got-want)) > 0.1*float64(want) {
		t.Errorf("%d events, and %d with fixed steps", got, want)
	}
}
