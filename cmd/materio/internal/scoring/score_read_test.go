package scoring

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestNeitherRowNumbersNorTheInputFileAreStates(t *testing.T) {
	dir, run, input := t.TempDir(), "Index,x\n", ""
	for row := range 30 {
		run, input = run+fmt.Sprintf("%d,%d\n", row+1, row*row), input+"0.5\n0.25\n"
	}
	for name, content := range map[string]string{"run1.csv": run, "run2.csv": run, "input.txt": input} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	f := recordingFlags{inputFile: filepath.Join(dir, "input.txt")}
	r, err := f.read(dir, nil)
	if err != nil || !slices.Equal(f.States, []string{"x"}) || r.States.Len() != 60 || r.States.Row(33)[0] != 9 {
		t.Error(f.States, r.States, err)
	}
}
