// Package fused holds the kernels of the built-in junction laws. The command tools/kernels compiles each law's
// text with package expr, and emits each of the programs as one kernel.
//
// A kernel reads its coefficients as package slot lays them out, and may continue to the end of the last group.
package fused

func choose(condition bool, yes, no float64) float64 {
	if condition {
		return yes
	}
	return no
}
