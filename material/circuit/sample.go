package circuit

import (
	"math"
	"slices"

	"example.org/materio/internal/simd/junction/slot"
	"example.org/materio/signal"
)

// fitReadings finds the Newton form of each reading's polynomial, in the fraction of the step in hand. A constant
// reading stays exactly constant in that form.
func (s *stepper) fitReadings() {
	count := s.Count
	if s.stale || s.switchesLimits() { // the step ends at a corner
		count = 2
	}
	nodes := s.nodes()
	before, earlier := nodes[2]/s.Length, nodes[3]/s.Length
	s.knot = before
	inverse := [...]float64{1 / -before, 1 / (1 - before), 1 / (before - earlier), 1 / -earlier, 1 / (1 - earlier)}
	y0, y1, y2, y3 := s.points[0].reading, s.points[1].reading, s.points[2].reading, s.points[3].reading
	for i := range s.reading {
		form := [maxPoints]float64{y1[i], y0[i] - y1[i]}
		if count > 2 {
			slope := (y1[i] - y2[i]) * inverse[0]
			if form[2] = (form[1] - slope) * inverse[1]; count > 3 {
				form[3] = (form[2] - (slope-(y2[i]-y3[i])*inverse[2])*inverse[3]) * inverse[4]
			}
		}
		s.reading[i] = form
	}
	if count < maxPoints {
		s.knot = 0
	}
}

// readInto sets into to the readings from first on, times scale, at a time within the step in hand.
func (s *stepper) readInto(into []float64, first int, at, scale float64) {
	if at == s.Length {
		for i, x := range s.points[0].reading[first:][:len(into)] {
			into[i] = scale*x + 0 // never −0
		}
		return
	}
	a := at / s.Length
	b := a * (a - 1)
	c := b * (a - s.knot)
	forms := s.reading[first:][:len(into)]
	for i := range into {
		form := &forms[i]
		into[i] = scale*(form[0]+a*form[1]+(b*form[2]+c*form[3])) + 0
	}
}

// energy returns the energy dissipated in the first part of the step in hand, by Gauss's three-point rule.
func (s *stepper) energy(length float64) (sum float64) {
	const offset = 0.3872983346207417 // √15/10
	var power [1]float64
	if length == 0 {
		return 0
	}
	for _, n := range [...]node{{0.5 - offset, 5.0 / 18}, {0.5, 8.0 / 18}, {0.5 + offset, 5.0 / 18}} {
		scale := s.scale(n.at * length)
		s.readInto(power[:], len(s.reading)-1, n.at*length, scale*scale)
		sum += n.weight * length * power[0]
	}
	return sum
}

// writeRow writes the outputs of the row at the given time.
func (s *stepper) writeRow(now float64) {
	c, b, at := s.c, &s.c.block, s.within(now)
	s.writeElectrodes(b.Voltage, b.Current, c.done, at)
	if c.framed < len(b.Frames) && b.Frames[c.framed] == c.done {
		s.writeFrame(b, c.framed, at)
		c.framed++
	}
	if b.AtPath != nil && c.path.row == c.row {
		frame := b.AtPath(c.done)
		s.writeFrame(&frame, 0, at)
	}
}

func (s *stepper) writeEnd(at float64, row int) {
	end := &s.c.block.AtEnd
	if s.writeElectrodes(end.Voltage, end.Current, row, at); end.NodeVoltage != nil {
		s.writeWires(end.NodeVoltage, row, at)
	}
}

// writeElectrodes writes one row of the tables that are not nil.
func (s *stepper) writeElectrodes(voltage, current []float64, row int, at float64) {
	width, scale := len(s.terminals), s.scale(at)
	if voltage != nil {
		voltage = voltage[row*width:][:width]
		s.readInto(voltage, 0, at, scale)
	}
	if current != nil {
		current = current[row*width:][:width]
		s.readInto(current, width, at, scale)
	}
	if !s.perUnit {
		s.imposeDrives(voltage, current, at)
	}
}

// imposeDrives replaces the interpolated values of the sources with their exact ones.
func (s *stepper) imposeDrives(voltage, current []float64, at float64) {
	for _, i := range s.driven {
		switch t := &s.terminals[i]; {
		case t.kind == Current && current != nil && !s.c.floating[i]:
			exact := s.drive(i, at)
			if to := s.c.balance[i]; to != none && s.points[0].limited[to] == 0 {
				current[to] -= exact - current[i]
			}
			current[i] = exact
		case t.kind == Voltage && voltage != nil && s.holdsDrive(i, at):
			voltage[i] = s.drive(i, at)
		}
	}
}

// holdsDrive reports whether a voltage source's wires are at its drive, at a time within the step in hand.
func (s *stepper) holdsDrive(electrode int, at float64) bool {
	return !s.c.floating[electrode] && s.ohmsAt(electrode, at) == 0 && s.points[0].limited[electrode] == 0 &&
		(s.Length == 0 || s.points[1].limited[electrode] == 0)
}

func (s *stepper) writeWires(table []float64, row int, at float64) {
	s.combine(s.shifted, s.weightsAt(at, 0, s.scale(at)), potentialOf)
	for _, i := range s.driven {
		if t := &s.terminals[i]; t.kind == Voltage && s.holdsDrive(i, at) {
			s.shifted[t.node] = s.drive(i, at)
		}
	}
	s.c.gather(table[row*len(s.nodeAt):], s.shifted, s.nodeAt)
}

// writeFrame writes the wires' and junctions' values at a time within the step in hand.
func (s *stepper) writeFrame(b *Block, frame int, at float64) {
	if b.NodeVoltage != nil {
		s.writeWires(b.NodeVoltage, frame, at)
	}
	if b.State == nil && b.Conductance == nil && b.JunctionCurrent == nil && b.On == nil {
		return
	}
	c, first, now := s.c, frame*len(s.junctions), s.statesAt(at)
	if b.State != nil {
		c.gather(b.State[first:], now.x[0], s.junctions)
	}
	if b.Conductance != nil {
		c.gather(b.Conductance[first:], now.g, s.junctions)
	}
	if b.JunctionCurrent != nil {
		c.gather(b.JunctionCurrent[first:], s.junctionCurrents(now, s.weightsAt(at, 0, s.scale(at))), s.junctions)
	}
	if b.On != nil {
		s.load(now)
		c.writeOn(b.On[first:])
	}
}

// junctionCurrents returns, in scratch space, the currents with the given states and weights of the points.
func (s *stepper) junctionCurrents(now *states, w weights) []float64 {
	if s.before != nil {
		s.combine(s.bank.Voltage, w, func(p *point) []float64 { return p.current })
		return s.bank.Voltage
	}
	return s.currentsAt(now, w)
}

// currentsAt is junctionCurrents without the currents of capacitors.
func (s *stepper) currentsAt(now *states, w weights) []float64 {
	values := s.bank.Voltage
	if s.combine(values, w, dropOf); !s.bank.Law.Linear() {
		s.load(now)
		s.eachPart((*engine).evaluate)
		return s.newton.current
	}
	for edge := range values {
		values[edge] *= now.g[edge]
	}
	return values
}

// observe puts the states and the junctions' voltages at the next row into the bank, and those of the pads into the
// circuit.
func (s *stepper) observe() {
	at := s.within(s.c.now())
	s.load(s.statesAt(at))
	s.combine(s.bank.Voltage, s.weightsAt(at, 0, s.scale(at)), dropOf)
	s.combinePads(s.c.padBefore, s.weightsAt(at, 0, 1))
}

// watch samples the conductances at times that do not depend on the rows.
type watch struct {
	from, interval float64
	seen           int
	see            func(conductance []float64)
	values         []float64
}

// Watch makes an adaptive circuit call see with the junctions' conductances at the time of its next row, and at every
// interval after it. see must not keep the slice. A nil see ends the watch, and so does [Circuit.Restore].
//
// resolution is the least relative change between two samples that matters. The tolerance is tightened meanwhile, so
// that the errors of steps stay below it.
func (c *Circuit) Watch(interval, resolution float64, see func(conductance []float64)) {
	const share = 0.05 // the tolerance bounds a mean over the junctions, and a few have most of the error
	if s := c.stepper; s != nil {
		s.setTolerance(math.Inf(1))
		if s.watch = nil; see != nil && interval > 0 {
			s.setTolerance(share * resolution)
			s.watch = &watch{from: c.now(), interval: interval, see: see, values: make([]float64, len(s.junctions))}
		}
	}
}

// tick gives the watch its samples before the given time, which is within the step in hand.
func (s *stepper) tick(until float64) {
	for w := s.watch; w != nil; w.seen++ {
		t := w.from + float64(w.seen)*w.interval
		if reached(t, until) {
			return
		}
		s.c.gather(w.values, s.statesAt(s.within(t)).g, s.junctions)
		w.see(w.values)
	}
}

// noteCrossings finds the junctions that are on, and the path that exists, at the end of the step in hand for the first
// time. It dates them by bisection, no earlier than the given time within the step.
func (s *stepper) noteCrossings(from float64) {
	c := s.c
	if c.path.nodes != nil && len(c.switchOn.waiting) == 0 {
		return
	}
	s.load(s.statesAt(s.Length))
	c.switchOn.waiting = slices.DeleteFunc(c.switchOn.waiting, func(j int32) bool {
		on := s.on(int(s.junctions[j]))
		if on {
			c.switchOn.times[j] = s.switchOnTime(int(s.junctions[j]), from)
			c.switchOn.rows[j] = int64(c.rowAt(c.switchOn.times[j]))
		}
		return on
	})
	if c.path.nodes != nil || !c.detectPath() {
		return
	}
	search := func(at float64) bool {
		s.load(s.statesAt(at))
		c.path.reset()
		return c.detectPath()
	}
	at := s.earliest(from, search)
	search(at)
	c.path.time = s.Origin + (s.Elapsed + at)
	c.path.row = c.rowAt(c.path.time)
}

// earliest returns the time, from the given one on, at which a condition that holds at the end of the step begins.
func (s *stepper) earliest(from float64, holds func(at float64) bool) float64 {
	if from == s.Length || holds(from) {
		return from
	}
	to := s.Length
	for to-from > s.Length*s.tolerance/100 {
		if middle := (from + to) / 2; holds(middle) {
			to = middle
		} else {
			from = middle
		}
	}
	return to
}

// switchOnTime follows only the group of junctions that holds the given one. It leaves the bank as it is.
func (s *stepper) switchOnTime(edge int, from float64) float64 {
	first := edge / slot.Group * slot.Group
	own := partScratch{view: s.bank.Part(first, first+slot.Group), table: s.scratch[0].table}
	r := span{&own, first, first + slot.Group}
	level := &s.bank.Conductance[edge]
	if s.bank.Law.OnByState {
		level = &s.bank.State[0][edge]
	}
	defer func(kept float64) { *level = kept }(*level)
	at := s.earliest(from, func(at float64) bool {
		s.move(r, &s.other, &s.start, s.pathTo(s.work.correct[:0], at))
		s.bank.Law.Conduct(&r.view)
		if *level = s.other.g[edge]; s.bank.Law.OnByState {
			*level = s.other.x[0][edge]
		}
		return s.on(edge)
	})
	return s.Origin + (s.Elapsed + at)
}

// rowAt returns the first row at or after a time on the drives' clock.
func (c *Circuit) rowAt(t float64) int {
	return c.epoch + int(math.Ceil(min(t/c.design.Dt*(1-signal.Rounding), 1<<62)))
}
