package junction

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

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

func TestGatheredInflowsEqualScatteredOnes(t *testing.T) {
	simdtest.Each(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(3, 1))
		for nodes := 1; nodes < 40 && simd.Vectors(); nodes++ {
			edges := rng.IntN(5 * nodes)
			current, a, b := make([]float64, edges+1), make([]int32, edges), make([]int32, edges)
			for e := range a { // whole numbers add up exactly, and the last two nodes are not listed
				current[e], a[e], b[e] = float64(rng.IntN(99)), int32(rng.IntN(nodes+2)), int32(rng.IntN(nodes+2))
			}
			got, want := make([]float64, nodes), make([]float64, nodes+2)
			Inflows(want, current, a, b, 1)
			NewIncidence(nodes, a, b, int32(edges)).Inflows(got, current, make([]float64, nodes+slot.Group))
			if !slices.Equal(got, want[:nodes]) {
				t.Fatalf("%d nodes: got %v, want %v", nodes, got, want[:nodes])
			}
		}
	})
}

// Every second junction doubles its conductance at 2 V. The others move their state, by at most 0.3.
func TestCompareSumsTheDifferences(t *testing.T) {
	twice := func(even, odd float64) []float64 { return slices.Repeat([]float64{even, odd}, slot.Group) }
	moved := twice(0, 0.1)
	moved[slot.Group+5] = -0.3
	squares := (slot.Group-1)*0.25 + 2.25 // of those that move, at a scale of 5
	want := []float64{slot.Group + squares, 12*slot.Group + 7*squares, 19 * slot.Group, 12 * slot.Group, 0.3}
	simdtest.Each(t, func(t *testing.T) {
		d := Compare(moved, twice(0, 0), twice(6, 7), twice(3, 7), twice(2, -1), 5)
		if got := []float64{d.Squares, d.Weighted, d.Power, d.Net, d.Move}; !floats.EqualApprox(got, want, 1e-13) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}
