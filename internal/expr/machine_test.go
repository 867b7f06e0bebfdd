package expr_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"example.org/materio/internal/expr"
	"example.org/materio/internal/simd/simdtest"
	"example.org/materio/random"
)

// Random programs put the latest result in every place of every instruction.
func TestMachineAgreesWithScalarsInPlace(t *testing.T) {
	forms := []string{"%s + %s", "%s - %s", "%s*%s", "%s/(2 + %s^2)", "min(%s, %s)", "max(%s, %s)", "%s*%s + %s",
		"%s - %s*%s", "if(%s < %s + 0.123, %s, %s)", "tanh(%s)", "abs(%s)", "exp(-%s^2)", "sin(%s)"}
	simdtest.Each(t, func(t *testing.T) {
		for seed := range uint64(60) {
			s, inputs := newScope()
			r, names := random.Stream(seed, "program"), []string{"x", "y", "0.7"}
			for i := range 25 {
				form, args := forms[r.IntN(len(forms))], []any(nil)
				for _, c := range form {
					if c == '%' {
						args = append(args, names[len(names)-1-r.IntN(min(len(names), 6))])
					}
				}
				names = append(names, fmt.Sprint("t", i))
				s.Let(names[len(names)-1], fmt.Sprintf(form, args...))
			}
			program := expr.Compile(inputs, expr.Lower(s.Names["t24"], s.Names["x"], s.Names["t20"]))
			m, columns, n := program.NewMachine(), expr.Columns(3), 1+r.IntN(expr.Chunk)
			for i := range expr.Chunk {
				columns[0][i], columns[1][i] = r.Float64(), -r.Float64()
			}
			x, y := slices.Clone(columns[0]), slices.Clone(columns[1])
			copy(m.Inputs, columns)
			copy(m.Outputs, columns)
			m.Run(n)
			for i := range n {
				for k, want := range program.Values(x[i], y[i]) {
					if got := columns[k][i]; !(math.Abs(got-want) <= 1e-10*(1+math.Abs(want))) {
						t.Fatalf("seed %d: entry %d of output %d is %g, want %g", seed, i, k, got, want)
					}
				}
			}
			if end := (n + 15) / 16 * 16; !slices.Equal(columns[0][end:], x[end:]) {
				t.Fatalf("seed %d: a run of %d writes past its last group", seed, n)
			}
		}
	})
}
