package adjoint

import (
	"cmp"
	"context"
	"fmt"

	"gonum.org/v1/gonum/floats"

	"example.org/materio/fault"
	"example.org/materio/internal/simd/junction"
	"example.org/materio/internal/simd/junction/slot"
	"example.org/materio/internal/sparse"
	"example.org/materio/material/circuit"
)

// forward simulates the group's members, and writes their signals and last states.
func (g *group) forward(ctx context.Context, run *Run) error {
	in := &run.inputs
	if err := g.loadJunctions(); err != nil {
		return err
	}
	if err := g.allocateTape(in); err != nil {
		return err
	}
	g.loadBranches(in)
	g.loadStart(in)
	for segment := 0; segment*g.tape.length < len(in.Durations); segment++ {
		g.save(g.tape.checkpoints, segment)
		if err := g.runSegment(ctx, run, segment, true); err != nil {
			return err
		}
	}
	for lane := range g.members {
		m := g.first + lane
		g.eachState(lane, func(k, _, at, place int) { run.End[m][place] = g.bank.State[k][at] })
		for v, node := range g.nodeAt {
			run.EndPotential[m][v] = g.potential[int(node)*g.lanes+lane]
		}
		if !isFinite(floats.Sum(run.End[m]) + floats.Sum(run.Current[m]) + floats.Sum(run.Voltage[m])) {
			return cmp.Or(g.bank.Fault(lane, g.lanes), fault.Inputf("the currents or states of member %d are not "+
				"finite; "+
				"lower its drive, and keep its starting states in their range", m))
		}
	}
	return nil
}

// runSegment takes a segment's steps from the present state, and puts their frames on the tape.
func (g *group) runSegment(ctx context.Context, run *Run, segment int, read bool) error {
	in, first := &run.inputs, segment*g.tape.length
	end := min(first+g.tape.length, len(in.Durations))
	g.tape.segment = none
	for step := first; step < end; step++ {
		g.save(g.tape.frames, step-first)
		if err := cmp.Or(ctx.Err(), g.solve(in, step)); err != nil {
			return err
		}
		if row := run.rowOf[step]; read && row != none {
			g.read(run, step, row)
		}
		if step < g.tape.kept {
			g.keepMatrix(step)
		}
		if dt := in.Durations[step]; dt > 0 && !in.Frozen {
			g.bank.Law.Advance(&g.bank.Junctions, dt)
		}
	}
	g.save(g.tape.frames, end-first)
	g.tape.segment = segment
	return nil
}

// solve finds the potentials of a step, and the voltage across each junction.
func (g *group) solve(in *Inputs, step int) error {
	if g.capacitance != nil {
		g.drops(g.before, g.potential)
		floats.ScaleTo(g.perStep, 1/in.Durations[step], g.capacitance)
	}
	if g.bank.Law.Linear() {
		g.bank.Conduct()
		g.solveLinear(in, step, g.bank.Conductance, nil)
		return nil
	}
	return g.solveNewton(in, step)
}

// assemble sets matrix to the junctions' slopes, which it overwrites on the fixed edges, plus the capacitors'.
func (g *group) assemble(slope []float64) {
	for i, edge := range g.fixed {
		g.fill(slope, int(edge), g.fixedConductance[i])
	}
	if g.matrix = slope; g.capacitance != nil {
		g.matrix = g.withCapacitor[0]
		junction.Add(g.perLane, g.matrix, slope, g.perStep)
	}
}

// solveLinear solves the circuit in which each junction carries tangent·V + intercept.
func (g *group) solveLinear(in *Inputs, step int, tangent, intercept []float64) {
	g.assemble(tangent)
	if g.offset = intercept; intercept != nil {
		g.clearFixed(intercept)
	}
	if g.capacitance != nil { // a linear law's g.intercept stays 0
		g.offset = g.withCapacitor[1]
		junction.MulSub(g.perLane, g.offset, g.perStep, g.before, g.intercept)
	}
	var injected []float64
	inject := func() []float64 {
		if injected == nil {
			injected = g.injected
			clear(injected)
		}
		return injected
	}
	if g.offset != nil {
		junction.Inflows(inject(), g.offset, g.plan.Graph.A, g.plan.Graph.B, g.lanes)
	}
	clear(g.potential[g.plan.Free*g.lanes:])
	drives := in.Drive[g.first:][:g.members]
	for i := range g.terminals {
		switch t, at := &g.terminals[i], step*len(g.terminals)+i; t.kind {
		case circuit.Voltage:
			for lane, drive := range drives {
				g.potential[t.source*g.lanes+lane] = drive[at]
			}
		case circuit.Current:
			for lane, drive := range drives {
				inject()[t.node*g.lanes+lane] += drive[at]
			}
		}
	}
	g.solver.FactorSolve(g.matrix, g.potential, injected)
	g.findVoltages(g.potential)
}

func (g *group) findVoltages(potential []float64) {
	g.drops(g.bank.Voltage, potential)
	g.clearFixed(g.bank.Voltage)
}

// solveNewton iterates from the last step's voltages until the tangents' currents are right to rounding, since the
// adjoint differentiates the solution and not the iteration. A lane that has converged keeps its tangents, so its
// result does not depend on the other lanes.
func (g *group) solveNewton(in *Inputs, step int) error {
	const (
		tolerance, leastCurrent = 1e-11, 1e-30 // of the largest current, and in A
		maxOvershoot            = 4            // the tangents' relative error from which an update is halved
		maxEvaluations          = 1000
	)
	voltage := g.bank.Voltage
	g.findVoltages(g.potential)
	g.bank.Law.Current(&g.bank.Junctions, g.current, g.slope)
	var converged, halved [sparse.Lanes]bool
	for evaluations, overshot := 0, false; ; evaluations++ {
		if !overshot {
			for at := range slot.Group {
				active := 1.0
				if converged[at%g.lanes] {
					active = 0
				}
				g.perLane.Values[slot.CircuitActive*slot.Group+at] = active
				g.perLane.Values[slot.CircuitRefresh*slot.Group+at] = active
			}
			junction.Linearise(g.perLane, g.tangent, g.intercept, g.current, g.slope, voltage)
			copy(g.was, voltage)
			g.solveLinear(in, step, g.tangent, g.intercept)
			clear(halved[:])
		}
		g.bank.Law.Current(&g.bank.Junctions, g.current, g.slope)
		g.clearFixed(g.current)
		clear(g.perLane.Values[slot.CircuitMismatch*slot.Group:])
		junction.Mismatch(g.perLane, g.tangent, g.intercept, g.current, voltage)
		pending := false
		overshot = false
		for lane := range g.members {
			mismatch, largest := g.laneMaximum(slot.CircuitMismatch, lane), g.laneMaximum(slot.CircuitLargest, lane)
			switch {
			case converged[lane]:
			case !(largest < 1e200) || evaluations > maxEvaluations:
				return cmp.Or(g.bank.Fault(lane, g.lanes), fault.Inputf("%w; lower the drive, or give the source a "+
					"series resistance", fmt.Errorf("step %d of member %d %w", step, g.first+lane,
					circuit.ErrNoConvergence)))
			case !halved[lane] && mismatch <= tolerance*largest+leastCurrent:
				converged[lane] = true
			case !(mismatch <= maxOvershoot*largest+leastCurrent):
				for at := lane; at < len(voltage); at += g.lanes {
					voltage[at] = (voltage[at] + g.was[at]) / 2
				}
				halved[lane], overshot = true, true
			}
			pending = pending || !converged[lane]
		}
		if !pending {
			return nil
		}
	}
}

func (g *group) laneMaximum(k, lane int) (most float64) {
	for i := lane; i < slot.Group; i += g.lanes {
		most = max(most, g.perLane.Values[k*slot.Group+i])
	}
	return most
}

// read writes a row of the signals.
func (g *group) read(run *Run, step, row int) {
	for i := range g.terminals {
		t, at := &g.terminals[i], row*len(g.terminals)+i
		outflow := g.outflow(t, g.potential, g.offset)
		for lane := range g.members {
			m := g.first + lane
			run.Voltage[m][at], run.Current[m][at] = g.potential[t.node*g.lanes+lane], outflow[lane]
			if t.kind == circuit.Current {
				run.Current[m][at] = run.inputs.Drive[m][step*len(g.terminals)+i]
			}
		}
	}
}

// outflow returns the current that leaves a source of fixed potential, in each lane.
func (g *group) outflow(t *terminal, potential, offset []float64) (current [sparse.Lanes]float64) {
	here := g.lanesOf(potential, t.source)
	for _, tap := range t.taps {
		matrix, far := g.lanesOf(g.matrix, tap.edge), g.lanesOf(potential, tap.far)
		for lane, conductance := range matrix {
			current[lane] += conductance * (here[lane] - far[lane])
		}
		for lane := 0; offset != nil && lane < g.lanes; lane++ {
			current[lane] += tap.sign * offset[tap.edge*g.lanes+lane]
		}
	}
	return current
}
