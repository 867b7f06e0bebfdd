package device

import (
	"cmp"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"

	"example.org/materio/fault"
)

// Equations is a model whose law is given as text. Its expressions may use the voltage V, the states, the parameters
// and the definitions, and a rate may also use the current I. docs/junctions.md lists the operators and functions.
type Equations struct {
	Conductance string                `key:"conductance" help:"the conductance in S, as an expression; give this or current"`
	Current     string                `key:"current" help:"the current in A, as an expression that may be nonlinear in V"`
	On          any                   `key:"on" unit:"S" help:"conductance from which a junction counts as on; by default the geometric mean of its range"`
	Parameters  map[string]float64    `key:"parameters" help:"the value of each parameter, as in { tau = 0.5 }"`
	Bounds      map[string][2]float64 `key:"bounds" help:"the values that a parameter may take in a spread or a fit, as in { tau = [0.01, 10] }"`
	Definitions map[string]string     `key:"definitions" help:"expressions that others can use by name, as in { drive = \"max(abs(V) - v0, 0)\" }"`
	States      map[string]State      `key:"state" help:"a table for each state, under its name"`
}

// State is a state variable of [Equations]. Start, Scale and the ends of Range are numbers, or texts of the parameters.
type State struct {
	Rate  string `key:"rate" required:"true" help:"the state's derivative in time, as an expression"`
	Start any    `key:"start" help:"initial value: a number, or an expression of the parameters; 0 by default"`
	Range []any  `key:"range" help:"the two ends at which the state is clamped; either may be inf or an expression of the parameters"`
	Scale any    `key:"scale" help:"typical size, against which errors are judged; by default the width of the range"`
}

// EquationsName is the name of every law that is given as [Equations].
const EquationsName = "equations"

// The size limits of [Equations].
const (
	maxStates = 32
	maxNames  = 1000
)

// startSuffix, after a state's name, is the key of its start where that is a number. As a parameter, the start can be
// spread, swept and fitted under one law.
const startSuffix = ".start"

// Law implements [Model]. Equations that [Check] refuses have a law that does nothing.
func (e *Equations) Law() Law {
	if c, err := e.compiled(); err == nil {
		return c.law
	}
	return Law{Name: EquationsName, States: []string{"x"}}
}

// Junction implements [Model].
func (e *Equations) Junction() Junction {
	if c, err := e.compiled(); err == nil {
		return c.junctionOf(e)
	}
	return Junction{Start: []float64{0}}
}

// Consistent implements [Model]. It finds the mistakes in the text, and the values that are unusable from the start.
func (e *Equations) Consistent() error {
	c, err := e.compiled()
	if err != nil {
		return err
	}
	keys := c.law.description.parameters
	for _, key := range slices.Sorted(maps.Keys(e.Bounds)) {
		if !slices.Contains(keys, key) {
			_, err := Find(e, key)
			return fault.Inputf("bounds: %w", err)
		}
	}
	values := valuesOf(e, keys)
	for k, value := range values {
		if ends, bounded := e.Bounds[keys[k]]; notFinite(value) {
			return fault.Inputf("%s is %g; it must be a finite number", keys[k], value)
		} else if bounded && !strings.HasSuffix(keys[k], startSuffix) && !(ends[0] <= value && value <= ends[1]) {
			return fault.Inputf("%s is %g; it must be within its bounds, from %g to %g",
				keys[k], value, ends[0], ends[1])
		}
	}
	return cmp.Or(c.checkStates(values), c.checkStart(values))
}

func (c *typedLaw) checkStates(values []float64) error {
	l := c.law.description.limitsAt(values)
	for k, name := range c.law.States {
		switch {
		case !(l.low[k] < l.high[k]):
			return fault.Inputf("state.%s.range is from %g to %g; put the lower end first", name, l.low[k], l.high[k])
		case !(l.low[k] <= l.start[k] && l.start[k] <= l.high[k]) || notFinite(l.start[k]):
			return fault.Inputf("state.%s.start is %g; it must be within the range, from %g to %g",
				name, l.start[k], l.low[k], l.high[k])
		case !(l.scale[k] > 0) || notFinite(l.scale[k]):
			return fault.Inputf("state.%s.scale is %g; it must be above 0", name, l.scale[k])
		}
	}
	return nil
}

// checkStart tests the law where every run begins.
func (c *typedLaw) checkStart(values []float64) error {
	v := c.atRest.Values(values...)
	const at = " at the starting states and V = 0; "
	switch conductance, current, slope := v[0], v[1], v[2]; {
	case c.law.Linear() && !(conductance > 0), notFinite(conductance):
		return fault.Inputf("the conductance is %g S at the starting states; "+
			"it must be a positive number, as with a small leak added", conductance)
	case notFinite(current + slope):
		return fault.Inputf("the current or its slope is NaN or infinite" + at + cureNaN)
	case slope < 0:
		return fault.Inputf("the current has the negative slope dI/dV = %.4g S"+at+"it must rise with V", slope)
	case math.Abs(current) > 1e-12*math.Abs(conductance):
		return fault.Inputf("the current is %.4g A"+at+"a junction is no source, so make it 0 there", current)
	}
	if k := slices.IndexFunc(v[3:], notFinite); k >= 0 {
		return fault.Inputf("state.%s.rate is %g"+at+cureNaN, c.law.States[k], v[3+k])
	}
	return nil
}

func (e *Equations) parameters() []Parameter {
	list := make([]Parameter, 0, len(e.Parameters)+len(e.States))
	add := func(key string, value, low, high float64) {
		if bounds, given := e.Bounds[key]; given {
			low, high = bounds[0], bounds[1]
		}
		list = append(list, Parameter{Key: key, Value: value, Min: low, Max: high})
	}
	for key, value := range e.Parameters {
		add(key, value, math.Inf(-1), math.Inf(1))
	}
	for name, state := range e.States {
		if _, isText := state.Start.(string); !isText {
			ends := append(slices.Clip(state.Range), nil, nil)
			add(name+startSuffix, numberOr(state.Start, 0),
				numberOr(ends[0], math.Inf(-1)), numberOr(ends[1], math.Inf(1)))
		}
	}
	slices.SortFunc(list, func(a, b Parameter) int { return strings.Compare(a.Key, b.Key) })
	return list
}

// value returns a parameter, or NaN if there is no such.
func (e *Equations) value(key string) float64 {
	if value, given := e.Parameters[key]; given {
		return value
	} else if name, isStart := strings.CutSuffix(key, startSuffix); isStart {
		return numberOr(e.States[name].Start, 0)
	}
	return math.NaN()
}

func (e *Equations) set(key string, value float64) {
	if name, isStart := strings.CutSuffix(key, startSuffix); isStart {
		state := e.States[name]
		state.Start = value
		e.States[name] = state
	} else {
		e.Parameters[key] = value
	}
}

func numberOr(given any, otherwise float64) float64 {
	switch value := reflect.ValueOf(given); {
	case value.CanFloat():
		return value.Float()
	case value.CanInt():
		return float64(value.Int())
	}
	return otherwise
}
