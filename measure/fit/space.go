package fit

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"example.org/materio/fault"
	"example.org/materio/internal/expr"
	"example.org/materio/material/device"
)

// space maps the coordinates of a search to the values of a model and its circuit. A coordinate runs from 0 to 1 over
// the range from which starts are drawn.
type space struct {
	model  device.Model
	fields []device.Parameter // the model's, and then the circuit's; each holds its guess or its fixed value
	own    int                // how many are the model's
	axes   []axis
	// Both programs take the coordinates. One gives the fields' values, and the other each axis's
	// values at 0 and at 1.
	values, ends *expr.Program
	scaled       bool // the ranges follow the data, and not the guess
	warnings     []string
}

// nearBound is the distance within which a coordinate counts as on its bound.
const nearBound = 1e-6

// axis is the coordinate of a free parameter.
type axis struct {
	field      int
	scale      scale
	minZ, maxZ float64
	// An optional part is absent at absentZ, and is kept only if it earns its penalty.
	optional bool
	absentZ  float64
	seen     bool       // it starts at its guess, as a compliance does where the data show it
	withheld [2]float64 // the limits of an addition, which is absent at first
}

func (a *axis) lock() { a.minZ, a.maxZ = a.absentZ, a.absentZ }

func (a axis) clamp(z float64) float64 { return min(max(z, a.minZ), a.maxZ) }
func (a axis) atBound(z float64) bool  { return min(z-a.minZ, a.maxZ-z) < nearBound }
func (a axis) locked() bool            { return a.minZ == a.maxZ }

// spaceBuilder adds axes in turn, since the range of one may follow those before it.
type spaceBuilder struct {
	*space
	scope       expr.Scope
	inputs, end []*expr.Node
	nodes       []*expr.Node // of each field
	peakCurrent float64
}

// newSpace chooses the free parameters of a model and their ranges. known is what is given of the circuit, and lone
// says that the model is the whole device.
func (p Problem) newSpace(model device.Model, known device.Mount, polarity float64, lone bool) (*space, error) {
	s := &space{model: device.Clone(model), own: len(device.Parameters(model))}
	ranges := dataRanges(model.Law().Name)
	s.scaled = lone && ranges != nil
	if err := s.setGuesses(p, known); err != nil {
		return nil, err
	}
	free, err := p.freeKeys(s.fields, ranges)
	if err != nil {
		return nil, err
	}
	b := spaceBuilder{space: s, scope: expr.NewScope()}
	b.nameData(p.Recordings, polarity)
	if i := indexOf(s.fields, Polarity); s.fields[i].Discrete { // the model's own if it has one, and else the circuit's
		s.fields[i].Value = polarity
	}
	for _, field := range s.fields {
		b.nodes = append(b.nodes, b.scope.Graph.Constant(field.Value))
		if s.scaled {
			b.scope.Names[field.Key] = b.nodes[len(b.nodes)-1]
		}
	}
	for _, r := range ranges {
		if given, isFree := free[r.key]; isFree && s.scaled && !given.bounded() {
			b.add(indexOf(s.fields, r.key), b.scope.Must(r.low), b.scope.Must(r.high), r.scale, 0.25)
			delete(free, r.key)
		} else if isFree {
			err = b.addAroundGuess(free, r.key, err)
		}
	}
	for _, field := range s.fields[:s.own] {
		err = b.addAroundGuess(free, field.Key, err)
	}
	if err = b.addCircuit(p, free, lone, err); err != nil {
		return nil, err
	}
	s.values, s.ends = expr.Compile(b.inputs, expr.Lower(b.nodes...)), expr.Compile(b.inputs, expr.Lower(b.end...))
	return s, nil
}

// setGuesses lists the fields with the values that the problem gives them.
func (s *space) setGuesses(p Problem, known device.Mount) error {
	s.fields = append(device.Parameters(s.model), circuitFields()...)
	for i, value := range []float64{known.Resistance, known.Compliance, known.ReverseCompliance} {
		s.fields[s.own+i].Value = value
	}
	given := map[string]float64{}
	if _, isStanford := s.model.(*device.Stanford); isStanford && s.scaled && p.Free == nil {
		given["f_min"] = 0 // it makes the rate jump, and trades against the others
	}
	maps.Copy(given, p.Guess)
	maps.Copy(given, p.Fix)
	for _, key := range slices.Sorted(maps.Keys(given)) {
		i, value := indexOf(s.fields, key), given[key]
		if math.IsNaN(value) {
			continue
		}
		if field := s.fields[i]; key == Polarity && field.Discrete && math.Abs(value) != 1 {
			return fault.Inputf("polarity is %g; it must be 1 or -1", value)
		} else if value < field.Min || value > field.Max {
			return fault.Inputf("%s is %g; it must be from %.6g to %.6g", key, value, field.Min, field.Max)
		}
		if s.fields[i].Value = value; i < s.own {
			s.fields[i].Set(s.model, value)
		}
	}
	return nil
}

// nameData gives the scales of the data their names in [dataRange].
func (b *spaceBuilder) nameData(recordings []Recording, polarity float64) {
	var voltage, current, longest float64
	shortest := math.Inf(1)
	for _, r := range recordings {
		voltage, current = max(voltage, peak(r.Voltage)), max(current, peak(r.Current))
		longest, shortest = max(longest, r.span()), min(shortest, quantile(r.intervals(), 0.05))
	}
	b.peakCurrent = current
	sidePeak := func(sign float64) float64 {
		if s := sideOf(recordings, sign); peak(s.voltage) > 0.1*voltage {
			return max(peak(s.current), 1e-9*current)
		}
		return current
	}
	for name, value := range map[string]float64{"V": voltage, "I": current, "slow": 0.1 / longest,
		"fast": 10 / shortest,
		"Ip":   sidePeak(polarity), "In": sidePeak(-polarity)} {
		b.scope.Names[name] = b.scope.Graph.Constant(value)
	}
}

// add makes a field an axis. The search may go past an open end by the margin, which is a share of the range.
func (b *spaceBuilder) add(i int, low, high *expr.Node, scale scale, margin float64) *axis {
	g, field := b.scope.Graph, b.fields[i]
	v := expr.Scope{Graph: g, Names: map[string]*expr.Node{"z": g.Variable(), "low": low, "high": high,
		"least": g.Constant(max(field.Min, -1e300)), "most": g.Constant(min(field.Max, 1e300))}}
	a := axis{field: i, scale: scale, minZ: -margin, maxZ: 1 + margin}
	formula := "low*exp(z*log(high/low))"
	switch scale {
	case capped:
		a.maxZ = 1
	case linear:
		a.minZ, a.maxZ, formula = 0, 1, "low + z*(high - low)"
	case fromZero:
		if a.minZ, formula = 0, "low*expm1(z*log(1 + high/low))"; high.Is(field.Max) {
			a.maxZ = 1
		}
	}
	if scale == logarithmic && margin == 0 { // a bound is met exactly
		formula = "if(z <= 0, low, if(z < 1, " + formula + ", high))"
	}
	b.nodes[i] = v.Must("clamp(" + formula + ", least, most)")
	if b.scaled {
		b.scope.Names[field.Key] = b.nodes[i]
	}
	b.axes, b.inputs, b.end = append(b.axes, a), append(b.inputs, v.Names["z"]), append(b.end, low, high)
	return &b.axes[len(b.axes)-1]
}

// addAroundGuess takes a key from the free ones, if it is there, and adds it with its given bounds, or else its
// declared ones, or else a factor of 100 either side of its guess for the starts and of 10⁶ for the search. It passes
// an earlier error on.
func (b *spaceBuilder) addAroundGuess(free map[string]Parameter, key string, earlier error) error {
	given, isFree := free[key]
	if delete(free, key); !isFree || earlier != nil {
		return earlier
	}
	i, constant := indexOf(b.fields, key), b.scope.Graph.Constant
	field := b.fields[i]
	_, typed := b.model.(*device.Equations)
	if !given.bounded() && (field.Min == 0 && field.Max <= 1 && field.Max > 0.5 || typed &&
		!nonFinite(field.Max-field.Min)) {
		given.Low, given.High = field.Min, field.Max
	}
	switch {
	case given.Low > 0:
		b.add(i, constant(given.Low), constant(given.High), logarithmic, 0)
	case given.bounded():
		b.add(i, constant(given.Low), constant(given.High), linear, 0)
	case field.Value == 0:
		return fault.Inputf("%s is 0, which sets no scale for a search; give it a guess or bounds", key)
	default:
		b.add(i, constant(field.Value/100), constant(field.Value*100), logarithmic, 1)
	}
	return nil
}

// addCircuit adds a series resistance, the meter's offset and the compliances, where they are not known.
func (b *spaceBuilder) addCircuit(p Problem, free map[string]Parameter, lone bool, earlier error) error {
	unknown := func(i int) bool {
		_, fixed := p.Fix[b.fields[i].Key]
		return !fixed && b.fields[i].Value == 0 && !free[b.fields[i].Key].bounded()
	}
	_, named := free[SeriesResistance]
	if i := b.own + resistanceField; unknown(i) && lone && (named || p.Free == nil) {
		b.add(i, b.scope.Must("0.01*V/I"), b.scope.Must("V/I"), fromZero, 0.05).optional = !named
		delete(free, SeriesResistance)
	}
	b.addOffset(p, free)
	for k, sign := range []float64{1, -1} {
		i, side := b.own+complianceField+k, sideOf(p.Recordings, sign)
		key, limit := b.fields[i].Key, &b.fields[i].Value
		if _, fixed := p.Fix[key]; !fixed && *limit > 0 && side.top() > 1.1**limit {
			b.warnings = append(b.warnings, fmt.Sprintf("The %s current reaches %.3g A, so the compliance of %.3g A "+
				"does not hold on that side, and was lifted there.", []string{"positive", "negative"}[k], side.top(),
				*limit))
			*limit, b.nodes[i] = 0, b.scope.Graph.Constant(0)
		}
		level := side.plateau()
		if !unknown(i) || level <= LogFloor*b.peakCurrent { // so small a current counts in neither error
			continue
		}
		delete(free, key)
		if *limit, b.nodes[i] = level, b.scope.Graph.Constant(level); lone {
			a := b.add(i, b.scope.Graph.Constant(level/1.15), b.scope.Graph.Constant(level*1.15), logarithmic, 0)
			a.optional, a.seen, a.absentZ = true, true, 2
			v := expr.Scope{Graph: b.scope.Graph, Names: map[string]*expr.Node{"z": b.inputs[len(b.inputs)-1],
				"x": b.nodes[i]}}
			b.nodes[i] = v.Must("if(z < 2, x, 0)")
		}
	}
	for _, field := range b.fields[b.own:] {
		earlier = b.addAroundGuess(free, field.Key, earlier)
	}
	return earlier
}

// addOffset adds the meter's offset. Unless it is asked for, it may be no more than twice what flows at 0 V, or it
// would stand in for whatever the model lacks.
func (b *spaceBuilder) addOffset(p Problem, free map[string]Parameter) {
	given, named := free[CurrentOffset]
	_, fixed := p.Fix[CurrentOffset]
	reach := 0.0
	for _, r := range p.Recordings {
		if named {
			reach = max(reach, peak(r.Current)/4)
		} else if p.Free == nil && p.Model == nil {
			reach = max(reach, 2*peak(r.currentsAtZero()))
		}
	}
	if i, constant := b.own+offsetField, b.scope.Graph.Constant; !fixed && !given.bounded() && reach > 0 {
		a := b.add(i, constant(b.fields[i].Value-reach), constant(b.fields[i].Value+reach), linear, 0)
		a.optional, a.seen = !named, true
		delete(free, CurrentOffset)
	}
}

// polarities returns those to try: both if they differ and none is given.
func (p Problem) polarities(model device.Model, lone bool) []float64 {
	own, err := find(model, Polarity)
	if err != nil || !own.Discrete { // a typed parameter may have the same name
		return []float64{1}
	}
	given, fixed := p.Fix[Polarity]
	if !fixed {
		given = p.Guess[Polarity]
	}
	if math.Abs(given) != 1 {
		given = own.Value
	}
	if model.Law().Polar && !fixed && (slices.Contains(p.namedKeys()["free"], Polarity) || p.Free == nil && lone) {
		return []float64{given, -given}
	}
	return []float64{given}
}

// free returns the axes that can move.
func (s *space) free() (indices []int) {
	for k, a := range s.axes {
		if !a.locked() {
			indices = append(indices, k)
		}
	}
	return indices
}

func (s *space) valuesAt(at point) []float64 {
	return s.values.Values(at.z...)
}

func (s *space) mount(values []float64) device.Mount {
	circuit := values[s.own:]
	return device.Mount{Resistance: circuit[resistanceField], Compliance: circuit[complianceField],
		ReverseCompliance: circuit[reverseComplianceField], Reversed: circuit[polarityField] < 0}
}

func (s *space) device(at point, drive Drive) Device {
	values, model := s.valuesAt(at), device.Clone(s.model)
	for i, field := range s.fields[:s.own] {
		field.Set(model, values[i])
	}
	return Device{model, s.mount(values), values[s.own+offsetField], drive}
}

// guess returns the point of the fields' values. An axis whose guess is meant, and lies beyond its limits, is extended
// to it unless the limit is a bound.
func (s *space) guess(meant func(key string) bool) point {
	at := point{z: make([]float64, len(s.axes))}
	for k := range s.axes {
		a := &s.axes[k]
		ends := s.ends.Values(at.z...)
		low, high, value := ends[2*k], ends[2*k+1], s.fields[a.field].Value
		z := math.Log(value/low) / math.Log(high/low)
		switch a.scale {
		case linear:
			z = (value - low) / (high - low)
		case fromZero:
			z = math.Log1p(value/low) / math.Log1p(high/low)
		}
		if math.IsNaN(z) {
			z = 0.5
		}
		if meant(s.fields[a.field].Key) && !nonFinite(z) {
			if a.minZ < 0 || a.scale == capped {
				a.minZ = min(a.minZ, z-0.25)
			}
			if a.maxZ > 1 {
				a.maxZ = max(a.maxZ, z+0.25)
			}
		}
		at.z[k] = a.clamp(z)
	}
	return at
}
