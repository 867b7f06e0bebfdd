package iv

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.org/materio/fault"
	"example.org/materio/internal/table"
)

// sentinels returns the rows of a column that mark a missing reading. It goes further than a table does by itself, since
// a sweep has no heavy tail: a sentinel's digits need only stand clear of the readings. A power of ten, such as −1 among
// microamperes, is one too if it is at least 1 in the file's unit and a hundred times every reading.
func sentinels(t *table.Table, name string, values []float64) (rows []int) {
	const clear, farAbove = 1.2, 100
	scale, largest := t.Scale(name), 0.0
	for row, value := range values {
		if size := math.Abs(value / scale); size > 0.99 && (isPowerOfTen(size) || table.HasSentinelDigits(size)) {
			rows = append(rows, row)
		} else if size > largest {
			largest = size
		}
	}
	return slices.DeleteFunc(rows, func(row int) bool {
		size := math.Abs(values[row] / scale)
		return largest == 0 || size < clear*largest || isPowerOfTen(size) && size < farAbove*largest
	})
}

func isPowerOfTen(size float64) bool { return math.Abs(math.Remainder(math.Log10(size), 1)) < 1e-12 }

// refuseSentinels returns an error for the first sentinel of a voltage. Pulses of 1 V between reads of 10 mV are
// ordinary, so only a size from 999 up counts.
func refuseSentinels(t *table.Table, name string, values []float64) error {
	for _, row := range sentinels(t, name, values) {
		if written := values[row] / t.Scale(name); table.HasSentinelDigits(math.Abs(written)) || math.Abs(values[row]) > 998 {
			return fault.Inputf("%s, %s: %.10g in column %q marks a missing reading; "+
				"give the voltage, or remove the row", t.Path, t.Place(row), written, name)
		}
	}
	return nil
}

// blankSentinels turns the current's sentinels into gaps, and points out a spike that would decide a fit.
func (r *Recording) blankSentinels(t *table.Table, name string, keepGaps bool) error {
	for _, row := range sentinels(t, name, r.Current) {
		if !keepGaps {
			return fault.Inputf("%s, %s: %.10g in column %q marks a missing reading; remove the row",
				t.Path, t.Place(row), r.Current[row]/t.Scale(name), name)
		}
		r.Current[row] = math.NaN()
	}
	if first := slices.IndexFunc(r.Current, math.IsNaN); first >= 0 {
		r.note("The current at %s is a gap, or marks a missing reading. Such readings, %d in all, were skipped.",
			t.Place(first), floats.Count(math.IsNaN, r.Current))
	}
	const maxSpikes, minRows, towering = 3, 30, 5
	sizes := make([]float64, len(r.Current))
	for row, current := range r.Current {
		sizes[row] = math.Abs(current)
	}
	highest := slices.Index(sizes, peak(sizes))
	if slices.Sort(sizes); len(sizes) >= minRows && sizes[len(sizes)-1] > towering*sizes[len(sizes)-1-maxSpikes] {
		r.note("The current at %s is far above all but a few others, so it decides the relative error. "+
			"If it is a glitch, blank its cell.", t.Place(highest))
	}
	return nil
}
