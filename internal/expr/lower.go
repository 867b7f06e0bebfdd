package expr

import "math"

// Lower rewrites expressions in the operations that are fast on vectors. Powers become products or exponentials, and
// exponentials take base 2. The factors and divisors of a product that depend only on parameters are gathered into one,
// which [Hoist] then finds.
func Lower(roots ...*Node) []*Node {
	terms := map[*Node]term{}
	lowered := make([]*Node, len(roots))
	combine := func(n *Node, args []term) term { return gather(n, args, terms) }
	for i, t := range fold(withoutPowers(roots), terms, combine) {
		lowered[i] = t.node()
	}
	return lowered
}

// term is number·factor·core, where factor depends only on parameters. Either node may be the constant 1.
type term struct {
	number       float64
	factor, core *Node
}

func termOf(n *Node) term {
	switch one := n.graph.Constant(1); {
	case n.op == opConstant:
		return term{n.value, one, one}
	case n.fixed:
		return term{1, n, one}
	default:
		return term{1, one, n}
	}
}

func (t term) node() *Node {
	return apply(opMul, t.core, apply(opMul, t.core.graph.Constant(t.number), t.factor))
}

func (t term) times(number float64) term { return term{t.number * number, t.factor, t.core} }

// gather returns the lowered form of a node, given those of its arguments and of all that lies below them.
func gather(n *Node, args []term, known map[*Node]term) term {
	switch {
	case n.op == opMul:
		a, b := args[0], args[1]
		return term{a.number * b.number, apply(opMul, a.factor, b.factor), apply(opMul, a.core, b.core)}
	case n.op == opDiv && !n.fixed:
		a, b := args[0], args[1]
		if inverse := logistic(n.args[1], known); inverse != nil {
			return term{a.number, a.factor, apply(opMul, a.core, inverse)}
		}
		quotient := term{a.number / b.number, apply(opDiv, a.factor, b.factor), apply(opDiv, a.core, b.core)}
		if a.core.Is(1) && !(quotient.factor.Is(1) && math.Abs(quotient.number) == 1) { // it needs no product
			return termOf(apply(opDiv, term{quotient.number, quotient.factor, a.core}.node(), b.core))
		}
		return quotient
	case n.op == opAdd:
		return add(args[0], args[1])
	case n.op == opSub:
		return add(args[0], args[1].times(-1))
	case opExp <= n.op && n.op <= opTanh:
		return termOf(apply(n.op-opExp+opExp2, args[0].times(math.Log2E).node()))
	}
	nodes := make([]*Node, len(args))
	for i, arg := range n.args {
		// A quotient that is rounded down or compared must be whole when it should be, as 49·(1/49) is not.
		if nodes[i] = args[i].node(); arg.op == opDiv && (n.op == opFloor || n.op == opIfLess && i < 2) {
			nodes[i] = apply(opDiv, known[arg.args[0]].node(), known[arg.args[1]].node())
		}
	}
	return termOf(n.with(nodes))
}

// logistic returns the lowered inverse of a sum of the form c + b·exp(a), or nil for any other. The kernels'
// exponential ends in a division, which this shares.
func logistic(sum *Node, known map[*Node]term) *Node {
	if sum.op != opAdd || sum.fixed {
		return nil
	}
	b, power := sum.graph.Constant(1), sum.args[1]
	if power.op == opMul {
		b, power = known[power.args[0]].node(), power.args[1]
	}
	if power.op != opExp || power.fixed {
		return nil
	}
	return apply(opLogistic, known[power].core.args[0], b, known[sum.args[0]].node())
}

// add takes out a common factor, and spends no product on a sign.
func add(a, b term) term {
	switch {
	case a.number == 0 && a.core.Is(1):
		return b
	case a.number < 0 && b.number > 0:
		a, b = b, a
	}
	sum := term{number: 1, factor: a.core.graph.Constant(1)}
	if a.factor == b.factor && math.Abs(a.number) == math.Abs(b.number) && !a.core.Is(1) && !b.core.Is(1) {
		sum = a
		a, b = termOf(a.core), termOf(b.core).times(b.number/a.number)
	} else if a.number < 0 {
		sum.number, a, b = -1, a.times(-1), b.times(-1)
	}
	if b.number < 0 {
		sum.core = apply(opSub, a.node(), b.times(-1).node())
	} else {
		sum.core = apply(opAdd, a.node(), b.node())
	}
	if sum.core.fixed {
		return termOf(sum.core).times(sum.number)
	}
	return sum
}

func withoutPowers(roots []*Node) []*Node {
	return fold(roots, map[*Node]*Node{}, func(n *Node, args []*Node) *Node {
		if n = n.with(args); n.op == opPow {
			return lowerPower(n)
		}
		return n
	})
}

func lowerPower(n *Node) *Node {
	const maxProduct = 64
	base, exponent := n.args[0], n.args[1]
	switch k := exponent.value; {
	case exponent.Is(0.5):
		return apply(opSqrt, base)
	case exponent.op == opConstant && k == math.Floor(k) && math.Abs(k) <= maxProduct:
		product := n.graph.Constant(1)
		for bits := int(math.Abs(k)); bits > 0; bits, base = bits/2, apply(opMul, base, base) {
			if bits%2 == 1 {
				product = apply(opMul, product, base)
			}
		}
		if k < 0 {
			return apply(opDiv, n.graph.Constant(1), product)
		}
		return product
	}
	if base.op == opMax && (base.args[0].Is(0) || base.args[1].Is(0)) || base.op == opAbs || base.op == opExp {
		return n.scope().Must("exp(b*log(a))")
	}
	// A negative number has only whole powers, whose sign is their parity's.
	return n.scope().Must("exp(b*log(abs(a)))*if(a < 0, if(b > floor(b), sqrt(-1), 1 - 2*(b - 2*floor(b/2))), 1)")
}
