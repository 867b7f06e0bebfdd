package device_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"example.org/materio/internal/expr"
	"example.org/materio/internal/simd/junction"
	"example.org/materio/internal/simd/simdtest"
	"example.org/materio/material/device"
	"example.org/materio/random"
)

// smoothCases gives, for each law, a voltage and a step that move its states noticeably.
func smoothCases() map[string]plainLaw {
	cases := plainLaws()
	cases["tunnelling"] = plainLaw{model: device.Default[device.Tunnelling](), volts: 0.05, time: 0.1}
	cases["rate-balance"] = plainLaw{model: device.Default[device.RateBalance](), volts: 0.5, time: 0.01}
	cases["drift"] = plainLaw{model: device.Default[device.Drift](), volts: 2, time: 0.1}
	cases["memdiode"] = plainLaw{model: device.Default[device.Memdiode](), volts: 4, time: 0.05}
	cases["memdiode at rest"] = plainLaw{model: device.Default[device.Memdiode](), volts: 0, time: 0.5}
	cases["two states"] = plainLaw{model: heated(), volts: 1, time: 0.02}
	cases["a branch with NaN"] = plainLaw{volts: 1, time: 0.1, model: &device.Equations{Conductance: "1 + x",
		Parameters: numbers{"k": 2}, States: states{"x": {Rate: "if(V > 0, k*sqrt(V*x), -x^2)", Range: unit}}}}
	return cases
}

// randomBank returns junctions at random states, half of them at negative voltages.
func randomBank(name string, law plainLaw, count int) *device.Bank {
	r, bank := random.Stream(2, name), device.NewBank(count, law.model)
	for i := range count {
		bank.Voltage[i] = law.volts * (0.8 + 0.2*r.Float64()) * float64(1-i%2*2)
		for _, state := range bank.State {
			if state[i] = 0.1 + 0.8*r.Float64(); name == "tunnelling" {
				state[i] = 0.07 + 0.03*state[i]
			}
		}
	}
	return bank
}

func copyPoint(to, from *device.Bank) {
	copy(to.Voltage, from.Voltage)
	for k, state := range from.State {
		copy(to.State[k], state)
	}
}

// The loss of each junction weighs its current and its states after a step, which takes one substep or many.
func TestPullbacksMatchDifferencesOfTheSteps(t *testing.T) {
	for name, law := range smoothCases() {
		t.Run(name, func(t *testing.T) {
			parameters := slices.DeleteFunc(device.Parameters(law.model),
				func(p device.Parameter) bool { return p.Discrete || p.Value == 0 })
			for _, dt := range []float64{law.time, law.time / 1000} {
				checkPullback(t, name, law, dt, nil)
				checkPullback(t, name, law, dt, parameters)
			}
		})
	}
}

func checkPullback(t *testing.T, name string, law plainLaw, dt float64, parameters []device.Parameter) {
	const count = 40
	point, byCurrent := randomBank(name, law, count), device.Array(count)
	for i, current := range point.Currents() {
		byCurrent[i] = 1 / (math.Abs(current) + 1e-12)
	}
	loss := func(model device.Model, dt float64, change func(*device.Bank)) []float64 {
		bank := device.NewBank(count, model)
		copyPoint(bank, point)
		change(bank)
		bank.Conduct()
		sum := floats.MulTo(make([]float64, count), bank.Currents(), byCurrent)
		bank.Step(dt)
		for k, state := range bank.State {
			floats.AddScaled(sum, float64(1+k), state)
		}
		return sum
	}
	var keys []string
	for _, p := range parameters {
		keys = append(keys, p.Key)
	}
	p, err := device.NewPullback(count, keys, law.model)
	if err != nil {
		t.Fatal(err)
	}
	copyPoint(p.Bank, point)
	for k, by := range p.ByState {
		floats.AddConst(float64(1+k), by)
	}
	byVoltage := device.Array(count)
	byDt := p.PullStep(dt, byVoltage)
	slope := p.Conductance
	if p.Conduct(); !p.Law.Linear() {
		p.Law.Current(&p.Junctions, device.Array(count), slope)
	}
	floats.Add(byVoltage, floats.MulTo(slope, slope, byCurrent))
	p.PullCurrent(byCurrent)

	// compare takes the derivatives by a cause of the given size, and the losses when it changes by a fraction of that.
	compare := func(by string, size float64, got []float64, at func(float64) []float64) {
		const nudge, rounding = 1e-7, 1e-12 // the loss is about 1, after up to hundreds of substeps
		above, below := at(nudge), at(-nudge)
		for i := range got {
			want := (above[i] - below[i]) / (2 * nudge)
			near(t, "derivative by "+by, got[i]*size, want, 1e-5*math.Abs(want)+rounding/nudge)
		}
	}
	unchanged := func(*device.Bank) {}
	compare("V", law.volts, byVoltage, func(by float64) []float64 {
		return loss(law.model, dt, func(b *device.Bank) { floats.AddConst(by*law.volts, b.Voltage) })
	})
	compare("dt", dt, []float64{byDt}, func(by float64) []float64 {
		return []float64{floats.Sum(loss(law.model, dt*(1+by), unchanged))}
	})
	for k, got := range p.ByState {
		compare("a state", 0.1, got, func(by float64) []float64 {
			return loss(law.model, dt, func(b *device.Bank) { floats.AddConst(by*0.1, b.State[k]) })
		})
	}
	for k, q := range parameters {
		compare(q.Key, q.Value, p.ByParameter[k], func(by float64) []float64 {
			return loss(with(t, law.model, q.Key, q.Value*(1+by)), dt, unchanged)
		})
	}
}

// At 0 V a fresh memdiode's rates are 0, so the time to its next kink is infinite.
func TestThePullbackOfAnIdleJunctionIsFinite(t *testing.T) {
	for name, law := range smoothCases() {
		p, _ := device.NewPullback(1, nil, law.model)
		byVoltage := device.Array(1)
		for _, by := range p.ByState {
			by[0] = 1
		}
		byDt := p.PullStep(0.1, byVoltage)
		if sum := byDt + byVoltage[0] + floats.Sum(slices.Concat(p.ByState...)); math.IsNaN(sum - sum) {
			t.Errorf("%s: the derivatives are %g, %g and %v", name, byDt, byVoltage, p.ByState)
		}
	}
}

func TestOnlySwitchesJump(t *testing.T) {
	for _, name := range device.Names() {
		if model, _ := device.New(name); model.Law().Jumps != (name == "binary" || name == "quantised") {
			t.Errorf("%s: Jumps is %v", name, model.Law().Jumps)
		}
	}
}

// An out-of-date kernel is not run, so that only speed would suffer.
func TestEveryKernelIsGeneratedAndGivesItsProgramsBits(t *testing.T) {
	for _, name := range device.Names() {
		model, _ := device.New(name)
		_, _ = device.NewPullback(1, nil, model) // two have none
		if _, err := device.NewSeries(model); err != nil {
			t.Fatal(err)
		}
	}
	_, _ = device.NewPullback(1, device.BalanceKeys(), &device.RateBalance{})
	for _, f := range expr.AllFused() {
		if !f.Generated() {
			t.Errorf("%s has no kernel; run go generate ./internal/simd/junction", f.Name)
		}
	}
	simdtest.Each(t, func(t *testing.T) {
		for _, f := range expr.AllFused() {
			compareWithInterpreter(t, f)
		}
	})
}

func compareWithInterpreter(t *testing.T, f *expr.Fused) {
	const count, dt = 150, 0.01 // more than two blocks
	inputs, outputs := f.Size()
	r, m := random.Stream(1, f.Name), f.NewInterpreter()
	copy(m.Inputs, expr.Columns(inputs))
	copy(m.Outputs, expr.Columns(outputs))
	table := junction.Table{Values: device.Array(inputs * expr.Chunk), Stride: inputs * device.Group}
	for k, column := range m.Inputs {
		for i := range column {
			span := f.Input(k)
			if column[i] = min(max(r.NormFloat64(), span.Low), span.High); k == f.Columns {
				column[i] = dt
			} else if k > f.Columns {
				table.Values[i/device.Group*table.Stride+(k-f.Columns-1)*device.Group+i%device.Group] = column[i]
			}
		}
	}
	m.Run(count)
	got := expr.Columns(outputs)
	if !f.RunFused(table, slices.Concat(m.Inputs[:f.Columns], got), count, dt) {
		return // a long program has no portable kernel
	}
	for k, want := range m.Outputs {
		if !floats.Same(got[k][:count], want[:count]) {
			t.Errorf("%s: output %d is %v, and %v when interpreted", f.Name, k, got[k][:4], want[:4])
		}
	}
}
