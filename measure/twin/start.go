package twin

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.org/materio/graph"
	"example.org/materio/random"
)

// complete returns the graph that joins every two nodes.
func complete(nodes int) graph.Graph {
	g := graph.Graph{Nodes: nodes}
	for a := range int32(nodes) {
		for b := a + 1; b < int32(nodes); b++ {
			g.A, g.B = append(g.A, a), append(g.B, b)
		}
	}
	return g
}

// lag is a one-pole model of a channel: each drive passes a low-pass filter, and then has a gain.
type lag struct {
	tau   float64   // in s
	gains []float64 // of each driven electrode
	error float64   // the mean squared error
}

// regress fits every channel as a lag of the given time constant, read after the given delay.
func (d *data) regress(tau, delay float64) []lag {
	sources, first, end := d.withRole(Driven), d.washout, min(d.train, d.washout+passiveRows)
	lags, drives := make([]lag, d.width), make([][]float64, len(sources))
	for i := range lags {
		lags[i] = lag{tau, make([]float64, len(sources)), 1e-300}
	}
	for j, i := range sources {
		drives[j] = d.lowPass(i, end, tau, delay)[first:]
	}
	for _, group := range d.byGaps(first, end) {
		levelled := func(column []float64) []float64 {
			column = pickRows(column, 1, group.rows)
			for part := range slices.Chunk(column, blockRows) {
				floats.AddConst(-mean(part), part)
			}
			return column
		}
		filtered := mat.NewDense(len(group.rows), len(sources), nil)
		targets := mat.NewDense(len(group.rows), len(group.channels), nil)
		for j, drive := range drives {
			filtered.SetCol(j, levelled(drive))
		}
		for j, i := range group.channels {
			targets.SetCol(j, levelled(d.column(d.measured, i, first, end)))
		}
		var gram mat.SymDense
		var cross, gains mat.Dense
		gram.SymOuterK(1, filtered.T())
		cross.Mul(filtered.T(), targets)
		ridge := 1e-6*gram.Trace() + 1e-30
		for j := range sources {
			gram.SetSym(j, j, gram.At(j, j)+ridge)
		}
		_ = gains.Solve(&gram, &cross) // the ridge bounds the condition number
		for j, i := range group.channels {
			left := mat.Dot(targets.ColView(j), targets.ColView(j)) - mat.Dot(gains.ColView(j), cross.ColView(j))
			lags[i] = lag{tau, mat.Col(nil, j, &gains), max(left/float64(len(group.rows)), 1e-300)}
		}
	}
	return lags
}

// bestLags searches a grid for the delay, and for each floating electrode's time constant. Its gains must not exceed
// what a passive network can have.
func (d *data) bestLags(static []lag) (best []lag, bestDelay float64) {
	floating, least := d.withRole(Floating), math.Inf(1)
	if floating == nil {
		return static, d.Interval / 2
	}
	for _, share := range []float64{0.03, 0.15, 0.5, 0.9} {
		lags, loss := slices.Clone(static), 0.0
		for tau := 0.01 * d.Interval; tau < 100*d.Interval; tau *= 2 {
			tried := d.regress(tau, share*d.Interval)
			for _, i := range floating {
				if sum := floats.Sum(tried[i].gains); tried[i].error < lags[i].error && sum >= 0 && sum < 1.2 {
					lags[i] = tried[i]
				}
			}
		}
		for _, i := range floating {
			loss += math.Log(lags[i].error)
		}
		if loss < least {
			least, best, bestDelay = loss, lags, share*d.Interval
		}
	}
	return best, bestDelay
}

// startPassive returns a complete network of resistors that behaves as the lags do. With a delay, it has capacitors on
// the floating electrodes, and a few inner nodes with capacitors that the fit may put to use. Those are
// coupled to the held electrodes more strongly by the given factor.
func (d *data) startPassive(lags []lag, delay, strength float64, seed uint64) *model {
	const (
		innerNodes = 4
		weak       = 1e-3 // of the typical conductance, for a pair of which the lags say nothing
		loading    = 0.03 // the share of the current that the floating electrodes carry
	)
	lags, _ = d.behindResistors(lags, d.ohms)
	nodes, charged := d.width, []int32(nil)
	if delay > 0 {
		nodes += innerNodes
		for node := range nodes {
			if node >= d.width || d.Roles[node] == Floating {
				charged = append(charged, int32(node))
			}
		}
	}
	sources, grounds, typical := d.withRole(Driven), d.withRole(Grounded), 1e-18
	for j, i := range sources {
		typical = max(typical, math.Abs(lags[i].gains[j]))
	}
	siemens := mat.NewSymDense(nodes, nil)
	for j, source := range sources {
		for _, i := range d.withRole(Driven, Grounded) {
			conductance := -lags[i].gains[j]
			if d.scale[i] == 0 { // a ground without a meter takes what the other drives do not
				conductance = floats.Sum(lags[source].gains) / float64(len(grounds))
			}
			siemens.SetSym(source, i, max(conductance, siemens.At(source, i)))
		}
	}
	total := loading * typical / float64(len(d.withRole(Floating))+innerNodes) // at each node that is not held
	for _, i := range d.withRole(Floating) {
		for j, source := range sources {
			siemens.SetSym(i, source, total*min(lags[i].gains[j], 1))
		}
		for _, ground := range grounds {
			siemens.SetSym(i, ground, total*(1-floats.Sum(lags[i].gains))/float64(len(grounds)))
		}
	}
	m := d.newModel(complete(nodes), charged, false)
	m.coarse = true
	p, rng := m.split(m.x), random.Stream(seed, "twin start")
	for e, a := range m.graph.A {
		b, least := int(m.graph.B[e]), weak*total
		if b >= d.width || d.Roles[a] != Floating && d.Roles[b] != Floating {
			least = 0.1 * total / float64(d.width)
		}
		if b >= d.width && int(a) < d.width && d.Roles[a] != Floating {
			least *= strength
		}
		p.conductance[e] = math.Log(max(siemens.At(int(a), b), least*math.Exp(rng.NormFloat64())))
	}
	for i, node := range charged {
		if int(node) < d.width {
			p.capacitance[i] = math.Log(total * max(lags[node].tau, delay/10))
		} else {
			p.capacitance[i] = math.Log(0.1 * total * strength * d.Interval * math.Pow(3, float64(int(node)-d.width-1)))
		}
	}
	if delay > 0 {
		*p.delay = math.Log(delay / (d.Interval - delay))
	}
	return m
}
