package junction

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"example.org/materio/internal/simd"
	"example.org/materio/internal/simd/junction/slot"
	"example.org/materio/internal/simd/simdtest"
)

// results calls a kernel on seeded numbers between 0.1 and 1.1, and returns its table and its arrays afterwards.
func results(kernel any, seed uint64) []float64 {
	const junctions, slots = 3 * slot.Group, 32
	rng := rand.New(rand.NewPCG(seed, 1))
	var arrays [][]float64
	draw := func(count int) []float64 {
		array := make([]float64, count)
		for i := range array {
			array[i] = 0.1 + rng.Float64()
		}
		arrays = append(arrays, array)
		return array
	}
	function := reflect.ValueOf(kernel)
	arguments := []reflect.Value{reflect.ValueOf(Table{draw(junctions * slots), slots * slot.Group})}
	for _, parameter := range slices.Collect(function.Type().Ins())[1:] {
		if parameter.Kind() == reflect.Slice {
			arguments = append(arguments, reflect.ValueOf(draw(junctions)))
		} else {
			arguments = append(arguments, reflect.ValueOf(0.1))
		}
	}
	function.Call(arguments)
	return slices.Concat(arrays...)
}

// This tests the back ends against plain Go.
func TestEveryKernelAgreesWithItsPortableForm(t *testing.T) {
	for name, kernel := range allKernels {
		for seed := range uint64(3) {
			var want []float64
			simdtest.With(simd.Portable, func() { want = results(kernel, seed) })
			simdtest.Each(t, func(t *testing.T) {
				for i, got := range results(kernel, seed) {
					if got != want[i] && !(math.Abs(got-want[i]) <= 1e-12*(1+math.Abs(want[i]))) {
						t.Fatalf("%s, seed %d: value %d is %v, not %v", name, seed, i, got, want[i])
					}
				}
			})
		}
	}
}

func TestDropsAreDifferencesOfPotentials(t *testing.T) {
	const nodes = 23
	simdtest.Each(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(2, 1))
		for edges := range 20 {
			for _, lanes := range []int{1, 8} {
				potential, a, b := make([]float64, nodes*lanes), make([]int32, edges), make([]int32, edges)
				for i := range potential {
					potential[i] = rng.NormFloat64()
				}
				var want []float64
				for e := range a {
					a[e], b[e] = rng.Int32N(nodes), rng.Int32N(nodes)
					for lane := range lanes {
						want = append(want, potential[int(a[e])*lanes+lane]-potential[int(b[e])*lanes+lane])
					}
				}
				got := make([]float64, len(want)+1) // the last must stay 0
				if Drops(got, potential, a, b, lanes); !slices.Equal(got, append(want, 0)) {
					t.Fatalf("%d edges of %d lanes: got %v, want %v", edges, lanes, got, want)
				}
			}
		}
	})
}
