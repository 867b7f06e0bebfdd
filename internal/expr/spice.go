package expr

import (
	"fmt"
	"math"
)

// Spice writes an expression for a behavioural source of ngspice. names gives the text of each variable.
func Spice(n *Node, names map[*Node]string) (text string, fits bool) {
	const maxText = 200_000 // a netlist repeats each shared part, so nested definitions can make it grow exponentially
	known, tooLong := map[*Node]string{}, false
	for variable, name := range names {
		known[variable] = name
	}
	text = fold([]*Node{ForSpice(n)}, known, func(n *Node, args []string) string {
		if n.op == opConstant {
			return spiceNumber(n.value)
		}
		texts := make([]any, len(args))
		for i, arg := range args {
			texts[i], tooLong = arg, tooLong || len(arg) > maxText
		}
		if tooLong {
			return ""
		}
		return fmt.Sprintf(operations[n.op].spice, texts...)
	})[0]
	return text, !tooLong
}

// ForSpice rewrites an expression as [Spice] writes it. Powers go, since ngspice's drop the sign of a negative base,
// and division by parameters becomes multiplication.
func ForSpice(n *Node) *Node {
	return fold(withoutPowers([]*Node{n}), map[*Node]*Node{}, func(n *Node, args []*Node) *Node {
		if n = n.with(args); n.op == opDiv && !n.fixed && n.args[1].fixed {
			return n.scope().Must("a*(1/b)")
		}
		return n
	})[0]
}

func spiceNumber(x float64) string {
	switch x = min(max(x, -1e300), 1e300); {
	case math.IsNaN(x): // ngspice has none
		return "0"
	case x < 0:
		return fmt.Sprintf("(%v)", x)
	}
	return fmt.Sprint(x)
}
