package training

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat"

	"example.org/materio/experiment"
	"example.org/materio/figure"
	"example.org/materio/internal/version"
	"example.org/materio/measure/train"
	"example.org/materio/parallel"
	"example.org/materio/reservoir"
)

// Outcome is the content of a training's summary.json. Every score but TrainingScore is on inputs that training never
// saw.
type Outcome struct {
	Format  int    `json:"format"`
	Version string `json:"version"`
	Task    string `json:"task"`

	Score         float64  `json:"score"`
	Untrained     float64  `json:"untrained"`
	DelayLine     *float64 `json:"delay_line"` // nil, like EchoState, for a task without a readout
	EchoState     *float64 `json:"echo_state"`
	Frozen        float64  `json:"frozen_junctions"`
	TenfoldNoise  float64  `json:"tenfold_noise"`
	TrainingScore float64  `json:"training_score"`
	// Devices holds the score on each device that was trained on, and UnseenDevice that on one more, if they are
	// several.
	Devices      []float64 `json:"devices"`
	UnseenDevice *float64  `json:"unseen_device"`

	Weights    int      `json:"weights"`
	Controls   int      `json:"controls"`
	Iterations int      `json:"iterations"`
	Seed       uint64   `json:"seed"`
	Tolerance  float64  `json:"tolerance"`
	Notes      []string `json:"notes"`

	// Run is the summary of trained.toml.
	Run  *experiment.Summary `json:"run"`
	Page figure.Page         `json:"-"`

	controls train.Controls
	trial    experiment.Confirmation
}

// recentMean returns the mean of the last scores, each of which comes from few rows.
func recentMean(scores []float64) float64 { return stat.Mean(scores[max(0, len(scores)-20):], nil) }

// confirm scores the controls and their rivals, with a new seed and a tenth of the tolerance.
func (s *session) confirm(ctx context.Context, controls train.Controls) (*Outcome, error) {
	const finestTolerance = 1e-9
	t := s.trainer
	trial := experiment.Confirmation{Seed: t.ConfirmationSeed(), DeviceSeed: s.DeviceSeed, Noise: t.Noise,
		Tolerance: max(round(s.Tolerance/10), finestTolerance)}
	o := &Outcome{Format: 1, Version: version.Number, Task: s.TaskName, TrainingScore: recentMean(t.Scores),
		Controls: t.Count(), Iterations: t.Iterations, Seed: trial.Seed, Tolerance: trial.Tolerance,
		Notes: append([]string{}, s.Notes...), Devices: make([]float64, t.Devices), controls: controls, trial: trial}
	var jobs []func() error
	try := func(score *float64, controls train.Controls, trial experiment.Confirmation) {
		jobs = append(jobs, func() error {
			result, err := s.With(controls, trial).Run(ctx, experiment.RunOptions{Threads: 1})
			if err != nil {
				return err
			}
			if *score, _ = scalar(&result.Summary, s.TaskName+"_score"); score == &o.Score {
				o.Run, o.Notes = &result.Summary, append(o.Notes, result.Page.Warnings...)
			}
			return nil
		})
	}
	noisier := trial
	noisier.Noise = reservoir.Noise{Absolute: 10 * t.Noise.Absolute, Relative: 10 * t.Noise.Relative}
	try(&o.Score, controls, trial)
	try(&o.TenfoldNoise, controls, noisier)
	try(&o.Untrained, t.Untrained, trial)
	for other, device := trial, 1; t.Devices > 1 && device <= t.Devices; device++ {
		if other.DeviceSeed++; device < t.Devices {
			try(&o.Devices[device], controls, other)
		} else {
			o.UnseenDevice = new(0.0)
			try(o.UnseenDevice, controls, other)
		}
	}
	jobs = append(jobs, func() (err error) {
		o.Frozen, err = t.ScoreFrozen(ctx, controls, trial.Seed)
		return err
	})
	err := parallel.For(ctx, s.Threads, len(jobs), func(_, job int) error { return jobs[job]() })
	if err != nil {
		return nil, err
	}
	if line, has := scalar(o.Run, s.TaskName+"_delay_line"); has {
		o.DelayLine = &line
	}
	weights, _ := scalar(o.Run, s.TaskName+"_weights")
	if o.Devices[0], o.Weights = o.Score, int(weights); o.Weights > 0 {
		score, err := t.ScoreEchoState(ctx, o.Weights, trial.Seed)
		if err != nil {
			return nil, err
		}
		o.EchoState = &score
	}
	o.addWarnings()
	return o, nil
}

func scalar(summary *experiment.Summary, name string) (float64, bool) {
	value := summary.Get(name)
	switch x := value.(type) {
	case float64:
		return x, true
	case int:
		return float64(x), true
	}
	return 0, false
}

func (o *Outcome) addWarnings() {
	size := max(math.Abs(o.Score), math.Abs(o.TrainingScore))
	luck, tie := 0.1, 0.01*size
	if o.Weights == 0 { // a gate's gap rests on deviations from a few dozen rows
		luck, tie = 0.4, 1
	}
	if o.TrainingScore-o.Score > luck*size && len(o.Devices) == 1 {
		o.Notes = append(o.Notes, fmt.Sprintf("Training's own estimate was %.3g, which the confirmation does not "+
			"bear out. The task may hold out too few rows for a steady score, or training's time steps may be too "+
			"coarse (lower train.growth or train.first_step).", o.TrainingScore))
	}
	if o.Score <= o.Untrained {
		o.Notes = append(o.Notes, "Training did not improve on the untrained controls.")
	}
	if o.Frozen >= o.Score-tie {
		o.Notes = append(o.Notes, "Junctions that never change do as well, so their switching adds nothing here. "+
			"They may need higher voltages or a longer phase or, if they never forget, a phase that resets them.")
	}
}
