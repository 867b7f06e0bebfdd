package twin

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.org/materio/material/circuit"
	"example.org/materio/material/device"
	"example.org/materio/material/nanowire"
	"example.org/materio/random"
)

// divider is the closed form of a pad between two resistors, with a capacitor to ground, read some time after each step
// of the drive. Its meters have offsets and noise, and count current out of the chip.
func divider(rows int, uneven bool) Recording {
	const (
		upper, lower, direct, farads = 1e-6, 2e-6, 1e-4, 9e-8 // so τ is 30 ms
		interval, delay              = 0.02, 0.008
	)
	rng := random.Stream(1, "divider")
	r := Recording{Electrodes: []Electrode{{Name: "in"}, {Name: "pad"}, {Name: "out"}, {Name: "loose"}}}
	in, pad, out, loose := &r.Electrodes[0], &r.Electrodes[1], &r.Electrodes[2], &r.Electrodes[3]
	time, v := 0.0, 0.0
	for range rows {
		u, gap := 1+rng.Float64(), interval
		if uneven {
			gap *= float64(1 + rng.IntN(3))
		}
		relax := func(span float64) {
			v += (u*upper/(upper+lower) - v) * (1 - math.Exp(-span*(upper+lower)/farads))
		}
		relax(delay)
		r.Time, in.Voltage = append(r.Time, time), append(in.Voltage, u)
		in.Current = append(in.Current, -(direct*u+upper*(u-v))+3e-8*rng.NormFloat64())
		out.Current = append(out.Current, direct*u+lower*v+3e-8*rng.NormFloat64())
		pad.Voltage = append(pad.Voltage, v+0.01+5e-4*rng.NormFloat64())
		loose.Voltage = append(loose.Voltage, 0.02+1e-3*rng.NormFloat64())
		relax(gap - delay)
		time += gap
	}
	return r
}

func TestCapacitanceIsNotTakenForSwitching(t *testing.T) {
	for _, uneven := range []bool{false, true} {
		r, err := Fit(t.Context(), divider(400, uneven), Options{})
		if err != nil {
			t.Fatal(err)
		}
		if r.Switching.Found || r.Twin.Channels[1] > 0.03 || r.Twin.Current > 0.003 || r.Resistors.Channels[1] < 0.5 {
			t.Errorf("uneven %v: %+v, with errors %v, and %v for resistors", uneven, r.Switching, r.Twin, r.Resistors)
		}
		if math.Abs(r.Network.Delay-0.008) > 5e-4 || math.Abs(r.Meters[1].Noise-5e-4) > 1e-4 {
			t.Errorf("uneven %v: a delay of %g s, and %+v", uneven, r.Network.Delay, r.Meters[1])
		}
		if !slices.Equal(r.Unexplained, []string{"loose"}) || !slices.Equal(r.Undriven, []string{"pad", "loose"}) ||
			!slices.Equal(r.Sign, []float64{-1, 1, -1, 1}) {
			t.Errorf("unexplained %v, undriven %v, signs %v", r.Unexplained, r.Undriven, r.Sign)
		}
	}
}

// hiddenChip probes a small nanowire network on four pads, and reads each row just as it begins.
func hiddenChip(t *testing.T, model device.Model) Recording {
	const pads, rows, dt = 4, 600, 2e-3
	recipe := nanowire.DefaultRecipe()
	recipe.Wires, recipe.Degree = 30, 7
	network, err := nanowire.Generate(recipe, 1)
	if err != nil {
		t.Fatal(err)
	}
	wires, err := network.Contacts(nanowire.Place{At: "leftmost"}, nanowire.Place{At: "rightmost"},
		nanowire.Place{At: "top"}, nanowire.Place{At: "bottom"})
	if err != nil {
		t.Fatal(err)
	}
	design := circuit.Design{Graph: network.Graph, Model: model, Dt: dt, Threads: 1}
	for _, nodes := range wires {
		design.Electrodes = append(design.Electrodes, circuit.Electrode{Nodes: nodes, Kind: circuit.Voltage})
	}
	volts, _ := Probe{Electrodes: pads, Rows: rows, Volts: 1.5}.Draw(1)
	current := make([]float64, len(volts))
	c, err := circuit.New(design)
	if err == nil {
		err = c.Step(circuit.Block{Drive: volts, Current: current})
	}
	if err != nil {
		t.Fatal(err)
	}
	r, rng := Recording{Electrodes: make([]Electrode, pads)}, random.Stream(1, "noise")
	for at := range volts {
		e := &r.Electrodes[at%pads]
		e.Voltage, e.Current = append(e.Voltage, volts[at]), append(e.Current, current[at]+1e-6*rng.NormFloat64())
		if at%pads == 0 {
			r.Time = append(r.Time, float64(at/pads)*dt)
		}
	}
	return r
}

func TestTwinOfAHiddenChip(t *testing.T) {
	r, err := Fit(t.Context(), hiddenChip(t, new(device.RateBalance)), Options{Iterations: 200})
	if err != nil {
		t.Fatal(err)
	}
	rival := min(r.WithoutSwitching.Current, r.LinearFilter.Current, r.EchoState.Current)
	if !r.Switching.Found || r.Twin.Current > 0.015 || rival < 3*r.Twin.Current || r.Undriven != nil {
		t.Errorf("%+v, an error of %g against %g, and undriven %v", r.Switching, r.Twin.Current, rival, r.Undriven)
	}
}

func TestFrozenChipShowsNoSwitchingWhateverTheHeldOutRows(t *testing.T) {
	recording := hiddenChip(t, &device.RateBalance{GMin: 1e-3, GMax: 2e-3, Kd0: 1})
	first, err := Fit(t.Context(), recording, Options{})
	if err != nil {
		t.Fatal(err)
	}
	if first.Switching.Found || first.Twin.Current > 0.003 || slices.Max(first.Network.Capacitance) > 0 {
		t.Errorf("%+v, an error of %g, and capacitors %v",
			first.Switching, first.Twin.Current, first.Network.Capacitance)
	}
	for _, e := range recording.Electrodes {
		slices.Reverse(e.Current[first.TrainRows:])
	}
	second, err := Fit(t.Context(), recording, Options{})
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(first.Predicted, second.Predicted) || first.Switching != second.Switching ||
		second.Twin.Current < 1 {
		t.Errorf("the held-out rows changed the fit, or not its score of %g", second.Twin.Current)
	}
}

func TestGradientAgreesWithFiniteDifferences(t *testing.T) {
	recording := divider(200, true)
	recording.Electrodes[1].Voltage[30] = math.NaN()
	d, err := prepare(recording, Options{Train: 0.7})
	if err != nil {
		t.Fatal(err)
	}
	d.ohms = 3000
	passive := d.startPassive(d.regress(0.03, 0.008), 0.008, weakInner, 1)
	channels, err := passive.network().Run(t.Context(), &d.Setup, d.rows)
	if err != nil {
		t.Fatal(err)
	}
	s, weights := search{data: d, options: Options{Wires: 1}}, d.rowWeights()
	for _, m := range []*model{passive, s.startSwitching(passive, channels, 0.1)} {
		o, err := newObjective(d, m)
		if err != nil {
			t.Fatal(err)
		}
		evaluate := func(gradient []float64) float64 {
			loss, _, err := o.evaluate(t.Context(), gradient, 40, []window{{}}, func(_ int, r []float64) []block {
				return []block{{r[:15*d.width], weights[:15]}, {r[15*d.width:], weights[15:40]}}
			})
			if err != nil {
				t.Fatal(err)
			}
			return loss
		}
		gradient, unused := make([]float64, len(m.x)), make([]float64, len(m.x))
		evaluate(gradient)
		for i, x := range m.x {
			const nudge = 1e-5
			m.x[i] = x + nudge
			above := evaluate(unused)
			m.x[i] = x - nudge
			want := (above - evaluate(unused)) / (2 * nudge)
			if m.x[i] = x; math.Abs(gradient[i]-want) > 1e-6+1e-4*math.Abs(want) {
				t.Errorf("switches %v, parameter %d: %g, want %g", m.switches, i, gradient[i], want)
			}
		}
	}
}

func TestMetersAreRecoveredFromTheirReadings(t *testing.T) {
	const rows = 20_000
	d := &data{Setup: Setup{Sign: []float64{1, 1}, Roles: make([]Role, 2), Interval: 1},
		width: 2, rows: rows, train: rows}
	rng, signal := random.Stream(1, "meters"), make([]float64, 2*rows)
	d.measured = make([]float64, 2*rows)
	for k, slow := 0, 0.0; k < rows; k++ {
		shared, x := rng.NormFloat64(), 1e-3*rng.NormFloat64()
		slow = 0.8*slow + 0.6*shared
		signal[2*k], signal[2*k+1], d.measured[2*k] = 1, x, 1+2*slow
		d.measured[2*k+1] = x + 5e-6 + math.Hypot(1e-6, 2e-3*x)*(0.8*rng.NormFloat64()-0.6*shared)
	}
	got := d.fitMeters(signal)
	for i, pair := range [][2]float64{{got[0].Noise, 2}, {got[0].Relative, 0}, {got[0].NoiseTime, -1 / math.Log(0.8)},
		{got[1].Offset, 5e-6}, {got[1].Noise, 1e-6}, {got[1].Relative, 2e-3}, {got[1].NoiseTime, 0},
		{got[1].Correlation[0], -0.6}} {
		if math.Abs(pair[0]-pair[1]) > 0.1*math.Abs(pair[1]) {
			t.Errorf("value %d is %g, want %g", i, pair[0], pair[1])
		}
	}
}

// twoTerminal records a current that is a function of the voltages so far.
func twoTerminal(rows int, drive func(row int) float64, current func(volts float64) float64) Recording {
	r, rng := Recording{Electrodes: []Electrode{{Name: "in"}, {Name: "out"}}}, random.Stream(1, "noise")
	for k := range rows {
		in, out, v := &r.Electrodes[0], &r.Electrodes[1], drive(k)
		r.Time, in.Voltage, out.Voltage = append(r.Time, float64(k)), append(in.Voltage, v), append(out.Voltage, 0)
		in.Current = append(in.Current, 1e-3*current(v)+1e-6*rng.NormFloat64())
	}
	return r
}

func TestOnlyANonlinearityWithMemoryIsSwitching(t *testing.T) {
	rng, state := random.Stream(1, "drive"), 0.0
	for drive, volts := range []func(int) float64{
		func(k int) float64 { return math.Sin(float64(k) / 7) },
		func(int) float64 { return 2*rng.Float64() - 1 },
	} {
		for name, current := range map[string]func(float64) float64{
			"sinh":  func(v float64) float64 { return math.Sinh(2 * v) },
			"diode": func(v float64) float64 { return math.Expm1(2 * v) },
			"memristor": func(v float64) float64 {
				state += 0.1 * (v*v - state)
				return (1 + state) * v
			},
		} {
			rng = random.Stream(1, "drive")
			r, err := Fit(t.Context(), twoTerminal(1000, volts, current), Options{Iterations: 50})
			if err != nil {
				t.Fatal(err)
			}
			if s := r.Switching; s.Found != (name == "memristor") || name == "sinh" && !s.Nonlinear {
				t.Errorf("drive %d, %s: %+v", drive, name, s)
			}
			state = 0
		}
	}
}

func TestBadRecordingsAreRefused(t *testing.T) {
	for want, spoil := range map[string]func(*Recording){
		"at least 200":      func(r *Recording) { *r = divider(50, false) },
		"times must rise":   func(r *Recording) { r.Time[9] = -1 },
		"for each of the":   func(r *Recording) { r.Electrodes[1].Voltage = r.Electrodes[1].Voltage[1:] },
		"add the grounded":  func(r *Recording) { r.Electrodes = r.Electrodes[:2] },
		"that changes":      func(r *Recording) { r.Electrodes[0].Voltage = slices.Repeat([]float64{1}, 200) },
		"takes from 2 to 6": func(r *Recording) { r.Electrodes = r.Electrodes[:1] },
	} {
		r := divider(200, false)
		spoil(&r)
		if _, err := Fit(t.Context(), r, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// ring records 12 pads, each coupled only to its two neighbours. Behind resistors, its admittance is Y·(1 + R·Y)⁻¹.
// The first few pads are grounded.
func ring(t *testing.T, ohms float64, grounds int) Recording {
	const pads, rows = 12, 300
	rng, bare := random.Stream(1, "ring"), mat.NewDense(pads, pads, nil)
	for a := range pads {
		b, g := (a+1)%pads, 1e-2*(0.5+rng.Float64())
		for _, entry := range [][3]int{{a, a, 1}, {b, b, 1}, {a, b, -1}, {b, a, -1}} {
			bare.Set(entry[0], entry[1], bare.At(entry[0], entry[1])+g*float64(entry[2]))
		}
	}
	var loaded, admittance, currents mat.Dense
	loaded.Scale(ohms, bare)
	loaded.Add(&loaded, mat.NewDiagDense(pads, slices.Repeat([]float64{1}, pads)))
	if err := admittance.Solve(&loaded, bare); err != nil {
		t.Fatal(err)
	}
	volts, _ := Probe{Electrodes: pads, Rows: rows}.Draw(1)
	drives := mat.NewDense(rows, pads, volts)
	for i := range grounds {
		drives.SetCol(i, make([]float64, rows))
	}
	currents.Mul(drives, &admittance)
	currents.Apply(func(_, _ int, x float64) float64 { return x*(1+1e-3*rng.NormFloat64()) + 1e-6*rng.NormFloat64() },
		&currents)
	r := Recording{Time: floats.Span(make([]float64, rows), 0, 1)}
	for i := range pads {
		r.Electrodes = append(r.Electrodes, Electrode{"", mat.Col(nil, i, drives), mat.Col(nil, i, &currents)})
	}
	return r
}

func TestSeriesResistorsAreFoundAndNotTakenForAnythingElse(t *testing.T) {
	for _, c := range []struct {
		ohms    float64
		grounds int
	}{{0, 0}, {30, 0}, {200, 3}} {
		r, err := Fit(t.Context(), ring(t, c.ohms, c.grounds), Options{})
		if err != nil {
			t.Fatal(err)
		}
		// How the grounds are coupled is not measured, so with several the network may stand in for the resistors.
		n := r.Network
		found := math.Abs(n.Resistance-c.ohms) <= 1+0.05*c.ohms || c.grounds > 1 && n.Resistance == 0
		if !found || slices.Max(n.Capacitance) > 0 || r.Switching.Nonlinear || r.Twin.Current > 0.003 {
			t.Errorf("%+v: %g Ω, capacitors %v, %+v, an error of %g",
				c, n.Resistance, n.Capacitance, r.Switching, r.Twin.Current)
		}
	}
}
