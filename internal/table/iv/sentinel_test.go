package iv

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.org/materio/fault"
)

// readSweep reads 40 rows that rise to 2 V and to a current of 400 or 4e-4, with rows 7 and 20 replaced.
func readSweep(t *testing.T, unit, voltage, current string) (Recording, error) {
	content, step := "t,V,I ("+unit+")\n", map[string]float64{"A": 1e-5, "uA": 10}[unit]
	for row := 1; row <= 40; row++ {
		cells := []string{fmt.Sprint(row), fmt.Sprint(float64(row) / 20), fmt.Sprint(float64(row) * step)}
		for i, cell := range []string{voltage, current} {
			if cell != "" && (row == 7 || row == 20) {
				cells[1+i] = cell
			}
		}
		content += strings.Join(cells, ",") + "\n"
	}
	path := filepath.Join(t.TempDir(), "a.csv")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	all, err := Layout{KeepGaps: true}.Read(path)
	if err != nil {
		return Recording{}, err
	}
	return all[0], nil
}

func TestSentinelsAreGapsAndReadingsAreNot(t *testing.T) {
	for _, c := range []struct {
		unit, cell, note string
		gap              bool
	}{
		{"A", "-9999", "line 8 is a gap", true}, {"A", "999.9", "2 in all", true}, {"A", "-1", "missing", true},
		{"uA", "-999", "missing", true}, {"uA", "32767", "missing", true}, {"A", "1e9", "missing", true},
		{"A", "9.91e37", "gap", true}, {"A", "9.99e-4", "", false}, {"uA", "1000", "", false}, {"uA", "-1", "", false},
		{"A", "0.0123", "line 8 is far above", false},
	} {
		r, err := readSweep(t, c.unit, "", c.cell)
		notes := strings.Join(r.Notes, " ")
		if err != nil || math.IsNaN(r.Current[6]) != c.gap || math.IsNaN(r.Current[19]) != c.gap ||
			!strings.Contains(notes, c.note) || (notes == "") != (c.note == "") {
			t.Errorf("%s %s gives %v and %q, %v", c.cell, c.unit, r.Current, notes, err)
		}
	}
	_, err := readSweep(t, "A", "-9999", "")
	if !fault.IsInput(err) || !strings.Contains(err.Error(), `line 8, column "V": -9999`) {
		t.Errorf("a sentinel among the voltages gives %v", err)
	}
}
