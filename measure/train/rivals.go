package train

import (
	"context"
	"encoding/binary"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.org/materio/fault"
	"example.org/materio/material/esn"
	"example.org/materio/measure/task"
	"example.org/materio/parallel"
	"example.org/materio/random"
	"example.org/materio/reservoir"
)

// score runs the task of a seed on a reservoir, behind meters with the given noise.
func (t *Trainer) score(ctx context.Context, r reservoir.Reservoir, noise reservoir.Noise, readouts int,
	seed uint64) (float64, error) {
	built, err := t.Task(seed)
	if err == nil {
		r, err = reservoir.Noisy(r, noise, seed)
	}
	if err == nil {
		r, err = reservoir.Clocked(r, readouts)
	}
	if err != nil {
		return 0, err
	}
	protocol := t.Protocol
	protocol.Seed, protocol.Omit, protocol.Threads = seed, task.OmitBaselines, 1
	result, err := task.Run(ctx, built, r, protocol)
	if err != nil {
		return 0, err
	}
	return result.Score, nil
}

// ScoreFrozen returns the score of some controls on the first device, if its junctions never change. What the score
// of the real device has beyond that is due to their switching.
func (t *Trainer) ScoreFrozen(ctx context.Context, c Controls, seed uint64) (float64, error) {
	grid := t.gridFor(c.Durations, t.Refinement+2, 0)
	if in := t.devices[0].Inputs(); !in.HasCapacitors() { // nothing then depends on time
		grid = newGrid(c.Durations, math.Inf(1), usualGrowth, 0)
	}
	steps := grid.steps(c)
	return t.score(ctx, &frozen{ctx: ctx, device: t.devices[0], controls: c, steps: steps}, t.Noise, t.Readouts, seed)
}

// frozen is a device as a reservoir, with junctions that keep their states.
type frozen struct {
	*device
	ctx      context.Context
	controls Controls
	steps    []timeStep
	now      frozenState
	saved    []frozenState // a snapshot is an index into these
}

type frozenState struct {
	row       int
	potential [][]float64
}

func (f *frozen) Inputs() int { return len(f.controls.Phases[0].Gain) }
func (f *frozen) States() int { return f.controls.readings() }

func (f *frozen) Step(inputs, states []float64) error {
	const blockRows = 32
	for block := range slices.Chunk(inputs, blockRows*f.Inputs()) {
		rows := task.Rows{Width: f.Inputs(), Values: block}
		in := f.play(f.controls, f.steps, []task.Rows{rows}, f.now.row)
		in.Frozen, in.StartPotential = true, f.now.potential
		run, err := f.Forward(f.ctx, in)
		if err != nil {
			return err
		}
		f.eachReading(f.controls, run.Signals, 0, func(state int, x *float64) { states[state] = *x })
		states, f.now = states[rows.Len()*f.States():], frozenState{f.now.row + rows.Len(), run.EndPotential}
	}
	return nil
}

func (f *frozen) Snapshot() ([]byte, error) {
	f.saved = append(f.saved, f.now)
	return binary.AppendUvarint(nil, uint64(len(f.saved)-1)), nil
}

func (f *frozen) Restore(snapshot []byte) error {
	index, size := binary.Uvarint(snapshot)
	if size <= 0 || index >= uint64(len(f.saved)) {
		return fault.Inputf("the snapshot is not of this reservoir")
	}
	f.now = f.saved[index]
	return nil
}

// ScoreEchoState returns the score of a tuned echo state network with so many units, under the same relative noise.
// A search on other inputs chooses its settings, at random and then about the best, and
// the score is the median of five networks.
func (t *Trainer) ScoreEchoState(ctx context.Context, units int, seed uint64) (float64, error) {
	const networks, budget = 5, 2000 // the budget is in units, summed over the candidates
	candidates := min(max(budget/units, 36), 120)
	rng := random.Stream(t.Protocol.Seed, "train/echo")
	between := func(low, high float64) float64 { return low * math.Pow(high/low, rng.Float64()) }
	settings := make([]esn.Random, candidates)
	for i := range settings {
		s := esn.DefaultRandom()
		s.Units, s.Connectivity = units, min(1, 20/float64(units))
		s.SpectralRadius, s.Bias = between(0.6, 1.3), between(0.03, 1)
		s.InputScaling = between(0.01, 2) / slices.Max(t.inputs.half)
		if i%3 == 0 {
			s.Leak = between(0.1, 1)
		}
		settings[i] = s
	}
	// medians scores each of the settings on several networks, whose inputs' seeds lie stride apart.
	medians := func(settings []esn.Random, networks int, seed, stride uint64) (medians []float64, err error) {
		scores := make([]float64, len(settings)*networks)
		err = parallel.For(ctx, t.Protocol.Threads, len(scores), func(_, i int) error {
			network, err := esn.NewRandom(settings[i/networks], len(t.inputs.half), seed+uint64(i%networks))
			if err == nil {
				scores[i], err = t.score(ctx, network, reservoir.Noise{Relative: t.Noise.Relative}, 1,
					seed+stride*uint64(i%networks))
			}
			return err
		})
		for group := range slices.Chunk(scores, networks) {
			slices.Sort(group)
			medians = append(medians, group[networks/2])
		}
		return medians, err
	}
	rounds := []struct{ networks, kept, variants int }{{1, candidates / 6, 3}, {1, 5, 0}, {networks, 1, 0}}
	for _, round := range rounds {
		scores, err := medians(settings, round.networks, rng.Uint64()/2, 1)
		if err != nil {
			return 0, err
		}
		var best []esn.Random
		for range round.kept {
			i := floats.MaxIdx(scores)
			best, scores[i] = append(best, settings[i]), math.Inf(-1)
			for range round.variants {
				s := settings[i]
				s.SpectralRadius, s.Leak = s.SpectralRadius*between(0.85, 1.18), min(1, s.Leak*between(0.7, 1.6))
				s.InputScaling, s.Bias = s.InputScaling*between(0.4, 2.5), s.Bias*between(0.4, 2.5)
				best = append(best, s)
			}
		}
		settings = best
	}
	scores, err := medians(settings, networks, seed, 0)
	return scores[0], err
}
