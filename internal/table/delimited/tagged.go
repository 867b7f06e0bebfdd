package delimited

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

	"example.org/materio/fault"
)

// Keysight's EasyEXPERT begins every line with a tag. Each block has lines of settings, then the names of its columns,
// then its rows.
const (
	titleTag = "SetupTitle"
	namesTag = "DataName"
	unitsTag = "DataUnit"
	rowTag   = "DataValue"
	metaTag  = "MetaData"
)

// IsTagged reports whether head, the result of [Text.Sample], is the start of a file of tagged blocks.
func IsTagged(head []byte) bool {
	head = bytes.ToLower(head)
	at := func(tag string) int {
		return bytes.Index(bytes.TrimLeft(head, "\r\n\" "), []byte(strings.ToLower(tag)))
	}
	return at(namesTag) >= 0 && at(rowTag) >= 0 || at(titleTag) == 0
}

// untag splits a line into its tag, the delimiter after that, and the rest.
func untag(line []byte) (tag string, delimiter byte, rest []byte) {
	end := bytes.IndexAny(line, ",;\t")
	if end < 0 {
		return string(line), ',', nil
	}
	tag = string(bytes.Trim(line[:end], `" `))
	for _, known := range []string{rowTag, namesTag, unitsTag, titleTag, metaTag} {
		if strings.EqualFold(tag, known) {
			tag = known
		}
	}
	return tag, line[end], line[end+1:]
}

// TaggedBlocks returns the blocks that hold rows, without their tags, in the order of their measurement. The
// instrument exports the latest repetition first, so that is the order of their iteration numbers, if all differ.
func (x Text) TaggedBlocks() ([]Text, error) {
	type block struct {
		content         []byte
		delimiter       byte
		line, last      int // of the names, and of the latest row
		rows, iteration int
	}
	var blocks []block
	r, iteration := x.Beginning(), 0
	err := x.Blocks(func(text []byte) error {
		for len(text) > 0 {
			text = r.Split(text, OneColumn)
			switch tag, delimiter, rest := untag(r.Raw); tag {
			case namesTag:
				blocks = append(blocks, block{bytes.Clone(rest), delimiter, r.Line, r.Line, 0, iteration})
			case rowTag, unitsTag:
				if blocks == nil {
					return fault.Inputf("%s, line %d: no %s line names the columns; export the whole test record",
						x.Name, r.Line, namesTag)
				}
				b := &blocks[len(blocks)-1]
				for ; b.last < r.Line; b.last++ {
					b.content = append(b.content, '\n')
				}
				b.content, b.rows = append(b.content, rest...), b.rows+1
			case metaTag:
				if cells := cellsOf(rest, delimiter); len(cells) > 1 &&
					strings.EqualFold(string(cells[0]), "TestRecord.IterationIndex") {
					iteration, _ = strconv.Atoi(string(cells[1])) // with no number, the file's order stands
				}
			default:
				if blocks != nil && blocks[len(blocks)-1].last == r.Line-1 && !strings.HasPrefix(tag, "Dimension") &&
					tag != titleTag && valueBytes(r.Raw, delimiter) > 0 {
					return fault.Inputf("%s, line %d: a row begins with %.20q; write %s", x.Name, r.Line, tag, rowTag)
				}
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if blocks = slices.DeleteFunc(blocks, func(b block) bool { return b.rows == 0 }); len(blocks) == 0 {
		return nil, fault.Inputf("%s has no %s lines; export the test record with its data", x.Name, rowTag)
	}
	sorted := slices.SortedFunc(slices.Values(blocks),
		func(a, b block) int { return cmp.Compare(a.iteration, b.iteration) })
	if len(slices.CompactFunc(sorted, func(a, b block) bool { return a.iteration == b.iteration })) == len(blocks) {
		blocks = sorted
	}
	texts := make([]Text, len(blocks))
	for i, b := range blocks {
		if texts[i] = MemoryText(x.Name, b.content); len(blocks) > 1 {
			texts[i].Name += "#" + strconv.Itoa(i+1)
		}
		texts[i].Line, texts[i].Delimiter = b.line, b.delimiter
	}
	return texts, nil
}
