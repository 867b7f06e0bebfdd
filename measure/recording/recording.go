// Package recording turns the columns of a table into a recording that a task can score.
package recording

import (
	"slices"

	"example.org/materio/fault"
	"example.org/materio/internal/table"
	"example.org/materio/measure/task"
)

// Columns names the columns that play each role. Any may be left out.
type Columns struct {
	Inputs, States, Targets []string
	Label, Sequence         string
	Length                  int    // of the longest sequence; 0 for no limit
	Trial                   string // without it, each of the files or sheets that make up the table is a trial
}

// Read builds a recording from the named columns, with NaN for each gap. It is divided into sequences if Label,
// Sequence or Length is set. Rows whose label is a gap belong to no sequence.
func Read(source *table.Table, c Columns) (r task.Recording, err error) {
	all := slices.Concat(c.Inputs, c.States, c.Targets)
	if len(all) == 0 {
		return r, fault.Inputf("no column of %s is chosen; name at least one", source.Path)
	}
	rows := 0
	for i, names := range [][]string{c.Inputs, c.States, c.Targets} {
		part := []*task.Rows{&r.Inputs, &r.States, &r.Targets}[i]
		stack := source.StackWithGaps
		if part == &r.States {
			stack = source.StackInPlace
		}
		if part.Values, err = stack(all[0], names...); err != nil {
			return r, err
		}
		part.Width = len(names)
		rows = max(rows, part.Len())
	}
	if r.Trials, err = trialStarts(source, c.Trial, rows); err != nil {
		return r, err
	}
	if c.Label == "" && c.Sequence == "" && c.Length == 0 {
		return r, nil
	}
	labels := make([]string, rows)
	if c.Label != "" {
		given, err := source.LabelsWithGaps(c.Label)
		if err != nil {
			return r, err
		} else if slices.ContainsFunc(given[copy(labels, given):], func(label string) bool { return label != "" }) {
			return r, fault.Inputf("%s: column %q has %d rows and the others have %d; cut them to one length",
				source.Path, c.Label, len(given), rows)
		}
	}
	names, err := texts(source, c.Sequence, rows)
	if err != nil {
		return r, err
	}
	r.Sequences, r.Classes = task.Segment(labels, names, c.Length, r.Trials...)
	if c.Label != "" && slices.Contains(r.Classes, "") { // it sorts first
		r.Classes = r.Classes[1:]
		r.Sequences = slices.DeleteFunc(r.Sequences, func(s task.Sequence) bool { return s.Class == 0 })
		for i := range r.Sequences {
			r.Sequences[i].Class--
		}
	}
	return r, nil
}

// trialStarts returns the rows in which a column changes or, if name is empty, in which the table's parts begin.
func trialStarts(source *table.Table, name string, rows int) (starts []int, err error) {
	if name == "" {
		return source.Starts(), nil
	}
	names, err := texts(source, name, rows)
	for row := range names {
		if row == 0 || names[row] != names[row-1] {
			starts = append(starts, row)
		}
	}
	return starts, err
}

// texts returns a column as strings, or empty strings if name is empty.
func texts(source *table.Table, name string, rows int) ([]string, error) {
	if name == "" {
		return make([]string, rows), nil
	}
	cells, err := source.Labels(name)
	if err == nil && len(cells) != rows {
		return nil, fault.Inputf("%s: column %q has %d rows and the others have %d; fill it in to the end",
			source.Path, name, len(cells), rows)
	}
	return cells, err
}
