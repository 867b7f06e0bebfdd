// Package training is materio train: it trains an experiment's controls, confirms them, and fills the results folder.
package training

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"example.org/materio/experiment"
	"example.org/materio/fault"
	"example.org/materio/internal/outdir"
	"example.org/materio/internal/report"
	"example.org/materio/measure/train"
)

// The files of a training's folder.
const (
	TrainedFile  = "trained.toml"
	ControlsFile = "controls.csv"
	VoltagesFile = "voltages.csv"

	manifestFile   = "training.toml"
	checkpointFile = "checkpoint.bin"
)

// Options are the choices that do not change a training's result.
type Options struct {
	Out             string
	Force, NoReport bool
	Threads         int
	// Progress is called after each iteration, with training's own estimate of the score.
	Progress func(done, total int, score float64)
}

// session is one call of Run.
type session struct {
	Options
	*experiment.Training
	trainer *train.Trainer
	folder  *outdir.Folder
	digest  string
}

// Run trains a document, from where an earlier call on the same folder stopped. If ctx is cancelled, the folder keeps
// what has been done.
func Run(ctx context.Context, document experiment.Document, options Options) (*Outcome, error) {
	s, err := &session{Options: options}, error(nil)
	if s.Training, err = document.Training(options.Threads); err != nil {
		return nil, err
	}
	if s.digest, err = s.Digest(); err != nil {
		return nil, err
	}
	s.folder, err = outdir.Claim(s.Out, outdir.Result{
		Kind: "train", Key: s.digest, Seal: experiment.SummaryFile, Logs: []string{checkpointFile},
		Names: append(report.Names(!s.NoReport), TrainedFile, ControlsFile, VoltagesFile, experiment.SummaryFile),
		Reads: []string{document.Name()},
	}, s.Force)
	if err != nil {
		return nil, err
	}
	defer s.folder.Close()
	outcome, err := s.run(ctx, document)
	if fault.IsInput(err) {
		err = fmt.Errorf("%s: %w", document.Name(), err)
	}
	return outcome, err
}

func (s *session) run(ctx context.Context, document experiment.Document) (o *Outcome, err error) {
	if s.trainer, err = train.New(ctx, s.Problem, s.load()); err != nil {
		return nil, err
	}
	if !s.folder.Same() { // only now, so that a mistake in the file leaves an earlier result whole
		text, err := document.TOML()
		if err := cmp.Or(err, s.folder.WriteFile(manifestFile, text)); err != nil {
			return nil, err
		}
		if err := s.folder.Replace(); err != nil {
			return nil, err
		}
	}
	if err := s.train(ctx); err != nil {
		return nil, err
	}
	controls, err := s.trainer.Result(ctx)
	if err != nil {
		return nil, err
	}
	if o, err = s.confirm(ctx, controls); err != nil {
		return nil, err
	}
	return o, s.publish(o)
}

func (s *session) train(ctx context.Context) (err error) {
	const saveEvery = 10 * time.Second
	t, saved := s.trainer, time.Now()
	for err == nil && !t.Done() {
		if err = t.Step(ctx); err == nil && s.Progress != nil {
			s.Progress(len(t.Scores), t.Iterations, recentMean(t.Scores))
		}
		if err == nil && time.Since(saved) > saveEvery {
			err, saved = s.save(), time.Now()
		}
	}
	return cmp.Or(s.save(), err)
}

// checkpoint is the content of its file.
type checkpoint struct {
	Digest string
	State  *train.State
}

func (s *session) save() error {
	var content bytes.Buffer
	if err := gob.NewEncoder(&content).Encode(checkpoint{s.digest, s.trainer.State}); err != nil {
		return err
	}
	return outdir.WriteFile(filepath.Join(s.Out, checkpointFile), content.Bytes())
}

// load returns the state that the same training left in the folder, or nil if it must start afresh.
func (s *session) load() *train.State {
	var saved checkpoint
	content, err := os.ReadFile(filepath.Join(s.Out, checkpointFile))
	if err != nil || gob.NewDecoder(bytes.NewReader(content)).Decode(&saved) != nil || saved.Digest != s.digest {
		return nil
	}
	return saved.State
}

func (s *session) publish(o *Outcome) error {
	trained, err := s.With(o.controls, o.trial).Portable(s.folder.Staging)
	if err != nil {
		return err
	}
	o.Page = s.page(o, string(trained))
	summary, err := json.MarshalIndent(o, "", "  ")
	if err := cmp.Or(err, s.folder.WriteFile(TrainedFile, trained), s.writeControls(o.controls), s.writeVoltages(o),
		s.folder.WriteFile(experiment.SummaryFile, append(summary, '\n'))); err != nil {
		return err
	}
	return report.Update(s.folder, o.Page, !s.NoReport)
}
