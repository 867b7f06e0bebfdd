package circuit

import (
	"math"

	"example.org/materio/internal/simd/junction"
	"example.org/materio/internal/simd/junction/slot"
	"example.org/materio/material/device"
)

// maxPoints is the number of solutions that a step's polynomial passes through. More make stiff laws erratic.
const maxPoints = 4

// track is a solution over the step in hand. Its arrays of edges are padded to whole groups, with junctions at 0 V.
type track struct {
	start, end states
	guess      states            // the end as predicted
	points     [maxPoints]*point // latest first, so the first two are the end and the start of the step
}

// states holds each state of the junctions, and their conductances with noise and failures.
type states struct {
	x [][]float64
	g []float64
}

// point is the solution of the circuit at one time.
type point struct {
	potential []float64
	drop      []float64 // across each junction
	reading   []float64 // the electrodes' voltages, then their currents, then the power dissipated
	current   []float64 // through each junction; nil unless there are capacitors or failures
	largest   float64   // of those currents
	limited   []int8    // as in Circuit
}

func (s *stepper) paddedArray() []float64 { return device.Array(cap(s.bank.Voltage)) }

func (s *stepper) newStates() states {
	fresh := states{g: s.paddedArray()}
	for _, state := range s.bank.State {
		fresh.x = append(fresh.x, s.paddedArray())
		copy(fresh.x[len(fresh.x)-1], state[:cap(state)])
	}
	return fresh
}

func (s *stepper) newTrack() track {
	t := track{start: s.newStates(), end: s.newStates(), guess: s.newStates()}
	for k := range t.points {
		t.points[k] = &point{potential: device.Array(s.plan.Graph.Nodes), drop: s.paddedArray(),
			reading: make([]float64, len(s.reading)), limited: make([]int8, len(s.terminals))}
		if s.before != nil || s.canFail {
			t.points[k].current = s.paddedArray()
		}
	}
	return t
}

// weights are the coefficients of the track's points in a sum.
type weights [maxPoints]float64

// nodes returns the times of the points, from the start of the step in hand.
func (s *stepper) nodes() [maxPoints]float64 {
	return [...]float64{s.Length, 0, -s.Gaps[1], -s.Gaps[1] - s.Gaps[2]}
}

// weightsAt returns Lagrange's weights at a time, times scale, for the polynomial through the points from first on.
func (s *stepper) weightsAt(at float64, first int, scale float64) (w weights) {
	if s.Length == 0 {
		return weights{scale}
	}
	// Times are in steps, since their products could underflow.
	nodes, count := [...]float64{1, 0, -s.Gaps[1] / s.Length, -(s.Gaps[1] + s.Gaps[2]) / s.Length}, int(s.Count)
	at /= s.Length
	for k := first; k < count; k++ {
		above, below := scale, 1.0
		for other := first; other < count; other++ {
			if other != k {
				above, below = above*(at-nodes[other]), below*(nodes[k]-nodes[other])
			}
		}
		w[k] = above / below
	}
	return w
}

// combine sets into to a weighted sum of one of the points' arrays.
func (s *stepper) combine(into []float64, w weights, array func(*point) []float64) {
	s.scratch[0].combine(into, &w, 0, &s.points, array)
}

func potentialOf(p *point) []float64 { return p.potential }
func dropOf(p *point) []float64      { return p.drop }

// partScratch is what one part of the junctions needs in order to work on the stepper's arrays.
type partScratch struct {
	view    device.Junctions // its slices are pointed at the states in use
	table   junction.Table
	found   [2]distance
	columns [][]float64
}

func newScratch(e *engine) []partScratch {
	scratch := make([]partScratch, max(1, len(e.parts)))
	for i := range scratch {
		scratch[i].table.Values = device.Array(slot.StepSlots * slot.Group)
	}
	return scratch
}

func (w *partScratch) set(k int, x float64) {
	block := (*[slot.Group]float64)(w.table.Values[k*slot.Group:])
	for i := 0; i < slot.Group; i += 4 {
		block[i], block[i+1], block[i+2], block[i+3] = x, x, x, x
	}
}

// combine sets into to the weighted sum of the points' arrays, from index first on. A point of weight 0 is not read,
// since it may hold anything.
func (w *partScratch) combine(
	into []float64, by *weights, first int, points *[maxPoints]*point, array func(*point) []float64,
) {
	var terms [maxPoints][]float64
	used := 0
	for k, weight := range by {
		if weight != 0 {
			w.set(slot.StepWeight+used, weight)
			terms[used] = array(points[k])[first:]
			used++
		}
	}
	switch used {
	case 0:
		clear(into)
	case 1:
		junction.Combine1(w.table, into, terms[0])
	case 2:
		junction.Combine2(w.table, into, terms[0], terms[1])
	case 3:
		junction.Combine3(w.table, into, terms[0], terms[1], terms[2])
	default:
		junction.Combine4(w.table, into, terms[0], terms[1], terms[2], terms[3])
	}
}

// stage is a time for which the junctions are advanced at constant voltages: a weighted sum of the points' drops.
type stage struct {
	length  float64
	weights weights
}

// node is a node of a quadrature rule on [0, 1].
type node struct{ at, weight float64 }

// All rules end at 1, so a state that is too fast to resolve ends at its equilibrium under the final voltage.
var (
	trapezoid = []node{{0, 0.5}, {1, 0.5}}
	simpson   = []node{{0, 1.0 / 6}, {0.5, 2.0 / 3}, {1, 1.0 / 6}}
	radau     = []node{{1.0 / 3, 0.75}, {1, 0.25}}
)

// stages appends the stages that take the junctions through the first part of the step in hand, along the polynomial
// through the points from first on.
func (s *stepper) stages(into []stage, rule []node, length float64, first int) []stage {
	for _, n := range rule {
		at := n.at * length
		into = append(into, stage{n.weight * length, s.weightsAt(at, first, s.scale(at))})
	}
	return into
}

// span is a range of whole groups of junctions, with the scratch space to work on it.
type span struct {
	*partScratch
	first, end int
}

func (s *stepper) spanOf(p *part) span {
	w := &s.scratch[p.first/partSize]
	size := (len(p.Voltage) + device.Group - 1) / device.Group * device.Group
	if w.view.State == nil {
		w.view = s.bank.Part(p.first, p.first+size)
	}
	return span{w, p.first, p.first + size}
}

// point makes the view show the given states.
func (r span) point(at *states) {
	for k, state := range at.x {
		r.view.State[k] = state[r.first:r.end]
	}
	r.view.Conductance = at.g[r.first:r.end]
}

// mean sets into to the mean of two arrays.
func (r span) mean(into, a, b []float64) {
	r.set(slot.StepWeight, 0.5)
	r.set(slot.StepWeight+1, 0.5)
	junction.Combine2(r.table, into[r.first:r.end], a[r.first:], b[r.first:])
}

// move sets into to the states that the stages make of from. It leaves out their conductances.
func (s *stepper) move(r span, into, from *states, stages []stage) {
	law := &s.bank.Law
	if r.point(into); into != from {
		for k, state := range from.x {
			copy(r.view.State[k], state[r.first:r.end])
		}
	}
	for i := range stages {
		if !law.AnyStep { // its Advance may read the conductances
			law.Conduct(&r.view)
		}
		if i == 0 || stages[i].weights != stages[i-1].weights {
			r.combine(r.view.Voltage, &stages[i].weights, r.first, &s.points, dropOf)
		}
		if s.rounded() {
			law.AdvanceRounded(&r.view, stages[i].length, s.rounding[r.first:r.end])
		} else {
			law.Advance(&r.view, stages[i].length)
		}
	}
}

// moveTwice takes the states at the start of the step in hand through one stage, and then through it again.
func (s *stepper) moveTwice(r span, once, twice *states, one []stage) {
	if s.bank.Law.AdvanceTwice == nil || s.rounded() {
		s.move(r, once, &s.start, one)
		s.move(r, twice, once, one)
		return
	}
	r.point(&s.start)
	r.combine(r.view.Voltage, &one[0].weights, r.first, &s.points, dropOf)
	r.columns = r.columns[:0]
	for _, into := range [...]*states{once, twice} {
		for _, state := range into.x {
			r.columns = append(r.columns, state[r.first:r.end])
		}
	}
	s.bank.Law.AdvanceTwice(&r.view, one[0].length, r.columns[:len(once.x)], r.columns[len(once.x):])
}

func (s *stepper) conductSpan(r span, of *states) {
	r.point(of)
	s.bank.Law.Conduct(&r.view)
	if s.gains.gain != nil {
		junction.Scale(r.table, r.view.Conductance, s.gains.gain[r.first:r.end])
	}
}

func (s *stepper) conduct(of *states) {
	for i := range s.parts {
		s.conductSpan(s.spanOf(&s.parts[i]), of)
	}
}

// updateGains applies new noise or failures to the latest states.
func (s *stepper) updateGains() {
	size := len(s.start.g)
	junction.Gain(s.perLane, s.gains.gain[:size], s.gains.intact[:size], s.gains.log2Noise[:size])
	s.eachTrack(func() { s.conduct(&s.start) })
}

// pathTo returns the stages that take the junctions from the start of the step in hand to a time within it.
func (s *stepper) pathTo(into []stage, at float64) []stage {
	switch {
	case at == 0:
		return into
	case s.Resting && s.bank.Law.AnyStep:
		return append(into, stage{length: at})
	case s.implicit():
		rule := s.stiffRule(at)
		return s.stages(into, rule[:], at, 0)
	}
	return s.stages(into, s.rule(), at, 0)
}

// statesAt returns the states at a time within the step in hand, in scratch space unless that is one of its ends.
func (s *stepper) statesAt(at float64) *states {
	switch at {
	case 0:
		return &s.start
	case s.Length:
		return &s.end
	}
	s.follow(&s.other, at)
	return &s.other
}

// follow sets into to the states at a time within the step in hand.
func (s *stepper) follow(into *states, at float64) {
	s.moveAlong(into, s.pathTo(s.work.correct[:0], at))
}

// moveAlong sets into to the states that the stages make of those at the start of the step in hand.
func (s *stepper) moveAlong(into *states, path []stage) {
	s.work.into, s.work.correct = into, path
	s.eachPart(func(e *engine, p *part) {
		s := e.members[0].stepper
		r := s.spanOf(p)
		s.move(r, s.work.into, &s.start, s.work.correct)
		s.conductSpan(r, s.work.into)
	})
}

// distance is the distance between two states of the junctions. Its Move is in units of each state's scale.
type distance junction.Distance

// compare returns the distance between two states. With conductanceOnly, δ leaves out the change of the states.
func (s *stepper) compare(r span, a, b *states, drop []float64, conductanceOnly bool) (d distance) {
	for k, scale := range s.scales {
		own := junction.Compare(a.x[k][r.first:r.end], b.x[k][r.first:], a.g[r.first:], b.g[r.first:], drop[r.first:],
			scale*indicator(!conductanceOnly))
		d = distance{max(d.Squares, own.Squares), max(d.Weighted, own.Weighted), own.Power, own.Net,
			max(d.Move, scale*own.Move)}
	}
	return d
}

// total adds up, in order, one of the distances that the parts have found.
func (s *stepper) total(which int) (d distance) {
	for i := range s.scratch {
		own := &s.scratch[i].found[which]
		d = distance{d.Squares + own.Squares, d.Weighted + own.Weighted, d.Power + own.Power, d.Net + own.Net,
			max(d.Move, own.Move)}
	}
	return d
}

// byPower returns the root mean square of δ, with each junction weighted by its share of the power.
func (d distance) byPower() float64 {
	if d.Power == 0 {
		return 0
	}
	return math.Sqrt(d.Weighted / d.Power)
}

// overall returns the size of the relative change of the power, to first order, in which opposite changes cancel.
func (d distance) overall() float64 {
	if d.Power == 0 {
		return 0
	}
	return math.Abs(d.Net) / d.Power
}

// norm adds to byPower the plain mean, since a junction that carries little now may carry much later.
func (s *stepper) norm(d distance) float64 {
	share := d.byPower()
	return math.Sqrt(share*share + d.Squares/float64(max(1, len(s.junctions))))
}
