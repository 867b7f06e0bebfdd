package circuit_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"example.org/materio/material/circuit"
	"example.org/materio/material/device"
	"example.org/materio/random"
	"example.org/materio/signal"
)

func oneState(conductance, rate string) *device.Equations {
	return &device.Equations{Conductance: conductance,
		States: map[string]device.State{"x": {Rate: rate, Range: []any{0, 1}}}}
}

// Behind a resistor, a junction whose state grows above 1 V and shrinks below it keeps its own voltage at 1 V.
func TestAFastJunctionClampsItsVoltage(t *testing.T) {
	const rows, ohms = 1000, 1e3
	for _, speed := range []string{"1e6", "1e9", "1e12"} {
		d := twoTerminal(chain(1), oneState("1e-4 + 1e-2*x", speed+"*(V - 1)"), 0, 1)
		d.Electrodes[0].Resistance = ohms
		c := playing(t, d, signal.Scaled{Shape: sine(1, 1), Gain: 1, Offset: 3})
		got, want := firstColumn(record(t, c, idle(c, rows)).Current, 2), make([]float64, rows)
		for row := range want {
			want[row] = (2 + math.Sin(2*math.Pi*float64(row)*c.Design().Dt)) / ohms
		}
		near(t, "current at "+speed, got[1:], want[1:], 1e-3)
		if c.Factorisations() > 100_000 { // other steps would need about as many as the speed
			t.Errorf("%d factorisations at a speed of %s", c.Factorisations(), speed)
		}
	}
}

// States that relax in nanoseconds are at their equilibrium in every row. Together with Kirchhoff's law, which an exact
// solve checks, that fixes the answer.
func TestVeryFastStatesFollowTheirEquilibrium(t *testing.T) {
	const rows, threshold, width = 100, 0.2, 0.03
	rate := fmt.Sprintf("(sigmoid((abs(V) - %g)/%g) - x)/1e-9", threshold, width)
	for seed := range seeds(3) {
		d := twoTerminal(randomGraph(random.Stream(seed, "network"), 30, 70, 8), oneState("1e-6 + 1e-4*x", rate), 0, 29)
		c := playing(t, d, sine(2, 10))
		b := record(t, c, idle(c, rows))
		var got, want []float64
		for row := 1; row < rows; row++ {
			conductance, drive := rowOf(b.Conductance, row, rows), rowOf(b.Voltage, row, rows)
			potential := rowOf(b.NodeVoltage, row, rows)
			for edge, a := range d.Graph.A {
				volts := math.Abs(potential[a] - potential[d.Graph.B[edge]])
				got = append(got, conductance[edge])
				want = append(want, 1e-6+1e-4/(1+math.Exp((threshold-volts)/width)))
			}
			if row%10 == 3 {
				_, current := exactSolve(d, conductance, drive)
				near(t, "current", rowOf(b.Current, row, rows), current, 2e-3)
			}
		}
		const maxFactorisations = 30_000 // steps of a few nanoseconds would take 1e7
		if err := relativeError(got, want); !(err < 1e-3) || c.Factorisations() > maxFactorisations {
			t.Errorf("seed %d: conductances are off by %.2g, after %d factorisations", seed, err, c.Factorisations())
		}
	}
}

// fastBalance relaxes a hundred times in a row, which fine fixed steps can still resolve.
func fastBalance(seed uint64) circuit.Design {
	d := randomDesign(seed, "rate-balance")
	m := device.Default[device.RateBalance]()
	m.Kp0, m.Kd0, m.EtaP, m.EtaD, m.GMin, m.GMax = 300, 3e4, 4, 1, 1e-6, 1e-4
	d.Model = m
	return d
}

func TestStiffStepsReachTheLimitOfFixedOnes(t *testing.T) {
	for seed := range seeds(3) {
		d := fastBalance(seed)
		d.Electrodes[0].Compliance = 2e-5 * float64(seed%2)
		drive := waves(d, 12, 1)
		want, energy := extrapolated(t, d, drive)
		c := build(t, adaptive(d))
		if err := relativeError(record(t, c, drive).Current, want); !(err <= 2e-3) {
			t.Errorf("seed %d: the currents are off by %.2g", seed, err)
		}
		near(t, "energy", []float64{c.Energy()}, []float64{energy}, 2e-3)
	}
}

func TestBlocksAndSnapshotsChangeNoBitOfStiffSteps(t *testing.T) {
	d := network(2, "rate-balance")
	d.Model = fastBalance(0).Model
	drive := slices.Concat(held(20, 1, 0), held(30, 0.2, 0))
	whole := playing(t, d, sine(3, 4))
	want := record(t, whole, drive).Current
	var got []float64
	c := playing(t, d, sine(3, 4))
	for block := range slices.Chunk(drive, 2*3) {
		got = append(got, record(t, c, block).Current...)
		snapshot, err := c.Snapshot()
		c = build(t, adaptive(d))
		must(t, errors.Join(err, c.Restore(snapshot)))
		play(t, c, sine(3, 4))
	}
	if !slices.Equal(got, want) {
		t.Error("the broken run differs")
	}
	if whole.Factorisations() > 1500 { // stability would limit other steps to about a hundred in each row
		t.Errorf("%d factorisations", whole.Factorisations())
	}
}

// At these voltages the rates pass 1e80/s, so a jump of the drive switches junctions on at once. No conductance can
// leave the law's range, and the run must agree with one at a tighter tolerance.
func TestJumpsOfTheDriveOnSteepLaws(t *testing.T) {
	for _, steepness := range []float64{60, 100, 190, 1000} {
		for seed := range seeds(3) {
			m := device.Default[device.RateBalance]()
			m.EtaP = steepness
			d := adaptive(network(seed, "rate-balance"))
			d.Model = m
			var drive []float64
			for r := random.Stream(seed, "drive"); len(drive) < 2*60; {
				drive = append(drive, held(2, 10*r.Float64()-5, 0)...)
			}
			got := record(t, build(t, d), drive).Current
			d.Tolerance = 1e-4
			if err := relativeError(got, record(t, build(t, d), drive).Current); !(err < 2e-3) {
				t.Errorf("eta_p %g, seed %d: the currents are off by %.2g", steepness, seed, err)
			}
		}
	}
}

// A rate can be so large that no step resolves it. Each pulse then sets the junction at its edge.
func TestAnInstantMoveIsAJump(t *testing.T) {
	const ohms = 1e3
	d := twoTerminal(chain(1), oneState("1e-4 + 1e-2*x", "1e40*exp(600)*max(V - 0.1, 0)*(1 - x)"), 0, 1)
	d.Electrodes[0].Resistance = ohms
	got := record(t, build(t, adaptive(d)), held(3, 5, 0)).Current
	near(t, "current", firstColumn(got, 2)[1:], held(2, 5/(ohms+1/(1e-4+1e-2))), 1e-6)
}

// A jump of the drive divides evenly between the capacitors of two junctions in series, and switches both on at once.
// That draws no more than the current of two junctions that are on, so none fails.
func TestCapacitorsHoldTheirVoltageWhileJunctionsSwitch(t *testing.T) {
	for _, steepness := range []float64{20, 60, 140, 400} {
		m := device.Default[device.RateBalance]()
		m.EtaP, m.GMin = steepness, 1e-7
		d := adaptive(twoTerminal(chain(2), m, 0, 2))
		d.Capacitance, d.FailureCurrent = 1e-10, 1.01*3*m.GMax
		c := build(t, d)
		near(t, "current", firstColumn(record(t, c, held(3, 6, 0)).Current, 2)[1:], held(2, 3*m.GMax), 1e-3)
		if len(c.Failures()) > 0 {
			t.Errorf("eta_p %g: failures %v", steepness, c.Failures())
		}
	}
}

// The fast state follows the slow one, which decays at 3/s whatever happens. Any perturbation soon does the same.
func TestThePerturbationOfStiffStepsDecaysWithTheSlowState(t *testing.T) {
	d := network(1, "rate-balance")
	m := oneState("1e-6 + 1e-4*x*(1 + w)", "(sigmoid((abs(V) - 0.2)/0.03) - x)/1e-7")
	m.States["w"] = device.State{Rate: "-3*w", Start: 0.9, Range: []any{0, 1}}
	d.Model = m
	c := playing(t, d, signal.Constant{Value: 1})
	var logGrowth, time float64
	c.Perturb(1, func(s circuit.Separation) {
		if s.From > 0.01 {
			logGrowth, time = logGrowth+math.Log(s.Growth), time+s.To-s.From
		}
	})
	record(t, c, idle(c, 1000))
	near(t, "exponent", []float64{logGrowth / time}, []float64{-3}, 0.01)
	if c.Factorisations() > 30_000 { // steps of the fast state's time constant would take 1e7
		t.Errorf("%d factorisations", c.Factorisations())
	}
}
