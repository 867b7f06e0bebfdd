package task

import (
	"context"
	"math"
	"slices"

	"github.com/dustin/go-humanize/english"

	"example.org/materio/fault"
	"example.org/materio/measure/readout"
	"example.org/materio/measure/task/internal/drift"
	"example.org/materio/measure/task/internal/feeding"
	"example.org/materio/measure/task/internal/metric"
	"example.org/materio/parallel"
	"example.org/materio/random"
)

// problem is a regression of targets on states, restricted to the training and held-out rows.
type problem struct {
	split
	recording      Recording
	lead           int  // rows from the states to their targets
	inputs, states Rows // for each row of the split
	targets        int
	fill           func(row int, targets []float64) // writes the first len(targets) targets of a recording's row
	keepChance     bool                             // every target needs a chance readout of its own
}

// newProblem pairs the targets of each row with the states and inputs of lead rows before.
func newProblem(r Recording, s split, lead, targets int, fill func(row int, targets []float64)) *problem {
	return &problem{
		split: s, recording: r, lead: lead, inputs: s.of(r.Inputs, lead), states: s.of(r.States, lead),
		targets: targets, fill: fill,
	}
}

func (q *problem) ownTargets() readout.LazyRows {
	return readout.LazyRows{Width: q.targets, Fill: func(i int, row []float64) { q.fill(q.rows[i], row) }}
}

// fitting holds a trained readout and its chance readout, with their error sums and the baseline's for each target.
type fitting struct {
	model, chanceModel     *readout.Linear
	real, baseline, chance []metric.Sums
	excerpt                Excerpt
	learning               *Learning
	drift                  drift.Remedy
}

func (f *fitting) scores(target int, metric string) ScoreSet {
	if f.baseline == nil {
		return ScoreSet{Score: f.real[target].Score(metric)}
	}
	return ScoreSet{
		f.real[target].Score(metric), f.baseline[target].Score(metric), f.chance[target%len(f.chance)].Score(metric),
	}
}

// Shuffled targets are statistically alike, so with more than maxShuffled targets the chance level is estimated from
// that many. The in-sample chance level is large and must be precise, so it uses all targets.
const maxShuffled = 32

// solve returns the held-out fit and, if the protocol asks for it, the in-sample fit.
func (q *problem) solve(ctx context.Context, p Protocol) (heldOut, inSample *fitting, err error) {
	sampled := min(q.targets, maxShuffled)
	if p.Omit >= OmitBaselines {
		sampled = 0
	} else if p.InSample || q.keepChance {
		sampled = q.targets
	}
	const copies = 8 // of the weights, while a strength is chosen
	if err := feeding.CheckMemory(copies*float64(q.states.Width+256)*float64(q.targets+sampled), "training the readout",
		"use fewer states or delays"); err != nil {
		return nil, nil, err
	}
	table := q.targetsAndShuffle(sampled, p.Seed)
	if heldOut, err = q.fit(ctx, p, table, q.training, q.training); err != nil || !p.InSample {
		return heldOut, nil, err
	}
	p.Trained = nil
	inSample, err = q.fit(ctx, p, table, len(q.rows), 0)
	return heldOut, inSample, err
}

// targetsAndShuffle returns a table whose rows hold the targets, followed by the first sampled targets of a random
// other row. Training and held-out rows are shuffled separately, so that nothing leaks between them.
func (q *problem) targetsAndShuffle(sampled int, seed uint64) readout.LazyRows {
	if sampled == 0 {
		return q.ownTargets()
	}
	others := shuffled(q.training, len(q.rows), seed)
	return readout.LazyRows{Width: q.targets + sampled, Fill: func(i int, row []float64) {
		q.fill(q.rows[i], row[:q.targets])
		q.fill(q.rows[others[i]], row[q.targets:])
	}}
}

// shuffled returns a permutation of 0 to all−1 that keeps the indices below training separate from the rest.
func shuffled(training, all int, seed uint64) []int {
	rng := random.Stream(seed, "task/chance")
	order := rng.Perm(training)
	for _, i := range rng.Perm(all - training) {
		order = append(order, training+i)
	}
	return order
}

// fit trains on the first training rows, and scores the rows from scored onwards.
func (q *problem) fit(ctx context.Context, p Protocol, table readout.LazyRows, training, scored int) (*fitting, error) {
	both, learning, err := q.train(ctx, p, table, training)
	if err != nil {
		return nil, err
	}
	n, f := q.targets, &fitting{learning: learning}
	sums, excerpt := q.assess(both, q.states, table, scored, p.Threads)
	if scored > 0 && p.Readout.ChoosesStrength() && p.Trained == nil {
		drifting := drift.Problem{States: q.states, Targets: q.ownTargets(), Training: q.training}
		if f.drift, err = drifting.Allow(ctx, both, sums, p.Threads); err != nil {
			return nil, err
		} else if f.drift.Targets > 0 {
			sums, excerpt = q.assess(both, q.states, table, scored, p.Threads)
		}
	}
	f.model, f.real, f.excerpt = both.Select(0, n), sums[:n], excerpt
	f.excerpt.FirstRow, f.excerpt.Rows = q.rows[scored], q.rows[scored:][:len(excerpt.Target)]
	if p.Omit < OmitBaselines {
		f.chanceModel, f.chance = both.Select(n, table.Width), sums[n:]
		if f.baseline, err = q.fitRival(ctx, p, q.inputs, training, scored); err != nil {
			return nil, err
		}
	}
	return f, q.checkSums(slices.Concat(sums, f.baseline))
}

const maxExcerptRows = 1000 // rows of an excerpt

// assess compares a readout's outputs with the targets from row first onwards, a chunk at a time.
func (q *problem) assess(
	l *readout.Linear, states readout.Source, targets readout.LazyRows, first, threads int,
) (sums []metric.Sums, excerpt Excerpt) {
	size, predictor := 96*parallel.Threads(threads), readout.NewPredictor(l, threads)
	if l.States() <= 128 { // too little work to share, so small buffers matter more
		size = 48
	}
	c := metric.NewComparison(targets.Width)
	var stateBuffer, targetBuffer []float64
	for top := first; top < len(q.rows); top += size {
		bottom := min(top+size, len(q.rows))
		predictions := predictor.Predict(states.Block(top, bottom, &stateBuffer).Values)
		block := targets.Block(top, bottom, &targetBuffer)
		c.Add(predictions, block)
		shown := min(bottom-top, maxExcerptRows-len(excerpt.Target))
		excerpt.Target = append(excerpt.Target, block.Range(0, shown).Column(0)...)
		excerpt.Prediction = append(excerpt.Prediction, predictions.Range(0, shown).Column(0)...)
	}
	return c.Totals(), excerpt
}

// train returns one readout for the targets and the shuffled targets. A readout given in p.Trained is used for both.
func (q *problem) train(
	ctx context.Context, p Protocol, table readout.LazyRows, training int,
) (*readout.Linear, *Learning, error) {
	if l := p.Trained; l != nil {
		sampled := table.Width - q.targets
		if err := checkTrained(l, q.states.Width, q.targets); err != nil {
			return nil, nil, err
		}
		twice := &readout.Linear{Origin: l.Origin, Bias: slices.Concat(l.Bias, l.Bias[:sampled]), Rank: l.Rank}
		for weights := range slices.Chunk(l.Weights, l.Outputs()) {
			twice.Weights = append(append(twice.Weights, weights...), weights[:sampled]...)
		}
		return twice, nil, nil
	}
	states, curve := q.states.Range(0, training), newLearningCurve(p, "NMSE", training)
	if curve == nil {
		both, err := readout.FitFunc(ctx, p.Readout, states, table, p.Threads)
		return both, nil, err
	}
	own := q.ownTargets()
	all, targets := metric.NewComparison(q.targets), readout.NewRows(1, q.targets)
	for i := range training {
		own.Fill(i, targets.Values)
		all.Add(targets, targets)
	}
	spreads := all.Totals()
	both, err := readout.FitOnline(ctx, p.Readout, states, table, func(row int, outputs []float64) {
		own.Fill(row, targets.Values)
		nmse := 0.0
		for t, y := range targets.Values {
			if spreads[t].Target > 0 {
				nmse += (outputs[t] - y) * (outputs[t] - y) * float64(training) / spreads[t].Target
			}
		}
		curve.add(row, nmse/float64(q.targets))
	})
	return both, &curve.Learning, err
}

func checkTrained(l *readout.Linear, states, outputs int) error {
	if l.States() != states || l.Outputs() != outputs {
		return fault.Inputf("the saved readout maps %d states to %d outputs, and this scoring has %d and %d; "+
			"use the settings that it was trained with", l.States(), l.Outputs(), states, outputs)
	}
	return nil
}

func (q *problem) checkSums(sums []metric.Sums) error {
	for _, a := range sums {
		if a.Target == 0 {
			return fault.Inputf("a target is constant over the held-out rows %d to %d, so no score is defined; "+
				"use an input that varies there", q.firstHeldOut(), q.rows[len(q.rows)-1])
		}
		if total := a.NMSE() + a.Prediction + a.Power; math.IsNaN(total) || math.IsInf(total, 0) {
			return fault.Inputf("the held-out rows hold numbers too large to score; rescale them")
		}
	}
	return nil
}

// scoreMean scores a task whose score is the mean over its targets.
func (q *problem) scoreMean(ctx context.Context, p Protocol, outputs ...string) (*Result, *fitting, error) {
	heldOut, inSample, err := q.solve(ctx, p)
	if err != nil {
		return nil, nil, err
	}
	mean := func(f *fitting) *ScoreSet {
		if f.baseline == nil {
			return &ScoreSet{Score: metric.Mean(f.real, p.Metric)}
		}
		return &ScoreSet{
			metric.Mean(f.real, p.Metric), metric.Mean(f.baseline, p.Metric), metric.Mean(f.chance, p.Metric),
		}
	}
	result := &Result{ScoreSet: *mean(heldOut), Measure: metric.Words[p.Metric]}
	if inSample != nil {
		result.InSample = mean(inSample)
	}
	if line, err := q.solveDelayLine(ctx, p); err != nil {
		return nil, nil, err
	} else if line != nil {
		result.DelayLine = new(metric.Mean(line, p.Metric))
	}
	// A useless state explains at most χ²/rows of the residual variance.
	result.samplingError = 4 * min(1, max(0, 1-result.Score)) / float64(q.heldOut())
	result.errorDetails(heldOut.real)
	result.describe(q, heldOut, inSample, outputs)
	return result, heldOut, nil
}

func (r *Result) errorDetails(sums []metric.Sums) {
	nmse := 0.0
	for _, a := range sums {
		nmse += a.NMSE() / float64(len(sums))
	}
	r.detail("nmse", nmse)
	r.detail("nrmse", math.Sqrt(nmse))
}

// describe adds what every regression task reports.
func (r *Result) describe(q *problem, heldOut, inSample *fitting, outputs []string) {
	r.Readout, r.Outputs, r.Excerpt = heldOut.model, outputs, &heldOut.excerpt
	r.Excerpt.Of = outputs[0]
	r.Weights, r.Learning = q.states.Width, heldOut.learning
	r.countRows(q.split)
	r.noteDrift(heldOut.drift)
	if strengths := heldOut.model.Strengths; len(strengths) == 1 {
		r.detail("strength", strengths[0])
	}
	if heldOut.model.Rank > 0 {
		r.detail("rank", float64(heldOut.model.Rank))
	}
	if inSample != nil && inSample.model.Rank > 0 {
		r.detail("in_sample_rank", float64(inSample.model.Rank))
	}
}

func (r *Result) countRows(s split) {
	r.detail("train_rows", float64(s.training))
	r.detail("test_rows", float64(s.heldOut()))
	r.noteGaps(s.skipped, "rows")
}

func (r *Result) noteDrift(d drift.Remedy) {
	if d.Targets > 0 {
		r.note("The states drift after the training rows, so %s a stronger penalty, for which the mean of the "+
			"held-out states was used, but no held-out target. "+
			"At strength %g in place of %g, R² would be %.3g.",
			english.Plural(d.Targets, "target got", "targets got"), d.From, d.To, d.R2)
	}
}
