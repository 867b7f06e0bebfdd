package junction

import "example.org/materio/internal/simd"

// Inflows takes the current of each edge e from the inflow of node a[e], and adds it to that of b[e]. The arrays are
// laid out as for [Drops].
func Inflows(inflow, current []float64, a, b []int32, lanes int) {
	done := len(a) &^ 1
	switch half := done / 2; {
	case lanes == 1: // as in the kernel, the halves take turns
		a2, b2, current2 := a[half:][:half], b[half:][:half], current[half:][:half]
		for e, flow := range current[:half] {
			inflow[a[e]] -= flow
			inflow[b[e]] += flow
			inflow[a2[e]] -= current2[e]
			inflow[b2[e]] += current2[e]
		}
	case simd.Vectors():
		inflowsLanesVector(current, inflow, a[:done], b)
	default:
		done = 0
	}
	for e := done; e < len(a); e++ {
		for lane, flow := range current[e*lanes:][:lanes] {
			inflow[int(a[e])*lanes+lane] -= flow
			inflow[int(b[e])*lanes+lane] += flow
		}
	}
}

// Archive is copy for memory that will not be read soon, and which must start on a cache line. It spares the caches,
// and saves reading the lines that it overwrites.
func Archive(to, from []float64) {
	done := 0
	if simd.Vectors() {
		done = len(from) &^ 7
		archiveVector(to[:done], from[:done])
	}
	copy(to[done:], from[done:])
}
