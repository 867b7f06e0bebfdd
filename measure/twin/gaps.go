package twin

import "slices"

func isFinite(x float64) bool { return x-x == 0 }

// present returns the values without their gaps.
func present(values []float64) []float64 {
	return slices.DeleteFunc(slices.Clone(values), func(x float64) bool { return !isFinite(x) })
}

// held returns the values with each gap filled by the value before it, or at the start by the first value.
func held(values []float64) []float64 {
	filled, last := slices.Clone(values), append(present(values), 0)[0]
	for k, x := range filled {
		if isFinite(x) {
			last = x
		}
		filled[k] = last
	}
	return filled
}

// presentRows returns the indices of the values that are not gaps.
func presentRows(values []float64) (rows []int) {
	for k, x := range values {
		if isFinite(x) {
			rows = append(rows, k)
		}
	}
	return rows
}

func pickRows(table []float64, width int, rows []int) (picked []float64) {
	for _, k := range rows {
		picked = append(picked, table[k*width:][:width]...)
	}
	return picked
}

// gapGroup is some channels that have readings in the same rows, so that one regression serves them all.
type gapGroup struct{ channels, rows []int }

// byGaps groups the channels that have readings from first to end. Their rows count from first.
func (d *data) byGaps(first, end int) (groups []gapGroup) {
	for i := range d.width {
		rows := presentRows(d.column(d.measured, i, first, end))
		if at := slices.IndexFunc(groups, func(g gapGroup) bool { return slices.Equal(g.rows, rows) }); at >= 0 {
			groups[at].channels = append(groups[at].channels, i)
		} else if rows != nil {
			groups = append(groups, gapGroup{[]int{i}, rows})
		}
	}
	return groups
}
