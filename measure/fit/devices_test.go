package fit_test

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"example.org/materio/fault"
	"example.org/materio/graph"
	"example.org/materio/material/circuit"
	"example.org/materio/material/device"
	"example.org/materio/measure/fit"
	"example.org/materio/random"
	"example.org/materio/signal"
)

// loops records cycles of a sine with the circuit solver, which shares no stepping with a lone device's fit.
func loops(d circuit.Design, model device.Model, drive fit.Drive, volts, period float64, rows,
	cycles int) fit.Recording {
	d.Model, d.Dt, d.Tolerance = model, period/float64(rows), 1e-5
	r := fit.Recording{Name: "loops"}
	block := circuit.Block{Drive: make([]float64, 2*rows*cycles), Current: make([]float64, 2*rows*cycles)}
	for row := range rows * cycles {
		r.Time = append(r.Time, float64(row)*d.Dt)
		r.Voltage = append(r.Voltage, volts*math.Sin(2*math.Pi*float64(row)/float64(rows)))
		if drive == fit.Held {
			block.Drive[2*row] = r.Voltage[row]
		}
	}
	c := must(circuit.New(d))
	if drive == fit.Ramped {
		curve := must(signal.Interpolated{Time: r.Time, Values: r.Voltage}.Curve(d.Dt, 0))
		must(0, c.Play(0, circuit.Waveform{Curve: curve}))
	}
	must(0, c.Step(block))
	for row := range r.Time {
		r.Current = append(r.Current, block.Current[2*row])
	}
	return r
}

func with(name string, values map[string]float64) device.Model {
	model := must(device.New(name))
	for key, value := range values {
		must(device.Find(model, key)).Set(model, value)
	}
	return model
}

func TestEveryModelIsFoundAtAnyScale(t *testing.T) {
	if testing.Short() {
		t.Skip("many fits")
	}
	type values = map[string]float64
	for _, c := range []struct {
		truth         device.Model
		volts, period float64
		drive         fit.Drive
	}{
		{with("rate-balance", values{"kp0": 1e3, "kd0": 4e5, "eta_p": 2, "eta_d": 1, "g_min": 0.05, "g_max": 0.8}), 4,
			1e-5, fit.Ramped},
		{with("drift", values{"r_on": 1e8, "r_off": 5e9, "k": 2e5, "tau": 5e3}), 10, 7200, fit.Held},
		{with("vteam", values{"r_on": 2, "r_off": 90, "k_set": 2e6, "k_reset": 1e6, "v_reset": 0.4}), 0.9, 2e-6,
			fit.Held},
		{with("stanford", values{"i0": 1e-8, "f_min": 1, "velocity": 0.1, "v0": 0.5, "gamma_set": 5, "gamma_reset": 5,
			"beta": 0.3}), 1.5, 100, fit.Held},
		{with("dynamic-memdiode", values{"i_on": 2e-9, "i_off": 4e-11, "a_on": 2, "a_off": 2.5, "tau0": 600,
			"polarity": -1,
			"v_reset":  0.7}), 1.5, 3600, fit.Ramped},
		{with("yakopcic", values{"a_p": 2e4, "a_n": 1e4, "b_on_p": 2, "b_on_n": 3}), 0.6, 1e-3, fit.Held},
	} {
		name := c.truth.Law().Name
		r := noisy(loops(single(), c.truth, c.drive, c.volts, c.period, 100, 1), 0, 0.003, 1)
		result := must(fit.Fit(t.Context(), fit.Problem{Recordings: []fit.Recording{r}}))
		if result.Curves[0].RelativeError > 0.005 || result.Model.Law().Name != name {
			t.Errorf("%s with 0.3%% noise gives %+v", name, result.Ranking)
		}
	}
}

// A switch within one row does not tell the models apart, and any of them will do.
func TestAnAbruptSwitchIsFittedToItsNoise(t *testing.T) {
	truth := with("stanford", map[string]float64{"i0": 1e-8, "f_min": 1, "velocity": 1e-3, "v0": 0.5})
	r := noisy(loops(single(), truth, fit.Held, 1.5, 100, 100, 1), 0, 0.003, 1)
	result := must(fit.Fit(t.Context(), fit.Problem{Recordings: []fit.Recording{r}}))
	if result.Curves[0].RelativeError > 0.005 {
		t.Errorf("%+v", result.Ranking)
	}
}

func TestTheCircuitIsFound(t *testing.T) {
	d := single()
	d.Electrodes[0].Resistance, d.Electrodes[0].ReverseCompliance = 700, 2e-4
	truth := with("vteam", map[string]float64{"polarity": -1, "k_set": 30, "k_reset": 60})
	r := noisy(loops(d, truth, fit.Held, 1.5, 1, 100, 3), 0, 0.002, 1)
	r.Current[17], r.Current[140] = math.NaN(), math.NaN()
	p := fit.Problem{Model: must(device.New("vteam")), Recordings: []fit.Recording{r}, Threads: 1}
	result := must(fit.Fit(t.Context(), p))
	if math.Abs(result.ReverseCompliance/2e-4-1) > 0.002 || result.Compliance != 0 ||
		fit.Values(result.Model)["polarity"] != -1 || result.Curves[0].RelativeError > 0.003 {
		t.Errorf("%+v and %+v are off by %g", result.Mount, result.Model, result.Curves[0].RelativeError)
	}
	if c := result.Curves[0].Cycles; c.Count != 3 || !slices.Equal(c.HeldOut, []int{1}) || c.RelativeError > 0.004 {
		t.Errorf("the cycles are %+v", c)
	}
	p.Fix, p.Threads = map[string]float64{fit.SeriesResistance: 700, fit.Polarity: -1}, 3
	if result = must(fit.Fit(t.Context(), p)); result.Resistance != 700 {
		t.Errorf("the fixed resistance became %g", result.Resistance)
	}
	recovered(t, &fit.Result{Estimates: result.Estimates[:len(result.Estimates)-1]}, truth) // but the compliance
	p.Threads = 1
	if alone := must(fit.Fit(t.Context(), p)); !reflect.DeepEqual(alone.Estimates, result.Estimates) {
		t.Error("the result depends on the threads")
	}
}

func TestAdditionsAreKeptOnlyWhereTheDeviceHasThem(t *testing.T) {
	if testing.Short() {
		t.Skip("many fits")
	}
	for _, offset := range []float64{0, 4e-7} {
		truth := device.Default[device.VTEAM]()
		truth.KSet, truth.KReset, truth.Relaxation, truth.XRest = 3, 2, 5e6*offset, 1e6*offset
		r := noisy(loops(single(), truth, fit.Held, 0.8, 1, 150, 1), 2e-8, 0.002, 1)
		floats.AddConst(offset, r.Current)
		result := must(fit.Fit(t.Context(), fit.Problem{Recordings: []fit.Recording{r}}))
		got := fit.Values(result.Model)
		if result.Model.Law().Name != "vteam" || math.Abs(result.Offset-offset) > 0.1*offset ||
			math.Abs(got["relaxation"]-truth.Relaxation) > 0.1*truth.Relaxation {
			t.Errorf("an offset of %g is found as %g, with %+v", offset, result.Offset, result.Ranking)
		}
	}
}

func TestARoundedTopIsNoCompliance(t *testing.T) {
	r := fit.Recording{Name: "saturating"}
	for row := range 120 {
		volts := 3 * math.Asin(math.Sin(float64(row)*math.Pi/60)) / (math.Pi / 2)
		r.Time, r.Voltage = append(r.Time, float64(row)), append(r.Voltage, volts)
		r.Current = append(r.Current, 1e-4*math.Sin(0.6*volts))
	}
	result := must(fit.Fit(t.Context(), problem("vteam", r, "r_off")))
	if result.Compliance != 0 || result.ReverseCompliance != 0 {
		t.Errorf("the circuit is %+v", result.Mount)
	}
}

func TestProgressRisesAndAStiffLawDoesNotStall(t *testing.T) {
	r := noisy(loops(single(), device.Default[device.VTEAM](), fit.Held, 0.8, 1, 60, 1), 0, 0.01, 1)
	spinning := &device.Equations{Conductance: "g*(2 + x)", Parameters: map[string]float64{"g": 1e-4, "w": 1e5},
		States: map[string]device.State{"x": {Rate: "w*y*V", Start: 1}, "y": {Rate: "-w*x*V", Start: 0}}}
	var calls []int
	p := fit.Problem{Model: spinning, Recordings: []fit.Recording{r}, Starts: 2, Threads: 1,
		Progress: func(done, total int) { calls = append(calls, 100*done/total) }}
	_, err := fit.Fit(t.Context(), p)
	if err != nil && !fault.IsInput(err) || len(calls) < 3 || !slices.IsSorted(calls) {
		t.Errorf("the progress is %v, and the error %v", calls, err)
	}
}

func TestHeldOutCyclesAreNotSeen(t *testing.T) {
	r := loops(single(), device.Default[device.VTEAM](), fit.Held, 0.1, 1, 50, 3) // a plain resistor
	for row := 50; row < 100; row++ {
		r.Current[row] *= 1.3
	}
	c := must(fit.Fit(t.Context(), problem("vteam", r, "r_off"))).Curves[0]
	scatter := math.Sqrt((0.01 + 0.04 + 0.01) / (1 + 1.69 + 1))
	if math.Abs(c.Cycles.RelativeError-0.3/1.3) > 1e-6 || math.Abs(c.Cycles.Scatter.RelativeError-scatter) > 1e-6 ||
		math.Abs(c.RelativeError-scatter) > 1e-3 {
		t.Errorf("%+v in all, and the cycles are %+v", c.Errors, c.Cycles)
	}
}

func TestErrorsByHand(t *testing.T) {
	got := fit.Compare([]float64{3, -0.4, 1e-9, 7}, []float64{3, -4, 0, math.NaN()})
	if math.Abs(got.RelativeError-3.6/5) > 1e-12 || math.Abs(got.LogError-math.Sqrt(1.0/3)) > 1e-12 {
		t.Errorf("%+v", got)
	}
}

func TestTypedEquationsAreFitted(t *testing.T) {
	typed := func(gOn, k, tau float64) device.Model {
		return &device.Equations{Conductance: "g_off + (g_on - g_off)*x",
			Parameters: map[string]float64{"g_off": gOn / 50, "g_on": gOn, "k": k, "tau": tau, "v0": 0.2},
			States: map[string]device.State{
				"x": {Rate: "k*max(abs(V) - v0, 0)*(1 - x) - x/tau", Start: 0, Range: []any{0, 1}},
			}}
	}
	truth := typed(3e-8, 9, 0.15)
	r := loops(single(), truth, fit.Ramped, 1, 1, 80, 1)
	result := must(fit.Fit(t.Context(), fit.Problem{Model: typed(1e-3, 50, 0.5), Recordings: []fit.Recording{r}}))
	for key, want := range fit.Values(truth) {
		if got := fit.Values(result.Model)[key]; math.Abs(got-want) > 0.01*want+1e-4*float64(strings.Count(key, ".")) {
			t.Errorf("%s is %g, not %g", key, got, want)
		}
	}
}

// tangle returns a ring of nodes with random chords.
func tangle(seed uint64) circuit.Design {
	const nodes = 14
	g, stream := graph.Graph{Nodes: nodes}, random.Stream(seed, "tangle")
	ring := stream.Perm(nodes)
	for i, node := range ring {
		g.A, g.B = append(g.A, int32(node)), append(g.B, int32(ring[(i+1)%nodes]))
		if i%3 == 0 {
			g.A, g.B = append(g.A, int32(node)), append(g.B, int32(ring[(i+2+stream.IntN(nodes-3))%nodes]))
		}
	}
	return design(g)
}

func TestANetworkUnderAContinuousWave(t *testing.T) {
	truth := with("rate-balance", map[string]float64{"eta_p": 25})
	known := tangle(1)
	p := problem("rate-balance", loops(known, truth, fit.Ramped, 3, 0.5, 40, 1), "eta_p", "g_max", "g_min")
	p.Network, p.Starts = &known, 2
	result := must(fit.Fit(t.Context(), p))
	if got := result.Estimates[0].Value; math.Abs(got-25) > 0.02 || result.Drive != fit.Ramped {
		t.Errorf("in the known network eta_p is %g, with the voltage %s", got, result.Drive)
	}
	assumed := tangle(2)
	p.Network = &assumed
	for seed := range uint64(8) {
		p.OtherNetworks = append(p.OtherNetworks, tangle(10+seed))
	}
	result = must(fit.Fit(t.Context(), p))
	if recovered(t, result, truth); result.Networks != 8 || !(result.Estimates[0].Topology > 0.5) {
		t.Errorf("%d other networks give %+v", result.Networks, result.Estimates)
	}
}
