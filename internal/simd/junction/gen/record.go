package gen

import (
	"fmt"
	"log"
	"slices"

	"example.org/materio/internal/expr"
)

// step is one primitive operation of a fused kernel, a store, or else a leaf: a value that is in memory from the start.
type step struct {
	op     *operation
	args   []*step
	output string              // the array that a store writes
	leaf   func(machine) value // of a coefficient, a constant or dt
	input  string              // the array of any other leaf
	// constant says that a leaf is the same for all junctions.
	constant bool

	place int   // among the steps
	uses  []int // the places of those that read it
}

// recorder is the machine that lists the steps of a program. Equal steps become one, so that functions of the same
// argument share their work.
type recorder struct {
	steps []*step // without the leaves
	known map[string]*step
}

func column(k int) string { return fmt.Sprint("c", k) }

// record returns the steps of a program, in which column k is the array named column(k).
func record(f *expr.Fused) []*step {
	r := &recorder{known: map[string]*step{}}
	codes := variants()
	input := func(i int) value {
		switch {
		case i < f.Columns:
			return r.load(column(i))
		case i == f.Columns:
			return r.dt()
		}
		return r.coefficient(i - f.Columns - 1)
	}
	outputs := expr.Trace(f.Program, input, r.constant, func(code int, args []value, first expr.Range) value {
		at := slices.IndexFunc(instructions, func(in instruction) bool { return in.name == codes[code].name })
		if at < 0 {
			log.Fatalf("%s uses a function that has no vector kernel", f.Name)
		}
		return instructions[at].emit(maths{r}, args, first)
	})
	for k, x := range outputs {
		if x.(*step).op == nil {
			outputs[k] = r.apply(opCopy, x)
		}
	}
	for k, x := range outputs {
		r.store(column(f.Columns+k), x)
	}
	link(r.steps)
	return r.steps
}

// link numbers the steps, and notes where each value is read.
func link(steps []*step) {
	for i, s := range steps {
		s.place = i
		for _, arg := range s.args {
			arg.uses = append(arg.uses, i)
		}
	}
}

func (r *recorder) find(s *step, key ...any) value {
	name := fmt.Sprint(key...)
	if r.known[name] == nil {
		if r.known[name] = s; s.op != nil {
			r.steps = append(r.steps, s)
		}
	}
	return r.known[name]
}

func (r *recorder) constant(x float64) value {
	return r.find(&step{constant: true, leaf: func(m machine) value { return m.constant(x) }}, x)
}

func (r *recorder) coefficient(k int) value {
	return r.find(&step{leaf: func(m machine) value { return m.coefficient(k) }}, "coefficient", k)
}

func (r *recorder) dt() value               { return r.find(&step{constant: true, leaf: machine.dt}, "dt") }
func (r *recorder) load(array string) value { return r.find(&step{input: array}, array) }
func (r *recorder) variable(x value) value  { return x }
func (r *recorder) assign(_, _ value)       { panic("a program assigns nothing") }

func (r *recorder) apply(op operation, args ...value) value {
	s := &step{op: &op}
	for _, arg := range args {
		s.args = append(s.args, arg.(*step))
	}
	return r.find(s, op.portable, s.args)
}

// store comes as early as it can, but after the last read of an input, since an output may be one.
func (r *recorder) store(array string, x value) {
	at := 0
	for i, s := range r.steps {
		if s == x || slices.ContainsFunc(s.args, func(arg *step) bool { return arg.input != "" }) {
			at = i + 1
		}
	}
	r.steps = slices.Insert(r.steps, at, &step{output: array, args: []*step{x.(*step)}})
}

// replay emits steps on a machine. values holds those that are known, and fetch gives the others.
func replay(m machine, s *step, values map[*step]value, fetch func(*step) value) {
	args := make([]value, len(s.args))
	for i, arg := range s.args {
		if args[i] = values[arg]; args[i] == nil {
			args[i] = fetch(arg)
		}
	}
	if s.op != nil {
		values[s] = m.apply(*s.op, args...)
	} else {
		m.store(s.output, args[0])
	}
}
