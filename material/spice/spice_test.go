package spice_test

import (
	"bytes"
	"context"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"example.org/materio/fault"
	"example.org/materio/graph"
	"example.org/materio/material/circuit"
	"example.org/materio/material/device"
	"example.org/materio/material/nanowire"
	"example.org/materio/material/rig"
	"example.org/materio/material/spice"
	"example.org/materio/signal"
)

const rows = 600

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func sine(amplitude, frequency float64) signal.Shape {
	return signal.Sine{Wave: signal.Wave{Amplitude: amplitude, Frequency: frequency}}
}

// between puts a source on node 0 and a ground on node 1.
func between(model string, g graph.Graph) circuit.Design {
	return circuit.Design{Graph: g, Model: must(device.New(model)), Dt: 1e-3, Seed: 3, Electrodes: []circuit.Electrode{
		{Name: "source", Nodes: []int32{0}, Kind: circuit.Voltage}, {Name: "drain", Nodes: []int32{1}}}}
}

func single() graph.Graph { return graph.Graph{Nodes: 2, A: []int32{0}, B: []int32{1}} }

// bridge is Wheatstone's, with junctions that face both ways. Each one more costs ngspice as much again.
func bridge() graph.Graph {
	return graph.Graph{Nodes: 4, A: []int32{0, 3, 2, 2, 3}, B: []int32{2, 0, 3, 1, 1}}
}

// untidy is the bridge with a doubled junction, a dead end (node 4), an island (nodes 5 and 6) and a loose node.
func untidy() graph.Graph {
	return graph.Graph{Nodes: 8, A: append(bridge().A, 4, 5, 0), B: append(bridge().B, 2, 6, 2)}
}

func wired(d circuit.Design, drives ...signal.Shape) *rig.Rig {
	return must(rig.New(must(circuit.New(d)), rig.Wiring{Drives: drives}))
}

// simulate returns ngspice's table without its header.
func simulate(t *testing.T, r *rig.Rig, rows int) []float64 {
	if _, err := exec.LookPath("ngspice"); err != nil || testing.Short() {
		t.Skip("needs ngspice, and a full run of the tests")
	}
	var text bytes.Buffer
	if err := spice.Write(&text, r, rows); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, "ngspice", "-b", "circuit.cir")
	command.Dir = t.TempDir()
	if err := os.WriteFile(filepath.Join(command.Dir, "circuit.cir"), text.Bytes(), 0o666); err != nil {
		t.Fatal(err)
	}
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output[max(0, len(output)-1500):])
	}
	_, table, _ := strings.Cut(string(must(os.ReadFile(filepath.Join(command.Dir, spice.ResultFile)))), "\n")
	var values []float64
	for _, field := range strings.Fields(table) {
		values = append(values, must(strconv.ParseFloat(field, 64)))
	}
	return values
}

// agree requires every electrode's voltage and current to match to 1% in root mean square.
func agree(t *testing.T, rows int, d circuit.Design, drives ...signal.Shape) {
	t.Helper()
	r, width := wired(d, drives...), len(d.Electrodes)
	theirs := simulate(t, r, rows)
	if len(theirs) != rows*(1+2*width) {
		t.Fatalf("ngspice wrote %d values for %d rows", len(theirs), rows)
	}
	ours := [2][]float64{make([]float64, rows*width), make([]float64, rows*width)}
	if err := r.Run(rows, nil, circuit.Block{Voltage: ours[0], Current: ours[1]}); err != nil {
		t.Fatal(err)
	}
	worst := 0.0
	for column := range 2 * width {
		miss, size := 0.0, 0.0
		for row := range rows {
			value := ours[column%2][row*width+column/2]
			miss, size = math.Hypot(miss, theirs[row*(1+2*width)+1+column]-value), math.Hypot(size, value)
		}
		if worst = max(worst, miss/(size+1e-10)); !(miss <= 0.01*size+1e-12) {
			t.Errorf("the %s of electrode %d differs by %.3g of %.3g",
				[]string{"voltage", "current"}[column%2], column/2, miss, size)
		}
	}
	t.Logf("differs by %.2g %%", 100*worst)
}

// amplitudes take each model through the whole of its range.
var amplitudes = map[string]float64{"tunnelling": 2, "binary": 2, "quantised": 3,
	"rate-balance": 0.5, "drift": 5, "memdiode": 4, "dynamic-memdiode": 1.8, "yakopcic": 0.2,
	"stanford": 1.6, "vteam": 0.6}

func TestEveryModelAlone(t *testing.T) {
	for _, model := range device.Names() {
		t.Run(model, func(t *testing.T) { agree(t, rows, between(model, single()), sine(amplitudes[model], 1.7)) })
	}
}

func TestJumpsThatFallOnRows(t *testing.T) {
	for _, model := range []string{"yakopcic", "stanford", "vteam"} {
		t.Run(model, func(t *testing.T) {
			agree(t, rows, between(model, single()),
				signal.Square{Wave: signal.Wave{Amplitude: 1.5, Frequency: 5}, Duty: 0.5})
		})
	}
}

// The default device starts to set at 1.3919 V.
func TestNothingCreepsJustBelowAThreshold(t *testing.T) {
	agree(t, rows, between("stanford", single()),
		signal.Square{Wave: signal.Wave{Amplitude: 1.391, Frequency: 5}, Duty: 0.5})
}

func TestAWideRangeThatIsCrossedWithinARow(t *testing.T) {
	d := between("vteam", single())
	d.Model.(*device.VTEAM).ROff, d.Dt = 1e8, 0.5
	agree(t, rows, d, signal.Square{Wave: signal.Wave{Amplitude: 1.4, Frequency: 0.05}, Duty: 0.5})
}

func TestEveryModelInANetwork(t *testing.T) {
	for _, model := range device.Names() {
		t.Run(model, func(t *testing.T) {
			d := between(model, bridge())
			if model == "stanford" { // it switches in nanoseconds; see TestARaceAfterAJumpIsRefused
				agree(t, rows, d, sine(2*amplitudes[model], 1.7))
				return
			}
			steps := rows
			if !d.Adaptive() { // such a circuit holds its voltages for a row, so it nears ngspice only as dt shrinks
				d.Dt, steps = 1e-4, 10*rows
			}
			agree(t, steps, d,
				signal.Square{Wave: signal.Wave{Amplitude: 2 * amplitudes[model], Frequency: 1.7}, Duty: 0.5})
		})
	}
}

func TestEveryKindOfElectrode(t *testing.T) {
	d := between("memdiode", untidy())
	d.Spread = map[string]float64{"g_max": 0.3, "w0": 0.3}
	d.Electrodes[0].Resistance, d.Electrodes[0].Compliance, d.Electrodes[1].Resistance = 1e4, 3e-5, 5e3
	d.Electrodes = append(d.Electrodes, circuit.Electrode{Nodes: []int32{4}, Kind: circuit.Current, Resistance: 1e3},
		circuit.Electrode{Nodes: []int32{3}, Kind: circuit.Probe},
		circuit.Electrode{Nodes: []int32{7}, Kind: circuit.Probe})
	agree(t, rows, d, sine(6, 1.7), nil, sine(5e-6, 4))
}

func TestCapacitors(t *testing.T) {
	d := between("memdiode", bridge())
	d.Capacitance = 3e-7
	agree(t, rows, d, sine(4, 1.7))
	d.Graph = untidy()
	agree(t, rows/3, d, signal.Pulses{Amplitude: 3, Width: 0.05, Period: 0.1234})
	agree(t, rows/6, d, signal.Scaled{Shape: sine(4, 1.7), Offset: 1}) // only its start is new
}

func TestDrivesBetweenTheRows(t *testing.T) {
	d := between("tunnelling", untidy())
	agree(t, rows/3, d, signal.Pulses{Amplitude: 40, Width: 1e-4, Period: 0.0101, Delay: 3e-4})
	agree(t, rows/2, d, signal.Scaled{Offset: 0.1, Shape: signal.Sequence{Repeat: true, Parts: []signal.Part{
		{Shape: sine(5, 3), Duration: 0.1234}, {Shape: signal.Triangle{}, Duration: 0.07}}}})
}

func TestOneSidedCompliance(t *testing.T) {
	d := between("memdiode", bridge())
	d.Electrodes[0].Compliance, d.Electrodes[0].ReverseCompliance = 1e-5, math.Inf(1)
	agree(t, rows, d, sine(6, 1.7))
}

func TestFixedStepsHoldEachRow(t *testing.T) {
	d := between("rate-balance", single())
	d.Stepping = circuit.Fixed
	agree(t, rows, d, sine(0.5, 1.7))
}

func TestCrossbarWithLineResistance(t *testing.T) {
	lines := must(must(nanowire.Crossbar(3, 3)).WithResistance(5e3))
	d := between("memdiode", lines.Junctions)
	d.Resistors, d.Ohms, d.Electrodes[1].Nodes = lines.Segments, lines.Ohms, []int32{4, 5}
	agree(t, rows/2, d, signal.Pulses{Amplitude: 5, Width: 0.1, Period: 0.15})
}

func TestNamesStayText(t *testing.T) {
	d := between("drift", single())
	d.Electrodes[0].Name = "µ\nRshort e0 0 1\r\n.end {x} $ ; \\\\"
	agree(t, 50, d, sine(1, 10))
}

type ownModel struct{ device.Drift }

func TestRefusals(t *testing.T) {
	for word, change := range map[string]func(*circuit.Design){
		"noise":           func(d *circuit.Design) { d.Noise = 0.1 },
		"failure_current": func(d *circuit.Design) { d.FailureCurrent = 1 },
		"no SPICE form":   func(d *circuit.Design) { d.Model = &ownModel{*device.Default[device.Drift]()} },
	} {
		d := between("drift", single())
		change(&d)
		if err := spice.Write(new(bytes.Buffer), wired(d, sine(1, 1)), rows); !fault.IsInput(err) ||
			!strings.Contains(err.Error(), word) {
			t.Errorf("%s gives %v", word, err)
		}
	}
}

func (m *ownModel) Law() device.Law {
	law := m.Drift.Law()
	law.Netlist = device.Netlist{}
	return law
}

func TestPadsWithACapacitanceToGround(t *testing.T) {
	d := between("rate-balance", untidy())
	d.Electrodes[0].Capacitance = 1e-5
	d.Electrodes[1].Resistance, d.Electrodes[1].Capacitance = 500, 3e-5
	d.Electrodes = append(d.Electrodes, circuit.Electrode{Nodes: []int32{4}, Kind: circuit.Probe, Capacitance: 2e-5})
	agree(t, rows, d, sine(1.5, 5))
}

func TestASwitchMatrixIsRefused(t *testing.T) {
	d := between("rate-balance", bridge())
	d.Electrodes[1].Switched = true
	if err := spice.Write(new(bytes.Buffer), wired(d, sine(1, 5)), rows); err == nil ||
		!strings.Contains(err.Error(), "switch matrix") {
		t.Errorf("got %v", err)
	}
}
