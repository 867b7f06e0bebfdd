package table

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"example.org/materio/fault"
	"example.org/materio/internal/lazy"
	"example.org/materio/parallel"
)

var (
	// tableExtension also matches a numbered extension, as in scan.001.
	tableExtension = lazy.Regexp(`(?i)^(\.(csv|tsv|txt|dat|asc|lvm|prn|xls[xm]?|npy|npz|\d+))?$`)
	// notData matches hidden files, Excel's lock files and notes.
	notData      = lazy.Regexp(`(?i)^(\.|~\$|(readme|notes?|licen[cs]e)(\.|$))`)
	settingsName = lazy.Regexp(`(?i)(^(calc|setup|info|summary|notes?|parameters)|(^|[ _-])(settings?|metadata))$`)
	numberInName = lazy.Regexp(`(?:(?:^|[_ =])-)?\d+(?:\.\d+)?`)
)

// readFolder reads the tables in a folder, in numeric order.
func (l Layout) readFolder(dir string) (runs []*Table, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, fault.Inputf("%w", err)
	}
	var names []string
	for _, entry := range entries {
		name := entry.Name()
		if tableExtension().MatchString(filepath.Ext(name)) && !notData().MatchString(name) &&
			!isFolder(filepath.Join(dir, name)) && !l.excepts(filepath.Join(dir, name)) {
			names = append(names, name)
		}
	}
	if names == nil {
		return nil, fault.Inputf("%s is a folder with no tables; give a file, or a folder of csv, txt, xlsx or npy files",
			dir)
	}
	names = withoutSettings(names)
	sortNumerically(names)
	inFiles, err := parallel.Map(context.Background(), l.Threads, names, func(name string) ([]*Table, error) {
		alone := l
		alone.Threads = max(1, parallel.Threads(l.Threads)/len(names))
		return alone.ReadRuns(filepath.Join(dir, name))
	})
	if err != nil {
		return nil, err
	}
	for i, inFile := range inFiles {
		for _, t := range inFile {
			if t.run = "#" + t.run; len(inFile) == 1 {
				t.run = ""
			}
			t.run = stem(names[i]) + t.run
		}
		runs = append(runs, inFile...)
	}
	return runs, nil
}

func (l Layout) excepts(path string) bool {
	return slices.ContainsFunc(l.Except, func(other string) bool {
		other, _ = SplitSheet(other)
		one, _ := os.Stat(path) // a file that is missing is the same as no other
		another, _ := os.Stat(other)
		return os.SameFile(one, another)
	})
}

// withoutSettings leaves out the files or sheets that instruments save beside the runs, unless there are no others.
func withoutSettings(names []string) []string {
	runs := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return settingsName().MatchString(stem(name))
	})
	if len(runs) == 0 {
		return names
	}
	return runs
}

// stem drops a file's extension, unless that is its number.
func stem(name string) string {
	if extension := filepath.Ext(name); !strings.ContainsAny(extension, "0123456789") {
		return strings.TrimSuffix(name, extension)
	}
	return name
}

// sortNumerically sorts names by their text and the values of the numbers in them: scan_2 comes before scan_10, and
// bias_-1 before bias_0.25 before bias_0.5.
func sortNumerically(names []string) {
	type piece struct {
		text   string
		number float64
	}
	pieces := make(map[string][]piece, len(names))
	for _, name := range names {
		text, done := strings.ToLower(stem(name)), 0
		for _, at := range numberInName().FindAllStringIndex(text, -1) {
			digits := strings.TrimLeft(text[at[0]:at[1]], "_ =")
			number, _ := strconv.ParseFloat(digits, 64) // the pattern admits only numbers
			before := strings.TrimRight(text[done:at[1]-len(digits)], "_ -")
			pieces[name], done = append(pieces[name], piece{before, number}), at[1]
		}
		pieces[name] = append(pieces[name], piece{text: text[done:]})
	}
	slices.SortStableFunc(names, func(a, b string) int {
		return slices.CompareFunc(pieces[a], pieces[b], func(p, q piece) int {
			return cmp.Or(cmp.Compare(p.text, q.text), cmp.Compare(p.number, q.number))
		})
	})
}
