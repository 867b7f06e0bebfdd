package device

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"example.org/materio/internal/expr"
	"example.org/materio/internal/simd/junction"
)

// integrator advances junctions by substeps, whose lengths each junction chooses for itself.
type integrator struct {
	// The first routine attempts a substep. An explicit law has a second, which tries to take all that is left at once.
	attempts     []*routine
	controller   *routine // nil for an explicit law
	states, held int
	coefficients int
	batches      sync.Pool
}

// The columns of an attempt. Its inputs are the first two, the states, and those that it only reads. Its outputs are
// all four, and the states.
const (
	timeLeft = iota
	stepSize // in: the length to try; out: the length tried
	stepError
	stillBusy // 1 or 0

	attemptInputs, attemptOutputs = stepError, stillBusy + 1
)

// maxAttempts ends a step under error control that does not get through. Smooth laws need a few hundred at most.
// One that still meets NaN after maxAttemptsAtNaN is pressed against the edge of its law's domain.
const maxAttempts, maxAttemptsAtNaN = 20_000, 200

// substeps returns the kinds of substep that the law takes.
func (s *symbols) substeps() []substep {
	if s.explicit != nil {
		return []substep{s.explicitStep(), s.quietStep(s.formula("a - b", s.whole, s.left))}
	}
	step := s.substep(s.heldVoltage(s.rate), s.graph.Constant(defaultTolerance))
	if len(s.x) == 1 {
		step.next[0] = s.landOnJumps(step)
	}
	return []substep{step}
}

// attempt returns the outputs of an attempt at a substep. In them, dt is the length of the whole step.
func (s *symbols) attempt(step substep) []*expr.Node {
	length := s.formula("min(min(a, b), c)", s.left, s.wanted, step.longest)
	accept := func(next, old *expr.Node) *expr.Node {
		return s.formula("if(a < 1, if(b > 0, c, d), d)", step.error, s.left, next, old)
	}
	left := accept(s.formula("if(a, 0, b - c)", step.last, s.left, s.dt), s.left)
	outputs := []*expr.Node{timeLeft: left, stepSize: s.dt, stepError: step.error, stillBusy: s.formula("a > 0", left)}
	for k, x := range s.x {
		outputs = append(outputs, accept(step.next[k], x))
	}
	return expr.Substitute(outputs, []*expr.Node{s.dt, s.whole}, []*expr.Node{length, s.dt})
}

// integrator compiles some kinds of substep, which read the columns held.
func (c *compiler) integrator(steps []substep, held ...*expr.Node) *integrator {
	in := &integrator{states: len(c.x), held: len(held)}
	for _, step := range steps {
		inputs := slices.Concat([]*expr.Node{timeLeft: c.left, stepSize: c.wanted}, c.x, held)
		in.attempts = append(in.attempts, c.routine(inputs, c.attempt(step)))
	}
	if in.coefficients = len(c.coefficients); len(steps) == 1 {
		in.controller = stepControl()
	}
	in.batches.New = func() any { return in.newBatch() }
	return in
}

// stepControl gives the next length to try from the last one and its error, which grows as its cube. The factor is
// a whole power of e^0.1, so that rounding does not move the substeps, and results stay smooth in their inputs.
var stepControl = sync.OnceValue(func() *routine {
	s := expr.NewScope()
	h, e := s.Graph.Variable(), s.Graph.Variable()
	s.Names["h"], s.Names["e"] = h, e
	c := compiler{symbols: &symbols{dt: s.Graph.Variable()}}
	r := c.routine([]*expr.Node{h, e},
		[]*expr.Node{s.Must("h*if(e < 1e9, exp(0.1*floor(min(-2 - 10/3*log(e), 40))), 1e-3)")})
	r.program.Fuse("step control", r.columns)
	return r
})

// batch holds up to a chunk of junctions on their way through a step.
type batch struct {
	*integrator
	columns [][]float64 // an attempt's inputs and outputs; among them are the next two lists
	x, held [][]float64
	table   junction.Table
	size    int

	// Once junctions are gathered, the lists point to these copies, and index says where each came from.
	own      [][]float64
	ownTable junction.Table
	index    []int32
	places   []int32 // room for a list of junctions
}

func (in *integrator) newBatch() *batch {
	inputs := attemptInputs + in.states + in.held
	b := &batch{integrator: in, columns: expr.Columns(inputs + attemptOutputs + in.states),
		ownTable: newTable(expr.Chunk, in.coefficients), places: make([]int32, 0, expr.Chunk)}
	b.x, b.held = b.columns[attemptInputs:][:in.states], b.columns[attemptInputs+in.states:inputs]
	b.own = slices.Clone(b.columns[attemptInputs:inputs])
	b.columns[inputs+timeLeft] = b.columns[timeLeft]
	return b
}

func (b *batch) output(k int) []float64 {
	return b.columns[attemptInputs+b.states+len(b.held)+k][:b.size]
}

// load points the batch at size junctions from first on, at the start of a step.
func (b *batch) load(table junction.Table, x, held [][]float64, first, size int, dt float64) {
	b.table, b.size, b.index = from(table, first), size, b.index[:0]
	for k := range x {
		b.x[k] = x[k][first:]
	}
	for k := range held {
		b.held[k] = held[k][first:]
	}
	expr.Fill(b.columns[timeLeft][:size], dt)
	expr.Fill(b.columns[stepSize][:size], dt)
}

// kind returns which routine makes an attempt, counted from 0. A quiet step is tried ever more seldom.
func (in *integrator) kind(attempt int) int {
	if attempt > 0 && attempt&(attempt-1) == 0 && attempt%3 == 1 { // a power of 4
		return len(in.attempts) - 1
	}
	return 0
}

// try makes an attempt, and returns how many junctions have time left after it.
func (b *batch) try(attempt int, dt float64) (busy int) {
	copy(b.columns[len(b.columns)-b.states:], b.x) // the states change in place
	b.attempts[b.kind(attempt)].run(b.table, dt, b.size, b.columns)
	return int(floats.Sum(b.output(stillBusy)))
}

// control chooses the lengths of the next attempt.
func (b *batch) control() {
	if b.controller != nil {
		b.controller.run(b.table, 0, b.size, [][]float64{b.output(stepSize), b.output(stepError), b.columns[stepSize]})
	}
}

// stalled reports whether junction i will not get through, once so many attempts are made.
func (b *batch) stalled(i, attempts int) bool {
	return b.columns[timeLeft][i] > 0 && (!(b.output(stepSize)[i] > 1e-305) ||
		attempts >= maxAttempts || attempts > maxAttemptsAtNaN && math.IsNaN(b.output(stepError)[i]))
}

// advance takes the states through dt. A junction that cannot get through is given to stalled, while its states still
// hold where it stopped, and they then become NaN.
func (in *integrator) advance(j *Junctions, held [][]float64, dt float64, stalled func(i int)) {
	const patience = 32 // attempts before any junction counts as stalled
	b := in.batches.Get().(*batch)
	for first := 0; first < len(j.State[0]); first += expr.Chunk {
		b.load(j.table, j.State, held, first, min(len(j.State[0])-first, expr.Chunk), dt)
		for attempts := 1; ; attempts++ {
			busy := b.try(attempts-1, dt)
			if busy == 0 {
				break
			}
			for i := 0; attempts > patience && b.controller != nil && i < b.size; i++ {
				if b.stalled(i, attempts) {
					b.abandon(i, j.State, first, stalled)
				}
			}
			// The few junctions that switch should not make all pay for their substeps.
			if 2*busy <= b.size && b.size > Group {
				b.writeBack(j.State, first)
				b.keepBusy()
			}
			b.control()
		}
		b.writeBack(j.State, first)
	}
	in.batches.Put(b)
}

func (b *batch) abandon(i int, states [][]float64, first int, stalled func(i int)) {
	at := first + i
	if len(b.index) > 0 {
		at = first + int(b.index[i])
	}
	for k := range states {
		states[k][at] = b.x[k][i]
	}
	stalled(at)
	for _, x := range b.x {
		x[i] = math.NaN()
	}
	b.columns[timeLeft][i] = 0
}

// writeBack returns the states of junctions that have been gathered.
func (b *batch) writeBack(states [][]float64, first int) {
	for k := 0; k < len(states) && len(b.index) > 0; k++ {
		scatter([][]float64{states[k][first:]}, b.x[k:], b.index)
	}
}

// positive lists the places of a column that are above 0, after those in the given list.
func positive(column []float64, places []int32) []int32 {
	for i, x := range column {
		if x > 0 {
			places = append(places, int32(i))
		}
	}
	return places
}

// keepBusy gathers the junctions whose last attempt left them busy.
func (b *batch) keepBusy() {
	busy := positive(b.output(stillBusy), b.places)
	controls := [][]float64{b.columns[timeLeft], b.columns[stepSize], b.output(stepSize), b.output(stepError)}
	gather(controls, controls, busy)
	b.keep(busy)
	for k := 0; k < len(busy) && len(b.index) > 0; k++ {
		busy[k] = b.index[busy[k]]
	}
	b.index = append(b.index[:0], busy...)
}

// keep gathers the states, held columns and coefficients of some junctions into the batch's own memory.
func (b *batch) keep(places []int32) {
	inputs := b.columns[attemptInputs:][:len(b.own)]
	gather(b.own, inputs, places)
	gatherTable(b.ownTable, b.table, places)
	copy(inputs, b.own)
	b.table, b.size = b.ownTable, len(places)
}
