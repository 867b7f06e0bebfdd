package junction

import (
	"math"

	"example.org/materio/internal/simd"
)

// Distance holds sums over junctions of the difference δ between two of their states: the larger of the relative change
// of the conductance, and the change of the state times a scale.
type Distance struct {
	Squares  float64 // Σδ²
	Weighted float64 // Σ power·δ²
	Power    float64 // Σ power, at the lower conductance
	Net      float64 // the change of Σ power
	Move     float64 // the largest change of a state
}

// Compare returns the distance between two states and their conductances, at the given voltages. The first array sets
// the length, which must be whole groups.
func Compare(state, otherState, conductance, otherConductance, voltage []float64, scale float64) (d Distance) {
	if simd.Vectors() {
		var moves [8]float64
		d.Squares, d.Weighted, d.Power, d.Net =
			compareVector(state, otherState, conductance, otherConductance, voltage, &moves, scale)
		var bits uint64 // of numbers that are not negative, so they compare alike
		for _, move := range moves {
			bits = max(bits, math.Float64bits(move))
		}
		d.Move = math.Float64frombits(bits)
		return d
	}
	for i, x := range state {
		move, change := math.Abs(x-otherState[i]), conductance[i]-otherConductance[i]
		lower, v2 := min(conductance[i], otherConductance[i]), voltage[i]*voltage[i]
		difference := max(move*scale, math.Abs(change)/lower)
		square := difference * difference
		d = Distance{d.Squares + square, d.Weighted + square*v2*lower, d.Power + v2*lower, d.Net + change*v2,
			max(d.Move, move)}
	}
	return d
}
