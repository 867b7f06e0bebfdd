package twin

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"example.org/materio/material/circuit"
	"example.org/materio/material/rig"
	"example.org/materio/random"
)

// fitMeters describes what a prediction leaves unexplained in the training rows as the flaws of each electrode's meter.
func (d *data) fitMeters(channels []float64) (meters []rig.FlawedMeter) {
	var innovations [][]float64
	for i, offset := range d.offsets(channels) {
		m := rig.FlawedMeter{Meter: rig.Meter{Electrode: i, Voltage: d.Roles[i] == Floating}}
		r, signal := d.residuals(channels, i, d.washout, d.train), d.column(channels, i, d.washout, d.train)
		floats.AddConst(-mean(r), r)
		m.Offset = offset
		m.Noise, m.Relative = splitNoise(present(r), pickRows(signal, 1, presentRows(r)))
		for k, x := range signal {
			r[k] /= max(math.Hypot(m.Noise, m.Relative*x), math.SmallestNonzeroFloat64)
		}
		memory, fresh := autoregress(r)
		if memory > 0 {
			m.NoiseTime = -d.Interval / math.Log(memory)
		}
		m.Correlation = make([]float64, i)
		for j, other := range innovations {
			if c := stat.Correlation(fresh, other, nil); isFinite(c) {
				m.Correlation[j] = c
			}
		}
		meters, innovations = append(meters, m), append(innovations, fresh)
	}
	return meters
}

// autoregress returns the correlation of successive residuals, or 0 if chance explains it, and their innovations.
// Those are 0 beside a gap, so that correlations between meters stay those of one matrix.
func autoregress(r []float64) (memory float64, fresh []float64) {
	products := present(floats.MulTo(make([]float64, len(r)-1), r[1:], r[:len(r)-1]))
	pairs := float64(len(products))
	if c := mean(products) / math.Pow(rms(r), 2); c > 3/math.Sqrt(pairs) {
		memory = min(c, 1-1/pairs)
	}
	fresh = make([]float64, len(r)-1)
	for k := range fresh {
		if x := r[k+1] - memory*r[k]; isFinite(x) {
			fresh[k] = x
		}
	}
	return memory, fresh
}

// splitNoise returns the likeliest constant part of the residuals' deviation, and the part that grows with the signal.
func splitNoise(residuals, signal []float64) (absolute, relative float64) {
	const useful = 0.05 // the fall in the mean logarithm of the variance that a relative part must bring
	power, least := math.Pow(rms(signal), 2), math.Inf(1)
	for constant := 1.0; constant > 0.01 && power > 0; constant *= 0.8 { // its share of the mean variance
		var variance, logs float64
		for k, r := range residuals {
			shape := constant + (1-constant)*signal[k]*signal[k]/power
			variance, logs = variance+r*r/shape, logs+math.Log(shape)
		}
		variance /= float64(len(residuals))
		loss := math.Log(variance) + logs/float64(len(residuals))
		if constant == 1 {
			loss -= useful
		}
		if loss < least {
			least, absolute, relative = loss, math.Sqrt(constant*variance), math.Sqrt((1-constant)*variance/power)
		}
	}
	return absolute, relative
}

// read returns channels as the meters show them, without noise and with it.
func (d *data) read(channels []float64, meters []rig.FlawedMeter, seed uint64) (quiet, noisy []float64, err error) {
	instrument, err := rig.NewInstrument(meters, d.Interval, random.Stream(seed, "twin noise"))
	if err != nil {
		return nil, nil, err
	}
	quiet, noisy = slices.Clone(channels), slices.Clone(channels)
	instrument.Read(d.rows, d.width, circuit.Block{Voltage: noisy, Current: noisy})
	for at := range quiet {
		quiet[at] += meters[at%d.width].Offset
	}
	return d.signed(quiet), d.signed(noisy), nil
}

// signed gives channels the signs of the recording, in place.
func (d *data) signed(channels []float64) []float64 {
	for row := range slices.Chunk(channels, d.width) {
		floats.Mul(row, d.Sign)
	}
	return channels
}
