package device

import (
	"math"
	"slices"

	"example.org/materio/internal/expr"
	"example.org/materio/random"
)

// jumpsOf lists the steps, as [expr.Node.Steps] gives them, at which an expression is not continuous in the states.
func (s *symbols) jumpsOf(n *expr.Node) (steps []*expr.Node) {
	n.Steps(s.x, func(step *expr.Node) *expr.Node {
		if !slices.Contains(steps, step) && !s.joins(n, step) {
			steps = append(steps, step)
		}
		return step
	})
	return steps
}

// joins reports whether the pieces of an expression meet where a condition changes, whatever the parameters. It looks
// at many random points of that boundary. They must all join, and at some the condition must be seen to matter.
func (s *symbols) joins(n, condition *expr.Node) (seen bool) {
	const trials, iterations, near, far = 40, 12, 1e-11, 1e-4
	margin := condition.Margin()
	if margin == nil {
		return false
	}
	k := slices.IndexFunc(s.x, func(x *expr.Node) bool { return margin.Uses(x) })
	if k < 0 {
		return false
	}
	yes, no := n.Branches(condition)
	inputs, r := slices.Concat(s.x, []*expr.Node{s.voltage}, s.parameter), random.Stream(0, "jumps")
	program := expr.Compile(inputs, expr.Lower(margin, margin.By(s.x[k]), n, s.formula("a - b", yes, no)))
	point := make([]float64, len(inputs))
	at := func(x float64) (margin, slope, value, gap float64) {
		point[k] = x
		v := program.Values(point...)
		return v[0], v[1], v[2], math.Abs(v[3])
	}
	for trial := range trials {
		for i := range point {
			point[i] = r.ExpFloat64()
		}
		point[len(s.x)] *= float64(1 - trial%2*2)
		root := point[k]
		for range iterations { // Newton's method
			if m, slope, _, _ := at(root); m != 0 {
				root -= m / slope
			}
		}
		size := math.Abs(root) + 1e-12
		before, _, below, _ := at(root - near*size)
		after, _, above, _ := at(root + near*size)
		_, _, _, gapBelow := at(root - far*size)
		_, _, _, gapAbove := at(root + far*size)
		gap, rounding := max(zeroForNaN(gapBelow), zeroForNaN(gapAbove)), 1e-8*math.Abs(above)
		switch jump := math.Abs(above - below); {
		case !(before*after < 0) || math.IsNaN(jump):
		case jump > 0.01*gap+rounding:
			return false
		case gap > 100*jump && gap > 0:
			seen = true
		}
	}
	return seen
}

func zeroForNaN(x float64) float64 {
	if math.IsNaN(x) {
		return 0
	}
	return x
}

// rampJumps spreads the jumps of a rate over a millionth of the states' scales. A state that a jump pushes back from
// both sides then rests on it, where it would otherwise chatter in ever shorter substeps.
func (s *symbols) rampJumps(rate *expr.Node) *expr.Node {
	const maxRamps = 8 // each may double the work
	jumps := s.jumpsOf(rate)
	for _, step := range jumps[:min(len(jumps), maxRamps)] {
		if margin := step.Margin(); margin != nil {
			v := s.newScope()
			v.Names["yes"], v.Names["no"] = rate.Branches(step)
			v.Names["plain"], v.Names["margin"], v.Names["width"] = rate, margin, s.marginScale(margin)
			v.Let("ramp", "no + (yes - no)*(0.5 + margin/(2e-6*width))")
			rate = v.Must("if(abs(margin) < 1e-6*width, if(abs(ramp) < 1e300, ramp, plain), plain)")
		}
	}
	return rate
}

// landOnJumps returns where a substep takes a lone state. If a jump of its rate stops it, that is on the jump itself,
// by one step of Newton's method, so that the derivatives see the jump move.
func (s *symbols) landOnJumps(step substep) *expr.Node {
	next := step.next[0]
	for _, jump := range s.jumpsOf(s.rate[0]) {
		if margin := jump.Margin(); margin != nil {
			v := s.newScope()
			v.Names["last"], v.Names["x"], v.Names["otherwise"] = step.last, step.next[0], next
			v.Names["before"], v.Names["after"] = margin, s.at(margin, step.next)
			v.Names["slope"] = s.at(margin.By(s.x[0]), step.next)
			next = v.Must("if(last*before*after < 0, x - after/slope, otherwise)")
		}
	}
	if next != step.next[0] {
		next = s.clamp(0, next)
	}
	return next
}

// marginScale returns about how much the margin of a condition changes over the states' scales.
func (s *symbols) marginScale(margin *expr.Node) *expr.Node {
	width := s.graph.Constant(1e-27)
	for k, slope := range partials(margin, s.x) {
		width = s.formula("a + b*abs(c)", width, s.scale[k], slope)
	}
	return width
}
