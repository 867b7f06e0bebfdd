package circuit

import (
	"math"
	"slices"

	"example.org/materio/material/device"
	"example.org/materio/signal"
)

// stepper advances one circuit by steps of any length, under error control. The wires' potentials follow a polynomial
// through the last few solutions, and the junctions are moved along it by their law's Advance.
//
// Rows only sample the step in hand, which may reach far past the end of a block. It assumes that the block's drives
// stay as they are, and is cut short if they change. So the steps depend neither on blocks nor on dt.
type stepper struct {
	*engine
	c *Circuit
	clock
	sources sources
	track         // the solution
	twin    *twin // a perturbed copy of it, or nil
	watch   *watch

	tolerance  float64
	rounding   []float64 // the widths for the law's AdvanceRounded, or nil
	scales     []float64 // of each state: about d ln G/d state
	perUnit    bool      // one source drives a linear circuit, so solutions are kept for a drive of 1
	capacitors bool
	design     digest // see [stepper.digest]; zero until it is needed

	// Of the step in hand:
	stale   bool    // its end must be solved anew, and the points before it forgotten
	crossed bool    // it crosses a jump of a conductance
	leap    float64 // how many times longer a step from a single point could be

	gain       float64 // if it is stiff; see [stepper.linearise]
	iterations int     // of Newton's method, if it is stiff

	reading [][maxPoints]float64 // the Newton form of each reading over that step
	knot    float64              // the third node of that form

	effort int // about how many junctions this block has stepped
	crawls int // the very short steps in this row, since the latest edge of the drives
	breaks int // jumps of a conductance that were crossed in this row

	lawFaults, faultRow int // the trials that the law has spoilt, and in which row

	other   states // scratch, as are the rest
	scratch []partScratch
	work    work
}

// clock is the stepper's place in time, and what it remembers about the lengths of steps. A snapshot stores it as is.
//
// Times are counted from the latest edge of the drives, since the steps after a jump can be far shorter than the
// rounding of the time itself.
type clock struct {
	Origin  float64 // on the drives' clock
	Elapsed float64 // from Origin to the start of the step in hand
	Length  float64 // of the step in hand; 0 if there is only the latest point
	To      float64 // the end of that step, on the drives' clock

	Count int64                  // how many of the track's points are valid
	Gaps  [maxPoints - 1]float64 // the times between them, latest first

	Next       float64    // the length to try next
	FirstSteps [2]float64 // the lengths that suited the last two jumps, earlier first: pulses rise and fall in turn
	Rejected   int64      // trials, in all
	Changes    [3]int64   // the last rows at which the block's drives changed, earliest first
	Kind       stiffness

	PeakDrive   float64
	PeakReading [2]float64 // the largest squared norms of the electrodes' voltages and currents

	Jumped, Cornered bool // the drives have a jump, or a corner, at the start of the next step
	Resting          bool // nothing drives the circuit
}

const (
	manyJunctions = 256
	firstStep     = 1e-3    // s; only a first guess
	longBlock     = 1 << 26 // an effort of about a second, after which a block is abandoned if the context is cancelled
)

func newStepper(c *Circuit) *stepper {
	e, driven := c.engine, 0
	s := &stepper{engine: e, c: c, capacitors: c.design.Capacitive(),
		scales: device.ErrorScales(c.design.Model), reading: make([][maxPoints]float64, 2*len(e.terminals)+1)}
	for _, t := range e.terminals {
		if t.kind.Driven() {
			driven++
		}
	}
	s.perUnit = driven == 1 && e.bank.Law.Linear() && !e.hasCompliance && !s.capacitors
	s.rounding = s.newRounding()
	s.sources = s.newSources()
	s.track, s.other, s.scratch = s.newTrack(), s.newStates(), newScratch(e)
	s.begin()
	return s
}

// setTolerance tightens the tolerance that is asked for as far as this circuit needs, and to at most the given limit.
func (s *stepper) setTolerance(limit float64) {
	s.tolerance = s.c.design.Tolerance
	// Among few junctions errors do not average out, and their estimates can vanish by chance. Steps are cheap there.
	s.tolerance *= min(1, math.Sqrt(float64(max(1, len(s.junctions)))/manyJunctions))
	switch {
	case s.hasCurrentSource:
		// A forced current makes the voltage largest while junctions switch, when errors of the states show most.
		s.tolerance /= 60
	case s.hasCompliance || s.c.design.FailureCurrent > 0:
		// So does a compliance, but the drive bounds that voltage. A failure is a jump, which a small error of its time
		// puts on the wrong side of a row or of another failure.
		s.tolerance /= 15
	case s.rounding == nil && device.HasDeadZone(s.c.design.Model):
		// Near a threshold, a small error of the voltage is a large one of the rate, and no state relaxes to forget it.
		// Where the rate jumps there, the error is that of rounding the jump.
		s.tolerance /= 15
	}
	s.tolerance = max(min(s.tolerance, limit), minTolerance)
}

// begin forgets the past, and starts from the bank's states and voltages at the circuit's next row.
func (s *stepper) begin() {
	now := s.c.now()
	s.clock = clock{Origin: now, To: now, Next: firstStep, FirstSteps: [2]float64{firstStep, firstStep}}
	s.watch, s.twin, s.sources.pieces, s.sources.edge = nil, nil, nil, math.Inf(1)
	s.setTolerance(math.Inf(1))
	clear(s.sources.held)
	clear(s.points[0].drop)
	copy(s.points[0].drop, s.bank.Voltage)
	copy(s.points[0].reading, s.c.padBefore)
	copy(s.points[0].limited, s.c.limited)
	s.adoptBank()
}

// adoptBank makes the bank's states those of the latest point.
func (s *stepper) adoptBank() {
	for k, state := range s.bank.State {
		copy(s.start.x[k], state)
	}
	s.conduct(&s.start)
	s.Count, s.stale = 0, true
}

// now returns the time of the next row, on the drives' clock.
func (c *Circuit) now() float64 { return float64(c.row-c.epoch) * c.design.Dt }

// reached reports whether time t is at or past mark, but for rounding.
func reached(t, mark float64) bool { return t*(1+signal.Rounding) >= mark }

// within converts a time on the drives' clock into the time since the start of the step in hand.
func (s *stepper) within(t float64) float64 {
	if reached(t, s.To) {
		return s.Length
	}
	return max(0, min(t-s.Origin-s.Elapsed, s.Length))
}

// run simulates the rows of the circuit's block.
func (s *stepper) run() {
	c, width := s.c, len(s.terminals)
	s.effort = 0
	for first := 0; first < len(c.block.Drive); first += width {
		now, held := c.now(), s.heldRow(first)
		if s.stale && s.Length == 0 || c.design.Noise > 0 || reached(now, s.sources.edge) || s.heldDiffers(held) {
			s.turn(now, held)
		}
		if c.broken != nil {
			return
		}
		s.writeRow(now)
		c.done, c.row, s.breaks, s.crawls = c.done+1, c.row+1, 0, 0
		for now = c.now(); !reached(s.To, now); {
			if s.advance(); c.broken != nil {
				return
			}
		}
		if end := &c.block.AtEnd; end.Voltage != nil || end.Current != nil || end.NodeVoltage != nil {
			s.writeEnd(s.within(now), c.done-1)
		}
	}
	s.tick(c.now())
}

// turn starts afresh at a row at which the drives or the noise change.
func (s *stepper) turn(now float64, held []float64) {
	c := s.c
	if reached(now, s.sources.edge) && reached(s.sources.edge, now) {
		now = s.sources.edge // so that the steps do not depend on dt
	}
	s.cut(now)
	if row := int64(c.row); s.heldDiffers(held) || c.design.Noise > 0 {
		s.Changes = [3]int64{s.Changes[1], s.Changes[2], row}
	}
	if c.design.Noise > 0 {
		c.drawNoise()
		s.stale = true
	}
	s.restart(held)
}

// expectedChange returns the time at which the block's drives will next change if they keep their rhythm, or infinity.
// A step that ends there need not be cut.
func (s *stepper) expectedChange() float64 {
	row := s.Changes[2] + s.Changes[1] - s.Changes[0]
	if s.c.design.Noise > 0 {
		row = s.Changes[2] + 1
	}
	if t := float64(row-int64(s.c.epoch)) * s.dt; !reached(s.To, t) {
		return t
	}
	return math.Inf(1)
}

// cut ends the step in hand at the given time.
func (s *stepper) cut(now float64) {
	at := s.within(now)
	if at < s.Length {
		s.c.forgetAfter(now)
		s.tick(now)
		s.eachTrack(func() {
			s.follow(&s.end, at)
			s.combine(s.points[0].drop, s.weightsAt(at, 0, 1), dropOf)
			s.combinePads(s.points[0].reading, s.weightsAt(at, 0, 1))
		})
		s.stale = true
	}
	s.To = now
	s.commit(at)
}

// commit makes the first part of the step in hand final, given that the track's end holds the states after it.
func (s *stepper) commit(length float64) {
	if s.Length == 0 {
		return
	}
	s.tick(s.To)
	s.c.supplied += s.energy(length)
	s.eachTrack(func() { s.start, s.end = s.end, s.start })
	s.Elapsed, s.Length = s.Elapsed+length, 0
	if s.twin != nil {
		s.renormalise(length)
	}
}

// settle ends the step in hand at the next row, before the states or the drives are changed from outside.
func (s *stepper) settle() {
	s.cut(s.c.now())
	s.stale = true
}

// restart takes up the drives that hold from the latest point on.
func (s *stepper) restart(held []float64) {
	wasResting, changed := s.Resting, s.stale
	jump, corner, switched := s.loadSources(held)
	jump = jump || switched
	s.stale = false
	if changed && s.gains.gain != nil {
		s.updateGains()
	}
	switch {
	case changed || switched || wasResting != s.Resting || jump && !s.perUnit || s.capacitors && (jump || corner):
		s.eachTrack(s.solveStart)
	case !jump:
		s.Cornered = s.Cornered || corner
		return
	}
	s.Count, s.Cornered = 1, false
	if jump || changed {
		s.Next, s.Jumped = s.FirstSteps[0], true
	}
	if s.c.broken == nil {
		s.noteCrossings(0)
	}
}

// advance replaces the step in hand with the next one.
func (s *stepper) advance() {
	c := s.c
	length := s.Length
	s.commit(length)
	if s.effort += len(s.junctions) + 100; s.effort > longBlock && c.ctx != nil && c.ctx.Err() != nil {
		c.fail(c.ctx.Err())
	}
	s.checkProgress(length)
	if length > 0 && s.switchesLimits() { // no polynomial goes round that corner
		s.Count = 1
	}
	if s.stale || reached(s.To, s.sources.edge) {
		s.restart(s.sources.held)
	}
	for c.broken == nil && s.overload(s.points[0], 0) > 1 {
		s.breakOverloaded()
		s.stale = true
		s.restart(s.sources.held)
	}
	if c.broken == nil {
		s.step()
	}
	if c.broken == nil {
		s.fitReadings()
		s.noteCrossings(0)
	}
}

// overload returns the largest junction current at a point over the failure current, or 0 if junctions cannot fail.
func (s *stepper) overload(p *point, at float64) float64 {
	if s.c.design.FailureCurrent == 0 {
		return 0
	}
	return p.largest * math.Abs(s.scale(at)) / s.c.design.FailureCurrent
}

// breakOverloaded fails the junctions that are past the failure current. After a jump those are all that are over it.
// Currents that have risen smoothly reach it one at a time, and the first failure relieves the junctions in series
// with it, which the step may have taken just past it too.
func (s *stepper) breakOverloaded() {
	const tie = 1e-9 // currents that differ only by rounding
	c, p, scale, least := s.c, s.points[0], math.Abs(s.scale(0)), 0.0
	if s.Count > 1 {
		least = p.largest * (1 - tie)
	}
	c.breakWhere(c.row-1, c.Time(), func(edge int32) bool {
		current := math.Abs(p.current[edge])
		return current >= least && (least > 0 || current*scale/c.design.FailureCurrent > 1)
	})
}

func (s *stepper) heldDiffers(held []float64) bool {
	return slices.ContainsFunc(s.sources.channels, func(i int) bool { return held[i] != s.sources.held[i] })
}
