package scoring

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.org/materio/cmd/materio/internal/console"
	"example.org/materio/fault"
	"example.org/materio/internal/table"
	"example.org/materio/measure/recording"
	"example.org/materio/measure/task"
)

// recordingFlags says how to read a recording. Reading it expands the patterns in Columns to names.
type recordingFlags struct {
	recording.Columns
	layout    table.Layout
	inputFile string
	samples   int  // rows for each input; 0 if not given
	findHolds bool // an input that is held for several rows is one input
}

// labRecording is a recording with what was learned in reading it.
type labRecording struct {
	task.Recording
	firstRows []int // the table's row in which each row begins; nil if they are the same
	notes     []string
}

func (r *labRecording) note(format string, args ...any) {
	r.notes = append(r.notes, fmt.Sprintf(format, args...))
}

func (f *recordingFlags) addStateFlags(command *cobra.Command, usual string) {
	flags := command.Flags()
	flags.StringArrayVar(&f.States, "states", nil,
		"the `COLUMNS` that were measured, as A,B,C or patterns such as '*_V,!8_V' (default: "+usual+")")
	flags.StringVar(&f.Trial, "trial", "", "a `COLUMN` that changes where a new trial begins (default: each file)")
}

func (f *recordingFlags) addSequenceFlags(command *cobra.Command) {
	command.Flags().StringVar(&f.Sequence, "sequence", "", "a `COLUMN` that changes where a new sequence begins")
	command.Flags().IntVar(&f.Length, "length", 0, "begin a new sequence after `N` rows")
}

// read reads a recording. saved, if not nil, is the readout that it is read for.
func (f *recordingFlags) read(path string, saved *task.Saved) (r labRecording, err error) {
	f.layout.Except = append(slices.Clone(f.Inputs), f.inputFile)
	source, err := f.layout.Read(path)
	if err != nil {
		return r, err
	}
	if f.inputFile == "" && len(f.Inputs) == 1 && !source.Has(f.Inputs[0]) && isFile(f.Inputs[0]) {
		f.inputFile, f.Inputs = f.Inputs[0], nil
	}
	if saved != nil {
		f.samples = cmp.Or(f.samples, saved.Samples, 1)
	}
	if f.inputFile == "" {
		r, err = f.readColumns(source, saved)
	} else {
		r, err = f.readWithInputFile(source, saved)
	}
	if err != nil {
		return r, err
	}
	if f.samples == 0 && f.findHolds {
		if f.samples = recording.HeldRows(r.Recording); f.samples > 1 {
			r.note("Each input is held for %d rows, so those count as one, with all their samples as its states; "+
				"--samples 1 keeps them apart.", f.samples)
		}
	}
	if f.samples > r.States.Len() {
		return r, fault.Inputf("--samples is %d, and %s has only %d rows; lower it", f.samples, path, r.States.Len())
	} else if f.samples > 1 {
		r.Recording, r.firstRows = recording.Fold(r.Recording, f.samples)
	}
	return r, nil
}

func isFile(path string) bool {
	file, _ := table.SplitSheet(path)
	info, err := os.Stat(file)
	return err == nil && !info.IsDir()
}

// readColumns reads the columns of one table.
func (f *recordingFlags) readColumns(source *table.Table, saved *task.Saved) (r labRecording, err error) {
	used := map[string]bool{source.Listed(f.Label): true, source.Listed(f.Sequence): true, source.Listed(f.Trial): true}
	expand := func(words *[]string) (err error) {
		if *words == nil {
			return nil
		}
		*words, err = source.Select(*words, func(name string) bool { return used[name] })
		for i, name := range *words {
			(*words)[i], used[source.Listed(name)] = source.Listed(name), true
		}
		return err
	}
	if err := cmp.Or(expand(&f.Inputs), expand(&f.Targets)); err != nil {
		return r, err
	}
	named := f.States != nil
	switch {
	case named:
		if err = expand(&f.States); err == nil {
			r.Recording, err = recording.Read(source, f.Columns)
		}
	case saved != nil && saved.States != nil:
		f.States = saved.States
		r.Recording, err = recording.Read(source, f.Columns)
	default:
		if f.States = []string{"*"}; expand(&f.States) != nil {
			return r, fault.Inputf("%s has no column besides time and those named, so there are no states; "+
				"add the measured columns", source.Path)
		}
		r, err = readOtherColumns(source, &f.Columns)
	}
	if err == nil && (saved == nil || named) {
		err = r.dropEmptyStates(source.Path, &f.States, named)
	}
	if err == nil {
		err = refuseEmpty(source, slices.Concat(f.Inputs, f.Targets), r.Inputs, r.Targets)
	}
	unlabelled := r.States.Len()
	for _, s := range r.Sequences {
		unlabelled -= s.End - s.First
	}
	if f.Label != "" && unlabelled > 0 {
		r.note("The rows without a label were left out: %d of them.", unlabelled)
	}
	r.notes = append(r.notes, console.SamplingNotes(source, r.Trials)...)
	return r, err
}

// readOtherColumns reads the remaining columns as states when the user named none, skipping those that cannot be.
func readOtherColumns(source *table.Table, c *recording.Columns) (r labRecording, err error) {
	if r.Recording, err = recording.Read(source, *c); err == nil {
		return r, nil
	}
	others := *c
	others.States, others.Inputs = nil, slices.Concat(c.Inputs, c.Targets)
	named, namedErr := recording.Read(source, others)
	if namedErr != nil && others.Inputs != nil {
		return r, namedErr
	}
	var kept, left []string
	for _, name := range c.States {
		if isNotState(source, name, named.Inputs.Len()) {
			left = append(left, name)
		} else {
			kept = append(kept, name)
		}
	}
	if left != nil && kept != nil {
		c.States = kept
		r.Recording, err = recording.Read(source, *c)
	}
	if err != nil {
		return r, fmt.Errorf("%w; to leave a column out, list the others in --states", err)
	}
	r.note("Text, and arrays of another length than the input, are not states: %s.", firstNames(left))
	return r, nil
}

func firstNames(names []string) string {
	const shown = 5
	if len(names) > shown {
		names = append(names[:shown:shown], fmt.Sprint(len(names)-shown, " more"))
	}
	return strings.Join(names, ", ")
}

// isNotState reports whether a column cannot be a state: it holds text, or is an npz array of a different length, such
// as the wiring in a trace. In other formats a short column means missing data, so it is not skipped.
func isNotState(source *table.Table, name string, rows int) bool {
	if values, err := source.WithGaps(name); err == nil {
		return rows > 0 && len(values[0]) != rows && strings.EqualFold(filepath.Ext(source.Path), ".npz")
	}
	words, err := source.Labels(name)
	return err == nil && len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool {
		return strings.ContainsAny(word, "0123456789")
	})
}

// gapShare returns the share of a column's rows that are gaps, or 0 if a sample of the rows has none.
func gapShare(rows task.Rows, column int) float64 {
	const sampled = 31
	count := func(step int) (gaps int) {
		for row := 0; row < rows.Len(); row += step {
			if math.IsNaN(rows.Row(row)[column]) {
				gaps++
			}
		}
		return gaps
	}
	if count(1+rows.Len()/sampled) == 0 {
		return 0
	}
	return float64(count(1)) / float64(rows.Len())
}

// countsRows reports whether a column rises by exactly 1 in every row, but where it starts again with a new trial.
func countsRows(rows task.Rows, column int) bool {
	restarts := 0
	for row := 1; row < rows.Len(); row++ {
		switch value := rows.Row(row)[column]; value {
		case rows.Row(row - 1)[column] + 1:
		case rows.Row(0)[column]:
			restarts++
		default:
			return false
		}
	}
	return 10*restarts < rows.Len()-10
}

// dropEmptyStates leaves out the states that are empty and, unless the user named them, those that are mostly gaps,
// since each gap costs a row, and those that number the rows.
func (r *labRecording) dropEmptyStates(path string, names *[]string, named bool) error {
	var (
		columns    []int
		kept, left []string
	)
	for j, name := range *names {
		if share := gapShare(r.States, j); share == 1 || !named && (share > 0.5 || countsRows(r.States, j)) {
			left = append(left, name)
		} else {
			columns, kept = append(columns, j), append(kept, name)
		}
	}
	if kept == nil {
		return fault.Inputf("%s: the states %s are row numbers, empty or mostly gaps; "+
			"name columns that were measured in --states", path, firstNames(left))
	} else if left != nil {
		r.Recording, *names = r.Select(columns), kept
		r.note("Columns that are row numbers, empty or mostly gaps are left out: %s.", firstNames(left))
	}
	return nil
}

// refuseEmpty returns an error if any column of the tables, whose names are given in order, has no value.
func refuseEmpty(source *table.Table, names []string, tables ...task.Rows) error {
	for _, rows := range tables {
		for j, name := range names[:rows.Width] {
			if gapShare(rows, j) == 1 {
				return fault.Inputf("%s: column %q is empty; name one that holds numbers", source.Path, name)
			}
		}
		names = names[rows.Width:]
	}
	return nil
}
