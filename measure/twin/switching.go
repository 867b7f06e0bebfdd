package twin

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// Switching is the test of whether conductances change with the voltages, and keep that change.
type Switching struct {
	// Nonlinear says that Change is clear and that no linear filter explains it, and Found that Memory is too.
	Found, Nonlinear bool
	// Undecided says that Change is clear, but not Nonlinear: linear filters of the drives gain as much.
	Undecided bool
	// Change is what junctions that switch gain over those that never change. Memory is what they gain over the best
	// model in which they forget every earlier row; it is measured only if Nonlinear.
	Change, Memory Comparison
	// Misfit is the share of the currents that a network without switching leaves unexplained, apart from slow drift.
	// It includes the meters' noise.
	Misfit float64
}

// Comparison holds the share of the error that a model removes, in training rows that its fit has not seen, and
// Student's statistic of that over ten blocks of rows. They are those of the currents or of the floating voltages,
// whichever speak more for the model.
type Comparison struct{ Gain, T float64 }

// A comparison is clear where its Gain and T both reach these.
const (
	LeastGain = 0.1
	LeastT    = 3.0
)

const leastError = 1e-3 // of a channel's deviation; the steps are no more accurate

func (c Comparison) clear() bool { return c.Gain >= LeastGain && c.T >= LeastT }

// Kept reports whether the twin has junctions that switch.
func (s Switching) Kept() bool { return s.Change.clear() }

// testSwitching judges, on the training rows from first on, a descent that has not seen them, and whose prediction is
// switching. It also returns the best network without switching, which it may have fitted further.
func (s *search) testSwitching(ctx context.Context, passive, switching fitted, d *descent, first int,
) (test Switching, _ fitted, err error) {
	test.Change = s.compare(passive.channels, switching.channels, first)
	if test.Change.clear() {
		// More steps alone can improve a fit, so junctions that never change get the same steps.
		control, err := s.screen(ctx, []*model{passive.finer()}, s.misfit(passive.channels), first)
		if err != nil {
			return test, passive, err
		}
		further, err := s.predict(ctx, control.model)
		if err != nil {
			return test, passive, err
		}
		if change := s.compare(further.channels, switching.channels, first); change.Gain < test.Change.Gain {
			test.Change, passive = change, further
		}
	}
	if test.Change.clear() {
		beyond, err := s.beyondLinear(passive, switching.channels, first)
		if err != nil {
			return test, passive, err
		}
		test.Nonlinear, test.Undecided = beyond.clear(), !beyond.clear()
	}
	if test.Misfit = s.misfit(passive.channels); test.Nonlinear {
		test.Memory, err = d.testMemory(ctx, passive, first)
		test.Found = test.Memory.clear()
	}
	return test, passive, err
}

// beyondLinear compares two regressions of each channel on linear filters of the drives and the passive prediction, of
// which one also sees the prediction with switching. Junctions can imitate capacitors that the fit has missed, or a
// slow meter. Under a drive that repeats every few rows, filters can also imitate junctions.
func (d *data) beyondLinear(passive fitted, switching []float64, tested int) (Comparison, error) {
	first := max(d.washout, tested-passiveRows)
	bank := d.filterBank(first, tested, passive.network().Delay)
	return d.compareRegressions(first, tested, switching, func(i int) [][]float64 {
		return append(slices.Clip(bank), d.scaled(passive.channels, i, first))
	})
}

// testMemory compares two regressions of each channel. One sees only what needs no memory in the junctions: linear
// filters of the drives, a curve of the passive prediction, and the network with its junctions put back to their mean
// states before every row. The other also sees the network as it is.
func (s *descent) testMemory(ctx context.Context, passive fitted, tested int) (Comparison, error) {
	const knots = 12
	_, remembering, err := s.walk(ctx, walkRows, s.train)
	if err != nil {
		return Comparison{}, err
	}
	first := max(s.washout, tested-passiveRows)
	forgetful, err := s.forgetful(ctx, first)
	if err != nil {
		return Comparison{}, err
	}
	bank := s.filterBank(first, tested, passive.network().Delay)
	return s.compareRegressions(first, tested, remembering, func(i int) [][]float64 {
		features := append(slices.Clip(bank), s.scaled(forgetful, i, first), s.scaled(passive.channels, i, first))
		for knot := range knots { // a quadratic spline
			hinge := s.scaled(passive.channels, i, first)
			corner := quantile(hinge, float64(knot)/knots)
			for k, x := range hinge {
				hinge[k] = max(x-corner, 0) * (x - corner)
			}
			features = append(features, hinge)
		}
		return features
	})
}

// compareRegressions says what a prediction adds to some features. They are fitted on the rows from first to tested,
// and judged on the rest of the training rows.
func (d *data) compareRegressions(first, tested int, prediction []float64, features func(channel int) [][]float64,
) (Comparison, error) {
	without, err := d.regressChannels(first, tested, features)
	if err != nil {
		return Comparison{}, err
	}
	with, err := d.regressChannels(first, tested, func(i int) [][]float64 {
		return append(features(i), d.scaled(prediction, i, first))
	})
	if err != nil {
		return Comparison{}, err
	}
	return d.compare(without, with, tested), nil
}

// forgetful returns the training rows' channels, from about the given row on, with the junctions in their mean states
// as each row begins. Capacitors keep their charge.
func (s *descent) forgetful(ctx context.Context, first int) ([]float64, error) {
	usual, channels := make([]float64, s.graph.Edges()), make([]float64, s.train*s.width)
	for _, w := range s.windows[1:] {
		floats.AddScaled(usual, 1/float64(len(s.windows)-1), w.from.junctions)
	}
	for w := s.windows[first/s.length]; w.first < s.train; w.first++ {
		if w.from.junctions != nil {
			w.from.junctions = usual
		}
		p, err := s.forward(ctx, 1, w)
		if err != nil {
			return nil, err
		}
		copy(channels[w.first*s.width:], p.channels[0])
		w.from = p.end(0)
	}
	return channels, nil
}

// compare says what one prediction gains over a plainer one, in the training rows from first on.
func (d *data) compare(plain, richer []float64, first int) (best Comparison) {
	const blocks = 10
	for g, group := range slices.DeleteFunc(d.groups(), func(group []int) bool { return group == nil }) {
		gains := make([]float64, blocks)
		for b := range gains {
			from, to := first+b*(d.train-first)/blocks, first+(b+1)*(d.train-first)/blocks
			var logs []float64
			for _, i := range group {
				errorOf := func(channels []float64) float64 {
					return math.Hypot(deviation(d.residuals(channels, i, from, to)), leastError*d.scale[i])
				}
				if d.scale[i] > 0 {
					logs = append(logs, math.Log(errorOf(plain)/errorOf(richer)))
				}
			}
			gains[b] = mean(logs)
		}
		gain, spread := stat.MeanStdDev(gains, nil)
		c := Comparison{Gain: 1 - math.Exp(-gain), T: gain / max(spread, 1e-12) * math.Sqrt(blocks)}
		if g == 0 || c.clear() && !best.clear() || c.clear() == best.clear() && c.Gain > best.Gain {
			best = c
		}
	}
	return best
}
