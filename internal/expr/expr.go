// Package expr parses arithmetic expressions, differentiates them, evaluates them over whole slices with the vector
// kernels, and writes them for ngspice. An expression can do nothing but arithmetic.
//
// Expressions are the nodes of a [Graph], in which equal subexpressions are one node and so are computed once.
package expr

import (
	"math"
	"slices"
)

// Graph holds expressions. It is not safe for concurrent use, but its compiled programs are. The zero value is empty.
type Graph struct{ nodes map[nodeKey]*Node }

type nodeKey struct {
	op   op
	args [4]*Node
	bits uint64
}

// Node is an expression.
type Node struct {
	graph *Graph
	op    op
	args  []*Node
	value float64 // of a constant
	fixed bool    // it depends on parameters and constants only
	span  Range   // of its values
}

// Variable returns a new variable.
func (g *Graph) Variable() *Node { return &Node{graph: g, op: opVariable, span: anywhere} }

// Parameter returns a new variable that seldom changes, so that what depends only on such is worth computing once.
func (g *Graph) Parameter() *Node {
	return &Node{graph: g, op: opVariable, fixed: true, span: anywhere}
}

// Constant returns a number.
func (g *Graph) Constant(x float64) *Node {
	if x == 0 {
		x = 0 // not −0
	}
	return g.intern(nodeKey{bits: math.Float64bits(x)}, Node{op: opConstant, value: x, fixed: true, span: Range{x, x}})
}

func (g *Graph) intern(key nodeKey, node Node) *Node {
	if g.nodes == nil {
		g.nodes = map[nodeKey]*Node{}
	}
	found := g.nodes[key]
	if found == nil {
		found = new(node)
		found.graph, g.nodes[key] = g, found
	}
	return found
}

// Is reports whether the expression is the constant x.
func (n *Node) Is(x float64) bool { return n.op == opConstant && n.value == x }

// Infinite reports whether the expression is the constant ∞ or −∞.
func (n *Node) Infinite() bool { return math.IsInf(n.value, 0) }

// Fixed reports whether the expression depends only on parameters.
func (n *Node) Fixed() bool { return n.fixed }

// apply returns an operation on its arguments, simplified.
func apply(o op, args ...*Node) *Node {
	g := args[0].graph
	if simpler := simplify(o, args); simpler != nil {
		return simpler
	}
	key, fixed, constant, values := nodeKey{op: o}, true, true, [4]float64{}
	for i, arg := range args {
		key.args[i], values[i] = arg, arg.value
		fixed, constant = fixed && arg.fixed, constant && arg.op == opConstant
	}
	if constant {
		return g.Constant(o.evaluate(values))
	}
	return g.intern(key, Node{op: o, args: args, fixed: fixed, span: rangeOf(o, args)})
}

// simplify removes the zeros and ones that differentiation leaves. It returns nil if there is nothing to remove.
func simplify(o op, args []*Node) *Node {
	a, b := args[0], args[min(1, len(args)-1)]
	switch {
	case o == opAdd && a.Is(0), o == opMul && (a.Is(1) || b.Is(0)):
		return b
	case (o == opAdd || o == opSub) && b.Is(0), (o == opMul || o == opDiv) && (a.Is(0) || b.Is(1)),
		o == opPow && b.Is(1), o == opMax && b.Is(math.Inf(-1)), o == opMin && b.Is(math.Inf(1)):
		return a
	case o == opPow && b.Is(0):
		return a.graph.Constant(1)
	case o == opIfLess && (args[2] == args[3] || b.Is(math.Inf(1)) || a.Is(math.Inf(-1))):
		return args[2]
	case o == opIfLess && a.op == opConstant && b.op == opConstant:
		if a.value < b.value {
			return args[2]
		}
		return args[3]
	}
	return nil
}

// fold computes a result for each distinct subexpression from those of its arguments, and returns those of the roots.
// It does not look inside the nodes whose results are already in known, to which it adds the others.
func fold[T any](roots []*Node, known map[*Node]T, combine func(n *Node, args []T) T) []T {
	results := make([]T, len(roots))
	for i, n := range roots {
		if _, found := known[n]; !found {
			known[n] = combine(n, fold(n.args, known, combine))
		}
		results[i] = known[n]
	}
	return results
}

func (n *Node) with(args []*Node) *Node {
	if slices.Equal(args, n.args) {
		return n
	}
	return apply(n.op, args...)
}

// Substitute returns the expressions with each of old replaced by the same entry of replacements.
func Substitute(roots, old, replacements []*Node) []*Node {
	return fold(roots, pairs(old, replacements), (*Node).with)
}

func pairs[T any](nodes []*Node, values []T) map[*Node]T {
	known := make(map[*Node]T, len(nodes))
	for i, n := range nodes {
		known[n] = values[i]
	}
	return known
}

// Derivatives returns the derivative of each expression as the variables change at the given speeds. At a kink it is
// that of the branch taken, and at a jump 0.
func Derivatives(roots, variables, speeds []*Node) []*Node {
	return fold(roots, pairs(variables, speeds), func(n *Node, slopes []*Node) *Node {
		if !slices.ContainsFunc(slopes, func(slope *Node) bool { return !slope.Is(0) }) {
			return n.graph.Constant(0)
		}
		return n.derivative(slopes)
	})
}

// derivative returns how fast the node changes, given how fast its arguments do.
func (n *Node) derivative(slopes []*Node) *Node {
	s := n.scope()
	for i, slope := range slopes {
		s.Names["d"+argumentNames[i]] = slope
	}
	if n.op == opPow && n.args[1].op == opConstant && n.args[1].value >= 1 {
		return s.Must("b*a^(b - 1)*da")
	}
	return s.Must(operations[n.op].derivative)
}

// By returns the partial derivative by a variable.
func (n *Node) By(variable *Node) *Node {
	return Derivatives([]*Node{n}, []*Node{variable}, []*Node{n.graph.Constant(1)})[0]
}

var argumentNames = [...]string{"a", "b", "c", "d"}

// scope names the node y, and its arguments a to d.
func (n *Node) scope() Scope {
	s := Scope{n.graph, map[string]*Node{"y": n}}
	for i, arg := range n.args {
		s.Names[argumentNames[i]] = arg
	}
	return s
}

// Degree says how an expression depends on a variable.
type Degree int

// The degrees, in rising order.
const (
	Independent Degree = iota
	Affine             // it is p + q·variable
	Nonlinear
)

// Degree returns how the expression depends on a variable, judging by its form.
func (n *Node) Degree(variable *Node) Degree {
	return fold([]*Node{n}, map[*Node]Degree{variable: Affine}, func(n *Node, args []Degree) Degree {
		switch {
		case len(args) == 0:
			return Independent
		case n.op == opMul:
			return min(args[0]+args[1], Nonlinear)
		case n.op == opAdd, n.op == opSub, n.op == opDiv && args[1] == Independent,
			n.op == opIfLess && args[0]+args[1] == Independent:
			return slices.Max(args)
		}
		return min(2*slices.Max(args), Nonlinear)
	})[0]
}

// Uses reports whether the expression depends on any of the variables.
func (n *Node) Uses(variables ...*Node) bool {
	return slices.ContainsFunc(variables, func(v *Node) bool { return n.Degree(v) != Independent })
}

// Steps returns the expression with every floor and condition that depends on the variables replaced by
// replace(step), where step takes whole values only.
func (n *Node) Steps(variables []*Node, replace func(step *Node) *Node) *Node {
	return fold([]*Node{n}, map[*Node]*Node{}, func(n *Node, args []*Node) *Node {
		switch {
		case n.op == opFloor && n.Uses(variables...):
			return replace(n.with(args))
		case n.op == opIfLess && (n.args[0].Uses(variables...) || n.args[1].Uses(variables...)):
			holds := replace(apply(opIfLess, args[0], args[1], n.graph.Constant(1), n.graph.Constant(0)))
			return apply(opAdd, args[3], apply(opMul, apply(opSub, args[2], args[3]), holds))
		}
		return n.with(args)
	})[0]
}

// Margin returns what is positive where a step from [Node.Steps] is 1, or nil if the step is not a condition.
func (n *Node) Margin() *Node {
	if n.op != opIfLess {
		return nil
	}
	return apply(opSub, n.args[1], n.args[0])
}

// Branches returns the expression as it is where a condition from [Node.Steps] holds, and where it does not.
func (n *Node) Branches(condition *Node) (yes, no *Node) {
	branch := func(taken int) *Node {
		return fold([]*Node{n}, map[*Node]*Node{}, func(n *Node, args []*Node) *Node {
			if n.op == opIfLess && slices.Equal(n.args[:2], condition.args[:2]) {
				return args[taken]
			}
			return n.with(args)
		})[0]
	}
	return branch(2), branch(3)
}

// Rounded returns the expression with its jumps at thresholds of a variable spread over a fraction, width, of each
// threshold. It is unchanged elsewhere, and at a threshold of 0.
//
// The ramp lies on the side of the larger branch, so that a dead zone stays dead. It is a fourth power, whose foot is
// gentle however high the jump is.
func (n *Node) Rounded(variable, width *Node) *Node {
	return fold([]*Node{n}, map[*Node]*Node{}, func(n *Node, args []*Node) *Node {
		if n.op != opIfLess {
			return n.with(args)
		}
		margin := n.Margin()
		slope := margin.By(variable)
		if slope.Is(0) || Substitute([]*Node{margin}, []*Node{variable}, []*Node{n.graph.Constant(0)})[0].Is(0) {
			return n.with(args)
		}
		s := Scope{n.graph, map[string]*Node{"v": variable, "width": width, "margin": margin, "slope": slope,
			"plain": n.with(args), "yes": args[2], "no": args[3]}}
		s.Let("other", "if(margin > 0, no, yes)")
		s.Let("band", "width*abs(v*slope)")
		s.Let("ramp", "other + (plain - other)*(margin/band)^4")
		// The comparison fails where the other branch is outside its domain.
		return s.Must("if(abs(margin) < band, if(abs(other) < 1.000001*abs(plain), ramp, plain), plain)")
	})[0]
}
