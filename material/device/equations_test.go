package device_test

import (
	"math"
	"strings"
	"testing"

	"example.org/materio/fault"
	"example.org/materio/internal/simd/simdtest"
	"example.org/materio/material/device"
	"example.org/materio/random"
)

type (
	numbers = map[string]float64
	states  = map[string]device.State
)

var unit = []any{0, 1}

func typedBalance() *device.Equations {
	return &device.Equations{Conductance: "g_min*(1 - g) + g_max*g",
		Parameters: numbers{"kp0": 2.555e-6, "kd0": 64.88, "eta_p": 34.92, "eta_d": 5.591,
			"g_min": 1.015e-3, "g_max": 2.723e-3},
		States: states{"g": {Rate: "kp0*exp(eta_p*abs(V))*(1 - g) - kd0*exp(-eta_d*abs(V))*g", Range: unit}}}
}

// heated has a fast temperature that its power raises, and that speeds a slow, clamped state.
func heated() *device.Equations {
	return &device.Equations{Current: "g*(0.1 + x)*sinh(V/v0)",
		Parameters: numbers{"g": 1e-3, "v0": 0.7, "k": 5, "heating": 500, "tau": 1e-3},
		States: states{"x": {Rate: "k*V*exp(T)", Start: 0.2, Range: unit},
			"T": {Rate: "(heating*I*V - T)/tau"}}}
}

func checked(t *testing.T, size int, model device.Model) *device.Bank {
	t.Helper()
	if err := device.Check(model); err != nil {
		t.Fatal(err)
	}
	return device.NewBank(size, model)
}

func TestTypedRateBalanceEqualsTheBuiltInOne(t *testing.T) {
	simdtest.Each(t, func(t *testing.T) {
		const count = 600
		typed, builtIn := checked(t, count, typedBalance()), checked(t, count, device.Default[device.RateBalance]())
		if !typed.Law.Linear() || typed.Law.Polar || typed.Law.Jumps {
			t.Errorf("the law is %+v", typed.Law)
		}
		r := random.Stream(1, "voltage")
		for _, dt := range []float64{1e-3, 1e-9, 0.02, 1e4, 1e-3} {
			for i := range count {
				typed.Voltage[i] = []float64{0, 0.3, 0.5, 30}[r.IntN(4)] * r.NormFloat64()
			}
			copy(builtIn.Voltage, typed.Voltage)
			typed.Step(dt)
			builtIn.Step(dt)
			for i, g := range typed.Conductance {
				if near(t, "conductance", g/builtIn.Conductance[i], 1, 1e-12); typed.On(i) != builtIn.On(i) {
					t.Fatalf("on differs at %g S", g)
				}
			}
		}
	})
}

func TestRatesWithClosedForms(t *testing.T) {
	for _, c := range []struct {
		state      device.State
		time, want float64
	}{
		{device.State{Rate: "10*x*(1 - x)", Start: 1e-3, Range: unit}, 0.7, 1 / (1 + 999*math.Exp(-7))},
		{device.State{Rate: "1e12*(0.25 - x^2)", Range: unit}, 1, 0.5},
		{device.State{Rate: "1e12*(0.25 - x^2)"}, 2e-12, 0.5 * math.Tanh(1)},
		{device.State{Rate: "-x^2", Start: 1}, 999, 1e-3},
		{device.State{Rate: "-1e9*x^2", Start: 1e-9}, 9, 1e-10},
		{device.State{Rate: "1 + x^2", Range: unit}, 5, 1},
		{device.State{Rate: "-sqrt(x)", Start: 1, Range: unit}, 1, 0.25},
		{device.State{Rate: "-sqrt(x)", Start: 1, Range: unit}, 3, 0},
		{device.State{Rate: "1 - sqrt(x)", Start: 1e-30, Range: unit}, 2*math.Ln2 - 1, 0.25},
		{device.State{Rate: "-sign(x)", Start: 0.5}, 100, 0},
		{device.State{Rate: "if(x < 0.5, 1, 0.1)", Range: unit}, 1.5, 0.6},
		{device.State{Rate: "exp(1000*V)*(1 - x)^2", Range: unit}, 1e-3, 1},
	} {
		simdtest.Each(t, func(t *testing.T) {
			bank := checked(t, 1, &device.Equations{Conductance: "2 + tanh(x)", States: states{"x": c.state}})
			hold(bank, 1, c.time, 1)
			near(t, c.state.Rate, bank.State[0][0], c.want, 1e-4*c.want+1e-7*float64(1-math.Ceil(c.want)))
		})
	}
}

// Robertson's reaction is the usual test of a stiff method. The values at 40 s are those of Hairer and Wanner.
func TestCoupledStiffStates(t *testing.T) {
	bank := checked(t, 1, &device.Equations{Conductance: "1 + a", States: states{
		"a": {Rate: "-0.04*a + 1e4*b*c", Start: 1},
		"b": {Rate: "0.04*a - 1e4*b*c - 3e7*b^2", Scale: 1e-5},
		"c": {Rate: "3e7*b^2"}}})
	hold(bank, 0, 40, 1)
	for k, want := range []float64{0.7158270687, 9.185534765e-6, 0.2841637457} {
		near(t, bank.Law.States[k], bank.State[k][0]/want, 1, 1e-5)
	}
}

// y = sin t drives x, which is clamped at 1 from t = π/2 until y turns negative at π, and then falls as 2 + cos(t − π).
func TestAClampedStateLeavesWhenItsRateTurns(t *testing.T) {
	bank := checked(t, 1, &device.Equations{Conductance: "1 + x", States: states{
		"x": {Rate: "y", Range: unit}, "y": {Rate: "z"}, "z": {Rate: "-y", Start: 1}}})
	hold(bank, 0, math.Pi+1, 1)
	near(t, "x", bank.State[0][0], math.Cos(1), 1e-4)
}

func TestAConditionJumpsOnlyIfItsPiecesDoNotMeet(t *testing.T) {
	for text, jumps := range map[string]bool{
		"if(x < c, g + x, g + c + 3*(x - c))": false, "g + x*(x > 0)": false, "g + sign(x)*x": false,
		"g + (x - c)^2*step(x - c)": false, "g + if(x^2 > c, sqrt(x^2 - c)^3, 0)": false, "g*if(x > y, x, y)": false,
		"g + if(x > 1e-9, 1e9*x, 1)": false,

		"if(x < c, g, 2*g)": true, "g + x*(x > c)": true, "g + floor(x)": true, "g + (x == c)": true,
		"2 + sign(x)": true, "if(x < c, g + x, g + 1.001*x)": true, "g + x*(x > 0) + 1e-4*(y > c)": true,
		"g + if(x < c, exp(-1e9*x), 0)": true, "g + if(x > c, x - c + max(-V, 0), 0)": true,
	} {
		e := &device.Equations{Conductance: text, Parameters: numbers{"g": 1, "c": 0.5},
			States: states{"x": {Rate: "V", Start: 0.1}, "y": {Rate: "V"}}}
		if got := checked(t, 1, e).Law.Jumps; got != jumps {
			t.Errorf("%s: Jumps is %v", text, got)
		}
	}
}

// Under dry friction and the force y = t, x falls from 0.18 to 0 at t = 0.2, sticks until t = 1, and then rises as
// (t − 1)²/2.
func TestACoupledStateSticksAtAJumpOfItsRate(t *testing.T) {
	for _, steps := range []int{1, 100} {
		bank := checked(t, 1, &device.Equations{Conductance: "1 + x", States: states{
			"x": {Rate: "y - sign(x)", Start: 0.18, Scale: 1}, "y": {Rate: "1"}}})
		hold(bank, 0, 0.7/float64(steps), steps)
		near(t, "x when stuck", bank.State[0][0], 0, 1e-6)
		hold(bank, 0, 1.3/float64(steps), steps)
		near(t, "x", bank.State[0][0], 0.5, 1e-5)
	}
}

func TestALawTakesItsLimitAtZeroVolts(t *testing.T) {
	for text, slope := range map[string]float64{"2*V + V*abs(V)*exp(-3/abs(V))": 2, "V*(sinh(3*V)/V)": 3} {
		simdtest.Each(t, func(t *testing.T) {
			bank, current, got := checked(t, 1, &device.Equations{Current: text}), device.Array(1), device.Array(1)
			bank.Law.Current(&bank.Junctions, current, got)
			near(t, text, current[0], 0, 1e-25)
			near(t, "the slope of "+text, got[0], slope, 1e-12)
		})
	}
	// Merz's law, for a second each at 0 V, 2 V and 0 V.
	merz := &device.Equations{Conductance: "1 + x", States: states{"x": {Rate: "sign(V)*exp(-2/abs(V))"}}}
	series, err := device.NewSeries(merz)
	if err != nil {
		t.Fatal(err)
	}
	current := make([]float64, 4)
	series.Play([]device.Hold{{Duration: 1}, {Voltage: 2, Duration: 1}, {Duration: 1}, {Voltage: 1}}, 1e-7,
		[]device.Mounted{{Values: valuesOf(merz), Current: current}})
	near(t, "the last current", current[3], 1+1/math.E, 1e-6)
}

func TestMistakesInEquationsAreNamed(t *testing.T) {
	type model = *device.Equations
	rate := func(text string) func(model) { return func(e model) { e.States["g"] = device.State{Rate: text} } }
	current := func(text string) func(model) { return func(e model) { e.Conductance, e.Current = "", text } }
	for words, spoil := range map[string]func(model){
		`state.g.rate: at column 5 of "1 - kp*g": "kp" is not defined; did you mean "kp0"?`: rate("1 - kp*g"),

		"state.g.rate is NaN":           rate("sqrt(g - 1)"),
		"state.g.rate is +Inf":          rate("1/V"),
		"needs a value in parameters":   rate("2e-3*q*exp(g)"),
		`add state.t = { rate = "1" }`:  rate("pi*t"),
		"as if(a, b, c)":                rate("V > 0 ? 1 : 0"),
		"a && b as (a)*(b)":             rate("V > 0 && g < 1"),
		"negative slope dI/dV = -1":     current("-V + V^3"),
		"no source":                     current("1 + V"),
		"current depends on itself":     current("V - I"),
		"one of conductance and":        func(e model) { e.Current = "V" },
		"the conductance is 0 S":        func(e model) { e.Conductance = "g" },
		"same name as state.g":          func(e model) { e.Parameters["g"] = 1 },
		"same name as the voltage":      func(e model) { e.Parameters["V"] = 1 },
		`the name "a b"`:                func(e model) { e.Parameters["a b"] = 1 },
		"kp0 is NaN":                    func(e model) { e.Parameters["kp0"] = math.NaN() },
		"definitions.a depends on":      func(e model) { e.Definitions = map[string]string{"a": "b", "b": "a"} },
		"within its bounds":             func(e model) { e.Bounds = map[string][2]float64{"kd0": {0, 1}} },
		"start is 2; it must be within": func(e model) { e.States["g"] = device.State{Rate: "1", Start: 2, Range: unit} },
		"put the lower end first":       func(e model) { e.States["g"] = device.State{Rate: "1", Range: []any{1, 0}} },
		"changes during a run":          func(e model) { e.States["g"] = device.State{Rate: "1", Start: "V"} },
	} {
		e := typedBalance()
		spoil(e)
		if err := device.Check(e); !fault.IsInput(err) || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want an input error with %q", err, words)
		}
	}
}

func TestFaultsDuringARunAreNamedForTheirLane(t *testing.T) {
	for words, e := range map[string]*device.Equations{
		"negative slope dI/dV at V = 2":       {Current: "V - V^3/3"},
		"not a positive number at V = 2, x =": {Conductance: "1 - x", States: states{"x": {Rate: "V"}}},
		"a rate of x that is NaN":             {Conductance: "1", States: states{"x": {Rate: "log(1 - V)"}}},
		"a rate that is NaN, or too abrupt":   {Conductance: "1", States: states{"x": {Rate: "V + sqrt(1 - x)*V"}}},
	} {
		bank := checked(t, 2, e)
		bank.Voltage[1] = 2
		bank.Step(1)
		bank.Currents()
		if err := bank.Fault(1, 2); !fault.IsInput(err) || !strings.Contains(err.Error(), words) ||
			bank.Fault(0, 2) != nil {
			t.Errorf("got %v and %v, want only an input error with %q", bank.Fault(0, 2), err, words)
		}
	}
}

func BenchmarkTypedBalance(b *testing.B) { benchmarkStep(b, typedBalance()) }
