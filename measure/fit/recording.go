package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.org/materio/fault"
)

// Recording is a measurement on a fresh device. The rows may be unevenly spaced. A current that is NaN is a gap: the
// row's voltage is played, and nothing is compared.
type Recording struct {
	Name                   string
	Time, Voltage, Current []float64
}

// Errors says how far a model's current is from the measured one.
type Errors struct {
	RelativeError float64 // ‖model − measured‖/‖measured‖, which large currents decide
	// LogError is the root mean square of log₁₀|model| − log₁₀|measured|, in decades. Currents below [LogFloor] of the
	// measured peak count as that.
	LogError float64
}

// LogFloor is the share of the peak current below which ratios of currents mean little.
const LogFloor = 1e-3

// Compare returns the errors of a model's currents, over the rows that were measured.
func Compare(model, measured []float64) Errors {
	var misses, sizes, decades, rows float64
	floor := LogFloor * peak(measured)
	for i, current := range measured {
		if !math.IsNaN(current) {
			ratio := math.Log10(max(math.Abs(model[i]), floor) / max(math.Abs(current), floor))
			misses += (model[i] - current) * (model[i] - current)
			sizes, decades, rows = sizes+current*current, decades+ratio*ratio, rows+1
		}
	}
	return Errors{math.Sqrt(misses / sizes), math.Sqrt(decades / rows)}
}

// peak returns the largest size among the values that are not gaps.
func peak(values []float64) (largest float64) {
	for _, x := range values {
		if math.Abs(x) > largest {
			largest = math.Abs(x)
		}
	}
	return largest
}

func withoutGaps(values []float64) []float64 {
	return slices.DeleteFunc(slices.Clone(values), math.IsNaN)
}

func rms(values []float64) float64 {
	values = withoutGaps(values)
	return floats.Norm(values, 2) / math.Sqrt(float64(len(values)))
}

// quantile sorts the values, and returns the one that the given share of them lie below.
func quantile(values []float64, share float64) float64 {
	slices.Sort(values)
	return values[int(share*float64(len(values)-1)+0.5)]
}

func nonFinite(x float64) bool { return !(math.Abs(x) < 1e100) }

func (r Recording) span() float64     { return r.Time[len(r.Time)-1] - r.Time[0] }
func (r Recording) measuredRows() int { return len(withoutGaps(r.Current)) }

// intervals returns the times between rows, other than 0.
func (r Recording) intervals() (intervals []float64) {
	for i, time := range r.Time[1:] {
		if time > r.Time[i] {
			intervals = append(intervals, time-r.Time[i])
		}
	}
	return intervals
}

// Spacing returns the usual time between rows, and whether all rows lie on that grid.
func (r Recording) Spacing() (dt float64, even bool) {
	dt = r.span() / float64(len(r.Time)-1)
	for i, time := range r.Time {
		if math.Abs(time-r.Time[0]-float64(i)*dt) > 1e-3*dt {
			return quantile(r.intervals(), 0.5), false
		}
	}
	return dt, true
}

func (r Recording) check() error {
	switch {
	case len(r.Voltage) != len(r.Time) || len(r.Current) != len(r.Time):
		return fault.Inputf("%s has %d times, %d voltages and %d currents; give all three in every row",
			r.Name, len(r.Time), len(r.Voltage), len(r.Current))
	case slices.ContainsFunc(r.Time, nonFinite) || slices.ContainsFunc(r.Voltage, nonFinite) ||
		nonFinite(peak(r.Current)):
		return fault.Inputf("%s holds a value that is not a finite number; remove its row", r.Name)
	case len(r.Time) < 2 || !slices.IsSorted(r.Time) || r.span() == 0:
		return fault.Inputf("%s needs two or more rows whose time rises; sort them, or give more", r.Name)
	case peak(r.Voltage) == 0 || peak(r.Current) == 0:
		return fault.Inputf("%s has no voltage or no current in any row; check which columns are read", r.Name)
	}
	return nil
}

func (r Recording) runsBackwards() bool {
	power := 0.0
	for i, current := range r.Current {
		if !math.IsNaN(current) {
			power += current * r.Voltage[i]
		}
	}
	return power < -0.5*rms(r.Voltage)*rms(r.Current)*float64(r.measuredRows())
}

// currentsAtZero returns the current wherever the voltage is 0, and what it would be by the line through two rows that
// come within their own small step of 0.
func (r Recording) currentsAtZero() (currents []float64) {
	small := 0.1 * peak(r.Voltage)
	for i, v := range r.Voltage {
		before := r.Voltage[max(i-1, 0)]
		if step := math.Abs(v - before); v == 0 {
			currents = append(currents, r.Current[i])
		} else if step > 0 && step < small && min(math.Abs(v), math.Abs(before)) <= step {
			currents = append(currents, (r.Current[i-1]*v-r.Current[i]*before)/(v-before))
		}
	}
	return currents
}

// smooth reports whether the voltage could be samples of a continuous wave: its slope changes less than it does.
func (r Recording) smooth() bool {
	var rises, bends float64
	for i := 2; i < len(r.Voltage); i++ {
		rise, before := r.Voltage[i]-r.Voltage[i-1], r.Voltage[i-1]-r.Voltage[i-2]
		rises, bends = rises+rise*rise, bends+(rise-before)*(rise-before)
	}
	return bends < rises
}

// side holds the sizes of the voltages and currents in the rows whose voltage has one sign.
type side struct{ voltage, current []float64 }

func sideOf(recordings []Recording, sign float64) (s side) {
	for _, r := range recordings {
		for i, voltage := range r.Voltage {
			if sign*voltage > 0 && !math.IsNaN(r.Current[i]) {
				s.voltage, s.current = append(s.voltage, sign*voltage), append(s.current, math.Abs(r.Current[i]))
			}
		}
	}
	return s
}

// top returns the largest current, but for a few spikes.
func (s side) top() float64 {
	if len(s.current) == 0 {
		return 0
	}
	return quantile(slices.Clone(s.current), 0.98)
}

// plateau returns the level of a flat top of the current that spans a range of voltages, as a compliance leaves, or 0.
// Of the rows above 84% of its level, a rounded top has 60% within 4% of it, and a pointed one 40%.
func (s side) plateau() float64 {
	top := s.top()
	if top == 0 {
		return 0
	}
	level := quantile(slices.DeleteFunc(slices.Clone(s.current), func(x float64) bool { return x < 0.9*top }), 0.5)
	var voltages []float64
	var high, departures, roughness float64
	for i, current := range s.current {
		if current > 0.84*level {
			high++
		}
		if math.Abs(current-level) < 0.04*level {
			voltages = append(voltages, s.voltage[i])
			departures += math.Abs(current - level)
			bend := s.current[max(i-1, 0)] - 2*current + s.current[min(i+1, len(s.current)-1)] // noise, unlike a slope
			roughness += min(math.Abs(bend)/1.5, 0.04*level)
		}
	}
	if flat := float64(len(voltages)); flat < max(4, 0.04*float64(len(s.current)), 0.68*high) ||
		departures > max(0.012*level*flat, roughness) || // neither level nor noisy
		floats.Max(voltages)-floats.Min(voltages) < 0.1*peak(s.voltage) {
		return 0
	}
	return level
}
