package trial

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"example.org/materio/experiment/internal/drive"
	"example.org/materio/fault"
	"example.org/materio/internal/pattern"
	"example.org/materio/material/circuit"
	"example.org/materio/reservoir"
)

// Phase is one part of the time that a network spends on each input of a task.
type Phase struct {
	Name     string        `key:"name" help:"its name in dotted keys and results; its index if not given"`
	Duration float64       `key:"duration" required:"true" above:"0" unit:"s" help:"how long it lasts: a multiple of dt"`
	Bias     ByElectrode   `key:"bias" unit:"V" help:"the drive of each electrode whose shape is input, by name or pattern, as in { \"pad_*\" = 0.1 }; a list gives successive inputs its values in turn; 0 if not given"`
	Gain     []ByElectrode `key:"gain" help:"likewise, what each adds to that for each unit of the input; or a list of such tables, one for each input channel"`
	Read     []string      `key:"read" help:"the electrodes that are measured as it ends, by name or pattern, with _voltage or _current to choose the meter; if no phase has any, the last reads the readout's states"`

	Connected  ByElectrode `key:"connected" boolean:"true" help:"0 for each electrode that floats in it, and 1 for one that does not, given like bias; the others keep their own setting"`
	Resistance ByElectrode `key:"resistance" unit:"Ω" help:"likewise, the resistor in series with each source or ground"`
	Resolution ByElectrode `key:"resolution" unit:"V" help:"likewise, the step of each source, to which bias + gain × input is rounded; 0 if not given, for any value"`
}

// Sets returns the phase's table for a control.
func (p *Phase) Sets(k circuit.Control) ByElectrode {
	return [...]ByElectrode{circuit.Drive: p.Bias, circuit.Resistance: p.Resistance, circuit.Connected: p.Connected}[k]
}

// ByElectrode maps names of electrodes, or patterns such as pad_*, to a value for each position of a clock.
type ByElectrode = map[string][]float64

// Phased is a material whose electrodes can each be given an input of their own.
type Phased interface {
	MeterChooser
	// SeparateInputs does that, and says what each input controls.
	SeparateInputs() []PhaseInput
}

// PhaseInput is a control of an electrode that phases set.
type PhaseInput struct {
	Name      string // of the electrode
	Electrode int
	Control   circuit.Control
	Idle      float64 // its value in a phase that leaves it out
}

// ChooseMeters is the method of a [MeterChooser].
type ChooseMeters = func(patterns []string, floats map[int]bool) (states []int, err error)

// setCycles puts the given values into the list, for the inputs of one control. A name wins over a pattern, and a
// longer pattern over a shorter one.
func setCycles(list []reservoir.Cycle, given ByElectrode, inputs []PhaseInput, k circuit.Control) error {
	var (
		names  []string
		places []int
	)
	for i, in := range inputs {
		if in.Control == k {
			names, places = append(names, in.Name), append(places, i)
		}
	}
	isName := func(key string) int { return min(slices.Index(names, key), 0) }
	for _, key := range slices.SortedFunc(maps.Keys(given), func(a, b string) int {
		return cmp.Or(isName(a)-isName(b), len(a)-len(b), cmp.Compare(a, b))
	}) {
		matched, err := pattern.Match([]string{key}, names)
		switch values := given[key]; {
		case err != nil:
			return fmt.Errorf(`among the electrodes whose drive has the shape "input", %w`, err)
		case len(values) == 0 || slices.ContainsFunc(values, func(x float64) bool { return x-x != 0 }):
			return fault.Inputf("%s is %v; give a finite number, or a list of them", key, values)
		case k == circuit.Resistance && slices.Min(values) < 0:
			return fault.Inputf("%s is %g; it must be at least 0 Ω", key, slices.Min(values))
		}
		for _, i := range matched {
			list[places[i]] = given[key]
		}
	}
	return nil
}

// floating says whether they float, for the switched electrodes that do the same at every position of the clock.
func floating(values []reservoir.Cycle, inputs []PhaseInput) map[int]bool {
	floats := map[int]bool{}
	for i, in := range inputs {
		if in.Control != circuit.Connected {
			continue
		}
		if always := slices.Max(values[i]) < circuit.ConnectedFrom; always ||
			slices.Min(values[i]) >= circuit.ConnectedFrom {
			floats[in.Electrode] = always
		}
	}
	return floats
}

// resolve returns the phase in steps of dt, and with indices in place of names.
func (p *Phase) resolve(dt float64, inputs []PhaseInput, choose ChooseMeters) (phase reservoir.Phase, err error) {
	steps := math.Round(p.Duration / dt)
	if !(math.Abs(steps*dt/p.Duration-1) <= 1e-6) || steps > drive.MaxSteps {
		return phase, fault.Inputf("duration is %g s, and drives can change only from one row to the next; "+
			"make it a multiple of dt = %g s, of at most %g rows, or change dt", p.Duration, dt, drive.MaxSteps)
	}
	phase.Steps, phase.Gain = int(steps), make([][]reservoir.Cycle, len(p.Gain))
	phase.Bias = make([]reservoir.Cycle, len(inputs))
	for i, in := range inputs {
		if in.Control != circuit.Drive {
			phase.Bias[i] = reservoir.Cycle{in.Idle}
		}
	}
	for k, key := range [...]string{"bias", "resistance", "connected"} {
		if err := setCycles(phase.Bias, p.Sets(circuit.Control(k)), inputs, circuit.Control(k)); err != nil {
			return phase, fmt.Errorf("%s: %w", key, err)
		}
	}
	phase.Resolution = make([]reservoir.Cycle, len(inputs))
	if err := setCycles(phase.Resolution, p.Resolution, inputs, circuit.Drive); err != nil {
		return phase, fmt.Errorf("resolution: %w", err)
	} else if slices.ContainsFunc(slices.Concat(phase.Resolution...), func(x float64) bool { return x < 0 }) {
		return phase, fault.Inputf("resolution is negative; give the step of the source, or 0 for any value")
	}
	for channel, gain := range p.Gain {
		phase.Gain[channel] = make([]reservoir.Cycle, len(inputs))
		if err := setCycles(phase.Gain[channel], gain, inputs, circuit.Drive); err != nil {
			return phase, fmt.Errorf("gain: %w", err)
		}
	}
	if phase.Read, err = choose(p.Read, floating(phase.Bias, inputs)); err != nil {
		return phase, fmt.Errorf("read: %w", err)
	}
	return phase, nil
}

// ResolvePhases returns the phases for a material with the given inputs and meters.
func (t *Tasks) ResolvePhases(dt float64, inputs []PhaseInput, choose ChooseMeters) ([]reservoir.Phase, error) {
	phases := make([]reservoir.Phase, len(t.Phases))
	for i := range phases {
		name, err := cmp.Or(t.Phases[i].Name, fmt.Sprint(i)), error(nil)
		if phases[i], err = t.Phases[i].resolve(dt, inputs, choose); err != nil {
			return nil, fmt.Errorf("phase.%s.%w", name, err)
		}
		phases[i].Name = name
	}
	return phases, nil
}

// connect sets up the phases, if there are any, and the readout.
func (t *Tasks) connect(s session, readout *Readout) (err error) {
	if len(t.Phases) == 0 {
		return readout.connect(s)
	}
	material, is := s.recorder.Material.(Phased)
	if !is {
		return fault.Inputf("[[phase]] sets the drives of electrodes, and this system has none; remove it")
	} else if readout.Timing != reservoir.DefaultTiming() {
		return fault.Inputf("[[phase]] gives the timing; " +
			"remove hold, read, virtual_nodes and their like from [readout]")
	}
	if len(readout.Electrodes) > 0 {
		return fault.Inputf("the phases say which electrodes are read; move readout.electrodes to a phase's read")
	}
	readout.phases, err = t.ResolvePhases(s.recorder.Layout().Dt, material.SeparateInputs(), material.ChooseMeters)
	if err != nil {
		return err
	}
	readsNamed := slices.ContainsFunc(readout.phases, func(p reservoir.Phase) bool { return len(p.Read) > 0 })
	if metered, has := material.(ElectrodeReader); has && readout.States == "electrodes" {
		metered.ReadElectrodes()
	}
	for state := 0; !readsNamed && state < s.recorder.States(); state++ {
		last := &readout.phases[len(readout.phases)-1]
		last.Read = append(last.Read, state)
	}
	if readout.channels = 1; t.HasTasks() {
		if readout.channels, err = t.FirstTaskInputs(s.env, s.recorder.Layout().Dt); err != nil {
			return err
		}
	}
	for _, phase := range readout.phases {
		if t.HasTasks() && len(phase.Gain) > readout.channels {
			return fault.Inputf("phase.%s.gain has tables for %d input channels, and the task has %d; "+
				"remove the others",
				phase.Name, len(phase.Gain), readout.channels)
		}
		readout.channels = max(readout.channels, len(phase.Gain))
	}
	return readout.connect(s)
}

// stepsPerInput returns the rows of the material that each input takes under the given timing.
func (t *Tasks) stepsPerInput(timing reservoir.Timing, dt float64) int {
	steps := 0
	for _, phase := range t.Phases {
		steps += int(min(math.Round(phase.Duration/dt), drive.MaxSteps))
	}
	return max(steps, timing.Steps())
}
