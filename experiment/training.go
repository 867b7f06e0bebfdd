package experiment

import (
	"fmt"
	"slices"

	"example.org/materio/experiment/internal/network"
	"example.org/materio/fault"
	"example.org/materio/internal/bundle"
	"example.org/materio/internal/schema"
	"example.org/materio/measure/train"
	"example.org/materio/reservoir"
)

// Training is an experiment's first task as a problem for package train.
type Training struct {
	train.Problem
	TaskName   string  // the prefix of the task's results
	DeviceSeed uint64  // of the first device
	Tolerance  float64 // of the experiment's adaptive steps
	Notes      []string

	experiment Experiment
	network    *network.System
}

// Training returns what the document's [train] table asks for. threads is 0 for all cores.
func (d Document) Training(threads int) (*Training, error) {
	const usualNoise = 1e-3
	e, err := d.Resolve()
	if err != nil {
		return nil, err
	}
	n, is := e.System.(*network.System)
	if !is || e.Train == nil {
		return nil, fault.Inputf("%s: training needs a network, and a [train] table that says what may be set; "+
			"begin with materio init train-narma10", d.name)
	}
	t := &Training{experiment: *e, network: n, Tolerance: n.Tolerance}
	if folded, err := n.FoldMeters(e.env(RunOptions{Threads: threads})); err != nil {
		return nil, e.named(err)
	} else if folded {
		t.Notes = append(t.Notes, fmt.Sprintf("Training takes the meters' noise as independent and alike, so "+
			"readout.noise = %.3g and relative_noise = %.3g replace the [[meter]] tables.",
			n.Readout.Absolute, n.Readout.Relative))
	}
	if n.HasTasks() && n.Readout.Noise == (reservoir.Noise{}) {
		n.Readout.Relative = usualNoise
		t.Notes = append(t.Notes, fmt.Sprintf("The file gives no read noise, so readout.relative_noise was set to %g. "+
			"Training without noise finds differences that no lab can read.", usualNoise))
	}
	if t.Problem, err = n.Problem(e.env(RunOptions{Threads: threads}), *e.Train); err != nil {
		return nil, e.named(err)
	}
	t.TaskName, t.DeviceSeed = n.FirstTaskName(), *n.Network.Seed
	return t, nil
}

// Digest is a checksum of the settings and the input files.
func (t *Training) Digest() (string, error) {
	var inputs bundle.Bundle
	settings, err := t.experiment.relocated(inputs.Add)
	if err != nil {
		return "", err
	}
	own, err := schema.Encode(&Scan{Train: t.experiment.Train})
	if err != nil {
		return "", err
	}
	return inputs.Digest(slices.Concat(settings, own))
}

// Confirmation says how some controls are tried.
type Confirmation struct {
	Seed, DeviceSeed uint64
	Tolerance        float64
	Noise            reservoir.Noise
}

// With returns the ordinary experiment that plays some controls.
func (t *Training) With(controls train.Controls, c Confirmation) *Experiment {
	e, n := t.experiment, t.network.WithControls(t.Problem, controls)
	n.Readout = new(*n.Readout)
	n.Tolerance, n.Network.Seed, n.Readout.Noise = c.Tolerance, &c.DeviceSeed, c.Noise
	e.System, e.Seed, e.Scan = n, c.Seed, Scan{}
	return &e
}

// Portable returns the experiment as a file for the folder dir, into which it copies the input files.
func (e *Experiment) Portable(dir string) ([]byte, error) {
	var inputs bundle.Bundle
	text, err := e.relocated(inputs.Add)
	if err != nil {
		return nil, err
	}
	return text, inputs.Write(dir)
}
