package device

import (
	"math"
	"slices"

	"example.org/materio/internal/expr"
	"example.org/materio/random"
)

// nudge is added to a voltage to keep it off 0. Rounding removes it from any voltage that matters.
const nudge = 1e-30

// throughOrigin returns an expression that takes its limit at 0 V, if as written it or its slope is 0/0 or 0·∞ there,
// as sinh(V)/V and exp(−b/|V|) are. It leaves alone one that has no limit for some random states and parameters.
func (s *symbols) throughOrigin(n *expr.Node) *expr.Node {
	const trials, near = 8, 1e-9
	if s.ranges != nil || !n.Uses(s.voltage) { // the built-in laws are regular
		return n
	}
	inputs := slices.Concat([]*expr.Node{s.voltage}, s.x, s.parameter)
	program, r := expr.Compile(inputs, expr.Lower(n, n.By(s.voltage))), random.Stream(0, "origin")
	values, singular := make([]float64, len(inputs)), false
	at := func(volts float64) []float64 {
		values[0] = volts
		return program.Values(values...)
	}
	for range trials {
		for i := range values {
			values[i] = r.Float64()
		}
		written, limit := at(0), at(nudge)
		if !notFinite(written[0]+written[1]) || notFinite(limit[0]+limit[1]) {
			continue
		}
		allowed := 1e-3 * (math.Abs(limit[0]) + math.Abs(at(1)[0]))
		for _, value := range []float64{written[0], at(near)[0], at(-near)[0]} {
			if math.Abs(value-limit[0]) > allowed {
				return n
			}
		}
		singular = true
	}
	if !singular {
		return n
	}
	return substitute(n, s.voltage, s.formula("a + b", s.voltage, s.graph.Constant(nudge)))
}
