package circuit

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"example.org/materio/random"
)

// Separation says how a small perturbation of the states grew over one step.
type Separation struct {
	From, To float64 // in s, on the drives' clock
	Growth   float64 // the ratio of its norms; 0 if it vanished, as when all states saturate
	// Direction is the perturbation afterwards, of length 1 and laid out as [Circuit.States]. The next step reuses it.
	Direction []float64
}

// twin is a perturbed copy of the solution. It takes the same steps, since steps of its own would perturb it far more.
type twin struct {
	track
	stream   *rand.Rand
	see      func(Separation)
	distance float64 // from the solution, at the start of the step in hand
	apart    []float64
}

// Perturb makes an adaptive circuit step a slightly perturbed copy of itself, and report after each step how their
// separation grew. The separation is then scaled back (Benettin et al., Meccanica 15, 1980). A nil see reports the time
// up to the next row and drops the copy; [Circuit.Restore] only drops it.
func (c *Circuit) Perturb(seed uint64, see func(Separation)) {
	s := c.stepper
	if s == nil {
		return
	}
	s.settle()
	if s.twin = nil; see != nil {
		s.twin = &twin{track: s.newTrack(), stream: random.Stream(seed, "lyapunov"), see: see,
			apart: make([]float64, len(s.start.x)*len(s.junctions))}
		copy(s.twin.points[0].drop, s.points[0].drop)
		copy(s.twin.points[0].reading, s.points[0].reading)
		s.seedTwin()
	}
}

// eachTrack calls do with the solution as the stepper's track, and then with its twin, if there is one.
func (s *stepper) eachTrack(do func()) {
	if do(); s.twin != nil {
		s.asTwin(do)
	}
}

func (s *stepper) asTwin(do func()) {
	s.track, s.twin.track = s.twin.track, s.track
	do()
	s.track, s.twin.track = s.twin.track, s.track
}

// separationSize returns the distance to which the twin is scaled.
func (s *stepper) separationSize() float64 {
	const relative = 1e-8
	size := 0.0
	for k, state := range s.start.x {
		size = math.Hypot(size, max(floats.Norm(state, 2), 1/s.scales[k]))
	}
	return relative * size
}

// seedTwin puts the twin at a random direction from the solution.
func (s *stepper) seedTwin() {
	t := s.twin
	size := s.separationSize() / math.Sqrt(float64(len(t.apart)))
	for k, state := range s.start.x {
		copy(t.start.x[k], state)
		for _, edge := range s.junctions {
			t.start.x[k][edge] += size * (t.stream.Float64() - 0.5)
		}
	}
	s.conduct(&t.start)
	t.distance, s.stale = s.measureTwin(), true
}

// measureTwin sets apart to the difference between the latest states of the twin and the solution, and returns
// its norm.
func (s *stepper) measureTwin() float64 {
	t := s.twin
	for k, state := range s.start.x {
		for j, edge := range s.junctions {
			t.apart[k*len(s.junctions)+j] = t.start.x[k][edge] - state[edge]
		}
	}
	return floats.Norm(t.apart, 2)
}

// stepTwin repeats the accepted step with the twin, and shortens the next one if the perturbation was not resolved.
func (s *stepper) stepTwin() {
	jumped := s.crossed
	s.asTwin(func() {
		if s.predict(); jumped || s.Resting && s.bank.Law.AnyStep {
			s.end, s.guess = s.guess, s.end
			s.solveEnd(&s.end)
			return
		}
		if s.implicit() {
			s.solveStiff(true)
			return
		}
		s.solveEnd(&s.guess)
		s.correct()
		s.refresh()
	})
	if jumped || s.Resting {
		return
	}
	t, miss := s.twin, 0.0
	for k, state := range s.end.x {
		for _, edge := range s.junctions {
			off := t.end.x[k][edge] - t.guess.x[k][edge] - (state[edge] - s.guess.x[k][edge])
			miss += off * off
		}
	}
	const share = 0.1 // the rate of growth is wanted to fewer digits than the currents
	if err := share * math.Sqrt(miss) / t.distance / s.tolerance; err > 0 {
		s.Next = min(s.Next, s.Length*max(0.7, 1/math.Sqrt(err)))
	}
}

// renormalise reports the step just made final, and scales the twin back towards the solution.
func (s *stepper) renormalise(length float64) {
	const vanished, maxEFolds = 1e-7, 2 // a stronger contraction is lost in rounding
	t, after := s.twin, s.measureTwin()
	report := Separation{From: s.To - length, To: s.To, Direction: t.apart}
	if !(after > vanished*t.distance) {
		clear(t.apart)
		t.see(report)
		s.seedTwin()
		return
	}
	report.Growth = after / t.distance
	floats.Scale(1/after, t.apart)
	t.see(report)
	s.Next = min(s.Next, length*max(0.5, maxEFolds/math.Abs(math.Log(report.Growth))))
	if size := s.separationSize(); after < size/2 || after > 2*size {
		shrink := func(twin, own []float64) {
			for i, x := range own {
				twin[i] = x + size/after*(twin[i]-x)
			}
		}
		for k, state := range s.start.x {
			shrink(t.start.x[k], state)
		}
		for k, p := range s.points {
			shrink(t.points[k].drop, p.drop)
			shrink(t.points[k].reading, p.reading)
		}
		s.conduct(&t.start)
	}
	t.distance = s.measureTwin()
}
