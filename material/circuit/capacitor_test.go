package circuit_test

import (
	"math"
	"testing"

	"example.org/materio/graph"
	"example.org/materio/material/circuit"
	"example.org/materio/material/device"
	"example.org/materio/signal"
)

func steadyJunction(ohms float64) device.Model {
	m := device.Default[device.Tunnelling]()
	m.ROn, m.ROff, m.VSet = ohms/2, ohms, 1e6
	return m
}

func TestACurrentChargesACapacitorFromZero(t *testing.T) {
	const ohms, amperes, rows = 1e4, 1e-4, 60
	for _, farads := range []float64{1e-6, 1e-12} {
		d := twoTerminal(chain(1), steadyJunction(ohms), 0, 1)
		d.Capacitance, d.Electrodes[0].Kind = farads, circuit.Current
		c, tau := playing(t, d, signal.Constant{Value: amperes}), ohms*farads
		want := make([]float64, rows)
		for row := range want {
			want[row] = -math.Expm1(-float64(row) * 1e-3 / tau)
		}
		near(t, "voltage", firstColumn(record(t, c, idle(c, rows)).Voltage, 2), want, 2e-3)
		const end = rows * 1e-3
		energy := (end + 2*tau*math.Expm1(-end/tau) - tau/2*math.Expm1(-2*end/tau)) / ohms
		near(t, "energy", []float64{c.Energy()}, []float64{energy}, 2e-3)
	}
}

// behindAWire returns a junction with a capacitor, in series with the resistance of a wire.
func behindAWire(junction, farads, wire float64) circuit.Design {
	d := twoTerminal(graph.Graph{Nodes: 3, A: []int32{1}, B: []int32{2}}, steadyJunction(junction), 0, 2)
	d.Capacitance, d.Resistors, d.Ohms = farads, graph.Graph{A: []int32{0}, B: []int32{1}}, []float64{wire}
	return d
}

// Each edge of a pulse dissipates C·V²/2 in the wire, however short its transient is.
func TestTheEnergyOfTransientsThatNoRowShows(t *testing.T) {
	const ohms, farads, volts, width, pulses = 1e9, 1e-12, 2, 5e-3, 3
	c := playing(t, behindAWire(ohms, farads, 0.05),
		signal.Pulses{Amplitude: volts, Width: width, Period: 0.02, Delay: 3.7e-4})
	record(t, c, idle(c, 20*pulses))
	near(t, "energy", []float64{c.Energy()}, []float64{pulses * volts * volts * (width/ohms + farads)}, 2e-3)
}

// At its compliance a source charges the capacitor as a current source does, and then empties it to exactly 0 V.
func TestACapacitorEmptiesAtTheCompliance(t *testing.T) {
	const ohms, farads, limit, width, rows = 1e3, 1e-5, 1e-6, 0.02, 60
	const tau = ohms * farads
	want := make([]float64, rows)
	for row := range want {
		now := float64(row) * 1e-3
		peak := -math.Expm1(-min(now, width) / tau)
		want[row] = ohms * limit * max(0, (peak+1)*math.Exp(-max(0, now-width)/tau)-1)
	}
	for _, tolerance := range []float64{0, 1e-6} {
		d := behindAWire(ohms, farads, 0.01)
		d.Electrodes[0].Compliance, d.Tolerance = limit, tolerance
		c := playing(t, d, signal.Pulses{Amplitude: 5, Width: width, Period: 1})
		near(t, "voltage", firstColumn(record(t, c, idle(c, rows)).Voltage, 2), want, 2e-3)
	}
}

// The sine is too fast for the compliance, so the source ramps the capacitor at limit/C from each crossing to the next.
func TestASourceStaysAtItsComplianceBehindASine(t *testing.T) {
	const farads, limit, rows = 1e-8, 1e-6, 300
	d := twoTerminal(chain(1), steadyJunction(1e12), 0, 1)
	d.Capacitance, d.Electrodes[0].Compliance = farads, limit
	want, volts := make([]float64, rows), 0.0
	for row := range want {
		want[row] = volts
		for k := range 1000 {
			const most = limit / farads * 1e-6
			volts += max(-most, min(most, 3*math.Sin(2*math.Pi*8*(float64(row)*1e-3+float64(k+1)*1e-6))-volts))
		}
	}
	c := playing(t, d, sine(3, 8))
	near(t, "voltage", firstColumn(record(t, c, idle(c, rows)).Voltage, 2), want, 2e-3)
}
