package fit

import (
	"cmp"
	"math"
	"slices"
)

// cut lets at most a number of the leading models go on, and none whose cost is a factor above the leader's.
type cut struct {
	models int
	factor float64
}

// ahead returns the running models that make a cut. One that is still gaining fast needs only its place.
func (r *race) ahead(c cut) []*entrant {
	ranked := r.running()
	slices.SortStableFunc(ranked, r.byScore)
	worst := r.score(ranked[0]) + r.rows*math.Log(c.factor)
	return slices.DeleteFunc(ranked[:min(c.models, len(ranked))], func(e *entrant) bool {
		return r.score(e) > worst && !(e.best().cost < e.earlierCost/2)
	})
}

// aheadOfTheirTwins is like ahead, but counts only the better polarity of each model.
func (r *race) aheadOfTheirTwins(c cut) []*entrant {
	listed := map[string]bool{}
	ahead := slices.DeleteFunc(r.ahead(cut{len(r.entrants), c.factor}), func(e *entrant) bool {
		twin := listed[e.model.Law().Name]
		listed[e.model.Law().Name] = true
		return twin
	})
	return ahead[:min(c.models, len(ahead))]
}

// dropHopeless drops the models that are not ahead, unless their cost is so low that the stage itself may be to blame.
func (r *race) dropHopeless(ahead []*entrant, low float64) {
	exact := r.leader().best().cost < exactCost
	for _, e := range r.running() {
		e.dropped = !slices.Contains(ahead, e) && !(e.best().cost < low && (!exact || e.best().cost < nearlyExact))
	}
}

func (r *race) score(e *entrant) float64 { return r.criterion(e.best().cost, e) }

// criterion is Akaike's information criterion, which suits a choice among models of which none is true. Where only
// noise is left to fit, every free parameter counts, with the correction for few rows (Hurvich and Tsai, Biometrika 76,
// 297, 1989).
func (r *race) criterion(cost float64, e *entrant) float64 {
	k := float64(e.moving())
	if r.onlyNoise {
		k = float64(len(e.free()))
		k *= r.rows / (r.rows - k - 1)
	}
	return r.rows*math.Log(max(cost, exactCost)) + 2*k
}

func (r *race) running() []*entrant {
	return slices.DeleteFunc(slices.Clone(r.entrants), func(e *entrant) bool { return e.dropped })
}

// byScore orders the models, with the exact fits first and as equals.
func (r *race) byScore(a, b *entrant) int {
	if a.best().cost <= exactCost || b.best().cost <= exactCost {
		return cmp.Compare(max(a.best().cost, exactCost), max(b.best().cost, exactCost))
	}
	return cmp.Compare(r.score(a), r.score(b))
}

func (r *race) leader() *entrant { return slices.MinFunc(r.running(), r.byScore) }

// photoFinish holds the models that the cost does not tell apart, since its weight on decades is a matter of taste.
var photoFinish = cut{2, 1.1}

// winner returns the leader, unless a model just behind it has the lower criterion by its relative error alone.
func (r *race) winner() *entrant {
	contenders := r.ahead(photoFinish)
	if len(contenders) == 1 || r.onlyNoise || contenders[0].best().cost < exactCost {
		return contenders[0]
	}
	criterion := func(e *entrant) float64 {
		miss := e.errors(e.targetFor(r.Recordings, e.drive)).RelativeError
		return r.criterion(miss*miss, e)
	}
	return slices.MinFunc(contenders, func(a, b *entrant) int { return cmp.Compare(criterion(a), criterion(b)) })
}

// rank lists the leader, and then the other models as they stand on all rows.
func (r *race) rank(leader *entrant) []Standing {
	ranking := []Standing{{Model: leader.model.Law().Name, Parameters: len(leader.free())}}
	for _, e := range r.entrants {
		if e.model.Law().Name == ranking[0].Model {
			continue
		}
		t := e.targetFor(r.Recordings, e.drive)
		if cost := e.sorted(t, []point{e.best()})[0].cost; !math.IsInf(cost, 1) {
			ranking = append(ranking, Standing{Model: e.model.Law().Name, Parameters: len(e.free()),
				Errors: e.errors(t), Penalised: max(r.criterion(cost, e)-r.score(leader), 0),
				Dropped: e.dropped})
		}
	}
	slices.SortStableFunc(ranking, func(a, b Standing) int { return cmp.Compare(a.Penalised, b.Penalised) })
	listed := map[string]bool{}
	return slices.DeleteFunc(ranking, func(s Standing) bool { // the worse polarity
		twice := listed[s.Model]
		listed[s.Model] = true
		return twice
	})
}
