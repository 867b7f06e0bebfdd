package circuit

import (
	"math"

	"example.org/materio/fault"
	"example.org/materio/internal/simd/junction"
)

// A source with a compliance is connected through a lead, which is either closed, or open with the limiting current
// injected instead. The sparsity pattern therefore never changes, and each lane can be in its own mode. The solver
// forms its pivots as sums, so such extreme conductances cost no accuracy.
const (
	closedLead = 1e40
	openLead   = 1e-60
	runaway    = 1e30 // V; such a potential means that current can return only through an open lead
)

// loadDrive sets the sources for the next row. A circuit with no rows left gets zero drive.
func (c *Circuit) loadDrive() {
	e, busy := c.engine, c.busy()
	for i := range e.terminals {
		if t := &e.terminals[i]; t.kind.Driven() {
			c.drive[i] = 0
			if busy {
				c.drive[i] = c.block.Drive[c.done*len(c.drive)+i]
			}
			if t.kind == Voltage {
				e.potential[t.source*e.lanes+c.lane] = c.drive[i]
			}
		}
	}
	if c.pending = true; len(e.switched) > 0 {
		if busy {
			c.loadSwitches()
		}
		c.applySwitches()
	}
}

// solveLinear computes the potentials and the electrodes' currents, with each junction's law replaced by its tangent.
// factored says that only the offsets have changed since the last call.
func (e *engine) solveLinear(factored bool) {
	if e.before != nil {
		junction.AddCapacitor(e.perLane, e.matrix, e.offset, e.tangent, e.intercept, e.before)
	}
	for round, again := 0, true; again; round++ {
		if clear(e.injected); e.injected != nil && e.offset != nil {
			e.injectOffsets()
		}
		if e.injected != nil || len(e.fixed) > 0 {
			for _, c := range e.members {
				c.connect()
			}
		}
		if factored && round == 0 {
			e.solver.Solve(e.potential, e.injected)
		} else {
			e.solver.FactorSolve(e.matrix, e.potential, e.injected)
			e.countFactorisation(round)
		}
		e.findCurrents()
		again = false
		for _, c := range e.members {
			c.moved = e.hasCompliance && c.pending && c.adjustLimits(round)
			again = again || c.moved
		}
	}
}

// countFactorisation counts one for each member that needed it, so that no count depends on the other members.
func (e *engine) countFactorisation(round int) {
	for _, c := range e.members {
		if (c.stepper != nil || c.busy()) && c.pending && (round == 0 && !c.keepSlopes || round > 0 && c.moved) {
			c.factorisations++
		}
	}
}

// injectOffsets sets the current into each node to what the branches' offsets bring it.
func (e *engine) injectOffsets() {
	if e.lanes == 1 && e.incidence() != nil {
		e.incidence().Inflows(e.injected, e.offset, e.shifted)
	} else {
		junction.Inflows(e.injected, e.offset, e.plan.Graph.A, e.plan.Graph.B, e.lanes)
	}
}

// connect puts this circuit's resistors, leads, pads and forced currents into the system.
func (c *Circuit) connect() {
	e := c.engine
	for i, edge := range e.resistors {
		e.matrix[c.at(edge)] = 1 / c.design.Ohms[i]
	}
	for i := range e.terminals {
		t := &e.terminals[i]
		if t.lead != none {
			e.matrix[t.lead*e.lanes+c.lane] = c.lead(i)
		}
		if forced, is := c.forced(i); is && forced != 0 {
			e.injected[t.node*e.lanes+c.lane] += forced
		}
	}
	c.connectPads()
}

// forced returns an electrode's current, and whether that is imposed rather than solved for.
func (c *Circuit) forced(i int) (current float64, is bool) {
	if c.limited[i] != 0 {
		return float64(c.limited[i]) * c.design.Electrodes[i].Limit(float64(c.limited[i])), true
	}
	return c.drive[i], c.floating[i] || !c.engine.terminals[i].kind.held()
}

// findCurrents computes the current of each ground and voltage source. One in each cluster gets minus the sum of the
// others. Where g·(Va − Vb) suffers from cancellation, it solves again with that electrode's potential as the zero.
func (e *engine) findCurrents() {
	again := false
	for _, c := range e.members {
		again = c.measureAll() || again
	}
	for i := 0; again && i < len(e.terminals); i++ {
		solved := false
		for _, c := range e.members {
			if c.cancelled[i] {
				if !solved {
					e.solveAround(&e.terminals[i])
					solved = true
				}
				c.current[i], _ = c.measure(i, e.shifted)
			}
		}
	}
	for _, c := range e.members {
		for i := range e.terminals {
			if to := c.balance[i]; to != i && to != none && c.limited[to] == 0 {
				c.current[to] -= c.current[i]
			}
		}
		for _, i := range e.padded {
			if to := c.balance[i]; to != none && c.limited[to] == 0 {
				c.current[to] += c.charging(i)
			}
		}
	}
}

// measureAll computes the electrodes' currents, and reports whether any may have lost precision by cancellation.
func (c *Circuit) measureAll() (marked bool) {
	const maxLost = 1e6 // leaves ten digits
	e := c.engine
	largest, largestTerm := 0.0, 0.0
	for i := range e.terminals {
		current, isForced := c.forced(i)
		if !isForced {
			var terms float64
			current, terms = c.measure(i, e.potential)
			largestTerm = max(largestTerm, terms)
		}
		c.current[i], c.cancelled[i] = current, false
		largest = max(largest, math.Abs(current))
	}
	if !(largestTerm > maxLost*largest) {
		return false
	}
	for i := range e.terminals {
		_, terms := c.measure(i, e.potential)
		c.cancelled[i] = c.limited[i] == 0 && terms > maxLost*largest
	}
	return true
}

// measure returns the current through an electrode's taps and capacitor, and the size of the terms whose difference it
// is. Both are 0 for an electrode that floats, or whose current follows from the others'.
func (c *Circuit) measure(i int, potential []float64) (current, terms float64) {
	if c.balance[i] == i || c.floating[i] || !c.engine.terminals[i].kind.held() {
		return 0, 0
	}
	current, conductance := c.tapped(i, potential, c.padCurrent(i))
	return current, conductance * math.Abs(potential[c.engine.terminals[i].node*c.engine.lanes+c.lane])
}

// tapped adds to a current what flows out through an electrode's taps, and also returns their total conductance.
func (c *Circuit) tapped(i int, potential []float64, current float64) (sum, conductance float64) {
	e, lanes, lane, t := c.engine, c.engine.lanes, c.lane, &c.engine.terminals[i]
	here := potential[t.node*lanes+lane]
	for _, tap := range t.taps {
		at := int(tap.edge)*lanes + lane
		current += e.matrix[at] * (here - potential[int(tap.far)*lanes+lane])
		conductance += e.matrix[at]
		if e.offset != nil {
			current += tap.sign * e.offset[at]
		}
	}
	return current, conductance
}

// solveAround fills shifted with the potentials relative to that of t.
func (e *engine) solveAround(t *terminal) {
	for at := e.plan.Free * e.lanes; at < (e.plan.Free+e.plan.Held)*e.lanes; at++ {
		e.shifted[at] = e.potential[at] - e.potential[t.node*e.lanes+at%e.lanes]
	}
	e.solver.Solve(e.shifted, e.injected)
}

// adjustLimits moves sources into or out of compliance, and reports whether it moved any. At first it moves all that
// are in the wrong mode. That can cycle, so later rounds move only the first (Murty's least-index rule), which
// terminates.
func (c *Circuit) adjustLimits(round int) (moved bool) {
	const boldRounds = 4
	slack, charges := 1e-12, c.stepper != nil && c.stepper.capacitors
	if charges {
		slack = 0 // in a very short step, taking back any excess of a capacitor's voltage would break the other limit
	} else if round > boldRounds+2*len(c.drive) {
		slack = 1e-7 // so that rounding cannot make a tie alternate forever
	}
	if round > 100+20*len(c.drive) {
		if !charges { // with those it is a tie, in which either mode is right
			c.fail(errNoConvergence("the compliance limits", c.row))
		}
		return false
	}
	for i := range c.drive {
		if mode := c.complianceMode(i, slack); mode != c.limited[i] && (!moved || round < boldRounds) {
			c.limited[i], moved = mode, true
		}
	}
	for i := 0; !moved && i < len(c.drive); i++ {
		if c.limited[i] != 0 && math.Abs(c.voltage(i)) > runaway {
			c.fail(fault.Inputf("at step %d the current sources send more than the compliance of %s can return; "+
				"raise it, or add a ground",
				c.row, c.design.label(i)))
		}
	}
	return moved
}

func (c *Circuit) complianceMode(i int, slack float64) int8 {
	electrode, mode := &c.design.Electrodes[i], c.limited[i]
	if mode != 0 {
		// At its limit, a source must need less voltage than it is asked for.
		needed := c.voltage(i) + c.current[i]*c.ohms[i]
		if float64(mode)*(needed-c.drive[i]) > slack*math.Abs(c.drive[i]) {
			return 0
		}
	} else if math.Abs(c.current[i]) > electrode.Limit(c.current[i])*(1+slack) {
		return int8(math.Copysign(1, c.current[i]))
	}
	return mode
}

func (c *Circuit) voltage(electrode int) float64 {
	e := c.engine
	return e.potential[e.terminals[electrode].node*e.lanes+c.lane]
}
