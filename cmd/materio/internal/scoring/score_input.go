package scoring

import (
	"cmp"
	"path/filepath"
	"slices"

	"example.org/materio/fault"
	"example.org/materio/internal/table"
	"example.org/materio/measure/recording"
	"example.org/materio/measure/task"
)

// readWithInputFile reads a recording whose input is in a file of its own. The lengths tell how the two fit together.
func (f *recordingFlags) readWithInputFile(source *table.Table, saved *task.Saved) (r labRecording, err error) {
	inputs, names, err := f.readInputFile()
	if err != nil {
		return r, err
	}
	count, files := inputs.Len(), len(source.Starts())
	fileEach := files > 1 && count == files // as a scope saves one trace for each input
	sideBySide := files > 1 && !fileEach && f.layout.Join == "" && f.Trial == "" && source.Rows() > count &&
		source.Starts()[1]%count == 0
	if sideBySide {
		f.layout.Join = table.JoinColumns
		if source, err = f.layout.Read(source.Path); err != nil {
			return r, err
		}
	}
	f.Inputs = nil
	if r, err = f.readColumns(source, saved); err != nil {
		return r, err
	}
	if f.Inputs = names; fileEach && f.Trial == "" {
		r.Trials = nil
	}
	if sideBySide {
		r.note("The %d files were read side by side, as states under one input; "+
			"--join rows makes them trials.", files)
	}
	rows, repeats := r.States.Len(), 1
	if trials := len(r.Trials); trials > 1 && rows != count*max(1, f.samples) && rows%(trials*count) == 0 &&
		r.Trials[1]*trials == rows {
		repeats = trials
		r.note("Each of the %d trials was taken to be driven by the whole of %s.", trials, f.inputFile)
	}
	held := rows / (count * repeats)
	if held*count*repeats != rows || held > 1 && f.samples > 1 && held != f.samples {
		return r, fault.Inputf("%s has %d inputs and %s has %d rows; "+
			"there must be one row for each input, or the same number of samples for each", f.inputFile, count,
			source.Path, rows)
	}
	r.Inputs = task.Rows{Width: inputs.Width}
	for row := range rows {
		r.Inputs.Values = append(r.Inputs.Values, inputs.Row(row/held%count)...)
	}
	if held > 1 && f.samples == 0 {
		f.samples = held
		r.note("There are %d rows for each input, so those count as one, with all their samples as its states.", held)
	}
	return r, nil
}

// readInputFile returns the columns that --input names in the input's file, or else all but its time.
func (f *recordingFlags) readInputFile() (inputs task.Rows, names []string, err error) {
	source, err := table.Read(f.inputFile)
	if err != nil {
		return inputs, nil, err
	}
	words := slices.Clone(f.Inputs)
	if words == nil {
		words = []string{"*"}
	}
	if names, err = source.Select(words, nil); err != nil {
		return inputs, nil, err
	}
	if f.Inputs == nil && len(names) > 1 {
		return inputs, nil, fault.Inputf("%s has the columns %s; choose with --input-file FILE --input COLUMN",
			f.inputFile, firstNames(names))
	}
	r, err := recording.Read(source, recording.Columns{Inputs: names})
	if err == nil && r.Inputs.Len() == 0 {
		err = fault.Inputf("%s has no rows; give the file of inputs", f.inputFile)
	}
	if len(names) == 1 {
		return r.Inputs, []string{filepath.Base(f.inputFile)}, cmp.Or(err, refuseEmpty(source, names, r.Inputs))
	}
	return r.Inputs, names, cmp.Or(err, refuseEmpty(source, names, r.Inputs))
}
