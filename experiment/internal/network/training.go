package network

import (
	"cmp"
	"fmt"
	"slices"

	"example.org/materio/experiment/internal/drive"
	"example.org/materio/experiment/internal/system"
	"example.org/materio/experiment/internal/trial"
	"example.org/materio/fault"
	"example.org/materio/internal/pattern"
	"example.org/materio/material/circuit"
	"example.org/materio/measure/task"
	"example.org/materio/measure/train"
	"example.org/materio/reservoir"
)

func (n *System) checkTrainable() error {
	switch {
	case !n.HasTasks() || len(n.Phases) == 0:
		return fault.Inputf("training needs a [task] and at least one [[phase]]; begin with materio init train-narma10")
	case n.Stepping == string(circuit.Fixed):
		return fault.Inputf("training is for converged steps; remove stepping")
	case n.Start != nil:
		return fault.Inputf("training starts from fresh junctions, not a snapshot; remove [start]")
	case n.Readout.Subset > 0 || len(n.Readout.Electrodes) > 0:
		return fault.Inputf("training reads the electrodes that the phases name; " +
			"remove subset and electrodes from [readout]")
	case n.Readout.Timing != reservoir.DefaultTiming():
		return fault.Inputf("[[phase]] gives the timing; " +
			"remove hold, read, virtual_nodes and their like from [readout]")
	}
	for i, e := range n.Electrodes {
		if e.Drive == nil {
			continue
		}
		if _, isInput := e.Drive.Form.(*drive.Input); !isInput || e.Drive.Gain != 1 || e.Drive.Offset != 0 ||
			e.kind() != circuit.Voltage {
			return fault.Inputf(`electrode.%s.drive: for training, make it a voltage source with just { shape = `+
				`"input" }, `+
				"and give its voltages in the phases", cmp.Or(e.Name, fmt.Sprint(i)))
		}
	}
	return nil
}

// Problem returns the first task as a problem of training. It fixes the system's device seed.
func (n *System) Problem(env system.Env, settings train.Settings) (p train.Problem, err error) {
	if err := n.checkTrainable(); err != nil {
		return p, err
	}
	n.Network.Seed = new(n.Network.deviceSeed(env.Seed))
	p = train.Problem{Settings: settings, Noise: n.Readout.Noise, Readouts: n.Readout.Clock,
		Protocol: task.Protocol{Scoring: n.Task[0].Scoring, Readout: n.Readout.Settings, Seed: env.Seed,
			Threads: env.Threads},
		Task: func(seed uint64) (task.Task, error) {
			seeded := env
			seeded.Seed = seed
			return n.FirstTask(seeded, n.Dt)
		}}
	var first *setup
	for device := range uint64(settings.Devices) {
		other := *n
		other.Network.Seed = new(*n.Network.Seed + device)
		s, err := other.setUp(env, true)
		if err != nil {
			return p, err
		}
		p.Designs, first = append(p.Designs, s.design), cmp.Or(first, s)
	}
	if first.design.Switches() {
		return p, fault.Inputf("training cannot follow switched electrodes; " +
			"remove connected, and give each resistance as one number in its [[electrode]]")
	}
	for _, in := range first.wiring.Inputs {
		p.Driven = append(p.Driven, in.Electrode)
	}
	for _, e := range first.design.Electrodes {
		p.Given.Resistance = append(p.Given.Resistance, e.Resistance)
	}
	for _, phase := range n.Phases {
		p.Given.Durations = append(p.Given.Durations, phase.Duration)
	}
	var names []string
	for _, e := range first.design.Electrodes {
		names = append(names, e.Name)
	}
	p.Given.Phases, err = n.ResolvePhases(n.Dt, phaseInputs(first.design.Electrodes, first.wiring),
		func(patterns []string, _ map[int]bool) ([]int, error) { return pattern.Match(patterns, names) })
	return p, err
}

// WithControls returns a copy of the system whose phases and resistors are the given ones, for its [System.Problem].
func (n *System) WithControls(p train.Problem, c train.Controls) *System {
	electrodes, copied := p.Designs[0].Electrodes, *n
	byName := func(cycles []reservoir.Cycle) trial.ByElectrode {
		values := trial.ByElectrode{}
		for i, cycle := range cycles {
			if slices.ContainsFunc(cycle, func(x float64) bool { return x != 0 }) {
				if slices.Min(cycle) == slices.Max(cycle) {
					cycle = cycle[:1]
				}
				values[electrodes[p.Driven[i]].Name] = cycle
			}
		}
		if all := slices.Concat(cycles...); len(values) > 1 && slices.Min(all) == slices.Max(all) {
			return trial.ByElectrode{"*": all[:1]}
		}
		return values
	}
	copied.Phases = slices.Clone(n.Phases)
	for i, phase := range c.Phases {
		into := &copied.Phases[i]
		into.Duration, into.Bias, into.Gain = c.Durations[i], byName(phase.Bias), nil
		into.Resolution = byName(phase.Resolution)
		for _, gain := range phase.Gain {
			into.Gain = append(into.Gain, byName(gain))
		}
	}
	// Each pad of an array becomes an electrode of its own, in its place, if their resistors differ.
	next := 0
	copied.Electrodes = nil
	for i, e := range n.Electrodes {
		count := 1
		if e.Pads != nil {
			count = n.freePads(i, electrodes[next:])
		}
		resistances, unchanged := c.Resistance[next:next+count], p.Given.Resistance[next:next+count]
		if e.Pads == nil {
			e.Resistance.Number = resistances[0]
		}
		e.Name = cmp.Or(e.Name, fmt.Sprint(i)) // since its index may change
		copied.Electrodes = append(copied.Electrodes, e)
		for k := 0; e.Pads != nil && k < count && !slices.Equal(resistances, unchanged); k++ {
			pad := e
			pad.Pads, pad.Name, pad.Pad = nil, electrodes[next+k].Name, electrodes[next+k].Name
			pad.Resistance.Number = resistances[k]
			copied.Electrodes = append(copied.Electrodes, pad)
		}
		next += count
	}
	return &copied
}

// freePads returns how many of the first electrodes are pads of array i that no other electrode has taken over.
func (n *System) freePads(i int, electrodes []circuit.Electrode) (count int) {
	array := n.Electrodes[i]
	for row := range array.Pads.Rows {
		for column := range array.Pads.Columns {
			name := fmt.Sprintf("%s_%d_%d", cmp.Or(array.Name, fmt.Sprint(i)), row, column)
			if count < len(electrodes) && electrodes[count].Name == name &&
				!slices.ContainsFunc(n.Electrodes, func(e Electrode) bool { return e.Pad == name }) {
				count++
			}
		}
	}
	return count
}
