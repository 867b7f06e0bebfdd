package twin

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.org/materio/material/esn"
	"example.org/materio/measure/readout"
)

// inputs returns the drives, centred and scaled by the training rows.
func (d *data) inputs() readout.Rows {
	sources, spread := d.withRole(Driven), math.SmallestNonzeroFloat64
	for _, i := range sources {
		spread = max(spread, deviation(d.column(d.Drive, i, 0, d.train)))
	}
	inputs := readout.NewRows(d.rows, len(sources))
	for j, i := range sources {
		drive := d.column(d.Drive, i, 0, d.rows)
		centre := mean(drive[:d.train])
		for k, volts := range drive {
			inputs.Row(k)[j] = (volts - centre) / spread
		}
	}
	return inputs
}

// readOut fits a ridge readout of every channel on the rows before end, and predicts all the rows of the features.
func (d *data) readOut(ctx context.Context, features readout.Rows, end int) ([]float64, error) {
	const leastRows = 20
	channels := slices.Repeat([]float64{math.NaN()}, features.Len()*d.width)
	for _, group := range d.byGaps(d.washout, end) {
		if len(group.rows) < leastRows {
			continue
		}
		states := readout.Rows{Width: features.Width,
			Values: pickRows(features.Range(d.washout, end).Values, features.Width, group.rows)}
		targets := readout.Rows{Width: len(group.channels)}
		for _, k := range group.rows {
			targets.Values = append(targets.Values, pickRows(d.measured[(d.washout+k)*d.width:], 1, group.channels)...)
		}
		linear, err := readout.Fit(ctx, readout.DefaultSettings(), states, targets, 1)
		if err != nil {
			return nil, err
		}
		for at, x := range readout.Predict(linear, features.Values, 1).Values {
			channels[at/targets.Width*d.width+group.channels[at%targets.Width]] = x
		}
	}
	return channels, nil
}

// linearFilter scores a ridge regression on the 30 latest drives, or on fewer if the rows cannot determine so many.
func (d *data) linearFilter(ctx context.Context) (Score, error) {
	const longest, mostWeights = 30, 256
	inputs := d.inputs()
	taps := max(1, min(longest, min(mostWeights, d.train/4)/inputs.Width))
	features := readout.NewRows(d.rows, taps*inputs.Width)
	for k := range d.rows {
		for tap := range taps {
			copy(features.Row(k)[tap*inputs.Width:], inputs.Row(max(0, k-tap)))
		}
	}
	channels, err := d.readOut(ctx, features, d.train)
	if err != nil {
		return Score{}, err
	}
	return d.score(channels), nil
}

// echoState scores an echo state network of 200 units, whose readout also sees the drives. Its leak and input scaling
// are tuned on the training rows.
func (d *data) echoState(ctx context.Context, seed uint64) (Score, error) {
	const units = 200
	inputs := d.inputs()
	run := func(settings esn.Random, rows, end int) ([]float64, error) {
		network, err := esn.NewRandom(settings, inputs.Width, seed)
		if err != nil {
			return nil, err
		}
		network.Threads = 1
		features := readout.NewRows(rows, units+inputs.Width)
		for k := range rows {
			if err := network.Step(inputs.Row(k), features.Row(k)[:units]); err != nil {
				return nil, err
			}
			copy(features.Row(k)[units:], inputs.Row(k))
		}
		return d.readOut(ctx, features, end)
	}
	best, least := esn.DefaultRandom(), math.Inf(1)
	rows := min(d.train, 2*passiveRows)
	for _, leak := range []float64{1, 0.5, 0.15} {
		for _, scaling := range []float64{0.05, 0.3, 1} {
			settings := esn.DefaultRandom()
			settings.Units, settings.Leak, settings.InputScaling = units, leak, scaling
			channels, err := run(settings, rows, rows*4/5)
			if err != nil {
				return Score{}, err
			}
			var errors []float64
			for i, scale := range d.scale {
				errors = append(errors, deviation(d.residuals(channels, i, rows*4/5, rows))/scale)
			}
			if loss := floats.Sum(present(errors)); loss < least {
				best, least = settings, loss
			}
		}
	}
	channels, err := run(best, d.rows, d.train)
	if err != nil {
		return Score{}, err
	}
	return d.score(channels), nil
}
