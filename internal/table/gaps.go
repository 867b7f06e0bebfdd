package table

import (
	"fmt"
	"math"
	"slices"

	"example.org/materio/internal/simd/dense"
)

// Instruments write a huge number in place of a reading: SCPI has 9.9e37 for infinity and 9.91e37 for "not a number",
// and others use 1e38, the largest 32-bit float or 199.999e99. Only that of the Keithley 4200 is below any of those.
const keithleyOverload, leastOverload = 7e22, 1e30

// isOverload reports whether a reading is an overload code of either sign, to the precision of a 32-bit float.
func isOverload(reading float64) bool {
	size := math.Abs(reading)
	return size >= leastOverload && size <= math.MaxFloat64 || math.Abs(size/keithleyOverload-1) < 2e-7
}

// isGap reports whether a value, which was multiplied by scale, is NaN, an infinity or an overload code.
func isGap(value, scale float64) bool {
	size := math.Abs(value)
	return !(size < keithleyOverload/2*scale) && (!(size/scale <= math.MaxFloat64) || isOverload(value/scale))
}

// surelyBelow is a quick test that every value is a number whose magnitude is below limit. It may also fail for many
// values near the limit.
func surelyBelow(values []float64, limit float64) bool {
	return math.Sqrt(dense.Dot(values, values)) < limit
}

// cells is a column of numbers in SI units, with NaN for each gap. Trailing blank cells are left out.
type cells struct {
	values []float64
	gap    gap // the first
}

// gap is a cell with no reading. The zero value stands for none.
type gap struct {
	row     int
	problem string
}

const blankCell = "the cell is blank (a gap); fill it in"

// markGaps turns infinities and overload codes into NaN, and finds the first gap. scale is the factor by which the
// file's numbers were multiplied.
func (c *cells) markGaps(scale float64) {
	if surelyBelow(c.values, keithleyOverload/2*scale) {
		return
	}
	for row, value := range c.values {
		if !isGap(value, scale) {
			continue
		}
		if c.values[row] = math.NaN(); c.gap.problem != "" && c.gap.row <= row {
			continue
		}
		c.gap = gap{row, gapProblem(value, scale)}
	}
}

func gapProblem(value, scale float64) string {
	switch {
	case isBlank(value):
		return blankCell
	case isOverload(value / scale):
		return fmt.Sprintf("%.6g is an instrument's overload code, not a reading; replace it", value/scale)
	}
	return "the cell is not a finite number, but a gap such as NaN, inf or #N/A; replace it"
}

// WithGaps returns columns of equal length, in SI units and in slices that the caller owns. Each gap is NaN: a blank
// cell, a placeholder such as nan or #N/A, an infinity, or an instrument's overload code.
func (t *Table) WithGaps(names ...string) ([][]float64, error) {
	columns, err := t.views(keepGaps, names...)
	for i := range columns {
		columns[i] = t.owned(columns[i])
	}
	return columns, err
}

// IsEmpty reports whether a column holds nothing but gaps, like the current of a floating electrode.
func (t *Table) IsEmpty(name string) bool {
	values, err := t.view(keepGaps, name)
	return err == nil && !slices.ContainsFunc(values, func(value float64) bool { return !math.IsNaN(value) })
}

// gapRule says what reading a column does with its gaps.
type gapRule bool

const (
	refuseGaps gapRule = false
	keepGaps   gapRule = true
)

// padded extends values with gaps to the given length. It leaves the memory behind them alone.
func padded(values []float64, length int) []float64 {
	if len(values) >= length {
		return values
	}
	return slices.Concat(values, slices.Repeat([]float64{math.NaN()}, length-len(values)))
}

// LabelsWithGaps returns a column as text, with "" for a blank cell and, among numbers, for any other gap.
func (t *Table) LabelsWithGaps(name string) ([]string, error) {
	c, err := t.find(name)
	if err != nil {
		return nil, err
	}
	labels, err := c.labels()
	if values, notNumbers := t.view(keepGaps, name); notNumbers == nil {
		for row, value := range values[:min(len(values), len(labels))] {
			if math.IsNaN(value) {
				labels[row] = ""
			}
		}
	}
	return labels, err
}
