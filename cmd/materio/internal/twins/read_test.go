package twins

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"example.org/materio/internal/table"
	"example.org/materio/measure/twin"
)

func TestHeadersAsInstrumentsWriteThem(t *testing.T) {
	want := []twin.Electrode{{Name: "8", Voltage: []float64{1, 2}, Current: []float64{3, 4}}}
	for _, header := range []string{
		"8_V[V],8_I[A],compliance current", "8 Voltage (V),8 Current (A),I_limit",
		"V8,I8,index", "voltage_8,current_8,vial",
	} {
		path := filepath.Join(t.TempDir(), "chip.csv")
		if err := os.WriteFile(path, []byte("time,"+header+"\n0,1,3,0\n1,2,4,0\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		r, notes, err := Read(table.Layout{}, path)
		if err != nil || !reflect.DeepEqual(r.Electrodes, want) || len(notes) != 1 {
			t.Errorf("%s: %v, %q and %v", header, r.Electrodes, notes, err)
		}
	}
}
