package task

import (
	"cmp"
	"context"
	"math"
	"slices"

	"example.org/materio/fault"
	"example.org/materio/internal/param"
	"example.org/materio/measure/readout"
	"example.org/materio/measure/task/internal/feeding"
	"example.org/materio/measure/task/internal/gap"
	"example.org/materio/random"
	"example.org/materio/reservoir"
)

// Classify is the task of predicting the class of each labelled sequence. The last sequences of each class are held
// out, and the score is the fraction of them that is classified correctly.
type Classify struct {
	Pool  string `key:"pool" default:"mean" oneof:"mean|last|all" help:"what the readout sees of a sequence: its mean states, its last, or those of all its rows"`
	Every int    `key:"every" default:"1" min:"1" max:"1e6" unit:"rows" help:"with pool all, see only one row in so many, counted back from the last"`
	Keep  int    `key:"keep" default:"0" min:"0" max:"1e6" help:"with pool all, see only so many of the latest of those rows; 0 for all"`
	Pause int    `key:"pause" default:"0" min:"0" max:"1e6" unit:"rows" help:"inputs of 0 fed after each sequence"`
	Reset bool   `key:"reset" default:"false" help:"return the material to its starting state before each sequence"`
	// Examples holds the inputs, sequences and classes of the stimulus, which presents them in a seeded random order.
	// See [Waveforms].
	Examples Recording
}

// DefaultClassify reads the mean states of each example.
func DefaultClassify(examples Recording) Classify {
	c := param.Defaults[Classify]()
	c.Examples = examples
	return c
}

// Stimulus implements [Task].
func (c Classify) Stimulus(seed uint64) (Recording, error) {
	c = param.Fill(c)
	from := c.Examples
	if err := cmp.Or(param.Check(c), c.Check(), checkSequences(from)); err != nil {
		return Recording{}, err
	}
	gaps, err := gap.Find("input", from.Inputs) // a material cannot be fed a gap
	if err != nil {
		return Recording{}, err
	}
	from.Sequences = slices.DeleteFunc(slices.Clone(from.Sequences), func(s Sequence) bool {
		return gaps.Within(s.First, s.End)
	})
	rows := 0
	for _, s := range from.Sequences {
		rows += s.End - s.First + c.Pause
	}
	inputs, err := feeding.Allocate(rows, from.Inputs.Width, "the input", "shorten the pause")
	if err != nil {
		return Recording{}, err
	}
	r, row := Recording{Inputs: inputs, Classes: from.Classes}, 0
	for _, i := range random.Stream(seed, "task/order").Perm(len(from.Sequences)) {
		s := from.Sequences[i]
		end := row + s.End - s.First
		copy(inputs.Range(row, end).Values, from.Inputs.Range(s.First, s.End).Values)
		r.Sequences, row = append(r.Sequences, Sequence{row, end, s.Class}), end+c.Pause
	}
	return r, nil
}

// Check rejects settings that the pool would ignore.
func (c Classify) Check() error {
	if c.Pool != poolAll && (c.Every > 1 || c.Keep > 0) {
		return fault.Inputf("every and keep choose among the rows of pool %q, and pool is %q; change it",
			poolAll, c.Pool)
	}
	return nil
}

// Score implements [Task].
func (c Classify) Score(ctx context.Context, r Recording, p Protocol) (*Result, error) {
	c, p = param.Fill(c), p.withDefaults()
	if err := p.check(c, r, false); err != nil {
		return nil, err
	}
	set, err := c.divideSequences(r, p)
	if err != nil {
		return nil, err
	}
	result, err := set.score(ctx, set.pooled(r.States, set.sequences), p)
	if err != nil {
		return nil, err
	}
	changes := 0
	for i, s := range r.Sequences[1:] {
		if s.Class != r.Sequences[i].Class {
			changes++
		}
	}
	if changes < len(r.Classes) {
		result.note("The classes were recorded one after another, so drift alone can tell them apart; " +
			"record them in a mixed order.")
	}
	return result, nil
}

func (c Classify) restores() bool { return c.Reset }

func (c Classify) feedAndRestore(
	ctx context.Context, stimulus Recording, r reservoir.Reservoir, p Protocol,
) (func() (*Result, error), error) {
	c = param.Fill(c)
	p.Washout = cmp.Or(p.Washout, new(0))
	if err := p.checkSettings(c); err != nil {
		return nil, err
	}
	set, err := c.divideSequences(stimulus, p)
	if err != nil {
		return nil, err
	}
	samples := samples{len(set.sequences), set.pooling, func(i int, _ []float64) Rows {
		return stimulus.Inputs.Range(set.sequences[i].First, set.sequences[i].End)
	}}
	return samples.feed(ctx, r, stimulus.Inputs.Range(0, UnbrokenRows(c, stimulus)), p, set.score)
}

// sequenceSet holds the sequences of a recording that are used: first those for training, and then the held-out ones.
type sequenceSet struct {
	pooling
	recording         Recording
	sequences         []Sequence
	training, skipped int
}

func (c Classify) divideSequences(r Recording, p Protocol) (set sequenceSet, err error) {
	if err := cmp.Or(c.Check(), checkSequences(r)); err != nil {
		return set, err
	}
	gaps, err := r.findGaps()
	if err != nil {
		return set, err
	}
	all := len(r.Sequences)
	r.Sequences = slices.DeleteFunc(slices.Clone(r.Sequences), func(s Sequence) bool {
		if c.Pool == poolLast {
			return gaps.inputs.Within(s.First, s.End) || gaps.states.At(s.End-1)
		}
		return gaps.inputs.Within(s.First, s.End) || gaps.states.Within(s.First, s.End)
	})
	training, test, err := holdOutByClass(r, p)
	if err != nil {
		return set, err
	}
	lengths := sortedLengths(training)
	return sequenceSet{
		pooling{c.Pool, c.Every, c.Keep, lengths[len(lengths)/2]}, r, slices.Concat(training, test), len(training),
		max(all, len(c.Examples.Sequences)) - len(r.Sequences),
	}, nil
}

// score scores the features of the sequences. The baseline sees every input of a sequence, and the delay line its
// latest ones.
func (s sequenceSet) score(ctx context.Context, states Rows, p Protocol) (*Result, error) {
	u, longest := s.recording.Inputs, slices.Max(sortedLengths(s.sequences[:s.training]))
	whole := pooling{poolAll, (longest*u.Width + readout.MaxStates - 1) / readout.MaxStates, 0, longest}
	all := &Cases{states: features{rows: states}, classes: s.recording.Classes, training: s.training, whole: true}
	for _, one := range s.sequences {
		all.labels = append(all.labels, one.Class)
	}
	if p.Omit < OmitBaselines {
		if err := feeding.CheckMemory(2*float64(len(s.sequences))*float64(whole.rows()*u.Width), "the baseline",
			"use shorter sequences"); err != nil {
			return nil, err
		}
		all.inputs.rows = whole.pooled(u, s.sequences)
	}
	if taps := (Recording{Inputs: u, States: states}).taps(); taps < longest {
		all.delayLine = func() (Rows, error) {
			line := readout.NewRows(len(s.sequences), taps*u.Width)
			for i, one := range s.sequences {
				latest := u.Range(max(one.First, one.End-taps), one.End).Values
				copy(line.Row(i)[line.Width-len(latest):], latest)
			}
			return line, nil
		}
	}
	result, err := all.Score(ctx, p)
	if err != nil {
		return nil, err
	}
	result.pooling = s.pooling
	result.detail("train_sequences", float64(s.training))
	result.detail("test_sequences", float64(len(s.sequences)-s.training))
	result.noteGaps(s.skipped, "sequences")
	return result, nil
}

// holdOutByClass splits the sequences that end after the washout into training and test sets, stratified by class. The
// training sequences are interleaved, so that every part of the set holds all classes.
func holdOutByClass(r Recording, p Protocol) (training, test []Sequence, err error) {
	if p.TestRows > 0 {
		return nil, nil, fault.Inputf("classification holds out a share of each class; give test_share, not test_rows")
	}
	byClass, progress := make([][]Sequence, len(r.Classes)), map[Sequence]float64{}
	settled := map[int]int{} // the end of each trial's washout, by its first row
	for first, end := range r.EachTrial() {
		settled[first] = first + p.WashoutOf(end-first)
	}
	for _, s := range r.Sequences {
		if s.End > settled[r.trialStart(s.First)] {
			byClass[s.Class] = append(byClass[s.Class], s)
		}
	}
	for class, own := range byClass {
		kept := len(own) - max(1, int(math.Round(p.TestShare*float64(len(own)))))
		if kept < 2 {
			return nil, nil, fault.Inputf("too few sequences: class %q has %d after the washout and without a gap, "+
				"and needs 2 to train on and 1 to test on; record more, or say where each sequence begins",
				r.Classes[class], len(own))
		}
		for i, s := range own[:kept] {
			progress[s] = (float64(i) + 0.5) / float64(kept)
		}
		training, test = append(training, own[:kept]...), append(test, own[kept:]...)
	}
	slices.SortStableFunc(training, func(a, b Sequence) int { return cmp.Compare(progress[a], progress[b]) })
	return training, test, nil
}
