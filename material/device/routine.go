package device

import (
	"slices"
	"sync"

	"example.org/materio/internal/expr"
	"example.org/materio/internal/simd/junction"
)

// compiler turns a law's expressions into routines. What depends only on parameters becomes a coefficient, which is
// computed once for each junction.
type compiler struct {
	*symbols
	law          string // the name of the law, if its routines are to be fused
	coefficients []*expr.Node
}

// routine is a program whose inputs are some columns, dt and the coefficients. It is safe for concurrent use.
type routine struct {
	program *expr.Program
	columns int
	workers sync.Pool
}

// worker interprets a routine on one goroutine.
type worker struct {
	*expr.Machine
	coefficients [][]float64 // the machine's last inputs; nil where the program does not read one
	source       *float64    // the table of equal junctions that they were last filled from
}

func (c *compiler) routine(columns, outputs []*expr.Node) *routine {
	r := &routine{program: c.program(append(slices.Clip(columns), c.dt), outputs), columns: len(columns)}
	r.workers.New = r.newWorker
	return r
}

// program compiles a program whose inputs are those given, and then the coefficients.
func (c *compiler) program(inputs, outputs []*expr.Node) *expr.Program {
	outputs = expr.Lower(outputs...)
	for _, part := range expr.Hoist(outputs...) {
		if !slices.Contains(c.coefficients, part) {
			c.coefficients = append(c.coefficients, part)
		}
	}
	return expr.Compile(slices.Concat(inputs, c.coefficients), outputs)
}

// fuse has a built-in law's routine generated as one kernel.
func (c *compiler) fuse(name string, r *routine) *routine {
	if c.ranges != nil && c.law != "" {
		r.program.Fuse(c.law+" "+name, r.columns)
	}
	return r
}

// ofStates compiles expressions of the voltage and the states.
func (c *compiler) ofStates(outputs ...*expr.Node) *routine {
	return c.routine(append([]*expr.Node{c.voltage}, c.x...), outputs)
}

// ofParameters compiles expressions of the parameters, for [expr.Program.Values].
func (s *symbols) ofParameters(outputs ...[]*expr.Node) *expr.Program {
	return expr.Compile(s.parameter, expr.Lower(slices.Concat(outputs...)...))
}

func (r *routine) newWorker() any {
	w := &worker{Machine: r.program.NewMachine()}
	w.Inputs[r.columns], w.coefficients = expr.Columns(1)[0], w.Inputs[r.columns+1:]
	for k := range w.coefficients {
		if r.program.Uses(r.columns + 1 + k) {
			w.coefficients[k] = expr.Columns(1)[0]
		}
	}
	return w
}

// fetch loads the coefficients of n junctions, from first on.
func (w *worker) fetch(table junction.Table, first, n int) {
	if table.Stride > 0 {
		w.source = nil
	} else if w.source == &table.Values[0] {
		return
	} else {
		w.source, n = &table.Values[0], expr.Chunk
	}
	block := from(table, first).Values
	for k, column := range w.coefficients {
		if column != nil {
			junction.Fetch(junction.Table{Values: block[k*Group:], Stride: table.Stride}, column[:n])
		}
	}
}

// columnRoom keeps a usual list of columns off the heap.
type columnRoom [8][]float64

// onStates runs a routine from [compiler.ofStates].
func (r *routine) onStates(j *Junctions, dt float64, outputs ...[]float64) {
	var room columnRoom
	r.run(j.table, dt, len(j.State[0]), append(append(append(room[:0], j.Voltage), j.State...), outputs...))
}

// run evaluates the routine for size junctions. columns holds its inputs and then its outputs, which may be the same.
func (r *routine) run(table junction.Table, dt float64, size int, columns [][]float64) {
	if size == 0 || r.program.RunFused(table, columns, size, dt) {
		return
	}
	w, outputs := r.workers.Get().(*worker), columns[r.columns:]
	if r.program.Uses(r.columns) {
		expr.Fill(w.Inputs[r.columns][:min(size, expr.Chunk)], dt)
	}
	for first := 0; first < size; first += expr.Chunk {
		n := min(size-first, expr.Chunk)
		w.fetch(table, first, n)
		for k, input := range columns[:r.columns] {
			w.Inputs[k] = input[first:]
		}
		for k, output := range outputs {
			w.Outputs[k] = output[first:]
		}
		w.Run(n)
	}
	r.workers.Put(w)
}

// from returns a table without its first junctions, which must be whole groups.
func from(table junction.Table, first int) junction.Table {
	return junction.Table{Values: table.Values[first/Group*table.Stride:], Stride: table.Stride}
}

// newTable returns room for so many coefficients of each of size junctions.
func newTable(size, coefficients int) junction.Table {
	stride := max(coefficients, 1) * Group
	return junction.Table{Values: Array((size + Group - 1) / Group * stride), Stride: stride}
}

// entries returns a table from the first coefficient of junction i on. The others follow, each Group later.
func entries(table junction.Table, i int) []float64 {
	return table.Values[uint(i)/Group*uint(table.Stride)+uint(i)%Group:]
}

// gatherTable gives junction k of a table the coefficients of junction index[k] of another, which may be itself.
func gatherTable(to, table junction.Table, index []int32) {
	for k, i := range index {
		own, given := entries(to, k), entries(table, int(i))
		for at := 0; at < to.Stride; at += Group {
			own[at] = given[at]
		}
	}
}

// gather is gatherTable for columns.
func gather(to, columns [][]float64, index []int32) {
	for c, column := range columns {
		own := to[c][:len(index)]
		for k, i := range index {
			own[k] = column[i]
		}
	}
}

// scatter undoes gather.
func scatter(columns, own [][]float64, index []int32) {
	for c, column := range columns {
		for k, x := range own[c][:len(index)] {
			column[index[k]] = x
		}
	}
}
