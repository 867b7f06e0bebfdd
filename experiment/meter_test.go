package experiment_test

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"example.org/materio/experiment"
	"example.org/materio/fault"
)

// A resistor of 1 kΩ, between flawed meters.
const metered = `
dt = 1e-3
network = { crossbar = [1, 1] }
junction = { model = "rate-balance", kp0 = 0, g_min = 1e-3 }
electrode = [
  { name = "a", wires = [0], drive = { shape = "constant", offset = 2, gain = 0 } },
  { name = "b", wires = [1] },
]
meter = [
  { name = "a_current", offset = 1e-4, noise = 3e-6, relative_noise = 2e-3, noise_time = 2e-3 },
  { name = "b_current", noise = 1e-6, noise_time = 2e-3, correlation = { "a_*" = -0.6 } },
]
`

func TestMetersAddOffsetsAndCorrelatedNoise(t *testing.T) {
	dir, _ := store(t, resolve(t, metered, "steps=20000"), 1)
	var current [2][]float64
	for at, x := range traced(t, dir, "electrode_current") {
		current[at%2] = append(current[at%2], x)
	}
	a, b := current[0], current[1]
	for name, pair := range map[string][2]float64{
		"offset":      {(stat.Mean(a, nil) - 2e-3) / 1e-4, 1},
		"deviation":   {stat.StdDev(a, nil) / 5e-6, 1},
		"memory":      {stat.Correlation(a[1:], a[:len(a)-1], nil), math.Exp(-0.5)},
		"correlation": {stat.Correlation(a, b, nil), -0.6},
		"voltage":     {stat.StdDev(traced(t, dir, "electrode_voltage"), nil), 1},
	} {
		if !(math.Abs(pair[0]-pair[1]) < 0.03) {
			t.Errorf("%s: %g, want %g", name, pair[0], pair[1])
		}
	}
}

// If samples that start from one snapshot shared their noise, it would cost a classifier nothing.
func TestMeterNoiseIsFreshForEverySampleOfATask(t *testing.T) {
	starter, _ := experiment.FindStarter("patterns")
	settings := []string{"task.examples=48", "task.flip=0", `meter=[{ name = "*_voltage", noise = 10 }]`}
	score := taskSummary(t, 1, string(starter.Text), settings...).Get("classify_score").(float64)
	again := taskSummary(t, 2, string(starter.Text), settings...).Get("classify_score")
	if score > 0.6 || again != score {
		t.Errorf("scores of %g and %v", score, again)
	}
}

func TestImpossibleMetersAreRefused(t *testing.T) {
	for setting, want := range map[string]string{
		`meter=[{ name = "c_current" }]`:                          "matches nothing",
		`meter=[{ name = "*" }, { name = "a_current" }]`:          "keep one",
		`meter=[{ name = "*", correlation = { "*" = -0.9 } }]`:    "nearer to 0",
		`meter=[{ name = "*", correlation = { a_current = 2 } }]`: "from -1 to 1",
		`meter.a_current.correlation.b_current=0.5`:               "given as both",
	} {
		_, err := resolve(t, metered, "steps=2", setting).Run(t.Context(), experiment.RunOptions{})
		if !fault.IsInput(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", setting, err)
		}
	}
}

func TestTrainingTakesOverTheMetersNoise(t *testing.T) {
	starter, _ := experiment.FindStarter("train-narma10")
	document, err := experiment.Parse(starter.Text, "test.toml", ".")
	if err == nil {
		document, err = document.Set("readout.noise=3e-6",
			`meter=[{ name = "*_current", noise = 4e-6 }, { name = "*_voltage", noise = 1 }]`)
	}
	if err != nil {
		t.Fatal(err)
	}
	training, err := document.Training(1)
	if err != nil || math.Abs(training.Noise.Absolute-5e-6) > 1e-12 {
		t.Fatalf("%+v, %v", training.Noise, err)
	}
}
