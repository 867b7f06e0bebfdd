package fit

import (
	"math"
	"slices"
)

// This file decides on the parts that a device may lack: the circuit's, and the additions to a published model.

// absentValue returns the value at which an addition leaves a compact model as it was published, or else NaN.
func absentValue(key string) float64 {
	switch key {
	case "leak", "relaxation", "x_rest", CurrentOffset:
		return 0
	case "steepness_p", "steepness_n":
		return 1
	}
	return math.NaN()
}

// withhold keeps the additions that nobody has asked for out of the search, which they would slow and mislead.
func (e *entrant) withhold(p Problem) {
	for k := range e.axes {
		a := &e.axes[k]
		field := e.fields[a.field]
		_, guessed := p.Guess[field.Key]
		_, bounded := p.Bounds[field.Key]
		switch {
		case p.Model != nil || p.Free != nil || guessed || bounded:
		case field.Value == absentValue(field.Key):
			a.withheld, a.absentZ = [2]float64{a.minZ, a.maxZ}, e.guess.z[k]
			a.lock()
		case field.Key == "gamma": // a trace of it that only fits noise would seem to tell tau0 from the thresholds
			a.optional = true
		}
	}
}

func (e *entrant) additions() (axes []int) {
	for k, a := range e.axes {
		if a.withheld[0] < a.withheld[1] {
			axes = append(axes, k)
		}
	}
	return axes
}

// extend frees the additions, if there is something left to fit and there are rows enough.
func (e *entrant) extend(rows float64) {
	if e.published.z != nil || e.best().cost < exactCost || rows < float64(4*len(e.axes)) {
		return
	}
	for _, k := range e.additions() {
		a := &e.axes[k]
		e.published, a.minZ, a.maxZ = e.best(), a.withheld[0], a.withheld[1]
	}
}

// simplify removes the parts that do not earn their penalty. That is Akaike's; but if only noise is left, a part is
// either there or not, so it is the stricter Bayesian one.
func (r *race) simplify(e *entrant) {
	t, penalty := e.targetFor(r.Recordings, e.drive), 2.0
	if r.onlyNoise {
		penalty = math.Log(r.rows)
	}
	allowed := func(parts int) float64 {
		return max(e.best().cost, exactCost) * math.Exp(penalty*float64(parts)/r.rows)
	}
	additions := slices.DeleteFunc(e.additions(), func(k int) bool { return e.axes[k].optional || e.axes[k].locked() })
	if len(additions) > 0 {
		e.remove(t, additions, allowed(len(additions)), e.published)
		for _, k := range additions { // one that has next to no effect goes without a search
			without := e.sorted(t, []point{e.best().moved(k, e.axes[k].absentZ)})
			if !e.axes[k].locked() && without[0].cost <= allowed(1) {
				e.remove(t, []int{k}, allowed(1))
			}
		}
	}
	for k, a := range e.axes {
		if a.optional && !a.locked() {
			e.remove(t, []int{k}, allowed(1))
		}
	}
}

// remove makes some axes absent, if a descent without them, from the best point or another, comes within a cost.
func (e *entrant) remove(t *target, axes []int, allowed float64, others ...point) {
	before := slices.Clone(e.axes)
	without := func(points []point) []point {
		for i := range points {
			for _, k := range axes {
				points[i] = points[i].moved(k, e.axes[k].absentZ)
			}
		}
		return points
	}
	for _, k := range axes {
		e.axes[k].lock()
	}
	if len(e.free()) > 0 {
		simpler := e.descended(t, without(append(others, e.best())), 3, 1e-3)[:1]
		if e.best().cost < exactCost { // it has a long way to go
			simpler = e.descended(t, simpler, 100, 0.03)
		} else if simpler[0].cost < 1.5*allowed {
			simpler = e.descended(t, simpler, 12, 1e-3)
		}
		if simpler[0].cost <= allowed {
			e.points = append(simpler, without(e.points[1:])...)
			return
		}
	}
	copy(e.axes, before)
}
