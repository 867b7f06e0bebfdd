package device

import (
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"example.org/materio/fault"
	"example.org/materio/internal/expr"
	"example.org/materio/random"
)

// This file turns the text of Equations into a law.

// textOf returns a number or a text as an expression.
func textOf(given any) string {
	switch x := numberOr(given, 0); {
	case given == nil:
		return ""
	case math.IsInf(x, 1), given == "inf":
		return "1/0"
	case math.IsInf(x, -1), given == "-inf":
		return "-1/0"
	}
	return fmt.Sprint(given)
}

// typedLaw is compiled [Equations].
type typedLaw struct {
	*compiled
	atRest *expr.Program // the conductance, current, slope and rates at the start and 0 V
}

// typedLaws holds a function that compiles each distinct text once, for all values of its parameters.
var typedLaws sync.Map

// latestTyped holds the equations that were last looked up. A spread asks for the same ones for every junction, and
// comparing them takes far less time than describing them.
var latestTyped atomic.Pointer[lookup]

type lookup struct {
	equations *Equations
	law       *typedLaw
}

func (e *Equations) compiled() (*typedLaw, error) {
	if latest := latestTyped.Load(); latest != nil && e.sameText(latest.equations) {
		return latest.law, nil
	}
	d, err := e.description()
	if err != nil {
		return nil, err
	}
	key := d.key()
	law, found := typedLaws.Load(key)
	if !found {
		d.definitions = maps.Clone(d.definitions)
		law, _ = typedLaws.LoadOrStore(key, sync.OnceValues(d.compileTyped))
	}
	c, err := law.(func() (*typedLaw, error))()
	if err == nil {
		own := Clone(e).(*Equations)
		own.Definitions = maps.Clone(own.Definitions)
		for name, state := range own.States {
			state.Range = slices.Clone(state.Range)
			own.States[name] = state
		}
		latestTyped.Store(&lookup{own, c})
	}
	return c, err
}

// sameText reports whether two models surely have the same description.
func (e *Equations) sameText(other *Equations) bool {
	same := func(a, b any) bool {
		switch a.(type) {
		case nil, string, float64, int, int64:
			return a == b
		}
		return false
	}
	sameState := func(a, b State) bool {
		numbers := !math.IsNaN(numberOr(a.Start, math.NaN()) + numberOr(b.Start, math.NaN()))
		return a.Rate == b.Rate && (numbers || same(a.Start, b.Start)) && same(a.Scale, b.Scale) &&
			slices.EqualFunc(a.Range, b.Range, same)
	}
	return e.Conductance == other.Conductance && e.Current == other.Current && same(e.On, other.On) &&
		maps.EqualFunc(e.Parameters, other.Parameters, func(_, _ float64) bool { return true }) &&
		maps.Equal(e.Definitions, other.Definitions) && maps.EqualFunc(e.States, other.States, sameState)
}

func (e *Equations) description() (*description, error) {
	d := &description{conductance: e.Conductance, current: e.Current, on: textOf(e.On), definitions: e.Definitions,
		parameters: keysOf(e.parameters())}
	for _, name := range slices.Sorted(maps.Keys(e.States)) {
		state := e.States[name]
		text := stateText{name: name, rate: state.Rate, scale: textOf(state.Scale)}
		if start, isText := state.Start.(string); isText {
			text.start = start
		} else if state.Start != nil && math.IsNaN(numberOr(state.Start, math.NaN())) {
			return nil, fault.Inputf("state.%s.start is %v; give a number, or an expression in quotes",
				name, state.Start)
		}
		if len(state.Range) == 2 {
			text.low, text.high = textOf(state.Range[0]), textOf(state.Range[1])
		} else if len(state.Range) > 0 {
			return nil, fault.Inputf("state.%s.range is %v; give its two ends, as in [0, 1]", name, state.Range)
		}
		d.states = append(d.states, text)
	}
	return d, nil
}

// key returns a text that differs between any two descriptions that differ.
func (d *description) key() string {
	key := append(make([]byte, 0, 512), byte(len(d.states)))
	add := func(texts ...string) {
		for _, text := range texts {
			key = append(binary.AppendUvarint(key, uint64(1+len(text))), text...)
		}
		key = append(key, 0)
	}
	add(d.conductance, d.current, d.on)
	add(d.parameters...)
	for _, s := range d.states {
		add(s.name, s.rate, s.start, s.low, s.high, s.scale)
	}
	for _, name := range slices.Sorted(maps.Keys(d.definitions)) {
		add(name, d.definitions[name])
	}
	return string(key)
}

func (d *description) compileTyped() (*typedLaw, error) {
	if err := d.checkNames(); err != nil {
		return nil, err
	}
	if len(d.states) == 0 { // traces and snapshots need one
		d.states = []stateText{{name: "(no state)", rate: "0"}}
	}
	s, err := d.parse()
	if err != nil {
		return nil, err
	}
	// Traces record the first state, which should be one that the current depends on.
	if k := slices.IndexFunc(s.x, func(x *expr.Node) bool { return s.current.Uses(x) }); k > 0 {
		d.states = slices.Concat(d.states[k:k+1], d.states[:k], d.states[k+1:])
		s = d.mustParse()
	}
	atRest := expr.Substitute(slices.Concat([]*expr.Node{s.conductance, s.current, s.current.By(s.voltage)}, s.rate),
		append([]*expr.Node{s.voltage}, s.x...), append([]*expr.Node{s.graph.Constant(0)}, s.start...))
	law := Law{Name: EquationsName, Polar: s.polar(), Netlist: s.netlist(spiceNames(d.parameters))}
	return &typedLaw{compile(law, s), s.ofParameters(atRest)}, nil
}

func (d *description) checkNames() error {
	switch {
	case (d.conductance == "") == (d.current == ""):
		return fault.Inputf(`model "equations" needs one of conductance and current, as in conductance = "g0*(1 + x)"`)
	case len(d.states) > maxStates || len(d.parameters)+len(d.definitions) > maxNames:
		return fault.Inputf("the equations are past the limit of %d states, or of %d parameters and definitions; "+
			"use fewer", maxStates, maxNames)
	}
	meaning := map[string]string{"V": "the voltage", "I": "the current"}
	if d.conductance != "" {
		meaning["G"] = "the conductance"
	}
	var err error
	claim := func(table, name string) {
		if !expr.IsName(name) {
			err = fault.Inputf("%s has the name %q; use letters, digits and _, with no digit first", table, name)
		} else if meaning[name] != "" {
			err = fault.Inputf("%s.%s has the same name as %s; rename it", table, name, meaning[name])
		}
		meaning[name] = table + "." + name
	}
	for _, state := range d.states {
		claim("state", state.name)
	}
	for _, key := range d.parameters {
		if name, isStart := strings.CutSuffix(key, startSuffix); !isStart ||
			!slices.ContainsFunc(d.states, func(s stateText) bool { return s.name == name }) {
			claim("parameters", key)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(d.definitions)) {
		claim("definitions", name)
	}
	return err
}

// polar reports whether reversing the voltage does more than reverse the current, for any of many random values of the
// voltage, states and parameters.
func (s *symbols) polar() bool {
	const trials = 300
	outputs := append([]*expr.Node{s.formula("a/b", s.current, s.voltage)}, s.rate...)
	inputs := slices.Concat([]*expr.Node{s.voltage}, s.x, s.parameter)
	program, r := expr.Compile(inputs, expr.Lower(outputs...)), random.Stream(0, "polarity")
	values := make([]float64, len(inputs))
	for range trials {
		for i := range values {
			values[i] = r.ExpFloat64()
		}
		values[0] = math.Pow(10, 6*r.Float64()-3)
		forward := program.Values(values...)
		values[0] = -values[0]
		for i, reverse := range program.Values(values...) {
			if math.Abs(forward[i]-reverse) > 1e-9*math.Abs(reverse) {
				return true
			}
		}
	}
	return false
}
