package device

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"example.org/materio/fault"
	"example.org/materio/internal/expr"
	"example.org/materio/internal/lazy"
)

// description is a law as text, in the language of [Equations]. The law's kernels, derivatives and netlist follow from
// it.
type description struct {
	conductance, current string // a built-in law may give both, if its conductance is not I/V at readVoltage
	on                   string // the on level; by default the geometric mean of the conductance's range
	definitions          map[string]string
	states               []stateText
	parameters           []string
	ranges               []expr.Range // of each parameter, in a built-in law
	// fitted lists keys whose derivatives are often wanted, in this order, and so get fused kernels.
	fitted   []string
	explicit *explicitText
	// safe says that the parameters' bounds keep every value finite, so that none need be checked.
	safe bool

	// These are set once the text has become a law.
	limitsProgram *expr.Program
	compiled      *compiled
}

// explicitText has a law stepped by [symbols.explicitStep], which is cheap where a bound on the rates is known.
type explicitText struct {
	fastest string // a bound on the inverse of the shortest time constant
	// The rates have become linear, each in its own state, where quiet is 1 and after the time settled.
	quiet, settled string
}

// stateText describes a state. It needs a name, and a rate or else a source and a loss.
type stateText struct {
	name, rate, start, low, high, scale string
	step                                string // the state after dt at a constant voltage, where that is known
	sensitivity                         string // about |d ln G/d state|; by default 1/scale

	source, loss string   // the rate is source − loss·state, and is stepped by [symbols.midpointStep]
	kinks        []string // the values of the state at which a rate has a kink, for an explicit step
}

// readVoltage is the voltage, in V, at which I/V is the conductance of a nonlinear law.
const readVoltage = 0.1

// symbols is a parsed description. Like its graph, it serves one goroutine.
type symbols struct {
	*description
	graph               *expr.Graph
	scope               expr.Scope
	voltage, dt         *expr.Node
	parameter           []*expr.Node
	left, wanted, whole *expr.Node // in a substep: the time left, the length to try, and that of the whole step
	// Each of these has an entry for each state, and step's are nil where none was given.
	x, rate, step, start, low, high, scale, sensitivity []*expr.Node

	current, conductance, on *expr.Node
	jumps                    bool         // the current does, as a state changes
	plainRate                []*expr.Node // as written; with several states, rate has ramps for its jumps
	linear                   bool
}

// reader parses the texts of a description, and keeps the first mistake.
type reader struct {
	*symbols
	pending  map[string]definition // those not yet parsed
	underway []string
	err      error
}

type definition struct{ key, text string }

func (d *description) parse() (*symbols, error) {
	r := reader{symbols: &symbols{description: d, scope: expr.NewScope()}, pending: map[string]definition{}}
	g := r.scope.Graph
	r.graph, r.voltage, r.dt = g, g.Variable(), g.Variable().Within(expr.Range{High: math.Inf(1)})
	r.left, r.wanted, r.whole = g.Variable(), g.Variable(), g.Variable()
	r.scope.Names["V"], r.pending["I"] = r.voltage, definition{"current", d.current}
	if d.conductance != "" {
		r.pending["G"], r.pending["I"] = definition{"conductance", d.conductance},
			definition{"current", cmp.Or(d.current, "G*V")}
	}
	for _, name := range d.parameters {
		r.parameter = append(r.parameter, r.declare(name, g.Parameter()))
	}
	for k, allowed := range d.ranges {
		r.parameter[k].Within(allowed)
	}
	for _, state := range d.states {
		r.x = append(r.x, r.declare(state.name, g.Variable()))
	}
	for name, text := range d.definitions {
		r.pending[name] = definition{"definitions." + name, text}
	}
	for _, name := range slices.Sorted(maps.Keys(r.pending)) {
		r.define(name)
	}
	r.readConductance()
	for _, state := range d.states {
		r.readState(state)
	}
	if r.err == nil {
		r.current = r.throughOrigin(r.current)
		for k, rate := range r.rate {
			r.rate[k] = r.throughOrigin(rate)
		}
	}
	r.chooseScales()
	r.jumps, r.plainRate = len(r.jumpsOf(r.current)) > 0, slices.Clone(r.rate)
	for k := 0; k < len(r.rate) && len(r.rate) > 1 && d.explicit == nil; k++ {
		r.rate[k] = r.rampJumps(r.rate[k])
	}
	if d.on == "" {
		r.on = r.defaultOnLevel()
	} else {
		r.on = r.readFixed("on", d.on)
	}
	return r.symbols, r.err
}

// mustParse is parse for a description that has been parsed before, or is the program's own.
func (d *description) mustParse() *symbols {
	s, err := d.parse()
	if err != nil {
		panic(err)
	}
	return s
}

func (r *reader) declare(name string, n *expr.Node) *expr.Node {
	r.scope.Names[name] = n
	return n
}

func (r *reader) fail(format string, args ...any) {
	if r.err == nil {
		r.err = fault.Inputf(format, args...)
	}
}

// define parses a definition, after those that it mentions.
func (r *reader) define(name string) {
	own, isPending := r.pending[name]
	if !isPending || r.err != nil {
		return
	}
	if slices.Contains(r.underway, name) {
		r.fail("%s depends on itself; write it out, or make it a state", own.key)
		return
	}
	r.underway = append(r.underway, name)
	for _, mentioned := range expr.Mentions(own.text) {
		r.define(mentioned)
	}
	r.declare(name, r.read(own.key, own.text))
	delete(r.pending, name)
}

func (r *reader) read(key, text string) *expr.Node {
	n, err := r.scope.Parse(text)
	if err != nil {
		r.fail("%s: %w%s", key, err, r.hint(text))
		return r.graph.Constant(0)
	}
	return n
}

// hint returns the cure for a text that is refused, where it follows a habit from other languages or lacks a parameter.
func (r *reader) hint(text string) string {
	switch {
	case strings.Contains(text, "?"):
		return " (write a ? b : c as if(a, b, c))"
	case strings.ContainsAny(text, "&|"):
		return " (write a && b as (a)*(b), and a || b as max(a, b))"
	}
	for _, match := range nameInUse().FindAllStringSubmatch(text, -1) {
		switch name := match[1]; {
		case match[2] != "" || name == "pi" || r.scope.Names[name] != nil:
		case name == "t" || name == "time":
			return ` (for the time, add state.` + name + ` = { rate = "1" })`
		default:
			return " (a new name, such as " + name + ", needs a value in parameters)"
		}
	}
	return ""
}

// nameInUse matches a name, and any bracket or dot after it.
var nameInUse = lazy.Regexp(`(?:^|[-+*/^(,<>=\s])([\pL_][\pL\d_]*)\s*([(.]?)`)

func (r *reader) readFixed(key, text string) *expr.Node {
	n := r.read(key, text)
	if !n.Fixed() {
		r.fail("%s is %q, which changes during a run; use only numbers and parameters there", key, text)
	}
	return n
}

func (r *reader) readConductance() {
	if r.current = r.read("current", "I"); r.err != nil {
		r.conductance = r.current
		return
	}
	at := func(volts float64) *expr.Node { return substitute(r.current, r.voltage, r.graph.Constant(volts)) }
	r.linear = r.current.Degree(r.voltage) == expr.Affine && at(0).Is(0)
	switch given := r.scope.Names["G"]; {
	case r.description.conductance != "" && !given.Uses(r.voltage):
		r.conductance = given
	case r.linear:
		r.conductance = at(1)
	default:
		r.conductance = r.formula("a/b", at(readVoltage), r.graph.Constant(readVoltage))
	}
}

func (r *reader) readState(state stateText) {
	key := "state." + state.name
	if state.loss != "" {
		state.rate = "(" + state.source + ") - (" + state.loss + ")*" + state.name
	}
	r.rate = append(r.rate, r.read(key+".rate", state.rate))
	start := r.scope.Names[state.name+startSuffix]
	if start == nil {
		start = r.readFixed(key+".start", cmp.Or(state.start, "0"))
	}
	r.start = append(r.start, start)
	r.low = append(r.low, r.readFixed(key+".range", cmp.Or(state.low, "-1/0")))
	r.high = append(r.high, r.readFixed(key+".range", cmp.Or(state.high, "1/0")))
	r.step = append(r.step, nil)
	if state.step != "" {
		r.declare("dt", r.dt)
		r.step[len(r.step)-1] = r.read(key+".step", state.step)
	}
}

// chooseScales gives each state a typical size: the width of its range, or else its start, or else the change that
// would double the conductance, or else 1.
func (r *reader) chooseScales() {
	for k, state := range r.states {
		doubling := r.at(r.formula("abs(a/b)", r.conductance, r.conductance.By(r.x[k])), r.start)
		scale := r.formula("if(a < 1e300, a, if(b != 0, abs(b), if((c > 0)*(c < 1e300), c, 1)))",
			r.formula("a - b", r.high[k], r.low[k]), r.start[k], doubling)
		if state.scale != "" {
			scale = r.readFixed("state."+state.name+".scale", state.scale)
		}
		sensitivity := r.formula("1/a", scale)
		if state.sensitivity != "" {
			sensitivity = r.readFixed("sensitivity", state.sensitivity)
		}
		r.scale, r.sensitivity = append(r.scale, scale), append(r.sensitivity, sensitivity)
	}
}

// defaultOnLevel returns the geometric mean of the conductances at the two ends of the first state's range. Where they
// do not differ or do not exist, it is twice the starting conductance.
func (s *symbols) defaultOnLevel() *expr.Node {
	end := func(bound *expr.Node) *expr.Node {
		if bound.Infinite() {
			return s.graph.Constant(0)
		}
		return s.at(s.conductance, append([]*expr.Node{bound}, s.start[1:]...))
	}
	return s.formula("if((a*b > 0)*(a*b < 1e300)*(a != b), sqrt(abs(a*b)), 2*c)",
		end(s.low[0]), end(s.high[0]), s.at(s.conductance, s.start))
}

// formula parses one of the program's own texts, in which a, b, c and so on are the arguments.
func (s *symbols) formula(text string, args ...*expr.Node) *expr.Node {
	scope := s.newScope()
	for i, arg := range args {
		scope.Names[string(rune('a'+i))] = arg
	}
	return scope.Must(text)
}

func (s *symbols) newScope() expr.Scope {
	return expr.Scope{Graph: s.graph, Names: map[string]*expr.Node{}}
}

// at returns an expression at other values of the states.
func (s *symbols) at(n *expr.Node, x []*expr.Node) *expr.Node {
	return expr.Substitute([]*expr.Node{n}, s.x, x)[0]
}

func substitute(n, old, replacement *expr.Node) *expr.Node {
	return expr.Substitute([]*expr.Node{n}, []*expr.Node{old}, []*expr.Node{replacement})[0]
}
