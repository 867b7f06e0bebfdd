package table

import (
	"archive/zip"
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strconv"
	"strings"
	"sync"

	"gonum.org/v1/gonum/floats"

	"example.org/materio/fault"
	"example.org/materio/internal/alloc"
	"example.org/materio/internal/npy"
	"example.org/materio/internal/table/delimited"
	"example.org/materio/internal/table/label"
)

// array is a NumPy array on disk, which is read only when a column of it is asked for.
type array struct {
	npyHeader
	table  *Table
	member *zip.File // nil in an npy file

	lock       sync.Mutex
	visited    bool
	content    []byte
	strip      []byte // some neighbouring columns of content, from stripFirst on
	stripFirst int
}

func (t *Table) readNpy(size int64) error {
	file, err := os.Open(t.Path)
	if err != nil {
		return fault.Inputf("%w", err)
	}
	defer file.Close()
	header, err := readNpyHeader(file, uint64(size))
	if err != nil {
		return fault.Inputf("%s: %w", t.Path, err)
	}
	if header.Fields[0].Name == "" {
		t.naming = delimited.ByIndex
	}
	t.addArray("", &array{npyHeader: header, table: t})
	return nil
}

func (t *Table) readNpz(size int64) error {
	const small = 4 << 20 // bytes that are read faster at once than array by array
	var source io.ReaderAt = reopened(t.Path)
	if size <= small {
		content, err := os.ReadFile(t.Path)
		if err != nil {
			return fault.Inputf("%w", err)
		}
		source, size = bytes.NewReader(content), int64(len(content))
	}
	archive, err := zip.NewReader(source, size)
	if err != nil {
		return fault.Inputf("%s is not a readable npz file (%w); write it again with numpy.savez", t.Path, err)
	}
	if len(archive.File) == 0 || len(archive.File) > delimited.MaxColumns {
		return fault.Inputf("%s holds %d arrays; save between 1 and %d", t.Path, len(archive.File),
			delimited.MaxColumns)
	}
	for _, member := range archive.File {
		name := strings.TrimSuffix(member.Name, ".npy")
		header, err := memberHeader(member)
		if err != nil {
			t.columns = append(t.columns, invalidColumn(label.Heading{Full: name, Bare: name, Unnamed: true},
				fault.Inputf("%s, array %q: %w", t.Path, name, err)))
			continue
		}
		t.addArray(name, &array{npyHeader: header, table: t, member: member})
	}
	return nil
}

func memberHeader(member *zip.File) (npyHeader, error) {
	content, err := member.Open()
	if err != nil {
		return npyHeader{}, err
	}
	defer content.Close()
	const deflateRatio = 1100 // more than deflate can reach, so a false size cannot exhaust memory
	return readNpyHeader(content, min(member.UncompressedSize64, member.CompressedSize64*deflateRatio))
}

// reopened is a file that is open only during each read, since a Table is never closed.
type reopened string

func (path reopened) ReadAt(into []byte, offset int64) (int, error) {
	file, err := os.Open(string(path))
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return file.ReadAt(into, offset)
}

func (t *Table) addArray(name string, a *array) {
	t.rows = max(t.rows, a.rows)
	if a.Fields[0].Name != "" {
		for _, f := range a.Fields {
			t.columns = append(t.columns, a.column(label.Parse(strings.TrimPrefix(name+"."+f.Name, ".")), f, 0))
		}
		return
	}
	h := label.Parse(name)
	if len(a.Shape) == 1 && name != "" {
		t.columns = append(t.columns, a.column(h, a.Fields[0], 0))
		return
	}
	t.columns = append(t.columns, &column{Heading: h, parts: a.columns, part: func(index int) *column {
		return a.column(label.Heading{Full: partName(name, index), Unit: h.Unit}, a.Fields[0], index)
	}})
}

func (a *array) column(h label.Heading, f npy.Field, index int) *column {
	numbers := func() (cells, error) {
		if f.Decode == nil {
			return cells{}, fault.Inputf("%s, column %q: the type %s holds no real numbers; convert it with astype(float)",
				a.table.Path, h.Full, f.Type)
		}
		values, err := a.decode(f, index)
		if err != nil {
			return cells{}, err
		}
		if divisor := math.Pow10(-h.Unit.Power); divisor > 1 { // dividing by an exact power rounds only once
			for i := range values {
				values[i] /= divisor
			}
		}
		if factor := max(1, h.Unit.Factor) * math.Pow10(max(0, h.Unit.Power)); factor != 1 {
			floats.Scale(factor, values)
		}
		c := cells{values: values}
		c.markGaps(h.Unit.Scale())
		return c, nil
	}
	labels := func() (labels []string, err error) {
		if f.Text != nil {
			err = a.each(f, index, func(item []byte) { labels = append(labels, f.Text(item)) })
			return labels, err
		}
		c, err := numbers()
		labels = make([]string, len(c.values))
		for row, value := range c.values {
			if !math.IsNaN(value) {
				labels[row] = strconv.FormatFloat(value, 'f', -1, 64)
			}
		}
		return labels, err
	}
	c := &column{Heading: h, numbers: numbers, labels: labels}
	if f.Decode != nil && h.Unit.Scale() == 1 && h.Unit.Problem == "" {
		c.stored = &storedColumn{a, f, index}
	}
	return c
}

// decode returns the numbers of one column.
func (a *array) decode(f npy.Field, index int) ([]float64, error) {
	values, row := alloc.Large[float64](a.rows), 0
	if a.isSeries() {
		return values, a.readSeries(values)
	}
	return values, a.each(f, index, func(item []byte) { values[row], row = f.Decode(item), row+1 })
}

// each visits the items of one column. The first request streams the file; a second loads the whole array, since more
// requests are then likely.
func (a *array) each(f npy.Field, index int, visit func(item []byte)) error {
	start, stride := a.Offset+index*a.ItemSize+f.Offset, a.columns*a.ItemSize
	if a.Fortran {
		start, stride = a.Offset+index*a.rows*a.ItemSize+f.Offset, a.ItemSize
	}
	a.lock.Lock()
	defer a.lock.Unlock()
	if a.content == nil {
		if !a.visited || a.columns*len(a.Fields) == 1 {
			a.visited = true
			return a.stream(func(in *bufio.Reader) error {
				return streamItems(in, start, stride, f.Size, a.rows,
					visit)
			})
		}
		content := alloc.Large[byte](a.bytes())
		if err := a.stream(func(in *bufio.Reader) error {
			_, err := io.ReadFull(in, content)
			return err
		}); err != nil {
			return err
		}
		a.content = content
	}
	items := a.content[start:]
	if !a.Fortran && a.columns > stripColumns {
		items, stride = a.stripOf(index)[f.Offset:], stripColumns*a.ItemSize
	}
	for row := range a.rows {
		visit(items[row*stride:][:f.Size])
	}
	return nil
}

func (a *array) bytes() int { return a.Offset + a.rows*a.columns*a.ItemSize }

const stripColumns = 8

// stripOf returns the items from column index on, in a cached strip whose rows are stripColumns wide. A wide array is
// thus fetched from memory once, not once for each column.
func (a *array) stripOf(index int) []byte {
	first, width := index-index%stripColumns, stripColumns*a.ItemSize
	if a.strip == nil || a.stripFirst != first {
		a.strip, a.stripFirst = alloc.Resize(a.strip, a.rows*width), first
		for row := range a.rows {
			copy(a.strip[row*width:][:width], a.content[a.Offset+(row*a.columns+first)*a.ItemSize:])
		}
	}
	return a.strip[(index-first)*a.ItemSize:]
}

func (a *array) open() (io.ReadCloser, error) {
	if a.member == nil {
		return os.Open(a.table.Path)
	}
	return a.member.Open()
}

// isSeries reports whether the array is one column of this processor's float64.
func (a *array) isSeries() bool { return a.columns == 1 && a.isNative() }

// readSeries reads an array for which isSeries holds.
func (a *array) readSeries(values []float64) error {
	return a.stream(func(in *bufio.Reader) error {
		_, err := in.Discard(a.Offset)
		if err == nil {
			_, err = io.ReadFull(in, asBytes(values))
		}
		return err
	})
}

// stream reads the file from its start, and then to its end, where an npz member is checked against its checksum.
func (a *array) stream(use func(*bufio.Reader) error) error {
	content, err := a.open()
	if err == nil {
		defer content.Close()
		size := min(max(delimited.BlockBytes, a.ItemSize), a.bytes())
		if a.isSeries() { // it is read past the buffer
			size = 4096
		}
		in := bufio.NewReaderSize(content, size)
		if err = use(in); err == nil {
			_, err = io.Copy(io.Discard, in)
		}
	}
	if err != nil {
		return fault.Inputf("%s is damaged or truncated (%w); write it again", a.table.Path, err)
	}
	return nil
}

func streamItems(in *bufio.Reader, skip, stride, size, count int, visit func(item []byte)) error {
	for count > 0 {
		if _, err := in.Discard(skip); err != nil {
			return err
		}
		items := min(count, (in.Size()-size)/stride+1)
		block, err := in.Peek((items-1)*stride + size)
		if err != nil {
			return fmt.Errorf("%d rows are missing: %w", count, err)
		}
		for i := range items {
			visit(block[i*stride:][:size])
		}
		skip, count = items*stride, count-items
	}
	return nil
}

// npyHeader describes an array of one or two dimensions.
type npyHeader struct {
	npy.Header
	rows, columns int
}

func readNpyHeader(in io.Reader, size uint64) (h npyHeader, err error) {
	h.Header, err = npy.ReadHeader(in, size)
	if h.Shape == nil && err != nil {
		return h, err
	}
	if len(h.Shape) != 1 && (len(h.Shape) != 2 || h.Fields[0].Name != "") {
		return h, errors.New("it is not an array of 1 or 2 dimensions (1 if structured); reshape it to rows × columns")
	}
	if h.rows, h.columns = h.Shape[0], 1; len(h.Shape) == 2 {
		h.columns = h.Shape[1]
	}
	switch need := float64(h.rows) * float64(h.columns) * float64(h.ItemSize); {
	case need == 0:
		return h, errors.New("the array is empty; save one with rows of data")
	case need > maxFileBytes || h.rows > maxRows:
		return h, fmt.Errorf("its shape, %d × %d, is over the limit of %d rows or %d GiB; split it",
			h.rows, h.columns, maxRows, maxFileBytes>>30)
	}
	return h, err
}
