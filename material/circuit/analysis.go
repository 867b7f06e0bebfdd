package circuit

import (
	"cmp"
	"errors"
	"slices"
	"sync"

	"github.com/dustin/go-humanize"

	"example.org/materio/fault"
	"example.org/materio/graph"
	"example.org/materio/internal/simd/junction"
	"example.org/materio/internal/sparse"
	"example.org/materio/material/device"
)

// Analysis is the set-up that depends only on a design's graph, resistor ends and electrode layout, chiefly the
// solver's ordering and symbolic factorisation. Any number of circuits, on any threads, may share it.
type Analysis struct {
	layout    Design
	plan      *sparse.Plan
	nodeAt    []int32 // the plan's number for each of the user's nodes
	junctions []int32 // the plan's edge for each junction
	resistors []int32 // and for each resistor
	fixed     []int32 // the plan's edges that hold no junction, in order
	terminals []terminal
	driven    []int // the electrodes that are sources
	switched  []int // those that can float
	padded    []int // those with a capacitor to ground

	adjacency   func() graph.Adjacency     // of [Design.pathGraph]
	incidence   func() *junction.Incidence // of the plan's free nodes, for arrays from [engine.edgeArray]
	fingerprint func() digest
}

// terminal is an electrode in the plan's numbering.
type terminal struct {
	kind    Kind
	node    int // where its wires are
	source  int // the node of fixed potential, which is node itself unless there is a lead
	lead    int // the edge from source to node, or none
	pad     int // the edge of its capacitor, or none
	cluster int32
	// balance is the electrode of this cluster whose current is computed as minus the sum of the others', or none.
	// While it floats, another takes its place; see [switches].
	balance int
	taps    []tap // the branches at node, if its current is measured or it has a capacitor
}

const none = -1

// tap is a branch at an electrode; sign is 1 if it starts there and −1 if it ends there.
type tap struct {
	edge, far int32
	sign      float64
}

// Analyse checks a design and plans its solution.
func Analyse(d Design) (*Analysis, error) {
	d = d.withDefaults()
	if d.Graph.Nodes <= 0 || len(d.Electrodes) == 0 {
		return nil, fault.Inputf("a circuit needs at least one wire and one electrode")
	}
	if err := cmp.Or(d.checkValues(), checkEnds("junction", d.Graph, d.Graph.Nodes),
		checkEnds("resistor", d.Resistors, d.Graph.Nodes)); err != nil {
		return nil, err
	}
	if err := d.checkMemory(d.arrayBytes(1)); err != nil {
		return nil, err
	}
	merged, err := d.mergeNodes()
	if err != nil {
		return nil, err
	}
	d.Electrodes = slices.Clone(d.Electrodes)
	a := &Analysis{layout: d}
	a.adjacency = sync.OnceValue(func() graph.Adjacency { return d.pathGraph().Adjacency() })
	a.incidence = sync.OnceValue(func() *junction.Incidence {
		g := &a.plan.Graph
		return junction.NewIncidence(a.plan.Free, g.A, g.B, int32((g.Edges()+device.Group-1)/device.Group*device.Group))
	})
	a.fingerprint = sync.OnceValue(d.fingerprint)
	g, held := a.wire(merged)
	if err := a.findClusters(g); err != nil {
		return nil, err
	}
	g, held = a.groundPads(g, held)
	a.plan, err = sparse.Analyse(g, held, sparse.Options{Threads: d.Threads, MaxBytes: d.MaxBytes})
	if large := (sparse.TooLargeError{}); errors.As(err, &large) {
		err = d.checkMemory(large.Bytes + d.arrayBytes(1))
	}
	if err != nil {
		return nil, err
	}
	a.renumber(merged)
	a.findTaps()
	return a, nil
}

// branches returns a new graph of the junctions, then the resistors.
func (d *Design) branches() graph.Graph {
	return graph.Graph{Nodes: d.Graph.Nodes, A: slices.Concat(d.Graph.A, d.Resistors.A),
		B: slices.Concat(d.Graph.B, d.Resistors.B)}
}

// wire returns the graph to solve, in which each electrode is one node, and the nodes whose potentials are given.
func (a *Analysis) wire(merged []int32) (g graph.Graph, held []int32) {
	g = a.layout.branches()
	for e := range g.A {
		g.A[e], g.B[e] = merged[g.A[e]], merged[g.B[e]]
	}
	for i, e := range a.layout.Electrodes {
		if e.Kind.Driven() {
			a.driven = append(a.driven, i)
		}
		t := terminal{kind: e.Kind, node: int(e.Nodes[0]), source: int(e.Nodes[0]),
			lead: none, pad: none, balance: none}
		if e.Switched {
			a.switched = append(a.switched, i)
		}
		if e.hasLead() {
			t.source, t.lead = g.Nodes, g.Edges()
			g = graph.Graph{Nodes: g.Nodes + 1, A: append(g.A, int32(t.source)), B: append(g.B, int32(t.node))}
		}
		if e.Kind.held() {
			held = append(held, int32(t.source))
		}
		a.terminals = append(a.terminals, t)
	}
	return g, held
}

// groundPads joins each electrode that has a capacitance to one further node, at 0 V.
func (a *Analysis) groundPads(g graph.Graph, held []int32) (graph.Graph, []int32) {
	ground := int32(g.Nodes)
	for i, e := range a.layout.Electrodes {
		if t := &a.terminals[i]; e.Capacitance > 0 {
			t.pad, a.padded = g.Edges(), append(a.padded, i)
			g.A, g.B = append(g.A, int32(t.node)), append(g.B, ground)
		}
	}
	if len(a.padded) > 0 {
		g.Nodes, held = g.Nodes+1, append(held, ground)
	}
	return g, held
}

// findClusters chooses, in each cluster, the electrode whose current is inferred from the others'. It prefers a voltage
// source to a ground, since a current is computed most accurately at 0 V.
func (a *Analysis) findClusters(g graph.Graph) error {
	label, _ := g.Adjacency().Clusters()
	balance := map[int32]int{}
	for _, kind := range []Kind{Ground, Voltage} {
		for i, t := range slices.Backward(a.terminals) {
			if t.kind == kind {
				balance[label[t.node]] = i
			}
		}
	}
	for i := range a.terminals {
		t := &a.terminals[i]
		t.cluster = label[t.node]
		if other, found := balance[t.cluster]; found {
			t.balance = other
		} else if t.kind == Current {
			return fault.Inputf("%s is a current source with no return path; "+
				"put a ground or a voltage source on a wire that it reaches", a.layout.label(i))
		}
	}
	return nil
}

func (a *Analysis) renumber(merged []int32) {
	place := a.plan.NodePlace
	for v, into := range merged {
		merged[v] = place[into]
	}
	a.nodeAt = merged
	junctions, edgeAt := a.layout.Graph.Edges(), make([]int32, len(a.plan.EdgeOrigin))
	for e, origin := range a.plan.EdgeOrigin {
		edgeAt[origin] = int32(e)
		if int(origin) >= junctions {
			a.fixed = append(a.fixed, int32(e))
		}
	}
	a.junctions, a.resistors = edgeAt[:junctions], edgeAt[junctions:][:len(a.layout.Ohms)]
	for i := range a.terminals {
		t := &a.terminals[i]
		t.node, t.source = int(place[t.node]), int(place[t.source])
		if t.lead != none {
			t.lead = int(edgeAt[t.lead])
		}
		if t.pad != none {
			t.pad = int(edgeAt[t.pad])
		}
	}
}

func (a *Analysis) findTaps() {
	measured := make([]*terminal, a.plan.Graph.Nodes)
	for i := range a.terminals {
		if t := &a.terminals[i]; t.kind.held() && (t.balance != i || len(a.switched) > 0) || t.pad != none {
			measured[t.node] = t
		}
	}
	for e, from := range a.plan.Graph.A {
		to := a.plan.Graph.B[e]
		if t := measured[from]; t != nil && from != to && e != t.pad {
			t.taps = append(t.taps, tap{int32(e), to, 1})
		}
		if t := measured[to]; t != nil && from != to && e != t.lead {
			t.taps = append(t.taps, tap{int32(e), from, -1})
		}
	}
}

// Fits reports whether d has the analysed graph, resistor ends and electrode layout. Models and all values may differ,
// except that a series resistance, a compliance or a pad's capacitance must be zero in both or in neither.
func (a *Analysis) Fits(d Design) bool { return sameLayout(&a.layout, &d) }

func sameLayout(a, b *Design) bool {
	same := func(x, y []int32) bool {
		return len(x) == len(y) && (len(x) == 0 || &x[0] == &y[0] || slices.Equal(x, y))
	}
	return a.Graph.Nodes == b.Graph.Nodes && same(a.Graph.A, b.Graph.A) && same(a.Graph.B, b.Graph.B) &&
		same(a.Resistors.A, b.Resistors.A) && same(a.Resistors.B, b.Resistors.B) &&
		slices.EqualFunc(a.Electrodes, b.Electrodes, func(x, y Electrode) bool {
			return x.Kind == y.Kind && same(x.Nodes, y.Nodes) && x.hasLead() == y.hasLead() &&
				x.hasCompliance() == y.hasCompliance() && x.Switched == y.Switched &&
				(x.Capacitance > 0) == (y.Capacitance > 0)
		})
}

// Joined reports whether a chain of branches joins two electrodes.
func (a *Analysis) Joined(first, second int) bool {
	return a.terminals[first].cluster == a.terminals[second].cluster
}

// Unjoined lists the electrodes that no chain of branches joins to any other. They carry no current.
func (a *Analysis) Unjoined() []int {
	count := map[int32]int{}
	for _, t := range a.terminals {
		count[t.cluster]++
	}
	var alone []int
	for i, t := range a.terminals {
		if count[t.cluster] == 1 {
			alone = append(alone, i)
		}
	}
	return alone
}

// Bytes estimates the memory of a circuit of design d (lanes = 1) or of an ensemble (lanes = [Lanes]), before either is
// made.
func (a *Analysis) Bytes(d Design, lanes int) int64 { return a.plan.Bytes(lanes) + d.arrayBytes(lanes) }

// arrayBytes returns the memory needed apart from the factor, which is known before any analysis.
func (d *Design) arrayBytes(lanes int) int64 {
	const indexBytesPerBranch, indexBytesPerNode, nodeArrays = 48, 32, 3 + maxPoints
	law := device.WithDefaults(d.Model).Law()
	arrays := 2 + len(law.States)
	for _, extra := range []struct {
		needed bool
		arrays int
	}{
		{d.varies(), len(d.Model.Junction().Coefficients) + 1},
		{!law.Linear(), 5}, {d.Capacitance > 0, 4}, {d.Noise > 0 || d.FailureCurrent > 0, 3}, {d.SwitchOn, 3},
		{d.Adaptive(), 2 + maxPoints + 4*(1+len(law.States))},
		{d.Adaptive() && (d.Capacitance > 0 || d.FailureCurrent > 0), maxPoints},
	} {
		if extra.needed {
			arrays += extra.arrays
		}
	}
	branches, nodes := int64(d.Graph.Edges()+d.Resistors.Edges()), int64(d.Graph.Nodes)
	return branches*int64(indexBytesPerBranch+8*arrays*lanes) + nodes*int64(indexBytesPerNode+8*nodeArrays*lanes)
}

func (d *Design) checkMemory(bytes int64) error {
	limit := int64(sparse.MaxBytes)
	if d.MaxBytes > 0 {
		limit = min(limit, d.MaxBytes)
	}
	if bytes <= limit {
		return nil
	}
	return fault.Inputf("the circuit needs at least %s of memory, but the limit is %s; "+
		" use fewer wires or a lower degree",
		humanize.IBytes(uint64(bytes)), humanize.IBytes(uint64(limit)))
}
