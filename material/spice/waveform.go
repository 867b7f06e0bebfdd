package spice

import (
	"math"

	"example.org/materio/signal"
)

// timing is how finely the drives of an adaptive circuit must be followed.
type timing struct {
	edge    float64 // the time that a jump takes
	longest float64 // the longest step that ngspice may take
}

func newTiming(dt float64, drives [][]signal.Piece) timing {
	const edgeShare, stepsInRow, stepsInCycle = 1e-5, 4, 200
	shortest, longest := dt, dt/stepsInRow
	for _, pieces := range drives {
		from := 0.0
		for _, p := range pieces {
			if p.Amplitude != 0 {
				longest = min(longest, 1/(stepsInCycle*p.Frequency))
			}
			shortest, from = min(shortest, p.End-from), p.End
		}
	}
	return timing{edgeShare * min(shortest, stepsInRow*longest), longest}
}

// delay is how long after its time each row is read. By then a jump is over, and capacitors have taken its charge.
func (t timing) delay() float64 { return 3 * t.edge }

// peak returns a bound on the size of a drive that ends at the given time.
func peak(pieces []signal.Piece, end float64) (largest float64) {
	from := 0.0
	for _, p := range pieces {
		largest = max(largest, math.Abs(p.Value)+math.Abs(p.Amplitude),
			math.Abs(p.At(from)), math.Abs(p.At(min(p.End, end))))
		from = p.End
	}
	return largest
}

// pointsInCycle is the number of straight lines for one cycle of a sine that ngspice's own cannot play.
const pointsInCycle = 2000

// curve writes a source that plays the pieces of a drive. With capacitors it rises from 0 at the start.
func (n *netlist) curve(pieces []signal.Piece) {
	end, first := float64(n.rows)*n.Dt, pieces[0]
	if len(pieces) == 1 && first.Slope == 0 && (!n.Capacitive() || first.At(0) == 0) {
		if first = first.From(0); first.Constant() {
			n.printf("DC %v\n", first.Value)
		} else {
			n.printf("SIN(%v %v %v 0 0 %v)\n", first.Value, first.Amplitude, first.Frequency, 360*first.Phase)
		}
		return
	}
	value, from := first.At(0), 0.0
	if n.Capacitive() {
		value = 0
	}
	n.printf("PWL(0 %v", value)
	for _, p := range pieces {
		to := min(p.End, end)
		if math.Abs(p.At(from)-value) > 1e-9*(math.Abs(value)+math.Abs(p.At(to))) && from+n.edge < to {
			from += n.edge
			n.printf("\n+ %v %v", from, p.At(from))
		}
		lines := max(1, math.Ceil(pointsInCycle*p.Frequency*(to-from)))
		for line := 1.0; line <= lines; line++ {
			t := to - (to-from)*(1-line/lines)
			value = p.At(t)
			n.printf("\n+ %v %v", t, value)
		}
		from = to
	}
	n.printf(")\n")
}
