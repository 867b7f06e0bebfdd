package train

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.org/materio/fault"
	"example.org/materio/internal/alloc"
	"example.org/materio/material/adjoint"
	"example.org/materio/material/circuit"
	"example.org/materio/measure/readout"
	"example.org/materio/measure/task"
	"example.org/materio/parallel"
)

// device plays controls on one circuit.
type device struct {
	*adjoint.Circuit
	problem    *Problem
	electrodes []circuit.Electrode
	drive      [][]float64  // kept from one run to the next
	fresh      *adjoint.Run // it ends as the design begins
}

func newDevice(ctx context.Context, p *Problem, design circuit.Design) (*device, error) {
	const tapeBytes = 2 << 30 // for all devices
	same := func(a, b circuit.Electrode) bool { return a.Name == b.Name && a.Kind == b.Kind }
	if !slices.EqualFunc(design.Electrodes, p.Designs[0].Electrodes, same) {
		return nil, fault.Inputf("the devices differ in their electrodes; give all of them the same")
	}
	design.Threads = p.Protocol.Threads
	c, err := adjoint.New(design, adjoint.Options{TapeBytes: tapeBytes / int64(len(p.Designs))})
	if err != nil {
		return nil, err
	}
	in := c.Inputs()
	in.Durations, in.Drive, in.Frozen = []float64{1}, [][]float64{make([]float64, len(design.Electrodes))}, true
	fresh, err := c.Forward(ctx, in)
	return &device{Circuit: c, problem: p, electrodes: design.Electrodes, fresh: fresh}, err
}

// timeStep is one step of the series that every input takes.
type timeStep struct {
	phase int
	share float64 // of the phase's duration
	reads bool
}

// steps lists the steps of one input. A step reads as it begins, so a phase that reads ends in a very short one.
func (g grid) steps(c Controls) (steps []timeStep) {
	const instant = 1e-4
	for phase, shares := range g {
		for _, share := range shares {
			steps = append(steps, timeStep{phase: phase, share: share})
		}
		if len(c.Phases[phase].Read) > 0 {
			steps = append(steps, timeStep{phase, instant * shares[0], true})
		}
	}
	return steps
}

// play returns the run's inputs for some streams, which start at the given row of the clock.
func (d *device) play(c Controls, steps []timeStep, streams []task.Rows, firstRow int) adjoint.Inputs {
	in, rows, width := d.Inputs(), streams[0].Len(), len(d.electrodes)
	in.Resistance = c.Resistance
	for range rows {
		for _, step := range steps {
			if step.reads {
				in.Read = append(in.Read, len(in.Durations))
			}
			in.Durations = append(in.Durations, step.share*c.Durations[step.phase])
		}
	}
	d.drive = alloc.Resize(d.drive, len(streams))
	driven, all := make([]float64, len(d.problem.Driven)), make([]float64, width)
	for m, inputs := range streams {
		d.drive[m] = d.drive[m][:0]
		for row := range rows {
			for i, step := range steps {
				if i == 0 || step.phase != steps[i-1].phase {
					c.Phases[step.phase].Drive(firstRow+row, inputs.Row(row), driven)
					for k, electrode := range d.problem.Driven {
						all[electrode] = driven[k]
					}
				}
				d.drive[m] = append(d.drive[m], all...)
			}
		}
	}
	in.Drive = d.drive
	return in
}

// eachReading calls do for every state that the meters give, in order, with its place among a member's signals.
func (d *device) eachReading(c Controls, signals adjoint.Signals, member int, do func(state int, signal *float64)) {
	for at, state := 0, 0; at < len(signals.Current[member]); {
		for _, phase := range c.Phases {
			for _, i := range phase.Read {
				meter := signals.Current
				if kind := d.electrodes[i].Kind; kind == circuit.Probe || kind == circuit.Current {
					meter = signals.Voltage
				}
				do(state, &meter[member][at+i])
				state++
			}
			if len(phase.Read) > 0 {
				at += len(d.electrodes)
			}
		}
	}
}

func (c Controls) readings() (count int) {
	for _, phase := range c.Phases {
		count += len(phase.Read)
	}
	return count
}

// outcome is a loss with the score that it stands for.
type outcome struct{ loss, score float64 }

// run plays a batch from the given states of the junctions and nodes, and returns the readings of each stream.
func (d *device) run(ctx context.Context, c Controls, b batch, start, startPotential [][]float64) (*adjoint.Run,
	[]task.Rows, error) {
	in := d.play(c, b.grid.steps(c), b.inputs, 0)
	in.Start, in.StartPotential = slices.Clone(start), slices.Clone(startPotential)
	for m := range start {
		if b.begins[m] { // or controls could come to rely on what earlier ones left in junctions that never forget
			in.Start[m], in.StartPotential[m] = d.fresh.End[0], d.fresh.EndPotential[0]
		}
	}
	run, err := d.Forward(ctx, in)
	if err != nil {
		return nil, nil, err
	}
	states := make([]task.Rows, len(b.inputs))
	for m := range states {
		states[m] = readout.NewRows(b.inputs[m].Len(), c.readings())
		d.eachReading(c, run.Signals, m, func(state int, x *float64) { states[m].Values[state] = *x })
	}
	return run, states, nil
}

// observation holds several batches as one of more streams, with the readings of each device.
type observation struct {
	batch
	states [][]task.Rows
}

// observe plays the batches of some successive iterations, and changes nothing.
func (t *Trainer) observe(ctx context.Context, first, count, refinement int) (o observation, err error) {
	start, potential := slices.Clone(t.Start), slices.Clone(t.StartPotential)
	o.states = make([][]task.Rows, len(t.devices))
	for iteration := first; err == nil && iteration < first+count; iteration++ {
		var b batch
		if b, err = t.batch(iteration, refinement); err != nil {
			break
		}
		o.inputs, o.targets = append(o.inputs, b.inputs...), append(o.targets, b.targets...)
		err = parallel.For(ctx, t.Protocol.Threads, len(t.devices), func(_, i int) error {
			run, states, err := t.devices[i].run(ctx, t.Controls, b, start[i], potential[i])
			if err == nil {
				start[i], potential[i], o.states[i] = run.End, run.EndPotential, append(o.states[i], states...)
			}
			return err
		})
	}
	return o, err
}

// judge returns the sum of the devices' losses.
func (t *Trainer) judge(o observation, offsetWeight float64) (loss float64) {
	o.offsetWeight = offsetWeight
	for _, states := range o.states {
		outcome, _ := t.loss(o.batch, states)
		loss += outcome.loss
	}
	return loss
}

// differentiate finds the gradient of that sum, and leaves the junctions' states for the next batch. It returns the
// mean outcome.
func (t *Trainer) differentiate(ctx context.Context, b batch) (mean outcome, err error) {
	count := len(t.devices)
	outcomes, runs, gradients := make([]outcome, count), make([]*adjoint.Run, count), make([]adjoint.Inputs, count)
	err = parallel.For(ctx, t.Protocol.Threads, count, func(_, i int) error {
		d := t.devices[i]
		run, states, err := d.run(ctx, t.Controls, b, t.Start[i], t.StartPotential[i])
		if err != nil {
			return err
		}
		outcome, byStates := t.loss(b, states)
		by := run.Signals // the signals have served, so their room takes the derivatives
		for m := range states {
			clear(by.Voltage[m])
			clear(by.Current[m])
			d.eachReading(t.Controls, by, m, func(state int, x *float64) { *x = byStates[m].Values[state] })
		}
		outcomes[i], runs[i] = outcome, run
		gradients[i], err = run.Backward(ctx, by)
		return err
	})
	if err != nil {
		return mean, err
	}
	for _, list := range t.gradient.lists() {
		clear(list)
	}
	for i, o := range outcomes {
		mean = outcome{mean.loss + o.loss/float64(count), mean.score + o.score/float64(count)}
		t.Start[i], t.StartPotential[i] = runs[i].End, runs[i].EndPotential
		t.addGradient(b, b.grid.steps(t.Controls), gradients[i])
	}
	return mean, nil
}

// addGradient passes a run's gradient on to the controls, as if the sources did not round.
func (t *Trainer) addGradient(b batch, steps []timeStep, by adjoint.Inputs) {
	floats.Add(t.gradient.Resistance, by.Resistance)
	for at, slope := range by.Durations {
		step := steps[at%len(steps)]
		t.gradient.Durations[step.phase] += step.share * slope
	}
	width := len(by.Resistance)
	sum := make([]float64, width)
	for m, byDrive := range by.Drive {
		for at := range by.Durations {
			floats.Add(sum, byDrive[at*width:][:width])
			row, i := at/len(steps), at%len(steps)
			if i+1 < len(steps) && steps[i+1].phase == steps[i].phase {
				continue
			}
			phase, inputs := &t.gradient.Phases[steps[i].phase], b.inputs[m].Row(row)
			for k, electrode := range t.Driven {
				phase.Bias[k][row%t.Clock] += sum[electrode]
				for channel, gains := range phase.Gain {
					gains[k][row%t.Clock] += sum[electrode] * inputs[channel]
				}
			}
			clear(sum)
		}
	}
}
