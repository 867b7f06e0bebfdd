package twin

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.org/materio/graph"
	"example.org/materio/material/adjoint"
	"example.org/materio/material/device"
)

// The kinetics of a junction are fitted as the logarithms of these, which are free of units and nearly independent.
const (
	contrast  = iota // g_max/g_min − 1
	threshold        // the voltage, in V, at which potentiation takes one interval
	steepness        // eta_p × threshold
	decay            // kd0 × interval
	retention        // eta_d × threshold
	kinetics         // their number
)

const steepest = 60.0

// junctionKeys are the parameters that a fit sets. A network that never switches has only the first.
var junctionKeys = []string{"g_min", "g_max", "kp0", "eta_p", "kd0", "eta_d"}

// model is a network as a vector of parameters.
type model struct {
	graph     graph.Graph
	charged   []int32 // the nodes that have a capacitor
	switches  bool
	instant   bool // the meters are read just as the voltages are set
	early     bool // or soon after
	coarse    bool // two steps a reading, for a first fit without switching
	interval  float64
	ohms      float64 // the series resistor, before it is fitted
	ohmsKnown bool    // so that it is not
	x         []float64
}

// parts names the parts of a model's vector, or of its gradient.
type parts struct {
	conductance, capacitance []float64 // logarithms
	delay                    *float64  // the logit of its share of the interval
	resistance               *float64  // the logarithm of its ratio to ohms
	// A junction's kinetics are the sum of a shared part, which the fit finds early, and its own.
	shared []float64
	own    [kinetics][]float64
}

func (d *data) newModel(g graph.Graph, charged []int32, switches bool) *model {
	size := g.Edges() + len(charged) + 2
	if switches {
		size += kinetics * (g.Edges() + 1)
	}
	return &model{graph: g, charged: charged, switches: switches, interval: d.Interval,
		ohms: d.ohms, ohmsKnown: d.ohmsKnown, x: make([]float64, size)}
}

func (m *model) split(x []float64) (p parts) {
	take := func(n int) (part []float64) {
		part, x = x[:n], x[n:]
		return part
	}
	p.conductance, p.capacitance, p.delay = take(m.graph.Edges()), take(len(m.charged)), &take(1)[0]
	if p.resistance = &take(1)[0]; m.switches {
		p.shared = take(kinetics)
		for k := range p.own {
			p.own[k] = take(m.graph.Edges())
		}
	}
	return p
}

// finer returns a copy that takes more steps.
func (m *model) finer() *model {
	finer := *m
	finer.x, finer.coarse = slices.Clone(m.x), false
	return &finer
}

func (m *model) keys() []string {
	if m.switches {
		return junctionKeys
	}
	return junctionKeys[:1]
}

// within returns exp(x), kept from low to high so that no step of an optimiser leaves what a circuit accepts.
func within(x, low, high float64) float64 { return min(max(math.Exp(x), low), high) }

func (m *model) network() *Network {
	p, edges := m.split(m.x), m.graph.Edges()
	n := &Network{Graph: m.graph, Junctions: device.Own{}, Capacitance: make([]float64, m.graph.Nodes),
		Resistance: m.ohms * within(*p.resistance, 1e-3, 10)}
	if !m.instant {
		n.Delay = m.interval / (1 + within(-*p.delay, 1e-4, 1e4))
	}
	for i, node := range m.charged {
		n.Capacitance[node] = within(p.capacitance[i], 1e-24, 1e2)
	}
	var columns [6][]float64
	for k, key := range junctionKeys {
		columns[k] = make([]float64, edges)
		n.Junctions[key] = columns[k]
	}
	for e := range edges {
		g := within(p.conductance[e], 1e-21, 1e2)
		values := [...]float64{g, 2 * g, 0, 0, 1 / m.interval, 0}
		if m.switches {
			value := func(k int, low, high float64) float64 { return within(p.shared[k]+p.own[k][e], low, high) }
			volts, steep := value(threshold, 1e-9, 1e6), value(steepness, 0.1, steepest)
			values = [...]float64{g, g * (1 + value(contrast, 1e-6, 5e3)), math.Exp(-steep) / m.interval, steep / volts,
				value(decay, 1e-9, 1e3) / m.interval, value(retention, 1e-6, 40) / volts}
		}
		for k, column := range columns {
			column[e] = values[k]
		}
	}
	return n
}

// confine keeps the kinetics in their range. Potentiation may rise by at most a factor of exp(200) over the span of
// the drives, in V, so that its rate stays one that adaptive steps can follow.
func (m *model) confine(span float64) {
	const largestExponent = 200
	p := m.split(m.x)
	for e := range p.own[steepness] {
		steep := min(p.shared[steepness]+p.own[steepness][e], math.Log(steepest))
		p.own[steepness][e] = steep - p.shared[steepness]
		p.own[threshold][e] = max(p.own[threshold][e], steep+math.Log(span/largestExponent)-p.shared[threshold])
	}
}

// pullBack turns the gradient by a network's values into that by the model's vector.
func (m *model) pullBack(gradient []float64, n *Network, by adjoint.Inputs, byDelay float64) {
	clear(gradient)
	p := m.split(gradient)
	*p.delay = byDelay * n.Delay * (1 - n.Delay/m.interval)
	if !m.ohmsKnown {
		*p.resistance = n.Resistance * floats.Sum(by.Resistance)
	}
	for i, node := range m.charged {
		p.capacitance[i] = by.GroundCapacitance[i] * n.Capacitance[node]
	}
	var values [][]float64
	for _, key := range m.keys() {
		values = append(values, n.Junctions[key])
	}
	for e := range p.conductance {
		var byLog [6]float64
		for k := range values {
			byLog[k] = by.Parameters[k][e] * values[k][e]
		}
		gMin, gMax, kp0, etaP, kd0, etaD := byLog[0], byLog[1], byLog[2], byLog[3], byLog[4], byLog[5]
		if p.conductance[e] = gMin + gMax; !m.switches {
			continue
		}
		for k, x := range [kinetics]float64{
			contrast: gMax * (1 - values[0][e]/values[1][e]), threshold: -etaP - etaD,
			steepness: etaP + kp0*math.Log(values[2][e]*m.interval), decay: kd0, retention: etaD,
		} {
			p.own[k][e] = x
			p.shared[k] += x
		}
	}
}

// steps returns the steps of a reading, as shares of the time from its edge to the meters' reading, and of the time
// from then to the next edge. The meters are read in the last step before. Junctions move fastest just after an edge.
func (m *model) steps() (before, after []float64) {
	const glance = 1e-4 // a step reads before it moves the junctions
	switch {
	case m.instant:
		return []float64{1}, growing(5, 5)
	case m.coarse:
		return []float64{1}, []float64{1}
	case m.early:
		return append(growing(4, 4), glance), growing(2, 3)
	case m.charged == nil:
		return append(growing(4, 6), glance), []float64{1}
	}
	return append(growing(3, 3), glance), growing(2, 2)
}

// growing returns shares that grow by a ratio, and add up to 1.
func growing(count int, ratio float64) []float64 {
	shares := slices.Repeat([]float64{(ratio - 1) / (math.Pow(ratio, float64(count)) - 1)}, count)
	for i := 1; i < count; i++ {
		shares[i] = ratio * shares[i-1]
	}
	return shares
}
