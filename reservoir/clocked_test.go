package reservoir_test

import (
	"slices"
	"testing"

	"example.org/materio/reservoir"
)

// integrator's two states are the sums of its two inputs so far.
type integrator [2]float64

func (*integrator) Inputs() int                 { return 2 }
func (*integrator) States() int                 { return 2 }
func (s *integrator) Snapshot() ([]byte, error) { return []byte{byte(s[0]), byte(s[1])}, nil }

func (s *integrator) Restore(snapshot []byte) error {
	*s = integrator{float64(snapshot[0]), float64(snapshot[1])}
	return nil
}

func (s *integrator) Step(inputs, states []float64) error {
	for i, x := range inputs {
		s[i%2] += x
		states[i] = s[i%2]
	}
	return nil
}

func TestAClockSortsTheReadingsOfPhasesAndKeepsItsPlace(t *testing.T) {
	phased, err := reservoir.Phased(new(integrator), 1, []reservoir.Phase{
		{Steps: 3, Bias: []reservoir.Cycle{{1, 0}, nil}, Gain: [][]reservoir.Cycle{{nil, {2}}}, Read: []int{1}},
		{Steps: 1, Bias: []reservoir.Cycle{{10}, nil}, Read: []int{0}},
	})
	if err != nil {
		t.Fatal(err)
	}
	r, _ := reservoir.Clocked(phased, 2)
	got := make([]float64, 15)
	_ = r.Step([]float64{1}, got[:5])
	snapshot, _ := r.Snapshot()
	_ = r.Step([]float64{9}, got[5:10])
	_ = r.Restore(snapshot)
	_ = r.Step([]float64{2, 0}, got[5:])
	if want := []float64{6, 13, 0, 0, 0, 0, 0, 18, 23, 1, 18, 36, 0, 0, 0}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAPhaseRoundsItsSumToTheResolution(t *testing.T) {
	phase := reservoir.Phase{Bias: []reservoir.Cycle{{1}, {1}}, Gain: [][]reservoir.Cycle{{{2}, {2}}},
		Resolution: []reservoir.Cycle{{0.25}, nil}}
	drive := make([]float64, 2)
	if phase.Drive(0, []float64{-0.71875}, drive); !slices.Equal(drive, []float64{-0.5, -0.4375}) {
		t.Errorf("got %v", drive)
	}
}
