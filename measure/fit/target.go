package fit

import (
	"context"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"example.org/materio/internal/expr"
	"example.org/materio/internal/simd/dense"
	"example.org/materio/material/device"
)

// target is what a search minimises: the sum of the squared residuals of some stimuli. Its arrays hold the rows of all
// of them. A row's residual has the size
//
//	√(weight²·(model − measured)² + logWeight²·(squash(model/knee) − squash(measured/knee))²)
//
// The second part is logarithmic above the knee, so it sees small currents, and tames guesses that are decades off. In
// a floored target squash(y) is ln max(|y|, 1), as in [Errors]. Otherwise it is asinh y, which has a slope everywhere.
type target struct {
	stimuli                                        []stimulus
	measured, weight, logWeight, perKnee, squashed []float64
	tolerance                                      float64 // of the simulation
	floored                                        bool
}

// emphasis makes a cost (linear·relative error)² + (decade·error in decades)², averaged over the recordings.
type emphasis struct {
	linear, decade, knee float64
	floored              bool
}

// decadeWeight makes 0.1 decade cost as much as a relative error of 1%.
const decadeWeight = 0.1

var (
	roughly    = emphasis{0, 1, 0.03, false}
	closely    = emphasis{1, decadeWeight, LogFloor, false}
	asReported = emphasis{1, decadeWeight, LogFloor, true}
)

// balance returns an emphasis under which a fit with these errors would trade 1% of its relative error for about 11% of
// its error in decades. With a fixed weight, one figure or the other would count for nothing on many devices.
func balance(e Errors) emphasis {
	const share, minWeight, maxWeight = 0.3, 0.05, 0.15
	balanced := asReported
	if e.LogError > 0 {
		balanced.decade = min(max(share*e.RelativeError/e.LogError, minWeight), maxWeight)
	}
	return balanced
}

func newTarget(stimuli []stimulus, e emphasis, tolerance float64) *target {
	t := &target{stimuli: stimuli, tolerance: tolerance, floored: e.floored}
	for _, s := range stimuli {
		count := s.count
		if count == nil {
			count = slices.Repeat([]float64{1}, len(s.Current))
		}
		var rows, squares float64
		for i, current := range s.Current {
			if !math.IsNaN(current) {
				rows, squares = rows+count[i], squares+count[i]*current*current
			}
		}
		perKnee := 1 / (e.knee * peak(s.Current))
		for i, current := range s.Current {
			share := count[i] / float64(len(stimuli))
			if math.IsNaN(current) {
				current, share = 0, 0
			}
			t.measured, t.perKnee = append(t.measured, current), append(t.perKnee, perKnee)
			if e.floored {
				t.squashed = append(t.squashed, math.Log(max(math.Abs(current*perKnee), 1)))
			} else {
				t.squashed = append(t.squashed, math.Asinh(current*perKnee))
			}
			t.weight = append(t.weight, e.linear*math.Sqrt(share/squares))
			t.logWeight = append(t.logWeight, e.decade/math.Ln10*math.Sqrt(share/rows))
		}
	}
	for _, column := range []*[]float64{&t.measured, &t.weight, &t.logWeight, &t.perKnee, &t.squashed} {
		*column = slices.Grow(*column, device.Group)
	}
	return t
}

var (
	smoothProgram  = sync.OnceValue(func() *expr.Program { return missProgram("sign(model)*log(y + sqrt(y*y + 1))") })
	flooredProgram = sync.OnceValue(func() *expr.Program { return missProgram("log(max(y, 1))") })
)

// missProgram gives the residuals from the model's current and a target's arrays.
func missProgram(squashed string) *expr.Program {
	v := expr.NewScope()
	var inputs []*expr.Node
	for _, name := range []string{"model", "measured", "weight", "logWeight", "perKnee", "squashed"} {
		v.Names[name] = v.Graph.Variable()
		inputs = append(inputs, v.Names[name])
	}
	v.Let("y", "abs(model*perKnee)")
	v.Let("a", "weight*(model - measured)")
	v.Let("b", "logWeight*("+squashed+" - squashed)")
	v.Let("r", "sqrt(a*a + b*b)")
	return expr.Compile(inputs, expr.Lower(v.Must("if(model < measured, -r, r)")))
}

// point is a position in a space. Its cost is +Inf if it cannot be simulated.
type point struct {
	z       []float64
	cost    float64
	damping float64 // where its descent has got to; 0 at first
}

func (p point) moved(k int, to float64) point {
	p.z = slices.Clone(p.z)
	p.z[k] = to
	return p
}

// evaluator computes residuals in one space, on one goroutine.
type evaluator struct {
	*space
	ctx                       context.Context
	lone                      bool
	play                      player
	toValues, smooth, floored *expr.Machine
	scratch                   device.Model
	currents, rows            [][]float64 // for each lane: its currents, which become its residuals, and its values
	tangents                  []*tangent
}

func newEvaluator(ctx context.Context, s *space, b *bench) *evaluator {
	e := &evaluator{space: s, ctx: ctx, lone: b.lone(), play: b.newPlayer(), scratch: device.Clone(s.model),
		toValues: s.values.NewMachine(), smooth: smoothProgram().NewMachine(), floored: flooredProgram().NewMachine()}
	for _, columns := range [][][]float64{e.toValues.Inputs, e.toValues.Outputs} {
		copy(columns, expr.Columns(len(columns)))
	}
	return e
}

// setValues fills the rows with the values at the points.
func (e *evaluator) setValues(points []point) {
	for first := 0; first < len(points); first += expr.Chunk {
		chunk := points[first:min(first+expr.Chunk, len(points))]
		for i, p := range chunk {
			for k, z := range p.z {
				e.toValues.Inputs[k][i] = z
			}
		}
		e.toValues.Run(len(chunk))
		for i := range chunk {
			if first+i == len(e.rows) {
				e.rows = append(e.rows, make([]float64, len(e.fields)))
			}
			for k, column := range e.toValues.Outputs {
				e.rows[first+i][k] = column[i]
			}
		}
	}
}

// simulate returns the currents at each point, or nil if its values contradict each other. It overwrites those
// of earlier calls, but for as many as are kept.
func (e *evaluator) simulate(t *target, points []point, kept int) [][]float64 {
	e.setValues(points)
	e.currents = append(e.currents, make([][]float64, max(kept+len(points)-len(e.currents), 0))...)
	currents := e.currents[kept:]
	all, rows := make([][]float64, len(points)), len(t.measured)
	lanes, valid := make([]device.Mounted, 0, len(points)), make([]int, 0, len(points))
	for i, values := range e.rows[:len(points)] {
		for k, field := range e.fields[:e.own] {
			field.Set(e.scratch, values[k])
		}
		if e.scratch.Consistent() != nil {
			continue
		}
		currents[i] = slices.Grow(currents[i][:0], rows+device.Group)[:rows]
		all[i], valid = currents[i], append(valid, i)
		lanes = append(lanes, device.Mounted{Mount: e.mount(values), Values: values})
	}
	first := 0
	for _, s := range t.stimuli {
		for lane, i := range valid {
			lanes[lane].Current = all[i][first:][:len(s.Time)]
		}
		if first += len(s.Time); len(lanes) == 0 {
			break
		}
		_ = e.play(e.ctx, s, t.tolerance, lanes) // a lane that fails reads NaN
	}
	for _, i := range valid {
		if offset := e.rows[i][e.own+offsetField]; offset != 0 {
			floats.AddConst(offset, all[i])
		}
	}
	return all
}

// residuals sets the points' costs, and returns their residuals, which are nil where the cost is infinite.
func (e *evaluator) residuals(t *target, points []point) [][]float64 {
	return e.residualsBeside(t, points, 0)
}

// residualsBeside keeps some of the residuals that the latest call returned.
func (e *evaluator) residualsBeside(t *target, points []point, kept int) [][]float64 {
	all, toMiss := e.simulate(t, points, kept), e.smooth
	if t.floored {
		toMiss = e.floored
	}
	for i, values := range all {
		for first := 0; first < len(values); first += expr.Chunk {
			for k, column := range [...][]float64{values, t.measured, t.weight, t.logWeight, t.perKnee, t.squashed} {
				toMiss.Inputs[k] = column[first:]
			}
			toMiss.Outputs[0] = values[first:]
			toMiss.Run(min(len(values)-first, expr.Chunk))
		}
		if points[i].cost = dense.Dot(values, values); values == nil || nonFinite(points[i].cost) {
			all[i], points[i].cost = nil, math.Inf(1)
		}
	}
	return all
}
