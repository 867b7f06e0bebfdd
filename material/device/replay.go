package device

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.org/materio/internal/expr"
	"example.org/materio/internal/simd/junction"
)

// replay takes the derivatives back through a step of several substeps. It makes the attempts again, keeps their
// inputs, and then goes through them in reverse. Their lengths are differentiated too, so the result is exact.
type replay struct {
	*batch
	// waiting lists the junctions that need it in this step, by about the logarithm of their substeps.
	waiting   [16][]int32
	backTable junction.Table // their coefficients for the way back
	tape      []float64      // for each attempt, its inputs that change, and the length that it tried
	// by holds the derivatives by the time left, the length, the states, the parameters and the voltage.
	by, arguments [][]float64
}

// A replay takes few and like junctions at once, since all of them make as many attempts as the slowest. Its tape is
// limited to about a gigabyte, beyond which their derivatives are NaN.
const replayJunctions, maxTape = 2 * Group, 1 << 27

// pullAttempt compiles the way back through an attempt. Its inputs are the attempt's, and then [replay.by], which it
// updates. There the derivative by the length tried becomes that by the length wanted.
func (c *compiler) pullAttempt(step substep, parameters []*expr.Node) *routine {
	outputs, carried := c.attempt(step), slices.Concat([]*expr.Node{timeLeft: c.left, stepSize: c.wanted}, c.x)
	by, n := c.variables(len(carried)+len(parameters)+1), len(carried)
	back := expr.Pull(slices.Concat(outputs[:attemptInputs], outputs[attemptOutputs:]), by[:n],
		slices.Concat(carried, parameters, []*expr.Node{c.voltage}))
	return c.routine(slices.Concat(carried, []*expr.Node{c.voltage}, by),
		append(back[:n:n], c.sums(by[n:], back[n:])...))
}

// postpone notes the junctions of a chunk that need several substeps.
func (p *Pullback) postpone(first, size int) {
	if p.replay == nil {
		_, coefficients := p.coefficients.Size()
		p.replay = &replay{batch: p.Law.description.compiled.substeps.newBatch(),
			backTable: newTable(replayJunctions, coefficients),
			by:        arrays(attemptInputs+len(p.State)+len(p.ByParameter)+1, replayJunctions)}
	}
	for _, i := range positive(p.unfinished[:size], p.replay.places) {
		_, doublings := math.Frexp(p.unfinished[i])
		list := &p.replay.waiting[min(doublings/2, len(p.replay.waiting)-1)]
		*list = append(*list, int32(first)+i)
	}
}

// pullSubsteps finishes [Pullback.PullStep] for the junctions that were postponed.
func (p *Pullback) pullSubsteps(dt float64, byVoltage []float64) (byDt float64) {
	r := p.replay
	for k := range r.waiting[1:] {
		r.waiting[0], r.waiting[1+k] = append(r.waiting[0], r.waiting[1+k]...), r.waiting[1+k][:0]
	}
	sums := slices.Concat(p.ByState, p.ByParameter, [][]float64{byVoltage})
	for places := range slices.Chunk(r.waiting[0], replayJunctions) {
		r.load(p.table, p.State, [][]float64{p.Voltage}, 0, len(places), dt)
		r.keep(places)
		gatherTable(r.backTable, p.ownTable, places)
		clear(r.by[timeLeft])
		clear(r.by[stepSize])
		gather(r.by[attemptInputs:], sums, places)
		if attempts, whole := r.record(dt); whole {
			byDt += r.pull(p.attempts, attempts, dt)
		} else {
			byDt = math.NaN()
		}
		scatter(sums, r.by[attemptInputs:], places)
	}
	r.waiting[0] = r.waiting[0][:0]
	return byDt
}

// record makes the attempts, and returns their number and whether they finished the step.
func (r *replay) record(dt float64) (attempts int, whole bool) {
	r.tape = r.tape[:0]
	for ; len(r.tape) < maxTape && (attempts < maxAttempts || r.controller == nil); r.control() {
		for _, column := range r.columns[:attemptInputs+r.states] {
			r.tape = append(r.tape, column[:replayJunctions]...)
		}
		busy := r.try(attempts, dt)
		if r.tape, attempts = append(r.tape, r.output(stepSize)[:replayJunctions]...), attempts+1; busy == 0 {
			return attempts, true
		}
	}
	return attempts, false
}

// pull goes back through the attempts, and returns the derivative by dt. That is the time left at first, and the first
// length wanted.
func (r *replay) pull(routines []*routine, attempts int, dt float64) (byDt float64) {
	carried, bySize := attemptInputs+r.states, r.by[stepSize][:r.size]
	recorded := func(attempt, k int) []float64 {
		return r.tape[(attempt*(carried+1)+k)*replayJunctions:][:replayJunctions]
	}
	for attempt := attempts - 1; attempt >= 0; attempt-- {
		if r.kind(attempt) > 0 && attempt < attempts-1 &&
			slices.Equal(recorded(attempt, timeLeft), recorded(attempt+1, timeLeft)) {
			continue // a quiet step that no junction took
		}
		r.arguments = r.arguments[:0]
		for k := range carried {
			r.arguments = append(r.arguments, recorded(attempt, k))
		}
		r.arguments = append(append(append(r.arguments, r.held[0]), r.by...), r.by...)
		routines[r.kind(attempt)].run(r.backTable, dt, r.size, r.arguments)
		if attempt == 0 {
			break
		}
		// Error control wants a multiple of the length last tried. Without it, the length wanted stays dt.
		wanted, tried := recorded(attempt, stepSize), recorded(attempt-1, carried)
		for i, x := range bySize {
			if bySize[i] = 0; r.controller == nil {
				byDt += x
			} else if x != 0 {
				bySize[i] = x * (wanted[i] / tried[i])
			}
		}
	}
	return byDt + floats.Sum(r.by[timeLeft][:r.size]) + floats.Sum(bySize)
}
