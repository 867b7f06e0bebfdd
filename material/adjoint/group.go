package adjoint

import (
	"slices"

	"example.org/materio/internal/simd/junction"
	"example.org/materio/internal/simd/junction/slot"
	"example.org/materio/internal/sparse"
	"example.org/materio/material/device"
)

// group runs one member, or up to eight as an ensemble. Its arrays follow the plan's numbering, with
// index = item·lanes + lane. Spare lanes get no drive and no loss.
//
// The bank has a junction on every edge. Those on the edges of resistors, leads and capacitors to ground see 0 V, and
// their conductance is overwritten.
type group struct {
	*layout
	circuit               *Circuit
	first, members, lanes int
	solver                *sparse.Solver
	perLane               junction.Table

	bank    *device.Pullback // on the way back, its states are those of a frame on the tape
	states  [][]float64      // its own
	version int              // of the junctions that the bank has
	starts  [][]float64      // the models' own states

	fixedConductance []float64 // of each of the layout's fixed edges
	capacitance      []float64 // of each edge; nil in a run without capacitors

	// An edge carries the current matrix·V + offset: its junction's tangent·V + intercept, plus its capacitor's
	// perStep·(V − before). Without capacitors, matrix and offset are tangent and intercept. A nil offset is zero.
	matrix, offset      []float64
	tangent, intercept  []float64
	perStep, before     []float64
	withCapacitor       [2][]float64 // room for matrix and offset
	current, slope, was []float64    // of Newton's method
	potential, injected []float64

	tape tape
	sums sums
}

func newGroup(c *Circuit, first, members, lanes, threads int) *group {
	g := &group{layout: c.layout, circuit: c, first: first, members: members, lanes: lanes,
		solver: c.layout.plan.NewSolver(lanes, threads), fixedConductance: make([]float64, len(c.layout.fixed))}
	g.perLane.Values = device.Array(slot.CircuitSlots * slot.Group)
	g.potential, g.injected, g.tangent, g.intercept = g.nodeArray(), g.nodeArray(), g.edgeArray(), g.edgeArray()
	if !c.junctions.law.Linear() {
		g.current, g.slope, g.was = g.edgeArray(), g.edgeArray(), g.edgeArray()
	}
	return g
}

func (g *group) nodeArray() []float64 { return device.Array(g.plan.Graph.Nodes * g.lanes) }
func (g *group) edgeArray() []float64 { return device.Array(g.plan.Graph.Edges() * g.lanes) }

// lanesOf returns the entries of one edge or node.
func (g *group) lanesOf(array []float64, item int) []float64 { return array[item*g.lanes:][:g.lanes] }

func (g *group) fill(array []float64, item int, x float64) {
	for at := item * g.lanes; at < (item+1)*g.lanes; at++ {
		array[at] = x
	}
}

func (g *group) drops(drop, potential []float64) {
	junction.Drops(drop, potential, g.plan.Graph.A, g.plan.Graph.B, g.lanes)
}

func (g *group) clearFixed(array []float64) {
	for _, edge := range g.fixed {
		clear(g.lanesOf(array, int(edge)))
	}
}

// loadJunctions brings the bank up to date with the circuit's models.
func (g *group) loadJunctions() (err error) {
	j := g.circuit.junctions
	if g.version == j.version {
		return nil
	}
	if g.bank == nil || len(j.models) == 1 {
		if g.bank, err = device.NewPullback(len(g.tangent), j.keys, j.models[0]); err != nil {
			return err
		}
		g.states, g.starts = slices.Clone(g.bank.State), slices.Clone(g.bank.State)
		for k := range g.states {
			g.states[k] = g.edgeArray()
		}
	}
	copy(g.bank.State, g.starts)
	for i := 0; i < len(j.models) && len(j.models) > 1; i++ {
		g.bank.Set(int(g.junctions[i])*g.lanes, int(g.junctions[i]+1)*g.lanes, j.models[i])
	}
	g.version = j.version
	return nil
}

// loadBranches sets the conductances of the fixed edges, and the capacitances.
func (g *group) loadBranches(in *Inputs) {
	const openCircuit = 1e-60 // S; the solver needs a positive conductance beside a capacitance of 0
	values := g.fixedConductance[:0]
	for _, ohms := range in.Ohms {
		values = append(values, 1/ohms)
	}
	for range g.grounded {
		values = append(values, openCircuit)
	}
	for i, t := range g.terminals {
		if t.lead != none {
			values = append(values, 1/in.Resistance[i])
		}
	}
	if g.fixedConductance, g.capacitance = values, nil; !in.HasCapacitors() {
		return
	}
	if g.capacitance = g.edgeArray(); g.before == nil {
		g.perStep, g.before, g.withCapacitor = g.edgeArray(), g.edgeArray(), [2][]float64{g.edgeArray(), g.edgeArray()}
	}
	for i := 0; i < len(g.junctions) && len(in.Capacitance) > 0; i++ {
		g.fill(g.capacitance, int(g.junctions[i]), in.Capacitance[i%len(in.Capacitance)])
	}
	for i, edge := range g.grounded {
		g.fill(g.capacitance, int(edge), in.GroundCapacitance[i])
	}
}

// eachState calls do with each state of each junction of a member, as its place in the group's arrays and in Start.
func (g *group) eachState(lane int, do func(state, junction, at, place int)) {
	for k := range g.bank.State {
		for i, edge := range g.junctions {
			do(k, i, int(edge)*g.lanes+lane, k*len(g.junctions)+i)
		}
	}
}

// loadStart sets the states and potentials before the first step.
func (g *group) loadStart(in *Inputs) {
	copy(g.bank.State, g.states)
	for k, state := range g.bank.State {
		copy(state, g.starts[k])
	}
	clear(g.potential)
	for lane := range g.members {
		g.eachState(lane, func(k, i, at, place int) {
			if in.Start != nil {
				g.bank.State[k][at] = in.Start[g.first+lane][place]
			} else if start, has := g.circuit.junctions.ownStartOf(k, i); has {
				g.bank.State[k][at] = start
			}
		})
		for v := 0; in.StartPotential != nil && v < len(g.nodeAt); v++ {
			g.potential[int(g.nodeAt[v])*g.lanes+lane] = in.StartPotential[g.first+lane][g.merged[v]]
		}
	}
}
