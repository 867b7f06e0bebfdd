package adjoint

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.org/materio/internal/simd/junction"
	"example.org/materio/material/circuit"
)

// A step solves Aᵀ·i(A·φ) = s for the potentials φ of the free nodes, where A gives each edge's drop, i its current,
// and s is the injected current. Its adjoint is a second potential μ. At a source of fixed potential, μ is the loss's
// derivative by that source's current. At the free nodes it solves the same Laplacian, with minus the loss's derivative
// by φ injected. The drop of μ across an edge is then the loss's derivative by a current added to that edge, from which
// those by conductances, states and capacitances follow.

// sums holds a group's derivatives of the loss. Those by states and parameters are in its bank.
type sums struct {
	byDuration                   []float64 // of each step
	byConductance, byCapacitance []float64 // of each edge; the first only of the fixed ones
	byBefore                     []float64 // by the drops of the step before, through the capacitors' charges
	// These belong to the step in hand.
	byVoltage, byCurrent, change []float64
	multiplier                   []float64 // μ
}

// backward writes the gradient by each member's own inputs, and keeps that by the shared ones for addShared.
func (g *group) backward(ctx context.Context, run *Run, by Signals, gradient *Inputs) error {
	s, steps := &g.sums, len(run.inputs.Durations)
	if s.multiplier == nil {
		*s = sums{byConductance: g.edgeArray(), byCapacitance: g.edgeArray(), byBefore: g.edgeArray(),
			byVoltage: g.edgeArray(), byCurrent: g.edgeArray(), change: g.edgeArray(), multiplier: g.nodeArray()}
	}
	g.tape.wentBack = true
	s.byDuration = make([]float64, steps)
	for _, sum := range slices.Concat(g.bank.ByState, g.bank.ByParameter,
		[][]float64{s.byConductance, s.byCapacitance, s.byBefore}) {
		clear(sum[:cap(sum)])
	}
	for step := steps - 1; step >= 0; step-- {
		if err := ctx.Err(); err != nil {
			return err
		}
		if segment := step / g.tape.length; segment != g.tape.segment {
			g.restore(g.tape.checkpoints, segment)
			if err := g.runSegment(ctx, run, segment, false); err != nil {
				return err
			}
		}
		g.stepBack(run, step, by, gradient)
	}
	g.finishStart(&run.inputs, gradient)
	return nil
}

func (g *group) stepBack(run *Run, step int, by Signals, gradient *Inputs) {
	s, dt, edges := &g.sums, run.inputs.Durations[step], &g.plan.Graph
	potential, _ := g.frame(g.tape.frames, step%g.tape.length+1, g.bank.State)
	previous, _ := g.frame(g.tape.frames, step%g.tape.length, g.bank.State) // which also sets those states
	g.findVoltages(potential)

	if run.inputs.Frozen {
		clear(s.byVoltage)
	} else {
		s.byDuration[step] = g.bank.PullStep(dt, s.byVoltage)
	}
	if g.capacitance != nil {
		junction.Add(g.perLane, s.byVoltage, s.byVoltage, s.byBefore)
		floats.ScaleTo(g.perStep, 1/dt, g.capacitance)
	}
	clear(g.injected)
	junction.Inflows(g.injected, s.byVoltage, edges.A, edges.B, g.lanes)
	g.injectLoss(run.rowOf[step], by)
	g.solveBack(step)
	g.drops(s.byCurrent, s.multiplier)

	g.pullDrives(step, run.rowOf[step], by, gradient)
	if g.capacitance != nil {
		s.byDuration[step] += g.pullCapacitors(potential, previous, dt)
	}
	for _, edge := range g.fixed {
		byCurrent, sum := g.lanesOf(s.byCurrent, int(edge)), g.lanesOf(s.byConductance, int(edge))
		from, to := g.lanesOf(potential, int(edges.A[edge])), g.lanesOf(potential, int(edges.B[edge]))
		for lane, x := range byCurrent {
			sum[lane] += x * (from[lane] - to[lane])
			byCurrent[lane] = 0
		}
	}
	g.bank.PullCurrent(s.byCurrent)
}

// solveBack finds μ.
func (g *group) solveBack(step int) {
	switch {
	case step < g.tape.kept:
		g.solver.SolveWith(g.keptMatrix(step), g.sums.multiplier, g.injected)
		return
	case g.bank.Law.Linear():
		g.bank.Conduct()
		g.assemble(g.bank.Conductance)
	default:
		g.bank.Law.Current(&g.bank.Junctions, g.current, g.slope)
		g.assemble(g.slope)
	}
	g.solver.FactorSolve(g.matrix, g.sums.multiplier, g.injected)
}

// injectLoss puts the loss's derivatives by a row of signals into the adjoint system.
func (g *group) injectLoss(row int, by Signals) {
	clear(g.sums.multiplier[g.plan.Free*g.lanes:])
	for i := 0; row != none && i < len(g.terminals); i++ {
		t, at := &g.terminals[i], row*len(g.terminals)+i
		for lane := range g.members {
			if by.Voltage != nil {
				g.injected[t.node*g.lanes+lane] -= by.Voltage[g.first+lane][at]
			}
			if by.Current != nil && t.held() {
				g.sums.multiplier[t.source*g.lanes+lane] = by.Current[g.first+lane][at]
			}
		}
	}
}

func (g *group) pullDrives(step, row int, by Signals, gradient *Inputs) {
	byDrives := gradient.Drive[g.first:][:g.members]
	for i := range g.terminals {
		switch t, at := &g.terminals[i], step*len(g.terminals)+i; t.kind {
		case circuit.Voltage:
			outflow, injected := g.outflow(t, g.sums.multiplier, nil), g.lanesOf(g.injected, t.source)
			for lane, byDrive := range byDrives {
				byDrive[at] = outflow[lane] - injected[lane]
			}
		case circuit.Current:
			for lane, byDrive := range byDrives {
				if byDrive[at] = -g.sums.multiplier[t.node*g.lanes+lane]; row != none && by.Current != nil {
					byDrive[at] += by.Current[g.first+lane][row*len(g.terminals)+i]
				}
			}
		}
	}
}

// pullCapacitors differentiates the currents C·(V − before)/dt, and returns the derivative by dt.
func (g *group) pullCapacitors(potential, previous []float64, dt float64) (byDt float64) {
	s := &g.sums
	g.drops(s.change, potential)
	g.drops(g.before, previous)
	junction.Sub(g.perLane, s.change, s.change, g.before)
	junction.Mul(g.perLane, s.change, s.change, s.byCurrent)
	floats.AddScaled(s.byCapacitance, 1/dt, s.change)
	clear(s.byBefore)
	junction.MulSub(g.perLane, s.byBefore, g.perStep, s.byCurrent, s.byBefore)
	return -floats.Dot(s.change, g.perStep) / dt
}

// finishStart writes the gradient by the starting states and potentials. Where the models gave the states, it passes
// that on to their parameters.
func (g *group) finishStart(in, gradient *Inputs) {
	p := g.bank
	clear(g.injected)
	junction.Inflows(g.injected, g.sums.byBefore, g.plan.Graph.A, g.plan.Graph.B, g.lanes)
	for lane := range g.members {
		g.eachState(lane, func(k, i, at, place int) {
			gradient.Start[g.first+lane][place] = p.ByState[k][at]
			if _, isOwn := g.circuit.junctions.ownStartOf(k, i); in.Start != nil || isOwn {
				p.ByState[k][at] = 0
			}
		})
		for v, node := range g.nodeAt {
			if int(g.merged[v]) == v {
				gradient.StartPotential[g.first+lane][v] = -g.injected[int(node)*g.lanes+lane]
			}
		}
	}
	p.PullStart()
}

// addShared adds the group's part of the gradient by what all members share.
func (g *group) addShared(in Inputs, gradient *Inputs) {
	s := &g.sums
	total := func(array []float64, edge int) float64 { return floats.Sum(g.lanesOf(array, edge)[:g.members]) }
	addEdges := func(into, array []float64, edges []int32) { // a single value takes the sum of all
		for i := 0; i < len(edges) && len(into) > 0; i++ {
			into[i%len(into)] += total(array, int(edges[i]))
		}
	}
	floats.Add(gradient.Durations, s.byDuration)
	addEdges(gradient.Capacitance, s.byCapacitance, g.junctions)
	addEdges(gradient.GroundCapacitance, s.byCapacitance, g.grounded)
	for k, into := range gradient.Parameters {
		addEdges(into, g.bank.ByParameter[k], g.junctions)
	}
	for i, ohms := range in.Ohms {
		gradient.Ohms[i] -= total(s.byConductance, int(g.resistors[i])) / (ohms * ohms)
	}
	for i, t := range g.terminals {
		if ohms := in.Resistance[i]; t.lead != none {
			gradient.Resistance[i] -= total(s.byConductance, t.lead) / (ohms * ohms)
		}
	}
}
