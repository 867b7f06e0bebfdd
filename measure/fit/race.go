package fit

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"example.org/materio/fault"
	"example.org/materio/material/device"
	"example.org/materio/parallel"
	"example.org/materio/random"
)

const (
	finalists       = 4     // the points of a model that go on to all rows
	searchTolerance = 0.02  // of the simulation
	fineTolerance   = 0.005 // on the fine view, where a search would exploit the errors of a looser one
	thinningCost    = 1e-4  // thinning a recording, or holding a ramp, can cost 1%
	nearlyExact     = 1e-6  // a fit within 0.1% may only need more iterations to be exact
	exactCost       = 1e-10 // a fit that is within 0.001% is as good as any other
)

// race is a fit under way.
type race struct {
	Problem
	ctx       context.Context
	entrants  []*entrant
	rows      float64
	onlyNoise bool // the leader's residuals show no pattern
	rivalled  bool // there are several models

	training []Recording // with gaps for the held-out cycles
	heldOut  [][]float64
	cycles   []*Cycles

	done, total int
}

func newRace(ctx context.Context, p Problem) (*race, error) {
	models, err := p.models()
	if err != nil {
		return nil, err
	}
	r := &race{Problem: p, ctx: ctx, rows: float64(p.rows()), rivalled: len(models) > 1}
	var tooShort error
	for _, model := range models {
		lone := isLone(p.Network, model)
		for _, polarity := range p.polarities(model, lone) {
			e, err := r.newEntrant(model, polarity, lone)
			if err != nil {
				return nil, err
			}
			if free := len(e.free()); int(r.rows) >= 2*free+2 {
				r.entrants = append(r.entrants, e)
			} else if tooShort == nil {
				tooShort = fault.Inputf("the recordings have %d rows, and %d free parameters need %d; "+
					"give more rows, or free fewer parameters", p.rows(), free, 2*free+2)
			}
		}
	}
	if len(r.entrants) == 0 {
		return nil, tooShort
	}
	for _, recording := range p.Recordings {
		cycles, training, heldOut := splitCycles(recording)
		r.cycles, r.training, r.heldOut = append(r.cycles, cycles), append(r.training, training),
			append(r.heldOut, heldOut)
	}
	return r, nil
}

func (r *race) newEntrant(model device.Model, polarity float64, lone bool) (*entrant, error) {
	known, err := mountOf(r.Network)
	if err != nil {
		return nil, err
	}
	s, err := r.newSpace(model, known, polarity, lone)
	if err != nil {
		return nil, err
	}
	if len(s.axes) == 0 {
		return nil, fault.Inputf("no parameter is free; free at least one")
	}
	e := &entrant{space: s, ctx: r.ctx, evaluators: make([]*evaluator, parallel.Threads(r.Threads)),
		random: random.Stream(r.Seed, fmt.Sprint("fit/", model.Law().Name, polarity)), drive: cmp.Or(r.Drive, Held),
		emphasis: asReported}
	e.guess = s.guess(func(key string) bool {
		_, guessed := r.Guess[key]
		return guessed || r.Free != nil || r.Network != nil
	})
	e.withhold(r.Problem)
	if e.bench, err = newBench(r.Network, s.model, s.device(e.guess, e.drive).Mount); err != nil {
		return nil, err
	}
	// More parameters have more local optima. More states cost more, so such a model gets fewer starts among rivals.
	switch e.starts, e.brood = max(8, len(s.free())), max(4, len(s.free())*2/3); {
	case !lone:
		e.starts, e.brood = 8, 2
	case r.rivalled && len(model.Law().States) > 1:
		e.starts, e.brood = 3, 2
	case !r.rivalled:
		e.starts, e.brood = 2*e.starts, 2*e.brood
	}
	if e.starts = cmp.Or(r.Starts, e.starts); e.starts == 1 {
		e.brood, e.settled = 0, true
	}
	return e, nil
}

// A view of the recordings merges the rows whose voltages are within a share of the peak, and ends once it has so many
// rows and has nearly reached the extremes.
type view struct {
	share float64
	rows  int
}

// The views on which the models race. The fine one changes nothing in a recording of a few hundred rows.
var (
	opening = view{0.11, 180}
	coarse  = view{0.11, 2000}
	fine    = view{0.01, 4000}
)

// fineRounds are the rounds of breeding on the fine view. Those after the second need the leader to be still gaining.
var fineRounds = []cut{{3, 10}, {2, 2}, {2, 1.1}, {1, 1}}

func (r *race) run() (*Result, error) {
	const otherStages = 7
	r.total = len(r.entrants) + len(fineRounds) + otherStages + len(r.OtherNetworks)
	r.start(r.viewed(r.Recordings, opening))
	if err := r.failure(); err != nil {
		return nil, err
	}
	if r.lone() {
		r.widen(newTarget(r.viewed(r.Recordings, coarse), closely, searchTolerance))
		r.sharpen(r.viewed(r.Recordings, fine))
	}
	if r.refine(); r.failure() == nil && r.reconsider() {
		r.refine()
	}
	if err := r.failure(); err != nil {
		return nil, err
	}
	return r.conclude()
}

func (p Problem) guessed() bool { return p.Model != nil || p.Free != nil || len(p.Guess) > 0 }

func (r *race) lone() bool { return r.entrants[0].bench.lone() }

func (r *race) advance() {
	if r.done++; r.Progress != nil {
		r.Progress(min(r.done, r.total), r.total)
	}
}

func stimuli(recordings []Recording, drive Drive) (all []stimulus) {
	for _, r := range recordings {
		all = append(all, newStimulus(r, drive))
	}
	return all
}

// viewed returns the stimuli of the search. A network gains nothing from fewer rows.
func (r *race) viewed(recordings []Recording, v view) (all []stimulus) {
	if !r.lone() {
		return stimuli(recordings, cmp.Or(r.Drive, Held))
	}
	for _, recording := range recordings {
		all = append(all, thinned(recording, v.share).opening(v.rows))
	}
	return all
}

// start draws each model's starts, follows ever fewer of them downhill, and lets the leading models breed.
func (r *race) start(thin []stimulus) {
	rough, near := newTarget(thin, roughly, searchTolerance), newTarget(thin, closely, searchTolerance)
	for _, e := range r.entrants {
		e.start(rough, near, r.guessed())
		r.advance()
	}
	for _, e := range r.ahead(cut{10, 100}) {
		e.keep(max(e.starts/3, 3))
		e.earlierCost = e.best().cost
		e.points = e.descended(near, e.points, 6, 0.003)
	}
	for _, e := range r.ahead(cut{6, 8}) {
		e.breed(near)
	}
	r.advance()
}

// widen takes the models from the opening to the rest of the recordings, and gives the leading ones their additions.
func (r *race) widen(t *target) {
	for _, e := range r.entrants {
		before := e.best().cost
		e.points = e.sorted(t, e.points)
		e.earlierCost *= e.best().cost / before
	}
	for _, e := range r.aheadOfTheirTwins(cut{5, 10}) {
		e.extend(r.rows)
		e.settled = e.starts == 1
		e.breed(t)
	}
	r.advance()
}

// sharpen lets the leading models breed on fine rows. Thinned rows find the shape of a loop, but
// misjudge which of two close fits is the better.
func (r *race) sharpen(views []stimulus) {
	r.dropHopeless(r.ahead(cut{5, 30}), thinningCost)
	t := newTarget(views, asReported, fineTolerance)
	for _, e := range r.running() {
		e.keep(3)
		e.points = e.descended(t, e.points, 10, 0.05)
	}
	balanced := balance(r.leader().errors(t))
	t = newTarget(views, balanced, fineTolerance)
	for _, e := range r.entrants {
		e.emphasis = balanced
	}
	for _, e := range r.running() {
		e.points = e.sorted(t, e.points)
		e.earlierCost = e.best().cost
	}
	r.advance()
	for i, round := range fineRounds {
		if leader := r.leader(); i >= 2 && leader.best().cost > 0.97*leader.earlierCost {
			round.models = 0
		}
		for _, e := range r.aheadOfTheirTwins(round) {
			if !e.sharpened {
				e.extend(r.rows)
				e.sharpened, e.settled = true, e.starts == 1
				e.brood = min(e.brood, max(e.starts/2, 9))
			}
			e.breed(t)
		}
		r.onlyNoise = r.leader().leavesNoise(t)
		r.advance()
	}
}

// reconsider gives a full search to the models that might be the true one: the simpler ones if the leader leaves only
// a little noise, and the earlier ones if it is exact. It reports whether any came close.
func (r *race) reconsider() (found bool) {
	leader := r.leader()
	exact := leader.best().cost <= exactCost
	if !r.rivalled || !exact && (leader.best().cost > thinningCost || !r.onlyNoise) {
		return false
	}
	whole := leader.targetFor(r.Recordings, leader.drive)
	near := newTarget(r.viewed(r.Recordings, coarse), closely, searchTolerance)
	for _, e := range r.entrants {
		if exact && e.model.Law().Name == leader.model.Law().Name {
			break
		}
		if !e.dropped || !exact && (len(e.free()) >= len(leader.free()) || len(e.model.Law().States) > 1) {
			continue
		}
		e.points, e.brood = e.sorted(near, e.points), max(e.brood, 6)
		for range 2 {
			e.breed(near)
		}
		e.points = e.descended(whole, e.points[:1], 15, 0.05)
		if e.best().cost < max(4*leader.best().cost, nearlyExact) {
			e.drive, e.dropped, found = leader.drive, false, true
		}
	}
	return found
}

// failure returns an error if no model can be simulated.
func (r *race) failure() error {
	e := r.leader()
	if err := r.ctx.Err(); err != nil || !math.IsInf(e.best().cost, 1) {
		return err
	}
	if _, err := r.Predict(r.ctx, e.device(e.guess, e.drive), r.Recordings[0]); err != nil {
		return err
	}
	return fault.Inputf("model %s gives no finite current from any start; give guesses that suit the voltages",
		e.model.Law().Name)
}
