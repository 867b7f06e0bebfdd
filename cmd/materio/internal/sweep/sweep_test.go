package sweep

import (
	"context"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"example.org/materio/experiment"
	"example.org/materio/fault"
)

func document(t *testing.T) experiment.Document {
	t.Helper()
	d, err := experiment.Parse([]byte(`
steps = 3
network = { wires = 30, degree = 12 }
electrode = [{ name = "in", at = "leftmost", drive = { shape = "constant" } }, { at = "rightmost" }]`), "test.toml", ".")
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func prepare(t *testing.T, definition Definition) *Ledger {
	t.Helper()
	s, err := Prepare(t.TempDir(), document(t), definition, Access{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Release)
	ledger, err := s.Ledger()
	if err != nil {
		t.Fatal(err)
	}
	return ledger
}

func TestListsAndRanges(t *testing.T) {
	for text, want := range map[string][]string{
		"dt=0.1:0.3:3":                       {"0.1", "0.2", "0.3"},
		"junction.decay=-0.3:0.6:4":          {"-0.3", "0", "0.3", "0.6"},
		"dt=1e-4:1:3:log":                    {"0.0001", "0.01", "1"},
		"steps=1:3:5":                        {"1", "2", "3"},
		"junction.model=binary, 'a,b'":       {"binary", "'a,b'"},
		"electrode.in.wires=[1,2],[3]":       {"[1,2]", "[3]"},
		"junction.spread={r_on=1,v_set=2},1": {"{r_on=1,v_set=2}", "1"},
		"dt=1,,2":                            nil,
		"dt=[1,2":                            nil,
		"dt":                                 nil,
		"dt=0:1:5:log":                       nil,
		"dt=1:2:1":                           nil,
	} {
		v, err := ParseVariation(text, document(t))
		if !slices.Equal(v.Values, want) || fault.IsInput(err) != (want == nil) {
			t.Errorf("%s gives %q, %v", text, v.Values, err)
		}
	}
}

func TestALatinHypercubeHasOneSampleInEachStratum(t *testing.T) {
	g := prepare(t,
		Definition{Vary: []string{"junction.decay=0:50", "dt=1e-50:1:log"}, Samples: 50, Sampling: LatinHypercube,
			Seeds: 1}).sweep.grid
	var linear, logarithmic []float64
	for point := range g.points {
		values := g.values(point)
		linear, logarithmic = append(linear, math.Floor(number(values[0]))),
			append(logarithmic, math.Floor(-math.Log10(number(values[1]))))
	}
	if r := stat.Correlation(linear, logarithmic, nil); math.Abs(r) > 0.5 {
		t.Errorf("the keys have correlation %g", r)
	}
	for _, strata := range [][]float64{linear, logarithmic} {
		if slices.Sort(strata); !floats.EqualApprox(strata, floats.Span(make([]float64, 50), 0, 49), 1e-9) {
			t.Errorf("the strata are %v", strata)
		}
	}
}

func TestPointsThatShareANetworkTakeConsecutiveTurns(t *testing.T) {
	s := prepare(t,
		Definition{Vary: []string{"electrode.in.drive.gain=1:5:5", "network.wires=30,40", "junction.r_on=1,2"},
			Seeds: 3}).sweep
	var points []int
	for turn := range s.Points() {
		values, first := s.grid.values(s.Point(turn)), s.grid.values(s.Point(turn/10*10))
		if points = append(points, s.Point(turn)); values[1] != first[1] || values[3] != first[3] {
			t.Errorf("turn %d has %v, and its group %v", turn, values, first)
		}
	}
	if slices.Sort(points); len(slices.Compact(points)) != 60 || s.schedule.group != 10 {
		t.Errorf("groups of %d cover the points %v", s.schedule.group, points)
	}
}

func TestACutJournalLosesOnlyItsLastLine(t *testing.T) {
	ledger := prepare(t, Definition{Seeds: 4})
	if err := Local(experiment.RunOptions{Threads: 1})(t.Context(), ledger); err != nil {
		t.Fatal(err)
	}
	journals, _ := filepath.Glob(filepath.Join(ledger.sweep.Dir, journalFolder, "*"))
	text, _ := os.ReadFile(journals[0])
	if err := os.WriteFile(journals[0]+openSuffix, text[:len(text)-5], 0o666); err != nil ||
		os.Remove(journals[0]) != nil {
		t.Fatal(err)
	}
	if reread, err := ledger.sweep.Ledger(); err != nil || !slices.Equal(reread.Turns(true), []int{3}) {
		t.Errorf("the turns left are %v (%v)", reread.Turns(true), err)
	}
}

func TestPlotsShowTheMeanAndStandardErrorOverSeeds(t *testing.T) {
	ledger := prepare(t, Definition{Vary: []string{"junction.decay=2,1"}, Seeds: 3})
	for point, value := range []float64{1, 2, 6, 10, 10, 10} {
		ledger.record(&Outcome{Point: point, Names: []string{"energy"}, Values: []*float64{&value}})
	}
	chart := ledger.Page().Sections[0].Figures[0].Chart
	s := chart.Series[0]
	if got, want := slices.Concat(s.X, s.Y, s.Error),
		[]float64{1, 2, 10, 3, 0, math.Sqrt(7.0 / 3)}; !floats.EqualApprox(got, want, 1e-12) || chart.Y.Unit != "J" {
		t.Errorf("got %v in %s, not %v", got, chart.Y.Unit, want)
	}
}

func TestACrashSpoilsOnlyItsOwnPoint(t *testing.T) {
	s := prepare(t, Definition{Vary: []string{"steps=3,4,5,6"}, Seeds: 1}).sweep
	options := experiment.RunOptions{Threads: 1, Cache: new(experiment.Cache), Progress: func(_, total int) {
		if total == 5 {
			panic("five")
		}
	}}
	outcomes, _ := s.runBatch(t.Context(), []int{0, 1, 2, 3}, options, newMemoryBudget(1<<30))
	for _, o := range outcomes {
		if crashed := o.Point == 2; strings.HasSuffix(o.Error, "five") != crashed ||
			(o.Value("energy") == nil) != crashed {
			t.Errorf("point %d gives %+v", o.Point, o)
		}
	}
	if len(outcomes) != 4 {
		t.Errorf("%d points finished", len(outcomes))
	}
}

func TestLargePointsTakeTurnsInMemory(t *testing.T) {
	e, _ := prepare(t, Definition{Seeds: 1}).sweep.Experiment(0)
	for tenths, fitting := range map[int64]int{5: 1, 15: 1, 25: 2} {
		room, entered := newMemoryBudget(e.Footprint(experiment.RunOptions{})*tenths/10), 0
		for ; entered < 9; entered++ {
			ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
			defer cancel()
			if _, err := room.acquire(ctx, []experiment.Member{{Experiment: e}}); err != nil {
				break
			}
		}
		if entered != fitting {
			t.Errorf("%d points entered a room for %d tenths of one", entered, tenths)
		}
	}
}

func TestASweepOfTheFirstReleaseKeepsItsDefaults(t *testing.T) {
	m := manifest{Name: "test.toml", Seed: 7, Definition: Definition{Vary: []string{"dt=0.1,0.2"}, Seeds: 2}, Text: `
network = { wires = 30, degree = 12, seed = 3 }
electrode = [{ at = "leftmost", drive = { shape = "input" } }, { at = "rightmost" }]
task = [{ kind = "memory" }]
analysis = { measures = ["storage"] }`}
	for _, m.Adaptive = range []bool{false, true} {
		s, err := m.open(t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		e, err := s.Experiment(1)
		if err != nil {
			t.Fatal(err)
		}
		text, _ := e.TOML()
		for _, line := range []string{`stepping = "fixed"`, `method = "ridge"`, `scale = "standard"`, "spread_seed = 8"} {
			if strings.Contains(strings.ReplaceAll(string(text), "'", `"`), line) == m.Adaptive {
				t.Errorf("adaptive by default: %v, and %s", m.Adaptive, line)
			}
		}
	}
}
