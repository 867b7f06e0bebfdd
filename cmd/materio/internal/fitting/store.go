package fitting

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"example.org/materio/experiment"
	"example.org/materio/figure"
	"example.org/materio/internal/outdir"
	"example.org/materio/internal/report"
	"example.org/materio/internal/table"
	"example.org/materio/measure/fit"
)

// The files of a fit's folder.
const (
	summaryFile    = "fit.json"
	JunctionFile   = "junction.toml"
	ExperimentFile = "fitted.toml"
	driveFile      = "drive.csv"
)

// Claim reserves the results folder of a fit that reads the given files.
func Claim(dir string, reads []string, draw, force bool) (*outdir.Folder, error) {
	return outdir.Claim(dir, outdir.Result{Kind: "fit", Seal: summaryFile, Reads: reads,
		Names: append(report.Names(draw), summaryFile, JunctionFile, ExperimentFile, driveFile)}, force)
}

// Store writes the outcome and its page into a claimed folder.
func (o *Outcome) Store(folder *outdir.Folder, page figure.Page, draw bool) error {
	junction, err := o.junctionTOML()
	if err != nil {
		return err
	}
	settings, err := o.experiment(junction, filepath.Join(folder.Staging, driveFile))
	if err != nil {
		return err
	}
	err = errors.Join(folder.WriteFile(JunctionFile, junction), folder.WriteFile(ExperimentFile, settings))
	if err != nil {
		return err
	}
	page.Settings = string(settings)
	return report.Publish(folder, page, draw, o.Summary())
}

func (o *Outcome) junctionTOML() ([]byte, error) {
	junction := experiment.Junction{Name: o.Model.Law().Name, Model: o.Model}
	if o.job.Network != nil {
		junction.Imperfections = o.job.Network.Imperfections
	}
	return junction.TOML()
}

type tomlTable = map[string]any

// experiment returns an experiment file that plays the first recording to the fitted device, and writes its drive.
func (o *Outcome) experiment(junction []byte, drivePath string) ([]byte, error) {
	const (
		header    = "# The fitted device, under the voltages of the first recording. Run it with `materio run`.\n\n"
		tolerance = 1e-5
	)
	settings, source, err := o.circuit()
	if err != nil {
		return nil, err
	}
	r := o.Curves[0].Recording
	spacing, even := r.Spacing()
	dt := spacing
	if network := o.job.Network; network != nil && !network.Adaptive() {
		dt /= math.Ceil(spacing / network.Dt * (1 - 1e-3))
	}
	time, voltage := driveTable(r, o.Drive, dt, even)
	settings["dt"], settings["tolerance"] = dt, tolerance
	settings["steps"] = int(math.Floor(time[len(time)-1]/dt+1e-6)) + 1
	source["drive"] = tomlTable{"shape": "file", "file": driveFile, "column": "voltage",
		"resample": !even || o.Drive == fit.Ramped}
	source["resistance"], source["compliance"] = o.Resistance, o.Compliance
	source["reverse_compliance"] = o.ReverseCompliance
	if o.Offset != 0 {
		settings["meter"] = []tomlTable{{"name": fmt.Sprint(source["name"], "_current"), "offset": o.Offset}}
	}
	text, err := toml.Marshal(settings)
	return slices.Concat([]byte(header), text, []byte("\n"), junction), errors.Join(err,
		table.Write(drivePath, []string{"time", "voltage"}, len(time),
			func(row, column int) any { return [2][]float64{time, voltage}[column][row] }))
}

// circuit returns the keys that describe the measured circuit, and the table of its source among them.
func (o *Outcome) circuit() (settings, source tomlTable, err error) {
	source = tomlTable{"name": "source", "wires": []int{0}}
	ground := tomlTable{"name": "ground", "wires": []int{1}}
	if o.Reversed {
		source["wires"], ground["wires"] = ground["wires"], source["wires"]
	}
	settings = tomlTable{"network": tomlTable{"crossbar": []int{1, 1}}, "electrode": []tomlTable{source, ground}}
	if o.job.original == nil || o.Reversed { // only a lone device is turned round
		return settings, source, nil
	}
	text, err := o.job.original.TOML()
	if err == nil {
		settings = nil
		err = toml.Unmarshal(text, &settings)
	}
	maps.DeleteFunc(settings, func(key string, _ any) bool {
		return !slices.Contains([]string{"seed", "stepping", "network", "electrode"}, key)
	})
	network, _ := settings["network"].(tomlTable)
	for _, key := range []string{"wires_file", "junctions_file"} {
		if path, given := network[key].(string); given && path != "" && err == nil {
			network[key], err = filepath.Abs(path)
		}
	}
	electrodes, _ := settings["electrode"].([]any)
	for _, electrode := range electrodes {
		if keys, _ := electrode.(tomlTable); keys["drive"] != nil {
			source = keys
		}
	}
	return settings, source, err
}

// driveTable returns a recording's voltages as a drive file's rows. An even recording that is held gets a row for each
// step of dt. In an uneven one, two rows at one time make each jump.
func driveTable(r fit.Recording, drive fit.Drive, dt float64, even bool) (time, voltage []float64) {
	add := func(t, v float64) { time, voltage = append(time, t), append(voltage, v) }
	spacing, _ := r.Spacing()
	for i, v := range r.Voltage {
		t := r.Time[i] - r.Time[0]
		if even {
			t = float64(i) * spacing
		}
		switch {
		case drive == fit.Ramped || i == 0:
		case even:
			for step := 1.0; step < spacing/dt-0.5; step++ {
				add(t-spacing+step*dt, r.Voltage[i-1])
			}
		case r.Time[i] > r.Time[i-1]:
			add(t, r.Voltage[i-1])
		}
		add(t, v)
	}
	return time, voltage
}
