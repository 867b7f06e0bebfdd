package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.org/materio/material/device"
)

// stimulus is a recording's drive, ready to be played.
type stimulus struct {
	Recording
	drive Drive
	holds []device.Hold
	count []float64 // how many measured rows each row stands for; nil means 1
}

// newStimulus turns a recording's voltages into holds. A ramp becomes pairs of holds at the nodes of Gauss's two-point
// rule, each pair over at most 4% of the peak voltage.
func newStimulus(r Recording, drive Drive) stimulus {
	const pairShare, maxPairs = 0.04, 8
	s, width := stimulus{Recording: r, drive: drive}, pairShare*peak(r.Voltage)
	for i, voltage := range r.Voltage {
		next := min(i+1, len(r.Time)-1)
		interval, rise := r.Time[next]-r.Time[i], r.Voltage[next]-voltage
		if drive != Ramped || rise == 0 || interval == 0 {
			s.holds = append(s.holds, device.Hold{Voltage: voltage, Duration: interval})
			continue
		}
		s.holds = append(s.holds, device.Hold{Voltage: voltage})
		pairs := min(math.Ceil(math.Abs(rise)/width), maxPairs)
		for pair := range int(pairs) {
			for _, node := range [2]float64{0.5 - 0.5/math.Sqrt(3), 0.5 + 0.5/math.Sqrt(3)} {
				s.holds = append(s.holds, device.Hold{
					Voltage: voltage + rise*(float64(pair)+node)/pairs, Duration: interval / (2 * pairs), Unread: true})
			}
		}
	}
	return s
}

// thinned returns a cheaper stimulus for a search. It merges neighbouring rows whose voltages are within a share of the
// peak into one hold, which stands for their mean voltage and current. No hold lasts much longer than those of a
// triangle wave that travels as far, since a device keeps changing at the top of a sine.
func thinned(r Recording, share float64) stimulus {
	width, jump := share*peak(r.Voltage), share*peak(r.Current)
	travel := floats.Distance(r.Voltage[1:], r.Voltage[:len(r.Voltage)-1], 1)
	longest := int(math.Round(float64(len(r.Time)) / max(4.84/share, 0.8*travel/width)))
	s := stimulus{Recording: Recording{Name: r.Name}, drive: Held}
	timeOf := func(row int) float64 { return r.Time[min(row, len(r.Time)-1)] }
	for first, end := 0, 0; first < len(r.Time); first = end {
		var voltage, current, late float64
		interval := timeOf(first+1) - timeOf(first)
		joins := func(row int) bool { // a change of sign, a jump or a change of pace is kept sharp
			return row-first < longest && math.Abs(r.Voltage[row]-r.Voltage[first]) <= width &&
				r.Voltage[row]*r.Voltage[first] >= 0 && math.IsNaN(r.Current[row]) == math.IsNaN(r.Current[first]) &&
				!(math.Abs(r.Current[row]-r.Current[first]) > jump) &&
				math.Abs(timeOf(row+1)-timeOf(row)-interval) <= 0.6*interval
		}
		for end = first; end == first || end < len(r.Time) && joins(end); end++ {
			voltage, current, late = voltage+r.Voltage[end], current+r.Current[end], late+r.Time[end]-r.Time[first]
		}
		count, duration := float64(end-first), timeOf(end)-timeOf(first)
		s.holds = append(s.holds,
			device.Hold{Voltage: voltage / count, Duration: duration, Late: late / count / max(duration, 1e-300)})
		s.Time, s.Voltage = append(s.Time, r.Time[first]), append(s.Voltage, voltage/count)
		s.Current, s.count = append(s.Current, current/count), append(s.count, count)
	}
	return s
}

// opening returns the first part of a long thinned stimulus, if that nearly reaches all its extremes.
func (s stimulus) opening(minRows int) stimulus {
	const nearly = 0.8
	reached := func(values []float64, extreme float64) int {
		return slices.IndexFunc(values, func(x float64) bool { return x*extreme >= nearly*extreme*extreme })
	}
	end := 0
	for _, values := range [][]float64{s.Voltage, s.Current} {
		measured := withoutGaps(values)
		end = max(end, reached(values, max(slices.Max(measured), 0)), reached(values, min(slices.Min(measured), 0)))
	}
	if end = max(end*3/2, minRows); end < len(s.Time) {
		s.Time, s.Voltage, s.Current = s.Time[:end], s.Voltage[:end], s.Current[:end]
		s.holds, s.count = s.holds[:end], s.count[:end]
	}
	return s
}
