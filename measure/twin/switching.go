package twin

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"example.org/materio/measure/readout"
)

// Switching is the test of whether conductances change with the voltages, and keep that change.
type Switching struct {
	// Nonlinear says that Change is clear, and Found that Memory is too.
	Found, Nonlinear bool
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
	if test.Misfit, test.Nonlinear = s.misfit(passive.channels), test.Change.clear(); test.Nonlinear {
		test.Memory, err = d.testMemory(ctx, passive.channels, first)
		test.Found = test.Memory.clear()
	}
	return test, passive, err
}

// testMemory compares two regressions of each channel. One sees only what needs no memory in the junctions: a curve of
// the passive prediction, and the network with its junctions put back to their mean states before every row. The other
// also sees the network as it is.
func (s *descent) testMemory(ctx context.Context, passive []float64, tested int) (Comparison, error) {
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
	without, with := make([]float64, len(remembering)), make([]float64, len(remembering))
	for i, scale := range s.scale {
		if scale == 0 {
			continue
		}
		column := func(channels []float64) []float64 {
			column := s.column(channels, i, first, s.train)
			floats.Scale(1/scale, column)
			return column
		}
		features := [][]float64{column(forgetful), column(passive)}
		for knot := range knots { // a quadratic spline
			hinge := column(passive)
			corner := quantile(hinge, float64(knot)/knots)
			for k, x := range hinge {
				hinge[k] = max(x-corner, 0) * (x - corner)
			}
			features = append(features, hinge)
		}
		for _, into := range [][]float64{without, with} {
			predicted, err := regressOn(features, held(column(s.measured))[:tested-first])
			if err != nil {
				return Comparison{}, err
			}
			for k, x := range predicted {
				into[(first+k)*s.width+i] = x * scale
			}
			features = append(features, column(remembering))
		}
	}
	return s.compare(without, with, tested), nil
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

// regressOn fits the first rows of some features to a target by least squares, and predicts all their rows.
func regressOn(features [][]float64, target []float64) ([]float64, error) {
	const cut = 1e-7 // of the largest singular value
	rows := readout.NewRows(len(features[0]), len(features))
	for j, feature := range features {
		for k, x := range feature {
			rows.Row(k)[j] = x
		}
	}
	squares, err := readout.NewLeastSquares(rows.Width, 1, 1)
	if err != nil {
		return nil, err
	}
	squares.Add(rows.Range(0, len(target)).Values, target)
	linear, err := squares.Solve(cut)
	if err != nil {
		return nil, err
	}
	return readout.Predict(linear, rows.Values, 1).Values, nil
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
