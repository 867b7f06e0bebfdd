package twin

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// behindResistors returns the lags as the pads would show them without a resistor in series with each source. With the
// sources' admittance Y, the pads are at (1 − R·Y) times the drives. It reports false, and changes nothing, if the
// currents are too large for that resistor.
func (d *data) behindResistors(lags []lag, ohms float64) ([]lag, bool) {
	sources := d.withRole(Driven)
	toPads := mat.NewSymDense(len(sources), nil)
	for a, i := range sources {
		for b, j := range sources {
			toPads.SetSym(a, b, -ohms*(lags[i].gains[b]+lags[j].gains[a])/2)
		}
		toPads.SetSym(a, a, 1-ohms*lags[i].gains[a])
	}
	var cholesky mat.Cholesky
	if !cholesky.Factorize(toPads) {
		return lags, false
	}
	bare := slices.Clone(lags)
	for i, lag := range lags {
		gains := mat.NewVecDense(len(sources), nil)
		if cholesky.SolveVecTo(gains, mat.NewVecDense(len(sources), lag.gains)) != nil {
			return lags, false
		}
		bare[i].gains = gains.RawVector().Data
	}
	return bare, true
}

// guessResistance estimates a resistor in series with every source, from the static lags. With one, a pad seems coupled
// even to those far away. It returns the largest resistor whose removal leaves the couplings positive, or 0 if there
// are too few sources for any two to be far apart.
func (d *data) guessResistance(static []lag) (ohms float64) {
	const (
		leastSources, trials = 8, 200
		mostNegative         = 0.003 // of the positive couplings' sum, beyond what noise gives with no resistor
		margin               = 0.97  // conductances can make up for too small a resistor, but not for too large a one
	)
	sources := d.withRole(Driven)
	if len(sources) < leastSources || slices.ContainsFunc(sources, func(i int) bool { return d.scale[i] == 0 }) {
		return 0
	}
	var own []float64
	for a, i := range sources {
		own = append(own, static[i].gains[a])
	}
	allowed := 0.0
	for trial := 0; trial < trials && floats.Max(own) > 0; trial++ {
		tried := float64(trial) / trials / floats.Max(own)
		bare, possible := d.behindResistors(static, tried)
		if !possible {
			break
		}
		var positive, negative float64
		for a, i := range sources {
			for b, j := range sources[:a] {
				coupling := -bare[i].gains[b] - bare[j].gains[a]
				positive, negative = positive+max(coupling, 0), negative+max(-coupling, 0)
			}
		}
		if trial == 0 {
			allowed = negative/positive + mostNegative
		}
		if !(negative/positive <= allowed) {
			return margin * ohms
		}
		ohms = tried
	}
	return 0 // the couplings set no bound
}
