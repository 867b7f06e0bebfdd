package expr

import "math"

// Range holds the least and greatest value that an expression can take. A fused kernel leaves out the clamps that it
// shows to be needless.
type Range struct{ Low, High float64 }

var anywhere = Range{math.Inf(-1), math.Inf(1)}

// Within promises that a variable, which must not have been used yet, stays in a range. It returns the variable.
func (n *Node) Within(r Range) *Node {
	n.span = r
	return n
}

// rangeOf is interval arithmetic, for the operations that decide the sign of a rate or an exponent.
func rangeOf(o op, args []*Node) Range {
	a, b := args[0].span, args[min(1, len(args)-1)].span
	switch {
	case o == opAdd:
		return Range{a.Low + b.Low, a.High + b.High}
	case o == opSub:
		return Range{a.Low - b.High, a.High - b.Low}
	case o == opMul:
		return a.times(b)
	case o == opDiv && b.Low >= 0:
		return a.times(Range{1 / b.High, 1 / math.Abs(b.Low)})
	case o == opMin:
		return Range{min(a.Low, b.Low), min(a.High, b.High)}
	case o == opMax:
		return Range{max(a.Low, b.Low), max(a.High, b.High)}
	case o == opIfLess:
		return Range{min(args[2].span.Low, args[3].span.Low), max(args[2].span.High, args[3].span.High)}
	case o == opAbs, o == opSqrt, o == opExp, o == opExp2, o == opExprel, o == opExprel2:
		return Range{0, math.Inf(1)}
	}
	return anywhere
}

func (a Range) times(b Range) Range {
	product := Range{math.Inf(1), math.Inf(-1)}
	for _, x := range [...]float64{a.Low * b.Low, a.Low * b.High, a.High * b.Low, a.High * b.High} {
		if math.IsNaN(x) { // 0·∞, where ∞ is only approached
			x = 0
		}
		product = Range{min(product.Low, x), max(product.High, x)}
	}
	return product
}
