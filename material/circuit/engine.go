package circuit

import (
	"slices"

	"example.org/materio/internal/pool"
	"example.org/materio/internal/simd/junction"
	"example.org/materio/internal/simd/junction/slot"
	"example.org/materio/material/device"
)

// engine solves 1 or Lanes circuits, and takes their fixed steps; an adaptive circuit has an engine of its own.
// Its arrays follow the plan's numbering, with index = item·lanes + lane.
//
// The bank has a junction on every edge, so that the solver can read its conductances in place. The junctions on the
// edges of resistors see 0 V, and their conductance is overwritten.
type engine struct {
	*Analysis
	lanes   int
	dt      float64
	members []*Circuit // one for each lane; spare lanes hold circuits that are never driven
	solver  linearSolver
	bank    *device.Bank
	parts   []part
	perLane junction.Table

	// In the linear system, a branch carries the current matrix·V + offset: its junction's tangent·V + intercept, plus
	// its capacitor's current. Arrays that would be equal share their memory; arrays of zeros are nil unless a kernel
	// reads them.
	tangent, intercept     []float64
	matrix, offset         []float64
	before                 []float64 // the voltages of the last row, if there are capacitors
	potential, shifted     []float64
	injected, injection    []float64 // the currents into the nodes, or nil for none; and the room for them
	hasCurrentSource       bool
	hasCompliance, canFail bool // some source has a compliance; some junctions can fail

	workers *pool.Pool
	task    func(*engine, *part) // what the thread pool does to each part
	job     func(int)            // doJob, bound once, as binding allocates

	newton          newton
	newtonTolerance float64
	gains           gains
	spare           []float64 // scratch for SetStates and writeFrame
}

// part is a range of edges whose data fit in the L1 cache.
type part struct {
	device.Junctions
	first int // its place in the engine's arrays
	a, b  []int32
	fixed []int32
}

const (
	partSize        = 64 * device.Group
	partsForOneCore = 32 // below this, waking a thread costs more than it saves
	partsInOneJob   = 8  // handed out at a time
)

func newEngine(a *Analysis, designs []Design, lanes, threads int, solver linearSolver) *engine {
	e := &engine{Analysis: a, lanes: lanes, solver: solver, workers: pool.New(threads), dt: designs[0].Dt,
		newtonTolerance: exactNewton}
	e.job = e.doJob
	e.perLane.Values = device.Array(slot.CircuitSlots * slot.Group)
	e.potential = device.Array(a.plan.Graph.Nodes * lanes)
	for lane := range lanes {
		d, width := designs[min(lane, len(designs)-1)], len(a.terminals)
		if lane >= len(designs) {
			d.Imperfections, d.SwitchOn = Imperfections{}, false
		}
		e.members = append(e.members, &Circuit{design: d, engine: e, lane: lane,
			drive: make([]float64, width), current: make([]float64, width),
			limited: make([]int8, width), cancelled: make([]bool, width)})
	}
	e.fillBank()
	e.cutParts()
	e.allocateSystem(&designs[0])
	e.allocateGains()
	for _, c := range e.members {
		e.setLane(slot.CircuitCapacitor, c.lane, c.design.Capacitance/e.dt)
		c.pads = pads{1 / e.dt, make([]float64, len(a.terminals))}
		c.resetSwitches()
		c.ClearRecords()
		if c.design.Adaptive() && c.broken == nil {
			c.stepper = newStepper(c)
		}
	}
	return e
}

// edgeArray returns an array with a value for each junction. A group of zeros follows its padding, for the incidence.
func (e *engine) edgeArray() []float64 {
	return device.Array(cap(e.bank.Voltage) + device.Group)[:len(e.bank.Voltage):cap(e.bank.Voltage)]
}

func (e *engine) fillBank() {
	size := e.plan.Graph.Edges() * e.lanes
	models := make([]device.Model, e.lanes)
	for lane, c := range e.members {
		models[lane] = c.design.Model
	}
	if !slices.ContainsFunc(e.members, func(c *Circuit) bool { return c.design.varies() }) {
		e.bank = device.NewBank(size, models...)
		return
	}
	e.bank = device.NewVariedBank(size, models...)
	for _, c := range e.members {
		c.broken = c.spreadParameters()
	}
	e.bank.Conduct()
}

func (e *engine) cutParts() {
	g, fixed, edges := e.plan.Graph, e.fixed, partSize/e.lanes
	for first := 0; first < g.Edges(); first += edges {
		end := min(first+edges, g.Edges())
		count, _ := slices.BinarySearch(fixed, int32(end))
		e.parts = append(e.parts, part{e.bank.Part(first*e.lanes, end*e.lanes),
			first * e.lanes, g.A[first:end], g.B[first:end], fixed[:count]})
		fixed = fixed[count:]
	}
}

func (e *engine) allocateSystem(d *Design) {
	if e.tangent = e.bank.Conductance; d.Adaptive() || !e.bank.Law.Linear() {
		e.tangent, e.intercept = e.edgeArray(), e.edgeArray()
	}
	if !e.bank.Law.Linear() {
		e.newton = newton{e.edgeArray(), e.edgeArray(), e.edgeArray()}
	}
	e.matrix, e.offset = e.tangent, e.intercept
	if d.Capacitance > 0 {
		e.matrix, e.offset, e.before = e.edgeArray(), e.edgeArray(), e.edgeArray()
	}
	e.canFail = slices.ContainsFunc(e.members, func(c *Circuit) bool { return c.design.FailureCurrent > 0 })
	if e.intercept == nil && (e.canFail || e.before != nil) {
		e.intercept = e.edgeArray()
	}
	e.hasCompliance = slices.ContainsFunc(d.Electrodes, Electrode.hasCompliance)
	e.hasCurrentSource = slices.ContainsFunc(d.Electrodes, func(x Electrode) bool { return x.Kind == Current })
	if e.offset != nil || e.hasCompliance || e.hasCurrentSource || len(e.padded) > 0 {
		e.injection = device.Array(len(e.potential))
	}
	e.injected = e.injection
	e.shifted = device.Array(len(e.potential))
}

func (e *engine) setLane(k, lane int, x float64) {
	for i := lane; i < slot.Group; i += e.lanes {
		e.perLane.Values[k*slot.Group+i] = x
	}
}

// run steps until a member has finished its block or failed.
func (e *engine) run() {
	for e.step() {
	}
}

// step simulates one row, and reports whether every member that was busy has another row left.
func (e *engine) step() (more bool) {
	for _, c := range e.members {
		c.loadDrive()
	}
	if e.gains.gain != nil {
		e.applyGains()
	}
	copy(e.before, e.bank.Voltage)
	if e.bank.Law.Linear() {
		e.solveLinear(false)
	} else {
		e.solveNewton()
	}
	if e.canFail {
		e.findLargestCurrents()
	}
	more = true
	for _, c := range e.members {
		if c.done*len(c.drive) < len(c.block.Drive) {
			c.finishRow()
			more = more && c.busy()
		}
	}
	e.eachPart((*engine).advance)
	return more
}

func (e *engine) eachPart(do func(*engine, *part)) {
	if len(e.parts) < partsForOneCore {
		for i := range e.parts {
			do(e, &e.parts[i])
		}
		return
	}
	e.task = do
	e.workers.Run((len(e.parts)+partsInOneJob-1)/partsInOneJob, e.job)
}

func (e *engine) doJob(job int) {
	for i := job * partsInOneJob; i < min((job+1)*partsInOneJob, len(e.parts)); i++ {
		e.task(e, &e.parts[i])
	}
}

// findVoltages sets the voltage across each junction from the potentials.
func (e *engine) findVoltages(p *part) {
	junction.Drops(p.Voltage, e.potential, p.a, p.b, e.lanes)
	for _, edge := range p.fixed {
		clear(e.bank.Voltage[int(edge)*e.lanes:][:e.lanes])
	}
}

func (e *engine) advance(p *part) {
	law := &e.bank.Law
	if law.Current == nil { // Newton's method has found them already
		e.findVoltages(p)
	}
	law.Advance(&p.Junctions, e.dt)
	law.Conduct(&p.Junctions)
}
