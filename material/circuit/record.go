package circuit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.org/materio/internal/alloc"
)

// finishRow writes the outputs of the row just solved, while the junctions still have their old states.
func (c *Circuit) finishRow() {
	b, first, power := &c.block, c.done*len(c.drive), 0.0
	for i, current := range c.current {
		power += c.voltage(i) * current
	}
	if notFinite(power) {
		c.failSolve(errNotFinite(c))
	}
	if c.broken != nil {
		return
	}
	for i, current := range c.current {
		if b.Voltage != nil {
			b.Voltage[first+i] = c.voltage(i)
		}
		if b.Current != nil {
			b.Current[first+i] = current
		}
	}
	c.supplied += power * c.engine.dt
	for _, i := range c.engine.padded {
		c.padBefore[i] = c.voltage(i)
	}
	if c.framed < len(b.Frames) && b.Frames[c.framed] == c.done {
		c.writeFrame(b, c.framed)
		c.framed++
	}
	if c.path.nodes == nil && c.detectPath() {
		if c.path.row, c.path.time = c.row, c.now(); b.AtPath != nil {
			c.writeFrame(new(b.AtPath(c.done)), 0)
		}
	}
	if len(c.switchOn.waiting) > 0 {
		c.noteSwitches()
	}
	if c.design.FailureCurrent > 0 {
		c.breakOverloaded()
	}
	c.done++
	c.row++
}

func (c *Circuit) writeFrame(b *Block, frame int) {
	e := c.engine
	first := frame * len(e.junctions)
	if b.NodeVoltage != nil {
		c.gather(b.NodeVoltage[frame*len(e.nodeAt):], e.potential, e.nodeAt)
	}
	if b.State != nil {
		c.gather(b.State[first:], e.bank.State[0], e.junctions)
	}
	if b.Conductance != nil {
		c.gather(b.Conductance[first:], e.bank.Conductance, e.junctions)
		if e.gains.gain != nil && !e.bank.Law.Linear() { // a linear law's conductances include the gains
			for j, edge := range e.junctions {
				b.Conductance[first+j] *= e.gains.gain[c.at(edge)]
			}
		}
	}
	if b.JunctionCurrent != nil {
		e.spare = alloc.Resize(e.spare, len(e.bank.Voltage))
		for edge := range int32(e.plan.Graph.Edges()) { // in the engine's order, which suits the cache
			e.spare[c.at(edge)] = c.branchCurrent(edge)
		}
		c.gather(b.JunctionCurrent[first:], e.spare, e.junctions)
	}
	if b.On != nil {
		c.writeOn(b.On[first:])
	}
}

func (c *Circuit) writeOn(into []float64) {
	for j, edge := range c.engine.junctions {
		into[j] = indicator(c.engine.on(c.at(edge)))
	}
}

func (c *Circuit) branchCurrent(edge int32) float64 {
	e, at := c.engine, c.at(edge)
	current := e.matrix[at] * (e.potential[c.at(e.plan.Graph.A[edge])] - e.potential[c.at(e.plan.Graph.B[edge])])
	if e.offset != nil {
		current += e.offset[at]
	}
	return current
}

// on reports whether the junction at an index of the engine's arrays is on and has not failed.
func (e *engine) on(at int) bool {
	return e.bank.On(at) && (e.gains.intact == nil || e.gains.intact[at] == 1)
}

// switchRecorder keeps the first row in which each junction was on.
type switchRecorder struct {
	rows    []int64
	times   []float64 // on the drives' clock; an adaptive step may put them after the next row
	waiting []int32   // the junctions that have not been on yet
}

// resetSwitchRecorder starts recording switch-on rows, from those already known, which may be nil.
func (c *Circuit) resetSwitchRecorder(rows []int64) {
	if !c.design.SwitchOn {
		return
	}
	count := len(c.engine.junctions)
	c.switchOn = switchRecorder{rows: make([]int64, count), times: make([]float64, count)}
	for j := range c.switchOn.rows {
		if len(rows) > 0 && rows[j] != none {
			c.switchOn.rows[j], c.switchOn.times[j] = rows[j], float64(rows[j]-int64(c.epoch))*c.design.Dt
		} else {
			c.switchOn.rows[j] = none
			c.switchOn.waiting = append(c.switchOn.waiting, int32(j))
		}
	}
}

func (c *Circuit) noteSwitches() {
	e, still := c.engine, c.switchOn.waiting[:0]
	for _, j := range c.switchOn.waiting {
		if e.on(c.at(e.junctions[j])) {
			c.switchOn.rows[j], c.switchOn.times[j] = int64(c.row), c.now()
		} else {
			still = append(still, j)
		}
	}
	c.switchOn.waiting = still
}

// RecordSwitchOn starts to record, afresh, when each junction is first on, as [Design.SwitchOn] does from the start.
func (c *Circuit) RecordSwitchOn() {
	c.design.SwitchOn = true
	c.restartSwitchRecorder()
}

// restartSwitchRecorder also looks through what is left of an adaptive step, for the switches and for the first path.
func (c *Circuit) restartSwitchRecorder() {
	c.resetSwitchRecorder(nil)
	if s := c.stepper; s != nil && c.broken == nil && s.Count > 0 {
		s.noteCrossings(s.within(c.now()))
	}
}

// SwitchOnRows returns the first row in which each junction was on, or −1. It is nil unless [Design.SwitchOn] is set.
func (c *Circuit) SwitchOnRows() []int {
	var rows []int
	for _, row := range c.switchOn.rows {
		if row > int64(c.row) {
			row = none
		}
		rows = append(rows, int(row))
	}
	return rows
}

// SwitchOnTimes is like [Circuit.SwitchOnRows], in s on the clock of [Circuit.Play], and with NaN for never.
func (c *Circuit) SwitchOnTimes() []float64 {
	times := slices.Clone(c.switchOn.times)
	for j, row := range c.SwitchOnRows() {
		if row == none {
			times[j] = math.NaN()
		}
	}
	return times
}

// forgetAfter drops the records of the part of an adaptive step that is cut off.
func (c *Circuit) forgetAfter(now float64) {
	if c.path.nodes == nil || c.path.time > now {
		c.path.reset()
	}
	for j, row := range c.switchOn.rows {
		if row != none && c.switchOn.times[j] > now {
			c.switchOn.rows[j], c.switchOn.waiting = none, append(c.switchOn.waiting, int32(j))
		}
	}
}

// shiftRecords follows a change of the drives' clock.
func (c *Circuit) shiftRecords(by float64) {
	c.path.time += by
	floats.AddConst(by, c.switchOn.times)
}
