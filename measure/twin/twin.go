// Package twin fits a physical network to a recording of a chip's electrodes, and judges it on rows that it never saw.
//
// The network has a junction between every two electrodes, some inner nodes, and capacitors to ground. Capacitors and
// switching are each kept only if the training rows call for them. Gradients come from package adjoint.
package twin

import (
	"context"
	"math"
	"slices"

	"example.org/materio/internal/param"
	"example.org/materio/material/rig"
)

// Options are the settings of a fit.
type Options struct {
	Train      float64 `key:"train" default:"0.7" min:"0.3" max:"0.95" help:"the share of the rows that is fitted; the rest judge the twin"`
	Iterations int     `key:"iterations" default:"800" min:"10" max:"1000000" help:"steps of the optimiser once switching has been found"`
	Wires      int     `key:"wires" default:"5" min:"1" max:"20" help:"the most inner nodes for each electrode that does not float, if there is switching"`
	Resistance float64 `key:"resistance" default:"0" min:"0" max:"1e12" unit:"Ω" help:"a known resistor between each recorded drive or ground and its pad; 0 estimates it"`
	Seed       uint64  // of the starting network, the echo state network and the simulated noise
	// Progress, if not nil, is told how many steps the optimisers have taken.
	Progress func(done int)
}

// Result is a twin, and how good it is.
type Result struct {
	Setup
	Network *Network
	// Meters has each electrode's, for its signal in a run. Their noise is all that the twin leaves unexplained in the
	// training rows.
	Meters    []rig.FlawedMeter
	Switching Switching
	TrainRows int
	Washout   int // the first of those, in which capacitors are still charging; they are not judged
	// Measured and Predicted are readings × electrodes, as the meters show them: the voltage of each floating electrode
	// and the current of each other one. The prediction runs free from the first row, and Simulated adds noise to it.
	Measured, Predicted, Simulated []float64
	// The scores on the held-out rows: of the twin, of the best networks with and without switching (the twin is one of
	// them), of resistors alone, and of the two models that know no physics.
	Twin, WithSwitching, WithoutSwitching, Resistors, LinearFilter, EchoState Score
	// Unexplained lists the electrodes whose readings do not follow the drives, and Undriven those for which the data
	// do not determine what a drive of their own would do.
	Unexplained, Undriven []string
	Notes                 []string
}

// The gains in loss, a mean logarithm of squared errors, from which capacitors are kept, and from which a network
// without them is no longer tried.
const usefulGain, decisiveGain = 0.04, 0.4

// fitted is a model with its free-running prediction of every row.
type fitted struct {
	*model
	channels []float64
}

// search holds what the stages of a fit share.
type search struct {
	*data
	options Options
	done    int
}

func (s *search) tick() {
	if s.done++; s.options.Progress != nil {
		s.options.Progress(s.done)
	}
}

func (s *search) predict(ctx context.Context, m *model) (fitted, error) {
	channels, err := m.network().Run(ctx, &s.Setup, s.rows)
	return fitted{m, channels}, err
}

// Fit fits a twin to the first rows of a recording. Every choice is made on those, and the rest only give the scores.
func Fit(ctx context.Context, recording Recording, options Options) (*Result, error) {
	options = param.Fill(options)
	if err := param.Check(options); err != nil {
		return nil, err
	}
	d, err := prepare(recording, options)
	if err != nil {
		return nil, err
	}
	s := &search{data: d, options: options}
	resistors, passive, gain, err := s.fitWithoutSwitching(ctx)
	if err != nil {
		return nil, err
	}
	tested := d.train * 4 / 5 // the training rows from here on test for switching
	descent, err := s.screen(ctx, s.starts(resistors, passive, gain), s.misfit(passive.channels), tested)
	if err != nil {
		return nil, err
	}
	switching, err := s.predict(ctx, descent.model)
	if err != nil {
		return nil, err
	}
	r := &Result{Setup: d.Setup, TrainRows: d.train, Washout: d.washout, Notes: d.notes}
	if r.Switching, passive, err = s.testSwitching(ctx, passive, switching, descent, tested); err != nil {
		return nil, err
	}
	twin := passive
	if r.Switching.Kept() {
		if switching, err = s.refine(ctx, descent); err != nil {
			return nil, err
		}
		twin = switching
	}
	r.Network, r.Meters = twin.network(), d.fitMeters(twin.channels)
	if r.Predicted, r.Simulated, err = d.read(twin.channels, r.Meters, options.Seed); err != nil {
		return nil, err
	}
	r.Measured = d.signed(slices.Clone(d.measured))
	r.Twin, r.Resistors = d.score(twin.channels), d.score(resistors.channels)
	r.WithSwitching, r.WithoutSwitching = d.score(switching.channels), d.score(passive.channels)
	r.Unexplained, r.Undriven = d.unexplained(twin.channels), d.undriven()
	if r.LinearFilter, err = d.linearFilter(ctx); err != nil {
		return nil, err
	}
	r.EchoState, err = d.echoState(ctx, options.Seed)
	return r, err
}

// starts returns up to four networks that switch. Without capacitors nothing yet tells when the meters are read, so it
// tries no delay, a short one and a long one.
func (s *search) starts(resistors, passive fitted, gain float64) (starts []*model) {
	const early, late = -2.5, 2.0 // logits of the delay
	misfit := s.misfit(passive.channels)
	if gain >= usefulGain {
		starts = append(starts, s.startSwitching(passive.model, passive.channels, misfit))
	}
	for _, logit := range []float64{0, early, late} {
		if gain < decisiveGain {
			m := s.startSwitching(resistors.model, resistors.channels, misfit)
			m.instant, m.early, *m.split(m.x).delay = logit == 0, logit == early, logit
			starts = append(starts, m)
		}
	}
	return starts
}

// screen fits each start briefly to the first rows, and goes on with the best.
func (s *search) screen(ctx context.Context, starts []*model, misfit float64, rows int) (*descent, error) {
	const trial, further, rate = 40, 80, 0.06
	var best *descent
	for _, m := range starts {
		d, err := newDescent(s.data, m, min(max(10*misfit, 0.05), 1))
		if err == nil && m.charged != nil {
			err = d.correct(ctx, rows)
		}
		if err == nil {
			err = d.descend(ctx, rows, trial, rate, rate, s.tick)
		}
		if err != nil {
			return nil, err
		}
		if best == nil || d.loss < best.loss {
			best = d
		}
	}
	return best, best.descend(ctx, rows, further, rate, 0, s.tick)
}

// refine goes on with all the training rows, and corrects for the error of its steps as the rate falls.
func (s *search) refine(ctx context.Context, d *descent) (fitted, error) {
	stages := []struct{ share, from, to float64 }{
		{0.25, 0.07, 0.06}, {0.3, 0.06, 0.035}, {0.3, 0.035, 0.01}, {0.15, 0.01, 0},
	}
	for i, stage := range stages {
		if i > 0 {
			if err := d.correct(ctx, s.train); err != nil {
				return fitted{}, err
			}
		}
		iterations := int(math.Round(stage.share * float64(s.options.Iterations)))
		if err := d.descend(ctx, s.train, iterations, stage.from, stage.to, s.tick); err != nil {
			return fitted{}, err
		}
	}
	return s.predict(ctx, d.model)
}
