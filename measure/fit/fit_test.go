package fit_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"example.org/materio/fault"
	"example.org/materio/graph"
	"example.org/materio/material/circuit"
	"example.org/materio/material/device"
	"example.org/materio/measure/fit"
	"example.org/materio/random"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func design(g graph.Graph) circuit.Design {
	return circuit.Design{
		Graph: g, Dt: 1e-3, Electrodes: []circuit.Electrode{
			{Nodes: []int32{0}, Kind: circuit.Voltage}, {Nodes: []int32{1}},
		},
	}
}

func single() circuit.Design { return design(graph.Graph{Nodes: 2, A: []int32{0}, B: []int32{1}}) }

// record measures a circuit at uneven times, 5 to 15 steps apart.
func record(d circuit.Design, model device.Model, rows int, wave func(t float64) float64) fit.Recording {
	d.Model = model
	c, gaps, r := must(circuit.New(d)), random.Stream(1, "gaps"), fit.Recording{Name: "test"}
	for range rows {
		time := float64(c.Row()) * d.Dt
		block := circuit.Block{
			Drive: slices.Repeat([]float64{wave(time), 0}, 5+gaps.IntN(11)), Current: make([]float64, 30),
		}
		if err := c.Step(block); err != nil {
			panic(err)
		}
		r.Time, r.Voltage, r.Current =
			append(r.Time, time), append(r.Voltage, wave(time)), append(r.Current, block.Current[0])
	}
	return r
}

func noisy(r fit.Recording, floor, share float64, seed int) fit.Recording {
	stream := random.Stream(uint64(seed), "noise")
	r.Current = slices.Clone(r.Current)
	for i, current := range r.Current {
		r.Current[i] += math.Hypot(floor, share*current) * stream.NormFloat64()
	}
	return r
}

func beats(amplitude float64) func(float64) float64 {
	return func(t float64) float64 { return amplitude * (0.6*math.Sin(3*t) + 0.4*math.Sin(17*t)) }
}

func otherDiode() *device.Memdiode {
	m := device.Default[device.Memdiode]()
	m.Kp, m.Km, m.GMax, m.VForward, m.TauU, m.R0 = 5, 0.9, 4e-5, 1.9, 0.2, 0.7
	return m
}

func problem(name string, r fit.Recording, keys ...string) fit.Problem {
	guess := must(device.New(name))
	return fit.Problem{
		Model: guess, Recordings: []fit.Recording{r}, Free: must(fit.Parameters(guess, keys...)), Starts: 4,
	}
}

func recovered(t *testing.T, result *fit.Result, truth device.Model) {
	t.Helper()
	for _, e := range result.Estimates {
		if want := fit.Values(truth)[e.Key]; e.Determined && math.Abs(e.Value-want) > 4*e.Uncertainty {
			t.Errorf("%s is %g ± %g, not %g", e.Key, e.Value, e.Uncertainty, want)
		}
	}
}

func TestUncertaintiesCoverTheTruth(t *testing.T) {
	if testing.Short() {
		t.Skip("many fits")
	}
	truth := otherDiode()
	clean := record(single(), truth, 200, beats(5))
	for name, noise := range map[string][2]float64{"floor": {2e-6, 0}, "share": {0, 0.03}, "both": {3e-7, 0.02}} {
		var count, inOne, inTwo float64
		for seed := range 20 {
			p := problem("memdiode", noisy(clean, noise[0], noise[1], seed), "kp", "km", "g_max", "v_forward",
				"tau_u", "r0")
			p.Starts = 1
			for _, e := range must(fit.Fit(t.Context(), p)).Estimates {
				miss := math.Abs(e.Value-fit.Values(truth)[e.Key]) / e.Uncertainty
				if count++; miss < 1 {
					inOne++
				}
				if miss < 2 {
					inTwo++
				}
			}
		}
		t.Logf("%s: %.3f within one deviation, %.3f within two", name, inOne/count, inTwo/count)
		// About three standard errors, as the errors within one fit are correlated.
		if math.Abs(inOne/count-0.683) > 0.13 || inTwo/count < 0.88 {
			t.Fail()
		}
	}
}

// The noise is correlated, so the rows are not weighed and the curvature alone misleads.
func TestUncertaintiesHoldUnderUnevenNoise(t *testing.T) {
	truth, inTwo := device.Default[device.VTEAM](), 0
	clean := record(single(), truth, 300, func(t float64) float64 { return 0.25 * math.Pow(math.Sin(9*t), 7) })
	const seeds = 100
	for seed := range seeds {
		r := noisy(clean, 0, 0.03, seed)
		for row := len(r.Current) - 1; row > 0; row-- { // a filter
			r.Current[row] += (r.Current[row-1] - clean.Current[row-1]) * 0.9
		}
		p := problem("vteam", r, "r_off")
		p.Starts, p.Drive = 1, fit.Held
		if e := must(fit.Fit(t.Context(), p)).Estimates[0]; math.Abs(e.Value-truth.ROff) < 2*e.Uncertainty {
			inTwo++
		}
	}
	if t.Logf("%d of %d within two deviations", inTwo, seeds); inTwo < 88 { // three standard errors below 95
		t.Fail()
	}
}

func TestEveryParameterFreePredictsAnotherWaveform(t *testing.T) {
	if testing.Short() {
		t.Skip("a large fit")
	}
	truth := otherDiode()
	truth.GMin, truth.GMax = 1e-9, 4e-8 // decades from the guess
	p := problem("memdiode", noisy(record(single(), truth, 600, beats(5)), 0, 0.01, 1))
	result := must(fit.Fit(t.Context(), p))
	recovered(t, result, truth)
	pulses := record(single(), truth, 300, func(t float64) float64 { return []float64{4, 0.1, -3, 0.1, 3}[int(7*t)%5] })
	if miss := must(p.Predict(t.Context(), result.Device, pulses)).RelativeError; miss > 0.02 {
		t.Errorf("the prediction is off by %g; %v", miss, result.Warnings)
	}
}

func TestOtherModels(t *testing.T) {
	tunnelling, drift, balance :=
		device.Default[device.Tunnelling](), device.Default[device.Drift](), device.Default[device.RateBalance]()
	tunnelling.ROn, tunnelling.Critical = 3e4, 0.06
	drift.K, drift.ROff = 2e4, 3e4
	balance.EtaP, balance.GMax = 30, 4e-3
	for _, c := range []struct {
		truth     device.Model
		amplitude float64
		keys      []string
	}{
		{tunnelling, 0.5, []string{"r_on", "critical"}},
		{drift, 2, []string{"k", "r_off"}},
		{balance, 0.7, []string{"eta_p", "g_max"}},
	} {
		r := noisy(record(single(), c.truth, 200, beats(c.amplitude)), 0, 0.01, 1)
		result := must(fit.Fit(t.Context(), problem(c.truth.Law().Name, r, c.keys...)))
		if recovered(t, result, c.truth); !result.Estimates[0].Determined || !result.Estimates[1].Determined {
			t.Errorf("%s: %v", c.truth.Law().Name, result.Warnings)
		}
	}
}

func TestAThresholdWithoutCurvatureIsUndetermined(t *testing.T) {
	truth := device.Default[device.Binary]()
	truth.ROn = 3e4
	result := must(fit.Fit(t.Context(),
		problem("binary", noisy(record(single(), truth, 200, beats(1)), 0, 0.01, 1), "r_on", "critical")))
	if recovered(t, result, truth); !result.Estimates[0].Determined || result.Estimates[1].Determined {
		t.Errorf("r_on and critical are %+v", result.Estimates)
	}
}

func TestNetwork(t *testing.T) {
	d, truth := design(graph.Graph{Nodes: 4, A: []int32{0, 3, 2, 2, 3}, B: []int32{2, 0, 3, 1, 1}}),
		device.Default[device.Drift]()
	d.Electrodes[0].Resistance, truth.K, truth.ROff = 2e3, 2e4, 3e4
	p := problem("drift", noisy(record(d, truth, 150, beats(5)), 0, 0.01, 1), "k", "r_off")
	p.Network, p.Threads = &d, 1
	result := must(fit.Fit(t.Context(), p))
	if recovered(t, result, truth); len(result.Warnings) > 0 {
		t.Error(result.Warnings)
	}
	if p.Threads = 3; !reflect.DeepEqual(result, must(fit.Fit(t.Context(), p))) {
		t.Error("the result depends on the threads")
	}
}

func TestUndeterminedParametersAreNamed(t *testing.T) {
	// Small positive voltages never write, so km has no effect, and g_max and w0 act only as a product.
	clean := record(single(), device.Default[device.Memdiode](), 200, func(t float64) float64 {
		return 0.2 + 0.1*math.Sin(9*t)
	})
	for _, share := range []float64{0, 0.002} {
		result := must(fit.Fit(t.Context(), problem("memdiode", noisy(clean, 0, share, 1), "km", "g_max", "w0", "b")))
		if !strings.Contains(strings.Join(result.Warnings, " "), "do not determine km, g_max, w0:") {
			t.Errorf("noise %g: %v", share, result.Warnings)
		}
	}
}

// A rate-balance state can be shifted and scaled, if the rates and both conductances follow. Under two voltages nothing
// tells the results apart, although the curvature shows little of that where g_min has sunk towards 0.
func TestEqualFitsLeaveAParameterUndetermined(t *testing.T) {
	r := fit.Recording{Name: "write, then read"}
	for row := range 200 {
		volts, siemens := 2.0, 2e-3-5e-4*math.Exp(-float64(row)/15)
		if row >= 60 {
			volts, siemens = 0.01, 1.2e-3+7.9e-4*math.Exp(-float64(row-60)/25)
		}
		r.Time, r.Voltage, r.Current = append(r.Time, float64(row)), append(r.Voltage, volts),
			append(r.Current, volts*siemens)
	}
	for seed := range 12 {
		p := fit.Problem{Model: must(device.New("rate-balance")), Seed: uint64(seed),
			Recordings: []fit.Recording{noisy(r, 0, 0.005, 1)}}
		if e := must(fit.Fit(t.Context(), p)).Estimates[0]; e.Key != "kp0" || e.Determined {
			t.Errorf("seed %d gives %+v", seed, e)
		}
	}
}

func TestBoundsAndMisfitAreReported(t *testing.T) {
	p := problem("memdiode", noisy(record(single(), otherDiode(), 200, beats(5)), 0, 0.01, 1), "g_max")
	p.Free[0].Low, p.Free[0].High = 1e-6, 5e-6
	result := must(fit.Fit(t.Context(), p))
	if e := result.Estimates[0]; !e.AtBound || e.Determined || e.Value > 5.001e-6 ||
		!strings.Contains(result.Warnings[0], "not independent") {
		t.Errorf("%+v %v", e, result.Warnings)
	}
}

func TestAHopelessFitDeterminesNothing(t *testing.T) {
	p := problem("memdiode", record(single(), otherDiode(), 100, beats(4)), "v_forward")
	p.Free[0].Low, p.Free[0].High = 0.01, 0.1
	result := must(fit.Fit(t.Context(), p))
	if e := result.Estimates[0]; e.Determined || !strings.Contains(result.Warnings[0], "does not fit") {
		t.Errorf("a fit that is %g off gives %+v and %q", result.Curves[0].RelativeError, e, result.Warnings)
	}
}

func TestRefusals(t *testing.T) {
	r := record(single(), otherDiode(), 20, beats(5))
	for word, change := range map[string]func(*fit.Problem){
		"time rises":     func(p *fit.Problem) { p.Recordings[0].Time = make([]float64, 20) },
		"every row":      func(p *fit.Problem) { p.Recordings[0].Current = r.Current[1:] },
		"no current":     func(p *fit.Problem) { p.Recordings[0].Current = make([]float64, 20) },
		"at least 0":     func(p *fit.Problem) { p.Free[0].Low, p.Free[0].High = -1, 1 },
		"did you mean":   func(p *fit.Problem) { p.Free[0].Key = "kpp" },
		"have 20 rows":   func(p *fit.Problem) { p.Free = nil },
		"two terminals":  func(p *fit.Problem) { p.Network = &circuit.Design{} },
		"must be from 1": func(p *fit.Problem) { p.Starts = -1 },
	} {
		p := problem("memdiode", r, "kp")
		change(&p)
		if _, err := fit.Fit(t.Context(), p); !fault.IsInput(err) || !strings.Contains(err.Error(), word) {
			t.Errorf("%s: %v", word, err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := fit.Fit(ctx, problem("memdiode", r, "kp")); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func ExampleFit() {
	truth := device.Default[device.Memdiode]()
	truth.Kp = 5
	measured := record(single(), truth, 200, beats(5)) // in a lab: fit.Recording{Time: ..., Voltage: ..., Current: ...}

	guess := device.Default[device.Memdiode]()
	free, _ := fit.Parameters(guess, "kp")
	result, _ := fit.Fit(context.Background(),
		fit.Problem{Model: guess, Recordings: []fit.Recording{measured}, Free: free})
	fmt.Printf("kp = %.3f\n", result.Estimates[0].Value)
	// Output: kp = 5.000
}

func BenchmarkMemdiode(b *testing.B) {
	p := problem("memdiode", noisy(record(single(), otherDiode(), 600, beats(5)), 0, 0.01, 1))
	for b.Loop() {
		must(fit.Fit(b.Context(), p))
	}
}
