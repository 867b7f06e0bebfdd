package device

import (
	"slices"
	"strings"
	"sync"

	"gonum.org/v1/gonum/floats"

	"example.org/materio/fault"
	"example.org/materio/internal/expr"
	"example.org/materio/internal/simd/junction"
)

// Pullback is a bank that can also carry the derivatives of a loss backwards through its law, as an adjoint method
// needs. They are exact for the steps that [Law.Advance] takes, and at a threshold or a clamp they are those of the
// branch taken. The slices given to its methods are from [Array]. It serves one goroutine.
type Pullback struct {
	*Bank
	// ByState and ByParameter hold the derivative of the loss by each state and each parameter of each junction.
	ByState, ByParameter [][]float64

	*pullRoutines
	ownTable junction.Table // the coefficients of those routines
	// These serve a chunk of a step.
	byDt, unfinished []float64
	columns          [][]float64

	replay *replay
}

// pullRoutines are what a law needs to go backwards, with the derivatives by some parameters.
type pullRoutines struct {
	stepBack, currentBack, startBack *routine
	attempts                         []*routine // the pullback of each of the integrator's
	coefficients                     *expr.Program
}

// NewPullback returns size junctions of a model that has passed [Check]. keys names the parameters whose derivatives
// are wanted. It refuses a law that has no useful gradient.
func NewPullback(size int, keys []string, model Model) (*Pullback, error) {
	law := model.Law()
	if law.Jumps {
		return nil, fault.Inputf("model %s has no useful gradient, since its conductance jumps; "+
			"choose a smooth model such as rate-balance, or use materio search", law.Name)
	}
	text, err := describedLaw(model, "derivatives")
	if err != nil {
		return nil, err
	}
	for _, key := range keys {
		if p, err := Find(model, key); err != nil {
			return nil, err
		} else if p.Discrete || !slices.Contains(text.parameters, key) {
			return nil, fault.Inputf("model %s has no derivative by %s; leave it fixed", law.Name, key)
		}
	}
	compile, _ := text.compiled.pullbacks.LoadOrStore(strings.Join(keys, " "),
		sync.OnceValue(func() *pullRoutines { return text.compilePullback(keys) }))
	states, scratch := len(law.States), expr.Columns(2)
	p := &Pullback{Bank: NewBank(size, model), ByState: arrays(states, size), ByParameter: arrays(len(keys), size),
		pullRoutines: compile.(func() *pullRoutines)(), byDt: scratch[0], unfinished: scratch[1]}
	values := p.coefficients.Values(valuesOf(WithDefaults(model), text.parameters)...)
	p.ownTable.Values = newTable(Group, len(values)).Values
	fillTable(p.ownTable, 0, Group, values)
	return p, nil
}

func arrays(count, size int) [][]float64 {
	list := make([][]float64, count)
	for i := range list {
		list[i] = Array(size)
	}
	return list
}

func (d *description) compilePullback(keys []string) *pullRoutines {
	c, r := &compiler{symbols: d.mustParse()}, &pullRoutines{}
	if len(keys) == 0 {
		c.law = d.compiled.law.Name
	} else if slices.Equal(keys, d.fitted) {
		c.law = d.compiled.law.Name + " fitted"
	}
	var parameters []*expr.Node
	for _, key := range keys {
		parameters = append(parameters, c.parameter[slices.Index(d.parameters, key)])
	}
	byState, byParameter := c.variables(len(c.x)), c.variables(len(keys))
	r.stepBack = c.fuse("step back", c.pullStep(parameters, byState, byParameter))
	sums, byCurrent := slices.Concat(byState, byParameter), c.variables(1)
	r.currentBack = c.fuse("current back", c.routine(slices.Concat([]*expr.Node{c.voltage}, c.x, byCurrent, sums),
		c.sums(sums, expr.Pull([]*expr.Node{c.current}, byCurrent, slices.Concat(c.x, parameters)))))
	r.startBack = c.routine(sums, c.sums(byParameter, expr.Pull(c.start, byState, parameters)))
	if d.compiled.substeps != nil {
		for _, step := range c.substeps() {
			r.attempts = append(r.attempts, c.pullAttempt(step, parameters))
		}
	}
	if d.explicit != nil { // in a long step all its junctions take substeps, and not only those that switch
		c.fuse("substep back", r.attempts[0])
	}
	r.coefficients = c.ofParameters(c.coefficients)
	return r
}

func (s *symbols) variables(count int) []*expr.Node {
	list := make([]*expr.Node, count)
	for k := range list {
		list[k] = s.graph.Variable()
	}
	return list
}

func (s *symbols) sums(a, b []*expr.Node) []*expr.Node {
	list := make([]*expr.Node, len(a))
	for k := range list {
		list[k] = s.formula("a + b", a[k], b[k])
	}
	return list
}

// pullStep compiles the step backwards of the junctions that need only one substep. Its inputs are the voltage, the
// states, byState and byParameter. Its outputs are the last two, the derivatives by the voltage and by dt, and for a
// law with substeps roughly the cube of their number where it is above 1. It leaves those junctions as they are.
func (c *compiler) pullStep(parameters, byState, byParameter []*expr.Node) *routine {
	next := c.wholeStep()
	var unfinished []*expr.Node
	if next == nil {
		step := c.substeps()[0]
		v := c.newScope()
		v.Names["error"], v.Names["longest"], v.Names["dt"] = step.error, step.longest, c.dt
		v.Let("more", "if(error < 1, longest < dt, 1)")
		unfinished = []*expr.Node{v.Must("more*if(error < 1e9, 1 + error + min(dt/longest, 1e3)^3, 1e9)")}
		for k, x := range c.x {
			next = append(next, c.formula("if(a > 0, b, c)", v.Names["more"], x, step.next[k]))
		}
	}
	by := expr.Pull(next, byState, slices.Concat(c.x, parameters, []*expr.Node{c.voltage, c.dt}))
	for k := range c.x {
		by[k] = c.flush(by[k])
	}
	copy(by[len(c.x):], c.sums(byParameter, by[len(c.x):]))
	return c.routine(slices.Concat([]*expr.Node{c.voltage}, c.x, byState, byParameter), append(by, unfinished...))
}

func fillTable(table junction.Table, first, end int, values []float64) {
	for i := first; i < end; i++ {
		own := entries(table, i)
		for k, x := range values {
			own[k*Group] = x
		}
	}
}

// Set gives junctions [first, end) their own parameters and initial states.
func (p *Pullback) Set(first, end int, model Model) {
	for _, table := range []*junction.Table{&p.table, &p.ownTable} {
		if table.Stride == 0 {
			varied := newTable(len(p.Voltage), len(table.Values)/Group)
			for at := 0; at < len(varied.Values); at += varied.Stride {
				copy(varied.Values[at:], table.Values)
			}
			*table = varied
		}
	}
	own := model.Junction()
	for i := first; i < end; i++ {
		p.describe(i, own)
		p.start(i, own)
	}
	fillTable(p.ownTable, first, end, p.coefficients.Values(valuesOf(model, p.Law.description.parameters)...))
}

// PullStep takes ByState from the end of a step to its start, where the states and voltages were the bank's. It adds to
// ByParameter, sets byVoltage, and returns the derivative by dt, summed over the junctions.
func (p *Pullback) PullStep(dt float64, byVoltage []float64) (byDt float64) {
	for first := 0; first < len(byVoltage); first += expr.Chunk {
		n, columns := min(len(byVoltage)-first, expr.Chunk), append(p.columns[:0], p.Voltage[first:])
		for _, list := range [...][][]float64{p.State, p.ByState, p.ByParameter, p.ByState, p.ByParameter} {
			for _, column := range list {
				columns = append(columns, column[first:])
			}
		}
		if p.columns = append(columns, byVoltage[first:], p.byDt); p.attempts != nil {
			p.columns = append(p.columns, p.unfinished)
		}
		p.stepBack.run(from(p.ownTable, first), dt, n, p.columns)
		byDt += floats.Sum(p.byDt[:n])
		if p.attempts != nil && floats.Sum(p.unfinished[:n]) > 0 {
			p.postpone(first, n)
		}
	}
	if p.replay != nil {
		byDt += p.pullSubsteps(dt, byVoltage)
	}
	return byDt
}

// PullCurrent adds to ByState and ByParameter what the derivative by each current passes back.
func (p *Pullback) PullCurrent(byCurrent []float64) {
	p.columns = append(append(append(p.columns[:0], p.Voltage), p.State...), byCurrent)
	for range 2 { // as inputs and as outputs
		p.columns = append(append(p.columns, p.ByState...), p.ByParameter...)
	}
	p.currentBack.run(p.ownTable, 0, len(p.Voltage), p.columns)
}

// PullStart adds to ByParameter what ByState passes back through the models' initial states.
func (p *Pullback) PullStart() {
	p.startBack.run(p.ownTable, 0, len(p.Voltage), slices.Concat(p.ByState, p.ByParameter, p.ByParameter))
}
