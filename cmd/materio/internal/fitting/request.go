// Package fitting is the work of `materio fit`: it turns flags and files into a problem, and a result into files.
package fitting

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"example.org/materio/experiment"
	"example.org/materio/fault"
	"example.org/materio/internal/table/iv"
	"example.org/materio/material/circuit"
	"example.org/materio/material/device"
	"example.org/materio/measure/fit"
)

// MaxNetworks limits [Request.Networks].
const MaxNetworks = 1000

// Request holds the flags of a fit.
type Request struct {
	Layout                                iv.Layout
	Model, Experiment, Drive              string
	Free, Fixed, Guesses, Bounds, HeldOut []string
	Starts, Networks, Threads             int
	Seed                                  uint64
}

// Job is a request whose files have been read.
type Job struct {
	fit.Problem
	heldOut  []fit.Recording
	notes    []string               // what was guessed about the tables
	original *experiment.Experiment // nil without an experiment file
}

// Outcome is a finished job.
type Outcome struct {
	*fit.Result
	job       *Job
	predicted []fit.Curve
}

// Read checks a request, and reads its experiment and tables.
func (q Request) Read(tables []string) (j *Job, err error) {
	j = &Job{Problem: fit.Problem{Drive: fit.Drive(q.Drive), Starts: q.Starts, Seed: q.Seed, Threads: q.Threads}}
	switch {
	case q.Networks < 0 || q.Networks > MaxNetworks:
		err = fault.Inputf("--networks is %d; give 0 to %d", q.Networks, MaxNetworks)
	case q.Experiment != "":
		err = j.readExperiment(q.Experiment, q.Networks)
	case q.Model == device.EquationsName:
		err = fault.Inputf("equations are typed in the [junction] table of an experiment; give that with --experiment")
	case q.Model != "":
		j.Model, err = device.New(q.Model)
	}
	if err != nil {
		return nil, err
	}
	if err := j.readParameters(q); err != nil {
		return nil, err
	}
	q.Layout.KeepGaps = true
	if j.Recordings, err = j.readTables(q.Layout, tables); err != nil {
		return nil, err
	}
	j.heldOut, err = j.readTables(q.Layout, q.HeldOut)
	return j, err
}

// Run fits the recordings, and predicts those that are held out.
func (j *Job) Run(ctx context.Context) (*Outcome, error) {
	result, err := fit.Fit(ctx, j.Problem)
	if err != nil {
		return nil, err
	}
	result.Warnings = slices.Concat(j.notes, result.Warnings)
	outcome := &Outcome{Result: result, job: j}
	for _, r := range j.heldOut {
		curve, err := j.Predict(ctx, result.Device, r)
		if err != nil {
			return nil, fmt.Errorf("--predict: %w", err)
		}
		outcome.predicted = append(outcome.predicted, curve)
	}
	return outcome, nil
}

func resolve(document experiment.Document) (*experiment.Experiment, circuit.Design, error) {
	resolved, err := document.Resolve()
	if err != nil {
		return nil, circuit.Design{}, err
	}
	design, err := resolved.Circuit()
	return resolved, design, err
}

// readExperiment takes the model and the network from a file. If its seed decides the wiring or a spread, other seeds
// give the other networks.
func (j *Job) readExperiment(path string, others int) error {
	document, err := experiment.Read(path)
	if err != nil {
		return err
	}
	resolved, design, err := resolve(document)
	if err != nil {
		return err
	}
	j.original, j.Network, j.Model = resolved, &design, design.Model
	const farOff = 1_000_003 // from the seeds that users try
	for i := range int64(others) {
		reseeded, err := document.With("network.seed", farOff+i)
		if err != nil {
			return err
		}
		_, other, err := resolve(reseeded)
		if err != nil {
			continue // as when an electrode touches no wire of this network
		}
		if len(design.Spread) == 0 && reflect.DeepEqual(other.Graph, design.Graph) {
			break
		}
		j.OtherNetworks = append(j.OtherNetworks, other)
	}
	return nil
}

func (j *Job) readParameters(q Request) (err error) {
	for _, key := range q.Free {
		j.Free = append(j.Free, fit.Parameter{Key: key})
	}
	if j.Fix, err = values("fix", q.Fixed, true); err != nil {
		return err
	}
	if j.Guess, err = values("guess", q.Guesses, false); err != nil {
		return err
	}
	j.Bounds = map[string][2]float64{}
	for _, setting := range q.Bounds {
		key, span, _ := strings.Cut(setting, "=")
		lowText, highText, _ := strings.Cut(span, ":")
		low, lowErr := strconv.ParseFloat(lowText, 64)
		high, highErr := strconv.ParseFloat(highText, 64)
		if errors.Join(lowErr, highErr) != nil {
			return fault.Inputf("--bound %s is not a range; write KEY=LOW:HIGH in SI units", setting)
		}
		j.Bounds[key] = [2]float64{low, high}
	}
	return nil
}

// values parses settings of the form KEY=VALUE. A key without a value, where that is allowed, gets NaN.
func values(flag string, settings []string, optional bool) (map[string]float64, error) {
	parsed := map[string]float64{}
	for _, setting := range settings {
		key, text, given := strings.Cut(setting, "=")
		value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		switch key = strings.TrimSpace(key); {
		case !given && optional:
			parsed[key] = math.NaN()
		case !given:
			return nil, fault.Inputf("--%s %s has no value; write KEY=VALUE", flag, setting)
		case err != nil || math.IsNaN(value) || math.IsInf(value, 0):
			return nil, fault.Inputf("--%s %s does not give a finite number; write KEY=VALUE in SI units", flag,
				setting)
		default:
			parsed[key] = value
		}
	}
	return parsed, nil
}

// readTables returns the recordings in the tables, and notes what was guessed about them.
func (j *Job) readTables(layout iv.Layout, paths []string) (all []fit.Recording, err error) {
	for _, path := range paths {
		recordings, err := layout.Read(path)
		if err != nil {
			return nil, err
		}
		if len(recordings) > 1 {
			j.notes = append(j.notes, fmt.Sprintf("%s: Each of its %d runs was taken to start from the same state. If "+
				"they follow one another on one device, give --join rows, which also holds some cycles out.",
				filepath.Base(path), len(recordings)))
		}
		for _, r := range recordings {
			all = append(all, fit.Recording{Name: r.Name, Time: r.Time, Voltage: r.Voltage, Current: r.Current})
			for _, note := range r.Notes {
				if note = filepath.Base(path) + ": " + note; !slices.Contains(j.notes, note) {
					j.notes = append(j.notes, note)
				}
			}
		}
	}
	return all, nil
}
