package device

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.org/materio/internal/expr"
)

// netlistWriter writes a law for ngspice. Node sK holds state K over its scale, which suits ngspice's tolerances.
type netlistWriter struct {
	*symbols
	names   map[*expr.Node]string
	fast    *expr.Node
	hoisted int
	ramps   int
	lines   strings.Builder
	nodes   []NetlistState
	failed  bool
}

// netlist returns the law in SPICE, or nothing if that would be too long. rename gives the names of the parameters
// that do not go by their keys.
func (s *symbols) netlist(rename map[string]string) Netlist {
	w := &netlistWriter{symbols: s, fast: s.graph.Parameter()}
	w.names = map[*expr.Node]string{s.voltage: "V(p,n)", w.fast: "fast"}
	for i, key := range s.parameters {
		if w.names[s.parameter[i]] = key; rename[key] != "" {
			w.names[s.parameter[i]] = rename[key]
		}
	}
	var raw, inside []*expr.Node // the states as their nodes give them, and clamped: ngspice's iterations overshoot
	for k := range s.x {
		raw = append(raw, s.formula("a*b", w.node("s", s.formula("a/b", s.start[k], s.scale[k])), s.scale[k]))
		inside = append(inside, s.clamp(k, raw[k]))
	}
	for k := range s.x {
		w.source(fmt.Sprintf("Bs%d 0 s%[1]d", k), s.formula("a/b", w.limitedRate(k, raw, inside), s.scale[k]))
	}
	current := s.current
	if s.jumps {
		current = current.Steps(s.x, func(step *expr.Node) *expr.Node { return w.lag(step, inside) })
	}
	if substitute(current.By(s.voltage), s.voltage, s.graph.Constant(0)).Is(0) { // inner nodes would float at 0 V
		current = s.formula("a + b*c", current, s.graph.Constant(leastSlope), s.voltage)
	}
	w.source("Bi p n", s.at(current, inside))
	if w.failed {
		return Netlist{}
	}
	return Netlist{w.lines.String(), w.nodes, rename}
}

// limitedRate returns the rate of state k, slowed so that the state nears an equilibrium or an end of its range at the
// rate fast at most.
func (w *netlistWriter) limitedRate(k int, raw, inside []*expr.Node) *expr.Node {
	if step := w.step[k]; step != nil {
		return w.formula("a*(b - c)", w.fast, w.at(substitute(step, w.dt, w.formula("1/a", w.fast)), raw), raw[k])
	}
	room := func(end *expr.Node) *expr.Node {
		if end.Infinite() {
			return end
		}
		return w.formula("a*(b - c)", w.fast, end, raw[k])
	}
	rate := w.formula("clamp(a/max(b*(-1/c), 1), d, e)", w.plainRate[k], w.plainRate[k].By(w.x[k]), w.fast,
		room(w.low[k]), room(w.high[k]))
	w.plainRate[k].Steps(w.x, func(step *expr.Node) *expr.Node {
		rate = w.ramp(rate, step)
		return step
	})
	return w.at(rate, inside)
}

// ramp spreads a jump of a rate over 1e-3 of the states' scales, as an implicit step onto the jump has no solution.
// Where the voltage drives only one side, the ramp lies wholly on that side, so that nothing creeps below a threshold.
func (w *netlistWriter) ramp(rate, step *expr.Node) *expr.Node {
	const maxRamps = 4 // each may double the text
	margin := step.Margin()
	if margin == nil || w.ramps == maxRamps {
		return rate
	}
	w.ramps++
	yes, no := rate.Branches(step)
	share := "0.5 + 0.5*tanh(4e3*a/b)"
	if driven := yes.Uses(w.voltage); driven && !no.Uses(w.voltage) {
		share = "tanh(max(4e3*a/b, 0))^2"
	} else if !driven && no.Uses(w.voltage) {
		share = "1 - tanh(min(4e3*a/b, 0))^2"
	}
	return w.formula("a*c + b*(1 - c)", yes, no, w.formula(share, margin, w.marginScale(margin)))
}

// lag returns a node that follows a jump of the current after a short time, as an implicit step across the jump itself
// may have no solution. The factor lets a state that only nears the end of its range reach a jump that lies there.
func (w *netlistWriter) lag(step *expr.Node, inside []*expr.Node) *expr.Node {
	beyond := make([]*expr.Node, len(inside))
	for k, x := range inside {
		beyond[k] = w.formula("a*(1 + 1e-9)", x)
	}
	start := substitute(w.at(step, w.start), w.voltage, w.graph.Constant(0))
	if !start.Fixed() { // it reads another lagging node
		start = w.graph.Constant(0)
	}
	node := w.node("q", start)
	w.source(fmt.Sprintf("Bq%d 0 q%[1]d", len(w.nodes)-1), w.formula("a*(b - c)", w.fast, w.at(step, beyond), node))
	return node
}

// node adds a node with a capacitor, and returns its voltage.
func (w *netlistWriter) node(prefix string, start *expr.Node) *expr.Node {
	name, voltage := fmt.Sprint(prefix, len(w.nodes)), w.graph.Variable()
	w.names[voltage], w.nodes = "V("+name+")", append(w.nodes, NetlistState{name, w.text(start, w.names)})
	return voltage
}

// source writes a behavioural current source, after the parts that ngspice need compute only once.
func (w *netlistWriter) source(element string, current *expr.Node) {
	current = expr.ForSpice(current)
	names := map[*expr.Node]string{}
	for _, part := range expr.Hoist(current) {
		if w.names[part] == "" {
			names[part] = fmt.Sprint("fixed", w.hoisted)
			fmt.Fprintf(&w.lines, ".param %s={%s}\n", names[part], w.text(part, w.names))
			w.hoisted++
		}
	}
	maps.Copy(names, w.names)
	fmt.Fprintf(&w.lines, "%s I = %s\n", element, w.text(current, names))
}

func (w *netlistWriter) text(n *expr.Node, names map[*expr.Node]string) string {
	text, fits := expr.Spice(n, names)
	w.failed = w.failed || !fits
	return text
}

// spiceNames returns safe names for users' parameters, since ngspice ignores case and reserves words such as temp.
func spiceNames(keys []string) map[string]string {
	names := map[string]string{}
	for i, key := range keys {
		letters := slices.DeleteFunc([]byte(key), func(c byte) bool { return c > 'z' || c == '.' })
		names[key] = fmt.Sprintf("p%d_%s", i, letters)
	}
	return names
}
