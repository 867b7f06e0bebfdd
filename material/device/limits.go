package device

import (
	"math"
	"slices"

	"example.org/materio/internal/expr"
)

// ErrorScales returns, for each state of a model, about how much a change of 1 in it changes the logarithm of the
// conductance. An integrator weighs the states' errors by it. It is 1 for a law that is written in Go.
func ErrorScales(model Model) []float64 {
	law := model.Law()
	if law.description == nil {
		return slices.Repeat([]float64{1}, len(law.States))
	}
	return law.description.limits(model).sensitivity
}

// HasDeadZone reports whether a model's states stand still below some voltage. It is false for a law that is written
// in Go.
func HasDeadZone(model Model) bool {
	text := model.Law().description
	if text == nil || text.states[0].rate == "0" { // a law without states has such a one
		return false
	}
	return !slices.ContainsFunc(text.limits(model).quietRates, func(rate float64) bool { return rate != 0 })
}

// quietRates returns the rates at a tiny voltage of either sign, with the states moved from their start in its
// direction.
func (s *symbols) quietRates() (rates []*expr.Node) {
	const tiny = 1e-6 // V
	for _, sign := range []float64{1, -1} {
		var moved []*expr.Node
		for k, start := range s.start {
			moved = append(moved, s.clamp(k, s.formula("a + b*c/2", start, s.graph.Constant(sign), s.scale[k])))
		}
		for _, rate := range s.plainRate {
			rates = append(rates, substitute(s.at(rate, moved), s.voltage, s.graph.Constant(sign*tiny)))
		}
	}
	return rates
}

// LastingState returns the state that holds a model's memory, and the ends of its range, which may be infinite. Of the
// typed states that the current depends on, it is the one that relaxes most slowly at the start and 0 V. In any other
// law it is the first, and if that is written in Go, its range is taken to be from 0 to 1.
func LastingState(model Model) (state int, low, high float64) {
	text := model.Law().description
	if text == nil {
		return 0, 0, 1
	}
	if len(text.states) > 1 && text.ranges == nil {
		s, values, slowest := text.mustParse(), valuesOf(model, text.parameters), math.Inf(1)
		for k, x := range s.x {
			slope := substitute(s.at(s.rate[k].By(x), s.start), s.voltage, s.graph.Constant(0))
			rate := math.Abs(s.ofParameters([]*expr.Node{slope}).Values(values...)[0])
			if rate < slowest && s.current.Uses(x) {
				state, slowest = k, rate
			}
		}
	}
	limits := text.limits(model)
	return state, limits.low[state], limits.high[state]
}

// stateLimits holds, for each state, what its description gives for a model's parameters.
type stateLimits struct{ start, low, high, scale, sensitivity, quietRates []float64 }

func (d *description) limits(model Model) stateLimits {
	return d.limitsAt(valuesOf(model, d.parameters))
}

func (d *description) limitsAt(values []float64) stateLimits {
	v, n := d.limitsProgram.Values(values...), len(d.states)
	return stateLimits{v[:n], v[n:][:n], v[2*n:][:n], v[3*n:][:n], v[4*n:][:n], v[5*n:]}
}
