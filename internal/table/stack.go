package table

import (
	"bufio"
	"io"
	"math"
	"slices"
	"unsafe"

	"example.org/materio/internal/alloc"
	"example.org/materio/internal/npy"
	"example.org/materio/internal/table/delimited"
)

// Stack returns the named columns as a row-major matrix: row i of column j is at i*len(names)+j. Each must be as long
// as the column named by like.
func (t *Table) Stack(like string, names ...string) ([]float64, error) {
	return t.stack(refuseGaps, like, names)
}

// StackWithGaps is [Table.Stack] with NaN for each gap, as in [Table.WithGaps].
func (t *Table) StackWithGaps(like string, names ...string) ([]float64, error) {
	return t.stack(keepGaps, like, names)
}

func (t *Table) stack(rule gapRule, like string, names []string) ([]float64, error) {
	if len(names) == 0 {
		return nil, nil
	}
	rows := 0
	if c, err := t.find(like); err == nil && c.stored != nil {
		rows = c.stored.array.rows
	} else if values, err := t.view(rule, like); err == nil {
		rows = len(values)
	} else {
		return nil, err
	}
	m := stacked{alloc.Large[float64](rows * len(names)), len(names)}
	others, err := t.stackArrays(rule, m, names)
	if err != nil {
		return nil, err
	}
	for places := range slices.Chunk(others, columnsAtOnce) {
		chosen := []string{like}
		for _, j := range places {
			chosen = append(chosen, names[j])
		}
		columns, err := t.views(rule, chosen...)
		if err != nil {
			return nil, err
		}
		m.setColumns(places, columns[1:])
	}
	return m.values, nil
}

// stacked is a row-major matrix.
type stacked struct {
	values []float64
	width  int
}

// columnsAtOnce is how many separate columns are copied into a matrix together, so that they share its cache lines.
const columnsAtOnce = 16

func (m stacked) setColumns(places []int, columns [][]float64) {
	const tile = 32 // rows
	for top, rows := 0, len(m.values)/m.width; top < rows; top += tile {
		for k, j := range places {
			to := m.values[top*m.width+j:]
			for i, x := range columns[k][top:min(top+tile, rows)] {
				to[i*m.width] = x
			}
		}
	}
}

// storedColumn is where a column lies in an array.
type storedColumn struct {
	array *array
	field npy.Field
	index int
}

// placed is a stored column with its place in a matrix.
type placed struct {
	*storedColumn
	place int
}

// stackArrays fills the columns of m that lie in arrays, with one pass over each array. It returns the places
// of the other columns, among them any with a fault, for which reading the column alone gives the message.
func (t *Table) stackArrays(rule gapRule, m stacked, names []string) (others []int, err error) {
	var arrays []*array
	wanted := map[*array][]placed{}
	for j, name := range names {
		c, err := t.find(name)
		if err != nil || c.stored == nil || c.stored.array.rows*m.width != len(m.values) {
			others = append(others, j)
			continue
		}
		a := c.stored.array
		if wanted[a] = append(wanted[a], placed{c.stored, j}); len(wanted[a]) == 1 {
			arrays = append(arrays, a)
		}
	}
	var series []placed
	for _, a := range arrays {
		ordinary := true
		if columns := wanted[a]; a.isSeries() && m.width > 1 {
			series = append(series, columns...)
		} else if len(columns) == 1 && m.width > 1 { // faster in groups
			others = append(others, columns[0].place)
		} else if ordinary, err = a.fill(m, columns); err != nil {
			return nil, err
		}
		if !ordinary {
			others = append(others, m.markGaps(rule, wanted[a])...)
		}
	}
	faulty, err := m.fillSeries(rule, series)
	return slices.Sorted(slices.Values(append(others, faulty...))), err
}

// fillSeries fills the columns that are arrays of their own. It returns the places of those with a refused gap.
func (m stacked) fillSeries(rule gapRule, series []placed) (faulty []int, err error) {
	var (
		places  []int
		columns [][]float64
		room    []float64 // for the columns that are not mapped
	)
	rows, held := len(m.values)/m.width, 0
	for _, c := range series {
		read := c.array.mapCells()
		if read.values == nil {
			room = alloc.Resize(room, rows*min(len(series), columnsAtOnce))
			read.values, held = room[held*rows:][:rows], held+1
			if err := c.array.readSeries(read.values); err != nil {
				return nil, err
			}
			read.markGaps(1)
		}
		if read.gap.problem != "" && rule == refuseGaps {
			faulty = append(faulty, c.place)
		}
		if places, columns = append(places, c.place), append(columns, read.values); held == columnsAtOnce {
			m.setColumns(places, columns)
			places, columns, held = places[:0], columns[:0], 0
		}
	}
	m.setColumns(places, columns)
	return faulty, nil
}

// markGaps turns the gaps in some columns into NaN. If gaps are refused, it returns the place of the first.
func (m stacked) markGaps(rule gapRule, columns []placed) []int {
	for row := range slices.Chunk(m.values, m.width) {
		for _, c := range columns {
			if isGap(row[c.place], 1) {
				if row[c.place] = math.NaN(); rule == refuseGaps {
					return []int{c.place}
				}
			}
		}
	}
	return nil
}

// fill reads columns of the array into m, a block of rows at a time so that each is checked while it is in the cache.
// It reports whether all numbers were so ordinary that none can be a gap.
func (a *array) fill(m stacked, columns []placed) (ordinary bool, err error) {
	if a.Fortran && a.columns > 1 {
		return a.fillTransposed(m, columns)
	}
	rowBytes := a.columns * a.ItemSize
	blockRows := max(1, 2*delimited.BlockBytes/rowBytes)
	native := a.isNative()
	direct := native && len(columns) == m.width && a.columns == m.width &&
		!slices.ContainsFunc(columns, func(c placed) bool { return c.index != c.place })
	var buffer []float64
	ordinary = true
	err = a.stream(func(in *bufio.Reader) error {
		_, err := in.Discard(a.Offset)
		for block := range slices.Chunk(m.values, blockRows*m.width) {
			rows, items := len(block)/m.width, block
			if !direct {
				buffer = alloc.Resize(buffer, (rows*rowBytes+7)/8)
				items = buffer
			}
			raw := asBytes(items)[:rows*rowBytes]
			if err == nil {
				_, err = io.ReadFull(in, raw)
			}
			if err != nil {
				return err
			}
			for i := 0; i < rows && !direct; i++ {
				row := block[i*m.width:]
				if native {
					for _, c := range columns {
						row[c.place] = items[i*a.columns+c.index]
					}
					continue
				}
				for _, c := range columns {
					row[c.place] = c.field.Decode(raw[i*rowBytes+c.index*a.ItemSize+c.field.Offset:])
				}
			}
			ordinary = ordinary && surelyBelow(block, keithleyOverload/2)
		}
		return nil
	})
	return ordinary, err
}

// fillTransposed is fill for an array in Fortran order, as pandas and MATLAB give. It reads as many columns at a time
// as fill some cache lines of each row of m.
func (a *array) fillTransposed(m stacked, columns []placed) (ordinary bool, err error) {
	group, native := min(16, a.columns), a.isNative()
	items := alloc.Large[float64]((group*a.rows*a.ItemSize + 7) / 8)
	raw := asBytes(items)
	err = a.stream(func(in *bufio.Reader) error {
		if _, err := in.Discard(a.Offset); err != nil {
			return err
		}
		for first := 0; first < a.columns; first += group {
			if _, err := io.ReadFull(in, raw[:min(group, a.columns-first)*a.rows*a.ItemSize]); err != nil {
				return err
			}
			held := slices.DeleteFunc(slices.Clone(columns),
				func(c placed) bool { return c.index/group != first/group })
			const tile = 64 // rows
			for top := 0; top < a.rows; top += tile {
				for _, c := range held {
					for i, at := top, (c.index-first)*a.rows+top; i < min(top+tile, a.rows); i, at = i+1, at+1 {
						if native {
							m.values[i*m.width+c.place] = items[at]
						} else {
							m.values[i*m.width+c.place] = c.field.Decode(raw[at*a.ItemSize:])
						}
					}
				}
			}
		}
		return nil
	})
	return surelyBelow(m.values, keithleyOverload/2), err
}

// isNative reports whether the array's items are this processor's float64.
func (a *array) isNative() bool {
	return a.Fields[0].Type == "<f8" && a.ItemSize == 8 && npy.LittleEndian
}

func asBytes(values []float64) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), 8*len(values))
}
