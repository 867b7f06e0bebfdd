package device_test

import (
	"math"
	"testing"

	"example.org/materio/internal/simd/simdtest"
	"example.org/materio/material/device"
	"example.org/materio/random"
)

// plainLaw is a compact model written out from its paper, with the parameters of model.
type plainLaw struct {
	model         device.Model
	volts, time   float64 // of the pulses that take it through its range
	current, rate func(x, v float64) float64
}

func plainLaws() map[string]plainLaw {
	diode, yakopcic := device.Default[device.DynamicMemdiode](), device.Default[device.Yakopcic]()
	diode.Beta, diode.Gamma, yakopcic.GOnN, yakopcic.BOffN = 0.7, 0.6, 0.1, 2
	stanford, vteam := device.Default[device.Stanford](), device.Default[device.VTEAM]()
	stanford.GammaReset, vteam.AlphaReset, vteam.VReset = 18, 1.5, 0.2
	extended := device.Default[device.Yakopcic]()
	extended.Leak, extended.Relaxation, extended.XRest = 1e-4, 300, 0.4
	extended.SteepnessP, extended.SteepnessN, extended.AlphaP, extended.AlphaN = 1.5, 0.7, 0, 0
	return map[string]plainLaw{
		"yakopcic with additions": {extended, 0.5, 1e-3, func(x, v float64) float64 {
			return (x*0.17+(1-x)*0.0017)*math.Sinh(0.05*v) + 1e-4*v
		}, func(x, v float64) float64 {
			if v >= 0 {
				return 4000*max(math.Exp(1.5*v)-math.Exp(1.5*0.16), 0)*min((1-x)/0.7, 1) + 300*(0.4-x)
			}
			return -4000*max(math.Exp(-0.7*v)-math.Exp(0.7*0.15), 0)*min(x/0.5, 1) + 300*(0.4-x)
		}},
		"dynamic-memdiode": {diode, 1.6, 0.5, func(x, v float64) float64 {
			return (2e-6 + 198e-6*x) * (math.Exp(0.7*(6-x)*v) - math.Exp(-0.3*(6-x)*v))
		}, func(x, v float64) float64 {
			if v >= 0 {
				return (1 - x) * math.Exp(15*(v-0.8))
			}
			return -x * math.Exp(4*math.Pow(x, 0.6)*(-v-1.3))
		}},
		"yakopcic": {yakopcic, 0.5, 1e-3, func(x, v float64) float64 {
			if v >= 0 {
				return (x*0.17 + (1-x)*0.0017) * math.Sinh(0.05*v)
			}
			return x*0.1*math.Sinh(0.05*v) + (1-x)*0.0017*math.Sinh(2*v)
		}, func(x, v float64) float64 {
			room, edge, alpha, threshold := 1-x, 0.7, 1.0, 0.16
			if v < 0 {
				room, edge, alpha, threshold = x, 0.5, 5, 0.15
			}
			return math.Copysign(4000*max(math.Exp(math.Abs(v))-math.Exp(threshold), 0), v) *
				min(math.Exp(alpha*(room-edge))*room/edge, 1)
		}},
		"stanford": {stanford, 1.45, 1e-5, func(x, v float64) float64 {
			return 1e-3 * math.Exp(-(1.7-1.5*x)/0.25) * math.Sinh(v/0.25)
		}, func(x, v float64) float64 {
			const kT = 1.380649e-23 * 298 / 1.602176634e-19
			gap := 1.7 - 1.5*x
			gamma := map[bool]float64{true: 16, false: 18}[v >= 0] - 0.8*gap*gap*gap
			if gamma*math.Abs(v)/12e-9 < 1.4e9 {
				return 0
			}
			return 10 * math.Exp(-0.6/kT) * math.Sinh(gamma*0.25*v/(12*kT)) / 1.5e-9
		}},
		"vteam": {vteam, 0.7, 2e-3, func(x, v float64) float64 { return v / (1e5 * math.Pow(0.01, x)) },
			func(x, v float64) float64 {
				return 100*math.Pow(max(v/0.3-1, 0), 3) - 100*math.Pow(max(-v/0.2-1, 0), 1.5)
			}},
	}
}

// follow integrates one state within [0, 1] by midpoint steps that move it by maxMove at most.
func follow(x, time, maxMove float64, rate func(x float64) float64) float64 {
	for left := time; left > 0; {
		speed := rate(x)
		if speed == 0 || speed > 0 && x > 1-1e-9 || speed < 0 && x < 1e-12 {
			break
		}
		h := min(left, time/500, min(maxMove, 1e-9+0.01*(1-x), 1e-9+0.01*x)/math.Abs(speed))
		x, left = min(max(x+h*rate(min(max(x+h*speed/2, 0), 1)), 0), 1), left-h
	}
	return x
}

func TestCompactModelsFollowTheirPlainLaws(t *testing.T) {
	const count = 40
	for name, law := range plainLaws() {
		r, moved := random.Stream(1, name), 0
		var start, voltage, want [count]float64
		for i := range count {
			start[i] = min(max(1.2*r.Float64()-0.1, 0), 1)
			voltage[i] = law.volts * (1 - 0.6*r.Float64()*r.Float64()) * float64(1-i%2*2)
			want[i] = follow(start[i], law.time, 2e-5, func(x float64) float64 { return law.rate(x, voltage[i]) })
			if math.Abs(want[i]-start[i]) > 0.05 {
				moved++
			}
		}
		if moved < count/4 {
			t.Errorf("%s: only %d junctions move", name, moved)
		}
		simdtest.Each(t, func(t *testing.T) {
			for _, polarity := range []float64{1, -1} {
				bank := device.NewBank(count, with(t, law.model, "polarity", polarity))
				for i := range count {
					bank.State[0][i], bank.Voltage[i] = start[i], polarity*voltage[i]
				}
				bank.Step(law.time)
				for i, current := range bank.Currents() {
					near(t, name+" state", bank.State[0][i], want[i], 3e-5)
					near(t, name+" current", polarity*current/law.current(bank.State[0][i], voltage[i]), 1, 1e-12)
				}
			}
		})
	}
}

func with(t *testing.T, model device.Model, key string, value float64) device.Model {
	t.Helper()
	p, err := device.Find(model, key)
	if err != nil {
		t.Fatal(err)
	}
	model = device.Clone(model)
	p.Set(model, value)
	return model
}

func TestOnlyThresholdsWithoutRelaxationAreDeadZones(t *testing.T) {
	relaxing := device.Default[device.VTEAM]()
	relaxing.Relaxation = 1
	typed := func(rate string) device.Model {
		return &device.Equations{Conductance: "1 + x", States: states{"x": {Rate: rate, Range: []any{0, 1}}}}
	}
	for want, models := range map[bool][]device.Model{
		true: {device.Default[device.VTEAM](), device.Default[device.Yakopcic](), typed("max(V - 1, 0)")},
		false: {relaxing, device.Default[device.Tunnelling](), device.Default[device.RateBalance](),
			device.Default[device.Memdiode](), device.Default[device.Drift](), device.Default[device.DynamicMemdiode](),
			typed("max(V - 1, 0) - x"), typed("V^3"), &device.Equations{Conductance: "1"}},
	} {
		for k, model := range models {
			if device.HasDeadZone(model) != want {
				t.Errorf("model %d, %s: want %v", k, model.Law().Name, want)
			}
		}
	}
}
