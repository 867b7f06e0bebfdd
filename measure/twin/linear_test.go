package twin

import (
	"math"
	"testing"

	"example.org/materio/random"
)

func sine(row int) float64 { return math.Sin(float64(row) / 5) }

func TestSlowMeterIsNotTakenForSwitching(t *testing.T) {
	shown := 0.0
	r, err := Fit(t.Context(), twoTerminal(1500, sine,
		func(v float64) float64 {
			shown += 0.6 * (v - shown)
			return shown
		}), Options{Iterations: 50})
	if err != nil {
		t.Fatal(err)
	}
	if r.Switching.Nonlinear {
		t.Errorf("%+v", r.Switching)
	}
}

// Every response to a short train of pulses is also that of some linear filter.
func TestRegularPulsesLeaveSwitchingUndecided(t *testing.T) {
	state := 0.0
	r, err := Fit(t.Context(), twoTerminal(1000, func(k int) float64 { return []float64{1, 1, 0.1, 0.1, 0.1}[k%5] },
		func(v float64) float64 {
			state += 0.1 * (v*v - state)
			return (1 + 3*state) * v
		}), Options{Iterations: 50})
	if err != nil {
		t.Fatal(err)
	}
	if !r.Switching.Undecided || r.Switching.Found || r.Twin.Current > r.WithoutSwitching.Current/2 {
		t.Errorf("%+v, and an error of %g against %g", r.Switching, r.Twin.Current, r.WithoutSwitching.Current)
	}
}

// Two branches, each a resistor and a capacitor in series, lie beside a resistor. No electrode shows their potentials.
func TestCapacitorsOnInnerNodesAreFound(t *testing.T) {
	var charged [2]float64
	recording := twoTerminal(400, sine, func(v float64) float64 {
		current := v
		for i, tau := range []float64{1.5, 7} { // in rows; the meter is read halfway through one
			left := math.Exp(-0.5 / tau)
			current += 2 * (v - charged[i]) * left
			charged[i] = v + (charged[i]-v)*left*left
		}
		return current
	})
	r, err := Fit(t.Context(), recording, Options{Iterations: 50})
	if err != nil {
		t.Fatal(err)
	}
	if r.Switching.Nonlinear || r.Twin.Current > 0.01 {
		t.Errorf("%+v, and an error of %g", r.Switching, r.Twin.Current)
	}
}

func TestGapsSpoilNeitherTheFitsNorTheNoise(t *testing.T) {
	rng := random.Stream(1, "gaps")
	recording := twoTerminal(1000, func(int) float64 { return 2*rng.Float64() - 1 },
		func(v float64) float64 { return v })
	for k := range recording.Time {
		if rng.Float64() < 0.4 {
			recording.Electrodes[0].Current[k] = math.NaN()
		}
	}
	r, err := Fit(t.Context(), recording, Options{})
	if err != nil {
		t.Fatal(err)
	}
	floor := 1e-6 / (1e-3 / math.Sqrt(3)) // the white noise, over the current's deviation
	if max(r.Twin.Current, r.LinearFilter.Current, r.EchoState.Current) > 1.5*floor || r.Meters[0].NoiseTime > 0 {
		t.Errorf("errors %g, %g and %g against %g, and %+v",
			r.Twin.Current, r.LinearFilter.Current, r.EchoState.Current, floor, r.Meters[0])
	}
}
