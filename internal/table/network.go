package table

import (
	"slices"
	"strconv"

	"example.org/materio/fault"
	"example.org/materio/graph"
	"example.org/materio/internal/table/delimited"
)

// Numbering says how a junction list numbers its wires. The zero value infers the numbering from the list.
type Numbering struct {
	First *int // first_wire: the number, 0 or 1, of the first wire
	Wires int  // wires: how many there are, isolated ones included
}

// JunctionList is a table with a row for each junction.
type JunctionList struct {
	*Table
	Graph    graph.Graph
	Parallel int      // how many junctions join two wires that an earlier one joins too
	Further  []string // the columns other than the two wires and the junction's number
}

// Junctions reads the columns wire_a and wire_b, keeping the order and direction of the file. The graph counts from 0.
func Junctions(path string, numbering Numbering) (*JunctionList, error) {
	t, err := Layout{use: junctionList}.Read(path)
	if err != nil {
		return nil, err
	}
	names := t.namesOrIndices("wire_a", "wire_b")
	ends, err := t.views(refuseGaps, names...)
	if err != nil {
		return nil, err
	}
	var wires [2][]int32
	lowest, highest := int32(maxWires), int32(0)
	for side, values := range ends {
		column := make([]int32, len(values))
		for row, value := range values {
			wire := int32(value)
			if column[row], lowest, highest = wire, min(lowest, wire), max(highest, wire); uint32(wire) >= maxWires ||
				float64(wire) != value {
				return nil, t.cellError(row, names[side], "%v is not a wire; "+
					"number wires with whole numbers from 0 to %d", value, maxWires-1)
			}
		}
		wires[side] = column
	}
	g := graph.Graph{Nodes: int(highest) + 1, A: wires[0], B: wires[1]}
	list := &JunctionList{Table: t, Further: t.besides(names...)}
	if list.Parallel, err = t.countParallel(g, len(list.Further) == 0); err != nil {
		return nil, err
	}
	list.Further = t.besides(append(names, "junction")...)
	if err := t.renumber(&g, int(lowest), numbering); err != nil {
		return nil, err
	}
	list.Graph = g
	return list, nil
}

// besides lists the columns that none of the names stands for.
func (t *Table) besides(names ...string) []string {
	return slices.DeleteFunc(slices.Clone(t.Names()), func(listed string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return t.Listed(name) == listed })
	})
}

// namesOrIndices returns the names, or column indices if the file has no header and exactly that many columns.
func (t *Table) namesOrIndices(names ...string) []string {
	// the order of a junction's two wires does not matter here
	positional := t.naming == delimited.ByIndex || t.naming == delimited.ByComment && len(names) == 2
	if positional && len(t.Names()) == len(names) && !slices.ContainsFunc(names, t.Has) {
		for i := range names {
			names[i] = strconv.Itoa(i)
		}
	}
	return names
}

// renumber makes the wires count from 0, and sets their number.
func (t *Table) renumber(g *graph.Graph, lowest int, numbering Numbering) error {
	highest := g.Nodes - 1
	where := func(wire int) string {
		row := 0
		for int(g.A[row]) != wire && int(g.B[row]) != wire {
			row++
		}
		return t.Path + ", " + t.Place(row)
	}
	first := 0
	switch {
	case numbering.First != nil:
		first = *numbering.First
	case lowest > 0:
		return fault.Inputf(
			"%s: the lowest wire is %d, so the list may count from 0, with no junction on wire 0, or from 1. "+
				"Under [network], add first_wire = 0 to keep the file's numbers, "+
				"or first_wire = 1 to make its wire 1 the electrodes' wire 0",
			where(lowest), lowest)
	}
	switch {
	case first != 0 && first != 1:
		return fault.Inputf("first_wire is %d; set it to 0 or 1", first)
	case numbering.Wires < 0 || numbering.Wires > maxWires:
		return fault.Inputf("wires is %d; set it between 1 and %d", numbering.Wires, maxWires)
	case lowest < first:
		return fault.Inputf("%s: there is a wire 0, but first_wire is 1; set first_wire = 0", where(lowest))
	case numbering.Wires > 0 && highest-first >= numbering.Wires:
		return fault.Inputf(
			"%s: wire %d does not exist among %d wires counted from %d; correct the line, wires or first_wire",
			where(highest), highest, numbering.Wires, first)
	}
	g.Nodes = max(highest+1-first, numbering.Wires)
	if first == 1 {
		for e := range g.A {
			g.A[e]--
			g.B[e]--
		}
	}
	return nil
}

// countParallel counts the junctions that repeat a pair of wires, and refuses a wire that is joined to itself.
// A bare list of every pair in both directions is refused too: it is most likely a symmetric adjacency matrix.
func (t *Table) countParallel(g graph.Graph, bare bool) (int, error) {
	pairs := make([]int64, g.Edges()) // the lower wire, the higher, and then one bit for the direction
	for e, a := range g.A {
		b := g.B[e]
		if a == b {
			return 0, fault.Inputf("%s, %s: wire %d is joined to itself; delete the line", t.Path, t.Place(e), a)
		}
		if pairs[e] = int64(min(a, b))<<32 | int64(max(a, b))<<1; a > b {
			pairs[e]++
		}
	}
	slices.Sort(pairs)
	parallel, mirrored := 0, 0
	for i := 1; i < len(pairs); i++ {
		if pairs[i]>>1 == pairs[i-1]>>1 {
			parallel, mirrored = parallel+1, mirrored+int(pairs[i]-pairs[i-1])
		}
	}
	if bare && mirrored > 1 && 2*mirrored == len(pairs) {
		return 0, fault.Inputf("%s lists every pair of wires in both directions, which would double each junction; "+
			"list each pair once or, if they are junctions in parallel, number them in a column junction", t.Path)
	}
	return parallel, nil
}
