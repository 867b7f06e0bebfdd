// Command kernels generates the junction kernels, and those of the built-in laws from their text. go generate runs it
// in internal/simd/junction.
package main

import (
	"log"
	"os"

	"example.org/materio/internal/expr"
	"example.org/materio/internal/simd/junction/gen"
	"example.org/materio/material/device"
)

func main() {
	gen.Junction()
	if err := os.Chdir("../fused"); err != nil {
		log.Fatal(err)
	}
	gen.Fused(builtInPrograms())
}

// builtInPrograms compiles all that the built-in laws ask to have fused.
func builtInPrograms() []*expr.Fused {
	for _, name := range device.Names() {
		model, _ := device.New(name)
		if _, err := device.NewSeries(model); err != nil {
			log.Fatal(err)
		}
		if _, err := device.NewPullback(1, nil, model); err != nil && !model.Law().Jumps {
			log.Fatal(err)
		}
	}
	if _, err := device.NewPullback(1, device.BalanceKeys(), &device.RateBalance{}); err != nil {
		log.Fatal(err)
	}
	return expr.AllFused()
}
