package task

import (
	"fmt"
	"math"
	"slices"

	"example.org/materio/internal/param"
	"example.org/materio/measure/task/internal/series"
)

// Sine is the stimulus Amplitude·sin(2π·row/Period).
type Sine struct {
	Period    float64 `key:"period" default:"100" min:"4" max:"1e8" unit:"rows" help:"the length of a cycle"`
	Amplitude float64 `key:"amplitude" default:"1" above:"0" max:"1e12" help:"half the peak-to-peak range of the input"`
	Length
}

// Stimulus implements [Task].
func (s Sine) Stimulus(uint64) (Recording, error) {
	s = param.Fill(s)
	if err := param.Check(s); err != nil {
		return Recording{}, err
	}
	inputs := make([]float64, s.Rows)
	for row := range inputs {
		inputs[row] = s.Amplitude * math.Sin(2*math.Pi*series.Cycle{Period: s.Period}.Phase(float64(row)))
	}
	return Recording{Inputs: column(inputs)}, nil
}

// cycles holds the cycle of each trial, since a trial may begin at any phase.
type cycles struct {
	firstRows []int
	ofTrial   []series.Cycle
}

func (c cycles) at(row int) series.Cycle {
	next, _ := slices.BinarySearch(c.firstRows, row+1)
	return c.ofTrial[next-1]
}

// findCycles fits each trial's input after its washout. Of the first trial, it uses only the rows before heldOut.
func findCycles(r Recording, p Protocol, heldOut int) (found cycles, err error) {
	for first, end := range r.EachTrial() {
		settled := min(first+p.WashoutOf(end-first), end)
		if first == 0 {
			end = max(settled, min(end, heldOut))
		}
		c, err := series.FindCycle(r.Inputs.Values, settled, end)
		if err != nil && len(r.Trials) > 1 {
			return found, fmt.Errorf("the trial that starts in row %d: %w", first, err)
		} else if err != nil {
			return found, err
		}
		found.firstRows, found.ofTrial = append(found.firstRows, first), append(found.ofTrial, c)
	}
	return found, nil
}
