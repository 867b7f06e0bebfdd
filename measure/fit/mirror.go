package fit

import (
	"math"
	"slices"
	"strings"
)

// Some models give the same current with the other polarity if on and off change places. This file picks the reading in
// which the on state conducts more, so that the polarity says which voltage sets.

var mirroredKeys = strings.NewReplacer("_on", "_off", "_off", "_on", "_set", "_reset", "_reset", "_set", "_p", "_n",
	"_n", "_p")

// unswap hands the fit of a model whose on state conducts less to its twin, unless that fits clearly worse.
func (r *race) unswap(e *entrant) {
	name := e.model.Law().Name
	i := slices.IndexFunc(r.entrants, func(twin *entrant) bool { return twin != e && twin.model.Law().Name == name })
	if i < 0 || name != "dynamic-memdiode" && name != "yakopcic" || r.namesOwnKey(e) ||
		r.stateCurrent(e, 1) >= r.stateCurrent(e, 0) {
		return
	}
	twin, before := r.entrants[i], *r.entrants[i]
	axes := slices.Clone(twin.axes)
	copy(twin.axes, e.axes)
	t := e.targetFor(r.Recordings, e.drive)
	twin.points = twin.descended(t, []point{twin.mirror(e, e.best())}, 30, min(3e-4, 0.1/r.rows))
	if r.clearlyBetter(t, e, twin) {
		*twin = before
		copy(twin.axes, axes)
		return
	}
	twin.equals, twin.published = nil, point{}
	for _, rival := range e.rivals() {
		twin.equals = append(twin.equals, twin.mirror(e, rival))
	}
	if e.published.z != nil {
		twin.published = twin.mirror(e, e.published)
	}
	twin.drive, twin.emphasis, twin.agreeing, twin.earlierCost = e.drive, e.emphasis, e.agreeing, e.earlierCost
	twin.dropped, e.dropped = false, true
}

// clearlyBetter reports whether e gains more on its twin than one parameter gains on noise one time in twenty. Noise is
// larger in some rows, so where only noise is left, the gain is also compared with its scatter from row to row.
func (r *race) clearlyBetter(t *target, e, twin *entrant) bool {
	const chance = 4
	if r.rows*math.Log(twin.best().cost/max(e.best().cost, exactCost)) < chance {
		return false
	}
	own, other := e.evaluator(0).residuals(t, e.points[:1])[0], twin.evaluator(0).residuals(t, twin.points[:1])[0]
	if !r.onlyNoise || own == nil || other == nil {
		return true
	}
	var gain, squares float64
	for i := range own {
		inRow := other[i]*other[i] - own[i]*own[i]
		gain, squares = gain+inRow, squares+inRow*inRow
	}
	return 4*gain*gain > chance*squares
}

// namesOwnKey reports whether the problem says anything of the model's parameters, which then keep their meaning.
func (r *race) namesOwnKey(e *entrant) bool {
	for _, keys := range r.namedKeys() {
		if slices.ContainsFunc(keys, func(key string) bool { return indexOf(e.fields[:e.own], key) >= 0 }) {
			return true
		}
	}
	return false
}

// stateCurrent returns the sum of the currents' sizes at half the peak voltage of either sign, in the state x.
func (r *race) stateCurrent(e *entrant, x float64) (sum float64) {
	d := Device{Model: e.device(e.best(), Held).Model, Drive: Held}
	e.fields[indexOf(e.fields, "x0")].Set(d.Model, x)
	for _, share := range []float64{0.5, -0.5} {
		probe := Recording{Time: []float64{0, r.Recordings[0].intervals()[0]}, Current: []float64{1, 1},
			Voltage: []float64{share * peak(r.Recordings[0].Voltage), 0}}
		if curve, err := (Problem{}).Predict(r.ctx, d, probe); err == nil {
			sum += math.Abs(curve.Model[0])
		}
	}
	return sum
}

// mirror returns the point that gives the same current as a point of the twin, as far as the ranges allow.
func (e *entrant) mirror(twin *entrant, at point) point {
	values, s := twin.valuesAt(at), *e.space
	s.fields, s.axes = slices.Clone(s.fields), slices.Clone(s.axes)
	for i := range s.fields[:s.own] {
		switch field := &s.fields[i]; field.Key {
		case "x0", "x_rest", "beta":
			field.Value = 1 - values[i]
		case "gamma": // it shapes only the reset
			field.Value = 0
		default:
			field.Value = values[indexOf(s.fields, mirroredKeys.Replace(field.Key))]
		}
	}
	mirrored := s.guess(func(string) bool { return false })
	for k, a := range s.axes {
		if a.field >= s.own {
			mirrored.z[k] = at.z[k]
		}
	}
	return mirrored
}
