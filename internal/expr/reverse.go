package expr

import "slices"

// Pull returns, for each variable, the derivative by it of the sum of weight·root over the roots, with the weights held
// constant. It works in reverse mode, so all the derivatives together cost a few times as much as the roots.
func Pull(roots, weights, variables []*Node) []*Node {
	var order []*Node // the nodes that depend on the variables, each after its arguments
	varies := pairs(variables, slices.Repeat([]bool{true}, len(variables)))
	fold(roots, varies, func(n *Node, args []bool) bool {
		if slices.Contains(args, true) {
			order = append(order, n)
		}
		return slices.Contains(args, true)
	})
	zero, shares := roots[0].graph.Constant(0), map[*Node][]share{}
	pass := func(to *Node, s share) {
		if varies[to] && !s.value.Is(0) {
			shares[to] = append(shares[to], s)
		}
	}
	for i, root := range roots {
		pass(root, share{value: weights[i]})
	}
	for _, n := range slices.Backward(order) {
		if len(shares[n]) == 0 {
			continue
		}
		sum := total(shares[n])
		for i, arg := range n.args {
			switch {
			case !varies[arg]:
			case n.op == opIfLess && i >= 2:
				pass(arg, sum.within(branch{n.args[0], n.args[1], i == 2}))
			case n.op == opMin:
				pass(arg, sum.within(branch{n.args[1], n.args[0], i == 1}))
			case n.op == opMax:
				pass(arg, sum.within(branch{n.args[0], n.args[1], i == 1}))
			default:
				slopes := slices.Repeat([]*Node{zero}, len(n.args))
				slopes[i] = sum.value
				pass(arg, share{n.derivative(slopes), sum.branches})
			}
		}
	}
	derivatives := make([]*Node, len(variables))
	for i, variable := range variables {
		derivatives[i] = selected(shares[variable], zero)
	}
	return derivatives
}

// share is a part of a derivative that counts only where some branches are taken. It is set to 0 elsewhere as late as
// possible, since a 0 that entered a branch could meet a NaN there, as in if(x > 0, log(x), 0).
type share struct {
	value    *Node
	branches []branch
}

// branch is where a < b holds, or where it does not.
type branch struct {
	a, b  *Node
	holds bool
}

func (s share) within(b branch) share {
	if slices.Contains(s.branches, b) {
		return s
	}
	return share{s.value, append(slices.Clip(s.branches), b)}
}

func (s share) without(drop func(branch) bool) share {
	return share{s.value, slices.DeleteFunc(slices.Clone(s.branches), drop)}
}

// total adds up shares, within the branches that they have in common.
func total(shares []share) share {
	common := shares[0]
	for _, s := range shares[1:] {
		common = common.without(func(b branch) bool { return !slices.Contains(s.branches, b) })
	}
	rest := make([]share, len(shares))
	for i, s := range shares {
		rest[i] = s.without(func(b branch) bool { return slices.Contains(common.branches, b) })
	}
	g := common.value.graph
	sum := share{selected(rest, g.Constant(0)), common.branches}
	if !slices.ContainsFunc(rest, func(s share) bool { return len(s.branches) == 0 }) { // none of them may count
		return sum.within(branch{apply(opAbs, sum.value), g.Constant(1e-300), false})
	}
	return sum
}

// selected returns the sum of the shares whose branches are taken. Shares of one condition get one selection.
func selected(shares []share, zero *Node) *Node {
	sum := zero
	for len(shares) > 0 {
		if first := shares[0]; len(first.branches) == 0 {
			sum, shares = apply(opAdd, sum, first.value), shares[1:]
			continue
		}
		a, b := shares[0].branches[0].a, shares[0].branches[0].b
		same := func(other branch) bool { return other.a == a && other.b == b }
		var yes, no, others []share
		for _, s := range shares {
			switch holds, fails := slices.Contains(s.branches, branch{a, b, true}),
				slices.Contains(s.branches, branch{a, b, false}); {
			case holds && fails:
			case holds:
				yes = append(yes, s.without(same))
			case fails:
				no = append(no, s.without(same))
			default:
				others = append(others, s)
			}
		}
		sum, shares = apply(opAdd, sum, apply(opIfLess, a, b, selected(yes, zero), selected(no, zero))), others
	}
	return sum
}
