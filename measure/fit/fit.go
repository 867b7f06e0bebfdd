// Package fit finds a junction's model and parameters from measured currents.
//
// Many starting points of each model race by the Levenberg–Marquardt method (Marquardt, J. SIAM 11, 431, 1963),
// simulated side by side in vector lanes: first on a thinned copy of the recordings, and then on ever more rows. Poor
// starts and hopeless models drop out on the way. The rest are ranked with a penalty for each parameter.
package fit

import (
	"cmp"
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.org/materio/fault"
	"example.org/materio/internal/capacity"
	"example.org/materio/material/circuit"
	"example.org/materio/material/device"
	"example.org/materio/parallel"
)

// The limits of a problem.
const (
	MaxStarts = 10_000
	maxRows   = 10_000_000 // of all recordings
)

// The keys of the circuit around the junction. They can be freed, fixed, guessed and bounded like a model's own.
const (
	SeriesResistance  = "series_resistance"  // in Ω
	Compliance        = "compliance"         // the limit of a positive current, in A; 0 means none
	ReverseCompliance = "reverse_compliance" // the limit of a negative current's size
	CurrentOffset     = "current_offset"     // what the meter adds to every current, in A
	Polarity          = "polarity"           // −1 turns the device round
)

// Drive says what the voltage does between two rows.
type Drive string

// The kinds of drive.
const (
	Held   Drive = "held"   // it stays until the next row, as from a source meter
	Ramped Drive = "ramped" // it follows a straight line, as on an oscilloscope
)

// Problem describes a fit. Only Recordings must be given.
type Problem struct {
	// Model has the first guess, and the values of the parameters that are not free. If it is nil, every built-in model
	// that suits is tried.
	Model device.Model
	// Network, if given, is the circuit around the junctions, with one voltage source and one ground. Its own model and
	// noise are not used.
	Network *circuit.Design
	// OtherNetworks could as well be the one that was measured. The fit is repeated on each, and the uncertainties
	// include the scatter of the results.
	OtherNetworks []circuit.Design
	Recordings    []Recording

	Free   []Parameter           // nil means all that data can determine, and the circuit's
	Fix    map[string]float64    // NaN keeps the model's value
	Guess  map[string]float64    // of the first start
	Bounds map[string][2]float64 // in place of those that scale with the data
	Drive  Drive                 // empty means whichever fits better

	Starts   int // for each model; 0 means a number that suits it
	Seed     uint64
	Threads  int                   // 0 means every core; no result depends on it
	Progress func(done, total int) // optional
}

// Device is a junction as it was measured.
type Device struct {
	Model device.Model
	device.Mount
	Offset float64 // what the meter adds to every current, in A
	Drive  Drive
}

// Result is the best fit.
type Result struct {
	Device
	Estimates []Estimate
	Curves    []Curve    // for each recording
	Ranking   []Standing // of the models that were tried, the best first
	Starts    int
	Agreeing  int // how many searches of the best model ended at about its cost
	Networks  int // how many other networks were fitted
	Warnings  []string
}

// Standing is how well one model did.
type Standing struct {
	Model      string
	Parameters int
	Errors             // the root mean squares over the recordings
	Penalised  float64 // Akaike's information criterion, less the best model's
	Dropped    bool    // it left the race early, so its errors could be lowered
}

// Estimate is one fitted parameter.
type Estimate struct {
	Parameter
	Value float64
	// Uncertainty is one standard deviation. It is 0, and Value is arbitrary, unless the data determine the parameter.
	Uncertainty float64
	// Topology is the part of the uncertainty that comes from not knowing the network. It adds in quadrature.
	Topology            float64
	Determined, AtBound bool // never both
}

// Curve is a recording together with the current that a model predicts for it.
type Curve struct {
	Recording
	Model []float64
	Errors
	Cycles *Cycles // nil unless the recording was fitted and its voltage repeats
}

// Fit finds the model and the values that best reproduce the recordings.
func Fit(ctx context.Context, p Problem) (*Result, error) {
	if err := p.check(); err != nil {
		return nil, err
	}
	r, err := newRace(ctx, p)
	if err != nil {
		return nil, err
	}
	result, err := r.run()
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	return result, nil
}

// Predict simulates a device under a recording's voltages, in the problem's network if it has one.
func (p Problem) Predict(ctx context.Context, d Device, r Recording) (Curve, error) {
	if err := cmp.Or(device.Check(d.Model), r.check()); err != nil {
		return Curve{}, err
	}
	b, err := newBench(p.Network, d.Model, d.Mount)
	if err != nil {
		return Curve{}, err
	}
	lane := device.Mounted{Mount: d.Mount, Current: make([]float64, len(r.Time))}
	for _, field := range device.Parameters(d.Model) {
		lane.Values = append(lane.Values, field.Value)
	}
	err = b.newPlayer()(ctx, newStimulus(r, d.Drive), reportedTolerance, []device.Mounted{lane})
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return Curve{}, err
	}
	if floats.AddConst(d.Offset, lane.Current); slices.ContainsFunc(lane.Current, nonFinite) {
		return Curve{}, fault.Inputf("%s: the current of model %s overflows or is NaN; "+
			"give parameters that suit the voltages", r.Name, d.Model.Law().Name)
	}
	return Curve{Recording: r, Model: lane.Current, Errors: Compare(lane.Current, r.Current)}, nil
}

func (p Problem) rows() (rows int) {
	for _, r := range p.Recordings {
		rows += r.measuredRows()
	}
	return rows
}

func (p Problem) check() (err error) {
	switch {
	case len(p.Recordings) == 0:
		return fault.Inputf("a fit needs at least one recording")
	case p.Network != nil && p.Model == nil:
		return fault.Inputf("the fit of a network needs a model; name one")
	case p.Starts < 0 || p.Starts > MaxStarts:
		return fault.Inputf("starts is %d; it must be from 1 to %d", p.Starts, MaxStarts)
	case p.Drive != "" && p.Drive != Held && p.Drive != Ramped:
		return fault.Inputf("drive is %q; give %s or %s", p.Drive, Held, Ramped)
	}
	rows := 0
	for _, r := range p.Recordings {
		if rows, err = rows+len(r.Time), cmp.Or(err, r.check()); err == nil && r.runsBackwards() {
			err = fault.Inputf("%s: the current runs against the voltage; "+
				"change its sign, so that it is positive into the driven terminal", r.Name)
		}
	}
	if err == nil && rows > maxRows {
		err = fault.Inputf("the recordings have %d rows, past the limit of %d; cut or thin them", rows, maxRows)
	}
	const columns, columnsForEachThread = 100, 40
	bytes := 8 * float64(rows) * float64(columns+columnsForEachThread*min(parallel.Threads(p.Threads), finalists))
	return cmp.Or(err, capacity.Memory(bytes, "the fit", "use fewer rows or threads"))
}
