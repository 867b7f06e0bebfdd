package table

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"example.org/materio/fault"
	"example.org/materio/internal/table/delimited"
	"example.org/materio/internal/table/label"
)

func save(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func readColumn(path, name string) ([]float64, error) {
	table, err := Read(path)
	if err != nil {
		return nil, err
	}
	return table.Column(name)
}

func wantColumn(t *testing.T, path, name string, want ...float64) {
	t.Helper()
	if got, err := readColumn(path, name); err != nil || !slices.Equal(got, want) {
		t.Errorf("column %q is %.20v, %v; want %.20v", name, got, err, want)
	}
}

func wantRefusal(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !fault.IsInput(err) || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v; want an input error with %q", err, part)
		}
	}
}

const cleanText = "t,v\n0,0.5\n1,-1.25\n2,3\n"

// forms all hold the column v of cleanText.
var forms = map[string]string{
	"clean":              cleanText,
	"no last line end":   strings.TrimSpace(cleanText),
	"CRLF":               strings.ReplaceAll(cleanText, "\n", "\r\n"),
	"CR":                 strings.ReplaceAll(cleanText, "\n", "\r"),
	"CRCRLF":             "v\r\r\n0.5\r\r\n-1.25\r\r\n3\r\r\n",
	"byte-order mark":    "\ufeffv,t\n0.5,0\n-1.25,1\n3,2\n",
	"semicolons":         "t;v\n0;0,5\n1;-1,25\n2;3\n",
	"tabs, commas":       "t\tv\n0,0\t0,5\n0,1\t-1,25\n0,2\t3\n",
	"spaces":             "  t (s)   V (V)\n  0     0.5\n  1   -1.25\n  2\t3  \n",
	"spaces, commas":     "t v\n0,0 0,5\n0,1 -1,25\n0,2 3\n",
	"spaces, stamps":     "time v\n2024-01-01 10:00:00 0.5\n2024-01-01 10:00:01 -1.25\n2024-01-01 10:00:02 3\n",
	"spaces, long names": "set point   v\n0  0.5\n1  -1.25\n2  3\n",
	"padded":             "t, v\n0, 0.5\n1, -1.25\n2, 3\n",
	"quotes":             "\"a \"\"b\"\",\nc\",\"v\"\n\"x,\ny\",\"0,5\"\nz,\"-1,25\"\n5\" disk,\"3\"\n",
	"titles": "Run 3\nRate,1000\n2024-01-01\n\n# by hand\nt,v\n" +
		"# begins, here\n0,0.5\n1,-1.25\n# pause\n2,3\n",
	"settings above":             "Start,Stop\n0,2\n\n" + cleanText + strings.Repeat("3,\n", 3),
	"prose below":                cleanText + "\nFinished at 10:00\nOperator: me, again\n\x1a",
	"statistics below":           cleanText + "Max,3\nMin,-1.25\n",
	"commented units":            "t,v\n# s,mV\n0,500\n1,-1250\n2,3e3\n",
	"introduced units":           "t,v\nin s,in mV\n0,500\n1,-1250\n2,3e3\n",
	"separator hint":             "sep=;\nt;v\n0;0,5\n1;-1,25\n2;3\n",
	"rule":                       "t  v\n-- ---\n0 0.5\n1 -1.25\n2 3\n",
	"unit":                       "t,v (mV)\n0,500\n1,-1250\n2,3e3\n",
	"unit in brackets":           "t,V [µV]\n0,5e5\n1,-1250000\n2,3e6\n",
	"unit after slash":           "t/s,V/kV\n0,0.0005\n1,-0.00125\n2,.003\n",
	"unit as suffix":             "t_s,v_mV\n0,500\n1,-1250\n2,3e3\n",
	"units row":                  "t,v\ns,mV\n0,500\n1,-1250\n2,3e3\n",
	"units row, partial":         "t,v,note\n,(mV),\n0,500,a\n1,-1250,b\n2,3e3,c\n",
	"units in comments":          "# t v\n# s mV\n0 500\n1 -1250\n2 3e3\n",
	"blank rows":                 "\nt,v,,\n\n0,0.5,,\n,,,\n1,-1.25,,\n \n2,3,,\n\n",
	"savetxt":                    "# t v\n0.0e+00 5.0e-01\n1.0e+00 -1.25e+00\n2.0e+00 3.0e+00\n",
	"savetxt, commas":            "# t,v\n0 0.5\n1 -1.25\n2 3\n",
	"savetxt, one column":        "# v\n0.5\n-1.25\n3\n",
	"pandas index":               ",v\n0,0.5\n1,-1.25\n2,3\n",
	"numbered channels":          "v,1,2\n0.5,7,7\n-1.25,7,7\n3,7,7\n",
	"one column, commas":         "V\n0,5\n-1,25\n3\n",
	"one column, fixed":          "v\n0,50\n-1,25\n3,00\n",
	"one column, title":          "Run 3\nv (V)\n0.5\n-1.25\n3\n\n\n",
	"one column, two-part title": "Sample A, 300 K\nv\n0,50\n-1,25\n3,00\n",
	"names, units, remarks":      "t,v\ns,mV\nclock,probe\n0,500\n1,-1250\n2,3e3\n",
	"single quotes":              "'t','v'\n0,0.5\n1,-1.25\n2,3\n",
	"double-spaced":              "v\n\n0.5\n\n-1.25\n\n3\n",
	"faults elsewhere":           "a,v,b\nNaN,0.5,\noops,-1.25,1\n#N/A,3,x\n",
	"shorter than others":        "t,v\n0,0.5\n1,-1.25\n2,3\n3,\n4\n5,\n6,\n7,\n",
	"totals":                     cleanText + "Total,2.25\nMean,0.75\n",
	"totals below labels":        "name,v\na,0.5\nb,-1.25\nc,3\nTotal,2.25\n",
	"typographic, Fortran":       "t,v\n0,0.5D+00\n1,−1.25\n2,+3.\n",
}

func TestFormsGiveTheCleanResult(t *testing.T) {
	for name, content := range forms {
		t.Run(name, func(t *testing.T) { wantColumn(t, save(t, "a.CSV", content), "v", 0.5, -1.25, 3) })
	}
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		wide, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(forms["unit in brackets"])
		wantColumn(t, save(t, "a.txt", wide), "V [µV]", 0.5, -1.25, 3)
	}
}

func TestColumnsWithoutNames(t *testing.T) {
	for _, content := range []string{"0 0.5\n1 -1.25\n2 3\n", "# made by hand today\n0,0.5\n1,-1.25\n2,3\n",
		"# two words\n0;0,5\n1;-1,25\n2;3\n",
		"0,1,2\n1.5,0.5,2.5\n1,-1.25,1\n2,3,1\n", ",0,1\n0,7.5,0.5\n1,7,-1.25\n2,7,3\n"} {
		wantColumn(t, save(t, "a.dat", content), "1", 0.5, -1.25, 3)
	}
	wantColumn(t, save(t, "a.dat", "0,1,v\n7,7,0.5\n7,7,-1.25\n7,7,3\n"), "v", 0.5, -1.25, 3)
	_, err := readColumn(save(t, "a.dat", "0.1,high\n0.2,1.5\n0.3,2.5\n"), "1")
	wantRefusal(t, err, "line 1", `"high"`)
	wantColumn(t, save(t, "a.dat", "0,5\n-1,25\n3\n"), "0", 0.5, -1.25, 3)
	wantColumn(t, save(t, "a.dat", "0,1\n1,0\n1,1\n"), "1", 1, 0, 1)
}

func TestRefusalsNameTheCause(t *testing.T) {
	for content, parts := range map[string][]string{
		"time,vv\n0,1\n":                     {`no column "v"`, `"vv"`},
		"t,v\n0,NaN\n1,2\n2,3\n":             {"a.csv", "line 2", `"v"`, "NaN"},
		"t,v\n0,oops\n1,2\n2,3\n":            {"line 2", `"oops"`},
		"t,v\n\n0,1\n# c\n1,1e999\n2,3\n":    {"line 5", `"1e999"`},
		"t,v\n0,1\n1,\n2,3\n":                {"line 3", "gap"},
		"v\n1\n\n2\n3\n":                     {"line 3", "gap"},
		"v\n\"\"\n2\n3\n":                    {"line 2", "gap"},
		"v\noops\n2\n3\n":                    {"line 2", `"oops"`},
		"v\n1\n2\noops\n":                    {"line 4", `"oops"`},
		"v\n1\n#N/A\n3\n":                    {"line 3", "#N/A"},
		"t,v\n0,1,5\n1,2,5\n":                {"line 2", "3 cells"},
		"t v w\n0 1 2\n1 2\n2 3 4\n":         {"line 3", "2 cells"},
		"t\tv\n0\t1,234\n1\t2,345\n":         {"line 2", "thousands"},
		"t;v\n0,5;1.234\n1,5;2,5\n":          {"line 2", "thousands"},
		"0,5\n1,25\n":                        {"line 1", "decimal comma"},
		"v\n1,10\n2,5\n3,7\n":                {"line 2", "two columns"},
		"t,v (\x83\xcaA)\n0,1\n":             {"UTF-8"},
		"t,v (?A)\n0,1\n":                    {"prefix"},
		"t,v\n0,1\nCycle 2\n1,2\n":           {"line 3", "among the rows"},
		"T,V (MV)\n0,1\n":                    {"mega or milli"},
		"v,v\n0,1\n":                         {"2 columns"},
		"0.5,1\n":                            {"no header"},
		"t,v\n":                              {"no rows"},
		"":                                   {"no rows"},
		"t\x00,\x00v\x00\n\x00":              {"byte-order mark"},
		"t,v\n0,1\nTotal,1\n1,2\n2,3\n3,4\n": {"line 3", "Total"},
	} {
		_, err := readColumn(save(t, "a.csv", content), "v")
		wantRefusal(t, err, parts...)
	}
}

func TestLimits(t *testing.T) {
	_, err := Read(save(t, "a.csv", strings.Repeat("1,", delimited.MaxColumns)+"1\n"))
	wantRefusal(t, err, "100000 columns")
	_, err = Read(save(t, "a.csv", strings.Repeat("x", delimited.MaxLineBytes+1)))
	wantRefusal(t, err, "16 MiB")
	_, err = Read(t.TempDir())
	wantRefusal(t, err, "folder")
}

func TestRowsSurviveBlockEnds(t *testing.T) {
	for _, end := range []string{"\n", "\r\n", "\r"} {
		var content strings.Builder
		var want []float64
		content.WriteString("note,v" + end)
		for row := range 40_000 {
			fmt.Fprintf(&content, "%s,%d.5%s", []string{"a", `"b` + end + `9,9"`, ""}[row%3], row, end)
			want = append(want, float64(row)+0.5)
		}
		wantColumn(t, save(t, "a.csv", content.String()), "v", want...)
	}
}

func TestNamesLabelsAndLines(t *testing.T) {
	table, err := Read(save(t, "a.csv", "title\n,Class,I (nA),i\n0,up,1.1,1\n\n1,down,2.2,\n"))
	if err != nil {
		t.Fatal(err)
	}
	labels, _ := table.Labels("class")
	current, _ := table.Column("I")
	if got := fmt.Sprint(table.Names(), table.Rows(), table.Line(1), labels, current,
		table.Unit("I")); got != "[Class I (nA) i] 2 5 [up down] [1.1e-09 2.2e-09]A" {
		t.Error(got)
	}
	_, err = table.Columns("I", "i")
	wantRefusal(t, err, "line 5", `"i"`, "ends after 1")
}

func TestUnits(t *testing.T) {
	for header, power := range map[string]int{"Current (nA)": -9, "CURRENT (NA)": -9, "I [uA]": -6, "R (kOhm)": 3,
		"R (MΩ)": 6, "G/mS": -3, "TIME (MS)": -3,
		"time_us": -6, "voltage in mV": -3, "x (nm)": -9, "x_um": -6, "I (milliamps)": -3, "Current nA": -9,
		"current_na": -9, "I (10^-9 A)": -9, "I (nA rms)": -9,
		"dI/dV": 0, "V_ps": 0, "x_min": 0, "V(t)": 0, "wire_A": 0, "I (a.u.)": 0, "P (Pa)": 0, "time (PM)": 0} {
		if u := label.Parse(header).Unit; u.Power != power || u.Factor != 0 {
			t.Errorf("%s: got %+v, want 10^%d", header, u, power)
		}
	}
}

func TestUnitsInAnyPlaceAndSpelling(t *testing.T) {
	for power, headings := range map[int][]string{
		-3: {"v_mv", "bias_mv", "TimeMs", "time-ms", "Voltage..mV.", "Voltage (mV) Ch1", "time <ms>"},
		-6: {"i_ua", "CurrentUa", "I_uA_avg", "I (uA) (avg)", "I (\xb5A)", "I (ÂµA)", `I ($\mu$A)`, "I (muA)",
			"I (×10⁻⁶ A)", "I (E-6 A)", "I (in uA)", "I (measured; uA)"},
		0: {"V_rms", "V_ps", "V_pv", "I at 10 mA max", "I_10mA", "I (mA/cm2)", "I_plasma", "time_bins", "t (сек)"},
	} {
		for _, heading := range headings {
			if u := label.Parse(heading).Unit; u.Power != power || u.Problem != "" {
				t.Errorf("%q has the unit %+v", heading, u)
			}
		}
	}
}

func TestWrittenTextStaysText(t *testing.T) {
	path, cells := save(t, "a.csv", ""), []any{"=1+1", "-2", 1e-9, "a,b", nil, 7}
	err := Write(path, []string{"@x", "y"}, 3, func(row, column int) any { return cells[2*row+column] })
	if got, _ := os.ReadFile(path); err != nil || string(got) != "'@x,y\n'=1+1,-2\n1e-09,\"a,b\"\n,7\n" {
		t.Errorf("%q, %v", got, err)
	}
}
