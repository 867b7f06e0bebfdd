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
	opSinh
	opCosh
	opTanh
	opLog
	opLog1p
	opAsinh
	opSin
	opCos
	opAtan
	opExp2 // Lower turns the six functions from opExp on into these, which are the same functions of a·ln 2
	opExp2m1
	opExprel2
	opSinh2
	opCosh2
	opTanh2
	opLogistic // 1/(c + b·2^a), also from Lower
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
var operations = [opExp2]operation{
	opAdd:    {derivative: "da + db", spice: "(%s + %s)"},
	opSub:    {derivative: "da - db", spice: "(%s - %s)"},
	opMul:    {derivative: "da*b + a*db", spice: "(%s*%s)"},
	opDiv:    {derivative: "(da - y*db)*(1/b)", spice: "(%s/%s)"},
	opIfLess: {derivative: "if(a < b, dc, dd)", spice: "((%s < %s) ? %s : %s)"},
	opPow:    {derivative: "if(abs(a) > 0, y/a*b, b == 1)*da + y*log(abs(a))*db"},
	opMin:    {derivative: "if(b < a, db, da)", spice: "min(%s, %s)"},
	opMax:    {derivative: "if(a < b, db, da)", spice: "max(%s, %s)"},
	opAbs:    {"abs", "if(a < 0, -da, da)", "abs(%s)", math.Abs},
	opFloor:  {"floor", "0", "floor(%s)", math.Floor},
	opSqrt:   {"sqrt", "if(a > 0, 0.5/y, 0)*da", "sqrt(%s)", math.Sqrt},
	opExp:    {"exp", "y*da", "exp(min(%s, 200))", exp},
	opExpm1:  {"expm1", "exp(a)*da", "(exp(min(%s, 200)) - 1)", saturated(math.Expm1)},
	// Here exp(a) is 1 + a·y, less a little so that it reaches 0 despite rounding.
	opExprel: {"exprel", "if(abs(a) < 1e-5, 0.5 + a/3, (max(a*y + (1 - 2e-15), 0) - y)/a)*da",
		"((abs(%[1]s) < 1e-8) ? 1 : (exp(min(%[1]s, 200)) - 1)/%[1]s)", exprel},
	opLog:   {"log", "da/a", "ln(max(%s, 1e-300))", log},
	opSinh:  {"sinh", "cosh(a)*da", "sinh(max(min(%s, 200), -200))", saturated(math.Sinh)},
	opCosh:  {"cosh", "sinh(a)*da", "cosh(max(min(%s, 200), -200))", saturated(math.Cosh)},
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

func exp(x float64) float64 { return math.Exp(min(x, maxExponent)) }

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
	case opLogistic:
		return 1 / (x[2] + b*exp(a*math.Ln2))
	case opExp2, opExp2m1, opExprel2, opSinh2, opCosh2, opTanh2:
		return operations[o-opExp2+opExp].scalar(a * math.Ln2)
	}
	return operations[o].scalar(x[0])
}
