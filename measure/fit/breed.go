package fit

import (
	"math"
	"slices"

	"example.org/materio/internal/simd/dense"
)

// offspring returns new starts near the best points. Most have a few coordinates drawn afresh, or taken from another
// point, which frees parameters that have drifted to where they have no effect. On a coarse view, some are
// wholly new.
func (e *entrant) offspring(t *target, count int) (children []point) {
	const draws, changed = 4, 0.3
	pool := make([]point, count*draws)
	for i := range pool {
		parent, other := e.points[i/draws%min(len(e.points), 3)], e.points[e.random.IntN(len(e.points))]
		pool[i] = point{z: slices.Clone(parent.z)}
		for k, a := range e.axes {
			z := parent.z[k] + 0.04*e.random.NormFloat64()
			if chance := e.random.Float64(); chance < changed || i/draws%3 == 2 && !t.floored {
				z = e.random.Float64()
			} else if chance < 1.5*changed {
				z = other.z[k]
			}
			if !a.seen {
				pool[i].z[k] = a.clamp(z)
			}
		}
	}
	e.inGroups(t, pool, 1, func(v *evaluator, group []point) { v.residuals(t, group) })
	for siblings := range slices.Chunk(pool, draws) {
		children = append(children, slices.MinFunc(siblings, byCost))
	}
	return children
}

// breed starts new points near the best ones. A model is settled, and breeds no more, once all of them lead back there.
func (e *entrant) breed(t *target) {
	if e.settled || e.best().cost < exactCost {
		return
	}
	e.keep(finalists)
	e.earlierCost = e.best().cost
	var children []point
	if t.floored { // the fine view, where a wholly new start seldom catches up
		children = e.revived(t, e.brood/3)
	}
	children = e.descended(t, append(children, e.offspring(t, e.brood-len(children))...), 5, 0.003)
	e.points = e.descended(t, append(e.points, children[:(len(children)+1)/2]...), 8, 0.003)
	agreeing := 0
	for _, p := range e.points {
		if p.cost <= 1.02*e.best().cost+exactCost {
			agreeing++
		}
	}
	e.agreeing, e.equals = max(e.agreeing, agreeing), slices.Clone(e.points[1:max(min(agreeing, finalists+1), 1)])
	e.settled = !e.bench.lone() || agreeing == len(e.points) && e.best().cost > 0.98*e.earlierCost
}

// revived returns starts that differ from the best point only in its idle parameters, such as those of a reset that
// never happens. They are the draws whose change of the current best lines up with what is missed, whatever its size:
// the draws of least cost would merely leave those parameters idle.
func (e *entrant) revived(t *target, count int) []point {
	const step, idle, draws, changed = 0.05, 0.01, 95, 0.7
	if count == 0 || draws*len(t.measured) > maxValues {
		return nil
	}
	best, evaluator, free := e.best(), e.evaluator(0), e.free()
	probes := e.appendProbes(nil, best, step, true)
	evaluator.residuals(t, probes)
	pool := make([]point, 1+draws)
	for i := range pool {
		pool[i].z = slices.Clone(best.z)
		for j, k := range free {
			if i > 0 && min(probes[1+2*j].cost, probes[2+2*j].cost) < (1+idle)*probes[0].cost && !e.axes[k].seen &&
				e.random.Float64() < changed {
				pool[i].z[k] = e.axes[k].clamp(e.random.Float64())
			}
		}
	}
	all := evaluator.residuals(t, pool)
	if all[0] == nil {
		return nil
	}
	for i := 1; i < len(pool); i++ {
		if change := all[i]; change != nil {
			dense.AddScaled(change, -1, all[0])
			pool[i].cost = dense.Dot(change, all[0]) / math.Sqrt(dense.Dot(change, change)+1e-3*pool[0].cost)
		}
	}
	slices.SortStableFunc(pool[1:], byCost)
	return pool[1:][:min(count, draws)]
}
