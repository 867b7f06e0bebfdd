// Package sweep runs an experiment at many parameter values (points), and keeps the results in a folder from which it
// can resume.
//
// The folder holds the definition and a copy of the inputs, so any number of workers can run points, on any machine
// that can reach it.
package sweep

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.org/materio/experiment"
	"example.org/materio/fault"
	"example.org/materio/internal/bundle"
	"example.org/materio/internal/outdir"
	"example.org/materio/internal/schema"
)

// The files of a sweep's folder.
const (
	ManifestFile = "sweep.json"
	ResultsFile  = "results.csv"
	traceFolder  = "traces"
)

const format = 1

// manifest is the content of sweep.json.
type manifest struct {
	Format     int               `json:"format"`
	Digest     string            `json:"settings_digest"`
	Definition Definition        `json:"definition"`
	Name       string            `json:"experiment_name"`
	Text       string            `json:"experiment"` // as written, since the defaults depend on what varies
	Seed       uint64            `json:"seed"`
	Inputs     map[string]string `json:"inputs"` // from each path as written to its copy
	// Adaptive is missing from the sweeps of release 0.1, which finish with the defaults that they began with.
	Adaptive bool `json:"adaptive_by_default,omitempty"`
}

// Sweep is a folder with its definition.
type Sweep struct {
	Dir string
	manifest
	document experiment.Document
	grid     *grid
	schedule schedule
	share    string // see Share

	folder   *outdir.Folder // nil for a worker, which writes only journals and traces
	released bool           // see Release
}

// Check returns the error that Prepare would give for an invalid definition, and writes nothing. changed reports
// whether dir holds a sweep with other settings or inputs.
func Check(dir string, document experiment.Document, definition Definition) (changed bool, err error) {
	s, _, err := define(dir, document, definition)
	if err != nil {
		return false, err
	}
	earlier, err := readManifest(dir)
	return err == nil && earlier.Digest != s.Digest, nil
}

func define(dir string, document experiment.Document, definition Definition) (*Sweep, *bundle.Bundle, error) {
	text, err := document.TOML()
	if err != nil {
		return nil, nil, err
	}
	m := manifest{
		Format: format, Definition: definition, Name: filepath.Base(document.Name()), Text: string(text),
		Seed: document.Seed(), Adaptive: true,
	}
	s, err := m.open(dir)
	if err != nil {
		return nil, nil, err
	}
	inputs, err := s.gatherInputs(document.Dir())
	if err != nil {
		return nil, nil, err
	}
	settings, _ := json.Marshal([]any{definition, s.Text}) // strings and integers always marshal
	s.Digest, err = inputs.Digest(settings)
	return s, inputs, err
}

// Open reopens a sweep's folder, to read it or to work on its points. [Amend] also reserves it.
func Open(dir string) (*Sweep, error) {
	m, err := readManifest(dir)
	if err != nil {
		return nil, fault.Inputf("%s is not a sweep's folder: %w", dir, err)
	}
	return m.open(dir)
}

// Replaced reports whether the folder has since been taken over by another result.
func (s *Sweep) Replaced() bool {
	now, err := readManifest(s.Dir)
	return errors.Is(err, fs.ErrNotExist) || err == nil && now.Digest != s.Digest
}

func readManifest(dir string) (m manifest, err error) {
	text, err := os.ReadFile(filepath.Join(dir, ManifestFile))
	if err == nil {
		err = json.Unmarshal(text, &m)
	}
	if err == nil && m.Format != format {
		err = fmt.Errorf("%s has format %d, and this version reads format %d", ManifestFile, m.Format, format)
	}
	return m, err
}

func (m manifest) open(dir string) (s *Sweep, err error) {
	s = &Sweep{Dir: dir, manifest: m}
	if s.document, err = experiment.Parse([]byte(m.Text), m.Name, ""); err != nil {
		return nil, err
	}
	if s.grid, err = newGrid(m.Definition, s.document, m.Seed); err != nil {
		return nil, err
	}
	s.grid.firstDefaults = !m.Adaptive
	s.schedule = newSchedule(s.grid, s.document)
	return s, nil
}

// gatherInputs collects the input files, from a sample of the points that could name different files.
// It fails if none of the points that it tries is a valid experiment, as with a mistyped key.
func (s *Sweep) gatherInputs(base string) (*bundle.Bundle, error) {
	var inputs bundle.Bundle
	var invalid, missing error
	s.Inputs = map[string]string{}
	valid := false
	for _, point := range s.samplePoints() {
		e, err := s.grid.resolve(s.document, point)
		if invalid = cmp.Or(invalid, err); err != nil {
			continue
		}
		valid = true
		schema.Paths(e, func(kind string, path *string) {
			original := *path
			if !filepath.IsAbs(original) {
				original = filepath.Join(base, original)
			}
			s.Inputs[*path], err = inputs.Add(kind, original)
			missing = cmp.Or(missing, err)
		})
	}
	if !valid {
		return nil, invalid
	}
	return &inputs, missing
}

// samplePoints returns a sample of points: the first, middle and last value of each axis and every non-numeric value,
// in all combinations if there are few.
func (s *Sweep) samplePoints() []int {
	const fewCombinations = 4096
	points := []int{0}
	for a, axis := range s.grid.axes {
		partners := points[:len(points):len(points)]
		for place := 1; place < axis.size(); place++ {
			isText := slices.ContainsFunc(axis.Values, func(values []string) bool { return !isNumber(values[place]) })
			if !isText && place != axis.size()/2 && place != axis.size()-1 {
				continue
			}
			if len(points) > fewCombinations {
				partners = partners[:1]
			}
			for _, partner := range partners {
				points = append(points, partner+place*s.grid.stride(a))
			}
		}
	}
	return points
}

// MNISTFiles is [experiment.Experiment.MNISTFiles] for a sweep in which any point may need the MNIST data.
func (s *Sweep) MNISTFiles(ctx context.Context, options experiment.RunOptions) ([]string, error) {
	for _, point := range s.samplePoints() {
		if e, err := s.Experiment(point); err == nil {
			if files, err := e.MNISTFiles(ctx, options); files != nil || err != nil {
				return files, err
			}
		}
	}
	return nil, nil
}

// Points returns how many points the sweep has.
func (s *Sweep) Points() int { return s.grid.points }

// Point returns the point that runs in a given turn, that is, at that index in the order of execution. Points that
// share a network have consecutive turns.
func (s *Sweep) Point(turn int) int { return s.schedule.point(s.grid, turn) }

// Experiment returns what a point runs, reading the folder's copies of the inputs.
func (s *Sweep) Experiment(point int) (*experiment.Experiment, error) {
	e, err := s.grid.resolve(s.document, point)
	if err != nil {
		return nil, err
	}
	schema.Paths(e, func(_ string, path *string) {
		if *path = cmp.Or(s.Inputs[*path], *path); !filepath.IsAbs(*path) {
			*path = filepath.Join(s.Dir, *path)
		}
	})
	return e, nil
}

// reason returns a point's error message without the folder's path, so that equal sweeps give equal tables.
func (s *Sweep) reason(err error) string {
	return strings.ReplaceAll(err.Error(), filepath.Join(s.Dir, bundle.Folder), bundle.Folder)
}
