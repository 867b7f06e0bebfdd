package network

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"example.org/materio/experiment/internal/cache"
	"example.org/materio/experiment/internal/result"
	"example.org/materio/fault"
	"example.org/materio/figure"
	"example.org/materio/internal/schema"
	"example.org/materio/internal/table"
	"example.org/materio/material/nanowire"
)

// Network says where the wires and junctions come from.
type Network struct {
	SourceName     string  `key:"source" default:"generated" help:"where the network comes from; the key of the same name implies it"`
	Source         Source  `chosenBy:"source"`
	Seed           *uint64 `key:"seed" help:"fixes the device (its geometry, its junctions' directions and their spread) while the experiment's seed varies"`
	SpreadSeed     *uint64 `key:"spread_seed" help:"draws the junctions' spread in place of that seed, to vary it on one geometry"`
	WireResistance float64 `key:"wire_resistance" default:"0" min:"0" unit:"Ω per unit of length" help:"resistance along the wires; in a crossbar, from one cell to the next"`
	Stacked        bool    `key:"stacked" help:"let each wire rest on those that fell before it, and keep only the junctions at which they touch"`
	Diameter       float64 `key:"diameter" above:"0" help:"of stacked wires; it scales their heights, and does not change which of them touch"`
}

// Source is one way to get a network.
type Source interface {
	// identity is a comparable value that is equal for sources that give the same network.
	identity(seed uint64) any
	load(seed uint64) (*loaded, error)
}

// Options lists the sources. A list of junctions comes before a table of wires, since it may name one too.
func (*Network) Options() []schema.Option {
	return []schema.Option{
		schema.Form[Generated]("generated", "wires scattered at random on a square"),
		schema.Form[Preset]("preset", "a published network"),
		schema.Form[JunctionsFile]("junctions_file", "a list of junctions, with or without positions"),
		schema.Form[WiresFile]("wires_file", "straight or curved wires from a table, joined where they cross"),
		schema.Form[Crossbar]("crossbar", "rows of lines over columns of lines"),
		schema.Form[Grid]("grid", "Milano's square lattice with random diagonals"),
	}
}

// Check refuses a diameter that would have no effect.
func (n *Network) Check() error {
	if n.Diameter > 0 && !n.Stacked {
		return fault.Inputf("diameter serves only stacked wires; add stacked = true, or remove it")
	}
	return nil
}

// loaded is a network with what its source says besides. Runs share it, so it never changes.
type loaded struct {
	*nanowire.Network
	directed  bool                // the source gives each junction its direction
	heights   []nanowire.Height   // of stacked wires
	crossings int                 // in plan, of stacked wires
	junctions *table.JunctionList // its further columns may hold each junction's own values
	notes     []string
}

func plain(network *nanowire.Network, err error) (*loaded, error) {
	return &loaded{Network: network}, err
}

// deviceSeed is the seed of all that belongs to the device and not to the run.
func (n *Network) deviceSeed(seed uint64) uint64 { return *cmp.Or(n.Seed, &seed) }

// identity is equal for tables that give the same network.
func (n *Network) identity(seed uint64, polar bool) any {
	directions := uint64(0)
	if seed = n.deviceSeed(seed); polar {
		directions = seed
	}
	return [...]any{n.Source.identity(seed), n.Stacked, directions}
}

// build returns the network. Polar junctions get a random direction, unless the source gives them one.
func (n *Network) build(shared *cache.Cache, seed uint64, polar bool) (*loaded, error) {
	network, err := cache.Get(shared, n.identity(seed, false), func() (*loaded, error) {
		network, err := n.Source.load(n.deviceSeed(seed))
		if err == nil && n.Stacked {
			network.crossings = network.Graph.Edges()
			network.Network, network.heights, err = network.Stacked()
		}
		return network, err
	})
	if err != nil {
		return nil, fmt.Errorf("network: %w", err)
	}
	if polar && !network.directed {
		turned := *network
		turned.Network = network.WithRandomDirections(n.deviceSeed(seed))
		return &turned, nil
	}
	return network, nil
}

// lineResistances returns the resistance per length of a crossbar's rows and of its columns.
// For any other network, both are that of all wires.
func (n *Network) lineResistances() (rows, columns float64) {
	if c, is := n.Source.(*Crossbar); is {
		return *cmp.Or(c.RowResistance, &n.WireResistance), *cmp.Or(c.ColumnResistance, &n.WireResistance)
	}
	return n.WireResistance, n.WireResistance
}

// resistive reports whether any wire has resistance, and so more than one node.
func (n *Network) resistive() bool { return max(n.lineResistances()) > 0 }

func (n *Network) divideWires(network *loaded) (nanowire.Resistive, error) {
	rows, columns := n.lineResistances()
	return network.WithResistanceFunc(func(wire int) float64 {
		if c, is := n.Source.(*Crossbar); is && wire >= c.Size[0] {
			return columns
		}
		return rows
	})
}

// describe returns the source's notes and, for a stored run, the geometry.
func (n *Network) describe(network *loaded, stored bool) (out result.Output) {
	out.Notes = slices.Clone(network.notes)
	if n.Stacked {
		out.Add(n.describeStack(network))
	}
	if !stored || network.Wires == nil {
		return out
	}
	var drawing figure.Network
	addGeometry(&drawing, network.Network)
	out.Rows("wire_ends", asRows(drawing.Wires), 4)
	if drawing.Pieces != nil {
		out.Rows("piece_ends", asRows(drawing.Pieces), 4)
		out.Ints("piece_wire", drawing.PieceWire)
	}
	return out
}

func asRows(ends [][4]float64) [][]float64 {
	rows := make([][]float64, len(ends))
	for i := range ends {
		rows[i] = ends[i][:]
	}
	return rows
}

func addGeometry(drawing *figure.Network, network *nanowire.Network) {
	ends := func(w nanowire.Wire) [4]float64 { return [4]float64{w.XA, w.YA, w.XB, w.YB} }
	for _, w := range network.Wires {
		drawing.Wires = append(drawing.Wires, ends(w))
	}
	if network.Curves == nil {
		return
	}
	for wire, pieces := range network.Curves {
		for _, piece := range pieces {
			drawing.Pieces, drawing.PieceWire = append(drawing.Pieces, ends(piece)), append(drawing.PieceWire, int32(wire))
		}
	}
	for _, p := range network.Crossings {
		drawing.Crossings = append(drawing.Crossings, p.X, p.Y)
	}
}

func (n *Network) describeStack(network *loaded) (out result.Output) {
	out.Headline("crossings", network.crossings, "Stacked",
		fmt.Sprintf("%d of %d crossings touch", network.Graph.Edges(), network.crossings))
	if n.Diameter == 0 {
		return out
	}
	const maxSlope = 0.3
	centres, steep := make([]float64, len(network.heights)), 0
	for wire, h := range network.heights {
		centres[wire] = n.Diameter * (h.A + h.B) / 2
		if n.Diameter*math.Abs(h.B-h.A) > maxSlope*network.Wires[wire].Length() {
			steep++
		}
	}
	out.Set("mean_wire_height", stat.Mean(centres, nil))
	out.Floats("wire_height", centres)
	if steep > 0 {
		out.Note("%d of %d stacked wires have a slope above %g. The stacking rule assumes small tilts.",
			steep, len(centres), maxSlope)
	}
	return out
}
