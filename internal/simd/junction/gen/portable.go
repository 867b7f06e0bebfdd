package gen

import (
	"fmt"
	"math"
	"strings"

	"example.org/materio/internal/simd/junction/slot"
)

// portable is the machine that emits Go. Its values are expressions.
type portable struct {
	*strings.Builder
	names int
}

func emitPortable(out *strings.Builder, k kernel) {
	p := &portable{Builder: out}
	p.line("\nfunc %sPortable(%s) {", k.private(), k.parameters("values []float64, stride int"))
	p.line("for i := range %s {", k.arrays[0])
	p.line("block := values[i/%d*stride+i%%%[1]d:]\n_ = block", slot.Group)
	k.body(maths{p})
	p.line("}\n}")
}

func (p *portable) line(format string, args ...any) { fmt.Fprintf(p, format+"\n", args...) }

func (p *portable) constant(x float64) value {
	if x-x != 0 {
		return fmt.Sprintf("math.Float64frombits(%#x)", math.Float64bits(x))
	}
	return fmt.Sprintf("float64(%v)", x)
}

func (p *portable) coefficient(k int) value     { return fmt.Sprintf("block[%d]", k*slot.Group) }
func (p *portable) dt() value                   { return "dt" }
func (p *portable) load(array string) value     { return p.variable(array + "[i]") }
func (p *portable) store(array string, x value) { p.assign(array+"[i]", x) }
func (p *portable) assign(variable, x value)    { p.line("%s = %s", variable, x) }

func (p *portable) apply(op operation, args ...value) value {
	texts := make([]any, len(args))
	for i, arg := range args {
		texts[i] = arg
	}
	return p.variable(fmt.Sprintf(op.portable, texts...))
}

func (p *portable) variable(x value) value {
	p.names++
	p.line("t%d := %s", p.names, x)
	return fmt.Sprint("t", p.names)
}
