package expr

import "math"

type op uint8

const (
	opConstant op = iota
	opVariable
	opAdd
	opSub
	opMul
	opDiv
	opMulAdd // made only by the compiler, as is opMulSub
	opMulSub
	opCopy
	opIfLess
	opPow
	opMin
	opMax
	opAbs
	opFloor
	opSqrt
	opExp
	opExpm1
	opExprel
	opLog
	opSinh
	opTanh
	opLog1p
	opAsinh
	opSin
	opCos
	opAtan
)

// operation describes a primitive. In its texts a to d are the arguments, da to dd their derivatives, and y the result.
type operation struct {
	name       string // of a function of one argument
	derivative string
	spice      string
	scalar     func(float64) float64
}

// The derivatives of roots and powers are infinite at 0. They are given as 0 there, since the argument is usually held
// at 0 by a threshold.
var operations = [...]operation{
	opAdd:    {derivative: "da + db", spice: "(%s + %s)"},
	opSub:    {derivative: "da - db", spice: "(%s - %s)"},
	opMul:    {derivative: "da*b + a*db", spice: "(%s*%s)"},
	opDiv:    {derivative: "(da - y*db)/b", spice: "(%s/%s)"},
	opIfLess: {derivative: "if(a < b, dc, dd)", spice: "((%s < %s) ? %s : %s)"},
	opPow:    {derivative: "if(abs(a) > 0, y/a*b, b == 1)*da + y*log(abs(a))*db"},
	opMin:    {derivative: "if(b < a, db, da)", spice: "min(%s, %s)"},
	opMax:    {derivative: "if(a < b, db, da)", spice: "max(%s, %s)"},
	opAbs:    {"abs", "if(a < 0, -da, da)", "abs(%s)", math.Abs},
	opFloor:  {"floor", "0", "floor(%s)", math.Floor},
	opSqrt:   {"sqrt", "if(a > 0, 0.5/y, 0)*da", "sqrt(%s)", math.Sqrt},
	opExp:    {"exp", "y*da", "exp(min(%s, 200))", exp},
	opExpm1:  {"expm1", "exp(a)*da", "(exp(min(%s, 200)) - 1)", saturated(math.Expm1)},
	opExprel: {"exprel", "if(abs(a) < 1e-4, 0.5 + a*(1/3 + a/8), (exp(a) - y)/a)*da",
		"((abs(%[1]s) < 1e-8) ? 1 : (exp(min(%[1]s, 200)) - 1)/%[1]s)", exprel},
	opLog:   {"log", "da/a", "ln(max(%s, 1e-300))", log},
	opSinh:  {"sinh", "cosh(a)*da", "sinh(max(min(%s, 200), -200))", saturated(math.Sinh)},
	opTanh:  {"tanh", "(1 - y*y)*da", "tanh(%s)", math.Tanh},
	opLog1p: {"log1p", "da/(1 + a)", "ln(1 + %s)", math.Log1p},
	opAsinh: {"asinh", "da/sqrt(1 + a*a)", "asinh(%s)", math.Asinh},
	opSin:   {"sin", "cos(a)*da", "sin(%s)", math.Sin},
	opCos:   {"cos", "-sin(a)*da", "cos(%s)", math.Cos},
	opAtan:  {"atan", "da/(1 + a*a)", "atan(%s)", math.Atan},
}

// formulas defines the functions that are not primitives, by their arguments a to c.
var formulas = map[string]struct {
	arity int
	text  string
}{
	"pow":     {2, "a^b"},
	"ln":      {1, "log(a)"},
	"log10":   {1, "log(a)/log(10)"},
	"cosh":    {1, "0.5*(exp(abs(a)) + 1/exp(abs(a)))"},
	"sigmoid": {1, "1/(1 + exp(-a))"},
	"sign":    {1, "if(a > 0, 1, if(a < 0, -1, 0))"},
	"step":    {1, "a >= 0"},
	"clamp":   {3, "min(max(a, b), c)"},
}

// maxExponent is where the kernels' exponentials saturate. The scalar functions below do as the kernels do.
const maxExponent = 600

func saturated(f func(float64) float64) func(float64) float64 {
	return func(x float64) float64 { return f(min(max(x, -maxExponent), maxExponent)) }
}

func exp(x float64) float64 {
	if x < -maxExponent {
		return 0
	}
	return math.Exp(min(x, maxExponent))
}

func exprel(x float64) float64 {
	if x = min(x, maxExponent); x == 0 {
		return 1
	}
	return math.Expm1(x) / x
}

func log(x float64) float64 { return max(math.Log(x), -1e300) }

func (o op) evaluate(x [4]float64) float64 {
	switch a, b := x[0], x[1]; o {
	case opAdd:
		return a + b
	case opSub:
		return a - b
	case opMul:
		return a * b
	case opDiv:
		return a / b
	case opMulAdd:
		return a*b + x[2]
	case opMulSub:
		return x[2] - a*b
	case opCopy:
		return a
	case opPow:
		return math.Pow(a, b)
	case opMin:
		return min(a, b)
	case opMax:
		return max(a, b)
	case opIfLess:
		if a < b {
			return x[2]
		}
		return x[3]
	}
	return operations[o].scalar(x[0])
}

// Lower rewrites expressions in the operations that are fast on vectors: powers become products or exponentials, and
// division by parameters becomes multiplication.
func Lower(roots ...*Node) []*Node {
	return fold(roots, map[*Node]*Node{}, func(n *Node, args []*Node) *Node {
		switch n = n.with(args); {
		case n.op == opPow:
			return lowerPower(n)
		case n.op == opDiv && !n.fixed && n.args[1].fixed:
			return n.scope().Must("a*(1/b)")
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
