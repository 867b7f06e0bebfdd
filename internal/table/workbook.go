package table

import (
	"archive/zip"
	"fmt"
	"os"
	"slices"
	"strings"

	"example.org/materio/fault"
	"example.org/materio/internal/lazy"
	"example.org/materio/internal/table/delimited"
	"example.org/materio/internal/table/label"
	"example.org/materio/internal/table/scalar"
	"example.org/materio/internal/xlsx"
)

// readWorkbook reads the chosen sheet, or else every sheet of data. It converts each to delimited text, one row per
// line, so that the text reader finds its header and its errors.
func (l Layout) readWorkbook(path, chosen string, size int64) (runs []*Table, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fault.Inputf("%w", err)
	}
	defer file.Close()
	book, err := openWorkbook(file, size)
	if err != nil {
		return nil, fault.Inputf("%s is not a readable workbook (%w); save it as xlsx with no password, or as CSV",
			path,
			err)
	}
	sheets, err := chooseSheets(book, path, chosen)
	if err != nil {
		return nil, err
	}
	for _, sheet := range sheets {
		name := path
		if chosen != "" || len(sheets) > 1 {
			name += "#" + sheet.Name
		}
		t, err := l.readSheet(book, sheet, name)
		if err != nil {
			return nil, err
		}
		t.run, runs = sheet.Name, append(runs, t)
	}
	return runs, nil
}

func openWorkbook(file *os.File, size int64) (*xlsx.Book, error) {
	if isBinaryWorkbook(file.Name()) && size <= maxWorkbookBytes {
		return xlsx.OpenBinary(file, size)
	}
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return nil, err
	}
	var unzipped uint64
	for _, member := range archive.File {
		unzipped += min(member.UncompressedSize64, 1<<40)
	}
	if unzipped > maxWorkbookBytes {
		return nil, tooLarge("unzipped, it", unzipped, maxWorkbookBytes)
	}
	return xlsx.Open(archive)
}

// isBinaryWorkbook tells a true xls file from the text that some instruments save under that extension.
func isBinaryWorkbook(path string) bool {
	start := make([]byte, len(xlsx.BinarySignature))
	_, err := reopened(path).ReadAt(start, 0)
	return err == nil && string(start) == xlsx.BinarySignature
}

// Keithley's programs put the latest run first.
var runSheet = lazy.Regexp(`(?i)^(run|cycle|sweep|loop|scan)[ _#-]*\d+$`)

func chooseSheets(book *xlsx.Book, path, asked string) ([]xlsx.Sheet, error) {
	byName, names := map[string]xlsx.Sheet{}, []string(nil)
	for _, sheet := range book.Sheets {
		if strings.EqualFold(sheet.Name, asked) {
			return []xlsx.Sheet{sheet}, nil
		}
		byName[sheet.Name], names = sheet, append(names, sheet.Name)
	}
	if asked != "" {
		return nil, fault.Inputf("%s has no sheet %q; %s", path, asked, fault.Suggest(asked, names))
	}
	if len(names) > 1 {
		names = slices.DeleteFunc(names, func(name string) bool { return !holdsData(book, byName[name]) })
	}
	if len(names) == 0 {
		return nil, fault.Inputf("%s has no visible sheet with rows of numbers; name one, as in %q", path,
			path+"#Sheet1")
	}
	names = withoutSettings(names)
	if !slices.ContainsFunc(names, func(name string) bool { return !runSheet().MatchString(name) }) {
		sortNumerically(names)
	}
	sheets := make([]xlsx.Sheet, len(names))
	for i, name := range names {
		sheets[i] = byName[name]
	}
	return sheets, nil
}

// holdsData distinguishes a table from a hidden or empty sheet, a chart, or notes. A damaged sheet counts, so that
// reading it reports the damage.
func holdsData(book *xlsx.Book, sheet xlsx.Sheet) bool {
	isValue := func(cell xlsx.Cell) bool {
		return cell.Format != xlsx.NotTime || scalar.KindOf([]byte(cell.Text)) == scalar.Number
	}
	numeric := 0
	return !sheet.Hidden && nil != book.Rows(sheet, func(_ int, cells []xlsx.Cell) error {
		if slices.ContainsFunc(cells, isValue) {
			if numeric++; numeric == 2 {
				return delimited.ErrEnough
			}
		}
		return nil
	})
}

func (l Layout) readSheet(book *xlsx.Book, sheet xlsx.Sheet, name string) (*Table, error) {
	var content []byte
	lines, inSeconds := 1, map[int]bool{}
	if err := book.Rows(sheet, func(line int, cells []xlsx.Cell) error {
		for ; lines < line; lines++ {
			content = append(content, '\n')
		}
		for c, cell := range cells {
			if c > 0 {
				content = append(content, '\t')
			}
			if cell.Format == xlsx.Duration {
				inSeconds[c] = true
			}
			if strings.ContainsAny(cell.Text, "\"\t\r\n") {
				cell.Text = `"` + strings.ReplaceAll(scalar.Clean([]byte(cell.Text)), `"`, `""`) + `"`
			}
			if content = append(content, cell.Text...); len(content) > maxWorkbookBytes {
				return fmt.Errorf("it is over the limit of %d GiB", maxWorkbookBytes>>30)
			}
		}
		return nil
	}); err != nil {
		return nil, fault.Inputf("%s: cannot read the sheet %q (%w); save it again, or as CSV", name, sheet.Name, err)
	}
	x := delimited.MemoryText(name, append(content, '\n'))
	x.Delimiter = '\t'
	t, err := l.readText(x)
	if err != nil {
		return nil, err
	}
	for c, column := range t.columns {
		if inSeconds[c] {
			column.setUnit(label.Unit{Base: "s"})
		}
	}
	return t, nil
}
