package fit

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.org/materio/internal/simd/dense"
)

// effort limits a descent. It ends early once two iterations in a row lower the cost by less than the share gain.
type effort struct {
	iterations int
	gain       float64
	difference float64 // the step of the finite differences
}

// descend lowers the cost of each point by Levenberg–Marquardt iterations. The points share the vector lanes, and
// nothing else.
func (e *evaluator) descend(t *target, points []point, effort effort) {
	const firstDamping, leastDamping, rounding = 3, 1e-6, 1e-20
	stalls, active := make([]int, len(points)), make([]int, len(points))
	for i := range points {
		active[i] = i
		if points[i].damping == 0 {
			points[i].damping = firstDamping
		}
	}
	var probes, trials []point
	for iteration := 0; iteration < effort.iterations && len(active) > 0 && e.ctx.Err() == nil; iteration++ {
		probes, trials = probes[:0], trials[:0]
		for _, i := range active {
			probes = e.appendProbes(probes, points[i], effort.difference, false)
		}
		all, width := e.residuals(t, probes), len(probes)/len(active)
		for k, i := range active {
			if points[i].cost = probes[k*width].cost; k == len(e.tangents) {
				e.tangents = append(e.tangents, &tangent{space: e.space})
			}
			residual, columns := e.differences(probes[k*width:][:width], all[k*width:][:width])
			trials = e.tangents[k].appendTrials(trials, points[i], residual, columns)
		}
		straight := e.residualsBeside(t, trials, len(probes))
		if e.lone { // a network's trials cost too much to be taken twice
			e.bend(t, trials, straight)
		}
		for k, i := range active {
			at, next := &points[i], slices.MinFunc(trials[k*dampings:][:dampings], byCost)
			if stalls[i]++; next.cost < at.cost*(1-effort.gain) {
				stalls[i] = 0
			}
			if next.cost < at.cost {
				*at = next
				at.damping = max(at.damping, leastDamping)
			} else {
				at.damping *= 400
			}
		}
		active = slices.DeleteFunc(active, func(i int) bool {
			return stalls[i] >= 2 || points[i].cost < rounding || math.IsInf(points[i].cost, 1)
		})
	}
	for i := range points {
		points[i].damping = min(points[i].damping, firstDamping)
	}
}

// bend replaces each trial by its correction for the valley's curvature, if that is better.
func (e *evaluator) bend(t *target, trials []point, residuals [][]float64) {
	bent := make([]point, len(trials))
	for j, trial := range trials {
		bent[j] = e.tangents[j/dampings].bent(j%dampings, trial, residuals[j])
	}
	e.residuals(t, bent)
	for j, trial := range bent {
		if trial.cost < trials[j].cost {
			trials[j] = trial
		}
	}
}

func byCost(a, b point) int { return cmp.Compare(a.cost, b.cost) }

// appendProbes appends a point, and its neighbours along each free axis: on both sides if central, and else on one.
func (s *space) appendProbes(probes []point, at point, step float64, central bool) []point {
	probes = append(probes, at)
	for _, k := range s.free() {
		ahead, behind := s.axes[k].clamp(at.z[k]+step), s.axes[k].clamp(at.z[k]-step)
		if central || ahead-at.z[k] > step/2 {
			probes = append(probes, at.moved(k, ahead))
		}
		if central || ahead-at.z[k] <= step/2 {
			probes = append(probes, at.moved(k, behind))
		}
	}
	return probes
}

// differences turns the residuals of one point's probes into the residual and its derivative along each free axis. They
// are nil if the point cannot be simulated.
func (s *space) differences(probes []point, all [][]float64) (residual []float64, columns [][]float64) {
	if all[0] == nil {
		return nil, nil
	}
	free := s.free()
	for j, k := range free {
		to, from := 1+j, 0
		if len(probes) > 1+len(free) {
			to, from = 1+2*j, 2+2*j
		}
		if all[from] == nil {
			from = 0
		}
		if all[to] == nil {
			to, from = from, 0
		}
		column, distance := all[to], probes[to].z[k]-probes[from].z[k]
		if distance == 0 {
			column = make([]float64, len(column))
		} else {
			dense.AddScaled(column, -1, all[from])
			floats.Scale(1/distance, column)
		}
		columns = append(columns, column)
	}
	return all[0], columns
}

// probe searches one coordinate at a time. It finds what derivatives cannot, such as the threshold of a jump.
func (e *evaluator) probe(t *target, at point) point {
	for length := 0.2; length > 2e-4; length /= 2 {
		probes := e.appendProbes(nil, at, length, true)
		e.residuals(t, probes)
		at = slices.MinFunc(probes, byCost)
	}
	return at
}
