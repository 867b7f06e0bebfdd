// Package spice writes a circuit with its drives as a netlist for ngspice.
package spice

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"

	"example.org/materio/fault"
	"example.org/materio/graph"
	"example.org/materio/material/circuit"
	"example.org/materio/material/device"
	"example.org/materio/material/rig"
)

// ResultFile is where ngspice, run on a netlist, writes a row for each step: the time, and then each electrode's
// voltage and current, as a circuit gives them.
const ResultFile = "ngspice.txt"

// The size limits of a netlist.
const (
	MaxBranches = 1_000_000
	MaxValues   = 20_000_000 // steps × electrodes
)

type netlist struct {
	*bufio.Writer
	circuit.Design
	timing
	law       device.Law
	rows      int
	electrode map[int32]int // of each node that is on one
}

// Write writes the netlist of a rig, which must be in its initial state, with the given number of rows of its drives.
// Electrode i is node ei, and every other node k is nk. Names appear only in comments, quoted.
func Write(w io.Writer, r *rig.Rig, rows int) error {
	n := netlist{Writer: bufio.NewWriter(w), Design: r.Circuit.Design(), rows: rows, electrode: map[int32]int{}}
	if err := n.checkExportable(r); err != nil {
		return err
	}
	if err := n.checkConverged(r); err != nil {
		return err
	}
	if err := n.checkSlowEnough(r); err != nil {
		return err
	}
	for i, e := range n.Electrodes {
		for _, node := range e.Nodes {
			n.electrode[node] = i
		}
	}
	n.printf("materio circuit (junctions: %d, electrodes: %d)\n", n.Graph.Edges(), len(n.Electrodes))
	n.printf("* Run with `ngspice -b FILE`; it writes %s.\n\n", ResultFile)
	if err := n.junctions(); err != nil {
		return err
	}
	for i, ohms := range n.Ohms {
		n.printf("R%d %s %s %v\n", i, n.node(n.Resistors.A[i]), n.node(n.Resistors.B[i]), ohms)
	}
	n.tieIslands()
	if err := n.sources(r); err != nil {
		return err
	}
	n.analysis()
	return n.Flush()
}

func (n *netlist) checkExportable(r *rig.Rig) error {
	switch branches := n.Graph.Edges() + len(n.Ohms); {
	case n.Noise > 0:
		return fault.Inputf("a netlist cannot draw a junction's noise anew at each step; set noise to 0")
	case n.FailureCurrent > 0:
		return fault.Inputf("a netlist cannot break junctions from one step to the next; set failure_current to 0")
	case n.Switches():
		return fault.Inputf("a netlist cannot hold the switch matrix; " +
			"give each resistance as a number, and make a floating electrode a probe in place of using connected")
	case r.Inputs() > 0:
		return fault.Inputf("a netlist cannot take a task's input; give the electrode a waveform")
	case r.Circuit.Row() > 0:
		return fault.Inputf("a netlist starts from fresh junctions, not from a snapshot; export a run that has none")
	case branches > MaxBranches:
		return fault.Inputf("the circuit has %d branches, past the limit of %d for a netlist; use fewer wires",
			branches, MaxBranches)
	case n.rows < 2 || n.rows > MaxValues/len(n.Electrodes):
		return fault.Inputf("a netlist of %d electrodes takes 2 to %d steps, not %d; change the run's length",
			len(n.Electrodes), MaxValues/len(n.Electrodes), n.rows)
	}
	return nil
}

// printf ignores write errors, which Flush reports.
func (n *netlist) printf(format string, args ...any) { fmt.Fprintf(n, format, args...) }

func (n *netlist) node(node int32) string {
	if i, is := n.electrode[node]; is {
		return fmt.Sprint("e", i)
	}
	return fmt.Sprint("n", node)
}

// parameters writes those of a model's parameters that keys names, or all of them for nil.
func (n *netlist) parameters(model device.Model, keys []string) {
	for _, p := range device.Parameters(model) {
		if keys == nil || slices.Contains(keys, p.Key) {
			n.printf(" %s=%v", cmp.Or(n.law.Netlist.Names[p.Key], p.Key), p.Value)
		}
	}
	n.printf("\n")
}

const fastPerStep = 20

// fast returns the highest rate, in 1/s, at which a state nears an equilibrium or an end of its range.
func (n *netlist) fast() float64 { return fastPerStep / n.Dt }

func (n *netlist) junctions() error {
	n.law = n.Model.Law()
	law := n.law
	if law.Netlist.Lines == "" {
		return fault.Inputf("model %s has no SPICE form; give a law in Go a Netlist, or nest fewer definitions", law.Name)
	}
	n.printf("* The %s junction. Each state is the voltage of a 1 F capacitor.\n", law.Name)
	n.printf(".param fast=%.12g\n.subckt junction p n params:", n.fast())
	n.parameters(n.Model, nil)
	for _, s := range law.Netlist.States {
		n.printf("C%[1]s %[1]s 0 1\n.ic V(%[1]s)={%[2]s}\n", s.Node, s.Start)
	}
	if n.Capacitance > 0 {
		n.printf("Cj p n %v\n", n.Capacitance)
	}
	n.printf("%s.ends\n\n", law.Netlist.Lines)
	spread, err := n.Junctions()
	if err != nil {
		return err
	}
	varied := slices.AppendSeq(slices.AppendSeq([]string{}, maps.Keys(n.Spread)), maps.Keys(n.Own))
	if k := slices.IndexFunc(law.States, func(state string) bool { return n.Own[state] != nil }); k >= 0 {
		return fault.Inputf("a netlist cannot start each junction from its own %s; "+
			"remove that column, or name it as the parameter that sets the start", law.States[k])
	}
	for j, a := range n.Graph.A {
		own, err := spread.Next()
		if err != nil {
			return err
		}
		n.printf("X%d %s %s junction", j, n.node(a), n.node(n.Graph.B[j]))
		n.parameters(own, varied)
	}
	return nil
}

// tieIslands grounds one node of each cluster that no source or ground reaches, as SPICE needs. The ties carry no
// current.
func (n *netlist) tieIslands() {
	g := graph.Graph{Nodes: n.Graph.Nodes, A: slices.Concat(n.Graph.A, n.Resistors.A),
		B: slices.Concat(n.Graph.B, n.Resistors.B)}
	for _, e := range n.Electrodes {
		for _, node := range e.Nodes {
			g.A, g.B = append(g.A, e.Nodes[0]), append(g.B, node)
		}
	}
	cluster, _ := g.Adjacency().Clusters()
	tied := map[int32]bool{}
	for _, e := range n.Electrodes {
		if e.Kind == circuit.Ground || e.Kind == circuit.Voltage {
			tied[cluster[e.Nodes[0]]] = true
		}
	}
	for _, node := range g.A {
		if !tied[cluster[node]] {
			tied[cluster[node]] = true
			n.printf("Rtie%d %s 0 1\n", node, n.node(node))
		}
	}
}

func (n *netlist) analysis() {
	start := ""
	if n.Capacitive() {
		start = " uic" // capacitors start empty, not at the operating point
	}
	n.printf("\n.options method=gear reltol=1e-4 abstol=1e-15 vntol=1e-8\n")
	if n.edge > 0 {
		// A step that ends within minbreak of a corner makes ngspice step over all later corners of that source.
		n.printf(".options minbreak=%.6g\n", 1e-7*n.edge)
	}
	n.printf(".tran %.15g %.15g %.15g %.12g%s\n", n.Dt, float64(n.rows-1)*n.Dt+n.delay(), n.delay(), n.longest, start)
	for i := range n.Electrodes {
		n.printf(".save v(e%[1]d) i(vm%[1]d)\n", i)
	}
	// More threads would only spin, as ngspice uses them for transistor models. The test of the final time keeps an
	// aborted run from being padded out and looking complete.
	n.printf(".control\nset num_threads=1\nrun\nif time[length(time)-1] > %.12g\n"+
		"linearize\nset wr_singlescale\nset wr_vecnames\nwrdata %s", (float64(n.rows)-1.5)*n.Dt, ResultFile)
	for i := range n.Electrodes {
		n.printf("\n+ v(e%[1]d) i(vm%[1]d)", i)
	}
	n.printf("\nquit 0\nend\nquit 1\n.endc\n.end\n")
}
