package table

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.org/materio/internal/simd"
	"example.org/materio/internal/simd/simdtest"
	"example.org/materio/internal/table/delimited"
)

func TestStatedLayouts(t *testing.T) {
	for content, l := range map[string]Layout{
		"0,500\n1,-1250\n2,3000\n":                    {Names: []string{"t", "v (mV)"}},
		"a,v (kV)\n0,500\n1,-1250\n2,3000\n":          {Units: []string{"v*=mV"}},
		"a,v\n0,500\n1,-1250\n2,3000\n":               {Units: []string{"v=1e-3"}},
		"v\n0,5\n-1,25\n3,0\n":                        {Decimal: ","},
		"t\tv\n0\t0,500\n1\t-1,250\n2\t3,000\n":       {Decimal: ",", Delimiter: "tab"},
		strings.Repeat("1,2,3\n", 50_000) + cleanText: {SkipLines: 50_000},
	} {
		values, err := mustRead(t, l, save(t, "a.csv", content)).Column("v")
		wantPrinted(t, "[0.5 -1.25 3] <nil>", values, err)
	}
	values, err := mustRead(t, Layout{Names: []string{"a", "b (mA)"}}, save(t, "a.npy", matrix)).Column("b")
	wantPrinted(t, "[0.001 -0.002 0.003] <nil>", values, err)
	_, err = mustRead(t, Layout{SkipLines: 2}, save(t, "a.csv", "1\n2\nv\n1\noops\n3\n4\n")).Column("v")
	wantRefusal(t, err, "line 5")
	for cause, l := range map[string]Layout{"has 2 columns": {Names: []string{"a"}},
		"known unit":  {Units: []string{"v=x"}},
		"COLUMN=UNIT": {Units: []string{"uA"}}, "--time": {Time: "clock"}, "--step": {Step: math.NaN()},
		"--delimiter": {Delimiter: "x"}, "no rows": {SkipLines: 9}} {
		_, err := l.Read(save(t, "a.csv", cleanText))
		wantRefusal(t, err, cause)
	}
}

func TestTimeUnderOtherNames(t *testing.T) {
	for content, l := range map[string]Layout{
		"n,Smu2.Time[1][1]\n1,0\n2,30\n3,60\n":                {},
		"pulse time,MeasTime_ms\n1,0\n1,30e3\n1,60e3\n":       {},
		"CH1 Time (min),v\n0,1\n0.5,1\n1,1\n":                 {},
		"x-axis,1\nsecond,Volt\n0,1\n30,1\n60,1\n":            {},
		"7.5 0\n7.5 30\n7.5 60\n":                             {Time: "1"},
		"age (min),v\n0,1\n0.5,1\n1,1\n":                      {Time: "age"},
		"v\n1\n2\n3\n":                                        {Step: 30},
		"time,v\n9,1\n2,2\n3,3\n":                             {Time: NoTime, Step: 30},
		"Run 3 was taken by hand\nv time\n1\t0\n1\t30\n1\t60": {},
	} {
		time, err := mustRead(t, l, save(t, "a.csv", content)).Time()
		wantPrinted(t, "[0 30 60] <nil>", time, err)
	}
	_, err := mustRead(t, Layout{Step: 2}, save(t, "a.csv", cleanText)).Time()
	wantRefusal(t, err, "--time none")
}

func TestProseIsNoHeader(t *testing.T) {
	for _, prose := range []string{"% Column one is a drive, column two is its echo, and column three is later.\n%\n",
		"# measured by Ann\n", "This file was written by the rig\n",
		"Taken on Monday, in the dark, by Ann at the rig.\n"} {
		for _, rows := range []string{"1.5 2 3\n4.5 5 6\n", "1.5,2,3\n4.5,5,6\n"} {
			wantPrinted(t, "[0 1 2]", mustRead(t, Layout{}, save(t, "a.txt", prose+rows)).Names())
		}
	}
	wantPrinted(t, "[Time from start Signal in a.u.]",
		mustRead(t, Layout{}, save(t, "a.txt", "Time from start,Signal in a.u.\n1.5,2\n4.5,5\n")).Names())
}

func TestTwoIntegersUnderATitle(t *testing.T) {
	for _, rows := range []string{"1,25\n2,31\n3,47\n", "1,5\n2,7\n3,1\n", "1,20\n2,30\n3\n"} {
		for _, title := range []string{"counts\n", "# counts\n"} {
			path := save(t, "a.csv", title+rows)
			for _, name := range []string{"counts", "0"} {
				_, err := readColumn(path, name)
				wantRefusal(t, err, "two columns", "--delimiter")
			}
			values, err := mustRead(t, Layout{Delimiter: ","}, path).Column("0")
			wantPrinted(t, "[1 2 3] <nil>", values, err)
		}
	}
}

func TestTaggedBlocks(t *testing.T) {
	block := func(iteration int, current string) string {
		return fmt.Sprintf("SetupTitle, Loop\r\nMetaData, TestRecord.IterationIndex, %d\r\nDimension1, 2, 2\r\n"+
			"DataName, V1, I1\r\nDataValue, 0, 0\r\nDataValue, 0.5, %s\r\n", iteration, current)
	}
	wantColumn(t, save(t, "a.csv", "\ufeff\r\n"+block(1, "1E-06")), "I1", 0, 1e-6)
	path := save(t, "a.csv", "SetupTitle, Outer\r\nDataName, N\r\n"+block(2, "199.999E+99")+block(1, "3"))
	wantColumn(t, path+"#1", "I1", 0, 3)
	_, err := readColumn(path+"#2", "I1")
	wantRefusal(t, err, "line 8", "overload")
	_, err = Read(path)
	wantRefusal(t, err, "2 runs", "a.csv#1")
	_, err = Read(save(t, "a.csv", block(1, "3")+"DataVal, 1, 2\r\n"))
	wantRefusal(t, err, "line 7", "DataVal")
	wantColumn(t, save(t, "a.csv", strings.ToLower(block(1, "3"))), "I1", 0, 3)
	wantColumn(t, save(t, "a.csv", "DataName, V, I\nDataUnit, V, mA\nDataValue, 1, 2\n"), "I", 2e-3)
	_, err = Read(path + "#3")
	wantRefusal(t, err, "1 to 2")
	columns, err := mustRead(t, Layout{Join: JoinRows}, path).WithGaps("I1", RunColumn)
	wantPrinted(t, "[[0 3 0 NaN] [0 0 1 1]] <nil>", columns, err)
}

// Large files pass between the general parser and the threads many times. strconv gives the numbers to expect.
func TestLargeFilesOnAnyThreads(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, form := range []struct{ delimiter, end, interruption string }{
		{",", "\n", ""}, {"\t", "\r\n", "# pause\r\n"}, {" ", " \n", "\n"}, {";", "\r", ""}} {
		var content strings.Builder
		content.WriteString(strings.Join([]string{"a", "b", "c"}, form.delimiter))
		var want []float64
		lastLine := 1
		for row := range 50_000 {
			if content.WriteString(form.end); row%21_000 == 20_000 && form.interruption != "" {
				content.WriteString(form.interruption)
				lastLine++
			}
			cells := make([]string, 3)
			for c := range cells {
				value := random.NormFloat64() * math.Pow10(random.IntN(24)-16)
				// Later rows are shorter, so that the first ones promise too few.
				cells[c] = strconv.FormatFloat(value, "efgE"[random.IntN(4)], random.IntN(20-row/4000), 64)
				if random.IntN(50) == 0 && c == 1 {
					cells[c] = "nan"
				}
				value, _ = strconv.ParseFloat(cells[c], 64)
				want = append(want, value)
			}
			content.WriteString(strings.Join(cells, form.delimiter))
			lastLine++
		}
		path := save(t, "a.csv", content.String())
		for i, level := range simd.Available() {
			var table *Table
			threads := 1 + 2*(i%2)
			simdtest.With(level, func() { table = mustRead(t, Layout{Threads: threads}, path) })
			got, err := table.StackWithGaps("a", "a", "b", "c")
			same := func(a, b float64) bool { return math.Float64bits(a) == math.Float64bits(b) }
			if err != nil || !slices.EqualFunc(got, want, same) || table.Line(table.Rows()-1) != lastLine {
				t.Errorf("%q on %d threads: %d values to line %d, %v", form, threads, len(got),
					table.Line(table.Rows()-1), err)
			}
		}
	}
}

// One odd line, deep in a large file, must do what it does to the general parser alone.
func TestOddLinesAmongPlainRows(t *testing.T) {
	const row = "on,1.25,-3e-2\n"
	half := strings.Repeat(row, 30_000)
	for _, odd := range []string{"\n", ",,\n", " , ,\n", "on,,1\n", "on,1\n", "on,1,2,3\n", "on,1\non,1,2,3\n",
		"# a,1,2\n",
		"Total,1,2\n", "\"a,1,2\nb\",3,4\n", "on,1\r2\n", "on,1,2\r\n", "on,x,2\n", "on,9.9e37,inf\n", "on, 1 ,  2\n"} {
		describe := func(text string) string {
			table, err := Layout{}.readText(delimited.MemoryText("a.csv", []byte(text)))
			if err != nil {
				return "refused"
			}
			table.indexNames()
			values, err := table.StackWithGaps("a", "a", "b")
			plain := func(value float64) bool { return value == 1.25 || value == -3e-2 }
			extra := table.Rows() - strings.Count(text, row)
			return fmt.Sprint(extra, slices.DeleteFunc(values, plain), err == nil)
		}
		few := strings.Repeat(row, 50)
		if got, want := describe("s,a,b\n"+half+odd+half), describe("s,a,b\n"+few+odd+few); got != want {
			t.Errorf("%q gives %.80s, not %s", odd, got, want)
		}
	}
}
