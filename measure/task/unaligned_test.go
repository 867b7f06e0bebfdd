//go:build amd64 || arm64

package task_test

import (
	"testing"
	"unsafe"

	"example.org/materio/measure/readout"
	"example.org/materio/measure/task"
)

// States that are mapped from a zip file may lie at any address, where gonum's assembly would crash.
func TestStatesNeedNoAlignment(t *testing.T) {
	for _, kind := range task.Kinds() {
		benchmark := kind.New()
		if kind.Simulated {
			continue
		}
		stimulus, err := benchmark.Stimulus(1)
		if err != nil || stimulus.Inputs.Width == 0 { // it takes the user's data
			stimulus = must(memory(1, 600).Stimulus(1))
			stimulus.Targets, stimulus.Classes = stimulus.Inputs, []string{"even", "odd"}
			for k := 0; k < 60 && kind.Classifies; k++ {
				stimulus.Sequences = append(stimulus.Sequences,
					task.Sequence{First: 10 * k, End: 10*k + 10, Class: k % 2})
			}
		}
		aligned := must(task.Record(t.Context(), network(9, stimulus.Inputs.Width), stimulus))
		if kind.Name == "gates" {
			aligned = aligned.Select([]int{0})
		}
		shifted, room := aligned, make([]byte, 8*len(aligned.States.Values)+8)
		shifted.States.Values = unsafe.Slice((*float64)(unsafe.Pointer(&room[3])), len(aligned.States.Values))
		copy(shifted.States.Values, aligned.States.Values)
		others := map[string][]string{
			"regression": {readout.MethodLeastSquares, readout.MethodOnline}, "xor": {readout.MethodLogistic},
		}
		for _, method := range append(others[kind.Name], readout.MethodAuto) {
			p := task.DefaultProtocol()
			p.Readout.Method, p.Threads = method, 1
			got, want := must(benchmark.Score(t.Context(), shifted, p)), must(benchmark.Score(t.Context(), aligned, p))
			if got.Score != want.Score {
				t.Errorf("%s by %s: %v at an odd address, and %v otherwise", kind.Name, method, got.Score, want.Score)
			}
		}
	}
}
