package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// Cycles describes a recording whose voltage repeats.
type Cycles struct {
	Count   int
	HeldOut []int // the cycles, from 0, that the search did not see
	Errors        // on those, of the fit to the others
	// Scatter is how far the cycles are from their own mean. A model that repeats each cycle cannot come closer.
	Scatter Errors
}

// cycleStarts returns the first row of each whole repeat of the voltage, and their length in rows.
func cycleStarts(voltage []float64) (starts []int, length int) {
	// A train of pulses may begin on top of one. Its rise is then that from the last row.
	wrapped := slices.Concat(voltage[len(voltage)-1:], voltage)
	if starts, length = startsByRises(voltage, risesOf(wrapped)); starts != nil {
		return starts, length
	}
	return startsByRises(voltage, risesOf(voltage))
}

// startsByRises finds the cycles from the voltage's rises, of which a cycle may have up to four.
func startsByRises(voltage, rises []float64) (starts []int, length int) {
	const minRows, maxRises = 16, 4
	for perCycle := 1; perCycle <= maxRises && perCycle < len(rises); perCycle++ {
		starts, length = nil, len(voltage)
		for k := 0; k < len(rises); k += perCycle {
			if starts = append(starts, int(math.Round(rises[k]-rises[0]))); k > 0 {
				length = min(length, starts[len(starts)-1]-starts[len(starts)-2])
			}
		}
		if rest := len(voltage) - starts[len(starts)-1]; rest < length*9/10 {
			starts = starts[:len(starts)-1]
		} else {
			length = min(length, rest)
		}
		first := voltage[:length]
		allowed := 0.1 * stat.StdDev(first, nil) * math.Sqrt(float64(length))
		differs := func(start int) bool { return floats.Distance(first, voltage[start:][:length], 2) > allowed }
		if len(starts) > 1 && length >= minRows && !slices.ContainsFunc(starts, differs) {
			return starts, length
		}
	}
	return nil, 0
}

// risesOf returns the places, in rows, where the voltage rises through 60% of its range after having been below 40%.
func risesOf(voltage []float64) (rises []float64) {
	least, width := floats.Min(voltage), floats.Max(voltage)-floats.Min(voltage)
	low, high := least+0.4*width, least+0.6*width
	armed := voltage[0] < high
	for i, v := range voltage {
		if armed && v >= high && i > 0 {
			rises, armed = append(rises, float64(i)-(v-high)/(v-voltage[i-1])), false
		}
		armed = armed || v < low
	}
	return rises
}

// splitCycles holds out every third cycle, from the second on. It returns the recording with gaps in their place, and
// the currents with gaps everywhere else. The cycles are nil if the voltage does not repeat.
func splitCycles(r Recording) (cycles *Cycles, training Recording, heldOut []float64) {
	starts, length := cycleStarts(r.Voltage)
	if starts == nil {
		return nil, r, nil
	}
	gaps := slices.Repeat([]float64{math.NaN()}, len(r.Current))
	cycles, training, heldOut = &Cycles{Count: len(starts)}, r, slices.Clone(gaps)
	training.Current = slices.Clone(r.Current)
	for k := 1; k < len(starts); k += 3 {
		cycles.HeldOut = append(cycles.HeldOut, k)
		copy(heldOut[starts[k]:], r.Current[starts[k]:][:length])
		copy(training.Current[starts[k]:], gaps[:length])
	}
	if peak(heldOut) == 0 || peak(training.Current) == 0 {
		return nil, r, nil
	}
	var means, measured []float64
	for row := range length {
		var across []float64
		for _, start := range starts {
			across = append(across, r.Current[start+row])
		}
		across = withoutGaps(across)
		means = append(means, slices.Repeat([]float64{stat.Mean(across, nil)}, len(across))...)
		measured = append(measured, across...)
	}
	cycles.Scatter = Compare(means, measured)
	return cycles, training, heldOut
}
