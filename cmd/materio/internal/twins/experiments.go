package twins

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"example.org/materio/material/rig"
	"example.org/materio/measure/twin"
)

// quoted returns text as a string of TOML, which takes every escape that JSON writes.
func quoted(text string) []byte {
	encoded, _ := json.Marshal(text)
	return encoded
}

// replayFile returns the experiment that plays the recorded drives.
func replayFile(r *twin.Result) []byte {
	var b strings.Builder
	fmt.Fprintf(&b, `# A twin, with the drives of its recording. Its [[meter]] tables add offsets and noise.
dt = %g
steps = %d
`, r.Dt, r.Row[len(r.Row)-1]+1)
	writeChip(&b, r, func(name string) string {
		return fmt.Sprintf(`{ shape = "file", file = "drives.csv", column = %s, resample = true }`,
			quoted(name+"_voltage"))
	})
	return []byte(b.String())
}

// trainingFile returns an experiment that trains the driven electrodes, within the voltages of the recording.
func trainingFile(r *twin.Result) []byte {
	var read [2][]string // the electrodes that gave currents, and those that gave voltages
	low, high := math.Inf(1), math.Inf(-1)
	for i, m := range r.Meters {
		kind := 0
		if m.Voltage {
			kind = 1
		}
		if m.Flaws != (rig.Flaws{}) {
			read[kind] = append(read[kind], string(quoted(patternEscapes.Replace(r.Names[i]))))
		}
		for at := i; r.Roles[i] == twin.Driven && at < len(r.Drive); at += len(r.Names) {
			low, high = min(low, r.Drive[at]), max(high, r.Drive[at])
		}
	}
	if len(read[1]) > len(read[0]) {
		read[0] = read[1]
	}
	place := math.Pow(10, math.Floor(math.Log10(r.Interval/20))-1)
	dt := place * math.Round(r.Interval/20/place) // to two digits
	var b strings.Builder
	fmt.Fprintf(&b, `# A twin, ready for a task. Change the task, the phases and the limits to suit your lab.
#
#   materio train train.toml --out trained

dt = %.4[1]g

[[phase]]
name = "write"
duration = %.4[2]g

[[phase]]
name = "read"
duration = %.4[3]g
read = [%[4]s]

[task]
kind = "narma10"
rows = 5000

[readout]
clock = 12 # a readout for each position of the clock; fit them again on the chip
# The [[meter]] tables hold the twin's own error too. If you know the meters' noise, give it here and remove them.

[train]
iterations = 1500
streams = 8
rows = 96
first_step = %.2[5]g
max_voltage = %.4[6]g # the twin knows nothing beyond the voltages of its recording
bias = { range = [%.4[7]g, %.4[8]g] }
gain = { range = [-%.4[9]g, %.4[9]g] }
duration = { range = [%.4[3]g, %.4[10]g] }
`, dt, 20*dt, 2*dt, strings.Join(read[0], ", "), dt/25, max(-low, high), low, high, 2*(high-low), 100*dt)
	writeChip(&b, r, func(string) string { return `{ shape = "input" }` })
	return []byte(b.String())
}

// writeChip writes the network, the electrodes and the meters. drive returns that of a driven electrode.
func writeChip(b *strings.Builder, r *twin.Result, drive func(name string) string) {
	b.WriteString(`
[network]
junctions_file = "junctions.csv"

[junction]
model = "rate-balance" # each junction has its own parameters, in junctions.csv
`)
	for i, e := range r.Network.Design(&r.Setup).Electrodes {
		role := twin.Floating
		if b.WriteString("\n[[electrode]]"); i < len(r.Roles) {
			role = r.Roles[i]
		} else {
			b.WriteString(" # no pad of the chip: it only holds a capacitor")
			for e.Name = fmt.Sprint("inner_", e.Nodes[0]); slices.Contains(r.Names, e.Name); {
				e.Name += "_"
			}
		}
		fmt.Fprintf(b, "\nname = %s\nwires = [%d]\n", quoted(e.Name), e.Nodes[0])
		switch role {
		case twin.Driven:
			fmt.Fprintf(b, "drive = %s\n", drive(e.Name))
		case twin.Floating:
			b.WriteString("kind = \"probe\"\n")
		}
		if e.Resistance > 0 {
			fmt.Fprintf(b, "resistance = %g\n", e.Resistance)
		}
		if e.Capacitance > 0 {
			fmt.Fprintf(b, "capacitance = %g\n", e.Capacitance)
		}
	}
	writeMeters(b, r)
}

// writeMeters writes a table for each meter that gave any readings.
func writeMeters(b *strings.Builder, r *twin.Result) {
	name := func(i int) []byte {
		return quoted(patternEscapes.Replace(r.Names[i]) + "_" + channelAxis(r.Roles[i]).Label)
	}
	for i, m := range r.Meters {
		if m.Flaws == (rig.Flaws{}) {
			continue
		}
		fmt.Fprintf(b, "\n[[meter]]\nname = %s\noffset = %g\nnoise = %.4g\nrelative_noise = %.4g\nnoise_time = %.4g\n",
			name(i), m.Offset, m.Noise, m.Relative, m.NoiseTime)
		var pairs []string
		for j, c := range m.Correlation {
			if c != 0 {
				pairs = append(pairs, fmt.Sprintf("%s = %.6f", name(j), c))
			}
		}
		if pairs != nil {
			fmt.Fprintf(b, "correlation = { %s }\n", strings.Join(pairs, ", "))
		}
	}
}

// patternEscapes turns a name into the pattern that matches only it.
var patternEscapes = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)
