package table

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func saveFolder(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestNumericOrder(t *testing.T) {
	want := []string{"bias_-1.csv", "bias_0.25.csv", "bias_0.5.csv", "day-2 run9.csv", "day-2 run10.csv", "day-10.csv",
		"run_2.csv", "run10.csv", "scan.002", "Scan.010"}
	names := slices.Clone(want)
	slices.Reverse(names)
	if sortNumerically(names); !slices.Equal(names, want) {
		t.Error(names)
	}
}

func TestFolders(t *testing.T) {
	dir := saveFolder(t, map[string]string{"s_10.csv": "t,v\n0,5\n1,nan\n", "s_2.csv": "v (mV),t\n3000,0\n4000,1\n",
		"s_1.csv": "t,v\n0,1\n1,2\n", "README.txt": "words", "s_settings.txt": "NPLC = 1",
		".hidden": "", "plot.png": ""})
	table := mustRead(t, Layout{}, dir)
	columns, err := table.WithGaps("v", RunColumn)
	labels, _ := table.Labels(RunColumn)
	time, _ := table.Time()
	wantPrinted(t, "[t v] [[1 2 3 4 5 NaN] [0 0 1 1 2 2]] <nil> [s_1 s_1 s_2 s_2 s_10 s_10] [0 2 4] [0 1 2 3 4 5]",
		table.Names(), columns, err, labels, table.Starts(), time)
	_, err = table.Column("v")
	wantRefusal(t, err, "s_10.csv, line 3")

	table = mustRead(t, Layout{Join: JoinColumns}, dir)
	names, _ := table.Expand("*", nil)
	columns, err = table.WithGaps(names...)
	time, _ = table.Time()
	wantPrinted(t, "[s_1 s_2 s_10] [[1 2] [3 4] [5 NaN]] <nil> [0 1]", names, columns, err, time)
	_, err = table.Column("s_10")
	wantRefusal(t, err, "s_10.csv, line 3")

	table = mustRead(t, Layout{Except: []string{filepath.Join(dir, "s_2.csv"), "v"}}, dir)
	columns, err = table.WithGaps("v")
	wantPrinted(t, "[[1 2 5 NaN]] <nil>", columns, err)

	_, err = Layout{Join: JoinColumns}.Read(saveFolder(t, map[string]string{"1.txt": "1\n2\n", "2.txt": "1\n"}))
	wantRefusal(t, err, "2.txt has 1 rows")
}
