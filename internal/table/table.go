// Package table reads the tables that instruments, spreadsheets and NumPy write.
package table

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"example.org/materio/fault"
	"example.org/materio/internal/table/delimited"
	"example.org/materio/internal/table/label"
)

// The limits that docs/tables.md states.
const (
	maxFileBytes     = 16 << 30 // a text file, or one NumPy array after unzipping
	maxWorkbookBytes = 1 << 30  // after unzipping
	maxRows          = 500_000_000
	maxWires         = 50_000_000
)

// Table is a set of named columns, which may differ in length. It is safe for concurrent use.
type Table struct {
	Path      string
	columns   []*column
	byKey     map[string][]*column
	rows      int
	lines     lineIndex // empty for NumPy files
	naming    delimited.Naming
	mapped    mappings // nil unless its arrays may be mapped
	ambiguity error    // set if the file could equally be one column with decimal commas

	time   string  // the time column, if it was stated
	step   float64 // the seconds between rows, if they were stated
	run    string  // the name of the file, sheet or block
	runs   []*Table
	starts []int // the first row of each of runs, if the table joins them one after another
}

// column is one series or, if it has parts, the columns of a 2-D array.
type column struct {
	label.Heading
	numbers func() (cells, error) // shared only if the table has lines
	labels  func() ([]string, error)
	parts   int
	part    func(index int) *column
	stored  *storedColumn // set if its numbers are those of an array, unscaled
	home    *Table        // where its gaps are reported, if it belongs to another table
}

// invalidColumn returns a column that gives an error when it is read, so that the other columns remain usable.
func invalidColumn(h label.Heading, refusal error) *column {
	return &column{Heading: h,
		numbers: func() (cells, error) { return cells{}, refusal },
		labels:  func() ([]string, error) { return nil, refusal }}
}

// purpose is what is known of a table before it is read.
type purpose int

const (
	anyTable     purpose = iota
	junctionList         // "0,5" is two numbers
	wireList             // lengths stay in the header's first unit
)

// readFile reads the runs of delimited text or, by its extension, of an xlsx, npy or npz file.
func (l Layout) readFile(path string) (runs []*Table, err error) {
	file, chosen := SplitSheet(path)
	size, err := fileSize(file)
	if err != nil {
		return nil, err
	}
	t := &Table{Path: path, mapped: l.mapped}
	switch extension := strings.ToLower(filepath.Ext(file)); extension {
	case ".xlsx", ".xlsm":
		return l.readWorkbook(file, chosen, size)
	case ".xls":
		if isBinaryWorkbook(file) {
			return l.readWorkbook(file, chosen, size)
		}
		runs, err = l.readTextFile(file, size)
	case ".npy":
		runs, err = []*Table{t}, t.readNpy(size)
	case ".npz":
		runs, err = []*Table{t}, t.readNpz(size)
	case ".mat":
		err = fault.Inputf("%s: MAT files are read by materio's Python functions; use those, or save the table as csv",
			path)
	case ".ods", ".h5", ".hdf5", ".parquet", ".gz", ".zip":
		err = fault.Inputf("%s: %s files are not supported; save the table as csv, xlsx, npy or npz", path, extension)
	default:
		runs, err = l.readTextFile(file, size)
	}
	if err != nil {
		return nil, err
	}
	if chosen == "" {
		return runs, nil
	}
	if i := slices.IndexFunc(runs, func(t *Table) bool { return t.run == chosen }); i >= 0 {
		return runs[i : i+1], nil
	}
	return nil, fault.Inputf("%s has no block %s; give a number from 1 to %d, or none if it has one table", file,
		chosen,
		len(runs))
}

// SplitSheet splits "book.xlsx#Sheet" into the file and the sheet, and "tagged.csv#2" into the file and the block.
func SplitSheet(path string) (file, sheet string) {
	for i, c := range path {
		if c != '#' {
			continue
		}
		_, notNumber := strconv.Atoi(path[i+1:])
		switch extension := strings.ToLower(filepath.Ext(path[:i])); {
		case slices.Contains([]string{".xlsx", ".xlsm", ".xls"}, extension),
			notNumber == nil && (extension == ".csv" || extension == ".txt"):
			return path[:i], path[i+1:]
		}
	}
	return path, ""
}

func fileSize(path string) (int64, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return 0, fault.Inputf("%s does not exist; check the path", path)
	case err != nil:
		return 0, fault.Inputf("%w", err)
	case !info.Mode().IsRegular():
		return 0, fault.Inputf("%s is a folder, pipe or device; give the path of a file", path)
	case info.Size() > maxFileBytes && !strings.EqualFold(filepath.Ext(path), ".npz"):
		return 0, tooLarge(path, uint64(info.Size()), maxFileBytes)
	}
	return info.Size(), nil
}

func tooLarge(what string, size, limit uint64) error {
	return fault.Inputf("%s holds %s, and the limit is %s; split it or leave out columns", what, humanize.IBytes(size),
		humanize.IBytes(limit))
}

func tooManyRows(path string) error {
	return fault.Inputf("%s has more than %d rows, which is the limit; split it", path, maxRows)
}

// Rows returns the length of the longest column.
func (t *Table) Rows() int { return t.rows }

// Line returns the line of the file, or the row of the sheet, that holds a row. In a NumPy file it is row+1.
func (t *Table) Line(row int) int {
	if t.runs != nil {
		t, row = t.runOf(row)
	}
	return t.lines.line(row)
}

// Column returns a column as finite numbers in SI units, in a slice that the caller owns. Trailing blank cells are
// dropped, so it may be shorter than [Table.Rows]. Any other gap is an error. Timestamps become seconds since the
// first.
func (t *Table) Column(name string) ([]float64, error) {
	values, err := t.view(refuseGaps, name)
	return t.owned(values), err
}

// owned copies a view, unless it comes from a NumPy file, which is read afresh each time.
func (t *Table) owned(view []float64) []float64 {
	if len(t.lines) == 0 {
		return view
	}
	return slices.Clone(view)
}

// view returns a column without copying it. With keepGaps, a column of text reaches to the last row.
func (t *Table) view(rule gapRule, name string) ([]float64, error) {
	c, err := t.cells(name)
	switch {
	case err != nil:
		return nil, err
	case rule == keepGaps && len(t.lines) > 0:
		return padded(c.values, t.rows), nil
	case rule == refuseGaps && c.gap.problem != "":
		found, _ := t.find(name) // it was found above
		return nil, cmp.Or(found.home, t).cellError(c.gap.row, found.Full, "%s", c.gap.problem)
	}
	return c.values, nil
}

func (t *Table) cells(name string) (cells, error) {
	if t.ambiguity != nil {
		return cells{}, t.ambiguity
	}
	c, err := t.find(name)
	if err != nil {
		return cells{}, err
	}
	if c.Unit.Problem != "" {
		return cells{}, fault.Inputf("%s, column %q: %s", t.Path, c.Full, c.Unit.Problem)
	}
	return c.numbers()
}

// Columns returns several columns, as [Table.Column] does. It is an error if their lengths differ.
func (t *Table) Columns(names ...string) ([][]float64, error) {
	columns, err := t.views(refuseGaps, names...)
	for i := range columns {
		columns[i] = t.owned(columns[i])
	}
	return columns, err
}

func (t *Table) views(rule gapRule, names ...string) ([][]float64, error) {
	columns, longest := make([][]float64, len(names)), 0
	for i, name := range names {
		var err error
		if columns[i], err = t.view(rule, name); err != nil {
			return nil, err
		}
		if len(columns[i]) > len(columns[longest]) {
			longest = i
		}
	}
	if i := slices.IndexFunc(columns, func(c []float64) bool { return len(c) < len(columns[longest]) }); i >= 0 {
		return nil, t.cellError(len(columns[i]), names[i], "the column ends after %d values, but %q has %d; "+
			"fill the gap or cut both to one length",
			len(columns[i]), names[longest], len(columns[longest]))
	}
	return columns, nil
}

// Labels returns a column as text. Like [Table.Column], it drops trailing blank cells and rejects other gaps.
func (t *Table) Labels(name string) ([]string, error) {
	c, err := t.find(name)
	if err != nil {
		return nil, err
	}
	labels, err := c.labels()
	for len(labels) > 0 && labels[len(labels)-1] == "" {
		labels = labels[:len(labels)-1]
	}
	if row := slices.Index(labels, ""); row >= 0 {
		return nil, t.cellError(row, c.Full, blankCell)
	}
	return labels, err
}

// Unit returns the SI unit to which a column was scaled, such as "m" for "x (nm)", or "" if it names no known unit.
func (t *Table) Unit(name string) string {
	c, err := t.find(name)
	if err != nil {
		return ""
	}
	return c.Unit.Base
}

// Scale returns the factor that took a column's numbers to its SI unit.
func (t *Table) Scale(name string) float64 {
	c, err := t.find(name)
	if err != nil {
		return 1
	}
	return c.Unit.Scale()
}

// Place says where a row is in the file, for a message.
func (t *Table) Place(row int) string {
	if len(t.lines) == 0 {
		return fmt.Sprintf("row %d (from 0)", row)
	}
	return fmt.Sprintf("line %d", t.Line(row))
}

func (t *Table) cellError(row int, name, format string, args ...any) error {
	if t.runs != nil {
		t, row = t.runOf(row)
	}
	return fault.Inputf("%s, %s, column %q: %s", t.Path, t.Place(row), name, fmt.Sprintf(format, args...))
}

// lineIndex holds the rows at which the line number jumps.
type lineIndex []struct{ row, line int }

func (x *lineIndex) note(row, line int) {
	if n := len(*x); n == 0 || (*x)[n-1].line-(*x)[n-1].row != line-row {
		*x = append(*x, struct{ row, line int }{row, line})
	}
}

func (x lineIndex) line(row int) int {
	if after := sort.Search(len(x), func(i int) bool { return x[i].row > row }); after > 0 {
		return x[after-1].line + row - x[after-1].row
	}
	return row + 1
}
