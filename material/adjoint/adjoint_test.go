package adjoint_test

import (
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"example.org/materio/fault"
	"example.org/materio/graph"
	"example.org/materio/material/adjoint"
	"example.org/materio/material/circuit"
	"example.org/materio/material/device"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// design is a ring with chords, with every kind of electrode and a fixed resistor.
func design(model device.Model, ohms float64) circuit.Design {
	const nodes = 9
	g := graph.Graph{Nodes: nodes}
	for v := range int32(nodes) {
		g.A, g.B = append(g.A, v, (v+3)%nodes), append(g.B, (v+1)%nodes, v)
	}
	return circuit.Design{Graph: g, Model: model, Stepping: circuit.Fixed, Threads: 1,
		Resistors: graph.Graph{A: []int32{1}, B: []int32{5}}, Ohms: []float64{3 * ohms},
		Electrodes: []circuit.Electrode{
			{Nodes: []int32{0}, Kind: circuit.Voltage, Resistance: ohms / 20},
			{Nodes: []int32{4, 7}, Kind: circuit.Voltage},
			{Nodes: []int32{2}, Kind: circuit.Ground, Resistance: ohms / 10},
			{Nodes: []int32{6}, Kind: circuit.Current},
			{Nodes: []int32{8}, Kind: circuit.Probe},
		}}
}

// A trial is a model with the sizes at which it switches.
type trial struct {
	name            string
	model           device.Model
	volts, ohms, dt float64
	keys            []string
}

func trials() []trial {
	typed := &device.Equations{Current: "(g_off + g_on*x*y)*sinh(V/v0)*v0",
		Parameters: map[string]float64{"g_off": 1e-4, "g_on": 1e-3, "v0": 0.4, "k": 80},
		States: map[string]device.State{
			"x": {Rate: "k*V^2*(1 - x) - 20*x*y", Start: "0.2"},
			"y": {Rate: "30*(tanh(x + V^2) - y)", Start: "0.5"},
		}}
	balance := device.Default[device.RateBalance]()
	balance.G0 = 0.2
	return []trial{
		{"rate-balance kernels", balance, 0.5, 1e3, 1e-4, nil},
		{"rate-balance", balance, 0.5, 1e3, 1e-4, []string{"eta_p", "g_max", "g0"}},
		{"drift", device.Default[device.Drift](), 1, 1e4, 1e-3, []string{"k", "r_off", "x0"}},
		{"memdiode", device.Default[device.Memdiode](), 1.5, 1e5, 2e-4, []string{"ru", "v_forward"}},
		{"equations", typed, 0.8, 3e3, 2e-4, []string{"k", "v0"}},
	}
}

// inputs returns smooth random drives and uneven steps.
func (c trial) inputs(of *adjoint.Circuit, members, steps int, rng *rand.Rand) adjoint.Inputs {
	in := of.Inputs()
	for range steps {
		in.Durations = append(in.Durations, c.dt*(0.5+rng.Float64()))
	}
	// A tunnel gap's conductance changes by e^(330·V·dt) in a step. Steps much above 1 ms are unstable, and 2,000 of
	// them chaotic, so it takes a slower drive to switch it.
	stepsPerRadian := 25.0
	if c.name == "tunnelling" {
		stepsPerRadian = 200
	}
	for range members {
		var drive []float64
		phase := 6 * rng.Float64()
		for step := range steps {
			x := phase + float64(step)/stepsPerRadian
			drive = append(drive, c.volts*math.Sin(x), c.volts*math.Cos(0.7*x)/2, 0,
				c.volts/c.ohms*math.Sin(1.3*x)/4, 0)
		}
		in.Drive = append(in.Drive, drive)
	}
	return in
}

func randomLike(tables [][]float64, size float64, rng *rand.Rand) (random [][]float64) {
	for _, table := range tables {
		values := make([]float64, len(table))
		for i := range values {
			values[i] = size * (0.5 + rng.NormFloat64())
		}
		random = append(random, values)
	}
	return random
}

func dot(a, b [][]float64) (sum float64) {
	for i := range a {
		sum += floats.Dot(a[i], b[i])
	}
	return sum
}

// parts lists the inputs that have a gradient, by name.
func parts(in adjoint.Inputs) map[string][][]float64 {
	all := map[string][][]float64{"durations": {in.Durations}, "drive": in.Drive, "start": in.Start,
		"start potential": in.StartPotential, "resistance": {in.Resistance}, "ohms": {in.Ohms},
		"capacitance": {in.Capacitance}, "ground capacitance": {in.GroundCapacitance}}
	for k, values := range in.Parameters {
		all["parameter "+string(rune('0'+k))] = [][]float64{values}
	}
	return all
}

// checkGradient compares the gradient with central differences, along a random relative change of each part.
func checkGradient(t *testing.T, c *adjoint.Circuit, in adjoint.Inputs, ohms float64, rng *rand.Rand) {
	run := must(c.Forward(t.Context(), in))
	weights := adjoint.Signals{Voltage: randomLike(run.Voltage, 1, rng), Current: randomLike(run.Current, ohms, rng)}
	gradient := parts(must(run.Backward(t.Context(), weights)))
	// A difference of two losses is only as exact as their terms.
	all, rounding := parts(in), 1e-14*math.Sqrt(dot(run.Voltage, run.Voltage)+ohms*ohms*dot(run.Current, run.Current))
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if len(all[name]) == 0 || len(all[name][0]) == 0 {
			continue
		}
		part, direction := all[name], randomLike(all[name], 1, rng)
		for i := range part {
			floats.Mul(direction[i], part[i])
		}
		lossAfter := func(move float64) float64 {
			for i := range part {
				floats.AddScaled(part[i], move, direction[i])
			}
			run := must(c.Forward(t.Context(), in))
			return dot(run.Voltage, weights.Voltage) + dot(run.Current, weights.Current)
		}
		// A wide difference may straddle a threshold, and switching magnifies the rounding of a narrow one.
		want, got, agree := 0.0, dot(gradient[name], direction), false
		for _, nudge := range []float64{1e-6, 1e-4, 1e-7} {
			want = (lossAfter(nudge) - lossAfter(-2*nudge)) / (2 * nudge)
			agree = math.Abs(got-want) < 1e-5*math.Abs(want)+rounding/nudge
			if lossAfter(nudge); agree {
				break
			}
		}
		if t.Logf("%s: %.3g, off by %.1e", name, want, math.Abs(got/want-1)); !agree {
			t.Errorf("%s: the adjoint gives %.9g, and finite differences %.9g", name, got, want)
		}
	}
}

// thresholdTrials are the other smooth models. Stanford's is smooth without its cut-off, at which its rate jumps.
func thresholdTrials() []trial {
	stanford := device.Default[device.Stanford]()
	stanford.FMin, stanford.X0 = 0, 0.5
	return []trial{
		{"tunnelling", device.Default[device.Tunnelling](), 1, 1e7, 1e-3, []string{"v_set", "critical"}},
		{"dynamic-memdiode", device.Default[device.DynamicMemdiode](), 1.5, 1e4, 1e-3, []string{"eta_set"}},
		{"yakopcic", device.Default[device.Yakopcic](), 0.6, 1e3, 2e-6, []string{"a_p"}},
		{"stanford", stanford, 1.9, 1e5, 1e-4, []string{"v0", "velocity", "x0"}},
		{"vteam", device.Default[device.VTEAM](), 1, 1e3, 1e-4, []string{"k_set"}},
	}
}

// Each model goes with its fused kernels, and interpreted with some parameters. Its states must move, and matter.
func TestGradientsMatchFiniteDifferencesOver2000Steps(t *testing.T) {
	for _, c := range slices.Concat(trials()[1:], thresholdTrials()) {
		t.Run(c.name, func(t *testing.T) {
			for _, keys := range [][]string{nil, c.keys} {
				rng := rand.New(rand.NewPCG(1, 2))
				net := must(adjoint.New(design(c.model, c.ohms), adjoint.Options{Parameters: keys}))
				in := c.inputs(net, 1, 2000, rng)
				checkGradient(t, net, in, c.ohms, rng)
				moving := must(net.Forward(t.Context(), in)).Current[0]
				in.Frozen = true
				frozen := must(net.Forward(t.Context(), in)).Current[0]
				change := floats.Distance(moving, frozen, 2) / floats.Norm(moving, 2)
				if t.Logf("switching changes the currents by %.2g", change); change < 0.01 {
					t.Error("the states hardly matter")
				}
			}
		})
	}
}

func TestGradientsWithCapacitorsLanesAndOwnValues(t *testing.T) {
	for _, c := range trials() {
		t.Run(c.name, func(t *testing.T) {
			rng, d := rand.New(rand.NewPCG(3, 4)), design(c.model, c.ohms)
			farads := 3 * c.dt / c.ohms
			if d.Capacitance = farads; c.keys != nil {
				d.Spread = map[string]float64{c.keys[0]: 0.1}
			}
			net := must(adjoint.New(d, adjoint.Options{Parameters: c.keys, Grounded: []int32{8, 7, 3, 0}}))
			in := c.inputs(net, 11, 40, rng)
			in.GroundCapacitance, in.Read = []float64{farads, 2 * farads, 3 * farads, farads}, []int{0, 7, 8, 30, 39}
			earlier := must(net.Forward(t.Context(), in))
			in.Start, in.StartPotential = earlier.End, earlier.EndPotential
			checkGradient(t, net, in, c.ohms, rng)
			if in.Frozen = true; !reflect.DeepEqual(must(net.Forward(t.Context(), in)).End, in.Start) {
				t.Error("frozen junctions have changed")
			}
		})
	}
}

func TestARunIsTheCircuitsWithFixedSteps(t *testing.T) {
	for _, c := range trials() {
		d := design(c.model, c.ohms)
		d.Dt, d.Capacitance = c.dt, c.dt/c.ohms
		d.Electrodes[0].Capacitance, d.Electrodes[4].Capacitance = 5*d.Capacitance, 2*d.Capacitance
		net := must(adjoint.New(d, adjoint.Options{}))
		in := c.inputs(net, 1, 200, rand.New(rand.NewPCG(5, 6)))
		in.Durations = slices.Repeat([]float64{c.dt}, 200)
		run := must(net.Forward(t.Context(), in))
		block := circuit.Block{Drive: in.Drive[0], Voltage: make([]float64, 1000), Current: make([]float64, 1000)}
		if err := must(circuit.New(d)).Step(block); err != nil {
			t.Fatal(err)
		}
		for _, pair := range [][2][]float64{{run.Voltage[0], block.Voltage}, {run.Current[0], block.Current}} {
			if off := floats.Distance(pair[0], pair[1], 2) / floats.Norm(pair[1], 2); !(off < 1e-5) {
				t.Errorf("%s: off by %g", c.name, off)
			}
		}
	}
}

func TestCheckpointsKeptFactorsAndThreadsChangeNoBit(t *testing.T) {
	for _, c := range trials() {
		var results []adjoint.Inputs
		for _, tapeBytes := range []int64{0, 1, 350_000} {
			rng, d := rand.New(rand.NewPCG(7, 8)), design(c.model, c.ohms)
			d.Capacitance, d.Threads = c.dt/c.ohms, 1+2*int(tapeBytes%2)
			net := must(adjoint.New(d, adjoint.Options{Parameters: c.keys, TapeBytes: tapeBytes}))
			in := c.inputs(net, 12, 53, rng)
			weights := adjoint.Signals{Current: randomLike(in.Drive, 1, rng)}
			for range 2 { // the second run keeps what factorisations it has room for
				run := must(net.Forward(t.Context(), in))
				results = append(results, must(run.Backward(t.Context(), weights)),
					must(run.Backward(t.Context(), weights)))
			}
		}
		for i, result := range results {
			if !reflect.DeepEqual(result, results[0]) {
				t.Errorf("%s: gradient %d differs from the first", c.name, i)
			}
		}
	}
}

func TestWhatHasNoGradientIsRefusedByName(t *testing.T) {
	limited, noisy := design(nil, 1e3), design(nil, 1e3)
	limited.Electrodes[0].Compliance, noisy.Noise = 1e-3, 0.1
	for name, d := range map[string]circuit.Design{"binary": design(&device.Binary{}, 1e3),
		"quantised": design(&device.Quantised{}, 1e3), "compliance": limited, "noise": noisy} {
		if _, err := adjoint.New(d, adjoint.Options{}); !fault.IsInput(err) || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestBadInputsAreRefused(t *testing.T) {
	c := trials()[1]
	net := must(adjoint.New(design(c.model, c.ohms), adjoint.Options{Parameters: c.keys}))
	for want, spoil := range map[string]func(*adjoint.Inputs){
		"durations":  func(in *adjoint.Inputs) { in.Durations[1] = -1 },
		"drive":      func(in *adjoint.Inputs) { in.Drive[0][0] = math.NaN() },
		"read":       func(in *adjoint.Inputs) { in.Read = []int{2, 1} },
		"resistance": func(in *adjoint.Inputs) { in.Resistance[1] = 10 },
		"g_min":      func(in *adjoint.Inputs) { in.Parameters[1][0] = 1e-9 },
		"start":      func(in *adjoint.Inputs) { in.Start = [][]float64{{0}} },
	} {
		in := c.inputs(net, 1, 3, rand.New(rand.NewPCG(1, 1)))
		spoil(&in)
		if _, err := net.Forward(t.Context(), in); !fault.IsInput(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", want, err)
		}
	}
}
