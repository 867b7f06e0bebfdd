package circuit

import "math"

// The constants of the step control. Errors are in units of the tolerance.
const (
	safety          = 0.8
	maxGrowth       = 3    // of the length, from one step to the next
	maxStateMove    = 40   // in units of a state's scale; more could hide a switch off and on again
	quadratureShare = 5.0  // how much stricter the quadrature is held than the polynomial
	minContraction  = 0.1  // the least share of a first-order guess's error that its corrector is taken to keep
	readingShare    = 0.06 // the error of interpolating a reading, over that of extrapolating it
	lineShare       = 0.5  // the same for a line through two points, whose extrapolation is a constant
	capacitorShare  = 3    // for the potentials of capacitors, whose errors add up
	maxFailedSolves = 25
	shortestStep    = 1e-290 // s; what still moves in it jumps
)

// work holds the arguments of the passes over the junctions, which the thread pool cannot pass.
type work struct {
	predict, check, correct []stage
	into                    *states
}

// verdict is the outcome of trying a step.
type verdict struct {
	accepted bool
	factor   float64 // by which the length should change
}

// limit lowers the verdict to what an error allows, which grows as the given power of the length.
func (v *verdict) limit(err, order float64) {
	if !(err <= 1) {
		v.accepted = false
	}
	if math.IsNaN(err) {
		v.factor = 0
	} else if err > 0 {
		v.factor = min(v.factor, safety/root(err, order))
	}
}

func root(x, order float64) float64 {
	switch order {
	case 1:
		return x
	case 2:
		return math.Sqrt(x)
	case 4:
		return math.Sqrt(math.Sqrt(x))
	}
	return math.Exp(math.Log(x) / order)
}

// step takes the next step from the latest point, shortening it until its errors are within the tolerance.
func (s *stepper) step() {
	c, target := s.c, min(s.sources.edge, s.expectedChange(), s.nextZero())
	if reached(target, s.sources.edge) {
		target = s.sources.edge
	}
	left, wanted := target-s.Origin-s.Elapsed, s.proposal()
	s.eachTrack(func() { s.points = [...]*point{s.points[3], s.points[0], s.points[1], s.points[2]} })
	s.Kind.Stiff = s.Kind.NextStiff
	s.Gaps, s.Count = [...]float64{0, s.Gaps[0], s.Gaps[1]}, min(s.Count+1, maxPoints)
	if min(wanted, left) > 10*s.Gaps[1] { // the earlier points are too close together to extrapolate
		s.Count = 2
	}
	for attempt, failedSolves := 0, 0; ; attempt++ {
		s.Length, s.To = left, target
		if wanted < 0.9*left {
			s.Length = min(wanted, left/2)
			s.To = s.Origin + (s.Elapsed + s.Length)
		}
		s.Gaps[0] = s.Length
		v := s.try()
		if !v.accepted && s.lawKeepsFailing() {
			s.abandon()
			return
		}
		if c.broken != nil {
			if failedSolves++; failedSolves > maxFailedSolves || s.Length <= 1e-12*s.Elapsed {
				s.abandon()
				return
			}
			c.broken, s.stale, v = nil, false, verdict{factor: 0.25}
		}
		if v.accepted {
			s.accept(v.factor, wanted, attempt > 0)
			return
		}
		if s.Rejected++; s.Length < shortestStep {
			c.failSolve(errNotFinite(c))
			s.abandon()
			return
		}
		wanted = max(s.Length*shrinkage(v.factor, attempt), shortestStep/2)
		if s.Cornered {
			s.Count = 2
		}
	}
}

// shrinkage returns the factor by which a rejected step is shortened, given the one that its error asks for. The error of
// a move that is complete in a tiny part of the step hardly falls with the length, so repeated attempts shorten ever
// faster.
func shrinkage(asked float64, attempt int) float64 {
	const patience = 3
	gentlest := math.Ldexp(safety, -max(0, attempt-patience))
	return min(max(asked, 0.3/float64(1+attempt*attempt)), gentlest)
}

// lawKeepsFailing fails the circuit if the law has spoilt many trials in this row. Short steps could otherwise creep
// along the edge of the law's domain for ever.
func (s *stepper) lawKeepsFailing() bool {
	const maxLawFaults = 40
	c := s.c
	err := c.engine.bank.Fault(c.lane, c.engine.lanes)
	if err == nil {
		return false
	}
	c.engine.bank.ForgetFaults(c.lane, c.engine.lanes)
	if s.faultRow != c.row {
		s.faultRow, s.lawFaults = c.row, 0
	}
	if s.lawFaults++; s.lawFaults > maxLawFaults {
		c.fail(err)
	}
	return s.lawFaults > maxLawFaults
}

// abandon leaves the stepper at the start of a step that cannot be taken.
func (s *stepper) abandon() { s.Length, s.To = 0, s.Origin+s.Elapsed }

// proposal returns the length to try first.
func (s *stepper) proposal() float64 {
	if s.Resting && s.bank.Law.AnyStep && s.twin == nil {
		return max(1, 100*s.Elapsed)
	}
	longest := s.longestStep()
	if s.overload(s.points[0], 0) > 0.9 {
		longest /= 4 // or the crest of a wave could break a junction between two points
	}
	return min(s.Next, longest)
}

func (s *stepper) accept(factor, wanted float64, retried bool) {
	switch s.Next = s.Length * min(factor, maxGrowth); {
	case !retried && s.leap > 10*maxGrowth && factor > 10*maxGrowth:
		s.Next = s.Length * min(s.leap, factor, 1e6)
	case retried:
		s.Next = min(s.Next, s.Length)
	case s.Length < wanted: // it was shortened only to land on an edge
		s.Next = max(s.Next, min(wanted, s.Length*factor))
	}
	if s.Jumped {
		s.FirstSteps = [2]float64{s.FirstSteps[1], min(s.Length*min(factor, 1e6), maxDt)}
	}
	s.Jumped, s.Cornered = false, false
	if s.twin != nil {
		s.stepTwin()
	}
	s.chooseKind()
}

// try takes a step of the clock's length, as far as it takes to find a fault with it.
func (s *stepper) try() verdict {
	v := verdict{true, math.Inf(1)}
	s.crossed, s.leap = false, 0
	if s.predict(); s.Resting && s.bank.Law.AnyStep {
		s.end, s.guess = s.guess, s.end
		s.solveEnd(&s.end)
		return v
	}
	moved := s.total(1)
	if s.crossesJump(moved) {
		return s.crossJump()
	}
	if s.steady() && s.bank.Law.AnyStep && !s.capacitors {
		s.leap = math.Sqrt(s.tolerance) / max(s.norm(moved), moved.Move)
	}
	v.limit(moved.byPower(), 1)
	v.limit(moved.Move/maxStateMove, 1)
	check := s.total(0)
	switch {
	case s.implicit(): // its own rule is the second quadrature
	case s.level():
		// The bends of the total current, of single junctions, and from their sharing the voltage differently.
		uneven := moved.byPower()*moved.byPower() - moved.overall()*moved.overall()
		v.limit(max(check.overall(), check.byPower()/4, uneven/8)/s.tolerance, 2)
	case s.bank.Law.AnyStep && s.steady(): // no wave sweeps the voltages over the law's corners
		v.limit(quadratureShare/2*s.norm(check)/s.tolerance, 3)
	case s.bank.Law.AnyStep:
		v.limit(quadratureShare*s.norm(check)/s.tolerance, 3)
	default: // the error of such a law adds up over many more steps
		v.limit(quadratureShare*s.norm(check)/s.tolerance/math.Sqrt(s.tolerance), 3)
	}
	if !v.accepted {
		return v
	}
	order, share := float64(s.Count), 1.0
	if s.implicit() {
		if order, share = 3, quadratureShare; !s.solveStiff(false) {
			return verdict{factor: 0.3}
		}
		s.eachPart(compareWithGuess)
	} else {
		if s.solveEnd(&s.guess); s.c.broken != nil {
			return v
		}
		s.correct()
	}
	err := share * s.norm(s.total(0))
	if s.level() && err > 0 {
		err *= min(1, max(minContraction, err/s.norm(moved))*persistence(check.Move/moved.Move))
	}
	v.limit(err/s.tolerance, order)
	brief := s.brief()
	if s.capacitors && !brief {
		v.limit(capacitorShare*s.potentialError()/s.tolerance, order-1)
	}
	if !v.accepted {
		return v
	}
	if !s.implicit() {
		s.refresh()
	}
	s.checkReadings(&v, brief)
	return v
}

// persistence returns by how much the errors of successive steps add up, given the share of a step's move that the
// states make in its first half at constant voltages. That is 1/2 if they remember everything, and 1 if nothing.
func persistence(firstHalf float64) float64 {
	const harmless = 3 // steps
	if !(firstHalf > 0.5) {
		return math.Inf(1)
	}
	kept := (1 - firstHalf) / firstHalf // of a perturbation, over half the step
	return max(1, 1/(harmless*(1-kept*kept)))
}

// level reports whether the step in hand is predicted with constant voltages, which the law follows exactly.
func (s *stepper) level() bool { return s.Count == 2 && s.bank.Law.AnyStep && s.steady() }

// rule returns the quadrature that takes the junctions through the step in hand.
func (s *stepper) rule() []node {
	if s.level() {
		return trapezoid
	}
	return simpson
}

// predict moves the junctions along the extrapolated potentials, into the track's guess. It finds two distances: the
// error of that move, and its size. It leaves the first stage, which the corrector shares, in the track's end.
func (s *stepper) predict() {
	w := &s.work
	switch {
	case s.Resting && s.bank.Law.AnyStep:
		s.follow(&s.guess, s.Length)
	case s.level():
		w.predict = append(w.predict[:0], stage{s.Length / 2, weights{1: s.scale(0)}})
		s.eachPart(predictLevel)
	default:
		w.predict, w.check = s.stages(w.predict[:0], simpson, s.Length, 1), s.stages(w.check[:0], radau, s.Length, 1)
		s.eachPart(predictCurved)
	}
}

// predictCurved takes the error from a second quadrature.
func predictCurved(e *engine, p *part) {
	s := e.members[0].stepper
	r, drop := s.spanOf(p), s.points[1].drop
	s.move(r, &s.end, &s.start, s.work.predict[:1])
	s.move(r, &s.guess, &s.end, s.work.predict[1:])
	s.conductSpan(r, &s.guess)
	s.move(r, &s.other, &s.start, s.work.check)
	s.conductSpan(r, &s.other)
	r.found = [2]distance{s.compare(r, &s.guess, &s.other, drop, false), s.compare(r, &s.guess, &s.start, drop, true)}
}

// predictLevel has no error of quadrature. Instead it finds how far the conductances at the middle of the step are from
// a straight line, which is what the rows will be read from.
func predictLevel(e *engine, p *part) {
	s := e.members[0].stepper
	r, drop := s.spanOf(p), s.points[1].drop
	s.moveTwice(r, &s.end, &s.guess, s.work.predict)
	s.conductSpan(r, &s.end)
	s.conductSpan(r, &s.guess)
	r.mean(s.other.g, s.start.g, s.guess.g)
	line := states{s.start.x, s.other.g}
	r.found = [2]distance{s.compare(r, &s.end, &line, drop, true), s.compare(r, &s.guess, &s.start, drop, true)}
}

// correct moves the junctions along the interpolated potentials, into the track's end, and finds the distance from the
// guess.
func (s *stepper) correct() {
	s.work.correct = s.stages(s.work.correct[:0], s.rule()[1:], s.Length, 0)
	s.eachPart(func(e *engine, p *part) {
		s := e.members[0].stepper
		r := s.spanOf(p)
		s.move(r, &s.end, &s.end, s.work.correct)
		s.conductSpan(r, &s.end)
		compareWithGuess(e, p)
	})
}

func compareWithGuess(e *engine, p *part) {
	s := e.members[0].stepper
	r := s.spanOf(p)
	r.found[0] = s.compare(r, &s.end, &s.guess, s.points[0].drop, false)
}

// crossesJump reports whether a conductance has changed although the states have hardly moved, or in no time. No step
// is short enough to resolve that.
func (s *stepper) crossesJump(moved distance) bool {
	const hardly = 1e-9
	if s.Length < shortestStep && moved.Move > hardly {
		return !notFinite(moved.Squares)
	}
	if !(moved.Squares > 1e-8 && moved.Move < hardly) {
		return false
	}
	for k, state := range s.start.x {
		for edge, x := range state {
			size := max(math.Abs(x), hardly)
			if s.guess.g[edge] != s.start.g[edge] && math.Abs(s.guess.x[k][edge]-x) > 1e3*hardly*size {
				return false
			}
		}
	}
	return true
}

// crossJump accepts the prediction, and starts afresh beyond it.
func (s *stepper) crossJump() verdict {
	s.breaks++
	s.end, s.guess = s.guess, s.end
	s.solveEnd(&s.end)
	s.stale, s.crossed = true, true
	return verdict{true, maxGrowth}
}
