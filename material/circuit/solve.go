package circuit

import (
	"cmp"
	"math"
	"slices"

	"example.org/materio/internal/simd/junction"
	"example.org/materio/internal/simd/junction/slot"
)

// solveStart solves the circuit anew at the latest point.
//
// At a jump of the voltage, capacitors take their charge in an instant. One tiny backward Euler step moves that charge,
// and a second gives the currents just after it.
func (s *stepper) solveStart() {
	const instant = 1e-5 // of the shortest time that matters
	p := s.points[0]
	copy(s.c.limited, p.limited)
	s.newtonTolerance = exactNewton
	if clear(s.bank.Voltage); !s.capacitors {
		s.solve(&s.start, 0)
		return
	}
	c, length := s.c, instant*s.shortestTime()
	s.setLane(slot.CircuitCapacitor, 0, c.design.Capacitance/length)
	c.padRate = 1 / length
	for _, at := range []float64{-length, 0} {
		copy(s.before, p.drop)
		copy(c.padBefore, p.reading)
		copy(s.bank.Voltage, p.drop)
		s.solve(&s.start, at)
	}
}

// shortestTime returns about the shortest time constant of the capacitors, or the drives' or rows' if that is shorter.
func (s *stepper) shortestTime() float64 {
	c, fastest := s.c, slices.Max(s.start.g)
	for _, ohms := range c.design.Ohms {
		fastest = max(fastest, 1/ohms)
	}
	smallest := cmp.Or(c.design.Capacitance, math.Inf(1))
	for i, electrode := range c.design.Electrodes {
		if ohms := s.ohmsAt(i, 0); electrode.hasLead() && ohms >= minOhms {
			fastest = max(fastest, 1/ohms)
		}
		smallest = min(smallest, cmp.Or(electrode.Capacitance, smallest))
	}
	return min(smallest/fastest, s.dt, s.longestStep(), s.sources.edge-s.Origin)
}

// solveEnd solves the circuit at the end of the step in hand.
func (s *stepper) solveEnd(at *states) {
	if s.prepareEnd(); !s.bank.Law.Linear() {
		s.newtonTolerance = max(exactNewton, s.tolerance/100) // the refresh is one more iteration
		s.combine(s.bank.Voltage, s.weightsAt(s.Length, 1, 1), dropOf)
	}
	s.solve(at, s.Length)
}

// prepareEnd gives the compliances and the capacitors their parts in the system at the end of the step in hand.
func (s *stepper) prepareEnd() {
	copy(s.c.limited, s.points[1].limited)
	if s.capacitors {
		s.backwardDifference()
	}
}

// backwardDifference gives each capacitor the current C·dV/dt = C·rate·(V − before), with the derivative of the
// polynomial through the points.
func (s *stepper) backwardDifference() {
	nodes, w, rate := s.nodes(), s.weightsAt(s.Length, 1, 1), 0.0
	for _, node := range nodes[1:s.Count] {
		rate += 1 / (s.Length - node)
	}
	for k := 1; k < int(s.Count); k++ {
		w[k] /= rate * (s.Length - nodes[k])
	}
	// Junctions can switch in far less time than any capacitor needs. Its voltage then stays as it is, and a still higher
	// rate would only turn the rounding of that voltage into a large current. A polynomial would magnify it too.
	const rigid = 1e9
	if rate*s.dt > rigid {
		if most := rigid / s.shortestTime(); rate > most {
			rate, w = most, weights{1: 1}
		}
	}
	if s.before != nil {
		s.combine(s.before, w, dropOf)
	}
	s.combinePads(s.c.padBefore, w)
	s.c.padRate = rate
	s.setLane(slot.CircuitCapacitor, 0, s.c.design.Capacitance*rate)
}

// solve sets the latest point to the solution with the given states, at a time after the start of the step.
func (s *stepper) solve(with *states, at float64) {
	p := s.points[0]
	if s.Resting {
		for _, array := range [][]float64{p.potential, p.drop, p.reading, p.current} {
			clear(array)
		}
		clear(p.limited)
		p.largest = 0
		return
	}
	if s.setDrives(at); s.bank.Law.Linear() {
		copy(s.tangent, with.g)
		if s.useIntercept(false); s.capacitors {
			clear(s.intercept)
		}
		s.solveLinear(false)
	} else {
		s.load(with)
		s.solveNewton()
	}
	s.read(p)
}

// setDrives makes the latest point the engine's solution, under the drives at a time after the start of the step.
func (s *stepper) setDrives(at float64) {
	c := s.c
	s.potential = s.points[0].potential
	for _, i := range s.driven {
		if c.drive[i] = 1; !s.perUnit {
			c.drive[i] = s.drive(i, at)
		}
		if t := &s.terminals[i]; t.kind == Voltage {
			s.potential[t.source] = c.drive[i]
		}
	}
	if c.pending = true; len(s.switched) > 0 {
		s.setResistances(at)
		c.applySwitches()
	}
}

// useIntercept says whether the linear system has offsets. Without any, the solver skips half of its substitution.
func (s *stepper) useIntercept(use bool) {
	if s.capacitors {
		return
	}
	if s.offset, s.injected = s.intercept, s.injection; !use {
		s.offset = nil
		if !s.hasCompliance && !s.hasCurrentSource {
			s.injected = nil
		}
	}
}

// refresh brings the latest point from the predicted states to the corrected ones, by one step of iterative refinement
// with the factor in hand.
func (s *stepper) refresh() {
	if s.Resting {
		return
	}
	p := s.points[0]
	if s.bank.Law.Linear() {
		junction.Defect(s.perLane, s.intercept, s.end.g, s.tangent, p.drop)
		s.useIntercept(true)
	} else {
		s.load(&s.end)
		copy(s.bank.Voltage, p.drop)
		s.eachPart((*engine).evaluate)
		s.setLane(slot.CircuitActive, 0, 1)
		s.setLane(slot.CircuitRefresh, 0, 0)
		junction.Linearise(s.perLane, s.tangent, s.intercept, s.newton.current, s.newton.slope, s.bank.Voltage)
	}
	s.c.pending = true
	s.solveLinear(true)
	s.read(p)
}

// load puts states into the bank.
func (s *stepper) load(from *states) {
	for k, state := range s.bank.State {
		copy(state, from.x[k])
	}
	if s.gains.gain == nil {
		copy(s.bank.Conductance, from.g)
	} else {
		s.bank.Conduct()
	}
}

// read fills a point from the engine's solution, whose potentials are already the point's.
func (s *stepper) read(p *point) {
	c, g, width := s.c, &s.plan.Graph, len(s.terminals)
	junction.Drops(p.drop, p.potential, g.A, g.B, 1)
	power := 0.0
	for i, current := range c.current {
		p.reading[i], p.reading[width+i] = c.voltage(i), current
		power += c.voltage(i) * (current - c.padCurrent(i))
	}
	if s.before != nil { // the junctions' capacitors take power that is not dissipated
		power = 0
		for _, edge := range s.junctions {
			power += (s.tangent[edge]*p.drop[edge] + s.intercept[edge]) * p.drop[edge]
		}
		for i, edge := range s.resistors {
			power += p.drop[edge] * p.drop[edge] / c.design.Ohms[i]
		}
	}
	if p.reading[2*width] = power; notFinite(power) {
		c.failSolve(errNotFinite(c))
	}
	for _, edge := range s.fixed {
		p.drop[edge] = 0
	}
	copy(p.limited, c.limited)
	if p.current == nil {
		return
	}
	p.largest = 0
	for _, edge := range s.junctions {
		if p.current[edge] = c.branchCurrent(edge); s.canFail && s.gains.intact[edge] == 1 {
			p.largest = max(p.largest, math.Abs(p.current[edge]))
		}
	}
}
