// Package delimited splits delimited text into records, and finds its delimiter, its header and its decimal marks.
package delimited

import (
	"bytes"
	"slices"

	"example.org/materio/fault"
	"example.org/materio/internal/lazy"
	"example.org/materio/internal/table/label"
	"example.org/materio/internal/table/scalar"
)

// The layout is inferred from a sample of the first lines, and mostly from the last few of those, which come after any
// preamble.
const (
	SampleLines = 1000 // the most lines in a sample
	sampleBytes = 256 << 10
	minLines    = 12
	tailLines   = 24
)

// Layout describes how a table is laid out in a text: its delimiter, header, column kinds and decimal marks.
type Layout struct {
	Delimiter    byte
	FirstLine    int // where the rows begin
	Headings     []label.Heading
	Naming       Naming
	Kinds        []scalar.Kind // the most common kind of cell in each column
	DecimalMarks []byte        // the decimal mark of each column
	Titles       []Record      // for one column, the lines up to its header; any may be the real header
	doubleSpaced bool
	Ambiguity    error // set if the text could be either two columns or one with decimal commas
}

// Sample returns the first lines of the text.
func (x Text) Sample() (head []byte, err error) {
	lines := 0
	err = x.Blocks(func(block []byte) error {
		for r := (Record{}); len(block) > 0; lines++ {
			if lines >= SampleLines || lines >= minLines && len(head) >= sampleBytes {
				return ErrEnough
			}
			rest := r.Split(block, OneColumn)
			head, block = append(head, block[:len(block)-len(rest)]...), rest
		}
		return nil
	})
	if bytes.IndexByte(bytes.TrimRight(head, "\x00"), 0) >= 0 {
		return nil, fault.Inputf("%s is not UTF-8 text, nor UTF-16 with a byte-order mark; "+
			"save it as CSV in UTF-8, or give a workbook or NumPy file its extension", x.Name)
	}
	return head, err
}

// FindLayout infers the layout from head, the result of [Text.Sample]. If commasPart is set, a line such as "0,5" is
// always two cells, never one number with a decimal comma.
func (x Text) FindLayout(head []byte, commasPart bool) (*Layout, error) {
	l := &Layout{Delimiter: x.Delimiter}
	if l.Delimiter == 0 {
		l.Delimiter = findDelimiter(head)
	}
	records := x.splitAll(head, l.Delimiter)
	if slices.ContainsFunc(records, func(r Record) bool { return len(r.Cells) > MaxColumns }) {
		return nil, fault.Inputf(
			"%s has more than %d columns, which is the limit; write each series as a column, one sample per line",
			x.Name, MaxColumns)
	}
	rows := l.findHeader(records)
	if !commasPart && x.Delimiter == 0 && x.Mark != '.' && l.Delimiter == ',' &&
		l.hasDecimalCommas(x, records, rows) {
		l.Delimiter = OneColumn
		rows = l.findHeader(x.splitAll(head, OneColumn))
	}
	if len(rows) == 0 {
		return nil, fault.Inputf("%s has no rows of data; write one row per line, below a line of column names", x.Name)
	}
	if l.findMarks(rows); x.Mark != 0 {
		l.DecimalMarks = bytes.Repeat([]byte{x.Mark}, len(l.Headings))
	}
	l.doubleSpaced = len(rows) > 2 && rows[len(rows)-1].Line-rows[0].Line == 2*(len(rows)-1)
	for i := 1; i < len(rows); i++ {
		l.doubleSpaced = l.doubleSpaced && rows[i].Line == rows[i-1].Line+2
	}
	return l, nil
}

func withoutComments(records []Record) []Record {
	return slices.DeleteFunc(slices.Clone(records), func(r Record) bool { return r.comment })
}

// tail returns the last records, at most the later half.
func tail(records []Record) []Record { return records[max(len(records)/2, len(records)-tailLines):] }

// findDelimiter picks the delimiter under which most of the text reads as numbers and timestamps.
func findDelimiter(head []byte) byte {
	lines := withoutFooter(withoutComments(Text{}.splitAll(head, OneColumn)))
	best, most := byte(OneColumn), 0
	for _, delimiter := range []byte{OneColumn, '\t', ';', '|', ',', Spaces} {
		score := 0
		for _, line := range tail(lines) {
			score += valueBytes(line.Raw, delimiter)
		}
		if score > most {
			best, most = delimiter, score
		}
	}
	if best == OneColumn && len(lines) > 0 { // only text, or short rows below a wider header
		for _, delimiter := range []byte{'\t', ';', ','} {
			has := func(r Record) bool { return len(cellsOf(r.Raw, delimiter)) > 1 }
			if has(lines[0]) && (most == 0 || len(lines) > 1 && valueBytes(lines[1].Raw, delimiter) > 0) {
				return delimiter
			}
		}
	}
	return best
}

func cellsOf(line []byte, delimiter byte) [][]byte {
	var r Record
	r.Split(line, delimiter)
	return r.Cells
}

func valueBytes(line []byte, delimiter byte) (total int) {
	cells := cellsOf(line, delimiter)
	if delimiter == OneColumn && (len(cellsOf(line, ',')) > 1 || len(cellsOf(line, Spaces)) > 1) ||
		delimiter != OneColumn && len(cells) < 2 {
		return 0
	}
	for _, cell := range cells {
		isValue := scalar.KindOf(cell) > scalar.Words
		if delimiter == Spaces && (bytes.HasSuffix(cell, []byte(",")) || !isValue && bytes.ContainsAny(cell, ",;")) {
			return 0
		}
		if isValue {
			total += len(cell) + 1
		}
	}
	return total
}

var (
	commaDecimal   = lazy.Regexp(`^\s*[+-]?\d+(,\d+)?([eE][+-]?\d+)?\s*$`)
	notTwoIntegers = lazy.Regexp(`^\s*-0,|,0\d|,\d+[eE]`)
)

// hasDecimalCommas reports whether lines such as "0,5" are one column of decimals rather than two of integers. If that
// cannot be decided, it sets l.Ambiguity.
func (l *Layout) hasDecimalCommas(x Text, records, rows []Record) bool {
	first := slices.IndexFunc(records, func(r Record) bool {
		return commaDecimal().Match(r.Raw) && len(rows) > 0 && r.Line >= rows[0].Line
	})
	if first < 0 || len(l.Kinds) > 2 && l.Kinds[2] != scalar.Blank {
		return false
	}
	var above Record
	if first > 0 {
		above = records[first-1]
	}
	oneName := len(above.Cells) == 1 || above.comment && len(l.headerCells(uncomment(above.Raw), Spaces)) == 1 &&
		!bytes.Contains(above.Raw, []byte(","))
	if !oneName && l.Naming != ByIndex && len(l.Headings) > 1 {
		return false
	}
	fitting, sure, lone, endsInZero := 0, x.Mark == ',', false, false
	for _, r := range rows {
		if commaDecimal().Match(r.Raw) {
			fitting++
			sure, lone = sure || notTwoIntegers().Match(r.Raw), lone || len(r.Cells) == 1
			endsInZero = endsInZero || bytes.HasSuffix(r.Cell(1), []byte("0"))
		} else if scalar.KindOf(r.Cell(1)) == scalar.Number {
			return false
		}
	}
	// A program that writes "3" for a whole number writes neither "3,0" nor "3,10". A title has no unit.
	sure = sure || lone && !endsInZero || oneName && label.Parse(string(uncomment(above.Raw))).Unit.Base != "" &&
		bytes.ContainsAny(above.Raw, "([/")
	if fitting > 0 && !sure && (oneName || !endsInZero) {
		l.Ambiguity = fault.Inputf("%s, line %d: %q may be two columns, or one number with a decimal comma; "+
			"give --delimiter , or --decimal , or add a line that names both columns", x.Name, rows[0].Line,
			rows[0].Raw)
	}
	return fitting > 0 && sure
}

// findMarks takes each column's decimal mark from its own cells, else from the other columns, else from the delimiter.
func (l *Layout) findMarks(rows []Record) {
	rows = slices.Concat(rows[:min(len(rows), 4*tailLines)], tail(rows))
	votes, total := make([]int, len(l.Headings)), 0 // positive for a comma, negative for a point
	for _, r := range rows {
		for c, cell := range r.Cells[:min(len(r.Cells), len(votes))] {
			last := bytes.LastIndexAny(cell, ".,")
			if last < 0 || l.Kinds[c] != scalar.Number || scalar.HasAmbiguousMark(cell) ||
				bytes.IndexByte(cell, cell[last]) < last {
				continue
			}
			vote := '-' - int(cell[last]) // ',' and '.' flank '-' in ASCII
			votes[c], total = votes[c]+vote, total+vote
		}
	}
	if total == 0 && l.Delimiter == ';' &&
		!slices.ContainsFunc(rows, func(r Record) bool { return slices.ContainsFunc(r.Cells, isPointNumber) }) {
		total = 1
	}
	l.DecimalMarks = bytes.Repeat([]byte{'.'}, len(votes))
	for c, vote := range votes {
		if vote > 0 || vote == 0 && total > 0 {
			l.DecimalMarks[c] = ','
		}
	}
}

func isPointNumber(cell []byte) bool {
	return bytes.Contains(cell, []byte(".")) && scalar.KindOf(cell) == scalar.Number
}

// Naming says where the names of the columns come from.
type Naming int

// IsRow reports whether r is a row of data, and not preamble, a comment or a blank line. In a table of one column, a
// blank line may be a missing sample, so it counts as a row.
func (l *Layout) IsRow(r *Record) bool {
	return r.Line >= l.FirstLine && !r.comment && (r.Width() > 0 || l.blanksAreGaps())
}

func (l *Layout) blanksAreGaps() bool {
	return !l.doubleSpaced && (len(l.Headings) == 1 ||
		!slices.ContainsFunc(l.Headings[1:], func(h label.Heading) bool { return !h.Unnamed }) &&
			!l.Headings[0].Unnamed)
}

// The sources of column names.
const (
	ByHeader  Naming = iota
	ByComment        // a comment that may be a header, so indices work too
	ByIndex          // no names: the columns are numbered from 0
)

// The limits that docs/tables.md states.
const (
	MaxLineBytes = 16 << 20
	MaxColumns   = 100_000
)
