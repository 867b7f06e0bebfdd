package fit

import (
	"math"
	"slices"
)

// targetFor returns the cost on whole recordings, simulated well within the error that a model has reached.
func (e *entrant) targetFor(recordings []Recording, drive Drive) *target {
	return newTarget(stimuli(recordings, drive), e.emphasis, min(max(math.Sqrt(e.best().cost)/10, 1e-7), 2e-3))
}

// refine takes the best points of the models that are not hopeless to all rows.
func (r *race) refine() {
	stage := func(points, iterations int) {
		for _, e := range r.running() {
			e.keep(points)
			e.earlierCost = e.best().cost
			e.points = e.descended(e.targetFor(r.Recordings, e.drive), e.points, iterations, 1e-3)
		}
		leader := r.leader()
		r.onlyNoise = leader.leavesNoise(leader.targetFor(r.Recordings, leader.drive))
		r.advance()
	}
	r.dropHopeless(r.aheadOfTheirTwins(cut{3, 1.6}), thinningCost)
	stage(3, 5)
	r.dropHopeless(r.ahead(cut{2, 1.2}), thinningCost)
	for _, e := range r.running() {
		r.chooseDrive(e)
	}
	stage(2, 12)
	r.dropHopeless(r.ahead(photoFinish), nearlyExact)
	for _, e := range r.running() {
		for range 4 { // a fit that keeps gaining is followed with a finer simulation
			before := e.best().cost
			if r.polish(e, e.targetFor(r.Recordings, e.drive)); !(e.best().cost < before/4) {
				break
			}
		}
	}
	r.unturn()
	for _, e := range r.ahead(photoFinish) {
		r.unswap(e)
	}
	for _, e := range r.ahead(photoFinish) {
		r.simplify(e)
	}
	r.advance()
}

// unturn lets the given polarity start from an exact fit of the other, since data that fit both give no reason to turn
// the device round.
func (r *race) unturn() {
	turned := r.leader()
	e := r.entrants[max(slices.Index(r.entrants, turned)-1, 0)]
	if e == turned || e.model.Law().Name != turned.model.Law().Name || turned.best().cost > exactCost {
		return
	}
	all := stimuli(r.Recordings, turned.drive)
	start := e.descended(newTarget(all, roughly, searchTolerance), []point{{z: turned.best().z}}, 30, 0.01)
	if start = e.descended(newTarget(all, closely, 1e-4), start, 40, 0.01); start[0].cost < exactCost {
		e.points, e.drive, e.dropped = start, turned.drive, false
	}
}

// chooseDrive ramps the voltage between rows if that fits clearly better than holding it.
func (r *race) chooseDrive(e *entrant) {
	if r.Drive != "" || e.drive == Ramped || e.best().cost < exactCost || !e.bench.lone() &&
		!e.bench.design.Adaptive() ||
		e.bench.lone() && !slices.ContainsFunc(r.Recordings, Recording.smooth) {
		return
	}
	ramped, t := e.points[:1], e.targetFor(r.Recordings, Ramped)
	for before := math.Inf(1); ; before = ramped[0].cost { // for as long as it gains fast enough to catch up
		if ramped = e.descended(t, ramped, 2, 0.01); ramped[0].cost < 0.9*e.best().cost {
			break
		} else if !(ramped[0].cost < 0.8*before) || math.IsInf(before, 1) && e.best().cost > 0.02*0.02 {
			return
		}
	}
	if held := e.descended(e.targetFor(r.Recordings, Held), e.points[:1], 8, 0.01); held[0].cost < ramped[0].cost {
		e.points[0] = held[0]
		if ramped = e.descended(t, ramped, 8, 0.01); ramped[0].cost > 0.9*held[0].cost {
			return
		}
	}
	e.drive, e.points = Ramped, ramped
}

// polish takes the best point to its optimum.
func (r *race) polish(e *entrant, t *target) {
	e.points[0] = e.descended(t, e.points[:1], 30, min(3e-4, 0.1/r.rows))[0]
	if e.model.Law().Jumps {
		e.points[0] = e.descended(t, []point{e.evaluator(0).probe(t, e.best())}, 30, 3e-4)[0]
	}
}
