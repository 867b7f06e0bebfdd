// Package report stores a [figure.Page], and draws it as an offline web page and as figures for papers.
package report

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"

	"example.org/materio/fault"
	"example.org/materio/figure"
	"example.org/materio/internal/npy"
)

// The names of what the package writes in a results folder.
const (
	PageFile     = "report.html"
	StoreFile    = "report-data.zip"
	FigureFolder = "figures"
)

// The stored page is an uncompressed zip archive, described in docs/reports.md.
const (
	storeFormat    = 1
	outlineMember  = "page.json"
	floatsMember   = "float64.bin"
	integersMember = "int32.bin"
)

type outline struct {
	Format int `json:"format"`
	Page   any `json:"page"`
}

// Store saves the page for [Load], with every array of numbers kept bit for bit.
func Store(dir string, page figure.Page) error {
	var arrays arrayWriter
	tree := outline{storeFormat, arrays.outline(reflect.ValueOf(page))}
	return writeFile(filepath.Join(dir, StoreFile), func(w io.Writer) error {
		archive := zip.NewWriter(w)
		return errors.Join(
			addMember(archive, outlineMember, func(w io.Writer) error { return json.NewEncoder(w).Encode(tree) }),
			addMember(archive, floatsMember, func(w io.Writer) error { return writeArrays(w, arrays.floats.arrays) }),
			addMember(archive, integersMember, func(w io.Writer) error {
				return writeArrays(w, arrays.integers.arrays)
			}),
			archive.Close(),
		)
	})
}

func addMember(archive *zip.Writer, name string, fill func(io.Writer) error) error {
	w, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
	if err != nil {
		return err
	}
	return fill(w)
}

func writeArrays[T float64 | int32](w io.Writer, arrays [][]T) error {
	for _, array := range arrays {
		if _, err := w.Write(npy.Bytes(array)); err != nil {
			return err
		}
	}
	return nil
}

// Load reads the page that [Store] saved in dir.
func Load(dir string) (figure.Page, error) {
	if err := checkStored(dir); err != nil {
		return figure.Page{}, err
	}
	path := filepath.Join(dir, StoreFile)
	archive, err := zip.OpenReader(path)
	var page figure.Page
	if err == nil {
		defer archive.Close()
		err = readPage(archive, &page)
	}
	if err == nil {
		err = page.Check()
	}
	if err != nil {
		return figure.Page{}, fault.Inputf("%s cannot be read (%w): run the command that made it again", path, err)
	}
	return page, nil
}

func checkStored(dir string) error {
	if _, err := os.Stat(filepath.Join(dir, StoreFile)); err != nil {
		return fault.Inputf("%s holds no %s: name a folder of results that materio wrote", dir, StoreFile)
	}
	return nil
}

func readPage(archive *zip.ReadCloser, page *figure.Page) error {
	for _, member := range archive.File {
		if member.Method != zip.Store { // so that memory stays within the size of the file
			return fmt.Errorf("%s is compressed", member.Name)
		}
	}
	text, err := readMember(archive, outlineMember)
	if err != nil {
		return err
	}
	var tree outline
	if err := json.Unmarshal(text, &tree); err != nil {
		return err
	}
	if tree.Format != storeFormat {
		return fmt.Errorf("it has format %d, and this version reads format %d", tree.Format, storeFormat)
	}
	var arrays arrayReader
	if arrays.floats, err = readArray[float64](archive, floatsMember); err != nil {
		return err
	}
	if arrays.integers, err = readArray[int32](archive, integersMember); err != nil {
		return err
	}
	return arrays.fill(reflect.ValueOf(page).Elem(), tree.Page)
}

func readMember(archive fs.FS, name string) ([]byte, error) {
	member, err := archive.Open(name)
	if err != nil {
		return nil, err
	}
	defer member.Close()
	info, err := member.Stat()
	if err != nil {
		return nil, err
	}
	var content bytes.Buffer // its size is not trusted beyond that of a large page
	content.Grow(int(min(max(info.Size(), 0), 1<<28)) + bytes.MinRead)
	_, err = content.ReadFrom(member)
	return content.Bytes(), err
}

func readArray[T float64 | int32](archive fs.FS, name string) ([]T, error) {
	data, err := readMember(archive, name)
	if err != nil {
		return nil, err
	}
	return npy.Values[T](data), nil
}
