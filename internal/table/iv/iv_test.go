package iv

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"example.org/materio/fault"
	"example.org/materio/internal/table"
)

// Every file records a resistor of 1 MΩ under these voltages, 0.1 s apart.
var sweep = []float64{0, 1, 2, 1, -1, -2, -1}

// save writes a file whose rows are given by a function of time, voltage and current.
func save(t *testing.T, header string, row func(t, v, i float64) []any) string {
	content := header
	for k, v := range sweep {
		content += strings.ReplaceAll(fmt.Sprintln(row(float64(k)/10, v, v*1e-6)...), " ", ",")
	}
	path := filepath.Join(t.TempDir(), "a.csv")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func plain(t, v, i float64) []any { return []any{t, v, i} }

func TestFormsGiveTheSameRecording(t *testing.T) {
	for _, c := range []struct {
		header, note string
		layout       Layout
		row          func(t, v, i float64) []any
	}{
		{header: "time,voltage,current\n", row: plain},
		{header: "Smu2.Time[1][1],Smu2.V[1][1],Smu2.I[1][1]\n", row: plain},
		{header: "CH1 Time,CH1 Voltage,CH1 Current\n", row: plain},
		{header: "t,Vds,Id\n", row: plain},
		{header: "t,Vmeas,Imeas\n", row: plain},
		{header: "sec,vsource,imeas\n", row: plain},
		{header: "i,t,V,Imeas\n", note: `"Imeas"`, row: func(t, v, i float64) []any { return []any{10 * t, t, v, i} }},
		{header: "t,V,Limit (A),I1\n", note: `"I1"`, row: func(t, v, i float64) []any { return []any{t, v, 1e-3, i} }},
		{layout: Layout{Layout: table.Layout{Time: "0"}, Voltage: "1", Current: "2"}, row: plain},
		{layout: Layout{Layout: table.Layout{Step: 0.1, Names: []string{"V", "I (uA)"}}},
			row: func(_, v, i float64) []any { return []any{v, i * 1e6} }},
		{header: "t,V,I\n", note: "magnitude", row: func(t, v, i float64) []any { return []any{t, v, math.Abs(i)} }},
		{header: "t,V,I\n", note: "reversed", row: func(t, v, i float64) []any { return []any{t, v, -i} }},
		{header: "Time,AI,AV,I\n", note: `"AI"`,
			row: func(t, v, i float64) []any { return []any{t, i, v, math.Abs(i)} }},
		{header: "x-axis,1,2\nsecond,Volt,Volt\n", note: "minus",
			layout: Layout{Voltage: "2", Current: "1", Shunt: 1e5},
			row:    func(t, v, i float64) []any { return []any{t, 1e5 * i, v + 1e5*i} }},
		{header: "Time[s],1_V[V],1_I[A],2_V[V],2_I[A],3_V[V],3_I[A]\n", note: `"3_V" minus column "1_V"`,
			row: func(t, v, i float64) []any { return []any{t, 0.25, -i, v / 2, "nan", v + 0.25, i} }},
	} {
		all, err := c.layout.Read(save(t, c.header, c.row))
		if err != nil || len(all) != 1 {
			t.Errorf("%q: %v", c.header, err)
			continue
		}
		r, notes := all[0], strings.Join(all[0].Notes, " ")
		floats.Scale(1e6, r.Current)
		if !floats.EqualApprox(r.Time, floats.Span(make([]float64, len(sweep)), 0, 0.6), 1e-12) ||
			!floats.EqualApprox(r.Voltage, sweep, 1e-12) || !floats.EqualApprox(r.Current, sweep, 1e-12) ||
			!strings.Contains(notes, c.note) || (notes == "") != (c.note == "") {
			t.Errorf("%q: %v", c.header, r)
		}
	}
}

func TestRefusalsNameTheFlag(t *testing.T) {
	for header, cure := range map[string]string{"n,V,I\n": `if "n" is the time`, "t,V1,V2\n": "--voltage",
		"t,V,I (mV)\n": "--shunt", "t,V,R\n": "--current"} {
		if _, err := (Layout{}).Read(save(t, header, plain)); !fault.IsInput(err) ||
			!strings.Contains(err.Error(), cure) {
			t.Errorf("%q: %v", header, err)
		}
	}
	// A transistor's gate is not the other end of its channel.
	path := save(t, "t,DrainV,DrainI,GateV,GateI\n", func(t, v, i float64) []any { return []any{t, v, i, 1, 1e-12} })
	if _, err := (Layout{}).Read(path); !fault.IsInput(err) {
		t.Error(err)
	}
}

func TestMagnitudesMayDipBelowZero(t *testing.T) {
	path := save(t, "t,V,I\n", func(t, v, i float64) []any { return []any{t, v, math.Abs(i) - 1e-9} })
	all, err := Layout{}.Read(path)
	if err != nil || math.Abs(all[0].Current[5]+2e-6) > 2e-9 {
		t.Error(all, err)
	}
}

func TestStatedSignAndGapsAreKept(t *testing.T) {
	path := save(t, "t,V,I\n", func(t, v, _ float64) []any {
		return []any{t, v,
			map[bool]float64{true: 9.9e37, false: 1}[v == 2]}
	})
	if _, err := (Layout{}).Read(path); !fault.IsInput(err) || !strings.Contains(err.Error(), "line 4") {
		t.Error(err)
	}
	all, err := Layout{Sign: Signed, KeepGaps: true}.Read(path)
	if err != nil || fmt.Sprint(all[0].Current) != "[1 1 NaN 1 1 1 1]" {
		t.Error(all, err)
	}
}
