package device

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"

	"gonum.org/v1/gonum/floats"

	"example.org/materio/fault"
	"example.org/materio/internal/expr"
)

// compiled is a law whose kernels follow from its description.
type compiled struct {
	law      Law
	junction *expr.Program // from the parameters to the starts, the on level and the coefficients
	// A law has one of these.
	wholeStep *routine
	substeps  *integrator

	pullbacks sync.Map // for each list of keys, a function that compiles the routines once
}

// compile completes a law with what its description says.
func compile(law Law, s *symbols) *compiled {
	c, out := &compiler{symbols: s, law: law.Name}, &compiled{}
	law.description, law.Jumps, law.AnyStep = s.description, s.jumps, true
	for _, state := range s.states {
		law.States, law.AnyStep = append(law.States, state.name), law.AnyStep && state.loss == ""
	}
	// The step comes first, so that laws with the same one number its coefficients alike, and share its kernel.
	if next := c.wholeStep(); next != nil {
		if out.wholeStep = c.fuse("step", c.ofStates(next...)); s.safe && law.AnyStep {
			law.AdvanceTwice = c.advanceTwice(next)
		}
	} else {
		out.substeps = c.integrator(c.substeps(), c.voltage)
		for k, attempt := range out.substeps.attempts {
			c.fuse([]string{"step", "quiet step"}[k], attempt)
		}
	}
	if s.explicit != nil {
		law.StepLimit = s.stepLimit(law.Name)
	}
	law.Advance = out.advance
	law.AdvanceRounded = out.advanceRounded(c)
	// A value that no circuit can use becomes NaN, which one sum finds.
	conductance, slope := s.conductance, s.current.By(s.voltage)
	if !s.safe {
		if slope = s.usableSlope(); s.linear {
			conductance = s.formula("if(a > 0, a, sqrt(-1))", conductance)
		}
	}
	if law.Conduct = out.conduct(c.fuse("conductance", c.routine(s.x, []*expr.Node{conductance}))); !s.linear {
		law.Current = out.current(c.fuse("current", c.ofStates(s.current, slope)))
	}
	out.law, out.junction = law, s.ofParameters(s.start, []*expr.Node{s.on}, c.coefficients)
	s.limitsProgram, s.compiled = s.ofParameters(s.start, s.low, s.high, s.scale, s.sensitivity, s.quietRates()), out
	return out
}

// stepLimit returns a [Law.StepLimit] that rejects a step that spans too many of an explicit law's time constants.
func (s *symbols) stepLimit(name string) func(model Model, voltage, dt float64) error {
	keys, program := s.parameters, expr.Compile(append([]*expr.Node{s.voltage, s.dt}, s.parameter...), expr.Lower(
		s.formula("min(a, b)*c", s.dt, s.scope.Must(s.explicit.settled), s.scope.Must(s.explicit.fastest))))
	return func(model Model, voltage, dt float64) error {
		const most = 1e7
		if spanned := program.Values(append([]float64{voltage, dt}, valuesOf(model, keys)...)...)[0]; spanned > most {
			return fault.Inputf("a step of %g s at %g V spans %.3g of the %s's shortest time constants, "+
				"past the limit of %g; shorten the step, or slow the fastest rate", dt, voltage, spanned, name, most)
		}
		return nil
	}
}

// usableSlope returns dI/dV where it is positive, and NaN where it is negative. Newton's method cannot start from a
// slope of 0, as of V³ at the origin, so there it gets a small one.
func (s *symbols) usableSlope() *expr.Node {
	return s.formula("if(a > 0, a, if(a > -1e-300, b, sqrt(-1)))",
		s.current.By(s.voltage), s.graph.Constant(leastSlope))
}

const leastSlope = 1e-15 // S

func (c *compiled) conduct(r *routine) func(*Junctions) {
	return func(j *Junctions) {
		var room columnRoom
		r.run(j.table, 0, len(j.State[0]), append(append(room[:0], j.State...), j.Conductance))
		if c.law.Current == nil {
			c.check(j, j.Conductance, "a conductance that is not a positive number",
				"keep it positive over the states' ranges, as by adding a small leak")
		} else {
			c.check(j, j.Conductance, "no current at 0.1 V, where its conductance is read", cureNaN)
		}
	}
}

const cureNaN = "keep roots, logarithms and divisors in their domains, with max or with a state's range"

func (c *compiled) current(r *routine) func(j *Junctions, current, slope []float64) {
	return func(j *Junctions, current, slope []float64) {
		r.onStates(j, 0, current, slope)
		c.check(j, slope[:len(j.Voltage)], "a negative slope dI/dV", "the current must not fall as the voltage rises")
		c.check(j, current[:len(j.Voltage)], "a current that is NaN or infinite", cureNaN)
	}
}

func (c *compiled) advance(j *Junctions, dt float64) {
	if c.wholeStep == nil {
		c.integrate(c.substeps, j, dt, j.Voltage)
		return
	}
	if c.wholeStep.onStates(j, dt, j.State...); c.law.description.safe {
		return
	}
	for k, state := range j.State {
		for i := range unusable(j, state) {
			c.report(j, i, "a rate of "+c.law.States[k]+" that is NaN or infinite", cureNaN)
		}
	}
}

// advanceTwice returns [Law.AdvanceTwice], given the states after a step. Both steps share what depends only on the
// voltage.
func (c *compiler) advanceTwice(next []*expr.Node) func(j *Junctions, dt float64, once, twice [][]float64) {
	r := c.fuse("two steps", c.ofStates(slices.Concat(next, expr.Substitute(next, c.x, next))...))
	return func(j *Junctions, dt float64, once, twice [][]float64) {
		var room columnRoom
		r.onStates(j, dt, append(append(room[:0], once...), twice...)...)
	}
}

// advanceRounded returns [Law.AdvanceRounded].
func (c *compiled) advanceRounded(from *compiler) func(j *Junctions, dt float64, width []float64) {
	width, rates := from.graph.Variable(), slices.Clone(from.rate)
	for k, rate := range rates {
		rates[k] = rate.Rounded(from.voltage, width)
	}
	if slices.Equal(rates, from.rate) {
		return nil
	}
	step := from.substep(from.heldVoltage(rates), from.graph.Constant(defaultTolerance))
	in := from.integrator([]substep{step}, from.voltage, width)
	return func(j *Junctions, dt float64, width []float64) { c.integrate(in, j, dt, j.Voltage, width) }
}

func (c *compiled) integrate(in *integrator, j *Junctions, dt float64, held ...[]float64) {
	in.advance(j, held, dt, func(i int) {
		if !notFinite(j.Voltage[i]) && !notFinite(j.State[0][i]) {
			c.report(j, i, "a rate that is NaN, or too abrupt to follow,",
				cureNaN+", and smooth a rate's jumps in a state, as with tanh(x/1e-3) for sign(x)")
		}
	})
}

func notFinite(x float64) bool { return x-x != 0 }

// unusable yields the junctions whose value is not finite although their voltage is.
func unusable(j *Junctions, values []float64) func(yield func(int) bool) {
	return func(yield func(int) bool) {
		if !notFinite(floats.Sum(values)) {
			return
		}
		for i, x := range values {
			if notFinite(x) && !notFinite(j.Voltage[i]) && !yield(i) {
				return
			}
		}
	}
}

// check reports the junctions whose value is not finite, unless that only follows from an earlier fault.
func (c *compiled) check(j *Junctions, values []float64, problem, cure string) {
	if c.law.description.safe {
		return
	}
	for i := range unusable(j, values) {
		if !slices.ContainsFunc(j.State, func(state []float64) bool { return notFinite(state[i]) }) {
			c.report(j, i, problem, cure)
		}
	}
}

func (c *compiled) report(j *Junctions, i int, problem, cure string) {
	found := &lawFault{law: &c.law, problem: problem, cure: cure, voltage: j.Voltage[i]}
	for _, state := range j.State {
		found.states = append(found.states, state[i])
	}
	j.faults.Lock()
	defer j.faults.Unlock()
	j.faults.latest[i%Group] = found
}

// faults holds, for each place in a group, the latest value that a law could not give.
type faults struct {
	sync.Mutex
	latest [Group]*lawFault
}

type lawFault struct {
	law           *Law
	problem, cure string
	voltage       float64
	states        []float64
}

func (f *lawFault) err() error {
	var place strings.Builder
	for k, x := range f.states {
		if !math.IsNaN(x) {
			fmt.Fprintf(&place, ", %s = %.4g", f.law.States[k], x)
		}
	}
	return fault.Inputf("the junction's law (model %q) gives %s at V = %.4g%s; %s",
		f.law.Name, f.problem, f.voltage, place.String(), f.cure)
}

// Fault returns an input error if the law has given NaN, a negative slope or no positive conductance for a junction
// whose index is lane modulo lanes, which must divide [Group]. The law's result was then NaN. A solver may recover
// from that by a shorter step, so ask only for the cause of a failure.
func (b *Bank) Fault(lane, lanes int) error {
	b.faults.Lock()
	defer b.faults.Unlock()
	for i := lane; i < Group; i += lanes {
		if found := b.faults.latest[i]; found != nil {
			return found.err()
		}
	}
	return nil
}

// ForgetFaults clears what [Bank.Fault] would report.
func (b *Bank) ForgetFaults(lane, lanes int) {
	b.faults.Lock()
	defer b.faults.Unlock()
	for i := lane; i < Group; i += lanes {
		b.faults.latest[i] = nil
	}
}

// junctionOf returns the coefficients and starts for a model's parameters.
func (c *compiled) junctionOf(model Model) Junction {
	values, states := c.junction.Values(valuesOf(model, c.law.description.parameters)...), len(c.law.States)
	return Junction{Start: values[:states], OnLevel: values[states], Coefficients: values[states+1:]}
}

// builtIn returns a function that compiles the law of the model T once. The description's parameters are T's keys.
func builtIn[T any](law Law, d description) func() *compiled {
	return sync.OnceValue(func() *compiled {
		for _, p := range declaredParameters(reflect.TypeFor[T]()) {
			d.parameters, d.ranges = append(d.parameters, p.Key), append(d.ranges, expr.Range{Low: p.Min, High: p.Max})
		}
		s := d.mustParse()
		law.Netlist = s.netlist(nil)
		return compile(law, s)
	})
}

func describedLaw(model Model, wanted string) (*description, error) {
	law := model.Law()
	if law.description == nil {
		return nil, fault.Inputf("model %s is written in Go, so it has no %s; give it as equations", law.Name, wanted)
	}
	return law.description, nil
}
