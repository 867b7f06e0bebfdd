package circuit

import (
	"math"
	"slices"
)

// potentialError returns the relative distance of the latest potentials from their extrapolation.
func (s *stepper) potentialError() float64 {
	s.combine(s.shifted, s.weightsAt(s.Length, 1, 1), potentialOf)
	miss, size := 0.0, 0.0
	for i, potential := range s.points[0].potential {
		before := s.points[1].potential[i]
		miss += (potential - s.shifted[i]) * (potential - s.shifted[i])
		size += potential*potential + before*before
	}
	if miss == 0 {
		return 0
	}
	return math.Sqrt(miss / max(size/2, faint*s.PeakReading[0]))
}

// faint is the squared fraction of its peak below which a reading no longer needs a small relative error.
const faint = 1e-12

// brief reports whether the step is so short that its potentials and readings need no check. Where they leave or reach
// zero, no step has a small relative change. With capacitors that can happen at any time, and otherwise only in the
// first step under a drive that varies.
func (s *stepper) brief() bool {
	if s.capacitors {
		// Across a wire's resistance, the rounding of the charging currents becomes a noise that shorter steps only raise.
		if ohms := s.c.design.Ohms; len(ohms) > 0 && s.chargingNoise(1)*slices.Max(ohms) > s.tolerance {
			return true
		}
		return s.Length <= min(1e-3, math.Sqrt(s.tolerance))*s.shortestTime()
	}
	return s.Count == 2 && !s.steady() && s.Length <= 1e-3*min(s.longestStep(), s.sources.edge-s.Origin)
}

// checkReadings limits the error of the rows that will be interpolated, unless the step is brief, and finds a failure
// or a change of compliance that has been overshot.
func (s *stepper) checkReadings(v *verdict, brief bool) {
	end, start, width := s.points[0], s.points[1], len(s.terminals)
	share, order, w := readingShare, float64(s.Count-1), s.weightsAt(s.Length, 1, 1)
	switched := s.switchesLimits()
	switch {
	case switched:
		share, order, w = lineShare, 1, weights{1: 1}
	case s.level() && !s.capacitors: // the midpoint has been checked, but for an error of change²/4
		share = math.Sqrt(s.tolerance) / 2
	case s.Count == 2:
		share = lineShare
	}
	var sizes [2]float64
	for kind := range sizes {
		miss := 0.0
		for i := kind * width; i < (kind+1)*width; i++ {
			off := end.reading[i]
			for k := 1; k < int(s.Count); k++ {
				off -= w[k] * s.points[k].reading[i]
			}
			miss += off * off
			sizes[kind] += (end.reading[i]*end.reading[i] + start.reading[i]*start.reading[i]) / 2
		}
		if miss = math.Sqrt(miss); kind == 1 && s.capacitors {
			miss -= s.chargingNoise(max(math.Sqrt(sizes[0]), s.PeakDrive)) // a wave is rounded as its peak is
		}
		if miss > 0 && !brief && s.Length > 1e-12*s.Elapsed {
			v.limit(share*miss/math.Sqrt(max(sizes[kind], faint*s.PeakReading[kind]))/s.tolerance, order)
		}
	}
	if after, most := s.overload(end, s.Length), 1+s.tolerance/4; after > most {
		before := s.overload(start, 0)
		v.accepted, v.factor = false, min(v.factor, ((1+most)/2-before)/(after-before))
	}
	if !v.accepted {
		return
	}
	s.PeakReading = [2]float64{max(s.PeakReading[0], sizes[0]), max(s.PeakReading[1], sizes[1])}
	// No polynomial goes round the corner. Capacitors keep the end as it is, since an instant's solution could undo the
	// switch again and again.
	if switched && !s.capacitors {
		s.stale = true
	}
}

// switchesLimits reports whether a source enters or leaves its compliance in the step in hand.
func (s *stepper) switchesLimits() bool {
	return s.hasCompliance && !slices.Equal(s.points[0].limited, s.points[1].limited)
}

// chargingNoise bounds the rounding error of the capacitors' currents at the given voltage, once extrapolated. It grows
// as steps shorten, so it must not count as their error.
func (s *stepper) chargingNoise(volts float64) float64 {
	const rounding = 1e-13
	farads := s.c.design.Capacitance * float64(len(s.junctions))
	for _, i := range s.padded {
		farads += s.c.design.Electrodes[i].Capacitance
	}
	return rounding * farads * volts * s.c.padRate
}
