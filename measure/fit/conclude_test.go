package fit_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"example.org/materio/material/device"
	"example.org/materio/measure/fit"
)

// switched records a dynamic memdiode that sets at the voltages of one sign, from the closed form of its state.
func switched(polarity float64, rows int, voltage func(row int) float64) (r fit.Recording) {
	const dt = 0.05
	x := 0.0
	for row := range rows {
		v := polarity * voltage(row)
		r.Time, r.Voltage = append(r.Time, float64(row)*dt), append(r.Voltage, voltage(row))
		r.Current = append(r.Current, polarity*(2e-6+198e-6*x)*2*math.Sinh((3-x)*v/2))
		if v >= 0 {
			x = 1 - (1-x)*math.Exp(-dt*math.Exp(12*(v-0.8)))
		} else {
			x *= math.Exp(-dt * math.Exp(10*(-v-0.7)))
		}
	}
	return r
}

func sine(row int) float64 { return 1.5 * math.Sin(2*math.Pi*float64(row)/100) }

func fitDiode(t *testing.T, r fit.Recording) *fit.Result {
	return must(fit.Fit(t.Context(),
		fit.Problem{Model: must(device.New("dynamic-memdiode")), Recordings: []fit.Recording{r}}))
}

// Both polarities fit these exactly. Noise may favour the wrong one, through gamma.
func TestThePolaritySaysWhichVoltageSets(t *testing.T) {
	for _, polarity := range []float64{1, -1} {
		got := fit.Values(fitDiode(t, switched(polarity, 200, sine)).Model)
		if got["polarity"] != polarity || math.Abs(got["i_on"]/2e-4-1) > 0.01 {
			t.Errorf("polarity %g gives %v", polarity, got)
		}
	}
}

func TestAValueThatCannotBeToldFromItsBoundIsOnIt(t *testing.T) {
	for seed := range 4 {
		for _, e := range fitDiode(t, noisy(switched(1, 200, sine), 0, 0.01, seed)).Estimates { // x0 is truly 0
			if e.Determined && min(e.Value-e.Low, e.High-e.Value) < e.Uncertainty {
				t.Errorf("%+v", e)
			}
		}
	}
}

// With gamma = 0, a longer tau0 and lower thresholds give exactly the same rates.
func TestNoiseDoesNotDetermineAThreshold(t *testing.T) {
	r := noisy(switched(1, 200, sine), 0, 0.01, 1)
	for _, e := range must(fit.Fit(t.Context(), fit.Problem{Recordings: []fit.Recording{r}})).Estimates {
		if e.Determined && slices.Contains([]string{"gamma", "tau0", "v_set", "v_reset"}, e.Key) {
			t.Errorf("%+v", e)
		}
	}
}

func TestAResistorDeterminesNoSwitching(t *testing.T) {
	r := switched(1, 100, sine)
	for row, v := range r.Voltage {
		r.Current[row] = v / 4700
	}
	result := must(fit.Fit(t.Context(), fit.Problem{Recordings: []fit.Recording{noisy(r, 0, 0.001, 1)}}))
	notes := strings.Join(result.Warnings, " ")
	if !strings.Contains(notes, "plain resistor of 4699") && !strings.Contains(notes, "plain resistor of 4700") ||
		slices.ContainsFunc(result.Estimates, func(e fit.Estimate) bool { return e.Determined }) {
		t.Error(notes, result.Estimates)
	}
}

func TestCyclesMayBeginOnAPulse(t *testing.T) {
	r := switched(1, 3*24, func(row int) float64 { return []float64{1, 0.1, -1, 0.1}[row/6%4] })
	result := must(fit.Fit(t.Context(),
		fit.Problem{Model: must(device.New("drift")), Recordings: []fit.Recording{r}, Starts: 1}))
	if c := result.Curves[0].Cycles; c == nil || c.Count != 3 {
		t.Errorf("the cycles are %+v", c)
	}
}
