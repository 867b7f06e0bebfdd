package delimited

import (
	"example.org/materio/internal/lazy"
	"example.org/materio/internal/table/scalar"
)

var (
	footerWord = lazy.Regexp(`(?i)^\W*((grand )?totals?|sum|mean|average|median|m(in|ax)(imum)?|std|end)\b`)
	wordFirst  = lazy.Regexp(`^[\s"]*[\pL*=[\x1a]`)
	totalLabel = lazy.Regexp(`(?i)^total:?([,;\t]|$)`)
)

// IsFooter reports whether start begins a footer, such as a line of totals, which looks like data in every column but
// the first.
func IsFooter(start []byte, firstColumn scalar.Kind) bool {
	if firstColumn <= scalar.Words {
		return len(start) >= 5 && start[0]|0x20 == 't' && start[2]|0x20 == 't' && totalLabel().Match(start)
	}
	return len(start) > 0 && (start[0] > '9' || start[0] == '*') && footerWord().Match(start)
}

// EndsRows reports whether r begins a footer: a line of totals, or text where the first column has values and the
// others have not all theirs. A row with one faulty cell is not that, and is reported if its column is used.
func (l *Layout) EndsRows(r *Record) bool {
	if IsFooter(r.Cell(0), l.Kinds[0]) {
		return true
	}
	if l.Kinds[0] <= scalar.Words || scalar.KindOf(r.Cell(0)) != scalar.Words {
		return false
	}
	for c := 1; c < len(l.Kinds); c++ {
		if l.Kinds[c] > scalar.Words && (scalar.KindOf(r.Cell(c)) <= scalar.Words) {
			return true
		}
	}
	return false
}

// withoutFooter drops the last lines that begin with a word, unless most do.
func withoutFooter(lines []Record) []Record {
	end := len(lines)
	for end > 0 && wordFirst().Match(lines[end-1].Raw) {
		end--
	}
	if end < max(2, len(lines)/2) {
		return lines
	}
	return lines[:end]
}
