package table

import (
	"bytes"
	"math"
	"strconv"
	"sync"

	"gonum.org/v1/gonum/floats"

	"example.org/materio/fault"
	"example.org/materio/internal/alloc"
	"example.org/materio/internal/table/delimited"
	"example.org/materio/internal/table/label"
	"example.org/materio/internal/table/scalar"
)

// series collects the numbers of one column of text, one for each row. It stops at the first cell that is neither a
// number nor a gap, which makes the column unusable.
type series struct {
	values  []float64
	mark    byte
	power   int
	problem string // what is wrong with row len(values), if anything
	kind    scalar.Kind
}

// blank is the NaN that stands for a blank cell, so that those at the end of a column can be told from other gaps.
var blank = math.Float64frombits(0x7ff8_0000_000b_1a4c)

func isBlank(value float64) bool { return math.Float64bits(value) == math.Float64bits(blank) }

// parser reads every column in one pass.
type parser struct {
	*delimited.Layout
	table  *Table
	series []series
	record delimited.Record
	footer error // set once a footer is seen; returned if a row of data follows it
}

// readTextFile returns a table for each block of a tagged file, or else the file's one table.
func (l Layout) readTextFile(path string, size int64) ([]*Table, error) {
	x, err := delimited.FileText(path, size)
	if err != nil {
		return nil, err
	}
	head, err := x.Sample()
	if err != nil {
		return nil, err
	}
	if delimited.IsTagged(head) {
		return l.readBlocks(x)
	}
	x.Delimiter = delimiters[l.Delimiter]
	t, err := l.readText(x)
	return []*Table{t}, err
}

func (l Layout) readBlocks(x delimited.Text) (runs []*Table, err error) {
	blocks, err := x.TaggedBlocks()
	l.SkipLines = 0
	for i, block := range blocks {
		t, err := l.readText(block)
		if err != nil {
			return nil, err
		}
		t.run = strconv.Itoa(i + 1)
		runs = append(runs, t)
	}
	return runs, err
}

func (l Layout) readText(x delimited.Text) (*Table, error) {
	x, err := x.Skip(l.SkipLines)
	if err != nil {
		return nil, err
	}
	if l.Decimal != "" {
		x.Mark = l.Decimal[0]
	}
	head, err := x.Sample()
	if err != nil {
		return nil, err
	}
	found, err := x.FindLayout(head, l.use != anyTable || len(l.Names) > 1)
	if err != nil {
		return nil, err
	}
	if l.use == wireList {
		label.ScaleLengthsToFirst(found.Headings)
	}
	t := &Table{Path: x.Name}
	p := &parser{Layout: found, table: t, series: make([]series, len(found.Headings)), record: x.Beginning()}
	for c, h := range p.Headings {
		p.series[c] = series{mark: p.DecimalMarks[c], power: h.Unit.Power, kind: p.Kinds[c]}
	}
	if err := p.parseAll(x, l.Threads); err != nil {
		return nil, err
	}
	t.naming, t.ambiguity = p.Naming, p.Ambiguity
	for c, h := range p.Headings {
		t.columns = append(t.columns, &column{Heading: h,
			numbers: sync.OnceValues(func() (cells, error) { return p.numbers(x, c) }),
			labels:  func() ([]string, error) { return p.labels(x, c) }})
	}
	t.addTitles(p.Titles)
	return t, nil
}

// addTitles handles text at the top of a single column, which looks like a header below a title. A user who asks for
// the title as a column gets an error that names the cell that is not a number.
func (t *Table) addTitles(lines []delimited.Record) {
	for i := 1; i < len(lines); i++ {
		h, next := label.Parse(scalar.Clean(lines[i-1].Cell(0))), lines[i]
		if h.Unnamed = true; label.Key(h.Bare) != label.Key(t.columns[0].Bare) {
			t.columns = append(t.columns, invalidColumn(h, fault.Inputf("%s, line %d, column %q: %s", t.Path, next.Line,
				h.Full, scalar.NumberProblem(next.Cell(0)))))
		}
	}
}

// reserve makes room for the rows that the rest of the text should hold, so that the columns are rarely copied.
func (p *parser) reserve(done, size int64) error {
	rows := p.table.rows
	if rows > maxRows {
		return tooManyRows(p.table.Path)
	}
	left := int(min(float64(rows)*float64(size-done)/float64(done), maxRows))
	var short []*series
	for c := range p.series {
		if s := &p.series[c]; s.problem == "" && cap(s.values)-rows < left/2 {
			short = append(short, s)
		}
	}
	// One array for all columns gets huge pages. An odd number of cache lines each spreads them over the cache's sets.
	room := (((rows+left+left/16)/8 + 1) | 1) * 8
	shared := alloc.Large[float64](room * len(short))
	for i, s := range short {
		s.values = append(shared[i*room:i*room:(i+1)*room], s.values...)
	}
	return nil
}

func (p *parser) parse(block []byte) error {
	for r := &p.record; len(block) > 0; {
		if r.Line+r.Lines >= p.FirstLine && p.footer == nil {
			if block = p.parsePlain(block); len(block) == 0 {
				break
			}
		}
		if block = r.Split(block, p.Delimiter); p.IsRow(r) {
			if err := p.addRow(r); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *parser) addRow(r *delimited.Record) error {
	t := p.table
	if p.footer == nil && p.EndsRows(r) {
		p.footer = fault.Inputf("%s, line %d: %.40q is among the rows of data; delete the line", t.Path, r.Line, r.Raw)
		return nil
	}
	if p.footer != nil {
		if r.Width() > 0 && p.IsValidRow(*r) {
			return p.footer
		}
		return nil
	}
	if err := p.checkWidth(r); err != nil {
		return err
	}
	t.lines.note(t.rows, r.Line)
	for c := range p.series {
		p.series[c].add(r.Cell(c))
	}
	t.rows++
	return nil
}

// checkWidth refuses a row whose cells may have slipped into the wrong columns.
func (p *parser) checkWidth(r *delimited.Record) error {
	want, got := len(p.series), r.Width()
	if got > want && scalar.KindOf(r.Cells[want]) == scalar.Number && p.series[want-1].kind != scalar.Words {
		return fault.Inputf("%s, line %d has %d cells, but the table has %d columns; "+
			"name every column, and separate them with semicolons if the numbers have decimal commas",
			p.table.Path, r.Line, got, want)
	}
	if p.Delimiter == delimited.Spaces && got > 0 && got < want && p.series[want-1].kind == scalar.Number &&
		scalar.KindOf(r.Cells[0]) != scalar.Words {
		return fault.Inputf("%s, line %d has %d cells, but the table has %d columns, "+
			"and spaces do not show which is blank; fill the gap, or separate the cells with commas",
			p.table.Path, r.Line, got, want)
	}
	return nil
}

func (s *series) add(cell []byte) {
	if s.problem != "" {
		return
	}
	if len(cell) == 0 {
		s.values = append(s.values, blank)
		return
	}
	value, ok := scalar.ParseNumber(cell, s.mark, s.power)
	if before, _, noted := bytes.Cut(cell, []byte(" #")); !ok && noted {
		value, ok = scalar.ParseNumber(bytes.TrimSpace(before), s.mark, s.power)
	}
	switch {
	case ok:
		s.values = append(s.values, value)
	case scalar.IsMissing(cell):
		s.values = append(s.values, math.NaN())
	default:
		s.problem = scalar.NumberProblem(cell)
	}
}

// numbers finishes a column, and must be called only once for each.
func (p *parser) numbers(x delimited.Text, c int) (cells, error) {
	s, h := p.series[c], p.Headings[c]
	switch {
	case s.kind == scalar.Stamp:
		labels, err := p.labels(x, c)
		if err != nil {
			return cells{}, err
		}
		values, err := p.table.elapsed(h.Full, labels)
		return cells{values: values}, err
	case s.problem != "":
		return cells{}, p.table.cellError(len(s.values), h.Full, "%s", s.problem)
	}
	found := cells{values: s.values}
	for n := len(found.values); n > 0 && isBlank(found.values[n-1]); n-- {
		found.values = found.values[:n-1]
	}
	if len(found.values) == 0 {
		found.gap.problem = "the column is empty; " +
			"fill it in (if it holds formulas, let a spreadsheet program compute and save them)"
	}
	if h.Unit.Factor != 0 {
		floats.Scale(h.Unit.Factor, found.values)
	}
	found.markGaps(h.Unit.Scale())
	found.markSentinels(h.Unit.Scale())
	return found, nil
}

// labels reads the text again, to avoid keeping every cell in memory.
func (p *parser) labels(x delimited.Text, c int) ([]string, error) {
	labels, r := make([]string, 0, p.table.rows), x.Beginning()
	err := x.Blocks(func(block []byte) error {
		for len(block) > 0 && len(labels) < p.table.rows {
			if block = r.Split(block, p.Delimiter); p.IsRow(&r) {
				labels = append(labels, string(r.Cell(c)))
			}
		}
		return nil
	})
	return labels, err
}
