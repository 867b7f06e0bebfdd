// Package slot lays out the table of coefficients that the junction kernels read.
package slot

// Group is how many junctions share a block of the table. Coefficient k of junction i is at

//	table[i/Group*stride + k*Group + i%Group]

// so a stride of 0 gives every group the same block, and one kernel serves equal and unequal junctions alike.
const Group = 16

// Block is how many entries a register of the interpreter holds.
const Block = 2 * Group

// The coefficients of the kernels that serve a circuit, which differ only from lane to lane.
const (
	CircuitCapacitor = iota // C/dt
	CircuitActive           // positive where Newton's method goes on
	CircuitRefresh          // positive where it also updates the slopes
	CircuitMismatch         // output: the largest difference between a current and its tangent
	CircuitLargest          // output: the largest current along the tangents
	CircuitSlots
)
