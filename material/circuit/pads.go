package circuit

import "slices"

// pads holds the capacitors between electrodes and ground. In a solve, that of electrode i carries the current
// C·rate·(V − padBefore[i]). Fixed steps keep the last row's voltages in padBefore.
type pads struct {
	padRate   float64 // in 1/s
	padBefore []float64
}

// Capacitive reports whether the junctions or any pad have a capacitance.
func (d Design) Capacitive() bool {
	return d.Capacitance > 0 || slices.ContainsFunc(d.Electrodes, func(e Electrode) bool { return e.Capacitance > 0 })
}

// connectPads puts the capacitors into the system.
func (c *Circuit) connectPads() {
	e := c.engine
	for _, i := range e.padded {
		t, g := &e.terminals[i], c.design.Electrodes[i].Capacitance*c.padRate
		e.matrix[t.pad*e.lanes+c.lane] = g
		e.injected[t.node*e.lanes+c.lane] += g * c.padBefore[i]
	}
}

// padCurrent returns the current that charges an electrode's capacitor.
func (c *Circuit) padCurrent(i int) float64 {
	if c.engine.terminals[i].pad == none {
		return 0
	}
	return c.design.Electrodes[i].Capacitance * c.padRate * (c.voltage(i) - c.padBefore[i])
}

// charging is padCurrent without the rounding error of a very short step, which could pass for a source's compliance.
// Where the electrode's current is known, its capacitor takes whatever the taps do not.
func (c *Circuit) charging(i int) float64 {
	if known, isForced := c.forced(i); isForced {
		leaving, conductance := c.tapped(i, c.engine.potential, 0)
		if c.design.Electrodes[i].Capacitance*c.padRate > conductance {
			return known - leaving
		}
	}
	return c.padCurrent(i)
}

// padEnergy returns what the capacitors hold after a fixed step, in J.
func (c *Circuit) padEnergy() (sum float64) {
	for _, i := range c.engine.padded {
		sum += c.design.Electrodes[i].Capacitance * c.padBefore[i] * c.padBefore[i] / 2
	}
	return sum
}

// combinePads sets the entries of into for the electrodes with a capacitor to a weighted sum of their voltages at the
// points. A point of weight 0 is not read.
func (s *stepper) combinePads(into []float64, w weights) {
	for _, i := range s.padded {
		sum := 0.0
		for k, weight := range w {
			if weight != 0 {
				sum += weight * s.points[k].reading[i]
			}
		}
		into[i] = sum
	}
}

// charge is the voltage of a pad's capacitor in a snapshot. The pad is identified by its first node.
type charge struct {
	Node    int64
	Voltage float64
}

// charges returns the capacitors' voltages. An adaptive circuit must have been observed.
func (c *Circuit) charges() (all []charge) {
	for _, i := range c.engine.padded {
		all = append(all, charge{int64(c.design.Electrodes[i].Nodes[0]), c.padBefore[i]})
	}
	return all
}

// setCharges leaves empty the capacitors that the list lacks.
func (c *Circuit) setCharges(all []charge) {
	clear(c.padBefore)
	for _, i := range c.engine.padded {
		for _, q := range all {
			if q.Node == int64(c.design.Electrodes[i].Nodes[0]) {
				c.padBefore[i] = q.Voltage
			}
		}
	}
}
