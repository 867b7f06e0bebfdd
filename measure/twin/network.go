package twin

import (
	"context"
	"slices"

	"example.org/materio/graph"
	"example.org/materio/material/circuit"
	"example.org/materio/material/device"
	"example.org/materio/signal"
)

// Setup is how a chip was connected and driven. Its lists have an entry for each electrode.
type Setup struct {
	Names    []string
	Roles    []Role
	Sign     []float64 // −1 where the meter counts current out of the chip, and otherwise 1
	Drive    []float64 // readings × electrodes, in V
	Interval float64   // the usual time between readings, in s
	Dt       float64   // the time between the rows of a run: Interval, or less if the readings are uneven
	Row      []int     // the run's row at each reading
}

func (s *Setup) withRole(roles ...Role) (electrodes []int) {
	for i, role := range s.Roles {
		if slices.Contains(roles, role) {
			electrodes = append(electrodes, i)
		}
	}
	return electrodes
}

// gap is the time from the reading before, or the usual one at either end of the recording.
func (s *Setup) gap(reading int) float64 {
	if reading == 0 || reading >= len(s.Row) {
		return s.Interval
	}
	return float64(s.Row[reading]-s.Row[reading-1]) * s.Dt
}

// lead is how long before a reading its voltages were set: the delay, unless the reading before is closer.
func (s *Setup) lead(reading int, delay float64) float64 {
	const longest = 0.9999
	return min(delay, longest*s.gap(reading))
}

// Waveform returns an electrode's voltage as a function of time, for the given read delay. Each jump has two points.
func (s *Setup) Waveform(electrode int, delay float64) (w signal.Interpolated) {
	width, last := len(s.Names), len(s.Row)-1
	add := func(time float64, reading int) {
		w.Time, w.Values = append(w.Time, time), append(w.Values, s.Drive[reading*width+electrode])
	}
	add(0, 0)
	for k := 1; k <= last; k++ {
		edge := float64(s.Row[k])*s.Dt - s.lead(k, delay)
		add(edge, k-1)
		add(edge, k)
	}
	add(float64(s.Row[last]+1)*s.Dt, last)
	return w
}

// Network is a fitted circuit of rate-balance junctions. Its first nodes are the electrodes, and the rest are inner.
type Network struct {
	Graph       graph.Graph
	Junctions   device.Own // each junction's parameters
	Capacitance []float64  // from each node to ground, in F; 0 for none
	Resistance  float64    // in series with each electrode that does not float, in Ω
	Delay       float64    // from setting the voltages to reading the meters, in s
}

// design connects the network's electrodes. It leaves out the capacitors.
func (n *Network) design(s *Setup) circuit.Design {
	model, _ := device.WithDefaults(new(device.RateBalance)).(*device.RateBalance)
	design := circuit.Design{Graph: n.Graph, Model: model, Own: n.Junctions, Dt: s.Dt, Threads: 1}
	kinds := map[Role]circuit.Kind{Driven: circuit.Voltage, Grounded: circuit.Ground, Floating: circuit.Probe}
	for i, role := range s.Roles {
		e := circuit.Electrode{Name: s.Names[i], Nodes: []int32{int32(i)}, Kind: kinds[role]}
		if role != Floating {
			e.Resistance = n.Resistance
		}
		design.Electrodes = append(design.Electrodes, e)
	}
	return design
}

// Design returns the circuit of the twin. After the electrodes, it has a probe for each inner node with a capacitor.
func (n *Network) Design(s *Setup) circuit.Design {
	design := n.design(s)
	for node, farads := range n.Capacitance {
		if node < len(s.Names) {
			design.Electrodes[node].Capacitance = farads
		} else if farads > 0 {
			design.Electrodes = append(design.Electrodes,
				circuit.Electrode{Nodes: []int32{int32(node)}, Kind: circuit.Probe, Capacitance: farads})
		}
	}
	return design
}

// Run simulates the first readings of a setup from rest, with adaptive steps. It returns readings × electrodes:
// the voltage of each floating electrode, and the current into each other one.
func (n *Network) Run(ctx context.Context, s *Setup, readings int) ([]float64, error) {
	design := n.Design(s)
	c, err := circuit.New(design)
	if err != nil {
		return nil, err
	}
	var waveforms []circuit.Waveform
	for _, i := range s.withRole(Driven) {
		curve, err := signal.Play(s.Waveform(i, n.Delay), s.Dt, 0)
		if err != nil {
			return nil, err
		}
		waveforms = append(waveforms, circuit.Waveform{Electrode: i, Curve: curve})
	}
	if err := c.Play(0, waveforms...); err != nil {
		return nil, err
	}
	const blockRows = 256
	columns, out := len(design.Electrodes), make([]float64, 0, readings*len(s.Names))
	size := blockRows * columns
	drive, voltage, current := make([]float64, size), make([]float64, size), make([]float64, size)
	for first, k := 0, 0; k < readings; first += blockRows {
		size = min(blockRows, s.Row[readings-1]+1-first) * columns
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		block := circuit.Block{Drive: drive[:size], Voltage: voltage[:size], Current: current[:size]}
		if err := c.Step(block); err != nil {
			return nil, err
		}
		for ; k < readings && s.Row[k] < first+blockRows; k++ {
			at := (s.Row[k] - first) * columns
			out = s.appendChannels(out, voltage[at:], current[at:])
		}
	}
	return out, nil
}

// appendChannels appends what is predicted of each electrode in one row of signals.
func (s *Setup) appendChannels(out, voltage, current []float64) []float64 {
	for i, role := range s.Roles {
		if role == Floating {
			out = append(out, voltage[i])
		} else {
			out = append(out, current[i])
		}
	}
	return out
}
