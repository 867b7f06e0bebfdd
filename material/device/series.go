package device

import (
	"math"
	"slices"
	"strconv"
	"sync"

	"example.org/materio/internal/expr"
)

// Series simulates lone devices of one law, each with its own parameters and [Mount], under one drive. Unlike a
// [Bank], it lets a device's voltage follow its state within a step. It is fastest with 64 devices or more, and serves
// one goroutine.
type Series struct {
	order           []int // for each parameter of the description, its place among the model's
	states          int
	setUp, attempt  *expr.Machine
	inputs, outputs [][]float64 // the attempt's; it updates those that are both in place
	places          []seriesPlace
}

// Mount is the circuit around a lone device. The zero value connects the device straight to the source.
type Mount struct {
	Resistance float64 // in series, in Ω
	// Compliance and ReverseCompliance limit the size of a positive and of a negative current, in A. 0 means no limit.
	Compliance, ReverseCompliance float64
	Reversed                      bool // the source drives the device's second terminal
}

// Mounted is one device of a [Series].
type Mounted struct {
	Mount
	Values  []float64 // in the order of [Parameters]
	Current []float64 // receives a value, in A, for each hold that is read
}

// Hold is a stretch of a drive at one voltage.
type Hold struct {
	Voltage, Duration float64
	Unread            bool
	// Late blends the current at the end of the hold into the reading, from 0 (its start) to 1 (its end). Values above
	// 0 are approximate.
	Late float64
}

// seriesPlace says how far the device in a lane has come.
type seriesPlace struct {
	current   []float64
	sign      float64
	hold, row int32 // the hold under way, and its reading
}

// The columns of an attempt at a substep. Those before seriesStates, and the states, are inputs and outputs. After the
// states, the inputs go on with those from seriesSource, and then with the coefficients; the outputs with those from
// seriesDone.
const (
	seriesLeft    = iota // the time left of the hold
	seriesWanted         // the length to try
	seriesShare          // the device's voltage over the source's
	seriesReading        // the current at the start of the hold
	seriesStates
)

const (
	seriesSource = iota
	seriesDuration
	seriesResistance
	seriesMaxCurrent
	seriesMinCurrent
	seriesTolerance
	seriesCoefficients
)

const (
	seriesDone = iota
	seriesLastCurrent
)

// seriesLaws holds a function that compiles the programs of each description once.
var seriesLaws sync.Map

// NewSeries returns a simulator for the law of a model, which must have passed [Check].
func NewSeries(model Model) (*Series, error) {
	text, err := describedLaw(model, "form in series with a resistance")
	if err != nil {
		return nil, err
	}
	compile, _ := seriesLaws.LoadOrStore(text, sync.OnceValues(text.compileSeries))
	setUp, attempt := compile.(func() (*expr.Program, *expr.Program))()
	s := &Series{states: len(text.states), setUp: setUp.NewMachine(), attempt: attempt.NewMachine()}
	s.inputs, s.outputs = s.attempt.Inputs, s.attempt.Outputs
	copy(s.inputs, expr.Columns(len(s.inputs)))
	carried := copy(s.outputs, s.inputs[:seriesStates+s.states])
	copy(s.outputs[carried:], expr.Columns(len(s.outputs)-carried))
	copy(s.setUp.Inputs, expr.Columns(len(text.parameters)))
	keys := keysOf(Parameters(model))
	for _, key := range text.parameters {
		s.order = append(s.order, slices.Index(keys, key))
	}
	if slices.Contains(s.order, -1) { // a model that borrows a law, and has other parameters
		_, err = describedLaw(borrowed{model}, "form in series with a resistance")
		return nil, err
	}
	return s, nil
}

// borrowed hides a model's description.
type borrowed struct{ Model }

func (b borrowed) Law() Law { return Law{Name: b.Model.Law().Name} }

// Play takes fresh devices through a drive. The tolerance is the relative error allowed in each substep; up to 0.03
// suits a rough search. A device whose law fails, or that needs far more substeps than a law should, reads NaN from
// then on. No device's result depends on the others.
func (s *Series) Play(drive []Hold, tolerance float64, devices []Mounted) {
	attempts := 200 + len(drive)*int(12+3*float64(s.states)/math.Cbrt(tolerance))
	for chunk := range slices.Chunk(devices, expr.Chunk) {
		s.load(chunk, drive[0], tolerance)
		for attempt := 0; len(s.places) > 0 && attempt < attempts; attempt++ {
			s.attempt.Run(len(s.places))
			if s.moveOn(drive) {
				s.retire(len(drive))
			}
		}
		for _, place := range s.places {
			place.fail()
		}
	}
}

func (p *seriesPlace) fail() {
	for i := int(p.row); i < len(p.current); i++ {
		p.current[i] = math.NaN()
	}
}

func (s *Series) load(devices []Mounted, first Hold, tolerance float64) {
	held := s.inputs[seriesStates+s.states:]
	limit := func(amperes float64) float64 {
		if amperes == 0 {
			return math.Inf(1)
		}
		return amperes
	}
	s.places = s.places[:0]
	for i, d := range devices {
		for k, from := range s.order {
			s.setUp.Inputs[k][i] = d.Values[from]
		}
		sign, most, least := 1.0, d.Compliance, d.ReverseCompliance
		if d.Reversed {
			sign, most, least = -1, least, most
		}
		s.places = append(s.places, seriesPlace{current: d.Current, sign: sign})
		held[seriesResistance][i], held[seriesTolerance][i] = d.Resistance, tolerance
		held[seriesMaxCurrent][i], held[seriesMinCurrent][i] = limit(most), -limit(least)
		held[seriesSource][i], held[seriesDuration][i] = sign*first.Voltage, first.Duration
		s.inputs[seriesLeft][i], s.inputs[seriesWanted][i], s.inputs[seriesShare][i] = first.Duration, 1e100, 1
	}
	copy(s.setUp.Outputs, s.inputs[seriesStates:][:s.states])
	copy(s.setUp.Outputs[s.states:], held[seriesCoefficients:])
	s.setUp.Run(len(devices))
}

// moveOn gives each device that has finished a hold the next one, and reports whether any has ended. So the devices go
// through the drive at their own pace, and none waits while another switches.
func (s *Series) moveOn(drive []Hold) (ended bool) {
	held, results, places := s.inputs[seriesStates+s.states:], s.outputs[seriesStates+s.states:], s.places
	lanes := func(column []float64) *[expr.Chunk]float64 { return (*[expr.Chunk]float64)(column) } // no bounds to check
	left, wanted, reading := lanes(s.inputs[seriesLeft]), lanes(s.inputs[seriesWanted]), lanes(s.inputs[seriesReading])
	source, duration := lanes(held[seriesSource]), lanes(held[seriesDuration])
	done, last := lanes(results[seriesDone]), lanes(results[seriesLastCurrent])
	for i := range min(len(places), expr.Chunk) {
		p := &places[i]
		if done[i] == 0 {
			if !(wanted[i] > 1e-200) {
				p.fail()
				p.hold, ended = int32(len(drive)), true
			}
			continue
		}
		if hold := &drive[p.hold]; !hold.Unread {
			p.current[p.row] = p.sign * (reading[i] + hold.Late*(last[i]-reading[i]))
			p.row++
		}
		if p.hold++; int(p.hold) == len(drive) {
			ended = true
			continue
		}
		next := &drive[p.hold]
		source[i], duration[i], left[i], wanted[i] = p.sign*next.Voltage, next.Duration, next.Duration, 1e100
	}
	return ended
}

// retire gives the lane of each device that has ended to the last one.
func (s *Series) retire(holds int) {
	for i := len(s.places) - 1; i >= 0; i-- {
		if last := len(s.places) - 1; int(s.places[i].hold) == holds {
			for k := 0; k < len(s.inputs) && i < last; k++ {
				s.inputs[k][i] = s.inputs[k][last]
			}
			s.places[i], s.places = s.places[last], s.places[:last]
		}
	}
}

// seriesCircuit builds the formulas of a device in its circuit.
type seriesCircuit struct {
	*compiler
	held []*expr.Node
}

// newton returns a scope with Newton's update of the share u at the states x, and the current after it. Of the updates
// towards the load line and towards the compliance it takes the lower, since the current rises with the share.
func (s seriesCircuit) newton(x []*expr.Node, share *expr.Node) expr.Scope {
	v := s.newScope()
	v.Names["u"], v.Names["source"], v.Names["R"] = share, s.held[seriesSource], s.held[seriesResistance]
	v.Names["most"], v.Names["least"] = s.held[seriesMaxCurrent], s.held[seriesMinCurrent]
	v.Names["tolerance"] = s.held[seriesTolerance]
	v.Let("S", "if(source != 0, source, 1e-100)")
	values := expr.Substitute(slices.Concat([]*expr.Node{s.current, s.usableSlope()}, partials(s.current, s.x)),
		append([]*expr.Node{s.voltage}, s.x...), append([]*expr.Node{v.Must("u*S")}, x...))
	v.Names["I"], v.Names["g"] = values[0], values[1]
	v.Let("perLoad", "1/(S + R*(S*g))")
	v.Let("perLimit", "1/(S*g)")
	v.Let("toLoad", "(S - u*S - R*I)*perLoad")
	v.Let("toLimit", "(if(source < 0, least, most) - I)*perLimit")
	v.Let("move", "min(toLimit, toLoad)")
	v.Let("current", "I + S*g*move")
	// The error that an update leaves is its square, times a curvature that is rarely above 30.
	if v.Let("next", "u + move"); s.linear {
		v.Let("error", "0")
	} else {
		v.Let("next", "min(1, max(u/16, next))")
		v.Let("error", "(move/u)^2*(30/tolerance)")
	}
	for k, slope := range values[2:] { // the derivative of the share by state k
		v.Names["slope"] = slope
		v.Let(shareSlope(k), "-slope*if(toLimit < toLoad, perLimit, R*perLoad)")
	}
	return v
}

func shareSlope(state int) string { return "by" + strconv.Itoa(state) }

// compileSeries returns a program from the parameters to the starts and coefficients, and one that attempts a substep.
// An attempt first moves the share towards its solution, and steps the states only once it is there.
func (d *description) compileSeries() (setUp, attempt *expr.Program) {
	s := seriesCircuit{compiler: &compiler{symbols: d.mustParse()}}
	carried := make([]*expr.Node, seriesStates)
	for k := range carried {
		carried[k] = s.graph.Variable()
	}
	for range seriesCoefficients {
		s.held = append(s.held, s.graph.Variable())
	}
	first := s.newton(s.x, carried[seriesShare])
	step, last, share := s.stepStates(first)

	v := s.newScope()
	v.Names["left"], v.Names["wanted"], v.Names["h"] = carried[seriesLeft], carried[seriesWanted], s.dt
	v.Names["reading"], v.Names["duration"] = carried[seriesReading], s.held[seriesDuration]
	v.Names["source"], v.Names["last"] = s.held[seriesSource], step.last
	v.Names["unsolved"], v.Names["error"], v.Names["I"] = first.Names["error"], step.error, first.Names["current"]
	v.Let("error", "if(1 < unsolved, 2, error)")
	accept := func(next, old *expr.Node) *expr.Node {
		return s.formula("if(a < 1, b, c)", v.Names["error"], next, old)
	}
	outputs := []*expr.Node{
		seriesLeft: accept(v.Must("left - h"), carried[seriesLeft]),
		// The error grows as the cube of the length. A few fixed factors keep results smooth in the parameters.
		seriesWanted: v.Must("if(1 < unsolved, wanted, h*if(error < 0.008, 4, if(error < 0.07, 2, " +
			"if(error < 0.5, 1.15, if(error < 1, 0.85, if(error < 5, 0.5, if(error < 60, 0.2, 0.05)))))))"),
		seriesShare:   accept(share, first.Names["next"]),
		seriesReading: v.Must("if(left < duration, reading, if(source != 0, I, 0))"),
	}
	for k, x := range s.x {
		outputs = append(outputs, accept(step.next[k], x))
	}
	outputs = append(outputs, accept(v.Must("if(h < left, last, 1)"), s.graph.Constant(0)), last)
	length := s.formula("min(min(a, b), c)", carried[seriesLeft], carried[seriesWanted], step.longest)
	attempt = s.program(slices.Concat(carried, s.x, s.held),
		expr.Substitute(outputs, []*expr.Node{s.dt}, []*expr.Node{length}))
	// A fit spends its time on the compact models and the memdiode.
	if inputs, _ := attempt.Size(); d.ranges != nil && (!d.safe || len(d.states) > 1) {
		attempt.Fuse(d.compiled.law.Name+" series", inputs)
	}
	return s.ofParameters(s.start, s.coefficients), attempt
}

// stepStates integrates the states with the share as a function of them, and returns the current and the share at the
// end. At each stage Newton's method takes one update from the share's tangent, and a large one rejects the substep.
func (s seriesCircuit) stepStates(first expr.Scope) (step substep, current, share *expr.Node) {
	latest, known, unsettled := first, []*expr.Node(nil), s.graph.Constant(0) // latest is solved at the states known
	extrapolate := func(x []*expr.Node) *expr.Node {
		share := latest.Names["next"]
		for k := range x {
			share = s.formula("a + b*(c - d)", share, latest.Names[shareSlope(k)], x[k], known[k])
		}
		return s.formula("min(1, max(a/16, b))", latest.Names["next"], share)
	}
	step = s.substep(func(x []*expr.Node) (rate []*expr.Node, jacobian [][]*expr.Node) {
		if known != nil {
			latest = s.newton(x, extrapolate(x))
			unsettled = s.formula("a + b", unsettled, latest.Names["error"])
		}
		known = x
		voltage, solved := []*expr.Node{s.voltage}, []*expr.Node{latest.Must("next*source")}
		rate, jacobian = s.heldVoltage(s.rate)(x)
		for i, row := range jacobian {
			for k := range row {
				row[k] = s.formula("a + b*c*d", row[k], rate[i].By(s.voltage), s.held[seriesSource],
					latest.Names[shareSlope(k)])
			}
			jacobian[i] = expr.Substitute(row, voltage, solved)
		}
		return expr.Substitute(rate, voltage, solved), jacobian
	}, s.held[seriesTolerance])
	step.error = s.formula("a + b", step.error, unsettled)
	return step, latest.Names["current"], extrapolate(step.next)
}
