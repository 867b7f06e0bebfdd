// Package slot lays out the table of coefficients that the junction kernels read and the device models fill.
package slot

// Group is how many junctions share a block of the table. Coefficient k of junction i is at

//	table[i/Group*stride + k*Group + i%Group]

// so a stride of 0 gives every group the same block, and one kernel serves equal and unequal junctions alike.
const Group = 16

// Block is how many entries a register of the interpreter holds.
const Block = 2 * Group

// The coefficients of the filament junctions.
const (
	FilamentSet      = iota // v_set
	FilamentNegative        // −v_set
	FilamentReset           // v_reset
	FilamentDecay
	FilamentMaximum
	FilamentCritical
	FilamentOff  // 1/r_off
	FilamentOn   // 1/r_on; for tunnelling, 1/K, where the tunnel resistance is K·t²·2^t
	TunnelSlope  // t = slope·(critical − |λ|)
	TunnelSeries // r_on/K
)

// The coefficients of the rate-balance junction.
const (
	BalanceKp = iota
	BalanceKd
	BalanceEtaP  // ηp/ln 2
	BalanceEtaD  // −ηd/ln 2
	BalanceLeast // g_min
	BalanceRange // g_max − g_min
)

// The coefficients of the drift junction.
const (
	DriftOn = iota // r_on
	DriftOff
	DriftK
	DriftLoss // 1/τ
)

// The coefficients of the memdiode.
const (
	DiodeR0 = iota
	DiodeC
	DiodeLossP // 1/τp
	DiodeLossM // 1/τm
	DiodeRu
	DiodeLossU // 1/τu
	DiodeThetaP
	DiodeThetaM // −θm
	DiodeKp
	DiodeKm
	DiodeIdleRate // a bound on the rates that do not grow with the voltage
	DiodeSettled  // the time after which x and u no longer move
	DiodeLeast    // g_min
	DiodeRange    // g_max − g_min
	DiodeB
	DiodeForward // 1/Vf
	DiodeReverse // −1/Vr
	DiodeScale   // Vread/d(Vread)
)

// The coefficients of the kernels that serve a circuit, which differ only from lane to lane.
const (
	CircuitCapacitor = iota // C/dt
	CircuitActive           // positive where Newton's method goes on
	CircuitRefresh          // positive where it also updates the slopes
	CircuitMismatch         // output: the largest difference between a current and its tangent
	CircuitLargest          // output: the largest current along the tangents
	CircuitSlots
)
