package sweep

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"example.org/materio/experiment"
	"example.org/materio/figure"
	"example.org/materio/internal/bundle"
	"example.org/materio/internal/outdir"
	"example.org/materio/internal/report"
)

// Access is how a command takes a folder.
type Access struct {
	Force  bool // replace another result
	Shared bool // the points run on a cluster, so other commands may hold the folder for a moment; see [Sweep.Release]
	// Follows is the folder of a sweep whose defaults a new sweep takes over, so that a search is
	// never a mixture.
	Follows string
}

// sharedPatience is how long a command waits for its turn at a folder whose points run on a cluster.
const sharedPatience = 30 * time.Second

// Prepare creates the folder, or reopens one with the same settings and inputs, and reserves it until [Sweep.Release].
func Prepare(dir string, document experiment.Document, definition Definition, access Access) (*Sweep, error) {
	s, inputs, err := define(dir, document, definition)
	if err != nil {
		return nil, err
	}
	if first, missing := readManifest(access.Follows); access.Follows != "" && missing == nil && !first.Adaptive {
		s.Adaptive = false
		if s, err = s.open(dir); err != nil {
			return nil, err
		}
	}
	result := outdir.Result{
		Kind: "sweep", Key: s.Digest, Seal: experiment.SummaryFile,
		Logs:  append([]string{journalFolder + "/" + s.journalPrefix() + "*.jsonl*"}, outdir.SlurmLogs...),
		Names: append(report.Names(false), ResultsFile, experiment.SummaryFile), Reads: []string{document.Name()},
	}
	if definition.Traces {
		result.Parts = []string{traceFolder + "/[0-9]*"}
	}
	if access.Shared {
		result.Patience = sharedPatience
	}
	folder, err := outdir.Claim(dir, result, access.Force)
	if err != nil {
		return nil, err
	}
	if earlier, missing := readManifest(dir); missing == nil && earlier.Digest == s.Digest && folder.Same() {
		if s, err = earlier.open(dir); err == nil { // restore a missing copy of an input, and refuse an edited one
			err = inputs.Write(folder.Staging)
		}
		if err == nil {
			err = folder.Update()
		}
	} else {
		err = s.create(folder, inputs)
	}
	if err != nil {
		folder.Close()
		return nil, err
	}
	s.folder = folder
	return s, nil
}

func (s *Sweep) create(folder *outdir.Folder, inputs *bundle.Bundle) error {
	text, err := json.MarshalIndent(s.manifest, "", "  ")
	if err = errors.Join(err, inputs.Write(folder.Staging), folder.WriteFile(ManifestFile, text)); err != nil {
		return err
	}
	return folder.Replace()
}

// Amend is [Open], but also reserves the folder until [Sweep.Release], so that its table and report can be written.
func Amend(dir string) (*Sweep, error) {
	const patience = 2 * time.Second // for a command that waits on a cluster, and is writing the table
	if err := outdir.Recover(dir); err != nil {
		return nil, err
	}
	s, err := Open(dir)
	if err != nil {
		return nil, err
	}
	if s.folder, err = outdir.Amend(dir, patience); err != nil {
		return nil, err
	}
	if s.Replaced() {
		s.Release()
		return nil, fmt.Errorf("%w in %s", outdir.ErrReplaced, dir)
	}
	return s, nil
}

// Release frees the folder for other commands. The sweep can still write its table and report: it then reserves the
// folder for just that long, and fails if another result has replaced it.
func (s *Sweep) Release() {
	s.folder.Close()
	s.released = true
}

// write calls do with the folder reserved.
func (s *Sweep) write(do func(*outdir.Folder) error) error {
	if s.released {
		if err := s.folder.Reopen(); err != nil {
			return err
		}
		defer s.folder.Close()
	}
	return do(s.folder)
}

// WriteReport stores the sweep's page, and draws it if draw is set.
func (s *Sweep) WriteReport(page figure.Page, draw bool) error {
	return s.write(func(folder *outdir.Folder) error { return report.Update(folder, page, draw) })
}
