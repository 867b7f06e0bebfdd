package training

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"example.org/materio/internal/table"
	"example.org/materio/measure/train"
)

// round drops the digits that only rounding has made.
func round(x float64) float64 {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', 12, 64), 64)
	if x == 0 {
		return 0 // and not −0
	}
	return x
}

func flag(is bool) int {
	if is {
		return 1
	}
	return 0
}

func (s *session) drivenNames() (names []string) {
	for _, i := range s.Driven {
		names = append(names, s.Designs[0].Electrodes[i].Name)
	}
	return names
}

func gainName(channel, channels int) string {
	if channels == 1 {
		return "gain"
	}
	return fmt.Sprint("gain_", channel)
}

// writeControls writes a row for each position of the clock, phase and electrode.
func (s *session) writeControls(c train.Controls) error {
	names := []string{"clock", "phase", "duration", "electrode", "resistance", "read", "resolution", "bias"}
	for channel := range c.Phases[0].Gain {
		names = append(names, gainName(channel, len(c.Phases[0].Gain)))
	}
	var rows [][]any
	for position := range s.trainer.Clock {
		for p, phase := range c.Phases {
			for i, e := range s.Designs[0].Electrodes {
				row := append(make([]any, 0, len(names)),
					position, phase.Name, c.Durations[p], e.Name, c.Resistance[i], flag(slices.Contains(phase.Read, i)))
				if input := slices.Index(s.Driven, i); input >= 0 {
					row = append(row, phase.Resolution[input][position], phase.Bias[input][position])
					for _, gains := range phase.Gain {
						row = append(row, gains[input][position])
					}
				}
				rows = append(rows, row[:len(names)])
			}
		}
	}
	return table.Write(filepath.Join(s.folder.Staging, ControlsFile), names, len(rows),
		func(row, column int) any { return rows[row][column] })
}

// writeVoltages writes what the confirmation played: a row for each input and phase, and a column for each source.
// The clock starts again with each trial.
func (s *session) writeVoltages(o *Outcome) error {
	built, err := s.Task(o.Seed)
	if err != nil {
		return err
	}
	stimulus, err := built.Stimulus(o.Seed)
	if err != nil {
		return err
	}
	c, inputs := o.controls, stimulus.Inputs
	names := []string{"time", "duration", "phase", "read"}
	for channel := range inputs.Width {
		names = append(names, "input"+gainName(channel, inputs.Width)[len("gain"):])
	}
	for _, name := range s.drivenNames() {
		names = append(names, name+"_voltage")
	}
	if len(stimulus.Trials) > 1 {
		names = append(names, "trial")
	}
	var trials, positions []int // of each input
	trial := 0
	for first, end := range stimulus.EachTrial() {
		for position := range end - first {
			trials, positions = append(trials, trial), append(positions, position)
		}
		trial++
	}
	starts := []float64{0} // of each phase within an input, and then the whole time
	for p, duration := range c.Durations {
		starts = append(starts, starts[p]+duration)
	}
	return table.Write(filepath.Join(s.folder.Staging, VoltagesFile), names, inputs.Len()*len(c.Phases),
		func(at, column int) any {
			const labels = 4
			row, p := at/len(c.Phases), at%len(c.Phases)
			phase, input := &c.Phases[p], column-labels-inputs.Width
			switch {
			case column < labels:
				return [labels]any{round(float64(row)*starts[len(c.Phases)] + starts[p]), c.Durations[p], phase.Name,
					flag(len(phase.Read) > 0)}[column]
			case input < 0:
				return inputs.Row(row)[column-labels]
			case input == len(s.Driven):
				return trials[row]
			}
			return round(phase.At(positions[row], input, inputs.Row(row)))
		})
}
