// Package avalanches gathers avalanches from tables, runs and sweeps, and reports on their statistics.
package avalanches

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.org/materio/cmd/materio/internal/sweep"
	"example.org/materio/experiment"
	"example.org/materio/fault"
	"example.org/materio/internal/table"
	"example.org/materio/internal/table/iv"
	"example.org/materio/measure/criticality"
	"example.org/materio/random"
)

// Source says where events or avalanches come from.
type Source struct {
	Layout      iv.Layout
	Conductance string  // the column, if it is not found by its name or unit
	Bin         float64 // in s; 0 means the mean interval between events
	criticality.Thresholds
}

// Sample is the avalanches of some paths.
type Sample struct {
	criticality.Pooled
	Trains int // 0 for tables of sizes and durations
	Notes  []string
}

// Read pools the avalanches of tables of sizes and durations, or else the events of traces, runs and sweeps.
func (s Source) Read(paths []string) (sample Sample, err error) {
	var trains []criticality.Train
	var listed criticality.Avalanches
	for _, path := range paths {
		found, err := s.read(path)
		if err != nil {
			return sample, err
		}
		trains, sample.Notes = append(trains, found.trains...), append(sample.Notes, found.notes...)
		listed.Sizes = append(listed.Sizes, found.listed.Sizes...)
		listed.Durations = append(listed.Durations, found.listed.Durations...)
	}
	if listed.Sizes != nil && trains != nil {
		return sample, fault.Inputf("a table of sizes and durations has bins of its own, so it cannot be pooled with " +
			"traces, runs or sweeps; analyse it apart")
	} else if listed.Sizes != nil {
		sample.Avalanches = listed
		return sample, nil
	}
	sample.Trains = len(trains)
	sample.Pooled, err = criticality.Pool(trains, s.Bin)
	return sample, err
}

// content is what one path holds.
type content struct {
	trains []criticality.Train
	listed criticality.Avalanches
	notes  []string
}

func (s Source) read(path string) (content, error) {
	if swept, err := sweep.Open(path); err == nil {
		return readSweep(swept)
	}
	if _, err := os.Stat(filepath.Join(path, experiment.TraceFile)); err == nil {
		return s.readRun(path)
	}
	t, err := s.Layout.Layout.Read(path)
	if err != nil {
		return content{}, err
	}
	if s.Conductance == "" && t.Has("size") && t.Has("duration") {
		return s.readList(t)
	}
	return s.readTrace(t)
}

func readSweep(swept *sweep.Sweep) (c content, err error) {
	ledger, err := swept.Ledger()
	if err != nil {
		return c, err
	}
	for _, outcome := range ledger.Outcomes {
		if outcome != nil && outcome.Events != nil {
			c.trains = append(c.trains, *outcome.Events)
		}
	}
	if c.trains == nil {
		return c, fault.Inputf(`%s has no finished point with events; sweep with analysis.measures = ["avalanches"]`,
			swept.Dir)
	} else if len(c.trains) < swept.Points() {
		c.notes = append(c.notes, fmt.Sprintf("Only %d of the %d points of %s have finished.",
			len(c.trains), swept.Points(), swept.Dir))
	}
	return c, nil
}

// readRun takes the events of a run's junctions or, if it kept none, those of its conductance, as a lab would.
func (s Source) readRun(dir string) (c content, err error) {
	var summary struct {
		Events   int
		Interval float64 `json:"event_interval_time"`
		Samples  int     `json:"event_samples"`
	}
	text, err := os.ReadFile(filepath.Join(dir, experiment.SummaryFile))
	if err = cmp.Or(err, json.Unmarshal(text, &summary)); err != nil {
		return c, fault.Inputf("%s holds no finished run: %w", dir, err)
	}
	trace, err := table.Read(filepath.Join(dir, experiment.TraceFile))
	if err != nil {
		return c, err
	}
	if summary.Samples == 0 {
		return s.readRunConductance(dir, trace)
	}
	train := criticality.Train{Interval: summary.Interval, Samples: summary.Samples}
	var samples []float64
	if summary.Events > 0 {
		samples, err = trace.Column("event_sample")
	}
	for _, sample := range samples {
		train.Events = append(train.Events, int32(sample))
	}
	return content{trains: []criticality.Train{train}}, err
}

func (s Source) readRunConductance(dir string, trace *table.Table) (c content, err error) {
	columns, err := trace.Columns("time", "electrode_current[0]", "electrode_voltage[0]", "electrode_voltage[1]")
	if err != nil || trace.Has("electrode_voltage[2]") {
		return c, fault.Inputf(`%s has neither events nor just two electrodes; run it with analysis.measures = `+
			`["avalanches"]`, dir)
	}
	floats.Sub(columns[2], columns[3])
	c.notes = []string{fmt.Sprintf("%s has no analysis of avalanches, so events are sought in its conductance, "+
		"as in a measured trace.", dir)}
	c.trains, err = s.detect(dir, columns[0], quotient(columns[1], columns[2]))
	return c, err
}

func (s Source) readList(t *table.Table) (c content, err error) {
	columns, err := t.Columns("size", "duration")
	if err != nil {
		return c, err
	}
	if s.Bin > 0 {
		floats.Scale(1/s.Bin, columns[1])
	}
	for k, into := range []*[]int{&c.listed.Sizes, &c.listed.Durations} {
		for row, x := range columns[k] {
			whole := math.Round(x)
			if whole > criticality.MaxValue {
				return c, fault.Inputf("%s, line %d: %g is over the limit of %g events or bins; correct it",
					t.Path, t.Line(row), x, float64(criticality.MaxValue))
			} else if whole < 1 || math.Abs(x-whole) > 1e-4*min(whole, 1e3) {
				return c, fault.Inputf("%s, line %d: %g is not a whole number from 1; a size counts events and a "+
					"duration counts bins, so for durations in seconds give the bin's width with --bin",
					t.Path, t.Line(row), x)
			}
			*into = append(*into, int(whole))
		}
	}
	return c, nil
}

// readTrace reads a column of conductances or, without one, divides current by voltage.
func (s Source) readTrace(t *table.Table) (c content, err error) {
	name := s.Conductance
	for _, candidate := range t.Names() {
		if name == "" && (t.Unit(candidate) == "S" || candidate == t.Listed("conductance") || candidate == t.Listed("G")) {
			name = candidate
		}
	}
	if names := t.Names(); name == "" && slices.Equal(names, []string{"0"}) { // a bare list of numbers
		name = names[0]
	} else if name == "" {
		return s.readVoltageAndCurrent(t.Path)
	}
	conductance, err := t.WithGaps(name)
	if err != nil {
		return c, err
	}
	time, err := t.Time()
	if err != nil {
		return c, err
	} else if time == nil {
		c.notes = append(c.notes, t.Path+" has no times, so each row counts as one second; give --step for true times.")
		time = floats.Span(make([]float64, max(t.Rows(), 2)), 0, float64(max(t.Rows(), 2)-1))
	}
	ends := append(slices.Clone(t.Starts()), min(len(time), len(conductance[0]))) // each file is a trace of its own
	first := 0
	for _, end := range ends {
		trains, err := s.detect(t.Path, time[first:end], conductance[0][first:end])
		if err != nil {
			return c, err
		}
		c.trains, first = append(c.trains, trains...), end
	}
	return c, nil
}

func (s Source) readVoltageAndCurrent(path string) (c content, err error) {
	s.Layout.KeepGaps = true
	recordings, err := s.Layout.Read(path)
	if err != nil {
		return c, fmt.Errorf("%w; or give a table with the columns size and duration, or name one with --conductance", err)
	}
	for _, r := range recordings {
		trains, err := s.detect(r.Name, r.Time, quotient(r.Current, r.Voltage))
		if err != nil {
			return c, err
		}
		c.trains, c.notes = append(c.trains, trains...), append(c.notes, r.Notes...)
	}
	return c, nil
}

// quotient leaves a gap where the voltage is too small for the conductance to mean anything.
func quotient(current, voltage []float64) []float64 {
	least := 1e-3 * floats.Norm(voltage, math.Inf(1))
	for i, v := range voltage {
		if current[i] /= v; math.Abs(v) <= least {
			current[i] = math.NaN()
		}
	}
	return current
}

// detect takes the median time between rows as their interval, and starts a new train after a pause.
func (s Source) detect(name string, time, conductance []float64) (trains []criticality.Train, err error) {
	if len(time) < 3 {
		return nil, nil
	}
	const sampled = 100_000 // steps whose median stands for that of a longer trace
	steps, rng := make([]float64, min(len(time)-1, sampled)), random.Stream(1, "avalanches/interval")
	for k := range steps {
		i := k
		if len(steps) < len(time)-1 { // at random, since pauses may come at regular intervals
			i = rng.IntN(len(time) - 1)
		}
		steps[k] = time[i+1] - time[i]
	}
	slices.Sort(steps)
	interval := steps[len(steps)/2]
	if !(interval > 0) {
		return nil, fault.Inputf("%s: time does not rise from row to row; name the times with --time, or give --step", name)
	}
	first := 0
	for i := range time {
		if i+1 == len(time) || time[i+1]-time[i] > 3*interval {
			trains = append(trains, criticality.Detect(conductance[first:i+1], interval, s.Thresholds)...)
			first = i + 1
		}
	}
	return trains, nil
}
