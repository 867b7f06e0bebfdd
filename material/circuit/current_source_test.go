package circuit_test

import (
	"testing"

	"example.org/materio/material/circuit"
	"example.org/materio/material/device"
	"example.org/materio/material/nanowire"
)

// Each half cycle forms paths anew, so errors in the times of switching add up. The reference is a far tighter run.
func TestAStrongAlternatingCurrentIsConvergedByDefault(t *testing.T) {
	for seed := range seeds(3) {
		wires, err := nanowire.Generate(nanowire.Recipe{Wires: 200, Degree: 9}, seed)
		must(t, err)
		sides, err := wires.Contacts(nanowire.Place{At: "left"}, nanowire.Place{At: "right"})
		must(t, err)
		d := circuit.Design{Graph: wires.Graph, Model: device.Default[device.Tunnelling](), Dt: 1e-3,
			Electrodes: []circuit.Electrode{{Nodes: sides[0], Kind: circuit.Current}, {Nodes: sides[1]}}}
		voltages := func(tolerance float64) []float64 {
			d.Tolerance = tolerance
			c := playing(t, d, sine(4e-5, 0.5))
			return record(t, c, idle(c, 4000)).Voltage
		}
		if err := relativeError(voltages(0), voltages(5e-5)); !(err <= 2e-3) {
			t.Errorf("seed %d: the voltages are off by %.2g", seed, err)
		}
	}
}
