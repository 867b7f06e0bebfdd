//go:build unix && (amd64 || arm64)

package table

import (
	"bytes"
	"errors"
	"math"
	"os"
	"path/filepath"
	"testing"

	"gonum.org/v1/gonum/floats"

	"example.org/materio/internal/npz"
)

// largeArrays returns an npz file with a matrix x and its columns a and b, each large enough to be mapped.
func largeArrays(t *testing.T) (path string, x []float64) {
	const rows = leastMappedBytes / 8
	path, x = filepath.Join(t.TempDir(), "large.npz"), make([]float64, 2*rows)
	a, b := make([]float64, rows), make([]float64, rows)
	for i := range rows {
		a[i], b[i] = float64(i), -float64(i)
	}
	b[rows-2] = 9.9e37
	for i := range rows {
		x[2*i], x[2*i+1] = a[i], b[i]
	}
	file := npz.Create(path)
	file.Floats("x", x, 2)
	file.Floats("a", a)
	file.Floats("b", b)
	if err := file.Close(); err != nil {
		t.Fatal(err)
	}
	x[2*rows-3] = math.NaN()
	return path, x
}

func TestMappingGivesWhatReadingGives(t *testing.T) {
	path, want := largeArrays(t)
	before, _ := os.ReadFile(path)
	check := func(l Layout) error {
		for _, names := range [][]string{{"x[0]", "x[1]"}, {"a", "b"}} {
			source, err := l.Read(path)
			if err != nil {
				return err
			}
			if got, err := source.StackInPlace("a", names...); err != nil || !floats.Same(got, want) {
				t.Errorf("%v differ from what was saved (%v)", names, err)
			}
			_, err = source.Stack("a", names...)
			wantRefusal(t, err, "overload")
		}
		return nil
	}
	if err := errors.Join(check(Layout{}), Layout{}.Mapping(check)); err != nil {
		t.Fatal(err)
	}
	if after, _ := os.ReadFile(path); !bytes.Equal(before, after) {
		t.Error("marking the gaps changed the file")
	}
}

func TestMappingRefusesDamagedAndChangingFiles(t *testing.T) {
	use := func(path string, meanwhile func()) error {
		return Layout{}.Mapping(func(l Layout) error {
			source, err := l.Read(path)
			if err != nil {
				return err
			}
			x, err := source.StackInPlace("a", "x[0]", "x[1]")
			if meanwhile(); err == nil && x[1000] != -x[1001] {
				t.Error("the columns do not cancel")
			}
			return err
		})
	}
	path, _ := largeArrays(t)
	content, _ := os.ReadFile(path)
	content[9000]++
	wantRefusal(t, use(save(t, "damaged.npz", string(content)), func() {}), "damaged")
	wantRefusal(t, use(path, func() { _ = os.Truncate(path, 0) }), "changed while")
}
