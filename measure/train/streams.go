package train

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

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
	pieces       []piece   // of one stimulus
	repeats      bool      // the seed changes nothing
	middle, half []float64 // of each input channel's range
	reach        []float64 // the furthest from the middle that the limits must allow for
	product      product
	playing      []stimulus
}

// piece is what one stream feeds in one iteration.
type piece struct {
	first  int  // its row
	begins bool // a trial, on fresh junctions
}

type stimulus struct {
	task.Recording
	number int
}

func newStreams(p *Problem) (*streams, error) {
	const draws = 8 // which show the input's range
	s, drawn := &streams{problem: p, playing: make([]stimulus, p.Streams)}, make([]stimulus, draws)
	for stream := range drawn {
		var err error
		if drawn[stream], err = s.draw(stream, 0); err != nil {
			return nil, err
		}
	}
	first := drawn[0]
	s.repeats = slices.Equal(first.Inputs.Values, drawn[1].Inputs.Values)
	rows := first.beforeHeldOut(param.Fill(p.Protocol.Scoring))
	for start, end := range first.EachTrial() {
		for row := start; row+p.Rows <= min(end, rows); row += p.Rows {
			s.pieces = append(s.pieces, piece{row, row == start})
		}
	}
	if len(s.pieces) < 2 {
		return nil, fault.Inputf("the task has %d rows before those held out, and training needs two stretches of %d, "+
			"each within one trial; give the task more rows, or lower train.rows", rows, p.Rows)
	}
	if err := s.measureInputs(drawn); err != nil {
		return nil, err
	}
	s.washOut(first)
	s.product = first.strongestProduct(rows, p.Clock, s.middle[0])
	return s, nil
}

// measureInputs finds the range of each channel. Its reach covers the confirmation's inputs too, so that the voltages
// keep their limits there even if the input has no bound.
func (s *streams) measureInputs(drawn []stimulus) error {
	seed := s.problem.ConfirmationSeed()
	built, err := s.problem.Task(seed)
	if err != nil {
		return err
	}
	confirmed, err := built.Stimulus(seed)
	if err != nil {
		return err
	}
	for channel := range confirmed.Inputs.Width {
		low, high := math.Inf(1), math.Inf(-1)
		for _, d := range drawn {
			for row := range d.Inputs.Len() {
				low, high = min(low, d.Inputs.Row(row)[channel]), max(high, d.Inputs.Row(row)[channel])
			}
		}
		if !(low < high) {
			return fault.Inputf("input channel %d of the task is constant or has gaps; give one that varies", channel)
		}
		// Another draw of a random input can lie a little further out.
		margin := 10 / float64(drawn[0].Inputs.Len())
		middle, half := (low+high)/2, (high-low)/2*(1+min(2*margin, 0.05))
		reach := half
		for row := range confirmed.Inputs.Len() {
			reach = max(reach, math.Abs(confirmed.Inputs.Row(row)[channel]-middle))
		}
		s.middle, s.half, s.reach = append(s.middle, middle), append(s.half, half), append(s.reach, reach)
	}
	return nil
}

// beforeHeldOut returns a number of first rows in which no input and no target is one that the score holds out. That
// is a share of the rows that have targets and follow a washout, so with gaps or trials it can begin early.
func (s stimulus) beforeHeldOut(scoring task.Scoring) int {
	var scored []int
	for first, end := range s.EachTrial() {
		for row := first + scoring.WashoutOf(end-first); row < min(end, s.Targets.Len()); row++ {
			if !floats.HasNaN(s.Targets.Row(row)) {
				scored = append(scored, row)
			}
		}
	}
	share := func(rows int) int { return cmp.Or(scoring.TestRows, int(math.Ceil(scoring.TestShare*float64(rows)))) }
	if len(scored) <= share(len(scored)) {
		return 0
	}
	ahead := s.Inputs.Len() - 1 - scored[len(scored)-1] // a target that lies ahead leaves the last rows without one
	return max(0, min(scored[len(scored)-share(len(scored))], s.Inputs.Len()-ahead-share(s.Inputs.Len())))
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
	recording.Targets = built.(task.Trainable).TargetsOf(recording)
	recording.Targets.Values = slices.Clone(recording.Targets.Values)
	return stimulus{recording, number}, nil
}

// washOut takes the targets from the first rows of each trial, in which the junctions are still fresh. Few rows will do
// for a series that is drawn anew. One that repeats would teach the controls its own beginning, and takes the score's
// whole washout, as does a task that gives one.
func (s *streams) washOut(drawn stimulus) {
	const few = 30
	scoring := s.problem.Protocol.Scoring
	for first, end := range drawn.EachTrial() {
		rows := min(few, s.problem.Rows/2)
		if s.repeats || scoring.Washout != nil {
			rows = scoring.WashoutOf(end - first)
		}
		for row := first; row < min(first+rows, end); row++ {
			floats.AddConst(math.NaN(), drawn.Targets.Row(row))
		}
	}
}

// batch is what one iteration feeds.
type batch struct {
	inputs, targets []task.Rows // of each stream
	begins          []bool      // for each stream, whether a trial does, on fresh junctions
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
		at, playing := iteration+stream*len(s.pieces)/len(s.playing), &s.playing[stream]
		if playing.Inputs.Values == nil || playing.number != at/len(s.pieces) {
			var err error
			if *playing, err = s.draw(stream, at/len(s.pieces)); err != nil {
				return b, err
			}
			s.washOut(*playing)
		}
		next := s.pieces[at%len(s.pieces)]
		b.begins = append(b.begins, next.begins)
		b.inputs = append(b.inputs, playing.Inputs.Range(next.first, next.first+t.Rows))
		b.targets = append(b.targets, playing.Targets.Range(next.first, next.first+t.Rows))
	}
	return b, nil
}
