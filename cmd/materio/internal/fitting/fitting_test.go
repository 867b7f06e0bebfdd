package fitting

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.org/materio/experiment"
	"example.org/materio/internal/table"
	"example.org/materio/measure/fit"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// TestTheExperimentRepeatsTheFittedCurve runs what a fit writes through the circuit solver.
func TestTheExperimentRepeatsTheFittedCurve(t *testing.T) {
	const network = "seed = 3\n[network]\ncrossbar = [2, 2]\n[junction]\nmodel = \"drift\"\nspread = { k = 0.2 }\n" +
		"[[electrode]]\nname = \"source\"\nwires = [0]\ndrive = { shape = \"sine\" }\nresistance = 300\n" +
		"[[electrode]]\nwires = [3]\n"
	circuit := []string{"series_resistance=900", "reverse_compliance=1e-4", "polarity=-1", "current_offset=3e-6"}
	for name, c := range map[string]struct {
		Request
		skip int // every such row is left out, so that the rest are uneven
	}{
		"held": {Request{Model: "vteam", Free: []string{"k_set", "r_off"}, Fixed: circuit, Drive: "held"},
			100},
		"uneven":         {Request{Model: "vteam", Free: []string{"k_set", "r_off"}, Drive: "held"}, 7},
		"ramped, turned": {Request{Model: "drift", Free: []string{"k"}, Fixed: circuit, Drive: "ramped"}, 100},
		"network": {Request{Experiment: "network.toml", Free: []string{"k", "current_offset"}, Drive: "ramped",
			Networks: 2}, 100},
		"every model": {Request{}, 100},
	} {
		t.Chdir(t.TempDir())
		var text strings.Builder
		text.WriteString("time,voltage,current\n")
		var rows []int
		for row := range 61 {
			if phase := float64(row) / 8; row%c.skip != 3 || c.skip > 60 {
				rows = append(rows, row)
				fmt.Fprintf(&text, "%g,%g,%g\n", 5+float64(row)/32, math.Sin(phase),
					1e-4*math.Sin(phase)*(1.5-math.Cos(phase)))
			}
		}
		must(0, os.WriteFile("loop.csv", []byte(text.String()), 0o600))
		must(0, os.WriteFile("network.toml", []byte("duration = 1\n"+network), 0o600))
		c.Starts = 2
		outcome := must(must(c.Read([]string{"loop.csv"})).Run(t.Context()))
		folder := must(Claim("fit", nil, false, false))
		must(0, outcome.Store(folder, outcome.Page(), false))
		folder.Close()

		fitted := must(must(experiment.Read(filepath.Join("fit", ExperimentFile))).Resolve())
		must(fitted.Run(t.Context(), experiment.RunOptions{Out: "run", NoReport: true}))
		trace := must(must(table.Read(filepath.Join("run", "trace.npz"))).Column("electrode_current[0]"))
		var again []float64
		for _, row := range rows {
			again = append(again, trace[row])
		}
		if miss := fit.Compare(again, outcome.Curves[0].Model).RelativeError; !(miss < 2e-3) {
			t.Errorf("%s: the run is %g off the fitted curve", name, miss)
		}
		if outcome.Networks != c.Networks {
			t.Errorf("%s: %d other networks were fitted", name, outcome.Networks)
		}
	}
}
