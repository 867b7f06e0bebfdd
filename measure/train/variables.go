package train

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"example.org/materio/fault"
	"example.org/materio/internal/pattern"
	"example.org/materio/random"
	"example.org/materio/reservoir"
)

// variable is one value that is trained.
type variable struct {
	Control
	value, gradient *float64
	kind            kind
	// These place a bias or a gain. bias is the index of the variable that a gain turns about, or −1.
	phase, input, position, channel, bias int
}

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
					bias, phase, i, k, 0, -1})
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
						gain, phase, i, k, channel, about})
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
			if group.key == "duration" {
				dt := t.Designs[0].Dt
				c.Resolution = dt * max(1, math.Ceil(c.Resolution/dt-1e-9))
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

// chooseStart tries a range of write voltages, and keeps the start with the least loss.
func (t *Trainer) chooseStart(ctx context.Context) error {
	const tries, ratio = 16, 0.87
	largest := 0.0
	for _, v := range t.variables {
		if size := max(-v.Range[0], v.Range[1]); v.kind == bias {
			largest = max(largest, size)
		} else if v.kind == gain && len(t.Bias) == 0 {
			largest = max(largest, size*t.inputs.half[v.channel])
		}
	}
	if t.MaxVoltage > 0 {
		largest = min(largest, t.MaxVoltage)
	}
	b, err := t.batch(0, t.Growth)
	if err != nil {
		return err
	}
	least := math.Inf(1)
	for try := range tries {
		voltage := largest * math.Pow(ratio, float64(try))
		invented := t.startAt(voltage)
		if err := t.checkVoltages(); err != nil {
			return err
		}
		mean, err := t.evaluate(ctx, b, false)
		if err != nil && (!fault.IsInput(err) || try == tries-1 && math.IsInf(least, 1)) {
			return err
		} else if err == nil && mean.loss < least {
			least, t.WriteVoltage = mean.loss, voltage
		}
		if !invented && err == nil {
			break
		}
	}
	t.startAt(t.WriteVoltage)
	t.Untrained = t.Result()
	return nil
}

// startAt sets the controls to the given ones, and invents the trained voltages that those leave empty. In the first
// phase, each position of the clock and each channel writes on an electrode of its own. Phases that read get one weak
// random pattern. It reports whether it invented any.
func (t *Trainer) startAt(write float64) (invented bool) {
	const swing, readShare = 0.15, 0.28 // of the write voltage
	t.Controls.set(t.expand(t.Given))
	rng := random.Stream(t.Protocol.Seed, "train/start")
	weak := make([]float64, len(t.Driven))
	for i := range weak {
		weak[i] = readShare * write * (2*rng.Float64() - 1)
	}
	var writers []int // the electrodes whose gain is trained in the first phase, or else whose bias is
	for _, wanted := range []kind{gain, bias} {
		for _, v := range t.variables {
			if v.kind == wanted && v.phase == 0 && !slices.Contains(writers, v.input) {
				writers = append(writers, v.input)
			}
		}
		if writers != nil {
			break
		}
	}
	channels := len(t.inputs.middle)
	writes := func(v variable, channel int) bool {
		return v.phase == 0 && writers[(v.position*channels+channel)%len(writers)] == v.input
	}
	for _, v := range t.variables {
		given := t.Given.Phases[v.phase]
		switch {
		case v.kind == bias && (v.input >= len(given.Bias) || len(given.Bias[v.input]) == 0):
			if invented = true; len(given.Read) > 0 {
				*v.value = weak[v.input]
			}
			for channel := range channels {
				if writes(v, channel) {
					*v.value = write
				}
			}
		case v.kind == gain && (v.channel >= len(given.Gain) || len(given.Gain[v.channel][v.input]) == 0):
			if invented = true; writes(v, v.channel) {
				t.turn(v, swing*write/t.inputs.half[v.channel])
			}
		}
	}
	t.confine()
	return invented
}

// turn changes a gain and, if it can, keeps the voltage for the middle input as it is.
func (t *Trainer) turn(v variable, change float64) {
	change = v.clamp(*v.value+change) - *v.value
	if *v.value += change; v.bias >= 0 {
		*t.variables[v.bias].value -= change * t.inputs.middle[v.channel]
	}
}

// span returns the voltage of a bias or gain's electrode for the middle input, and its largest distance from that.
func (t *Trainer) span(phase, input, position int) (centre, swing float64) {
	p := &t.Controls.Phases[phase]
	centre = p.Bias[input][position]
	for channel, gains := range p.Gain {
		centre += gains[input][position] * t.inputs.middle[channel]
		swing += math.Abs(gains[input][position]) * t.inputs.half[channel]
	}
	return centre, swing
}

// confine brings the variables into their ranges, and the voltages within MaxVoltage with room for rounding.
func (t *Trainer) confine() {
	const rounds = 20
	room := 0.0
	for _, v := range t.variables {
		if *v.value = v.clamp(*v.value); v.kind == bias {
			room = max(room, v.Resolution)
		} else if v.kind == gain {
			reach := math.Abs(t.inputs.middle[v.channel]) + t.inputs.half[v.channel]
			room = max(room, v.Resolution*reach*float64(len(t.inputs.middle)))
		}
	}
	for round, moved := 0, t.MaxVoltage > 0; moved && round < rounds; round++ {
		moved = false
		for _, v := range t.variables {
			if v.kind == positive {
				continue
			}
			centre, swing := t.span(v.phase, v.input, v.position)
			excess := math.Abs(centre) + swing + room - t.MaxVoltage
			if excess <= 1e-12*t.MaxVoltage {
				continue
			}
			if moved = true; v.kind == bias {
				*v.value = v.clamp(*v.value - math.Copysign(min(excess, math.Abs(centre)), centre))
			} else {
				t.turn(v, -math.Copysign(min(excess/t.inputs.half[v.channel], math.Abs(*v.value)), *v.value))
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
				if centre, swing := t.span(phase, input, position); math.Abs(centre)+swing > t.MaxVoltage*(1+1e-9) {
					return fault.Inputf("phase %s needs %g V on electrode %s, past train.max_voltage; raise that, or "+
						"change the phase or the ranges", p.Name, math.Abs(centre)+swing,
						t.Designs[0].Electrodes[t.Driven[input]].Name)
				}
			}
		}
	}
	return nil
}

// update takes a step of Adam (Kingma and Ba, ICLR 2015), with a cosine decay. Its coordinates are each voltage for
// the middle input, each swing about that, and the logarithms of the rest.
func (t *Trainer) update(progress float64) {
	const meanDecay, squareDecay, warmUp, clipAt = 0.9, 0.99, 15, 2
	const positiveShare = 0.3 // at the full rate, durations and resistors settle on what suits the untrained voltages
	slopes := make([]float64, len(t.variables))
	for i, v := range t.variables {
		switch slopes[i] = *v.gradient; v.kind {
		case bias:
			slopes[i] *= t.WriteVoltage
		case gain:
			if v.bias >= 0 {
				slopes[i] -= t.inputs.middle[v.channel] * *t.variables[v.bias].gradient
			}
			slopes[i] *= t.WriteVoltage / t.inputs.half[v.channel]
		case positive:
			slopes[i] *= *v.value
		}
	}
	norm := floats.Norm(slopes, 2)
	if t.UsualNorm > 0 && norm > clipAt*t.UsualNorm {
		floats.Scale(clipAt*t.UsualNorm/norm, slopes)
		norm = clipAt * t.UsualNorm
	}
	steps := float64(len(t.Scores))
	t.UsualNorm += (norm - t.UsualNorm) * max(1-meanDecay, 1/steps)
	rate := t.Rate * min(1, steps/warmUp) * decay(progress)
	for i, v := range t.variables {
		t.Mean[i] += (1 - meanDecay) * (slopes[i] - t.Mean[i])
		t.Square[i] += (1 - squareDecay) * (slopes[i]*slopes[i] - t.Square[i])
		size := math.Sqrt(t.Square[i]/(1-math.Pow(squareDecay, steps))) + 1e-6*t.UsualNorm + 1e-300
		switch move := -rate * t.Mean[i] / (1 - math.Pow(meanDecay, steps)) / size; {
		case v.kind == bias:
			*v.value += move * t.WriteVoltage
		case v.kind == gain:
			t.turn(v, move*t.WriteVoltage/t.inputs.half[v.channel])
		case progress < roundCoarse:
			*v.value *= math.Exp(positiveShare * move)
		default:
			*v.value = v.round(*v.value)
		}
	}
	t.confine()
}
