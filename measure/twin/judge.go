package twin

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// Score holds root-mean-square errors on the held-out rows, each over its channel's deviation there.
// It is NaN where there is no channel that varies.
type Score struct {
	Voltage, Current float64   // the means over the floating electrodes, and over the others
	Channels         []float64 // of each electrode
}

// residuals returns the readings less the prediction, for some rows of one channel.
func (d *data) residuals(channels []float64, i, first, end int) []float64 {
	residuals := d.column(d.measured, i, first, end)
	floats.Sub(residuals, d.column(channels, i, first, end))
	return residuals
}

// offsets returns each meter's offset at the end of the training rows. It is the mean of the latest residuals, drawn
// towards the mean of all as far as noise, and not drift, explains how such means differ.
func (d *data) offsets(channels []float64) []float64 {
	const latest = 50 // rows
	offsets := make([]float64, d.width)
	for i := range offsets {
		r := present(d.residuals(channels, i, d.washout, d.train))
		var means, noises []float64
		for part := range slices.Chunk(r[len(r)%latest:], latest) {
			means, noises = append(means, mean(part)), append(noises, deviation(part)/math.Sqrt(latest))
		}
		if offsets[i] = mean(r); deviation(means) > rms(noises) {
			drift := 1 - math.Pow(rms(noises)/deviation(means), 2)
			offsets[i] += drift * (means[len(means)-1] - offsets[i])
		}
	}
	return offsets
}

// groups returns the electrodes whose currents are predicted, and those whose voltages are.
func (d *data) groups() [][]int { return [][]int{d.withRole(Driven, Grounded), d.withRole(Floating)} }

// score judges a prediction of all rows, with the meters' offsets from the training rows.
func (d *data) score(channels []float64) Score {
	var s Score
	for i, offset := range d.offsets(channels) {
		residuals := d.residuals(channels, i, d.train, d.rows)
		floats.AddConst(-offset, residuals)
		s.Channels = append(s.Channels, math.NaN())
		if spread := deviation(d.column(d.measured, i, d.train, d.rows)); spread > 0 && len(present(residuals)) > 0 {
			s.Channels[i] = rms(residuals) / spread
		}
	}
	meanOver := func(roles ...Role) float64 {
		var scores []float64
		for _, i := range d.withRole(roles...) {
			scores = append(scores, s.Channels[i])
		}
		return stat.Mean(present(scores), nil)
	}
	s.Voltage, s.Current = meanOver(Floating), meanOver(Driven, Grounded)
	return s
}

// roughness is the root mean square of some values about the means of their blocks, so that drift counts little.
func roughness(values []float64) float64 {
	var blocks []float64
	for part := range slices.Chunk(values, blockRows) {
		blocks = append(blocks, deviation(part))
	}
	return rms(blocks)
}

// lateError is the mean over channels of the logarithm of the error, in the later half of the training rows.
func (d *data) lateError(channels []float64) (sum float64) {
	for i, scale := range d.scale {
		if scale > 0 {
			sum += math.Log(1e-9 + deviation(d.residuals(channels, i, d.train/2, d.train))/scale)
		}
	}
	return sum / float64(d.width)
}

// misfit is the share of the currents that a prediction leaves unexplained in the training rows, apart from drift.
func (d *data) misfit(channels []float64) float64 {
	var errors, currents []float64
	for _, i := range d.withRole(Driven, Grounded) {
		errors = append(errors, roughness(d.residuals(channels, i, d.washout, d.train)))
		currents = append(currents, rms(d.column(d.measured, i, d.washout, d.train)))
	}
	return rms(errors) / rms(currents)
}

// unexplained lists the electrodes of whose variance in the training rows a prediction explains less than a tenth.
func (d *data) unexplained(channels []float64) (names []string) {
	for i, name := range d.Names {
		signal := roughness(d.column(d.measured, i, d.washout, d.train))
		if d.scale[i] == 0 || roughness(d.residuals(channels, i, d.washout, d.train)) > math.Sqrt(0.9)*signal {
			names = append(names, name)
		}
	}
	return names
}

// undriven lists the electrodes whose voltage was never varied independently of the other drives. One of the held
// electrodes needs no drive, since only differences count: the only ground, if there is just one.
func (d *data) undriven() (names []string) {
	const leastShare = 1e-3 // of a drive's variance, that the others do not explain
	sources := d.withRole(Driven)
	drives, largest := mat.NewDense(d.train, len(sources), nil), 0.0
	for j, i := range sources {
		drives.SetCol(j, d.column(d.Drive, i, 0, d.train))
	}
	var covariance mat.SymDense
	stat.CovarianceMatrix(&covariance, drives, nil)
	for j := range sources {
		largest = max(largest, covariance.At(j, j))
	}
	for j := range sources {
		covariance.SetSym(j, j, covariance.At(j, j)+1e-9*largest)
	}
	var precision mat.Dense
	failed := precision.Inverse(&covariance) != nil
	for i, role := range d.Roles {
		j := slices.Index(sources, i)
		if role == Floating || role == Grounded && len(d.withRole(Grounded)) > 1 ||
			role == Driven && (failed || 1/precision.At(j, j) < leastShare*max(covariance.At(j, j), 0.01*largest)) {
			names = append(names, d.Names[i])
		}
	}
	return names
}
