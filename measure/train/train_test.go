package train

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"example.org/materio/fault"
	"example.org/materio/graph"
	"example.org/materio/material/circuit"
	laws "example.org/materio/material/device"
	"example.org/materio/measure/readout"
	"example.org/materio/measure/task"
	"example.org/materio/random"
	"example.org/materio/reservoir"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// problem is a ring with chords and four pads.
func problem(built task.Task, read ...int) Problem {
	const nodes = 12
	d := circuit.Design{Graph: graph.Graph{Nodes: nodes}, Model: &laws.RateBalance{}, Dt: 1e-4}
	for v := range int32(nodes) {
		d.Graph.A, d.Graph.B = append(d.Graph.A, v, v), append(d.Graph.B, (v+1)%nodes, (5*v+2)%nodes)
		if v%3 == 0 {
			d.Electrodes = append(d.Electrodes,
				circuit.Electrode{Name: fmt.Sprint("pad", v), Nodes: []int32{v}, Kind: circuit.Voltage, Resistance: 50})
		}
	}
	volts := []Control{{Range: [2]float64{-2, 2}, Resolution: 1e-3}}
	return Problem{
		Settings: Settings{Bias: volts, Gain: volts, MaxVoltage: 1.5, Clock: 2, Iterations: 60, Streams: 8, Rows: 24,
			Duration:   []Control{{Range: [2]float64{2e-4, 4e-3}}},
			Resistance: []Control{{Range: [2]float64{45, 500}, Resolution: 5}}, FirstStep: 2e-5},
		Designs: []circuit.Design{d}, Driven: []int{0, 1, 2, 3},
		Given: Controls{Phases: []reservoir.Phase{{Name: "write"}, {Name: "read", Read: read}},
			Durations: []float64{2e-3, 3e-4}, Resistance: []float64{50, 50, 50, 50}},
		Task:     func(uint64) (task.Task, error) { return built, nil },
		Protocol: task.Protocol{Seed: 1, Threads: 1}, Noise: reservoir.Noise{Absolute: 1e-6, Relative: 1e-3},
	}
}

func TestTheGradientOfEachLossMatchesFiniteDifferences(t *testing.T) {
	clocked := problem(task.Memory{Delays: 3}, 0, 1, 2, 3)
	clocked.Readouts = 2
	for name, p := range map[string]Problem{"one readout": problem(task.Narma2{}, 0, 1, 3), "clocked": clocked,
		"gates": problem(task.Gates{Tables: []string{"xor", "and"}, Repeats: 20}, 2)} {
		p.Bias, p.Iterations = []Control{{Range: [2]float64{-2, 2}}}, 1 // sources that do not round
		trainer := must(New(t.Context(), p, nil))
		for i, v := range trainer.variables {
			if v.kind != positive {
				*v.value += 0.02 * math.Sin(float64(i*i)) // off the kink at 0 V
			}
		}
		b := must(trainer.batch(1, 0))
		b.offsetWeight = 0.3
		must(trainer.differentiate(t.Context(), b))
		trainer.Start[0], trainer.StartPotential[0] = nil, nil
		var slopes []float64
		for _, v := range trainer.variables {
			slopes = append(slopes, *v.gradient)
		}
		for i, v := range trainer.variables {
			value, nudge := *v.value, 1e-6
			if v.kind == positive {
				nudge *= value
			}
			lossAt := func(x float64) float64 {
				*v.value = x
				defer func() { *v.value = value }()
				_, states, err := trainer.devices[0].run(t.Context(), trainer.Controls, b, nil, nil)
				o, _ := trainer.loss(b, must(states, err))
				return o.loss
			}
			want := (lossAt(value+nudge) - lossAt(value-nudge)) / 2
			if got := slopes[i] * nudge; math.Abs(got-want) > 1e-4*math.Abs(want)+1e-11 {
				t.Errorf("%s, variable %d: the loss changes by %g, and the gradient says %g", name, i, want, got)
			}
		}
	}
}

func TestTrainingImprovesAndKeepsToTheLimits(t *testing.T) {
	p := problem(task.Memory{Delays: 3}, 0, 1, 2, 3)
	p.MinVoltage = new(-0.2005)
	trainer := must(New(t.Context(), p, nil))
	for !trainer.Done() {
		if err := trainer.Step(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	c := must(trainer.Result(t.Context()))
	memoryOf := func(c Controls) float64 {
		trainer.Controls.set(c)
		return -trainer.judge(must(trainer.observe(t.Context(), 500, 8, 2)), 1)
	}
	if first, last := memoryOf(trainer.Untrained), memoryOf(c); !(last > first+0.2) {
		t.Errorf("the memory went from %g to %g", first, last)
	}
	check := func(x, low, high, resolution float64) {
		if x < low || x > high || math.Abs(math.Remainder(x, resolution)) > 1e-9*resolution {
			t.Errorf("%g is no multiple of %g from %g to %g", x, resolution, low, high)
		}
	}
	for i, phase := range c.Phases {
		check(c.Durations[i], 2e-4, 4e-3, 1e-4)
		for input := range p.Driven {
			check(c.Resistance[input], 45, 500, 5)
			for row, u := range []float64{-1, -1, 1, 1, 0.12345, -0.6789} {
				check(phase.At(row, input, []float64{u}), -0.2005, 1.5+1e-12, 1e-3)
			}
		}
	}
	if frozen := must(trainer.ScoreFrozen(t.Context(), c, 7)); frozen > 0.02 {
		t.Errorf("junctions that never change have a memory of %g", frozen)
	}
}

func TestAResumedTrainingGivesTheSameBitsOnAnyThreads(t *testing.T) {
	p := problem(task.Narma2{}, 0, 1, 2, 3)
	p.Iterations, p.Streams, p.Designs = 10, 12, append(p.Designs, p.Designs[0])
	p.Designs[1].Spread = map[string]float64{"g_max": 0.1}
	want := must(Run(t.Context(), p))
	p.Protocol.Threads = 3
	trainer := must(New(t.Context(), p, nil))
	for !trainer.Done() {
		var saved bytes.Buffer
		var state State
		if err := cmp.Or(trainer.Step(t.Context()), gob.NewEncoder(&saved).Encode(trainer.State),
			gob.NewDecoder(&saved).Decode(&state)); err != nil {
			t.Fatal(err)
		}
		trainer = must(New(t.Context(), p, &state))
	}
	if got := must(trainer.Result(t.Context())); !reflect.DeepEqual(got.lists(), want.lists()) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTheCorrectedErrorGivesClutterNoCredit(t *testing.T) {
	trainer := must(New(t.Context(), problem(task.Narma2{}, 0, 1, 2, 3), nil))
	rng, mean := random.Stream(1, "clutter"), 0.0
	const draws, rows = 2000, 12
	draw := func(width int) []task.Rows {
		table := readout.NewRows(rows, width)
		for i := range table.Values {
			table.Values[i] = rng.NormFloat64()
		}
		return []task.Rows{table}
	}
	for range draws {
		o, _ := trainer.loss(batch{targets: draw(1), offsetWeight: 1}, draw(4))
		mean += o.score / draws
	}
	if math.Abs(mean) > 0.03 { // 4/11 without the correction
		t.Errorf("unrelated states have a mean R² of %g", mean)
	}
}

func TestTrimmingUndoesAnOffsetOfOnePosition(t *testing.T) {
	p := problem(task.Memory{Delays: 1}, 0, 1, 2, 3)
	p.Clock = 6
	trainer := must(New(t.Context(), p, nil))
	trainer.startAt(start{write: 1})
	errorOf := func(c Controls, offsetWeight float64) float64 {
		trainer.Controls.set(c)
		return 1 + trainer.judge(must(trainer.observe(t.Context(), 500, 8, 2)), offsetWeight)
	}
	for !trainer.Done() {
		if err := trainer.Step(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	spoilt := trainer.rounded()
	for input, biases := range spoilt.Phases[1].Bias {
		for position := range biases {
			biases[position] += 0.005 * float64((input+1)*(position+2)*(position+input)%5-2)
		}
	}
	free, before := errorOf(spoilt, 0), errorOf(spoilt, 1)
	if after := errorOf(must(trainer.Result(t.Context())), 1); !(after-free < (before-free)/4) {
		t.Errorf("trimming took the error from %g to %g; without offsets it is %g", before, after, free)
	}
}

func TestTheProductInATargetIsFound(t *testing.T) {
	for built, want := range map[task.Task]product{task.Narma10{}: {9, 1}, task.Memory{Delays: 3}: {}} {
		p := problem(built, 0)
		p.Clock = 12
		if got := must(newStreams(&p)).product; got != want {
			t.Errorf("%T: got %v, want %v", built, got, want)
		}
	}
}

func TestOneGateTrainsWithTheDefaults(t *testing.T) {
	p := problem(task.Gates{Tables: []string{"and"}}, 2)
	p.Clock, p.Rows, p.Streams, p.FirstStep = 0, 0, 0, 0
	trainer := must(New(t.Context(), p, nil))
	for !trainer.Done() {
		if err := trainer.Step(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	if gap := trainer.Scores[p.Iterations-1]; !(gap > 3) {
		t.Errorf("the gap is %g deviations", gap)
	}
}

func TestHeldOutRowsAreNeverFed(t *testing.T) {
	const rows = 400
	series := make([]float64, rows)
	for i := range series {
		series[i] = float64(i) / rows
	}
	trainer := must(New(t.Context(), problem(task.Forecast{Horizon: 20, Series: task.Columns(series)}, 0), nil))
	for iteration := range 30 {
		for _, targets := range must(trainer.batch(iteration, 0)).targets {
			if last := targets.Values[targets.Len()-1]; last >= 0.7 {
				t.Fatalf("a target lies at %g of the series", last)
			}
		}
	}
}

// numbered is a regression whose input and target are the number of the row.
func numbered(rows int) task.Regression {
	numbers := floats.Span(make([]float64, rows), 0, float64(rows-1))
	return task.Regression{Inputs: task.Columns(numbers), Targets: task.Columns(slices.Clone(numbers))}
}

func TestHeldOutRowsAreNeverFedIfTargetsHaveGaps(t *testing.T) {
	// After a washout of 100 rows, 300 have a target and then every tenth of 600. Of those 360, the last 108 are held
	// out, which begin at row 352.
	built := numbered(1000)
	for row := 400; row < 1000; row++ {
		if row%10 != 9 {
			built.Targets.Values[row] = math.NaN()
		}
	}
	trainer, last := must(New(t.Context(), problem(built, 0), nil)), 0.0
	for iteration := range 30 {
		for _, inputs := range must(trainer.batch(iteration, 0)).inputs {
			last = max(last, slices.Max(inputs.Values))
		}
	}
	if last >= 352 || last < 352-24 {
		t.Errorf("the last row that is fed is %g", last)
	}
}

func TestEachTrialBeginsFreshWithItsOwnWashout(t *testing.T) {
	built := numbered(1010)
	for first := 0; first < 1010; first += 101 {
		built.Trials = append(built.Trials, first)
	}
	trainer := must(New(t.Context(), problem(built, 0), nil))
	for iteration := range 30 {
		b := must(trainer.batch(iteration, 0))
		for stream, inputs := range b.inputs {
			first := int(inputs.Values[0]) % 101
			if b.begins[stream] != (first == 0) || first%trainer.Clock != 0 || first+inputs.Len() > 101 {
				t.Fatalf("a piece starts at row %d of its trial, and is fresh: %v", first, b.begins[stream])
			}
			for row, target := range b.targets[stream].Values {
				if math.IsNaN(target) != (first+row < 10) {
					t.Fatalf("row %d of a trial has the target %g", first+row, target)
				}
			}
		}
	}
}

func TestTheLimitsHoldForTheInputsOfTheConfirmation(t *testing.T) {
	const outlier = 2000
	p := problem(nil, 0)
	p.Iterations, p.Task = 4, func(seed uint64) (task.Task, error) {
		built := numbered(400)
		if seed == p.Protocol.Seed+1 {
			built.Inputs.Values[399] = outlier
		}
		return built, nil
	}
	for _, phase := range must(Run(t.Context(), p)).Phases {
		for at := range 4 * p.Clock {
			if volts := phase.At(at/4, at%4, []float64{outlier}); math.Abs(volts) > p.MaxVoltage+1e-9 {
				t.Errorf("phase %s reaches %g V", phase.Name, volts)
			}
		}
	}
}

func TestDurationsAreMultiplesOfDtAndOfTheirResolution(t *testing.T) {
	p := problem(task.Narma2{}, 0)
	p.Iterations, p.Duration = 2, []Control{{Range: [2]float64{2e-4, 9e-4}, Resolution: 2.5e-4}}
	if got := must(Run(t.Context(), p)).Durations; !slices.Equal(got, []float64{5e-4, 5e-4}) {
		t.Errorf("got %v, want the only common multiple in the range", got)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for want, spoil := range map[string]func(*Problem){
		"nothing is marked": func(p *Problem) { p.Bias, p.Gain, p.Duration, p.Resistance = nil, nil, nil, nil },
		"wirte": func(p *Problem) {
			p.Gain = []Control{{Range: [2]float64{0, 1},
				Phases: []string{"wirte"}}}
		},
		"min_voltage is 2": func(p *Problem) { p.MinVoltage = new(2.0) },
		"make dt divide":   func(p *Problem) { p.Duration[0].Resolution = 1.01e-4 },
		"train.clock":      func(p *Problem) { p.Readouts = 3 },
		"binary":           func(p *Problem) { p.Designs[0].Model = &laws.Binary{} },
		"max_voltage":      func(p *Problem) { p.Bias = []Control{{Range: [2]float64{5, 6}}} },
	} {
		p := problem(task.Narma2{}, 0)
		spoil(&p)
		if _, err := New(t.Context(), p, nil); !fault.IsInput(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", want, err)
		}
	}
}
