// Package network is the system of a nanowire network or a crossbar: its wires, junctions and electrodes.
package network

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"example.org/materio/experiment/internal/cache"
	"example.org/materio/experiment/internal/result"
	"example.org/materio/experiment/internal/system"
	"example.org/materio/experiment/internal/trial"
	"example.org/materio/fault"
	"example.org/materio/internal/capacity"
	"example.org/materio/material/circuit"
	"example.org/materio/material/nanowire"
	"example.org/materio/material/rig"
	"example.org/materio/reservoir"
)

// System is a network of junctions between electrodes.
type System struct {
	trial.Trial
	Stepping   string      `key:"stepping" default:"adaptive" oneof:"adaptive|fixed" help:"steps of any length under error control, or one first-order step for each row, as in the papers"`
	Tolerance  float64     `key:"tolerance" default:"3e-3" min:"1e-9" max:"0.1" help:"the relative error allowed in one adaptive step"`
	Network    Network     `key:"network" help:"the wires and where they cross"`
	Junction   Junction    `key:"junction" help:"what each crossing does"`
	Electrodes []Electrode `key:"electrode" required:"true" help:"an [[electrode]] table for each contact; the first path is sought from the first to the last"`
	Meters     []Meter     `key:"meter" help:"a [[meter]] table for each meter that has an offset or noise"`
	Start      *Start      `key:"start" help:"begin from the state in which an earlier run ended"`
}

// Start names an earlier state of the same network.
type Start struct {
	Snapshot string `key:"snapshot" path:"file" required:"true" help:"the snapshot.bin of a results folder"`
	Rewind   bool   `key:"rewind" default:"false" help:"start time, drives, energy and first path afresh; otherwise they go on as in one unbroken run"`
}

// setup is a network system with its network and drives loaded, before the circuit is built.
type setup struct {
	system  *System
	network *loaded
	notes   []string
	design  circuit.Design
	wiring  rig.Wiring
}

// Run implements [system.System].
func (n *System) Run(ctx context.Context, env system.Env) (result.Output, error) {
	s, m, err := n.build(env, n.HasTasks())
	if err != nil {
		return result.Output{}, err
	}
	return s.run(ctx, env, m)
}

// Open implements [system.Opener].
func (n *System) Open(ctx context.Context, env system.Env) (reservoir.Reservoir, error) {
	_, m, err := n.build(env, true)
	if err != nil {
		return nil, err
	}
	opened, err := n.OpenOn(ctx, env, m)
	return live{opened, m}, err
}

// build returns the material in its starting state.
func (n *System) build(env system.Env, fed bool) (*setup, *material, error) {
	s, err := n.setUp(env, fed)
	if err != nil {
		return nil, nil, err
	}
	// Reject an invalid or oversized trace before the symbolic analysis, which is slow for a large network.
	rows, _ := n.Length(0) // 0 where a task or a drive decides it later
	if err := n.Record.Admit(env, new(networkLayout(s.network.Network, s.design)), rows); err != nil {
		return nil, nil, err
	}
	analysis, err := s.analyse(env.Cache)
	if err != nil {
		return nil, nil, err
	}
	c, err := analysis.New(s.design)
	if err != nil {
		return nil, nil, err
	}
	m, err := s.wire(c)
	return s, m, err
}

// setUp reads the network and the drives. fed says that a task or a caller will feed the inputs.
func (n *System) setUp(env system.Env, fed bool) (*setup, error) {
	network, err := n.Network.build(env.Cache, env.Seed, n.Junction.Model.Law().Polar)
	if err != nil {
		return nil, err
	}
	s := &setup{system: n, network: network, design: circuit.Design{
		Graph: network.Graph, Model: n.Junction.Model, Imperfections: n.Junction.Imperfections,
		Dt: n.Dt, Stepping: circuit.Stepping(n.Stepping), Tolerance: n.Tolerance,
		Seed: env.Seed, DeviceSeed: cmp.Or(n.Network.SpreadSeed, n.Network.Seed), Threads: env.Threads,
	}}
	if s.design.Own, s.notes, err = network.ownValues(n.Junction.Model); err != nil {
		return nil, err
	}
	if list, is := n.Network.Source.(*JunctionsFile); is {
		if err := list.checkWires(n.Electrodes, network.Graph.Nodes); err != nil {
			return nil, err
		}
	}
	all, err := contacts(n.Electrodes, network.Network)
	if err != nil {
		return nil, err
	}
	if s.design.Electrodes, s.wiring, err = connect(all, network.Network, env.Cache); err != nil {
		return nil, err
	}
	if err := s.switchByPhases(all); err != nil {
		return nil, err
	}
	if s.wiring.Flawed, err = flawedMeters(n.Meters, s.design.Electrodes); err != nil {
		return nil, err
	}
	switch hasInput := len(s.wiring.Inputs) > 0; {
	case network.Graph.Edges() == 0:
		return nil, fault.Inputf("network: no two wires cross; use longer wires or a smaller side")
	case fed && !hasInput:
		return nil, fault.Inputf(`no electrode takes the task's input; give one drive = { shape = "input" }`)
	case !fed && hasInput:
		return nil, fault.Inputf(`electrode %s has the %s shape "input", and there is no task to feed it; `+
			"add a [task], or choose a waveform",
			s.design.Electrodes[s.wiring.Inputs[0].Electrode].Name, s.wiring.Inputs[0].Control)
	}
	if n.Network.resistive() {
		resistive, err := n.Network.divideWires(network)
		if err != nil {
			return nil, fmt.Errorf("network.wire_resistance: %w", err)
		}
		s.design.Graph, s.design.Resistors, s.design.Ohms = resistive.Junctions, resistive.Segments, resistive.Ohms
	}
	s.design.MaxBytes, err = capacity.FreeMemory()
	return s, err
}

// analyse returns the ordering and symbolic analysis, which runs with the same network and electrode layout share.
func (s *setup) analyse(shared *cache.Cache) (*circuit.Analysis, error) {
	key := struct {
		network *nanowire.Network
		layout  string
	}{s.network.Network, s.system.layoutKey()}
	own := false
	analysis, err := cache.Get(shared, key, func() (*circuit.Analysis, error) {
		own = true
		return circuit.Analyse(s.design)
	})
	if !own && (err != nil || !analysis.Fits(s.design)) { // the cached result may reflect another run's invalid values
		return circuit.Analyse(s.design)
	}
	return analysis, err
}

// layoutKey is equal for systems that put the same kinds of electrode in the same places on a network.
func (n *System) layoutKey() string {
	rows, columns := n.Network.lineResistances()
	key := fmt.Sprint(rows > 0, columns > 0, n.phaseSwitches(circuit.Resistance), n.phaseSwitches(circuit.Connected))
	for _, e := range n.Electrodes {
		key += fmt.Sprint(e.Place, e.Pads, e.Pad, e.kind(), e.Resistance.Number > 0, e.Compliance > 0,
			e.switched(), e.Capacitance > 0,
			e.ReverseCompliance != nil && *e.ReverseCompliance > 0)
	}
	return key
}

// wire gives the circuit its drives and its starting state.
func (s *setup) wire(c *circuit.Circuit) (*material, error) {
	wired, err := rig.New(c, s.wiring)
	if err != nil {
		return nil, err
	}
	if start := s.system.Start; start != nil {
		restore := wired.Restore
		if start.Rewind {
			restore = wired.RestoreRewound
		}
		snapshot, err := os.ReadFile(start.Snapshot)
		if err == nil {
			err = restore(snapshot)
		}
		if err != nil {
			return nil, fault.Inputf("start.snapshot: %s: %w", start.Snapshot, err)
		}
	}
	return newMaterial(wired, s.network.Network), nil
}

func (s *setup) run(ctx context.Context, env system.Env, m *material) (out result.Output, err error) {
	rows, err := s.system.Length(s.driveRows() - m.Position())
	if err != nil {
		return out, err
	}
	if err := m.CheckLength(rows); err != nil {
		return out, err
	}
	m.Circuit.SetContext(ctx)
	out = m.describe(env.Stored())
	out.Add(s.system.Network.describe(s.network, env.Stored()), result.Output{Notes: s.notes})
	outcome, err := s.system.RunOn(ctx, env, m, rows)
	out.Add(outcome)
	return out, err
}

// driveRows returns the length of the longest finite drive, which is the default length of a run.
func (s *setup) driveRows() int { return s.wiring.Longest(s.design.Dt, s.design.Adaptive()) }
