package junction

import (
	"cmp"
	"slices"

	"example.org/materio/internal/simd"
)

// Incidence lists the edges at each node, so that [Inflows] for one lane can be gathered rather than scattered. That is
// three times as fast while the currents fit in the cache.
//
// The layout is sliced ELLPACK (Kreutzer et al., SIAM J. Sci. Comput. 36, C401, 2014): nodes of like degree share a
// slice, each of whose rows holds one entering edge of each node, and then one leaving edge of each.
type Incidence struct {
	place []int32 // of each node in the slices
	rows  []int32 // in each slice
	edges []int32
}

const (
	sliceNodes       = 8
	maxGatheredEdges = 1 << 16
)

// NewIncidence lists the edges from a to b at the first so many nodes. Short lists are filled up with the edge zero,
// whose current must be 0. It returns nil where scattering is the faster way.
func NewIncidence(nodes int, a, b []int32, zero int32) *Incidence {
	if !simd.Vectors() || len(a) > maxGatheredEdges {
		return nil
	}
	ends, degree, order := [2][]int32{b, a}, make([][2]int32, nodes), make([]int32, nodes)
	each := func(visit func(side int, node, edge int32)) {
		for side, nodesAtEnd := range ends {
			for edge, node := range nodesAtEnd {
				if int(node) < nodes {
					visit(side, node, int32(edge))
				}
			}
		}
	}
	each(func(side int, node, _ int32) { degree[node][side]++ })
	rowsOf := func(node int32) int32 { return max(degree[node][0], degree[node][1]) }
	for node := range order {
		order[node] = int32(node)
	}
	slices.SortStableFunc(order, func(v, w int32) int { return cmp.Compare(rowsOf(w), rowsOf(v)) })

	in, first, size := &Incidence{place: make([]int32, nodes)}, make([]int32, nodes), int32(0)
	for slice := range slices.Chunk(order, sliceNodes) {
		for k, node := range slice {
			in.place[node], first[node] = int32(len(in.rows)*sliceNodes+k), size+int32(k)
		}
		in.rows, size = append(in.rows, rowsOf(slice[0])), size+2*sliceNodes*rowsOf(slice[0])
	}
	in.edges = slices.Repeat([]int32{zero}, int(size))
	each(func(side int, node, edge int32) {
		degree[node][side]--
		in.edges[first[node]+(2*degree[node][side]+int32(side))*sliceNodes] = edge
	})
	return in
}

// Inflows sets the inflow of each listed node. scratch must have room for as many values, rounded up to a group.
func (in *Incidence) Inflows(inflow, current, scratch []float64) {
	scratch = scratch[:len(in.rows)*sliceNodes]
	gatherInflowsVector(scratch, current, in.rows, in.edges)
	for node, place := range in.place {
		inflow[node] = scratch[place]
	}
}
