package device

import (
	"math"
	"slices"

	"example.org/materio/internal/expr"
)

// This file turns a law's rates into the formulas of one step in time. Package expr evaluates them.

// wholeStep returns the states after dt at a constant voltage, or nil if the law needs substeps. It needs none where
// the description gives a step, or a source and a loss, or where each rate is affine in its own state and reads no
// other.
func (s *symbols) wholeStep() []*expr.Node {
	next := slices.Clone(s.step)
	for k, rate := range s.rate {
		switch {
		case next[k] != nil:
		case s.states[k].loss != "":
			next[k] = s.midpointStep(k)
		case rate.Degree(s.x[k]) == expr.Nonlinear || rate.Uses(slices.Concat(s.x[:k], s.x[k+1:])...):
			return nil
		default:
			next[k] = s.relax(k, rate, rate.By(s.x[k]))
		}
	}
	return next
}

// relax returns state k after dt, if its rate is f now and is affine in it, with slope J:
//
//	x + f·dt·(e^(J·dt) − 1)/(J·dt)
func (s *symbols) relax(k int, rate, slope *expr.Node) *expr.Node {
	return s.settle(k, s.formula("a + (b*d)*exprel(c*d)", s.x[k], rate, slope, s.dt))
}

// midpointStep relaxes a state exactly under the source and loss of the step's midpoint, which a semi-implicit half
// step finds. It is of second order, and as neither is negative, the state cannot overshoot at any dt.
func (s *symbols) midpointStep(k int) *expr.Node {
	x, source, loss := s.x[k], s.scope.Must(s.states[k].source), s.scope.Must(s.states[k].loss)
	middle := s.formula("(a + b*d/2)/(1 + c*d/2)", x, source, loss, s.dt)
	source, loss = substitute(source, x, middle), s.formula("max(a, 0)", substitute(loss, x, middle))
	return s.relax(k, s.formula("a - b*c", source, loss, x), s.formula("-a", loss))
}

func (s *symbols) clamp(k int, x *expr.Node) *expr.Node {
	return s.formula("clamp(a, b, c)", x, s.low[k], s.high[k])
}

// flush rounds a number so that it never decays to a slow subnormal one.
func (s *symbols) flush(x *expr.Node) *expr.Node { return s.formula("a + 1e-100 - 1e-100", x) }

func (s *symbols) settle(k int, x *expr.Node) *expr.Node { return s.clamp(k, s.flush(x)) }

// confine returns a rate of state k without the part that would take it out of its range.
func (s *symbols) confine(k int, rate *expr.Node) *expr.Node {
	return s.formula("if(a > b, if(a < c, d, min(d, 0)), max(d, 0))", s.x[k], s.low[k], s.high[k], rate)
}

// flow gives the rates at some states, and their Jacobian: entry [i][k] is the derivative of rate i by state k.
type flow func(x []*expr.Node) (rate []*expr.Node, jacobian [][]*expr.Node)

// heldVoltage returns the flow of some rates at a constant voltage across the junction.
func (s *symbols) heldVoltage(rates []*expr.Node) flow {
	return func(x []*expr.Node) (rate []*expr.Node, jacobian [][]*expr.Node) {
		for _, f := range rates {
			jacobian = append(jacobian, expr.Substitute(partials(f, s.x), s.x, x))
		}
		return expr.Substitute(rates, s.x, x), jacobian
	}
}

func partials(n *expr.Node, variables []*expr.Node) []*expr.Node {
	slopes := make([]*expr.Node, len(variables))
	for k, variable := range variables {
		slopes[k] = n.By(variable)
	}
	return slopes
}

// substep is one step of an embedded method, whose length is the variable dt.
type substep struct {
	next    []*expr.Node // the states after it
	error   *expr.Node   // its estimated error over the tolerance
	longest *expr.Node   // the longest dt that is safe to try
	last    *expr.Node   // 1 where the states will not move again
}

// defaultTolerance is the relative error allowed in each substep's second-order estimate. The third-order result that
// is kept is closer.
const defaultTolerance = 1e-5

// substep returns a step of a stiff method that suits the number of states.
func (s *symbols) substep(f flow, tolerance *expr.Node) substep {
	if len(s.x) == 1 {
		return s.exponentialStep(f, tolerance)
	}
	return s.rosenbrockStep(f, tolerance)
}

// explicitStep is a step of the classical Runge-Kutta method, a tenth of the shortest time constant long. It stops
// short of a kink, where the method loses its order, until that is so near that a tiny step crosses it.
func (s *symbols) explicitStep() substep {
	const maxVoltage = 1e4 // bounds the number of steps; the current has overflowed long before
	texts := expr.Substitute(append([]*expr.Node{s.scope.Must(s.explicit.fastest)}, s.rate...), []*expr.Node{s.voltage},
		[]*expr.Node{s.formula("clamp(a, -b, b)", s.voltage, s.graph.Constant(maxVoltage))})
	usual, rates := s.formula("0.1/a", texts[0]), texts[1:]
	step := substep{longest: usual, error: s.graph.Constant(0), last: s.graph.Constant(0)}
	for k, state := range s.states {
		for _, kink := range state.kinks {
			time := s.formula("(a - b)*(0.9/c)", s.scope.Must(kink), s.x[k], rates[k])
			step.longest = s.formula("min(a, if(b > 0, min(b, c), c))", step.longest, time, usual)
		}
	}
	step.longest = s.formula("max(a, b/64)", step.longest, usual)
	slopes, sum := rates, slices.Clone(rates)
	for _, stage := range [][2]string{{"a + b*c/2", "a + 2*b"}, {"a + b*c/2", "a + 2*b"}, {"a + b*c", "a + b"}} {
		trial := make([]*expr.Node, len(s.x))
		for k, x := range s.x {
			trial[k] = s.formula(stage[0], x, slopes[k], s.dt)
		}
		slopes = expr.Substitute(rates, s.x, trial)
		for k := range sum {
			sum[k] = s.formula(stage[1], sum[k], slopes[k])
		}
	}
	for k, x := range s.x {
		step.next = append(step.next, s.settle(k, s.formula("a + b*c/6", x, sum[k], s.dt)))
	}
	return step
}

// quietStep takes all the time that is left at once, but only where an explicit law's rates have become linear. elapsed
// is the time since the voltage changed.
func (s *symbols) quietStep(elapsed *expr.Node) substep {
	step := substep{longest: s.graph.Constant(math.Inf(1)), last: s.graph.Constant(0),
		error: s.formula("if(a < b, 1 - c, 0)", elapsed,
			s.scope.Must(s.explicit.settled), s.scope.Must(s.explicit.quiet))}
	for k, rate := range s.rate {
		step.next = append(step.next, s.relax(k, rate, rate.By(s.x[k])))
	}
	return step
}

// allowedError is relative down to 1e-4 of the state's scale, since a conductance often spans that many decades.
func (s *symbols) allowedError(k int, next *expr.Node, tolerance *expr.Node) *expr.Node {
	return s.formula("a*(max(abs(b), abs(c)) + 1e-4*d)", tolerance, s.x[k], next, s.scale[k])
}

// longestStep lets a state cross a quarter of its range at most, so that no feature of the rate is stepped over,
// and grow by a factor of e at most.
func (s *symbols) longestStep(k int, rate, slope *expr.Node) *expr.Node {
	return s.formula("1/if(a != 0, max(abs(a)*(4/(d - c)) + b, 1e-300), 1e-300)", rate, slope, s.low[k], s.high[k])
}

// exponentialStep is the exponential Rosenbrock method exprb32 (Hochbruck, Ostermann and Schweitzer, SIAM J. Numer.
// Anal. 47, 2009) for one state, with 1/(3 − z) in place of 2·φ3(z). It is exact for an affine rate. The correction
// takes the milder of the slopes at the two ends, so that a slope that is steep only at the start hides no error.
func (s *symbols) exponentialStep(f flow, tolerance *expr.Node) substep {
	rate, jacobian := f(s.x)
	v := s.newScope()
	v.Names["x"], v.Names["h"], v.Names["f"], v.Names["J"] = s.x[0], s.dt, s.confine(0, rate[0]), jacobian[0][0]
	v.Names["u"] = s.clamp(0, v.Let("linear", "x + f*(h*exprel(h*J))"))
	rate, jacobian = f([]*expr.Node{v.Names["u"]})
	v.Names["fu"], v.Names["Ju"] = rate[0], jacobian[0][0]
	v.Names["allowed"] = s.allowedError(0, v.Names["u"], tolerance)
	v.Let("correction", "if(f != 0, (fu - f - J*(u - x))*h/(3 - min(h*max(J, Ju), 1)), 0)")
	// One state cannot pass a point where its rate vanishes or changes sign, even by a jump.
	v.Let("last", "if(f*fu < 1e-300, abs(u - x) < 4*allowed, 0)")
	return substep{
		next:    []*expr.Node{s.settle(0, v.Must("if(last, u, linear + correction)"))},
		error:   v.Must("if(last, 0, abs(correction)/allowed) + (f - f)"), // a NaN rate is an error
		longest: s.longestStep(0, v.Names["f"], v.Names["J"]),
		last:    v.Names["last"],
	}
}

// rosenbrockStep is Rodas3 (Sandu and others, Atmos. Environ. 31, 1997), which is L-stable and of third order. A state
// that starts pressed against an end of its range stays there until its rate turns.
func (s *symbols) rosenbrockStep(f flow, tolerance *expr.Node) substep {
	rate, jacobian := f(s.x)
	step := substep{error: s.graph.Constant(0), longest: s.graph.Constant(1e300), last: s.graph.Constant(0)}
	matrix := make([][]*expr.Node, len(s.x)) // 2 − dt·J
	for i, row := range jacobian {
		free := s.confine(i, rate[i])
		step.longest = s.formula("min(a, b)", step.longest, s.longestStep(i, free, row[i]))
		for k, slope := range row {
			matrix[i] = append(matrix[i], s.formula("if(a != b, 0, -c)*d", free, rate[i], slope, s.dt))
			if i == k {
				matrix[i][k] = s.formula("2 + a", matrix[i][k])
			}
		}
	}
	solve := s.factorise(matrix)
	// each applies a formula to every state: a is dt, and b, c and so on are the state's entries of the vectors.
	each := func(text string, vectors ...[]*expr.Node) (result []*expr.Node) {
		for k := range s.x {
			args := []*expr.Node{s.dt}
			for _, vector := range vectors {
				args = append(args, vector[k])
			}
			result = append(result, s.formula(text, args...))
		}
		return result
	}
	rateAt := func(x []*expr.Node) []*expr.Node {
		rate, _ := f(each("clamp(b, c, d)", x, s.low, s.high))
		for k := range rate {
			rate[k] = s.formula("if((a > b)*(a < c), d, e)", x[k], s.low[k], s.high[k], rate[k], s.confine(k, rate[k]))
		}
		return rate
	}
	for k := range rate {
		rate[k] = s.confine(k, rate[k])
	}
	k1 := solve(each("a*b", rate))
	k2 := solve(each("a*b + 4*c", rate, k1))
	x3 := each("b + 2*c", s.x, k1)
	k3 := solve(each("a*b + (c - d)", rateAt(x3), k1, k2))
	x4 := each("b + c", x3, k3)
	k4 := solve(each("a*b + (c - d) - 8/3*e", rateAt(x4), k1, k2, k3))
	for k, x := range each("b + c", x4, k4) {
		step.next = append(step.next, s.settle(k, x))
		step.error = s.formula("a + abs(b)/c", step.error, k4[k], s.allowedError(k, step.next[k], tolerance))
	}
	return step
}

// factorise overwrites a matrix with its LU factors, and returns a function that solves with them. Entries that are 0
// by their form cost nothing. There is no pivoting: a bad pivot shows as a large error, and the step is shortened.
func (s *symbols) factorise(a [][]*expr.Node) (solve func(b []*expr.Node) []*expr.Node) {
	for p := range a {
		a[p][p] = s.formula("1/a", a[p][p])
		for i := p + 1; i < len(a); i++ {
			a[i][p] = s.formula("a*b", a[i][p], a[p][p])
			for k := p + 1; k < len(a) && !a[i][p].Is(0); k++ {
				a[i][k] = s.formula("a - b*c", a[i][k], a[i][p], a[p][k])
			}
		}
	}
	return func(b []*expr.Node) []*expr.Node {
		for i := range b {
			for k := range i {
				b[i] = s.formula("a - b*c", b[i], a[i][k], b[k])
			}
		}
		for i := range slices.Backward(b) {
			for k := i + 1; k < len(b); k++ {
				b[i] = s.formula("a - b*c", b[i], a[i][k], b[k])
			}
			b[i] = s.formula("a*b", b[i], a[i][i])
		}
		return b
	}
}
