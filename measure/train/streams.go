package train

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"example.org/materio/fault"
	"example.org/materio/internal/param"
	"example.org/materio/measure/task"
	"example.org/materio/random"
)

// streams cuts the task's stimuli into the pieces that successive iterations feed. A stream plays the training rows of
// one stimulus, and then of another with a new seed. The streams are staggered, so they differ even where the seed
// changes nothing, as with a file.
type streams struct {
	problem      *Problem
	pieces       int       // in one stimulus
	middle, half []float64 // of each input channel's range
	product      product
	playing      []stimulus
}

type stimulus struct {
	number          int
	inputs, targets task.Rows
}

func newStreams(p *Problem) (*streams, error) {
	s := &streams{problem: p, playing: make([]stimulus, p.Streams)}
	first, err := s.draw(0, 0)
	if err != nil {
		return nil, err
	}
	rows, scoring := first.inputs.Len(), param.Fill(p.Protocol.Scoring)
	if first.reach() > 0 { // a target that lies ahead must not be a held-out row either
		rows -= first.reach()
	}
	rows -= cmp.Or(scoring.TestRows, int(math.Ceil(scoring.TestShare*float64(first.inputs.Len()))))
	if s.pieces = rows / p.Rows; s.pieces < 2 {
		return nil, fault.Inputf("the task has %d rows before those held out, and training needs %d; "+
			"give the task more rows, or lower train.rows", max(rows, 0), 2*p.Rows)
	}
	const draws = 8 // which show the input's range
	inputs := task.Rows{Width: first.inputs.Width}
	for stream := range draws {
		drawn, err := s.draw(stream, 0)
		if err != nil {
			return nil, err
		}
		inputs.Values = append(inputs.Values, drawn.inputs.Values...)
	}
	for channel := range inputs.Width {
		low, high := math.Inf(1), math.Inf(-1)
		for row := range inputs.Len() {
			low, high = min(low, inputs.Row(row)[channel]), max(high, inputs.Row(row)[channel])
		}
		if !(low < high) {
			return nil, fault.Inputf("input channel %d of the task is constant or has gaps; give one that varies",
				channel)
		}
		// Another draw of a random input can lie a little further out.
		margin := 10 / float64(first.inputs.Len())
		s.middle, s.half = append(s.middle, (low+high)/2), append(s.half, (high-low)/2*(1+min(2*margin, 0.05)))
	}
	s.product = first.strongestProduct(rows, p.Clock, s.middle[0])
	return s, nil
}

// reach returns the number of last rows that have no target.
func (s stimulus) reach() (rows int) {
	for rows < s.targets.Len() && math.IsNaN(s.targets.Row(s.targets.Len() - 1 - rows)[0]) {
		rows++
	}
	return rows
}

func (s *streams) draw(stream, number int) (stimulus, error) {
	seed := random.Source(s.problem.Protocol.Seed, fmt.Sprint("train/stream/", stream, "/", number)).Uint64()
	built, err := s.problem.Task(seed)
	if err != nil {
		return stimulus{}, err
	}
	if gates, is := asGates(built); is { // their repeats need only serve a score, and each seed orders them anew
		const pieces = 20
		tables := gates.Truth()
		gates.Repeats = 1 + pieces*s.problem.Rows/(len(tables)*len(tables[0]))
		built = gates
	}
	recording, err := built.Stimulus(seed)
	if err != nil {
		return stimulus{}, err
	}
	targets := built.(task.Trainable).TargetsOf(recording)
	// The junctions begin fresh, so the first rows do not count.
	const washout = 30
	targets.Values = slices.Clone(targets.Values)
	for i := range min(washout, s.problem.Rows/2, targets.Len()) * targets.Width {
		targets.Values[i] = math.NaN()
	}
	return stimulus{number, recording.Inputs, targets}, nil
}

// batch is what one iteration feeds.
type batch struct {
	inputs, targets []task.Rows // of each stream
	begins          []bool      // for each stream, whether a stimulus does, on fresh junctions
	grid            grid
	offsetWeight    float64 // how much the differences between the clock's positions count in one readout's error
}

// batch depends only on the iteration and the durations, so a resumed training goes on exactly.
func (t *Trainer) batch(iteration, refinement int) (batch, error) {
	s := t.inputs
	jitter := random.Stream(t.Protocol.Seed, fmt.Sprint("train/grid/", iteration)).Float64()
	b := batch{grid: t.gridFor(t.Controls.Durations, refinement, jitter)}
	for phase := range b.grid {
		if t.rests(phase) {
			b.grid[phase] = []float64{1}
		}
	}
	for stream := range s.playing {
		piece, playing := iteration+stream*s.pieces/len(s.playing), &s.playing[stream]
		if playing.inputs.Values == nil || playing.number != piece/s.pieces {
			var err error
			if *playing, err = s.draw(stream, piece/s.pieces); err != nil {
				return b, err
			}
		}
		first := piece % s.pieces * t.Rows
		b.begins = append(b.begins, first == 0)
		b.inputs = append(b.inputs, playing.inputs.Range(first, first+t.Rows))
		b.targets = append(b.targets, playing.targets.Range(first, first+t.Rows))
	}
	return b, nil
}
