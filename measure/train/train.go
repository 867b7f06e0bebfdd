// Package train finds, by gradient, the voltages, durations and series resistors with which a network does a task best.
//
// Each input of the task is played as a series of [reservoir.Phase], whose voltages may follow a clock. Adam improves
// the controls on fresh streams of input. The loss fits the readout anew each time, under the meters' noise, and
// package adjoint gives its gradient. An optimiser exploits the error of its time steps, so confirm what it finds
// with an adaptive run on inputs that it never saw.
package train

import (
	"cmp"
	"context"
	"math"
	"slices"

	"example.org/materio/fault"
	"example.org/materio/internal/param"
	"example.org/materio/material/circuit"
	"example.org/materio/measure/task"
	"example.org/materio/reservoir"
)

// Settings say what is trained, and how.
type Settings struct {
	Bias       []Control `key:"bias" help:"the phases' biases that may be set, in V; a list of such tables for different limits"`
	Gain       []Control `key:"gain" help:"likewise their gains, in V for each unit of input"`
	Duration   []Control `key:"duration" help:"likewise their durations, in s, which stay multiples of dt"`
	Resistance []Control `key:"resistance" help:"likewise the series resistors, in Ω, of the electrodes that have one"`
	MaxVoltage float64   `key:"max_voltage" above:"0" max:"1e6" unit:"V" help:"the highest bias + gain × input, for any input of the task"`
	MinVoltage *float64  `key:"min_voltage" min:"-1e6" max:"1e6" unit:"V" help:"the lowest such voltage, such as 0 for sources of one polarity; if absent, minus max_voltage"`
	Clock      int       `key:"clock" min:"1" max:"1000" help:"biases and gains repeat every so many inputs; if absent, the readout's clock, the number of gates, or the longest list of a phase"`
	Devices    int       `key:"devices" default:"1" min:"1" max:"1000" help:"train one set of controls for this many devices, with successive values of network.seed, each with its own readout"`
	Iterations int       `key:"iterations" default:"600" min:"1" max:"1e6" help:"steps of the optimiser"`
	Rate       float64   `key:"rate" default:"0.02" above:"0" max:"1" help:"the largest step of the optimiser, as a share of the write voltage"`
	Streams    int       `key:"streams" default:"16" min:"1" max:"4096" help:"streams of input in each iteration; each eight of them take one core"`
	Rows       int       `key:"rows" min:"2" max:"1e5" help:"inputs of each stream in each iteration; gradients reach back no further; if absent, at least 36, and enough to fit the readout"`
	FirstStep  float64   `key:"first_step" min:"1e-15" max:"1e6" unit:"s" help:"training's first time step after each change of voltage; if absent, a fiftieth of the shortest phase"`
	Growth     float64   `key:"growth" min:"1.01" max:"100" help:"the factor by which later time steps grow; if absent, 5, and the steps are refined where they prove too coarse"`
}

// Control marks values that a lab can set.
type Control struct {
	Range      [2]float64 `key:"range" required:"true" help:"the lowest and the highest value"`
	Resolution float64    `key:"resolution" default:"0" min:"0" help:"the values become multiples of this; 0 for any"`
	Phases     []string   `key:"phases" help:"only in these phases, by name or pattern; all if absent"`
	Electrodes []string   `key:"electrodes" help:"only of these electrodes, by name or pattern; all if absent"`
}

// Check returns an error unless some value fits both the range and the resolution.
func (c Control) Check() error {
	if low, high := c.Range[0], c.Range[1]; !(low < high) || math.IsInf(high-low, 0) {
		return fault.Inputf("range is %v; give a finite lowest value, and then a higher one", c.Range)
	} else if x := c.round(low); x < low || x > high {
		return fault.Inputf("no multiple of the resolution %g lies in the range %v; widen it", c.Resolution, c.Range)
	}
	return nil
}

// Controls is all that a lab sets.
type Controls struct {
	// The inputs of the phases are [Problem.Driven], and their states the electrodes. Their Steps are not read.
	Phases     []reservoir.Phase
	Durations  []float64 // of each phase, in s
	Resistance []float64 // in series with each electrode, in Ω
}

// Problem is a task for some devices.
type Problem struct {
	Settings
	// Designs holds each device. All have the same electrodes, and the first one's Dt divides every duration.
	Designs []circuit.Design
	Driven  []int // the voltage sources that the phases set
	// Given holds the controls that stay fixed, and starts for the others. Trained voltages that it leaves empty get a
	// start in which each position of the clock writes on another electrode.
	Given Controls
	// Task returns the task for a seed, which its stimulus also gets. It must be [task.Trainable].
	Task     func(seed uint64) (task.Task, error)
	Protocol task.Protocol // its held-out rows are never trained on, and its Seed and Threads serve training too
	Noise    reservoir.Noise
	Readouts int // a readout for each position of a clock of this length; 0 means one for all
}

// ConfirmationSeed returns the seed on which to confirm the result. Training never draws it.
func (p *Problem) ConfirmationSeed() uint64 { return (p.Protocol.Seed + 1) % math.MaxInt64 }

// State is all that is needed to go on with a training. It can be saved with encoding/gob.
type State struct {
	Controls  Controls
	Untrained Controls  // the start that does best without training
	Scores    []float64 // training's own estimate in each iteration so far, on its coarse time steps

	WriteVoltage          float64   // the scale of the optimiser's steps in V
	Mean, Square          []float64 // Adam's moments
	UsualNorm             float64   // of the gradient
	Refinement            int       // how often the time steps have been refined
	StepError             float64   // how much they flattered the loss at the last check
	Start, StartPotential [][][]float64
}

// Trainer improves the controls of a problem.
type Trainer struct {
	Problem
	*State
	Gates []string // the truth tables, if the task is one of gates

	scoreKind scoreKind
	devices   []*device
	inputs    *streams
	loss      loss
	gradient  Controls
	variables []variable
}

// New checks a problem, and prepares its training. resume is nil, or the State of an earlier trainer of the same one.
func New(ctx context.Context, p Problem, resume *State) (*Trainer, error) {
	p.Settings, p.Readouts = param.Fill(p.Settings), max(p.Readouts, 1)
	t := &Trainer{Problem: p, State: resume}
	if err := t.prepare(ctx); err != nil {
		return nil, err
	}
	if resume == nil {
		t.State = &State{Controls: t.expand(p.Given)}
	}
	t.gradient = t.expand(p.Given)
	if err := t.findVariables(); err != nil || resume != nil {
		return t, err
	}
	return t, t.chooseStart(ctx)
}

func (t *Trainer) prepare(ctx context.Context) (err error) {
	reads := func(p reservoir.Phase) bool { return len(p.Read) > 0 }
	switch given := t.Given; {
	case len(t.Designs) == 0 || t.Task == nil || len(given.Durations) != len(given.Phases):
		return fault.Inputf("a problem needs a design, a task, and a duration for each phase")
	case !slices.ContainsFunc(given.Phases, reads):
		return fault.Inputf(`no phase reads an electrode; add a [[phase]] with read = ["*"]`)
	case t.MinVoltage != nil && !(*t.MinVoltage < t.MaxVoltage && t.MaxVoltage > 0):
		return fault.Inputf("train.min_voltage is %g; give a positive max_voltage above it", *t.MinVoltage)
	case t.Noise == reservoir.Noise{}:
		return fault.Inputf("training without noise finds differences that no lab can read; set readout.relative_noise")
	}
	t.FirstStep = cmp.Or(t.FirstStep, slices.Min(t.Given.Durations)/50)
	first, err := t.Task(t.Protocol.Seed)
	if err != nil {
		return err
	}
	t.classify(first)
	if err := t.chooseClock(); err != nil {
		return err
	}
	t.chooseRows()
	if t.loss, err = t.chooseLoss(first); err != nil {
		return err
	}
	if t.inputs, err = newStreams(&t.Problem); err != nil {
		return err
	}
	for _, design := range t.Designs {
		d, err := newDevice(ctx, &t.Problem, design)
		if err != nil {
			return err
		}
		t.devices = append(t.devices, d)
	}
	return nil
}

// chooseClock fills in the clock, which every cycle of the problem must divide.
func (t *Trainer) chooseClock() error {
	periods := []int{t.Readouts, max(len(t.Gates), 1)}
	for _, phase := range t.Given.Phases {
		for _, cycle := range slices.Concat(phase.Bias, phase.Resolution, slices.Concat(phase.Gain...)) {
			periods = append(periods, max(len(cycle), 1))
		}
	}
	t.Clock = cmp.Or(t.Clock, slices.Max(periods))
	for _, period := range periods {
		if t.Clock%period != 0 {
			return fault.Inputf("train.clock is %d, and the readout's clock, the gates or a phase's list repeat "+
				"every %d inputs; make it a multiple of that", t.Clock, period)
		}
	}
	return nil
}

// chooseRows fills in the rows, and makes them a multiple of the clock. Many short iterations gain more than a few
// long ones, as long as each has several samples for each weight of the readout, or for each case of a gate.
func (t *Trainer) chooseRows() {
	const leastRows, samplesEach = 36, 4
	unknowns := (t.Given.readings() + 1) * t.Readouts
	if len(t.Gates) > 0 {
		unknowns = 3 * len(t.Gates) * len(t.Gates[0])
	}
	t.Rows = cmp.Or(t.Rows, max(leastRows, samplesEach*unknowns/t.Streams))
	t.Rows = (t.Rows + t.Clock - 1) / t.Clock * t.Clock
}

// Count returns the number of values that are trained.
func (t *Trainer) Count() int { return len(t.variables) }

// Done reports whether every iteration has been taken.
func (t *Trainer) Done() bool { return len(t.Scores) >= t.Iterations }

// The stages of a training, as shares of its iterations.
const (
	roundCoarse = 0.7 // durations and resistors are rounded, so that the voltages can make up for it
	refineSteps = 0.8 // the time steps become finer
)

// decay is the share of the largest step that the optimiser takes.
func decay(progress float64) float64 { return (1 + math.Cos(math.Pi*progress)) / 2 }

// Step takes one iteration. After an error, the state is still that before it.
func (t *Trainer) Step(ctx context.Context) error {
	_, err := t.step(ctx)
	return err
}

func (t *Trainer) step(ctx context.Context) (outcome, error) {
	const firstOffsetWeight = 1e-6
	iteration := len(t.Scores)
	progress := float64(iteration) / float64(t.Iterations)
	stepError, refinement, err := t.checkSteps(ctx, iteration)
	if err != nil {
		return outcome{}, err
	}
	b, err := t.batch(iteration, refinement+int(progress/refineSteps))
	if err != nil {
		return outcome{}, err
	}
	// Each step of the optimiser shifts the positions' offsets in proportion to its size. This keeps the cost of those
	// shifts constant, so that it never drowns the rest of the gradient.
	b.offsetWeight = min(1, firstOffsetWeight/square(decay(progress)))
	mean, err := t.differentiate(ctx, b)
	if err == nil {
		t.Scores, t.StepError, t.Refinement = append(t.Scores, mean.score), stepError, refinement
		t.update(progress)
	}
	return mean, err
}

// Result returns the present controls, rounded to their resolutions. Where one readout serves several positions of the
// clock, it also trims the biases that read, so that those positions have the same offset.
func (t *Trainer) Result(ctx context.Context) (Controls, error) {
	exact := t.expand(t.Controls)
	defer t.Controls.set(exact)
	t.Controls.set(t.rounded())
	err := t.trim(ctx)
	return t.expand(t.Controls), err
}

func (t *Trainer) rounded() Controls {
	exact := t.expand(t.Controls)
	defer t.Controls.set(exact)
	for _, v := range t.variables {
		*v.value = v.round(*v.value)
	}
	return t.expand(t.Controls)
}

// Run trains a problem from start to end, and returns the controls.
func Run(ctx context.Context, p Problem) (Controls, error) {
	t, err := New(ctx, p, nil)
	for err == nil && !t.Done() {
		err = t.Step(ctx)
	}
	if err != nil {
		return Controls{}, err
	}
	return t.Result(ctx)
}
