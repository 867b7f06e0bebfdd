package twin

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"example.org/materio/measure/readout"
)

// lowPass returns a drive's first rows behind a one-pole filter, read after the given delay.
func (d *data) lowPass(source, rows int, tau, delay float64) []float64 {
	column := d.column(d.Drive, source, 0, rows)
	level, previous := column[0], column[0]
	for k, drive := range column {
		lead := d.lead(k, delay)
		level = previous + (level-previous)*math.Exp((lead-d.gap(k))/tau)
		level = drive + (level-drive)*math.Exp(-lead/tau)
		column[k], previous = level, drive
	}
	return column
}

// filterBank returns features of the training rows from first on, whose sums follow any linear response to the drives:
// their latest values, and low-pass filters of them. There are as many as the readings before end determine, and at
// least the drives themselves.
func (d *data) filterBank(first, end int, delay float64) (features [][]float64) {
	const mostFeatures = 256
	filters := []struct {
		back int     // rows
		tau  float64 // in intervals
	}{{0, 1e-9}, {1, 1e-9}, {0, 1.25}, {0, 8}, {0, 3}, {0, 0.5}, {2, 1e-9}, {0, 20}, {0, 50}}
	sources := d.withRole(Driven)
	readings := 0 // of the channel with the most
	for i := range d.width {
		readings = max(readings, len(present(d.column(d.measured, i, first, end))))
	}
	count := max(1, min(mostFeatures, readings/4)/len(sources))
	for _, filter := range filters[:min(count, len(filters))] {
		for _, i := range sources {
			all := d.lowPass(i, d.train, filter.tau*d.Interval, max(delay, 1e-3*d.Interval))
			if feature := all[first-filter.back : d.train-filter.back]; deviation(feature) > 1e-9*rms(feature) {
				features = append(features, standardised(feature))
			}
		}
	}
	return features
}

func standardised(values []float64) []float64 {
	floats.AddConst(-mean(values), values)
	floats.Scale(1/deviation(values), values)
	return values
}

// regressChannels predicts the training rows from first on, by a least-squares fit of each channel on the rows before
// end. features returns a channel's, in the rows from first on and of about unit size.
func (d *data) regressChannels(first, end int, features func(channel int) [][]float64) ([]float64, error) {
	channels := make([]float64, d.train*d.width)
	for i, scale := range d.scale {
		if scale == 0 {
			continue
		}
		predicted, err := regressOn(features(i), d.scaled(d.measured, i, first)[:end-first])
		if err != nil {
			return nil, err
		}
		for k, x := range predicted {
			channels[(first+k)*d.width+i] = x * scale
		}
	}
	return channels, nil
}

// scaled returns a channel's training rows from first on, in units of its deviation.
func (d *data) scaled(channels []float64, i, first int) []float64 {
	column := d.column(channels, i, first, d.train)
	floats.Scale(1/d.scale[i], column)
	return column
}

// regressOn fits the first rows of some features to a target by least squares, and predicts all their rows. It skips
// the target's gaps, and returns nil if too few rows are left.
func regressOn(features [][]float64, target []float64) ([]float64, error) {
	const cut = 1e-7 // of the largest singular value
	if len(features) == 0 || len(present(target)) <= len(features) {
		return nil, nil
	}
	rows := readout.NewRows(len(features[0]), len(features))
	for j, feature := range features {
		for k, x := range feature {
			rows.Row(k)[j] = x
		}
	}
	squares, err := readout.NewLeastSquares(rows.Width, 1, 1)
	if err != nil {
		return nil, err
	}
	squares.Add(pickRows(rows.Values, rows.Width, presentRows(target)), present(target))
	linear, err := squares.Solve(cut)
	if err != nil {
		return nil, err
	}
	return readout.Predict(linear, rows.Values, 1).Values, nil
}
