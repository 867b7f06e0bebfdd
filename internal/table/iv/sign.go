package iv

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// restoreSign makes the current positive into the driven terminal.
func (r *Recording) restoreSign(stated string) {
	sign := stated
	if sign == "" {
		sign = r.guessSign()
	}
	switch sign {
	case Magnitude:
		for i, voltage := range r.Voltage {
			if r.Current[i] = math.Abs(r.Current[i]); voltage < 0 {
				r.Current[i] = -r.Current[i]
			}
		}
	case Reversed:
		floats.Scale(-1, r.Current)
	}
	switch {
	case stated != "":
	case sign == Magnitude:
		r.note("The current keeps one sign whatever the voltage, so it was read as a magnitude and given the voltage's "+
			"sign. To keep it as it is, give --sign %s.", Signed)
	case sign == Reversed:
		r.note("The current flows against the voltage, so its sign was reversed. To keep it as it is, give --sign %s.",
			Signed)
	}
}

// guessSign relies on the device being passive: its current follows the sign of the voltage, but for noise, offsets and
// capacitance.
func (r *Recording) guessSign() string {
	const clearly = 0.05 // of the peak voltage; below it, an offset may decide the sign
	threshold := clearly * peak(r.Voltage)
	var absorbed, delivered float64 // sums of the positive and of the negative powers
	var with, against float64       // the peak currents of those rows
	for i, voltage := range r.Voltage {
		switch power := voltage * r.Current[i]; {
		case math.Abs(voltage) <= threshold:
		case power > 0:
			absorbed, with = absorbed+power, max(with, math.Abs(r.Current[i]))
		case power < 0:
			delivered, against = delivered-power, max(against, math.Abs(r.Current[i]))
		}
	}
	// A baseline that was subtracted from magnitudes leaves a few small readings of the other sign.
	stray := 0.02 * min(with, against)
	oneSign := !slices.ContainsFunc(r.Current, func(current float64) bool { return current < -stray }) ||
		!slices.ContainsFunc(r.Current, func(current float64) bool { return current > stray })
	switch {
	case oneSign && with > 0 && against > 0:
		return Magnitude
	case delivered > 10*absorbed:
		return Reversed
	}
	return Signed
}
