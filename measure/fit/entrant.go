package fit

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"example.org/materio/internal/expr"
	"example.org/materio/parallel"
)

// maxValues limits the currents that a thread simulates side by side.
const maxValues = 4e6

// entrant is one model, with one polarity, in the race.
type entrant struct {
	*space
	bench      *bench
	ctx        context.Context
	evaluators []*evaluator // for each thread, made when needed
	random     *rand.Rand

	starts, agreeing            int
	brood                       int // how many points start anew in a round
	guess                       point
	points                      []point // by cost
	equals                      []point // those that the latest round found about as good as the best
	earlierCost                 float64 // the best before the latest round
	published                   point   // the best before the additions joined, if they did
	drive                       Drive
	emphasis                    emphasis // of the cost on whole recordings
	sharpened, settled, dropped bool
}

func (e *entrant) best() point { return e.points[0] }

// moving counts the parameters that are free and off their bounds, since only those can follow the noise.
func (e *entrant) moving() (count int) {
	for k, a := range e.axes {
		if !a.atBound(e.best().z[k]) {
			count++
		}
	}
	return count
}

func (e *entrant) evaluator(thread int) *evaluator {
	if e.evaluators[thread] == nil {
		e.evaluators[thread] = newEvaluator(e.ctx, e.space, e.bench)
	}
	return e.evaluators[thread]
}

// inGroups shares points among the threads, in groups that fill the vector lanes without taking much memory.
func (e *entrant) inGroups(t *target, points []point, lanesEach int, work func(*evaluator, []point)) {
	lanes := min(expr.Chunk, maxValues/len(t.measured))
	groups := max((len(points)-1)/max(lanes/lanesEach, 1)+1, min(len(e.evaluators), len(points)))
	parallel.MustFor(context.Background(), len(e.evaluators), groups, func(thread, i int) error {
		if e.ctx.Err() == nil {
			work(e.evaluator(thread), points[i*len(points)/groups:(i+1)*len(points)/groups])
		}
		return nil
	})
}

// sorted returns the points with their costs, the best first.
func (e *entrant) sorted(t *target, points []point) []point {
	e.inGroups(t, points, 1, func(v *evaluator, group []point) { v.residuals(t, group) })
	slices.SortStableFunc(points, byCost)
	return points
}

// descended returns copies of the points after a descent, the best first.
func (e *entrant) descended(t *target, points []point, iterations int, gain float64) []point {
	effort := effort{iterations, gain, e.difference(t)}
	if len(points) == 0 {
		return nil
	}
	points = slices.Clone(points)
	e.inGroups(t, points, 1+len(e.free()), func(v *evaluator, group []point) { v.descend(t, group, effort) })
	slices.SortStableFunc(points, byCost)
	return points
}

// difference returns a step for finite differences that stands clear of the simulation's own error. A network's steps
// change with every parameter, and a lone device's only rarely.
func (e *entrant) difference(t *target) float64 {
	if !e.bench.lone() && e.bench.design.Adaptive() {
		return 1e-3
	}
	return min(max(t.tolerance/100, 1e-6), 1e-4)
}

// start draws the starts, and takes them some way downhill.
func (e *entrant) start(rough, near *target, guessed bool) {
	// Where the ranges follow the data, choosier starts all lead to the same few optima.
	draws, iterations := 4*max(e.starts, 8), 2
	if !e.scaled {
		draws, iterations = 12*e.starts, 8
	}
	e.draw(rough, draws, guessed)
	e.points = e.descended(rough, e.points, iterations, 0.01)
	e.points = e.descended(near, e.points, 6, 0.003)
	e.earlierCost = e.best().cost
}

// draw sets the starts: the best of many random points, and the guess if that means anything. Ranges that do not follow
// the data are wide, so most of their points lie near the guess.
func (e *entrant) draw(t *target, draws int, guessed bool) {
	pool := make([]point, draws)
	for i := range pool {
		pool[i].z = slices.Clone(e.guess.z)
		width := 0.03 + 0.2*float64(i)/float64(len(pool))
		for k, a := range e.axes {
			z := e.random.Float64()
			if !e.scaled && i%4 != 0 || guessed && i%8 == 0 {
				z = e.guess.z[k] + width*e.random.NormFloat64()
			}
			if !a.seen {
				pool[i].z[k] = a.clamp(z)
			}
		}
	}
	if e.points = e.sorted(t, pool)[:e.starts]; guessed {
		e.points[e.starts-1] = e.guess
	}
}

// keep cuts the points to the best few that differ from each other.
func (e *entrant) keep(count int) {
	var kept []point
	for _, p := range e.points {
		twin := func(q point) bool { return p.cost < q.cost*1.002 }
		if len(kept) == 0 || len(kept) < count && !math.IsInf(p.cost, 1) && !slices.ContainsFunc(kept, twin) {
			kept = append(kept, p)
		}
	}
	e.points = kept
}
