package table

import (
	"archive/zip"
	"cmp"
	"errors"
	"hash/crc32"
	"os"
	"slices"
	"unsafe"

	"example.org/materio/fault"
	"example.org/materio/internal/pool"
	"example.org/materio/internal/table/delimited"
)

// leastMappedBytes is the size from which mapping an array is faster than reading it.
const leastMappedBytes = 1 << 18

// mappings holds what each mapped file was like when it was opened, by its path.
type mappings map[string]os.FileInfo

// Mapping calls use with a layout whose tables may map large NumPy arrays into memory, which saves copying them. A map
// follows any change to its file, so it is an error if that changes before use returns. The maps last as long as the
// process, and use must read its tables on one goroutine.
func (l Layout) Mapping(use func(Layout) error) error {
	l.mapped = mappings{}
	err := pool.Catch(func() error { return use(l) }) // reading a map whose file was cut short panics
	for path, before := range l.mapped {
		if now, missing := os.Stat(path); missing == nil && os.SameFile(before, now) &&
			(now.Size() != before.Size() || !now.ModTime().Equal(before.ModTime())) {
			return fault.Inputf("%s changed while it was in use; repeat the command once it is complete", path)
		}
	}
	return err
}

// StackInPlace is [Table.StackWithGaps], but under [Layout.Mapping] it returns a memory map if the columns are all
// those of one uncompressed array, in their order. Its numbers need not be aligned to 8 bytes. Go code and
// internal/simd allow that, but gonum's assembly does not.
func (t *Table) StackInPlace(like string, names ...string) ([]float64, error) {
	if a := t.wholeArray(like, names); a != nil {
		if c := a.mapCells(); c.values != nil {
			return c.values, nil
		}
	}
	return t.StackWithGaps(like, names...)
}

// wholeArray returns the array that consists of the named columns, if there is one as long as the array like.
func (t *Table) wholeArray(like string, names []string) (a *array) {
	for j, name := range names {
		c, err := t.find(name)
		if err != nil || c.stored == nil || c.stored.index != j || j > 0 && c.stored.array != a {
			return nil
		}
		a = c.stored.array
	}
	c, err := t.find(like)
	if a == nil || a.columns != len(names) || err != nil || c.stored == nil || c.stored.array.rows != a.rows {
		return nil
	}
	return a
}

// mapCells returns all the array's numbers as a memory map, with NaN for each gap, whose row is not kept. It returns
// none if the array cannot be mapped, and on any failure, which reading it then explains.
func (a *array) mapCells() (c cells) {
	if a.table.mapped == nil || !a.isNative() || a.Fortran || a.bytes() < leastMappedBytes {
		return c
	}
	content, err := a.mapContent()
	if err != nil {
		return c
	}
	c.values = unsafe.Slice((*float64)(unsafe.Pointer(&content[a.Offset])), a.rows*a.columns)
	sum := crc32.ChecksumIEEE(content[:a.Offset])
	for values := range slices.Chunk(c.values, delimited.BlockBytes/8) { // so that memory is read once
		if a.member != nil {
			sum = crc32.Update(sum, crc32.IEEETable, asBytes(values))
		}
		block := cells{values: values}
		block.markGaps(1)
		c.gap = cmp.Or(c.gap, block.gap)
	}
	if a.member != nil && sum != a.member.CRC32 {
		return cells{}
	}
	return c
}

// mapContent maps the array's header and items.
func (a *array) mapContent() ([]byte, error) {
	file, err := os.Open(a.table.Path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	var start int64
	if err == nil && a.member != nil {
		start, err = a.member.DataOffset()
	}
	if err != nil || a.member != nil && a.member.Method != zip.Store || info.Size() < start+int64(a.bytes()) {
		return nil, errors.Join(err, errors.ErrUnsupported)
	}
	if a.table.mapped[a.table.Path] == nil {
		a.table.mapped[a.table.Path] = info
	}
	return mapFile(file, start, a.bytes())
}
