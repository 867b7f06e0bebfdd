package twin

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.org/materio/graph"
	"example.org/materio/random"
)

// startSwitching returns a passive model grown into a network of junctions that switch a little. misfit is the share of
// the currents that the passive model leaves unexplained, and channels is its prediction.
func (s *search) startSwitching(passive *model, channels []float64, misfit float64) *model {
	const (
		rowsPerWire = 500 // so that there are ten readings for each parameter
		scatter     = 0.2 // of the thresholds' logarithms, so that parallel junctions differ
	)
	direct := passive.network().Junctions["g_min"]
	w := &web{held: s.withRole(Driven, Grounded), width: s.width, direct: direct, siemens: slices.Clone(direct),
		Graph: complete(passive.graph.Nodes), rng: random.Stream(s.options.Seed, "twin wires")}
	w.addWires(min(s.options.Wires, max(1, s.train/rowsPerWire)), min(max(20*misfit, 1e-3), 0.5))
	w.splitStrong()

	m, from := s.newModel(w.Graph, passive.charged, true), passive.split(passive.x)
	p, swing := m.split(m.x), min(max(5*misfit, 0.01), 1)
	copy(p.capacitance, from.capacitance)
	*p.delay, *p.resistance = *from.delay, *from.resistance
	p.shared[contrast], p.shared[steepness], p.shared[decay] = math.Log(swing), math.Log(12), math.Log(0.2)
	potentials := s.roughPotentials(w, channels)
	drops := make([]float64, len(potentials[0]))
	for e, a := range w.A {
		for k := range drops {
			drops[k] = math.Abs(potentials[a][k] - potentials[w.B[e]][k])
		}
		volts := max(quantile(drops, 0.85), slices.Max(drops)/3, 1e-6)
		p.own[threshold][e] = math.Log(volts) + scatter*w.rng.NormFloat64()
		p.conductance[e] = math.Log(w.siemens[e] / (1 + swing/2))
	}
	return m
}

// roughPotentials returns each node's potential in the first rows. An inner node is near the weighted mean of its
// electrodes.
func (d *data) roughPotentials(w *web, channels []float64) (potentials [][]float64) {
	rows := min(d.train, passiveRows)
	for i, role := range d.Roles {
		if potentials = append(potentials, d.column(d.Drive, i, 0, rows)); role == Floating {
			potentials[i] = d.column(channels, i, 0, rows)
		}
	}
	for node := d.width; node < w.Nodes; node++ {
		potential, total := make([]float64, rows), 0.0
		for e, a := range w.A {
			if int(w.B[e]) == node && int(a) < d.width {
				floats.AddScaled(potential, w.siemens[e], potentials[a])
				total += w.siemens[e]
			}
		}
		floats.Scale(1/total, potential)
		potentials = append(potentials, potential)
	}
	return potentials
}

// web is a complete graph that grows into something like a chip, and keeps about the same conductances between the
// electrodes. Each junction of a chip switches at its own voltage, under its own mixture of the drives. A twin needs
// about as many, or controls that are trained on it lean on cancellations that the chip lacks.
type web struct {
	graph.Graph
	siemens []float64 // of each edge
	direct  []float64 // what the complete graph's edges had at first
	held    []int     // the electrodes that do not float
	width   int       // the number of electrodes
	rng     *rand.Rand
}

func (w *web) join(a, b int, siemens float64) {
	w.A, w.B, w.siemens = append(w.A, int32(a)), append(w.B, int32(b)), append(w.siemens, siemens)
}

// couplings returns the edges of the complete graph between two held electrodes.
func (w *web) couplings() (edges []int) {
	for e := range w.direct {
		if slices.Contains(w.held, int(w.A[e])) && slices.Contains(w.held, int(w.B[e])) {
			edges = append(edges, e)
		}
	}
	return edges
}

// addWires gives each held electrode some inner nodes, and joins each of those to two that touch the same electrodes.
// They take over a share of the couplings, and disturb them in proportion, so it should be small if the fit is close.
func (w *web) addWires(count int, share float64) {
	const (
		links, linkShare = 2, 0.1 // of the weaker wire's conductance
		leastLeft        = 0.2    // of a direct conductance
	)
	first, couplings := w.Nodes, w.couplings()
	var shares [][]float64 // of each wire's conductance, to each electrode
	var totals []float64
	for _, i := range w.held {
		for range count {
			legs := w.drawLegs(i, couplings, share/float64(count))
			total := floats.Sum(legs)
			for _, e := range couplings { // by the star-mesh transform
				w.siemens[e] = max(w.siemens[e]-legs[w.A[e]]*legs[w.B[e]]/total, leastLeft*w.direct[e])
			}
			for electrode, siemens := range legs {
				if siemens > 0 {
					w.join(electrode, w.Nodes, siemens)
				}
			}
			floats.Scale(1/total, legs)
			shares, totals, w.Nodes = append(shares, legs), append(totals, total), w.Nodes+1
		}
	}
	joined := map[[2]int]bool{}
	for a := range shares {
		pair := func(b int) [2]int { return [2]int{first + min(a, b), first + max(a, b)} }
		others := slices.DeleteFunc(w.rng.Perm(len(shares)), func(b int) bool { return b == a || joined[pair(b)] })
		slices.SortStableFunc(others, func(b, c int) int {
			return cmp.Compare(floats.Dot(shares[c], shares[a]), floats.Dot(shares[b], shares[a]))
		})
		for _, b := range others[:min(links, len(others))] {
			joined[pair(b)] = true
			w.join(pair(b)[0], pair(b)[1], linkShare*min(totals[a], totals[b]))
		}
	}
}

// drawLegs returns a wire's conductance to each electrode. It touches its own, and four others that are drawn in
// proportion to their couplings, of which it takes over about the given share.
func (w *web) drawLegs(own int, couplings []int, share float64) []float64 {
	const neighbours = 4
	type candidate struct {
		electrode     int
		siemens, luck float64
	}
	var candidates []candidate
	total := 0.0
	for _, e := range couplings {
		if a, b := int(w.A[e]), int(w.B[e]); a == own || b == own {
			candidates = append(candidates, candidate{a + b - own, w.direct[e], w.direct[e] / w.rng.ExpFloat64()})
			total += w.direct[e]
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.luck, a.luck) })
	legs := make([]float64, w.width)
	for _, c := range candidates[:min(neighbours, len(candidates))] {
		legs[c.electrode] = share * math.Sqrt(c.siemens*total/(neighbours+1))
	}
	legs[own] = floats.Sum(legs) * math.Exp(0.5*w.rng.NormFloat64())
	return legs
}

// splitStrong turns the strong couplings into parallel junctions.
func (w *web) splitStrong() {
	const perElectrode, most = 10, 4 // further junctions: on average, and for one pair
	couplings, total := w.couplings(), 0.0
	for _, e := range couplings {
		total += w.direct[e]
	}
	for _, e := range couplings {
		further := min(int(math.Round(perElectrode*float64(len(w.held))*w.direct[e]/total)), most)
		w.siemens[e] /= float64(further + 1)
		for range further {
			w.join(int(w.A[e]), int(w.B[e]), w.siemens[e])
		}
	}
}
