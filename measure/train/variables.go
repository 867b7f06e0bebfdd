package train

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"example.org/materio/fault"
	"example.org/materio/internal/pattern"
	"example.org/materio/reservoir"
)

// variable is one value that is trained.
type variable struct {
	Control
	value, gradient *float64
	kind            kind
	place               // of a bias or a gain
	bias            int // the index of the variable that a gain turns about, or −1
}

type place struct{ phase, input, position, channel int }

type kind int

const (
	bias kind = iota
	gain
	positive // a duration or a resistance, which moves by factors
)

func (c Control) clamp(x float64) float64 { return min(max(x, c.Range[0]), c.Range[1]) }

// round returns the multiple of the resolution that is nearest to x within the range.
func (c Control) round(x float64) float64 {
	if x = c.clamp(x); c.Resolution == 0 {
		return x
	}
	const slack = 1e-9
	low, high := math.Ceil(c.Range[0]/c.Resolution-slack), math.Floor(c.Range[1]/c.Resolution+slack)
	x = max(low, min(high, math.Round(x/c.Resolution))) * c.Resolution
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', 14, 64), 64) // 0.3, and not 0.30000000000000004
	if x == 0 {
		return 0 // and not −0
	}
	return x
}

// expand returns a copy of some controls with a value for every position of the clock and every channel.
func (t *Trainer) expand(c Controls) Controls {
	full := func(given []reservoir.Cycle) []reservoir.Cycle {
		cycles := make([]reservoir.Cycle, len(t.Driven))
		for i := range cycles {
			cycles[i] = make(reservoir.Cycle, t.Clock)
			for position := 0; i < len(given) && position < t.Clock; position++ {
				cycles[i][position] = given[i].At(position)
			}
		}
		return cycles
	}
	phases := slices.Clone(c.Phases)
	for i, phase := range c.Phases {
		phases[i].Bias, phases[i].Gain = full(phase.Bias), make([][]reservoir.Cycle, len(t.inputs.middle))
		copy(phases[i].Gain, phase.Gain)
		phases[i].Resolution = full(phase.Resolution)
		for channel, given := range phases[i].Gain {
			phases[i].Gain[channel] = full(given)
		}
	}
	return Controls{phases, slices.Clone(c.Durations), slices.Clone(c.Resistance)}
}

// lists returns views of all the values of expanded controls.
func (c Controls) lists() [][]float64 {
	lists := [][]float64{c.Durations, c.Resistance}
	for _, phase := range c.Phases {
		for _, cycle := range slices.Concat(phase.Bias, slices.Concat(phase.Gain...)) {
			lists = append(lists, cycle)
		}
	}
	return lists
}

func (c Controls) set(from Controls) {
	lists := from.lists()
	for i, list := range c.lists() {
		copy(list, lists[i])
	}
}

// findVariables lists what the settings mark. Where two controls mark one value, the later holds.
func (t *Trainer) findVariables() error {
	var phases, electrodes, driven []string
	for _, phase := range t.Given.Phases {
		phases = append(phases, phase.Name)
	}
	for _, e := range t.Designs[0].Electrodes {
		electrodes = append(electrodes, e.Name)
	}
	for _, i := range t.Driven {
		driven = append(driven, electrodes[i])
	}
	index := map[*float64]int{}
	add := func(v variable) {
		if _, known := index[v.value]; !known {
			index[v.value], t.variables = len(t.variables), append(t.variables, v)
		}
		t.variables[index[v.value]] = v
	}
	for _, group := range []struct {
		key                string
		controls           []Control
		phases, electrodes []string // nil where the value belongs to none
		mark               func(c Control, phase, electrode int)
	}{
		{"bias", t.Bias, phases, driven, func(c Control, phase, i int) {
			for k := range t.Clock {
				add(variable{c, &t.Controls.Phases[phase].Bias[i][k], &t.gradient.Phases[phase].Bias[i][k],
					bias, place{phase, i, k, 0}, -1})
				// A source that sets its bias only in steps cannot set bias + gain × input any finer.
				if given := t.Given.Phases[phase].Resolution; i >= len(given) || len(given[i]) == 0 {
					t.Controls.Phases[phase].Resolution[i][k] = c.Resolution
				}
			}
		}},
		{"gain", t.Gain, phases, driven, func(c Control, phase, i int) {
			for channel, gains := range t.Controls.Phases[phase].Gain {
				for k := range t.Clock {
					about, trained := index[&t.Controls.Phases[phase].Bias[i][k]]
					if !trained {
						about = -1
					}
					add(variable{c, &gains[i][k], &t.gradient.Phases[phase].Gain[channel][i][k],
						gain, place{phase, i, k, channel}, about})
				}
			}
		}},
		{"duration", t.Duration, phases, nil, func(c Control, phase, _ int) {
			add(variable{Control: c, value: &t.Controls.Durations[phase], gradient: &t.gradient.Durations[phase],
				kind: positive})
		}},
		{"resistance", t.Resistance, nil, electrodes, func(c Control, _, i int) {
			if e := t.Designs[0].Electrodes[i]; e.Resistance > 0 {
				add(variable{Control: c, value: &t.Controls.Resistance[i], gradient: &t.gradient.Resistance[i],
					kind: positive})
			}
		}},
	} {
		for _, c := range group.controls {
			if dt := t.Designs[0].Dt; group.key == "duration" {
				common := commonMultiple(dt, cmp.Or(c.Resolution, dt))
				if common > c.Range[1]*(1+1e-9) && c.Resolution > 0 {
					return fault.Inputf("train.duration: no value in the range is a multiple of both dt = %g and the "+
						"resolution %g; make dt divide the resolution", dt, c.Resolution)
				}
				c.Resolution = common
			}
			before := len(t.variables)
			err := c.each(group.phases, group.electrodes, group.mark)
			if err == nil && group.key == "resistance" && before == len(t.variables) && len(group.controls) == 1 {
				err = fault.Inputf("none of these electrodes has a series resistor; " +
					"give them a resistance to start from")
			}
			if err != nil {
				return fmt.Errorf("train.%s: %w", group.key, err)
			}
		}
	}
	if len(t.variables) == 0 {
		return fault.Inputf("nothing is marked for training; under [train], add such as bias = { range = [-1, 1] }")
	}
	return nil
}

// commonMultiple returns the least multiple of dt that is also one of the step, or else a very large one.
func commonMultiple(dt, step float64) float64 {
	const most = 1e6
	least, other := max(dt, step), min(dt, step)
	n := 1.0
	for n < most && math.Abs(math.Remainder(n*least, other)) > 1e-6*other {
		n++
	}
	return dt * math.Round(n*least/dt)
}

// each calls mark for every phase and electrode that the control applies to.
func (c Control) each(phases, electrodes []string, mark func(c Control, phase, electrode int)) error {
	if err := c.Check(); err != nil {
		return err
	} else if (phases == nil || electrodes == nil) && !(c.Range[0] > 0) {
		return fault.Inputf("range is %v; it must start above 0", c.Range)
	}
	var chosen [2][]int
	for axis, key := range []string{"phases", "electrodes"} {
		patterns, names := [][]string{c.Phases, c.Electrodes}[axis], [][]string{phases, electrodes}[axis]
		var err error
		switch {
		case names == nil && patterns != nil:
			return fault.Inputf("it is the same for all %s; remove that key", key)
		case names == nil:
			chosen[axis] = []int{0}
		case patterns == nil:
			for i := range names {
				chosen[axis] = append(chosen[axis], i)
			}
		default:
			if chosen[axis], err = pattern.Match(patterns, names); err != nil {
				return fmt.Errorf("%s: %w", key, err)
			}
		}
	}
	for _, phase := range chosen[0] {
		for _, electrode := range chosen[1] {
			mark(c, phase, electrode)
		}
	}
	return nil
}

// turn changes a gain and, if it can, keeps the voltage for the middle input as it is.
func (t *Trainer) turn(v variable, change float64) {
	change = v.clamp(*v.value+change) - *v.value
	if *v.value += change; v.bias >= 0 {
		*t.variables[v.bias].value -= change * t.inputs.middle[v.channel]
	}
}

// excess returns a source's voltage for the middle input, from midway between the limits, and the most by which any
// input takes it past them once the source has rounded it. MaxVoltage must be set.
func (t *Trainer) excess(phase, input, position int) (centre, excess float64) {
	p, low, high := &t.Controls.Phases[phase], -t.MaxVoltage, t.MaxVoltage
	if t.MinVoltage != nil {
		low = *t.MinVoltage
	}
	if step := p.Resolution[input][position]; step > 0 {
		limits := Control{Range: [2]float64{low, high}, Resolution: step}
		low, high = limits.round(low), limits.round(high)
	}
	centre = p.Bias[input][position] - (low+high)/2
	for channel, gains := range p.Gain {
		centre += gains[input][position] * t.inputs.middle[channel]
		excess += math.Abs(gains[input][position]) * t.inputs.reach[channel]
	}
	return centre, excess + math.Abs(centre) - (high-low)/2
}

// confine brings the variables into their ranges, and the voltages within their limits with room for rounding.
func (t *Trainer) confine() {
	const rounds = 20
	biasRoom, gainRoom := 0.0, 0.0
	for _, v := range t.variables {
		if *v.value = v.clamp(*v.value); v.kind == bias {
			biasRoom = max(biasRoom, v.Resolution/2)
		} else if v.kind == gain {
			reach := math.Abs(t.inputs.middle[v.channel]) + t.inputs.reach[v.channel]
			gainRoom = max(gainRoom, v.Resolution/2*reach*float64(len(t.inputs.middle)))
		}
	}
	for round, moved := 0, t.MaxVoltage > 0; moved && round < rounds; round++ {
		moved = false
		for _, v := range t.variables {
			if v.kind == positive {
				continue
			}
			centre, excess := t.excess(v.phase, v.input, v.position)
			excess += biasRoom + gainRoom
			if excess <= 1e-12*t.MaxVoltage {
				continue
			}
			if moved = true; v.kind == bias {
				*v.value = v.clamp(*v.value - math.Copysign(min(excess, math.Abs(centre)), centre))
			} else {
				t.turn(v, -math.Copysign(min(excess/t.inputs.reach[v.channel], math.Abs(*v.value)), *v.value))
			}
		}
	}
	for _, v := range t.variables {
		*v.value = v.clamp(*v.value)
	}
}

func (t *Trainer) checkVoltages() error {
	for phase, p := range t.Controls.Phases {
		for input := 0; t.MaxVoltage > 0 && input < len(p.Bias); input++ {
			for position := range t.Clock {
				if _, excess := t.excess(phase, input, position); excess > 1e-9*t.MaxVoltage {
					return fault.Inputf("phase %s takes electrode %s %.3g V past train.max_voltage or min_voltage; "+
						"widen those, or change the phase or the ranges", p.Name,
						t.Designs[0].Electrodes[t.Driven[input]].Name, excess)
				}
			}
		}
	}
	return nil
}
