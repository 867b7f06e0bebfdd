package table

import (
	"fmt"
	"math"
	"strings"
	"testing"
)

func mustRead(t *testing.T, l Layout, path string) *Table {
	t.Helper()
	table, err := l.Read(path)
	if err != nil {
		t.Fatal(err)
	}
	return table
}

// wantPrinted compares values by their printed form, in which NaN equals itself.
func wantPrinted(t *testing.T, want string, values ...any) {
	t.Helper()
	if got := fmt.Sprintln(values...); got != want+"\n" {
		t.Errorf("got  %swant %s", got, want)
	}
}

func TestGapsAreNaNOrRefused(t *testing.T) {
	for _, cell := range []string{"", "nan", "NaN", "#N/A", "-inf", "OVLD", "1.#INF", "9.9e37", "-9.90000E+37",
		"9.9e36", "9.99999e99", "1.797e308",
		"+9.91E37", "199.999E+99", "70.0000E+21"} {
		table := mustRead(t, Layout{}, save(t, "a.csv", "t,I (nA),e\n0,1,nan\n1,"+cell+",nan\n2,3,\n3,,\n"))
		columns, err := table.WithGaps("I", "e")
		wantPrinted(t, "[[1e-09 NaN 3e-09 NaN] [NaN NaN NaN NaN]] <nil> false true", columns, err, table.IsEmpty("I"),
			table.IsEmpty("e"))
		_, err = table.Column("I")
		wantRefusal(t, err, "line 3")
		_, err = table.Stack("t", "I")
		wantRefusal(t, err, "line 3")
	}
	wantColumn(t, save(t, "a.csv", "v\n6e22\n1e29\n"), "v", 6e22, 1e29)
	_, err := mustRead(t, Layout{}, save(t, "a.csv", "t,v\n0,1\n1,\n2,oops\n3,4\n")).WithGaps("v")
	wantRefusal(t, err, "line 4", "oops")
}

func TestASentinelFarFromTheReadingsIsAGap(t *testing.T) {
	for cells, want := range map[string]string{
		"0.5 -9999 2 -9999": "[0.5 NaN 2 NaN]", "0.5 999.9 2": "[0.5 NaN 2]", "12 -32768 7": "[12 NaN 7]",
		// A count, the end of a range, one of two levels, and a number like any other:
		"1 999 2": "[1 999 2]", "-998.5 -999 3": "[-998.5 -999 3]", "0 -999 0": "[0 -999 0]", "0.5 -9998": "[0.5 -9998]",
	} {
		columns, err := mustRead(t, Layout{}, save(t, "a.csv", "v\n"+strings.ReplaceAll(cells, " ", "\n"))).WithGaps("v")
		wantPrinted(t, "["+want+"] <nil>", columns, err)
	}
	_, err := mustRead(t, Layout{}, save(t, "a.csv", "t,I (nA)\n0,1.5\n1,-999\n2,3\n")).Column("I")
	wantRefusal(t, err, "line 3", "-999 marks")
}

func TestGapsInArrays(t *testing.T) {
	table := mustRead(t, Layout{}, save(t, "a.npy",
		npyFile("'<f4'", "False", "(2, 2)", little, []float32{1, 9.9e37, float32(math.Inf(1)), 4})))
	values, err := table.StackWithGaps("0", "0", "1")
	wantPrinted(t, "[1 NaN NaN 4] <nil>", values, err)
	_, err = table.Stack("1", "1")
	wantRefusal(t, err, "row 0", "overload")
}

func TestPatternsAndExclusions(t *testing.T) {
	table := mustRead(t, Layout{}, save(t, "a.txt", "Time[s] 1_V[V] 1_I[A] 2_V[V] 12_V[V]\n0 1 2 3 4\n"))
	for word, want := range map[string]string{"*_V": "[1_V 2_V 12_V]", "!2_V,*_v": "[1_V 12_V]", "?_V": "[1_V 2_V]",
		"!*_V": "[1_I]", "*[A]": "[1_I]", "2_V,*_V": "[2_V 1_V 12_V]"} {
		names, err := table.Expand(word, nil)
		wantPrinted(t, want+" <nil>", names, err)
	}
	for word, cause := range map[string]string{"*_X": "matches", "*,!3_V": "exclusion", "*_I,!1_I": "leaves no"} {
		_, err := table.Expand(word, nil)
		wantRefusal(t, err, cause)
	}
}
