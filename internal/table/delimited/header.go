package delimited

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"example.org/materio/internal/lazy"
	"example.org/materio/internal/table/label"
	"example.org/materio/internal/table/scalar"
)

// findHeader sets the headings, kinds and first line, and returns the records that are rows of data. Every line between
// the header and the first valid row counts as data, so that an invalid first row is reported, not skipped.
func (l *Layout) findHeader(records []Record) []Record {
	lines := withoutComments(records)
	if len(lines) == 0 {
		return nil
	}
	l.Kinds = commonKinds(tail(withoutFooter(lines)))
	lines = l.afterSettings(lines)
	first := slices.IndexFunc(lines, l.IsValidRow)
	if first < 0 || slices.Max(l.Kinds) <= scalar.Words {
		first = 1
	}
	header := l.headerAbove(lines, first)
	if header < 0 && isCountingHeader(lines) {
		header = 0
	}
	var rows []Record
	if header >= 0 {
		rows = l.useHeader(l.withCommentedUnits(records, lines, header), header)
	} else {
		for first > 0 && !isTitle(lines[first-1]) {
			first--
		}
		if rows = lines[first:]; len(rows) > 0 {
			l.useCommentOrIndices(records, rows)
		}
	}
	l.Kinds = append(l.Kinds, make([]scalar.Kind, max(0, len(l.Headings)-len(l.Kinds)))...)
	return rows
}

// afterSettings skips a few rows of numbers, such as a sweep's start and stop, that lie above the header of a far
// longer table.
func (l *Layout) afterSettings(lines []Record) []Record {
	const maxRows, longer = 5, 5
	if len(l.Kinds) < 2 || slices.Max(l.Kinds) <= scalar.Words {
		return lines
	}
	rows, last := 0, 0
	for i, r := range lines {
		if l.IsValidRow(r) {
			if rows, last = rows+1, i; rows > maxRows {
				break
			}
		} else if rows > 0 && len(lines)-i > longer*rows && l.isNewHeader(r, lines[:i]) {
			return lines[last+1:]
		}
	}
	return lines
}

// isNewHeader reports whether r names every column, each differently, and is not an earlier line again.
func (l *Layout) isNewHeader(r Record, earlier []Record) bool {
	names := l.headerCells(r.Raw, l.Delimiter)
	return len(slices.Compact(names)) >= len(l.Kinds) && !l.isProse(r) &&
		!slices.ContainsFunc(r.Cells, func(cell []byte) bool { return scalar.KindOf(cell) > scalar.Words }) &&
		!slices.ContainsFunc(earlier, func(e Record) bool { return bytes.Equal(e.Raw, r.Raw) })
}

// withCommentedUnits puts back among the lines a comment that holds the units, right below the header.
func (l *Layout) withCommentedUnits(records, lines []Record, header int) []Record {
	for _, r := range records {
		if r.comment && r.Line == lines[header].Line+1 {
			r.Raw = uncomment(r.Raw)
			if cells := l.headerCells(r.Raw, l.Delimiter); len(cells) == len(l.Kinds) && isUnitsRow(cells) {
				return slices.Insert(lines, header+1, r)
			}
		}
	}
	return lines
}

func isTitle(r Record) bool {
	return scalar.KindOf(r.Cell(0)) == scalar.Words || scalar.KindOf(r.Cell(0)) == scalar.Stamp && r.Width() == 1
}

// commonKinds returns the kind of most cells in each column, counting missing values as numbers.
func commonKinds(rows []Record) []scalar.Kind {
	var counts [][scalar.Stamp + 1]int
	for _, r := range rows {
		for c, cell := range r.Cells[:r.Width()] {
			if c == len(counts) {
				counts = append(counts, [scalar.Stamp + 1]int{})
			}
			counts[c][scalar.KindOf(cell)]++
		}
	}
	kinds := make([]scalar.Kind, len(counts))
	for c, n := range counts {
		switch numbers := n[scalar.Number] + n[scalar.Missing]; {
		case n[scalar.Words] > numbers+n[scalar.Stamp]:
			kinds[c] = scalar.Words
		case n[scalar.Stamp] > numbers:
			kinds[c] = scalar.Stamp
		case 2*numbers >= len(rows) || n[scalar.Number] > 0 && c == 0:
			kinds[c] = scalar.Number
		}
	}
	return kinds
}

// IsValidRow reports whether r is a valid row of data: each column of numbers or timestamps holds a value of its kind,
// or a missing value.
func (l *Layout) IsValidRow(r Record) bool {
	for c, want := range l.Kinds {
		if want > scalar.Words {
			if got := scalar.KindOf(r.Cell(c)); got != want && got != scalar.Missing {
				return false
			}
		}
	}
	return true
}

// headerAbove returns the index of the nearest line above the first valid row that holds only names. Failing that, it
// returns a line that mixes names and numbers, such as "time,1,2", or else -1.
func (l *Layout) headerAbove(lines []Record, first int) int {
	mixed, narrow := -1, -1
	for i := first - 1; i >= 0; i-- {
		r := lines[i]
		names, values := 0, 0
		for c, cell := range r.Cells {
			if k := scalar.KindOf(cell); k == scalar.Words && !ruleLine().Match(cell) {
				names++
			} else if k > scalar.Missing && c < len(l.Kinds) && l.Kinds[c] > scalar.Words {
				values++
			}
		}
		wide := r.Width() >= len(l.Kinds)
		switch {
		case names == 0 || l.isProse(r):
		case values == 0 && wide:
			return i
		case values == 0 && r.Width() > 1 && narrow < 0:
			narrow = i
		case values > 0 && wide && i == first-1 && l.namesValueColumn(r) && !startsAsData(r):
			mixed = i
		}
	}
	if narrow >= 0 {
		return narrow
	}
	return mixed
}

// startsAsData distinguishes a first row with text in a cell, such as "0.5,high", from the header "0,1,input" that
// pandas writes.
func startsAsData(r Record) bool {
	return scalar.KindOf(r.Cell(0)) > scalar.Missing && (string(r.Cell(0)) != "0" || string(r.Cell(1)) != "1")
}

func (l *Layout) namesValueColumn(r Record) bool {
	for c, k := range l.Kinds {
		if k > scalar.Words && scalar.KindOf(r.Cell(c)) == scalar.Words {
			return true
		}
	}
	return false
}

var ruleLine = lazy.Regexp(`^[-=_+*|,;\s]{3,}$`)

// isCountingHeader recognises what pandas writes for nameless columns: ",0,1" or, with no index, "0,1,2" above
// decimals.
func isCountingHeader(lines []Record) bool {
	if len(lines) < 2 {
		return false
	}
	names, indexed := lines[0].Cells, len(lines[0].Cell(0)) == 0 && len(lines[1].Cell(0)) > 0
	if indexed {
		names = names[1:]
	}
	for c, name := range names {
		if string(name) != strconv.Itoa(c) || !indexed && !bytes.ContainsAny(lines[1].Cell(c), ".,") {
			return false
		}
	}
	return indexed || len(names) >= 3
}

func (l *Layout) useHeader(lines []Record, header int) (rows []Record) {
	last, names, units := header, l.headerCells(lines[header].Raw, l.Delimiter), []string(nil)
	if header > 0 && isUnitsRow(names) {
		if above := l.headerCells(lines[header-1].Raw, l.Delimiter); lines[header-1].Width() >=
			max(lines[header].Width(), len(l.Kinds)) {
			names, units = above, names
		}
	}
	// The header may have three lines: names, units and remarks.
	if units == nil && header > 1 && len(names) > 1 && len(lines[header-2].Cells) == len(names) {
		if middle := l.headerCells(lines[header-1].Raw, l.Delimiter); len(middle) == len(names) && isUnitsRow(middle) {
			names, units = l.headerCells(lines[header-2].Raw, l.Delimiter), middle
		}
	}
	for last+1 < len(lines) && (ruleLine().Match(lines[last+1].Raw) ||
		units == nil && isUnitsRow(l.headerCells(lines[last+1].Raw, l.Delimiter))) {
		if last++; !ruleLine().Match(lines[last].Raw) {
			units = l.headerCells(lines[last].Raw, l.Delimiter)
		}
	}
	l.Naming, l.FirstLine = ByHeader, lines[last].Line+lines[last].Lines
	if l.setHeadings(names, units); len(names) == 1 && units == nil {
		l.Titles = lines[:header+1]
	}
	return lines[last+1:]
}

// useCommentOrIndices names the columns from a comment above the rows that has one name for each, or from such a line
// with another delimiter than the rows, else by index.
func (l *Layout) useCommentOrIndices(records, rows []Record) {
	width := 0
	for _, r := range rows {
		width = max(width, r.Width())
	}
	above := records[:slices.IndexFunc(records, func(r Record) bool { return r.Line == rows[0].Line })]
	names, units := make([]string, width), []string(nil)
	l.Naming, l.FirstLine = ByIndex, rows[0].Line
	for i, r := range slices.Backward(above) {
		cells := l.commentCells(r, width)
		if cells == nil || !r.comment && i < len(above)-1 && l.Naming != ByComment {
			continue
		}
		if l.Naming == ByComment {
			units = names
		}
		if names, l.Naming = cells, ByComment; units != nil || !isUnitsRow(cells) {
			break
		}
	}
	l.setHeadings(names, units)
	for c := range l.Headings {
		l.Headings[c].Alias, l.Headings[c].Unnamed = strconv.Itoa(c), false
	}
}

func (l *Layout) commentCells(r Record, width int) []string {
	if linkingWord().Match(r.Raw) || isSentence(r.Raw) || !r.comment && (width == 1 || bytes.ContainsAny(r.Raw, ":=")) {
		return nil
	}
	for _, delimiter := range []byte{l.Delimiter, ',', '\t', ';', Spaces} {
		cells := l.headerCells(uncomment(r.Raw), delimiter)
		if len(cells) == width && cells[width-1] != "" && !ruleLine().MatchString(cells[0]) &&
			!strings.HasSuffix(cells[0], ",") {
			return cells
		}
	}
	return nil
}

var linkingWord = lazy.Regexp(`(^|\s)(?i:is|are|was|were|has|have|this|these|and|by|with|from|for)\s+\w\w`)

// isSentence reports whether a line has several words and ends as a sentence does, and not as "a.u." or "No." do.
func isSentence(line []byte) bool {
	return sentenceEnd().Match(line) && len(bytes.Fields(line)) >= 4
}

var sentenceEnd = lazy.Regexp(`[ ](\S*[\w)]{4}|[a-z]{3}|\d+( \w+)?)[.!:]\s*$`)

// isProse tells a line of description from a header, whose names may be long too.
func (l *Layout) isProse(r Record) bool {
	if len(l.Kinds) == 0 || slices.Max(l.Kinds) <= scalar.Words {
		return false
	}
	width := len(l.headerCells(r.Raw, l.Delimiter))
	return isSentence(r.Raw) && (linkingWord().Match(r.Raw) || width != len(l.Kinds)) ||
		l.Delimiter == Spaces && width != len(l.Kinds) && linkingWord().Match(r.Raw)
}

func uncomment(line []byte) []byte { return bytes.TrimLeft(line, "#%/ ") }

var wideGap = lazy.Regexp(`\s{2,}|\t`)

// headerCells splits a header line into names. If the delimiter is [Spaces], a unit in brackets stays with its name,
// and names may contain single spaces.
func (l *Layout) headerCells(line []byte, delimiter byte) (names []string) {
	for _, cell := range cellsOf(line, delimiter) {
		name := scalar.Clean(cell)
		if len(name) > 2 && name[0] == '\'' && name[len(name)-1] == '\'' {
			name = name[1 : len(name)-1]
		}
		if n := len(names); delimiter == Spaces && n > 0 && strings.IndexAny(name, "([") == 0 &&
			strings.IndexAny(names[n-1], "([") != 0 {
			names[n-1] += " " + name
		} else {
			names = append(names, name)
		}
	}
	if delimiter == Spaces && len(names) > len(l.Kinds) {
		if apart := wideGap().Split(string(bytes.TrimSpace(line)), -1); len(apart) == len(l.Kinds) {
			return apart
		}
	}
	return names
}

func bareUnit(cell string) string { return strings.Trim(cell, "()[] ") }

// isUnitsRow reports whether at least half of the cells that are not blank hold units.
func isUnitsRow(cells []string) bool {
	units, others := 0, 0
	for _, cell := range cells {
		switch {
		case cell == "" || cell == "-":
		case scalar.KindOf([]byte(cell)) > scalar.Missing:
			return false
		case strings.IndexAny(cell, "([") == 0 || label.ParseUnit(cell, "time") != label.Unit{}:
			units++
		default:
			others++
		}
	}
	return units > 0 && units >= others
}

func (l *Layout) setHeadings(names, units []string) {
	l.Headings = make([]label.Heading, len(names))
	for c, name := range names {
		h := label.Parse(name)
		if c < len(units) && units[c] != "" && h.Unit == (label.Unit{}) {
			h.Unit, h.Alias = label.ParseUnit(bareUnit(units[c]), h.Bare), units[c]
		}
		if name == "" || strings.HasPrefix(name, "Unnamed: ") {
			h.Full, h.Bare, h.Unnamed = strconv.Itoa(c), strconv.Itoa(c), true
		}
		l.Headings[c] = h
	}
}
