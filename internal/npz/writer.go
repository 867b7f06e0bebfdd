// Package npz streams arrays into a NumPy .npz file.
package npz

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.org/materio/internal/npy"
)

// spillBytes is how much of an array is buffered in memory before it is written to its spool file.
const spillBytes = 1 << 18

const placedSpillBytes = 1 << 16 // the same for an array with a place in the archive, which costs no file of its own

// Writer collects arrays that grow at the same time. A zip file is written one member after another, so each array goes
// to a temporary spool file in the same folder until Close packs them, unless its length is known; see
// [Array.Expect]. A nil Writer discards everything. After the first error nothing more is written, and Err and Close
// return that error.
type Writer struct {
	path   string
	arrays []*Array
	draft  *os.File // the archive with a place for each expected array; nil until one is needed
	err    error
}

// Array is a C-ordered array that grows along its first axis.
type Array struct {
	writer      *Writer
	name, descr string
	rowShape    []int
	values      int
	buffered    []byte
	spool       *os.File
	place
}

// Create starts the file at path, which exists only after Close.
func Create(path string) *Writer { return &Writer{path: path} }

// Stream starts a float64 array whose rows have the given shape; with none, a row is one number.
func (w *Writer) Stream(name string, rowShape ...int) *Array { return w.start(name, "<f8", rowShape) }

// Floats stores a whole float64 array.
func (w *Writer) Floats(name string, values []float64, rowShape ...int) {
	w.Stream(name, rowShape...).Append(values)
}

// Ints stores a whole int32 array.
func (w *Writer) Ints(name string, values []int32, rowShape ...int) {
	w.start(name, "<i4", rowShape).append(len(values), npy.Bytes(values))
}

func (w *Writer) start(name, descr string, rowShape []int) *Array {
	if w == nil {
		return nil
	}
	array := &Array{writer: w, name: name, descr: descr, rowShape: rowShape}
	w.arrays = append(w.arrays, array)
	return array
}

// Err returns the first failure to write.
func (w *Writer) Err() error {
	if w == nil {
		return nil
	}
	return w.err
}

// Append adds whole rows.
func (a *Array) Append(values []float64) { a.append(len(values), npy.Bytes(values)) }

func (a *Array) append(count int, encoded []byte) {
	if a == nil || a.writer.err != nil {
		return
	}
	switch a.values, a.buffered = a.values+count, append(a.buffered, encoded...); {
	case len(a.buffered) >= placedSpillBytes && a.fitsPlace():
		a.writer.err = a.spillInPlace()
	case len(a.buffered) >= spillBytes:
		a.writer.err = a.spill()
	}
}

func (a *Array) spill() (err error) {
	if a.spool == nil {
		if a.spool, err = os.CreateTemp(filepath.Dir(a.writer.path), "spool"); err != nil {
			return err
		}
	}
	_, err = a.spool.Write(a.buffered)
	a.buffered = a.buffered[:0]
	return err
}

// Close packs the arrays, uncompressed and without dates, so that equal arrays give equal bytes.
func (w *Writer) Close() error {
	if w == nil {
		return nil
	}
	defer w.Discard()
	if w.err != nil {
		return w.err
	}
	if w.draft != nil && !slices.ContainsFunc(w.arrays, (*Array).missesPlace) {
		return w.finishDraft()
	}
	file, err := os.Create(w.path)
	if err != nil {
		return err
	}
	return errors.Join(pack(zip.NewWriter(file), w.arrays), file.Close())
}

// pack copies arrays into an archive, and closes it.
func pack(archive *zip.Writer, arrays []*Array) (err error) {
	buffer := make([]byte, spillBytes)
	for _, array := range arrays {
		if err == nil {
			err = array.pack(archive, buffer)
		}
		array.dropSpool()
	}
	return errors.Join(err, archive.Close())
}

// Discard removes the spool files.
func (w *Writer) Discard() {
	if w == nil {
		return
	}
	for _, array := range w.arrays {
		array.dropSpool()
	}
	drop(&w.draft)
}

func (a *Array) dropSpool() { drop(&a.spool) }

func drop(file **os.File) {
	if *file != nil {
		(*file).Close()
		os.Remove((*file).Name())
		*file = nil
	}
}

func (a *Array) pack(archive *zip.Writer, buffer []byte) error {
	member, err := archive.CreateHeader(&zip.FileHeader{Name: a.name + ".npy", Method: zip.Store})
	if err != nil {
		return err
	}
	parts := []io.Reader{bytes.NewReader(a.header(a.values))}
	if a.written > 0 {
		parts = append(parts, io.NewSectionReader(a.writer.draft, a.offset, a.written))
	}
	if a.spool != nil {
		parts = append(parts, io.NewSectionReader(a.spool, 0, 1<<62))
	}
	_, err = io.CopyBuffer(member, io.MultiReader(append(parts, bytes.NewReader(a.buffered))...), buffer)
	return err
}

// header returns the .npy version 1.0 header: the magic string, a length, and a Python dict that is padded so that the
// data start at a multiple of 64 bytes.
func (a *Array) header(values int) []byte {
	const magic = "\x93NUMPY\x01\x00"
	rowSize, tail := 1, ""
	for _, size := range a.rowShape {
		rowSize *= size
		tail += fmt.Sprintf(" %d,", size)
	}
	dict := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%d,%s), }", a.descr,
		values/max(rowSize, 1), tail)
	dict += strings.Repeat(" ", 63-(len(magic)+2+len(dict))%64) + "\n"
	return append(binary.LittleEndian.AppendUint16([]byte(magic), uint16(len(dict))), dict...)
}
