package circuit

import "math"

// A fast junction can hold its own voltage in balance: a little more voltage raises its conductance, which takes the
// voltage away again. Steps that predict the states are then stable only while they are shorter than that feedback.
// Stiff steps put the feedback into the linear system instead, and find states and potentials together by Newton's
// method.

const (
	suspectGain        = 0.25 // see [stepper.linearise]; predicted steps turn unstable at about twice this
	stiffGain          = 1.5  // from here on stiff steps repay their cost
	trialSteps         = 4    // that stiff steps are given to reach that gain
	maxProbeInterval   = 256  // steps
	maxStiffIterations = 6
)

// stiffness says which kind of step to take.
type stiffness struct {
	Stiff, NextStiff bool    // of the step in hand, and of the one after it
	Wait             int64   // the steps until the kind may change
	Interval         int64   // between measurements of the gain; it grows while they lead to nothing
	Stable           float64 // the length of the last step before the stiff ones
}

// implicit reports whether the step in hand is a stiff one. The first after a jump never is, as it lacks a third point.
func (s *stepper) implicit() bool { return s.Kind.Stiff && s.Count > 2 && !s.Resting }

// stiffRule returns a quadrature of second order over the first part of the step in hand. Unlike the trapezoidal rule
// it damps what it cannot resolve: with even steps, to a third in each.
func (s *stepper) stiffRule(length float64) [3]node {
	const last = 9.0 / 16
	back := max(s.Gaps[1]/length, 1.0/6) // which keeps the middle weight positive
	first := (last - 0.5) / back
	return [...]node{{-back, first}, {0, 1 - first - last}, {1, last}}
}

// solveStiff sets the track's end and its latest point to the solution of a stiff step, and reports whether it found
// one. A twin takes as many iterations as the solution did, so that the two differ smoothly.
func (s *stepper) solveStiff(isTwin bool) (converged bool) {
	s.prepareEnd()
	s.setDrives(s.Length)
	s.useIntercept(true)
	s.combine(s.points[0].drop, s.weightsAt(s.Length, 1, 1), dropOf)
	s.follow(&s.end, s.Length)
	for iteration := 1; iteration <= maxStiffIterations; iteration++ {
		s.gain, s.c.pending, s.c.keepSlopes = s.linearise(&s.end), true, false
		s.solveLinear(false)
		if s.read(s.points[0]); s.c.broken != nil {
			return false
		}
		s.follow(&s.end, s.Length)
		if isTwin && iteration == s.iterations || !isTwin && s.tangentError() <= s.tolerance/10 {
			s.iterations = iteration
			return true
		}
	}
	return false
}

// linearise sets the tangents to those of the junctions' currents at the end of the step in hand, as functions of their
// voltages there, given the states that those voltages lead to. It returns the largest gain: the part of a slope that
// comes from the states' response, over the rest.
func (s *stepper) linearise(end *states) (gain float64) {
	const (
		nudge    = 1e-9
		minSlope = 0.1 // of the slope at fixed states, since the matrix must stay positive definite
	)
	path := s.pathTo(s.work.correct[:0], s.Length)
	for i := range path {
		path[i].weights[0] *= 1 + nudge
	}
	s.moveAlong(&s.other, path)
	nudged, _ := s.currentsWith(&s.other)
	copy(s.intercept, nudged)
	current, slope := s.currentsWith(end)
	for edge, drop := range s.points[0].drop[:len(s.tangent)] {
		response := 0.0
		if drop != 0 {
			response = (s.intercept[edge] - current[edge]) / (nudge * drop)
		}
		gain = max(gain, response/slope[edge])
		s.tangent[edge] = max(slope[edge]+response, minSlope*slope[edge])
		s.intercept[edge] = current[edge] - s.tangent[edge]*drop
	}
	return gain
}

// tangentError returns the largest relative distance of a junction's current from its tangent, at the latest point.
func (s *stepper) tangentError() (largest float64) {
	current, _ := s.currentsWith(&s.end)
	drop := s.points[0].drop
	for _, edge := range s.junctions {
		onTangent := s.tangent[edge]*drop[edge] + s.intercept[edge]
		size := math.Abs(current[edge]) + 1e-9*math.Abs(s.intercept[edge]) + leastCurrent
		largest = max(largest, math.Abs(current[edge]-onTangent)/size)
	}
	return largest
}

// currentsWith returns the junctions' currents and slopes with the given states, at the latest point's voltages. The
// currents are in scratch space.
func (s *stepper) currentsWith(with *states) (current, slope []float64) {
	if current = s.currentsAt(with, weights{1}); s.bank.Law.Linear() {
		return current, with.g
	}
	return current, s.newton.slope
}

// chooseKind decides, after an accepted step, whether the next will be stiff. A stiff step knows its gain. Among other
// steps it is measured now and then, but not while they lengthen with the time since an edge, as in a transient.
func (s *stepper) chooseKind() {
	const transientSteps = 20
	switch k := &s.Kind; {
	case s.implicit() && (s.gain > stiffGain || s.gain > suspectGain && s.Length > maxGrowth*k.Stable):
		k.Wait, k.Interval = trialSteps, 0
	case s.Resting || !s.implicit() && (s.Count < maxPoints || s.Elapsed < transientSteps*s.Length):
	case k.Wait > 0:
		k.Wait--
	case k.Stiff:
		k.NextStiff, k.Wait = false, k.Interval
	default:
		k.Interval = min(2*k.Interval+trialSteps, maxProbeInterval)
		s.follow(&s.guess, s.Length)
		if k.Wait = k.Interval; s.linearise(&s.guess) > suspectGain {
			k.NextStiff, k.Wait, k.Stable = true, trialSteps, s.Length
		}
	}
}
