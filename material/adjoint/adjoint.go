// Package adjoint gives the exact gradient of any loss on a circuit's electrode signals, by the discrete adjoint
// method.
//
// A run is a list of steps of given lengths. Each solves the circuit, with backward Euler for its capacitors, reads the
// electrodes, and then advances the junctions at the voltages found. That is a row of [circuit.Fixed] stepping, so the
// gradient is exact for the steps given, and it is for the caller to make them short enough. The Laplacian is
// symmetric, so a step backwards is one more solve with the matrix of the step forwards.
package adjoint

import (
	"cmp"
	"context"
	"slices"

	"example.org/materio/fault"
	"example.org/materio/internal/sparse"
	"example.org/materio/material/circuit"
	"example.org/materio/parallel"
)

// Options say what a circuit has besides its design.
type Options struct {
	Parameters []string // the keys of the junction's model whose gradient is wanted
	Grounded   []int32  // the nodes that have a capacitor to ground
	// TapeBytes is the memory for the states of a run; 0 means 1 GiB. A longer run keeps checkpoints, and takes each
	// step twice. It then needs that much, or room for twice the square root of its steps if that is more. Once a
	// circuit has gone backwards, it spends what is left on keeping factorisations.
	TapeBytes int64
}

// Circuit runs a design forwards and backwards. It serves one goroutine, and uses the design's Threads.
type Circuit struct {
	design    circuit.Design
	options   Options
	layout    *layout
	junctions *junctions
	groups    []*group
	latest    *Run

	groundCapacitance []float64 // the design's
}

// New prepares a design. Its Dt, Stepping and Tolerance are not used. Models whose conductance jumps, compliance
// limits, junction noise and failures have no useful gradient, and are refused.
func New(design circuit.Design, options Options) (*Circuit, error) {
	const defaultTape = 1 << 30
	options.TapeBytes = cmp.Or(options.TapeBytes, defaultTape)
	if _, err := circuit.Analyse(design); err != nil { // for its checks
		return nil, err
	}
	if err := checkSmooth(design); err != nil {
		return nil, err
	}
	junctions, err := newJunctions(design, options.Parameters)
	if err != nil {
		return nil, err
	}
	farads := make([]float64, len(options.Grounded))
	for _, e := range design.Electrodes {
		if e.Capacitance > 0 {
			options.Grounded, farads = append(slices.Clip(options.Grounded), e.Nodes[0]), append(farads, e.Capacitance)
		}
	}
	layout, err := newLayout(design, options.Grounded)
	if err != nil {
		return nil, err
	}
	return &Circuit{design: design, options: options, layout: layout, junctions: junctions,
		groundCapacitance: farads}, nil
}

func checkSmooth(design circuit.Design) error {
	switch {
	case design.Noise > 0:
		return fault.Inputf("junction.noise has no gradient; remove it, and put the noise on the readings")
	case design.FailureCurrent > 0:
		return fault.Inputf("junction.failure_current has no useful gradient; remove it")
	}
	for _, e := range design.Electrodes {
		if e.Switched {
			return fault.Inputf("gradients cannot follow the switching of electrode %q; "+
				"give it a fixed resistance, and remove connected", e.Name)
		}
		if min(e.Limit(1), e.Limit(-1)) < maxValue {
			return fault.Inputf("the compliance of electrode %q has no gradient; "+
				"give it a series resistance instead", e.Name)
		}
	}
	return nil
}

// Signals holds, for each member, a table with a row for each step that is read and a column for each electrode.
type Signals struct {
	Voltage [][]float64 // in V, on the network's side of any series resistor
	Current [][]float64 // in A, into the network
}

// Run is the result of [Circuit.Forward].
type Run struct {
	Signals
	// End and EndPotential are the Start and StartPotential of a run that goes on from this one.
	End, EndPotential [][]float64

	circuit *Circuit
	inputs  Inputs
	rowOf   []int // the row of the signals for each step, or −1
}

// Forward simulates every member. It keeps the inputs, so do not change them before the last call of [Run.Backward].
func (c *Circuit) Forward(ctx context.Context, in Inputs) (*Run, error) {
	c.latest = nil
	for _, optional := range []*[][]float64{&in.Start, &in.StartPotential} {
		if len(*optional) == 0 {
			*optional = nil
		}
	}
	if err := c.check(in); err != nil {
		return nil, err
	}
	if err := cmp.Or(c.junctions.load(in.Parameters), c.makeGroups(len(in.Drive))); err != nil {
		return nil, err
	}
	members, rows := len(in.Drive), 0
	run := &Run{circuit: c, inputs: in, rowOf: slices.Repeat([]int{-1}, len(in.Durations))}
	for step := range in.Durations {
		if in.Read == nil || rows < len(in.Read) && in.Read[rows] == step {
			run.rowOf[step] = rows
			rows++
		}
	}
	values := rows * len(c.design.Electrodes)
	run.Signals = Signals{tables(members, values), tables(members, values)}
	run.End, run.EndPotential = tables(members, c.junctions.stateCount()), tables(members, c.design.Graph.Nodes)
	if err := c.eachGroup(ctx, func(g *group) error { return g.forward(ctx, run) }); err != nil {
		return nil, err
	}
	c.latest = run
	return run, nil
}

// Backward returns the gradient of a loss, given its derivative by each of the run's signals. Either kind of signal
// may be nil, for zeros. The gradient has the shape of the inputs, and always holds Start and StartPotential. For
// what the members share, it is the sum over them. Only a circuit's latest run can go backwards.
func (r *Run) Backward(ctx context.Context, by Signals) (Inputs, error) {
	c := r.circuit
	if c.latest != r {
		return Inputs{}, fault.Inputf("the circuit has run again since; call Backward before the next Forward")
	}
	for _, signal := range [][][]float64{by.Voltage, by.Current} {
		if err := checkTables("the loss's derivative", signal, len(r.Voltage), len(r.Voltage[0]), true); err != nil {
			return Inputs{}, err
		}
	}
	gradient := c.zeroGradient(r.inputs)
	if err := c.eachGroup(ctx, func(g *group) error { return g.backward(ctx, r, by, &gradient) }); err != nil {
		return Inputs{}, err
	}
	for _, g := range c.groups { // in order, so that the sums do not depend on the threads
		g.addShared(r.inputs, &gradient)
	}
	if !gradient.finite() {
		return Inputs{}, fault.Inputf("the gradient overflows, as it does when a run is chaotic; " +
			"shorten the run, or lower the drive")
	}
	return gradient, nil
}

func (c *Circuit) eachGroup(ctx context.Context, do func(*group) error) error {
	return parallel.For(ctx, c.design.Threads, len(c.groups), func(_, i int) error { return do(c.groups[i]) })
}

// makeGroups puts the members in the lanes of ensembles, or each in a group of its own where that is faster.
func (c *Circuit) makeGroups(members int) error {
	lanes, threads := 1, 1
	if circuit.LanesPay(c.design.Graph.Nodes, members) {
		lanes = sparse.Lanes
	} else if members == 1 {
		threads = c.design.Threads
	}
	if n := len(c.groups); n > 0 && c.groups[n-1].first+c.groups[n-1].members == members {
		return nil
	}
	c.groups = nil
	if err := c.admit((members+lanes-1)/lanes, lanes); err != nil {
		return err
	}
	for first := 0; first < members; first += lanes {
		c.groups = append(c.groups, newGroup(c, first, min(lanes, members-first), lanes, threads))
	}
	return nil
}

func tables(count, size int) [][]float64 {
	list := make([][]float64, count)
	for i := range list {
		list[i] = make([]float64, size)
	}
	return list
}
