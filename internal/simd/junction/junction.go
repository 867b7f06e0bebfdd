// Package junction holds the vector kernels that run over a circuit's junctions, and those that interpret typed
// equations. The generator describes each once, and emits its portable and vector forms.
//
// A kernel processes as many junctions as its first array holds, and may continue to the end of the last [slot.Group],
// so every array needs that much capacity. A junction's result never depends on its index or on other junctions.
package junction

//go:generate go run ../../../tools/kernels

// Table holds the junctions' coefficients, as package slot lays them out.
type Table struct {
	Values []float64
	Stride int
}

func choose(condition bool, yes, no float64) float64 {
	if condition {
		return yes
	}
	return no
}
