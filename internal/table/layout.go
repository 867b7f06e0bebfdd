package table

import (
	"cmp"
	"math"
	"os"
	"path/filepath"
	"strings"

	"example.org/materio/fault"
	"example.org/materio/internal/table/delimited"
)

// Layout states what would otherwise be guessed about a file. The zero value guesses everything.
type Layout struct {
	Time      string   // the time column, or NoTime
	Step      float64  // the seconds between rows, for a table with no time column
	Names     []string // the headings of all columns, in place of the file's own
	Units     []string // each as COLUMN=UNIT, where COLUMN may be a pattern
	SkipLines int      // lines above the header, or above the first row if there is no header
	Delimiter string   // a character, "tab", "space", or "none" for a single column
	Decimal   string   // "." or ","
	Join      string   // how several runs become one table: JoinRows or JoinColumns
	Except    []string // paths that are no runs, though they lie in the folder

	Threads int // that parse a large file; 0 for all cores

	use    purpose
	mapped mappings // see [Layout.Mapping]
}

// The special values of a [Layout].
const (
	NoTime      = "none"
	JoinRows    = "rows"    // one after another
	JoinColumns = "columns" // side by side
)

var delimiters = map[string]byte{"": 0, ",": ',', ";": ';', "|": '|', "tab": '\t', "\t": '\t', `\t`: '\t',
	"space": delimited.Spaces, " ": delimited.Spaces, "none": delimited.OneColumn}

func (l Layout) check() error {
	_, knownDelimiter := delimiters[l.Delimiter]
	switch {
	case !(l.Step >= 0) || math.IsInf(l.Step, 0):
		return fault.Inputf("--step is %v; give the seconds between rows, above 0", l.Step)
	case l.SkipLines < 0:
		return fault.Inputf("--skip-lines is %d; give the number of lines above the header", l.SkipLines)
	case !knownDelimiter:
		return fault.Inputf("--delimiter is %q; give one of , ; | tab space none", l.Delimiter)
	case l.Decimal != "" && l.Decimal != "." && l.Decimal != ",":
		return fault.Inputf("--decimal is %q; give . or ,", l.Decimal)
	case l.Join != "" && l.Join != JoinRows && l.Join != JoinColumns:
		return fault.Inputf("--join is %q; give %s or %s", l.Join, JoinRows, JoinColumns)
	}
	return nil
}

// Read is [Layout.Read] with the whole layout guessed.
func Read(path string) (*Table, error) { return Layout{}.Read(path) }

// Read opens one table. The files of a folder follow one another, unless Join says otherwise. Several runs in one file
// are refused, unless Join is set.
func (l Layout) Read(path string) (*Table, error) {
	runs, err := l.ReadRuns(path)
	switch {
	case err != nil:
		return nil, err
	case len(runs) == 1 && l.Join != JoinRows && !isFolder(path):
		return runs[0], nil
	case l.Join == JoinColumns:
		return l.joinColumns(path, runs)
	case l.Join == JoinRows || isFolder(path):
		return joinRows(path, runs)
	}
	names := make([]string, min(len(runs), 8))
	for i := range names {
		names[i] = runs[i].run
	}
	return nil, fault.Inputf("%s has %d runs of data, such as %s; choose one, as in %q, or give --join rows",
		path, len(runs), strings.Join(names, ", "), runs[0].Path)
}

// ReadRuns opens a table for each run: each file of a folder, sheet of a workbook or block of a tagged file.
// "book.xlsx#Sheet" chooses a sheet, and "tagged.csv#2" the second block.
func (l Layout) ReadRuns(path string) ([]*Table, error) {
	if err := l.check(); err != nil {
		return nil, err
	}
	if isFolder(path) {
		return l.readFolder(path)
	}
	runs, err := l.readFile(path)
	for _, t := range runs {
		t.run = cmp.Or(t.run, stem(filepath.Base(path)))
		t.indexNames()
		if err := t.restate(l); err != nil {
			return nil, err
		}
	}
	return runs, err
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
