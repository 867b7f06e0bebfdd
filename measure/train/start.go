package train

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"example.org/materio/fault"
	"example.org/materio/random"
)

// readShare is the size of a starting pattern that reads, as a share of the write voltage.
const readShare = 0.28

// start is a guess at the voltages that the problem leaves out.
type start struct {
	write float64 // in V
	// Junctions that forget by themselves take a pulse of that height, which the input changes a little. Those that
	// must be driven back take one that swings both ways.
	bipolar bool
	mixes   bool // see [Trainer.pulses]
}

// chooseStart races several starts for a few iterations each. How well a start does before any training says little
// about where it leads.
func (t *Trainer) chooseStart(ctx context.Context) error {
	const maxLap = 30 // iterations
	starts, err := t.listStarts(ctx)
	if err != nil {
		return err
	}
	best, least, lap := starts[0], math.Inf(1), min(maxLap, t.Iterations/4)
	for _, s := range starts {
		s.mixes = true // which does worse untrained, and better in the end
		t.startAt(s)
		loss := 0.0
		for iteration := 0; iteration < lap && len(starts) > 1; iteration++ {
			o, err := t.step(ctx)
			if fault.IsInput(err) { // the simulation cannot follow this start
				loss = math.Inf(1)
				break
			} else if err != nil {
				return err
			} else if iteration >= lap*2/3 {
				loss += o.loss
			}
		}
		if loss < least {
			best, least = s, loss
		}
	}
	t.startAt(starts[0])
	untrained := t.rounded()
	t.startAt(best)
	t.Untrained = untrained
	return t.checkVoltages()
}

// listStarts returns starts across the range of the voltages. The first has the write voltage that does best untrained.
func (t *Trainer) listStarts(ctx context.Context) ([]start, error) {
	const tries, ratio = 20, 0.84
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
	invented := t.startAt(start{write: largest})
	if err := t.checkVoltages(); err != nil || !invented {
		return []start{{write: largest}}, err
	}
	starts, least := []start{{write: largest / 10}}, math.Inf(1)
	// Untrained gates are least wrong where nothing switches at all, and from there nothing can be learnt.
	for try := 0; try < tries && t.scoreKind != gap; try++ {
		s := start{write: largest * math.Pow(ratio, float64(try))}
		t.startAt(s)
		seen, err := t.observe(ctx, 0, 1, 0)
		if fault.IsInput(err) {
			continue
		} else if err != nil {
			return nil, err
		}
		if loss := t.judge(seen, 0); loss < least {
			starts[0], least = s, loss
		}
	}
	for _, share := range []float64{1, 0.5, 0.25} {
		if near := math.Abs(math.Log(share*largest/starts[0].write)) < 0.25; !near {
			starts = append(starts, start{write: share * largest})
		}
	}
	return append(starts, start{write: largest, bipolar: true}), nil
}

// pulse is the start of a voltage: its value for the middle input, and its change from there to the highest.
type pulse struct{ height, swing float64 }

// startAt begins afresh. It sets the controls to the given ones, and invents the trained voltages that those leave
// empty: pulses in the first phase, and one weak random pattern in phases that read. It reports whether it invented
// any.
func (t *Trainer) startAt(s start) (invented bool) {
	t.Controls.set(t.expand(t.Given))
	*t.State = State{Controls: t.Controls, WriteVoltage: s.write,
		Mean: make([]float64, len(t.variables)), Square: make([]float64, len(t.variables)),
		Start: make([][][]float64, len(t.devices)), StartPotential: make([][][]float64, len(t.devices))}
	rng := random.Stream(t.Protocol.Seed, "train/start")
	weak := make([]float64, len(t.Driven))
	for i := range weak {
		weak[i] = readShare * s.write * (2*rng.Float64() - 1)
	}
	pulses := t.pulses(s)
	for _, v := range t.variables {
		given := t.Given.Phases[v.phase]
		switch {
		case v.kind == bias && (v.input >= len(given.Bias) || len(given.Bias[v.input]) == 0):
			if invented = true; len(given.Read) > 0 {
				*v.value = weak[v.input]
			}
			for channel := range t.inputs.half {
				if p, writes := pulses[place{v.phase, v.input, v.position, channel}]; writes {
					*v.value = p.height
				}
			}
		case v.kind == gain && (v.channel >= len(given.Gain) || len(given.Gain[v.channel][v.input]) == 0):
			invented = true
			t.turn(v, pulses[v.place].swing/t.inputs.half[v.channel])
		}
	}
	t.confine()
	return invented
}

// pulses lets each position of the clock and each channel write on an electrode of its own. A start that mixes adds
// two kinds of pulse, which gradients seldom find, since a pulse does nothing until it is strong enough. Electrodes
// that are left over each take one of the other polarity, so that more junctions hold the input.
//
// And if the target holds the product of the input with an earlier one, a pulse goes to the electrode that took the
// earlier one. A pulse closes a share of what is left open, so the junctions there come to hold that product.
func (t *Trainer) pulses(s start) map[place]pulse {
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
	pulses, channels, product := map[place]pulse{}, len(t.inputs.half), t.inputs.product
	for position := 0; position < t.Clock && writers != nil; position++ {
		on := func(written, channel int) place {
			return place{0, writers[(written*channels+channel)%len(writers)], position, channel}
		}
		first := pulse{s.write, 0.15 * s.write}
		if s.bipolar {
			first = pulse{0, s.write}
		} else if s.mixes && product.lag > 0 {
			first.swing = 0.3 * s.write
			earlier := (position + t.Clock - product.lag) % t.Clock
			pulses[on(earlier, 0)] = pulse{0.77 * s.write, -product.sign * 0.23 * s.write}
		}
		if spare := t.Clock + position; s.mixes && t.Clock > 1 && spare*channels < len(writers) && !s.bipolar {
			pulses[on(spare, 0)] = pulse{-0.75 * s.write, 0.12 * s.write}
		}
		for channel := range channels {
			pulses[on(position, channel)] = first
		}
	}
	return pulses
}

// product is a term u[t]·u[t − lag] of a target, with the sign of its coefficient. A lag of 0 means none.
type product struct {
	lag  int
	sign float64
}

// strongestProduct finds the product of the first channel, with a lag below the clock, that best explains the first
// target in so many rows.
func (s stimulus) strongestProduct(rows, clock int, middle float64) (best product) {
	const leastShare, leastDeviations = 0.02, 4 // of the target's variance; and of a correlation's sampling error
	strongest := math.Sqrt(max(leastShare, square(leastDeviations)/float64(rows)))
	for lag := 1; lag < clock; lag++ {
		var products, targets []float64
		for row := lag; row < rows; row++ {
			if target := s.Targets.Row(row)[0]; !math.IsNaN(target) {
				products = append(products, (s.Inputs.Row(row)[0]-middle)*(s.Inputs.Row(row - lag)[0]-middle))
				targets = append(targets, target)
			}
		}
		if r := stat.Correlation(products, targets, nil); math.Abs(r) > strongest {
			best, strongest = product{lag, math.Copysign(1, r)}, math.Abs(r)
		}
	}
	return best
}
