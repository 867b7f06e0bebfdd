package network

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"example.org/materio/fault"
	"example.org/materio/internal/table"
	"example.org/materio/material/device"
	"example.org/materio/material/nanowire"
)

// WiresFile reads wires from a table, and puts a junction at each crossing.
type WiresFile struct {
	File string `key:"wires_file" path:"file" required:"true" help:"a table of ends xa, ya, xb and yb, or of points x and y; rows with one entry in the column wire make one curved wire"`
}

func (w *WiresFile) identity(uint64) any { return *w }

func (w *WiresFile) load(uint64) (*loaded, error) {
	curves, notes, err := readCurves(w.File)
	if err != nil {
		return nil, err
	}
	network, err := nanowire.FromCurves(curves)
	if err == nil && !slices.ContainsFunc(slices.Concat(curves...), func(w nanowire.Wire) bool { return w.Length() > 0 }) {
		err = fault.Inputf("%s holds only single points, which never cross; "+
			"say in a column wire which points make one wire, or list the junctions in junctions_file", w.File)
	}
	return &loaded{Network: network, notes: notes}, err
}

func readCurves(path string) (curves [][]nanowire.Wire, notes []string, err error) {
	list, err := table.Wires(path)
	if err != nil {
		return nil, nil, err
	}
	curves = make([][]nanowire.Wire, len(list.Pieces))
	for wire, pieces := range list.Pieces {
		for _, p := range pieces {
			curves[wire] = append(curves[wire], nanowire.Wire{XA: p[0], YA: p[1], XB: p[2], YB: p[3]})
		}
	}
	if list.Renumbered {
		notes = append(notes, fmt.Sprintf("Electrodes and results number the %d wires of %s from 0, in their order, "+
			"and not as the file does.", len(curves), filepath.Base(path)))
	}
	return curves, append(notes, unusedNote(path, list.Unused, "")...), nil
}

func unusedNote(path string, columns []string, why string) []string {
	if len(columns) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("These columns of %s are not used%s: %s.",
		filepath.Base(path), why, strings.Join(columns, ", "))}
}

// JunctionsFile reads a list of junctions.
type JunctionsFile struct {
	File      string `key:"junctions_file" path:"file" required:"true" help:"a table with the columns wire_a and wire_b; further columns, named as the model's parameters or states, give each junction's own value"`
	FirstWire *int   `key:"first_wire" min:"0" max:"1" help:"the number of the first wire in the file; electrodes and results count from 0 regardless"`
	Wires     int    `key:"wires" min:"2" max:"5000000" help:"the number of wires, those without a junction included"`
	Positions string `key:"wires_file" path:"file" help:"a table that places the wires, as ends xa, ya, xb and yb or as points x and y; the junctions stay those listed"`
}

func (j *JunctionsFile) identity(uint64) any {
	return [...]any{j.File, *cmp.Or(j.FirstWire, new(-1)), j.Wires, j.Positions}
}

func (j *JunctionsFile) load(uint64) (_ *loaded, err error) {
	network := &loaded{directed: true}
	var curves [][]nanowire.Wire
	if j.Positions != "" {
		if curves, network.notes, err = readCurves(j.Positions); err != nil {
			return nil, err
		}
	}
	list, err := table.Junctions(j.File, table.Numbering{First: j.FirstWire, Wires: j.Wires})
	if err != nil {
		return nil, err
	}
	if j.Wires == 0 { // the last wires may have no junction
		list.Graph.Nodes = max(list.Graph.Nodes, len(curves))
	}
	if list.Parallel > 0 && !list.Has("junction") { // numbered rows are meant to be apart
		network.notes = append(network.notes, fmt.Sprintf("Of the junctions in %s, %d lie in parallel with another.",
			filepath.Base(j.File), list.Parallel))
	}
	var places []nanowire.Point
	if curves == nil && list.Has("x") && list.Has("y") {
		x, y, err := table.Points(j.File)
		if err != nil {
			return nil, err
		}
		for i := range x {
			places = append(places, nanowire.Point{X: x[i], Y: y[i]})
		}
		list.Further = slices.DeleteFunc(list.Further, func(name string) bool {
			return name == list.Listed("x") || name == list.Listed("y")
		})
	}
	network.junctions = list
	if network.Network, err = (&nanowire.Network{Graph: list.Graph}).WithPositions(curves, places); err != nil {
		return nil, fmt.Errorf("%s: %w", cmp.Or(j.Positions, j.File), err)
	}
	return network, nil
}

// checkWires reports an electrode on a wire beyond the file's last, with advice specific to a list of junctions.
func (j *JunctionsFile) checkWires(electrodes []Electrode, wires int) error {
	for i, e := range electrodes {
		if len(e.Wires) == 0 || slices.Max(e.Wires) < wires {
			continue
		}
		wire := slices.Max(e.Wires)
		cure := fmt.Sprintf("correct it, or count wires without a junction by setting network.wires to %d or more",
			wire+1)
		if j.FirstWire != nil && *j.FirstWire == 1 {
			cure = "electrodes count from 0 even where the file counts from 1, so take 1 from the file's numbers"
		}
		return fault.Inputf("electrode %q: wire %d does not exist, since %s gives the wires 0 to %d; %s",
			cmp.Or(e.Name, fmt.Sprint(i)), wire, j.File, wires-1, cure)
	}
	return nil
}

// ownValues reads the columns of a list of junctions that name a parameter or a state of the model.
// The column state stands for the first state. A blank cell leaves the model's value.
func (l *loaded) ownValues(model device.Model) (own map[string][]float64, notes []string, err error) {
	list := l.junctions
	if list == nil || len(list.Further) == 0 {
		return nil, nil, nil
	}
	own, unused := map[string][]float64{}, slices.Clone(list.Further)
	take := func(column, key, unit string) {
		i := slices.Index(unused, list.Listed(column))
		if i < 0 || own[key] != nil || err != nil {
			return
		}
		if given := strings.Replace(list.Unit(unused[i]), "ohm", "Ω", 1); given != "" && unit != "" && given != unit {
			err = fault.Inputf("%s: column %q is in %s, and %s is in %s; correct its unit, or convert it",
				list.Path, unused[i], given, key, unit)
			return
		}
		var values [][]float64
		if values, err = list.WithGaps(unused[i], list.Names()[0]); err == nil {
			own[key], unused = values[0], slices.Delete(unused, i, i+1)
		}
	}
	law := model.Law()
	for _, p := range device.Parameters(model) {
		take(p.Key, p.Key, p.Unit)
	}
	for k, state := range law.States {
		if take(state, state, ""); k == 0 {
			take("state", state, "")
		}
	}
	return own, unusedNote(list.Path, unused, ", since they name no parameter or state of the model "+law.Name), err
}
