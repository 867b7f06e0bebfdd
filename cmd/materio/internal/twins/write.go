package twins

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"

	"example.org/materio/internal/outdir"
	"example.org/materio/internal/table"
	"example.org/materio/measure/twin"
	"example.org/materio/signal"
)

// Files are what [Write] writes.
var Files = []string{"twin.toml", "train.toml", "junctions.csv", "drives.csv", "prediction.csv", "simulated.csv"}

// Write stages the twin as two experiments, its prediction, and that prediction with fresh noise.
func Write(folder *outdir.Folder, r *twin.Result) error {
	path := func(name string) string { return filepath.Join(folder.Staging, name) }
	return cmp.Or(folder.WriteFile("twin.toml", replayFile(r)), folder.WriteFile("train.toml", trainingFile(r)),
		writeJunctions(path("junctions.csv"), r.Network), writeDrives(path("drives.csv"), r),
		writeRecording(path("prediction.csv"), r, r.Predicted), writeRecording(path("simulated.csv"), r, r.Simulated))
}

func writeJunctions(path string, n *twin.Network) error {
	names := append([]string{"junction", "wire_a", "wire_b"}, slices.Sorted(maps.Keys(n.Junctions))...)
	return table.Write(path, names, n.Graph.Edges(), func(row, column int) any {
		if column < 3 {
			return [3]int{row, int(n.Graph.A[row]), int(n.Graph.B[row])}[column]
		}
		return n.Junctions[names[column]][row]
	})
}

func writeDrives(path string, r *twin.Result) error {
	names, waveforms := []string{"time"}, []signal.Interpolated(nil)
	for i, role := range r.Roles {
		if role == twin.Driven {
			names, waveforms = append(names, r.Names[i]+"_voltage"), append(waveforms, r.Waveform(i, r.Network.Delay))
		}
	}
	return table.Write(path, names, len(waveforms[0].Time), func(row, column int) any {
		if column == 0 {
			return waveforms[0].Time[row]
		}
		return waveforms[column-1].Values[row]
	})
}

// writeRecording writes channels in the form that [Read] takes, with the row of a run beside each time.
func writeRecording(path string, r *twin.Result, channels []float64) error {
	names := []string{"time", "run_row"}
	for _, name := range r.Names {
		names = append(names, name+"_voltage", name+"_current")
	}
	return table.Write(path, names, len(r.Row), func(row, column int) any {
		if column < 2 {
			return [2]any{float64(r.Row[row]) * r.Dt, r.Row[row]}[column]
		}
		i, isCurrent := column/2-1, column%2 == 1
		switch floating := r.Roles[i] == twin.Floating; {
		case floating && isCurrent:
			return nil
		case floating || isCurrent:
			return channels[row*len(r.Names)+i]
		}
		return r.Drive[row*len(r.Names)+i]
	})
}

// WriteProbe writes a probing waveform, with a row every step seconds. Its voltages are rounded to 1e-4 of their range.
func WriteProbe(path string, probe twin.Probe, step float64, seed uint64) error {
	volts, err := probe.Draw(seed)
	if err != nil {
		return err
	}
	names, levels := []string{"time"}, math.Pow(10, 4-math.Floor(math.Log10(probe.Volts)))
	for i := range probe.Electrodes {
		names = append(names, fmt.Sprintf("e%d_voltage", i))
	}
	return table.Write(path, names, probe.Rows, func(row, column int) any {
		if column == 0 {
			return float64(row) * step
		}
		return math.Trunc(volts[row*probe.Electrodes+column-1]*levels) / levels
	})
}
